"""Where a measured cell stands against its result's spec limits."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from engine.planning.goals import Goal
from engine.project.journal import text_of
from engine.table.cells.numbers import split_bound
from engine.table.cells.states import State
from engine.table.table import Column

# "unknown" is a bound that reaches both sides of a limit. Empty is in spec, or has no value.
SpecStatus = Literal["", "below", "above", "unknown"]
STRICT_SIGNS = ("", "<", ">", "＜", "＞")  # “n.d.” has none


@dataclass(frozen=True)
class Spec:
    """A result's column and its limits."""

    column: Column
    goal: Goal
    detection_limit: float | None = None  # for the cells that name none

    def status(self, place: int) -> SpecStatus:
        if self.column.kind != "number":
            return self._of_grade(self.column.text(place))
        state = self.column.states.state[place]
        if state in (State.BELOW, State.ABOVE):
            return self._of_bound(place)
        return _side(self.column.values[place], *self.goal.ends) if state == State.VALUE else ""

    def note(self, status: SpecStatus) -> str:
        if status == "unknown":
            return "That does not say whether it is in spec."
        is_low = status == "below"
        if self.column.kind == "number":
            limit = f"{text_of(self.goal.ends[0 if is_low else 1])} {self.column.unit}".strip()
        else:
            limit = f"“{self.goal.low_grade if is_low else self.goal.high_grade}”"
        return f"Out of spec: {status} the {'lower' if is_low else 'upper'} limit, {limit}."

    @cached_property
    def _ranks(self) -> dict[str, int]:
        classes = sorted(set(self.column.values.tolist()) - {""})
        return {grade: rank for rank, grade in enumerate(self.goal.grades(classes))}

    def _of_grade(self, grade: str) -> SpecStatus:
        if self.column.is_numeric or grade not in self._ranks:
            return ""
        low = self._ranks.get(self.goal.low_grade, -math.inf)
        return _side(self._ranks[grade], low, self._ranks.get(self.goal.high_grade, math.inf))

    def _of_bound(self, place: int) -> SpecStatus:
        """A cell such as “<0.05” is out of spec only if every value that it allows is."""
        states, (low, high) = self.column.states, self.goal.ends
        limit = states.limit[place]
        if states.lacks_limit[place] and self.detection_limit is not None:
            limit = self.detection_limit
        is_strict = split_bound(self.column.text(place))[0] in STRICT_SIGNS
        if states.state[place] == State.BELOW:
            if limit < low or (is_strict and limit == low):
                return "below"
            return "" if limit <= high and self.goal.low is None else "unknown"
        if limit > high or (is_strict and limit == high):
            return "above"
        return "" if limit >= low and self.goal.high is None else "unknown"


def _side(value: float, low: float, high: float) -> SpecStatus:
    if value < low:
        return "below"
    return "above" if value > high else ""
