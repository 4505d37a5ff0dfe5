"""One real living room from its first frame, through several cameras, as it is and on an emulated Pi 4.

python -m benchmarks.sofa_video --data FOLDER

It should give a wake, two swipes to the left and one to the right. The marks are model-labelled.
"""

from collections.abc import Callable, Iterable, Sequence

import cv2
import numpy as np

from benchmarks.living_room import SIZE, data_parser, events_of
from benchmarks.poor_webcam import add_noise
from benchmarks.slowed import SLOWDOWN
from pipelines.core.events import Event, Gesture, Wake
from pipelines.core.frame import Frame
from pipelines.core.sighting import Picture
from pipelines.files.inputs import open_input
from pipelines.loop import Loop
from pipelines.spotting.recogniser import Recogniser, RecogniserSettings
from tests.rigs.slow_machine import SlowMachine

EXPECTED = ["wake", "swipe_left", "swipe_left", "swipe_right"]
MIRRORED = ["wake", "swipe_right", "swipe_right", "swipe_left"]


def in_720p(picture: Picture) -> Picture:
    across, down = (SIZE[0] - picture.shape[1]) // 2, (SIZE[1] - picture.shape[0]) // 2
    return cv2.copyMakeBorder(picture, down, down, across, across, cv2.BORDER_CONSTANT, value=(110, 110, 110))


def cameras(video: Sequence[Frame]) -> dict[str, Callable[[], list[Frame]]]:
    def each(change: Callable[[Picture], Picture]) -> Callable[[], list[Frame]]:
        return lambda: [Frame.of_picture(frame.t, change(frame.picture())) for frame in video]

    random = np.random.default_rng(0)
    return {
        "As filmed": each(np.copy),
        "Mirrored": each(lambda picture: cv2.flip(picture, 1)),
        "Dimmed": each(lambda picture: add_noise(picture, 3, random, gain=0.35)),
        "Grey": each(lambda picture: cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)),
        "12 fps": lambda: [frame for number, frame in enumerate(video) if number % 4 != 3],
        "Inside 720p": each(in_720p),
    }


def verdict(events: Iterable[Event], expected: Sequence[str]) -> str:
    named = [(getattr(event, "name", "wake"), event.t) for event in events if isinstance(event, Wake | Gesture)]
    listed = ", ".join(f"{name} {t:.1f} s" for name, t in named)
    return f"{'right' if [name for name, _ in named] == expected else 'WRONG'} ({listed})"


def main() -> None:
    path = data_parser(__doc__).parse_args().data / "sofa" / "sofa.mp4"
    for name, film in cameras([frame for frame in open_input(path) if isinstance(frame, Frame)]).items():
        frames, expected = film(), MIRRORED if name == "Mirrored" else EXPECTED
        print(f"{name}: {verdict(events_of(Loop(Recogniser(RecogniserSettings())), frames), expected)}")
        machine = SlowMachine(Recogniser(RecogniserSettings()), slowdown=SLOWDOWN)
        print(f"  Slowed: {verdict((event for _, event in machine.watch(frames)), expected)}")
        print(f"  Frame to end of look, 95th percentile: {np.percentile(machine.lags, 95) * 1000:.0f} ms", flush=True)


if __name__ == "__main__":
    main()
