"""The fitted model: the weighted average of a few kernel ridge regressions on the same rows."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Self

import numpy as np

from engine.base import Bools, Floats, Ints, Progress, share, silent
from engine.numerics import textbook
from engine.numerics.auto import committee, quadratic
from engine.numerics.centre_point import Hollow
from engine.numerics.constraints import Constraints, constrain, rises
from engine.numerics.inputs.encoding import Encoding
from engine.numerics.kernel import Member
from engine.numerics.loans import loan
from engine.numerics.loans.lender import lenders
from engine.numerics.loans.new_levels import NewLevels
from engine.numerics.monotone import within_reach
from engine.numerics.options import Hyperparameters, Options
from engine.numerics.outcome import Numeric
from engine.numerics.pseudo_observations import PseudoObservations
from engine.numerics.ridge import Answer, Ridge
from engine.numerics.samples import Samples, Settings, baseline_column, collapse
from engine.numerics.target import Target, as_measured, log_floor, with_natural_bounds
from engine.numerics.terms.geometry import NEW_GROUP, nearest_distance
from engine.numerics.terms.term import Rows

DONORS = 12
WELL_PLACED = 0.25  # quantile of the leave-one-out variances
BATCH_CELLS = 2_000_000  # of the queries-by-settings kernel, at a time


@dataclass(frozen=True, eq=False)
class Posterior:
    """The Gaussian-process posterior at some queries: modelled scale, baseline included."""

    mean: Floats  # (queries, outputs)
    latent_sd: Floats  # standard deviation of the underlying value
    predictive_sd: Floats  # of one new measurement, in its own groups or else in new ones


def encode(samples: Samples) -> Encoding:
    """As these rows teach it."""
    _, first, count = np.unique(samples.setting, return_index=True, return_counts=True)
    is_by_setting = samples.repeat is samples.setting
    features = samples.features_of_repeats if is_by_setting else samples.features[first]
    return samples.inputs.encode(features, count.astype(float))


class Problem:
    """Rows as the kernels are to learn them: encoded, transformed and averaged by setting."""

    def __init__(
        self,
        samples: Samples,
        options: Options,
        log: bool,
        pseudo: PseudoObservations,
        encoding: Encoding | None = None,
        borrows: bool = True,
    ) -> None:
        self.options, self.floor = options, log_floor(samples, log)
        self.encoding = encoding or encode(samples)
        sound = samples.take(~pseudo.is_aside) if pseudo.is_aside.any() else samples
        # As measured: the likely value behind “<0.3” may be negative, which proves nothing.
        bounded = with_natural_bounds(options, sound)
        sound = replace(sound, y=pseudo.value[~pseudo.is_aside])
        self.lenders = lenders(samples, options, log)
        borrow = partial(loan.loans, self.lenders if borrows else [], sound, self.encoding)
        self.target = Target(sound, self.encoding, bounded, log, borrow if self.lenders else None)
        self._hold(samples, pseudo, None)

    def on(self, samples: Samples, pseudo: PseudoObservations) -> Self:
        """The same for other rows, which sway neither the scaling nor a baseline."""
        other = copy(self)
        other._hold(samples, pseudo, self.settings)
        return other

    def _hold(self, samples: Samples, pseudo: PseudoObservations, like: Settings | None) -> None:
        self.samples, self.pseudo = samples, pseudo
        learned = replace(samples, y=pseudo.value)
        self.modelled = self.target.modelled(learned)  # (rows, outputs): what influences weight
        if self.options.model == "textbook" or not self.encoding.width:  # no random effects
            samples = replace(samples, groups=None)
        noise, estimate = self.target.noise(learned), self.target.estimate_basis(samples.x)
        self.settings = collapse(samples, self.modelled, noise, pseudo, like, estimate)


class ModelSpec(Problem):
    """A model before it is solved. `tuned` is the outcome of a search on these rows."""

    def __init__(
        self,
        samples: Samples,
        options: Options,
        tuned: Hyperparameters,
        encoding: Encoding | None = None,
    ) -> None:
        samples = samples.with_limits_from(samples)
        pseudo = PseudoObservations.of(samples.y, tuned.adjustments)
        super().__init__(
            samples, options, tuned.log_scale, pseudo, encoding, loan.NAME in tuned.weights
        )
        self.tuned = tuned
        self.sigma = (options.sigma or tuned.sigma) * options.sigma_factor
        self.lam = (options.lam or tuned.lam) * options.lam_factor
        # A fold left with a single setting has nothing to adapt to, and gives the average.
        if options.model == "textbook" or not self.encoding.width:
            members = [textbook.member(self.encoding, options, tuned, self.settings)]
        else:
            training = Rows(self.encoding, self.settings.features, self.settings.groups)
            members = committee.members(training, tuned)
            members = loan.with_borrowing(
                self.target.loans, members, tuned, training, self.settings
            )
        self.members: list[Member] = [
            replace(member.with_peaks(self.settings, pseudo.peak), stretch=self.sigma / tuned.sigma)
            for member in members
        ]

    def average(self, of_each_member: Sequence[Floats] | Floats) -> Floats:
        weighted = zip(self.members, of_each_member, strict=True)
        return np.asarray(sum(member.weight * values for member, values in weighted))

    def disagreement(self, means: Sequence[Floats] | Floats) -> Floats:
        """Per query: the variance of the members' means, each of which is (queries, outputs)."""
        return np.asarray(self.average((np.asarray(means) - self.average(means)) ** 2).mean(axis=1))

    def measured(self, samples: Samples) -> Numeric:
        """Any rows' results on the scale of `restore`."""
        results = as_measured(samples, self.floor)
        return Numeric(self.target.forward(results.y), results.side)

    def features(self, x: Floats) -> Floats:
        return x[:, : len(self.samples.is_category)]

    def restore(self, scaled_mean: Floats, x: Floats) -> Floats:
        """From the ridges' centred scale to the modelled one."""
        settings = self.settings
        return settings.centre + settings.spread * scaled_mean + self.target.baseline(x)[:, None]

    def decide(self, mean: Floats) -> Floats:
        """From the modelled scale to the user's: a value, or the code of a class."""
        if self.samples.classes:
            return np.asarray(mean.argmax(axis=-1), float)
        return self.target.back(mean[..., 0])


