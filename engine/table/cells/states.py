"""What a cell of a number column says happened: a value, a bound, a failure, or no result."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from engine.base import Bools, Floats, Ints, Texts
from engine.table.cells import numbers, remarks, words
from engine.table.cells.words import Meaning, Meanings


class State(IntEnum):
    VALUE = 0
    BELOW = 1
    ABOVE = 2
    FAILED = 3  # the setting itself gave no result, so advice avoids it
    PENDING = 4  # not measured yet
    LOST = 5  # no result will come, and that is no verdict on the setting


WITHOUT_READING = (State.FAILED, State.LOST)
STATE_OF: dict[Meaning, State] = {
    "failed": State.FAILED,
    "lost": State.LOST,
    "pending": State.PENDING,
    "below": State.BELOW,
    "above": State.ABOVE,
}


@dataclass(frozen=True, eq=False)
class States:
    """The `State` of each cell in one column."""

    state: Ints
    limit: Floats  # of a bound; NaN elsewhere, and where the cell names none, as “n.d.”

    @property
    def is_bound(self) -> Bools:
        return np.asarray((self.state == State.BELOW) | (self.state == State.ABOVE))

    @cached_property
    def lacks_limit(self) -> Bools:
        return np.asarray((self.state == State.BELOW) & np.isnan(self.limit))


def stands_for_number(text: str) -> bool:
    """A bound, or a word that is written where a number should have been: never a level."""
    return bool(numbers.split_bound(text)[0]) or words.is_placeholder(text)


def read_state(text: str, meanings: Meanings = ()) -> tuple[State, float]:
    """The state of a cell that holds no value, and its limit if it names one."""
    if not text:
        return State.PENDING, math.nan
    sign, rest = numbers.split_bound(text)
    if sign:
        written = numbers.parse_number(rest)
        side = State.BELOW if sign[0] in "<≤⩽＜" else State.ABOVE
        return side, written.value(".") if written else math.nan
    meaning = dict(meanings).get(words.key(text)) or words.known_meaning(text)
    return STATE_OF[meaning or words.UNTIL_ANSWERED], math.nan


def states_of(missing: Bools, odd: Texts | None, meanings: Meanings = ()) -> States:
    state = np.where(missing, State.PENDING, State.VALUE).astype(np.int64)
    limit = np.full(len(missing), np.nan)
    if odd is not None:
        read = {text: read_state(text, meanings) for text in set(odd[missing].tolist())}
        for row in np.flatnonzero(missing & (odd != "")).tolist():
            state[row], limit[row] = read[odd[row]]
    return States(state, limit)


def converted_texts(odd: Texts, values: Floats, change: Callable[[float], float]) -> Texts:
    """The same cells in another unit: each bound's limit, and each number beside a remark."""

    def changed(text: str, value: float) -> str:
        if not text:
            return text
        if not math.isnan(value):
            return remarks.with_number(text, change(value))
        sign, limit = numbers.split_bound(text)[0], read_state(text)[1]
        return f"{sign}{change(limit):.12g}" if sign and not math.isnan(limit) else text

    return np.array(list(map(changed, odd.tolist(), values.tolist())), object)
