"""Waking and poses in dim light, under coloured lamps, and in grey night-mode pictures.

python -m benchmarks.light --data FOLDER [--every N]

The people are real and the light is simulated. Each photo is cut to 320x240 with a hand of 35 to 60 px, and filmed at
10 fps. Its hand is painted out for the first three seconds, and then rises into its place and drifts. The shipped
model learnt from these photos, so this measures finding and reading the hand, not recognising new people.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from benchmarks.living_room import data_parser, events_of
from benchmarks.poor_webcam import add_noise
from pipelines.core.events import Gesture, Wake
from pipelines.core.frame import Frame
from pipelines.core.sighting import Picture
from pipelines.core.vocabulary import POSES
from pipelines.features.raised import raised_hands
from pipelines.files.datasets import read_dataset
from pipelines.files.inputs import track_clip
from pipelines.files.photos import read_photo
from pipelines.loop import Loop
from pipelines.spotting.recogniser import Recogniser, RecogniserSettings
from pipelines.tracking.crops import palm_centre, palm_length

SIZE, FPS, NOISE = (320, 240), 10, 4.0
ARRIVES, RISE, HELD, PROMPT = 3.0, 0.35, 2.0, 0.8  # s
RISING, DRIFTING = 8.0, 0.4  # palm lengths a second; other poses than the palm drift a quarter as fast
LIGHTS: dict[str, Callable[[Picture], Picture]] = {
    "Daylight": lambda picture: picture,
    "Dim": lambda picture: cv2.multiply(picture, (0.3, 0.3, 0.3, 0)),
    "Red lamp": lambda picture: cv2.multiply(picture, (0.15, 0.3, 0.9, 0)),
    "Blue lamp": lambda picture: cv2.multiply(picture, (0.9, 0.35, 0.2, 0)),
    "Grey": lambda picture: cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY),
}


@dataclass(frozen=True)
class Raising:
    label: str
    photo: Picture
    hand: Picture  # a mask
    without_hand: Picture
    length: float  # of the palm
    heading: float  # of its drift

    def at(self, t: float) -> Picture:
        if (since := t - ARRIVES) < -RISE:
            return self.without_hand
        drift = since * (DRIFTING if self.label == "palm" else DRIFTING / 4)
        x, y = drift * math.cos(self.heading), drift * math.sin(self.heading)
        shift = np.array([[1, 0, x * self.length], [0, 1, (y + RISING * max(-since, 0)) * self.length]])
        smear = (1, round(0.7 * self.length)) if since < -0.01 else (1, 1)
        photo, hand = (cv2.blur(cv2.warpAffine(each, shift, SIZE), smear) for each in (self.photo, self.hand))
        share = cv2.GaussianBlur(hand, (3, 3), 0).astype(np.float32) / 255
        return cv2.blendLinear(photo, self.without_hand, share, 1 - share)

    def frames(self, light: Callable[[Picture], Picture]) -> Iterator[Frame]:
        random = np.random.default_rng(0)

        def shot(t: float) -> Picture:
            noisy = add_noise(light(self.at(t)), NOISE, random)
            return cv2.imdecode(cv2.imencode(".jpg", noisy, [cv2.IMWRITE_JPEG_QUALITY, 75])[1], cv2.IMREAD_COLOR)

        start = round(self.heading) % 2  # so that hands arrive at a look, and between two
        return (Frame.deferred(n / FPS, partial(shot, n / FPS)) for n in range(start, round((ARRIVES + HELD) * FPS)))


def raisings(data: Path, label: str, every: int) -> Iterator[Raising]:
    random = np.random.default_rng(0)
    for example in [each for each in read_dataset(data / "hagrid") if each.label == label][::every]:
        if (found := raised_hands(track_clip(example.path))[0]) is None:
            continue
        scale = min(1.0, random.uniform(19, 32) / palm_length(found.points))
        small = cv2.resize(read_photo(example.path), None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        x, y = palm_centre(points := found.points * np.float32(scale))
        photo, hand = cv2.getRectSubPix(small, SIZE, (x, y + 20)), np.zeros(SIZE[::-1], np.uint8)
        outline = cv2.convexHull((points[:, :2] + (SIZE[0] / 2 - x, SIZE[1] / 2 - y - 20)).astype(np.int32))
        margin = np.ones((round(0.6 * palm_length(points)),) * 2, np.uint8)
        hand = cv2.dilate(cv2.fillConvexPoly(hand, outline, 255), margin)
        without_hand = cv2.inpaint(photo, hand, 3, cv2.INPAINT_TELEA)
        yield Raising(label, photo, hand, without_hand, palm_length(points), random.uniform(0, math.tau))


def first(frames: Iterator[Frame], kind: type[Wake | Gesture]) -> Wake | Gesture | None:
    loop = Loop(Recogniser(RecogniserSettings(wake=kind is Wake)))
    return next((event for event in events_of(loop, frames) if isinstance(event, kind)), None)


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--every", type=int, default=3, help="Take one palm in this many, and far fewer other poses.")
    arguments = parser.parse_args()
    palms = list(raisings(arguments.data, "palm", arguments.every))
    poses = [each for pose in POSES if pose != "palm" for each in raisings(arguments.data, pose, 8 * arguments.every)]
    print(f"| Light | Of {len(palms)} palms, wake it within {PROMPT} s | Within {HELD:g} s | Of {len(poses)} poses |")
    for name, light in LIGHTS.items():
        waits = [wake.t - ARRIVES for each in palms if (wake := first(each.frames(light), Wake))]
        right = sum(getattr(first(each.frames(light), Gesture), "name", None) == each.label for each in poses)
        print(f"| {name} | {sum(wait < PROMPT + 1e-3 for wait in waits)} | {len(waits)} | {right} |", flush=True)


if __name__ == "__main__":
    main()
