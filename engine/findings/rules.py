"""Findings about rules: rows that break one, one that cannot be applied, and ones to ask about."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from engine.base import Floats, Ints
from engine.base.phrases import count_of, figure, listing, shorten
from engine.dataset import Dataset
from engine.domain.conditions import Condition, Linear
from engine.domain.region import BoundRule, Region
from engine.findings.finding import Finding, Fix

MOST_NAMED, MOST_ASKED = 10, 3
WHILE_FROZEN = "The frozen model has learned from it. To correct that, unfreeze the model first."


def rule_findings(data: Dataset, region: Region, is_frozen: bool = False) -> Iterator[Finding]:
    """Rules that are broken, by the table or by its rows; then questions about possible ones."""
    if region.unusable:
        fix = Fix("Mend the rule…", "edit-rules")
        remedy = "No run is advised until you change the column back, or edit or remove the rule."
        for unusable in region.unusable:
            yield Finding("unusable-rule", "warning", unusable.message, remedy, "columns", fix=fix)
    for rule in region.rules:
        rows = np.flatnonzero(~rule.condition.holds(data.samples.x, is_lenient=True))
        is_common = len(rows) > len(data.samples.x) / 5
        if len(rows) and not (rule.is_inferred and is_common and not _is_total(rule)):
            finding = _broken(data, region, rule, rows)
            if is_frozen and finding.fix:  # it would change nothing
                finding = replace(finding, severity="note", remedy=WHILE_FROZEN, fix=None)
            yield finding
    yield from map(_question, region.offered[:MOST_ASKED])


def _broken(data: Dataset, region: Region, rule: BoundRule, rows: Ints) -> Finding:
    """A limit may have been set after the run, but an equation that fails is likely a slip."""
    x, text = data.samples.x, shorten(rule.text, 90)
    kept = ", which the other rows keep" if rule.is_inferred else ""
    if len(rows) > 1 and _is_total(rule):
        sums = np.nansum(x[rows][:, rule.columns], axis=1)
        named = [
            f"{data.name_row(row)} totals {figure(total, 4)}"
            for row, total in zip(rows, sums, strict=True)
        ]
        message = (
            f"{len(rows):,} rows do not add up to “{text}”{kept}: {listing(named, MOST_NAMED)}."
        )
    else:
        first = data.name_row(rows[0]).replace("row", "Row", 1)
        message = (
            f"{first} {_found(rule, region, x[rows[0]])}. That breaks the rule “{text}”{kept}."
        )
        if others := len(rows) - 1:
            message += f" So {'does' if others == 1 else 'do'} {count_of(others, 'other row')}."
    row_ids = tuple(data.row_ids[rows].tolist())
    if not (rule.is_inferred or rule.is_definition):
        remedy = "The model still learns from it, but no such run will be suggested."
        return Finding("broken-rule", "note", message, remedy, "fit", row_ids)
    remedy = "Check it against your notes. Correct it, exclude it, or remove the rule."
    if len(rows) > 1:
        remedy = "Check them against your notes. Correct them, exclude them, or remove the rule."
    fix = Fix(f"Exclude row {data.row_numbers[rows[0]]}", "exclude")
    return Finding("broken-rule", "warning", message, remedy, "fit", row_ids, fix=fix)


def _question(rule: BoundRule) -> Finding:
    return Finding(
        "possible-rule",
        "note",
        f"Is “{shorten(rule.text, 120)}” a rule? {rule.reason}",
        "The rest may simply be untried, so suggestions can go there until you say that it is one.",
        "columns",
        fix=Fix("Keep to it", "accept-rule", rule=rule.text),
        alternative=Fix("Not a rule", "decline-rule", rule=rule.text),
    )


def _is_total(rule: BoundRule) -> bool:
    return rule.is_equation and _is_plain_sum(rule.condition)


def _is_plain_sum(condition: Condition) -> bool:
    return (
        isinstance(condition, Linear) and len(condition.terms) > 1 and {*condition.weights} == {1}
    )


def _found(rule: BoundRule, region: Region, row: Floats) -> str:
    if _is_plain_sum(rule.condition):
        unit = region.fields[rule.columns[0]].unit
        return f"totals {figure(np.nansum(row[list(rule.columns)]), 4)} {unit}".strip()
    fields = [(region.fields[column], row[column]) for column in rule.columns]
    return "has " + listing([f"{field.name} = {field.amount(own)}" for field, own in fields], 6)
