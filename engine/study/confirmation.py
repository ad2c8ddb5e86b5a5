"""Whether a recipe held: its repeats against the specs and the prediction that were frozen."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from engine.base.phrases import count_of, figure, listing
from engine.dataset import Field
from engine.explanation.digits import Digits
from engine.planning.goals import Goal
from engine.planning.recipe.proposal import leeway
from engine.planning.recipe.values import Confirmation, Expectation, Setpoint
from engine.project.project import Project
from engine.project.specs import Spec
from engine.study.detection import detection_limit
from engine.table.cells.states import State
from engine.table.curves import at_place, curve_of
from engine.table.table import Column
from engine.wording.tabulation import Rows

Outcome = Literal["waiting", "held", "unsure", "failed"]
MEASURED = (State.VALUE, State.BELOW, State.ABOVE)


@dataclass(frozen=True)
class Judgement:
    outcome: Outcome
    statement: str
    table: Rows  # per result: what was predicted, and what was measured
    is_of_recipe: bool  # and not of a setting that has since been left


def judgements(project: Project, setpoints: Sequence[Setpoint]) -> list[Judgement]:
    """The latest first. `setpoints` are those of the recipe as it is now."""
    return [judge(project, one, setpoints) for one in reversed(project.recipe.confirmations)]


def judge(project: Project, frozen: Confirmation, setpoints: Sequence[Setpoint]) -> Judgement:
    places, dropped = _repeats(project, frozen)
    checks = [_check_of(project, one, places) for one in frozen.expected]
    counted = [check for check in checks if check.counts]
    outcome, said = _verdict(counted, len(places))
    dropped += [
        f"{check.column.name} has no result in {count_of(len(check.lost), 'run')}."
        for check in counted
        if check.lost
    ]
    is_of_recipe = tuple(setpoints) == frozen.setpoints
    changes = _changed_specs(project, frozen)
    if is_of_recipe and set(project.recipe.spans) != set(frozen.spans):
        changes.append("The ranges have been changed since.")
    if outcome == "held":
        outcome, said = _qualified(said, bool(dropped), bool(changes), is_of_recipe)
    opening = "Confirmation" if is_of_recipe else "Confirmation of another setting"
    sentences = [f"{opening}, planned on {frozen.when}.", said, *dropped, *changes]
    table = [["Result", "Predicted beforehand", "Measured"], *(check.row for check in checks)]
    return Judgement(outcome, " ".join(sentences), table, is_of_recipe)


def _qualified(
    said: str, has_dropped: bool, has_changed: bool, is_of_recipe: bool
) -> tuple[Outcome, str]:
    """What repeats that held say of the recipe as it is now."""
    if has_dropped:  # or a miss could be taken out to make it hold
        return "unsure", f"It is incomplete: {said}"
    if not is_of_recipe:
        return "held", f"As it then stood, it held: {said}"
    if has_changed:
        return "unsure", f"As it then stood, it held: {said}"
    return "held", f"The recipe held: {said}"


def _repeats(project: Project, frozen: Confirmation) -> tuple[list[int], list[str]]:
    """The places of the runs that count, and a sentence for each kind that does not."""
    place_of, places, dropped = project.table.place_of_id, [], Counter[str]()
    for row_id in frozen.row_ids:
        if row_id not in place_of:
            dropped["deleted"] += 1
        elif row_id in project.excluded:
            dropped["excluded"] += 1
        elif row_id in project.sealed:
            dropped["set aside for the final test"] += 1
        elif not all(_is_at(project, place_of[row_id], one) for one in frozen.setpoints):
            dropped["made at another setting"] += 1
        else:
            places.append(place_of[row_id])
    return places, [f"Not counted: {count_of(n, 'run')} {why}." for why, n in dropped.items()]


def _is_at(project: Project, place: int, setpoint: Setpoint) -> bool:
    column = project.table.column(setpoint.column)
    if setpoint.value is None or not column.is_numeric:
        return column.text(place) == setpoint.level
    miss = abs(column.values[place] - setpoint.value)
    return bool(miss <= leeway(column.values, setpoint.value))


class _Check:
    """One result's cells in the repeats."""

    def __init__(self, column: Column, expected: Expectation, places: list[int]) -> None:
        self.column, self.expected, self.places = column, expected, places
        self.field, states = Field(column.name, column.unit), column.states.state
        self.measured = [place for place in places if states[place] in MEASURED]
        self.failed = [place for place in places if states[place] == State.FAILED]
        self.lost = [place for place in places if states[place] == State.LOST]
        self.waiting = [place for place in places if states[place] == State.PENDING]
        standings = {place: self._standing(place) for place in self.measured}
        self.undecided = [place for place, own in standings.items() if own == "unknown"]
        self.missed = [place for place, own in standings.items() if own not in ("", "unknown")]

    @property
    def counts(self) -> bool:
        """A result with no goal need not be measured."""
        return self.expected.goal.is_set or bool(self.failed)

    def _standing(self, place: int) -> str:
        expected, column = self.expected, self.column
        if column.is_numeric:
            return Spec(column, expected.goal, detection_limit(column)).status(place)
        return "out" if expected.admitted and column.text(place) not in expected.admitted else ""

    @property
    def is_as_predicted(self) -> bool:
        """Whether the mean could lie in the interval for one run: repeats share most of a miss.

        A class with a spec is judged by that alone.
        """
        expected, states = self.expected, self.column.states
        if expected.low is None or expected.high is None or not self.column.is_numeric:
            is_seen = expected.level in map(self.column.text, self.measured)
            return is_seen or bool(expected.admitted)
        state, limit = states.state[self.measured], states.limit[self.measured]
        limit = np.nan_to_num(limit, nan=detection_limit(self.column) or math.inf)
        values = np.where(state == State.VALUE, self.column.values[self.measured], limit)
        could_be_lower = (state == State.BELOW).any() or values.mean() <= expected.high
        could_be_higher = (state == State.ABOVE).any() or values.mean() >= expected.low
        return bool(could_be_lower and could_be_higher)

    @property
    def predicted(self) -> str:
        value, low, high = self.expected.value, self.expected.low, self.expected.high
        if value is None or low is None or high is None:
            return self.expected.level
        is_log = low > 0 and high - value > 2 * (value - low)
        return Digits(is_log=is_log).text(self.field, value, low, high)

    def cells(self, places: Sequence[int]) -> list[str]:
        column = self.column
        return [
            self.field.amount(column.values[place])
            if column.is_numeric and not column.missing[place]
            else column.text(place) or "to come"
            for place in places
        ]

    @property
    def row(self) -> list[str]:
        return [self.column.name, self.predicted, ", ".join(self.cells(self.places))]


