"""How far handcue's landmarks lie from the mediapipe package's, on real photos, with denoising off.

python -m benchmarks.parity --data FOLDER --mediapipe PYTHON
"""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from benchmarks.living_room import ask_stock, data_parser
from pipelines.core.frame import Frame
from pipelines.core.sighting import Floats
from pipelines.files.datasets import read_dataset
from pipelines.files.inputs import track_clip
from pipelines.files.photos import read_photo
from pipelines.tracking.crops import palm_length, whole
from pipelines.tracking.denoise import View
from pipelines.tracking.networks import both_detectors
from pipelines.tracking.settings import TrackingSettings

STOCK_THRESHOLD = 0.5  # of both networks


def one_pass(path: Path) -> list[Floats]:
    """The steps that MediaPipe takes: one look at the whole photo, and one reading of each palm."""
    frame = Frame.of_picture(0, read_photo(path))
    networks, view = both_detectors(None)[0], View(frame, denoise=False)
    readings = [networks.read(view, palm.crop) for palm in networks.palms(view, whole(*frame.size), STOCK_THRESHOLD)]
    return [reading.points for reading in readings if reading.presence >= STOCK_THRESHOLD]


def as_classify_does(path: Path) -> list[Floats]:
    return [hand.points for hand in track_clip(path, settings=TrackingSettings(denoise=False))[0].hands]


def compare(stock: dict[str, list[list[list[float]]]], find: Callable[[Path], list[Floats]]) -> str:
    errors, photos = [], 0
    for path, theirs in stock.items():
        ours = find(Path(path))
        photos += bool(ours)
        for their in theirs:
            apart = [(float(np.linalg.norm(our[:, :2] - their, axis=1).mean()), palm_length(our)) for our in ours]
            errors.append(min((error for error, length in apart if error < length), default=np.inf))
    matched = np.isfinite(errors)
    middle, high = np.percentile(np.array(errors)[matched], [50, 95])
    return (
        f"median {middle:.2f} px, 95th percentile {high:.2f} px, on {matched.sum()} of its {len(errors)} hands; "
        f"a hand in {photos} photos"
    )


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--mediapipe", type=Path, required=True, help="A Python that has mediapipe 0.10.21.")
    arguments = parser.parse_args()
    paths = [example.path for example in read_dataset(arguments.data / "hagrid")]
    stock = ask_stock(arguments.mediapipe, "photos", *paths)
    print(f"mediapipe: a hand in {sum(map(bool, stock.values()))} of {len(paths)} photos")
    print("The same steps:", compare(stock, one_pass), flush=True)
    print("With zooming and reframing:", compare(stock, as_classify_does))


if __name__ == "__main__":
    main()
