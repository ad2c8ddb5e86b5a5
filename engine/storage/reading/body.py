"""The rows of data, without blank lines, comments, repeated headers, summaries or closing lines."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from engine.analysis.wording import listing, shorten
from engine.base import InputError
from engine.project.cells.numbers import take_apart
from engine.storage.reading.grid import Row
from engine.storage.reading.header import Header, sort_of

TAIL = 25  # rows held back until it is known whether the file goes on
_TOTAL = r"(?:grand |sub)?totals?|sum|summe|gesamt|mean|average|avg|mittelwert|moyenne|promedio"
_STATISTIC = (
    r"median|sd|s\.d|std|st\.? ?dev|std\.? ?(?:dev|err\w*)|standard (?:deviation|error)|se"
    r"|sem|rsd|cv"
    r"|variance|min|minimum|max|maximum|count|n|range|standardabweichung|stabw"
)
_SUMMARY = re.compile(
    rf"[%\s]*(?:{_TOTAL}|{_STATISTIC})\b(?:\W*(?:all|values?|\(.*\)|=.*))?\W*", re.I
)
_SUBTOTAL = re.compile(r"\s*(?:sub-?total\b.*|total|mean|average)\W*", re.I)


class Body:
    """Iterate for the rows, padded to the header's width. `notes` is complete afterwards."""

    def __init__(self, rows: Iterable[Row], header: Header, header_row: Row) -> None:
        self._rows, self._header, self._header_row = rows, header, header_row
        self._dropped: list[str] = []
        self._first: list[Row] = []

    @property
    def notes(self) -> list[str]:
        shown = [f"“{shorten(text, 24)}”" for text in self._dropped]
        return [f"Left out lines that are not data: {listing(shown)}."] if shown else []

    def __iter__(self) -> Iterator[Row]:
        width, named = len(self._header.names), len(self._header_row)
        held: list[tuple[Row, bool]] = []
        after_gap = False
        for line, row in enumerate(self._rows, self._header.start + 1):
            first = next((cell for cell in row if cell and not cell.isspace()), None)
            if first is None:
                after_gap = True
                continue
            if (first[0] == "#" and self._is_comment(row)) or row == self._header_row:
                self._dropped.append(first)
                continue
            if len(row) > named > 0:
                self._check_overflow(row, line)
            row = row if len(row) == width else [*row, *[""] * width][:width]
            held.append((row, after_gap))
            after_gap = False
            if len(self._first) < 5000:
                self._first.append(row)
            if len(held) > 4 * TAIL:
                yield from self._without_subtotals(held[:-TAIL])
                del held[:-TAIL]
        while len(held) > 1 and self._is_closing(held):
            self._dropped.append(next(cell for cell in held.pop()[0] if cell.strip()))
        yield from self._without_subtotals(held)

    def _without_subtotals(self, held: list[tuple[Row, bool]]) -> Iterator[Row]:
        for row, _ in held:
            if _SUBTOTAL.fullmatch(row[0]) and (0 in self._header.numeric or "otal" in row[0]):
                self._dropped.append(row[0])
            else:
                yield row

    def _is_comment(self, row: Row) -> bool:
        values = sum(sort_of(row[c]) == "value" for c in self._header.numeric if c < len(row))
        return sort_of(row[0]) == "word" and (not values or 0 in self._header.numeric)

    def _check_overflow(self, row: Row, line: int) -> None:
        """A stray delimiter shifts every later cell into the wrong column."""
        named = len(self._header_row)
        extra = [cell for cell in row[len(self._header.names) :] if cell.strip()]
        is_lone = self._header.usual_width <= named and any(map(take_apart, row[named:]))
        if (extra or is_lone) and any(sort_of(cell) == "value" for cell in row):
            raise InputError(
                f"Line {line} has {len(row)} cells, but the header has {named}. Look there for a "
                "stray delimiter, such as a decimal comma or a comma in text without quotes."
            )

    def _is_closing(self, held: list[tuple[Row, bool]]) -> bool:
        row, numeric = held[-1][0], self._header.numeric
        filled = [(c, cell.strip()) for c, cell in enumerate(row) if cell.strip()]
        column, first = filled[0]
        is_parted = any(gap for _, gap in held[max(len(held) - 6, 1) :])
        has_values = any(sort_of(row[c]) == "value" for c in numeric)
        if len(filled) == 1 < len(row) and re.fullmatch(r"[`=*_~-]{3,}", first):  # a rule
            return True
        for place, cell in filled[:2]:
            earlier = sum(other[place].strip() == cell for other in self._first)
            is_element = cell in ("Se", "N") and not is_parted
            if _SUMMARY.fullmatch(cell) and earlier <= 1 and not is_element:
                return True
        if sort_of(first) == "word" and len(row) > 1:
            is_prose = len(filled) == 1 and (is_parted or column in numeric or " " in first)
            is_setting = (column in numeric or first.endswith(":")) and len(filled) <= 2 < len(row)
            if (
                (is_prose and not has_values)
                or is_setting
                or (is_parted and not has_values and numeric)
            ):
                return True
        return has_values and self._sums_up(row, is_parted)

    def _sums_up(self, row: Row, is_parted: bool) -> bool:
        """A row with no name whose every number is its column's sum or, after a gap, its mean."""
        place = next((p for p, other in enumerate(self._first) if other is row), 0)
        columns = [c for c in self._header.numeric if take_apart(row[c])]
        if place < 4 or not columns or (len(columns) < 2 and not is_parted):
            return False
        written = ([take_apart(other[c]) for c in columns] for other in self._first[: place + 1])
        values = np.array([[w.value(".") if w else np.nan for w in cells] for cells in written])
        total, known = np.nansum(values[:-1], axis=0), (~np.isnan(values[:-1])).sum(axis=0)
        is_mean = is_parted and np.allclose(values[-1], total / np.maximum(known, 1), 2e-3, 0)
        return bool(total.any()) and (is_mean or np.allclose(values[-1], total, 1e-4, 0))
