"""The operating window: every result with its limits, along each factor and over two."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from engine.base import Floats, Progress, share
from engine.base.phrases import chance_text, shorten
from engine.dataset import Dataset
from engine.explanation.digits import Digits
from engine.explanation.plane import Plane, plane
from engine.explanation.profile import Profiler, Slice
from engine.planning.campaign import Campaign
from engine.planning.curve_goals import field_at
from engine.planning.goals import Goal
from engine.planning.objective import Objective
from engine.planning.tolerance import DRAWS

MOST_STACKED = 4
POINTS, OVERSHOOT = 32, 0.1


@dataclass(frozen=True, eq=False)
class Layer:
    """One result along each of some factors. Its slices' columns are the target's."""

    data: Dataset
    goal: Goal
    slices: list[Slice]
    is_target: bool
    is_log: bool
    digits: Digits

    @property
    def text(self) -> str:
        """The prediction at the anchor."""
        target, (value, low, high) = self.data.target, self.slices[0].at_anchor
        if target.levels:
            return f"{chance_text(value)} “{shorten(target.levels[self.slices[0].shown], 20)}”"
        return self.digits.text(target, value, low, high)


@dataclass(frozen=True, eq=False)
class WindowMap:
    plane: Plane  # of the target
    limited: dict[Objective, Floats]  # the predictions of the results that have limits
    chance: Floats | None  # of working and being in spec
    failed: Floats  # the settings of the runs that failed


def can_judge(campaign: Campaign) -> bool:
    """Whether there are limits, and the held-out misses to tell the chance of meeting them."""
    return bool(campaign.limited) and all(one.validation for one in campaign.limited)


def layers(
    campaign: Campaign,
    profiler: Profiler,
    anchor: Floats,
    columns: Sequence[int],
    most: int = MOST_STACKED,
) -> list[Layer]:
    """The target, and then the other results, those with a goal first."""
    slices = profiler.slices(anchor, columns, POINTS, OVERSHOOT)
    data, own_id = profiler.data, profiler.data.target.id
    others = sorted(
        campaign.objectives, key=lambda one: (one.data.target.id != own_id, not one.goal.is_set)
    )
    found, target = list[Layer](), others[0]
    # A curve is cut where the anchor is, unless a goal or a limit says where to look.
    if not target.is_of_point or (target.goal.at is None and not target.goal.limits):
        if target.is_of_point:
            data = replace(data, target=field_at(data, float(anchor[data.samples.axis])))
        found.append(Layer(data, others.pop(0).goal, slices, True, target.is_log, profiler.digits))
    for one in others[: most - len(found)]:
        own = Profiler(one.data, one.model, profiler.metadata, one.validation)
        redrawn = _redrawn(slices, one, own)
        found.append(Layer(one.data, one.goal, redrawn, False, one.is_log, own.digits))
    return found


def _redrawn(slices: list[Slice], one: Objective, profiler: Profiler) -> list[Slice]:
    """The same lines, through another result's model."""
    anchor = one.own(slices[0].anchor[None])[0]
    shown = one.output if one.is_directed else profiler.shown_class(anchor)
    value, low, high = profiler.bands_along([one.own(cut.x) for cut in slices], anchor, shown)
    return [
        replace(
            cut,
            value=value[index],
            low=None if one.is_class else low[index],
            high=None if one.is_class else high[index],
            shown=shown,
            is_doubted=one.model.is_doubted,
            at_anchor=(value[-1][0], low[-1][0], high[-1][0]),
        )
        for index, cut in enumerate(slices)
    ]


def window_map(
    campaign: Campaign,
    profiler: Profiler,
    anchor: Floats,
    columns: tuple[int, int],
    progress: Progress,
) -> WindowMap:
    cost = 1 + len(campaign.limited) * (DRAWS // 2 if campaign.tolerances else 1)
    found = plane(profiler, anchor, columns, share(progress, 0, 1 / cost), cost)
    shape, step = found.value.shape, share(progress, 1 / cost, 1)
    limited = {
        one: one.model.predict(one.own(found.x), step).reshape(shape)
        for one in campaign.limited
        if not one.is_class
    }
    chance = None
    if can_judge(campaign):
        chance = campaign.chance_in_spec(found.x, step).reshape(shape)
    return WindowMap(found, limited, chance, campaign.runs.failed)
