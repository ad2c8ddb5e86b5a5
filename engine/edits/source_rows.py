"""Which rows of a source that is read again are rows that the project knows."""

from collections.abc import Mapping, Sequence

import numpy as np

from engine.base import Bools, Ints
from engine.edits.three_way import KnownRows, cells_at, compared_ids, marks_of, places_in
from engine.project.project import Project
from engine.table.alignment import ABSENT, Pairs, RowMatcher, label_keys
from engine.table.fingerprints import BLANK, row_digests, side_by_side, versions
from engine.table.renaming import overlap
from engine.table.table import Column, Table

RENUMBERED_FROM = 3  # rows that kept their cells under another's label


class SourceRows:
    """Per row of the file: the id of the row that it was, or ABSENT. `partners` has the unsure.

    A match counts as unsure only if it matters: if the row is excluded, sealed, trusted, edited or
    deleted. Any other row comes out the same whether it was corrected, or removed and added.
    """

    def __init__(
        self,
        project: Project,
        base_ids: Ints,
        read: Sequence[tuple[Column, Column]],
        is_typed: Bools,
    ) -> None:
        """`read` has each column as it was read before and now. `is_typed` is per table row."""
        self._project, self._base_ids = project, base_ids
        self._is_narrower = len(read) < len((project.as_read or project.table).columns)
        by_id = {old.id: (old, new) for old, new in read}
        with_roles = {old.id: old for old, _ in read} | {c.id: c for c in project.table.columns}
        compared = compared_ids(project.table, (with_roles[own] for own in by_id))
        read = [by_id[own] for own in compared]
        self._is_sampled = len(read) < len(by_id)
        old = np.stack([versions(*pair) for pair in read], axis=2)
        self._matcher = RowMatcher(
            old, side_by_side([new for _, new in read], len(read[0][1].values))
        )
        self._every = np.ones(len(base_ids), bool)
        self._marked = frozenset(marks_of(project))
        is_plain = ~is_typed & ~project.table.is_among(self._marked)
        matters = ~np.isin(base_ids, project.table.row_ids[is_plain])
        self._label = _label_of(project, read)
        self._match(matters, [old.id for old, _ in read])
        self.ids = self._matcher.ids_from(base_ids)
        is_asked = self._matcher.is_unsure & self._matcher.is_paired_with(matters)
        self.partners = self._matcher.partners(is_asked)

    def _match(self, matters: Bools, columns: list[int]) -> None:
        matcher, every = self._matcher, self._every
        is_partial = self._blank_recalculated_columns() or self._is_narrower
        self._take_identical(is_partial)
        is_labelled = self._label is not None and self._take_labels(self._label, columns)
        if not is_labelled:
            self._take_identical(is_partial)
        filled = matcher.by_filling(every)
        matcher.take(filled, self._has_rival(filled))
        if (matters & matcher.is_free).any():  # these have the first claim on an unsure row
            matcher.release(matcher.is_unsure & ~matcher.is_paired_with(matters))
        matcher.take(matcher.by_likeness(matters, least=0.5 if is_labelled else 0), True)
        matcher.take(matcher.by_likeness(every, least=0.5), True)
        if is_partial and len(every) == len(matcher.new) == len(matcher.unpaired):
            matcher.take({row: row for row in range(len(every))}, True)  # as by a decimal mark

    def _blank_recalculated_columns(self) -> bool:
        """If hardly a row is as it was, the columns that have changed throughout are left aside."""
        matcher = self._matcher
        sides = zip(matcher.old.transpose(2, 0, 1), matcher.new.T, strict=True)
        is_changed = np.array([overlap(old, new) < 0.5 for old, new in sides])
        fewer = min(len(self._every), len(matcher.new))
        if not is_changed.any() or 10 * len(matcher.by_identity(self._every)) > fewer:
            return False
        matcher.old[:, :, is_changed] = matcher.new[:, is_changed] = BLANK
        return True

    def _take_identical(self, is_partial: bool) -> None:
        """Equal rows may stand in for each other, unless one has gone or they differ unseen."""
        matcher = self._matcher
        pairs = matcher.by_identity(self._every & matcher.old[0].any(axis=1) | (not is_partial))
        rows = list(pairs.values())
        is_left = matcher.is_free.copy()
        is_left[rows] = False
        given = row_digests(matcher.new)
        is_unsure = np.zeros(len(pairs), bool)
        for version in matcher.old:
            is_unsure |= np.isin(given[list(pairs)], row_digests(version[is_left]))
        if is_partial:
            is_unsure |= _is_repeated(given)[list(pairs)] | (2 * len(pairs) < len(self._every))
        elif self._is_sampled:
            is_unsure |= _is_repeated(given)[list(pairs)] & np.not_equal(list(pairs), rows)
        matcher.take(pairs, is_unsure)

    def _take_labels(self, label: tuple[Column, Column], columns: list[int]) -> bool:
        """A label is a row's identity, unless the cells show that the rows were numbered anew."""
        matcher, every = self._matcher, self._every
        if not (len(matcher.unpaired) and matcher.is_free.any()):
            return True
        is_other = np.not_equal(columns, label[0].id)
        ours, theirs = label_keys(*label)
        is_distinct = ~_is_repeated(row_digests(matcher.old[0][:, is_other]))
        equal, names = matcher.by_identity(every, is_other), set(ours)
        shifted = {new: old for new, old in equal.items() if ours[old] != theirs[new] in names}
        moved = {new: old for new, old in shifted.items() if is_distinct[old]}
        is_wholesale = len(shifted) >= max(RENUMBERED_FROM, matcher.is_free.sum() / 2)
        if is_wholesale or len(moved) >= RENUMBERED_FROM:
            matcher.old[:, :, ~is_other] = matcher.new[:, ~is_other] = BLANK
            return False
        last_unchanged = matcher.places.max(initial=ABSENT)
        matcher.take(moved, True)
        pairs = matcher.by_label(every, ours, theirs)
        is_unsure = np.full(len(pairs), bool(moved))
        if label[0].kind == "number" and is_other.any():
            # The number of a row that was deleted near the end may have gone to another.
            is_unlike = matcher.agreement(pairs)[:, is_other].mean(axis=1) < 0.5
            is_unlike |= matcher.is_free[last_unchanged + 1 :].sum() > len(pairs)
            is_unsure |= is_unlike & (np.array([*pairs.values()]) > last_unchanged)
        matcher.take(pairs, is_unsure)
        return True

    def _has_rival(self, pairs: Pairs) -> Bools:
        """Whether a row that was filled in had an equal, or lost a cell."""
        old, rows = self._matcher.old[0], list(pairs.values())
        has_lost = ((self._matcher.new[list(pairs)] == BLANK) & (old[rows] != BLANK)).any(axis=1)
        return np.asarray(_is_repeated(row_digests(old))[rows] | has_lost)

    def find_added(self, table: Table, theirs: Mapping[int, Column]) -> None:
        """Rows that were typed or appended here, and have since been put in the source too."""
        files, rows = self._project.exchange.files, np.flatnonzero(self.ids == ABSENT)
        if not len(rows) or (not files and np.isin(table.row_ids, self._base_ids).all()):
            return
        theirs = {own: column.take(rows) for own, column in theirs.items()}
        known = KnownRows(table, theirs, files)
        matcher = RowMatcher(known.versions(known.said(files)), known.given)
        among = ~np.isin(known.ids, self._base_ids)
        matcher.take(matcher.by_identity(among))
        is_marked = np.isin(known.ids, list(self._marked))
        if self._label and (own := self._label[0].id) in theirs:
            ours = cells_at(table.column(own), places_in(table.row_ids, known.ids))
            pairs = matcher.by_label(among, *label_keys(ours, theirs[own]))
            # Both sides may have given the next number to a run of their own.
            matcher.take(pairs, ours.is_numeric & (matcher.agreement(pairs).mean(axis=1) <= 0.5))
            among &= is_marked | ours.missing
        matcher.take(matcher.by_filling(among))
        matcher.take(matcher.by_likeness(among & is_marked, least=0.5), True)
        matcher.take(matcher.by_likeness(among, least=0.66), True)
        self.ids[rows] = matcher.ids_from(known.ids)
        settled = set(rows[(matcher.places != ABSENT) & ~matcher.is_unsure].tolist())
        for row, others in self.partners.items():
            self.partners[row] = [other for other in others if other not in settled]
        for row, others in matcher.partners(matcher.is_unsure).items():
            self.partners[int(rows[row])] = rows[others].tolist()


def _label_of(
    project: Project, read: Sequence[tuple[Column, Column]]
) -> tuple[Column, Column] | None:
    """The label column that names the most rows, if that is most of them. A name beats a number."""
    labels = {column.id for column in project.columns_as("label")}

    def named(pair: tuple[Column, Column]) -> tuple[float, bool]:
        old, new = (set(column.values[~column.missing].tolist()) for column in pair)
        return len(old & new) / max(len(pair[0].values), 1), not pair[0].is_numeric

    best = max((pair for pair in read if pair[0].id in labels), key=named, default=None)
    is_distinct = best and 2 * len(set(best[0].values[~best[0].missing])) > len(best[0].values)
    return best if best and is_distinct and named(best)[0] else None


def _is_repeated(digests: np.ndarray) -> Bools:
    _, groups, counts = np.unique(digests, return_inverse=True, return_counts=True)
    return np.asarray(counts[groups] > 1)
