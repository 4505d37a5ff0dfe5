"""KATH on a live hand."""

import math
from collections.abc import Callable

from pipelines.classifiers.model import Evidence, Look, Moment, Probabilities, StreamReader
from pipelines.core.sighting import Floats
from pipelines.core.vocabulary import MEANT, NONE
from pipelines.features.series import FeatureSeries

SMOOTHING = 0.15  # seconds over which the classifier's probabilities are averaged
MOST_TRUST = 0.75  # however slow the camera, no single look is believed outright


class KathReader(StreamReader):
    def __init__(
        self, motions: Callable[[FeatureSeries], Probabilities], poses: Callable[[Floats], Probabilities]
    ) -> None:
        self._motions, self._poses = motions, poses
        self._belief: Probabilities = {}
        self._t = -math.inf

    def read(self, look: Look) -> Evidence:
        t = look.sighting.t
        share = min(1 - math.exp((self._t - t) / SMOOTHING), MOST_TRUST)
        now = self._motions(look.trail) if look.moving else {}
        meant = now.get(MEANT, 1.0)  # a hand that has long been still means its shape, and so does any to an old model
        names = [name for name in self._belief | now if name not in (NONE, MEANT)]
        self._belief = {name: (1 - share) * self._belief.get(name, 0.0) + share * now.get(name, 0.0) for name in names}
        self._t = t
        return Evidence([Moment(t, self._belief)], self._poses(look.trail.values[-1]) if look.hand else {}, meant)
