"""How one table differs from another: its rows, its columns and their cells."""

from collections.abc import Iterator
from dataclasses import fields
from operator import attrgetter

import numpy as np

from engine.base import Ints
from engine.project.history.cell_changes import RowMatch, cell_changes
from engine.project.journal import (
    Change,
    ColumnChange,
    Heading,
    OrderChange,
    RowChange,
    SettingChange,
    text_of,
)
from engine.table.cells.words import MEANINGS
from engine.table.computed import formula_text
from engine.table.table import Column, Table

# Every other field of a column is on record. These are its cells, and the grounds of a guess.
UNRECORDED = ("values", "odd", "id", "reason", "other", "first")
PROPERTIES = tuple(field.name for field in fields(Column) if field.name not in UNRECORDED)
_properties = attrgetter(*PROPERTIES)


def table_changes(old: Table, new: Table) -> Iterator[Change]:
    if old is new:
        return
    rows = RowMatch.between(old, new)
    yield from _row_changes(old, new, rows)
    yield from _column_changes(old, new)
    yield from _property_changes(old, new)
    yield from _renamed_spectra(old, new)
    yield from cell_changes(old, new, rows)


def _row_changes(old: Table, new: Table, rows: RowMatch) -> Iterator[RowChange | OrderChange]:
    if len(rows.deleted):
        yield RowChange(_places_by_id(old, rows.deleted), is_added=False)
    if (np.diff(rows.old_kept) < 0).any():
        was, now = old.row_ids[np.sort(rows.old_kept)], new.row_ids[rows.new_kept]
        yield OrderChange("rows", tuple(was.tolist()), tuple(now.tolist()))
    if len(rows.added):
        yield RowChange(_places_by_id(new, rows.added), is_added=True)


def _places_by_id(table: Table, places: Ints) -> dict[int, int]:
    return dict(zip(table.row_ids[places].tolist(), places.tolist(), strict=True))


def _column_changes(old: Table, new: Table) -> Iterator[ColumnChange | OrderChange]:
    if list(old.index_of_id) == list(new.index_of_id):
        return
    if deleted := _headings(old, lacking_in=new):
        yield ColumnChange(deleted, is_added=False)
    was = tuple(own for own in old.index_of_id if own in new.index_of_id)
    now = tuple(own for own in new.index_of_id if own in old.index_of_id)
    if was != now:
        yield OrderChange("columns", was, now)
    if added := _headings(new, lacking_in=old):
        yield ColumnChange(added, is_added=True)


def _headings(table: Table, lacking_in: Table) -> tuple[Heading, ...]:
    headings = []
    for place, column in enumerate(table.columns):
        if column.id not in lacking_in.index_of_id:
            about = {name: text for name in PROPERTIES if (text := _text(table, column, name))}
            headings.append(Heading(column.id, place, about.pop("name", ""), about))
    return tuple(headings)


def _property_changes(old: Table, new: Table) -> Iterator[SettingChange]:
    """Columns that changed in the same way, as the channels of a spectrum do, share a record."""
    alike: dict[tuple[str, str, str, bool], list[int]] = {}
    has_same_arrays = old.arrays == new.arrays
    for column in new.columns:
        if column.id not in old.index_of_id:
            continue
        before = old.column(column.id)
        is_same = before is column or _properties(before) == _properties(column)
        if is_same and has_same_arrays:
            continue
        # A column's form is also that of the array that it is in.
        for name in ("form",) if is_same else PROPERTIES:
            if name != "form" and getattr(before, name) == getattr(column, name):
                continue
            was, now = _text(old, before, name), _text(new, column, name)
            if was != now:
                key = (name, was, now, _is_guess(old, before, column, name))
                alike.setdefault(key, []).append(column.id)
    for (name, was, now, is_guess), ids in alike.items():
        yield SettingChange(name, was, now, tuple(ids), is_guess)


def _renamed_spectra(old: Table, new: Table) -> Iterator[SettingChange]:
    for spectrum in new.spectra:
        before = old.array_of(spectrum.ids[0])
        if before and (before.name, before.axis_unit) != (spectrum.name, spectrum.axis_unit):
            yield SettingChange("spectrum", before.title, spectrum.title)


def _is_guess(table: Table, old: Column, new: Column, name: str) -> bool:
    if name == "form":
        return not (old.form or table.array_of(old.id))
    if name in ("taken_as", "part"):
        return getattr(old, name) in ("", None)
    return name == "role" and new.reason != "chosen"


def _text(table: Table, column: Column, name: str) -> str:
    value = getattr(column, name)
    if name == "formula":
        return formula_text(table, column)
    if name == "form":
        return table.form_of(column)
    if value is None or (name, value) == ("part", 0):
        return ""
    if name == "meanings":
        return "; ".join(f"“{word}”: {MEANINGS[meaning]}" for word, meaning in value)
    return text_of(value) if isinstance(value, float) else str(value)
