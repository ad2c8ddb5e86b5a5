"""Paste a block of cells."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import zip_longest

import numpy as np

from engine.base import InputError
from engine.edits.cells import set_cells
from engine.edits.settle import free_name, with_columns
from engine.project.project import Project
from engine.table.alignment import texts_of
from engine.table.cells import labels, numbers, remarks, states, units
from engine.table.cells.amounts import Decimals
from engine.table.cells.columns import Hints, parse_column
from engine.table.conversion import SAME
from engine.table.matching import Corrections, Matching, Pair, blank_like, kind_for, match
from engine.table.table import Column, Table

JUDGED_ROWS = 2000


@dataclass(frozen=True, eq=False)
class Pasted:
    """Rows of cells, and the place of the column that the first would go to."""

    block: Sequence[Sequence[str]]
    left: int
    ours: Table
    is_headed: bool | None = None  # as the user has said

    @cached_property
    def has_names(self) -> bool:
        """Whether the first line is a header: it names columns, or has words over numbers."""
        if len(self.block) < 2:
            return False
        if self.is_headed is not None:
            return self.is_headed
        first, columns = list(map(labels.tidy, self.block[0])), self.ours.columns[self.left :]
        named = [self.ours.names.find(*units.split_header(cell)) for cell in first if cell]
        if any(map(numbers.parse_number, first)) and not all(named):
            return False
        if _has_a_level(first, columns):
            return False
        return any(named) or _has_words_over_numbers(first, self.block[1], columns)

    @cached_property
    def cells(self) -> dict[str, Sequence[str]]:
        """By the name of the column in `table`."""
        columns = zip_longest(*self.block, fillvalue="")
        return {
            c.name: cells[self.has_names :]
            for c, cells in zip(self.table.columns, columns, strict=True)
        }

    @cached_property
    def table(self) -> Table:
        """As far as matching needs it. With no header, columns are named as those they fall in."""
        columns, taken = list[Column](), set[str]()
        for place, cells in enumerate(zip_longest(*self.block, fillvalue=""), self.left):
            own = self.ours.columns[place].name if place < len(self.ours.columns) else ""
            name, unit = units.split_header(labels.tidy(cells[0])) if self.has_names else (own, "")
            taken.add(name := free_name(name or f"Column {place + 1}", taken))
            kind, rows = kind_for(name, unit, self.ours), cells[self.has_names :][:JUDGED_ROWS]
            column = parse_column(name, unit, rows, Hints(), kind).column
            columns.append(replace(column, unit=unit))
        return Table(tuple(columns), np.arange(len(columns[0].values)))

    def matching(self, told: Corrections | None = None) -> Matching:
        """An unknown name among columns that stand in our order is guessed from its place."""
        told = told or Corrections()
        if not self.has_names:  # bare numbers are as if typed, in the unit that is on show
            told = replace(told, conversions=dict.fromkeys(self.cells, SAME))
        found = match(self.table, self.ours, told, self.has_names, may_regrid=False)
        placed = list(zip(found.pairs, self.ours.columns[self.left :], strict=False))
        if any(pair.ours not in (own, None) for pair, own in placed):
            return found
        guessed = {
            pair.theirs.name: own.name
            for pair, own in placed
            if own in found.lacking and pair.theirs.name not in told.columns
            if pair.ours is None and pair.theirs.is_numeric == own.is_numeric
        }
        if not guessed:
            return found
        told = replace(told, columns={**told.columns, **guessed})
        found = match(self.table, self.ours, told, self.has_names, may_regrid=False)
        pairs = (replace(p, is_guess=True) if p.theirs.name in guessed else p for p in found.pairs)
        return replace(found, pairs=tuple(pairs))

    def is_unsure(self, matching: Matching) -> bool:
        if any(pair.is_unit_unsure for pair in matching.pairs):
            return True
        is_lost = self.has_names and bool(matching.new) and bool(matching.lacking)
        return is_lost or (matching.has_guesses and len(self.block) * len(self.block[0]) > 1)


def _has_a_level(line: Sequence[str], columns: Sequence[Column]) -> bool:
    """Whether a cell is one of the levels of the column that it falls in."""
    placed = zip(line, columns, strict=False)
    return any(
        cell and column.kind == "category" and cell in column.values for cell, column in placed
    )


def _has_words_over_numbers(
    first: Sequence[str], second: Sequence[str], columns: Sequence[Column]
) -> bool:
    """Whether each of several columns of numbers gets a word of its own, and then a number."""
    tops = [
        cell
        for cell, below, column in zip(first, second, columns, strict=False)
        if column.kind == "number" and not column.missing.all() and numbers.parse_number(below)
    ]
    return len(set(tops)) == len(tops) > 1 and not any(map(_may_be_a_value, tops))


def _may_be_a_value(cell: str) -> bool:
    """Such as “n/a”, “<0.05” or “87 (dry)”."""
    is_missing = cell.casefold() in numbers.MISSING_NUMBERS
    return bool(is_missing or states.stands_for_number(cell) or remarks.split_remark(cell))


def paste(
    project: Project, rows: Sequence[int], pasted: Pasted, matching: Matching, decimal: str
) -> Project:
    """Into the rows at these places. Columns that go to none of ours are added."""
    matching.check()
    texts: dict[int, Sequence[str]] = {
        project.table.index_of_id[pair.ours.id]: _as_typed(pasted, pair, decimal)
        for pair in matching.pairs
        if pair.ours
    }
    columns = list(project.table.columns)
    for new in matching.new:
        texts[len(columns)] = pasted.cells[new.name]
        name = free_name(new.name, (column.name for column in columns))
        columns.append(blank_like(replace(new, name=name, kind="number"), len(project.table)))
    if not texts:
        raise InputError("Nothing was pasted: those columns are computed, or were left out.")
    notes = matching.notes if pasted.has_names or matching.has_guesses else []
    wider = with_columns(project, columns) if matching.new else project
    done = set_cells(wider, rows[: len(pasted.block) - pasted.has_names], texts, decimal)
    own = done.source.notes if done.source is not project.source else ()
    return replace(done, source=replace(done.source, notes=(*notes, *own))) if notes else done


def _as_typed(pasted: Pasted, pair: Pair, decimal: str) -> list[str]:
    """A pasted column's cells, with our spellings, and with their header's unit if it differs."""
    assert pair.ours is not None
    cells, unit = pasted.cells[pair.theirs.name], pair.theirs.unit
    if pair.conversion and pair.is_converted:
        read = parse_column(
            pair.theirs.name, "", cells, Hints(Decimals("", decimal)), "number"
        ).column
        return [text.replace(".", decimal) for text in texts_of(read.converted(pair.conversion))]
    if pair.ours.kind == "number" and unit and pair.ours.unit:
        if units.conversion(unit, pair.ours.unit) is None:
            raise InputError(f"{pair.ours.name} is in {pair.ours.unit}, and cannot take {unit}.")
        if not units.same_unit(unit, pair.ours.unit):
            return [f"{cell} {unit}" if cell.strip()[-1:].isdigit() else cell for cell in cells]
    return _in_our_spelling(cells, pair)


def _in_our_spelling(cells: Sequence[str], pair: Pair) -> list[str]:
    spellings = {labels.key(level.theirs): level.ours for level in pair.levels if level.ours}
    if not spellings:
        return list(cells)
    return [spellings.get(labels.key(labels.tidy(cell)), cell) for cell in cells]
