"""A campaign from bare models, as the Python interface has them: no table and no ranges."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from engine.base import Floats, InputError
from engine.dataset import Dataset, Field
from engine.domain.binding import stated_rule
from engine.domain.language import parse_rule
from engine.domain.region import Region
from engine.numerics.model import Model
from engine.planning.campaign import Campaign, CampaignRuns
from engine.planning.goals import Goal, read_goals
from engine.planning.objective import Objective

Wishes = str | Sequence[str]  # of one result: a goal, or a goal and limits


def campaign_of(
    models: Sequence[tuple[Dataset, Model]],
    wishes: Sequence[Wishes],
    value: float | None,
    pending: Floats,
    failed: Floats,
    rules: Sequence[str] = (),
    weights: Sequence[float] | None = None,
) -> Campaign:
    """Settings are in the first model's columns. The others' are found among them by name."""
    if len(wishes) != len(models):
        raise InputError(f"Give one goal for each of the {len(models)} models.")
    weights = [1.0] * len(models) if weights is None else weights
    if len(weights) != len(models):
        raise InputError(f"Give one weight for each of the {len(models)} models.")
    lead = models[0][0]
    place = {field.name: column for column, field in enumerate(lead.fields)}
    region = _region(tuple(replace(field, id=place[field.name]) for field in lead.fields), rules)
    objectives, measured = [], [lead.samples.x]
    for (data, model), wish, weight in zip(models, wishes, weights, strict=True):
        goal = replace(_goal(data.target, wish, value), weight=float(weight))
        objective = Objective(data, model, goal)
        if data.fields != lead.fields:
            if absent := [field.name for field in data.fields if field.name not in place]:
                raise InputError(
                    f"The first model lacks the column “{absent[0]}”, which another has."
                )
            fields = tuple(replace(field, id=place[field.name]) for field in data.fields)
            objective = replace(objective, own=partial(region.recoded, fields=fields))
        elif not np.array_equal(data.samples.x, lead.samples.x, equal_nan=True):
            measured.append(data.samples.x)
        objectives.append(objective)
    if not any(one.goal.is_set for one in objectives):
        raise InputError("Give some model a goal or a limit.")
    runs = replace(
        CampaignRuns.plain(np.vstack(measured), len(models)), pending=pending, failed=failed
    )
    return Campaign(tuple(objectives), runs, region, lead.samples.inputs)


def _region(fields: tuple[Field, ...], texts: Sequence[str]) -> Region:
    formulas = [parse_rule(text, fields) for text in texts]
    rules = (stated_rule(formula, fields) for formula in formulas)
    return Region(fields, {}, tuple(rules))


def _goal(target: Field, wish: Wishes, value: float | None) -> Goal:
    """For classes, `value` is the position of the wanted one. Grades need none."""
    texts = [text for text in ([wish] if isinstance(wish, str) else wish) if text]
    given: str | None = repr(float(value or 0))
    if value is None and Goal().grades(target.levels):
        given = None
    elif target.levels:
        given = target.show(np.clip(value or 0, 0, len(target.levels) - 1))

    def find(name: str) -> Field | None:
        return target if name.strip() in ("", "y", target.name) else None

    return read_goals(texts, target, find, given).get(target.id, Goal())
