"""Held-out predictions against measurements, and the misses between them."""

from dataclasses import replace

import numpy as np

from engine.base import Floats, Ints
from engine.base.phrases import percent, shorten
from engine.dataset import Dataset
from engine.planning import decisions
from engine.study.looks import FinalTest
from engine.study.study import Study
from engine.validation.errors import error_bars
from engine.validation.plain_test import HeldOutScore
from gui.plotting.axis import Scale
from gui.plotting.measured import mark_rows, measured_rows, within_sight
from gui.plotting.plot import Plot
from gui.plotting.shading import error_scale, spread_out, title_of_misses

MOST_BARS = 250  # rows; more error bars than this are a grey wash
MOST_WITH_SHARES, MOST_DOTTED = 2, 5  # classes whose cells have room for these beside a count
AGAINST_PREDICTION, AGAINST_ORDER = -1, -2


def _diagonal(plot: Plot, *values: Floats) -> None:
    both = np.concatenate(values)
    ends = [both[both > 0].min() if plot.up.shown.is_log else both.min(), both.max()]
    plot.line(ends, ends, plot.colours.muted, "perfect", width=1.0, dashed=True)


def _about_anchors(study: Study) -> str:
    if not study.validation.is_anchor.any():
        return ""
    return "Without the centre runs: no other run can foretell them."


def parity(plot: Plot, study: Study, is_brief: bool = False) -> None:
    """A brief one stands among others, so its title is the result's name."""
    data, predicted = study.data, study.validation.predictions
    if not data.samples.outcome.is_numeric:
        confusion(plot, study, predicted, "Predicted")
        return
    y, is_log = data.samples.y, study.model.target.log and bool(predicted.min() > 0)
    named = replace(data.target, name="") if is_brief else data.target
    plot.begin(
        Scale.of(named, "Measured", is_log=is_log),
        Scale.of(named, "Predicted", is_log=is_log),
        shorten(data.target.name, 24) if is_brief else "Each row, predicted unseen",
        "" if is_brief else _about_anchors(study),
    )
    is_doubted, is_anchor = study.model.is_doubted, study.validation.is_anchor
    _diagonal(plot, within_sight(y, is_doubted, is_log), predicted[~is_anchor])
    predicted = np.where(is_anchor, np.nan, predicted)
    if (bars := error_bars(data)) is not None and len(y) <= MOST_BARS:
        own = ~is_doubted & ~is_anchor & (data.samples.side == 0)
        low, high, height = bars[0][own], bars[1][own], predicted[own]
        plot.segments(low, height, high, height, plot.colours.data, opacity=0.3)
        plot.key("─", plot.colours.data, "noise (1 SD)")
    measured_rows(plot, data, is_doubted, y, predicted, is_across=True)
    plot.finish()


def confusion(plot: Plot, study: Study, decided: Floats | Ints, verb: str) -> None:
    data, colours = study.data, plot.colours
    counts = decisions.confusion(study.validation, decided)
    plot.begin(
        Scale.of(data.target, "Actual"),
        Scale(verb, data.target.levels),
        "Each row, judged unseen",
        "Percentages are of the actual class." if len(counts) <= MOST_WITH_SHARES else "",
    )
    for actual, said in zip(*np.nonzero(counts), strict=True):
        share = counts[actual, said] / counts[actual].sum()
        plot.boxes(
            actual - 0.48,
            said - 0.48,
            actual + 0.48,
            said + 0.48,
            colours.good if actual == said else colours.bad,
            round(0.06 + 0.2 * share, 2),
        )
    # The counts have the top of each cell to themselves, and the rows the rest.
    x = spread_out(data.samples.y, True, reach=0.42)
    y = spread_out(decided.astype(float) - 0.22, True, 1, reach=0.17)
    is_roomy = len(counts) <= MOST_DOTTED
    strength = 0.7 if len(x) < 200 else 0.3
    opacity, rise = np.full(len(x), strength if is_roomy else 0.0), 0.24 if is_roomy else 0.0
    plot.rows(data, np.where(study.validation.counted, x, np.nan), y, opacity=opacity)
    for (actual, said), count in np.ndenumerate(counts):
        text, colour = f"{count:,}", colours.ink if count else colours.muted
        if len(counts) <= MOST_WITH_SHARES and count:
            text += f" ({percent(count / counts[actual].sum())})"
        if count or is_roomy:
            size = 1.15 if len(counts) == 2 else 1.0
            plot.note(actual, said + rise, text, colour, size=size, bold=True, room=1)
    plot.key("■", colours.good, "right")
    plot.key("■", colours.bad, "wrong")
    plot.finish()


