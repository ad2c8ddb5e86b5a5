"""Find columns that nobody sets freely: formulas and conditional factors."""

import math
import re
from collections.abc import Iterator
from itertools import combinations, permutations
from typing import Any

import numpy as np

from engine.base import Bools, Floats
from engine.dataset.totals import SIGNIFICANCE
from engine.domain.evidence import ObservedRuns, as_guess
from engine.domain.language import level_text
from engine.domain.region import BoundRule
from engine.domain.steps import decimals_of

MOST_SEARCHED = 30  # columns
SIGNIFICANCE_IF_NONE = 0.1  # where the level is called “none”, which is much of the evidence
_NONE = re.compile(r"none|no|nil|without|blank|control|neat|(no|without|un)[ -]\w+|[-–—]", re.I)
PROBES = 9  # rows that a formula must fit before it is tried on all
_FORMS: dict[int, list[tuple[str, Any]]] = {
    1: [
        ("{1}", lambda a: a),
        ("1 / {1}", lambda a: 1 / a),
        ("{1}^2", lambda a: a**2),
        ("sqrt({1})", np.sqrt),
        ("log10({1})", np.log10),
        ("ln({1})", np.log),
    ],
    2: [
        ("{1} / {2}", np.divide),
        ("{1} * {2}", np.multiply),
        ("({1} + {2})", np.add),
        ("({1} - {2})", np.subtract),
        ("{1} / ({1} + {2})", lambda a, b: a / (a + b)),
    ],
    3: [
        ("({1} + {2} + {3})", lambda a, b, c: a + b + c),
        ("{1} / ({2} + {3})", lambda a, b, c: a / (b + c)),
        ("{1} * {2} / {3}", lambda a, b, c: a * b / c),
        ("{1} * {2} * {3}", lambda a, b, c: a * b * c),
    ],
}


def formulas(runs: ObservedRuns, parts: set[int]) -> Iterator[BoundRule]:
    """Ratios, products and sums, to within the digits written.

    Any member of such a set follows from the others. The one that was worked out takes the most
    different values, or else stands furthest right.
    """
    left = runs.numbers
    if len(runs) < 10 or len(left) > MOST_SEARCHED:
        return
    variety = {column: len(np.unique(runs.x[:, column])) for column in left}
    for column in sorted(left, key=lambda column: (variety[column], column), reverse=True):
        others = [other for other in left if other != column]
        if column not in parts and variety[column] > 3 and (rule := _formula(runs, column, others)):
            left = others
            yield rule


