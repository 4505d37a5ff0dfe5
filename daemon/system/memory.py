"""Handing back memory that the daemon no longer uses. Without glibc these do nothing."""

import ctypes

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8  # mallopt(3)
REUSED_BYTES = 3 << 20  # a block up to this size, such as a 720p picture, is reused rather than mapped afresh

_libc = ctypes.CDLL(None)
_GLIBC = hasattr(_libc, "malloc_trim")


def tune_allocator() -> None:
    """Call before starting threads. By default each gets a heap of its own, and each keeps its largest pictures."""
    if _GLIBC:
        _libc.mallopt(_M_ARENA_MAX, 1)
        _libc.mallopt(_M_MMAP_THRESHOLD, REUSED_BYTES)
        _libc.mallopt(_M_TRIM_THRESHOLD, 3 * REUSED_BYTES)


def release_free_memory() -> None:
    if _GLIBC:
        _libc.malloc_trim(0)
