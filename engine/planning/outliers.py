"""Outlying results, which the other runs did not foresee, and how far each might reach.

If such a result is real, its effect may extend anywhere short of the ordinary runs around it.
Indicator kriging with a linear variogram says just that, and has nothing to tune: nearness is 1 at
the outlier, falls evenly to 0 at the ordinary runs, and stays high where none lies beyond.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from engine.base import Bools, Floats, Ints
from engine.numerics.model import Model

NEIGHBOURS = 60  # settings; the farther ones are hidden behind these
ALONE = 0.5  # standard deviations per coordinate, from an outlier to the nearest other setting
MOST_COORDINATES = 6  # those in which an outlier lies farthest out


@dataclass(frozen=True)
class OutlyingResult:
    position: int  # of its row among the model's
    score: float  # what was measured, on the modelled scale
    is_confirmed: bool  # the model takes it for real; otherwise it is doubted


def outlying_results(model: Model, is_outlier: Bools) -> tuple[OutlyingResult, ...]:
    """One for each setting whose rows are all outliers.

    An ordinary result at the same setting settles that it was an accident.
    """
    pseudo, setting = model.spec.pseudo, model.samples.setting
    if not is_outlier.any():
        return ()
    scores, found = model.spec.measured(model.samples).y, []
    for own in np.setdiff1d(setting[is_outlier], setting[~is_outlier]):
        rows = np.flatnonzero(setting == own)
        is_confirmed = not pseudo.is_doubted[rows].all()
        if is_confirmed:
            rows = rows[~pseudo.is_doubted[rows]]
        middle = int(rows[np.argsort(scores[rows])[len(rows) // 2]])
        found.append(OutlyingResult(middle, float(scores[middle]), is_confirmed))
    return tuple(found)


class OutlierReach:
    """How near settings are to each outlier. Every column counts alike in the distances.

    Where one or two columns alone set an outlier apart, it may recur whatever the others are.
    """

    def __init__(
        self, model: Model, outliers: tuple[OutlyingResult, ...], is_outlier: Bools
    ) -> None:
        self._model = model
        samples = model.samples
        settings, first = np.unique(samples.setting, return_index=True)
        places = self._placed(samples.x[first])
        ordinary = places[np.isin(settings, samples.setting[~is_outlier])]
        outlier_places = self._placed(samples.x[[outlier.position for outlier in outliers]])
        self._indicators = [
            _KrigedIndicator(place, places, np.arange(len(place))) for place in outlier_places
        ]
        self._in_subspaces = [
            (index, _KrigedIndicator(place, ordinary, coordinates))
            for index, place in enumerate(outlier_places)
            for coordinates in _isolating_coordinates(place, ordinary)
        ]

    def nearness(self, x: Floats, at_widest: bool) -> Floats:
        """(queries, outliers), from 0 to 1. `at_widest` also tries the isolating coordinates."""
        places = self._placed(x)
        found = np.column_stack([indicator.nearness(places) for indicator in self._indicators])
        for index, indicator in self._in_subspaces if at_widest else ():
            found[:, index] = np.maximum(found[:, index], indicator.nearness(places))
        return found

    def _placed(self, x: Floats) -> Floats:
        spec = self._model.spec
        return spec.encoding.standardized(spec.features(x)).clip(-1e6, 1e6)


class _KrigedIndicator:
    """The kriged indicator of one place among others, in some of their coordinates."""

    def __init__(self, place: Floats, others: Floats, coordinates: Ints) -> None:
        self._coordinates, place, others = coordinates, place[coordinates], others[:, coordinates]
        if others.shape[1] <= 2:  # seen in so few coordinates, many runs of a design coincide
            others = np.unique(others, axis=0)
        apart = np.linalg.norm(others - place, axis=1)
        nearest = np.argsort(apart, kind="stable")
        nearest = nearest[apart[nearest] > 0][:NEIGHBOURS]
        self._places = np.vstack([place, others[nearest]])
        self._weights, self._constant = _indicator_of_first(self._places)

    def nearness(self, places: Floats) -> Floats:
        apart = _distances(places[:, self._coordinates], self._places)
        return np.asarray((apart @ self._weights + self._constant).clip(0, 1))


def _isolating_coordinates(place: Floats, ordinary: Floats) -> list[Ints]:
    """The one coordinate, and the pair, in which it is farthest from all others, if it is far."""
    extreme, found = np.argsort(-np.abs(place), kind="stable")[:MOST_COORDINATES], []
    squares = (ordinary[:, extreme] - place[extreme]) ** 2
    for size in range(1, min(len(place), 3)):
        choices = [list(choice) for choice in combinations(range(len(extreme)), size)]
        gaps = [squares[:, choice].mean(axis=1).min() for choice in choices]
        if max(gaps) >= ALONE**2:
            found.append(extreme[choices[int(np.argmax(gaps))]])
    return found


def _distances(first: Floats, second: Floats) -> Floats:
    squares = (first**2).sum(axis=1)[:, None] + (second**2).sum(axis=1) - 2 * first @ second.T
    return np.asarray(np.sqrt(squares.clip(min=0)))


def _indicator_of_first(places: Floats) -> tuple[Floats, float]:
    """Weights on the distances to `places`, and a constant: 1 at the first, and 0 at the rest."""
    count = len(places)
    system = np.ones((count + 1, count + 1))
    system[:count, :count] = _distances(places, places)
    np.fill_diagonal(system, 0)
    wanted = np.zeros(count + 1)
    wanted[0] = 1
    solution = np.linalg.lstsq(system, wanted, rcond=1e-7)[0]  # two settings may share a place
    return np.asarray(solution[:count], float), float(solution[count])
