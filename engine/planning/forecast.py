"""Every result's prediction at some settings, and the chance that a run there is in spec."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from engine.base import Floats
from engine.explanation.guessed_estimate import GuessedBaseline
from engine.explanation.prediction import Predictions, predict
from engine.planning.campaign import Campaign
from engine.planning.objective import Objective


@dataclass(frozen=True, eq=False)
class Forecast:
    x: Floats
    predictions: Mapping[Objective, Predictions]
    chance_in_spec: Floats  # which a run that fails is not; 1 if there are no limits
    success: Floats  # the chance that it gives its results

    def text(self, objective: Objective, row: int, *, has_unit: bool = True) -> str:
        return self.predictions[objective].text(row, objective.data.target, has_unit=has_unit)


def forecast(campaign: Campaign, x: Floats) -> Forecast:
    predictions = {}
    for one in campaign.objectives:
        if one.validation:
            own = one.own(x)
            guess_variance = GuessedBaseline(one.data, one.model, own).variance
            predictions[one] = predict(one.validation, own, added_variance=guess_variance)
    in_spec = campaign.chance_in_spec(x) if campaign.limited else np.ones(len(x))
    return Forecast(x, predictions, in_spec, campaign.chance_of_success(x))
