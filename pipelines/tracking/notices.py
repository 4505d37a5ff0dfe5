"""Telling the user why no gesture can work: the picture is too dark, or the hand too far."""

import math

from pipelines.core.events import PassedOver, Reason
from pipelines.tracking.tracker import Tracker

DARK = 20.0  # grey level of the picture's brightest tenth under which hands are no longer found
LIGHT_AGAIN = 26.0
FAR_WAIT = 1.0  # s; a fingertip coming into view looks like a tiny hand, until the rest of the hand follows
INTERVAL = 30.0  # s before the same thing is said again


class Notices:
    def __init__(self) -> None:
        self.light: float | None = None
        self.too_dark = False
        self._tiny_since = math.inf
        self._said_at: dict[Reason, float] = {}

    def after_look(self, tracker: Tracker) -> list[PassedOver]:
        """Darkness is reported when it falls, and again while somebody is there to wonder."""
        if (scene := tracker.scene) is None:
            return []
        t, reasons = scene.frame.t, list[Reason]()
        self.light, highlight = scene.brightness()
        was_dark, self.too_dark = self.too_dark, highlight < (LIGHT_AGAIN if self.too_dark else DARK)
        if tracker.saw_tiny_hand:
            self._tiny_since = min(self._tiny_since, t)
        if tracker.sees():
            self._tiny_since = math.inf
        elif self.too_dark and (scene.moved or not was_dark):
            reasons.append("too_dark")
        elif t - self._tiny_since >= FAR_WAIT:
            self._tiny_since = math.inf
            reasons.append("too_far")
        due = [reason for reason in reasons if t - self._said_at.get(reason, -math.inf) >= INTERVAL]
        self._said_at.update(dict.fromkeys(due, t))
        return [PassedOver(t, reason) for reason in due]
