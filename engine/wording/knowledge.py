"""What the user has told the model, and what it made of that, in sentences."""

from engine.base.phrases import listing
from engine.dataset import Dataset
from engine.explanation.estimate import learned_slope, slope_sentence
from engine.validation.nested import Validation


def methods(data: Dataset, validation: Validation) -> list[str]:
    said = []
    if data.samples.baseline == "strata":
        said.append(
            f"The model learned the difference from the mean of each {data.fields[-1].name}."
        )
    if slope := learned_slope(validation):
        said.append(f"{data.fields[-1].name} served as an estimate, with a slope that was learned.")
        said.append(slope_sentence(data, validation.model, slope))
    if monotone := data.samples.monotone:
        ways = [
            f"{'rise' if sign > 0 else 'fall'} with {data.fields[column].name}"
            for column, sign in monotone.signs
        ]
        said.append(
            f"In every fold the mean was constrained to {listing(ways, 12)}, by virtual "
            "observations of differences."
        )
    return said