class Model:
    """Its methods take the queries' `groups`, (queries, groupings). Without them, and for any
    code that no training row has, they answer for a new group: with no shift.
    """

    def __init__(
        self, spec: ModelSpec, progress: Progress = silent, weights: Floats | None = None
    ) -> None:
        """`weights` are those of every ridge in an earlier solution, end to end."""
        self.spec = spec
        self.samples, self.settings, self.target = spec.samples, spec.settings, spec.target
        parts = len(spec.members)
        self.ridges = [
            Ridge(
                member,
                spec.settings,
                spec.lam / spec.tuned.lam,
                share(progress, index / parts, (index + 1) / parts),
                None if weights is None else np.array_split(weights, parts)[index],
            )
            for index, member in enumerate(spec.members)
        ]
        self._lead = self.ridges[0]
        self._constraints: Constraints | None = None
        self._is_constrained = spec.samples.monotone is None

    def factorize(self, progress: Progress) -> None:
        """Do now, where it can be cancelled, what saved weights leave until it is needed."""
        parts = len(self.ridges)
        for index, ridge in enumerate(self.ridges):
            ridge.factorize(share(progress, index / parts, (index + 1) / parts))

    def constraints(self, progress: Progress = silent) -> Constraints | None:
        """What keeps the mean monotone. Tuning never asks, and so is spared finding them."""
        if not self._is_constrained:
            self._constraints = constrain(self.ridges, self.unconstrained, self.samples, progress)
            self._is_constrained = True
        return self._constraints

    def unconstrained(self, x: Floats, groups: Ints | None = None) -> tuple[list[Answer], Floats]:
        """The ridges' answers, and the mean that they give, in units of the results' spread."""
        answers = self.ask(x, groups)
        mean = self.spec.restore(self.spec.average([answer.mean for answer in answers]), x)
        return answers, mean[:, 0] / self.settings.spread

    def _scaled_mean(self, answers: list[Answer]) -> Floats:
        mean = self.spec.average([answer.mean for answer in answers])
        found = self.constraints()
        return mean + found.shift(answers) if found else mean

    def steered(
        self, part: Callable[[Floats], Floats], x: Floats, groups: Ints | None = None
    ) -> Floats:
        """A part of the mean, such as the baseline, with what the constraints make of it."""
        x = within_reach(self.samples, x)
        if (found := self.constraints()) is None:
            return part(x)
        return part(x) - found.leverage(self.ask(x, groups)) @ rises(part(found.ends))

    @property
    def lam(self) -> float:
        """The λ in use. It is above `spec.lam` where rounding errors outweighed that."""
        return self.spec.lam * max(ridge.raised_by for ridge in self.ridges)

    @property
    def is_doubted(self) -> Bools:
        """Per training row: a likely accident, which the model leans on little or not at all."""
        return self.spec.pseudo.is_doubted

    @property
    def working_y(self) -> Floats:
        """Per training row: its result, or for a bound the value beyond it that stands in."""
        return self.spec.pseudo.value

    @property
    def quadratic_share(self) -> float:
        """The weight of Auto's second-order member."""
        return self.spec.tuned.weights.get(quadratic.NAME, 0.0)

    @cached_property
    def estimate_slope(self) -> float:
        """Of the mean in a cheap estimate, each on the scale that the model has it."""
        if (estimate := self.target.estimate) is None:
            return 0.0
        x = self.samples.x[[0, 0]]
        baseline_column(x)[:] = np.nan, estimate.one_above
        return float(np.diff(self.mean(x)[:, 0])[0]) / estimate.sd

    @property
    def nbytes(self) -> int:
        return 8 * len(self.ridges) * len(self.settings) ** 2

    @property
    def lengths(self) -> Floats:
        """Per feature: the lead kernel's length scale (ARD), in standard deviations."""
        return self._lead.member.lengths * self._lead.member.stretch

    @property
    def places(self) -> Floats:
        """(settings, coordinates): `place` of the training settings."""
        return self._lead.points.places.vectors.explicit

    def place(self, x: Floats) -> Floats:
        """(queries, coordinates), in which distance is the lead kernel's, in tuned σ."""
        return self._lead.member.places(self.spec.features(x)).vectors.explicit

    def likeness_at(self, distance: float) -> float:
        """The lead radial kernel at a distance in the unit of σ."""
        squared = np.array([(distance / self.spec.sigma) ** 2])
        return float(self._lead.points.places.radial(squared)[0])

    def known(self, groups: Ints | None) -> Ints | None:
        """The same codes, with `NEW_GROUP` for those that it has learned no shift for."""
        if groups is None or self.settings.groups is None:
            return None
        is_seen = np.column_stack(list(map(np.isin, groups.T, self.settings.groups.T)))
        return np.where(is_seen & (groups >= 0), groups, NEW_GROUP)

    def ask(self, x: Floats, groups: Ints | None = None) -> list[Answer]:
        features, groups = self.spec.features(x), self.known(groups)
        estimate = self.target.estimate_basis(x)
        return [ridge.ask(features, groups, estimate) for ridge in self.ridges]

    def mean(self, x: Floats, progress: Progress = silent, groups: Ints | None = None) -> Floats:
        """(queries, outputs) on the modelled scale."""
        x = within_reach(self.samples, x)
        parts = [self._scaled_mean(answers) for answers in self._in_batches(x, groups, progress)]
        return self.spec.restore(np.concatenate(parts), x)

    def predict(self, x: Floats, progress: Progress = silent, groups: Ints | None = None) -> Floats:
        return self.spec.decide(self.mean(x, progress, groups))

    def posterior(
        self, x: Floats, progress: Progress = silent, groups: Ints | None = None
    ) -> Posterior:
        means, variances, average = [], [], self.spec.average
        x = within_reach(self.samples, x)
        for answers in self._in_batches(x, groups, progress):
            opinions = [answer.mean for answer in answers]
            means.append(self._scaled_mean(answers))
            latent = average([one.variance for one in answers]) + self.spec.disagreement(opinions)
            noise = average([one.noise_variance for one in answers]) + self.known_variance
            noise = np.maximum(
                noise, np.maximum(self._repeat_variance, self._scan_variance - latent)
            )
            noise += average([one.group_variances @ self._for_few_groups for one in answers])
            variances.append([latent, noise])
        latent, noise = self.settings.spread**2 * np.concatenate(variances, axis=1)
        latent += (self.settings.spread * self._departure(x)) ** 2
        latent += NewLevels(self.samples, self.target.loans, x).variance
        mean = self.spec.restore(np.concatenate(means), x)
        return Posterior(
            mean, np.sqrt(latent), np.sqrt(latent + noise + self.from_gaps(x, progress))
        )

    def covariance(self, x: Floats) -> Callable[[int], Floats]:
        """Gives one query's covariance with each of them. With itself, that is `latent_sd`²."""
        x = within_reach(self.samples, x)
        answers, average = self.ask(x), self.spec.average
        means = np.array([answer.mean for answer in answers])
        apart, departure = means - average(means), self._departure(x)
        new_levels = NewLevels(self.samples, self.target.loans, x)

        def with_query(query: int) -> Floats:
            within = average([answer.covariance_with(query) for answer in answers])
            between = average((apart * apart[:, [query]]).mean(axis=2))
            in_hollow = departure * departure[query]
            shared = self.settings.spread**2 * (within + between + in_hollow)
            return np.asarray(shared + new_levels.covariance_with(query))

        return with_query

    def between_groups(self, x: Floats) -> Floats:
        """(queries, groupings): the variance from one group to the next, on the modelled scale."""
        variances = []
        for ridge in self.ridges:
            points = ridge.member.locate(self.spec.features(x))
            variances.append(ridge.power * points.gain[:, None] ** 2 * points.between_groups)
        return self.settings.spread**2 * self.spec.average(variances)

    def from_gaps(self, x: Floats, progress: Progress) -> Floats:
        """The variance that a query's blanks add: they might hold any training row's values."""
        variance, rows = np.zeros(len(x)), np.flatnonzero(np.isnan(x).any(axis=1))
        if len(rows) and not self.samples.classes:
            first = np.unique(self.samples.setting, return_index=True)[1]
            donors = self.samples.x[np.random.default_rng(0).permutation(first)[:DONORS]]

            def mean(x: Floats) -> Floats:
                batches = self._in_batches(x, None, share(progress, 1, 1))
                parts = [self.spec.average([one.mean for one in answers]) for answers in batches]
                return self.spec.restore(np.concatenate(parts), x)[:, 0]

            filled = [mean(np.where(np.isnan(x[rows]), donor, x[rows])) for donor in donors]
            variance[rows] = np.mean((np.array(filled) - mean(x[rows])) ** 2, axis=0)
        return variance

    def influence(self, x: Floats, groups: Ints | None = None) -> Floats:
        """(queries, training rows). Each row sums to 1 and weights the modelled target."""
        answers = self.ask(within_reach(self.samples, x), groups)
        shares = self._shares(answers)
        if (found := self.constraints()) is None:
            return shares
        margins = np.outer(found.margins, self._spread_shares)
        return shares + found.leverage(answers) @ (
            margins - rises(self._shares(self.ask(found.ends)))
        )

    @property
    def _spread_shares(self) -> Floats:
        """Per training row. They sum to 0, and weight the modelled target to give its spread."""
        apart = (self.spec.modelled - self.settings.centre)[:, 0]
        shares = self.settings.centre_share * apart
        return shares * self.settings.spread / (float(shares @ apart) or np.inf)

    def _shares(self, answers: list[Answer]) -> Floats:
        leverage = self.spec.average([answer.leverage for answer in answers])
        on_rows = leverage[:, self.settings.of_row] * self.settings.row_share
        return np.asarray(
            on_rows + (1 - leverage.sum(axis=1, keepdims=True)) * self.settings.centre_share
        )

    def similarity(self, x: Floats) -> Floats:
        """(queries, settings): the radial kernel, 1 for the same setting and 0 far away."""
        features = self.spec.features(x)
        return self.spec.average(
            [ridge.member.places(features).similarity(ridge.points.places) for ridge in self.ridges]
        )

    def terms(
        self, x: Floats, output: int = 0, groups: Ints | None = None
    ) -> tuple[Floats, Floats]:
        """The textbook weights w and the terms w·k of one query, per setting."""
        weights = [ridge.weights[:, output] / ridge.points.gain for ridge in self.ridges]
        terms = [
            answer.points.gain[0] * answer.kernel[0] * ridge.weights[:, output]
            for ridge, answer in zip(self.ridges, self.ask(x[None], groups), strict=True)
        ]
        spread = self.settings.spread
        return spread * self.spec.average(weights), spread * self.spec.average(terms)

    def fitted(self) -> Floats:
        """What the model says of the rows that it was fitted on, in their own groups."""
        if self.constraints():
            return self.predict(self.samples.x, groups=self.samples.groups)
        scaled = self.spec.average([ridge.fitted() for ridge in self.ridges])
        return self.spec.decide(self.spec.restore(scaled[self.settings.of_row], self.samples.x))

    @cached_property
    def _for_few_groups(self) -> Floats:
        """Per grouping, a factor on its variance. That of k groups has k − 1 degrees of freedom,
        so a new group's 90% range is Student's, and not the normal one.
        """
        if self.settings.groups is None:
            return np.empty(0)
        from scipy.special import ndtri, stdtrit

        freedom = [max(len(np.unique(codes)) - 1, 1) for codes in self.settings.groups.T]
        return np.asarray((stdtrit(freedom, 0.95) / ndtri(0.95)) ** 2)

    @cached_property
    def _hollow(self) -> Hollow | None:
        if self.samples.classes or self.spec.options.model == "textbook":
            return None
        settings, sound = self.settings, ~self.settings.is_skipped
        numbers = settings.features[:, self.samples.inputs.numbers]
        return Hollow.of(numbers[sound], settings.y[sound, 0])

    def _departure(self, x: Floats) -> Floats:
        """On the ridges' scale: how far the surface may lie from the model inside a design."""
        if self._hollow is None:
            return np.zeros(len(x))
        return self._hollow.departure(x[:, self.samples.inputs.numbers])

    @cached_property
    def _repeat_variance(self) -> float:
        """Even repeats too few to weight the rows by put a floor under the noise."""
        scatter = self.settings.scatter
        return (scatter.floor / self.settings.spread) ** 2 if scatter else 0.0

    @cached_property
    def _scan_variance(self) -> float:
        """The least predictive variance, where each row has hundreds of noisy readings.

        Those let the kernel pass through every result, so its band would close at a measured
        spectrum. A new scan of that sample has other noise, and fares like a well-placed new row.
        """
        inputs = self.samples.inputs
        if self.samples.classes or not (
            inputs.is_wide or any(not one.is_single for one in inputs.structured)
        ):
            return 0.0
        left_out = [r.power * r.points.gain**2 / r.inverse_diagonal(silent) for r in self.ridges]
        return float(np.quantile(self.spec.average(left_out), WELL_PLACED))

    @cached_property
    def known_variance(self) -> float:
        """The typical row's stated or repeated noise, where λ does not already stand for it."""
        variance = self.settings.variance
        if variance is None or self.spec.options.model == "textbook":
            return 0.0
        return float(np.mean(variance * self.settings.count))

    @cached_property
    def noise_variance(self) -> Floats:
        """Per training row, on the modelled scale: what the tuned λ implies, s²λ."""
        variance = self.spec.average(
            [(r.member.amplitude * r.points.gain) ** 2 * r.points.noise for r in self.ridges]
        )
        return self.settings.spread**2 * (variance[self.settings.of_row] + self.known_variance)

    @property
    def fitted_noise(self) -> float:
        """The typical row's, as a standard deviation in the target's unit."""
        slope = self.working_y if self.target.log else 1.0
        return float(np.sqrt((self.noise_variance * slope**2) @ self.settings.centre_share))

    @property
    def noise_lam(self) -> float | None:
        """The λ that the stated or repeated noise alone would call for."""
        variance = self.settings.variance
        if variance is None:
            return None
        per_row = self.settings.count if self.spec.options.model == "textbook" else 1.0
        return float(np.median(variance * per_row)) / self._lead.member.amplitude**2

    @cached_property
    def nearest_sigma(self) -> float:
        """The median nearest-neighbour distance, in the unit of σ."""
        return self.spec.tuned.sigma * nearest_distance(self.places)

    def _in_batches(
        self, x: Floats, groups: Ints | None, progress: Progress
    ) -> Iterator[list[Answer]]:
        height = max(BATCH_CELLS // len(self.settings), 256)
        for top in range(0, max(len(x), 1), height):
            progress(top / max(len(x), 1), "Predicting")
            rows = slice(top, top + height)
            yield self.ask(x[rows], None if groups is None else groups[rows])
