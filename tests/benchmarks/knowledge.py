"""A stated rise or fall, on the tables in FOLDER/uci: its gain, its cost and how well it holds."""

import time

import numpy as np

import engine
from tests.benchmarks.common import geometric_mean, rmse
from tests.monotone import worst_drop

STATED = {
    "concrete": {"rises": [0, 7]},  # cement and age
    "autompg": {"falls": [3]},  # weight
    "yacht": {"rises": [5]},  # Froude number
}
SIZES, SPLITS = (15, 30, 60), 6


def _trial(table, size, seed, stated):
    """The error and CPU time over those with no statement, stated over true error, and coverage."""
    table = np.random.default_rng([size, seed]).permutation(table)[: size + 300]
    (x, new), (y, measured) = np.split(table[:, :-1], [size]), np.split(table[:, -1], [size])
    errors, times = [], []
    for told in ({}, stated):
        start = time.process_time()
        found = engine.validate(x, y, folds=5, **told)
        times.append(time.process_time() - start)
        errors.append(rmse(found.model.predict(new), measured))
    low, high = found.interval(new)
    is_warned = any(one.code == "direction-contradicted" for one in found.findings())
    covered = np.mean((low <= measured) & (measured <= high))
    ratios = (errors[1] / errors[0], times[1] / times[0], found.rmse / errors[1])
    return *ratios, covered, worst_drop(found.model.core), is_warned


def _wavy(factors, seed):
    """It rises with the first factor, steeply and then not at all, and the others bend it."""
    random = np.random.default_rng(seed)
    x = random.random((12 + 6 * factors, factors))
    others = np.sin(3 * x[:, 1:]).sum(axis=1)
    y = np.tanh(6 * x[:, 0]) * (2 + others / factors) + others + random.normal(0, 0.15, len(x))
    return engine.fit(x, y, rises=0).core


def run(folder):
    for name, stated in STATED.items():
        table = np.loadtxt(folder / "uci" / f"{name}.csv", delimiter=",")
        for size in SIZES:
            trials = [_trial(table, size, seed, stated) for seed in range(SPLITS)]
            *ratios, covered, drops, warned = np.transpose(trials)
            error, cost, honesty = map(geometric_mean, ratios)
            yield (
                f"{name}, {size} rows: error {error:.3f}, time {cost:.1f}, stated over true "
                f"{honesty:.2f}, cover {covered.mean():.0%}, worst drop {drops.max():.2%} of an "
                f"SD, warned {warned.sum():.0f} of {SPLITS}"
            )
    for factors in (1, 2, 4, 8):
        models = [_wavy(factors, seed) for seed in range(4)]
        inside, beyond = (max(worst_drop(one, reach) for one in models) for reach in (0, 2))
        yield f"{factors} factors: worst drop {inside:.2%} of an SD, and {beyond:.2%} far beyond"
