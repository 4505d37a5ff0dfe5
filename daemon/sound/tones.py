"""A sound for each kind of feedback. They differ in tune and rhythm, since a small speaker gives little else."""

import numpy as np

from devices.feedback import Feedback, FeedbackKind

RATE = 48_000  # samples a second, which HDMI takes as it is
ATTACK = 0.004  # seconds; a sharper start clicks
LOUDEST = 0.5  # of full scale

# Each note's semitones above 440 Hz, or None for a rest, and its seconds.
TUNES: dict[FeedbackKind, tuple[tuple[float | None, float], ...]] = {
    "wake": ((3, 0.07), (10, 0.11)),
    "sleep": ((10, 0.06), (3, 0.10)),
    "selected": ((12, 0.045), (None, 0.03), (12, 0.045)),
    "level": ((12, 0.025),),
    "done": ((19, 0.11),),
    "missed": ((0, 0.13),),
    "refused": ((-2, 0.09), (None, 0.02), (-7, 0.17)),
    "confirm": ((7, 0.07), (11, 0.07), (16, 0.13)),
    "locked": ((-4, 0.05), (None, 0.04), (-4, 0.05), (None, 0.04), (-4, 0.05)),
}


def tone(feedback: Feedback, volume: float) -> bytes:
    """Mono, 16 bits, little-endian. A level's tick rises by an octave from its lowest to its highest."""
    shift = 12 * (feedback.percent / 100 - 0.5) if feedback.kind == "level" and feedback.percent is not None else 0
    notes = []
    for semitones, seconds in TUNES[feedback.kind]:
        t = np.arange(round(seconds * RATE)) / RATE
        phase = 2 * np.pi * 440 * 2 ** (((semitones or 0) + shift) / 12) * t
        envelope = np.minimum(t / ATTACK, 1) * (1 - t / seconds) * (semitones is not None)
        notes.append(envelope * (0.8 * np.sin(phase) + 0.2 * np.sin(2 * phase)))
    gain = LOUDEST * volume**2  # closer to how loudness is heard than a straight line
    return bytes((np.concatenate(notes) * gain * 32767).astype("<i2").tobytes())
