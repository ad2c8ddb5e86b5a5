"""What a final test is to put a bound on, and the record of each run of it."""

from dataclasses import dataclass, replace
from typing import Literal

from engine.table.conversion import Conversion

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

    def converted(self, conversion: Conversion) -> "Claim":
        """A loss is in the result's unit, in its square, or in money, which stays as it is."""
        claim = replace(self, tolerance=conversion.difference(self.tolerance))
        if self.loss == "lopsided":
            high, low = map(conversion.inverse.difference, (self.cost_high, self.cost_low))
            return replace(claim, cost_high=high, cost_low=low)
        of_loss = Conversion(conversion.scale ** (2 if self.loss == "squared" else 1))
        return replace(claim, limit=of_loss.if_given(self.limit), cap=of_loss.if_given(self.cap))


@dataclass(frozen=True)
class Look:
    """One run of the final test."""

    column: int  # the result that was tested
    when: str
    model: str  # fingerprint of the model that was tested
    statement: str
    details: tuple[str, ...] = ()
