"""Where a measured cell stands against its result's spec limits."""

import math
from typing import Literal

from engine.planning.goals import Goal
from engine.table.cells.numbers import split_bound
from engine.table.cells.states import State
from engine.table.table import Column

# "unknown" is a bound that reaches both sides of a limit. Empty is in spec, or has no value.
Standing = Literal["", "below", "above", "unknown"]
STRICT_SIGNS = ("<", ">", "＜", "＞")


def standing_of(column: Column, place: int, goal: Goal, detection_limit: float | None) -> Standing:
    """A bound is out of spec only if all that it allows is. “n.d.” has the detection limit."""
    low = -math.inf if goal.low is None else goal.low
    high = math.inf if goal.high is None else goal.high
    state = column.states.state[place]
    if state == State.VALUE:
        value = column.values[place]
        if value < low:
            return "below"
        return "above" if value > high else ""
    if state not in (State.BELOW, State.ABOVE):
        return ""
    limit = column.states.limit[place]
    if math.isnan(limit):
        limit = math.nan if detection_limit is None else detection_limit
    sign, _ = split_bound(column.text(place))
    is_strict = sign in ("", *STRICT_SIGNS)
    if state == State.BELOW:
        if limit < low or (is_strict and limit == low):
            return "below"
        return "" if limit <= high and goal.low is None else "unknown"
    if limit > high or (is_strict and limit == high):
        return "above"
    return "" if limit >= low and goal.high is None else "unknown"
