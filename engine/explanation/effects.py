"""Main effects: the prediction along one input, averaged over the measured rows.

This is partial dependence. Mixtures keep their sum and formulas stay true along the way.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.base import Bools, Floats, Progress
from engine.base.phrases import justified, percent, shorten
from engine.dataset import Dataset
from engine.explanation.profile import Profiler
from engine.validation.nested import Validation
from engine.validation.skill import skill_of

MOST_INPUTS = 8
POINTS = 25
BACKGROUND_ROWS = 40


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
        return values > 1 and not field.channel and not is_name

    return list(filter(has_effect, profiler.settable))[:MOST_INPUTS]


def averaged(
    profiler: Profiler, validation: Validation, columns: list[int], values: Floats, shown: int
) -> Floats:
    """Per line of `values`: the mean prediction, on the model's scale and back, or mean chance."""
    model, rows = validation.model, background(profiler.data, BACKGROUND_ROWS)
    mean = model.mean(varied(profiler, rows, columns, values)).reshape(len(rows), len(values), -1)
    if not profiler.data.samples.outcome.is_numeric:
        return np.asarray(validation.chances(mean)[..., shown].mean(axis=0))
    target = model.target
    return target.back(target.forward(model.spec.decide(mean)).mean(axis=0))


def main_effects(
    profiler: Profiler, validation: Validation, progress: Progress
) -> list[MainEffect]:
    """The largest first."""
    samples, typical, found = profiler.data.samples, profiler.typical, []
    columns, shown = varying_columns(profiler), profiler.shown_class(typical)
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
            MainEffect(column, grid, value, adjusted, shown, is_log, validation.model.is_doubted)
        )
    return sorted(found, key=lambda effect: -effect.span)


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
    unit = "points" if data.target.unit == "%" else data.target.unit  # “by 20 %” reads as a ratio
    return f"{justified(change, largest or change)} {unit}".rstrip()


def setting_text(data: Dataset, column: int, value: float) -> str:
    """To the digits that the column's range calls for."""
    x = data.samples.x[:, column]
    reach = float(np.fmax.reduce(x) - np.fmin.reduce(x))
    is_measured = bool((x == value).any())
    return shorten(data.fields[column].amount(value, 0 if is_measured else min(reach, value)), 30)


def about_effects(
    profiler: Profiler, validation: Validation, found: Sequence[MainEffect]
) -> list[str]:
    """A sentence for each, after any reason to read them all with care."""
    said = [about_effect(profiler.data, effect) for effect in found]
    if any(profiler.mixture_of(effect.column) for effect in found):
        said.append("As one part of a mixture grows, the others shrink in proportion.")
    if skill_of(validation).is_clear:
        return said
    return ["The model is not clearly better than guessing, so these may be chance.", *said]


def about_effect(data: Dataset, effect: MainEffect) -> str:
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
    ends = value[[0, -1]]
    rise, dip = value.max() - ends.max(), ends.min() - value.min()
    if max(rise, dip) > 0.15 * effect.span:
        turn = f"peaks near {highest}" if rise > dip else f"is lowest near {lowest}"
        return f"{name} moves {outcome} by {size}, and it {turn}."
    first, last = (setting_text(data, effect.column, end) for end in effect.grid[[0, -1]])
    verb = "raises" if ends[1] > ends[0] else "lowers"
    change = size_text(data, float(np.ptp(ends)))
    return f"{name}, from {first} to {last}, {verb} {outcome} by {change}."
