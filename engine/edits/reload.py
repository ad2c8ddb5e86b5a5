"""Read the source again: a three-way merge of what it held, what it holds, and the user's edits."""

from dataclasses import dataclass, replace

import numpy as np

from engine.base import Bools, Ints
from engine.base.phrases import count_of, listing, shorten
from engine.edits.columns import as_kind, new_project
from engine.edits.rows import fresh_ids
from engine.edits.settle import free_name, taken_ids, with_table
from engine.project.project import Project, Source
from engine.table import alignment, matching
from engine.table.cells import units
from engine.table.conversion import SAME, Conversion
from engine.table.table import Column, Origin, Table

ABSENT = -1  # the place of a row that a table lacks


@dataclass(frozen=True)
class Reloaded:
    project: Project
    conflicts: tuple[str, ...]  # what both the user and the file changed, each in its own way


def _has_typed_work(project: Project) -> bool:
    """Whether the table holds rows or cells that its source does not."""
    table, read = project.table, project.as_read
    if read is None:
        return bool(len(table))
    rows = _places(read, table.row_ids)
    return any(
        _is_edited(column, read.column(column.id), rows).any()
        if column.id in read.index_of_id
        else not column.missing.all()
        for column in table.columns
        if not column.formula
    )


def reload(project: Project, fresh: Table, source: Source, keep_mine: bool = True) -> Reloaded:
    """A change on one side alone is kept. `keep_mine` settles the conflicts."""
    base = project.as_read
    if base is None:  # the source was never recorded, so nothing here may count as unedited
        base = Table(
            tuple(c for c in project.table.columns if not c.formula), project.table.row_ids
        )
    pairs = alignment.pair_columns(base, fresh)
    if not pairs:
        is_lost = _has_typed_work(project)
        said = "The file now holds another table, which has no place for what you typed here."
        kept = project if is_lost and keep_mine else new_project(fresh, source)
        return Reloaded(kept, (said,) * is_lost)
    merge = _Merge(project, base, fresh, pairs, keep_mine)
    notes = (merge.summary, *source.notes)
    merged = replace(project, source=replace(source, notes=notes), as_read=merge.as_read)
    if not merge.is_unchanged:  # else no guess is made again
        merged = with_table(merged, merge.table)
    return Reloaded(merged, tuple(merge.conflicts))


