"""The effects table: each term of a second-order polynomial, with its size, interval and p.

Where a table has one, it alone says which main effects and interactions are supported.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import combinations, product

import numpy as np

from engine.base import Bools, Floats, InputError, Ints
from engine.dataset import Dataset, Field
from engine.explanation.polynomial import (
    SPARE,
    BlockedRuns,
    FittedPolynomial,
    aliasing_in,
    fit_polynomial,
)
from engine.explanation.profile import Profiler
from engine.explanation.regression import LEVEL, Inference, LackOfFitTest
from engine.explanation.second_order import (
    Aliasing,
    Category,
    CodedFactor,
    EffectTerm,
    MixtureFactor,
    MixturePart,
    Number,
    aliasing,
    basis_of,
    factors_in,
    second_order_terms,
)
from engine.numerics.threads import one_blas_thread
from engine.validation.nested import Validation

MOST_ROWS, MOST_LEVELS = 1000, 12
MOST_FACTORS, MOST_SCREENED = 8, 24  # in any table, and in a design
DESIGN_LEVELS, DESIGN_SETTINGS = 5, 256  # the most that a classical design has
MOST_INEXACT = 0.25  # the share of rows that may have a blank, or be a bound
ADEQUATE = 1.25  # the polynomial's scatter over the model's held-out error
INADEQUATE = 2  # the same, from which even a design gives up its table
MOST_INFLATION = 10  # of a main effect's variance, by the other terms
WIDE_RATIO = 3  # of the highest result to the lowest; within it, logarithms change little
INTERACTION_CONTRAST = np.array([0.5, -0.5, -0.5, 0.5])  # the weights of four corners
POOR_QUADRATIC = "A quadratic describes these rows clearly worse than the model does."


class PoorQuadraticError(InputError):
    """A design has a shape that the model follows and a parabola does not."""


@dataclass(frozen=True)
class Move:
    column: int
    start: float
    end: float


@dataclass(frozen=True, eq=False)
class Effect:
    """A line of the table, on its scale.

    A main effect is the change over a move. An interaction is half of what one move adds to the
    other's effect. A curvature is how far the ends of a move lie above its middle.
    """

    term: EffectTerm
    aliases: tuple[EffectTerm, ...]
    moves: tuple[Move, ...]
    inference: Inference

    @property
    def columns(self) -> tuple[int, ...]:
        return tuple(move.column for move in self.moves)

    @property
    def is_clear(self) -> bool:
        return self.inference.is_clear

    @property
    def title(self) -> str:
        return " or ".join(term.title for term in (self.term, *self.aliases))

    @property
    def is_blending(self) -> bool:
        return self.term.is_blending


@dataclass(frozen=True, eq=False)
class EffectsTable:
    data: Dataset
    rows: Ints  # the positions of those that have no blank
    is_log: bool  # effects are differences of natural logarithms
    is_design: bool
    polynomial: FittedPolynomial
    effects: list[Effect]  # the largest first
    confounded: tuple[EffectTerm, ...]  # with the blocks
    omitted: tuple[EffectTerm, ...]  # for which the runs have no room
    lack_of_fit: LackOfFitTest | None
    bounds: int  # how many results are bounds
    doubted: Ints  # the positions of rows that the model doubts, or the polynomial misses by far
    is_adequate: bool = True  # the model does not describe the rows clearly better

    @property
    def resolution(self) -> float:
        """The error that sets the digits of every effect."""
        reaches = [one.inference.high - one.inference.estimate for one in self.effects]
        largest = abs(self.effects[0].inference.estimate)
        return float(max(np.nan_to_num(np.fmin.reduce(reaches), nan=largest / 10), largest * 1e-4))

    @property
    def lacks_fit(self) -> bool:
        return self.lack_of_fit is not None and self.lack_of_fit.p < LEVEL

    @property
    def pairs(self) -> list[Effect]:
        """The interactions of factors that can be changed separately, the clear ones first."""
        joint = (one for one in self.effects if one.term.kind == "interaction")
        return sorted((o for o in joint if not o.is_blending), key=lambda one: not one.is_clear)

    @property
    def unplaced_bends(self) -> list[Effect]:
        """Curvatures that are aliased, so that the runs cannot say which factor has them."""
        return [one for one in self.effects if one.term.kind == "curvature" and one.aliases]

    @property
    def draws_curves(self) -> bool:
        """Whether curves are drawn from the polynomial. If it fits badly, the model draws."""
        if self.unplaced_bends:
            return True
        strays = self.lacks_fit or not self.is_adequate
        return self.is_design and not (strays and _most_values(self.polynomial.runs.x) > 3)

    def main(self, column: int) -> Effect | None:
        """None for a column that is no factor, or only the alias of one."""
        mains = (one for one in self.effects if one.term.kind == "main")
        return next((one for one in mains if one.columns == (column,)), None)

    def back(self, values: Floats | float) -> Floats:
        """To the result's unit. On a log scale, an effect becomes a ratio."""
        return np.exp(np.clip(values, -300, 300)) if self.is_log else np.asarray(values)

    def along(self, columns: Sequence[int], values: Floats) -> Floats:
        """The polynomial on its scale, with all else at the centre and no unplaced bend."""
        rows = self.polynomial.rows_at(columns, values)
        for bend in self.unplaced_bends:
            rows[:, self.polynomial.places[bend.term]] = 1  # as at the corners
        return rows @ self.polynomial.regression.coefficients

    def grid(self, column: int, points: int) -> Floats:
        """A category's levels, or even steps over the range that was run."""
        values = self.polynomial.runs.x[:, column]
        factor = next(one for one in self.polynomial.factors if column in one.columns)
        if isinstance(factor, Category):
            return np.array(factor.levels)
        if isinstance(factor, Number) and factor.is_log:
            return np.geomspace(values.min(), values.max(), points)
        return np.linspace(values.min(), values.max(), points)

    def span(self, column: int, points: int) -> Floats:
        """The same without star points, which were never run together."""
        factor = next(one for one in self.polynomial.factors if column in one.columns)
        if isinstance(factor, Number) and not factor.is_log:
            return np.linspace(factor.low, factor.high, points)
        return self.grid(column, points)

    def bends(self, column: int) -> bool:
        """Whether the runs show that this very column has a curved effect."""
        own = (one for one in self.effects if column in one.columns and not one.aliases)
        return any(one.is_clear for one in own if one.term.is_bend)

    def turns(self, column: int) -> bool:
        """Whether the highest or lowest result along a column clearly differs from both ends."""
        if not self.bends(column):
            return False
        regression = self.polynomial.regression
        rows = self.polynomial.rows_at([column], self.grid(column, 41)[:, None])
        values = rows @ regression.coefficients
        inner = {values.argmax(), values.argmin()} - {0, len(rows) - 1}
        return any(
            all(regression.infer(rows[at] - end).is_clear for end in rows[[0, -1]]) for at in inner
        )

    def misses(self) -> Floats:
        """Per row of the data: its residual, with any unplaced bend left in."""
        polynomial, found = self.polynomial, np.full(len(self.data.samples), np.nan)
        found[self.rows] = polynomial.residuals
        for bend in self.unplaced_bends:
            coefficient = polynomial.regression.coefficients[polynomial.places[bend.term]]
            found[self.rows] += (bend.term.coded(polynomial.runs.x) - 1) @ coefficient
        return found


