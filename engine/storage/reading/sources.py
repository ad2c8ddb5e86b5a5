"""Open a file or some pasted text as rows of cell texts."""

import gzip
import hashlib
import io
import re
import zlib
from dataclasses import replace
from pathlib import Path

from engine.base import InputError, Progress, limits
from engine.edits.settle import check_size
from engine.project.project import ReadChoices, Source
from engine.storage.files import explained
from engine.storage.reading import delimited, sd_file, workbook
from engine.storage.reading.grid import CellGrid

PIECE_BYTES, JUDGED_BYTES = 16_000_000, 100_000
_SEPARATORS = (rb"\n", rb"[\n,]", rb"[\n;]", rb"[\n\t]", rb"\s+")


def open_source(
    origin: Path | str, choices: ReadChoices, progress: Progress, is_streamed: bool = False
) -> tuple[CellGrid, Source]:
    """A `str` is pasted text. A file that `is_streamed` may have any number of cells."""
    if isinstance(origin, str):
        data = origin.encode(errors="replace")
        return _open_text(data, replace(choices, encoding="utf-8"), progress), Source(
            "Pasted table"
        )
    with explained("read", origin):
        if (size := origin.stat().st_size) > limits.MAX_FILE_BYTES:
            raise InputError(
                f"The file is {size / 1e6:,.0f} MB, and the limit is "
                f"{limits.MAX_FILE_BYTES / 1e6:,.0f} MB. Split it, or save a sample of its rows."
            )
        with origin.open("rb") as file:
            data = file.read(size or limits.MAX_FILE_BYTES)  # a pipe has no size
    source = Source(origin.name, str(origin.resolve()), hashlib.sha256(data).hexdigest(), choices)
    if data.startswith(b"\x1f\x8b"):
        data = _unzipped(data, is_streamed)
    if data.startswith(workbook.SIGNATURES):
        return workbook.open_workbook(data, choices), source
    if not (is_streamed or sd_file.is_sd(data)):
        _check_cells(data, len(data))
    return _open_text(data, choices, progress), source


def _open_text(data: bytes, choices: ReadChoices, progress: Progress) -> CellGrid:
    if sd_file.is_sd(data):
        return sd_file.open_sd(data, choices, progress)
    return delimited.open_text(data, choices)


def _check_cells(piece: bytes, size: int) -> None:
    """Refuses at once a text that is far over the limit, going by the end of a `piece` of it."""
    if size > 2 * limits.MAX_CELLS:
        sample = piece[-JUDGED_BYTES:]
        cells = max(len(re.findall(separator, sample)) for separator in _SEPARATORS)
        check_size(int(0.7 * cells * size / len(sample)), 1)


def _unzipped(data: bytes, is_streamed: bool) -> bytes:
    """Measured before it is kept, so that a vast file is refused without filling the memory."""
    size = 0
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as file:
            while piece := file.read(PIECE_BYTES):
                if (size := size + len(piece)) > limits.MAX_FILE_BYTES:
                    most = limits.MAX_FILE_BYTES / 1e6
                    raise InputError(f"The file unpacks to over {most:,.0f} MB. Split it.")
                if size == len(piece) < PIECE_BYTES:
                    return piece
                if not (is_streamed or sd_file.is_sd(piece)):
                    _check_cells(piece, size)
            file.rewind()
            return file.read()
    except (OSError, EOFError, zlib.error):
        raise InputError("The compressed file is damaged.") from None
