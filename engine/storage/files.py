"""Write a file whole or not at all, and say plainly why one cannot be used."""

import errno
import hashlib
import os
import platform
import re
import shutil
import sys
import time
import uuid
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from engine.base import InputError
from engine.base.phrases import shorten

_DRAFT = re.compile(r"\.ridgelab-([0-9a-f]{8})-([0-9]{1,9})-[0-9a-f]{8}\.part")  # computer, process
ABANDONED_SECONDS = 24 * 3600
# Seconds between tries, while a virus scanner or OneDrive has a file open for a moment.
LOCK_PAUSES = (0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8)


@contextmanager
def explained(verb: str, path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        name = shorten(path.name or str(path), 80)
        raise InputError(f"Cannot {verb} {name}: {_cause(error, path)}.") from None


def _cause(error: OSError, path: Path) -> str:
    if isinstance(error, PermissionError) and error.filename and _seems_open(path):
        return "it seems to be open in Excel or another program. Close it there and retry"
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "the disk is full. Free some space, or choose another drive"
    return error.strerror or str(error)


def _seems_open(path: Path) -> bool:
    """Windows denies access to a file that another program has open, as if it were forbidden."""
    with suppress(OSError):
        marks = (path.with_name(f"~${path.name}"), path.with_name(f".~lock.{path.name}#"))
        is_held = sys.platform == "win32" or any(mark.exists() for mark in marks)
        return is_held and path.is_file() and os.access(path, os.W_OK)
    return False


def check_writable(path: Path) -> None:
    """Refuses a path that no file can be written to, and says what to do about it."""
    path = Path(os.path.realpath(path))
    with explained("write", path):
        if not path.parent.is_dir():
            raise OSError(f"there is no folder {path.parent}. Make it, or choose another")
        if path.is_dir():
            raise OSError("it is a folder. Give the name of a file")
        if os.path.lexists(path) and not (path.is_file() and os.access(path, os.W_OK)):
            raise OSError("it is read-only, or not a file. Choose another name")
        if not os.access(path.parent, os.W_OK):
            raise OSError("its folder is read-only. Choose another folder")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a new file beside `path`, which takes its place only once it is safely on disk."""
    path = Path(os.path.realpath(path))  # unlike `resolve`, it raises nothing on a loop of links
    check_writable(path)
    remove_abandoned_drafts(path.parent)
    draft = path.parent.joinpath(
        f".ridgelab-{_computer()}-{os.getpid()}-{uuid.uuid4().hex[:8]}.part"
    )
    try:
        with explained("write", path):
            draft.touch(exist_ok=False)
            yield draft
            _despite_locks(lambda: _flush(draft))
            with suppress(OSError):  # a new file, or a drive that has no permissions
                shutil.copymode(path, draft)
            _despite_locks(lambda: draft.replace(path))
    finally:
        with suppress(OSError):
            draft.unlink()


def _flush(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def _despite_locks(step: Callable[[], object]) -> None:
    for pause in LOCK_PAUSES:
        with suppress(PermissionError):
            step()
            return
        time.sleep(pause)
    step()


def remove_abandoned_drafts(folder: Path) -> None:
    """What killed saves left: drafts whose process is gone or, from another computer, old."""
    with suppress(OSError):
        for owner in filter(None, (_DRAFT.fullmatch(path.name) for path in folder.glob("*.part"))):
            import psutil

            draft = folder / owner[0]
            is_orphan = owner[1] == _computer() and not psutil.pid_exists(int(owner[2]))
            with suppress(OSError):
                if is_orphan or time.time() - draft.stat().st_mtime > ABANDONED_SECONDS:
                    draft.unlink()


def _computer() -> str:
    return f"{zlib.crc32(platform.node().encode()):08x}"


def is_file(path: Path) -> bool:
    """Even for a name that is too long to ask about."""
    with suppress(OSError):
        return path.is_file()
    return False


def digest_of(path: Path) -> str:
    """The SHA-256 of a file's content, or nothing if there is no such file to read."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    return ""
