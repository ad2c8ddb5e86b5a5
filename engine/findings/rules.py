"""Measured rows that break a rule, such as a recipe that totals 91%."""

from collections.abc import Iterator

import numpy as np

from engine.base import Floats
from engine.base.phrases import count_of, figure, listing, shorten
from engine.dataset import Dataset
from engine.domain.conditions import Linear
from engine.domain.region import BoundRule, Region
from engine.findings.finding import Finding, Fix


def broken_rules(data: Dataset, region: Region) -> Iterator[Finding]:
    """A limit may have been set after the run, but an equation that fails is likely a slip."""
    x = data.samples.x
    for rule in region.rules:
        rows = np.flatnonzero(~rule.condition.holds(x, is_lenient=True))
        if not len(rows) or (rule.reason and len(rows) > len(x) / 5):
            continue
        first = (
            f"{data.name_row(rows[0]).replace('row', 'Row', 1)} {_found(rule, region, x[rows[0]])}"
        )
        others = f" So {'does' if len(rows) == 2 else 'do'} {count_of(len(rows) - 1, 'other row')}."
        kept = ", which the other rows keep" if rule.reason else ""
        is_slip = bool(rule.reason) or rule.is_definition
        yield Finding(
            "broken-rule",
            "warning" if is_slip else "note",
            f"{first}. That breaks the rule “{shorten(rule.text, 90)}”{kept}."
            + others * (len(rows) > 1),
            "Check it against your notes. Correct it, exclude it, or remove the rule."
            if is_slip
            else "The model still learns from it, but no such run will be suggested.",
            "fit",
            tuple(data.row_ids[rows].tolist()),
            fix=Fix(f"Exclude row {data.row_numbers[rows[0]]}", "exclude") if is_slip else None,
        )


def _found(rule: BoundRule, region: Region, row: Floats) -> str:
    condition = rule.condition
    if isinstance(condition, Linear) and len(condition.terms) > 1 and set(condition.weights) == {1}:
        unit = region.fields[condition.terms[0]].unit
        return f"totals {figure(condition.total(row[None])[0], 4)} {unit}".strip()
    fields = [(region.fields[column], row[column]) for column in rule.columns]
    return "has " + listing([f"{field.name} = {field.amount(own)}" for field, own in fields], 6)
