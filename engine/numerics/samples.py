"""Measured rows as arrays, and the distinct settings that replicates collapse to."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from engine.base import Bools, Floats, Ints
from engine.numerics.centre_point import is_centre_point
from engine.numerics.inputs.layout import Input, Inputs
from engine.numerics.monotone import Monotone
from engine.numerics.outcome import Classes, Numeric, Outcome, Ratios
from engine.numerics.pseudo_observations import PseudoObservations
from engine.numerics.related import Related
from engine.numerics.repeats import MIN_REPEATS, Scatter, replicate_scatter

LEADING_COLUMNS = 32  # enough to tell the rows of most wide tables apart


@dataclass(frozen=True, eq=False)
class Samples:
    """`x` holds the features, then the baseline column if there is one. NaN is missing.

    A category holds level codes. So does `y`, when there are classes.
    """

    x: Floats
    y: Floats
    is_category: Bools  # per feature
    setting: Ints  # equal for rows with the same features; see `number_settings`
    baseline: Literal["", "estimate", "strata"] = ""
    noise: Floats | None = None  # standard deviation of each measurement
    groups: Ints | None = None  # (rows, groupings): the codes of each row's day, batch or subject
    has_shifts: bool = True  # the model learns the variance between groups
    time: Floats | None = None
    classes: int = 0
    censoring: Ints | None = None  # −1 or 1 where the result lies below or above its `y`
    unstated: Bools | None = None  # bounds that name no limit; see `with_limits_from`
    trusted: Bools | None = None  # rows that the user vouches for: they are never doubted
    structured: tuple[Input, ...] = ()  # spectra and structures among the features
    tied: Ints | None = None  # equal for rows that are held out together, but share no shift
    has_scans: bool = False  # tied rows are one sample, scanned several times
    turn: Ints | None = None  # each row's place in its project's deal of folds
    natural_bounds: tuple[float, float] = (-np.inf, np.inf)  # of this kind of result, by its unit
    failed: Floats | None = None  # (other runs, features): the settings that gave no result
    ratio_floor: float | None = None  # the smallest result above zero, if misses are ratios
    axis: int | None = None  # the feature that each run's curve goes along, if results are curves
    related: tuple[Related, ...] = ()  # rows to borrow from
    monotone: Monotone | None = None  # the columns that the result only rises or falls with

    def __len__(self) -> int:
        return len(self.y)

    @cached_property
    def inputs(self) -> Inputs:
        return Inputs(self.is_category, self.structured)

    @property
    def side(self) -> Ints:
        """`censoring` for every row: 0 where the result was measured."""
        return np.zeros(len(self), np.int64) if self.censoring is None else self.censoring

    @property
    def outcome(self) -> Outcome:
        if self.classes:
            return Classes(self.y, self.classes)
        if self.ratio_floor is None:
            return Numeric(self.y, self.side)
        return Ratios(self.y, np.where(self.y <= 0, -1, self.side), self.ratio_floor)

    @cached_property
    def by_ratio(self) -> "Samples":
        """The same rows, judged as a model on a log scale should be. No fit heeds this."""
        return replace(self, ratio_floor=float(self.y[self.y > 0].min()))

    @property
    def in_unit(self) -> "Samples":
        return self if self.ratio_floor is None else replace(self, ratio_floor=None)

    @property
    def features(self) -> Floats:
        return self.x[:, : len(self.is_category)]

    @property
    def estimate(self) -> Floats | None:
        """The baseline column, if it holds a cheap estimate of the result."""
        return baseline_column(self.x) if self.baseline == "estimate" else None

    @property
    def distinct(self) -> int:
        return len(np.unique(self.setting))

    @cached_property
    def repeat(self) -> Ints:
        """Equal for true repeats: rows with the same setting, groups and cheap estimate."""
        others = [part for part in (self.groups, self.estimate) if part is not None]
        if not others:
            return self.setting
        return number_settings(np.column_stack([self.setting, *others]).astype(float))

    @cached_property
    def features_of_repeats(self) -> Floats:
        """(size, features), in the order of `repeat`. Kept, since spectra are slow to copy."""
        return self.features[np.unique(self.repeat, return_index=True)[1]]

    @property
    def has_curves(self) -> bool:
        """With no factor beside the axis, there is but one curve to learn, like any other line."""
        return self.axis is not None and len(self.inputs) > 1

    @property
    def along(self) -> Floats:
        """Of curves: each row's place on the axis."""
        assert self.axis is not None
        return self.x[:, self.axis]

    @cached_property
    def run(self) -> Ints:
        """Of curves: equal for the points of one, which differ only along the axis."""
        assert self.axis is not None
        shared = [codes for codes in (self.groups, self.tied) if codes is not None]
        return number_settings(np.column_stack([*shared, np.delete(self.features, self.axis, 1)]))

    @cached_property
    def rows_of_runs(self) -> list[Ints]:
        """Of curves: each one's rows, in order along the axis."""
        order = np.lexsort([self.along, self.run])
        return np.split(order, np.cumsum(np.bincount(self.run))[:-1])

    @cached_property
    def size(self) -> int:
        """How many entries the repeats collapse to, which decides what a model costs."""
        return len(np.unique(self.repeat))

    @cached_property
    def is_centre_point(self) -> Bools:
        return is_centre_point(self.x[:, self.inputs.numbers])

    def take(self, rows: Ints | Bools) -> "Samples":
        def some(values: NDArray[Any] | None) -> NDArray[Any] | None:
            return None if values is None else values[rows]

        return replace(
            self,
            x=self.x[rows],
            y=self.y[rows],
            setting=self.setting[rows],
            noise=some(self.noise),
            groups=some(self.groups),
            tied=some(self.tied),
            turn=some(self.turn),
            time=some(self.time),
            censoring=some(self.censoring),
            unstated=some(self.unstated),
            trusted=some(self.trusted),
            monotone=replace(self.monotone, is_thorough=False) if self.monotone else None,
            related=tuple(one.beside(self, rows) for one in self.related),
        )

    def with_limits_from(self, known: "Samples") -> "Samples":
        """A bound that names no limit gets the smallest, or largest, of the known results."""
        if self.unstated is None:
            return self
        stated = known.y if known.unstated is None else known.y[~known.unstated]
        stated = stated[~np.isnan(stated)]
        if not len(stated):
            return self
        lowest = stated[stated > 0].min() if stated.min() == 0 < stated.max() else stated.min()
        y = np.where(self.unstated, np.where(self.side < 0, lowest, stated.max()), self.y)
        return self if np.array_equal(y, self.y) else replace(self, y=y)


