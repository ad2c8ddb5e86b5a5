"""Take in another table: its results fill in our runs, and its other rows or columns are added."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from engine.base import Bools, InputError, Ints
from engine.base.phrases import count_of, listing, shorten
from engine.edits.by_name import (
    Filling,
    about_namesakes,
    brings_values_only,
    filling,
    join_keys,
    names_in,
)
from engine.edits.doubts import Answers, MatchDoubt, answered, doubts_about
from engine.edits.known_rows import FileRows
from engine.edits.points import joining_points
from engine.edits.rows import grown
from engine.edits.run_sheet import IncomingSheet
from engine.edits.settle import free_name, taken_ids, with_table
from engine.edits.three_way import (
    CellMerge,
    cells_at,
    differs,
    places_in,
    written,
)
from engine.project.exchange import BroughtColumn, Exchange, FileRecord
from engine.project.history.cell_changes import RowMatch, cell_changes
from engine.project.journal import CellChange
from engine.project.project import Project, Source
from engine.project.roles.measured import joined_readings
from engine.project.runs import last_finished_id, waiting_rows
from engine.project.sealing import beside_sealed, hidden_ids, without_sealed
from engine.study import arrays
from engine.table.alignment import ABSENT, label_keys, rows_by_key, texts_of
from engine.table.cells.columns import odd_notes
from engine.table.cells.states import State
from engine.table.fingerprints import BLANK
from engine.table.matching import Matching, blank_like, match
from engine.table.table import Column, Table

Clash = Literal["keep", "replace", "add"]  # for a cell that both tables hold, each in its own way
UNNAMED = Source("")
TOLERANCE = 1e-5  # within which two numbers agree: a sheet may have cut them to six digits
_FUTURE_TENSE = {
    "Added": "Will add",
    "Filled": "Will fill",
    "Took": "Will take",
    "Kept": "Will keep",
}
_CLASH_NOTES = {
    "keep": "The cells here were kept",
    "replace": "The file's cells were taken",
    "add": "The file's rows were added as repeats",
}


@dataclass(frozen=True)
class Merged:
    project: Project
    notes: tuple[str, ...]
    filled: int  # rows of ours that got a value
    added: int  # rows
    clashes: tuple[str, ...] = ()
    clash: Clash = "keep"  # what was done about them
    unset: tuple[Column, ...] = ()  # features that the added rows leave blank
    doubts: tuple[MatchDoubt, ...] = ()  # each needs an answer before this is accepted
    cautions: tuple[str, ...] = ()  # those of the notes that must not be missed

    @property
    def preview(self) -> list[str]:
        """The notes, for a merge that is not accepted yet."""
        parts = (note.partition(" ") for note in self.notes)
        return [_FUTURE_TENSE.get(verb, verb) + space + rest for verb, space, rest in parts]


def append_rows(
    project: Project,
    matching: Matching,
    source: Source = UNNAMED,
    clash: Clash | None = None,
    *,
    sheet: IncomingSheet | None = None,
    answers: Answers | None = None,
    all_new: bool = False,
) -> Merged:
    """Columns that only the other table has are added, as ignored. `source.notes` name no rows.

    `matching` is of the `sheet`'s table, if it is one. With `all_new`, no row is looked for here.
    """
    if not matching.shared:
        raise InputError("None of the file's columns has the name of a column here.")
    values = None if all_new else _values_by_name(project, matching, sheet)
    if values:
        matching = values.matching
    new = _added_columns(project, matching)
    file = _file_rows(project, matching, new, sheet)
    if values:
        file.take_named(values.key, values.places)
    elif not all_new:
        file.find_appended()
    doubts = doubts_about(file.project, file.theirs.values(), file.ids, file.partners)
    places = answered(file.matcher.places, doubts, answers or {})
    merge = _FileMerge(file, np.arange(len(places)), places, clash == "replace")
    clashes, clashing = merge.cells.conflicts, merge.rows[merge.clashing.any(axis=1)]
    clash = clash or _likely_clash(len(clashing), int((places != ABSENT).sum()))
    originals = _originals(file, len(places))
    if clash == "add" and len(clashing):
        originals[clashing] = places[clashing]
        places[clashing] = ABSENT
        merge = _FileMerge(file, np.arange(len(places)), places)
    merge.write(originals)
    said = merge.summary(f", found by {file.way}")
    said += merge.about_unchanged()
    has_new_runs = not values and (originals[merge.rows[merge.is_new]] == ABSENT).any()
    lacking = matching.lacking if has_new_runs else []
    points = joining_points(project, merge.project.table)
    said += [*(values.notes if values else ()), *_about_columns(matching, lacking, new, points)]
    cautions = about_namesakes(project, merge.project)
    merged = merge.finish(project, matching, source, [*cautions, *said], clashes, clash)
    unset = tuple(column for column in lacking if column in project.features)
    return replace(merged, unset=unset, doubts=doubts, cautions=tuple(cautions))


def _values_by_name(
    project: Project, matching: Matching, sheet: IncomingSheet | None
) -> Filling | None:
    """Where the file's values go, if it only names samples and gives their results."""
    if (sheet and sheet.has_codes) or not brings_values_only(project, matching):
        return None
    return filling(project, matching)


