"""How far a real run strays from its setting."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.base import Bools, Floats
from engine.base.phrases import listing, shorten
from engine.domain.conditions import Condition, Joined, Linear, Nonlinear
from engine.domain.region import Region

DRAWS = 32


@dataclass(frozen=True, eq=False)
class Tolerances:
    """Each factor lands anywhere within its tolerance, evenly and independently of the others."""

    region: Region
    widths: Mapping[int, float]  # by position in the region's fields

    @cached_property
    def _shifts(self) -> Floats:
        """A Latin hypercube with its mirror image. Every setting gets the same, so they compare."""
        random, half = np.random.default_rng(0), DRAWS // 2
        sizes = (np.arange(half) + 0.5) / half
        signs = np.resize([1, -1], half)
        shifts = np.column_stack([random.permutation(sizes * signs) for _ in self.widths])
        return np.asarray(np.vstack([shifts, -shifts]) * list(self.widths.values()))

    def strayed(self, x: Floats) -> Floats:
        """(rows × `DRAWS`, fields). An amount left out stays out, and a mixture keeps its sum."""
        columns, planned = list(self.widths), np.repeat(x, DRAWS, axis=0)
        strayed = planned.copy()
        strayed[:, columns] += np.tile(self._shifts, (len(x), 1))
        parts = {int(c) for mixture in self.region.mixtures for c in mixture.columns}
        for column in columns:
            axis, values = self.region.axes[column], planned[:, column]
            stays = axis.is_off(values) | ((values == 0) & (column in parts))
            floor = np.minimum(values, 0) if axis.low >= 0 else -np.inf
            strayed[:, column] = np.where(stays, values, np.maximum(strayed[:, column], floor))
        for mixture in self.region.mixtures:
            was, now = (rows[:, mixture.columns].sum(axis=1) for rows in (planned, strayed))
            strayed[:, mixture.columns] *= (was / np.maximum(now, 1e-300))[:, None]
        return self.region.complete(strayed)

    @cached_property
    def rules(self) -> list[Condition]:
        """The stated rules that a run could stray across. An inferred one is no hazard."""
        return [r.condition for r in self.region.rules if not (r.is_inferred or r.is_definition)]

    def keeps_rules(self, x: Floats, strayed: Floats) -> Bools:
        """Per row of `strayed`, which came of `x`: no rule that it moved in is broken."""
        planned, keeps = np.repeat(x, DRAWS, axis=0), np.ones(len(strayed), bool)
        for rule in self.rules:
            has_moved = (np.abs(strayed - planned)[:, rule.columns] > 0).any(axis=1)
            keeps &= ~has_moved | _holds(rule, planned, strayed)
        return keeps

    def is_clear_of_rules(self, x: Floats) -> Bools:
        """Per setting: however it strays, it crosses no rule."""
        if not self.rules:
            return np.ones(len(x), bool)
        return np.asarray(self.keeps_rules(x, self.strayed(x)).reshape(len(x), DRAWS).all(axis=1))

    @property
    def text(self) -> str:
        """As “Temp ±2 °C and Time ±0.1 h”."""
        fields = self.region.fields
        return listing(
            [
                f"{shorten(fields[c].name, 24)} ±{fields[c].amount(w)}"
                for c, w in self.widths.items()
            ]
        )


def _holds(condition: Condition, planned: Floats, strayed: Floats) -> Bools:
    """Only an inequality can be strayed across: an equation says what to set."""
    if isinstance(condition, Joined):
        parts = [_holds(part, planned, strayed) for part in condition.parts]
        return np.asarray((np.all if condition.needs_all else np.any)(parts, axis=0))
    is_edge = isinstance(condition, Linear | Nonlinear) and condition.relation not in ("=", "!=")
    return condition.holds(strayed) if is_edge else condition.holds(planned, is_lenient=True)
