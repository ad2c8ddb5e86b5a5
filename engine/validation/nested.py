"""Nested cross-validation: every fold scales, fills and tunes without its own test rows."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from threading import Lock

import numpy as np

from engine.base import Bools, Floats, Ints, Progress, share, silent
from engine.dataset import Dataset
from engine.numerics import calibration, fitting, robust
from engine.numerics.leave_out import (
    leave_groups_out,
    leave_one_out,
    left_out_influence,
    left_out_mean,
)
from engine.numerics.model import Model, ModelSpec, Posterior
from engine.numerics.options import Hyperparameters
from engine.numerics.outcome import fold_change
from engine.numerics.samples import Samples, number_settings
from engine.numerics.terms.geometry import NEW_GROUP
from engine.numerics.threads import side_by_side
from engine.validation import loss
from engine.validation.average_curve import null_guess
from engine.validation.folds import anchors, in_closed_form, make_folds
from engine.validation.held_out import HeldOut
from engine.validation.shared_start import shared_starts
from engine.validation.units import units_of

LEVEL = 0.9
# A sparse quadratic can fit one fold almost exactly by luck. That fold's SD counts as no less than
# this share of the usual one, lest its miss widen every interval.
LUCKY_FOLD = 0.7
KEEP_FOLDS_UP_TO = 7e8  # bytes; larger fold models are solved again when asked for
KEEP_SHARES_UP_TO = 3000  # rows


def judged_like(data: Dataset, model: Model) -> Dataset:
    """A model on a log scale is judged by its ratios."""
    return data.by_ratio if model.target.log else data


class Validation:
    """A model, and how the same recipe did on rows that none of its steps had seen.

    Rows that no fold tests (the start of a time series, a design's centre, or the tuning half of a
    large table) get a leave-group-out prediction. They are not `counted` in any test error.
    """

    def __init__(
        self,
        model: Model,
        tuned: Sequence[Hyperparameters] = (),
        progress: Progress = silent,
        *,
        warm: Sequence[Hyperparameters] = (),
        saved: bytes = b"",
    ) -> None:
        """Per fold, `tuned` spares its search and `warm` starts it.

        `saved` is the `held_out` of an earlier validation in closed form of this very model.
        """
        self.model, self.options = model, model.spec.options
        self.samples = model.samples.by_ratio if model.target.log else model.samples
        samples, rows = self.samples, len(model.samples)
        self.units = units_of(samples)
        self.cluster = self.units.of_row
        self.known_groups: Ints | None = None  # those that each row is predicted in
        if samples.groups is not None and not self.units.is_held.all():
            self.known_groups = np.where(self.units.is_held, NEW_GROUP, samples.groups)
        # Per setting of the model: what it is left out with in closed form. Textbook averages
        # repeats across groups, and those cannot be left out apart.
        self._groups = self.cluster[np.unique(model.settings.of_row, return_index=True)[1]]
        is_nested = bool((self._groups[model.settings.of_row] == self.cluster).all())
        if not is_nested:
            self._groups = np.arange(len(model.settings))
        self.closed_form = is_nested and in_closed_form(samples, self.units)
        self.folds = make_folds(samples, self.options.folds, self.options.seed, self.closed_form)
        self.fold_of_row = np.full(rows, -1)
        for index, fold in enumerate(self.folds):
            self.fold_of_row[fold.test] = index
        self.counted: Bools = self.fold_of_row >= 0
        self.is_anchor = anchors(samples, self.units)
        self.held_out = HeldOut.blank(rows, model.settings.y.shape[1])
        self._learned_since = np.zeros(rows)
        self._quantiles: dict[float, float] = {}  # by level; every prediction asks again
        self._tuned: dict[int, Hyperparameters] = dict(enumerate(tuned))
        self._models: dict[int, Model] = {}
        self._influence: dict[int, Floats] = {}  # by row, where its model is too large to keep
        self._solved, self._solving = None if self.closed_form else model, Lock()
        if not self.closed_form:
            self._run_folds(dict(enumerate(warm)), progress)
        elif saved and self._tuned:
            self.held_out = HeldOut.from_bytes(saved, rows, model.settings.y.shape[1])
        else:
            self.prepare(share(progress, 0, 0.97))
            self._put_left_out(np.arange(rows), share(progress, 0.97, 1))

    @cached_property
    def in_unit(self) -> "Validation":
        """The same predictions, judged by their differences even if the scale is logarithmic."""
        if self.samples.ratio_floor is None:
            return self
        other = copy(self)
        for name in ("null_predictions", "losses", "null_losses", "error", "null_error"):
            vars(other).pop(name, None)
        other.samples, other._quantiles = self.samples.in_unit, {}
        return other

    @cached_property
    def null_predictions(self) -> Floats:
        guesses = np.full(len(self.samples), self.samples.outcome.null_prediction())
        for fold in self.folds:
            guesses[fold.test] = self.guess(fold.train, fold.test)
        return guesses

    def as_tested(self, rows: Ints) -> Samples:
        """These rows, in the groups that their held-out predictions knew of."""
        groups = None if self.known_groups is None else self.known_groups[rows]
        return replace(self.samples.take(rows), groups=groups)

    def like_tested(self, others: Samples) -> Samples:
        """Any other rows, as the error asks of them: each group that it holds out is new."""
        if others.groups is None:
            return others
        return replace(others, groups=np.where(self.units.is_held, NEW_GROUP, others.groups))

    @property
    def guess_text(self) -> str:
        return "the average curve" if self.samples.has_curves else self.samples.outcome.guess

    def guess(self, train: Ints, test: Ints) -> Floats:
        """The null prediction: the average, or that of the row's own group if the model knew it."""
        samples, guess = self.samples, null_guess(self.samples, train, test)
        if self.known_groups is None or not samples.outcome.is_numeric or samples.has_curves:
            return guess
        group = number_settings(self.known_groups.astype(float))
        for code in np.intersect1d(group[test], group[train]):
            peers = self.samples.take(train[group[train] == code])
            guess[group[test] == code] = peers.outcome.null_prediction()
        return guess

    @property
    def is_prepared(self) -> bool:
        return self._solved is not None

    def prepare(self, progress: Progress) -> Model:
        """The model behind the leave-out predictions. A saved validation has yet to solve it."""
        while not self._solving.acquire(timeout=0.05):  # another thread is at it
            progress(0, "Finding neighbours")
        try:
            self._solved = self._solved or self._solve_stand_in(progress)
            return self._solved
        finally:
            self._solving.release()

    @property
    def _stand_in(self) -> Model:
        return self._solved or self.prepare(silent)

    @property
    def fold_tuning(self) -> tuple[Hyperparameters, ...]:
        return tuple(self._tuned[index] for index in range(len(self.folds)))

    @property
    def predictions(self) -> Floats:
        return self.held_out.predictions

    @property
    def chance_of_truth(self) -> Floats:
        """For classes: the held-out chance given to each row's own class."""
        rows = np.arange(len(self.samples))
        return np.asarray(self.held_out.chances[rows, self.samples.y.astype(int)])

    @cached_property
    def losses(self) -> Floats:
        """Of the counted rows."""
        return self.samples.outcome.losses(self.predictions)[self.counted]

    @cached_property
    def null_losses(self) -> Floats:
        return self.samples.outcome.losses(self.null_predictions)[self.counted]

    @property
    def losses_between(self) -> Floats:
        """Per row: what a new group would add to the loss, where too few exist to test on one."""
        held = self.held_out
        if self.samples.ratio_floor is None:
            return np.where(held.is_log, held.predictions**2, 1.0) * held.between
        level = np.maximum(held.predictions, self.samples.ratio_floor)
        level = np.where(held.is_log, 1.0, level)
        return np.asarray((np.sqrt(held.between) / level / np.log(10)) ** 2)

    @cached_property
    def error(self) -> loss.Estimate:
        return self._error_of(self.losses)

    @cached_property
    def null_error(self) -> loss.Estimate:
        return self._error_of(self.null_losses)

    @property
    def fold_error(self) -> float | None:
        """The factor by which a typical prediction is off, on a log scale."""
        return fold_change(self.error.value) if self.samples.outcome.is_by_ratio else None

    def _error_of(self, losses: Floats) -> loss.Estimate:
        losses = losses + self.losses_between[self.counted]
        return loss.error_of(losses, self.cluster[self.counted], self.samples.outcome)

    def change_from(self, reference: Floats) -> loss.Estimate:
        """This error less that of other losses on the same counted rows."""
        cluster = self.cluster[self.counted]
        return loss.error_change(self.losses, reference, cluster, self.samples.outcome)

    @cached_property
    def calibrating(self) -> Bools:
        """The counted rows that tell how large a miss is: no accident, and no bound that holds."""
        if not self.samples.outcome.is_numeric:
            return self.counted
        is_met = self.model.spec.measured(self.samples).is_censored & (self.held_out.z == 0)
        rows = self.counted & ~is_met & ~self.model.is_doubted
        return rows if rows.any() else self.counted

    def quantile(self, level: float = LEVEL, among: Bools | None = None) -> float:
        if among is not None:
            return self._calibrate(level, among)
        if level not in self._quantiles:
            self._quantiles[level] = self._calibrate(level, None)
        return self._quantiles[level]

    def _calibrate(self, level: float, among: Bools | None) -> float:
        rows = self.calibrating if among is None else among
        z, repeats = self.held_out.z[rows], len(np.unique(self.samples.repeat[rows]))
        if among is None:  # a check of coverage must not hear from the rows that it judges
            sd = self.held_out.predictive_sd[rows]
            fair = np.sqrt(sd**2 + self._learned_since[rows])
            is_one_scale = len(np.unique(self.held_out.is_log[rows])) == 1
            if self.model.quadratic_share and is_one_scale:
                fair = np.maximum(fair, LUCKY_FOLD * np.median(sd))
            z = z * (sd / fair)
        independent = min(repeats, loss.effective_size(np.abs(z), self.cluster[rows]))
        return calibration.conformal_quantile(
            z, independent if self.units.is_held.any() else repeats, level
        )

    def interval(self, posterior: Posterior, level: float = LEVEL) -> tuple[Floats, Floats]:
        reach, back = self.quantile(level) * posterior.predictive_sd, self.model.target.back
        return back(posterior.mean[:, 0] - reach), back(posterior.mean[:, 0] + reach)

    @cached_property
    def inverse_temperature(self) -> float:
        return calibration.fit_inverse_temperature(
            self.held_out.mean[self.counted], self.samples.y[self.counted]
        )

    def chances(self, mean: Floats) -> Floats:
        return calibration.probabilities(mean, self.inverse_temperature)

    def fold_spec(self, index: int, train: Ints | None = None) -> ModelSpec:
        """A fold's model before solving; with `train`, on only those of its training rows."""
        samples, rows = self.model.samples, self.folds[index].train
        spec = ModelSpec(samples.take(rows), self.options, self._tuned[index])
        if train is None:
            return spec
        return spec.on(samples.take(train), spec.pseudo.take(np.searchsorted(rows, train)))

    def fold_model(self, index: int) -> Model:
        model = self._models.get(index)
        if model is None:
            model = Model(self.fold_spec(index))
            self._models = {index: model}
        return model

    def predictor_of(self, row: int) -> tuple[Model, Ints]:
        """The model that predicted this row, and the rows that it was solved on."""
        if self._is_left_out(row):
            return self._stand_in, np.arange(len(self.samples))
        index = int(self.fold_of_row[row])
        return self.fold_model(index), self.folds[index].train

    def mean_without(self, row: int) -> Callable[[Floats, Ints | None], Floats]:
        """The function of x and groups that gave this row its held-out mean."""
        model, _ = self.predictor_of(row)
        if self._is_left_out(row):
            return left_out_mean(model, self._groups, int(model.settings.of_row[row]))
        return lambda x, groups: model.mean(x, groups=groups)

    def left_out(self, progress: Progress) -> Posterior:
        """Each unit by all the others, in closed form and with the model's own tuning."""
        return leave_groups_out(self._stand_in, self._groups, progress)

    def influence_on(self, rows: Ints) -> Floats:
        """(rows, all rows): the shares in the held-out predictions of some rows of one fold."""
        if self._is_left_out(rows[0]):
            asked = self._stand_in.settings.of_row[rows]
            return left_out_influence(self._stand_in, self._groups, asked)
        if rows[0] in self._influence:
            return np.array([self._influence[row] for row in rows])
        return self._influence_by(*self.predictor_of(rows[0]), rows)

    def _is_left_out(self, row: int) -> bool:
        return self.closed_form or not self.counted[row]

    def _influence_by(self, model: Model, learned: Ints, rows: Ints) -> Floats:
        influence = np.zeros((len(rows), len(self.samples)))
        influence[:, learned] = model.influence(self.samples.x[rows], self.as_tested(rows).groups)
        return influence

    def _run_folds(self, warm: dict[int, Hyperparameters], progress: Progress) -> None:
        samples, done = self.samples, [0.0] * len(self.folds)
        size = self.model.nbytes + 4 * samples.x.nbytes
        keep = size * len(self.folds) < KEEP_FOLDS_UP_TO
        starts = {}
        if not (self._tuned or warm):
            scouting = share(progress, 0, 0, "Validating")
            starts = shared_starts(samples, self.folds, self.options, scouting)

        def run(index: int) -> None:
            def step(fraction: float, _stage: str) -> None:
                done[index] = fraction
                under_way = min(sum(part == 1 for part in done) + 1, len(done))
                progress(sum(done) / len(done), f"Validating, fold {under_way} of {len(done)}")

            step(0, "")
            test, train = self.folds[index].test, samples.take(self.folds[index].train)
            earlier = (self._tuned.get(index), warm.get(index), starts.get(index))
            model = fitting.fit(train, self.options, share(step, 0, 0.99), *earlier)
            self._tuned[index] = model.spec.tuned
            tested = self.as_tested(test)
            posterior = model.posterior(tested.x, groups=tested.groups)
            self.held_out.put(test, model, posterior, tested)
            self._learned_since[test] = self._more_between(model, tested.x)
            if not train.outcome.is_numeric:
                own = leave_one_out(model).mean
                self.held_out.chances[test] = train.outcome.chances(own, posterior.mean)
            if keep:
                self._models[index] = model
            elif len(samples) <= KEEP_SHARES_UP_TO:
                shares = self._influence_by(model, self.folds[index].train, test)
                self._influence.update(zip(test.tolist(), shares, strict=True))
            step(1, "")

        side_by_side(run, range(len(self.folds)), samples.size)
        if not self.counted.all():
            self._put_left_out(np.flatnonzero(~self.counted), share(progress, 0.99, 1))

    def _more_between(self, fold_model: Model, x: Floats) -> Floats | float:
        """The variance between groups that the model has, and a fold's lacked.

        An odd group is missed by many of its fold's SDs, and it also widens the model's own. To
        multiply the two would count it twice.
        """
        models = (self.model, fold_model)
        has_shifts = all(one.settings.groups is not None for one in models)
        if not has_shifts or self.model.target.log != fold_model.target.log:
            return 0.0
        whole, part = (one.between_groups(x) @ self.units.is_held for one in models)
        return np.asarray(np.maximum(whole - part, 0))

    def _solve_stand_in(self, progress: Progress) -> Model:
        fold, stage = self.folds[0], "Validating"
        samples = self.model.samples
        reference = samples.take(fold.train)
        if not self._tuned:
            self._tuned[0] = fitting.tune(reference, self.options, share(progress, 0, 0.15, stage))
        spec = robust.extended(samples, fold.train, self.options, self._tuned[0])
        model = Model(spec, share(progress, 0.15, 0.55, stage))
        for done, ridge in enumerate(ridges := model.ridges):
            part = share(progress, 0.55, 1)
            ridge.keep_inverse(share(part, done / len(ridges), (done + 1) / len(ridges)))
        return model

    def _put_left_out(self, rows: Ints, progress: Progress) -> None:
        every = self.left_out(progress)
        some = Posterior(every.mean[rows], every.latent_sd[rows], every.predictive_sd[rows])
        self.held_out.put(rows, self._stand_in, some, self.as_tested(rows))
        seen = self.samples.take(~self.counted).outcome
        self.held_out.chances[rows] = seen.chances(every.mean[~self.counted], some.mean)