class _Merge:
    def __init__(
        self, project: Project, base: Table, fresh: Table, pairs: alignment.Pairs, keep_mine: bool
    ) -> None:
        self._project, self._base, self._keep_mine = project, base, keep_mine
        self._is_recorded = project.as_read is not None
        self.conflicts: list[str] = []
        self._changed = 0
        ids = {new: old.id for old, new in pairs}
        columns = tuple(replace(column, id=ids.get(column, -1)) for column in fresh.columns)
        self._fresh = Table(columns, fresh.row_ids).with_ids(taken_ids(project))
        self._back = {old.id: _to_old_unit(old, new) for old, new in pairs}
        self.as_read = replace(self._fresh, row_ids=self._recognised_rows())
        self._row_ids = self._kept_rows()
        self._mine, self._was, self._now = (
            _places(table, self._row_ids) for table in (project.table, base, self.as_read)
        )
        self.table = Table(self._columns(), self._row_ids)

    @property
    def is_unchanged(self) -> bool:
        ours, theirs = (
            [(c.id, c.name, c.unit, c.kind, c.first) for c in table.columns]
            + table.row_ids.tolist()
            for table in (self._project.table, self.table)
        )
        return not self._changed and ours == theirs

    @property
    def summary(self) -> str:
        added = int((self._mine == ABSENT).sum())
        gone = len(self._project.table) + added - len(self._row_ids)
        counts = (
            (added, "row", "added"),
            (gone, "row", "removed"),
            (self._changed, "cell", "changed"),
        )
        said = [f"{count_of(count, noun)} {verb}" for count, noun, verb in counts if count]
        return f"Read again: {listing(said) or 'no cell has changed'}."

    def _recognised_rows(self) -> Ints:
        """The id of each row of the file: that of the row it was, or was typed as, or a new one."""
        base, fresh, table = self._base, self._fresh, self._project.table
        pairs = [
            (old, as_kind(fresh.column(old.id), old.kind).column.converted(self._back[old.id]))
            for old in base.columns
            if old.id in self._back
        ]
        pairs = pairs[:: len(pairs) // alignment.MOST_COMPARED + 1]
        steady = [pair for pair in pairs if alignment.overlap(*pair) >= 0.5]
        every = np.arange(len(fresh))
        found = alignment.pair_rows(steady, np.arange(len(base)), every, 1 + len(steady) // 8)
        if not steady and len(base) == len(fresh):  # every cell reads otherwise: a decimal mark
            found = dict(zip(every.tolist(), every.tolist(), strict=True))
        ids = np.full(len(fresh), ABSENT)
        ids[list(found.values())] = base.row_ids[list(found)]
        typed = np.flatnonzero(_places(base, table.row_ids) == ABSENT)
        if len(typed):
            ours = [table.column(old.id) for old, _ in pairs if old.id in table.index_of_id]
            both = [(column, self._from_file(column)) for column in ours]
            found = alignment.pair_rows(both, typed, np.flatnonzero(ids == ABSENT), 0)
            ids[list(found.values())] = table.row_ids[list(found)]
        ids[ids == ABSENT] = fresh_ids(self._project, int((ids == ABSENT).sum()))
        return ids

    def _kept_rows(self) -> Ints:
        """In the file's order. Each of the user's own rows follows the row that it followed."""
        table, base = self._project.table, self._base
        was, now = _places(base, table.row_ids), _places(self.as_read, table.row_ids)
        is_kept = (now != ABSENT) | (was == ABSENT) | (not self._is_recorded)
        if not is_kept.all():
            is_typed = np.zeros(len(table), bool)
            for column in (column for column in table.columns if not column.formula):
                if column.id in base.index_of_id:
                    is_typed |= _is_edited(column, base.column(column.id), was)
                else:
                    is_typed |= ~column.missing
            for row in np.flatnonzero(is_typed & ~is_kept):
                self.conflicts.append(f"Row {row + 1} is gone from the file, but you edited it.")
            is_kept |= is_typed & self._keep_mine
        read = self.as_read.row_ids
        is_new = (_places(base, read) == ABSENT) & (_places(table, read) == ABSENT)
        latest = np.maximum.accumulate(np.where(now != ABSENT, np.arange(len(now)), 0))
        position = np.where(now != ABSENT, now, now[latest] + 0.5)
        ids = np.concatenate([table.row_ids[is_kept], read[is_new]])
        positions = np.concatenate([position[is_kept], np.flatnonzero(is_new)])
        return np.asarray(ids[np.argsort(positions, kind="stable")])

    def _columns(self) -> tuple[Column, ...]:
        table, columns = self._project.table, list[Column]()
        for column in table.columns:
            if column.id in self._back and not column.formula:
                columns.append(self._merged(self._redescribed(column)))
            elif column.formula or column.id not in self._base.index_of_id or self._stays(column):
                columns.append(_at(column, self._mine))
        at = 0
        for column in self._fresh.columns:  # a new column stands where the file has it
            if column.id in self._back:
                at = next((n + 1 for n, c in enumerate(columns) if c.id == column.id), at)
            else:
                name = free_name(column.name, (other.name for other in columns))
                columns.insert(at, replace(_at(column, self._now), name=name))
                at += 1
        return tuple(columns)

    def _stays(self, column: Column) -> bool:
        """Whether to keep a column that the file no longer has."""
        project, base = self._project, self._base
        is_read = any(c.formula and column.id in c.formula.columns for c in project.table.columns)
        is_typed = _is_edited(column, base.column(column.id), _places(base, project.table.row_ids))
        if not self._is_recorded or not (is_read or is_typed.any() or column in project.modelled):
            return not self._is_recorded
        self.conflicts.append(f"{column.name} is gone from the file, but you use or edited it.")
        return self._keep_mine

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
        unit = new.unit if is_relabelled else column.unit
        return replace(column, name=name, unit=unit, first=column.first)

    def _from_file(self, column: Column) -> Column:
        return _as_ours(self._fresh.column(column.id), column, self._back[column.id])

    def _merged(self, column: Column) -> Column:
        old, new, back = (
            self._base.column(column.id),
            self._fresh.column(column.id),
            self._back[column.id],
        )
        mine, now = _at(column, self._mine), _at(self._from_file(column), self._now)
        was = _at(_as_ours(old, column), self._was if self._is_recorded else 0 * self._was + ABSENT)
        is_news = (self._now != ABSENT) & _differs(now, was) & _differs(now, mine)
        is_conflict = is_news & _differs(mine, was)
        for row in np.flatnonzero(is_conflict).tolist():
            here, there = (
                f"“{shorten(c.text(row), 20)}”" if c.text(row) else "blank" for c in (mine, now)
            )
            is_sealed = self._row_ids[row] in self._project.sealed  # its result must stay unseen
            how = "differs" if is_sealed else f"is {here} here, and {there}"
            self.conflicts.append(f"{column.name} in row {self._mine[row] + 1} {how} in the file.")
        taken = is_news & ~(is_conflict & self._keep_mine)
        self._changed += int((taken & (self._mine != ABSENT)).sum())
        rows = np.arange(len(taken))
        merged = matching.joined(mine, now).take(np.where(taken, len(rows) + rows, rows))
        if (old.name, old.unit) == (new.name, new.unit):
            return merged
        return replace(
            merged, first=Origin(new.name, new.unit, back.then(column.origin.conversion))
        )


def _to_old_unit(old: Column, new: Column) -> Conversion:
    """A header that changed over the same numbers was only corrected."""
    if not (old.unit and new.unit and old.unit != new.unit and old.kind == new.kind == "number"):
        return SAME
    conversion = units.conversion(new.unit, old.unit) or SAME
    is_converted = alignment.overlap(old, new.converted(conversion)) >= alignment.overlap(old, new)
    return conversion if is_converted else SAME


def _as_ours(read: Column, ours: Column, first: Conversion = SAME) -> Column:
    """A column of the source, in the kind and the unit that ours has now."""
    read = as_kind(read, ours.kind).column
    read = read.converted(first.then(ours.origin.conversion)) if ours.kind == "number" else read
    return matching.like(replace(read, unit=ours.unit), ours)


def _is_edited(column: Column, read: Column, rows: Ints) -> Bools:
    if column.values is read.values and column.odd is read.odd:
        return np.zeros(len(rows), bool)
    return _differs(column, _at(_as_ours(read, column), rows))


def _places(table: Table, row_ids: Ints) -> Ints:
    return np.array([table.place_of_id.get(own, ABSENT) for own in row_ids.tolist()], np.int64)


def _at(column: Column, places: Ints) -> Column:
    """Those cells, and a blank for each that is `ABSENT`."""
    return matching.joined(column, matching.blank_like(column, 1)).take(places)


def _differs(a: Column, b: Column) -> Bools:
    if not a.is_numeric:
        return np.asarray(a.values != b.values)
    odd = [np.full(len(a.values), "", object) if c.odd is None else c.odd for c in (a, b)]
    slack = 1e-9 * abs(a.origin.conversion.offset)
    return np.asarray(~np.isclose(a.values, b.values, 1e-11, slack, True) | (odd[0] != odd[1]))
