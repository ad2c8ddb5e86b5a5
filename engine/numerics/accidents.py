"""Failed runs and slipped decimals: which rows to suspect, and how far to doubt them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.base import Bools, Floats
from engine.numerics.outcome import Numeric
from engine.numerics.samples import Samples

FEWEST_SETTINGS = 10  # with fewer, nothing can be called unusual
PRIOR, PRIOR_AMONG_CLIFFS = 0.02, 0.001  # that a row is an accident
WIDTH = 2.0  # of where accidents land, in standard deviations of the results
NO_DOUBT, FULL_DOUBT = 0.2, 0.9  # chances of an accident
SUSPECT_Z, SUSPECT_Z_AMONG_CLIFFS = 3.5, 6.0
SUSPECT_SHARE = 0.04  # of the rows, at a time
ABSURD = 1e7  # standard deviations
MATERIAL = 0.15  # of the squared misses: less would hardly move a search


@dataclass(frozen=True, eq=False)
class Residuals:
    """Leave-one-out residuals. All arrays are per row, on the modelled scale."""

    samples: Samples
    measured: Numeric
    expected: Floats
    sd: Floats

    @cached_property
    def has_cliffs(self) -> bool:
        """Among molecules or formulas that are each measured once, like ones do differ sharply."""
        x, settings = self.samples.x, self.samples.distinct
        return any(
            one.kind in ("molecule", "formula")
            and len(np.unique(x[:, one.columns[0]])) > settings / 2
            for one in self.samples.structured
        )

    @cached_property
    def whole(self) -> Floats:
        """The miss; none for a row that the user trusts, and none that curvature can explain."""
        miss, trusted = self.measured.misses(self.expected), self.samples.trusted
        if (is_centre := self.samples.is_centre_point).any():
            miss = miss - is_centre * self._curvature(miss, is_centre)
        return miss if trusted is None else miss * ~trusted

    def _curvature(self, miss: Floats, is_centre: Bools) -> float:
        """What the centre's runs agree on. A lone one gets as much as the other results spread."""
        ordered = np.sort(miss[is_centre])
        agreed = np.clip(0, ordered[(len(ordered) - 1) // 2], ordered[len(ordered) // 2])
        reach = np.inf if len(ordered) > 1 else np.ptp(self.measured.y[~is_centre])
        return float(np.clip(agreed, -reach, reach))

    @cached_property
    def shared(self) -> Floats:
        """The part of the miss that the row's repeats agree on: their median, nearest to zero."""
        _, of_row, count = np.unique(self.samples.repeat, return_inverse=True, return_counts=True)
        if len(count) == len(of_row):
            return np.zeros(len(of_row))
        ordered, start = self.whole[np.lexsort([self.whole, of_row])], np.cumsum(count) - count
        median = np.clip(0, ordered[start + (count - 1) // 2], ordered[start + count // 2])
        return np.asarray(np.where(count > 1, median, 0.0)[of_row])

    @cached_property
    def own(self) -> Floats:
        """The distance from the median of the row's repeats. Only this can be an accident."""
        return np.where(self.whole == 0, 0.0, self.whole - self.shared)

    @cached_property
    def size(self) -> Floats:
        return np.asarray(np.maximum(np.abs(self.own), np.abs(self.shared)))

    @cached_property
    def scale(self) -> float:
        """How many times `sd` the bulk of the rows miss by."""
        z = (self.measured.misses(self.expected) / self.sd)[~self.measured.is_censored]
        return max(float(np.quantile(np.abs(z), 0.7)) / 1.036, 1e-3) if len(z) else 1.0

    def suspects(self, but: Bools, scale: float) -> Bools:
        """The worst few. A model hides an accident by expecting noise just there."""
        size = ~but * self.size / scale
        size /= np.minimum(self.sd, np.sqrt(self.sd * np.median(self.sd)))
        beyond = SUSPECT_Z_AMONG_CLIFFS if self.has_cliffs else SUSPECT_Z
        most = max(round(SUSPECT_SHARE * len(size)), 1)
        is_worst = (size > beyond) & (size >= np.partition(size, -most)[-most])
        if self.samples.has_scans and (sample := self.samples.tied) is not None:
            is_worst = ~but & np.isin(sample, sample[is_worst])  # they share the lab value
        return np.asarray(is_worst)

    def or_nearer(self, expected: Floats) -> "Residuals":
        """Each row against whichever of the two expectations is nearer to it."""
        is_nearer = np.abs(self.measured.y - expected) < np.abs(self.measured.y - self.expected)
        return replace(self, expected=np.where(is_nearer, expected, self.expected))

    def would_move_search(self, rows: Bools) -> bool:
        z = (self.size / self.sd)[rows] / self.scale
        return bool(np.linalg.norm(z.clip(-1e3, 1e3)) ** 2 > MATERIAL * len(rows))

    def doubts(self, miss: Floats, usual: Floats, scale: float) -> Floats:
        """From the posterior chance of an accident. `usual` holds the results of sound rows.

        A sound row misses by a Student-t with 4 degrees of freedom. An accident lands anywhere:
        a Student-t with 2, around the median result.
        """
        sd, width = scale * self.sd, WIDTH * (usual.std() or 1.0)
        far = (self.measured.y - np.median(usual)) / width
        sound = np.log(0.375 / sd) - 5 * np.log(np.hypot(1, miss / sd / 2))
        accident = np.log(8**-0.5 / width) - 3 * np.log(np.hypot(1, far / 2**0.5))
        prior = PRIOR_AMONG_CLIFFS if self.has_cliffs else PRIOR
        odds = prior / (1 - prior) * np.exp((accident - sound).clip(-50, 50))
        return np.asarray(((odds / (1 + odds) - NO_DOUBT) / (FULL_DOUBT - NO_DOUBT)).clip(0, 1))

    def clipped(self, values: Floats, doubt: Floats, is_log: bool) -> Floats:
        """An instrument's 9.9e37 would leave no digits for the other rows, even when doubted."""
        if is_log:
            return values
        reach = np.where(doubt == 1, ABSURD * self.sd, np.inf)
        return values.clip(self.expected - reach, self.expected + reach)

    def variances(self, doubt: Floats) -> Floats:
        """The noise at which a row keeps 1 − `doubt` of its pull on the model."""
        most = np.maximum(1e6, 1e3 * np.minimum(self.size / self.sd, ABSURD))
        return np.asarray(self.sd**2 * np.where(doubt < 1, doubt / (1 + 1e-6 - doubt), most))
