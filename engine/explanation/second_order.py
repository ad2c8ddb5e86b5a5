"""The second-order model of some settings: main effects, interactions and curvatures.

It needs no results, so it also tells what a design can show before it is run.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations
from typing import Literal

import numpy as np

from engine.base import Floats
from engine.base.phrases import shorten
from engine.dataset import Field
from engine.dataset.relations import MixtureConstraint, decades_from

COLLINEAR = 0.01  # a column with less of its length left is a sum of others, but for rounding
SAME = 0.99  # the correlation from which two terms are aliases
CENTRAL = 0.02  # of a number's range: how near to its centre a run counts as there


@dataclass(frozen=True)
class Number:
    """Coded as −1 at `low` and 1 at `high`."""

    name: str
    column: int
    low: float
    high: float
    is_log: bool

    @property
    def columns(self) -> tuple[int, ...]:
        return (self.column,)

    @property
    def middle(self) -> float:
        return (self.low * self.high) ** 0.5 if self.is_log else (self.low + self.high) / 2

    def scaled(self, values: Floats | float) -> Floats:
        return np.log10(values) if self.is_log else np.asarray(values)

    def coded(self, x: Floats) -> Floats:
        middle, high = self.scaled(self.middle), self.scaled(self.high)
        return (self.scaled(x[:, [self.column]]) - middle) / (high - middle)


@dataclass(frozen=True)
class Category:
    """Effect (sum-to-zero) coding: a column for each level but the first, which is −1 in all."""

    name: str
    column: int
    levels: tuple[float, ...]

    @property
    def columns(self) -> tuple[int, ...]:
        return (self.column,)

    def coded(self, x: Floats) -> Floats:
        is_level = (x[:, [self.column]] == self.levels).astype(float)
        return np.asarray(is_level[:, 1:] - is_level[:, :1])


@dataclass(frozen=True)
class MixtureFactor:
    """The parts of a mixture as one factor, with a column for each part but the last.

    With a constant and the products of its parts, it spans Scheffé's quadratic.
    """

    name: str
    columns: tuple[int, ...]
    total: float
    average: tuple[float, ...]  # the shares of the average blend

    def offsets(self, x: Floats) -> Floats:
        """(rows, parts): each part's share, less its share of the average blend."""
        amounts = x[:, list(self.columns)]
        return np.asarray(amounts / amounts.sum(axis=1, keepdims=True) - self.average)

    def coded(self, x: Floats) -> Floats:
        return self.offsets(x)[:, :-1]


@dataclass(frozen=True)
class MixturePart:
    """One part of a blend, as it enters a product with another."""

    name: str
    column: int
    blend: MixtureFactor

    @property
    def columns(self) -> tuple[int, ...]:
        return (self.column,)

    def coded(self, x: Floats) -> Floats:
        return self.blend.offsets(x)[:, [self.blend.columns.index(self.column)]]


CodedFactor = Number | Category | MixtureFactor | MixturePart


