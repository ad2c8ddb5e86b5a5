"""How much better than guessing a model is, and how sure that is."""

from dataclasses import dataclass

import numpy as np

from engine.validation import loss
from engine.validation.nested import Validation

MIN_USEFUL_GAIN = 0.05
CLEAR = 1.8  # standard errors


@dataclass(frozen=True)
class Skill:
    """On the held-out rows that are not doubted: one accident would swamp both errors."""

    error: float
    null_error: float
    evidence: float  # how many standard errors the model is ahead by

    @property
    def gain(self) -> float:
        """The share of the null model's error that the model removes."""
        return 1 - self.error / self.null_error if self.null_error else 0.0

    @property
    def is_useful(self) -> bool:
        return self.gain > MIN_USEFUL_GAIN

    @property
    def is_clear(self) -> bool:
        return self.is_useful and self.evidence > CLEAR


def skill_of(validation: Validation) -> Skill:
    """The evidence is the better of two paired tests, one on losses tamed by a square root."""
    samples, is_sound = validation.samples, ~validation.model.is_doubted
    nulls = validation.null_predictions.copy()
    if not is_sound.all():  # the guess, too, is made without them
        for fold in validation.folds:
            if len(sound := fold.train[is_sound[fold.train]]):
                nulls[fold.test] = validation.guess(sound, fold.test)
    rows, outcome = validation.counted & is_sound, samples.outcome
    rows = rows if rows.any() else validation.counted
    ours, theirs = (outcome.losses(guess)[rows] for guess in (validation.predictions, nulls))
    cluster = validation.cluster[rows]
    leads = (
        loss.mean_of(np.sqrt(theirs) - np.sqrt(ours), cluster),
        loss.error_change(theirs, ours, cluster, outcome),
    )
    return Skill(
        float(outcome.error(ours.mean())),
        float(outcome.error(theirs.mean())),
        max(lead.value / max(lead.se, 1e-150) for lead in leads),
    )
