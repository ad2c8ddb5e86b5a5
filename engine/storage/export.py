"""Write tables as CSV or xlsx. Text stays text in both."""

import csv
import io
import math
import traceback
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from engine.base import InputError
from engine.storage.files import replacing
from engine.table.cells.labels import guard
from engine.table.table import Column

XLSX_ROWS, XLSX_COLUMNS, XLSX_CHARACTERS = 1_048_576, 16_384, 32_767
XLSX_FIRST_DAY = -25_508  # 1 March 1900, in days since 1970
Cell = str | float | datetime


def write_table(path: Path, parts: Iterable[Sequence[Column]]) -> None:
    """`parts` are the same columns for one batch of rows after another."""
    writers = {".csv": _write_csv, ".xlsx": _write_xlsx}
    if path.suffix.lower() not in writers:
        raise InputError(f"Cannot write {path.name}: the name must end in .csv or .xlsx.")
    with replacing(path) as draft:
        writers[path.suffix.lower()](draft, _rows(parts))


def _rows(parts: Iterable[Sequence[Column]]) -> Iterator[Sequence[Cell]]:
    units: list[str] = []
    for columns in parts:
        if not units:
            units = [column.unit for column in columns]
            yield [column.title for column in columns]
        step = max(200_000 // len(columns), 1)
        for top in range(0, len(columns[0].values), step):
            cells = (
                _cells(c, unit, top, top + step) for c, unit in zip(columns, units, strict=True)
            )
            yield from zip(*cells, strict=True)


def _cells(column: Column, unit: str, top: int, end: int) -> list[Cell]:
    """Numbers that are not in the header's `unit` carry their own."""
    values = enumerate(column.values[top:end].tolist(), top)
    if column.kind == "number" and column.unit not in (unit, ""):
        return [
            column.text(row) if math.isnan(value) else f"{column.text(row)} {column.unit}"
            for row, value in values
        ]
    if column.kind == "number":
        return [column.text(row) if math.isnan(value) else value for row, value in values]
    if column.kind == "date":
        return [_moment(v) if v >= XLSX_FIRST_DAY else column.text(row) for row, v in values]
    return [column.text(row) for row, _ in values]


def _moment(days: float) -> datetime:
    return datetime(1970, 1, 1) + timedelta(seconds=round(days * 86400))


def _csv_text(cell: Cell) -> str:
    if isinstance(cell, float):
        return f"{cell:.15g}"
    return guard(cell) if isinstance(cell, str) else str(cell).removesuffix(" 00:00:00")


def _write_csv(path: Path, rows: Iterator[Sequence[Cell]]) -> None:
    # Without the byte-order mark, Excel would misread µ and °.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        for row in rows:
            writer.writerow(list(map(_csv_text, row)))


@contextmanager
def workbook(path: Path, *, in_order: bool = False) -> Iterator[Any]:
    """Rows written `in_order` wait in a temporary file, not in memory."""
    import xlsxwriter

    # XlsxWriter leaves its archive open if a write fails, and closing it later fails again, with
    # a traceback. So the archive is built in memory, where it can always be closed.
    archive = io.BytesIO()
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        book = xlsxwriter.Workbook(archive, {"constant_memory": in_order, "tmpdir": folder})
        yield book
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            cause = error.args[0]
            traceback.clear_frames(cause.__traceback__)  # closes the archive now
            raise cause from None
    path.write_bytes(archive.getbuffer())


def text_safe_sheet(book: Any, name: str) -> Any:
    """One on which `write` never takes a text for a formula or a link."""
    sheet = book.add_worksheet(name)
    sheet.add_write_handler(
        str,
        lambda own, row, column, text, *style: (
            own.write_string(row, column, text, *style) if text else 0
        ),
    )
    return sheet


def _write_xlsx(path: Path, rows: Iterator[Sequence[Cell]]) -> None:
    with workbook(path, in_order=True) as book:
        sheet, bold = book.add_worksheet("Predictions"), book.add_format({"bold": True})
        day, moment = (book.add_format({"num_format": f"yyyy-mm-dd{t}"}) for t in ("", " hh:mm:ss"))
        sheet.freeze_panes(1, 0)
        dated: set[int] = set()
        for line, row in enumerate(rows):
            if line >= XLSX_ROWS or len(row) > XLSX_COLUMNS:
                raise InputError("The table is too large for a workbook. Export it as CSV.")
            for place, cell in enumerate(row):
                if isinstance(cell, float):
                    sheet.write_number(line, place, cell)
                elif isinstance(cell, datetime):
                    has_time = cell.hour or cell.minute or cell.second
                    sheet.write_datetime(line, place, cell, moment if has_time else day)
                    dated.add(place)
                elif len(cell) > XLSX_CHARACTERS:
                    raise InputError(
                        f"Row {line} has a text of {len(cell):,} characters, and a workbook's "
                        f"cells hold {XLSX_CHARACTERS:,}. Export the table as CSV."
                    )
                elif cell:
                    sheet.write_string(line, place, cell, None if line else bold)
        for place in dated:
            sheet.set_column(place, place, 19)  # a date that does not fit shows as ####
