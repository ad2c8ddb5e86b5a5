"""A fitted polynomial multiplied out, so that it takes settings in the user's units."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import product

import numpy as np

from engine.dataset import Field
from engine.explanation.polynomial import FittedPolynomial
from engine.explanation.second_order import Category, CodedFactor, MixtureFactor, Number

Monomial = tuple[str, ...]  # the names that multiply each other; none for the constant
Sum = dict[Monomial, float]


def equation(polynomial: FittedPolynomial, fields: Sequence[Field]) -> Sum:
    """For the average block. A mixture has Scheffé's form, with no constant."""
    coefficients = polynomial.regression.coefficients
    is_rounding = np.abs(coefficients) < 1e-12 * np.abs(coefficients).max()
    coefficients = np.where(is_rounding, 0, coefficients)
    total: Sum = defaultdict(float, {(): float(coefficients[0])})
    for term, place in polynomial.places.items():
        columns = product(*(_uncoded(factor, fields) for factor in term.factors))
        for coefficient, sums in zip(term.of_whole(coefficients[place]), columns, strict=True):
            for monomial, weight in _multiplied(sums).items():
                total[monomial] += coefficient * weight
    blend = next((one for one in polynomial.factors if isinstance(one, MixtureFactor)), None)
    if blend:
        total = _scheffe(total, [fields[column].name for column in blend.columns], blend.total)
    return {monomial: total[monomial] for monomial in sorted(total, key=len) if total[monomial]}


def _uncoded(factor: CodedFactor, fields: Sequence[Field]) -> list[Sum]:
    """Each of its coded columns, in terms of what the user sets."""
    if isinstance(factor, Number):
        middle = float(factor.scaled(factor.middle))
        half = float(factor.scaled(factor.high)) - middle
        name = f"log10({factor.name})" if factor.is_log else factor.name
        return [{(name,): 1 / half, (): -middle / half}]
    if isinstance(factor, Category):  # the first level is the one that has no term
        labels = [f"[{factor.name} = {fields[factor.column].show(v)}]" for v in factor.levels[1:]]
        return [
            {(): -1.0} | {(label,): 2.0 if label == own else 1.0 for label in labels}
            for own in labels
        ]
    blend = factor if isinstance(factor, MixtureFactor) else factor.blend
    average = dict(zip(blend.columns, blend.average, strict=True))
    columns = blend.columns[:-1] if isinstance(factor, MixtureFactor) else factor.columns
    return [{(fields[c].name,): 1 / blend.total, (): -average[c]} for c in columns]


def _multiplied(sums: Sequence[Sum]) -> Sum:
    found: Sum = {(): 1.0}
    for other in sums:
        before, found = found, defaultdict(float)
        for (left, a), (right, b) in product(before.items(), other.items()):
            found[(*left, *right)] += a * b
    return found


def _scheffe(terms: Sum, parts: Sequence[str], whole: float) -> Sum:
    """Scheffé's form: the parts sum to a whole, so they absorb the constant and lower terms."""
    crossed = {
        tuple(name for name in monomial if name not in parts)
        for monomial in terms
        if set(monomial) & set(parts)
    }
    found: Sum = defaultdict(float, {(part,): 0.0 for part in parts})
    for monomial, weight in terms.items():
        own = tuple(name for name in monomial if name in parts)
        others = tuple(name for name in monomial if name not in parts)
        if own or others not in crossed:
            found[(*own, *others)] += weight
        else:
            for part in parts:
                found[(part, *others)] += weight / whole
    return found
