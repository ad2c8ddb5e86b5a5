"""Operating ranges: a wide box around a setpoint, all of which together meets the specs.

Each end climbs a ladder of round values away from the setpoint. All ends climb together: first
to a small, equal margin, and on in proportion to how far each could go alone. An end that is
stuck stays there, and the others go on.
"""

from bisect import bisect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from engine.base import Floats, Ints, Progress, share, silent
from engine.domain.axis import FactorAxis
from engine.planning.acquisition import affordable
from engine.planning.campaign import Campaign
from engine.planning.objective import Objective
from engine.planning.recipe.space import OperatingSpace

MOST_DRAWS, FEWEST_DRAWS = 160, 32
WORST_OVER_MEAN = 5  # no corner may miss more than this many times as often as is asked
GIVEN_UP = 0.03  # of the chance, for the sake of a range, where the one asked is out of reach
HOPELESS = 0.2  # setpoints that are no likelier than this to be in spec get no ranges
MODEL_AS_RUNS = 8  # what the models' chance counts for, beside the runs made within the ranges
ROOM = 0.05  # of a factor's range: the margin that each end gets before any gets more
SCALES = np.linspace(0, 1, 65)
SCANNED = 16  # rungs of each ladder, to find how far it could go alone
UNHINDERED = 8  # an end that harms nothing climbs as if it had this many ladders of room
Typed = Mapping[int, tuple[float | None, float | None]]  # by column: the ends that the user set


@dataclass(frozen=True, eq=False)
class Ranges:
    ends: dict[int, tuple[float, float]]  # by column, the balances included
    balances: tuple[int, ...]
    cut_short: tuple[int, ...]  # the columns whose typed end would have crossed a rule
    chance: float  # that a run made anywhere within them works and is in spec
    worst_chance: float  # the same at the worst corner
    measured: int  # runs that lie within them and gave results
    misses: int  # of those, the ones out of spec
    failures: int  # failed runs that lie within them
    poorest: dict[Objective, float]  # the worst prediction within them, of each aim with no limit


@dataclass(frozen=True)
class _Chances:
    mean: float
    worst: float

    def reach(self, required: "_Chances") -> bool:
        return self.mean >= required.mean and self.worst >= required.worst


def least_at_worst(wanted: float) -> float:
    """What is asked of the worst corner, so that a safe middle cannot hide a bad edge."""
    return max(1 - WORST_OVER_MEAN * (1 - wanted), wanted / 2)