@dataclass(frozen=True)
class EffectTerm:
    """One factor, or the product of two. Categories and blends give it several columns."""

    factors: tuple[CodedFactor, ...]
    # (columns of the whole product, any): its contrasts that the runs cannot estimate
    hidden: Floats | None = field(default=None, compare=False)

    @property
    def kind(self) -> Literal["main", "interaction", "curvature"]:
        if len(self.factors) == 1:
            return "main"
        return "curvature" if self.factors[0] == self.factors[1] else "interaction"

    @property
    def parents(self) -> tuple[CodedFactor, ...]:
        """The factors whose main effects it builds on. A part stands for its mixture."""
        return tuple(one.blend if isinstance(one, MixturePart) else one for one in self.factors)

    @property
    def is_blending(self) -> bool:
        return self.kind == "interaction" and isinstance(self.factors[0], MixturePart)

    @property
    def is_bend(self) -> bool:
        """A number's square, or the product of two parts of a blend."""
        return self.is_blending or self.kind == "curvature"

    @property
    def name(self) -> str:
        """Such as A, A*B or A^2."""
        if self.kind == "curvature":
            return f"{self.factors[0].name}^2"
        return "*".join(factor.name for factor in self.factors)

    @property
    def title(self) -> str:
        """As people read it: A, A × B or A²."""
        names = [shorten(factor.name, 30) for factor in self.factors]
        return f"{names[0]}²" if self.kind == "curvature" else " × ".join(names)

    def coded(self, x: Floats) -> Floats:
        """(rows, degrees of freedom)."""
        whole = self._product(x)
        return whole if self.hidden is None else whole @ self._estimable

    def _product(self, x: Floats) -> Floats:
        product = np.ones((len(x), 1))
        for factor in self.factors:
            product = (product[:, :, None] * factor.coded(x)[:, None, :]).reshape(len(x), -1)
        return product

    @cached_property
    def _estimable(self) -> Floats:
        """The estimable contrasts: orthogonal to the hidden ones, whichever level comes first."""
        assert self.hidden is not None
        gram: Floats = np.ones((1, 1))
        for factor in self.factors:
            if isinstance(factor, Category):
                gram = np.asarray(np.kron(gram, np.eye(len(factor.levels) - 1) + 1), float)
        return np.asarray(np.linalg.svd(gram @ self.hidden)[0][:, self.hidden.shape[1] :])

    def of_whole(self, coefficients: Floats) -> Floats:
        """Its coefficients as those of the whole product."""
        return coefficients if self.hidden is None else self._estimable @ coefficients

    def can_estimate(self, weights: Floats, x: Floats) -> bool:
        """Whether this contrast between the settings `x` is estimable."""
        if self.hidden is None:
            return True
        return bool(np.abs(weights @ self._product(x) @ self.hidden).max() < COLLINEAR)

    def estimable_part(self, x: Floats, blocks: Floats) -> "EffectTerm":
        """A category's interaction less the contrasts that empty cells or blocks hide."""
        is_plain = all(isinstance(factor, Category | Number) for factor in self.factors)
        whole = self._product(x)
        if self.kind != "interaction" or not is_plain or whole.shape[1] == 1:
            return self
        known = basis_of(
            model_matrix([EffectTerm((factor,)) for factor in self.factors], x), blocks
        )
        added = new_directions(whole, known)
        shown = added.shape[1]
        # Without runs to spare, that part is all the scatter there is to test the rest by.
        if shown in (0, whole.shape[1]) or known.shape[1] + shown == len(x):
            return self
        return replace(self, hidden=np.linalg.svd(added.T @ whole)[2][shown:].T)


def factors_of(
    x: Floats, fields: Sequence[Field], mixtures: Sequence[MixtureConstraint] = ()
) -> list[CodedFactor]:
    """Those that vary in `x`, (rows, fields), which has no blanks. Formulas are not factors."""
    blends = [_blend(x, fields, mixture) for mixture in mixtures]
    parts = {column for blend in blends for column in blend.columns}
    found: list[CodedFactor] = [blend for blend in blends if len(blend.columns) > 1]
    numbers = []
    for column, own in enumerate(fields):
        values = x[:, column]
        if column in parts or own.is_computed or not np.ptp(values):
            continue
        if own.levels:
            found.append(Category(own.name, column, tuple(np.unique(values).tolist())))
        else:
            low, high = float(values.min()), float(values.max())
            is_log = bool(decades_from(values) and low > 0)
            numbers.append(Number(own.name, column, low, high, is_log))
    cubes = _cubes(x, [one for one in numbers if len(np.unique(x[:, one.column])) > 2])
    found += [cubes.get(number, number) for number in numbers]
    return sorted(found, key=lambda factor: factor.columns)


def _cubes(x: Floats, numbers: Sequence[Number]) -> dict[Number, Number]:
    """In a central composite, the numbers coded by its cube instead of their whole range.

    A star point lies beyond the cube in one number, with the others central. Some number must
    have one on each side; the rest may have lost a run.
    """
    if len(numbers) < 2:
        return {}
    coded = np.hstack([number.coded(x) for number in numbers])
    offsets = coded - np.median(coded, axis=0)
    sides = np.sign(offsets) * (np.abs(offsets) > 2 * CENTRAL)
    is_axial = np.count_nonzero(sides, axis=1) == 1
    cubes, is_composite = {}, False
    for number, side in zip(numbers, sides.T, strict=True):
        values = x[:, number.column]
        lows, highs = (np.unique(values[~is_axial & (side == sign)]) for sign in (-1, 1))
        if len(lows) == len(highs) == 1 and len(np.unique(values)) <= 5:
            cubes[number] = replace(number, low=float(lows[0]), high=float(highs[0]))
            is_composite |= bool(number.low < lows[0] and highs[0] < number.high)
    return cubes if is_composite else {}


def _blend(x: Floats, fields: Sequence[Field], mixture: MixtureConstraint) -> MixtureFactor:
    columns = [column for column in mixture.columns.tolist() if np.ptp(x[:, column]) > 0]
    sums = x[:, columns].sum(axis=1, keepdims=True)
    is_whole = len(columns) == len(mixture.columns)
    return MixtureFactor(
        name="/".join(fields[column].name for column in columns),
        columns=tuple(columns),
        total=mixture.total if is_whole else float(np.median(sums)),
        average=tuple((x[:, columns] / sums).mean(axis=0).tolist()),
    )