def _formula(runs: ObservedRuns, column: int, others: list[int]) -> BoundRule | None:
    """The simplest of `_FORMS` in the other columns of which this one is a multiple, if any."""
    x = runs.x[~np.isnan(runs.x[:, column])]
    values, decimals = x[:, column], decimals_of(x[:, column])
    rounding = 1e-7 * np.abs(values).max() + (0 if decimals is None else 0.5001 * 10.0**-decimals)
    rounding = min(rounding, 0.1 * values.std())
    rows = np.flatnonzero(values)
    rows = rows[np.argsort(np.isnan(x[rows][:, others]).sum(axis=1), kind="stable")[:PROBES]]
    if len(rows) < PROBES:
        return None
    for count, forms in _FORMS.items():
        if len(others) < count or len(others) ** count > 3000:
            continue
        sources = np.array(list(permutations(others, count)))
        for template, form in forms:
            with np.errstate(all="ignore"):
                probed = form(*x[rows][:, sources].transpose(2, 0, 1))
                scales = np.sort(values[rows, None] / probed, axis=0)[len(rows) // 2]
                misses = (~(np.abs(scales * probed - values[rows, None]) <= 4 * rounding)).sum(0)
                for own in sources[misses <= 1][:20].tolist():
                    if scale := _scale(values, form(*x[:, own].T), rounding, runs.most_exceptions):
                        right = template if scale == 1 else f"{scale:.10g} * {template}"
                        right = right[1:-1] if right[0] == "(" else right.replace("* 1 /", "/")
                        return runs.rule("follows", f"{{0}} = {right}", [column, *own])
    return None


def _scale(values: Floats, formed: Floats, rounding: float, most_exceptions: int) -> float | None:
    """The roundest multiple of `formed` that gives the values, if any does."""
    is_known = np.isfinite(formed)
    values, formed = values[is_known], formed[is_known]
    if len(np.unique(formed)) < 4 or (formed != 0).sum() < PROBES:
        return None
    ratio = np.median(values[formed != 0] / formed[formed != 0])
    for scale in (float(f"{ratio:.{digits}g}") for digits in range(1, 8)):
        if (np.abs(scale * formed - values) > rounding).sum() <= most_exceptions:
            return scale
    return None


def conditional_factors(runs: ObservedRuns) -> list[BoundRule]:
    """Factors that are zero or blank at some levels of a category, or without another factor."""
    usage = {c: is_on for c in runs.varying[:MOST_SEARCHED] if not (is_on := runs.is_on(c)).all()}
    by_level = list(_conditional_on_levels(runs, usage))
    explained = {rule.columns[0] for rule in by_level}
    return [*by_level, *_used_together(runs, usage, explained)]


def _conditional_on_levels(runs: ObservedRuns, usage: dict[int, Bools]) -> Iterator[BoundRule]:
    """`usage` says, for each factor that is sometimes left out, which runs have it."""
    categories = [column for column in runs.varying if runs.fields[column].levels][:MOST_SEARCHED]
    keys = [column for column in categories if runs.is_on(column).all()]
    for column, is_on in usage.items():
        for key in keys:
            if without := _levels_without(runs, key, is_on):
                yield _only_at_levels(runs, column, key, without)
                break


def _used_together(
    runs: ObservedRuns, usage: dict[int, Bools], explained: set[int]
) -> Iterator[BoundRule]:
    """Pairs of factors that are left out of exactly the same runs, by Fisher's exact test."""
    # Among values of both signs, zero is the middle of a range and not an absence.
    optional = [column for column in usage if not (runs.x[:, column] < 0).any()]
    for first, second in combinations(optional, 2):
        if {first, second} & explained or (usage[first] != usage[second]).any():
            continue
        p_value = 1 / math.comb(len(runs), int(usage[first].sum()))
        if p_value < SIGNIFICANCE / len(usage) ** 2:
            key, column = (second, first) if runs.fields[second].levels else (first, second)
            named = ", ".join(map(level_text, runs.fields[key].levels))
            test = f"in ({named})" if named else "!= 0"
            yield runs.rule("applies", f"{{0}} only if {{1}} {test}", [column, key])
            explained = explained | {column}


def _only_at_levels(runs: ObservedRuns, column: int, key: int, without: list[int]) -> BoundRule:
    """A fact if those levels are called “none”, or if the factor is absent there and only there."""
    levels, codes = runs.fields[key].levels, runs.x[:, key].astype(int)
    using = sorted(set(codes.tolist()) - set(without))
    if len(without) <= len(using):
        listed, signs = without, ("!=", "not in")
    else:
        listed, signs = using, ("=", "in")
    named = ", ".join(level_text(levels[code]) for code in listed)
    test = f"{signs[0]} {named}" if len(listed) == 1 else f"{signs[1]} ({named})"
    rule = runs.rule("applies", f"{{0}} only if {{1}} {test}", [column, key])
    is_none = all(_NONE.fullmatch(levels[code]) for code in without)
    absent_elsewhere = int((~runs.is_on(column) & np.isin(codes, using)).sum())
    return as_guess(rule, not is_none and absent_elsewhere > runs.most_exceptions)


def _levels_without(runs: ObservedRuns, key: int, is_on: Bools) -> list[int]:
    """The levels of the category `key` at which a factor is left out too often for chance."""
    codes = runs.x[:, key].astype(int)
    rows, used = np.bincount(codes), np.bincount(codes, is_on)
    names = runs.fields[key].levels[: len(rows)]
    is_none = np.array([bool(_NONE.fullmatch(name)) for name in names])
    has_enough_rows = rows >= np.where(is_none, 1, 2)
    is_unused = used <= np.minimum(rows // 10, runs.most_exceptions)
    without = np.flatnonzero(has_enough_rows & is_unused)
    inside = np.isin(codes, without)
    off, broken = int((~is_on).sum()), int(is_on[inside].sum())
    if not len(without) or inside.all() or broken > 2:
        return []
    # Hypergeometric: the chance that these rows hold so many of the zeros.
    ways = math.comb(off, int(inside.sum()) - broken) * math.comb(len(codes) - off, broken)
    p_value = ways / math.comb(len(codes), int(inside.sum()))
    if is_none[without].all() and not broken and p_value < SIGNIFICANCE_IF_NONE:
        return list(without.tolist())
    sets_of_levels = math.comb(len(rows), len(without))  # for Bonferroni's correction
    return without.tolist() if p_value * sets_of_levels < SIGNIFICANCE else []
