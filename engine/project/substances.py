"""How the molecule columns are modelled: as parents or as drawn, and as the parts of a mixture.

Each is guessed once a column has enough cells, and then kept. Until then it follows the cells.
"""

from collections.abc import Sequence
from dataclasses import replace

from engine.base import Ints
from engine.chemistry.salts import are_compounds
from engine.dataset import Field
from engine.dataset.mixtures import Parts, find_mixture
from engine.dataset.substances import as_structures, whole_of, with_redrawn
from engine.project.forms import notation, structure_columns
from engine.project.project import Project
from engine.table.table import INPUT_ROLES, Column, Table

ENOUGH_CELLS = 12


def molecule_columns(table: Table) -> list[Column]:
    return [column for column in table.without_spectra if notation(column) == "molecule"]


def is_as_parent(column: Column) -> bool:
    if notation(column) != "molecule":
        return False
    return column.taken_as == "parent" if column.taken_as else are_compounds(column.values.tolist())


def with_substances_guessed(table: Table) -> Table:
    """Only what has not been decided."""
    ready = [c for c in molecule_columns(table) if (~c.missing).sum() >= ENOUGH_CELLS]
    if undecided := [column for column in ready if not column.taken_as]:
        guessed = (
            replace(column, taken_as="parent" if is_as_parent(column) else "drawn")
            for column in undecided
        )
        table = table.with_columns(*guessed)
    if len(ready) > 1 and any(column.part is None for column in ready):
        table = _with_mixture_guessed(table)
    return table


def _with_mixture_guessed(table: Table) -> Table:
    """A new molecule column reopens the question only if there is no mixture."""
    held = molecule_columns(table)
    undecided = [column for column in held if column.part is None]
    parts: Parts = {}
    if not any(column.part for column in held):
        labels = {c.name: c.values.tolist() for c in held if c.role in INPUT_ROLES}
        numbers = {c.name: c.values for c in number_columns(table)}
        parts = find_mixture(labels, numbers)
    if any(column.name in parts for column in undecided):
        return with_mixture(table, parts)
    return table.with_columns(*(replace(column, part=0) for column in undecided))


def number_columns(table: Table) -> list[Column]:
    """Those that may be shares, or show that order matters."""
    roles = (*INPUT_ROLES, "result")
    return [c for c in table.without_spectra if c.kind == "number" and c.role in roles]


def with_mixture(table: Table, parts: Parts) -> Table:
    """In place of any other. With no parts, every column has a role of its own."""
    numbers = {name: number for number, pair in enumerate(parts.items(), 1) for name in pair}
    changed = [
        replace(column, part=numbers.get(column.name, 0))
        for column in table.without_spectra
        if column.name in numbers or column.part or notation(column) == "molecule"
    ]
    return table.with_columns(*changed)


def mixture_columns(project: Project) -> tuple[list[Column], list[Column]]:
    """The features that are its molecules, and their shares. Both are empty if it has none."""
    held = [c for c in project.features if c.part and notation(c) == "molecule"]
    numbers = {column.part for column in held}
    shares = [c for c in project.features if c.part and c.kind == "number"]
    is_whole = len(held) > 1 and all(column.part in numbers for column in shares)
    if is_whole and len(shares) in (0, len(held) - 1, len(held)):
        return held, shares
    return [], []


def with_structures(project: Project, fields: Sequence[Field], rows: Ints) -> list[Field]:
    """The fields, with the molecules and formulas among them marked.

    Their levels are those of `rows`, and then every other that the project lists, so that each
    has a code and can be planned with.
    """
    found, (parts, shares) = {field.id: field for field in fields}, mixture_columns(project)
    alone = [[column] for column in structure_columns(project) if column not in parts]
    for columns in filter(None, [parts, *alone]):
        own = [found[column.id] for column in columns]
        found |= {field.id: field for field in _structure_fields(project, columns, own, rows)}
    for column in parts:
        found[column.id] = replace(found[column.id], part=column.part or 0)
    for column in shares:
        whole = 100.0 if column.unit.endswith("%") else whole_of(column.values[rows])
        found[column.id] = replace(found[column.id], part=column.part or 0, rest_of=whole)
    return list(found.values())


def _structure_fields(
    project: Project, columns: Sequence[Column], fields: list[Field], rows: Ints
) -> list[Field]:
    """The fields of columns that share one list of levels: a mixture's parts, or one column."""
    kind, as_parent = notation(columns[0]), all(map(is_as_parent, columns))
    assert kind
    measured = [label for column in columns for label in column.values[rows].tolist()]
    listed = [
        label
        for column in columns
        for label in (*column.values.tolist(), *project.domain.factor(column.id).levels)
    ]
    marked = as_structures(fields, kind, as_parent, measured, listed)
    return [
        with_redrawn(field, column.values[rows].tolist(), project.table.row_ids[rows])
        for column, field in zip(columns, marked, strict=True)
    ]
