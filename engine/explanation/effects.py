"""Main effects: the prediction along one input, averaged over the measured rows.

This is partial dependence. Mixtures keep their sum and formulas stay true along the way. Where
there is an effects table, the sentences come from it, and on a design so do the curves.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.base import Bools, Floats, Progress
from engine.base.phrases import figure, justified, listing, percent, shorten
from engine.dataset import Dataset
from engine.explanation.effects_table import (
    POOR_QUADRATIC,
    Effect,
    EffectsTable,
    outgrows_quadratic,
)
from engine.explanation.profile import Profiler
from engine.explanation.second_order import CodedFactor, EffectTerm, MixtureFactor
from engine.validation.nested import Validation
from engine.validation.skill import skill_of

MOST_INPUTS = 8
POINTS = 25
BACKGROUND_ROWS = 40
CLEAR_TURN = 0.15  # of a curve's span: how far it must come back from a peak


@dataclass(frozen=True, eq=False)
class MainEffect:
    """For classes, `value` is the chance of the `shown` class."""

    column: int
    grid: Floats
    value: Floats
    adjusted: Floats  # per row, the partial residual: the curve there plus its held-out miss
    shown: int
    is_log: bool  # of the grid
    is_doubted: Bools  # per row
    replaces_table: bool = False  # of a design that a quadratic fits badly

    @property
    def span(self) -> float:
        return float(np.ptp(self.value))


def background(data: Dataset, count: int) -> Floats:
    """Rows to average over, (count, fields), evenly from the lowest result to the highest."""
    order = np.argsort(data.samples.y, kind="stable")
    picks = (np.arange(min(count, len(order))) + 0.5) / min(count, len(order))
    return np.asarray(data.samples.x[order[(picks * len(order)).astype(int)]])


def varied(profiler: Profiler, rows: Floats, columns: list[int], values: Floats) -> Floats:
    """(rows times values, fields): each row with each line of `values` put into these columns."""
    return np.vstack([profiler.vary(row, columns, values) for row in rows])


def varying_columns(profiler: Profiler) -> list[int]:
    """The most telling inputs that can be set alone: no channel, and no level for every row."""
    data = profiler.data

    def has_effect(column: int) -> bool:
        field, x = data.fields[column], data.samples.x[:, column]
        values = len(np.unique(x[~np.isnan(x)]))
        is_name = bool(field.levels) and values > max(len(x) / 2, MOST_INPUTS)
        return values > 1 and not field.spectrum and not is_name

    return list(filter(has_effect, profiler.settable))[:MOST_INPUTS]


def averaged(
    profiler: Profiler, validation: Validation, columns: list[int], values: Floats, shown: int
) -> Floats:
    """Partial dependence at each line of `values`. It is averaged on the model's own scale."""
    model, rows = validation.model, background(profiler.data, BACKGROUND_ROWS)
    mean = model.mean(varied(profiler, rows, columns, values)).reshape(len(rows), len(values), -1)
    if not profiler.data.samples.outcome.is_numeric:
        return np.asarray(validation.chances(mean)[..., shown].mean(axis=0))
    target = model.target
    return target.back(target.forward(model.spec.decide(mean)).mean(axis=0))


def main_effects(
    profiler: Profiler,
    validation: Validation,
    progress: Progress,
    table: EffectsTable | None = None,
) -> list[MainEffect]:
    """The largest first."""
    if table and table.draws_curves:
        return _from_table(profiler, table)
    samples, typical, found = profiler.data.samples, profiler.typical, []
    columns, shown = varying_columns(profiler), profiler.shown_class(typical)
    replaces_table = table is None and outgrows_quadratic(profiler, validation)
    is_doubted = validation.model.is_doubted
    for done, column in enumerate(columns):
        progress(done / len(columns), "Averaging over the rows")
        grid = profiler.grid(column, typical, POINTS, 0.0)
        value = averaged(profiler, validation, [column], grid[:, None], shown)
        x = samples.x[:, column]
        at_rows = np.interp(x, grid, value)
        if profiler.data.fields[column].levels:
            at_rows[~np.isin(x, grid)] = np.nan
        adjusted = _with_misses(validation, at_rows, shown)
        is_log = profiler.is_dose(column, typical)
        found.append(
            MainEffect(column, grid, value, adjusted, shown, is_log, is_doubted, replaces_table)
        )
    return sorted(found, key=lambda effect: -effect.span)