def _misses(study: Study) -> tuple[Floats, Scale]:
    """A bound's is that of its limit, from which its arrow starts."""
    data, validation = study.data, study.validation
    if not data.samples.outcome.is_numeric:
        return validation.chance_of_truth, Scale("Chance of true class", is_share=True)
    as_measured = replace(data.samples, censoring=None).outcome
    return as_measured.misses(validation.predictions), error_scale(data, "Miss")


def residuals(plot: Plot, study: Study, against: int = AGAINST_PREDICTION) -> None:
    data, noise, (values, up) = study.data, study.errors.noise, _misses(study)
    if against == AGAINST_PREDICTION:
        is_log = study.model.target.log and bool(study.validation.predictions.min() > 0)
        x, across = study.validation.predictions, Scale.of(data.target, "Predicted", is_log=is_log)
    elif against == AGAINST_ORDER:
        x, across = (
            data.arrival().argsort().astype(float) + 1,
            Scale(f"Order by {data.time}" if data.time else "Row order"),
        )
    else:
        x, across = data.samples.x[:, against], Scale.of(data.fields[against])
    plot.begin(across, up, title_of_misses(data) if data.samples.outcome.is_numeric else "")
    if noise:
        plot.level(0, plot.colours.muted, "")
        plot.level(noise.value, plot.colours.good, noise.label.lower())
        plot.level(-noise.value, plot.colours.good, "")
    x = np.where(study.validation.is_anchor, np.nan, spread_out(x, bool(across.levels)))
    measured_rows(plot, data, study.model.is_doubted, values, x)
    plot.finish()


def distribution(plot: Plot, study: Study) -> None:
    values, across = _misses(study)
    counted, is_doubted = study.validation.counted, study.model.is_doubted
    is_plain = counted & ~is_doubted & (study.data.samples.side == 0)
    values = values[is_plain if is_plain.any() else counted]
    ends = (values.min(), values.max()) if np.ptp(values) > 1e-9 * np.abs(values).max() else None
    counts, edges = np.histogram(
        values if ends else values * 0, int(np.clip(1.5 * len(values) ** 0.5, 5, 40)), ends
    )
    left_out = "Without bounds and doubted rows." if len(values) < counted.sum() else ""
    plot.begin(across, Scale("Rows"), "Their spread", left_out)
    plot.boxes(edges[:-1], 0, edges[1:] - 0.08 * np.diff(edges), counts, plot.colours.data, 0.7)
    plot.include(edges)
    if ends and study.data.samples.outcome.is_numeric:
        x = np.linspace(*ends, 100)
        z = (x - values.mean()) / values.std()
        bell = np.exp(-(z**2) / 2) / (values.std() * np.sqrt(2 * np.pi))
        plot.line(x, bell * len(values) * (edges[1] - edges[0]), plot.colours.accent, "bell curve")
    plot.finish(up=(0, 1.15 * counts.max()))


def final_rows(plot: Plot, data: Dataset, test: FinalTest) -> None:
    has_levels, plain = bool(data.target.levels), test.plain
    x, y = spread_out(plain.samples.y, has_levels), spread_out(plain.predicted, has_levels, 1)
    is_log = data.samples.outcome.is_by_ratio and bool((x > 0).all() and (y > 0).all())
    plot.begin(
        Scale.of(data.target, "Measured", is_log=is_log),
        Scale.of(data.target, "Predicted", is_log=is_log),
        "The test rows",
    )
    if not has_levels:
        _diagonal(plot, x, y)
        _fitted_line(plot, plain.judged if is_log else plain.in_unit, y, is_log)
    if test.claimed is None:
        plot.dots(x, y, plot.colours.data, "test row", opacity=0.75)
    else:
        is_miss, within = test.claimed.is_miss, "right" if has_levels else "within the limit"
        plot.dots(x[~is_miss], y[~is_miss], plot.colours.data, within, opacity=0.75)
        plot.dots(x[is_miss], y[is_miss], plot.colours.bad, "missed", symbol="d", size=10)
    mark_rows(plot, plain.samples.side, np.zeros(len(x), bool), x, y, is_across=True)
    plot.finish()


def _fitted_line(plot: Plot, score: HeldOutScore, predicted: Floats, is_log: bool) -> None:
    """Measured on predicted, whose slope is the one quoted."""
    found = score.agreement
    if found is None or found.slope is None or found.intercept is None:
        return
    ends = np.array([predicted.min(), predicted.max()])
    if is_log:
        measured = 10 ** (found.intercept + found.slope.value * np.log10(ends))
    else:
        measured = found.intercept + found.slope.value * ends
    plot.line(measured, ends, plot.colours.accent, "fit", width=1.5)
