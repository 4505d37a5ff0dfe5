"""Handing back memory that the daemon no longer uses. Without glibc these do nothing."""

import ctypes
import mmap
import re
from contextlib import suppress
from pathlib import Path

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8  # mallopt(3)
REUSED_BYTES = 3 << 20  # a block up to this size, such as a 720p picture, is reused rather than mapped afresh

_FILE_REGION = re.compile(rb"(?m)^(\w+)-(\w+) (\S+) \S+ \S+ \d+ +(/.*\.(?:tflite|so[.\d]*))$")  # proc_pid_maps(5)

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


def release_loaded_files() -> None:
    """Let go of the pages that loading touched: the libraries' symbol tables and set-up code, the models' weights.

    They stay in the kernel's cache, and any that is needed again comes back by itself. Call it on the thread that loads
    and frees the hand models, so that no region changes hands meanwhile.
    """
    seen = set()
    with suppress(OSError):
        for start, end, access, name in _FILE_REGION.findall(Path("/proc/self/maps").read_bytes() if _GLIBC else b""):
            # A library's later read-only regions may hold relocations, which exist nowhere else.
            if access == b"r-xp" or (access in (b"r--p", b"r--s") and name not in seen):
                address, length = int(start, 16), int(end, 16) - int(start, 16)
                _libc.madvise(ctypes.c_void_p(address), ctypes.c_size_t(length), mmap.MADV_DONTNEED)
            seen.add(name)
