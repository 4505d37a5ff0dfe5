"""Each reader of users' files with a sound example, for property-based tests and for the fuzzer.

Whatever the bytes, a reader gives a result or one of `REFUSALS`, which the command line prints without a traceback.
"""

import gzip
from contextlib import suppress
from functools import partial
from pathlib import Path

from daemon.cameras.feed import CameraError
from daemon.cameras.mjpeg import JpegSplitter
from daemon.config import load_config
from daemon.errors import UserError
from pipelines.core.errors import InputError
from pipelines.core.frame import Frame
from pipelines.files.datasets import read_dataset
from pipelines.files.recording import read_recording, recording_lines
from pipelines.synthetic.performer import perform
from tests.rigs.network_cameras import jpeg, room

REFUSALS = (InputError, UserError, CameraError)
PHOTO = jpeg(room(size=(16, 16)))
RECORDING = "".join(recording_lines(perform(["fist"], fps=1)[1:3])).encode().replace(b'"id":0,', b"", 1)
CONFIG = b"""\
name: Living room
camera: {source: "rtsp://me:pw@camera.test/live", rotation: 90}
mqtt:
  host: broker.test
  username: me
  password: 007
wake: {enabled: yes, hold: 0.5}
tracking: {zones: [{kind: ignore, left: 0, top: 0, right: 0.5, bottom: 0.5}]}
devices:
  tv: &tv {type: tv, entity_id: media_player.tv}
  bell: {type: button, mqtt: {press: {topic: bell/ring, payload: {times: 2}}}}
mappings:
  - {gesture: thumb_up, device: tv, command: volume_up, repeat: true}
"""


def _written(path: Path, data: bytes) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


def _recording(name, folder, data):
    return list(read_recording(_written(folder / name, data)))


def _data_set(name, others, folder, data):
    for other, content in others.items():
        _written(folder / other, content)
    _written(folder / name, data)
    return read_dataset(folder)


def _camera_stream(_, data):
    splitter, pictures = JpegSplitter(partial(next, iter([data]), b"")), []
    with suppress(CameraError):
        while True:
            frame = Frame.of_jpeg(0, splitter.next())
            pictures.append(frame.thumbnail() if max(frame.size) < 500 else frame.size)
    return pictures


_PHOTOS = {"a.jpg": PHOTO, "b.jpg": PHOTO}
_BOXED = {"images/a.jpg": PHOTO, "labels/a.txt": b"0 0.5 0.5 0.2 0.2\n", "data.yaml": b"names: [fist, palm]\n"}
READERS = {
    "config": (CONFIG, lambda folder, data: load_config(_written(folder / "config.yaml", data))),
    "recording": (RECORDING, partial(_recording, "clip.jsonl")),
    "compressed-recording": (gzip.compress(RECORDING, mtime=0), partial(_recording, "clip.jsonl.gz")),
    "index": (b'path,label,person\na.jpg,fist,p1\n"b.jpg",palm,\n', partial(_data_set, "index.csv", _PHOTOS)),
    "boxes": (_BOXED["labels/a.txt"], partial(_data_set, "labels/a.txt", _BOXED)),
    "box-names": (_BOXED["data.yaml"], partial(_data_set, "data.yaml", _BOXED)),
    "camera-stream": (PHOTO + b"\r\n--frame\r\n\r\n" + PHOTO, _camera_stream),
}