def baseline_column(x: Floats) -> Floats:
    """Of any rows for a model that has one."""
    return x[:, -1]


def number_settings(features: Floats) -> Ints:
    """Number the distinct rows in sorted order, which no reordering or rescaling changes."""
    ranks = _ranks(features[:, :LEADING_COLUMNS])
    tied = np.bincount(ranks)[ranks] > 1
    if features.shape[1] > LEADING_COLUMNS and tied.any():
        finer = np.zeros_like(ranks)
        finer[tied] = _ranks(features[tied])
        return np.unique(ranks * len(ranks) + finer, return_inverse=True)[1]
    return ranks


def _ranks(values: Floats) -> Ints:
    # As big-endian integers with the sign folded in, floats sort like their bytes.
    bits = np.ascontiguousarray(np.where(np.isnan(values), np.inf, values + 0.0)).view(np.int64)
    ordered = (bits ^ ((bits >> 63) | np.int64(-(2**63)))).astype(">i8")
    return np.unique(ordered.view(f"V{8 * values.shape[1]}").ravel(), return_inverse=True)[1]


@dataclass(frozen=True, eq=False)
class Settings:
    """One entry per set of repeats, on the modelled scale, centred and of unit spread."""

    features: Floats
    groups: Ints | None  # None if the model has no random effects
    y: Floats  # (settings, outputs): one output, or one per class
    count: Floats
    variance: Floats | None  # of each mean, as far as stated noise or repeats tell
    widening: Floats  # further variance of each mean, from bounds, blanks and doubts
    is_skipped: Bools  # by the search: all its rows are doubted, a peak, or a later scan
    of_row: Ints
    row_share: Floats  # of each row in its setting's mean
    centre_share: Floats  # of each row in `centre`
    centre: Floats
    spread: float
    scatter: Scatter | None  # of repeats, where no noise is stated
    is_monotone: bool = False
    estimate: Floats | None = None  # see `Estimate.basis`

    def __len__(self) -> int:
        return len(self.y)

    @cached_property
    def known(self) -> Floats | None:
        """All the variance that tuning takes as given. It ignores the skipped settings."""
        if not self.widening[~self.is_skipped].any():
            return self.variance
        return self.widening if self.variance is None else self.variance + self.widening


