"""Which columns are a spectrum, molecules or formulas: guessed once, and then kept."""

from collections.abc import Sequence
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from engine.base import Floats, Ints
from engine.chemistry.notation import Notation, notation_of, one_spelling_each
from engine.dataset import Field
from engine.dataset.structured import spectra_in
from engine.numerics.inputs.spectrum import Spectrum
from engine.project.project import Project
from engine.table.channels import Channel, arrays_named_by, find_spectra, header_of
from engine.table.table import Column, Table

JUDGED_ROWS = 200


def notation(column: Column) -> Notation | None:
    if column.is_numeric:
        return None
    return column.form if column.form == "molecule" or column.form == "formula" else None


def channel(column: Column) -> Channel | None:
    return header_of(column) if column.form == "spectrum" else None


def guess_forms(table: Table) -> Table:
    """Only of columns that have none yet."""
    columns = list(table.columns)
    rows = slice(None, None, len(table) // JUDGED_ROWS + 1)

    def values(run: range) -> Floats:
        return np.array([columns[place].values[rows] for place in run]).T

    headers = [
        None if column.form or table.array_of(column.id) else header_of(column)
        for column in columns
    ]
    arrays, ids = list(table.arrays), list(table.index_of_id)
    for run in find_spectra(headers, values):
        arrays += arrays_named_by(headers[run.start : run.stop], ids[run.start : run.stop])
        columns[run.start : run.stop] = [replace(columns[place], form="spectrum") for place in run]
    for place, column in enumerate(columns):
        is_open = not (column.form or column.is_numeric)
        if is_open and (found := notation_of(column.values.tolist(), column.origin.name)):
            columns[place] = replace(column, form=found)
    is_same = all(new is old for new, old in zip(columns, table.columns, strict=True))
    return table if is_same else replace(table, columns=tuple(columns), arrays=tuple(arrays))


_spectra: WeakKeyDictionary[Table, tuple[Spectrum, ...]] = WeakKeyDictionary()


def spectra_of(table: Table) -> tuple[Spectrum, ...]:
    """Their `columns` are places in the table, whatever their roles."""
    if table not in _spectra:
        _spectra[table] = tuple(spectra_in([channel(column) for column in table.columns]))
    return _spectra[table]


def has_spectrum(project: Project) -> bool:
    return any(column.form == "spectrum" for column in project.features)


def structure_columns(project: Project) -> list[Column]:
    return [column for column in project.features if notation(column)]


def with_forms(project: Project, fields: Sequence[Field], rows: Ints) -> list[Field]:
    """The features' fields as channels and structures.

    A structure's levels are those of `rows`, and then every other that the project lists, so
    that each has a code and can be planned with.
    """
    found = list(fields)
    for place, column in enumerate(project.features):
        if own := channel(column):
            found[place] = replace(fields[place], channel=own)
        elif kind := notation(column):
            measured = one_spelling_each(kind, column.values[rows].tolist())
            listed = [*column.values.tolist(), *project.domain.factor(column.id).levels]
            every = one_spelling_each(kind, [*measured, *listed])
            levels = tuple(dict.fromkeys(measured + every)) or fields[place].levels
            found[place] = replace(fields[place], levels=levels, notation=kind)
    return found