@lru_cache(maxsize=1)  # a pane asks at every frame of a drag
def share_one_bend(data: Dataset) -> tuple[str, ...]:
    """The factors whose curvatures the settings cannot tell apart, whatever the results are."""
    return tuple(data.fields[c].name for c in sharing_a_bend(data.samples.features, data.features))


def sharing_a_bend(x: Floats, fields: Sequence[Field]) -> tuple[int, ...]:
    """The columns of any settings whose curvatures look the same."""
    if len(x) > MOST_ROWS or x.shape[1] > MOST_SCREENED or _most_values(x) > MOST_LEVELS:
        return ()
    x = x[~np.isnan(x).any(axis=1)]
    if not len(x):
        return ()
    terms = [term for term in second_order_terms(x, fields) if term.kind != "interaction"]
    for term, others in aliasing(terms, x).aliases.items():
        if term.kind == "curvature" and others:
            return tuple(one.factors[0].columns[0] for one in (term, *others))
    return ()


def table_if_any(profiler: Profiler, validation: Validation) -> EffectsTable | None:
    try:
        return effects_table(profiler, validation)
    except InputError:
        return None


def outgrows_quadratic(profiler: Profiler, validation: Validation) -> bool:
    """Whether this is a design that has no table only because a quadratic fits it badly."""
    try:
        _check_kind(profiler.data)
        if _most_values(_settings(profiler)) <= MOST_LEVELS:  # or it is no design
            effects_table(profiler, validation)
    except InputError as reason:
        return isinstance(reason, PoorQuadraticError)
    return False


