"""From how far a real palm wakes the loop, and how well far swipes are recognised.

python -m benchmarks.reach --data FOLDER
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.living_room import FPS, SIZE, Webcam, data_parser, events_of, place_photo, real_palms, video_pictures
from benchmarks.splicing import HOME, PALM_PX, splice
from pipelines.core.events import Wake
from pipelines.core.frame import Frame
from pipelines.core.sighting import Floats, Hand, Picture, Sighting
from pipelines.features.raised import raised_track
from pipelines.files.datasets import read_dataset
from pipelines.files.inputs import track_clip
from pipelines.loop import Loop
from pipelines.spotting.recogniser import Recogniser, RecogniserSettings
from pipelines.synthetic.painter import paint
from pipelines.training.scoring.streams import Performed, StreamScore, score_stream

HELD = 3.0  # s that the palm stays up
PALMS_PER_HAND = 1.85  # an open hand's length from wrist to fingertip, in palm lengths
SWIPES = ("swipe_left", "swipe_right", "swipe_up", "swipe_down")

Stream = tuple[list[Sighting], list[Performed]]


def palm_frames(webcam: Webcam, scene: Picture, arrives: float) -> Iterator[Frame]:
    for t in np.arange(0, arrives + HELD, 1 / FPS).tolist():
        yield webcam.frame(t, (scene if t >= arrives else webcam.room).view)


def palm_frames_among_people(
    webcam: Webcam, people: Sequence[Picture], palm: tuple[Picture, Floats], arrives: float
) -> Iterator[Frame]:
    def scene(number: int) -> Picture:
        return place_photo(people[number], *palm, 50, (1000, 260)) if number >= arrives * FPS else people[number]

    return (webcam.frame(number / FPS, partial(scene, number)) for number in range(round((arrives + HELD) * FPS)))


def summary(delays: Sequence[float | None]) -> str:
    woke = [delay for delay in delays if delay is not None]
    return f"{len(woke) / len(delays):.0%}, after {median(woke):.2f} s"


def palm_scenes(webcam: Webcam, palms: Sequence[tuple[Picture, Floats]], hand_px: float) -> Iterator[Picture]:
    random = np.random.default_rng(0)
    for photo, hand in palms:
        x, y = random.uniform((0.15, 0.25), (0.85, 0.65)) * SIZE
        yield place_photo(webcam.room, photo, hand, hand_px, (x, y))


def wake_delay(loop: Loop, frames: Iterator[Frame], arrives: float) -> float | None:
    return next((event.t - arrives for event in events_of(loop, frames) if isinstance(event, Wake)), None)


def real_streams(data: Path, labels: Sequence[str], each: int, palms: Sequence[Floats]) -> list[Stream]:
    """Real recorded movements, spliced into streams that start with a real palm."""
    examples = read_dataset(data / "webcam25")
    paths = {label: [example.path for example in examples if example.label == label] for label in labels}
    chosen = [(label, path) for label in labels for path in paths[label][:: len(paths[label]) // each][:each]]
    clips = [(label, raised_track(track_clip(path))) for label, path in chosen]
    return [(sightings, strokes) for sightings, strokes, _ in splice(clips, palms)]


def drawn(webcam: Webcam, sighting: Sighting, hand_px: float) -> Picture:
    scale, middle = hand_px / PALMS_PER_HAND / PALM_PX, np.array([SIZE[0] / 2, SIZE[1] / 2, 0], np.float32)
    hands = tuple(Hand((hand.points - HOME) * np.float32(scale) + middle) for hand in sighting.hands)
    return paint(replace(sighting, hands=hands), webcam.room)


def drawn_frames(webcam: Webcam, sightings: Sequence[Sighting], hand_px: float) -> Iterator[Frame]:
    """After a second of the empty room, which ends at time 0."""
    empty = [Sighting(t, *SIZE) for t in np.arange(-1, 0, 1 / FPS).tolist()]
    return (webcam.frame(each.t, partial(drawn, webcam, each, hand_px)) for each in [*empty, *sightings])


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--photos", type=int, default=120)
    parser.add_argument("--swipes", type=int, default=15, help="Of each direction.")
    arguments = parser.parse_args()
    webcam, palms = Webcam(arguments.data), list(real_palms(arguments.data, arguments.photos))
    print(f"Real palms that wake it within {HELD:g} s, of {len(palms)}")
    for hand_px in (160, 50, 40):
        for name, arrives in (("arriving", 1.0), ("there from the start", 0.0)):
            delays = [
                wake_delay(Loop(Recogniser(RecogniserSettings())), palm_frames(webcam, scene, arrives), arrives)
                for scene in palm_scenes(webcam, palms, hand_px)
            ]
            print(f"  {hand_px} px, {name}: {summary(delays)}", flush=True)
    people = [
        picture
        for name in ("home-1-10", "home-1-16")
        for picture in video_pictures(arguments.data / "rooms" / f"{name}.mp4")
    ]
    busy = (palm_frames_among_people(webcam, people, palm, 2.5) for palm in palms[::3])
    delays = [wake_delay(Loop(Recogniser(RecogniserSettings())), frames, 2.5) for frames in busy]
    print(f"  50 px, arriving while somebody walks about (a third of them): {summary(delays)}", flush=True)
    if not arguments.swipes:
        return
    streams = real_streams(arguments.data, SWIPES, arguments.swipes, [hand for _, hand in palms])
    print("Real swipes, drawn, that give exactly the right event")
    for hand_px in (None, 200, 50):
        score = StreamScore()
        for sightings, strokes in streams:
            items = drawn_frames(webcam, sightings, hand_px) if hand_px else sightings
            events = list(events_of(Loop(Recogniser(RecogniserSettings())), items))
            score += score_stream(strokes, events, sightings[-1].t)
        print(f"  {f'{hand_px} px' if hand_px else 'from the landmarks'}: {score.exact} of {score.strokes}", flush=True)


if __name__ == "__main__":
    main()
