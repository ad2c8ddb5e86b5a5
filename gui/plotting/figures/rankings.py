"""Columns, pairs or methods, ranked with their uncertainty."""

from collections.abc import Sequence

import numpy as np

from engine.dataset import Dataset
from engine.explanation.effects_table import Effect, EffectsTable
from engine.explanation.interactions import Interaction
from engine.study.ranking import ImportanceRanking
from engine.validation.comparison import Comparison
from engine.validation.loss import Estimate
from engine.wording.effects import effect_title
from gui.plotting.axis import Scale
from gui.plotting.plot import Plot
from gui.plotting.shading import added_error_scale

MOST_RANKED = 14
WIDEST_PAIR = 220  # pixels, for two names


def _ranking(
    plot: Plot,
    across: Scale,
    title: str,
    entries: Sequence[tuple[str, Estimate, str]],
    widest_name: int = Scale.widest_name,
) -> None:
    """Each entry is a name, a value and a colour, from the top down."""
    names = tuple(name for name, _, _ in reversed(entries))
    plot.begin(across, Scale(levels=names, widest_name=widest_name), title)
    value, reach = np.array(
        [(estimate.value, estimate.se) for _, estimate, _ in reversed(entries)]
    ).T
    for place, (_, estimate, colour) in enumerate(reversed(entries)):
        plot.boxes(0, place - 0.32, estimate.value, place + 0.32, colour, 0.75)
    places = np.arange(len(entries))
    plot.segments([0], [-1], [0], [len(entries)], plot.colours.muted)
    plot.segments(value - reach, places, value + reach, places, plot.colours.ink, 1.4)
    plot.key("─", plot.colours.ink, "1 standard error each way")
    plot.include([0, *(value - reach), *(value + reach)])
    plot.finish()


def importance(plot: Plot, data: Dataset, found: ImportanceRanking) -> None:
    colours = plot.colours
    entries = [
        (one.name, one.increase, colours.accent if found.matters(one) else colours.muted)
        for one in found.ranked[:MOST_RANKED]
    ]
    _ranking(
        plot, added_error_scale(data, "Error added by shuffling"), "Which columns matter", entries
    )


def interactions(
    plot: Plot, data: Dataset, found: Sequence[Interaction | Effect], table: EffectsTable | None
) -> None:
    if table:
        tested = [one for one in found if isinstance(one, Effect)]
        tested_effects(plot, table, tested, "Interactions")
        return
    colours = plot.colours
    entries = [
        (one.title, one.increase, colours.accent if one.is_clear else colours.muted)
        for one in found
        if isinstance(one, Interaction)
    ]
    title = "Ignoring a pair's interaction"
    _ranking(plot, added_error_scale(data, "Mean miss added"), title, entries, WIDEST_PAIR)


def tested_effects(plot: Plot, table: EffectsTable, shown: Sequence[Effect], title: str) -> None:
    """From the top down. On a log scale, bars are ratios and start from 1."""
    colours, shown, none = plot.colours, shown[::-1], float(table.back(0))
    names = tuple(one.term.title + (" or…" if one.aliases else "") for one in shown)
    across = Scale(effect_title(table, table.data.target.name), is_log=table.is_log)
    plot.begin(across, Scale(levels=names, widest_name=WIDEST_PAIR), title)
    found = [one.inference for one in shown]
    value, low, high = table.back(np.array([(one.estimate, one.low, one.high) for one in found]).T)
    for place, one in enumerate(found):
        colour = colours.accent if one.is_clear else colours.muted
        plot.boxes(none, place - 0.32, value[place], place + 0.32, colour, 0.75)
    plot.segments([none], [-1], [none], [len(shown)], colours.muted)
    tested = np.flatnonzero(~np.isnan(low))
    plot.segments(low[tested], tested, high[tested], tested, colours.ink, 1.4)
    if any(one.is_clear for one in found):
        plot.key("■", colours.accent, "p under 0.05")
    if len(tested):
        plot.key("─", colours.ink, "95% interval")
    plot.include([none, *value, *low[tested], *high[tested]])
    plot.finish()


def comparison(plot: Plot, data: Dataset, found: Comparison) -> None:
    (ours, *others), colours = found.contenders, plot.colours
    entries = [
        (
            c.name,
            c.difference,
            colours.good if c.is_better else colours.accent if c.is_worse else colours.muted,
        )
        for c in sorted([ours, *others], key=lambda c: c.error.value)
    ]
    _ranking(plot, added_error_scale(data, f"More error than {ours.name}"), "", entries)
