"""Digests of what results are computed from, so that each is used only for the data it saw."""

import hashlib
from collections.abc import Iterator
from dataclasses import fields
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.dataset import Dataset
from engine.numerics.inputs.spectrum import Spectrum
from engine.numerics.inputs.structures import Structures
from engine.numerics.options import Options
from engine.numerics.samples import Samples
from engine.table.table import Column, Table

_description = attrgetter(*(f.name for f in fields(Column) if f.name not in ("values", "odd")))


def digest_of(samples: Samples) -> str:
    """Of all that a model learns from. Saved tunings are found by it."""
    digest = hashlib.sha256(f"{samples.x.shape}{samples.baseline}{samples.classes}".encode())
    arrays = (samples.x, samples.y, samples.is_category, samples.noise, samples.tied, samples.time)
    for array in arrays:
        digest.update(_bytes_of(array))
    for part in (*_row_marks(samples), *_further_knowledge(samples)):
        digest.update(part)
    return digest.hexdigest()


def _bytes_of(array: NDArray[Any] | None) -> bytes | memoryview:
    if array is None:
        return b"-"
    if array.dtype == float and np.isnan(array).any():
        array = np.where(np.isnan(array), np.inf, array)  # NaN has many bit patterns
    return np.ascontiguousarray(array).data


def _row_marks(samples: Samples) -> Iterator[bytes]:
    """Each is named only where some row has it, so a new kind leaves other digests alone."""
    for name in ("censoring", "unstated", "trusted", "groups"):
        if (rows := getattr(samples, name)) is not None and rows.any():
            yield name.encode() + rows.tobytes()
    if samples.groups is not None and not samples.has_shifts:
        yield b"no shifts"
    if samples.has_scans:
        yield b"scans"


def _further_knowledge(samples: Samples) -> Iterator[bytes]:
    """Structures, the treatment of spectra, stated directions and rows to borrow from."""
    for one in samples.structured:
        if isinstance(one, Structures):
            yield f"{one.columns}{one.distinct(samples.x)[0]}".encode(errors="replace")
        elif isinstance(one, Spectrum):
            yield f"{one.used.tolist()}{one.steps}{one.regions}{one.ordinates}".encode()
    if samples.monotone:
        yield f"monotone {samples.monotone.signs}".encode()
    for source in samples.related:
        ties = (codes for tie in source.ties for codes in (tie.own, tie.theirs))
        parts = (source.name, source.is_result, digest_of(source.samples), source.rows, *ties)
        yield digest_of_values(*parts).encode()


def with_folds(digest: str, samples: Samples) -> str:
    """A fold's search saw the other folds' rows, so it serves no other deal."""
    turns = b"" if samples.turn is None else samples.turn.tobytes()
    return hashlib.sha256(digest.encode() + turns).hexdigest()


def fingerprint(digest: str, options: Options) -> str:
    """Options left at their default stay out, so that adding one keeps saved searches valid."""
    usual = vars(Options())
    changed = {
        name: float(value) if isinstance(value, int | float) else value
        for name, value in sorted(vars(options).items())
        if value != usual[name]
    }
    return hashlib.sha256(f"{digest}{changed}".encode()).hexdigest()[:32]


def named_digest(rows: str, data: Dataset) -> str:
    """With the digest of the rows, all that words them: names, units, levels and row numbers."""
    named = [getattr(data, field.name) for field in fields(data) if field.name != "samples"]
    return digest_of_values(rows, data.samples.natural_bounds, data.samples.failed, *named)


def table_digest(table: Table) -> str:
    """Of every cell, and of all that was decided about each column."""
    cells = (part for column in table.columns for part in (column.values, column.odd))
    described = list(map(_description, table.columns))
    arrays = (getattr(array, field.name) for array in table.arrays for field in fields(array))
    return digest_of_values(table.row_ids, described, *cells, *arrays)


def digest_of_values(*values: Any) -> str:
    """Each is an array, or a value that its `repr` spells out in full."""
    digest = hashlib.sha256()
    for value in values:
        if not isinstance(value, np.ndarray):
            digest.update(f"{value!r};".encode())
        elif value.dtype == object:
            digest.update(f"{value.tolist()!r};".encode())
        else:
            digest.update(f"{value.dtype.str}{value.shape};".encode() + value.tobytes())
    return digest.hexdigest()
