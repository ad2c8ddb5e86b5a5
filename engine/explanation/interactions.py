"""Which pairs of inputs interact: how much the held-out error grows without their joint term.

A pair's term is what its two-way partial dependence holds beyond the two main effects (the
functional ANOVA component). Each fold's model gives it for the rows that the fold had not seen.
Where there is an effects table, its tests take the place of this one.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from engine.base import Floats, Ints, Progress
from engine.base.phrases import count_of, figure, listing, shorten
from engine.dataset import Dataset
from engine.dataset.relations import associations
from engine.explanation import effects
from engine.explanation.effects_table import Effect, EffectsTable
from engine.explanation.profile import Profiler
from engine.numerics.model import Model
from engine.validation import loss
from engine.validation.nested import Validation

MOST_TESTED = 300  # rows
DONORS = 8  # rows that stand for all the other inputs
KNOTS = 5
ALIKE, INSEPARABLE = 0.6, 0.8  # correlations; the rows say nothing of an inseparable pair
# Three hurdles. An idle term harms held-out rows on average, so the first can be low.
LEAST_ERRORS, FOR_CLASSES = 1.5, 2.5  # standard errors; a few rows flip class by chance
LEAST_GAIN = 0.6  # of the mean miss, over the root of the units tested: what chance can give
LEAST_SHARE = 0.005  # of the error of guessing the average: less is real, but of no use
MOST_LINES = 6
NEEDS_TWO = "An interaction needs two inputs that were changed separately."

Pair = tuple[int, int]  # of columns


@dataclass(frozen=True, eq=False)
class Interaction:
    columns: Pair
    increase: loss.Estimate  # of the mean held-out miss, when the pair is taken to act separately
    is_clear: bool
    title: str


@dataclass(frozen=True, eq=False)
class InteractionCurves:
    """The averaged prediction along one input, at a few values of another."""

    along: int
    by: int
    grid: Floats
    levels: Floats
    value: Floats  # (levels, grid); for classes, the chance of the `shown` class
    shown: int
    is_log: bool  # of the grid
    multiplies: bool  # the model is on a log scale, so effects are factors


def interactions(
    profiler: Profiler, validation: Validation, progress: Progress
) -> list[Interaction]:
    """Those that held-out rows support come first."""
    samples, strengths = validation.samples, _associations(profiler)
    pairs = sorted(
        (min(pair), max(pair)) for pair, strength in strengths.items() if strength <= INSEPARABLE
    )
    if not pairs:
        return []
    rows, whole, terms = _held_out_terms(profiler, validation, pairs, progress)
    test, cluster = samples.take(rows), validation.cluster[rows]
    decide = validation.model.spec.decide
    # Misses are not squared, or one corner of the table would carry the whole test.
    misses = np.sqrt(test.outcome.losses(decide(whole)))
    by_chance = LEAST_GAIN * misses.mean() / len(np.unique(cluster)) ** 0.5
    least = max(by_chance, LEAST_SHARE * validation.null_error.value)
    errors = LEAST_ERRORS if samples.outcome.is_numeric else FOR_CLASSES
    joint = {}
    for pair, term in zip(pairs, terms, strict=True):
        # Where two inputs go together, part of their joint term is two main effects in disguise.
        basis = np.hstack([_basis(profiler.data, column, test.x[:, column]) for column in pair])
        joint[pair] = term - basis @ np.linalg.lstsq(basis, term)[0]

    def without(dropped: list[Pair]) -> tuple[loss.Estimate, bool]:
        answers = decide(whole - sum(joint[pair] for pair in dropped))
        increase = loss.mean_of(np.sqrt(test.outcome.losses(answers)) - misses, cluster)
        return increase, bool(increase.value > max(least, errors * increase.se))

    found = []
    for pair in pairs:
        # The terms a × c and b × c can merely cancel each other if a and b are alike.
        alike = [
            other for other in pairs if strengths.get(frozenset({*pair} ^ {*other}), 0) > ALIKE
        ]
        increase, is_clear = without([pair])
        is_clear = is_clear and without([pair, *alike])[1]
        title = " × ".join(shorten(profiler.data.fields[column].name, 20) for column in pair)
        found.append(Interaction(pair, increase, is_clear, title))
    return sorted(found, key=lambda one: (not one.is_clear, -one.increase.value))


def _associations(profiler: Profiler) -> dict[frozenset[int], float]:
    """How far each two inputs move together, from 0 to 1. Parts of one mixture do so wholly."""
    data, columns = profiler.data, effects.varying_columns(profiler)
    if len(columns) < 2:
        return {}
    is_category = np.array([bool(data.fields[column].levels) for column in columns])
    strength = np.abs(associations(data.samples.x[:, columns], is_category))
    blends = [set(mixture.columns.tolist()) for mixture in profiler.mixtures]
    return {
        frozenset({a, b}): 1.0 if any({a, b} <= blend for blend in blends) else strength[i, j]
        for (i, a), (j, b) in combinations(enumerate(columns), 2)
    }


def _held_out_terms(
    profiler: Profiler, validation: Validation, pairs: list[Pair], progress: Progress
) -> tuple[Ints, Floats, Floats]:
    """The rows tested, their scores (rows, outputs) and the terms (pairs, rows, outputs)."""
    samples, final = validation.samples, validation.model.target
    donors = effects.background(profiler.data, DONORS)
    sets = [*((column,) for column in np.unique(pairs).tolist()), *pairs]
    stride = math.ceil(validation.counted.sum() / MOST_TESTED)

    def scores(model: Model, x: Floats, groups: Ints | None = None) -> Floats:
        """On the final model's scale, since a fold may have chosen another."""
        if not samples.outcome.is_numeric:
            return model.mean(x, lambda *_: progress(done, stage), groups)
        value = model.predict(x, lambda *_: progress(done, stage), groups)
        return final.forward(value.clip(min=samples.y.min() / 10) if final.log else value)[:, None]

    tested, whole, terms, stage = [], [], [], "Testing pairs on held-out rows"
    for index, fold in enumerate(validation.folds):
        done, rows = index / len(validation.folds), fold.test[::stride]
        model, x = validation.fold_model(index), samples.x[rows]
        moved = np.vstack([effects.varied(profiler, donors, [*s], x[:, s]) for s in sets])
        means = scores(model, moved).reshape(len(sets), len(donors), len(rows), -1).mean(axis=1)
        dependence, level = dict(zip(sets, means, strict=True)), scores(model, donors).mean(axis=0)
        terms.append([dependence[a, b] - dependence[a,] - dependence[b,] + level for a, b in pairs])
        tested.append(rows)
        whole.append(scores(model, x, validation.as_tested(rows).groups))
    return np.concatenate(tested), np.concatenate(whole), np.concatenate(terms, axis=1)


