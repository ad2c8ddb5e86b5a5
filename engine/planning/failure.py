"""Where runs fail: a classifier of the settings that gave a result and those that did not."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.base import Floats, Ints
from engine.numerics import fitting
from engine.numerics.inputs.layout import Inputs
from engine.numerics.options import Options
from engine.numerics.samples import Samples, number_settings
from engine.numerics.terms.geometry import squared_distances
from engine.planning.probit import Probit

MOST_ROWS = 300
LEAST_WEIGHT = 0.01  # in the ensemble, below which a classifier is not worth asking


@dataclass(frozen=True)
class _BoundaryPrior:
    """A prior for the boundary between working and failing, in coordinates of mean square 1."""

    linear: float = 0.0  # the variances of the kernel's linear and Gaussian parts
    gaussian: float = 0.0
    length: float = 1.0
    lapse_rate: float = 0.0  # as in `Probit`

    def kernel(self, products: Floats, squared: Floats) -> Floats:
        level = 1 + self.linear + self.gaussian
        bumps = np.exp(-squared / (2 * self.length**2))
        return np.asarray(level + self.linear * products + self.gaussian * bumps)


NO_BOUNDARY = _BoundaryPrior()
BOUNDARIES = (
    _BoundaryPrior(linear=49),
    _BoundaryPrior(linear=49, lapse_rate=0.05),
    _BoundaryPrior(linear=25, gaussian=9, length=1.2),
    _BoundaryPrior(gaussian=16, length=0.6),
)


class _Coordinates:
    """One way to place settings, centred on the runs."""

    def __init__(self, place: Callable[[Floats], Floats], runs: Floats) -> None:
        places = place(runs)
        self._place, self._centre = place, places.mean(axis=0)
        self._scale = float(np.sqrt(places.var(axis=0).sum())) or 1.0
        self._runs = (places - self._centre) / self._scale

    def geometry(self, x: Floats) -> tuple[Floats, Floats, Floats]:
        """(queries, runs) of products and of squared distances, and each query's own product."""
        places = (self._place(x) - self._centre).clip(-1e6, 1e6) / self._scale
        products, own = places @ self._runs.T, (places**2).sum(axis=1)
        return products, squared_distances(products, own, (self._runs**2).sum(axis=1)), own


class SuccessModel:
    """The chance that a run works. It is fitted when first asked."""

    def __init__(self, worked: Floats, failed: Floats, inputs: Inputs) -> None:
        self._made_from = (worked, failed, inputs)
        self._inputs, self._features = inputs, len(inputs.is_category)
        self._worked, self._failed = worked[:, : self._features], failed[:, : self._features]

    def is_made_from(self, worked: Floats, failed: Floats, inputs: Inputs) -> bool:
        """Whether it was given these very objects."""
        return all(map(operator.is_, self._made_from, (worked, failed, inputs)))

    @cached_property
    def _ensemble(self) -> "_Ensemble":
        return _Ensemble(self._worked, self._failed, self._inputs)

    def chance(self, x: Floats) -> Floats:
        """That a run at each row gives a result.

        Where a run has failed at that very setting, the classifiers count as one more run there.
        """
        x = x[:, : self._features]
        chance = self._ensemble.chance(x)
        worked, failed = self.tally(x)
        return np.where(failed > 0, (chance + worked) / (1 + worked + failed), chance)

    def tally(self, x: Floats) -> tuple[Ints, Ints]:
        """Per row: how many runs at exactly that setting worked, and how many failed."""
        numbers = number_settings(np.vstack([x[:, : self._features], self._worked, self._failed]))
        asked, of_worked, of_failed = np.split(numbers, [len(x), len(x) + len(self._worked)])
        worked = np.bincount(of_worked, minlength=numbers.max() + 1)
        failed = np.bincount(of_failed, minlength=numbers.max() + 1)
        return worked[asked], failed[asked]


class _Ensemble:
    """Gaussian-process classifiers, weighted by their leave-one-out likelihoods.

    Half the prior weight is on no boundary, so that failures which follow no setting steer little.
    """

    def __init__(self, worked: Floats, failed: Floats, inputs: Inputs) -> None:
        rows, self._odds_factor = _subsampled(len(worked), len(failed))
        x, has_worked = np.vstack([worked, failed])[rows], rows < len(worked)
        samples = Samples(
            x,
            has_worked.astype(float),
            inputs.is_category,
            number_settings(x),
            classes=2,
            structured=inputs.structured,
        )
        auto = fitting.fit(samples, Options())  # for which factors matter
        self._views = [
            _Coordinates(auto.spec.encoding.standardized, x),
            _Coordinates(auto.place, x),
        ]
        priors = [
            (0, NO_BOUNDARY),
            *((view, boundary) for view in (0, 1) for boundary in BOUNDARIES),
        ]
        among_runs = [view.geometry(x)[:2] for view in self._views]
        fits = [Probit(s.kernel(*among_runs[view]), has_worked, s.lapse_rate) for view, s in priors]
        scores = np.array([fit.log_score for fit in fits])
        weights = np.exp(scores - scores.max())
        weights[0] *= len(priors) - 1
        weights[weights < LEAST_WEIGHT * weights.sum()] = 0
        weighted = zip(priors, fits, weights / weights.sum(), strict=True)
        self._members = [(*prior, fit, weight) for prior, fit, weight in weighted if weight]
        self._surest = float(self._averaged(x[has_worked]).max())

    def chance(self, x: Floats) -> Floats:
        """No setting is surer to work than the runs that did."""
        return np.minimum(self._averaged(x), self._surest)

    def _averaged(self, x: Floats) -> Floats:
        chance, geometries = np.zeros(len(x)), [view.geometry(x) for view in self._views]
        for view, prior, fit, weight in self._members:
            products, squared, own = geometries[view]
            chance += weight * fit.chance(
                prior.kernel(products, squared), prior.kernel(own, 0 * own)
            )
        return np.asarray(self._odds_factor * chance / (1 + (self._odds_factor - 1) * chance))


def _subsampled(worked: int, failed: int) -> tuple[Ints, float]:
    """The rows to learn from, with the rarer kind spared; and the factor that restores the odds."""
    kept_failed = min(failed, max(MOST_ROWS // 2, MOST_ROWS - worked))
    kept_worked = min(worked, MOST_ROWS - kept_failed)
    random = np.random.default_rng(0)
    rows = [
        *random.permutation(worked)[:kept_worked],
        *worked + random.permutation(failed)[:kept_failed],
    ]
    return np.sort(rows), (worked / kept_worked) / (failed / kept_failed)
