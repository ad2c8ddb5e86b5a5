"""Campaigns that differ in their first column, in FOLDER/related: what each lends to the next."""

import numpy as np
import pandas as pd

import engine
from tests.benchmarks.common import geometric_mean, rmse

EARLIER, SIZES, SEEDS = 80, (6, 12, 24), 4


def _pairs(folder):
    for path in sorted((folder / "related").glob("*.csv")):
        frame = pd.read_csv(path)
        campaigns = [rows.iloc[:, 1:] for _, rows in frame.groupby(frame.columns[0])]
        yield from zip(campaigns, [*campaigns[1:], campaigns[0]], strict=True)


def _shuffled(frame, seed):
    """The result is the last column."""
    frame = frame.sample(frac=1, random_state=seed)
    return frame.iloc[:, :-1], frame.iloc[:, -1].to_numpy()


def _trial(old, new, size, seed):
    """The squared errors with borrowing, alone and as stated; and the intervals' coverage."""
    (x0, y0), (x, y) = _shuffled(old, seed), _shuffled(new, SEEDS + seed)
    found = engine.validate(x[:size], y[:size], related=[(x0[:EARLIER], y0[:EARLIER])])
    alone, later, measured = engine.fit(x[:size], y[:size]), x[size:], y[size:]
    low, high = found.interval(later)
    misses = [rmse(model.predict(later), measured) ** 2 for model in (found.model, alone)]
    return *misses, found.rmse**2, np.mean((low <= measured) & (measured <= high))


def run(folder):
    pairs = list(_pairs(folder))
    for size in SIZES if pairs else ():
        trials = [[_trial(*pair, size, seed) for seed in range(SEEDS)] for pair in pairs]
        true, alone, stated, covered = np.mean(trials, axis=1).T
        ratios = np.sqrt(true / alone)
        yield (
            f"{len(pairs)} pairs, {size} runs: error over that alone {geometric_mean(ratios):.2f} "
            f"(worst {ratios.max():.2f}), stated over true error "
            f"{geometric_mean(np.sqrt(stated / true)):.2f}, "
            f"90% intervals cover {covered.mean():.1%}"
        )
