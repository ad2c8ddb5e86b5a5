"""Open a file or some pasted text as rows of cell texts."""

import gzip
import hashlib
import io
import zlib
from dataclasses import replace
from pathlib import Path

from engine import limits
from engine.base import InputError
from engine.project.project import ReadChoices, Source
from engine.storage.files import explained
from engine.storage.reading import delimited, workbook
from engine.storage.reading.grid import Grid


def open_source(origin: Path | str, choices: ReadChoices) -> tuple[Grid, Source]:
    """A `str` is pasted text."""
    if isinstance(origin, str):
        data = origin.encode(errors="replace")
        return delimited.open_text(data, replace(choices, encoding="utf-8")), Source("Pasted table")
    with explained("read", origin):
        if (size := origin.stat().st_size) > limits.MAX_FILE_BYTES:
            raise InputError(
                f"The file is {size / 1e6:,.0f} MB, and the limit is "
                f"{limits.MAX_FILE_BYTES / 1e6:,.0f} MB. Split it, or save a sample of its rows."
            )
        with origin.open("rb") as file:
            data = file.read(limits.MAX_FILE_BYTES)
    source = Source(origin.name, str(origin.resolve()), hashlib.sha256(data).hexdigest(), choices)
    if data.startswith(b"\x1f\x8b"):
        data = _unzipped(data)
    opener = workbook.open_workbook if data.startswith(workbook.SIGNATURES) else delimited.open_text
    return opener(data, choices), source


def _unzipped(data: bytes) -> bytes:
    try:
        text = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limits.MAX_FILE_BYTES + 1)
    except (OSError, EOFError, zlib.error):
        raise InputError("The compressed file is damaged.") from None
    if len(text) > limits.MAX_FILE_BYTES:
        raise InputError(
            f"The file unpacks to over {limits.MAX_FILE_BYTES / 1e6:,.0f} MB. Split it."
        )
    return text
