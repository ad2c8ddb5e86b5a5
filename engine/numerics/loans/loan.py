"""What one fit borrows: each source's surface as a baseline, and one more member to average.

The usual members are tuned on what the baseline leaves. The further one is not tuned at all: its
few variances are posterior means, which a handful of rows cannot lead astray.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.base import Floats, silent
from engine.numerics.auto import committee, kernels, structured
from engine.numerics.inputs.encoding import Encoding
from engine.numerics.inputs.layout import MANY
from engine.numerics.kernel import Member, Points
from engine.numerics.loans.kinship import HOPEFUL, SCEPTICAL, Kinship, kinship
from engine.numerics.loans.lender import Lender, variance_across
from engine.numerics.options import Hyperparameters
from engine.numerics.ridge import Ridge
from engine.numerics.samples import Samples, Settings
from engine.numerics.terms.borrowed import Borrowed
from engine.numerics.terms.term import Rows

NAME = "borrowing"  # of the member. A tuning with no such weight is one that borrows nothing
MOST_COMPARED = 150  # settings; so many settle a slope
CONVINCED = 0.65  # the chance that another result is related, from which it is borrowed from
# A tuned member's left-out misses flatter it, the more so the fewer settings it was tuned on.
EVEN_ODDS_AT, SETTINGS_PER_POWER = 50, 24


@dataclass(frozen=True, eq=False)
class Loan:
    lender: Lender
    kinship: Kinship
    centre: float  # of the lender's surface, over the borrower's settings

    @property
    def slope(self) -> float:
        """From the lender's modelled scale to the borrower's."""
        return self.kinship.trust * self.kinship.slope / self.lender.spread

    def at(self, features: Floats) -> Floats:
        return self.slope * (self.lender.mean(features) - self.centre)


class BorrowerSettings:
    """The borrower's settings, with their mean results, ready to be set against any lender."""

    def __init__(self, samples: Samples, y: Floats, encoding: Encoding) -> None:
        _, first, of_row = np.unique(samples.repeat, return_index=True, return_inverse=True)
        some = np.random.default_rng(0).permutation(len(first))[:MOST_COMPARED]
        self.features = samples.features[first[some]]
        self.y = (np.bincount(of_row, y) / np.bincount(of_row))[some]
        self.can_tell = bool(encoding.width and np.ptp(self.y) > 0)
        if self.can_tell:
            groups = None if samples.groups is None else samples.groups[first[some]]
            points = _untuned(Rows(encoding, self.features, groups)).locate(self.features, groups)
            self._grouped = _between_groups(points)
            points = replace(points, groups=())
            covariance = points.between(points)
            self._unlike = covariance / variance_across(covariance)

    def alone(self, lender: Lender) -> Kinship:
        """As if it were the only source. A run's other result has no say about that run."""
        if lender.is_result:
            return self._kinship(lender, self.y, lender.unseen_mean(self.features), SCEPTICAL)
        return self._kinship(lender, self.y, lender.mean(self.features), HOPEFUL)

    def loans(self, lenders: Sequence[Lender]) -> tuple[Loan, ...]:
        """The most alike goes first, and each other has to explain what is left."""
        if not self.can_tell:
            return ()
        found = {lender: self.alone(lender) for lender in lenders}
        loans: list[Loan] = []
        left = self.y
        for lender in sorted(found, key=lambda one: -abs(found[one].correlation)):
            surface, own = lender.mean(self.features), found[lender]
            if lender.is_result and own.chance < CONVINCED:
                continue
            if loans or lender.is_result:
                own = self._kinship(lender, left, surface, SCEPTICAL)
            loans.append(Loan(lender, own, float(surface.mean())))
            left = left - loans[-1].slope * surface
        return tuple(loans)

    def _kinship(self, lender: Lender, y: Floats, surface: Floats, prior: Floats) -> Kinship:
        alike = lender.shape(self.features)
        return kinship(y, surface / lender.spread, alike, self._unlike, prior, self._grouped)


