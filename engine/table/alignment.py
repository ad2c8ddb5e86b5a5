"""The one matcher of rows: which row of a file is which row that is known already."""

from collections import defaultdict, deque

import numpy as np

from engine.base import Bools, Ints
from engine.table.cells import labels
from engine.table.fingerprints import BLANK, Prints, row_digests
from engine.table.names import level_key
from engine.table.table import Column

ABSENT = -1  # the place of a row that the other side lacks
MOST_COMPARED = 50  # columns; so many tell any rows apart
MOST_CANDIDATES = 5  # for one row, by likeness

Pairs = dict[int, int]  # new row to old row
Partners = dict[int, list[int]]  # a new row in doubt, to itself and the rivals for its old row


def texts_of(column: Column) -> list[str]:
    return [column.text(row) for row in range(len(column.values))]


def label_key(text: str) -> str:
    """Equal for labels that name one thing: S-01 and s1."""
    return text if text.isdecimal() and text[0] != "0" else level_key(labels.key(text))


def label_keys(ours: Column, theirs: Column) -> tuple[list[str], list[str]]:
    """For each side, texts that are equal where the cells name one row. A blank is ""."""
    own, given = texts_of(ours), texts_of(theirs)
    if set(given) <= set(own):
        return own, given
    keys = {text: label_key(text) for text in {*own, *given}}
    # Where that would run two labels of one side together, their differences are meant.
    if any(len({keys[text] for text in side}) < len(set(side)) for side in (own, given)):
        return own, given
    return [keys[text] for text in own], [keys[text] for text in given]


def rows_by_key(keys: list[str]) -> dict[str, list[int]]:
    rows: dict[str, list[int]] = {}
    for row, key in enumerate(keys):
        if key:
            rows.setdefault(key, []).append(row)
    return rows


def identical(old: Prints, new: Prints, old_rows: Ints, new_rows: Ints) -> Pairs:
    """Among these rows, one to one and in order."""
    waiting = defaultdict[int, deque[int]](deque)
    for row, digest in zip(old_rows.tolist(), row_digests(old[old_rows]).tolist(), strict=True):
        waiting[digest].append(row)
    given = zip(new_rows.tolist(), row_digests(new[new_rows]).tolist(), strict=True)
    return {row: waiting[digest].popleft() for row, digest in given if waiting.get(digest)}


