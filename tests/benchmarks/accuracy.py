"""Test error over that of each peer, at 30, 100 and 300 training rows."""

import numpy as np

import engine
from tests.benchmarks import peers
from tests.benchmarks.common import geometric_mean, rmse, split, tables

SPLITS = {30: 8, 100: 4, 300: 2}
RIVALS = (peers.process, peers.careful_grid, peers.trees)


def _error(fit, table, size):
    parts = (split(table, size, seed) for seed in range(SPLITS[size]))
    return np.sqrt(np.mean([rmse(fit(x, y).predict(new), true) ** 2 for x, y, new, true in parts]))


def run(folder):
    cells = {
        f"{name} at {size} rows": [_error(fit, table, size) for fit in (engine.fit, *RIVALS)]
        for name, table in tables(folder).items()
        for size in SPLITS
        if size <= 0.85 * len(table[1])
    }
    for place, rival in enumerate(RIVALS, 1):
        ratio = geometric_mean(errors[0] / errors[place] for errors in cells.values())
        yield f"RMSE over {peers.NAMES[rival]}: {ratio:.3f} ({len(cells)} cells)"
    worst = max((errors[0] / min(errors[1:]), cell) for cell, errors in cells.items())
    yield f"Worst cell over its best peer: {worst[0]:.2f} ({worst[1]})"
