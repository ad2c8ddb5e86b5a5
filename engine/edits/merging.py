"""Take in another table: its results fill in our runs, and its other rows or columns are added."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from engine.base import InputError, Ints
from engine.base.phrases import count_of, listing, shorten
from engine.edits.known_rows import UNKNOWN, differs, is_open, keys_of, known_rows
from engine.edits.rows import grown
from engine.edits.settle import free_name, taken_ids, with_table
from engine.project.project import Project, Source
from engine.project.roles.measured import joined_readings
from engine.project.runs import waiting_rows
from engine.study import arrays
from engine.table.cells.columns import odd_notes
from engine.table.matching import Matching, blank_like, joined, match
from engine.table.table import Column, Table

Clash = Literal["keep", "replace", "add"]  # for a cell that both tables hold, each in its own way
UNNAMED = Source("")
_TO_COME = {"Added": "Will add", "Filled": "Will fill", "Took": "Will take"}


@dataclass(frozen=True)
class Merged:
    project: Project
    notes: tuple[str, ...]
    filled: int  # rows of ours that got a value
    added: int  # rows
    clashes: tuple[str, ...] = ()
    clash: Clash = "keep"  # what was done about them
    unset: tuple[Column, ...] = ()  # features that the added rows leave blank

    @property
    def preview(self) -> list[str]:
        """The notes, for a merge that is not accepted yet."""
        parts = (note.partition(" ") for note in self.notes)
        return [_TO_COME.get(verb, verb) + space + rest for verb, space, rest in parts]


def append_rows(
    project: Project, matching: Matching, source: Source = UNNAMED, clash: Clash | None = None
) -> Merged:
    """Columns that only the other table has are added, as ignored. `source.notes` name no rows."""
    if not matching.shared:
        raise InputError("None of the file's columns has the name of a column here.")
    places, key = known_rows(project, matching)
    clashing = _clashes(project, matching, places)
    rows = np.array(sorted({row for row, _ in clashing}), np.int64)
    # Where most known runs have other results, they were made again.
    clash = clash or ("add" if len(rows) > max(2, (places != UNKNOWN).sum() / 2) else "keep")
    places[rows if clash == "add" else []] = UNKNOWN
    new = [replace(column, role="ignored", reason="chosen") for column in matching.new]
    merge = _Merge(project, matching, new, clash == "replace")
    repeated = _repeated_runs(project, matching, key, places)
    merge.fill(np.arange(len(places)), places, repeated)
    way = f", found by {key.name if key else 'their settings'}"
    said = merge.summary(way)
    if known := int((places != UNKNOWN).sum()) - merge.filled:
        said.append(f"{count_of(known, 'row')} had nothing new.")
    is_bare = ((places == UNKNOWN) & (repeated == UNKNOWN)).any()
    lacking = matching.lacking if is_bare else []
    said += [f"Not in the file, so left blank: {listing([c.name for c in lacking])}."] * bool(
        lacking
    )
    said += [f"New, and ignored for now: {listing([c.name for c in new])}."] * bool(new)
    merged = merge.finish(source, said, list(clashing.values()), clash)
    return replace(merged, unset=tuple(c for c in lacking if c in project.features))


def append_sealed(project: Project, other: Table, source: Source = UNNAMED) -> Project:
    """Rows from another file, for the final test only."""
    matching = match(other, project.table, may_guess=False)
    matching.aligned(arrays.needed_ids(project) | {c.id for c in project.columns_as("target")})
    new = [replace(column, role="ignored", reason="chosen") for column in matching.new]
    merge, unknown = _Merge(project, matching, new), np.full(len(other), UNKNOWN)
    merge.fill(np.arange(len(other)), unknown, unknown)
    merge.written = np.empty(0, np.int64)  # no note may show their results
    longer = merge.finish(source, merge.summary("")).project
    added = longer.table.row_ids[len(project.table) :].tolist()
    return replace(longer, sealed=longer.sealed.union(added))


def join_table(
    project: Project,
    matching: Matching,
    key: tuple[Column, Column],
    source: Source = UNNAMED,
    clash: Clash | None = None,
) -> Merged:
    """Each of our rows gets the cells of their row with the same `key`: their column, and ours.

    Several of our rows may share one of theirs. Several of theirs are repeats: ours is copied.
    """
    ours = defaultdict[str, list[int]](list)
    for place, name in enumerate(keys_of(key[1])):
        ours[name] += [place] if name else []
    pairs = [(row, place) for row, name in enumerate(keys_of(key[0])) for place in ours[name]]
    if not pairs:
        raise InputError(f"No {key[0].name} in the file is a {key[1].name} here.")
    rows, places = np.array(pairs).T
    is_first = np.isin(np.arange(len(rows)), np.unique(places, return_index=True)[1])
    if len(np.unique(rows[~is_first])) < (~is_first).sum():
        raise InputError(
            f"{key[1].name} repeats both here and in the file, so it does not say which rows go "
            "together. Choose a column that names each row."
        )
    kept = tuple(p for p in matching.pairs if p.theirs.name != key[0].name and p.ours is not key[1])
    matching = replace(matching, pairs=kept)
    if not (matching.shared or matching.new):
        raise InputError(f"The file has no column but {key[0].name}.")
    firsts = np.where(is_first, places, UNKNOWN)
    clashing = _clashes(project, matching, firsts, rows)
    merge = _Merge(project, matching, matching.new, clash == "replace")
    merge.fill(rows, firsts, np.where(is_first, UNKNOWN, places))
    said = merge.summary(f", found by {key[1].name}", " as repeats")
    said += [f"New columns: {listing([c.name for c in matching.new])}."] * bool(matching.new)
    if len(alone := np.setdiff1d(np.arange(len(project.table)), places)):
        numbers = listing([str(place + 1) for place in alone], 6)
        said.append(f"The file has nothing for row{'s' * (len(alone) > 1)} {numbers}.")
    if len(spare := np.setdiff1d(np.arange(len(matching.other)), rows)):
        names = listing(
            [f"“{shorten(key[0].text(row) or '(blank)', 20)}”" for row in spare.tolist()]
        )
        said.append(f"Left out, since no row here has that {key[1].name}: {names}.")
    is_look_up = 2 * len(np.unique(rows)) <= len(rows)  # of a level's properties, not of runs
    said += [] if is_look_up else merge.hold_back_readings()
    return merge.finish(
        source, said, list(clashing.values()), "replace" if clash == "replace" else "keep"
    )


def _repeated_runs(project: Project, matching: Matching, key: Column | None, places: Ints) -> Ints:
    """For a row to be added under a known key, our row that gives what the file does not."""
    if key is None or not matching.lacking:
        return np.full(len(places), UNKNOWN)
    ours = keys_of(key)
    place_of = {name: place for place, name in enumerate(ours) if name}
    found = [place_of.get(name, UNKNOWN) for name in keys_of(matching.shared[key.id])]
    return np.where(
        places == UNKNOWN, found if len(place_of) == sum(map(bool, ours)) else UNKNOWN, UNKNOWN
    )


def _clashes(
    project: Project, matching: Matching, places: Ints, rows: Ints | None = None
) -> dict[tuple[int, int], str]:
    """By their row and our column. A run that has no result yet takes corrections unasked."""
    rows = np.arange(len(places)) if rows is None else rows
    is_fixed = (places != UNKNOWN) & ~np.isin(places, waiting_rows(project))
    is_fixed &= ~np.isin(places, np.flatnonzero(project.table.is_among(project.sealed)))
    rows, places, found = rows[is_fixed], places[is_fixed], {}
    for own, theirs in matching.shared.items():
        here, there = project.table.column(own).take(places), theirs.take(rows)
        for n in np.flatnonzero(differs(here, there)).tolist():
            texts = [f"“{shorten(column.text(n), 20)}”" for column in (here, there)]
            where = f"{here.name} in row {places[n] + 1}"
            found[int(rows[n]), own] = f"{where} is {texts[0]} here and {texts[1]} in the file"
    return found


class _Merge:
    def __init__(
        self, project: Project, matching: Matching, new: Sequence[Column], replaces: bool = False
    ) -> None:
        self._project, self._matching, self._replaces = project, matching, replaces
        table, names = project.table, {column.name for column in project.table.columns}
        blanks = [replace(blank_like(c, len(table)), name=free_name(c.name, names)) for c in new]
        self._table = replace(table, columns=(*table.columns, *blanks)).with_ids(taken_ids(project))
        added = self._table.columns[len(table.columns) :]
        self._theirs = matching.shared | {c.id: given for c, given in zip(added, new, strict=True)}
        self._corrected: list[str] = []
        self.filled = self.added = 0
        self.written: Ints = np.empty(0, np.int64)

    def fill(self, rows: Ints, places: Ints, copied: Ints) -> None:
        """Their `rows` go to our `places`, or else below, each starting as our row in `copied`."""
        project, count, is_new = self._project, len(self._table), places == UNKNOWN
        self.added = int(is_new.sum())
        table = grown(replace(project, table=self._table), self.added)
        places, is_changed = places.copy(), np.zeros(len(rows), bool)
        places[is_new] = count + np.arange(self.added)
        is_sealed = table.is_among(project.sealed)[places]
        is_waiting = np.isin(places, waiting_rows(project))
        origin = np.arange(len(table))
        origin[places[copied != UNKNOWN]] = copied[copied != UNKNOWN]
        columns, results = [], {column.id for column in project.modelled}
        for column in table.columns:
            column = (
                column if column.id in results or column.role == "result" else column.take(origin)
            )
            if (theirs := self._theirs.get(column.id)) is not None:
                if theirs.is_numeric != column.is_numeric:
                    column = blank_like(theirs, len(table))
                here, there = column.take(places), theirs.take(rows)
                is_other = differs(here, there) & ~is_sealed
                self._corrected += [
                    f"{column.name} in row {places[n] + 1} ({there.text(n)} for {here.text(n)})"
                    for n in np.flatnonzero(is_other & is_waiting).tolist()
                ]
                is_taken = is_open(here) & (~is_open(there) | is_new)
                is_taken |= is_other & (is_waiting | is_new | self._replaces)
                is_changed |= is_taken
                source = np.arange(len(table))
                source[places[is_taken]] = len(table) + rows[is_taken]
                column = replace(joined(column, theirs).take(source), unit=theirs.unit)
            columns.append(column)
        self._table = Table(tuple(columns), table.row_ids)
        self.filled = int((is_changed & ~is_new).sum())
        self.written = np.sort(places[is_changed & ~is_sealed])

    def hold_back_readings(self) -> list[str]:
        """New columns that may be results are taken for results. Gives the note on that."""
        if (shown := self._project.shown) is None:
            return []
        new = self._table.index_of_id.keys() - self._project.table.index_of_id.keys()
        readings = joined_readings(with_table(self._project, self._table).table.columns, new)
        self._table = self._table.with_columns(
            *(replace(column, role="result", reason="joined", other=shown) for column in readings)
        )
        return [
            f"Taken as measured, so not used to predict: {listing([c.name for c in readings])}. "
            "Make one a feature only if you know it before a run."
        ] * bool(readings)

    def summary(self, way: str, what: str = "") -> list[str]:
        count, parts = len(self._table), []
        if self.filled:
            parts.append(f"Filled in {count_of(self.filled, 'row')}{way}.")
        if self.added:
            span = f"{count - self.added + 1} to {count}" if self.added > 1 else f"{count}"
            parts.append(f"Added {count_of(self.added, 'row')}{what}: {span}.")
        if self._corrected:
            parts.append(f"Took the file's correction of {listing(self._corrected)}.")
        return parts

    def finish(
        self, source: Source, said: list[str], clashes: Sequence[str] = (), clash: Clash = "keep"
    ) -> Merged:
        done = {
            "keep": "The cells here were kept",
            "replace": "The file's cells were taken",
            "add": "The file's rows were added as repeats",
        }
        if clashes:
            said = [*said, f"{done[clash]} where the two differ: {listing(clashes, 3)}."]
        written = (self._table.column(own).take(self.written) for own in self._theirs)
        odd = odd_notes(written, self.written + 1)
        notes = (*(said or ["Nothing is new."]), *self._matching.notes, *source.notes, *odd)
        project = with_table(self._project, self._table, notes)
        if source.name:
            project = replace(project, merged=(*project.merged, replace(source, notes=notes)))
        return Merged(project, notes, self.filled, self.added, tuple(clashes), clash)