class RowMatcher:
    """Pairs rows one to one. Each `by_` method proposes pairs among the rows that are left.

    `old` is (versions, rows, columns): a known row may come back as it is now, as it was read or
    printed, or rounded. `new` is (rows, columns). An `among` is a mask of the old rows.
    """

    def __init__(self, old: Prints, new: Prints) -> None:
        self.old, self.new = old, new
        self.places = np.full(len(new), ABSENT)  # per new row, its old row
        self.is_unsure = np.zeros(len(new), bool)
        self.is_free = np.ones(old.shape[1], bool)  # per old row

    @property
    def unpaired(self) -> Ints:
        return np.flatnonzero(self.places == ABSENT)

    def ids_from(self, old_ids: Ints) -> Ints:
        """Per new row: the id of its old row, or ABSENT."""
        return np.asarray(np.append(old_ids, ABSENT)[self.places])

    def is_paired_with(self, among: Bools) -> Bools:
        """Per new row: whether its old row is one of these."""
        return np.asarray(np.append(among, False)[self.places])

    def take(self, pairs: Pairs, is_unsure: Bools | bool = False) -> None:
        self.places[list(pairs)] = list(pairs.values())
        self.is_unsure[list(pairs)] = is_unsure
        self.is_free[list(pairs.values())] = False

    def release(self, rows: Bools) -> None:
        """Undo the pairs of these new rows."""
        self.is_free[self.places[rows]] = True
        self.places[rows], self.is_unsure[rows] = ABSENT, False

    def agreement(self, pairs: Pairs) -> Bools:
        """(pairs, columns): whether the new cell is some version of the old one."""
        return np.asarray((self.old[:, list(pairs.values())] == self.new[list(pairs)]).any(axis=0))

    def by_identity(self, among: Bools, columns: Bools | slice = slice(None)) -> Pairs:
        """Rows that are equal in these columns."""
        pairs: Pairs = {}
        for version in self.old:
            old_rows = np.setdiff1d(np.flatnonzero(among & self.is_free), list(pairs.values()))
            new_rows = np.setdiff1d(self.unpaired, list(pairs))
            pairs |= identical(version[:, columns], self.new[:, columns], old_rows, new_rows)
        return pairs

    def by_label(self, among: Bools, ours: list[str], theirs: list[str]) -> Pairs:
        """Where one old row has the label. Of several new rows, it takes the most alike."""
        old_rows = defaultdict[str, list[int]](list)
        for row in np.flatnonzero(among & self.is_free).tolist():
            old_rows[ours[row]].append(row)
        named = {
            row: old_rows[theirs[row]][0]
            for row in self.unpaired.tolist()
            if theirs[row] and len(old_rows[theirs[row]]) == 1
        }
        rows, firsts = list(named), dict[int, int]()
        for n in np.argsort(-self.agreement(named).sum(axis=1), kind="stable").tolist():
            firsts.setdefault(named[rows[n]], rows[n])
        return {new: old for old, new in firsts.items()}

    def by_filling(self, among: Bools) -> Pairs:
        """Rows that differ only where one has a blank, in order."""
        old_rows, new_rows = np.flatnonzero(among & self.is_free), self.unpaired
        if not (len(old_rows) and len(new_rows)):
            return {}
        old = self.old[:, old_rows]
        # Only rows that are equal in the full and unchanging columns need be compared.
        is_full = (old != BLANK).all(axis=(0, 1)) & (self.new[new_rows] != BLANK).all(axis=0)
        is_full &= (old == old[0]).all(axis=(0, 1))
        buckets = defaultdict[int, list[int]](list)
        for row, digest in zip(old_rows, row_digests(old[0][:, is_full]).tolist(), strict=True):
            buckets[digest].append(int(row))
        pairs: Pairs = {}
        digests = row_digests(self.new[new_rows][:, is_full]).tolist()
        for row, digest in zip(new_rows.tolist(), digests, strict=True):
            if bucket := buckets.get(digest):
                fits = self._fits(bucket, self.new[row])
                if len(fits):
                    pairs[row] = bucket.pop(fits[0])
        return pairs

    def _fits(self, old_rows: list[int], cells: Prints) -> Ints:
        """Those of `old_rows` that agree in half their filled cells, and contradict none."""
        old = self.old[:, old_rows][:, :, cells != BLANK]
        agrees = (old == cells[cells != BLANK]).any(axis=0)
        is_open = (old == BLANK).any(axis=0)
        filled = (self.old[0, old_rows] != BLANK).sum(axis=1)
        is_enough = 2 * agrees.sum(axis=1) >= np.maximum(filled, 1)
        return np.flatnonzero((agrees | is_open).all(axis=1) & is_enough)

    def by_likeness(self, among: Bools, least: float) -> Pairs:
        """The most alike first.

        Two rows must agree in some cell, and in the share `least` of the old one's filled cells.
        """
        old_rows, new_rows = np.flatnonzero(among & self.is_free), self.unpaired
        if not (len(old_rows) and len(new_rows)):
            return {}
        likeness = _LikenessIndex(self.new, new_rows)
        candidates: list[tuple[float, int, int, int]] = []
        for row in old_rows.tolist():
            needed = least * np.count_nonzero(self.old[0, row])
            for score, new in likeness.ranked(self.old[:, row], row, needed):
                candidates.append((-score, abs(new - row), new, row))
        pairs, taken = dict[int, int](), set[int]()
        for *_, new, old in sorted(candidates):
            if new not in pairs and old not in taken:
                pairs[new] = old
                taken.add(old)
        return pairs

    def partners(self, is_asked: Bools) -> Partners:
        """For these new rows: each, then the rows not surely paired that are nearly as alike."""
        asked = {new: int(self.places[new]) for new in np.flatnonzero(is_asked).tolist()}
        if not asked:
            return {}
        likeness = _LikenessIndex(
            self.new, np.flatnonzero((self.places == ABSENT) | self.is_unsure)
        )
        agreeing = (self.agreement(asked) & (self.new[list(asked)] != BLANK)).sum(axis=1)
        found: Partners = {}
        for (new, old), count in zip(asked.items(), agreeing.tolist(), strict=True):
            others = (row for _, row in likeness.ranked(self.old[:, old], old, count - 1))
            found[new] = list(dict.fromkeys([new, *others]))
        return found


class _LikenessIndex:
    """Ranks some new rows by their likeness to an old one. Rare values count for more."""

    def __init__(self, new: Prints, rows: Ints) -> None:
        self._rows = rows
        self._sharing = [_rows_by_print(column) for column in new[rows].T]

    def ranked(self, versions: Prints, place: int, needed: float) -> list[tuple[float, int]]:
        """The best scores and their rows, of those that agree in some cell, and in `needed`."""
        counts, scores = np.zeros(len(self._rows), np.int64), np.zeros(len(self._rows))
        for cells, rows_of in zip(versions.T.tolist(), self._sharing, strict=True):
            for rows in (rows_of[cell] for cell in set(cells) if cell in rows_of):
                counts[rows] += 1
                scores[rows] += np.log1p(len(self._rows) / len(rows))
        fits = np.flatnonzero(counts >= max(needed, 1))
        distances = np.abs(self._rows[fits] - place)
        best = fits[np.lexsort([distances, -scores[fits]])[:MOST_CANDIDATES]]
        return list(zip(scores[best].tolist(), self._rows[best].tolist(), strict=True))


def _rows_by_print(column: Prints) -> dict[int, Ints]:
    order = np.argsort(column, kind="stable")
    prints, starts = np.unique(column[order], return_index=True)
    groups = zip(prints.tolist(), np.split(order, starts[1:]), strict=True)
    return {cell: rows for cell, rows in groups if cell != BLANK}
