"""Results that a model leans on little or only very locally, and how far each might reach.

If such a result is real, nothing says where its effect ends, but that the ordinary runs around it
lack it. Indicator kriging with a linear variogram says just that, and has nothing to tune: a share
is 1 at the surprise, falls evenly to 0 at the ordinary runs, and stays high where none lies beyond.
"""

from dataclasses import dataclass

import numpy as np

from engine.base import Floats
from engine.numerics.model import BATCH_CELLS, Model

NEIGHBOURS = 60  # settings; the farther ones are hidden behind these


@dataclass(frozen=True)
class Surprise:
    position: int  # of its row among the model's
    score: float  # what was measured, on the modelled scale
    is_confirmed: bool  # by its repeats; otherwise it is doubted


def surprises_of(model: Model) -> tuple[Surprise, ...]:
    """One per setting. An ordinary result at the same setting settles that it was an accident."""
    working, setting = model.spec.working, model.samples.setting
    if not working.is_aside.any():
        return ()
    scores, found = model.spec.measured(model.samples).y, []
    for own in np.setdiff1d(setting[working.is_aside], setting[~working.is_aside]):
        rows = np.flatnonzero(setting == own)
        is_confirmed = not working.is_doubted[rows].all()
        if is_confirmed:
            rows = rows[~working.is_doubted[rows]]
        middle = int(rows[np.argsort(scores[rows])[len(rows) // 2]])
        found.append(Surprise(middle, float(scores[middle]), is_confirmed))
    return tuple(found)


class Reach:
    """Distances count every column alike: the ordinary runs cannot say which made a surprise."""

    def __init__(self, model: Model, surprises: tuple[Surprise, ...]) -> None:
        self._model = model
        first = np.unique(model.samples.setting, return_index=True)[1]
        places = self._placed(model.samples.x[first])
        weights = np.zeros((len(places), len(surprises)))
        self._constants = np.zeros(len(surprises))
        for index, surprise in enumerate(surprises):
            apart = _distances(self._placed(model.samples.x[[surprise.position]]), places)[0]
            near = np.argsort(apart, kind="stable")[:NEIGHBOURS]
            weights[near, index], self._constants[index] = _indicator_of_first(places[near])
        is_used = weights.any(axis=1)
        self._places, self._weights = places[is_used], weights[is_used]

    def shares(self, x: Floats) -> Floats:
        """(queries, surprises), from 0 to 1: how far each query lies on a surprise's ground."""
        batches = 1 + len(x) * len(self._places) // BATCH_CELLS
        parts = [
            _distances(self._placed(part), self._places) @ self._weights
            for part in np.array_split(x, batches)
        ]
        return np.asarray((np.vstack(parts) + self._constants).clip(0, 1))

    def _placed(self, x: Floats) -> Floats:
        spec = self._model.spec
        return spec.encoding.standardized(spec.features(x)).clip(-1e6, 1e6)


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
