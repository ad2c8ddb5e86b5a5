"""Replay campaigns: how much sooner suggestions find the best settings than chance does."""

import math

import numpy as np

import engine
from tests.benchmarks.common import geometric_mean, tables

START, REPEATS = 10, 8
CAMPAIGNS = {
    "crossed_barrel": "max",
    "direct_arylation": "max",
    "p3ht": "max",
    "perovskite": "min",
    "silver_nanoparticles": "min",
}


def _experiments(x, y, goal, is_best, wanted, seed):
    """Rows measured, the random start included."""
    known = list(np.random.default_rng(seed).permutation(len(y))[:START])
    while is_best[known].sum() < wanted:
        rest = np.setdiff1d(np.arange(len(y)), known)
        known.append(
            rest[engine.suggest(engine.fit(x.iloc[known], y[known]), x.iloc[rest], goal)[0]]
        )
    return len(known)


def run(folder):
    suite, gains = tables(folder), []
    for name in [name for name in suite if name in CAMPAIGNS] or suite:
        (x, y), goal = suite[name], CAMPAIGNS.get(name, "max")
        top = math.ceil(0.05 * len(y))
        is_best = np.isin(np.arange(len(y)), np.argsort(y if goal == "min" else -y)[:top])
        wanted = min(math.ceil(top / 2), 10)
        ours = np.mean([_experiments(x, y, goal, is_best, wanted, seed) for seed in range(REPEATS)])
        by_chance = wanted * (len(y) + 1) / (top + 1)
        gains.append(by_chance / ours)
        yield f"{name}: {ours:.0f} experiments, against {by_chance:.0f} at random"
    yield f"Sooner than random choice: {geometric_mean(gains):.1f} times"
