"""The `recipe` command."""

from argparse import Namespace
from typing import Any

import numpy as np

from engine.base import InputError
from engine.cli.models import open_project
from engine.cli.output import Output, aligned, show_progress, warn
from engine.cli.suggesting import setting_entries, with_goal_arguments
from engine.cli.writing import save_changes
from engine.edits.recipe import adopt, confirm, follow_model, set_span, with_recipe
from engine.planning.recipe.proposal import Proposal, factors_of, setpoints_at
from engine.planning.recipe.values import Span
from engine.project.project import Project
from engine.study.confirmation import judgements
from engine.study.planning import Planning, complete_planning
from engine.study.recipe import moved, proposal, setpoint
from engine.study.study import tunings_of
from engine.study.study_cache import StudyCache
from engine.wording import recipe as wording


def recipe(args: Namespace) -> Output:
    if args.confirm is not None and not args.save:
        raise InputError("--confirm adds runs to the project, so it needs --save.")
    project, tunings = open_project(args)
    project = with_goal_arguments(project, args)
    studies = StudyCache(tunings).studies(project, show_progress, warn)
    planning = complete_planning(studies)
    project = _with_choices(project, planning, args)
    found = proposal(planning, project.recipe).answer(show_progress)
    _check_ranges_taken(planning, found, args.spans)
    if args.confirm is not None:
        project = confirm(project, found, args.confirm)
    if args.save:
        save_changes(args, args.save, project, tunings_of(studies))
    judged = judgements(project, found.setpoints)
    lines = [f"{found.campaign.text}.", wording.choice_text(found), ""]
    lines += [*aligned(wording.factor_table(found)), "", *aligned(wording.result_table(found)), ""]
    lines += [wording.chance_statement(found), *wording.warnings_of(found)]
    lines += [*wording.grounds_of(found), *(one.statement for one in judged)]
    content = _content(planning, found)
    content["confirmations"] = [
        {"outcome": one.outcome, "statement": one.statement, "is_of_recipe": one.is_of_recipe}
        for one in judged
    ]
    return Output(content, [line.rstrip() for line in lines])


def _with_choices(project: Project, planning: Planning, args: Namespace) -> Project:
    if args.chance is not None:
        project = with_recipe(project, chance=args.chance)
    if args.choose:
        project = follow_model(project, args.choose)
    if not (args.setpoints or args.spans):
        return project
    x, fields = setpoint(planning, project.recipe, show_progress), planning.region.fields
    stated = [_factor(planning, text, "Temp=70") for text in args.setpoints]
    values = {column: fields[column].read(text) for column, text in stated}
    x = moved(planning, x, values)
    for column, text in stated:
        if not np.isclose(x[column], values[column], atol=0, equal_nan=True):
            raise InputError(f"The rules in force do not let {fields[column].name} be {text}.")
    setpoints = setpoints_at(planning.campaign, x)
    project = adopt(project, setpoints)
    for column, text in (_factor(planning, text, "Temp=65..75") for text in args.spans):
        low, dots, high = text.partition("..")
        if not dots or fields[column].levels:
            raise InputError("A range is for a number, and reads like Temp=65..75.")
        ends = (fields[column].read(end) if end.strip() else None for end in (low, high))
        project = set_span(project, setpoints, Span(fields[column].id, *ends))
    return project


def _check_ranges_taken(planning: Planning, found: Proposal, texts: list[str]) -> None:
    ranged = {span.column for span in found.spans}
    for text in texts:
        field = planning.region.fields[_factor(planning, text, "Temp=65..75")[0]]
        if field.id not in ranged:
            raise InputError(
                f"{field.name} has no range of its own in this recipe. Run it without --range "
                "to see which factors have."
            )


def _factor(planning: Planning, text: str, example: str) -> tuple[int, str]:
    """The place of the factor that is named before the equals sign, and the text after it."""
    name, sign, value = text.partition("=")
    if not sign:
        raise InputError(f"“{text}” does not read like {example}.")
    table = planning.project.table
    column = table.columns[table.index(name.strip())]
    for place in factors_of(planning.campaign):
        if planning.region.fields[place].id == column.id:
            return place, value.strip()
    raise InputError(f"{column.name} is not something that you set.")


def _content(planning: Planning, found: Proposal) -> dict[str, Any]:
    """As for a suggestion, but `chance_in_spec` is that within the ranges."""
    (content,), fields = setting_entries(planning, found.forecast), planning.region.fields
    ranges, at_setpoints = found.ranges, content["chance_in_spec"]
    return content | {
        "goal": found.campaign.text,
        "ranges": {fields[c].name: ends for c, ends in ranges.ends.items()} if ranges else {},
        "chance_in_spec": ranges.chance if ranges else at_setpoints,
        "chance_at_worst": ranges.worst_chance if ranges else at_setpoints,
        "chance_at_setpoints": at_setpoints,
        "warnings": wording.warnings_of(found),
    }
