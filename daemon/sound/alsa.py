"""Playing through ALSA's own library, so that no process has to start before a sound can."""

import ctypes
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from daemon.sound.tones import RATE

BUFFER_US = 40_000  # playing starts once this much is written
_PLAYBACK, _NONBLOCK, _S16_LE, _RW_INTERLEAVED = 0, 1, 2, 3
_SILENCER = ctypes.CFUNCTYPE(None)(lambda: None)  # else it writes eight lines to stderr for each missing device


class SoundError(Exception):
    """Why nothing can be played, in words for the user."""


@cache
def _library() -> ctypes.CDLL:
    try:
        alsa = ctypes.CDLL("libasound.so.2")
    except OSError:
        raise SoundError("ALSA's library is not installed (the package alsa-utils brings it)") from None
    alsa.snd_lib_error_set_handler(_SILENCER)
    alsa.snd_pcm_writei.argtypes = ctypes.c_void_p, ctypes.c_char_p, ctypes.c_ulong
    alsa.snd_pcm_writei.restype = ctypes.c_long
    return alsa


def _checked(result: int, device: str) -> int:
    if result < 0:
        raise SoundError(f"the sound device '{device}' cannot be used: {os.strerror(-result)}")
    return result


@contextmanager
def _opened(device: str) -> Iterator[ctypes.c_void_p]:
    """A device that another program holds is refused, and not waited for."""
    alsa, pcm = _library(), ctypes.c_void_p()
    _checked(alsa.snd_pcm_open(ctypes.byref(pcm), device.encode(), _PLAYBACK, _NONBLOCK), device)
    try:
        _checked(alsa.snd_pcm_nonblock(pcm, 0), device)
        _checked(alsa.snd_pcm_set_params(pcm, _S16_LE, _RW_INTERLEAVED, 1, RATE, 1, BUFFER_US), device)
        yield pcm
    finally:
        alsa.snd_pcm_close(pcm)


def play(device: str, samples: bytes) -> None:
    """Returns once they have been heard. The device is held no longer, so other programs can have it."""
    alsa = _library()
    with _opened(device) as pcm:
        while samples:
            written = alsa.snd_pcm_writei(pcm, samples, len(samples) // 2)
            if written < 0:
                written = _checked(alsa.snd_pcm_recover(pcm, written, 1), device)
            samples = samples[2 * written :]
        alsa.snd_pcm_drain(pcm)


def why_silent(device: str) -> str | None:
    try:
        with _opened(device):
            return None
    except SoundError as error:
        return str(error)
