"""Exposure that favours gestures: a swipe at 1.5 m/s smears over 5 cm in 33 ms, and over 1.5 cm in 10 ms."""

from collections.abc import Callable

from daemon.cameras.controls import BorrowedControls
from daemon.cameras.v4l2 import EXPOSURE_MANUAL, EXPOSURE_SHUTTER_PRIORITY, Control, Limits

UNITS_PER_S = 10_000  # of EXPOSURE_ABSOLUTE
STEP_S = 0.2  # a camera takes a few frames to show a new setting
LOOK_ASLEEP_S = 5.0
RETRY_S = 600.0  # after the light did not allow it
TOO_DARK = 35  # mean grey level of 255: below it, light matters more than frame rate
AMPLE = 70  # mean grey level from which there is light to trade for sharpness
GAIN_STEP = 1 / 8  # of its range
GAIN_CAP = 3 / 4  # of its range: beyond it noise costs more than blur

# The picture's brightness as a share of what automatic exposure gave.
DARKEST, DIMMED, BRIGHTEST = 0.6, 0.8, 1.25


class Exposure:
    """Holds the frame rate, and while awake trades exposure time for gain. An exposure set by hand is left alone."""

    def __init__(self, controls: BorrowedControls, fps: float, mains_hz: int) -> None:
        self._controls = controls
        self._node = node = controls.node
        self._has_modes = node.limits(Control.EXPOSURE_AUTO) is not None
        self._time = node.limits(Control.EXPOSURE_ABSOLUTE) or Limits(0, 0, 0)
        self._gain = node.limits(Control.GAIN) or Limits(0, 0, 0)
        self._has_priority = node.limits(Control.EXPOSURE_AUTO_PRIORITY) is not None
        self._may_slow: bool | None = None
        # Lamps flicker at twice the mains frequency: only whole multiples of that period leave no bands.
        self._notch = UNITS_PER_S // (2 * mains_hz)
        self._longest = int(UNITS_PER_S / fps) // self._notch  # in notches, as are the next two
        self._notches = self._shortest = 1
        self._gain_now = self._gain_found = 0
        self._reference: float | None = None  # the automatic picture's brightness; None while exposure is automatic
        self._next_step = self._next_look = self._next_try = 0.0

    def observe(self, t: float, awake: bool, brightness: Callable[[], float]) -> None:
        """Called for every frame; measures only the few that it needs."""
        try:
            if self._reference is not None:
                if not awake:
                    self._hand_back()
                elif t >= self._next_step:
                    self._next_step = t + STEP_S
                    self._step(t, brightness() / self._reference)
            elif awake and t >= self._next_try:
                self._next_step = t + STEP_S
                self._take_over(t, brightness())
            elif self._has_priority and t >= self._next_look:
                self._next_look = t + LOOK_ASLEEP_S
                self._hold_rate(brightness())
        except OSError:  # the camera lists a control that it will not set
            self._give_up(t)

    def _hold_rate(self, brightness: float) -> None:
        # The first pictures are dark in any room. Slowing to half the rate brightens by less than the gap between
        # the two levels, so the choice does not see-saw.
        may_slow = self._may_slow is not None and brightness < (AMPLE if self._may_slow else TOO_DARK)
        if may_slow != self._may_slow:
            self._may_slow = may_slow
            self._controls.set(Control.EXPOSURE_AUTO_PRIORITY, may_slow)

    def _take_over(self, t: float, brightness: float) -> None:
        possible = self._has_modes and self._time.most and self._longest > 1 and brightness >= AMPLE
        if not possible or self._node.get(Control.EXPOSURE_AUTO) in (EXPOSURE_MANUAL, EXPOSURE_SHUTTER_PRIORITY):
            self._next_try = t + LOOK_ASLEEP_S
            return
        exposure = self._node.get(Control.EXPOSURE_ABSOLUTE)
        self._gain_now = self._gain_found = self._node.get(Control.GAIN) if self._gain.most else 0
        self._reference, self._shortest = brightness, 1
        self._controls.set(Control.EXPOSURE_AUTO, EXPOSURE_MANUAL)
        if exposure < self._notch:  # either daylight, or a stale figure: few cameras report what automatic chose
            self._controls.set(Control.EXPOSURE_ABSOLUTE, exposure)
            self._notches = 0
        else:
            self._expose(min(round(exposure / self._notch), self._longest))

    def _step(self, t: float, share: float) -> None:
        span = self._gain.most - self._gain.least
        more_gain = self._gain_now < self._gain.least + int(span * GAIN_CAP)
        if share < DIMMED and more_gain and self._notches:
            self._amplify(span * GAIN_STEP)
        elif share < DARKEST:
            if self._notches >= self._longest:
                return self._give_up(t)
            self._shortest = self._notches + 1
            self._expose(self._shortest)
        elif share >= DIMMED and self._notches > (1 if share > BRIGHTEST else self._shortest):
            self._expose(self._notches - 1)
        elif share > BRIGHTEST:
            if self._gain_now <= self._gain_found:  # automatic exposure was shorter already
                return self._give_up(t)
            self._amplify(-span * GAIN_STEP)
        return None

    def _expose(self, notches: int) -> None:
        self._notches = notches
        self._controls.set(Control.EXPOSURE_ABSOLUTE, self._time.clamp(notches * self._notch))

    def _amplify(self, change: float) -> None:
        self._gain_now = self._gain.clamp(self._gain_now + (max(change, 1) if change > 0 else min(change, -1)))
        self._controls.set(Control.GAIN, self._gain_now)

    def _give_up(self, t: float) -> None:
        self._next_try = t + RETRY_S
        self._hand_back()

    def _hand_back(self) -> None:
        self._reference = None
        self._controls.put_back(Control.GAIN, Control.EXPOSURE_ABSOLUTE, Control.EXPOSURE_AUTO)
