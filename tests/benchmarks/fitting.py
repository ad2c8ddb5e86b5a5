"""Time to a tuned model, as a ratio to a peer or to one Cholesky in the same run."""

import multiprocessing
import threading
import time
from functools import partial

import numpy as np
import psutil
from scipy.linalg import cholesky

import engine
from tests.benchmarks import peers
from tests.benchmarks.common import clock, rmse, smooth_table, spectra, split, tables

LARGE = 10_000


def _race(label, ours, peer, parts):
    x, y, new, true = parts
    (own, model), (theirs, rival) = clock(lambda: ours(x, y)), clock(lambda: peer(x, y))
    error = rmse(model.predict(new), true) / rmse(rival.predict(new), true)
    return (
        f"{label}: {own:.2f} s, {theirs / own:.1f} × faster than {peers.NAMES[peer]}, "
        f"with {error:.2f} × its error"
    )


def _alone(job, x, y):
    """Seconds and peak gigabytes, in a process that has done nothing else."""
    peak, process = [0], psutil.Process()

    def watch():
        while True:
            peak[0] = max(peak[0], process.memory_info().rss)
            time.sleep(0.02)

    threading.Thread(target=watch, daemon=True).start()
    return clock(lambda: getattr(engine, job)(x, y) and None, patience=8)[0], peak[0] / 1e9


def _cholesky_seconds():
    times = []
    for _ in range(2):
        matrix = np.ones((LARGE, LARGE), order="F")
        matrix.flat[:: LARGE + 1] = 2
        start = time.perf_counter()
        cholesky(matrix, overwrite_a=True, check_finite=False, lower=True)
        times.append(time.perf_counter() - start)
    return min(times)


def run(folder):
    name, table = max(tables(folder, np.inf).items(), key=lambda item: len(item[1][1]))
    if len(table[1]) < LARGE:
        name, table = "a generated table", smooth_table(LARGE + 1000)
    yield f"On {name}"
    yield _race("500 rows", engine.fit, peers.process, split(table, 500, 0))
    yield _race("1,500 rows", engine.fit, peers.process, split(table, 1500, 0))
    yield _race(
        "Textbook, 500 rows",
        partial(engine.fit, model="textbook"),
        peers.careful_grid,
        split(table, 500, 0),
    )
    wide = split(spectra(400, 20_000), 300, 0)
    yield _race("300 × 20,000 generated spectra", engine.fit, peers.small_grid, wide)
    x, y = smooth_table(164)
    repeated = (
        x.iloc[np.arange(3280) % 164],
        np.tile(y, 20) + np.random.default_rng(0).normal(0, 0.1, 3280),
    )
    ratio = clock(lambda: engine.fit(*repeated))[0] / clock(lambda: engine.fit(x, y))[0]
    yield f"164 settings measured 20 times: {ratio:.1f} × the time of 164 rows"
    floor = _cholesky_seconds()
    for job in ("fit", "validate"):
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            seconds, memory = pool.apply(_alone, (job, *split(table, LARGE, 0)[:2]))
        yield (
            f"{job}, 10,000 rows: {seconds:.1f} s, {seconds / floor:.1f} × one "
            f"Cholesky, {memory:.2f} GB"
        )
