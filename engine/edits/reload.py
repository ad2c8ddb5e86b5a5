"""Read the source again: a three-way merge of what it held, what it holds, and the user's edits."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

import numpy as np

from engine.base import Bools, Ints
from engine.base.phrases import count_of, listing
from engine.edits.columns import as_kind, new_project
from engine.edits.dependents import dependents
from engine.edits.doubts import Answers, MatchDoubt, answered, doubts_about
from engine.edits.points import joining_points
from engine.edits.rows import fresh_ids
from engine.edits.settle import free_name, taken_ids, with_table
from engine.edits.source_rows import SourceRows
from engine.edits.three_way import (
    CellMerge,
    cells_at,
    differs,
    in_first_unit,
    marks_of,
    places_in,
    written,
)
from engine.project.forms import with_axes_read_again
from engine.project.project import Project, Source
from engine.project.sealing import hidden_ids, without_sealed
from engine.table import matching
from engine.table.alignment import ABSENT
from engine.table.bare_units import UnsureUnit, bare_conversion, has_two_units
from engine.table.conversion import SAME, Conversion
from engine.table.fingerprints import BLANK, fingerprints, versions
from engine.table.renaming import overlap, pair_columns, to_old_unit
from engine.table.table import NO_ID, Column, Origin, Table, odd_cells


@dataclass(frozen=True)
class Reloaded:
    project: Project
    conflicts: tuple[str, ...]  # what changed both here and in the file, the gravest first
    doubts: tuple[MatchDoubt, ...] = ()  # each needs an answer before this is accepted


def reload(
    project: Project,
    fresh: Table,
    source: Source,
    keep_mine: bool = True,
    answers: Answers | None = None,
    units: dict[str, Conversion] | None = None,
    overwritten: Collection[str] = (),
) -> Reloaded:
    """A change on one side alone is kept. `keep_mine` settles the conflicts not `overwritten`.

    `units` answers `UnsureUnit`: by the file's name for a column, how its values become ours.
    """

    def takes(conflict: str) -> bool:
        return not keep_mine or conflict in overwritten

    base = project.as_read
    if base is None:  # the source was never recorded, so nothing here may count as unedited
        plain = tuple(column for column in project.table.columns if not column.formula)
        base = Table(tuple(map(in_first_unit, plain)), project.table.row_ids)
    if not (pairs := pair_columns(base, fresh)):
        is_typed = _typed_rows(project, base) | (project.as_read is None)
        if not is_typed.any():
            return Reloaded(new_project(fresh, source).after(project), ())
        said = "The file now holds another table, which has no place for what you typed here."
        kept = new_project(fresh, source).after(project) if takes(said) else project
        return Reloaded(kept, (said,))
    merge = _SourceMerge(project, base, fresh, pairs, takes, answers or {}, units or {})
    merged = replace(project, source=source, as_read=merge.as_read)
    if not merge.is_unchanged:  # else no guess is made again
        merged = with_table(merged, with_axes_read_again(project.table, merge.table))
    hidden = hidden_ids(project) | hidden_ids(merged)  # a new column may be a result
    names = [column.name for column in merge.as_read.columns if column.id in hidden]
    notes = (*merge.summary, *without_sealed(source.notes, names))
    merged = replace(merged, source=replace(source, notes=notes))
    return Reloaded(merged, tuple(merge.conflicts), merge.doubts)


class _SourceMerge:
    """Merges the source as it is now (`fresh`) into the table, against how it was read (`base`).

    `pairs` gives the column of `fresh` for each of `base` that the file still has. `takes` says
    whether the file wins the conflict that a sentence describes.
    """

    def __init__(
        self,
        project: Project,
        base: Table,
        fresh: Table,
        pairs: dict[Column, Column],
        takes: Callable[[str], bool],
        answers: Answers,
        units: dict[str, Conversion],
    ) -> None:
        self._project, self._takes, self._units = project, takes, units
        self._is_recorded = project.as_read is not None
        self.conflicts: list[str] = []
        self._changed = 0
        self._is_typed = _typed_rows(project, base)
        self._base, pairs = _with_own_columns(project, base, fresh, pairs)
        ids = {new: old.id for old, new in pairs.items()}
        columns = tuple(replace(column, id=ids.get(column, NO_ID)) for column in fresh.columns)
        self._fresh = Table(columns, fresh.row_ids).with_ids(taken_ids(project))
        self._back = {old.id: self._to_old_unit(old, new) for old, new in pairs.items()}
        self._ours = {
            column.id: self._redescribed(column)
            for column in project.table.columns
            if column.id in self._back and not column.formula
        }
        self._theirs = {
            own: _as_ours(self._fresh.column(own), column, self._back[own])
            for own, column in self._ours.items()
        }
        self.as_read, self.doubts, is_new = self._recognised(answers)
        self._row_ids = self._kept_rows(is_new)
        self._mine, self._was, self._now = (
            places_in(table.row_ids, self._row_ids) for table in (project.table, base, self.as_read)
        )
        self._cells = CellMerge(project, self._row_ids, lambda conflict: takes(f"{conflict}."))
        self.table = Table(self._columns(), self._row_ids, project.table.arrays)
        self.conflicts += [f"{conflict}." for conflict in self._cells.conflicts]

    @property
    def is_unchanged(self) -> bool:
        ours, theirs = (
            [(c.id, c.name, c.unit, c.kind, c.first) for c in table.columns]
            + table.row_ids.tolist()
            for table in (self._project.table, self.table)
        )
        return not self._changed and ours == theirs

    @property
    def summary(self) -> list[str]:
        table, added = self._project.table, int((self._mine == ABSENT).sum())
        counts = (
            (added, "row", "added"),
            (len(table) + added - len(self._row_ids), "row", "removed"),
            (self._changed, "cell", "changed"),
        )
        said = [f"{count_of(count, noun)} {verb}" for count, noun, verb in counts if count]
        notes = [f"Read again: {listing(said) or 'no cell has changed'}."]
        notes += self._lost_marks()
        renamed = [(table.column(own).name, column.name) for own, column in self._ours.items()]
        if names := [f"{old} is now {new}" for old, new in renamed if old != new]:
            notes.append(f"Renamed in the file: {listing(names)}.")
        if points := joining_points(self._project, self.table):
            notes.append(f"New points of a curve: {listing(points)}.")
        if gone := [own for own in table.index_of_id if own not in self.table.index_of_id]:
            notes.append(f"Gone from the file, and so from here: {listing(table.names_of(gone))}.")
            notes += dependents(self._project, gone)
        return notes

    def _lost_marks(self) -> list[str]:
        """A corrected row that was not recognised has come in as a new one, with no mark."""
        places, marks = self._project.table.place_of_id, marks_of(self._project)
        gone = sorted((marks.keys() & places.keys()) - self.table.place_of_id.keys())
        if not gone:
            return []
        rows = listing([f"row {places[own] + 1} ({marks[own]})" for own in gone], 6)
        note = f"No longer in the file: what was {rows}."
        if added := [str(place + 1) for place in np.flatnonzero(self._mine == ABSENT)]:
            note += f" If a new row is the same run, mark it again. New here: {listing(added, 6)}."
        return [note]

    def _to_old_unit(self, old: Column, new: Column) -> Conversion:
        """With no unit in its header, the file may have followed a conversion made here."""
        table = self._project.table
        if old.id not in table.index_of_id or not has_two_units(new, ours := table.column(old.id)):
            return to_old_unit(old, new)
        if not old.missing.all() and overlap(versions(old, new), fingerprints(new)) >= 0.5:
            return SAME
        if (conversion := self._units.get(new.name) or bare_conversion(new, ours)) is None:
            raise UnsureUnit(new, ours)
        return conversion.then(ours.origin.conversion.inverse)

    def _recognised(self, answers: Answers) -> tuple[Table, tuple[MatchDoubt, ...], Bools]:
        """The file under the ids of its rows, the doubts about those, and which rows are new."""
        project, base = self._project, self._base
        read = [
            (base.column(own).converted(back.inverse), self._fresh.column(own))
            for own, back in self._back.items()
        ]
        read = [(old, as_kind(new, old.kind).column) for old, new in read]
        found = SourceRows(project, base.row_ids, read, self._is_typed)
        if self._theirs:
            found.find_added(project.table.with_columns(*self._ours.values()), self._theirs)
        doubts = doubts_about(project, self._theirs.values(), found.ids, found.partners)
        ids = answered(found.ids, doubts, answers)
        is_new = ids == ABSENT
        ids[is_new] = fresh_ids(project, int(is_new.sum()))
        return replace(self._fresh, row_ids=ids), doubts, is_new

    def _kept_rows(self, is_new: Bools) -> Ints:
        """In the file's order. Each of the user's own rows follows the row that it followed."""
        table = self._project.table
        was, now = (places_in(t.row_ids, table.row_ids) for t in (self._base, self.as_read))
        is_kept = (now != ABSENT) | (was == ABSENT) | (not self._is_recorded)
        for row in np.flatnonzero(self._is_typed & ~is_kept):
            said = f"Row {row + 1} is gone from the file, but has cells that were entered here."
            is_kept[row] = self._keeps_mine(said)
        latest = np.maximum.accumulate(np.where(now != ABSENT, np.arange(len(now)), 0))
        position = np.where(now != ABSENT, now, now[latest] + 0.5)
        ids = np.concatenate([table.row_ids[is_kept], self.as_read.row_ids[is_new]])
        positions = np.concatenate([position[is_kept], np.flatnonzero(is_new)])
        return np.asarray(ids[np.argsort(positions, kind="stable")])

    def _columns(self) -> tuple[Column, ...]:
        table, columns = self._project.table, list[Column]()
        for column in table.columns:
            if column.id in self._ours:
                columns.append(self._merged(self._ours[column.id]))
            elif column.formula or column.id not in self._base.index_of_id or self._stays(column):
                columns.append(cells_at(column, self._mine))
        arrivals: dict[int | None, list[Column]] = {}  # by the id of the column that they follow
        kept, names = {c.id for c in columns}, {c.name for c in columns}
        last = None
        for column in self._fresh.columns:  # a new column stands where the file has it
            if column.id not in self._back:
                names.add(name := free_name(column.name, names))
                arrivals.setdefault(last, []).append(
                    replace(cells_at(column, self._now), name=name)
                )
            elif column.id in kept:
                last = column.id
        placed = arrivals.get(None, [])
        for column in columns:
            placed += [column, *arrivals.get(column.id, ())]
        return tuple(placed)

    def _stays(self, column: Column) -> bool:
        """Whether to keep a column that the file no longer has."""
        project, base = self._project, self._base
        if not self._is_recorded:
            return True
        needs = dependents(project, [column.id])
        rows = places_in(base.row_ids, project.table.row_ids)
        is_typed = _is_edited(column, base.column(column.id), rows).any()
        if not (needs or is_typed or column in project.modelled):
            return False
        said = f"{column.name} is gone from the file, but you use or edited it."
        return self._keeps_mine(" ".join([said, *needs]))

    def _keeps_mine(self, conflict: str) -> bool:
        self.conflicts.append(conflict)
        return not self._takes(conflict)

    def _redescribed(self, column: Column) -> Column:
        """The file's new name, unit or kind, unless the user chose another."""
        old, new = self._base.column(column.id), self._fresh.column(column.id)
        if self._is_recorded and column.kind == old.kind != new.kind:
            column = replace(as_kind(column, new.kind).column, unit=column.unit)
        if not self._is_recorded or (old.name, old.unit) == (new.name, new.unit):
            return column
        is_free = all(other.name != new.name for other in self._project.table.columns)
        name = new.name if column.name == old.name and is_free else column.name
        is_relabelled = self._back[column.id] == SAME and column.unit == old.unit
        return replace(column, name=name, unit=new.unit if is_relabelled else column.unit)

    def _merged(self, column: Column) -> Column:
        old, new = self._base.column(column.id), self._fresh.column(column.id)
        back = self._back[column.id]
        mine, now = cells_at(column, self._mine), cells_at(self._theirs[column.id], self._now)
        rows = self._was if self._is_recorded else np.full(len(self._was), ABSENT)
        was = cells_at(_as_ours(old, column), rows)
        is_news = (self._now != ABSENT) & differs(now, was) & differs(now, mine)
        is_unedited = ~differs(mine, was)
        if (is_news & ~is_unedited).any():
            is_news &= is_unedited | ~self._is_old_news(old.converted(back.inverse), new, rows)
            is_news &= ~self._is_mine_rounded(mine, new, is_news & ~is_unedited)
        taken = np.flatnonzero(self._cells.taken(mine, now, is_news, is_unedited))
        self._changed += int((self._mine[taken] != ABSENT).sum())
        merged = written(mine, taken, now.take(taken))
        if (old.name, old.unit, back) == (new.name, new.unit, SAME):
            return merged
        conversion = back.then(column.origin.conversion)
        return replace(merged, first=Origin(new.name, new.unit, conversion))

    def _is_mine_rounded(self, mine: Column, new: Column, among: Bools) -> Bools:
        """Rounded as the file's whole column is, or as several of these cells are."""
        if mine.kind != "number" or new.kind != "number":
            return np.zeros_like(among)
        mine = in_first_unit(mine).converted(self._back[mine.id].inverse)
        theirs, rows = cells_at(new, self._now), np.flatnonzero(among)
        is_rounded = _is_rounding(mine, theirs) & among
        given = theirs.take(rows)
        is_rounded[rows] |= (versions(mine.take(rows), given) == fingerprints(given)).any(axis=0)
        return is_rounded

    def _is_old_news(self, old: Column, new: Column, rows: Ints) -> Bools:
        """Where the file's cell is the old one rounded, or is as an appended file had it."""
        given = fingerprints(cells_at(new, self._now))
        is_rounded = (versions(cells_at(old, rows), new) == given).any(axis=0) & (rows != ABSENT)
        said = np.zeros_like(given)
        for record in self._project.exchange.files:
            if new.id in record.columns:
                places = places_in(np.array(record.rows, np.int64), self._row_ids)
                cells = record.prints[:, record.columns.index(new.id)]
                said[places != ABSENT] = cells[places[places != ABSENT]]
        return np.asarray(is_rounded | ((said == given) & (said != BLANK)))


