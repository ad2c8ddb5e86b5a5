"""The commands that need no model: design, rules and sheet."""

from argparse import Namespace
from typing import Any

from engine.base import InputError
from engine.base.phrases import count_of
from engine.cli.domain import with_domain_arguments
from engine.cli.output import Output, aligned, show_progress
from engine.domain.region import Region, axis_text
from engine.edits.campaign import add_design, described_campaign
from engine.edits.roles import set_role
from engine.planning.design import recommended_size
from engine.project.project import Project
from engine.project.runs import run_column, waiting_rows
from engine.storage.opening import open_any
from engine.storage.project_file import SUFFIX, is_project, save_project
from engine.storage.run_sheet import write_run_sheet
from engine.study.region import region_of
from engine.table.table import Column


def design(args: Namespace) -> Output:
    """From nothing, or more runs for a project or a table."""
    if args.file:
        project, tunings = open_any(args.file, progress=show_progress)
        if args.result:
            project = set_role(project, list(map(project.table.index, args.result)), "result")
        if not project.modelled:
            raise InputError("Name the results with --result, so that they are not designed too.")
        project = with_domain_arguments(project, args)
    else:
        project, tunings = (
            described_campaign(args.factor or (), args.rule or (), args.result or ()),
            (),
        )
    check_save(args)
    region, before = region_of(project), len(project.table)
    project = add_design(project, args.runs, args.repeats, args.seed, show_progress)
    if args.out:
        write_run_sheet(args.out, project)
    if args.save:
        save_project(args.save, project, tunings)
    rows, counter = range(before, len(project.table)), run_column(project)
    columns = project.features
    assert counter
    runs = [
        {"run": int(counter.values[row]), "settings": {c.name: _value(c, row) for c in columns}}
        for row in rows
    ]
    shown = [counter, *columns]
    table = [[c.title for c in shown], *([c.text(row) for c in shown] for row in rows)]
    size = recommended_size(region)
    text = [*aligned(table), *_rule_lines(region)]
    text += [f"{size} runs are recommended for a first design."] * (not before and len(rows) < size)
    text += [f"Wrote {path}." for path in (args.save, args.out) if path]
    return Output({"runs": runs, "recommended": size, "rules": _rules_json(region)}, text)


def _value(column: Column, row: int) -> float | str | None:
    if column.missing[row]:
        return None
    return float(column.values[row]) if column.kind == "number" else column.text(row)


def rules(args: Namespace) -> Output:
    project, tunings = open_any(args.project, progress=show_progress)
    changed = with_domain_arguments(project, args)
    region = region_of(changed)
    check_save(args)
    if changed != project:
        region.check()
    if args.save:
        save_project(args.save, changed, tunings)
    factors = [_factor_json(changed, region, column) for column in region.axes]
    lines = [
        [factor["name"], axis_text(axis, region.fields[column]), factor["reason"]]
        for factor, (column, axis) in zip(factors, region.axes.items(), strict=True)
    ]
    text = [*aligned(lines), *(_rule_lines(region) or ["No rules."]), region.obstacle]
    return Output({"factors": factors, "rules": _rules_json(region)}, filter(None, text))


def sheet(args: Namespace) -> Output:
    project, _ = open_any(args.project, progress=show_progress)
    write_run_sheet(args.out, project)
    count = len(waiting_rows(project))
    text = f"Wrote {count_of(count, 'run')} to {args.out}."
    return Output({"file": str(args.out), "runs": count}, [text])


def check_save(args: Namespace) -> None:
    if args.save and not is_project(args.save):
        raise InputError(f"The name after --save must end in {SUFFIX}.")


def _factor_json(project: Project, region: Region, column: int) -> dict[str, Any]:
    field, axis = region.fields[column], region.axes[column]
    values = [*(field.levels[code] for code in axis.codes), *axis.listed]
    span = {"low": axis.low, "high": axis.high, "step": axis.step, "log": axis.is_log}
    reason = "" if project.domain.factor(field.id).is_stated else "As in the table."
    return {"name": field.name, **({"values": values} if values else span), "reason": reason}


def _rules_json(region: Region) -> list[dict[str, Any]]:
    return [{"rule": rule.text, "reason": rule.reason} for rule in region.rules]


def _rule_lines(region: Region) -> list[str]:
    return [
        f"Rule {number}: {rule.text}. {rule.reason}".strip()
        for number, rule in enumerate(region.rules, 1)
    ]
