"""Change what a column is called, or the unit that it is in. No role or decision changes."""

from dataclasses import replace

from engine.base import InputError
from engine.project.converting import converted
from engine.project.project import Project
from engine.table.arrays import ArrayColumn
from engine.table.cells import units
from engine.table.channels import axis_unit_of
from engine.table.conversion import SAME, Conversion


def describe_spectrum(project: Project, spectrum: ArrayColumn, name: str, unit: str) -> Project:
    """Its name and the unit of its axis. The channels keep their headers, which files go by."""
    name, unit = " ".join(name.split()), axis_unit_of(unit)
    if (name or spectrum.label, unit) == (spectrum.label, spectrum.axis_unit):
        return project
    described = replace(spectrum, name=name or spectrum.name, axis_unit=unit)
    arrays = tuple(described if own is spectrum else own for own in project.table.arrays)
    return replace(project, table=replace(project.table, arrays=arrays))


def rename_column(project: Project, index: int, name: str) -> Project:
    column, name = project.table.columns[index], " ".join(name.split())
    if name == column.name:
        return project
    if not name or any(other.name == name for other in project.table.columns):
        raise InputError("A column needs a name that no other column has.")
    first = None if column.missing.all() else column.origin
    renamed = replace(column, name=name, first=first)
    return replace(project, table=project.table.with_columns(renamed))


def set_unit(project: Project, index: int, unit: str, convert: bool) -> Project:
    """Either convert the values, or only correct what the unit is called."""
    column, unit = project.table.columns[index], unit.strip()
    if unit == column.unit:
        return project
    is_converted = convert and column.unit and column.kind == "number"
    conversion = units.conversion(column.unit, unit) if is_converted else SAME
    if conversion is None:
        raise InputError(f"{column.unit} cannot be converted to {unit or 'no unit'}.")
    return _in_unit(project, column.id, unit, conversion)


def _in_unit(project: Project, column_id: int, unit: str, conversion: Conversion) -> Project:
    """Whatever was stated in the column's unit follows it, its noise and baseline included."""
    column = project.table.column(column_id)
    own = conversion.of_differences if column.role == "noise" else conversion
    project = converted(project, column, unit, own)
    baselines = {r.baseline for r in project.responses if r.column == column_id}
    for other in project.table.columns:
        is_tied = other.id in baselines or (other.role, other.other) == ("noise", column_id)
        if is_tied and other.kind == "number" and unit != other.unit in ("", column.unit):
            project = _in_unit(project, other.id, unit, conversion)
    return project
