"""Write tables as CSV or xlsx. Text stays text in both."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from engine.base import InputError
from engine.project.cells.labels import guard
from engine.project.table import Column
from engine.storage.files import replacing

XLSX_ROWS, XLSX_COLUMNS = 1_048_576, 16_384
Cell = str | float


def write_table(path: Path, parts: Iterable[Sequence[Column]]) -> None:
    """`parts` are the same columns for one batch of rows after another."""
    writers = {".csv": _write_csv, ".xlsx": _write_xlsx}
    if path.suffix.lower() not in writers:
        raise InputError(f"Cannot write {path.name}: the name must end in .csv or .xlsx.")
    with replacing(path) as draft:
        writers[path.suffix.lower()](draft, _rows(parts))


def _rows(parts: Iterable[Sequence[Column]]) -> Iterator[Sequence[Cell]]:
    for index, columns in enumerate(parts):
        if not index:
            yield [column.title for column in columns]
        step = max(200_000 // len(columns), 1)
        for top in range(0, len(columns[0].values), step):
            yield from zip(*(_cells(column, top, top + step) for column in columns), strict=True)


def _cells(column: Column, top: int, end: int) -> list[Cell]:
    values = enumerate(column.values[top:end].tolist(), top)
    if column.kind == "number":
        return [value if value == value else column.text(row) for row, value in values]
    return [column.text(row) for row, _ in values]


def _write_csv(path: Path, rows: Iterator[Sequence[Cell]]) -> None:
    # Without the byte-order mark, Excel would misread µ and °.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        for row in rows:
            writer.writerow([guard(c) if isinstance(c, str) else f"{c:.15g}" for c in row])


def _write_xlsx(path: Path, rows: Iterator[Sequence[Cell]]) -> None:
    import xlsxwriter

    options = {"strings_to_formulas": False, "strings_to_urls": False, "constant_memory": True}
    with path.open("wb") as file:
        book = xlsxwriter.Workbook(file, options)
        sheet, bold = book.add_worksheet("Predictions"), book.add_format({"bold": True})
        sheet.freeze_panes(1, 0)
        for line, row in enumerate(rows):
            if line >= XLSX_ROWS or len(row) > XLSX_COLUMNS:
                raise InputError("The table is too large for a workbook. Export it as CSV.")
            for place, cell in enumerate(row):
                if isinstance(cell, float):
                    sheet.write_number(line, place, cell)
                elif cell:
                    sheet.write_string(line, place, cell, None if line else bold)
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None
