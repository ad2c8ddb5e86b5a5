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
        first, columns = (
            [labels.tidy(cell) for cell in self.block[0]],
            self.ours.columns[self.left :],
        )
        if len(self.block) < 2 or self.is_headed is not None:
            return len(self.block) > 1 and bool(self.is_headed)
        found = [self.ours.names.find(*units.split_header(cell)) for cell in first if cell]
        if any(numbers.parse_number(cell) for cell in first) and not all(found):
            return False
        is_level = any(
            c.kind == "category" and n in c.values
            for n, c in zip(first, columns, strict=False)
            if n
        )
        if any(found) and not is_level:
            return True
        over_numbers = [
            cell
            for cell, column, below in zip(first, columns, self.block[1], strict=False)
            if column.kind == "number" and not column.missing.all() and numbers.parse_number(below)
        ]
        words = {cell for cell in over_numbers if cell.casefold() not in numbers.MISSING_NUMBERS}
        words = {
            cell
            for cell in words
            if not (states.stands_for_number(cell) or remarks.split_remark(cell))
        }
        return len(words) == len(over_numbers) > 1 and not is_level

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


def paste(
    project: Project, rows: Sequence[int], pasted: Pasted, matching: Matching, decimal: str
) -> Project:
    """Into the rows at these places. Columns that go to none of ours are added."""
    matching.check()
    texts: dict[int, Sequence[str]] = {
        project.table.index_of_id[pair.ours.id]: _cells(pasted, pair, decimal)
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


def _cells(pasted: Pasted, pair: Pair, decimal: str) -> list[str]:
    """As they would be typed: with our spellings, and with their header's unit if it is another."""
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
    taken = {labels.key(level.theirs): level.ours for level in pair.levels if level.ours}
    return (
        [taken.get(labels.key(labels.tidy(cell)), cell) for cell in cells] if taken else list(cells)
    )
