"""What was measured, as numbers or as classes, and what it means to be wrong about it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from engine.base import Bools, Floats, Ints, phrases
from engine.numerics import calibration


class Outcome(ABC):
    """The results of some rows. Predictions come as (..., rows), in the coding of `y`."""

    y: Floats
    is_numeric: ClassVar[bool]
    is_by_ratio: ClassVar[bool] = False
    task: ClassVar[str]  # completes "kernel ridge …"
    guess: ClassVar[str]  # the null prediction, in words
    prediction_title: ClassVar[str]

    @abstractmethod
    def outputs(self) -> Floats:
        """(rows, outputs): what a regression is fitted to."""

    @abstractmethod
    def decide(self, scores: Floats) -> Floats:
        """From (..., outputs) back to the coding of `y`."""

    @abstractmethod
    def error_unit(self, unit: str) -> tuple[str, float]:
        """The unit in which errors are shown and typed, and the factor into it."""

    @abstractmethod
    def misses(self, predictions: Floats) -> Floats:
        """The residuals: measured − predicted, or 1 for the wrong class."""

    def losses(self, predictions: Floats) -> Floats:
        return self.misses(predictions) ** 2

    @abstractmethod
    def error(self, mean_loss: Floats | float) -> Floats:
        """The RMSE, or the share misjudged."""

    @abstractmethod
    def loss_per_error(self, ours: float, theirs: float) -> float:
        """The slope of the mean loss between two errors, for the delta method."""

    @abstractmethod
    def running_null(self) -> Floats:
        """Per row: the best guess without features, from that row and those before it."""

    def null_prediction(self) -> float:
        return float(self.running_null()[-1])

    @property
    @abstractmethod
    def strata(self) -> Ints:
        """Per row: what folds and subsets should hold their share of."""

    @abstractmethod
    def chances(self, own_scores: Floats, scores: Floats) -> Floats:
        """(queries, outputs) from their `scores`, calibrated on these rows' held-out ones."""

    def miss_at(self, value: float, error: float) -> float:
        """An error as a difference in the result's unit, for a prediction of this size."""
        return error

    @abstractmethod
    def error_text(self, error: float, unit: str) -> str: ...

    @abstractmethod
    def estimate_text(self, error: float, se: float, unit: str) -> str:
        """An error with its standard error, which “±” never stands for: that is an RMSE."""


@dataclass(frozen=True, eq=False)
class Numeric(Outcome):
    """On a censored row `y` is the limit, and `side` says where the value lies from it."""

    y: Floats
    side: Ints  # −1 below, 0 measured, 1 above
    is_numeric, task, guess = True, "regression", "the average"
    prediction_title = "Predicted (90% interval)"

    @property
    def is_censored(self) -> Bools:
        return np.asarray(self.side != 0)

    def outputs(self) -> Floats:
        return self.judged(self.y)[:, None]

    def decide(self, scores: Floats) -> Floats:
        return scores[..., 0]

    def error_unit(self, unit: str) -> tuple[str, float]:
        return unit, 1.0

    def judged(self, values: Floats) -> Floats:
        """On the scale on which misses are differences."""
        return values

    def misses(self, predictions: Floats) -> Floats:
        """A bound is missed only by how far the prediction lies on its wrong side."""
        miss = self.judged(self.y) - self.judged(predictions)
        return np.where(self.side * miss < 0, 0.0, miss)

    def error(self, mean_loss: Floats | float) -> Floats:
        return np.asarray(np.sqrt(mean_loss))

    def loss_per_error(self, ours: float, theirs: float) -> float:
        return (ours + theirs) or 1.0

    def running_null(self) -> Floats:
        return np.asarray(np.cumsum(self.y) / np.arange(1, len(self.y) + 1))

    @property
    def strata(self) -> Ints:
        return np.zeros(len(self.y), np.int64)

    def chances(self, own_scores: Floats, scores: Floats) -> Floats:
        return np.zeros_like(scores)

    def error_text(self, error: float, unit: str) -> str:
        return f"{phrases.justified(error, abs(error))} {unit}".rstrip()

    def estimate_text(self, error: float, se: float, unit: str) -> str:
        size = min(abs(error), 10 * se) or se
        shown = f"{phrases.justified(error, size)} {self.error_unit(unit)[0]}".rstrip()
        return f"{shown} (SE {phrases.justified(se, size)})"


@dataclass(frozen=True, eq=False)
class Ratios(Numeric):
    """Results on a log scale. A miss is log₁₀(measured / predicted)."""

    floor: float  # stands in for a result or a prediction of zero
    is_by_ratio = True

    def judged(self, values: Floats) -> Floats:
        return np.log10(np.where(values <= 0, self.floor, values))

    def decide(self, scores: Floats) -> Floats:
        return np.asarray(10 ** scores[..., 0].clip(-100, 100))

    def error_unit(self, unit: str) -> tuple[str, float]:
        return "log₁₀ units", 1.0

    def running_null(self) -> Floats:
        """The geometric mean."""
        return np.asarray(10 ** (np.cumsum(self.judged(self.y)) / np.arange(1, len(self.y) + 1)))

    def miss_at(self, value: float, error: float) -> float:
        return abs(value) * (1 - 1 / fold_change(error))

    def error_text(self, error: float, unit: str) -> str:
        return f"×{factor_text(error)}"


def fold_change(error: float) -> float:
    """The factor that an error in log₁₀ units stands for."""
    return float(10 ** min(error, 300))


def factor_text(error: float) -> str:
    factor = fold_change(error)
    return phrases.justified(factor, abs(factor - 1))


@dataclass(frozen=True, eq=False)
class Classes(Outcome):
    y: Floats  # codes
    count: int
    is_numeric, guess, prediction_title = False, "the commonest class", "Predicted"
    task = "classification (squared loss on class indicators)"

    def outputs(self) -> Floats:
        return np.asarray(np.eye(self.count)[self.strata])

    def decide(self, scores: Floats) -> Floats:
        return np.asarray(scores.argmax(axis=-1), float)

    def error_unit(self, unit: str) -> tuple[str, float]:
        return "%", 100.0

    def misses(self, predictions: Floats) -> Floats:
        return np.asarray(predictions != self.y, float)

    def error(self, mean_loss: Floats | float) -> Floats:
        return np.asarray(mean_loss)

    def loss_per_error(self, ours: float, theirs: float) -> float:
        return 1.0

    def running_null(self) -> Floats:
        return np.asarray(self.outputs().cumsum(axis=0).argmax(axis=1), float)

    @property
    def strata(self) -> Ints:
        return self.y.astype(np.int64)

    def chances(self, own_scores: Floats, scores: Floats) -> Floats:
        inverse_temperature = calibration.fit_inverse_temperature(own_scores, self.y)
        return calibration.probabilities(scores, inverse_temperature)

    def error_text(self, error: float, unit: str) -> str:
        return phrases.percent(error)

    def estimate_text(self, error: float, se: float, unit: str) -> str:
        return f"{phrases.percent(error)} (SE {phrases.percent(se)})"
