"""Whether a query is inside the measured data, at its edge or outside, and which column says so."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from engine.base import Floats, Ints
from engine.base.phrases import shorten
from engine.dataset import Field
from engine.dataset.relations import distinct_features, kept_apart
from engine.explanation.band_effects import in_use
from engine.explanation.novelty import EDGE_FROM, novelty_of
from engine.explanation.voids import Voids
from engine.numerics.inputs.layout import MANY, Input
from engine.numerics.inputs.mixture import in_each_order
from engine.numerics.inputs.spectrum import Spectrum
from engine.numerics.model import Model, encode
from engine.numerics.samples import Samples
from engine.numerics.terms.geometry import squared_distances

INSIDE, EDGE, OUTSIDE = range(3)
STATUS = ("inside", "edge", "outside")
RANGE, NEW_LEVEL, COMBINATION, GAP, BLANK, VOID, NOVEL, FAILED = range(8)
AT_FAILED = 9  # squared: a query three times nearer to a failed run than to any other is outside
# Shares of a column's range: by which a query may pass it and not be outside, or not at the edge.
RANGE_SLACK, RANGE_SLACK_AMONG_MANY = (0.02, 1e-9), (0.5, 0.25)
WIDEST_GAP = 0.2  # of a column's range, from a query to the nearest value tried
PROBES = 400
BATCH_CELLS = 2_000_000


@dataclass(frozen=True, eq=False)
class Applicability:
    """Per query: its place in the applicability domain, as one of `STATUS`, and the cause."""

    status: Ints
    cause: Ints
    column: Ints  # to blame; for a void, its place in `Voids.found`
    detail: Ints  # of a novel spectrum or structure, as in `Judged`
    domain: "ApplicabilityDomain"  # that judged them, and alone knows what the numbers refer to

    def describe(self, query: int, fields: Sequence[Field], is_held_out: bool = False) -> str:
        return self.domain.describe(self, query, fields, is_held_out)

    def cautions(self, query: int, fields: Sequence[Field]) -> tuple[str, ...]:
        """A sentence, unless the query is inside the data."""
        return () if self.status[query] == INSIDE else (f"{self.describe(query, fields)}.",)

    def mark(
        self, status: int, cause: int, excess: Floats, columns: Ints, detail: Ints | None = None
    ) -> None:
        """Raise the status of rows where some `excess` is positive, blaming the largest."""
        if excess.size:
            rows = (excess.max(axis=1) > 0) & (self.status < status)
            self.status[rows], self.cause[rows] = status, cause
            self.column[rows] = columns[excess[rows].argmax(axis=1)]
            if detail is not None:
                self.detail[rows] = detail[rows]


class ApplicabilityDomain:
    """The region that the rows cover, in plain standard deviations of each column."""

    def __init__(self, samples: Samples, structured: Sequence[Input]) -> None:
        """`structured` are those of the samples, each spectrum with the regions to judge."""
        self._encoding, features = encode(samples), distinct_features(samples)
        self._is_category = samples.is_category
        # A mixture that was measured in one order is known in all of them.
        known = in_each_order(features, samples.structured)
        is_plain = samples.inputs.is_plain
        self._numbers = np.flatnonzero(is_plain & ~samples.is_category)
        self._categories = np.flatnonzero(is_plain & samples.is_category)
        # By first column. Spectra and structures are judged whole, apart from the other inputs.
        self.novelties = {int(one.columns[0]): novelty_of(one, known) for one in structured}
        self._is_used = np.ones(len(is_plain), bool)
        for one in structured:
            if isinstance(one, Spectrum):
                self._is_used[one.columns] = one.is_used
        self._is_judged = is_plain[self._encoding.owner]
        # Among many columns, most new rows overstep some range by chance.
        self._is_narrow = not samples.inputs.is_many
        self.low, self.high = np.fmin.reduce(known), np.fmax.reduce(known)
        listed = np.flatnonzero(is_plain) if self._is_narrow else self._categories
        self._values = {int(c): np.unique(known[~np.isnan(known[:, c]), c]) for c in listed}
        self._kept_apart = kept_apart(known, np.flatnonzero(self._is_category)[:MANY])
        paired = np.flatnonzero(is_plain)[: MANY if self._is_narrow else 0]
        self._voids = Voids(known, self._is_category, paired)
        self._place = self._encoding.standardized(features)
        self._failed = None
        if samples.failed is not None:
            self._failed = self._encoding.standardized(samples.failed).clip(-1e6, 1e6)
        step = math.ceil(len(features) / PROBES)
        squared = _squared_distances(self._place[::step], self._place)
        squared[np.arange(len(squared)), np.arange(0, len(features), step)] = np.inf
        self._usual_distance = max(float(np.quantile(squared.min(axis=1), 0.95)) ** 0.5, 0.25)
        self._plain = ~self._encoding.is_level & self._is_judged & self._is_narrow
        plain = self._place[:, self._plain]
        self._inverse = np.linalg.inv(plain.T @ plain + 1e-3 * len(plain) * np.eye(plain.shape[1]))
        own = np.einsum("ij,ij->i", plain @ self._inverse, plain)
        self._most_leverage = float(np.max(own / np.maximum(1 - own, 1e-6)))

    def locate(self, x: Floats) -> Applicability:
        """The causes are tried in order of precedence: the first to raise a status is kept."""
        features = x[:, : len(self._is_category)]
        status, cause, blamed, detail = np.zeros((4, len(x)), np.int64)
        found = Applicability(status, cause, blamed, detail, self)
        snapped = self._snap(features)
        beyond, gap = self._beyond_and_gap(features, snapped)
        outside_slack, edge_slack = RANGE_SLACK if self._is_narrow else RANGE_SLACK_AMONG_MANY
        to_failed, to_measured = self._squared_to_nearest_runs(features)
        void_at_edge, void_outside = self._voids.depths(features)
        extrapolation, blame = self._extrapolation(features, snapped)
        novelty = {column: own.judge(features) for column, own in self.novelties.items()}
        columns, voids = np.arange(features.shape[1]), np.arange(void_outside.shape[1])
        no_column = np.zeros(1, np.int64)

        def mark_novel(status: int, limit: float) -> None:
            for column, own in novelty.items():
                excess = own.score[:, None] - limit
                found.mark(status, NOVEL, excess, np.array([column]), own.detail)

        def mark_extrapolated(status: int, limit: float) -> None:
            excess = blame * (extrapolation[:, None] > limit)
            found.mark(status, COMBINATION, excess, self._encoding.owner)

        for column in self._categories.tolist():
            values = features[:, [column]]
            is_new = ~np.isin(values, self._values[column]) & ~np.isnan(values)
            found.mark(OUTSIDE, NEW_LEVEL, is_new.astype(float), np.array([column]))
        found.mark(OUTSIDE, FAILED, to_measured - AT_FAILED * to_failed, no_column)
        mark_novel(OUTSIDE, 1.0)
        found.mark(OUTSIDE, COMBINATION, self.never_paired(x), columns)
        found.mark(OUTSIDE, RANGE, beyond - outside_slack, self._numbers)
        found.mark(OUTSIDE, VOID, void_outside, voids)
        mark_extrapolated(OUTSIDE, 2.0)

        found.mark(EDGE, FAILED, to_measured - to_failed, no_column)
        mark_novel(EDGE, EDGE_FROM)
        found.mark(EDGE, RANGE, beyond - edge_slack, self._numbers)
        found.mark(EDGE, GAP, gap - WIDEST_GAP, self._numbers)
        found.mark(EDGE, VOID, void_at_edge, voids)
        mark_extrapolated(EDGE, 1.3)
        found.mark(EDGE, BLANK, (np.isnan(features) & self._is_used).astype(float), columns)
        return found

    def _beyond_and_gap(self, features: Floats, snapped: Floats) -> tuple[Floats, Floats]:
        """Each is (queries, numbers), in ranges: how far past the range, and from a tried value."""
        numbers, low, high = (a[..., self._numbers] for a in (features, self.low, self.high))
        span = np.maximum(high - low, 1e-9 * np.abs(high) + 1e-300)
        beyond = np.maximum(low - numbers, numbers - high).clip(max=1e6 * span)
        gap = np.abs(snapped[:, self._numbers] - numbers).clip(max=span)
        return np.nan_to_num(beyond / span), np.nan_to_num(gap / span)

    def _squared_to_nearest_runs(self, features: Floats) -> tuple[Floats, Floats]:
        """Each is (queries, 1): to a run that failed, and to one that gave a result."""
        if self._failed is None:
            return np.zeros((len(features), 1)), np.zeros((len(features), 1))
        place = self._encoding.standardized(features).clip(-1e6, 1e6)
        to_failed, to_measured = (
            ((place - runs[_nearest(place, runs)]) ** 2).sum(axis=1, keepdims=True)
            for runs in (self._failed, self._place)
        )
        return to_failed, to_measured

    def never_paired(self, x: Floats) -> Floats:
        """(queries, features): 1 where a level is with another that the design kept it from."""
        blame = np.zeros((len(x), len(self._is_category)))
        for (a, b), pairs in self._kept_apart.items():
            is_pair = (x[:, [a]] == pairs[:, 0]) & (x[:, [b]] == pairs[:, 1])
            blame[is_pair.any(axis=1), b] = 1
        return blame

    def describe(
        self,
        applicability: Applicability,
        query: int,
        fields: Sequence[Field],
        is_held_out: bool = False,
    ) -> str:
        """A row that `is_held_out` was itself measured, so only the other rows lack its like."""
        if applicability.status[query] == INSIDE:
            return "Inside the measured data"
        where = (
            "Outside the data" if applicability.status[query] == OUTSIDE else "At the data's edge"
        )
        column = applicability.column[query]
        if applicability.cause[query] == FAILED:
            return f"{where}: the nearest run failed"
        if applicability.cause[query] == VOID:
            row = "other row" if is_held_out else "row"
            return f"{where}: no {row} has both {self._voids.describe(column, fields)}"
        field, name = fields[column], shorten(fields[column].name)
        if applicability.cause[query] == NOVEL:
            return f"{where}: {self.novelties[column].describe(applicability.detail[query], name)}"
        if field.spectrum:
            return f"{where}: the spectrum is blank at {name}"
        span = f"{field.show(self.low[column])} to {field.amount(self.high[column])}"
        causes = {
            RANGE: f"{name} was measured from {span}",
            NEW_LEVEL: f"this {name} has not been measured",
            COMBINATION: f"this {name} is untried with these other values",
            GAP: f"{name} lies in a gap between measured values",
            BLANK: f"{name} is blank, so its average was used",
        }
        if is_held_out:
            causes |= {
                RANGE: f"the other rows have {name} from {span}",
                NEW_LEVEL: f"no other row has this {name}",
                COMBINATION: f"no other row has this {name} with these other values",
                GAP: f"{name} lies in a gap between the other rows",
            }
        return f"{where}: {causes[int(applicability.cause[query])]}"

    def nearest(self, x: Floats) -> Ints:
        """The closest distinct setting to each query."""
        place = self._encoding.standardized(x[:, : len(self._is_category)]).clip(-1e6, 1e6)
        return _nearest(place, self._place)

    def _snap(self, features: Floats) -> Floats:
        """Move each number to the nearest value tried, so that only the combination is judged."""
        snapped = features.copy()
        for column, values in self._values.items():
            if len(values) and not self._is_category[column]:
                nearest = values[
                    np.searchsorted((values[1:] + values[:-1]) / 2, snapped[:, column])
                ]
                snapped[:, column] = np.where(np.isnan(snapped[:, column]), np.nan, nearest)
        return snapped

    def _extrapolation(self, features: Floats, snapped: Floats) -> tuple[Floats, Floats]:
        """Hidden extrapolation per query, and (queries, coordinates) of what is to blame for it.

        It is the larger of the distance to the nearest row and the root of the leverage, each
        scaled so that the oddest training rows have 1.
        """
        standardized = self._encoding.standardized
        blame = (standardized(snapped).clip(-1e6, 1e6) - self._place[self.nearest(snapped)]) ** 2
        blame *= self._is_judged
        isolation = np.sqrt(blame.sum(axis=1)) / self._usual_distance
        plain = standardized(features)[:, self._plain].clip(-1e6, 1e6)
        pull = plain @ self._inverse
        leverage = np.sqrt(np.abs((pull * plain).sum(axis=1)) / (self._most_leverage or 1.0))
        by_leverage = leverage > isolation
        blame[by_leverage] = 0
        blame[np.ix_(by_leverage, self._plain)] = (pull**2 / self._inverse.diagonal())[by_leverage]
        return np.maximum(isolation, leverage), blame


def _squared_distances(place: Floats, runs: Floats) -> Floats:
    left, right = (np.einsum("ij,ij->i", rows, rows) for rows in (place, runs))
    return squared_distances(place @ runs.T, left, right)


def _nearest(place: Floats, runs: Floats) -> Ints:
    height = max(BATCH_CELLS // len(runs), 1)
    tops = range(0, max(len(place), 1), height)
    return np.concatenate(
        [_squared_distances(place[t : t + height], runs).argmin(axis=1) for t in tops]
    )


_known: WeakKeyDictionary[Samples, dict[object, ApplicabilityDomain]] = WeakKeyDictionary()


def applicability_of(samples: Samples, model: Model | None = None) -> ApplicabilityDomain:
    """With their `model`, a spectrum is judged only where that model reads it."""
    structured = [
        in_use(model, one) if model and isinstance(one, Spectrum) else one
        for one in samples.structured
    ]
    regions = tuple(one.regions for one in structured if isinstance(one, Spectrum))
    known = _known.setdefault(samples, {})
    if regions not in known:
        known[regions] = ApplicabilityDomain(samples, structured)
    return known[regions]
