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

    def text(self, objective: Objective, row: int) -> str:
        predicted, target = self.predictions[objective], objective.data.target
        if not objective.is_by_ratio:
            return predicted.text(row, target)
        value, low, high = self.figures(objective, row)
        return " ".join(filter(None, [value, target.unit, f"({low} to {high})"]))

    def figures(self, objective: Objective, row: int) -> list[str]:
        """A number's prediction and its interval's ends, with the same digits in every row.

        On a log scale the error is a share of each figure, so a low end is never rounded to zero.
        """
        predicted, target = self.predictions[objective], objective.data.target
        values = [predicted.value[row], predicted.low[row], predicted.high[row]]
        if objective.is_by_ratio:
            share = min(float((predicted.high / predicted.value).min()) - 1, 1)
            return [target.show(value, share * abs(value)) for value in values]
        reach = float((predicted.high - predicted.low).min()) / 2
        return [target.show(value, reach) for value in values]


def forecast(campaign: Campaign, x: Floats) -> Forecast:
    predictions = {}
    for one in campaign.objectives:
        if one.validation:
            own = one.own(x)
            doubt = GuessedBaseline(one.data, one.model, own).variance
            predictions[one] = predict(one.validation, own, added_variance=doubt)
    in_spec = campaign.chance_in_spec(x) if campaign.limited else np.ones(len(x))
    return Forecast(x, predictions, in_spec, campaign.chance_of_success(x))
