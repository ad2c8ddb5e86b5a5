"""The model of one source of related rows, with its own level, scale, noise and accidents."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from engine.base import Bools, Floats, Ints, Progress, silent
from engine.numerics.inputs.mixture import in_canonical_order
from engine.numerics.options import Options
from engine.numerics.related import Related
from engine.numerics.samples import Samples, number_settings
from engine.numerics.target import can_take_log

if TYPE_CHECKING:
    from engine.numerics.model import Model

FEWEST_SETTINGS = 5
MOST_ROWS = 1000  # of a source; more would cost much time, and add little
MOST_OWN = 300  # settings; a result with more does not look to the others
MORE_BY, MORE_TIMES = 8, 1.5  # "clearly more" settings than the borrower has
PROBES = 200  # settings that stand for all of a source's


@dataclass(frozen=True, eq=False)
class Lender:
    """Values are on its model's scale."""

    place: int  # among the borrower's `related`
    is_result: bool
    model: "Model"
    rows: Ints  # of the source, that the model learned from

    @property
    def spread(self) -> float:
        return self.model.settings.spread

    def mean(self, features: Floats) -> Floats:
        return self.model.mean(features)[:, 0]

    def unseen_mean(self, features: Floats) -> Floats:
        """As `mean`, but each setting's own results are left out."""
        row = _row_like(self._own_features, self._as_known(features))
        return self.mean(features) - np.where(row >= 0, self._own_pull[row], 0.0)

    def has_learned(self, features: Floats, results: Floats) -> Bools:
        """Per run: whether it is among the model's rows."""
        own = np.column_stack([self._own_features, self.model.samples.y])
        return _row_like(own, np.column_stack([self._as_known(features), results])) >= 0

    def shape(self, features: Floats) -> Floats:
        """The prior covariance among these rows, of a surface of unit variance like its own."""
        return self._prior(features) / self.prior_variance

    @cached_property
    def prior_variance(self) -> float:
        """Over its own settings, on the scale of its ridges."""
        return variance_across(self._prior(self.probes))

    @cached_property
    def probes(self) -> Floats:
        features = self.model.settings.features
        return features[:: -(-len(features) // PROBES)]

    def _prior(self, features: Floats) -> Floats:
        covariances = []
        for ridge in self.model.ridges:
            points = ridge.member.locate(features)
            gains = np.outer(points.gain, points.gain)
            covariances.append(ridge.power * gains * points.between(points))
        return self.model.spec.average(covariances)

    @cached_property
    def _own_features(self) -> Floats:
        return in_canonical_order(self.model.samples.features, self.model.samples.structured)

    def _as_known(self, features: Floats) -> Floats:
        """Listed as its rows are, and without the factors that those lack, or never vary."""
        own = self._own_features
        features = in_canonical_order(features, self.model.samples.structured)
        return np.where((own == own[0]).all(axis=0), own[0], features)

    @cached_property
    def _own_pull(self) -> Floats:
        """Per row: how far its setting's results moved the model there."""
        from engine.numerics.leave_out import leave_groups_out

        model, samples = self.model, self.model.samples
        first = np.unique(model.settings.of_row, return_index=True)[1]
        without = leave_groups_out(model, samples.setting[first]).mean
        return np.asarray(model.mean(samples.x, groups=samples.groups) - without)[:, 0]


def _row_like(rows: Floats, queries: Floats) -> Ints:
    """Per query: one of the rows that equals it, or −1."""
    code = number_settings(np.vstack([rows, queries]))
    row = np.full(code.max() + 1, -1)
    row[code[: len(rows)]] = np.arange(len(rows))
    return row[code[len(rows) :]]


def variance_across(covariance: Floats) -> float:
    """How much a surface with this covariance is expected to vary around its own mean."""
    return max(float(covariance.diagonal().mean() - covariance.mean()), 1e-12)


def lenders(
    samples: Samples, options: Options, log: bool, progress: Progress = silent
) -> list[Lender]:
    """Those of `samples.related` that could be borrowed from. Each is fitted only once."""
    if options.model == "textbook" or samples.classes:
        return []
    found = []
    for place, source in enumerate(samples.related):
        # Another campaign measures the same thing, so it is compared on the same scale.
        key = (place, options.seed, options.doubt, log and not source.is_result)
        if key not in source.lenders:
            source.lenders[key] = _lender(place, samples, options, log, progress)
        if source.lenders[key]:
            found.append(source.lenders[key])
    return found


def _lender(
    place: int, own: Samples, options: Options, log: bool, progress: Progress
) -> Lender | None:
    # A model may borrow, and a lender is a model: one of the two has to be imported late.
    from engine.numerics.fitting import fit, tune
    from engine.numerics.model import Model
    from engine.numerics.robust import extended

    source = own.related[place]
    rows = np.intersect1d(source.rows, _affordable(source.samples))
    if source.is_result and not _has_clearly_more(source, own):
        return None
    samples = learnable(source.samples, rows)
    if samples is None:
        return None
    options = Options(seed=options.seed, doubt=options.doubt)
    if not source.is_result:
        options = replace(options, scale="log" if log and can_take_log(samples) else "linear")
        return Lender(place, False, fit(samples, options, progress), rows)
    # Rows that no fold can hold out may tune them all.
    is_free = ~source.going_with(own, np.ones(len(own), bool))[rows]
    free = learnable(source.samples, rows[is_free])
    if free is None or len(free) < len(samples) / 3:
        return Lender(place, True, fit(samples, options, progress), rows)
    key = (source.samples, options, rows[is_free].tobytes())
    if key not in source.tunings:
        source.tunings[key] = tune(free, options, progress)
    spec = extended(samples, np.flatnonzero(is_free), options, source.tunings[key])
    return Lender(place, True, Model(spec), rows)


def _has_clearly_more(source: Related, own: Samples) -> bool:
    settings = len(np.unique(source.samples.setting[source.rows]))
    enough = max(MORE_TIMES * own.distinct, own.distinct + MORE_BY)
    return own.size <= MOST_OWN and settings >= enough


def _affordable(samples: Samples) -> Ints:
    """The same rows in every fold."""
    measured = np.flatnonzero(np.isfinite(samples.y))
    return np.random.default_rng(0).permutation(measured)[:MOST_ROWS]


def learnable(samples: Samples, rows: Ints) -> Samples | None:
    """These rows of a source, if a model can be made of them."""
    samples = replace(samples.in_unit, related=()).take(rows)
    if samples.classes or samples.distinct < FEWEST_SETTINGS or samples.side.all():
        return None
    samples = samples.with_limits_from(samples)
    if not np.ptp(samples.y) > 0:
        return None
    return without_lacking(samples)


def without_lacking(samples: Samples) -> Samples:
    """A factor that no row has becomes a constant, which a model ignores."""
    is_lacking = np.asarray(np.isnan(samples.x).all(axis=0))
    structured = tuple(one for one in samples.structured if not is_lacking[one.columns].all())
    return replace(samples, x=np.where(is_lacking, 0.0, samples.x), structured=structured)
