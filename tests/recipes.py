"""Random processes with day effects, a cliff and a zone of failure, whose truth is known."""

from dataclasses import replace

import numpy as np
import pandas as pd

from engine.edits.roles import set_role
from engine.planning.goals import Goal
from engine.planning.recipe.values import Recipe
from engine.study.recipe import proposal
from tests.campaigns import planning_of

PER_DAY = 6


class Process:
    """Each factor runs from 0 to 100. Yield rises towards both hazards, which makes them bite."""

    def __init__(self, seed):
        self.random = random = np.random.default_rng(seed)
        self.names = list("ABCDEF")[: random.integers(2, 7)]
        size = len(self.names)
        self._slope, self._side = random.normal(size=(2, size)) * (random.random((2, size)) < 0.8)
        self._slope[0] += np.copysign(0.7, self._slope[0])
        self._bend = random.normal(0, 0.7, (size, size))
        self._cliff, self._hazard = self._slope + random.normal(0, 0.7, (2, size))
        self._noise, self._day = random.uniform(0.05, 0.2), random.uniform(0.05, 0.25)
        self._mishaps = random.choice([0, 0, 0.03])
        u = random.uniform(-1, 1, (4000, size))
        self._scales = [np.std(u @ way) for way in (self._side + 1e-3, self._cliff, self._hazard)]
        self._spread = np.std(self._hill(u))
        self._edges = np.quantile(u @ self._cliff, 0.82), np.quantile(u @ self._hazard, 0.88)
        made = self.run(50 + 50 * u, np.arange(len(u)))
        least, most = made.Yield.quantile(0.35), made.Impurity.quantile(0.7)
        self.goals = {
            "Yield": Goal("max", low=round(least, 1)),
            "Impurity": Goal(high=round(most, 2)),
        }

    def _hill(self, u):
        return u @ self._slope - 0.3 * ((u @ self._bend) ** 2).mean(axis=1)

    def run(self, x, day):
        """A failed run has NaN for both results."""
        random, u, (side, cliff, hazard) = self.random, x / 50 - 1, self._scales
        shifts = self._day * random.normal(size=(2, day.max() + 1))[:, day]
        scatter = shifts + self._noise * random.normal(size=(2, len(x)))
        over = 1 / (1 + np.exp(-8 * (u @ self._cliff - self._edges[0]) / cliff))
        results = {
            "Yield": 60 + 10 * (self._hill(u) / self._spread + scatter[0]),
            "Impurity": 0.5 + 0.1 * (u @ self._side / side + scatter[1]) + 1.5 * over,
        }
        beyond = (u @ self._hazard - self._edges[1]) / hazard + random.normal(0, 0.1, len(x))
        has_failed = (beyond > 0) | (random.random(len(x)) < self._mishaps)
        return pd.DataFrame(results).mask(pd.Series(has_failed), axis=0)

    def table(self, runs):
        strata = np.tile(np.arange(runs), (len(self.names), 1))
        x = (100 * (self.random.permuted(strata, axis=1).T + 0.5) / runs).round()
        day = np.arange(runs) // PER_DAY
        results = self.run(x, day).round(3).astype(object).fillna("failed")
        return pd.DataFrame(x, columns=self.names).assign(Day=day + 1).join(results)

    def true_chance(self, low, high, draws=20_000):
        """Anywhere in the ranges, each run on a day of its own."""
        made = self.run(self.random.uniform(low, high, (draws, len(low))), np.arange(draws))
        is_high_enough = made.Yield >= self.goals["Yield"].low
        return float((is_high_enough & (made.Impurity <= self.goals["Impurity"].high)).mean())


def stated_and_true(seed, choice="best"):
    """The ranges' chance in spec as stated and as it is, and their share of each factor's range."""
    process = Process(seed)
    table = process.table(PER_DAY * (len(process.names) + 2 + 2 * (seed % 3)))
    planning = planning_of(table, process.goals, change=_as_designed)
    ranges = proposal(planning, Recipe(choice)).answer().ranges
    low, high = np.array(list(ranges.ends.values())).T
    return ranges.chance, process.true_chance(low, high), (high - low) / 100


def _as_designed(project):
    project = set_role(project, [project.table.index("Day")], "group")
    factors = [at for at, column in enumerate(project.table.columns) if len(column.name) == 1]
    return replace(set_role(project, factors, "feature"), is_set_up=True)
