"""Results that the other runs did not foresee, and how far each might reach.

If such a result is real, nothing says where its effect ends, but that the ordinary runs around it
lack it. Indicator kriging with a linear variogram says just that, and has nothing to tune: a share
is 1 at the outlier, falls evenly to 0 at the ordinary runs, and stays high where none lies beyond.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from engine.base import Bools, Floats, Ints
from engine.numerics.model import Model

NEIGHBOURS = 60  # settings; the farther ones are hidden behind these
ALONE = 0.5  # standard deviations per coordinate, from an outlier to the nearest other setting
SUSPECTS = 6  # coordinates: those in which an outlier lies farthest out


@dataclass(frozen=True)
class OutlyingResult:
    position: int  # of its row among the model's
    score: float  # what was measured, on the modelled scale
    is_confirmed: bool  # the model takes it for real; otherwise it is doubted


def outlying_results(model: Model, is_outlier: Bools) -> tuple[OutlyingResult, ...]:
    """One per setting of the rows that are odd.

    An ordinary result at the same setting settles that it was an accident.
    """
    working, setting = model.spec.working, model.samples.setting
    if not is_outlier.any():
        return ()
    scores, found = model.spec.measured(model.samples).y, []
    for own in np.setdiff1d(setting[is_outlier], setting[~is_outlier]):
        rows = np.flatnonzero(setting == own)
        is_confirmed = not working.is_doubted[rows].all()
        if is_confirmed:
            rows = rows[~working.is_doubted[rows]]
        middle = int(rows[np.argsort(scores[rows])[len(rows) // 2]])
        found.append(OutlyingResult(middle, float(scores[middle]), is_confirmed))
    return tuple(found)


class OutlierReach:
    """Distances count every column alike: the ordinary runs cannot say which made an outlier.

    Where one or two columns alone set it apart from them, it may hold whatever the others are.
    """

    def __init__(
        self, model: Model, outliers: tuple[OutlyingResult, ...], is_outlier: Bools
    ) -> None:
        self._model = model
        samples = model.samples
        settings, first = np.unique(samples.setting, return_index=True)
        places = self._placed(samples.x[first])
        ordinary = places[np.isin(settings, samples.setting[~is_outlier])]
        tops = self._placed(samples.x[[outlier.position for outlier in outliers]])
        self._grounds = [_KrigedIndicator(top, places, np.arange(len(top))) for top in tops]
        self._wider = [
            (index, _KrigedIndicator(top, ordinary, coordinates))
            for index, top in enumerate(tops)
            for coordinates in _setting_apart(top, ordinary)
        ]

    def shares(self, x: Floats, at_widest: bool) -> Floats:
        """(queries, outliers), from 0 to 1: how far each query lies on an outlier's ground."""
        places = self._placed(x)
        found = np.column_stack([ground.shares(places) for ground in self._grounds])
        for index, ground in self._wider if at_widest else ():
            found[:, index] = np.maximum(found[:, index], ground.shares(places))
        return found

    def _placed(self, x: Floats) -> Floats:
        spec = self._model.spec
        return spec.encoding.standardized(spec.features(x)).clip(-1e6, 1e6)


class _KrigedIndicator:
    """The kriged indicator of one place among others, in some of their coordinates."""

    def __init__(self, top: Floats, others: Floats, coordinates: Ints) -> None:
        self._coordinates, top, others = coordinates, top[coordinates], others[:, coordinates]
        if others.shape[1] <= 2:  # seen in so few coordinates, many runs of a design coincide
            others = np.unique(others, axis=0)
        apart = np.linalg.norm(others - top, axis=1)
        nearest = np.argsort(apart, kind="stable")
        nearest = nearest[apart[nearest] > 0][:NEIGHBOURS]
        self._places = np.vstack([top, others[nearest]])
        self._weights, self._constant = _indicator_of_first(self._places)

    def shares(self, places: Floats) -> Floats:
        apart = _distances(places[:, self._coordinates], self._places)
        return np.asarray((apart @ self._weights + self._constant).clip(0, 1))


def _setting_apart(top: Floats, ordinary: Floats) -> list[Ints]:
    """The one coordinate, and the pair, in which it is farthest from all others, if it is far."""
    suspects, found = np.argsort(-np.abs(top), kind="stable")[:SUSPECTS], []
    squares = (ordinary[:, suspects] - top[suspects]) ** 2
    for size in range(1, min(len(top), 3)):
        choices = [list(choice) for choice in combinations(range(len(suspects)), size)]
        gaps = [squares[:, choice].mean(axis=1).min() for choice in choices]
        if max(gaps) >= ALONE**2:
            found.append(suspects[choices[int(np.argmax(gaps))]])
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
