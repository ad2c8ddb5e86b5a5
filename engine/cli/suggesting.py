"""The `suggest` command."""

from argparse import Namespace
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine.base import Floats, InputError, Ints
from engine.cli.domain import factor_column, with_domain_arguments, with_hard_factors
from engine.cli.first_batch import advice_from_related, campaign_lines, first_batch_lines
from engine.cli.goals import with_goals
from engine.cli.models import open_project
from engine.cli.output import Output, aligned, findings_json, findings_text, show_progress, warn
from engine.cli.predicting import answers_of
from engine.cli.related import with_related
from engine.cli.tables import read_choices
from engine.cli.writing import save_changes
from engine.dataset import Field
from engine.edits.goals import set_tolerances
from engine.explanation.curves import predict_curves
from engine.explanation.prediction import Predictions
from engine.planning.advice import advise
from engine.planning.best import best_setting
from engine.planning.campaign import Campaign
from engine.planning.forecast import Forecast
from engine.planning.objective import Objective
from engine.planning.suggestion import Suggestions
from engine.planning.tradeoff import leading_pair, trade_off
from engine.project.project import Project
from engine.storage.opening import read_for_model
from engine.study import arrays
from engine.study.few_results import plans_from_related
from engine.study.planning import Planning, complete_planning
from engine.study.study import tunings_of
from engine.study.study_cache import StudyCache
from engine.study.words import unclear_in_results
from engine.table.table import Table
from engine.wording import advice as wording


def suggest(args: Namespace) -> Output:
    project, tunings = open_project(args)
    project = with_goal_arguments(project, args)
    project = with_hard_factors(project, args.hard or ())
    count = (project.domain.block_size or 1) if args.count is None else args.count
    if args.source or args.rule or _sets_a_range(project, args):
        project = replace(project, candidates=args.source or "ranges")
    project, notes = with_related(project, args)
    if plans_from_related(project):
        output = _first_batch(project, count, args, notes)
    else:
        studies = StudyCache(tunings).studies(project, show_progress, warn)
        output = _next_batch(project, complete_planning(studies), count, args, notes)
        tunings = tunings_of(studies)
    if args.save:
        save_changes(args, args.save, project, tunings)
    return output


@dataclass(frozen=True, eq=False)
class _Pool:
    """What the suggestions are chosen from: listed rows or, with no `x`, the ranges."""

    campaign: Campaign
    x: Floats | None = None  # (rows, fields)
    row_numbers: Ints | None = None
    note: str = ""


def _pool(project: Project, planning: Planning, count: int, args: Namespace) -> _Pool:
    campaign = planning.campaign
    if args.candidates:
        table = _candidates(project, args)
        rows = np.arange(len(table))
        return _Pool(campaign, arrays.matrix(table, rows, campaign.region.fields), rows + 1)
    if planning.picks_from_rows(count):
        note = "Chosen among the blank rows. If those are under way, add --from ranges."
        return _Pool(*planning.among_rows(), planning.blank_rows + 1, note)
    return _Pool(campaign)


def _next_batch(
    project: Project, planning: Planning, count: int, args: Namespace, notes: list[str]
) -> Output:
    planning.campaign.check_rules()
    pool = _pool(project, planning, count, args)
    campaign = pool.campaign
    if planning.about_frozen:
        warn(planning.about_frozen)
    *_, advice = advise(campaign, count, pool.x, show_progress, project.options.seed)
    found, best = advice.suggestions, advice.best
    entries, table = _listed(planning, pool, found)
    cautions = wording.cautions(campaign, best.x if best else found.x)
    unclear = unclear_in_results(project)
    content = _batch_json(campaign, entries, found.barred, is_listed=pool.x is not None) | {
        "cautions": cautions,
        "findings": findings_json(unclear),
        "best": best and setting_entries(planning, best.forecast)[0],
        "outlook": vars(advice.outlook),
    }
    lines = [*campaign_lines(campaign, found.barred), *aligned(table), *notes, pool.note]
    if best:
        lines.append(f"{wording.best_text(campaign, best)} {wording.best_method(campaign, best)}")
    else:
        lines += cautions
    lines.append(advice.outlook.statement)
    for extra in _extras(planning, pool, args):
        content |= extra.json
        lines += extra.text
    return Output(content, [line.rstrip() for line in [*lines, *findings_text(unclear)] if line])


def _listed(
    planning: Planning, pool: _Pool, found: Suggestions
) -> tuple[list[dict[str, Any]], list[list[str]]]:
    """The suggestions for JSON, and as a table."""
    entries = setting_entries(planning, found.forecast)
    table = wording.suggestions_table(pool.campaign, found)
    numbers = [None] * len(entries)
    if pool.row_numbers is not None:
        numbers = pool.row_numbers[found.positions].tolist()
        table = [[str(n), *row] for n, row in zip(["Row", *numbers], table, strict=True)]
    for entry, number, reason in zip(entries, numbers, found.reasons, strict=True):
        entry |= {"row": number, "reason": reason}
    return entries, table