def _with_own_columns(
    project: Project, base: Table, fresh: Table, pairs: dict[Column, Column]
) -> tuple[Table, dict[Column, Column]]:
    """A column that was typed or joined here, and is now in the file too, had been blank there."""
    taken, blanks = set(pairs.values()), dict[int, tuple[Column, Column]]()
    for new in fresh.columns:
        own = None if new in taken else project.table.names.find(new.name, new.unit)
        if own and not own.formula and own.id not in base.index_of_id:
            blank = replace(matching.blank_like(own, len(base)), unit=own.origin.unit)
            blanks.setdefault(own.id, (blank, new))
    added = dict(blanks.values())
    return replace(base, columns=(*base.columns, *added)), pairs | added


def _as_ours(read: Column, ours: Column, first: Conversion = SAME) -> Column:
    """A column of the source, in the kind and the unit that ours has now."""
    read = as_kind(read, ours.kind).column
    read = read.converted(first.then(ours.origin.conversion)) if ours.kind == "number" else read
    return matching.like(replace(read, unit=ours.unit), ours)


def _is_rounding(exact: Column, given: Column) -> Bools:
    """Row by row: whether `given` is `exact`, cut to the decimals that its column is written to."""
    known = given.values[~given.missing]
    decimals = next((n for n in range(9) if np.allclose(known.round(n), known, 1e-12, 0)), None)
    if decimals is None:
        return np.zeros(len(given.values), bool)
    is_near = np.abs(exact.values - given.values) <= 0.500001 * 10.0**-decimals
    return np.asarray(is_near & (odd_cells(exact) == odd_cells(given)))


def _is_edited(column: Column, read: Column, rows: Ints) -> Bools:
    if column.values is read.values and column.odd is read.odd:
        return np.zeros(len(rows), bool)
    return differs(column, cells_at(_as_ours(read, column), rows))


def _typed_rows(project: Project, base: Table) -> Bools:
    """Per row of the table: whether it holds a cell that did not come from the source."""
    table = project.table
    rows, is_typed = places_in(base.row_ids, table.row_ids), np.zeros(len(table), bool)
    for column in (column for column in table.columns if not column.formula):
        if column.id in base.index_of_id:
            is_typed |= _is_edited(column, base.column(column.id), rows)
        else:
            is_typed |= ~column.missing
    return is_typed
