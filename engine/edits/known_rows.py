"""Which rows of an appended or joined file are rows that the project knows."""

from collections.abc import Mapping
from functools import cached_property
from itertools import product

import numpy as np

from engine.base import Bools, InputError, Ints
from engine.edits.by_name import JUDGED_COLUMNS, MOSTLY_KNOWN, known_share
from engine.edits.run_sheet import IncomingSheet
from engine.edits.three_way import KnownRows, cells_at, places_in
from engine.project.history.edited import EditedCells
from engine.project.project import Project
from engine.project.runs import unfinished_rows, waiting_rows
from engine.table.alignment import (
    ABSENT,
    Pairs,
    Partners,
    RowMatcher,
    identical,
    label_key,
    label_keys,
    rows_by_key,
    texts_of,
)
from engine.table.fingerprints import BLANK
from engine.table.regridding import single_columns
from engine.table.table import Column, Table

MOST_KEYS = 30  # columns
MOST_BY_CHANCE = 2  # equal rows: more are the same rows again, and no repeats that happen to agree


class FileRows:
    """A file's rows, to be matched to the known ones. `theirs` are its columns, by our ids."""

    def __init__(
        self, project: Project, theirs: Mapping[int, Column], sheet: IncomingSheet
    ) -> None:
        self.project, self.theirs, self._sheet = project, theirs, sheet
        files, printed = project.exchange.files, sheet.printed
        self.known = known = KnownRows(project.table, theirs, [*files, *printed])
        self.said, self.printed = known.said(files), known.said(printed)
        self.matcher = RowMatcher(known.versions(self.said, self.printed), known.given)
        self.key: Column | None = None  # our column that named the rows
        self.way = "their settings"  # by which the rows were found
        self._settings = {c.id for c in project.features if not c.formula}
        self._is_setting = np.isin(known.columns, list(self._settings))
        self._is_waiting = self._mask(waiting_rows(project))

    @property
    def ids(self) -> Ints:
        """Per row of the file: the id of the known row that it is or may be, or ABSENT."""
        return self.matcher.ids_from(self.known.ids)

    @property
    def partners(self) -> Partners:
        return self.matcher.partners(self.matcher.is_unsure)

    def may_be(self, row_ids: frozenset[int]) -> Bools:
        """Per row of the file: it is one of these known rows, or is offered as one."""
        is_one = np.isin(self.ids, list(row_ids))
        offered = [rows for likeliest, rows in self.partners.items() if is_one[likeliest]]
        for rows in offered:
            is_one[rows] = True
        return is_one

    def find_appended(self) -> None:
        """Matches by earlier files, by label, by equal cells and by waiting settings."""
        matcher, is_printed = self.matcher, np.asarray(self.printed.any(axis=1))
        is_expected = self.take_files_again() | is_printed
        is_named = self._take_labels()
        if self._settings <= self.theirs.keys() and self._settings:
            if not is_named.any():
                is_expected |= self._take_table_again()
            is_open = self._mask(unfinished_rows(self.project))
            for among in (is_expected, self._is_waiting, is_open):
                self._take_filled(among, is_named, is_expected)
        likely = matcher.by_likeness(is_expected, least=0.5)
        matcher.take({new: old for new, old in likely.items() if not is_named[new]}, True)
        matcher.is_unsure |= np.isin(matcher.places, self._replaced_runs(is_printed))

    def take_named(self, key: Column, places: Ints) -> None:
        """The rows that were found by their names in `key`. Of the rest, some came before."""
        rows = np.flatnonzero(places != ABSENT)
        self.matcher.take(dict(zip(rows.tolist(), places[rows].tolist(), strict=True)))
        self.matcher.take(self.matcher.by_identity(self.matcher.is_free))
        self.key, self.way = key, key.name

    def find_joined(self, ours: list[str], theirs: list[str], name: str) -> list[tuple[int, int]]:
        """Pairs of their row and a known row. Of their repeats, those that are new get ABSENT."""
        known_rows, pairs = rows_by_key(ours), list[tuple[int, int]]()
        is_repeated = np.zeros(len(self.known.ids), bool)
        repeats: list[int] = []
        was_joined = np.asarray(self.said.any(axis=1))
        for key, rows in rows_by_key(theirs).items():
            places = known_rows.get(key, [])
            if len(rows) == 1:
                pairs += [(rows[0], place) for place in places]
            elif len(places) > 1 and not was_joined[places].all():
                raise InputError(
                    f"{name} repeats both here and in the file, so it does not say which rows go "
                    "together. Choose a column that names each row."
                )
            elif places:
                is_repeated[places] = True
                repeats += rows
        matcher = self.matcher
        matcher.take(matcher.by_identity(is_repeated | self.known.is_deleted))
        for row in repeats:
            free = [place for place in known_rows[theirs[row]] if matcher.is_free[place]]
            if matcher.places[row] == ABSENT and free:
                matcher.take({row: free[0]})
        return sorted(pairs + [(row, int(matcher.places[row])) for row in repeats])

    def was_corrected(self, place: int, column_id: int) -> bool:
        """Whether the history shows that this cell of the table was changed by hand."""
        return bool(self._edited.note(int(self.known.ids[place]), column_id))

    @cached_property
    def _edited(self) -> EditedCells:
        (edited := EditedCells()).follow(self.project)
        return edited

    def _mask(self, places: Ints) -> Bools:
        return np.isin(np.arange(len(self.known.ids)), places)

    def take_files_again(self) -> Bools:
        """Most rows of an earlier file are here again, unchanged. Gives all of that file's rows."""
        known, matcher = self.known, self.matcher
        needed = (self._settings | {c.id for c in self.project.modelled}) & {*known.columns}
        is_expected = np.zeros(len(known.ids), bool)
        for record in reversed(self.project.exchange.files):
            if not needed <= set(record.columns) <= set(known.columns):
                continue
            rows, given = (
                known.rows_of(record),
                known.given[:, np.isin(known.columns, record.columns)],
            )
            free = np.flatnonzero(matcher.is_free[rows])
            found = identical(record.prints, given, free, matcher.unpaired)
            if 2 * len(found) > min(len(rows), max(len(given), 2 * MOST_BY_CHANCE)):
                matcher.take({new: int(rows[old]) for new, old in found.items()})
                is_expected[rows] = True
        return is_expected

    def _take_table_again(self) -> Bools:
        """The file is largely a copy of the table. Gives the rows that it would then hold."""
        is_made = ~self._is_waiting
        found = self.matcher.by_identity(is_made)
        count = len(found) + int((self.matcher.places != ABSENT).sum())
        if count <= max(MOST_BY_CHANCE, min(is_made.sum(), len(self.known.given)) / 2):
            return np.zeros_like(is_made)
        self.matcher.take(found)
        return is_made if 2 * count > is_made.sum() else np.zeros_like(is_made)

    def _take_labels(self) -> Bools:
        """By the label column, or the sheet's codes, that fits best. Gives the rows it names."""
        matcher, every = self.matcher, np.ones(len(self.known.ids), bool)
        places = places_in(self.project.table.row_ids, self.known.ids)
        tried: list[tuple[Column | None, Pairs, list[str]]] = []
        for column in self.project.columns_as("label"):
            if column.id in self.theirs:
                ours, theirs = label_keys(cells_at(column, places), self.theirs[column.id])
                tried.append((column, self._labelled(every, ours, theirs), theirs))
        if self._sheet.has_codes:
            theirs = self._sheet.row_keys
            ours = list(map(str, self.known.ids.tolist()))
            tried.append((None, self._labelled(every, ours, theirs), theirs))
        trusted = [one for one in tried if one[0] is None or self._is_same_runs(one[1])]
        if not trusted:
            return np.zeros(len(matcher.new), bool)
        key, pairs, theirs = max(trusted, key=lambda one: matcher.agreement(one[1]).sum())
        matcher.take(pairs)
        self.key, self.way = key, key.name if key else "the sheet's codes"
        return np.array([bool(name) for name in theirs])

    def _labelled(self, every: Bools, ours: list[str], theirs: list[str]) -> Pairs:
        """Equal rows first, since a label that has been repeated no longer names one row."""
        matcher = self.matcher
        equal = matcher.by_identity(every).items()
        pairs = {new: old for new, old in equal if theirs[new] and ours[old] in ("", theirs[new])}
        rest = ["" if row in pairs else key for row, key in enumerate(theirs)]
        is_left = ~self._mask(np.array(list(pairs.values()), np.int64))
        return pairs | matcher.by_label(is_left, ours, rest)

    def _is_same_runs(self, pairs: Pairs) -> bool:
        """A colleague's file also has a run 1, but with other settings."""
        taken = np.flatnonzero(self.matcher.places != ABSENT)
        pairs = pairs | dict(zip(taken.tolist(), self.matcher.places[taken].tolist(), strict=True))
        if not (pairs and self._is_setting.any()):
            return bool(pairs)
        rows, places = list(pairs), list(pairs.values())
        is_filled = (self.known.given[rows] != BLANK) & (self.known.now[0, places] != BLANK)
        apart = (~self.matcher.agreement(pairs) & is_filled)[:, self._is_setting]
        is_corrected = self._is_waiting[places].all() and apart.mean() <= 0.5 and len(rows) < 4
        return bool(is_corrected or apart.mean() <= 0.25 or apart.any(axis=1).mean() < 0.5)

    def _take_filled(self, among: Bools, is_named: Bools, is_expected: Bools) -> None:
        """A run that has some result takes only a row that brings another."""
        known, matcher = self.known, self.matcher
        for new, old in matcher.by_filling(among).items():
            brings = ((known.given[new] != BLANK) & (known.now[0, old] == BLANK)).any()
            if not is_named[new] and (brings or is_expected[old] or self._is_waiting[old]):
                matcher.take({new: old})

    def _replaced_runs(self, is_printed: Bools) -> Ints:
        """The runs that may have been added after the printed ones were lost unsaved.

        They then have the same ids and numbers. Ids rise, so they are the last of those printed.
        """
        rows = np.flatnonzero(is_printed & ~self.known.is_deleted)
        rows = rows[np.argsort(self.known.ids[rows])]
        printed = self.printed[rows]
        is_other = (printed != self.known.now[0, rows]) & (printed != BLANK)
        is_other &= self.said[rows] == BLANK
        for row, n in zip(*np.nonzero(is_other), strict=True):
            is_other[row, n] = not self.was_corrected(rows[row], self.known.columns[n])
        changes = is_other[:, self._is_setting].sum(axis=1)
        last = np.flatnonzero(changes == 0).max(initial=-1) + 1
        is_replaced = changes[last:].max(initial=0) >= min(2, self._is_setting.sum())
        return rows[last:] if is_replaced else rows[:0]


