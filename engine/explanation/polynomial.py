"""A second-order polynomial fitted to runs, with as many terms as they can tell apart."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from math import comb, prod

import numpy as np

from engine.base import Bools, Floats, InputError, Ints
from engine.dataset.relations import MixtureConstraint
from engine.explanation.regression import (
    LEVEL,
    Inference,
    LackOfFitTest,
    Regression,
    lack_of_fit,
    outliers,
    regress,
)
from engine.explanation.second_order import (
    Aliasing,
    CodedFactor,
    EffectTerm,
    MixtureFactor,
    Number,
    aliasing,
    basis_of,
    factors_in,
    model_matrix,
    new_directions,
    term_columns,
)

SPARE = 3  # degrees of freedom that a search among terms leaves for the scatter
MOST_CHOSEN = 10
# The chance of adding idle terms to real ones. It is well under the tests' level, because such
# terms soak up the scatter, and idle main effects then pass about half of the time.
OVERFIT = 0.01
RIVAL, MOST_RIVALS = 4, 5  # a rival's sum of squares is within so many variances of the best
TRIALS = 600  # of subsets, at each size


@dataclass(frozen=True, eq=False)
class BlockedRuns:
    """Settings and results, with the blocks or whole plots that they were run in."""

    x: Floats  # (rows, fields), with no blanks
    y: Floats
    blocks: dict[int, Floats]  # indicators (rows, groups) by grouping; their shifts are fixed
    plots: dict[int, Floats]  # whole plots, whose shifts are random

    @classmethod
    def of(cls, x: Floats, y: Floats, groups: Ints, terms: Sequence[EffectTerm]) -> "BlockedRuns":
        """A grouping is of whole plots if fixed shifts would swallow a main effect."""
        linear = basis_of(model_matrix([term for term in terms if term.kind == "main"], x))
        blocks, plots = dict[int, Floats](), dict[int, Floats]()
        for grouping, codes in enumerate(groups.T):
            members = _indicators(codes)
            fixed = basis_of(np.ones((len(x), 1)), *blocks.values(), members)
            keeps_all = new_directions(linear, fixed).shape[1] == linear.shape[1] - 1
            if members.shape[1] > 1:
                (blocks if keeps_all else plots)[grouping] = members
        return cls(x, y, blocks, plots)

    @cached_property
    def shifts(self) -> Floats:
        """Columns for the blocks, which average to zero."""
        return basis_of(np.ones((len(self.y), 1)), *self.blocks.values())[:, 1:]

    def matrix(self, terms: Sequence[EffectTerm]) -> Floats:
        return np.hstack([model_matrix(terms, self.x), self.shifts])

    def fitted(self, terms: Sequence[EffectTerm]) -> "FittedPolynomial":
        terms = sorted(terms, key=_textbook_order)
        places = term_columns(terms, self.x)
        fit = regress(self.matrix(terms), self.y, [*places.values()], [*self.plots.values()])
        return FittedPolynomial(self, places, fit)


def _textbook_order(term: EffectTerm) -> tuple[int, list[tuple[int, ...]]]:
    kind = ("main", "interaction", "curvature").index(term.kind)
    return kind, [factor.columns for factor in term.factors]


def _indicators(codes: Ints) -> Floats:
    return np.asarray(codes[:, None] == np.unique(codes), float)


@dataclass(frozen=True, eq=False)
class FittedPolynomial:
    runs: BlockedRuns
    places: dict[EffectTerm, slice]  # each term's coefficients
    regression: Regression
    rival: tuple[EffectTerm, ...] = ()  # another choice of terms that fits about as well
    is_searched: bool = False  # the terms left out were tried

    @property
    def factors(self) -> list[CodedFactor]:
        return factors_in([*self.places])

    @property
    def residuals(self) -> Floats:
        return self.runs.y - self.runs.matrix([*self.places]) @ self.regression.coefficients

    @property
    def freedom(self) -> int:
        return len(self.runs.y) - len(self.regression.coefficients)

    def hypothesis(self, term: EffectTerm) -> Floats:
        """The rows that pick out its coefficients."""
        return np.eye(len(self.regression.coefficients))[self.places[term]]

    def test(self, *terms: EffectTerm) -> Inference:
        hypothesis = np.vstack([self.hypothesis(term) for term in terms])
        return self.regression.infer(hypothesis[0], hypothesis)

    def rows_at(self, columns: Sequence[int], values: Floats) -> Floats:
        """The model matrix with `values`, (rows, columns), and all else at the design's centre.

        Other parts of a blend make up the rest in proportion, which is Cox's direction.
        """
        x = np.full((len(values), self.runs.x.shape[1]), np.nan)  # codes as the average level
        blends = [factor for factor in self.factors if isinstance(factor, MixtureFactor)]
        for number in self.factors:
            if isinstance(number, Number):
                x[:, number.column] = number.middle
        for blend in blends:
            x[:, list(blend.columns)] = blend.total * np.array(blend.average)
        x[:, list(columns)] = values
        for blend in blends:
            x = MixtureConstraint(np.array(blend.columns), blend.total).keep_sum(x, list(columns))
        average_block = np.zeros((len(x), self.runs.shifts.shape[1]))
        return np.hstack([model_matrix([*self.places], x), average_block])

    def lack_of_fit(self) -> LackOfFitTest | None:
        """In a split plot, as far as it shows within the whole plots."""
        runs = self.runs
        columns = [column for factor in self.factors for column in factor.columns]
        settings = np.unique(runs.x[:, columns], axis=0, return_inverse=True)[1].ravel()
        if settings.max() + 1 == len(settings):
            return None
        return lack_of_fit(self._within_plots(), runs.y, _indicators(settings))

    def outliers(self) -> Bools:
        return outliers(self._within_plots(), self.runs.y)

    def _within_plots(self) -> Floats:
        return np.hstack([self.runs.matrix([*self.places]), *self.runs.plots.values()])

    def variance_inflation(self) -> float:
        """The largest variance inflation factor of a main effect."""
        x, factors = self.runs.x, []
        for term in (EffectTerm((factor,)) for factor in self.factors):
            own = basis_of(np.ones((len(x), 1)), term.coded(x))[:, 1:]
            others = basis_of(model_matrix([other for other in self.places if other != term], x))
            factors.append(1 / max(1 - np.linalg.norm(others.T @ own, 2) ** 2, 1e-12))
        return float(max(factors))


def aliasing_in(runs: BlockedRuns, terms: Sequence[EffectTerm]) -> Aliasing:
    """Of aliased interactions, the one with the strongest parents stands for all (heredity)."""
    centred = runs.y - runs.y.mean()
    mains = [term for term in terms if term.kind == "main"]
    strength: Mapping[CodedFactor, float] = {
        term.factors[0]: float(np.linalg.norm(centred @ basis_of(term.coded(runs.x))))
        for term in mains
    }

    def rank(term: EffectTerm) -> tuple[bool, float]:
        if term.kind == "curvature":
            return True, 0.0
        return False, -prod(strength[parent] for parent in term.parents)

    # A factor that only copies another brings no further terms.
    distinct = set(factors_in([*aliasing(mains, runs.x, runs.shifts).aliases]))
    others = [term for term in terms if term.kind != "main" and distinct >= set(term.parents)]
    others = [term.estimable_part(runs.x, runs.shifts) for term in others]
    return aliasing([*mains, *sorted(others, key=rank)], runs.x, runs.shifts)


def fit_polynomial(runs: BlockedRuns, found: Aliasing, spare: int) -> FittedPolynomial:
    """With every distinct term if that leaves `spare` degrees of freedom, else with a choice."""
    if any(term.kind == "main" for term in (*found.entangled, *found.confounded)):
        raise InputError("These runs cannot tell the factors' effects apart.")
    distinct = [*found.aliases]
    if not found.entangled and runs.matrix(distinct).shape[1] + spare <= len(runs.y):
        return runs.fitted(distinct)
    return _by_best_subsets(runs, distinct)


def _always_kept(runs: BlockedRuns, distinct: Sequence[EffectTerm]) -> list[EffectTerm]:
    """The main effects, with the one curvature that centre points give."""
    mains = [term for term in distinct if term.kind == "main"]
    bends = [term for term in distinct if term.kind == "curvature"]
    return mains + bends if len(bends) == 1 and _is_separable(runs, bends[0], distinct) else mains


def _by_best_subsets(runs: BlockedRuns, distinct: Sequence[EffectTerm]) -> FittedPolynomial:
    """Best-subset selection of the second-order terms. A larger set must fit clearly better."""
    kept = _always_kept(runs, distinct)
    candidates = [term for term in distinct if term not in kept]
    by_size = _best_subsets(runs, kept, candidates)
    plain = best = runs.fitted(kept)
    for subsets in by_size:
        fits = sorted((runs.fitted([*kept, *chosen]) for chosen in subsets), key=_clear_terms)
        chosen = [term for term in fits[0].places if term not in kept]
        if not _stands_out(fits[0], chosen, len(candidates)):
            continue
        if best is plain or _improves(fits[0], best, len(distinct)):
            best = replace(fits[0], rival=tuple(fits[1].places) if fits[1:] else ())
    return replace(best, is_searched=bool(by_size))


def _stands_out(fit: FittedPolynomial, chosen: Sequence[EffectTerm], candidates: int) -> bool:
    """They were the best of many, so Bonferroni's limit applies, to each and to the set."""
    sets = comb(candidates, len(chosen)) * 3 ** len(chosen)  # the sizes share half of the level
    is_each_clear = all(fit.test(term).p < LEVEL / candidates for term in chosen)
    return is_each_clear and fit.test(*chosen).p < LEVEL / sets


