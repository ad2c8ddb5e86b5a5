"""Whole molecules, or whole scaffolds, as the groups that validation holds out."""

import numpy as np

from engine.base import InputError, Ints
from engine.chemistry import molecules
from engine.chemistry.notation import identity
from engine.project import forms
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


def group_name(project: Project) -> str:
    """For “a … it has not seen”."""
    if (column := held_column(project)) is None:
        return ""
    is_alone = len(forms.structure_columns(project)) == 1
    if _by_scaffold(project, column):
        return "scaffold" if is_alone else f"scaffold of {column.name}"
    return column.form if is_alone else column.name


def tied_rows(project: Project, table: Table, rows: Ints, scans: Ints | None) -> Ints | None:
    """The samples of `scans`, joined wherever rows share what is held out."""
    column = held_column(project)
    if column is None or not (kind := forms.notation(column)):
        return scans
    labels = table.column(column.id).values[rows].tolist()
    if _by_scaffold(project, column):
        keys = [molecules.scaffold(label) for label in labels]
    else:
        keys = [identity(kind, label) or label for label in labels]
    own = np.unique(np.array(keys, object), return_inverse=True)[1]
    tied = joined(own, scans) if scans is not None and len(rows) else own
    if table is project.table and len(set(labels)) > 1 and not tied.any():
        raise InputError(
            f"No {group_name(project)} can be held out, since all the rows are tied to one. "
            "Choose another test in the model's options."
        )
    return tied
