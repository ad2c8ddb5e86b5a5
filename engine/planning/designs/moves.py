"""The settings that coordinate exchange may put in the place of one run."""

from collections.abc import Container, Iterator
from dataclasses import dataclass
from itertools import permutations

import numpy as np

from engine.base import Bools, Floats
from engine.domain.axis import FactorAxis
from engine.domain.conditions import Linear
from engine.domain.region import Region
from engine.planning.designs.coding import decoded, tied, varying
from engine.planning.designs.polynomial import DesignModel

JUMPS = 30
MOST_REMEMBERED = 4_000_000  # numbers


@dataclass(frozen=True, eq=False)
class Neighbours:
    """The settings one move from a run. Each move has the same place, whatever the run."""

    x: Floats
    terms: Floats
    is_allowed: Bools
    is_easy: Bools  # allowed, and with the hard factors as they were


class Moves:
    """One factor goes to another level. In a sum that a rule limits, another part may make up the
    rest. Or the factors that rules tie together jump at once to some allowed setting.
    """

    def __init__(
        self, model: DesignModel, hard: tuple[int, ...], free_levels: int, tied_levels: int
    ) -> None:
        self._model, self._hard, region = model, list(hard), model.region
        self._rules = Region(region.fields, {}, region.rules, region.limits)
        ruled = tied(region)
        levels = {
            column: _levels(region.axes[column], tied_levels if column in ruled else free_levels)
            for column in varying(region)
        }
        changes = [{column: value} for column in levels for value in levels[column]]
        self._sums: list[tuple[slice, Linear, int]] = []  # moves, their rule, and the part to give
        for rule, moved, giving in _exchanges(region, levels):
            moves = slice(len(changes), len(changes) + len(levels[moved]))
            self._sums.append((moves, rule, giving))
            changes += [{moved: value} for value in levels[moved]]
        changes += _jumps(model.pool, [column for column in ruled if column not in hard])
        self._values = np.zeros((len(changes), len(region.fields)))
        self._is_changed = np.zeros(self._values.shape, bool)
        for move, change in enumerate(changes):
            self._values[move, list(change)] = list(change.values())
            self._is_changed[move, list(change)] = True
        self._known: dict[bytes, Neighbours] = {}
        self.built = 0  # sets of neighbours that were worked out and not just remembered

    def __len__(self) -> int:
        return len(self._values)

    def around(self, run: Floats) -> Neighbours:
        if (key := run.tobytes()) not in self._known:
            if len(self._known) * len(self) * len(self._model) > MOST_REMEMBERED:
                del self._known[next(iter(self._known))]
            self._known[key] = self._neighbours(run)
            self.built += 1
        return self._known[key]

    def _neighbours(self, run: Floats) -> Neighbours:
        region, x = self._model.region, np.where(self._is_changed, self._values, run)
        giving = set()
        for moves, rule, column in self._sums:
            weight = rule.weights[rule.terms.index(column)]
            x[moves, column] += (rule.bound - rule.total(x[moves])) / weight
            giving.add(column)
        for column in giving:
            x[:, column] = region.axes[column].snap(x[:, column], rounds=False)
        x = region.complete(x)
        is_allowed = self._rules.allows(x)
        is_easy = is_allowed & is_alike(x[:, self._hard], run[self._hard]).all(axis=1)
        return Neighbours(x, self._model.matrix(x), is_allowed, is_easy)


def _exchanges(region: Region, columns: Container[int]) -> Iterator[tuple[Linear, int, int]]:
    """Each linear rule with each two of these columns in it: one to move, and one to give way."""
    for rule in region.rules:
        if isinstance(condition := rule.condition, Linear):
            for moved, giving in permutations([c for c in condition.terms if c in columns], 2):
                yield condition, moved, giving


def _jumps(pool: Floats, columns: list[int]) -> list[dict[int, float]]:
    """The values of these columns in a few allowed settings."""
    if not columns:
        return []
    landings = np.random.default_rng(0).permutation(pool)[:JUMPS]
    return [{column: row[column] for column in columns} for row in landings]


def is_alike(a: Floats, b: Floats) -> Bools:
    return np.asarray((a == b) | (np.isnan(a) & np.isnan(b)))


def _levels(axis: FactorAxis, count: int) -> Floats:
    is_few = axis.codes or len(axis.grid) <= count
    values = axis.grid if is_few else decoded(axis, np.linspace(-1, 1, count))
    return np.unique(values if axis.off is None else np.append(values, axis.off))
