"""Whole molecules, scaffolds or mixtures, as the groups that validation holds out."""

import numpy as np

from engine.base import InputError, Ints
from engine.chemistry import molecules
from engine.chemistry.notation import identity
from engine.project import forms, substances
from engine.project.project import Project
from engine.table.table import Column, Table
from engine.validation.units import joined


def held_column(project: Project) -> Column | None:
    """None too while the column is not a feature of structures."""
    held = project.response.hold_out
    return next((c for c in forms.structure_columns(project) if held and c.id == held.column), None)


def _by_scaffold(project: Project, column: Column) -> bool:
    held = project.response.hold_out
    return bool(held and held.by_scaffold and column.form == "molecule")


def _held_together(project: Project, column: Column) -> list[Column]:
    """A molecule of a mixture may stand in any of its columns, so the whole mixture is held out."""
    parts, _ = substances.mixture_columns(project)
    return parts if column in parts else [column]


def mixture_noun(parts: int) -> str:
    return "pair" if parts == 2 else "combination"


def group_name(project: Project) -> str:
    """For “a … it has not seen”."""
    if (column := held_column(project)) is None:
        return ""
    if len(parts := _held_together(project, column)) > 1:
        noun = mixture_noun(len(parts))
        return f"{noun} of scaffolds" if _by_scaffold(project, column) else noun
    is_alone = len(forms.structure_columns(project)) == 1
    if _by_scaffold(project, column):
        return "scaffold" if is_alone else f"scaffold of {column.name}"
    return column.form if is_alone else column.name


def tied_rows(project: Project, table: Table, rows: Ints, scans: Ints | None) -> Ints | None:
    """The samples of `scans`, joined wherever rows share what is held out."""
    column = held_column(project)
    if column is None or not (kind := forms.notation(column)):
        return scans
    held = _held_together(project, column)
    as_parent, by_scaffold = all(map(substances.is_as_parent, held)), _by_scaffold(project, column)

    def key(label: str) -> str:
        substance = identity(kind, label, as_parent) or label
        return molecules.scaffold(substance) if by_scaffold else substance

    rows_labels = list(zip(*(table.column(c.id).values[rows].tolist() for c in held), strict=True))
    keys = ["\n".join(sorted(set(map(key, labels)))) for labels in rows_labels]
    own = np.unique(np.array(keys, object), return_inverse=True)[1]
    tied = joined(own, scans) if scans is not None and len(rows) else own
    if table is project.table and len(set(rows_labels)) > 1 and not tied.any():
        raise InputError(
            f"No {group_name(project)} can be held out, since all the rows are tied to one. "
            "Choose another test in the model's options."
        )
    return tied