def _likely_clash(clashing_rows: int, known_rows: int) -> Clash:
    """Where most known runs have other results, they may have been made again. Callers ask."""
    return "add" if clashing_rows > max(2, known_rows / 2) else "keep"


def _originals(file: FileRows, rows: int) -> Ints:
    """Per row of the file: the place of our row with the same key, or ABSENT."""
    if not file.key:
        return np.full(rows, ABSENT)
    return _first_with_label(*label_keys(file.key, file.theirs[file.key.id]))


def _added_columns(project: Project, matching: Matching) -> list[Column]:
    """Those that only the file has. One that names its samples goes on naming them."""
    names = names_in(project, matching)
    return [
        replace(c, role="label" if names and c.name == names.name else "ignored", reason="chosen")
        for c in matching.new
    ]


def _about_columns(
    matching: Matching, lacking: Sequence[Column], new: Sequence[Column], points: list[str]
) -> list[str]:
    labels = [column.name for column in new if column.role == "label"]
    used = {*labels, *points}
    kinds = {
        "Not in the file, so left blank": matching.ours.names_of(c.id for c in lacking),
        "New, for the samples' names": labels,
        "New points of a curve": points,
        "New, and ignored for now": [name for name in matching.new_names if name not in used],
    }
    return [f"{kind}: {listing(names)}." for kind, names in kinds.items() if names]


def append_sealed(project: Project, other: Table, source: Source = UNNAMED) -> Project:
    """Rows from another file, for the final test only. Those it gave before are not doubled."""
    matching = match(IncomingSheet.of(other).table, project.table, may_guess=False)
    matching.aligned(arrays.needed_ids(project) | {c.id for c in project.columns_as("target")})
    new = [replace(column, role="ignored", reason="chosen") for column in matching.new]
    file = _file_rows(project, matching, new)
    file.take_files_again()
    merge = _FileMerge(file, np.arange(len(other)), file.matcher.places)
    merge.write(np.full(len(other), ABSENT), seals=True)
    return merge.finish(project, matching, source, merge.summary("")).project


def join_table(
    project: Project,
    matching: Matching,
    key: tuple[Column, Column],
    source: Source = UNNAMED,
    clash: Clash | None = None,
    *,
    sheet: IncomingSheet | None = None,
) -> Merged:
    """Each of our rows gets the cells of their row with the same `key`: their column, and ours.

    Several of our rows may share one of theirs. Several of theirs are repeats: ours is copied,
    with its results if they are only further scans.
    """
    ours, theirs, on_scans = join_keys(project, matching, key)
    originals = _first_with_label(ours, theirs)
    if (originals == ABSENT).all():
        raise InputError(f"No {key[0].name} in the file is a {key[1].name} here.")
    matching = _without_key(matching, key)
    # Scans that have names of their own keep them, so their sample's name is no cell to compare.
    has_own_names = len(set(texts_of(key[1]))) > len(set(ours))
    their_key = None if has_own_names else cells_at(key[1], originals)
    file = _file_rows(project, matching, matching.new, sheet, their_key)
    rows, places = np.array(file.find_joined(ours, theirs, key[1].name)).T
    if hidden_ids(project) & matching.shared.keys():
        is_open = ~np.isin(places, list(beside_sealed(project, rows_by_key(ours).values())))
        rows, places = rows[is_open], places[is_open]
    merge = _FileMerge(file, rows, places, clash == "replace")
    are_scans = _holds_spectra_only(matching)
    merge.write(originals, shares_results=are_scans)
    merge.note_added_as_readings()
    said = merge.summary(f", found by {key[1].name}", " as scans" if are_scans else " as repeats")
    said += [*on_scans, *_new_columns(matching)]
    said += _about_unmatched(len(project.table), places, key, originals)
    is_look_up = 2 * len(np.unique(rows)) <= len(rows)  # of a level's properties, not of runs
    if not is_look_up:
        said += merge.hold_back_readings(project)
    done: Clash = "replace" if clash == "replace" else "keep"
    return merge.finish(project, matching, source, said, merge.cells.conflicts, done)