def _is_first_scan(samples: Samples) -> Bools:
    """A sample's scans share one result, which a search would take for a lack of noise."""
    if not samples.has_scans or samples.tied is None:
        return np.ones(len(samples), bool)
    first = np.full(samples.tied.max() + 1, samples.setting.max())
    np.minimum.at(first, samples.tied, samples.setting)
    return np.asarray(samples.setting == first[samples.tied])


def collapse(
    samples: Samples,
    modelled: Floats,
    noise: Floats | None,
    pseudo: PseudoObservations,
    like: Settings | None = None,
    estimate: Floats | None = None,
) -> Settings:
    """Average the replicates. `modelled` is (rows, outputs) and `noise` is on its scale.

    With `like`, its spread and scatter are used, so that these rows cannot sway them.
    """
    _, first, of_row, count = np.unique(
        samples.repeat, return_index=True, return_inverse=True, return_counts=True
    )
    is_sound = ~pseudo.is_aside
    centre_share = is_sound / max(is_sound.sum(), 1)
    centre = centre_share @ modelled
    if like is None:
        spread = float(np.sqrt(np.mean((modelled[is_sound] - centre) ** 2))) or 1.0
        scatter, is_exact = None, ~pseudo.is_doubted & (pseudo.value == samples.y)
        is_exact &= samples.side == 0
        if noise is None and samples.outcome.is_numeric and is_exact.any():
            scatter = replicate_scatter(of_row[is_exact], modelled[is_exact, 0])
    else:
        spread, scatter = like.spread, like.scatter
    if scatter and scatter.freedom >= MIN_REPEATS:
        noise = np.full(len(samples), scatter.floor)
    own = np.clip(np.zeros(len(samples)) if noise is None else noise / spread, 1e-6, 1e15) ** 2
    precision = 1 / (own + pseudo.variance / spread**2)
    total, unwidened = np.bincount(of_row, precision), np.bincount(of_row, 1 / own)
    row_share = precision / total[of_row]
    y = [np.bincount(of_row, row_share * output) for output in ((modelled - centre) / spread).T]
    widening = 1 / total - 1 / unwidened
    return Settings(
        features=samples.features_of_repeats,
        groups=None if samples.groups is None else samples.groups[first],
        y=np.column_stack(y),
        count=count.astype(float),
        variance=None if noise is None else 1 / unwidened,
        widening=np.where(widening > 1e-11, widening, 0.0),
        is_skipped=np.bincount(of_row, is_sound & _is_first_scan(samples)) == 0,
        of_row=of_row,
        row_share=row_share,
        centre_share=centre_share,
        centre=centre,
        spread=spread,
        scatter=scatter,
        is_monotone=samples.monotone is not None,
        estimate=None if estimate is None else estimate[first],
    )
