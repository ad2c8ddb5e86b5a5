"""Tell the columns that were measured along with a result from those that were set beforehand.

No single sign settles it, so each adds to a score. A name is one sign among the others, and is
never enough alone.
"""

import re
from collections.abc import Collection, Sequence
from functools import cached_property

import numpy as np

from engine.base import Bools, Ints
from engine.dataset.relations import unit_vectors
from engine.project.roles import signs
from engine.project.roles.signs import Cells
from engine.table.cells.states import State
from engine.table.table import Column, Reason

ENOUGH = 2.0  # the score that makes a column a result
FEWEST_ROWS, MOST_ROWS = 6, 400
MOST_WEIGHED = 24  # columns, those nearest the result
_RESULT = re.compile(
    r"yield|conversion|selectivity|purity|efficiency|turnover|recovery|product|outcome|result|"
    r"response|final|(?:^|[\W_])(?:ee|pdi|ton|tof)(?:$|[\W_])",
    re.I,
)
_CONDITION = re.compile(
    r"substrate|reactant|reagent|catalyst|starting|feed|initial|input|temp|humid|pressure|ambient|"
    r"dose|equiv|setpoint|path|(?:^|[\W_])(?:time|t|age)(?:$|[\W_])",
    re.I,
)
_ESTIMATE = re.compile(r"predict|estimat|guess|expected|theor|simul|model|nominal|dft", re.I)


def other_results(columns: Sequence[Column], result: Column, by_blanks: bool) -> dict[int, Reason]:
    """The places of guessed features that were measured too, each with its strongest sign."""
    if (~result.missing).sum() < FEWEST_ROWS:
        return {}
    layout = _Layout(columns, result, by_blanks)
    for place, cells in layout.features.items():
        is_last = len(layout.found) + 1 == len(layout.features) and not layout.spectrum
        if cells.column.reason == "plain" and not (cells.column.formula or is_last):
            scores = layout.scores(place)
            if sum(scores.values()) >= ENOUGH:
                own = [reason for reason, score in scores.items() if score > 0]
                layout.found[place] = own[0]
    return layout.found


def joined_readings(columns: Sequence[Column], new: Collection[int]) -> list[Column]:
    """Of the `new` ids, the features that may as well have been measured after the run.

    A join says nothing by position, and a result among the features flatters the error. Balanced
    levels were set, many columns are descriptors, and something must be left to predict from.
    """
    features = [column for column in columns if column.role == "feature"]
    readings = [
        column
        for column in features
        if column.id in new
        and (column.kind, column.reason) == ("number", "plain")
        and column.form != "spectrum"
        and not Cells(column, np.flatnonzero(~column.missing)).is_designed
    ]
    return readings if len(readings) <= min(MOST_WEIGHED, len(features) - 1) else []


