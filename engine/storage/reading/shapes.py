"""The shape of a line: which of its cells hold values, and which hold words."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, pairwise
from typing import Literal, NamedTuple

from engine.storage.reading.grid import Row, Rows
from engine.table.cells import dates, durations, numbers, states, units

FIRST_JUDGED, LAST_JUDGED = 100, 20  # columns of a wide table that are looked at
PLAIN_NUMBER = re.compile(r" *[-+]?[0-9]+(?:[.,][0-9]*)?(?:[eE][-+]?[0-9]+)? *")
_RULE = re.compile(r"[\s:|+]*[-`=*_~]{3,}[-`=*_~\s:|+]*")


@lru_cache(maxsize=4096)
def sort_of(cell: str) -> Literal["", "value", "gap", "word"]:
    """A value is a number, a date or a time. A gap stands in for one, as “n/a” or “<0.05”."""
    if PLAIN_NUMBER.fullmatch(cell):
        return "value"
    if not (text := cell.strip()):
        return ""
    written = numbers.take_apart(text)
    if written and (
        not written.unit or written.is_unit_spaced or units.is_common_unit(written.unit)
    ):
        return "value"
    if text.casefold() in numbers.MISSING_NUMBERS or states.stands_for_number(text):
        return "gap"
    return "value" if dates.is_date(text) or durations.is_time(text) else "word"


def number_in(cell: str) -> float | None:
    written = numbers.take_apart(cell)
    return written.value(".") if written else None


class Shape(NamedTuple):
    """Sets of columns. The filled ones that hold neither values nor words hold gaps."""

    filled: frozenset[int]
    values: frozenset[int]
    words: frozenset[int]

    def covers(self, usual: "Shape") -> bool:
        wanted = len(usual.filled)
        return len(self.filled & usual.filled) >= max(0.55 * wanted, min(wanted, 2))

    def clashes(self, usual: "Shape") -> int:
        return len(self.words & usual.values) + len(self.values & usual.words)

    @property
    def is_pair(self) -> bool:
        """A name and one value, as in a list of settings."""
        return 0 < len(self.filled) <= 2 and min(self.filled) in self.words


def usual_shape(shapes: Sequence[Shape]) -> Shape:
    """What most of these lines hold in each column."""
    filled, values, words = (Counter(chain(*part)) for part in zip(*shapes, strict=True))
    numeric = frozenset(c for c in filled if values[c] > words[c])
    numeric = numeric or frozenset(c for c in filled if not words[c])  # all still pending
    return Shape(
        frozenset(c for c in filled if filled[c] >= len(shapes) / 3),
        numeric,
        frozenset(c for c in filled if words[c] and not values[c]),
    )


class Page:
    """The lines of a sheet or a text as the search for tables sees them, between two columns."""

    def __init__(self, rows: Rows, columns: slice = slice(0, None)) -> None:
        self.rows, self.columns = rows, columns
        self.cells = lru_cache(maxsize=256)(self._cells)
        self.shape = lru_cache(maxsize=256)(self._shape)

    def _cells(self, line: int) -> Row:
        row = self.rows[line][self.columns]
        if len(row) > FIRST_JUDGED + LAST_JUDGED:
            row = row[:FIRST_JUDGED] + row[-LAST_JUDGED:]
        cells = [cell.strip() for cell in row]
        return [] if _RULE.fullmatch("".join(cells)) and cells.count("-") < 3 else cells

    def _shape(self, line: int) -> Shape:
        sorts = {c: sort_of(cell) for c, cell in enumerate(self.cells(line)) if cell}
        values, words = (
            frozenset(c for c, sort in sorts.items() if sort == wanted)
            for wanted in ("value", "word")
        )
        return Shape(frozenset(sorts), values, words)

    def first(self, line: int) -> str:
        return next(filter(None, self.cells(line)), "")

    def is_rule(self, line: int) -> bool:
        """Dashes or the like, drawn across the page."""
        return not self.cells(line) and bool(self.rows[line][self.columns])

    def is_remark(self, line: int) -> bool:
        return self.first(line).startswith("#") and sort_of(self.first(line)) == "word"

    def is_setting(self, line: int) -> bool:
        """As “Gain: 100”."""
        filled = [cell for cell in self.cells(line) if cell]
        is_keyed = [cell.endswith((":", "=")) for cell in filled]
        return any(is_keyed[:1]) and not all(is_keyed[1:] or [False])

    def filled_after(self, line: int, count: int) -> list[int]:
        """The next lines that are not blank."""
        found: list[int] = []
        for below in range(line + 1, min(line + 4 * count + 4, len(self.rows))):
            found += [below] if self.shape(below).filled else []
            if len(found) == count:
                break
        return found

    def numbers(self, line: int, columns: frozenset[int]) -> list[float]:
        cells = self.cells(line)
        found = (number_in(cells[c]) for c in sorted(columns) if c < len(cells))
        return [number for number in found if number is not None]


def is_ordered(values: Sequence[float]) -> bool:
    steps = [b - a for a, b in pairwise(values)]
    return len(steps) > 1 and (min(steps) > 0 or max(steps) < 0)


def pattern_of(label: str) -> str:
    """S-7 and S-12 follow one pattern."""
    return re.sub(r"\d+", "0", label.casefold())