def loans(
    lenders: Sequence[Lender], samples: Samples, encoding: Encoding, y: Floats
) -> tuple[Loan, ...]:
    """`y` is per row, on the modelled scale."""
    return BorrowerSettings(samples, y, encoding).loans(lenders) if lenders else ()


def _between_groups(points: Points) -> Floats | None:
    """Each grouping's shifts, and its curves if it has any, count the same."""
    parts = [replace(part, shift=0.5, curve=0.5) for part in points.groups]
    return np.sum([part.between(part) for part in parts], axis=0) if parts else None


def _untuned(training: Rows) -> Member:
    """Any smooth surface: a kernel at the centre of its priors."""
    encoding = training.encoding
    if structured.has_structured(encoding) or len(encoding.used) > MANY:
        kernel = replace(kernels.shared_length(encoding), level=kernels.LEVEL)
    else:
        kernel = kernels.adaptive(training, kernels.PRIORS["steady"])
    kernel = kernels.with_groups(kernel, training)
    return Member(kernel, {name: start.astype(float) for name, start in kernel.start.items()})


def _borrowing_member(loans: Sequence[Loan], training: Rows, settings: Settings) -> Member:
    member, last = _untuned(training), loans[-1].kinship
    points = member.locate(settings.features)
    alike = [last.difference * loan.kinship.shaped_alike / len(loans) for loan in loans]
    power = (last.difference - sum(alike)) / variance_across(points.between(points))
    terms = []
    for loan, variance in zip(loans, alike, strict=True):
        for ridge in loan.lender.model.ridges:
            size = ridge.member.weight * ridge.power / power
            prior = size * variance / loan.lender.prior_variance
            terms.append(Borrowed(ridge, prior, size * loan.kinship.squared_slope))
    known = 0.0 if settings.variance is None else settings.variance.mean() * settings.spread**2
    values = {
        **member.values,
        "power": np.log([power / settings.spread**2]),
        "noise": np.log([max(last.noise - known, last.noise / 10) / power]),
    }
    return Member(replace(member.kernel, others=(*member.kernel.others, *terms)), values)


def with_share(
    loans: Sequence[Loan], tuned: Hyperparameters, encoding: Encoding, settings: Settings
) -> Hyperparameters:
    """With the weight of the further member, by how well it predicts settings left out."""
    if not loans:
        return tuned
    # Only a search can find how much groups differ.
    if len(settings) > MOST_COMPARED or settings.groups is not None:
        return replace(tuned, weights={**tuned.weights, NAME: 0.0})
    training = Rows(encoding, settings.features)
    ours = _squared_misses([_borrowing_member(loans, training, settings)], settings)
    theirs = _squared_misses(committee.members(training, tuned), settings)
    advantage = float(np.clip(theirs / ours, 1e-9, 1e9)) ** (len(settings) / SETTINGS_PER_POWER)
    odds = advantage * (EVEN_ODDS_AT / len(settings)) ** 2
    # Without a clear likeness it is just an untuned kernel, which blurs a simple surface.
    share = loans[0].kinship.clear_chance * odds / (1 + odds)
    return replace(tuned, weights={**tuned.weights, NAME: share})


def _squared_misses(members: Sequence[Member], settings: Settings) -> float:
    misses = np.zeros(len(settings))
    for member in members:
        ridge = Ridge(member, settings, 1.0, silent)
        left_out = ridge.weights[:, 0] / ridge.inverse_diagonal(silent)
        misses += member.weight * ridge.points.gain * left_out
    return float(np.sum(misses[~settings.is_skipped] ** 2)) + 1e-30


def with_borrowing(
    loans: Sequence[Loan],
    members: list[Member],
    tuned: Hyperparameters,
    training: Rows,
    settings: Settings,
) -> list[Member]:
    share = tuned.weights.get(NAME)
    if not loans or not share:
        return members
    others = [replace(member, weight=(1 - share) * member.weight) for member in members]
    return [*others, replace(_borrowing_member(loans, training, settings), weight=share)]
