"""A query with its neighbours beneath it, as lines of text whose differing cells are known."""

import heapq
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from engine.base import Floats, phrases
from engine.explanation.alignment import beside
from engine.explanation.borrowed import BorrowedRow, few_to_list
from engine.explanation.differences import input_gaps, input_name, input_text, unequal
from engine.explanation.neighbours import Explanation, Neighbour
from engine.numerics.inputs.layout import Input

FEWEST_SHOWN, MOST_SHOWN = 5, 12  # inputs; those that differ come first
MOST_REPEATS = 4  # values in one cell
LEADING = 3  # columns before the inputs: the row, its result and its share


@dataclass(frozen=True)
class NeighbourCell:
    text: str = ""
    gap: float = 0.0  # from the query: 0 if equal, and 1 for the largest that matters


def _merged(
    why: Explanation, settings: list[int], borrowed: Sequence[BorrowedRow]
) -> list[int | BorrowedRow]:
    """Few lines are in view, so the best of each kind lead. The rest take turns by their shares."""

    def size(line: int | BorrowedRow) -> float:
        return abs(line.influence if isinstance(line, BorrowedRow) else why.shares[line])

    rest: Iterable[int | BorrowedRow] = heapq.merge(
        settings[1:], borrowed[1:], key=size, reverse=True
    )
    return [*settings[:1], *borrowed[:1], *rest]


class NeighbourTable:
    """Lines are made when asked for, since with `every_share` there is one for each setting."""

    def __init__(self, why: Explanation, every_share: bool = False) -> None:
        self.why, self._data, self._every_share = why, why.data, every_share
        self._nearest = {neighbour.setting: neighbour for neighbour in why.neighbours}
        few = list(self._nearest)
        self._settings = why.ranking if every_share else np.array(few)
        self._borrowed = why.borrowed if every_share else few_to_list(why.borrowed)
        self._lines = _merged(why, self._settings.tolist(), self._borrowed)
        inputs = why.data.samples.inputs
        others = np.array([beside(why.data, own.rows[0], why.x) for own in why.neighbours])
        each_gaps = input_gaps(why.model, why.x, others)
        gaps = each_gaps.max(axis=0)
        cells = unequal(why.x, others)[:, : len(inputs.of_column)]
        differs = np.bincount(inputs.of_column, cells.sum(axis=0)) > 0
        count = int(np.clip(differs.sum(), FEWEST_SHOWN, MOST_SHOWN))
        shown = np.lexsort([-gaps, ~differs])[:count]
        self._places = shown[np.lexsort([shown, ~differs[shown]])]
        self.inputs: list[Input] = [inputs.each[place] for place in self._places]
        self._gaps = dict(zip(few, each_gaps, strict=True))  # by setting
        self._widest_gap = float(gaps.max()) or 1.0

    def __len__(self) -> int:
        """The query, the neighbours, the borrowed rows, and a line that makes the shares whole."""
        return len(self._lines) + 2

    @property
    def names(self) -> list[str]:
        data = self._data
        titles = [
            data.fields[one.columns[0]].title if one.is_single else input_name(data, one)
            for one in self.inputs
        ]
        return ["Row", data.target.title, "Share", *titles]

    def _at(self, line: int) -> int | BorrowedRow | None:
        return self._lines[line - 1] if 0 < line <= len(self._lines) else None

    def neighbour(self, line: int) -> Neighbour | None:
        setting = self._at(line)
        if not isinstance(setting, int):
            return None
        return self._nearest.get(setting) or self.why.neighbour(setting)

    def borrowed(self, line: int) -> BorrowedRow | None:
        row = self._at(line)
        return row if isinstance(row, BorrowedRow) else None

    def line_of(self, neighbour: Neighbour | None) -> int | None:
        if neighbour is None or neighbour.setting not in self._lines:
            return None
        return self._lines.index(neighbour.setting) + 1

    def line(self, line: int) -> list[NeighbourCell]:
        why, data = self.why, self._data
        if neighbour := self.neighbour(line):
            values = [why.result_text(row) for row in neighbour.rows[:MOST_REPEATS]]
            more = " …" if len(neighbour.rows) > MOST_REPEATS else ""
            lead = [
                neighbour.name(data),
                "; ".join(values) + more,
                self._share(neighbour.influence),
            ]
            return [*map(NeighbourCell, lead), *self._cells(neighbour)]
        if borrowed := self.borrowed(line):
            return self._borrowed_line(borrowed)
        if not line:
            value = data.target.show(why.value, why.rounding_error)
            own = [input_text(data, why.model, one, why.x, why.x) for one in self.inputs]
            return list(map(NeighbourCell, ["Predicted", value, "", *own]))
        listed = np.append(why.shares[self._settings], [row.influence for row in self._borrowed])
        rest = 1 - listed.round(2).sum()  # so that the shares add up as they are written
        name, share = ("Total", listed.sum()) if self._every_share else ("The rest", rest)
        return [
            NeighbourCell(name),
            NeighbourCell(),
            NeighbourCell(self._share(share)),
            *[NeighbourCell()] * len(self.inputs),
        ]

    def rows(self) -> list[list[str]]:
        """For print, names first. A value that equals the query's reads “same”."""
        rows = [self.names]
        for line in range(len(self)):
            is_neighbour = 0 < line < len(self) - 1
            rows.append(
                [
                    "same" if is_neighbour and place >= LEADING and not cell.gap else cell.text
                    for place, cell in enumerate(self.line(line))
                ]
            )
        return rows

    def _share(self, share: float) -> str:
        return f"{phrases.justified(100 * share, 1 if self._every_share else 10)}%"

    def _borrowed_line(self, row: BorrowedRow) -> list[NeighbourCell]:
        result = row.lender.result
        is_comparable = not row.lender.is_result and result.unit == self._data.target.unit
        show = result.show if is_comparable else result.amount
        values = "; ".join(map(show, row.values[:MOST_REPEATS].tolist()))
        more = " …" if len(row.values) > MOST_REPEATS else ""
        gaps = input_gaps(self.why.model, self.why.x, row.x[None])[0]
        lead = [row.name, values + more, self._share(row.influence)]
        return [*map(NeighbourCell, lead), *self._differences(row.x, gaps)]

    def _cells(self, neighbour: Neighbour) -> list[NeighbourCell]:
        row = beside(self._data, neighbour.rows[0], self.why.x)
        if neighbour.setting not in self._gaps:
            self._gaps[neighbour.setting] = input_gaps(self.why.model, self.why.x, row[None])[0]
        return self._differences(row, self._gaps[neighbour.setting])

    def _differences(self, row: Floats, gaps: Floats) -> list[NeighbourCell]:
        x = self.why.x
        differs = unequal(x, row)
        return [
            NeighbourCell(
                input_text(self._data, self.why.model, one, x, row),
                min(max(float(gap), 0.01), 1.0) if differs[one.columns].any() else 0.0,
            )
            for one, gap in zip(self.inputs, gaps[self._places] / self._widest_gap, strict=True)
        ]