def _extras(planning: Planning, pool: _Pool, args: Namespace) -> Iterator[Output]:
    """What --robust and --trade-off add."""
    campaign = pool.campaign
    if args.robust and (
        robust := best_setting(campaign, show_progress, among=pool.x, most_robust=True)
    ):
        content = {"most_robust": setting_entries(planning, robust.forecast)[0]}
        yield Output(content, [wording.best_text(campaign, robust, is_robust=True)])
    if args.trade_off:
        if (rivals := leading_pair(campaign)) is None:
            raise InputError("A trade-off needs two results with a goal or a limit each.")
        traded = trade_off(campaign, rivals, show_progress)
        table = aligned(wording.forecast_table(campaign, traded.predicted))
        front = setting_entries(planning, traded.predicted)
        yield Output({"front": front}, [wording.trade_off_text(traded), *table])


def _batch_json(
    campaign: Campaign, entries: list[dict[str, Any]], barred: int | None, *, is_listed: bool
) -> dict[str, Any]:
    """Candidates that are listed have to obey only the rules that the user stated."""
    in_force = campaign.as_stated if is_listed else campaign.region
    return {
        "goal": campaign.text,
        "suggestions": entries,
        "conditions": _named(campaign, campaign.region.conditions),
        "rules": [rule.text for rule in in_force.rules],
        "ranges": campaign.stated_range_texts,
        "candidates_left_out": barred or 0,
    }


def _candidates(project: Project, args: Namespace) -> Table:
    choices = read_choices(args)
    return read_for_model(
        args.candidates, project, choices, matches=args.match, as_candidates=True
    )[0]


def _first_batch(project: Project, count: int, args: Namespace, notes: list[str]) -> Output:
    """Its runs have no prediction, and no chance of anything."""
    if args.robust or args.trade_off:
        raise InputError("--robust and --trade-off need a model, and there are too few results.")
    listed = _candidates(project, args) if args.candidates else None
    advice = advice_from_related(project, count, listed)
    batch, campaign = advice.batch, advice.batch.campaign
    places = batch.positions if advice.rows is None else advice.rows
    entries = [
        {"settings": _settings(campaign, x), "row": None if place < 0 else place + 1, "reason": why}
        for x, place, why in zip(batch.x, places.tolist(), advice.reasons, strict=True)
    ]
    content = _batch_json(campaign, entries, batch.barred, is_listed=batch.barred is not None)
    content |= {"cautions": [advice.statement], "best": None, "outlook": None}
    return Output(content, [*notes, *first_batch_lines(advice, advice.table)])


def _settings(campaign: Campaign, x: Floats) -> dict[str, float | str]:
    fields = campaign.region.fields[: campaign.features]
    columns = (column for column, field in enumerate(fields) if not field.is_condition)
    return _named(campaign, {column: float(x[column]) for column in columns})


def with_goal_arguments(project: Project, args: Namespace) -> Project:
    return _with_tolerances(with_domain_arguments(with_goals(project, args), args), args)


def _sets_a_range(project: Project, args: Namespace) -> bool:
    """A --factor that gives a condition's value today is no range."""
    columns = (factor_column(project, text) for text in args.factor or ())
    return any(project.role_of(column) != "condition" for column in columns)


def _with_tolerances(project: Project, args: Namespace) -> Project:
    for text in args.tolerance or ():
        name, _, width = text.rpartition("=")
        column = project.table.columns[project.table.index(name.strip())] if name else None
        if column is None or column.kind != "number" or project.role_of(column) != "feature":
            raise InputError("A tolerance is for a factor that is a number, and reads like Temp=2.")
        project = set_tolerances(project, {column.id: Field(name).read(width.strip().lstrip("±"))})
    return project


def _with_curves(objective: Objective, found: Forecast) -> Predictions:
    """The objective's predictions. For a goal at one place on a curve, the whole curves too."""
    predicted, data = found.predictions[objective], objective.data
    if not objective.is_of_point or objective.validation is None:
        return predicted
    at = np.union1d(data.times, _places(found, data.target.id))
    curves = predict_curves(data, objective.validation, objective.own(found.x), at)
    return replace(predicted, curves=curves)


def _places(found: Forecast, result_id: int) -> list[float]:
    targets = (one.data.target for one in found.predictions)
    return [target.at for target in targets if target.id == result_id and target.at is not None]


def _named(campaign: Campaign, values: dict[int, float]) -> dict[str, float | str]:
    named: dict[str, float | str] = {}
    for column, value in values.items():
        field = campaign.region.fields[column]
        is_text = (field.levels or field.is_date) and not np.isnan(value)
        named[field.name] = field.show(value) if is_text else value
    return named


def setting_entries(planning: Planning, found: Forecast) -> list[dict[str, Any]]:
    """Each setting as JSON. Its top-level prediction is the first result's."""
    campaign: Campaign = planning.campaign
    by_id = {one.data.target.id: _with_curves(one, found) for one in found.predictions}
    targets = [draft.data.target for draft in planning.drafts]
    entries = answers_of(planning.drafts, [by_id[target.id] for target in targets])
    for row, entry in enumerate(entries):
        entry["settings"] = _settings(campaign, found.x[row])
        entry["chance_in_spec"] = float(found.chance_in_spec[row])
        entry["chance_of_failure"] = float(1 - found.success[row])
    return entries