class _Layout:
    """The features around one result. They are weighed from left to right."""

    def __init__(self, columns: Sequence[Column], result: Column, by_blanks: bool) -> None:
        self._columns, self._by_blanks = columns, by_blanks
        self._own = next(place for place, column in enumerate(columns) if column.id == result.id)
        measured = np.flatnonzero(~result.missing)
        self._rows: Ints = measured[:: -(-len(measured) // MOST_ROWS)]
        self._result = Cells(result, self._rows)
        features = [place for place, column in enumerate(columns) if column.role == "feature"]
        self.spectrum = [place for place in features if columns[place].form == "spectrum"]
        nearest = sorted(set(features) - set(self.spectrum), key=lambda p: abs(p - self._own))
        self.features = {p: Cells(columns[p], self._rows) for p in sorted(nearest[:MOST_WEIGHED])}
        self.found: dict[int, Reason] = {}

    def scores(self, place: int) -> dict[Reason, float]:
        """The most telling first. "outcome" holds all the weak signs, for and against."""
        cells, name = self.features[place], self._columns[place].origin.name
        if len(cells.known) < FEWEST_ROWS or cells.column.kind in ("date", "text"):
            return {}
        is_condition = _CONDITION.search(name) and not _CONDITION.search(
            self._result.column.origin.name
        )
        position, state = self._position(place), cells.column.states.state
        failed = np.mean(state == State.FAILED) > 0.02
        scores: dict[Reason, float] = {
            "identity": 1.5 * (cells in self._identity),
            "blanks": self._shared_blanks(cells.column),
            "reference": 3.0 * self._is_reference(place),
            "bounded": float(position > 0 and (failed or cells.column.states.is_bound.any())),
            "outcome": position + bool(_RESULT.search(name)),
        }
        if _ESTIMATE.search(name):  # it follows the settings as a result would
            scores["outcome"] -= 2.0
        elif is_condition:  # but a gel time or a peak temperature can stand among the results
            scores["outcome"] -= 0.75 if position == 1 and cells not in self._identity else 2.0
        if sum(scores.values()) > 0:  # or else this could not tip it
            scores["outcome"] += self._response_to_settings(place)
        return scores

    def _position(self, place: int) -> float:
        """1 among the results, 0.5 in an unbroken run of many-valued columns beside them."""
        first = min([self._own, *self.found])
        if any(p < first for p in (*self.features, *self.spectrum[:1])) and place > first:
            later = (self.features[p] for p in self.features if p > place)
            if not any(cells.is_numeric and cells.is_designed for cells in later):
                return 1.0
        low, high = sorted((place, self._own))
        between = [cells.is_planned for p, cells in self.features.items() if low < p < high]
        is_apart = any(between) or any(low < p < high for p in self.spectrum[:1])
        return 0.0 if is_apart else 0.5

    def _response_to_settings(self, place: int) -> float:
        """A result follows the settings, loosely, and is less orderly than they are."""
        cells, settings = self.features[place], self._settings_for(place)
        if not cells.is_numeric:
            return -1.0
        share = signs.explained_share(cells, settings)
        is_derived = share and place < self._own and signs.is_derived(cells, settings)
        is_twin = any(signs.is_near_twin(cells, other) for other in settings)
        if is_derived or (is_twin and cells not in self._identity):
            return -2.0
        is_design = len(settings) > 1 and all(other.is_designed for other in settings)
        is_even = [other.is_flat or other.is_designed for other in settings]
        looks_set = cells.is_planned or (cells.is_flat and not self._is_among_readings(cells))
        against = 0.5 * cells.is_planned + (looks_set and share < 0.4)
        # Observed inputs go together too, but then so do those before them.
        is_likely = self._position(place) == 1
        if not is_likely and all(is_even) and share > 0.6 and not looks_set:
            between = (own for p, own in self.features.items() if place < p < self._own)
            is_likely = place < self._own and all(
                signs.explained_share(c, settings) for c in between
            )
        is_response = is_likely and share > 0.35 and signs.are_independent(settings)
        follows = 1.0 if is_response else 0.75 * (share > 0.15)
        orderly = 1.0 if is_design else 0.5 * (len(settings) > 1 and np.mean(is_even) > 0.6)
        return float(orderly + follows - against)

    def _settings_for(self, place: int) -> list[Cells]:
        others = {
            p: cells
            for p, cells in self.features.items()
            if p != place and p not in self.found and cells not in self._identity
        }
        return [cells for p, cells in others.items() if p < place or cells.is_designed]

    @cached_property
    def _identity(self) -> list[Cells]:
        """The terms of an exact formula for the result, unless they are all there is to go on."""
        if not self._result.is_numeric:
            return []
        terms = signs.identity_terms(self._result, list(self.features.values()))
        first = min((p for p, cells in self.features.items() if cells in terms), default=0)
        before = [cells for p, cells in self.features.items() if p < first]
        followed = (signs.explained_share(cells, before) for cells in (self._result, *terms))
        return (
            [cells for cells in terms if not cells.is_designed] if terms and any(followed) else []
        )

    def _is_among_readings(self, cells: Cells) -> bool:
        flat = [term.is_flat or term.is_planned for term in self._identity]
        return cells in self._identity and bool(np.mean(flat) < 0.5)

    def _shared_blanks(self, column: Column) -> float:
        """A run that is still to come, or that failed, has its settings and none of its results."""
        absent, own = _is_absent(self._result.column), _is_absent(column)
        if not self._by_blanks:
            absent &= self._result.column.states.state == State.FAILED
        absent &= self._is_begun
        if not absent.any() or own[absent].mean() < 0.9 or own[self._rows].mean() > 0.2:
            return 0.0
        return 2.0 if absent.sum() > 2 else 1.0

    @cached_property
    def _is_begun(self) -> Bools:
        places = [*self.features, *self.spectrum[:1]]
        return np.asarray(np.any([~self._columns[place].missing for place in places], axis=0))

    def _is_reference(self, place: int) -> bool:
        """Beside a spectrum: on the result's side of it, or plainly shown by a channel."""
        cells = self.features[place]
        if not self.spectrum or cells.is_planned or _CONDITION.search(cells.column.origin.name):
            return False
        if (place < self.spectrum[0]) == (self._own < self.spectrum[0]):
            return True
        some = self.spectrum[:: -(-len(self.spectrum) // 100)]
        channels = np.column_stack([self._columns[p].values[self._rows] for p in some])
        channels = unit_vectors(np.hstack([channels, np.diff(channels)]))
        strongest = np.abs(unit_vectors(cells.values[:, None]).T @ channels).max()
        return bool(strongest > max(0.5, 3.5 / len(self._rows) ** 0.5))


def _is_absent(column: Column) -> Bools:
    return np.isin(column.states.state, (State.FAILED, State.PENDING))
