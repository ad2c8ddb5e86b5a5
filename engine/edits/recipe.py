"""Choose the recipe, set its ranges, and confirm it."""

from dataclasses import replace
from datetime import date
from typing import Any

import numpy as np

from engine.base import InputError
from engine.base.phrases import figure
from engine.edits.campaign import add_runs, with_run_numbers
from engine.planning.recipe.proposal import Proposal
from engine.planning.recipe.values import Choice, Confirmation, Setpoint, Span
from engine.project.project import Project

REPEATS, MOST_REPEATS = 3, 96


def with_recipe(project: Project, **changes: Any) -> Project:
    return replace(project, recipe=replace(project.recipe, **changes))


def follow_model(project: Project, choice: Choice) -> Project:
    """The best or the most robust setting, with ranges that are found afresh."""
    return with_recipe(project, choice=choice, setpoints=(), spans=())


def adopt(project: Project, setpoints: tuple[Setpoint, ...]) -> Project:
    """Fixes the setpoints. A typed end of a range stays unless its setpoint has crossed it."""
    values = {one.column: one.value for one in setpoints}
    spans = []
    for span in project.recipe.spans:
        if (value := values.get(span.column)) is not None:
            low = span.low if span.low is not None and span.low <= value else None
            high = span.high if span.high is not None and span.high >= value else None
            spans.append(Span(span.column, low, high))
    return with_recipe(project, choice="own", setpoints=setpoints, spans=_stated(spans))


def set_span(project: Project, setpoints: tuple[Setpoint, ...], span: Span) -> Project:
    """The setpoints stop following the model, or they could move out of the typed range."""
    value = next((one.value for one in setpoints if one.column == span.column), None)
    name = project.table.column(span.column).name
    if value is None:
        raise InputError(f"{name} has no range.")
    if (span.low is not None and span.low > value) or (span.high is not None and span.high < value):
        raise InputError(f"The range of {name} has to include its setpoint, {figure(value, 6)}.")
    others = [one for one in project.recipe.spans if one.column != span.column]
    return with_recipe(project, choice="own", setpoints=setpoints, spans=_stated([*others, span]))


def _stated(spans: list[Span]) -> tuple[Span, ...]:
    return tuple(span for span in spans if span != Span(span.column))


def confirm(project: Project, found: Proposal, repeats: int = REPEATS) -> Project:
    """Adds repeats to the run sheet, and fixes the setpoints, the ranges and the prediction."""
    if not 1 <= repeats <= MOST_REPEATS:
        raise InputError(f"A confirmation takes from 1 to {MOST_REPEATS} runs.")
    x, fields = np.tile(found.x, (repeats, 1)), found.campaign.region.fields
    start, project = len(project.table), add_runs(with_run_numbers(project), x, fields)
    row_ids = tuple(project.table.row_ids[start:].tolist())
    frozen = Confirmation(
        date.today().isoformat(), row_ids, found.setpoints, found.spans, found.expected
    )
    return with_recipe(
        replace(project, candidates="ranges"),
        choice="own",
        setpoints=found.setpoints,
        spans=found.spans,
        confirmations=(*project.recipe.confirmations, frozen),
    )
