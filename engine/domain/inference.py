"""Rules that the runs so far all keep, and that chance would not explain."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from engine.base.phrases import listing
from engine.dataset.relations import kept_apart, mixtures
from engine.domain.conditions import Apart
from engine.domain.evidence import LUCK, Runs, slots
from engine.domain.followers import applying, formulas, lookups
from engine.domain.region import BoundRule
from engine.numerics.samples import Samples
from engine.table.conversion import SAME
from engine.table.formula import Term

_SHARE = re.compile(r"(vol|wt|w|mass|mol|at|v)\.?[- ]?%|%[ (]*(v/v|w/w|vol|wt|mol)", re.IGNORECASE)


def inferred_rules(runs: Runs) -> list[BoundRule]:
    """A change of unit hides none: they are sought in the file's units, too."""
    found = _search(runs)
    if any(field.to_origin != SAME for field in runs.fields):
        to_origin = {field.id: field.to_origin for field in runs.fields}
        for rule in _search(runs.in_origin_units()):
            if rule.formula and (own := rule.dismissal):
                terms = tuple(Term(t.column, to_origin[t.column]) for t in rule.formula.terms)
                found = [r for r in found if not (r.dismissal and own.covers(r.dismissal))]
                found.append(runs.stated(own.pattern, replace(rule.formula, terms=terms)))
    return found


def _search(runs: Runs) -> list[BoundRule]:
    """A column is explained once: what a stronger pattern accounts for is not searched again."""
    if len(runs) < 5:
        return []
    sums = list(_mixtures(runs))
    parts = {column for rule in sums for column in rule.columns}
    applies = list(applying(runs))
    conditional = {rule.columns[0] for rule in applies}
    worked_out = list(formulas(runs, parts))
    taken = {rule.columns[0] for rule in worked_out}
    described = list(lookups(runs, parts | taken))
    taken |= {column for rule in described for column in rule.columns[1:]}
    free = [column for column in runs.amounts if column not in taken]
    return [
        *sums,
        *_ceilings(runs, [column for column in free if column not in parts]),
        *_counts(runs, [column for column in free if column not in conditional]),
        *(rule for rule in applies if rule.columns[0] not in taken),
        *described,
        *worked_out,
        *_apart(runs, taken),
    ]


def _mixtures(runs: Runs) -> Iterator[BoundRule]:
    if len(columns := runs.amounts) < 2:
        return
    x = runs.x[:, columns]
    # A mistyped run alone spans the direction in which the others are flat, so has most leverage.
    filled = np.column_stack([np.nan_to_num(x), np.ones(len(x))])
    leverage = (np.linalg.qr(filled)[0] ** 2).sum(axis=1)
    usual = x[np.argsort(leverage, kind="stable")[: len(x) - runs.slips]]
    found = [
        ([columns[place] for place in mixture.columns], mixture.total)
        for rows in (x, usual)
        for samples in [
            Samples(rows, rows[:, 0], np.zeros(len(columns), bool), np.arange(len(rows)))
        ]
        for mixture in mixtures(samples)
    ]
    for group in runs.by_unit(columns):  # too few runs for that, or blanks for absent parts
        sums = np.nansum(runs.x[:, group], axis=1)
        total = float(f"{np.median(sums):.3g}")
        shuffled = np.nansum(runs.shuffled(group), axis=1)
        broken, share = (np.abs(own - total) > 0.005 * total for own in (sums, shuffled))
        if broken.sum() <= runs.slips and runs.luck(share.mean(), int(broken.sum())) < LUCK:
            found.append((group, total))
    taken: set[int] = set()
    for group, total in found:
        if taken.isdisjoint(group):
            taken.update(group)
            yield runs.rule("mixture", f"{slots(len(group), ' + ')} = {total:.10g}", group)


def _ceilings(runs: Runs, columns: Sequence[int]) -> Iterator[BoundRule]:
    """Parts whose balance is not in the table stay under a whole, or a sum that runs reach."""
    for alike in runs.by_unit(columns):
        optional = [c for c in alike if np.nanmin(runs.x[:, c]) <= 0.1 * np.nanmax(runs.x[:, c])]
        for group in (alike, optional):
            if len(group) > 1 and (total := _ceiling(runs, group)):
                yield runs.rule("ceiling", f"{slots(len(group), ' + ')} <= {total:.10g}", group)
                break


def _ceiling(runs: Runs, group: list[int]) -> float | None:
    sums, shuffled = (np.nansum(x, axis=1) for x in (runs.x[:, group], runs.shuffled(group)))
    totals, counts = np.unique(sums.round(9), return_counts=True)
    reached = totals[counts >= 3][-1:].tolist()
    is_share = bool(_SHARE.fullmatch(unit := runs.fields[group[0]].unit))
    for total in (1.0, 100.0, *reached):
        broken, share = int((sums > 1.002 * total).sum()), (shuffled > 1.002 * total).mean()
        # Shares of one whole cannot pass 100%, so their unit is most of the evidence.
        enough = LUCK
        if total == 100 and (is_share or unit == "%"):
            enough = 0.01 if not is_share else 0.2 if broken else 1
        if broken <= runs.slips and runs.luck(share, broken) < enough:
            return float(total)
    return None


def _counts(runs: Runs, columns: Sequence[int]) -> Iterator[BoundRule]:
    """At most so many of the factors that are often left out are in use at once."""
    optional = [column for column in columns if runs.is_on(column).mean() <= 0.85]
    groups = [group for group in runs.by_unit(optional) if len(group) > 1]
    found = [rule for group in groups if (rule := _count(runs, group))]
    if not found and len(optional) > 1 and [optional] != groups:
        found = [rule for group in [optional] if (rule := _count(runs, group))]
    yield from found


def _count(runs: Runs, group: list[int]) -> BoundRule | None:
    used, shuffled = ((x > 0).sum(axis=1) for x in (runs.x[:, group], runs.shuffled(group)))
    for most in range(1, len(group)):
        broken = int((used > most).sum())
        unlike = shuffled != most if (used == most).all() else shuffled > most
        if broken <= min(runs.slips, 2) and runs.luck(unlike.mean(), broken) < LUCK:
            return runs.rule("count", f"at most {most} of {slots(len(group), ', ')}", group)
    return None


def _apart(runs: Runs, taken: set[int]) -> Iterator[BoundRule]:
    categories = [c for c in runs.varying if runs.fields[c].levels and c not in taken]
    for (a, b), pairs in kept_apart(runs.x, np.array(categories[:30], int)).items():
        first, second = runs.fields[a], runs.fields[b]
        named = [f"{first.show(pair.real)} with {second.show(pair.imag)}" for pair in pairs]
        text = f"{first.name} and {second.name}: never {listing(named, 3)}"
        yield runs.found("apart", text, Apart(a, b, tuple(pairs.tolist())))
