"""The rules command: list or change the ranges and rules."""

from argparse import Namespace
from typing import Any

from engine.cli.domain import numbered_rules, with_domain_arguments
from engine.cli.opening import project_or_table
from engine.cli.output import Output, aligned
from engine.cli.writing import save_changes
from engine.domain.region import Region, UnusableRule, axis_text
from engine.project.project import Project
from engine.study.region import region_of

TO_MEND = "Until then nothing is advised. Use --drop-rule N, and --rule or --factor to restate it."
TO_ACCEPT = "To keep to one of these, use --accept-rule N. To be asked no more, use --drop-rule N."


def rules(args: Namespace) -> Output:
    project, tunings = project_or_table(args.project)
    changed = with_domain_arguments(project, args)
    region = region_of(changed)
    if changed != project:
        region.check()
    if args.save:
        save_changes(args, args.save, changed, tunings)
    factors = [_factor_json(changed, region, column) for column in region.axes]
    table = [
        [factor["name"], axis_text(axis, region.fields[column]), factor["reason"]]
        for factor, (column, axis) in zip(factors, region.axes.items(), strict=True)
    ]
    unusable, offered = _not_in_force(region)
    text = [*aligned(table), *(rule_lines(region) or ["No rules in force."])]
    if unusable:
        text += ["", "These cannot be applied, and must be mended:", *_lines(unusable), TO_MEND]
    elif region.obstacle:
        text.append(region.obstacle)
    if offered:
        text += ["", "Are these rules? They are not in force:", *_lines(offered), TO_ACCEPT]
    content = {"rules": rules_json(region), "unusable": unusable, "offered": offered}
    return Output({"factors": factors, **content}, text)


def rules_json(region: Region) -> list[dict[str, Any]]:
    """Those in force."""
    return [{"rule": rule.text, "reason": rule.reason} for rule in region.rules]


def rule_lines(region: Region) -> list[str]:
    return _lines([{"number": n, **one} for n, one in enumerate(rules_json(region), 1)])


def _not_in_force(region: Region) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """Those that cannot be applied, and those that are offered."""
    unusable, offered = [], []
    for number, rule in numbered_rules(region).items():
        if isinstance(rule, UnusableRule):
            unusable.append({"number": number, "rule": rule.text, "reason": rule.why})
        elif rule in region.offered:
            offered.append({"number": number, "rule": rule.text, "reason": rule.reason})
    return unusable, offered


def _lines(listed: list[dict[str, Any]]) -> list[str]:
    return [f"Rule {one['number']}: {one['rule']}. {one['reason']}".strip() for one in listed]


def _factor_json(project: Project, region: Region, column: int) -> dict[str, Any]:
    field, axis = region.fields[column], region.axes[column]
    values = [*(field.levels[code] for code in axis.codes), *axis.listed]
    span = {"low": axis.low, "high": axis.high, "step": axis.step, "log": axis.is_log}
    reason = "" if project.domain.factor(field.id).is_stated else "As in the table."
    return {"name": field.name, **({"values": values} if values else span), "reason": reason}