def _from_table(profiler: Profiler, table: EffectsTable) -> list[MainEffect]:
    data, misses, found = profiler.data, table.misses(), []
    for column in [one.columns[0] for one in table.effects if one.term.kind == "main"]:
        grid, x = table.grid(column, POINTS), data.samples.x[:, column]
        value = table.back(table.along([column], grid[:, None]))
        adjusted = table.back(table.along([column], x[:, None]) + misses)
        is_log = profiler.is_dose(column, profiler.typical)
        found.append(
            MainEffect(column, grid, value, adjusted, 0, is_log, profiler.model.is_doubted)
        )
    return sorted(found, key=lambda effect: -effect.span)[:MOST_INPUTS]


def _with_misses(validation: Validation, curve: Floats, shown: int) -> Floats:
    y, target = validation.samples.y, validation.model.target
    if not validation.samples.outcome.is_numeric:
        return np.asarray(curve + (y == shown) - validation.held_out.chances[:, shown])
    if target.log:
        return curve * y / np.where(validation.predictions > 0, validation.predictions, np.nan)
    return curve + y - validation.predictions


def outcome_name(data: Dataset, shown: int) -> str:
    if not data.samples.outcome.is_numeric:
        return f"the chance of {shorten(data.target.levels[shown], 24)}"
    return shorten(data.target.name, 30)


def size_text(data: Dataset, change: float, largest: float = 0) -> str:
    """A change in the result, or in the chance of a class, to the digits of the `largest`."""
    if not data.samples.outcome.is_numeric:
        return f"{percent(change).removesuffix('%')} points"
    return f"{justified(change, largest or change)} {change_unit(data)}".rstrip()


def change_unit(data: Dataset) -> str:
    return "points" if data.target.unit == "%" else data.target.unit  # “by 20 %” reads as a ratio


def setting_text(data: Dataset, column: int, value: float) -> str:
    """To the digits that the column's range calls for."""
    x = data.samples.x[:, column]
    reach = float(np.fmax.reduce(x) - np.fmin.reduce(x))
    is_measured = bool((x == value).any())
    return shorten(data.fields[column].amount(value, 0 if is_measured else min(reach, value)), 30)


def about_effects(
    profiler: Profiler,
    validation: Validation,
    found: Sequence[MainEffect],
    table: EffectsTable | None = None,
) -> list[str]:
    """A sentence for each, after any reason to read them all with care."""
    said = [about_effect(profiler.data, effect, table) for effect in found]
    if table:
        said += [*about_unplaced_bends(table), *about_adequacy(table)]
    if any(effect.replaces_table for effect in found):
        said.append(f"{POOR_QUADRATIC} So these are the model's curves, with no effects table.")
    if any(profiler.mixture_of(effect.column) for effect in found):
        said.append("As one part of a mixture grows, the others shrink in proportion.")
    if table or skill_of(validation).is_clear:
        return said
    return ["The model is not clearly better than guessing, so these may be chance.", *said]


def about_effect(data: Dataset, effect: MainEffect, table: EffectsTable | None = None) -> str:
    if table:
        return _as_tested(table, effect)
    field, value = data.fields[effect.column], effect.value
    name, outcome = shorten(field.name, 30), outcome_name(data, effect.shown)
    size = size_text(data, effect.span)
    lowest, highest = (
        setting_text(data, effect.column, effect.grid[at])
        for at in (value.argmin(), value.argmax())
    )
    if not effect.span:
        return f"{name} does not move {outcome}."
    if field.levels:
        return f"With {name} = {highest}, {outcome} is {size} higher than with {lowest}."
    if turn := _turn_text(data, effect, CLEAR_TURN):
        return f"{name} moves {outcome} by {size}, and it {turn}."
    ends = value[[0, -1]]
    first, last = (setting_text(data, effect.column, end) for end in effect.grid[[0, -1]])
    verb = "raises" if ends[1] > ends[0] else "lowers"
    change = size_text(data, float(np.ptp(ends)))
    return f"{name}, from {first} to {last}, {verb} {outcome} by {change}."


def _turn_text(data: Dataset, effect: MainEffect, least: float) -> str:
    value, ends = effect.value, effect.value[[0, -1]]
    rise, dip = value.max() - ends.max(), ends.min() - value.min()
    if max(rise, dip) <= least * effect.span:
        return ""
    verb, at = ("peaks", value.argmax()) if rise > dip else ("is lowest", value.argmin())
    return f"{verb} near {setting_text(data, effect.column, effect.grid[at])}"