def _without_key(matching: Matching, key: tuple[Column, Column]) -> Matching:
    theirs, ours = key
    kept = tuple(p for p in matching.pairs if p.theirs.name != theirs.name and p.ours is not ours)
    matching = replace(matching, pairs=kept)
    if not (matching.shared or matching.new):
        raise InputError(f"The file has no column but {theirs.name}.")
    return matching


def _about_unmatched(
    our_rows: int, places: Ints, key: tuple[Column, Column], originals: Ints
) -> Iterator[str]:
    """Notes on our rows that a join gave nothing, and on the file's rows that went nowhere."""
    theirs, ours = key
    if len(alone := np.setdiff1d(np.arange(our_rows), places)):
        numbers = listing([str(place + 1) for place in alone], 6)
        yield f"The file has nothing for {'rows' if len(alone) > 1 else 'row'} {numbers}."
    if spare := np.flatnonzero(originals == ABSENT).tolist():
        names = listing([f"“{shorten(theirs.text(row) or '(blank)', 20)}”" for row in spare])
        yield f"Left out, since no row here has that {ours.name}: {names}."


def join_in_order(
    project: Project,
    matching: Matching,
    source: Source = UNNAMED,
    clash: Clash | None = None,
    *,
    sheet: IncomingSheet | None = None,
) -> Merged:
    """Our first row gets the cells of their first, and so on, as for separate X and Y files."""
    if len(matching.other) != len(project.table):
        raise InputError(
            f"The file has {count_of(len(matching.other), 'row')} and the table has "
            f"{len(project.table):,}, so their order does not say which go together."
        )
    rows = np.arange(len(project.table))
    file = _file_rows(project, matching, matching.new, sheet)
    merge = _FileMerge(file, rows, rows, clash == "replace")
    merge.write(rows)
    merge.note_added_as_readings()
    said = [*merge.summary(", paired by their order"), *_new_columns(matching)]
    said += merge.hold_back_readings(project)
    done: Clash = "replace" if clash == "replace" else "keep"
    return merge.finish(project, matching, source, said, merge.cells.conflicts, done)


def _holds_spectra_only(matching: Matching) -> bool:
    """But for texts, such as the files' names and titles."""
    channels = {column.name for one in matching.spectra for column in one.columns}
    numbers = {pair.theirs.name for pair in matching.pairs if pair.theirs.is_numeric}
    return bool(channels) and numbers <= channels


def _new_columns(matching: Matching) -> list[str]:
    names = matching.new_names
    return [f"New columns: {listing(names)}."] if names else []


def _file_rows(
    project: Project,
    matching: Matching,
    new: Sequence[Column],
    sheet: IncomingSheet | None = None,
    key: Column | None = None,
) -> FileRows:
    """Against the table with a blank column for each of the file's `new` ones."""
    sheet = sheet or IncomingSheet(matching.other)
    sheet.check_owner(project)
    matching.check()
    table, names = project.table, {column.name for column in project.table.columns}
    blanks = []
    for column in new:
        names.add(name := free_name(column.name, names))
        blanks.append(replace(blank_like(column, len(table)), name=name))
    wider = replace(table, columns=(*table.columns, *blanks)).with_ids(taken_ids(project))
    theirs = matching.shared | ({key.id: key} if key else {})
    for own, given in zip(wider.columns[len(table.columns) :], new, strict=True):
        theirs[own.id] = replace(own, values=given.values, odd=given.odd)
    # An empty column of ours takes the kind and the unit of whatever comes.
    retyped = [
        blank_like(column, len(table))
        for column in theirs.values()
        if column.is_numeric != wider.column(column.id).is_numeric
    ]
    widened = replace(project, table=wider.with_columns(*retyped))
    return FileRows(widened, theirs, sheet)


