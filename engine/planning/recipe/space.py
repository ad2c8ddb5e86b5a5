"""The settings that lie within a box of operating ranges around one setpoint.

A box is (2, ranged factors): the low ends, then the high ends.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import product

import numpy as np

from engine.base import Bools, Floats
from engine.domain.axis import FactorAxis
from engine.planning.campaign import Campaign
from engine.planning.designs.coding import tied

MOST_RULED = 12  # factors in rules that get a range, since every corner of theirs is checked
EVERY_CORNER_UP_TO = 6  # factors; of more, the models are asked only about the likely worst


def can_range(axis: FactorAxis, value: float) -> bool:
    """Levels, listed numbers and an ingredient that is left out have no range."""
    is_fixed = bool(axis.codes or axis.listed) or axis.low == axis.high
    return not (is_fixed or np.isnan(value) or axis.is_off(np.array([value]))[0])


class OperatingSpace:
    """In each equation, such as a mixture's total, one factor is the balance: it takes the rest."""

    def __init__(
        self, campaign: Campaign, setpoint: Floats, varying: Sequence[int], draws: int
    ) -> None:
        """The conditions in `varying` are drawn from their measured values, as on any day."""
        self.campaign, self.region, self.setpoint = campaign, campaign.region, setpoint
        self._varying, self._draws = list(varying), draws
        axes = {} if self.region.obstacle else self.region.axes
        free = [column for column, axis in axes.items() if can_range(axis, setpoint[column])]
        for mixture in self.region.mixtures:
            free = [c for c in free if c not in mixture.columns or setpoint[c] > 0]
        self.balances = self._balances(free)
        free = [column for column in free if column not in self.balances]
        ruled = [column for column in tied(self.region) if column in free]
        self.columns = [column for column in free if column not in ruled[MOST_RULED:]]
        self._rule_corners = self._corners_of(ruled[:MOST_RULED])
        self.centre = setpoint[self.columns]

    def _balances(self, free: list[int]) -> list[int]:
        """The largest part, as in a batch record's “to 100%”."""
        balances: list[int] = []
        for rule in self.region.rules:
            parts = [c for c in rule.columns if c in free and c not in balances]
            if rule.is_equation and parts:
                balances.append(max(parts, key=lambda column: abs(self.setpoint[column])))
        return balances

    def _corners_of(self, columns: list[int]) -> Floats:
        """(corners, ranged factors): 0 at a low end and 1 at a high one. Others are midway."""
        corners = np.full((2 ** len(columns), len(self.columns)), 0.5)
        places = [self.columns.index(column) for column in columns]
        corners[:, places] = list(product((0, 1), repeat=len(columns)))
        return corners

    def tried(self, column: int) -> tuple[float, float]:
        """The part of a factor's range in which runs have given results."""
        axis, values = self.region.axes[column], self.campaign.runs.measured[:, column]
        values = values[~axis.is_off(values) & ~np.isnan(values)]
        low, high = values.min(initial=np.inf), values.max(initial=-np.inf)
        return float(max(low, axis.low)), float(min(high, axis.high))

    def settings(self, box: Floats, places: Floats) -> Floats:
        """At places in the box: (points, ranged factors), each from 0 to 1."""
        return self.at(box[0] * (1 - places) + box[1] * places)

    def at(self, values: Floats) -> Floats:
        """From (points, ranged factors) to whole settings."""
        x = np.tile(self.setpoint, (len(values), 1))
        x[:, self.columns] = values
        x[:, self.campaign.features :] = np.nan  # the setpoint's baseline holds only there
        if not self.balances:
            return self.region.complete(x)
        return self.region.moved(x, [c for c in self.region.axes if c not in self.balances])

    @cached_property
    def _inner(self) -> Floats:
        """A Latin hypercube with its mirror image. Every box gets the same, so they compare."""
        half, random = self._draws // 2, np.random.default_rng(0)
        strata = np.tile((np.arange(half) + 0.5) / half, (len(self.columns), 1))
        places = random.permuted(strata, axis=1).T
        return np.vstack([places, 1 - places])

    def inside(self, box: Floats) -> Floats:
        """Settings spread evenly through the box, each under the conditions of some past run."""
        x = self.settings(box, self._inner)
        if not self._varying:
            return x
        measured = self.campaign.runs.measured
        days = np.resize(np.random.default_rng(0).permutation(len(measured)), len(x))
        x[:, self._varying] = measured[days][:, self._varying]
        return self.region.complete(x)

    def corners(self, box: Floats) -> Floats:
        """Every one, or of many factors, those where a limited result is highest or lowest."""
        if len(self.columns) <= EVERY_CORNER_UP_TO:
            return self.settings(box, self._corners_of(self.columns))
        steps = np.eye(len(self.columns)) / 2
        faces = self.settings(box, np.vstack([0.5 + steps, 0.5 - steps]))
        readings = [one.score_at(faces) for one in self.campaign.limited]
        readings.append(self.campaign.chance_of_success(faces))
        high, low = np.split(np.array(readings), 2, axis=1)
        return self.settings(box, np.vstack([high > low, high <= low]).astype(float))

    def extent(self, box: Floats) -> Floats:
        """(2, fields): the least and the most of every column, the balances included."""
        x = self.settings(box, self._rule_corners)
        extent = np.array([x.min(axis=0), x.max(axis=0)])
        extent[:, self.columns] = box
        return extent

    def keeps_rules(self, box: Floats) -> bool:
        """Whether all of the box does. A balance also has to stay within its own range."""
        x = self.settings(box, np.vstack([self._rule_corners, self._inner]))
        tests = [self.campaign.permits(x), *(rule.condition.holds(x) for rule in self.region.rules)]
        if not np.all(tests):
            return False
        bounded = {column: self.region.axes[column] for column in self.balances}
        for column, axis in (bounded | dict(self.region.limits)).items():
            own = self.setpoint[column]
            loose = FactorAxis(min(axis.low, own), max(axis.high, own), off=axis.off)
            if not (axis.codes or loose.holds(x[:, column]).all()):
                return False
        return True

    def holds(self, box: Floats, x: Floats) -> Bools:
        """Which of these runs were made within the box. What has no range has to match."""
        factors = list(self.region.axes or range(self.campaign.features))
        low, high = self.extent(box)[:, factors]
        values, slack = x[:, factors], 1e-9 * np.fmax(np.abs(low), np.abs(high))
        is_within = (values >= low - slack) & (values <= high + slack)
        return np.asarray((is_within | (np.isnan(values) & np.isnan(low))).all(axis=1))
