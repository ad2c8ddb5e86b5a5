"""From the user's target to what the kernel models, and back: scale, baseline and bounds."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from engine.base import Floats, InputError
from engine.base.limits import LARGEST
from engine.numerics.estimate import CheapEstimate
from engine.numerics.inputs.encoding import Encoding
from engine.numerics.options import Options
from engine.numerics.outcome import Numeric
from engine.numerics.samples import Samples, baseline_column

if TYPE_CHECKING:
    from engine.numerics.loans.loan import Loan

Borrow = Callable[[Floats], tuple["Loan", ...]]

LARGEST_LOG = float(np.log(LARGEST))
DECADES_FOR_LOG = 1.5  # between the 5th and 95th percentiles
MOSTLY = 0.6  # the share of results above zero that a log scale needs


def can_take_log(samples: Samples) -> bool:
    """Zeros may be among the results, and so may a reading that noise took just below zero."""
    positive = samples.y[samples.y > 0]
    if not samples.outcome.is_numeric or len(positive) < MOSTLY * len(samples):
        return False
    return bool(-samples.y.min() <= np.quantile(positive, 0.05))


def spans_decades(samples: Samples) -> bool:
    """Zeros are also what a share of 0 to 100 has, so with them the rest must suit a logarithm.

    A detection limit hides the lowest decades.
    """
    positive = samples.y[samples.y > 0]
    low, high = np.quantile(positive, [0.05, 0.95])
    if len(positive) < len(samples) and np.median(positive) > (low * high**3) ** 0.25:
        return False
    decades = DECADES_FOR_LOG / 3 if (samples.side < 0).any() else DECADES_FOR_LOG
    return bool(high > low * 10**decades)


def as_measured(samples: Samples, floor: float | None) -> Numeric:
    """The results. With the `floor` of a log scale, a zero is a bound below that."""
    if floor is None:
        return Numeric(samples.y, samples.side)
    is_zero = samples.y <= 0
    return Numeric(np.where(is_zero, floor, samples.y), np.where(is_zero, -1, samples.side))


def log_floor(samples: Samples, log: bool) -> float | None:
    """The smallest result above zero, if the scale is logarithmic."""
    if log and not can_take_log(samples):
        raise InputError(
            "A log scale needs a target that is mostly above zero and never clearly below it. "
            "Use the linear scale."
        )
    return float(samples.y[samples.y > 0].min()) if log else None


def with_natural_bounds(options: Options, samples: Samples) -> Options:
    """Each one is assumed where none is stated, unless one of these rows lies beyond it."""
    if not options.natural_bounds:
        return options
    (lower, upper), y = samples.natural_bounds, options.bounded(samples.y)
    if options.lower is None and -np.inf < lower <= y.min() and lower != options.upper:
        options = replace(options, lower=lower)
    if options.upper is None and y.max() <= upper < np.inf and upper != options.lower:
        options = replace(options, upper=upper)
    return options


class Target:
    """Baselines are fitted on the rows given here and on no others.

    `borrow` is given what the stated baseline leaves of their results.
    """

    def __init__(
        self,
        samples: Samples,
        encoding: Encoding,
        options: Options,
        log: bool,
        borrow: Borrow | None = None,
    ) -> None:
        self.loans: tuple[Loan, ...] = ()
        self.log, self._encoding = log, encoding
        self.options = options  # its bounds are those in force
        self._has_classes, self._features = not samples.outcome.is_numeric, len(samples.is_category)
        self._kind = "" if not samples.outcome.is_numeric else samples.baseline
        self._slopes: Floats | None = None
        self.estimate: CheapEstimate | None = None
        y, aside = self.forward(samples.y), baseline_column(samples.x)
        if self._kind == "estimate":
            self.estimate = CheapEstimate.of(aside, y, log)
        elif self._kind == "strata":
            known, self._fallback = ~np.isnan(aside), float(y.mean())
            self._strata, of_row = np.unique(aside[known], return_inverse=True)
            self._means = np.bincount(of_row, y[known]) / np.bincount(of_row)
        if borrow:
            self.loans = borrow(self.modelled(samples)[:, 0])
            if self.estimate:
                self._borrow_first_if_better(samples, borrow)
        if options.linear_baseline and samples.outcome.is_numeric:
            left = self.modelled(samples)[:, 0]
            self._level = float(left.mean())
            self._slopes = _ridge_slopes(
                encoding.standardized(samples.features), left - self._level
            )

    def _borrow_first_if_better(self, samples: Samples, borrow: Borrow) -> None:
        """An estimate and a source may tell the same story. Whichever goes first takes the credit,
        and a rough estimate would leave nothing in which the source could be recognised.
        """
        y = self.forward(samples.y)
        if not (loans := borrow(y)):
            return
        left = y - sum(loan.at(samples.features) for loan in loans)
        values = baseline_column(samples.x)
        estimate = CheapEstimate.of(values, left, self.log)
        if np.var(left - estimate.baseline(values)) < self.modelled(samples).var():
            self.estimate, self.loans = estimate, loans

    @property
    def has_baseline(self) -> bool:
        """Whether the user has stated one. What is borrowed is explained by its rows."""
        return bool(self._kind) or self._slopes is not None

    def forward(self, values: Floats) -> Floats:
        return np.log(np.maximum(values, 1e-300)) if self.log else values

    def inverse(self, values: Floats) -> Floats:
        return np.exp(values.clip(-LARGEST_LOG, LARGEST_LOG)) if self.log else values

    def back(self, values: Floats) -> Floats:
        """To the user's unit, within its bounds."""
        values = self.inverse(values)
        if self._has_classes:
            return values
        return self.options.bounded(values)

    def baseline(self, x: Floats) -> Floats:
        """On the modelled scale, with what is borrowed; zero when there is none."""
        borrowed = (loan.at(x[:, : self._features]) for loan in self.loans)
        return sum(borrowed, self.stated_baseline(x))

    def stated_baseline(self, x: Floats) -> Floats:
        base = np.zeros(len(x))
        if self.estimate:
            base = self.estimate.baseline(baseline_column(x))
        elif self._kind == "strata":
            means = dict(zip(self._strata.tolist(), self._means.tolist(), strict=True))
            base = np.array(
                [means.get(code, self._fallback) for code in baseline_column(x).tolist()]
            )
        if self._slopes is not None:
            standard = self._encoding.standardized(x[:, : self._features])
            base = base + self._level + standard @ self._slopes
        return base

    def estimate_basis(self, x: Floats) -> Floats | None:
        """What the kernels take of the estimate, to learn the rest of its slope."""
        return self.estimate.basis(baseline_column(x)) if self.estimate else None

    def modelled(self, samples: Samples) -> Floats:
        """(rows, outputs): what is left for the kernel to learn."""
        if self._has_classes:
            return samples.outcome.outputs()
        return (self.forward(samples.y) - self.baseline(samples.x))[:, None]

    def noise(self, samples: Samples) -> Floats | None:
        if samples.noise is None or self._has_classes:
            return None
        known = samples.noise[samples.noise > 0]
        if not len(known):
            return None
        noise = np.where(samples.noise > 0, samples.noise, np.median(known))
        return noise / samples.y if self.log else noise


def _ridge_slopes(standard: Floats, y: Floats) -> Floats:
    """A linear fit whose penalty is chosen by generalised cross-validation."""
    left, singular, right = np.linalg.svd(standard, full_matrices=False)
    penalties = len(y) * np.logspace(3, -8, 23)[:, None]
    kept = singular**2 / (singular**2 + penalties)
    misses = y - (kept * (y @ left)) @ left.T
    freedom = np.maximum(len(y) - 1 - kept.sum(axis=1), 1e-9)
    penalty = penalties[np.argmin((misses**2).sum(axis=1) / freedom**2)]
    return np.asarray((singular / (singular**2 + penalty) * (y @ left)) @ right)
