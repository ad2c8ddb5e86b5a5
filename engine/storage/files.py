"""Write a file whole or not at all, and say plainly why one cannot be used."""

import errno
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from engine.base import InputError


@contextmanager
def explained(verb: str, path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot {verb} {path.name or path}: {error.strerror or error}.") from None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a new file beside `path`, which takes its place only once it is safely on disk."""
    path = path.resolve()
    draft = path.with_name(f".{uuid.uuid4().hex[:12]}.part")
    try:
        with explained("write", path):
            if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
                raise PermissionError(errno.EACCES, "it is read-only, or not a file")
            draft.touch(exist_ok=False)
            yield draft
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            with suppress(OSError):  # a new file, or a drive that has no permissions
                shutil.copymode(path, draft)
            draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()
