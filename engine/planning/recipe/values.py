"""What the user decided about the recipe. Columns and rows are ids, and levels are names."""

from collections.abc import Container
from dataclasses import dataclass, replace
from typing import Literal

from engine.base import InputError
from engine.planning.goals import Goal
from engine.table.conversion import Conversion

Choice = Literal["best", "robust", "own"]


@dataclass(frozen=True)
class Setpoint:
    column: int
    value: float | None = None  # None for a level, and for a factor that is left out
    level: str = ""

    def converted(self, column: int, conversion: Conversion) -> "Setpoint":
        if column != self.column:
            return self
        return replace(self, value=conversion.if_given(self.value))


@dataclass(frozen=True)
class Span:
    """One factor's operating range. An end that is None is left to the search."""

    column: int
    low: float | None = None
    high: float | None = None

    def converted(self, column: int, conversion: Conversion) -> "Span":
        if column != self.column:
            return self
        return Span(column, conversion.if_given(self.low), conversion.if_given(self.high))


@dataclass(frozen=True)
class Expectation:
    """One result's goal and its prediction for one run: a number with its interval, or a class."""

    column: int
    goal: Goal
    value: float | None = None
    low: float | None = None
    high: float | None = None
    level: str = ""
    admitted: tuple[str, ...] = ()  # the classes that meet the goal
    point: Setpoint | None = None  # of a curve: its axis, and the place on that

    def converted(self, column: int, conversion: Conversion) -> "Expectation":
        if column != self.column:
            return replace(self, point=self.point and self.point.converted(column, conversion))
        value, low, high = map(conversion.if_given, (self.value, self.low, self.high))
        return replace(self, goal=self.goal.converted(conversion), value=value, low=low, high=high)


@dataclass(frozen=True)
class Confirmation:
    """Repeats of the recipe, and what was expected of them before they were run."""

    when: str
    row_ids: tuple[int, ...]
    setpoints: tuple[Setpoint, ...]
    spans: tuple[Span, ...]
    expected: tuple[Expectation, ...]

    def converted(self, column: int, conversion: Conversion) -> "Confirmation":
        return replace(
            self,
            setpoints=tuple(one.converted(column, conversion) for one in self.setpoints),
            spans=tuple(one.converted(column, conversion) for one in self.spans),
            expected=tuple(one.converted(column, conversion) for one in self.expected),
        )

    def within(self, columns: Container[int]) -> "Confirmation":
        return replace(
            self,
            setpoints=tuple(one for one in self.setpoints if one.column in columns),
            spans=tuple(one for one in self.spans if one.column in columns),
            expected=tuple(one for one in self.expected if one.column in columns),
        )


@dataclass(frozen=True)
class SignOff:
    """The user's own words for the report's first page."""

    title: str = ""
    author: str = ""
    conclusion: str = ""


@dataclass(frozen=True)
class Recipe:
    choice: Choice = "best"  # the first two follow the model as results arrive
    setpoints: tuple[Setpoint, ...] = ()  # of the user's own choice
    spans: tuple[Span, ...] = ()  # the ends that were typed, or fixed by Confirm
    chance: float = 0.95  # asked of a run anywhere within the ranges
    confirmations: tuple[Confirmation, ...] = ()  # all are kept, so that none can be hidden
    sign_off: SignOff = SignOff()

    def __post_init__(self) -> None:
        if not 0.5 <= self.chance < 1:
            raise InputError("The chance asked of the ranges must be at least 50% and under 100%.")

    def span(self, column: int) -> Span:
        return next((one for one in self.spans if one.column == column), Span(column))

    def converted(self, column: int, conversion: Conversion) -> "Recipe":
        """The same recipe after that column has been converted to another unit."""
        return replace(
            self,
            setpoints=tuple(one.converted(column, conversion) for one in self.setpoints),
            spans=tuple(one.converted(column, conversion) for one in self.spans),
            confirmations=tuple(one.converted(column, conversion) for one in self.confirmations),
        )

    def within(self, columns: Container[int]) -> "Recipe":
        """Without whatever speaks of a column that is gone."""
        return replace(
            self,
            setpoints=tuple(one for one in self.setpoints if one.column in columns),
            spans=tuple(one for one in self.spans if one.column in columns),
            confirmations=tuple(one.within(columns) for one in self.confirmations),
        )
