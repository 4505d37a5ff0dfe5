"""CPU, memory and start time of the whole daemon, beside stock MediaPipe Hands, on the same 720p 30 fps MJPEG.

python -m benchmarks.cpu --data FOLDER --mediapipe PYTHON

Needs Mosquitto. On a machine that is not idle, both programs take longer.
"""

import tempfile
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, cycle, islice, repeat
from pathlib import Path

import cv2
import numpy as np
import psutil

from benchmarks.living_room import FPS, SIZE, Webcam, ask_stock, data_parser, video_pictures
from pipelines.core.sighting import Picture
from pipelines.synthetic.painter import paint
from pipelines.synthetic.performer import perform
from tests.rigs.daemon import Daemon
from tests.rigs.mosquitto import Mosquitto

SECONDS = 20
SETTLING = 3  # s not counted, in which it searches its first picture
COMMANDS = ("swipe_left", "thumb_up", "circle_cw", "swipe_up", "ok", "push", "swipe_right", "fist")
SCREEN = np.s_[100:370, 700:1180]


@dataclass(frozen=True)
class Footage:
    name: str
    pictures: Iterable[Picture]
    wake: bool = True


def footage(data: Path, room: Picture) -> list[Footage]:
    def videos(folder: str, names: str) -> Iterator[Picture]:
        return chain.from_iterable(video_pictures(data / folder / f"{name}.mp4") for name in names.split())

    def to_and_fro(name: str) -> Iterator[Picture]:
        pictures = list(videos("ipn-clips", name))
        yield from pictures + pictures[::-1]

    def on_screen(picture: Picture) -> Picture:
        shown = room.copy()
        shown[SCREEN] = cv2.resize(picture, shown[SCREEN].shape[1::-1])
        return shown

    at_home = "home-1-10 home-1-16 home-3-07 home-4-19"
    walking = (again for picture in islice(videos("rooms", "walk-in"), 40, None) for again in repeat(picture, 3))
    performed = perform(COMMANDS, size=SIZE, hand_px=220)
    near = "swipe_left-2 swipe_left-4 swipe_right-1 swipe_right-4 two-1 zoom_in-1 zoom_out-2 click_two-1"
    return [
        Footage("Empty room", repeat(room)),
        Footage("Empty room, TV playing", map(on_screen, videos("rooms", at_home))),
        Footage("People walking in and out, asleep", walking),
        Footage("People busy at home, asleep", videos("rooms", at_home)),
        Footage("The drawn hand commanding", (paint(each, room) for each in performed)),
        Footage("Real hands commanding, waking off", videos("ipn-clips", near), wake=False),
        Footage("One real person commanding, waking off", cycle(to_and_fro("swipe_left-4")), wake=False),
    ]


def write_mjpeg(path: Path, jpegs: Iterable[bytes]) -> None:
    raw = [cv2.VIDEOWRITER_PROP_RAW_VIDEO, 1]
    video = cv2.VideoWriter(str(path), cv2.CAP_FFMPEG, cv2.VideoWriter.fourcc(*"MJPG"), FPS, SIZE, raw)
    for jpeg in jpegs:
        video.write(np.frombuffer(jpeg, np.uint8)[None])
    video.release()


def cpu_seconds(pid: int) -> float:
    return sum(int((task / "schedstat").read_text().split()[0]) for task in Path(f"/proc/{pid}/task").iterdir()) / 1e9


def memory(*statuses: str) -> str:
    """Two columns, in MB, summed over processes' /proc/PID/status: resident with its peak, and anonymous."""
    resident, peak, anonymous = (
        sum(int(status.partition(f"{field}:")[2].split()[0]) for status in statuses) * 1024 / 1e6
        for field in ("VmRSS", "VmHWM", "RssAnon")
    )
    return f"{resident:.0f} ({peak:.0f}) | {anonymous:.0f}"


def measure(folder: Path, broker_port: int, video: Path, wake: bool) -> tuple[float, str]:
    """CPU ms for each second, and the other columns."""
    daemon = Daemon(folder, broker_port, camera={"source": str(video)}, wake={"enabled": wake})
    began = time.perf_counter()
    try:
        pid = daemon.start().wait_healthy().process.pid
        start = time.perf_counter() - began
        time.sleep(SETTLING)
        cpu = cpu_seconds(pid)
        time.sleep(SECONDS)
        cpu = (cpu_seconds(pid) - cpu) / SECONDS * 1000
        family = [pid, *(child.pid for child in psutil.Process(pid).children(recursive=True))]
        held = memory(*(Path(f"/proc/{each}/status").read_text() for each in family))
        return cpu, f"{held} | {start:.1f} | {len(daemon.history('gesture'))}"
    finally:
        daemon.kill()


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--mediapipe", type=Path, required=True, help="A Python that has mediapipe 0.10.21.")
    arguments = parser.parse_args()
    webcam = Webcam(arguments.data)
    print(
        "| Footage | Stock, ms/s | handcue, ms/s | Times less | Stock, resident MB (peak) | Stock, anonymous MB "
        "| handcue, resident MB (peak) | handcue, anonymous MB | Start, s | Gestures |"
    )
    with tempfile.TemporaryDirectory() as scratch, Mosquitto(Path(scratch) / "broker") as broker:
        folder, video = Path(scratch) / "daemon", Path(scratch) / "camera.avi"
        for each in footage(arguments.data, webcam.room):
            write_mjpeg(video, map(webcam.jpeg, islice(each.pictures, SECONDS * FPS)))
            stock = ask_stock(arguments.mediapipe, "video", video)
            theirs = stock["cpu"] / stock["frames"] * FPS * 1000
            ours, rest = measure(folder, broker.port, video, each.wake)
            ratio, held = theirs / ours, memory(stock["status"])
            print(f"| {each.name} | {theirs:.0f} | {ours:.1f} | {ratio:.1f} | {held} | {rest} |", flush=True)


if __name__ == "__main__":
    main()