def _improves(larger: FittedPolynomial, smaller: FittedPolynomial, terms: int) -> bool:
    """A partial F test, with Bonferroni's correction for the many ways to add so many terms."""
    from scipy import special

    spent = smaller.freedom - larger.freedom
    if spent < 1:
        return False
    added = len(larger.places) - len(smaller.places)
    ways = comb(terms - len(smaller.places), added) * 2**added  # the sizes share the level
    before, after = (np.sum(fit.residuals**2) for fit in (smaller, larger))
    critical = special.fdtri(spent, larger.freedom, 1 - OVERFIT / ways)
    return bool((before - after) / spent > critical * after / larger.freedom)


def _clear_terms(polynomial: FittedPolynomial) -> int:
    return sum(polynomial.test(term).is_clear for term in polynomial.places)


def _is_separable(runs: BlockedRuns, term: EffectTerm, terms: Sequence[EffectTerm]) -> bool:
    others = basis_of(runs.matrix([other for other in terms if other != term]))
    return new_directions(term.coded(runs.x), others).size > 0


def _best_subsets(
    runs: BlockedRuns, kept: Sequence[EffectTerm], candidates: Sequence[EffectTerm]
) -> list[list[list[EffectTerm]]]:
    """For each size, the best and its close rivals. A beam search, as terms hide each other."""
    fixed = basis_of(runs.matrix(kept))
    coded = [term.coded(runs.x) for term in candidates]
    left = len(runs.y) - fixed.shape[1]
    widest = len(runs.y) - max(SPARE, left // 2)
    beam, best = {frozenset[int](): fixed}, list[list[list[EffectTerm]]]()
    while len(best) < MOST_CHOSEN:
        grown: dict[frozenset[int], tuple[float, Floats, Floats]] = {}
        for (subset, basis), (place, columns) in product(beam.items(), enumerate(coded)):
            if place in subset or subset | {place} in grown:
                continue
            added = new_directions(columns, basis)
            width = basis.shape[1] + added.shape[1]
            if added.shape == columns.shape and width <= widest:
                residuals = runs.y - basis @ (runs.y @ basis) - added @ (runs.y @ added)
                variance = round(residuals.var() / runs.y.var() / (len(runs.y) - width), 12)
                grown[subset | {place}] = variance, basis, added
        if not grown:
            break
        leading = sorted(grown, key=lambda one: grown[one][0])[: max(TRIALS // len(coded), 2)]
        beam = {subset: np.hstack(grown[subset][1:]) for subset in leading}
        freedom = len(runs.y) - beam[leading[0]].shape[1]
        limit = grown[leading[0]][0] * (1 + RIVAL / freedom)
        close = [subset for subset in leading[:MOST_RIVALS] if grown[subset][0] <= limit]
        best.append([[candidates[place] for place in subset] for subset in close])
    return best
