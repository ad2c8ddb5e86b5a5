"""Operating ranges on simulated processes: the stated chance in spec against the true one."""

from dataclasses import replace

import numpy as np
import pandas as pd

from engine.edits.campaign import add_rule, described_campaign
from engine.edits.roles import set_role
from engine.planning.goals import Goal
from engine.planning.recipe.values import Recipe
from engine.study.recipe import proposal
from engine.study.region import region_of
from tests.benchmarks.processes import PROCESSES
from tests.campaigns import planning_of
from tests.recipes import PER_DAY, stated_and_true

SEEDS = range(1000, 1040)  # none of these had a say in the method
RUNS, DRAWS = 54, 20_000


class _Plant:
    """One of the mechanistic processes, with days, a cliff in its limited result, and failures."""

    def __init__(self, process, seed):
        self.process, self.random = process, np.random.default_rng(seed)
        self.region = region_of(described_campaign(process.factors, process.rules, ["y"]))
        everywhere = self.settings(3000)
        aim, limited = process.results(everywhere)
        self._cliff = np.quantile(limited, 0.85)
        self._hazards = everywhere.iloc[:, 3:5].quantile(0.7)
        least = float(np.quantile(aim[limited <= process.limit], 0.4))
        self.goals = {"Aim": Goal("max", low=least), "Limited": Goal(high=process.limit)}

    def settings(self, count):
        x = self.region.sample(count, self.random)
        return pd.DataFrame(
            {
                field.name: np.take(field.levels, values.astype(int)) if field.levels else values
                for field, values in zip(self.region.fields, x.T, strict=True)
            }
        )

    def run(self, settings, day):
        aim, limited = self.process.results(settings)
        shifts = self.random.normal(size=(2, day.max() + 1))[:, day]
        scatter = (shifts + self.random.normal(size=shifts.shape)).T * self.process.noise
        limited = limited * np.where(limited > self._cliff, 4, 1) * np.exp(scatter[:, 1])
        has_failed = (settings.iloc[:, 3:5] > self._hazards).all(axis=1)
        return pd.DataFrame({"Aim": aim + scatter[:, 0], "Limited": limited}).mask(
            has_failed, axis=0
        )

    def _as_designed(self, project):
        project = set_role(project, range(len(self.region.fields)), "feature")
        project = set_role(project, [project.table.index("Day")], "group")
        for rule in self.process.rules:
            project = add_rule(project, rule)
        return replace(project, is_set_up=True)

    def stated_and_true(self, choice):
        settings, day = self.settings(RUNS), np.arange(RUNS) // PER_DAY
        results = self.run(settings, day).round(4).astype(object).fillna("failed")
        table = settings.assign(Day=day + 1).join(results)
        found = proposal(planning_of(table, self.goals, change=self._as_designed), Recipe(choice))
        found, within = found.answer(), {}
        for column, field in enumerate(found.campaign.region.fields):
            ends = found.ranges.ends.get(column, found.x[[column, column]])
            values = self.random.uniform(*ends, DRAWS)
            within[field.name] = field.label(ends[0]) if field.levels else values
        within = pd.DataFrame(within)
        for balance in found.ranges.balances:
            within.iloc[:, balance] += 100 - within.iloc[:, :3].sum(axis=1)
        made = self.run(within, np.arange(DRAWS))
        is_met = (made.Aim >= self.goals["Aim"].low) & (made.Limited <= self.process.limit)
        return found.ranges.chance, is_met.mean()


def _summary(name, pairs):
    stated, true = np.array(pairs).T
    gaps = 100 * (true - stated)
    return (
        f"{name}, {len(pairs)} tables: stated {stated.mean():.1%}, true {true.mean():.1%}; the gap "
        f"is {np.abs(gaps).mean():.1f} points in size, from {gaps.min():.0f} to {gaps.max():+.0f}"
    )


def run(_folder):
    for choice in ("best", "robust"):
        plants = [_Plant(process, seed) for process in PROCESSES.values() for seed in range(3)]
        yield _summary(f"Mechanistic, {choice}", [one.stated_and_true(choice) for one in plants])
        yield _summary(f"Random, {choice}", [stated_and_true(seed, choice)[:2] for seed in SEEDS])
