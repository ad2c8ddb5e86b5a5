"""Tell the columns that were measured along with a result from those that were set beforehand.

A sign in `SURE` makes a column a result. One in `DOUBTS` leaves it a feature, to be asked about.
"""

from collections.abc import Callable, Collection, Sequence
from functools import cached_property

import numpy as np

from engine.project.roles import hints
from engine.project.roles.cells import ColumnSample, explained_share, formula_terms, judged_rows
from engine.project.roles.hints import is_named
from engine.table.cells.states import WITHOUT_READING, State
from engine.table.table import INPUT_ROLES, Column, Reason, Table

FEWEST_ROWS = 6
MOST_WEIGHED = 24  # columns, those nearest the result
MOST_DOUBTED = 6  # of a longer run of readings, most are descriptors


class Layout:
    """The features around one result, and what their places and cells say."""

    def __init__(self, table: Table, features: Sequence[Column], result: Column) -> None:
        self._place = table.index_of_id
        rows = judged_rows(result)
        self.result, self._is_begun = ColumnSample(result, rows), np.zeros(len(result.values), bool)
        singles = [column for column in features if column.id not in table.channel_ids]
        self.has_spectrum = len(singles) < len(features)
        singles.sort(key=lambda column: abs(self.offset(column)))
        self.features = [ColumnSample(column, rows) for column in singles[:MOST_WEIGHED]]
        for column in (*features[:1], *singles[:MOST_WEIGHED]):
            self._is_begun |= ~column.missing

    def offset(self, column: Column) -> int:
        """How many places to the right of the result it stands."""
        return self._place[column.id] - self._place[self.result.column.id]

    def open_features(self) -> list[ColumnSample]:
        """The features whose role is a guess, and that have rows enough; the nearest first."""
        guessed = [c for c in self.features if c.column.reason == "plain" and not c.column.formula]
        return [cells for cells in guessed if len(cells.known) >= FEWEST_ROWS]

    def settings(self, own: ColumnSample) -> list[ColumnSample]:
        """The features that could have caused it: those before it, and those that were designed."""
        place = self.offset(own.column)
        others = (cells for cells in self.features if cells is not own)
        return [c for c in others if c.is_designed or self.offset(c.column) < place]

    def is_a_term(self, own: ColumnSample) -> bool:
        return own in self._terms and not is_named(own.column, hints.SETTING)

    @cached_property
    def _terms(self) -> list[ColumnSample]:
        """The features in an exact formula for the result, if other columns affect them."""
        terms = formula_terms(self.result, self.features) if self.result.is_numeric else []
        if not 1 < len(terms) < len(self.features):
            return []
        first = min(self.offset(term.column) for term in terms)
        causes = [cells for cells in self.features if self.offset(cells.column) < first]
        is_total = is_named(self.result.column, hints.TOTAL)
        affected = [self.result, *terms] if not all(t.is_designed for t in terms) else terms
        if not (is_total or any(explained_share(c, causes) for c in affected)):
            return []
        return [term for term in terms if not self._is_set_term(term, terms, causes)]

    def _is_set_term(
        self, own: ColumnSample, terms: list[ColumnSample], causes: list[ColumnSample]
    ) -> bool:
        """Such as the loading in TON = yield / loading.

        It stands before the result and the other terms, its values look chosen, and the settings
        that explain another term do not explain it.
        """
        first = min(self.offset(cells.column) for cells in (*terms, self.result))
        if self.offset(own.column) > first or not own.looks_set or explained_share(own, causes):
            return False
        return any(explained_share(term, causes) > 0.5 for term in terms)

    def shares_blanks(self, own: ColumnSample) -> bool:
        """A run that is still to come, or that failed, has its settings and none of its results."""
        lacks, lacks_result = (
            np.isin(cells.column.states.state, (*WITHOUT_READING, State.PENDING))
            for cells in (own, self.result)
        )
        unmeasured = lacks_result & self._is_begun
        if unmeasured.sum() < 3 or lacks[unmeasured].mean() < 0.9:
            return False
        return bool(np.isnan(own.values).mean() < 0.2)

    def is_reading(self, own: ColumnSample) -> bool:
        """A number of many values that is no exact function of the other features."""
        if own.has_levels or self._has_repeats or is_named(own.column, hints.ESTIMATE):
            return False
        others = [cells for cells in self.features if cells is not own]
        return not formula_terms(own, others)

    @cached_property
    def _has_repeats(self) -> bool:
        """Most runs recur in every feature, which they would not if one were measured."""
        runs = np.column_stack([cells.values for cells in self.features])
        return not self.has_spectrum and len(np.unique(runs, axis=0)) < 0.6 * len(runs)

    @cached_property
    def _design(self) -> list[ColumnSample]:
        """The factors, if they were varied independently."""
        factors = [cells for cells in self.features if cells.is_designed]
        shares = (explained_share(own, factors[:place]) for place, own in enumerate(factors))
        return factors if len(factors) > 1 and max(shares) < 0.3 else []

    def is_beside(self, own: ColumnSample) -> bool:
        """No plain setting stands between it and the result."""
        low, high = sorted((self.offset(own.column), 0))
        between = (cells for cells in self.features if low < self.offset(cells.column) < high)
        return not any(
            cells.is_designed or (cells.has_levels and is_named(cells.column, hints.SETTING))
            for cells in between
        )

    def is_after(self, own: ColumnSample) -> bool:
        """The settings stand before the result, and it stands after."""
        offsets = [self.offset(cells.column) for cells in self.features]
        return min(offsets) < 0 < self.offset(own.column)

    def is_reference(self, own: ColumnSample) -> bool:
        is_setting = is_named(own.column, hints.SETTING)
        return self.has_spectrum and not is_setting and self.is_reading(own)

    def is_bounded(self, own: ColumnSample) -> bool:
        states = own.column.states
        is_marked = states.is_bound.any() or np.isin(states.state, WITHOUT_READING).mean() > 0.02
        return bool(is_marked) and self.is_beside(own) and self.follows(own)

    def follows(self, own: ColumnSample) -> bool:
        return own.is_numeric and explained_share(own, self.settings(own)) > 0

    def is_outcome(self, own: ColumnSample) -> bool:
        """It stands among the results, and responds to settings that look chosen."""
        if own.has_levels or is_named(own.column, hints.SETTING) or not self.is_beside(own):
            return False
        if self.is_after(own) or is_named(own.column, hints.RESULT):
            return (not own.looks_set or self.follows(own)) and self.is_reading(own)
        return explained_share(own, self._design) > 0.5 and self.is_reading(own)

    def is_the_cause(self, counter: Column) -> bool:
        """Whether a count from one explains the result, and is no mere order of the settings."""
        own = ColumnSample(counter, judged_rows(self.result.column))
        if not self.result.is_numeric or explained_share(own, self.features) > 0.5:
            return False
        return explained_share(self.result, [own]) > 0.7

    def is_named_a_result(self, own: ColumnSample) -> bool:
        return is_named(own.column, hints.RESULT) and not own.is_designed

    def trails(self, own: ColumnSample) -> bool:
        return self.is_after(own) and not own.is_designed and own.column.form in ("", "plain")

    def is_uneven_reading(self, own: ColumnSample) -> bool:
        """It stands beside the result, and its values do not look chosen."""
        has_descriptors = len(self.features) == MOST_WEIGHED
        if has_descriptors or own.has_levels or not self.is_beside(own):
            return False
        if is_named(own.column, hints.SETTING):  # but a gel time or a final pH is measured
            return explained_share(own, self._design) > 0 and self.is_reading(own)
        return (not own.looks_set or self.follows(own)) and self.is_reading(own)


