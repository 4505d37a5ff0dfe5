"""How soon the sleeping loop has a real raised hand.

python -m benchmarks.waking --data FOLDER [--cache FILE]

The reference is model-labelled: the search that photos get, with no limit on its looks. Each video follows over ten
seconds of one of its frames that has no raised hand, or of a blank wall, so the sweep at start-up finds nothing.
"""

import json
import math
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import astuple, dataclass
from pathlib import Path

import cv2
import numpy as np

from benchmarks.living_room import SIZE, data_parser
from pipelines.core.frame import Frame
from pipelines.core.sighting import Floats, Picture
from pipelines.files.inputs import open_input
from pipelines.loop import Loop
from pipelines.spotting.recogniser import Recogniser, RecogniserSettings
from pipelines.tracking.crops import crop_round, palm_centre, palm_length
from pipelines.tracking.finder import GUESSED_PRESENCE, HandFinder
from pipelines.tracking.networks import both_detectors
from pipelines.tracking.photo import find_in_photo
from pipelines.tracking.settings import TrackingSettings

SETS = ("sofa", "rooms", "ipn-clips", "flick-clips")
NECKS = ("rooms/walk-in.mp4",)  # the only hand that the search finds there is the back of a neck
LEAD_IN = 11.0  # s, and up to one more, so that hands arrive at any point between two looks
PROMPT = 0.3  # s in which it should have the hand
STILL_TIME = 0.4  # s for which a hand must keep...
STILL = 0.4  # ...within this many palm lengths
UPRIGHT = math.radians(60)
UNCHANGED = 5.0  # grey levels
SETTINGS = TrackingSettings()


@dataclass(frozen=True)
class Raised:
    """A hand that is upright and keeps still."""

    start: float
    end: float
    x: float
    y: float
    length: float  # of the palm

    def is_at(self, points: Floats, within: float = 1.0) -> bool:
        return math.dist(palm_centre(points), (self.x, self.y)) < within * self.length


