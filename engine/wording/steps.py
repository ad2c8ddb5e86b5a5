"""The sum from a measurement to a prediction, for under a picture of only some of its steps."""

from collections.abc import Sequence
from dataclasses import replace

from engine.explanation.contributions import Contributions
from engine.explanation.waterfall import Step, Waterfall


def sum_text(found: Waterfall, drawn: Sequence[Step], parts: Sequence[tuple[str, float]]) -> str:
    """`parts` name and share out the steps that are `drawn`. All other steps follow them."""
    steps = [Step("input", name, change) for name, change in parts]
    others = [step for step in found.steps if step.inputs and step not in drawn]
    if others:
        steps.append(Step("others", "other inputs", sum(step.change for step in others)))
    for step in found.steps:
        if not step.inputs:
            steps.append(replace(step, text=step.text[0].lower() + step.text[1:]))
    start, *changes, end = replace(found, steps=tuple(steps)).numbers()
    terms = [
        f"{change} ({step.text})"
        for step, change in zip(steps, changes, strict=True)
        if change.strip("0.")
    ]
    return f"{' '.join([start, *terms])} = {end}."


def bands_text(found: Waterfall, step: Step, shares: Contributions) -> str:
    """It says how the neighbour differs, as the list of neighbours does."""
    parts = [("bands", step.change)]
    if found.size(shares.drift) != found.size(0):
        parts = [("bands", step.change - shares.drift), ("level and size", shares.drift)]
    said = sum_text(found, [step], parts)
    if named := shares.named():
        way = "lower" if named[0].difference > 0 else "higher"
        said += f" Main band: {shares.place(named[0])}, where {found.reference} is {way}."
    return said