def _check_of(project: Project, expected: Expectation, places: list[int]) -> _Check:
    """A curve is read at the place that was predicted: across its columns, or in that row."""
    table, column, point = project.table, project.table.column(expected.column), expected.point
    if point is None or point.value is None:
        return _Check(column, expected, places)
    if curve := curve_of(table, column.id):
        column, unit = at_place(table, column, point.value), curve.axis_unit
    elif point.column in table.index_of_id:
        axis = table.column(point.column)
        places, unit = [p for p in places if np.isclose(axis.values[p], point.value)], axis.unit
    else:
        return _Check(column, expected, [])
    name = f"{column.name} at {figure(point.value, 4)} {unit}".rstrip()
    return _Check(replace(column, name=name), expected, places)


def _verdict(checks: list[_Check], runs: int) -> tuple[Outcome, str]:
    """One miss settles it, whatever is still to come."""
    if faults := _faults(checks, runs):
        return "failed", f"The recipe did not hold: {'; '.join(faults)}."
    if waiting := {place for check in checks for place in check.waiting}:
        return "waiting", f"It is waiting for the results of {count_of(len(waiting), 'run')}."
    if not checks or not all(check.measured for check in checks):
        return "unsure", "No run is left with the results to judge it by."
    if undecided := [check.column.name for check in checks if check.undecided]:
        return "unsure", f"The bounds given for {listing(undecided)} do not show it in spec."
    return _against_prediction(checks, runs)


def _faults(checks: list[_Check], runs: int) -> list[str]:
    """A phrase for each result that was out of spec, and one for the runs that failed."""
    faults = [
        f"{check.column.name} was out of spec at {listing(check.cells(check.missed), runs)}"
        for check in checks
        if check.missed
    ]
    if failed := {place for check in checks for place in check.failed}:
        faults.append(f"{len(failed)} of {count_of(runs, 'run')} failed")
    return faults


def _against_prediction(checks: list[_Check], runs: int) -> tuple[Outcome, str]:
    """For repeats that are all measured, and in spec."""
    fewest = count_of(min(len(check.measured) for check in checks), "run")
    has_spec = any(check.expected.goal.limits or check.expected.admitted for check in checks)
    surprises = [
        f"{check.column.name} was predicted at {check.predicted} and measured "
        f"{listing(check.cells(check.measured), runs)}"
        for check in checks
        if not check.is_as_predicted
    ]
    if surprises:
        opening = f"Every spec was met in {fewest}, but" if has_spec else "It missed:"
        return "unsure", f"{opening} {'; '.join(surprises)}. Do not rely on the prediction yet."
    met = "met every spec and came out" if has_spec else "came out"
    return "held", f"{fewest} {met} as predicted."


def _changed_specs(project: Project, frozen: Confirmation) -> list[str]:
    now = project.goals
    then: dict[int, Goal] = {}
    for one in frozen.expected:
        whole = then.get(one.column, Goal())
        then[one.column] = replace(one.goal, timed=whole.timed)
        if one.goal.at is not None:
            then[one.column] = whole.with_part(one.goal)
    changed = [own for own in now if _spec_of(now[own]) != _spec_of(then.get(own, Goal()))]
    if not changed:
        return []
    names = listing(
        [project.whole(project.table.column(own)).name for own in changed], len(changed)
    )
    return [f"The spec of {names} has changed since; the runs are judged by the earlier one."]


def _spec_of(goal: Goal) -> tuple[object, ...]:
    timed = [(part.at, part.low, part.high) for part in goal.timed if part.limits]
    return goal.low, goal.high, goal.low_grade, goal.high_grade, goal.wanted, timed