def _basis(data: Dataset, column: int, values: Floats) -> Floats:
    """(rows, functions) that span a main effect: indicators of levels, or a spline."""
    is_blank = np.isnan(values)
    known = np.unique(values[~is_blank])
    if data.fields[column].levels or len(known) <= KNOTS:
        return np.column_stack([values[:, None] == known, is_blank]).astype(float)
    knots = np.quantile(known, np.linspace(0, 1, KNOTS))
    hats = [np.interp(values, knots, peak) for peak in np.eye(KNOTS)]
    square = ((values - knots[0]) / np.ptp(knots)) ** 2
    return np.asarray(np.nan_to_num(np.column_stack([*hats, square, is_blank])))


def interaction_curves(
    profiler: Profiler,
    validation: Validation,
    columns: Sequence[int],
    table: EffectsTable | None = None,
) -> InteractionCurves:
    """The input with more values to show, a number if there is one, runs along the axis."""
    data, typical = profiler.data, profiler.typical

    def richness(column: int) -> tuple[bool, int, int]:
        values = min(len(np.unique(data.samples.x[:, column])), effects.POINTS)
        return not data.fields[column].levels, values, -profiler.metadata.ranking.index(column)

    by, along = sorted(columns, key=richness)
    shown = profiler.shown_class(typical)
    if table:
        grid, levels = table.span(along, effects.POINTS), table.span(by, 2)[:MOST_LINES]
        value = table.back(table.along([along, by], _crossed(grid, levels)))
        if data.fields[along].levels:  # so both are categories, and a pair may not have been run
            run = table.polynomial.runs.x[:, [along, by]]
            value[~(_crossed(grid, levels)[:, None] == run).all(axis=2).any(axis=1)] = np.nan
    else:
        grid, levels = profiler.grid(along, typical, effects.POINTS, 0.0), _levels(data, by)
        value = effects.averaged(profiler, validation, [along, by], _crossed(grid, levels), shown)
    return InteractionCurves(
        along,
        by,
        grid,
        levels,
        value.reshape(len(levels), -1),
        shown,
        profiler.is_dose(along, typical),
        table.is_log if table else validation.model.target.log,
    )