@one_blas_thread()
def effects_table(profiler: Profiler, validation: Validation) -> EffectsTable:
    """Raises `InputError`, with the reason, for data that it does not suit."""
    data, samples = profiler.data, profiler.data.samples
    _check_kind(data)
    x = _settings(profiler)
    rows = np.flatnonzero(~np.isnan(x).any(axis=1))
    is_log = reads_by_ratio(validation)
    y, is_bound = _results(validation, is_log)
    if len(rows) < (1 - MOST_INEXACT) * len(x) or is_bound.mean() > MOST_INEXACT:
        raise InputError("Over a quarter of the rows have a blank setting, or only a bound.")
    x, y = x[rows], y[rows]
    terms = second_order_terms(x, data.fields, profiler.mixtures)
    groups = np.zeros((len(samples), 0), int) if samples.groups is None else samples.groups
    polynomial, found, is_design = fit_for_table(x, y, groups[rows], terms)
    if not is_design and polynomial.variance_inflation() > MOST_INFLATION:
        raise InputError("The settings go together too closely to test each term.")
    effects = [
        effect
        for term in polynomial.places
        for effect in _effects(data, polynomial, term, _in_order(found.aliases[term], terms))
    ]
    table = EffectsTable(
        data=data,
        rows=rows,
        is_log=is_log,
        is_design=is_design,
        polynomial=polynomial,
        effects=sorted(effects, key=lambda effect: -abs(effect.inference.estimate)),
        confounded=_in_order(found.confounded, terms),
        omitted=tuple(term for term in found.aliases if term not in polynomial.places),
        lack_of_fit=polynomial.lack_of_fit(),
        bounds=int(is_bound[rows].sum()),
        doubted=rows[validation.model.is_doubted[rows] | polynomial.outliers()],
    )
    if is_design:
        return _checked_design(table, validation)
    if not polynomial.freedom or _error_ratio(table, validation)[0] > ADEQUATE:
        raise InputError(POOR_QUADRATIC)
    return table


def fit_for_table(
    x: Floats, y: Floats, groups: Ints, terms: Sequence[EffectTerm]
) -> tuple[FittedPolynomial, Aliasing, bool]:
    """The polynomial, its aliases, and whether the runs are a design. Refuses unsuitable runs."""
    is_design = _is_design(x, terms)
    _check_size(y, factors_in(terms), is_design)
    runs = BlockedRuns.of(x, y, groups, terms)
    found = aliasing_in(runs, terms)
    return fit_polynomial(runs, found, 0 if is_design else SPARE), found, is_design


def _checked_design(table: EffectsTable, validation: Validation) -> EffectsTable:
    """A wrong parabola misplaces peaks, and its misses hide other effects, so it is given up.

    A screen or a two-level design keeps its table, with a warning: its main effects still hold.
    """
    from scipy import special

    polynomial = table.polynomial
    if not polynomial.freedom:
        return table
    ratio, compared = _error_ratio(table, validation)
    # Few degrees of freedom can give a large scatter by chance.
    if ratio <= ADEQUATE or special.fdtrc(polynomial.freedom, compared, ratio**2) >= LEVEL:
        return table
    unplaced = [bend.term for bend in table.unplaced_bends]
    has_parabola = any(t.is_bend for t in (*polynomial.places, *table.omitted) if t not in unplaced)
    is_screen = bool(table.omitted) and _most_values(polynomial.runs.x) <= 3
    if ratio > INADEQUATE and has_parabola and not is_screen:
        raise PoorQuadraticError(POOR_QUADRATIC)
    return replace(table, is_adequate=False)