def second_order_terms(
    x: Floats, fields: Sequence[Field], mixtures: Sequence[MixtureConstraint] = ()
) -> list[EffectTerm]:
    """Main effects, then interactions, then the curvatures of numbers with over two levels."""
    factors = factors_of(x, fields, mixtures)
    terms = [EffectTerm((factor,)) for factor in factors]
    for blend in factors:
        if isinstance(blend, MixtureFactor):
            parts = [MixturePart(fields[column].name, column, blend) for column in blend.columns]
            terms += map(EffectTerm, combinations(parts, 2))
    terms += map(EffectTerm, combinations(factors, 2))
    for number in factors:
        if isinstance(number, Number) and len(np.unique(x[:, number.column])) > 2:
            terms.append(EffectTerm((number, number)))
    return terms


def factors_in(terms: Sequence[EffectTerm]) -> list[CodedFactor]:
    return [term.factors[0] for term in terms if term.kind == "main"]


def model_matrix(terms: Sequence[EffectTerm], x: Floats) -> Floats:
    """(rows, columns): a constant, then each term's columns."""
    return np.hstack([np.ones((len(x), 1)), *(term.coded(x) for term in terms)])


def term_columns(terms: Sequence[EffectTerm], x: Floats) -> dict[EffectTerm, slice]:
    """Where each term lies in the model matrix."""
    found, start = {}, 1
    for term in terms:
        found[term] = slice(start, start + term.coded(x[:1]).shape[1])
        start = found[term].stop
    return found


def new_directions(columns: Floats, basis: Floats) -> Floats:
    """An orthonormal basis of what the columns add to an orthonormal `basis`."""
    lengths = np.linalg.norm(columns, axis=0)
    unit = columns / np.where(lengths > 0, lengths, 1)
    directions, sizes, _ = np.linalg.svd(unit - basis @ (basis.T @ unit), full_matrices=False)
    return np.asarray(directions[:, sizes > COLLINEAR])


def basis_of(*matrices: Floats) -> Floats:
    """An orthonormal basis of all their columns."""
    basis = np.zeros((len(matrices[0]), 0))
    for matrix in matrices:
        basis = np.hstack([basis, new_directions(matrix, basis)])
    return basis


@dataclass(frozen=True, eq=False)
class Aliasing:
    """What some runs can tell apart."""

    aliases: dict[EffectTerm, tuple[EffectTerm, ...]]  # each distinct term, with its look-alikes
    confounded: tuple[EffectTerm, ...]  # with the blocks, or constant over these runs
    entangled: tuple[EffectTerm, ...]  # distinct, but partly a sum of earlier terms

    @property
    def estimable(self) -> list[EffectTerm]:
        """Their model matrix has full rank, beside the blocks too."""
        return [term for term in self.aliases if term not in self.entangled]


def aliasing(terms: Sequence[EffectTerm], x: Floats, blocks: Floats | None = None) -> Aliasing:
    """Main effects come first in `terms`. `blocks` is (rows, any): indicators of fixed blocks."""
    constant = np.ones((len(x), 1))
    fixed = basis_of(constant) if blocks is None else basis_of(constant, blocks)
    coded = {term: term.coded(x) for term in terms}
    linear = basis_of(fixed, *(coded[term] for term in terms if term.kind == "main"))
    aliases: dict[EffectTerm, tuple[EffectTerm, ...]] = {}
    spans: dict[EffectTerm, Floats] = {}
    confounded = []
    for term in terms:
        span = new_directions(coded[term], fixed)
        if not span.size:
            confounded.append(term)
            continue
        # Bends that differ by a straight line are one bend. Interactions are compared whole, since
        # all look alike in the few dimensions that a screen's main effects leave.
        if term.is_bend:
            beyond_linear = new_directions(coded[term], linear)
            span = beyond_linear if beyond_linear.size else span
        # A trace part's products are much alike, yet Scheffé's model needs them all.
        same = (1 - COLLINEAR**2) ** 0.5 if isinstance(term.factors[0], MixturePart) else SAME
        twin = next((other for other in spans if _overlap(span, spans[other]) > same), None)
        if twin is None:
            spans[term], aliases[term] = span, ()
        else:
            aliases[twin] += (term,)
    entangled = _entangled({term: coded[term] for term in aliases}, fixed)
    return Aliasing(aliases, tuple(confounded), tuple(entangled))


def _overlap(span: Floats, other: Floats) -> float:
    """1 if the first lies wholly within the other."""
    return float(np.linalg.norm(other.T @ span, axis=0).min())


def _entangled(coded: dict[EffectTerm, Floats], basis: Floats) -> Iterator[EffectTerm]:
    for term, columns in coded.items():
        added = new_directions(columns, basis)
        if added.shape == columns.shape:
            basis = np.hstack([basis, added])
        else:
            yield term
