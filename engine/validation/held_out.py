"""Each row's prediction by a model that had not seen it."""

from dataclasses import dataclass

import numpy as np

from engine.base import Bools, Floats, InputError, Ints
from engine.numerics.model import Model, Posterior
from engine.numerics.samples import Samples

FARTHEST_Z = 1000.0  # a fold whose rows all agree expects no miss at all


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Per row. `mean` and `predictive_sd` are on the scale of the model that predicted the row."""

    predictions: Floats
    mean: Floats
    predictive_sd: Floats
    z: Floats
    between: Floats  # the variance that new groups would add, where the row's own were known
    is_log: Bools
    chances: Floats  # (rows, classes)

    @classmethod
    def blank(cls, rows: int, outputs: int) -> "HeldOut":
        predictions, predictive_sd, z, between = np.zeros((4, rows))
        mean, chances = np.zeros((2, rows, outputs))
        return cls(predictions, mean, predictive_sd, z, between, np.zeros(rows, bool), chances)

    @classmethod
    def from_bytes(cls, saved: bytes, rows: int, outputs: int) -> "HeldOut":
        if len(saved) != 8 * rows * (5 + 2 * outputs):
            raise InputError("The saved validation is that of another table.")
        parts = np.frombuffer(saved, "<f8").reshape(-1, rows).copy()
        predictions, predictive_sd, z, between, is_log = parts[:5]
        mean, chances = np.split(parts[5:], 2)
        return cls(predictions, mean.T, predictive_sd, z, between, is_log > 0, chances.T)

    def to_bytes(self) -> bytes:
        per_row = (self.predictions, self.predictive_sd, self.z, self.between, self.is_log)
        return np.vstack([*per_row, self.mean.T, self.chances.T]).astype("<f8").tobytes()

    def put(self, rows: Ints, model: Model, posterior: Posterior, tested: Samples) -> None:
        """`tested` has the groups that the rows were predicted in."""
        self.predictions[rows] = model.spec.decide(posterior.mean)
        self.mean[rows], self.predictive_sd[rows] = posterior.mean, posterior.predictive_sd
        self.is_log[rows] = model.target.log
        z = model.spec.measured(tested).misses(posterior.mean[:, 0]) / posterior.predictive_sd
        self.z[rows] = z.clip(-FARTHEST_Z, FARTHEST_Z)

        self.between[rows] = _variance_between(model, tested)


def _variance_between(model: Model, tested: Samples) -> Floats:
    """A new group misses the average of k known ones by their variance, and a kth of it again."""
    known, learned = model.known(tested.groups), model.settings.groups
    if known is None or learned is None or not tested.outcome.is_numeric:
        return np.zeros(len(tested))
    counts = np.array([len(np.unique(codes)) for codes in learned.T])
    return np.asarray(((known >= 0) * model.between_groups(tested.x)) @ (1 + 1 / counts))
