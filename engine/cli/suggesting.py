"""The `suggest` command."""

from argparse import Namespace
from dataclasses import replace
from typing import Any

import numpy as np

from engine.base import Floats, InputError
from engine.cli.domain import factor_column, with_domain_arguments, with_hard_factors
from engine.cli.first_batch import advice_from_related, first_batch_lines
from engine.cli.goals import with_goals
from engine.cli.models import answers_of, open_project
from engine.cli.output import Output, aligned, findings_json, findings_text, show_progress, warn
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
        if args.save:
            save_changes(args, args.save, project, tunings)
        return output
    studies = StudyCache(tunings).studies(project, show_progress, warn)
    planning = complete_planning(studies)
    campaign, candidates, numbers = planning.campaign, None, None
    campaign.check_rules()
    if args.candidates:
        table = _candidates(project, args)
        numbers = np.arange(1, len(table) + 1)
        candidates = arrays.matrix(table, numbers - 1, campaign.region.fields)
    elif planning.picks_from_rows(count):
        (campaign, candidates), numbers = planning.among_rows(), planning.blank_rows + 1
        notes.append("Chosen among the blank rows. If those are under way, add --from ranges.")
    if planning.about_frozen:
        warn(planning.about_frozen)
    *_, advice = advise(campaign, count, candidates, show_progress, project.options.seed)
    found, best = advice.suggestions, advice.best
    entries, table_rows = (
        setting_entries(planning, found.forecast),
        wording.suggestions_table(campaign, found),
    )
    rows = [None] * len(entries) if numbers is None else numbers[found.positions].tolist()
    for entry, row, reason in zip(entries, rows, found.reasons, strict=True):
        entry |= {"row": row, "reason": reason}
    if numbers is not None:
        table_rows = [[str(n), *row] for n, row in zip(["Row", *rows], table_rows, strict=True)]
    if best:
        notes += [f"{wording.best_text(campaign, best)} {wording.best_method(campaign, best)}"]
    else:
        notes += wording.cautions(campaign, found.x)
    in_force = campaign.region if candidates is None else campaign.as_stated
    unclear = unclear_in_results(project)
    content: dict[str, Any] = {
        "goal": campaign.text,
        "suggestions": entries,
        "conditions": _named(campaign, campaign.region.conditions),
        "rules": [rule.text for rule in in_force.rules],
        "ranges": campaign.stated_range_texts,
        "candidates_left_out": found.barred or 0,
        "cautions": wording.cautions(campaign, best.x if best else found.x),
        "findings": findings_json(unclear),
        "best": best and setting_entries(planning, best.forecast)[0],
        "outlook": vars(advice.outlook),
    }
    lines = [f"{campaign.text}.", wording.rules_text(campaign, found.barred)]
    lines += [wording.conditions_text(campaign), wording.hard_text(campaign)]
    lines += [*aligned(table_rows), *notes, advice.outlook.statement]
    if args.robust and (
        robust := best_setting(campaign, show_progress, among=candidates, most_robust=True)
    ):
        content["most_robust"] = setting_entries(planning, robust.forecast)[0]
        lines.append(wording.best_text(campaign, robust, is_robust=True))
    if args.trade_off:
        if (rivals := leading_pair(campaign)) is None:
            raise InputError("A trade-off needs two results with a goal or a limit each.")
        traded = trade_off(campaign, rivals, show_progress)
        content["front"] = setting_entries(planning, traded.predicted)
        lines.append(wording.trade_off_text(traded))
        lines += aligned(wording.forecast_table(campaign, traded.predicted))
    lines += findings_text(unclear)
    if args.save:
        save_changes(args, args.save, project, tunings_of(studies))
    return Output(content, [line.rstrip() for line in lines if line])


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
    in_force = campaign.region if batch.barred is None else campaign.as_stated
    content = {
        "goal": campaign.text,
        "suggestions": entries,
        "conditions": _named(campaign, campaign.region.conditions),
        "rules": [rule.text for rule in in_force.rules],
        "ranges": campaign.stated_range_texts,
        "candidates_left_out": batch.barred or 0,
        "cautions": [advice.statement],
        "best": None,
        "outlook": None,
    }
    return Output(content, [*notes, *first_batch_lines(advice, advice.table)])


def _settings(campaign: Campaign, x: Floats) -> dict[str, float | str]:
    fields = campaign.region.fields[: campaign.features]
    columns = (column for column, field in enumerate(fields) if not field.is_condition)
    return _named(campaign, {column: float(x[column]) for column in columns})


def with_goal_arguments(project: Project, args: Namespace) -> Project:
    return _with_tolerances(with_domain_arguments(with_goals(project, args), args), args)


def _sets_a_range(project: Project, args: Namespace) -> bool:
    """Today's value of a condition is none, so it says nothing of where candidates come from."""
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


def _whole(objective: Objective, found: Forecast) -> Predictions:
    """With the whole curve, if it is one place on that."""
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
    """The plain keys describe the target."""
    campaign: Campaign = planning.campaign
    by_id = {one.data.target.id: _whole(one, found) for one in found.predictions}
    targets = [draft.data.target for draft in planning.drafts]
    entries = answers_of(planning.drafts, [by_id[target.id] for target in targets])
    for row, entry in enumerate(entries):
        entry["settings"] = _settings(campaign, found.x[row])
        entry["chance_in_spec"] = float(found.chance_in_spec[row])
        entry["chance_of_failure"] = float(1 - found.success[row])
    return entries
