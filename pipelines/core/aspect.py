"""The true shape of a video's picture, whose pixels need not be square. A squeezed hand is not recognised."""

WIDESCREEN = 16 / 9
TOLERANCE = 0.02  # a smaller squeeze is not worth resampling

# Surveillance recorders squeeze a widescreen picture into these, and say nothing, or that its pixels are square.
_RECORDERS_ONLY = frozenset(
    {(704, 576), (704, 480), (704, 288), (704, 240), (960, 576)}  # D1, 2CIF and 960H
    | {(640, 720), (960, 1080), (944, 1080), (960, 1088), (1280, 1440), (1344, 1520), (1920, 2160)}  # half width
)
# Sub-streams too. But webcams, phones and editors write these with square pixels, so a file is taken at its word.
_ALSO_IN_STREAMS = frozenset({(352, 288), (352, 240), (720, 576), (720, 480), (960, 480)})


def picture_aspect(size: tuple[int, int], pixel_aspect: float | None, network: bool = False) -> float | None:
    """Width over height as it should be seen; None if as stored. `pixel_aspect` is what the stream states, if any."""
    if pixel_aspect and abs(pixel_aspect - 1) > TOLERANCE:
        return size[0] / size[1] * pixel_aspect
    return WIDESCREEN if size in _RECORDERS_ONLY or (network and size in _ALSO_IN_STREAMS) else None


def squared_size(size: tuple[int, int], aspect: float | None) -> tuple[int, int]:
    """With square pixels. The squeezed side is stretched, so that no detail is lost."""
    width, height = size
    if aspect is None or abs(width / height / aspect - 1) <= TOLERANCE:
        return size
    return max(width, round(height * aspect)), max(height, round(width / aspect))
