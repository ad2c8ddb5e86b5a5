"""What a design can detect, before it is run: the power of each term's test, and its aliases.

Blocks are fixed effects. With hard factors they are whole plots: estimates are then by generalised
least squares, and a term that is constant within blocks is tested against the blocks' scatter.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.base import Floats, InputError
from engine.dataset.relations import Mixture
from engine.domain.region import Region
from engine.explanation.second_order import (
    Aliasing,
    Number,
    Term,
    aliasing,
    basis_of,
    model_matrix,
    second_order_terms,
    term_columns,
)
from engine.planning.designs.aims import aim_of
from engine.planning.designs.coding import coded_number, varying
from engine.planning.designs.request import Plan

ALPHA = 0.05
LEAST_FREEDOM = 3  # left for the noise, if a screen is to be judged with its interactions
MOST_FACTORS = 20  # for which second-order terms are looked at
POOL = 600  # settings that stand for the region
CLEAR = 0.05  # a lower correlation does not count


@dataclass(frozen=True)
class Signal:
    """In the result's unit."""

    effect: float = 2.0  # the most that one term changes the result over the design
    noise: float = 1.0  # the SD of runs within a block
    block_noise: float | None = None  # the SD of whole plots' shifts; by default the same

    def __post_init__(self) -> None:
        sizes = (self.effect, self.noise, 1e-99 + (self.block_noise or 0))
        if not all(0 < size < 1e99 for size in sizes):
            raise InputError("The effect and the noise must be numbers above zero.")

    @property
    def variance_ratio(self) -> float:
        return 1.0 if self.block_noise is None else min(self.block_noise / self.noise, 1e4) ** 2


@dataclass(frozen=True)
class Power:
    term: Term
    chance: float | None  # that its test has p under `ALPHA`; None if nothing measures its noise
    is_whole_plot: bool


@dataclass(frozen=True, eq=False)
class Assessment:
    signal: Signal
    powers: tuple[Power, ...]  # of the terms in the model that the runs can support
    aliasing: Aliasing  # among all second-order terms
    main_overlap: float | None  # the highest correlation of a main effect with a second-order term

    @property
    def alias_chains(self) -> list[list[str]]:
        """The names of each set of terms that look the same."""
        chains = ((term, *others) for term, others in self.aliasing.aliases.items() if others)
        return [[term.name for term in chain] for chain in chains]

    @property
    def is_main_aliased(self) -> bool:
        return any(term.kind == "main" and like for term, like in self.aliasing.aliases.items())

    @property
    def has_every_term(self) -> bool:
        """Whether the model behind the powers leaves out no term that could be told apart."""
        return len(self.powers) == len(self.aliasing.aliases)

    @property
    def can_show_curvature(self) -> bool:
        """True too where no factor could have any."""
        terms = (*self.aliasing.aliases, *self.aliasing.confounded)
        has_numbers = any(isinstance(term.factors[0], Number) for term in terms)
        return not has_numbers or any(term.kind == "curvature" for term in terms)


def assess(plan: Plan, signal: Signal) -> Assessment:
    region, blocks, is_split_plot = plan.region, plan.blocks, bool(plan.request.hard)
    x = _without_blanks(region, plan.x)
    terms = _terms(region, x)
    indicators = None if blocks is None else 1.0 * (blocks[:, None] == np.unique(blocks))
    fixed = None if is_split_plot else indicators
    found = aliasing(terms, x, fixed)
    model = _testable(found, x, fixed, aim_of(plan.request.kind) == "shape")
    powers = _powers(model, x, indicators, is_split_plot, signal)
    return Assessment(signal, powers, found, _main_overlap(terms, x))


def _terms(region: Region, x: Floats) -> list[Term]:
    """Without those that the rules leave no runs at all to tell apart."""
    mixtures = [Mixture(np.sort(one.columns), one.total) for one in region.mixtures]
    terms = second_order_terms(x, region.fields, mixtures)
    if len(varying(region)) > MOST_FACTORS:
        terms = [term for term in terms if term.kind == "main"]
    if not region.rules:
        return terms
    anywhere = _without_blanks(region, region.sample(POOL, np.random.default_rng(0)))
    return aliasing(terms, np.vstack([x, anywhere])).estimable


