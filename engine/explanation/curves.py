"""A curve as it is predicted, and as it was measured in the runs behind that prediction."""

from dataclasses import dataclass

import numpy as np

from engine.base import Floats, Ints
from engine.dataset import Dataset
from engine.explanation.neighbours import Explanation, Neighbour
from engine.explanation.prediction import Curves, held_out_interval
from engine.explanation.profile import Profiler
from engine.numerics.model import Model
from engine.validation.nested import Validation

FINE_POINTS = 60
MOST_NEIGHBOURS = 4


def along(data: Dataset, x: Floats, at: Floats) -> Floats:
    """Each of the settings at each of these places, one whole curve after another."""
    rows = np.repeat(x, len(at), axis=0)
    rows[:, data.samples.axis] = np.tile(at, len(x))
    return data.complete(rows)


def fine_grid(data: Dataset) -> Floats:
    """To draw on. It is closest where the runs were sampled most closely."""
    times = data.times
    steps = np.linspace(0, len(times) - 1, FINE_POINTS)
    return np.union1d(np.interp(steps, np.arange(len(times)), times), times)


def predict_curves(
    data: Dataset,
    validation: Validation,
    x: Floats,
    at: Floats,
    groups: Ints | None = None,
    model: Model | None = None,
) -> Curves:
    """By the model of all the rows, unless it is to be a fold's."""
    model = model or validation.model
    groups = None if groups is None else np.repeat(groups, len(at), axis=0)
    posterior = model.posterior(along(data, x, at), groups=groups)
    mean, reach = posterior.mean[:, 0], validation.quantile() * posterior.predictive_sd
    ends = (model.target.back(end) for end in (mean, mean - reach, mean + reach))
    return Curves(at, *(end.reshape(len(x), len(at)) for end in ends))


def curve_through(profiler: Profiler, anchor: Floats) -> Curves:
    """Of one setting, to be drawn. It needs no validation."""
    grid = fine_grid(profiler.data)
    bands = profiler.bands(along(profiler.data, anchor[None], grid), 0)
    return Curves(grid, *(part[None] for part in bands))


@dataclass(frozen=True, eq=False)
class CurveAmongRuns:
    """Each run is the positions of its rows in the dataset, in order along the axis."""

    why: Explanation
    predicted: Curves  # of one query
    own: Ints | None  # the run that was held out for it
    neighbours: list[Ints]  # the one to start from, and then the nearest


def among_runs(why: Explanation, first: Neighbour | None = None) -> CurveAmongRuns:
    data, validation, samples = why.data, why.validation, why.data.samples
    near = np.concatenate([one.rows for one in (first, *why.neighbours) if one])
    runs = samples.run[near[near < len(samples)]].tolist()  # the rest are borrowed
    shares = np.bincount(samples.run, why.influence[: len(samples)])
    runs += [run for run in np.argsort(-shares)[:MOST_NEIGHBOURS] if shares[run] > 0]
    neighbours = [samples.rows_of_runs[run] for run in dict.fromkeys(runs)][:MOST_NEIGHBOURS]
    own = None if why.row is None else samples.rows_of_runs[samples.run[why.row]]
    if own is None or (validation.counted[why.row] and not validation.closed_form):
        grid, model = fine_grid(data), why.predictor[0]
        predicted = predict_curves(data, validation, why.x[None], grid, why.groups, model)
    else:  # no model is without this run, so only its own points are known as held out
        low, high = held_out_interval(validation)
        parts = (part[None, own] for part in (validation.predictions, low, high))
        predicted = Curves(samples.along[own], *parts)
    return CurveAmongRuns(why, predicted, own, neighbours)