def _settings(profiler: Profiler) -> Floats:
    """The rows, with zero in the columns that are blank throughout or follow from others."""
    data = profiler.data
    x = np.where(np.isnan(data.samples.x).all(axis=0), 0.0, data.samples.x)
    followers = set(profiler.metadata.ranking) - set(profiler.settable)
    for column, field in enumerate(data.fields):
        if field.is_computed or column in followers:
            x[:, column] = 0
    return x


def _in_order(some: Sequence[EffectTerm], terms: Sequence[EffectTerm]) -> tuple[EffectTerm, ...]:
    return tuple(sorted(some, key=terms.index))


def _check_kind(data: Dataset) -> None:
    samples = data.samples
    if not samples.outcome.is_numeric:
        raise InputError("It needs a result that is a number.")
    if samples.baseline:
        raise InputError("It cannot allow for a baseline column.")
    if len(samples) > MOST_ROWS:
        raise InputError(f"It is for up to {MOST_ROWS:,} rows.")
    if len(data.fields) > MOST_SCREENED or any(field.spectrum for field in data.fields):
        raise InputError("It is for a few factors.")


def _check_size(y: Floats, factors: Sequence[CodedFactor], is_design: bool) -> None:
    count = sum(len(factor.columns) for factor in factors)
    if not factors or not np.ptp(y):
        raise InputError("It needs a factor and a result that vary.")
    if any(isinstance(one, Category) and len(one.levels) > MOST_LEVELS for one in factors):
        raise InputError(f"It is for categories of up to {MOST_LEVELS} levels.")
    if not is_design and (count > MOST_FACTORS or len(y) < 2 * (count + 1)):
        raise InputError("It is for a few factors, with several rows to each, or for a design.")


def _most_values(x: Floats) -> int:
    return max((len(np.unique(values)) for values in x.T), default=0)


def _is_design(x: Floats, terms: Sequence[EffectTerm]) -> bool:
    """Few levels of each number. Blends may have a few more, as their parts must add up."""
    settings = len(np.unique(x, axis=0))
    for factor in factors_in(terms):
        values = _most_values(x[:, list(factor.columns)])
        if isinstance(factor, Number) and values > DESIGN_LEVELS:
            return False
        if isinstance(factor, MixtureFactor) and values > min(2 * DESIGN_LEVELS, settings - 1):
            return False
    return settings <= DESIGN_SETTINGS


def reads_by_ratio(validation: Validation) -> bool:
    """The model's scale. Where that was a close call, the result's own unit reads better."""
    target, y = validation.model.target, validation.samples.y
    return target.log and bool(target.options.scale == "log" or y.max() > WIDE_RATIO * y.min())


def _results(validation: Validation, is_log: bool) -> tuple[Floats, Bools]:
    """On the table's scale, and which are bounds. The model's value beyond a bound stands in."""
    samples = validation.samples
    is_bound = (samples.side != 0) | (is_log & (samples.y <= 0))
    y = np.where(is_bound, validation.model.working_y, samples.y)
    return (np.log(y) if is_log else y), is_bound