def _as_tested(table: EffectsTable, curve: MainEffect) -> str:
    """A main effect in words that claim no more than the table's tests support."""
    data, column = table.data, curve.column
    name, outcome = shorten(data.fields[column].name, 30), outcome_name(data, 0)
    if (effect := table.main(column)) is None:
        return f"These runs cannot tell the effect of {name} from that of other columns."
    # A parabola turns a plateau into a peak, so the model's own curve must turn too.
    turn = _turn_text(data, curve, 0 if table.draws_curves else CLEAR_TURN)
    if is_turn := bool(turn) and table.turns(column):
        shape = f"{outcome} {turn}"
    else:
        shape = "the effect is curved" if table.bends(column) else ""
    if effect.is_clear:
        said = _change_text(table, effect)
        if shape:
            said += f", and {shape}"
    elif shape:
        said = f"Along {name}, {shape}" if is_turn else f"{name} has a curved effect on {outcome}"
    elif np.isnan(effect.inference.p):
        said = f"Too few {_lacking(table, effect)} to test the effect of {name}"
    elif data.fields[column].levels:
        said = f"{name} makes no clear difference to {outcome} on average"
    else:
        said = f"{_move_text(data, effect)} makes no clear difference to {outcome} on average"
    return " ".join([f"{said}.", *_cautions(table, effect)])


def _lacking(table: EffectsTable, effect: Effect) -> str:
    """What would give an untested effect a test."""
    polynomial, whole = table.polynomial, EffectTerm(effect.term.parents[:1])
    is_between = polynomial.regression.is_between_groups(polynomial.hypothesis(whole))
    return "groups were run" if is_between else "runs are left over"


def _change_text(table: EffectsTable, effect: Effect) -> str:
    data, found, outcome = table.data, effect.inference, outcome_name(table.data, 0)
    if table.is_log:
        change = f"multiplies {outcome} by {figure(float(table.back(found.estimate)), 2)}"
    else:
        size = size_text(data, abs(found.estimate), table.resolution)
        change = f"{'raises' if found.estimate > 0 else 'lowers'} {outcome} by {size}"
    return f"{_move_text(data, effect)} {change}"


def _move_text(data: Dataset, effect: Effect) -> str:
    (move,) = effect.moves
    start, end = (setting_text(data, move.column, value) for value in (move.start, move.end))
    return f"{shorten(data.fields[move.column].name, 30)}, from {start} to {end},"


def _cautions(table: EffectsTable, effect: Effect) -> list[str]:
    aliases = about_aliases(effect) if effect.is_clear and effect.aliases else ""
    return list(filter(None, [aliases, _about_partners(table, effect.term.parents[0])]))


def _about_partners(table: EffectsTable, factor: CodedFactor) -> str:
    """What this factor clearly interacts with. Empty if nothing."""
    clear = [one for one in table.pairs if one.is_clear]
    partners = [
        "the blend" if isinstance(other, MixtureFactor) else shorten(other.name, 30)
        for one in clear
        if factor in one.term.factors and not one.aliases
        for other in one.term.factors
        if other != factor
    ]
    if partners:
        return f"Its effect depends on {listing(partners)}."
    if any(factor in term.factors for one in clear for term in (one.term, *one.aliases)):
        return "It may take part in an interaction."
    return ""


def about_aliases(effect: Effect) -> str:
    others = [term.title for term in effect.aliases]
    return f"These runs cannot tell {effect.term.title} from {' or '.join(others)}."


def about_adequacy(table: EffectsTable) -> list[str]:
    if table.is_adequate:
        return []
    return ["The model fits clearly better than the table, whose tests may miss real effects."]


def about_rival(table: EffectsTable) -> list[str]:
    chosen, rival = table.polynomial.places, table.polynomial.rival
    if not rival:
        return []
    ours = listing([term.title for term in chosen if term not in rival])
    theirs = listing([term.title for term in rival if term not in chosen])
    return [f"The runs fit about as well with {theirs} in place of {ours}."]


def about_unplaced_bends(table: EffectsTable) -> list[str]:
    said = []
    for bend in table.unplaced_bends:
        terms = (bend.term, *bend.aliases)
        if bend.is_clear and all(term.kind == "curvature" for term in terms):
            names = listing([shorten(term.factors[0].name, 30) for term in terms], 8)
            said.append(
                f"At least one of {names} has a curved effect, but these runs cannot say which. "
                "Add runs that move one at a time from the centre."
            )
    return said