def key_columns(table: Table) -> list[Column]:
    """The columns that could name rows: labels, dates and whole numbers."""
    whole = (c for c in single_columns(table) if c.kind != "number" or not (c.values % 1 > 0).any())
    return [column for column in whole if not column.missing.all()][:MOST_KEYS]


def likeliest_key(other: Table, project: Project) -> tuple[Column, Column] | None:
    """Their column and ours to join by. A result is never the key, however well it agrees.

    A column that a file brought agrees best with that same file, so it comes last, if it has names.
    """
    brought = {one.column for one in project.exchange.brought}
    columns = [
        column
        for column in key_columns(project.table)
        if column.role != "result" and column not in project.modelled
    ]
    own = [column for column in columns if column.id not in brought]
    later = [c for c in columns if c.id in brought and (c.role == "label" or not c.is_numeric)]
    same = _best_pair(other, project.table, own) or _best_pair(other, project.table, later)
    return same or _pair_with_scans(other, own)


def _pair_with_scans(other: Table, among: list[Column]) -> tuple[Column, Column] | None:
    """A pair of columns of which one names samples, and the other the scans of those samples."""

    def share(pair: tuple[Column, Column]) -> float:
        return max(
            known_share(texts_of(scans), texts_of(samples)) if not scans.is_numeric else 0.0
            for scans, samples in (pair, pair[::-1])
        )

    pairs = product(key_columns(other)[:JUDGED_COLUMNS], among[:JUDGED_COLUMNS])
    best = max(pairs, key=share, default=None)
    return best if best and share(best) >= MOSTLY_KNOWN else None


def _best_pair(other: Table, ours: Table, among: list[Column]) -> tuple[Column, Column] | None:
    """The two that share the most names, and that name their rows best."""
    given = key_columns(other)
    keys = {c: set(map(label_key, texts_of(c))) - {""} for c in (*given, *among)}

    def score(pair: tuple[Column, Column]) -> float:
        theirs, own = pair
        shared = len(keys[theirs] & keys[own])
        covered = shared / min(len(other), len(keys[own]), len(keys[theirs]) + theirs.missing.sum())
        telling = max(len(keys[theirs]) / len(other), len(keys[own]) / len(ours))
        named = ours.names.find(theirs.name, theirs.unit)
        # Any two columns of small numbers share some.
        is_chance = named is not None or (theirs.kind == "number" and own.role != "label")
        return float(covered * telling * (2 if named is own else 0.2 if is_chance else 1))

    pairs = [(theirs, own) for theirs in given for own in among]
    best = max(pairs, key=score, default=None)
    return best if best and score(best) > 0.25 else None
