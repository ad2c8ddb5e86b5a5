"""One result's model with its goal: how good a prediction is, and how likely it is in spec."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.base import Bools, Floats, Progress, share, silent
from engine.dataset import Dataset
from engine.explanation.effects_table import reads_by_ratio
from engine.explanation.guessed_estimate import GuessedBaseline, widened
from engine.explanation.prediction import chance_above
from engine.numerics import calibration
from engine.numerics.model import Model, Posterior
from engine.planning import cliffs
from engine.planning.goals import Goal
from engine.planning.outliers import OutlierReach, OutlyingResult, outlying_results
from engine.planning.pareto import normal_excess
from engine.validation.nested import Validation
from engine.validation.skill import skill_of

# An outlier is taken to recur in full from this nearness, which is halfway to the ordinary runs,
# and not at all below the faint ripples that kriging leaves far away.
HALFWAY, FAINT = 0.5, 0.02
OUTLIER_Z = 5.0  # a held-out miss of so many standard deviations is no scatter


@dataclass(frozen=True, eq=False)
class Objective:
    """A score is the model's mean on its own scale, or for classes that of the wanted class.

    For grades it is their expected rank, from 0 at the lowest to 1 at the highest.
    """

    data: Dataset
    model: Model
    goal: Goal
    validation: Validation | None = None  # the Python interface chooses without one
    own: Callable[[Floats], Floats] = lambda x: x
    """From the campaign's columns to this model's."""

    @property
    def key(self) -> Hashable:
        """Tells it from the campaign's others: its column's id, with any place on a curve."""
        target = self.data.target
        return target.id if self.goal.at is None else (target.id, self.goal.at)

    @property
    def is_of_point(self) -> bool:
        """Whether it is a curve's value at one place."""
        return self.data.target.at is not None

    @cached_property
    def is_own_row(self) -> Bools:
        """Per row of the model: whether it bears on this. Of a curve, its nearest point does."""
        samples, at = self.data.samples, self.data.target.at
        if at is None:
            return np.ones(len(samples), bool)
        apart = np.abs(samples.along - at)
        nearest = [rows[apart[rows].argmin()] for rows in samples.rows_of_runs]
        return np.isin(np.arange(len(samples)), nearest)

    @property
    def is_class(self) -> bool:
        return bool(self.data.target.levels)

    @cached_property
    def is_graded(self) -> bool:
        return self.goal.is_graded(self.data.target.levels)

    @cached_property
    def _top_rank(self) -> int:
        return max(len(self.goal.grades(self.data.target.levels)) - 1, 1)

    @cached_property
    def heights(self) -> Floats:
        """Per grade: its rank, as a score."""
        return np.asarray(np.array(self.goal.ranks(self.data.target)) / self._top_rank)

    @cached_property
    def _is_wanted(self) -> Bools:
        """Per class: whether it is in spec."""
        if self.is_graded:
            return (self.heights > self.window[0]) & (self.heights < self.window[1])
        is_named = np.arange(len(self.data.target.levels)) == self.output
        return np.asarray(~is_named if self.goal.kind == "min" else is_named)

    @property
    def is_log(self) -> bool:
        """Whether it is modelled, and can be drawn, on a log scale."""
        return self.model.target.log and min([self.data.samples.y.min(), *self.goal.limits]) > 0

    @property
    def is_by_ratio(self) -> bool:
        """Whether it spans so much of a log scale that a change is best told as a factor."""
        return self.validation is not None and self.is_log and reads_by_ratio(self.validation)

    @property
    def is_directed(self) -> bool:
        return self.goal.kind in ("max", "min", "value")

    @cached_property
    def _aim(self) -> float:
        return float(self.model.target.forward(np.array([self.goal.value]))[0])

    @property
    def output(self) -> int:
        return self.goal.code(self.data.target) if self.is_class else 0

    def score(self, mean: Floats) -> Floats:
        """From (queries, outputs). To learn about classes, it is the margin of the likeliest."""
        if self.is_graded:
            return mean @ self.heights
        if self.is_class and self.goal.kind == "learn":
            ranked = np.sort(mean, axis=1)
            return np.asarray(ranked[:, -1] - ranked[:, -2])
        return mean[:, self.output]

    def score_at(self, x: Floats) -> Floats:
        return self.score(self.model.mean(self.own(x)))

    def utility(self, score: Floats) -> Floats:
        """More is better."""
        if self.goal.kind == "value":
            return -np.abs(score - self._aim)
        return -score if self.goal.kind == "min" else score

    @property
    def ceiling(self) -> float:
        """The highest utility that counts. A near hit on a value is as good as a direct one."""
        return -0.01 * self.model.settings.spread if self.goal.kind == "value" else np.inf

    def merit(self, values: Floats) -> Floats:
        """As `utility`, of values in the user's unit, or of the codes of grades."""
        if self.is_graded:
            values = np.interp(values, np.arange(len(self.heights)), self.heights)
        if self.goal.kind == "value":
            return -np.abs(values - self.goal.value)
        return -values if self.goal.kind == "min" else values

    def excess(self, score: Floats, sd: Floats, levels: Floats) -> Floats:
        """(queries, levels): the expected improvement of the utility over each level."""
        if self.goal.kind != "value":
            return normal_excess(self.utility(score), sd, levels)
        # A tent over the aim is a sum of three ramps. On the nearer side, none is large.
        miss, width = self.utility(score), -np.minimum(levels, 0)
        ramps = normal_excess(miss, sd, np.concatenate([-width, width, [0.0]]))
        return ramps[:, : len(width)] + ramps[:, len(width) : -1] - 2 * ramps[:, -1:]

    @cached_property
    def window(self) -> tuple[float, float]:
        """The scores that are in spec. A class is found where its score is over a half."""
        goal = self.goal
        if self.is_graded:
            low, high = goal.rank_limits(self.data.target)
            return (
                (low - 0.5) / self._top_rank if low else -np.inf,
                (high + 0.5) / self._top_rank if high < self._top_rank else np.inf,
            )
        if self.is_class:
            return (-np.inf, 0.5) if goal.kind == "min" else (0.5, np.inf)
        forward = self.model.target.forward
        return (
            -np.inf if goal.low is None else float(forward(np.array([goal.low]))[0]),
            np.inf if goal.high is None else float(forward(np.array([goal.high]))[0]),
        )

    def overstep(self, score: Floats) -> Floats:
        """The constraint violation: how far out of spec, in standard deviations of the results."""
        return np.asarray(np.abs(score - score.clip(*self.window)) / self.model.settings.spread)

    def normal_chance(self, score: Floats, sd: Floats) -> Floats:
        """The probability of feasibility for a normal score. It needs no validation."""
        from scipy.special import ndtr

        low, high = ((end - score) / np.maximum(sd, 1e-150) for end in self.window)
        return np.asarray(np.where(low > 0, ndtr(-low) - ndtr(-high), ndtr(high) - ndtr(low)))

    def chance(self, posterior: Posterior) -> Floats:
        """That one new measurement is in spec, going by the held-out misses."""
        goal, validation = self.goal, self.validation
        assert validation is not None
        if self.is_class:
            return self._chance_of_wanted(posterior.mean)
        chance = np.ones(len(posterior.mean))
        if goal.low is not None:
            chance = chance_above(validation, posterior, np.nextafter(goal.low, -np.inf))
        if goal.high is not None:
            chance = chance - chance_above(validation, posterior, goal.high)
        return chance.clip(0, 1)

    def _chance_of_wanted(self, mean: Floats) -> Floats:
        """Several wanted classes count as one, or the chance would dip between two of them."""
        assert self.validation is not None
        if self._is_wanted.sum() in (1, len(self._is_wanted)):
            return np.asarray(self.validation.chances(mean) @ self._is_wanted)
        return calibration.probabilities(self._pooled(mean), self._pooled_sharpness)[:, 1]

    def _pooled(self, mean: Floats) -> Floats:
        return np.column_stack([mean @ ~self._is_wanted, mean @ self._is_wanted])

    @cached_property
    def _pooled_sharpness(self) -> float:
        assert self.validation is not None
        rows = self.validation.counted
        scores, y = self._pooled(self.validation.held_out.mean[rows]), self.validation.samples.y
        return calibration.fit_inverse_temperature(scores, self.admits(y[rows]).astype(float))

    def class_utility(self, x: Floats) -> Floats:
        """From 0 to 1: the chance of the wanted class, or how far the grade is expected to go."""
        posterior = self.model.posterior(self.own(x))
        if not self.is_graded:
            return self.chance(posterior)
        assert self.validation is not None
        height = self.validation.chances(posterior.mean) @ self.heights
        return 1 - height if self.goal.kind == "min" else height

    def cautious_chance(
        self, x: Floats, progress: Progress = silent, strayed: Floats | None = None
    ) -> Floats:
        """`chance` at these settings, with each outlier taken as real where that is worse. If the
        model has no skill, it is no higher than guessing supports.

        With `strayed`, equally many rows close to each of `x`, it is the chance at those.
        """
        posterior = self._posterior(x, progress, strayed)
        chance = self.chance(posterior)
        if capped := self.capped(share(progress, 0, 0)):
            by_capped = capped.chance(capped._posterior(x, progress, strayed))
            chance = np.minimum(by_capped, cliffs.highest_capped_chance(chance))
        if self.is_guessed:
            chance = np.minimum(chance, self.guessed_chance)
        if self.outliers:
            lost_chance = self.lost_chance(x if strayed is None else strayed, posterior)
            chance = chance * (1 - lost_chance.sum(axis=1)).clip(0, 1)
        return chance

    def _posterior(self, x: Floats, progress: Progress, strayed: Floats | None) -> Posterior:
        """With `strayed`, its means are those there, and its uncertainty is still that at `x`."""
        own = self.own(x)
        guess_variance = GuessedBaseline(self.data, self.model, own).variance
        posterior = widened(self.model.posterior(own, progress), guess_variance)
        if strayed is None or not len(x):
            return posterior
        return replace(
            posterior,
            mean=self.model.mean(self.own(strayed), progress),
            predictive_sd=np.repeat(posterior.predictive_sd, len(strayed) // len(x)),
        )

    def capped(self, progress: Progress = silent) -> "Objective | None":
        """The same with the results far out of spec capped, if that judges the chance better."""
        if self.validation is None or self.is_class or self.is_of_point:
            return None
        if not self._capped:
            found = cliffs.capped(self.validation, *self.goal.ends, progress)
            rival = replace(self, model=found.model, validation=found) if found else None
            self._capped.append(rival)
        return self._capped[0]

    @cached_property
    def _capped(self) -> "list[Objective | None]":
        """Empty until a search has run to its end."""
        return []

    @property
    def is_guessed(self) -> bool:
        """Whether its chance in spec rests on a model with no skill."""
        return not (self.capped() or self).has_skill

    @cached_property
    def has_skill(self) -> bool:
        return self.validation is None or skill_of(self.validation).is_useful

    @cached_property
    def guessed_chance(self) -> float:
        """Of being in spec, whatever the setting: the share of the sound results that are.

        It is smoothed, so that a few runs never give certainty.
        """
        from scipy.special import stdtr

        if self.is_class:
            is_in = self.admits(self.model.samples.y)
            return float((is_in.sum() + 0.5) / (len(is_in) + 1))
        is_counted = self.is_own_row & ~self.model.is_doubted
        scores = self.model.target.forward(self.model.working_y[is_counted])
        blur = max(float(scores.std()), 1e-150) * len(scores) ** -0.5
        low, high = ((end - scores) / blur for end in self.window)
        return float(np.mean(stdtr(2, high) - stdtr(2, low)))

    @cached_property
    def outliers(self) -> tuple[OutlyingResult, ...]:
        found = outlying_results(self.model, self._is_outlier)
        return tuple(outlier for outlier in found if self.is_own_row[outlier.position])

    @cached_property
    def _is_outlier(self) -> Bools:
        """Per row: the model sets it aside, or it is far out of spec though it counts in full.

        A smooth model rounds off the cliff before such a run, and finds room where there is none.
        """
        is_aside = self.model.spec.pseudo.is_aside
        if self.validation is None or not self.goal.limits or self.is_class:
            return is_aside
        scores, z = self.model.spec.measured(self.model.samples).y, self.validation.held_out.z
        outwards = np.sign(scores - scores.clip(*self.window))
        return np.asarray(is_aside | (outwards * z > OUTLIER_Z))

    @cached_property
    def scores_at_outliers(self) -> Floats:
        rows = [outlier.position for outlier in self.outliers]
        return self.score(self.model.mean(self.model.samples.x[rows]))

    @cached_property
    def _reach(self) -> OutlierReach:
        return OutlierReach(self.model, self.outliers, self._is_outlier)

    def nearness(self, x: Floats, *, at_widest: bool = False) -> Floats:
        """(settings, outliers): from 1 at each outlier to 0 at the ordinary runs around it."""
        return self._reach.nearness(self.own(x), at_widest)

    def recurrence(self, x: Floats) -> Floats:
        """(settings, outliers): the chance that a run turns out as each did, if that was real."""
        return ((self.nearness(x, at_widest=True) - FAINT) / (HALFWAY - FAINT)).clip(0, 1)

    def clearance(self, x: Floats) -> Floats:
        """The chance that a run escapes every outlier that was out of spec, doubted or not."""
        scores = np.array([outlier.score for outlier in self.outliers])
        if not (is_out := self.overstep(scores) > 0).any():
            return np.ones(len(x))
        return np.asarray((1 - self.recurrence(x)[:, is_out].sum(axis=1)).clip(min=0))

    def lost_chance(self, x: Floats, posterior: Posterior) -> Floats:
        """(settings, outliers): the part of its chance in spec that a setting loses, because a
        run there might turn out as the outlier did.
        """
        lost_chance = self.recurrence(x)
        rows, columns = np.nonzero(lost_chance)
        scores = np.array([outlier.score for outlier in self.outliers])[columns]
        # Not by the held-out misses: with an outlier among them, they make any chance about even.
        if_real = self.normal_chance(scores, posterior.predictive_sd[rows])
        as_modelled = np.maximum(self.chance(posterior)[rows], 1e-300)
        lost_chance[rows, columns] *= (1 - if_real / as_modelled).clip(min=0)
        return np.asarray(lost_chance)

    def admits(self, values: Floats) -> Bools:
        """Whether measured values, or codes of classes, are in spec."""
        if self.is_class:
            return np.isin(values, np.flatnonzero(self._is_wanted))
        low, high = self.goal.ends
        return (values >= low) & (values <= high)
