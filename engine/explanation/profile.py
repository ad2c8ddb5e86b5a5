"""The model along one column, through a chosen row."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.base import Bools, Floats, Progress, silent
from engine.dataset import Dataset
from engine.dataset.relations import MixtureConstraint, decades_from, mixtures
from engine.domain.conditions import Condition, Linear
from engine.domain.dependence import Applies, Dependence
from engine.domain.region import Region, dependent_columns
from engine.explanation.alignment import in_order_of
from engine.explanation.digits import Digits
from engine.explanation.guessed_estimate import GuessedBaseline, widened
from engine.explanation.importance import quick_ranking
from engine.numerics import calibration
from engine.numerics.inputs.structures import FEW_LEVELS
from engine.numerics.model import Model
from engine.validation.nested import Validation

OVERSHOOT = 0.25  # of a column's range, on each side
NOMINAL_QUANTILE, NOMINAL_INVERSE_TEMPERATURE = 1.645, 4.0  # until validation has calibrated them
MOST_LEVELS = 40
PredictionBand = tuple[Floats, Floats, Floats]


@dataclass(frozen=True, eq=False)
class Slice:
    """For classes, `value` holds the chance of the `shown` class and there is no band."""

    column: int
    anchor: Floats
    grid: Floats
    value: Floats
    low: Floats | None
    high: Floats | None
    measured: tuple[float, float]  # the column's range
    closeness: Floats  # of each training row to the line, 0 to 1
    shown: int
    is_log: bool
    x: Floats  # the settings along the line
    is_forbidden: Bools  # by a rule
    at_anchor: tuple[float, float, float]  # the value, low and high
    is_doubted: Bools  # per training row
    places: Floats  # of each training row along the column, with a mixture in the anchor's order
    is_for_new_group: bool  # so its band allows for a shift that is not known


def _is_axis(data: Dataset, column: int) -> bool:
    """Structures that were each run about once make no axis to draw along."""
    tried = len(np.unique(data.samples.x[:, column])) if data.fields[column].notation else 0
    return tried <= min(FEW_LEVELS, max(data.samples.distinct / 2, 12))


@dataclass(frozen=True, eq=False)
class ProfileMetadata:
    """Worked out once for a table, so that plots keep their order while a slider moves."""

    mixtures: list[MixtureConstraint]
    ranking: list[int]  # the columns that can be set, most telling first; there may be none
    typical_row: int  # the most complete row nearest the middle of the data
    nearest_sigma: float
    doses: set[int]  # columns above zero that spread over decades

    @classmethod
    def of(cls, data: Dataset, model: Model) -> "ProfileMetadata":
        samples, order = data.samples, quick_ranking(model).tolist()
        is_blank = np.isnan(np.fmax.reduce(samples.x))
        order = [column for column in order if not is_blank[column] and _is_axis(data, column)]
        place = model.spec.encoding.standardized(samples.features)
        oddness = [np.einsum("ij,ij->i", place, place), np.isnan(samples.x).sum(axis=1)]
        settable = [column for column in order if not data.fields[column].is_computed] or order
        if samples.baseline and not (data.fields[-1].is_computed or is_blank[-1]):
            settable.append(len(data.fields) - 1)
        found = mixtures(samples)
        free = set(settable).difference(*(mixture.columns.tolist() for mixture in found))
        doses = {
            c
            for c in free
            if not data.fields[c].levels
            and 0 < decades_from(samples.x[:, c]) <= np.fmin.reduce(samples.x[:, c])
        }
        return cls(found, settable, int(np.lexsort(oddness)[0]), model.nearest_sigma, doses)


@dataclass(frozen=True, eq=False)
class Profiler:
    """Moves one value of a row while keeping mixtures on their sum and formulas true.

    With a `region` it follows the project's rules, and otherwise only the mixtures in the data.
    """

    data: Dataset
    model: Model
    metadata: ProfileMetadata
    validation: Validation | None = None
    region: Region | None = None
    locked: tuple[int, ...] = ()  # mixture parts that keep their amounts, the oldest lock first

    @property
    def typical(self) -> Floats:
        return np.array(self.data.samples.x[self.metadata.typical_row])

    @property
    def mixtures(self) -> list[MixtureConstraint]:
        return self.region.mixtures if self.region else self.metadata.mixtures

    def mixture_of(self, column: int) -> MixtureConstraint | None:
        return next((mixture for mixture in self.mixtures if column in mixture.columns), None)

    @cached_property
    def settable(self) -> list[int]:
        """The metadata's ranking, without the columns that follow others, or a curve's axis."""
        rules = self.region.rules if self.region else ()
        following = dependent_columns(rules)
        fields = self.region.fields if self.region else ()
        following |= {column for column, field in enumerate(fields) if field.is_axis}
        return [c for c in self.metadata.ranking if c not in following] or self.metadata.ranking

    @cached_property
    def _followers(self) -> Region | None:
        """The rules that tie one column to another. One that only forbids must move nothing."""
        if self.region is None:
            return None
        sums = [set(mixture.columns.tolist()) for mixture in self.mixtures]

        def ties(condition: Condition) -> bool:
            if isinstance(condition, Linear):
                return condition.relation == "=" and set(condition.terms) not in sums
            return isinstance(condition, Dependence | Applies)

        return replace(self.region, rules=tuple(r for r in self.region.rules if ties(r.condition)))

    def vary(self, anchor: Floats, columns: list[int], values: Floats) -> Floats:
        """Copies of the anchor with `values`, (rows, columns), put in."""
        x = np.tile(anchor, (len(values), 1))
        x[:, columns] = values
        held = [*self.locks_beside(columns), *columns]
        for mixture in self.mixtures:
            if np.isin(columns, mixture.columns).any():
                x = mixture.keep_sum(x, held)
        if self.data.fields[columns[0]].is_computed:
            return x
        return self._followers.moved(x, held) if self._followers else self.data.complete(x)

    def locks_beside(self, columns: Sequence[int]) -> list[int]:
        """The locks that hold while these columns move. If no part is free, the oldest yields."""
        locks = [column for column in self.locked if column not in columns]
        for parts in (set(mixture.columns.tolist()) for mixture in self.mixtures):
            if parts <= {*locks, *columns} and parts.intersection(locks):
                locks.remove(next(column for column in locks if column in parts))
        return locks

    def room_for(self, column: int, anchor: Floats) -> float:
        """The most that a mixture's part can be, beside the locked ones."""
        if (mixture := self.mixture_of(column)) is None:
            return np.inf
        locks = np.intersect1d(self.locks_beside([column]), mixture.columns).astype(int)
        return max(mixture.total - float(np.nansum(anchor[locks])), 0.0)

    def locking(self, anchor: Floats, column: int, value: float) -> "Profiler":
        """A part that is typed in stays as typed. Older locks yield if they leave it no room."""
        if (mixture := self.mixture_of(column)) is None:
            return self
        found = replace(self, locked=(*self.locks_beside([column]), column))
        for old in [c for c in found.locked[:-1] if c in mixture.columns]:
            if value > found.room_for(column, anchor) + 1e-9 * mixture.total:
                found = replace(found, locked=tuple(c for c in found.locked if c != old))
        return found

    def forbids(self, anchor: Floats, x: Floats) -> Bools:
        """Which rows break a rule. A rule on columns that they share with the anchor marks none."""
        broken = np.zeros(len(x), bool)
        for rule in self.region.rules if self.region else ():
            if (x[:, rule.columns] != anchor[list(rule.columns)]).any():
                broken |= ~rule.condition.holds(x, is_lenient=True)
        return broken

    def broken_rules(self, anchor: Floats) -> list[str]:
        rules = self.region.rules if self.region else ()
        return [
            rule.text
            for rule in rules
            if not rule.condition.holds(anchor[None], is_lenient=True)[0]
        ]

    def moved(self, anchor: Floats, values: dict[int, float], snap: bool) -> Floats:
        """With `snap`, values from a pointer are rounded to a level, or to sensible digits."""
        wanted = [
            min(self._snapped(column, value) if snap else value, self.room_for(column, anchor))
            for column, value in values.items()
        ]
        if (
            len(values) == 2
            and (mixture := self.mixture_of(min(values)))
            and max(values) in mixture.columns
        ):
            wanted[1] = min(wanted[1], mixture.total - wanted[0])
        return np.array(self.vary(anchor, list(values), np.array([wanted]))[0])

    def _snapped(self, column: int, value: float) -> float:
        if levels := self.data.fields[column].levels:
            return float(np.clip(round(value), 0, len(levels) - 1))
        known = self.data.samples.x[:, column]
        if decades_from(known):
            return float(f"{value:.3g}")
        span = np.nan_to_num(np.fmax.reduce(known) - np.fmin.reduce(known)) or 1.0
        return round(value, 2 - int(np.floor(np.log10(span))))

    def is_dose(self, column: int, anchor: Floats) -> bool:
        """Whether the column is drawn on a log scale."""
        return column in self.metadata.doses and not anchor[column] <= 0

    def _lent_values(self, column: int) -> Floats:
        """What the rows that it may borrow from have in this column."""
        sources = [source.samples.x for source in self.data.samples.related]
        return np.concatenate([[], *(x[:, column] for x in sources if column < x.shape[1])])

    def grid(self, column: int, anchor: Floats, points: int, overshoot: float) -> Floats:
        values = self.data.samples.x[:, column]
        if names := self.data.fields[column].levels:
            lent = self._lent_values(column)
            values = np.append(values, lent[lent < len(names)])
            levels, count = np.unique(values[~np.isnan(values)], return_counts=True)
            return np.sort(levels[np.argsort(-count, kind="stable")[:MOST_LEVELS]])
        least, most = np.fmin.reduce(values), np.fmax.reduce(values)
        if self.region and (axis := self.region.axes.get(column)):  # its range may reach further
            if axis.low > 0 or not self.is_dose(column, anchor):
                least = min(least, axis.low)
            most = max(most, axis.high)
        if self.is_dose(column, anchor):
            wider = (most / least) ** (overshoot / 2)
            return np.geomspace(
                np.fmin(least / wider, anchor[column]),
                np.fmax(most * wider, anchor[column]),
                points,
            )
        margin = overshoot * (most - least or abs(most) or 1.0)
        low, high = np.fmin(least - margin, anchor[column]), np.fmax(most + margin, anchor[column])
        if self.mixture_of(column):
            high = min(high, self.room_for(column, anchor))
            low = min(max(low, 0), high)
        return np.linspace(np.nan_to_num(low), np.nan_to_num(high), points)

    def slices(
        self, anchor: Floats, columns: Sequence[int], points: int, overshoot: float = OVERSHOOT
    ) -> list[Slice]:
        """For classes, of the class predicted at the anchor, or of the rarer of two."""
        grids = [self.grid(column, anchor, points, overshoot) for column in columns]
        lines = [self.vary(anchor, [c], g[:, None]) for c, g in zip(columns, grids, strict=True)]
        shown = self.shown_class(anchor)
        value, low, high = self.bands_along(lines, anchor, shown)
        has_band, found = self.data.samples.outcome.is_numeric, []
        rows = in_order_of(self.data, self.data.samples.x, anchor)
        for index, (column, closeness) in enumerate(self._closeness(anchor, columns)):
            values = rows[:, column]
            found.append(
                Slice(
                    column,
                    anchor,
                    grid=grids[index],
                    value=value[index],
                    low=low[index] if has_band else None,
                    high=high[index] if has_band else None,
                    measured=(float(np.fmin.reduce(values)), float(np.fmax.reduce(values))),
                    closeness=closeness,
                    shown=shown,
                    is_log=self.is_dose(column, anchor),
                    x=lines[index],
                    is_forbidden=self.forbids(anchor, lines[index]),
                    at_anchor=(value[-1][0], low[-1][0], high[-1][0]),
                    is_doubted=self.model.is_doubted,
                    places=values,
                    is_for_new_group=self.model.settings.groups is not None,
                )
            )
        return found

    def shown_class(self, anchor: Floats) -> int:
        samples = self.data.samples
        if samples.classes == 2:
            return int(samples.y.mean() <= 0.5)
        return int(self.model.predict(anchor[None])[0]) if not samples.outcome.is_numeric else 0

    @cached_property
    def _quantile(self) -> float:
        return self.validation.quantile() if self.validation else NOMINAL_QUANTILE

    @property
    def digits(self) -> Digits:
        return Digits.of(self.model, self.validation)

    def bands_along(self, lines: list[Floats], anchor: Floats, shown: int) -> list[list[Floats]]:
        """Value, low and high: each for every line, and last for the anchor, as Why gives it."""
        x, ends = np.vstack([*lines, anchor]), np.cumsum([len(line) for line in lines])
        guess_variance = np.zeros(len(x))
        guess_variance[-1:] = GuessedBaseline(self.data, self.model, anchor[None]).variance
        return [
            np.split(part, ends) for part in self.bands(x, shown, added_variance=guess_variance)
        ]

    def bands(
        self,
        x: Floats,
        shown: int,
        progress: Progress = silent,
        added_variance: Floats | float = 0.0,
    ) -> PredictionBand:
        """The prediction and the ends of its interval; for classes, of the chance of `shown`."""
        posterior = widened(self.model.posterior(x, progress), added_variance)
        if not self.data.samples.outcome.is_numeric:
            inverse_temperature = (
                self.validation.inverse_temperature
                if self.validation
                else NOMINAL_INVERSE_TEMPERATURE
            )
            chance = calibration.probabilities(posterior.mean, inverse_temperature)[:, shown]
            bernoulli_sd = np.sqrt(chance * (1 - chance))
            return chance, chance - bernoulli_sd, chance + bernoulli_sd
        mean, reach = posterior.mean[:, 0], self._quantile * posterior.predictive_sd
        back = self.model.target.back
        return back(mean), back(mean - reach), back(mean + reach)

    def _closeness(self, anchor: Floats, columns: Sequence[int]) -> list[tuple[int, Floats]]:
        """How alike each row is to the anchor in every column but the one that moves."""
        spec = self.model.spec
        squared = (self.model.places - self.model.place(anchor[None])) ** 2
        distance = np.sqrt(
            squared @ (spec.members[0].kernel.smooth.owner[:, None] != np.array(columns))
        )
        near, usual = np.quantile(distance, [min(0.25, 12 / len(distance)), 0.5], axis=0)
        closeness = np.exp(-((distance / np.maximum(near, 0.3 * usual + 1e-9)) ** 2) / 2)
        return list(zip(columns, closeness[spec.settings.of_row].T, strict=True))
