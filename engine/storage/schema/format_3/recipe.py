"""The recipe."""

from typing import Literal

from engine.storage.schema.format_2 import Record
from engine.storage.schema.format_3.responses import Goal


class Setpoint(Record, frozen=True):
    column: int
    value: float | None = None
    level: str = ""


class Span(Record, frozen=True):
    column: int
    low: float | None = None
    high: float | None = None


class Expectation(Record, frozen=True):
    column: int
    goal: Goal
    value: float | None = None
    low: float | None = None
    high: float | None = None
    level: str = ""
    admitted: tuple[str, ...] = ()
    point: Setpoint | None = None


class Confirmation(Record, frozen=True):
    when: str
    row_ids: tuple[int, ...]
    setpoints: tuple[Setpoint, ...]
    spans: tuple[Span, ...]
    expected: tuple[Expectation, ...]


class SignOff(Record, frozen=True):
    title: str = ""
    author: str = ""
    conclusion: str = ""


class Recipe(Record, frozen=True):
    choice: Literal["best", "robust", "own"] = "best"
    setpoints: tuple[Setpoint, ...] = ()
    spans: tuple[Span, ...] = ()
    chance: float = 0.95
    confirmations: tuple[Confirmation, ...] = ()
    sign_off: SignOff = SignOff()
