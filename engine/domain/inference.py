"""Rules that the runs so far keep, and that chance would not explain.

Exact sums, formulas and what a column plainly is are facts. Anything else may only be untried, so
is a guess, to be offered as a question.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from engine.base.phrases import listing
from engine.dataset.relations import kept_apart
from engine.dataset.totals import SIGNIFICANCE, find_totals
from engine.domain.evidence import ObservedRuns, as_guess, slots
from engine.domain.followers import conditional_factors, formulas
from engine.domain.language import level_text
from engine.domain.lookups import lookups
from engine.domain.region import BoundRule
from engine.table.conversion import SAME
from engine.table.formula import Operand

_SHARE = re.compile(r"(vol|wt|w|mass|mol|at|v)\.?[- ]?%|%[ (]*(v/v|w/w|vol|wt|mol)", re.IGNORECASE)


def inferred_rules(runs: ObservedRuns) -> list[BoundRule]:
    """A change of unit hides none: they are sought in the file's units, too."""
    found = _search(runs)
    if any(field.to_origin != SAME for field in runs.fields):
        to_origin = {field.id: field.to_origin for field in runs.fields}
        for rule in _search(runs.in_origin_units()):
            if rule.formula and (own := rule.dismissal) and own.pattern not in ("lookup", "apart"):
                terms = tuple(Operand(t.column, to_origin[t.column]) for t in rule.formula.terms)
                found = [r for r in found if not (r.dismissal and own.covers(r.dismissal))]
                converted = runs.rule_of_formula(own.pattern, replace(rule.formula, terms=terms))
                found.append(as_guess(converted, rule.is_guess))
    return found


def _search(runs: ObservedRuns) -> list[BoundRule]:
    """A column is explained once: what a stronger pattern accounts for is not searched again."""
    if len(runs) < 5:
        return []
    mixtures = list(_mixtures(runs))
    parts = {column for rule in mixtures for column in rule.columns}
    conditional = {rule.columns[0]: rule for rule in conditional_factors(runs)}
    computed = {rule.columns[0]: rule for rule in formulas(runs, parts)}
    looked_up = list(lookups(runs, parts | set(computed)))
    dependent = set(computed) | _looked_up_columns(r for r in looked_up if not r.is_guess)
    return [
        *mixtures,
        *_ceilings(runs, dependent | parts),
        *_counts(runs, dependent | set(conditional)),
        *(rule for column, rule in conditional.items() if column not in dependent),
        *looked_up,
        *computed.values(),
        *_never_paired(runs, dependent | _looked_up_columns(looked_up)),
    ]


def _looked_up_columns(rules: Iterable[BoundRule]) -> set[int]:
    """Each rule's first column is its key, which fixes the rest."""
    return {column for rule in rules for column in rule.columns[1:]}


def _mixtures(runs: ObservedRuns) -> Iterator[BoundRule]:
    columns = runs.amounts
    for total in find_totals(runs.x[:, columns], [runs.fields[c].unit for c in columns]):
        parts = [columns[place] for place in total.parts]
        yield runs.rule("mixture", f"{slots(len(parts), ' + ')} = {total.value:.10g}", parts)


def _ceilings(runs: ObservedRuns, explained: set[int]) -> Iterator[BoundRule]:
    """Parts whose balance is not in the table stay under a whole, or a sum that runs reach."""
    for alike in runs.by_unit([c for c in runs.amounts if c not in explained]):
        optional = [c for c in alike if np.nanmin(runs.x[:, c]) <= 0.1 * np.nanmax(runs.x[:, c])]
        for group in (alike, optional):
            if len(group) > 1 and (total := _ceiling(runs, group)):
                rule = runs.rule("ceiling", f"{slots(len(group), ' + ')} <= {total:.10g}", group)
                yield as_guess(rule, not _is_whole(total, runs.fields[group[0]].unit))
                break


def _is_whole(total: float, unit: str) -> bool:
    """Whether it is all that there can be of shares in this unit."""
    if total == 100:
        return unit == "%" or bool(_SHARE.fullmatch(unit))
    return total == 1 and not unit


def _ceiling(runs: ObservedRuns, group: list[int]) -> float | None:
    sums, shuffled = (np.nansum(x, axis=1) for x in (runs.x[:, group], runs.shuffled(group)))
    totals, counts = np.unique(sums.round(9), return_counts=True)
    reached = totals[counts >= 3][-1:].tolist()
    for total in (1.0, 100.0, *reached):
        broken, share = int((sums > 1.002 * total).sum()), (shuffled > 1.002 * total).mean()
        significance = _ceiling_significance(total, runs.fields[group[0]].unit, broken)
        if broken <= runs.most_exceptions and runs.p_value(share, broken) < significance:
            return float(total)
    return None


def _ceiling_significance(total: float, unit: str, broken: int) -> float:
    """Shares of one whole cannot pass 100%, so their unit is most of the evidence."""
    if total == 100 and _SHARE.fullmatch(unit):
        return 0.2 if broken else 1
    return 0.01 if total == 100 and unit == "%" else SIGNIFICANCE


def _counts(runs: ObservedRuns, explained: set[int]) -> list[BoundRule]:
    """At most so many of the factors that are often left out are in use at once."""
    optional = [c for c in runs.amounts if c not in explained and runs.is_on(c).mean() <= 0.85]
    groups = [group for group in runs.by_unit(optional) if len(group) > 1]
    found = [rule for group in groups if (rule := _count(runs, group))]
    if found or len(optional) < 2 or groups == [optional]:
        return found
    across_units = _count(runs, optional)
    return [across_units] if across_units else []


def _count(runs: ObservedRuns, group: list[int]) -> BoundRule | None:
    used, shuffled = ((x > 0).sum(axis=1) for x in (runs.x[:, group], runs.shuffled(group)))
    for most in range(1, len(group)):
        broken = int((used > most).sum())
        unlike = shuffled != most if (used == most).all() else shuffled > most
        if (
            broken <= min(runs.most_exceptions, 2)
            and runs.p_value(unlike.mean(), broken) < SIGNIFICANCE
        ):
            rule = runs.rule("count", f"at most {most} of {slots(len(group), ', ')}", group)
            # The same count in every run is a fact. An upper limit may only be untried.
            return as_guess(rule, int((used != most).sum()) > runs.most_exceptions)
    return None


def _never_paired(runs: ObservedRuns, explained: set[int]) -> Iterator[BoundRule]:
    """Levels of two categories that were never run together."""
    categories = [c for c in runs.varying if runs.fields[c].levels and c not in explained]
    for (a, b), pairs in kept_apart(runs.x, np.array(categories[:30], int)).items():
        first, second = runs.fields[a], runs.fields[b]
        named = [f"{first.show(one)} with {second.show(other)}" for one, other in pairs]
        text = f"{first.name} and {second.name}: never {listing(named, 3)}"
        clauses = []
        for code in np.unique(pairs[:, 0]):
            others = ", ".join(level_text(second.label(c)) for c in pairs[pairs[:, 0] == code, 1])
            clauses.append(f"({{0}} = {level_text(first.label(code))} and {{1}} in ({others}))")
        rule = runs.rule("apart", f"never {' or '.join(clauses)}", [a, b])
        yield as_guess(replace(rule, text=text))
