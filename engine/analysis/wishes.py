"""What the user asks of the analyses. Plain values, kept in the project file."""

from dataclasses import dataclass
from typing import Literal

Goal = Literal["max", "min", "value", "learn"]
Loss = Literal["absolute", "squared", "tolerance", "lopsided"]


@dataclass(frozen=True)
class Claim:
    """The statement that a final test should put a bound on."""

    loss: Loss = "absolute"
    limit: float | None = None  # a loss above this is a miss
    delta: float = 0.05
    cap: float | None = None  # the largest loss that counts towards the mean
    tolerance: float = 0.0
    cost_high: float = 1.0  # per unit, of predicting too high
    cost_low: float = 1.0


@dataclass(frozen=True)
class Look:
    """One run of the final test."""

    when: str
    model: str  # fingerprint of the model that was tested
    statement: str
    details: tuple[str, ...] = ()


@dataclass(frozen=True)
class Span:
    """The values that one column may take in a suggested experiment."""

    column: str
    low: float | None = None
    high: float | None = None
    step: float | None = None
    levels: tuple[str, ...] = ()


@dataclass(frozen=True)
class Search:
    goal: Goal = "max"
    value: float = 0.0  # to hit; for classes, the position of the wanted class
    count: int = 5
    spans: tuple[Span, ...] = ()  # a column without one spans what was measured


@dataclass(frozen=True)
class Cost:
    """The price of acting as if a row were `decided` when it is `actual`."""

    actual: str
    decided: str
    cost: float
