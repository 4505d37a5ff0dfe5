"""How many real hands the tracker finds in noisy photos and poor video, and how well pixel motion fills the gaps.

python -m benchmarks.tracking --data FOLDER

In video the reference is the tracker's own result on the untouched clip, so it is model-labelled.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.living_room import data_parser
from benchmarks.poor_webcam import add_noise, poor_webcam
from pipelines.core.frame import Frame
from pipelines.core.sighting import Floats, Sighting
from pipelines.features.raised import raised_hands
from pipelines.files.datasets import read_dataset
from pipelines.files.inputs import open_input, track_clip
from pipelines.files.photos import read_photo
from pipelines.loop import Loop
from pipelines.spotting.recogniser import Recogniser, RecogniserSettings
from pipelines.tracking.crops import palm_length
from pipelines.tracking.settings import TrackingSettings

RIGHT = 0.5  # palm lengths of mean landmark error
FALSE = 1.0  # the same, from which it is not that hand at all
FAST = 3.0  # palm lengths a second
CAMERAS = {
    "120 px, 12 fps, dim, noisy": poor_webcam,
    "100 px, 7.5 fps, darker, compressed": partial(
        poor_webcam, fps=7.5, averaged=4, height=100, gain=0.35, sigma=3, jpeg_quality=75
    ),
}


@dataclass
class Tally:
    frames: int = 0
    found: int = 0
    false: int = 0
    speeds: list[float] = field(default_factory=list)  # pixel motion along the true motion, as a share of it

    def add(self, clip: Sequence[Sighting], truth: Callable[[float], Floats | None]) -> None:
        for before, sighting in zip([None, *clip], clip, strict=False):
            if (points := truth(sighting.t)) is None:
                continue
            length = palm_length(points)
            errors = [np.linalg.norm((hand.points - points)[:, :2], axis=1).mean() / length for hand in sighting.hands]
            self.frames += 1
            self.found += any(error < RIGHT for error in errors)
            self.false += any(error > FALSE for error in errors)
            if before and not errors and (earlier := truth(before.t)) is not None:
                true = (points - earlier)[:, :2].mean(axis=0) / (sighting.t - before.t)
                if np.linalg.norm(true) > FAST * length:
                    seen = (sighting.motion.vx, sighting.motion.vy) if sighting.motion else (0, 0)
                    self.speeds.append(float(true @ seen / (true @ true)))

    def __str__(self) -> str:
        return (
            f"found in {self.found / self.frames:.0%} of {self.frames} frames, another hand in "
            f"{self.false / self.frames:.1%}; in {len(self.speeds)} fast gaps, {median(self.speeds):.2f} of the speed"
        )


def live(frames: Sequence[Frame], denoise: bool = True) -> list[Sighting]:
    loop = Loop(Recogniser(RecogniserSettings(wake=False)), TrackingSettings(denoise=denoise))
    return [loop.step(frame).sighting or Sighting(frame.t, *frame.size) for frame in frames]


def videos(data: Path) -> None:
    ways = {"whole clip": track_clip, "live": live, "live, no denoising": partial(live, denoise=False)}
    tallies = {(camera, way): Tally() for camera in CAMERAS for way in ways}
    for example in read_dataset(data / "ipn-clips"):
        frames = [frame for frame in open_input(example.path) if isinstance(frame, Frame)]
        times = np.array([frame.t for frame in frames])
        hands = raised_hands(track_clip(frame.at(2 * frame.t) for frame in frames))  # slowed, so that none is skipped

        def truth(t: float, scale: float, times=times, hands=hands) -> Floats | None:
            hand = hands[np.abs(times - t).argmin()]
            return None if hand is None else hand.points * np.float32(scale)

        for (camera, way), tally in tallies.items():
            poor = list(CAMERAS[camera](frames))
            tally.add(ways[way](poor), partial(truth, scale=poor[0].size[1] / frames[0].size[1]))
    for (camera, way), tally in tallies.items():
        print(f"{camera}, {way}: {tally}")


def photos(data: Path, every: int) -> None:
    paths, random = [example.path for example in read_dataset(data / "hagrid")][::every], np.random.default_rng(0)
    for sigma, denoise in ((0, True), (20, True), (20, False)):
        frames = (Frame.of_picture(0, add_noise(read_photo(path), sigma, random)) for path in paths)
        found = sum(bool(track_clip([frame], settings=TrackingSettings(denoise=denoise))[0].hands) for frame in frames)
        print(f"Photos, sigma {sigma}{'' if denoise else ', no denoising'}: a hand in {found} of {len(paths)}")


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--every", type=int, default=3, help="Take one photo in this many.")
    arguments = parser.parse_args()
    photos(arguments.data, arguments.every)
    videos(arguments.data)


if __name__ == "__main__":
    main()