def _error_ratio(table: EffectsTable, validation: Validation) -> tuple[float, int]:
    """The polynomial's scatter over the model's held-out miss, and the rows compared.

    Both are on the table's scale, whichever the model is judged on.
    """
    polynomial, predicted = table.polynomial, validation.predictions[table.rows]
    y = polynomial.runs.y
    if table.is_log:
        predicted = np.log(predicted.clip(min=np.exp(y.min()) / 10))
    is_sound = ~np.isin(table.rows, table.doubted) & ~np.isnan(predicted)
    is_sound &= ~validation.is_anchor[table.rows]  # nothing else could predict them
    if not is_sound.any():
        return 1.0, 0
    misses = np.column_stack([polynomial.residuals, y - predicted])[is_sound]
    # The model may have been tested on new groups, so neither is charged with their shifts.
    groupings = [*polynomial.runs.blocks.values(), *polynomial.runs.plots.values()]
    shifts = basis_of(np.ones((len(misses), 1)), *(members[is_sound] for members in groupings))
    if shifts.shape[1] <= len(misses) / 2:
        misses = misses - shifts @ (shifts.T @ misses)
    ours, theirs = np.mean(misses**2, axis=0)
    ours *= (len(y) - polynomial.runs.shifts.shape[1]) / polynomial.freedom
    return float(np.sqrt(ours / (theirs + 1e-12 * y.var()))), len(misses)


def _effects(
    data: Dataset, polynomial: FittedPolynomial, term: EffectTerm, aliases: tuple[EffectTerm, ...]
) -> Iterator[Effect]:
    """One line for a term. A blend has one for each part, since no part has an effect of zero."""
    first, regression = term.factors[0], polynomial.regression
    if term.kind == "main" and isinstance(first, MixtureFactor):
        for move in _moves(first, polynomial.runs.x):
            part = EffectTerm((MixturePart(data.fields[move.column].name, move.column, first),))
            contrast = _contrast(polynomial, part, (move,))
            yield Effect(part, aliases, (move,), regression.infer(contrast))
        return
    factors = dict.fromkeys(term.factors)
    choices = list(product(*(_moves(factor, polynomial.runs.x) for factor in factors)))
    if term.hidden is not None:
        choices = [moves for moves in choices if _is_estimable(polynomial, term, moves)] or choices
    if len(choices) > 1:
        choices = [_largest(polynomial, term, choices)]
    contrast = _contrast(polynomial, term, choices[0])
    yield Effect(term, aliases, choices[0], regression.infer(contrast, polynomial.hypothesis(term)))


def _is_estimable(polynomial: FittedPolynomial, term: EffectTerm, moves: tuple[Move, ...]) -> bool:
    x = np.zeros((len(INTERACTION_CONTRAST), polynomial.runs.x.shape[1]))
    x[:, [move.column for move in moves]] = _corners(moves)
    return term.can_estimate(INTERACTION_CONTRAST, x)


def _corners(moves: tuple[Move, ...]) -> Floats:
    return np.array(list(product(*((move.start, move.end) for move in moves))))


def _largest(
    polynomial: FittedPolynomial, term: EffectTerm, choices: Sequence[tuple[Move, ...]]
) -> tuple[Move, ...]:
    """The moves with the largest effect. Many levels have no order, so they are taken upwards."""
    coefficients = polynomial.regression.coefficients
    sizes = [_contrast(polynomial, term, moves) @ coefficients for moves in choices]
    first, *rest = choices[int(np.argmax(np.abs(sizes)))]
    if term.kind == "main" and max(sizes, key=abs) < 0:
        first = Move(first.column, first.end, first.start)
    return (first, *rest)


def _moves(factor: CodedFactor, x: Floats) -> list[Move]:
    if isinstance(factor, Number):
        return [Move(factor.column, factor.low, factor.high)]
    if isinstance(factor, Category):
        return [Move(factor.column, *pair) for pair in combinations(factor.levels, 2)]
    return [Move(c, float(x[:, c].min()), float(x[:, c].max())) for c in factor.columns]


def _contrast(polynomial: FittedPolynomial, term: EffectTerm, moves: tuple[Move, ...]) -> Floats:
    """The weights of the coefficients in an effect."""
    first = term.factors[0]
    if term.kind == "curvature":
        return np.asarray(polynomial.hypothesis(term)[0])
    if term.kind == "interaction" and isinstance(first, MixturePart):
        reach = np.prod([(move.end - move.start) / first.blend.total for move in moves])
        return np.asarray(polynomial.hypothesis(term)[0] * reach / 4)
    signs = np.array([-1, 1]) if term.kind == "main" else INTERACTION_CONTRAST
    return np.asarray(signs @ polynomial.rows_at([move.column for move in moves], _corners(moves)))
