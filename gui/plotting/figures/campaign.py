"""A campaign's progress, and the trade-off between two of its results."""

import numpy as np

from engine.base import Floats
from engine.planning.campaign import Campaign
from engine.planning.goals import Goal
from engine.planning.history import history, record_scope
from engine.planning.objective import Objective
from engine.planning.tradeoff import TradeOff
from gui.plotting.axis import Scale
from gui.plotting.measured import within_sight
from gui.plotting.plot import Plot


def _scale(objective: Objective) -> Scale:
    return Scale.of(objective.data.target, is_log=objective.is_log)


def _in_sight(campaign: Campaign, objective: Objective) -> Floats:
    """Per measured run. A wild, doubted result is drawn at the edge."""
    values = campaign.results_of(objective).copy()
    is_doubted, known = campaign.is_doubted(objective), ~np.isnan(values)
    if (known & ~is_doubted).any():
        values[known] = within_sight(values[known], is_doubted[known])
    return values


def _as_rows(plot: Plot, campaign: Campaign, objective: Objective, x: Floats, y: Floats) -> None:
    """Let the measured runs' dots be selected, as the rows of this result's model."""
    data = objective.data
    positions = np.array([data.position_of_id.get(i, -1) for i in campaign.runs.row_ids.tolist()])
    plot.data, plot.points = data, np.full((len(data.row_ids), 2), np.nan)
    plot.points[positions[positions >= 0]] = np.column_stack([x, y])[positions >= 0]


def limit_levels(plot: Plot, goal: Goal, label: str = "limit") -> None:
    """Across the plot: the limits of its upright result, and the value to hit."""
    for index, limit in enumerate(goal.limits):
        plot.level(limit, plot.colours.bad, "" if index else label)
    if goal.kind == "value":
        plot.level(goal.value, plot.colours.good, label and "aim")


def _run_numbers(campaign: Campaign) -> tuple[str, Floats]:
    """The measured runs' row numbers, unless a time column puts them in another order."""
    number: dict[int, int] = {}
    for one in campaign.objectives:
        number.update(zip(one.data.row_ids.tolist(), one.data.row_numbers.tolist(), strict=True))
    runs = np.array([number.get(own, np.nan) for own in campaign.runs.row_ids.tolist()], float)
    if (np.diff(runs) > 0).all():
        return "Row", runs
    return "Measured runs, in order", np.arange(1.0, len(runs) + 1)


def best_so_far(plot: Plot, campaign: Campaign, objective: Objective) -> None:
    found, colours = history(campaign, objective), plot.colours
    (title, runs), values = _run_numbers(campaign), _in_sight(campaign, objective)
    plot.begin(Scale(title), _scale(objective))
    limit_levels(plot, objective.goal)
    if objective.is_directed:
        label = f"best {record_scope(campaign)}so far"
        steps = np.repeat(runs, 2)[1:], np.repeat(found.best, 2)[:-1]
        plot.line(*steps, colours.good, label)
    size, is_sound = 8 if len(runs) < 100 else 5, ~found.is_doubted
    for rows, colour, label in (
        (is_sound & found.is_in_spec, colours.data, "in spec" if campaign.limited else "measured"),
        (is_sound & ~found.is_in_spec, colours.paper, "not in spec"),
    ):
        if rows.any():
            outline = colours.data if colour == colours.paper else ""
            plot.dots(runs[rows], values[rows], colour, label, size=size, outline=outline)
    if not is_sound.all():
        plot.dots(runs[~is_sound], values[~is_sound], colours.bad, "doubted", size=13, symbol="x")
    _as_rows(plot, campaign, objective, runs, values)
    plot.finish()


def trade_off(
    plot: Plot,
    campaign: Campaign,
    found: TradeOff,
    picked: int | None = None,
    is_zoomed: bool = False,
) -> None:
    """The first of the pair is upright. `picked`, on the predicted front, gets its intervals."""
    (up, across), colours = found.pair, plot.colours
    x, y = _in_sight(campaign, across), _in_sight(campaign, up)
    front_y, front_x = found.predicted_front.T
    plot.begin(_scale(across), _scale(up))
    limit_levels(plot, up.goal)
    ends = [extreme.reduce(np.append(y, front_y)) for extreme in (np.fmin, np.fmax)]
    for index, limit in enumerate(across.goal.limits):
        label = "" if index or up.goal.limits else "limit"
        plot.line([limit] * 2, ends, colours.bad, label, width=1, dashed=True)
    size, is_eligible, best = 7 if len(x) < 200 else 4, found.is_eligible, found.measured_front
    plot.dots(x[is_eligible], y[is_eligible], colours.data, "measured", size=size, opacity=0.45)
    if (others := ~is_eligible & ~np.isnan(x + y)).any():
        label = "doubted, or breaks a limit or rule"
        plot.dots(x[others], y[others], colours.paper, label, size=size, outline=colours.muted)
    plot.line(x[best], y[best], colours.ink, "measured front", width=1)
    plot.dots(x[best], y[best], colours.ink, size=size)
    plot.line(front_x, front_y, colours.accent, width=1.5)
    plot.dots(front_x, front_y, colours.accent, "predicted front", size=9, symbol="d")
    if picked is not None:
        at_x, at_y = front_x[[picked]], front_y[[picked]]
        high, wide = (found.predicted.predictions[one] for one in found.pair)
        plot.segments(wide.low[picked], at_y, wide.high[picked], at_y, colours.accent, 1.5)
        plot.segments(at_x, high.low[picked], at_x, high.high[picked], colours.accent, 1.5)
        plot.dots(at_x, at_y, colours.accent, size=16, symbol="d", outline=colours.paper)
    _as_rows(plot, campaign, up, x, y)
    if is_zoomed:
        plot.finish(_around(across, x[best], front_x), _around(up, y[best], front_y))
    else:
        plot.finish()


def _around(objective: Objective, *values: Floats) -> tuple[float, float] | None:
    """The ends of an axis that shows these with a margin. A single value sets none."""
    scale = _scale(objective)
    places = scale.place(np.concatenate(values))
    if len(places := np.unique(places[np.isfinite(places)])) < 2:
        return None
    margin = 0.15 * (places[-1] - places[0])
    return scale.value_at(places[0] - margin), scale.value_at(places[-1] + margin)
