"""The learning curve: held-out error against training rows, tuned afresh at every size."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.base import Bools, Floats, InputError, Ints, Progress
from engine.dataset import Dataset
from engine.numerics import fitting
from engine.numerics.options import Options
from engine.numerics.samples import Samples
from engine.numerics.threads import side_by_side
from engine.validation import loss
from engine.validation.average_curve import null_guess
from engine.validation.errors import measured_noise
from engine.validation.folds import Fold, make_folds, shuffled_folds
from engine.validation.power_law import PowerLaw
from engine.validation.thinning import compared_rows
from engine.validation.units import units_of

FEWEST_SETTINGS = 8
MOST_SIZES = 7
MOST_TESTED = 2000


@dataclass(frozen=True, eq=False)
class LearningCurve:
    sizes: Floats  # training rows
    rmse: Floats  # for classes, the share misjudged
    se: Floats  # from the choice of training rows: the band
    null_rmse: float
    noise: float | None  # only if measured or stated
    rows: int  # in the whole table
    is_complete: bool
    in_unit: "LearningCurve | None" = None  # the same as differences, if these errors are ratios

    @cached_property
    def law(self) -> PowerLaw:
        return PowerLaw(self.sizes, self.rmse, self.se, self.noise or 0.0)

    def forecast(self, rows: float) -> float:
        """The error to expect with this many rows."""
        if not 0 < rows < np.inf:
            raise InputError("A forecast needs a number of rows above zero.")
        return self.law.error_at(rows)[1]


def learning_curves(
    data: Dataset, options: Options, is_doubted: Bools, progress: Progress
) -> Iterator[LearningCurve]:
    """Yields the curve so far after each size. Doubted rows are trained on, but not tested."""
    samples = data.samples
    if samples.size < FEWEST_SETTINGS:
        raise InputError(f"A learning curve needs at least {FEWEST_SETTINGS} distinct rows.")
    folds = [f for f in _trials(samples, options) if not is_doubted[f.test].all()]
    random = np.random.default_rng(options.seed)
    cluster = units_of(samples).of_row
    # A row of the table that holds a whole curve is added whole, and counts once.
    entry = samples.repeat if data.point_ids is None else data.row_numbers
    orders = [_growth_order(samples, entry, cluster, fold.train, random) for fold in folds]
    most = int(np.median([len(order) for order in orders]))
    fewest = min(max(most // 40, 6), max(most // 2, 2))
    steps = min(MOST_SIZES, max(3, round(2 * np.log2(most / fewest)) + 1))
    counts = np.unique(np.geomspace(fewest, most, steps).round().astype(int))
    tested = [compared_rows(fold, is_doubted, MOST_TESTED) for fold in folds]
    tally = _Tally(data, folds, tested, is_doubted)
    in_unit = (
        _Tally(data.in_unit, folds, tested, is_doubted) if samples.outcome.is_by_ratio else None
    )
    for step, count in enumerate(counts):

        def trial(index: int, count: int = count, step: int = step) -> tuple[int, Floats]:
            def report(_fraction: float, _stage: str) -> None:
                done = counts[:step].sum() + count * index / len(folds)
                progress(done / counts.sum(), f"Learning curve, size {step + 1} of {len(counts)}")

            train, test = folds[index].train, samples.take(tested[index])
            rows = train[np.isin(entry[train], orders[index][:count])]
            model = fitting.fit(samples.take(rows), options, report)
            return len(np.unique(data.row_numbers[rows])), model.predict(
                test.x, report, test.groups
            )

        results = side_by_side(trial, range(1 if count > 2500 else len(folds)), count)
        is_complete = step == len(counts) - 1
        curve = tally.with_size(results, is_complete)
        if in_unit:
            curve = replace(curve, in_unit=in_unit.with_size(results, is_complete))
        yield curve


class _Tally:
    """The errors at each size so far."""

    def __init__(
        self, data: Dataset, folds: list[Fold], tested: list[Ints], is_doubted: Bools
    ) -> None:
        self._samples = samples = data.samples
        self._rows = len(np.unique(data.row_numbers))
        self._tests = [samples.take(rows).outcome for rows in tested]
        nulls = [
            test.losses(null_guess(samples, fold.train, rows))
            for fold, rows, test in zip(folds, tested, self._tests, strict=True)
        ]
        self._null = float(samples.outcome.error(np.concatenate(nulls).mean()))
        self._noise = floor.value if (floor := measured_noise(data, is_doubted)) else None
        self._points: list[tuple[float, float, float]] = []

    def with_size(self, trials: list[tuple[int, Floats]], is_complete: bool) -> LearningCurve:
        """Each trial is its number of training rows, and its predictions."""
        tests = self._tests[: len(trials)]
        means = [test.losses(guess).mean() for test, (_, guess) in zip(tests, trials, strict=True)]
        trial = np.repeat(np.arange(len(tests)), [len(test.y) for test in tests])
        error = loss.error_of(np.array(means)[trial], trial, self._samples.outcome)
        se = error.se if len(trials) > 1 else error.value / len(trial) ** 0.5
        self._points.append((round(np.mean([rows for rows, _ in trials])), error.value, se))
        sizes, rmse, ses = np.array(self._points).T
        return LearningCurve(sizes, rmse, ses, self._null, self._noise, self._rows, is_complete)


def without_baseline(data: Dataset, options: Options) -> tuple[Dataset, Options] | None:
    """The same problem with no baseline, if it has one."""
    if not (data.samples.baseline or options.linear_baseline):
        return None
    samples = replace(data.samples, x=data.samples.features, baseline="")
    return replace(data, samples=samples, fields=data.features), replace(
        options, linear_baseline=False
    )


def _trials(samples: Samples, options: Options) -> list[Fold]:
    """Small tables are cheap and noisy, so they get more repeats."""
    settings, seed = samples.size, options.seed
    if samples.time is not None:
        first, last = make_folds(samples, 2, seed)[0], make_folds(samples, 2, seed)[-1]
        return [last if settings > 40 else first] * (10 if settings <= 300 else 3)
    if settings > 2000:
        return shuffled_folds(samples, 5, seed)[:1] * 3
    if settings > 250:
        return shuffled_folds(samples, 5, seed)
    rounds = 2 if settings <= 60 else 1
    return [fold for extra in range(rounds) for fold in shuffled_folds(samples, 10, seed + extra)]


def _growth_order(
    samples: Samples, entry: Ints, cluster: Ints, train: Ints, random: np.random.Generator
) -> Ints:
    """Settings in the order they are added: group by group, and each class early."""
    rows = train[np.unique(entry[train], return_index=True)[1]]
    rows = rows[
        np.lexsort([random.random(len(rows)), random.random(cluster.max() + 1)[cluster[rows]]])
    ]
    strata, rank = samples.outcome.strata[rows], np.zeros(len(rows))
    for stratum in np.unique(strata):
        own = strata == stratum
        rank[own] = np.arange(own.sum()) / own.sum()
    return entry[rows[np.argsort(rank, kind="stable")]]