def _levels(data: Dataset, column: int) -> Floats:
    """The commonest levels, or a low, a middling and a high value."""
    known = data.samples.x[~np.isnan(data.samples.x[:, column]), column]
    if data.fields[column].levels:
        codes, count = np.unique(known, return_counts=True)
        return np.sort(codes[np.argsort(-count, kind="stable")[:MOST_LINES]])
    return np.unique(np.quantile(np.unique(known), [0.1, 0.5, 0.9], method="nearest"))


def _crossed(grid: Floats, levels: Floats) -> Floats:
    return np.column_stack([np.tile(grid, len(levels)), np.repeat(levels, len(grid))])


def about_interactions(
    found: Sequence[Interaction | Effect], table: EffectsTable | None = None
) -> str:
    if table:
        return _about_tested(table)
    if not found:
        return NEEDS_TWO
    clear = sum(one.is_clear for one in found)
    pairs = count_of(len(found), "pair")
    if not clear:
        return f"Held-out rows support no interaction, of {pairs} tested."
    return f"Held-out rows support {count_of(clear, 'interaction')}, of {pairs} tested."


def _about_tested(table: EffectsTable) -> str:
    said = [_about_pairs(table)]
    if blends := [one.term.title for one in table.effects if one.is_blending and one.is_clear]:
        said.append(f"Parts of the mixture do not simply add up: see {listing(blends)} in Effects.")
    return " ".join([*said, *effects.about_rival(table), *effects.about_adequacy(table)])


def _about_pairs(table: EffectsTable) -> str:
    omitted = sum(term.kind == "interaction" for term in table.omitted)
    tried = omitted if table.polynomial.is_searched else 0
    if tested := [one for one in table.pairs if not np.isnan(one.inference.p)]:
        clear = sum(one.is_clear for one in tested)
        supported = count_of(clear, "interaction") if clear else "no interaction"
        said = f"The effects table supports {supported}, of {len(tested) + tried} tested."
        if untested := len(table.pairs) - len(tested):
            said += f" These runs are too few to test {untested} more."
        return said
    if tried:
        return "These runs cannot test every interaction, and none stands out."
    if table.pairs or omitted:
        return "These runs are too few to test any interaction."
    if len(table.polynomial.factors) > 1:
        return "These runs cannot tell any interaction from the main effects or the blocks."
    return NEEDS_TWO


def about_interaction(data: Dataset, one: Interaction | Effect, curves: InteractionCurves) -> str:
    """In words, the change of one input whose effect depends most on the other."""
    along, by = (shorten(data.fields[column].name, 30) for column in (curves.along, curves.by))
    if not one.is_clear:
        return f"Where the lines of {along} and {by} are not parallel, it may be chance."
    value = np.log(curves.value.clip(min=1e-300)) if curves.multiplies else curves.value
    changes = value[:, None, :] - value[:, :, None]  # (levels, from, to)
    spread = np.triu(np.nan_to_num(np.fmax.reduce(changes) - np.fmin.reduce(changes)))
    start, end = divmod(int(spread.argmax()), len(spread))
    change = changes[:, start, end]
    if not spread.any():
        return f"The effect of {along} depends on {by}."
    strong, weak = sorted(
        map(int, (np.nanargmax(change), np.nanargmin(change))), key=lambda n: -abs(change[n])
    )

    def effect(line: int, subject: str) -> str:
        level, size = effects.setting_text(data, curves.by, curves.levels[line]), change[line]
        if curves.multiplies:
            return f"multiplies {subject} by {figure(np.exp(size), 2)} when {by} is {level}"
        verb = "raises" if size > 0 else "lowers"
        amount = effects.size_text(data, abs(size), abs(change[strong]))
        rounds_to_zero = not amount.split()[0].strip("0.")
        if rounds_to_zero:
            return f"hardly moves {subject} when {by} is {level}"
        only = "only " if line == weak and size * change[strong] > 0 else ""
        return f"{verb} {subject} by {only}{amount} when {by} is {level}"

    first, last = (effects.setting_text(data, curves.along, curves.grid[at]) for at in (start, end))
    outcome = effects.outcome_name(data, curves.shown)
    said = f"{along} from {first} to {last} {effect(strong, outcome)}, but {effect(weak, 'it')}."
    if isinstance(one, Effect) and one.aliases:
        return f"{effects.about_aliases(one)} If it is {one.term.title}, changing {said}"
    return f"Changing {said}"