def operating_ranges(
    campaign: Campaign,
    setpoint: Floats,
    wanted: float,
    typed: Typed,
    varying: Sequence[int] = (),
    progress: Progress = silent,
) -> Ranges:
    """A range says where a factor really is, so `campaign` should have no tolerances."""
    draws = int(np.clip(affordable(campaign) // 40, FEWEST_DRAWS, MOST_DRAWS))
    search = _Search(OperatingSpace(campaign, setpoint, varying, draws), typed)
    if search.is_typed.any() and not search.is_typed.all():
        search.only_narrow_if_widened(wanted, share(progress, 0, 0.5))
        progress = share(progress, 0.5, 1)
    rungs = search.widest(wanted, progress)
    space, box = search.space, search.box(rungs)
    extent, chances = space.extent(box), search.chances(box)
    columns = sorted([*space.columns, *space.balances])
    is_cut = search.is_typed & (rungs < search.top)
    is_within = space.holds(box, campaign.runs.measured)
    failures = int(space.holds(box, campaign.runs.failed).sum())
    measured, misses = int(is_within.sum()), int(campaign.is_out_of_spec[is_within].sum())
    # The models may take a miss for chance, or doubt it. So their chance is only a prior, which
    # the runs within the ranges update.
    updated = (MODEL_AS_RUNS * chances.mean + measured - misses) / (
        MODEL_AS_RUNS + measured + failures
    )
    chance = min(chances.mean, updated)
    return Ranges(
        {column: (float(extent[0, column]), float(extent[1, column])) for column in columns},
        tuple(space.balances),
        tuple(np.array(space.columns, int)[is_cut.reshape(2, -1).any(axis=0)].tolist()),
        chance,
        min(chances.worst, chance),
        measured,
        misses,
        failures,
        _poorest_predictions(campaign, np.vstack([space.inside(box), space.corners(box)])),
    )


def _poorest_predictions(campaign: Campaign, x: Floats) -> dict[Objective, float]:
    found = {}
    for aim in campaign.aims:
        if not (aim.is_class or aim in campaign.limited):
            values = aim.model.predict(aim.own(x))
            found[aim] = float(values[aim.merit(values).argmin()])
    return found


class _Search:
    """Ends are listed as in a flattened box. `rungs` says how far up its ladder each one is."""

    def __init__(self, space: OperatingSpace, typed: Typed) -> None:
        self.space, self.campaign = space, space.campaign
        ends = [(side, column) for side in (0, 1) for column in space.columns]
        stated = [typed.get(column, (None, None))[side] for side, column in ends]
        self.ladders = [self._ladder(*end, own) for end, own in zip(ends, stated, strict=True)]
        self.is_typed = np.array([own is not None for own in stated], bool)
        self.top = np.array([len(ladder) - 1 for ladder in self.ladders], int)
        runs = self.campaign.runs
        self._failed = runs.failed[~self.campaign.is_among(runs.failed, runs.measured)]

    def _ladder(self, side: int, column: int, stated: float | None) -> Floats:
        """From the setpoint to the typed end, or else to the end of what was tried."""
        axis, start = self.space.region.axes[column], self.space.setpoint[column]
        end = self.space.tried(column)[side] if stated is None else stated
        end = max(end, start) if side else min(end, start)
        grid = FactorAxis(axis.low, axis.high, is_log=axis.is_log).grid
        between = grid[(grid > min(start, end)) & (grid < max(start, end))]
        ladder = np.unique([start, end, *between])
        return ladder if side else ladder[::-1]

    def box(self, rungs: Ints) -> Floats:
        ends = [ladder[rung] for ladder, rung in zip(self.ladders, rungs, strict=True)]
        return np.reshape(np.array(ends, float), (2, -1))

    def chances(self, box: Floats) -> _Chances:
        inside, corners = self.space.inside(box), self.space.corners(box)
        chance = self.campaign.chance_in_spec(np.vstack([inside, corners]))
        mean = float(chance[: len(inside)].mean())
        return _Chances(mean, min(float(chance[len(inside) :].min()), mean))

    def only_narrow_if_widened(self, wanted: float, progress: Progress) -> None:
        """If a typed end is wider than the search would find, cap the others at what it finds."""
        untyped = _Search(self.space, {})
        found = untyped.widest(wanted, progress)
        typed, usual = (
            abs(box - self.space.centre) for box in (self.box(self.top), untyped.box(found))
        )
        if (typed > usual).ravel()[self.is_typed].any():
            self.top = np.where(self.is_typed, self.top, found)

    def widest(self, wanted: float, progress: Progress) -> Ints:
        """The rungs of the widest box that keeps the rules and the wanted chance."""
        start = self._typed_within_rules()
        alone = self.chances(self.box(np.zeros_like(start))).mean
        if alone < HOPELESS:  # or else any range would do, since none could lower the chance
            return start
        required = self._required(wanted, alone, start)
        failures = self.space.holds(self.box(start), self._failed).sum()

        def is_sound(rungs: Ints) -> bool:
            box = self.box(rungs)
            return (
                self.space.keeps_rules(box)
                and self.space.holds(box, self._failed).sum() <= failures
                and self.chances(box).reach(required)
            )

        is_free = ~self.is_typed
        rungs = _largest_sound(self._together(start, is_free * self._margin()), is_sound)
        reach = self._reach_alone(required.worst)
        while (is_free := is_free & (rungs < self.top)).any():
            progress(1 - float(is_free.mean()), "Finding the ranges")
            rungs = _largest_sound(self._together(rungs, is_free * reach), is_sound)
            for end in np.flatnonzero(is_free & (rungs < self.top)).tolist():
                higher = rungs.copy()
                higher[end] = min(rungs[end] + max(reach[end] // len(SCALES), 1), self.top[end])
                is_free[end] = is_sound(higher)
                rungs = higher if is_free[end] else rungs
        return rungs

    def _together(self, rungs: Ints, strides: Floats) -> list[Ints]:
        """These rungs, and then with every end ever higher, each by its own stride."""
        return [np.minimum(rungs + (scale * strides).astype(int), self.top) for scale in SCALES]

    def _typed_within_rules(self) -> Ints:
        rungs = np.zeros(len(self.top), int)
        for end in np.flatnonzero(self.is_typed).tolist():
            climbs = self._climbs(rungs, end)
            rungs = _largest_sound(climbs, lambda own: self.space.keeps_rules(self.box(own)))
        return rungs

    def _required(self, wanted: float, alone: float, typed: Ints) -> _Chances:
        """Where the typed ends already fall short, the others may only do no further harm."""
        mean = wanted if alone > wanted else alone - GIVEN_UP
        worst = max(least_at_worst(wanted) - (wanted - mean), 0)
        start = self.chances(self.box(typed))
        return _Chances(min(mean, start.mean - 1e-3), min(worst, start.worst - 1e-3))

    def _margin(self) -> Floats:
        """Per end: the rung that lies `ROOM` from the setpoint."""
        axes, columns = self.space.region.axes, self.space.columns * 2
        places = (axes[c].unit(ladder) for c, ladder in zip(columns, self.ladders, strict=True))
        return np.array([np.sum(np.abs(own[1:] - own[0]) <= ROOM) for own in places], float)

    def _reach_alone(self, least: float) -> Floats:
        """Per end: the rung at which the chance first falls below `least`, with no other moving.

        If it never does, the ladder is imagined to go on until a prediction meets its limit.
        """
        reach, count = np.zeros(len(self.top)), len(self.space.columns)
        for end, ladder in enumerate(self.ladders):
            rungs = np.unique(np.linspace(0, self.top[end], SCANNED).astype(int))
            values = np.tile(self.space.centre, (len(rungs), 1))
            values[:, end % count] = ladder[rungs]
            x = self.space.at(values)
            is_bad = self.campaign.chance_in_spec(x) < least
            is_bad |= ~self.space.region.obeys(x)
            if is_bad.any():
                reach[end] = rungs[is_bad.argmax()]
            else:
                reach[end] = self.top[end] / np.clip(self._slack_used(x), 1 / UNHINDERED, 1)
        return reach

    def _slack_used(self, x: Floats) -> float:
        """The largest share of the way from the first setting's prediction to some limit."""
        used = 0.0
        for one in self.campaign.limited:
            score = one.score_at(x)
            for slack in np.subtract(one.window, score[0]):
                if slack:
                    used = max(used, float(np.max((score - score[0]) / slack)))
        return used

    def _climbs(self, rungs: Ints, end: int) -> list[Ints]:
        """These rungs, and then with one end ever higher."""
        is_own = np.arange(len(rungs)) == end
        return [np.where(is_own, rung, rungs) for rung in range(rungs[end], self.top[end] + 1)]


def _largest_sound(boxes: Sequence[Ints], is_sound: Callable[[Ints], bool]) -> Ints:
    """Of ever larger boxes, by bisection. The first is taken to be sound, and no other untested."""
    if len(boxes) > 1 and is_sound(boxes[-1]):
        return boxes[-1]
    if len(boxes) < 3 or not is_sound(boxes[1]):
        return boxes[0]
    return boxes[bisect(boxes, False, 2, len(boxes) - 1, key=lambda own: not is_sound(own)) - 1]
