"""What a design can detect, before it is run: the power of each term's test, and its aliases.

The power is that of the effects table, which is asked what model it would fit to these runs and
how it would test each term.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.base import Floats, InputError, Ints
from engine.dataset.relations import MixtureConstraint
from engine.domain.region import Region
from engine.explanation.effects_table import MOST_INEXACT, MOST_SCREENED, fit_for_table
from engine.explanation.polynomial import FittedPolynomial
from engine.explanation.regression import LEVEL, Method, pseudo_standard_error
from engine.explanation.second_order import (
    Aliasing,
    EffectTerm,
    Number,
    aliasing,
    basis_of,
    model_matrix,
    second_order_terms,
)
from engine.numerics.threads import one_blas_thread
from engine.planning.designs.aims import aim_of
from engine.planning.designs.coding import coded_number, varying
from engine.planning.designs.request import Plan

ENOUGH = 0.8  # power
DRAWS = 10_000  # of experiments, for the power of Lenth's method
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
        are_positive = all(0 < size < 1e99 for size in (self.effect, self.noise))
        if not (are_positive and 0 <= (self.block_noise or 0) < 1e99):
            raise InputError("The effect and the noise must be numbers above zero.")

    @property
    def variance_ratio(self) -> float:
        return 1.0 if self.block_noise is None else min(self.block_noise / self.noise, 1e4) ** 2


@dataclass(frozen=True)
class Power:
    term: EffectTerm
    chance: float | None  # that its test has p under `LEVEL`; None if nothing measures its noise
    is_whole_plot: bool
    method: Method

    @property
    def is_weak(self) -> bool:
        return self.chance is None or self.chance < ENOUGH


@dataclass(frozen=True, eq=False)
class Assessment:
    signal: Signal
    powers: tuple[Power, ...]  # of the terms in the effects table, whatever the results are
    aliasing: Aliasing  # among all second-order terms
    main_overlap: float | None  # the highest correlation of a main effect with a second-order term
    is_for_shape: bool  # the plan is meant for interactions and curvatures too
    obstacle: str  # why these runs will have no effects table, if so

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


@one_blas_thread()
def assess(plan: Plan, signal: Signal) -> Assessment:
    region, blocks = plan.region, plan.blocks
    x = _without_blanks(region, plan.x)
    terms = _terms(region, x)
    fixed = None
    if blocks is not None and not plan.request.hard:
        fixed = 1.0 * (blocks[:, None] == np.unique(blocks))
    try:
        powers, obstacle = _powers(_analysis(plan), signal), ""
    except InputError as error:
        powers, obstacle = (), str(error)
    is_for_shape = aim_of(plan.request.kind) == "shape"
    found, overlap = aliasing(terms, x, fixed), _main_overlap(terms, x)
    return Assessment(signal, powers, found, overlap, is_for_shape, obstacle)


@one_blas_thread()
def finds_main_effects(plan: Plan) -> bool:
    """At the usual signal. Hard factors are left aside: they need more blocks, not more runs."""
    powers = _powers(_analysis(plan), Signal())
    return not any(p.is_weak for p in powers if p.term.kind == "main" and not p.is_whole_plot)


def _analysis(plan: Plan) -> FittedPolynomial:
    """The effects table's fit to results with only main effects, so with no term found by search.

    Raises `InputError` if the runs will have no such table.
    """
    region, factors = plan.region, varying(plan.region)
    if len(factors) > MOST_SCREENED:
        raise InputError(f"It is for up to {MOST_SCREENED} factors.")
    is_whole = ~np.isnan(plan.x[:, factors]).any(axis=1)
    if is_whole.mean() < 1 - MOST_INEXACT:
        raise InputError("Over a quarter of the runs leave a factor blank.")
    x = _without_blanks(region, plan.x[is_whole])
    groups: Ints = np.zeros((len(x), 0), np.int64)
    if plan.blocks is not None:
        groups = plan.blocks[is_whole, None]
    terms = _all_terms(region, x)
    linear = model_matrix([term for term in terms if term.kind == "main"], x)
    y = linear @ (1 / np.arange(1, linear.shape[1] + 1))
    polynomial, _, _ = fit_for_table(x, y, groups, terms)
    return polynomial


def _all_terms(region: Region, x: Floats) -> list[EffectTerm]:
    mixtures = [MixtureConstraint(np.sort(one.columns), one.total) for one in region.mixtures]
    return second_order_terms(x, region.fields, mixtures)


def _terms(region: Region, x: Floats) -> list[EffectTerm]:
    """Without those that the rules leave no runs at all to tell apart."""
    terms = _all_terms(region, x)
    if len(varying(region)) > MOST_FACTORS:
        terms = [term for term in terms if term.kind == "main"]
    if not region.rules:
        return terms
    anywhere = _without_blanks(region, region.sample(POOL, np.random.default_rng(0)))
    return aliasing(terms, np.vstack([x, anywhere])).estimable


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


def _powers(polynomial: FittedPolynomial, signal: Signal) -> tuple[Power, ...]:
    """Estimates are by generalised least squares, with any whole plots as random shifts."""
    runs, places = polynomial.runs, polynomial.places
    matrix = runs.matrix([*places])
    plots = np.hstack([matrix[:, :0], *runs.plots.values()])
    sizes, sums = plots.sum(axis=0), plots.T @ matrix
    shrinkage = signal.variance_ratio / (1 + signal.variance_ratio * sizes)
    information = matrix.T @ matrix - sums.T @ (shrinkage[:, None] * sums)
    covariance = np.asarray(np.linalg.pinv(information, 1e-12, hermitian=True))
    is_between = np.isclose(matrix, plots @ (sums / sizes[:, None])).all(axis=0)
    span = basis_of(matrix, plots).shape[1]
    tests = {term: polynomial.test(term) for term in places}
    strata = {term: bool(is_between[columns].all()) for term, columns in places.items()}
    powers = []
    for term, columns in places.items():
        method, is_whole_plot = tests[term].method, strata[term]
        variance = _largest_contrast_variance(matrix[:, columns], covariance[columns, columns])
        noncentrality = (signal.effect / signal.noise) ** 2 / variance
        if method == "none":
            chance = None
        elif method == "Lenth":
            peers = [t for t in places if tests[t].method == method and strata[t] == is_whole_plot]
            own = [places[one] for one in sorted(peers, key=lambda one: one != term)]
            chance = _lenth_power(covariance, own, noncentrality)
        else:
            freedom = tests[term].freedom
            if method == "REML":  # its own depends on the results, and is about the stratum's
                freedom = span - matrix.shape[1] if is_whole_plot else len(matrix) - span
            chance = _f_power(columns.stop - columns.start, freedom, noncentrality)
        powers.append(Power(term, chance, is_whole_plot, method))
    return tuple(powers)


def _lenth_power(covariance: Floats, terms: Sequence[slice], noncentrality: float) -> float:
    """Of the first term, if the others that it is judged against are only noise. By simulation."""
    whitening = np.zeros((0, len(covariance)))
    for term in terms:
        root = np.linalg.cholesky(covariance[term, term])
        whitening = np.vstack([whitening, np.linalg.solve(root, np.eye(len(covariance))[term])])
    correlations = (whitening @ covariance @ whitening.T).round(9)
    random = np.random.default_rng(0)
    noise = random.normal(size=(DRAWS, len(whitening))) @ np.linalg.cholesky(correlations).T
    with_effect = noise.copy()
    with_effect[:, 0] += noncentrality**0.5
    width = terms[0].stop - terms[0].start
    by_chance, found = (
        (effects[:, :width] ** 2).mean(axis=1) / pseudo_standard_error(effects) ** 2
        for effects in (noise, with_effect)
    )
    return float(np.mean(found > np.quantile(by_chance, 1 - LEVEL)))


def _largest_contrast_variance(codes: Floats, covariance: Floats) -> float:
    """Of the difference that a term makes between two runs, for the pair where that is greatest."""
    if codes.shape[1] == 1:
        return float(np.ptp(codes) ** 2 * covariance[0, 0])
    codes = np.unique(codes, axis=0)
    products = codes @ covariance @ codes.T
    return float((np.add.outer(products.diagonal(), products.diagonal()) - 2 * products).max())


def _f_power(columns: int, freedom: float, noncentrality: float) -> float:
    """The power of an F test, from the noncentral F distribution."""
    from scipy import special  # scipy.stats takes as long to import as a design does to make

    critical = special.fdtri(columns, freedom, 1 - LEVEL)
    missed = special.ncfdtr(columns, freedom, min(noncentrality, 1e6), critical)
    return float(1 - np.nan_to_num(missed))


def _main_overlap(terms: Sequence[EffectTerm], x: Floats) -> float | None:
    mains = [term for term in terms if term.kind == "main"]
    others = [term for term in terms if term.kind != "main"]
    if not others:
        return None
    first, second = (_unit_columns(model_matrix(own, x)[:, 1:]) for own in (mains, others))
    return float(np.abs(first.T @ second).max())


def _unit_columns(matrix: Floats) -> Floats:
    centred = matrix - matrix.mean(axis=0)
    return np.asarray(centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-6))