Sign = Callable[[Layout, ColumnSample], bool]
SURE: dict[Reason, Sign] = {
    "identity": Layout.is_a_term,
    "blanks": Layout.shares_blanks,
    "reference": Layout.is_reference,
    "bounded": Layout.is_bounded,
    "outcome": Layout.is_outcome,
}
DOUBTS: tuple[Sign, ...] = (Layout.is_named_a_result, Layout.trails, Layout.is_uneven_reading)


def other_results(layout: Layout) -> dict[int, Reason]:
    """By column id, the guessed features that were measured too, each with its first sign."""
    found: dict[int, Reason] = {}
    for cells in layout.open_features():
        if reason := next((name for name, sign in SURE.items() if sign(layout, cells)), None):
            found[cells.column.id] = reason
    return {own: found[own] for own in _leaving_one(layout, list(found))}


def doubted(layout: Layout) -> list[int]:
    """The ids of the guessed features that may have been measured too."""
    signed = (c for c in layout.open_features() if any(sign(layout, c) for sign in DOUBTS))
    return _leaving_one(layout, [cells.column.id for cells in signed])[:MOST_DOUBTED]


def _leaving_one(layout: Layout, ids: list[int]) -> list[int]:
    """Something must be left to predict from: the feature that is furthest from the result."""
    return ids[:-1] if len(ids) == len(layout.features) and not layout.has_spectrum else ids


def joined_readings(table: Table, new: Collection[int]) -> list[Column]:
    """Of the `new` ids, the features that may as well have been measured after the run.

    A join says nothing by position, and a result among the features flatters the error. Balanced
    levels were set, many columns are descriptors, and something must be left to predict from.
    """
    features = [column for column in table.columns if column.role in INPUT_ROLES]
    readings = [
        column
        for column in features
        if column.id in new
        and (column.kind, column.reason) == ("number", "plain")
        and column.id not in table.channel_ids
        and not ColumnSample(column, np.flatnonzero(~column.missing)).is_designed
    ]
    return readings if len(readings) <= min(MOST_WEIGHED, len(features) - 1) else []
