"""What a cell of a number column says happened: a value, a bound, a failure, or nothing yet."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from engine.base import Bools, Floats, Ints, Texts
from engine.table.cells import numbers


class State(IntEnum):
    VALUE = 0
    BELOW = 1
    ABOVE = 2
    FAILED = 3  # the setting itself gave no result, so advice avoids it
    PENDING = 4  # not measured yet
    LOST = 5  # no result will come, and that is no verdict on the setting


_BOUND = re.compile(r"([<>]=?|[≤≥⩽⩾＜＞])\s*(.*)", re.S)
_TO_COME = re.compile(
    r"pending|waiting|awaiting.*|queued|planned|running|in progress|tb[acd]|to ?do|offen", re.I
)
_LOST = re.compile(r"(?:sample )?lost|not (?:measured|tested)|n\.t\.", re.I)
_NO_READING = re.compile(
    r"[#*]*(?:fail(?:ed|ure)?|err(?:or)?\W*\d*|invalid|aborted|undeterm\w*|undef\w*|missed|fehler"
    r"|ov(?:e?r)?(?:\W?flo?w|\W?range|load)?|sat(?:urated)?|out of range|range\?|[-+]?inf(?:inity)?"
    r"|no (?:data|results?|value|reading|signal|peak|c[tq])|not (?:measured|run|done|tested)"
    r"|[#*?]{2,})[.!*]*",
    re.I,
)


@dataclass(frozen=True, eq=False)
class States:
    """Per row of one column."""

    state: Ints
    limit: Floats  # of a bound; NaN elsewhere, and where the cell names none, as “n.d.”

    @property
    def is_bound(self) -> Bools:
        return np.asarray((self.state == State.BELOW) | (self.state == State.ABOVE))

    @cached_property
    def lacks_limit(self) -> Bools:
        return np.asarray((self.state == State.BELOW) & np.isnan(self.limit))


def split_bound(text: str) -> tuple[str, str]:
    """The sign of a bound and what follows it; no sign and the whole text for any other cell."""
    bound = _BOUND.fullmatch(text.strip())
    return (bound[1], bound[2]) if bound else ("", text)


def stands_for_number(text: str) -> bool:
    """A bound, or a word that is written where a number should have been: never a level."""
    patterns = (_BOUND.fullmatch, numbers.CENSORED.match, _TO_COME.fullmatch, _NO_READING.fullmatch)
    return any(pattern(text) for pattern in patterns)


def read_state(text: str) -> tuple[State, float]:
    """Of a cell that is no plain number: its state, and its limit if it names one."""
    if not text or _TO_COME.fullmatch(text):
        return State.PENDING, math.nan
    if _LOST.fullmatch(text):
        return State.LOST, math.nan
    if bound := _BOUND.fullmatch(text):
        written = numbers.take_apart(bound[2])
        side = State.BELOW if bound[1][0] in "<≤⩽＜" else State.ABOVE
        return side, written.value(".") if written else math.nan
    return State.BELOW if numbers.CENSORED.match(text) else State.FAILED, math.nan


def states_of(missing: Bools, odd: Texts | None) -> States:
    state = np.where(missing, State.PENDING, State.VALUE).astype(np.int64)
    limit = np.full(len(missing), np.nan)
    if odd is not None:
        read = {text: read_state(text) for text in set(odd.tolist())}
        for row in np.flatnonzero(missing & (odd != "")).tolist():
            state[row], limit[row] = read[odd[row]]
    return States(state, limit)


def with_limits(odd: Texts | None, change: Callable[[float], float]) -> Texts | None:
    """The same cells with each bound's number changed, as for another unit."""

    def changed(text: str) -> str:
        bound, limit = _BOUND.fullmatch(text), read_state(text)[1]
        return f"{bound[1]}{change(limit):.12g}" if bound and not math.isnan(limit) else text

    return None if odd is None else np.array([changed(text) for text in odd.tolist()], object)