@dataclass(frozen=True)
class Camera:
    """The video shrunk so that its shorter side is at most `side`, at no more than `fps`, perhaps on a 720p wall."""

    side: float = math.inf
    fps: float = math.inf
    on_wall: bool = False

    def frames(self, video: Sequence[Frame]) -> list[Frame]:
        step = max(1, round(len(video) / video[-1].t / self.fps))
        return [Frame.deferred(frame.t, lambda frame=frame: self._shot(frame)) for frame in video[::step]]

    def placed(self, hand: Raised, size: tuple[int, int]) -> Raised:
        scale = min(1.0, self.side / min(size))
        left, top = (
            (wall - round(extent * scale)) // 2 * self.on_wall for wall, extent in zip(SIZE, size, strict=True)
        )
        return Raised(hand.start, hand.end, hand.x * scale + left, hand.y * scale + top, hand.length * scale)

    def _shot(self, frame: Frame) -> Picture:
        scale = min(1.0, self.side / min(frame.size))
        small = cv2.resize(frame.picture(), None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        if not self.on_wall:
            return small
        wall = np.full((SIZE[1], SIZE[0], 3), 110, np.uint8)
        top, left = (SIZE[1] - small.shape[0]) // 2, (SIZE[0] - small.shape[1]) // 2
        wall[top : top + small.shape[0], left : left + small.shape[1]] = small
        return wall


CAMERAS = {
    "Its own size": Camera(),
    "240 px, 10 fps": Camera(240, 10),
    "240 px, inside 720p": Camera(240, on_wall=True),
}


def is_upright(points: Floats) -> bool:
    return abs(crop_round(points).angle) < UPRIGHT


def last_still(frames: Sequence[Frame], points: Floats) -> float:
    """The time of the last of these frames, in their order, up to which the hand stays where it is in the first."""
    place, t = Raised(0, 0, *palm_centre(points), palm_length(points)), frames[0].t
    for frame in frames[1:]:
        if abs(frame.t - t) < 0.06:
            continue
        finder = HandFinder(both_detectors(None)[0], frame, SETTINGS)
        found = finder.follow(crop_round(points), place.length, GUESSED_PRESENCE, resting=False)
        if not (found and place.is_at(points := finder.hands[0], STILL) and is_upright(points)):
            break
        t = frame.t
    return t


def reference(video: Sequence[Frame]) -> tuple[list[Raised], int | None]:
    """The raised hands, and the number of a frame that has none."""
    found: list[Raised] = []
    empty = None
    for number in range(0, len(video), max(1, round(STILL_TIME * len(video) / video[-1].t))):
        upright = list(filter(is_upright, find_in_photo(video[number], SETTINGS)))
        empty = number if empty is None and not upright else empty
        for points in upright:
            if not any(hand.end >= video[number].t - STILL_TIME and hand.is_at(points) for hand in found):
                start, end = last_still(video[number::-1], points), last_still(video[number:], points)
                if end - start >= STILL_TIME:
                    found.append(Raised(start, end, *palm_centre(points), palm_length(points)))
    return found, empty


def is_furniture(hand: Raised, video: Sequence[Frame]) -> bool:
    """The search takes a fan on a wall, and a bed's leg, for hands. They look the same in most of the video."""

    def patch(frame: Frame) -> Floats:
        cut = cv2.getRectSubPix(frame.picture(), (round(1.5 * hand.length),) * 2, (hand.x, hand.y))
        small = cv2.resize(cut, (12, 12), interpolation=cv2.INTER_AREA).astype(np.float32)
        return small - small.mean()

    then = patch(next(frame for frame in video if frame.t >= (hand.start + hand.end) / 2))
    differences = [np.abs(patch(frame) - then).mean() for frame in video[:: len(video) // 20]]
    return bool(np.quantile(differences, 0.7) < UNCHANGED)


def with_lead_in(frames: Sequence[Frame], still: Picture, seconds: float) -> Iterator[Frame]:
    step = frames[1].t - frames[0].t
    yield from (Frame.of_picture(-number * step, still) for number in range(round(seconds / step), 0, -1))
    yield from frames


def findable(video: Sequence[Frame], hands: Sequence[Raised], camera: Camera) -> list[Raised]:
    """The hands that the unlimited search finds through this camera too, in its pixels, and each only once."""
    frames, kept = camera.frames(video), list[Raised]()
    for hand in sorted((camera.placed(hand, video[0].size) for hand in hands), key=lambda hand: hand.start):
        if any(
            hand.start < other.end and math.dist((hand.x, hand.y), (other.x, other.y)) < hand.length for other in kept
        ):
            continue
        frame = next(frame for frame in frames if frame.t >= (hand.start + hand.end) / 2)
        if camera == Camera() or any(map(hand.is_at, find_in_photo(frame, SETTINGS))):
            kept.append(hand)
    return kept


def delays(
    video: Sequence[Frame], hands: Sequence[Raised], empty: int | None, camera: Camera, lead_in: float
) -> list[tuple[Raised, float]]:
    """How long the loop takes to have each hand."""
    frames = camera.frames(video)
    still = video[empty or 0].picture()
    still = np.full_like(still, np.median(still, axis=(0, 1))) if empty is None else still
    still = camera.frames([Frame.of_picture(1, still)])[0].picture()
    loop, last = Loop(Recogniser(RecogniserSettings(wake_hold=math.inf))), max(hand.end for hand in hands)
    outcomes = (loop.step(frame) for frame in with_lead_in(frames, still, lead_in) if frame.t <= last)
    seen = [(each.sighting.t, hand.points) for each in outcomes if each.sighting for hand in each.sighting.hands]

    def delay(hand: Raised) -> float:
        times = (t for t, points in seen if hand.start <= t <= hand.end and hand.is_at(points))
        return next(times, math.inf) - hand.start

    return [(hand, delay(hand)) for hand in hands]


def videos(data: Path, cache: Path | None, report: Callable[[str], None]) -> None:
    known = json.loads(cache.read_text()) if cache and cache.exists() else {}
    prompt, total = Counter[str](), Counter[str]()
    for path in (path for name in SETS for path in sorted((data / name).rglob("*.mp4"))):
        name = str(path.relative_to(data))
        if name in NECKS or (name in known and not any(known[name][0].values())):
            continue
        video = [frame for frame in open_input(path) if isinstance(frame, Frame)]
        if name not in known:
            hands, empty = reference(video)
            hands = [hand for hand in hands if not is_furniture(hand, video)]
            seen = {label: list(map(astuple, findable(video, hands, camera))) for label, camera in CAMERAS.items()}
            known[name] = seen, empty
            if cache:
                cache.write_text(json.dumps(known))
        seen, empty = known[name]
        lead_in = LEAD_IN + zlib.crc32(name.encode()) / 2**32
        for label in filter(seen.get, CAMERAS):
            for hand, delay in delays(video, [Raised(*each) for each in seen[label]], empty, CAMERAS[label], lead_in):
                total[label] += 1
                prompt[label] += delay <= PROMPT + 1e-3
                if delay > PROMPT + 1e-3:
                    report(f"  Late, {label}: {name} at {hand.start:.1f} s, by {delay:.2f} s")
    for label, count in total.items():
        print(
            f"{label}: it has {prompt[label]} of {count} raised hands within {PROMPT} s ({prompt[label] / count:.0%})"
        )


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--cache", type=Path, help="Keep the reference in this file: it takes most of the time.")
    parser.add_argument("--misses", action="store_true", help="List each hand that it had late or never.")
    arguments = parser.parse_args()
    videos(arguments.data, arguments.cache, print if arguments.misses else lambda line: None)


if __name__ == "__main__":
    main()
