"""Computed columns. Each reads only columns to its left, so formulas can never loop."""

from dataclasses import dataclass, replace

from engine.base import Floats
from engine.table.computed_results import with_odd_parts
from engine.table.conversion import Conversion
from engine.table.formula import Formula
from engine.table.table import Column, Table


def parse_at(table: Table, index: int, text: str) -> Formula:
    """A formula for the column at this place."""
    return Formula.parse(text, {c.name: c.id for c in table.columns[:index] if c.is_numeric})


def formula_text(table: Table, column: Column) -> str:
    if column.formula is None:
        return ""
    return column.formula.text({own: table.column(own).name for own in column.formula.columns})


def recompute(table: Table) -> Table:
    """A formula that has lost a source keeps its values as plain numbers."""
    if not any(column.formula for column in table.columns):
        return table
    columns, numbers = list[Column](), dict[int, Floats]()
    for column in table.columns:
        if column.formula and column.formula.columns <= numbers.keys():
            column = replace(column, values=column.formula.evaluate(numbers, len(table)))
            column = with_odd_parts(column, columns)
        elif column.formula:
            column = replace(column, formula=None)
        if column.is_numeric:
            numbers[column.id] = column.values
        columns.append(column)
    return replace(table, columns=tuple(columns))


def sources(table: Table, column: Column) -> set[int]:
    """The ids of the column and of everything that it is computed from."""
    found = {column.id}
    for other in reversed(table.columns) if column.formula else ():
        if other.formula and other.id in found:
            found |= other.formula.columns
    return found


@dataclass(frozen=True)
class Completion:
    """Works out the computed columns of imagined rows from the model's other inputs."""

    inputs: tuple[tuple[int, Conversion], ...]  # per column of x: its id, and its way into x
    formulas: tuple[tuple[int, Formula], ...]  # by id, in table order

    def __call__(self, x: Floats) -> Floats:
        x, place = x.copy(), {own: index for index, (own, _) in enumerate(self.inputs)}
        known = {own: into.inverse.values(x[:, place[own]]) for own, into in self.inputs}
        for own, formula in self.formulas:
            if formula.columns <= known.keys():
                known[own] = formula.evaluate(known, len(x))
                if own in place:
                    x[:, place[own]] = self.inputs[place[own]][1].values(known[own])
        return x
