"""What planning starts from: every result's model and goal, and the runs made so far."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from engine.base import Bools, Floats, InputError, Ints, Progress, share, silent
from engine.base.phrases import listing, shorten
from engine.dataset import Field
from engine.domain.axis import FactorAxis
from engine.domain.region import Region, axis_text
from engine.numerics.inputs.layout import Inputs
from engine.numerics.inputs.mixture import in_canonical_order
from engine.numerics.samples import number_settings
from engine.planning.failure import SuccessModel
from engine.planning.goals import goals_text
from engine.planning.objective import Objective
from engine.planning.tolerance import DRAWS, Tolerances
from engine.planning.warping import warped


@dataclass(frozen=True, eq=False)
class CampaignRuns:
    """Settings are (runs, fields) in the campaign's columns."""

    measured: Floats  # with some result, in the order of running
    results: Floats  # (measured, objectives): NaN if unknown, and a bound counts as its limit
    row_ids: Ints  # of the measured
    is_bound: Bools  # (measured, objectives): the result lies beyond what could be measured
    is_doubted: Bools  # (measured, objectives): the model takes the result for an accident
    pending: Floats
    failed: Floats
    withheld: Floats  # run, but set aside for the final test

    @classmethod
    def plain(cls, measured: Floats, objectives: int) -> "CampaignRuns":
        """Settings whose results only the models know."""
        shape, no_runs = (len(measured), objectives), measured[:0]
        return cls(
            measured,
            results=np.full(shape, np.nan),
            row_ids=np.arange(len(measured)),
            is_bound=np.zeros(shape, bool),
            is_doubted=np.zeros(shape, bool),
            pending=no_runs,
            failed=no_runs,
            withheld=no_runs,
        )