def _first_with_label(ours: list[str], theirs: list[str]) -> Ints:
    """For each of their rows, the run here that it would be a repeat of."""
    rows = rows_by_key(ours)
    return np.array([rows.get(key, [ABSENT])[0] for key in theirs], np.int64)


def _without_remarks(column: Column) -> Column:
    """An export or a sheet gives “~87” as 87, which is no other reading."""
    if column.odd is None:
        return column
    return replace(column, odd=np.where(column.has_remark, "", column.odd))


def _is_pending(column: Column) -> Bools:
    return np.asarray(column.states.state == State.PENDING)


class _FileMerge:
    """Merges a file's cells into the table, and words what it did.

    The file's row `rows[i]` goes to the known row at `places[i]`, or if that is ABSENT to a new
    last row. With `replaces`, the file wins each conflict.
    """

    def __init__(self, file: FileRows, rows: Ints, places: Ints, replaces: bool = False) -> None:
        self._file, self._project, self._table = file, file.project, file.project.table
        known = file.known
        # A deleted row stays deleted, unless the file has since said more about it.
        is_deleted = places >= len(self._table)
        said = file.matcher.old[:, places[is_deleted]] == known.given[rows[is_deleted]]
        is_out = np.zeros(len(rows), bool)
        is_out[is_deleted] = (said.any(axis=0) | (known.given[rows[is_deleted]] == BLANK)).all(1)
        self._left_out = rows[is_out], places[is_out]
        self.rows, self._places = rows[~is_out], np.where(is_deleted, ABSENT, places)[~is_out]
        self.is_new = self._places == ABSENT
        self.added = int(self.is_new.sum())
        ids = np.append(self._table.row_ids, ABSENT)[self._places]
        self.cells = CellMerge(self._project, ids, lambda _: replaces)
        self._is_waiting = np.isin(self._places, waiting_rows(self._project))
        self._corrected: list[str] = []
        self._kept: list[str] = []
        self._taken: dict[int, Bools] = {}
        # (rows, their columns): the conflicts in which our cell stays.
        self.clashing = np.transpose([self._compare(column) for column in file.theirs.values()])
        self._is_changed = np.any(list(self._taken.values()), axis=0)
        self.filled = int((self._is_changed & ~self.is_new).sum())

    def _compare(self, column: Column) -> Bools:
        """Decides which of its cells are taken, and gives the conflicts that were not."""
        theirs = column.take(self.rows)
        self._taken[column.id] = self.is_new & ~(theirs.missing & (theirs.odd is None))
        if self.is_new.all():
            return np.zeros(len(self.rows), bool)
        mine = cells_at(self._table.column(column.id), self._places)
        is_other = differs(_without_remarks(mine), _without_remarks(theirs), TOLERANCE)
        is_other &= ~_is_pending(theirs) & ~self.is_new
        if not column.is_numeric and is_other.any():
            is_other &= np.not_equal(*label_keys(mine, theirs))
        is_stale, is_rounded, is_planned, is_as_printed = self._against_the_base(column.id)
        for n in np.flatnonzero(is_other & is_planned & ~_is_pending(mine)).tolist():
            is_planned[n] = not self._file.was_corrected(self._places[n], column.id)
        is_unedited = is_planned | is_as_printed | _is_pending(mine)
        is_news = is_other & ~is_stale & (is_unedited | ~is_rounded)
        taken = self.cells.taken(mine, theirs, is_news, is_unedited)
        for n in np.flatnonzero(is_news & is_unedited & ~_is_pending(mine)).tolist():
            where = self.cells.where(mine, n)
            if self.cells.is_quoted(mine, n):
                where += f" ({theirs.text(n)} for {mine.text(n)})"
            self._corrected.append(where)
        self._kept += [
            self.cells.where(mine, n) for n in np.flatnonzero(is_other & is_stale).tolist()
        ]
        self._taken[column.id] |= taken
        return np.asarray(is_news & ~taken)

    def _against_the_base(self, own: int) -> tuple[Bools, Bools, Bools, Bools]:
        """Four tests of each row's cell in this column, against what was last read or printed.

        The file's cell is as an earlier file or the sheet had it. The file's cell is ours, rounded.
        Ours is still as planned. Ours is still as printed. Only the last two are replaced unasked.
        """
        file, known = self._file, self._file.known
        if own not in known.columns:
            nowhere = np.zeros(len(self.rows), bool)
            return nowhere, nowhere, self._is_waiting.copy(), nowhere
        n = known.columns.index(own)
        given, now = known.given[self.rows, n], known.now[:, self._places, n]
        said, printed = file.said[self._places, n], file.printed[self._places, n]
        is_planned = self._is_waiting & (printed == BLANK) & ((said == BLANK) | (said == now[0]))
        is_stale = (given == said) | (given == printed)
        return is_stale, (given == now).any(axis=0), is_planned, printed == now[0]

    def write(self, originals: Ints, seals: bool = False, shares_results: bool = False) -> None:
        """A new row starts as a copy of the one it repeats, in `originals`.

        Its results are left blank, unless it `shares_results`, as another scan does.
        """
        project, count = self._project, len(self._table)
        table = grown(project, self.added)
        self._places[self.is_new] = count + np.arange(self.added)
        origin, repeated = np.arange(len(table)), originals[self.rows[self.is_new]]
        origin[count:] = np.where(repeated == ABSENT, origin[count:], repeated)
        columns, results = [], {column.id for column in project.modelled}
        for column in table.columns:
            if shares_results or (column.id not in results and column.role != "result"):
                column = column.take(origin)
            if (theirs := self._file.theirs.get(column.id)) is not None:
                taken = self._taken[column.id]
                column = written(column, self._places[taken], theirs.take(self.rows[taken]))
                column = replace(column, unit=theirs.unit)
            columns.append(column)
        self._table = replace(table, columns=tuple(columns))
        # A repeat of a sealed run would give its result away.
        is_sealed = table.is_among(project.sealed)[origin]
        is_sealed[self._places] |= seals
        self._project = replace(project, sealed=frozenset(table.row_ids[is_sealed].tolist()))

    @property
    def project(self) -> Project:
        """With the table as it is written so far."""
        return replace(self._project, table=self._table)

    def note_added_as_readings(self) -> None:
        """They lack the run's other results, but nobody is to make them."""
        exchange, added = self._project.exchange, self._table.row_ids[self._places[self.is_new]]
        exchange = replace(exchange, readings=exchange.readings.union(added.tolist()))
        self._project = replace(self._project, exchange=exchange)

    def hold_back_readings(self, before: Project) -> list[str]:
        """New columns that may be results are taken for results. Gives the note on that."""
        new = self._table.index_of_id.keys() - before.table.index_of_id.keys()
        if before.shown is None or not new:
            return []
        readings = joined_readings(with_table(before, self._table).table, new)
        if not readings:
            return []
        self._table = self._table.with_columns(
            *(replace(c, role="result", reason="joined", other=before.shown) for c in readings)
        )
        return [
            f"Taken as measured, so not used to predict: {listing([c.name for c in readings])}. "
            "Make one a feature only if you know it before a run."
        ]

    def summary(self, way: str, what: str = "") -> list[str]:
        count, parts = len(self._table), []
        if self.filled:
            parts.append(f"Filled in {count_of(self.filled, 'row')}{way}.")
        if self.added:
            span = f"{count - self.added + 1} to {count}" if self.added > 1 else f"{count}"
            parts.append(f"Added {count_of(self.added, 'row')}{what}: {span}.")
        if self._corrected:
            parts.append(
                f"Took the file's correction of {listing(list(dict.fromkeys(self._corrected)))}."
            )
        if self._kept:
            parts.append(f"Kept your correction of {listing(list(dict.fromkeys(self._kept)))}.")
        if left_out := len(self._left_out[0]):
            parts.append(f"Left out {count_of(left_out, 'row')} that you had deleted here.")
        return parts

    def about_unchanged(self) -> list[str]:
        count = int((~(self._is_changed | self.is_new | self.clashing.any(axis=1))).sum())
        return [f"{count_of(count, 'row')} had nothing new."] if count else []

    def _exchange(self, before: Project) -> Exchange:
        exchange = self._project.exchange.with_file(self._record())
        new = sorted(self._table.index_of_id.keys() - before.table.index_of_id.keys())
        last = last_finished_id(before)
        return replace(
            exchange, brought=(*exchange.brought, *(BroughtColumn(own, last) for own in new))
        )

    def _record(self) -> FileRecord:
        """A conflict keeps its earlier base, so that it is still one when the file comes again."""
        file, known = self._file, self._file.known
        prints = known.given[self.rows]
        is_unsettled = self.clashing[
            :, places_in(np.array([*file.theirs]), np.array(known.columns))
        ]
        rows, columns = np.nonzero(is_unsettled)
        prints[rows, columns] = file.said[self._places[rows], columns]
        rows, places = self._left_out
        was_read = file.said[places].any(axis=1)  # a row that was only printed may have no id here
        ids = [*self._table.row_ids[self._places].tolist(), *known.ids[places[was_read]].tolist()]
        return FileRecord.of(
            ids, known.columns, np.concatenate([prints, known.given[rows[was_read]]])
        )

    def _kept_cells(self) -> tuple[CellChange, ...]:
        """The conflicts in which our cell stayed, as changes from the file's cell to ours."""
        table, columns = self._table, []
        for theirs, is_kept in zip(self._file.theirs.values(), self.clashing.T, strict=True):
            if is_kept.any():
                cells = theirs.take(self.rows[is_kept])
                columns.append(written(table.column(theirs.id), self._places[is_kept], cells))
        rows = RowMatch.between(table, table)
        return tuple(cell_changes(table.with_columns(*columns), table, rows))

    def finish(
        self,
        before: Project,
        matching: Matching,
        source: Source,
        said: list[str],
        clashes: Sequence[str] = (),
        clash: Clash = "keep",
    ) -> Merged:
        if clashes:
            said = [*said, f"{_CLASH_NOTES[clash]} where the two differ: {listing(clashes, 3)}."]
        project = replace(before, sealed=self._project.sealed)
        notes = (*(said or ["Nothing is new."]), *self._notes_on_cells(project, matching, source))
        has_new_columns = len(self._table.columns) > len(before.table.columns)
        is_news = bool(self._is_changed.any() or self.added or has_new_columns)
        if is_news:
            project = with_table(project, self._table, notes)
        else:
            project = replace(project, source=replace(project.source, notes=notes))
        # A file that only lost its conflicts is on record too, but once.
        is_again = any(source.sha256 == earlier.sha256 for earlier in before.merged)
        if source.name and (is_news or (self.clashing.any() and not is_again)):
            merged = (*before.merged, replace(source, notes=notes))
            project = replace(project, merged=merged, kept_cells=self._kept_cells())
        project = replace(project, exchange=self._exchange(before))
        return Merged(project, notes, self.filled, self.added, tuple(clashes), clash)

    def _notes_on_cells(self, project: Project, matching: Matching, source: Source) -> list[str]:
        """They quote cells, but none of a row that is sealed, or that may be a sealed one."""
        is_sealed = self._table.is_among(project.sealed)[self._places]
        is_sealed |= self._file.may_be(project.sealed)[self.rows]
        on_reading = [*matching.notes, *source.notes]
        if is_sealed.any():
            hidden = [p for p in matching.pairs if p.ours and p.ours.id in hidden_ids(project)]
            names = [column.name for p in hidden for column in (p.theirs, p.ours) if column]
            on_reading = without_sealed(on_reading, names)
        shown = np.sort(self._places[self._is_changed & ~is_sealed])
        cells = (self._table.column(own).take(shown) for own in self._file.theirs)
        return [*on_reading, *odd_notes(cells, shown + 1)]
