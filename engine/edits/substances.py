"""Say whether counter-ions count, and which molecule columns are the parts of a mixture."""

from collections.abc import Sequence
from dataclasses import replace

from engine.base import InputError
from engine.dataset.mixtures import Parts, check_parts, paired, with_shares
from engine.edits.settle import with_table
from engine.project import substances
from engine.project.forms import notation
from engine.project.project import Project
from engine.table.table import INPUT_ROLES, Column, TakenAs


def set_taken_as(project: Project, indices: Sequence[int], taken_as: TakenAs) -> Project:
    """The parts of a mixture change together."""
    columns = [_of_molecules(project.table.columns[index]) for index in indices]
    parts, _ = substances.mixture_columns(project)
    if any(column in parts for column in columns):
        columns += parts
    changed = (replace(column, taken_as=taken_as) for column in columns)
    return with_table(project, project.table.with_columns(*changed))


def set_mixture(project: Project, parts: Parts) -> Project:
    """With no parts, there is no mixture. If no share is named, they are looked for."""
    table = project.table

    def column(name: str) -> Column:
        return table.columns[table.index(name)]

    parts = {
        _of_molecules(column(name)).name: share and column(share).name
        for name, share in parts.items()
    }
    numbers = {c.name: c.values for c in project.features if c.kind == "number"}
    check_parts(parts, numbers)
    if parts and not any(parts.values()):
        parts = with_shares(list(parts), numbers)
    return with_table(project, substances.with_mixture(table, parts))


def mix_columns(project: Project, indices: Sequence[int]) -> Project:
    """The molecules among these columns, or all if there is one, with any numbers as shares."""
    chosen = [project.table.columns[index] for index in sorted(indices)]
    held = [column for column in chosen if notation(column) == "molecule"]
    if len(held) < 2:
        held = [c for c in substances.molecule_columns(project.table) if c.role in INPUT_ROLES]
    shares = [column.name for column in chosen if column.kind == "number"]
    if len(shares) > len(held):
        raise InputError("Select only the molecule columns, and one share for each.")
    return set_mixture(project, paired([column.name for column in held], shares))


def _of_molecules(column: Column) -> Column:
    if notation(column) != "molecule":
        raise InputError(f"{column.name} does not hold molecules.")
    return column
