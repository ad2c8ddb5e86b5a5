"""Which columns are a spectrum, molecules or formulas: guessed once, and then kept."""

from dataclasses import replace

from engine.base import Floats
from engine.chemistry.notation import Notation, notation_of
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
    headers = _loose_headers(table)
    if not headers:
        return table

    def sample(array: ArrayColumn) -> Floats:
        return sampled(table.columns_of(array))

    channels = (column for column in table.columns if column.id in table.channel_ids)
    named = headers | {column.id: header_of(column) for column in channels}
    ids = list(table.index_of_id)
    for run in arrays_named_by([named.get(own) for own in ids], ids):
        if headers.keys().isdisjoint(run.ids):
            continue
        if known := next((own for own in table.spectra if set(own.ids) <= set(run.ids)), None):
            table = table.with_array(replace(known, axis=run.axis, ids=run.ids))
        elif headers.keys() >= set(run.ids) and is_spectrum(run, sample):
            table = table.with_array(run)
    return table


def _loose_headers(table: Table) -> dict[int, Channel]:
    """By id: the headers that read as channels, of the columns that are in no array yet."""
    return {
        column.id: header
        for column in table.without_spectra
        if not (column.form or table.array_of(column.id)) and (header := header_of(column))
    }


def with_axes_read_again(old: Table, new: Table) -> Table:
    """Where the source has renamed a spectrum's channels, their new headers give its axis."""
    for spectrum in new.spectra:
        columns = new.columns_of(spectrum)
        if any(column.origin.name != old.column(column.id).origin.name for column in columns):
            new = new.apart(spectrum.ids)
            for array in arrays_named_by(list(map(header_of, columns)), spectrum.ids):
                new = new.with_array(replace(array, quantity=spectrum.quantity))
    return new


def has_spectrum(project: Project) -> bool:
    return any(column.id in project.table.channel_ids for column in project.features)


def single_features(project: Project) -> list[Column]:
    """The features that are no channel of a spectrum."""
    channels = project.table.channel_ids
    return [column for column in project.features if column.id not in channels]


def structure_columns(project: Project) -> list[Column]:
    return [column for column in project.features if notation(column)]
