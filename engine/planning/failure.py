"""Where runs fail: a classifier of the settings that gave a result and those that did not."""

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
SLIGHT = 0.01  # a weight below which a shape is not worth asking


@dataclass(frozen=True)
class _Shape:
    """A prior for the edge between working and failing, in places whose mean square is 1."""

    straight: float = 0.0  # the variances of the kernel's linear and Gaussian parts
    curved: float = 0.0
    length: float = 1.0
    mishaps: float = 0.0

    def kernel(self, products: Floats, squared: Floats) -> Floats:
        level = 1 + self.straight + self.curved
        bumps = np.exp(-squared / (2 * self.length**2))
        return np.asarray(level + self.straight * products + self.curved * bumps)


NO_EDGE = _Shape()
EDGES = (_Shape(49), _Shape(49, mishaps=0.05), _Shape(25, 9, 1.2), _Shape(0, 16, 0.6))


class _View:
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
        self._inputs, self._features = inputs, len(inputs.is_category)
        self._worked, self._failed = worked[:, : self._features], failed[:, : self._features]

    @cached_property
    def _edges(self) -> "_Edges":
        return _Edges(self._worked, self._failed, self._inputs)

    def chance(self, x: Floats) -> Floats:
        """That a run at each row gives a result.

        Where a run has failed at that very setting, the shapes count for one run beside its own.
        """
        x = x[:, : self._features]
        chance = self._edges.chance(x)
        worked, failed = self.tally(x)
        return np.where(failed > 0, (chance + worked) / (1 + worked + failed), chance)

    def tally(self, x: Floats) -> tuple[Ints, Ints]:
        """Per row: how many runs at exactly that setting worked, and how many failed."""
        numbers = number_settings(np.vstack([x[:, : self._features], self._worked, self._failed]))
        asked, of_worked, of_failed = np.split(numbers, [len(x), len(x) + len(self._worked)])
        worked = np.bincount(of_worked, minlength=numbers.max() + 1)
        failed = np.bincount(of_failed, minlength=numbers.max() + 1)
        return worked[asked], failed[asked]


class _Edges:
    """Averages a few shapes of edge, each weighted by how well it predicts left-out runs.

    Half the prior is on there being no edge, so that failures which follow no setting steer little.
    """

    def __init__(self, worked: Floats, failed: Floats, inputs: Inputs) -> None:
        rows, self._odds_factor = _thinned(len(worked), len(failed))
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
        self._views = [_View(auto.spec.encoding.standardized, x), _View(auto.place, x)]
        shapes = [(0, NO_EDGE), *((view, edge) for view in (0, 1) for edge in EDGES)]
        among_runs = [view.geometry(x)[:2] for view in self._views]
        fits = [Probit(s.kernel(*among_runs[view]), has_worked, s.mishaps) for view, s in shapes]
        scores = np.array([fit.log_score for fit in fits])
        weights = np.exp(scores - scores.max())
        weights[0] *= len(shapes) - 1
        weights[weights < SLIGHT * weights.sum()] = 0
        weighted = zip(shapes, fits, weights / weights.sum(), strict=True)
        self._members = [(*shape, fit, weight) for shape, fit, weight in weighted if weight]
        self._surest = float(self._by_shapes(x[has_worked]).max())

    def chance(self, x: Floats) -> Floats:
        """No setting is surer to work than the runs that did."""
        return np.minimum(self._by_shapes(x), self._surest)

    def _by_shapes(self, x: Floats) -> Floats:
        chance, geometries = np.zeros(len(x)), [view.geometry(x) for view in self._views]
        for view, shape, fit, weight in self._members:
            products, squared, own = geometries[view]
            chance += weight * fit.chance(
                shape.kernel(products, squared), shape.kernel(own, 0 * own)
            )
        return np.asarray(self._odds_factor * chance / (1 + (self._odds_factor - 1) * chance))


def _thinned(worked: int, failed: int) -> tuple[Ints, float]:
    """The rows to learn from, with the rarer kind spared; and the factor that restores the odds."""
    kept_failed = min(failed, max(MOST_ROWS // 2, MOST_ROWS - worked))
    kept_worked = min(worked, MOST_ROWS - kept_failed)
    random = np.random.default_rng(0)
    rows = [
        *random.permutation(worked)[:kept_worked],
        *worked + random.permutation(failed)[:kept_failed],
    ]
    return np.sort(rows), (worked / kept_worked) / (failed / kept_failed)
