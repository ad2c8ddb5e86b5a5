"""A control chart of a model's misses on later samples: running bias and RMSEP, with limits.

The limits are ISO 12099's t and F tests against the stated error. They also allow for that error
being an estimate, and for misses with heavier tails than a normal distribution has.
"""

from dataclasses import dataclass

import numpy as np

from engine.base import Floats
from engine.validation.errors import Errors
from engine.validation.nested import Validation

WINDOW, FEWEST = 20, 5  # samples in a running figure
RISK = 0.003  # that a sound model's figure is beyond its limit at one look, as for 3σ
NORMAL_KURTOSIS = 3.0


@dataclass(frozen=True)
class StatedError:
    error: float  # on the scale on which misses are judged, or the share misjudged
    units: float  # independent ones that it was measured on
    kurtosis: float | None  # of those misses; None for classes

    @classmethod
    def of(cls, validation: Validation, errors: Errors) -> "StatedError":
        outcome, kurtosis = validation.samples.outcome, None
        if outcome.is_numeric:
            losses = outcome.losses(validation.predictions)[validation.calibrating]
            seen = np.mean(losses**2) / np.mean(losses) ** 2 if losses.any() else 0.0
            kurtosis = max(float(seen), NORMAL_KURTOSIS)
        return cls(errors.usual.error.value, errors.units, kurtosis)

    def bias_limit(self, count: Floats) -> Floats:
        """The model's own level is off by the mean of its training rows' noise."""
        from scipy.special import stdtrit

        reach = stdtrit(self._freedom(self.units), 1 - RISK / 2)
        return np.asarray(reach * self.error * np.sqrt(1 / count + 1 / self.units))

    def error_limit(self, count: Floats) -> Floats:
        from scipy import stats

        if self.kurtosis is None:  # Jeffreys' posterior for the share, and a binomial count
            wrong = self.error * self.units
            shape = (wrong + 0.5, self.units - wrong + 0.5)
            return np.asarray(stats.betabinom.ppf(1 - RISK, count, *shape) / count)
        ratio = stats.f.ppf(1 - RISK, self._freedom(count), self._freedom(self.units))
        return np.asarray(self.error * np.sqrt(ratio))

    def _freedom(self, count: Floats | float) -> Floats:
        """Satterthwaite's, for a mean of so many squared misses."""
        return np.asarray(np.maximum(2 * count / ((self.kurtosis or NORMAL_KURTOSIS) - 1), 1))


@dataclass(frozen=True, eq=False)
class ControlChart:
    """Per sample, oldest first. A running figure is of that sample and the last few before it."""

    stated: StatedError
    misses: Floats  # predicted − measured; for classes, 1 where wrong
    losses: Floats
    count: Floats  # of samples in the running figures
    bias: Floats  # NaN for classes
    bias_limit: Floats  # NaN while there are too few samples, as is `error_limit`
    error: Floats  # RMSEP, or the share misjudged
    error_limit: Floats

    def __len__(self) -> int:
        return len(self.misses)

    @property
    def is_biased(self) -> bool:
        return bool(len(self) and abs(self.bias[-1]) > self.bias_limit[-1])

    @property
    def has_drifted(self) -> bool:
        return self.is_biased or bool(len(self) and self.error[-1] > self.error_limit[-1])

    @property
    def lone_culprit(self) -> int | None:
        """The one sample without which the latest figures would be within their limits."""
        if not self.has_drifted or self.stated.kurtosis is None:
            return None
        latest = np.arange(len(self))[-WINDOW:]
        worst = int(latest[self.losses[latest].argmax()])
        rest = latest[latest != worst]
        stands_out = self.losses[worst] > self.losses[rest].sum()
        others = control_chart(self.misses[rest], self.losses[rest], self.stated)
        return worst if stands_out and not others.has_drifted else None


def control_chart(misses: Floats, losses: Floats, stated: StatedError) -> ControlChart:
    """Both are per independent sample: the mean over its scans or repeats."""
    count = np.minimum(np.arange(1, len(misses) + 1), WINDOW).astype(float)

    def running(values: Floats) -> Floats:
        return np.convolve(values, np.ones(WINDOW))[: len(values)] / count if len(values) else count

    sizes = np.arange(1.0, WINDOW + 1)

    def limits(of_sizes: Floats) -> Floats:
        return np.where(count < FEWEST, np.nan, of_sizes[count.astype(int) - 1])

    error, error_limit = running(losses), limits(stated.error_limit(sizes))
    bias = bias_limit = np.full(len(misses), np.nan)
    if stated.kurtosis is not None:
        bias, bias_limit, error = running(misses), limits(stated.bias_limit(sizes)), np.sqrt(error)
    return ControlChart(stated, misses, losses, count, bias, bias_limit, error, error_limit)
