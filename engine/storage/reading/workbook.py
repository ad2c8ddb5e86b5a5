"""Workbooks: xlsx, xls and ods."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta
from itertools import islice
from typing import Any

from engine.base import InputError, limits
from engine.base.phrases import listing
from engine.project.project import ReadChoices
from engine.storage.reading.formatting import Formatting, check_extent, formatting_of
from engine.storage.reading.grid import CellGrid, Row, SheetRows
from engine.table.cells.numbers import parse_number

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def open_workbook(data: bytes, choices: ReadChoices) -> CellGrid:
    from python_calamine import CalamineWorkbook

    with _refusing_damage():
        if data.startswith(b"PK"):
            _check_archive(data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names, wanted = tuple(book.sheet_names), _candidate_sheets(book, choices.sheet)
        has_merges = b"META-INF/manifest.xml" not in data  # calamine reads none from ods
        sheets = {own: book.get_sheet_by_name(own, load_merged_cells=has_merges) for own in wanted}
        sizes = {name: _data_cells(sheet) for name, sheet in sheets.items() if sheet.height}
    chosen, notes = _chosen_sheet(sizes)
    sheet = sheets[chosen]
    # Empty columns on the left are not given.
    left, (bottom, right) = (sheet.start or (0, 0))[1], sheet.end or (0, 0)
    with _refusing_damage():
        formatting = formatting_of(data, chosen, bottom + 1, right + 1)
        errors = {(line, column - left) for line, column in formatting.unsaved}
        rows = list(_rows(sheet, left, formatting, errors))
        _fill_merged(rows, left, (sheet.merged_cell_ranges if has_merges else None) or [])
    return CellGrid(
        SheetRows(rows),
        replace(choices, sheet=chosen),
        names,
        notes,
        frozenset(formatting.hidden_lines),
        frozenset(column - left for column in formatting.hidden_columns),
        frozenset(errors),
    )


def _candidate_sheets(book: Any, asked_for: str | None) -> list[str]:
    """The one that was asked for, or else those that are not hidden."""
    from python_calamine import SheetVisibleEnum

    names = list(book.sheet_names)
    if asked_for is None:
        visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        return visible or names
    if asked_for not in names:
        raise InputError(f"There is no sheet “{asked_for}”. There are {listing(names, 12)}.")
    return [asked_for]


def _chosen_sheet(sizes: dict[str, float]) -> tuple[str, tuple[str, ...]]:
    """The first, unless another holds far more numbers; and a note if there are others."""
    if not sizes:
        raise InputError("The workbook is empty.")
    chosen = next(name for name, size in sizes.items() if size >= max(sizes.values()) / 2)
    if others := [f"“{name}”" for name in sizes if name != chosen]:
        return chosen, (f"Read the sheet “{chosen}”; the workbook also has {listing(others)}.",)
    return chosen, ()


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except (InputError, KeyboardInterrupt):
        raise
    except BaseException:  # a Rust panic inside calamine is not an Exception
        raise InputError(
            "The file is not a workbook that can be read: it is damaged, only partly saved, "
            "protected by a password, or another kind of document."
        ) from None


def _check_archive(data: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(part.file_size for part in archive.infolist()) > 2 * limits.MAX_FILE_BYTES:
            raise InputError("The workbook unpacks to too much. Save the table as CSV.")
        for name in archive.namelist():
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
                check_extent(archive, name)


def _data_cells(sheet: Any) -> float:
    """Roughly its count of numbers, going by its first rows."""
    rows = list(islice(sheet.iter_rows(), (sheet.start or (0, 0))[0] + 40))[-40:]
    cells = [cell for row in rows for cell in row[:100] if cell != ""]
    numbers = sum(not isinstance(cell, str) or bool(parse_number(cell)) for cell in cells)
    return float((numbers + 0.1 * len(cells)) * max(sheet.height / 40, 1))


def _rows(
    sheet: Any, left: int, formatting: Formatting, errors: set[tuple[int, int]]
) -> Iterator[Row]:
    """Cells that hold an error are blank, and are added to `errors`."""
    from python_calamine import CellError

    formatted = {line for line, _ in formatting.shown}
    for line, row in enumerate(sheet.iter_rows(preserve_errors=True)):
        if CellError in map(type, row):
            errors.update((line, c) for c, cell in enumerate(row) if type(cell) is CellError)
            row = ["" if type(cell) is CellError else cell for cell in row]
        if line in formatted:
            shown = (formatting.shown.get((line, c + left), "") for c in range(len(row)))
            yield list(map(_formatted_text, row, shown))
        else:
            yield [cell if type(cell) is str else _text(cell) for cell in row]


def _formatted_text(cell: Any, shown: str) -> str:
    """`shown` is the cell's entry in `Formatting.shown`, if it has one."""
    if shown and type(cell) in (int, float):
        return _text(100.0 * cell if shown == "%" else cell) + shown
    return shown if shown and cell and type(cell) is str else _text(cell)


def _fill_merged(rows: list[Row], first: int, merged: list[Any]) -> None:
    """A cell merged down several rows of data belongs to each of them."""
    for (top, left), (bottom, right) in merged:
        is_within = top < len(rows) and 0 <= left - first < len(rows[top])
        if left == right and is_within and any(map(parse_number, rows[top])):
            for row in rows[top + 1 : bottom + 1]:
                row[left - first] = rows[top][left - first]


def _text(cell: object) -> str:
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(round(cell.total_seconds(), 3), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}"
    if not isinstance(cell, float):
        return str(cell)
    text = f"{cell:.15g}"
    # A stored 1.234 is certain: a fourth decimal keeps it from looking like thousands.
    return f"{text}0" if text[-4:-3] == "." and "e" not in text else text
