"""Findings about days, batches and subjects."""

from collections.abc import Iterator

import numpy as np

from engine.base import phrases
from engine.dataset import Dataset, error_text
from engine.dataset.relations import associations
from engine.explanation.groups import Component, components
from engine.findings.columns import CONFOUNDED
from engine.findings.finding import Finding, FitEvidence
from engine.numerics.model import Model


def about_component(data: Dataset, model: Model, one: Component) -> str:
    noun = one.field.noun
    between, within, left = (
        error_text(data, sd / np.log(10) if model.target.log else sd)
        for sd in (one.between, one.within, one.left)
    )
    if not one.is_shown:
        return (
            f"The settings account for nearly all that differs from one {noun} to the next: about "
            f"{left} is left. The model still allows {between} for a new {noun}."
        )
    share = f"{phrases.percent(one.share)} of the scatter lies between one {noun} and the next"
    if one.has_curves:
        return (
            f"{share}: each has its own curve, about {between} from the common one, and its "
            f"results scatter around that by {within}."
        )
    return f"{share}: they scatter by about {between}, and results within one {noun} by {within}."


def scatter_between(evidence: FitEvidence) -> Iterator[Finding]:
    data, model = evidence.data, evidence.validation.model
    for one in components(data, model):
        yield Finding(
            "group-scatter",
            "note",
            about_component(data, model, one),
            f"Effects and recipes leave that out. Intervals allow for a new {one.field.noun}.",
            "errors",
            column=one.field.name,
        )


def confounded_with_groups(evidence: FitEvidence) -> Iterator[Finding]:
    """Among many groups the model can weigh such a factor against their scatter, but not a few."""
    data, samples = evidence.data, evidence.data.samples
    if samples.groups is None:
        return
    columns = samples.inputs.singles
    for at in np.flatnonzero(~evidence.validation.units.is_held):
        both = np.column_stack([samples.x[:, columns], samples.groups[:, at]])
        strength = associations(both, np.append(samples.is_category[columns], True))[-1, :-1]
        noun = data.groups[at].noun
        if names := [data.fields[column].name for column in columns[strength > CONFOUNDED]]:
            yield Finding(
                "confounded",
                "warning",
                f"{phrases.listing(names)} changed only from one {noun} to the next, so the "
                f"effect cannot be told from that of the {noun}.",
                f"Vary it within one {noun}.",
                "columns",
            )
