"""Where a gesture is in a stream, and what a stream classifier should say at each moment."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from pipelines.core.vocabulary import DOUBLED, MEANT, MIRRORED, NONE, POSES

EARLY = 0.1  # seconds before a stroke is clear until which it is a wrong answer
TELL = 0.07  # seconds after a stroke is clear from which it is the only right answer
DUE = 0.35  # and until when, after its end
LINGER = 0.55  # after which it is a wrong one
SHOWN = 0.25  # seconds into a pose from which it is meant
_SINGLE = {double: single for single, double in DOUBLED.items()}


@dataclass(frozen=True, slots=True)
class Mark:
    """In seconds. From `clear` on, a watcher can tell what it is."""

    name: str
    start: float
    clear: float
    end: float
    alike: tuple[str, ...] = ()  # other names that would not be wrong for it

    def paced(self, times: float, later: float = 0.0) -> "Mark":
        start, clear, end = (t * times + later for t in (self.start, self.clear, self.end))
        return replace(self, start=start, clear=clear, end=end)

    def mirrored(self) -> "Mark":
        name, *alike = (MIRRORED.get(name, name) for name in (self.name, *self.alike))
        return replace(self, name=name, alike=tuple(alike))


def right_answers(marks: Sequence[Mark], t: float) -> tuple[str, ...]:
    """Several are right where nobody could tell yet, or any more."""
    allowed = [NONE]
    for mark in marks:
        names = (mark.name, *mark.alike)
        if mark.name in POSES:
            if mark.start + SHOWN <= t <= mark.end and not mark.alike:
                return (MEANT,)
            if mark.start - SHOWN <= t <= mark.end + SHOWN:
                allowed += [MEANT, *(name for name in mark.alike if name != NONE)]
        elif mark.clear + TELL <= t <= mark.end + DUE:
            return names
        elif max(mark.clear - EARLY, (mark.start + mark.clear) / 2) <= t <= mark.end + LINGER:
            allowed += names
        if mark.name in _SINGLE and mark.start < t < mark.clear + TELL:
            allowed.append(_SINGLE[mark.name])
    return tuple(dict.fromkeys(allowed))
