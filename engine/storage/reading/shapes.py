"""The shape of a line: which of its cells hold values, and which hold words."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain, islice, pairwise
from typing import Literal, NamedTuple

from engine.storage.reading.grid import GridRows, Row
from engine.table.cells import dates, durations, numbers, states, units

FIRST_JUDGED, LAST_JUDGED = 100, 20  # columns of a wide table that are looked at
PLAIN_NUMBER = re.compile(r" *[-+]?[0-9]+(?:[.,][0-9]*)?(?:[eE][-+]?[0-9]+)? *")
_RULE = re.compile(r"[\s:|+]*[-`=*_~]{3,}[-`=*_~\s:|+]*")


@lru_cache(maxsize=4096)
def cell_type(cell: str) -> Literal["", "value", "gap", "word"]:
    """A value is a number, a date or a time. A gap stands in for one, as “n/a” or “<0.05”."""
    if PLAIN_NUMBER.fullmatch(cell):
        return "value"
    if not (text := cell.strip()):
        return ""
    number = numbers.parse_number(text)
    if number and units.is_quantity(number):
        return "value"
    if text.casefold() in numbers.MISSING_NUMBERS or states.stands_for_number(text):
        return "gap"
    return "value" if dates.is_date(text) or durations.is_time(text) else "word"


def numbers_in(cells: Iterable[str]) -> list[float]:
    return [written.value(".") for written in map(numbers.parse_number, cells) if written]


class LineShape(NamedTuple):
    """Sets of columns. The filled ones that hold neither values nor words hold gaps."""

    filled: frozenset[int]
    values: frozenset[int]
    words: frozenset[int]

    def covers(self, usual: "LineShape") -> bool:
        """Whether it fills most of the columns that the usual row does."""
        wanted = len(usual.filled)
        return len(self.filled & usual.filled) >= max(0.55 * wanted, min(wanted, 2))

    def is_like(self, other: "LineShape") -> bool:
        """Whether the two could be rows of one table."""
        shared = len(self.filled & other.filled)
        return 2 * shared > len(self.filled | other.filled) and bool(self.values & other.values)

    def clashes(self, usual: "LineShape") -> int:
        """How many words it has where values are usual, and values where words are."""
        return len(self.words & usual.values) + len(self.values & usual.words)

    @property
    def is_pair(self) -> bool:
        """A name and one value, as in a list of settings."""
        return 0 < len(self.filled) <= 2 and min(self.filled) in self.words


def usual_shape(shapes: Sequence[LineShape]) -> LineShape:
    """What most of these lines hold in each column."""
    filled, values, words = (Counter(chain(*part)) for part in zip(*shapes, strict=True))
    numeric = frozenset(c for c in filled if values[c] > words[c])
    numeric = numeric or frozenset(c for c in filled if not words[c])  # all still pending
    common = frozenset(c for c in filled if filled[c] >= len(shapes) / 3) or frozenset(filled)
    return LineShape(common, numeric, frozenset(c for c in filled if words[c] and not values[c]))


class Page:
    """The lines of a sheet or a text as the search for tables sees them, between two columns."""

    def __init__(self, rows: GridRows, columns: slice = slice(0, None)) -> None:
        self.rows, self.columns = rows, columns
        self.cells = lru_cache(maxsize=256)(self._cells)
        self.shape = lru_cache(maxsize=256)(self._shape)

    def _cells(self, line: int) -> Row:
        row = self.rows[line][self.columns]
        if len(row) > FIRST_JUDGED + LAST_JUDGED:
            row = row[:FIRST_JUDGED] + row[-LAST_JUDGED:]
        cells = [cell.strip() for cell in row]
        return [] if _RULE.fullmatch("".join(cells)) and cells.count("-") < 3 else cells

    def _shape(self, line: int) -> LineShape:
        types = {c: cell_type(cell) for c, cell in enumerate(self.cells(line)) if cell}
        values = frozenset(c for c in types if types[c] == "value")
        words = frozenset(c for c in types if types[c] == "word")
        return LineShape(frozenset(types), values, words)

    def first(self, line: int) -> str:
        return next(filter(None, self.cells(line)), "")

    def cell(self, line: int, column: int) -> str:
        cells = self.cells(line)
        return cells[column] if column < len(cells) else ""

    def with_units(self, line: int) -> set[int]:
        """The columns in which a value carries its unit, as 450 nm or 1 h 15 min."""
        cells = self.cells(line)
        return {c for c in self.shape(line).values if cells[c][-1].isalpha()}

    def is_labelled_like(self, line: int, rows: Sequence[int]) -> bool:
        """Whether the line starts as another of the rows does: S-22 after S-7, or a known level."""
        c, wanted = min(self.shape(line).filled), pattern_of(self.first(line))
        return any(pattern_of(self.cell(row, c)) == wanted for row in rows if row != line)

    def is_stranger(self, line: int, rows: Sequence[int]) -> bool:
        """Whether the rows' labels follow a pattern, and the line's does not."""
        is_patterned = len(rows) > 2 and is_series([self.first(row) for row in rows])
        return is_patterned and not self.is_labelled_like(line, rows)

    def is_rule(self, line: int) -> bool:
        """Dashes or the like, drawn across the page."""
        return not self.cells(line) and bool(self.rows[line][self.columns])

    def is_remark(self, line: int) -> bool:
        return self.first(line).startswith("#") and cell_type(self.first(line)) == "word"

    def is_setting(self, line: int) -> bool:
        """As “Gain: 100”."""
        filled = [cell for cell in self.cells(line) if cell]
        is_key = [cell.endswith((":", "=")) for cell in filled]
        is_row_of_keys = len(filled) > 1 and all(is_key)
        return bool(filled) and is_key[0] and not is_row_of_keys

    def filled_after(self, line: int, count: int) -> list[int]:
        """The next lines that are not blank."""
        near = range(line + 1, min(line + 4 * count + 4, len(self.rows)))
        return list(islice((below for below in near if self.shape(below).filled), count))


def is_ordered(values: Sequence[float]) -> bool:
    steps = [b - a for a, b in pairwise(values)]
    return len(steps) > 1 and (min(steps) > 0 or max(steps) < 0)


def pattern_of(label: str) -> str:
    """S-7 and S-12 follow one pattern."""
    return re.sub(r"\d+", "0", label.casefold())


def is_series(names: Sequence[str]) -> bool:
    """Run 1, Run 2, … or wells A1, B1, …"""
    patterns = {re.sub(r"\b[a-p](?=0|$)", "a", pattern_of(name)) for name in names}
    return len(patterns) <= max(1, len(names) // 4)