@dataclass(frozen=True, eq=False)
class Campaign:
    objectives: tuple[Objective, ...]  # one per modelled result, with a goal or without
    runs: CampaignRuns
    region: Region  # its fields are the campaign's columns
    inputs: Inputs  # of the features; a baseline column may follow them
    tolerances: Tolerances | None = None
    hard: tuple[int, ...] = ()  # columns that have one value throughout a round
    block_size: int | None = None  # runs per day or batch
    maybe_curved: tuple[int, ...] = ()  # some of these columns curve, and the runs cannot say which
    # By column, without steps.
    stated_ranges: Mapping[int, FactorAxis] = field(default_factory=dict)
    class_is_spec: bool = False  # a wanted class is a limit even with nothing else to aim at
    success: SuccessModel | None = None  # always that of `runs`; None if none of them failed

    def __post_init__(self) -> None:
        """A copy shares the model of failures, which is slow to fit, only if it has its runs."""
        made_from = (self.runs.measured, self.runs.failed, self.inputs)
        if not (self.success and self.success.is_made_from(*made_from)):
            success = SuccessModel(*made_from) if len(self.runs.failed) else None
            object.__setattr__(self, "success", success)

    @cached_property
    def recipes(self) -> Floats:
        """The measured runs as they would be made now: under the conditions that are held."""
        return self.region.under_conditions(self.runs.measured)

    @property
    def features(self) -> int:
        return len(self.inputs.is_category)

    @cached_property
    def aims(self) -> tuple[Objective, ...]:
        """The results to make better. Beside a number, a wanted class is a limit instead."""
        directed = [one for one in self.objectives if one.is_directed]
        numbers = [one for one in directed if one.is_graded or not one.is_class]
        return tuple(numbers if numbers or len(directed) > 1 or self.class_is_spec else directed)

    @property
    def has_target_curve(self) -> bool:
        """Whether all that is aimed at is several values on one curve."""
        are_values = all(aim.is_of_point and aim.goal.kind == "value" for aim in self.aims)
        results = {aim.data.target.id for aim in self.aims}
        return are_values and len(results) == 1 and len(self.aims) > 1

    @cached_property
    def for_recipe(self) -> "Campaign":
        """With a wanted class, such as “pass”, as a spec to stay within instead of an aim."""
        is_after_class = any(aim.is_class and not aim.is_graded for aim in self.aims)
        return replace(self, class_is_spec=True) if is_after_class else self

    @cached_property
    def without_tolerances(self) -> "Campaign":
        """For a recipe's ranges, which say where each factor really is."""
        return replace(self, tolerances=None) if self.tolerances else self

    @property
    def guessed_baseline(self) -> Field | None:
        """A baseline that has no formula, so that an untried setting takes the nearest run's."""
        unset = self.region.fields[self.features :]
        return next((one for one in unset if not one.is_computed), None)

    @cached_property
    def limited(self) -> tuple[Objective, ...]:
        """The results that have spec limits: the outcome constraints of the optimisation."""
        return tuple(one for one in self.objectives if self._has_limit(one))

    def _has_limit(self, one: Objective) -> bool:
        if one.is_graded:
            return one.goal.has_grade_limits
        if one.is_class:
            return one.is_directed and one not in self.aims
        return bool(one.goal.limits)

    @cached_property
    def weights(self) -> Floats:
        """Per aim, with a mean of 1."""
        weights = np.array([aim.goal.weight for aim in self.aims])
        return weights / weights.mean() if len(weights) else weights

    @cached_property
    def studied(self) -> tuple[Objective, ...]:
        """The results to learn about, if there is none to make better."""
        return tuple(one for one in self.objectives if one.goal.kind == "learn" and not self.aims)

    @cached_property
    def lone_aim(self) -> Objective | None:
        """The aim as the search models it, if the only goal is to raise or lower a result."""
        if len(self.aims) != 1 or self.limited or self.success or self.aims[0].goal.kind == "value":
            return None
        # The warp favours the best runs, which may owe that to conditions that today lacks.
        return self.aims[0] if self.region.conditions else warped(self.aims[0])

    @property
    def text(self) -> str:
        return goals_text([(one.data.target, one.goal) for one in self.objectives])

    def results_of(self, objective: Objective) -> Floats:
        return self.runs.results[:, self.objectives.index(objective)]

    def is_doubted(self, objective: Objective) -> Bools:
        return self.runs.is_doubted[:, self.objectives.index(objective)]

    @cached_property
    def is_in_spec(self) -> Bools:
        """Per measured run, by its measurements."""
        tests = [one.admits(self.results_of(one)) for one in self.limited]
        return np.asarray(np.all([np.ones(len(self.runs.measured), bool), *tests], axis=0))

    @cached_property
    def is_out_of_spec(self) -> Bools:
        """Per measured run: some result of it misses a limit. One that is unknown does not."""
        is_out = np.zeros(len(self.runs.measured), bool)
        for one in self.limited:
            results = self.results_of(one)
            is_out |= ~np.isnan(results) & ~one.admits(results)
        return is_out

    def check_rules(self) -> None:
        """No advice is safe while a rule cannot be applied."""
        if self.region.unusable_rule:
            raise InputError(self.region.unusable_rule)

    @cached_property
    def as_stated(self) -> Region:
        """The region without its inferred rules, which do not bind what the user listed or ran."""
        return replace(self.region, rules=tuple(r for r in self.region.rules if not r.is_inferred))

    @property
    def stated_range_texts(self) -> list[str]:
        """As “Temp from 40 to 70 °C”."""
        fields = self.region.fields
        return [
            f"{shorten(fields[column].name, 24)} {axis_text(axis, fields[column])}"
            for column, axis in self.stated_ranges.items()
        ]

    def permitted(self, x: Floats, noun: str) -> Ints:
        """Positions of the settings that it `permits`. It refuses if there are none."""
        self.check_rules()
        if not len(x):
            raise InputError(f"Suggesting needs at least one {noun}.")
        if not len(positions := np.flatnonzero(self.permits(x))):
            stated = [f"“{rule.text}”" for rule in self.as_stated.rules] + self.stated_range_texts
            raise InputError(
                f"No {noun} keeps to {listing(stated, 8)}. List others, or change a rule or range."
            )
        return positions

    def permits(self, x: Floats) -> Bools:
        """Whether given settings keep to the stated rules and ranges, whatever the steps."""
        is_permitted = self.as_stated.obeys(x)
        for column, axis in self.stated_ranges.items():
            is_permitted &= axis.holds(x[:, column])
        return is_permitted

    @cached_property
    def is_permitted(self) -> Bools:
        """Per measured run: whether it could be made again as it stands."""
        return self.permits(self.recipes)

    @cached_property
    def is_within_region(self) -> Bools:
        """Per measured run: it keeps to the rules and about to the ranges, whatever the steps."""
        x, is_within = self.runs.measured, self.region.obeys(self.runs.measured)
        for column, axis in self.region.axes.items():
            values, slack = x[:, column], 0 if axis.codes else 0.05 * (axis.high - axis.low)
            distance = np.abs(axis.snap(values, rounds=False) - values)
            is_within = is_within & ~(distance > slack + (axis.step or 0) / 2)
        return is_within

    @cached_property
    def is_benchmark(self) -> Bools:
        """Per measured run: whether it is an incumbent, being allowed and in spec.

        That is in spec by the models, since one measurement may be there by chance. A run close to
        an outlier that was out of spec is no incumbent, even if the models doubt the outlier.
        """
        oversteps = [one.overstep(self.measured_score(one)) for one in self.limited]
        is_at_risk = [one.clearance(self.runs.measured) < 0.5 for one in self.limited]
        return np.asarray(~np.any([~self.is_within_region, *oversteps, *is_at_risk], axis=0))

    @cached_property
    def _scores(self) -> dict[Objective, Floats]:
        return {}

    def measured_score(self, objective: Objective) -> Floats:
        """What the model makes of each of the `recipes`, which is steadier than a measurement."""
        if objective not in self._scores:
            self._scores[objective] = objective.score_at(self.recipes)
        return self._scores[objective]

    def promise_at(self, x: Floats) -> Floats:
        """`promise`, by the predictions at these settings."""
        return self.promise(lambda one: one.score_at(x))

    def promise(self, score_of: Callable[[Objective], Floats]) -> Floats:
        """A rough ranking that needs no variance: utility, less a penalty for missed limits."""
        parts = [
            weight * aim.utility(score_of(aim)) / aim.model.settings.spread
            for aim, weight in zip(self.aims, self.weights, strict=True)
        ]
        parts += [-3 * one.overstep(score_of(one)) for one in self.limited]
        return np.asarray(np.sum(parts or [0 * score_of(self.objectives[0])], axis=0))

    def prepare(self, progress: Progress) -> None:
        """Fit what `chance_in_spec` needs now, where the work can be cancelled."""
        for one in self.limited:
            one.capped(share(progress, 0, 0))

    def chance_in_spec(self, x: Floats, progress: Progress = silent) -> Floats:
        """That one run at each row works and meets every limit, allowing for the tolerances.

        A run that strays across a rule is a miss. Each doubted row counts as real if that is worse.
        The results' errors are taken to be independent, given the setting that the run really had.
        """
        chance, strayed, draws = np.ones(len(x)), None, 1
        if self.tolerances:
            strayed, draws = self.tolerances.strayed(x), DRAWS
            chance = self.tolerances.keeps_rules(x, strayed).astype(float)
        for one in self.limited:
            chance *= one.cautious_chance(x, progress, strayed)
        return np.asarray(chance.reshape(len(x), draws).mean(axis=1) * self.chance_of_success(x))

    def chance_of_success(self, x: Floats) -> Floats:
        return self.success.chance(x) if self.success else np.ones(len(x))

    def is_among(self, x: Floats, others: Floats) -> Bools:
        """Whether each row has the same features as one of `others`."""
        if not len(x) or not len(others):
            return np.zeros(len(x), bool)
        features = np.vstack([x, others])[:, : self.features]
        number = number_settings(in_canonical_order(features, self.inputs.structured))
        return np.isin(number[: len(x)], number[len(x) :])

    def distinct(self, x: Floats) -> Ints:
        """Positions of the first row of each setting."""
        number = number_settings(in_canonical_order(x[:, : self.features], self.inputs.structured))
        return np.sort(np.unique(number, return_index=True)[1])

    def most_complete(self, x: Floats) -> Bools:
        """The rows with fewest blanks: a run needs all of its settings that apply."""
        gaps = np.isnan(x[:, : self.features])
        gaps[:, [c for c, axis in self.region.axes.items() if axis.off is not None]] = False
        return np.asarray(gaps.sum(axis=1) == gaps.sum(axis=1).min())
