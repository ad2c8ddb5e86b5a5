"""Which columns are a spectrum, molecules or formulas: guessed once, and then kept."""

from collections.abc import Sequence
from dataclasses import replace

from engine.base import Floats, Ints
from engine.chemistry.notation import Notation, notation_of, one_spelling_each
from engine.dataset import Field
from engine.project.project import Project
from engine.table.arrays import ArrayColumn
from engine.table.channels import Channel, arrays_named_by, header_of, is_spectrum, sampled
from engine.table.table import Column, Table


def notation(column: Column) -> Notation | None:
    if column.is_numeric:
        return None
    return column.form if column.form == "molecule" or column.form == "formula" else None


def guess_forms(table: Table) -> Table:
    """Only of columns that have none yet."""
    table = _with_spectra(table)
    found = [
        replace(column, form=form)
        for column in table.without_spectra
        if not (column.form or column.is_numeric)
        and (form := notation_of(column.values.tolist(), column.origin.name))
    ]
    return table.with_columns(*found) if found else table


def _with_spectra(table: Table) -> Table:
    """Channels that carry on the axis of a spectrum join it. Other runs must look like one."""
    headers = {
        column.id: header
        for column in table.without_spectra
        if not (column.form or table.array_of(column.id)) and (header := header_of(column))
    }
    if not headers:
        return table
    unplaced = set(headers)

    def sample(array: ArrayColumn) -> Floats:
        return sampled(table.columns_of(array))

    for known in table.spectra:
        channels = (Channel(known.name, at, known.axis_unit) for at in known.axis.tolist())
        headers.update(zip(known.ids, channels, strict=True))
    ids = list(table.index_of_id)
    for array in arrays_named_by([headers.get(own) for own in ids], ids):
        if unplaced.isdisjoint(array.ids):
            continue
        is_extended = any(array.point_of_id.keys() >= set(known.ids) for known in table.spectra)
        if is_extended or (unplaced.issuperset(array.ids) and is_spectrum(array, sample)):
            table = table.with_array(array)
    return table


def with_axes_read_again(old: Table, new: Table) -> Table:
    """Where the source has renamed a spectrum's channels, their new headers give its axis."""
    for spectrum in new.spectra:
        columns = new.columns_of(spectrum)
        if any(column.origin.name != old.column(column.id).origin.name for column in columns):
            new = new.apart(spectrum.ids)
            for array in arrays_named_by(list(map(header_of, columns)), spectrum.ids):
                new = new.with_array(array)
    return new


def has_spectrum(project: Project) -> bool:
    return any(column.id in project.table.channel_ids for column in project.features)


def single_features(project: Project) -> list[Column]:
    """The features that are no channel of a spectrum."""
    return [column for column in project.features if column.id not in project.table.channel_ids]


def structure_columns(project: Project) -> list[Column]:
    return [column for column in project.features if notation(column)]


def with_structures(project: Project, fields: Sequence[Field], rows: Ints) -> list[Field]:
    """The features' fields, with those of molecules and formulas as such.

    A structure's levels are those of `rows`, and then every other that the project lists, so
    that each has a code and can be planned with.
    """
    found = list(fields)
    for place, column in enumerate(project.features):
        if kind := notation(column):
            measured = one_spelling_each(kind, column.values[rows].tolist())
            listed = [*column.values.tolist(), *project.domain.factor(column.id).levels]
            every = one_spelling_each(kind, [*measured, *listed])
            levels = tuple(dict.fromkeys(measured + every)) or fields[place].levels
            found[place] = replace(fields[place], levels=levels, notation=kind)
    return found
