"""Findings about the values that the target can take: bounds assumed, and one that is offered."""

from collections.abc import Iterator

import numpy as np

from engine.base.phrases import figure
from engine.explanation.prediction import held_out_interval
from engine.findings.finding import Finding, FitEvidence, Fix

OFTEN = 0.05  # of the rows


def assumed_bounds(evidence: FitEvidence) -> Iterator[Finding]:
    """Said where the data come near enough to a bound for it to hold a prediction back."""
    target, validation = evidence.data.target, evidence.validation
    stated, used, y = validation.options, validation.model.target.options, validation.samples.y
    if used == stated:
        return
    reach = np.array([y.min(), y.max()]) + np.ptp(y) * np.array([-0.5, 0.5])
    if np.array_equal(used.bounded(reach), stated.bounded(reach)):
        return
    lower, upper = (
        None if own == given else own
        for own, given in ((used.lower, stated.lower), (used.upper, stated.upper))
    )
    if lower is not None and upper is not None:
        where = f"from {figure(lower, 6)} to {figure(upper, 6)}"
    else:
        where = f"no lower than {lower:g}" if upper is None else f"no higher than {upper:g}"
    yield Finding(
        "natural-bounds",
        "note",
        f"{target.name} is taken to run {f'{where} {target.unit}'.rstrip()}, going by its "
        f"{'unit' if target.unit else 'name'} and its values. Predictions keep to that.",
        "If it can go further, allow any value, or state its bounds under Tell it what you know.",
        "fit",
        fix=Fix("Allow any value", "unbounded"),
    )


def impossible_values(evidence: FitEvidence) -> Iterator[Finding]:
    """Where neither unit nor name says that zero is a bound, it is offered and not assumed."""
    data, options = evidence.data, evidence.validation.model.target.options
    is_settled = (
        options.lower is not None or options.upper is not None or not options.natural_bounds
    )
    if not data.samples.outcome.is_numeric or data.samples.y.min() < 0 or is_settled:
        return
    if (held_out_interval(evidence.validation)[0] < 0).mean() > OFTEN:
        yield Finding(
            "impossible-values",
            "note",
            f"Some intervals reach below 0, where {data.target.name} has never been measured.",
            "If it cannot go there, say so, and no prediction will.",
            "fit",
            fix=Fix("Keep above 0", "positive"),
        )
