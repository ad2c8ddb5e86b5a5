"""Where the rows, left to themselves, go against a stated rise or fall."""

from dataclasses import dataclass

import numpy as np

from engine.base import Floats
from engine.numerics.constraints import rises, worst_drops
from engine.numerics.model import Model
from engine.numerics.monotone import Monotone, ProbeLines
from engine.validation.loss import Estimate
from engine.validation.nested import Validation

MOST_LINES, MOST_STOPS = 60, 15


@dataclass(frozen=True)
class Reversal:
    column: int
    sign: int  # as stated
    at: tuple[float, float]  # the column's values, the lower first
    values: tuple[float, float]  # the result there, by the model without the statement
    z: float  # the change, in its standard deviations


def reversals(model: Model, monotone: Monotone) -> list[Reversal]:
    """The surest along each stated column, on lines through measured rows. The surest first."""
    x, lines = model.samples.x, ProbeLines(monotone, model.samples)
    anchors = x[np.random.default_rng(0).permutation(len(x))[:MOST_LINES]]
    found = []
    for column, sign in lines.signs:
        stops = np.unique(lines.tried(column, np.linspace(0, 1, MOST_STOPS)))[::sign]
        drawn = lines.through(anchors, column, np.tile(stops, (len(anchors), 1)))
        ends, _ = worst_drops([drawn], lambda rows: model.unconstrained(rows)[1])
        if len(ends):
            found.append(_surest(model, ends, column, sign))
    return sorted(found, key=lambda one: -one.z)


def _surest(model: Model, ends: Floats, column: int, sign: int) -> Reversal:
    mean = model.settings.spread * model.unconstrained(ends)[1]
    covariance = np.array(list(map(model.covariance(ends), range(len(ends)))))
    z = -rises(mean) / np.sqrt(np.maximum(rises(rises(covariance).T).diagonal(), 1e-300))
    pair = 2 * int(z.argmax()) + np.array([0, 1])[::sign]
    (low, high), (at_low, at_high) = ends[pair, column], model.target.back(mean[pair])
    return Reversal(column, sign, (low, high), (at_low, at_high), float(z.max()))


def cost_of_statements(validation: Validation) -> Estimate:
    """How much the constraints add to the error, on rows that each fold had not seen."""
    predictions = validation.predictions.copy()
    for index, fold in enumerate(validation.folds):
        model, tested = validation.fold_model(index), validation.as_tested(fold.test)
        mean = model.settings.spread * model.unconstrained(tested.x, tested.groups)[1]
        predictions[fold.test] = model.target.back(mean)
    losses = validation.samples.outcome.losses(predictions)
    return validation.change_from(losses[validation.counted])
