"""Say that columns are a spectrum, molecules or formulas, or that they are not."""

from collections.abc import Sequence
from dataclasses import replace

from engine.base import InputError
from engine.chemistry.notation import identity
from engine.edits.settle import with_table
from engine.numerics.inputs.preprocessing import FEWEST_CHANNELS
from engine.project import forms
from engine.project.project import Project
from engine.project.response import HoldOut
from engine.table.channels import arrays_named_by, header_of
from engine.table.table import Form


def set_form(project: Project, indices: Sequence[int], form: Form) -> Project:
    """The columns leave any array that they were in."""
    table = project.table
    columns = [replace(table.columns[index], form=form) for index in indices]
    if form == "molecule" or form == "formula":
        for column in columns:
            if column.is_numeric or not any(identity(form, text) for text in set(column.values)):
                wanted = "SMILES, such as CCO" if form == "molecule" else "a formula, such as Fe2O3"
                raise InputError(f"No cell of {column.name} holds {wanted}.")
    return with_table(project, table.with_columns(*columns).apart(column.id for column in columns))


def set_spectrum(project: Project, indices: Sequence[int]) -> Project:
    columns = [project.table.columns[index] for index in sorted(indices)]
    headers, ids = [header_of(column) for column in columns], [column.id for column in columns]
    array = next(arrays_named_by(headers, ids), None)
    if array is None or len(array) < max(len(columns), FEWEST_CHANNELS):
        raise InputError(
            f"A spectrum is {FEWEST_CHANNELS} or more columns of numbers whose headers give "
            "their places in order, such as 900, 902, 904. Select those columns first."
        )
    return with_table(project, project.table.with_array(array))


def set_hold_out(project: Project, index: int | None, by_scaffold: bool = False) -> Project:
    """Test on whole molecules or formulas of one column, or on whole scaffolds."""
    if index is None:
        return project.with_response(hold_out=None)
    column = project.table.columns[index]
    if column not in forms.structure_columns(project):
        raise InputError(
            f"{column.name} is not a feature that holds molecules or formulas. To hold out the "
            "levels of another column, make it the group."
        )
    if by_scaffold and column.form != "molecule":
        raise InputError(f"{column.name} holds formulas, which have no scaffolds.")
    return project.with_response(hold_out=HoldOut(column.id, by_scaffold))
