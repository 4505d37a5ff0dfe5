"""Writing users' files so that a kill, a power cut or a full disk never leaves half of one."""

import fcntl
import os
import re
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

Stamp = tuple[int, int, int]


class FileChangedError(Exception):
    """Somebody else wrote the file first."""


def stamp(path: Path) -> Stamp | None:
    """Differs once a file has been written, replaced or removed."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


def open_for_writing(path: Path) -> bool:
    """Linux grants a read lease only while nobody has the file open to write. False where it cannot tell."""
    try:
        with path.open("rb") as file:
            fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)  # the usual signal of a broken lease ends the process
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
    except OSError as error:
        return isinstance(error, BlockingIOError) and not _is_on_a_server(path)
    return False


def _is_on_a_server(path: Path) -> bool:
    """NFS and SMB refuse a lease whenever their server has not given them one."""
    device = path.stat().st_dev
    mount = rf"(?m)^\d+ \d+ {os.major(device)}:{os.minor(device)} .* - (nfs|cifs|smb)"
    return bool(re.search(mount, Path("/proc/self/mountinfo").read_text(errors="replace")))


@contextmanager
def folder_lock(folder: Path) -> Iterator[None]:
    """Held against other processes and other threads."""
    handle = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX)
        yield
    finally:
        os.close(handle)


def make_private_folder(path: Path) -> None:
    path.mkdir(mode=0o700, exist_ok=True)
    if os.geteuid() == 0:  # after `sudo handcue ...` the service's own user must still write here
        owner = path.parent.stat()
        os.chown(path, owner.st_uid, owner.st_gid)


def write_atomically(
    path: Path, data: bytes, mode: int = 0o600, only_if: Callable[[], bool] = lambda: True
) -> Stamp | None:
    """Replace the file, or leave it as it was. `only_if` is asked at the last moment, after the slow part."""
    path = path.resolve()  # a link to the file stays a link
    draft = path.with_name(f".{path.name}.draft")
    try:
        draft.unlink(missing_ok=True)
        with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            os.fchmod(file.fileno(), mode)
            if os.geteuid() == 0:  # after `sudo handcue ...` the service's own user must still read it
                owner = (path if path.exists() else path.parent).stat()
                os.fchown(file.fileno(), owner.st_uid, owner.st_gid)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        written = stamp(draft)
        if not only_if():
            raise FileChangedError(path)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)
    return written