def _testable(found: Aliasing, x: Floats, fixed: Floats | None, is_for_shape: bool) -> list[Term]:
    """The second-order model; or if the runs are too few, without interactions; or main effects."""
    whole = list(found.aliases)
    curved = [term for term in whole if term.kind != "interaction"]
    for model in (whole, curved) if is_for_shape else (whole,):
        freedom = len(x) - _span(model_matrix(model, x), fixed)
        is_enough = freedom >= (1 if is_for_shape else LEAST_FREEDOM)
        if is_enough and not aliasing(model, x, fixed).entangled:
            return model
    return [term for term in found.estimable if term.kind == "main"]


def _without_blanks(region: Region, x: Floats) -> Floats:
    """The factors on the scales that they were designed on. Other columns are constant."""
    parts = {column for mixture in region.mixtures for column in mixture.columns.tolist()}
    filled = np.zeros_like(x)
    for column, axis in region.axes.items():
        if axis.codes:
            filled[:, column] = np.nan_to_num(x[:, column], nan=-1)
        else:
            filled[:, column] = coded_number(axis, x[:, column])
    filled[:, list(parts)] = np.nan_to_num(x[:, list(parts)])
    return filled


def _span(*matrices: Floats | None) -> int:
    return len(basis_of(*(matrix for matrix in matrices if matrix is not None)).T)


def _powers(
    terms: Sequence[Term], x: Floats, indicators: Floats | None, is_split_plot: bool, signal: Signal
) -> tuple[Power, ...]:
    matrix = model_matrix(terms, x)
    weighted, between_freedom = matrix, 0
    is_between = np.zeros(matrix.shape[1], bool)
    if indicators is not None:
        sizes = indicators.sum(axis=0)
        means = indicators @ (indicators.T @ matrix / sizes[:, None])
        hidden = np.ones(len(x))  # the share of a block's mean that its shift hides
        if is_split_plot:
            hidden -= indicators @ (1 / (1 + signal.variance_ratio * sizes))
            is_between = np.isclose(matrix, means).all(axis=0)
            between_freedom = _span(matrix, indicators) - _span(matrix)
        weighted = matrix - hidden[:, None] * means
    covariance = np.asarray(np.linalg.pinv(matrix.T @ weighted, 1e-12, hermitian=True))
    within_freedom = len(x) - _span(matrix, indicators)
    powers = []
    for term, columns in term_columns(terms, x).items():
        is_whole_plot = bool(is_between[columns].all())
        variance = _worst_variance(matrix[:, columns], covariance[columns, columns])
        noncentrality = (signal.effect / signal.noise) ** 2 / variance
        freedom = between_freedom if is_whole_plot else within_freedom
        chance = _f_power(columns.stop - columns.start, freedom, noncentrality)
        powers.append(Power(term, chance, is_whole_plot))
    return tuple(powers)


def _worst_variance(codes: Floats, covariance: Floats) -> float:
    """Of the difference that a term makes between two runs, for the pair where that is greatest."""
    if codes.shape[1] == 1:
        return float(np.ptp(codes) ** 2 * covariance[0, 0])
    codes = np.unique(codes, axis=0)
    products = codes @ covariance @ codes.T
    return float((np.add.outer(products.diagonal(), products.diagonal()) - 2 * products).max())


def _f_power(columns: int, freedom: int, noncentrality: float) -> float | None:
    from scipy import special  # scipy.stats takes as long to import as a design does to make

    if freedom < 1:
        return None
    critical = special.fdtri(columns, freedom, 1 - ALPHA)
    missed = special.ncfdtr(columns, freedom, min(noncentrality, 1e6), critical)
    return float(1 - np.nan_to_num(missed))


def _main_overlap(terms: Sequence[Term], x: Floats) -> float | None:
    mains = [term for term in terms if term.kind == "main"]
    others = [term for term in terms if term.kind != "main"]
    if not others:
        return None
    first, second = (_unit_columns(model_matrix(own, x)[:, 1:]) for own in (mains, others))
    return float(np.abs(first.T @ second).max())


def _unit_columns(matrix: Floats) -> Floats:
    centred = matrix - matrix.mean(axis=0)
    return np.asarray(centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-6))
