"""What every file format is turned into: numbered lines of cell texts."""

import csv
from dataclasses import dataclass

from engine.project.project import ReadChoices

Row = list[str]


class SheetRows(list[Row]):
    """The rows of a worksheet, blank ones included."""

    def start(self, line: int, count: int) -> tuple[Row, int]:
        """The first `count` cells or more, and how many the line has in all."""
        return self[line], len(self[line])


class TextRows:
    """CSV records, split only when asked for: most of a long file goes to `bulk` whole."""

    def __init__(self, records: list[str], delimiter: str) -> None:
        self.records, self.delimiter = records, delimiter

    def __len__(self) -> int:
        return len(self.records)

    def __getitem__(self, line: int) -> Row:
        record = self.records[line]
        if '"' not in record or len(record) > csv.field_size_limit():
            return record.split(self.delimiter)
        return next(csv.reader([record], delimiter=self.delimiter, skipinitialspace=True))

    def start(self, line: int, count: int) -> tuple[Row, int]:
        record = self.records[line]
        if '"' in record:
            return (row := self[line]), len(row)
        return record.split(self.delimiter, count), record.count(self.delimiter) + 1


GridRows = SheetRows | TextRows


@dataclass(frozen=True, eq=False)
class CellGrid:
    """One sheet or text, before any table has been found in it."""

    rows: GridRows
    used: ReadChoices  # with the sheet, delimiter and encoding that were found
    sheets: tuple[str, ...] = ()  # the names of all in the workbook
    notes: tuple[str, ...] = ()
    hidden_lines: frozenset[int] = frozenset()
    hidden_columns: frozenset[int] = frozenset()
    errors: frozenset[tuple[int, int]] = frozenset()  # line and column of cells with no value
    is_one_table: bool = False  # a line of names, and then nothing but rows
