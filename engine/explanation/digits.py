"""How a prediction is written. One setting gets the same digits wherever it is shown."""

from dataclasses import dataclass

from engine.base import Floats
from engine.base.phrases import chance_text, shorten
from engine.dataset import Field
from engine.numerics.model import Model
from engine.validation.nested import Validation

REACH_PER_ERROR = 1.645  # half the width of a normal 90% interval, in standard deviations
NARROWEST, WIDEST = 0.25, 30  # times the usual interval; beyond these, one has its own digits


@dataclass(frozen=True)
class Digits:
    """They depend on the model and on the one prediction, never on the list that it is in."""

    usual_reach: float = 0.0  # half the width of a typical interval; 0 if none is typical
    is_log: bool = False

    @classmethod
    def of(cls, model: Model, validation: Validation | None) -> "Digits":
        if model.target.log or validation is None or validation.samples.outcome.is_by_ratio:
            return cls(is_log=model.target.log)
        return cls(REACH_PER_ERROR * validation.error.value)

    def error_for(self, value: float, reach: float) -> float:
        """The error that sets the digits of a value, whose interval is twice `reach` wide."""
        if self.is_log and value > 0:
            return min(reach, value)  # so that a small figure is not rounded to zero
        is_usual = NARROWEST * self.usual_reach <= reach <= WIDEST * self.usual_reach
        return self.usual_reach if is_usual else reach

    def figures(self, target: Field, value: float, low: float, high: float) -> list[str]:
        reach = (high - low) / 2
        return [target.show(one, self.error_for(one, reach)) for one in (value, low, high)]

    def text(
        self, target: Field, value: float, low: float, high: float, *, has_unit: bool = True
    ) -> str:
        """As “54.4 % (49.0 to 59.7)”."""
        middle, least, most = self.figures(target, value, low, high)
        amount = f"{middle} {target.unit}".rstrip() if has_unit else middle
        return f"{amount} ({least} to {most})"


def class_text(target: Field, code: float, chances: Floats) -> str:
    """As “Pass (93% likely)”."""
    return f"{shorten(target.show(code))} ({chance_text(chances[int(code)])} likely)"
