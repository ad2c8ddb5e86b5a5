"""Spectra against PLS and ridge, and structures against their plain labels."""

import time

import numpy as np
import pandas as pd
from sklearn.linear_model import RidgeCV

import engine
from engine.base import silent
from engine.validation import pls
from engine.validation.folds import shuffled_folds
from tests.benchmarks.common import rmse, spectra
from tests.curves import causal_and_idle, names_the_cause

SPLITS, MOST_ROWS = 4, 250


def timed(job):
    start = time.process_time()
    return job(), time.process_time() - start


def splits(rows):
    """Training and test rows. Each row is tested once, so an odd one counts on both sides."""
    order = np.random.default_rng(0).permutation(rows)
    for test in np.array_split(order, SPLITS):
        yield order[~np.isin(order, test)][:MOST_ROWS], test


def one_split(X, y, train, test):
    """Our error over the peer's, likewise CPU time; coverage; the stated and true errors."""
    model, seconds = timed(lambda: engine.fit(X.iloc[train], y[train]))
    samples = model.data.samples
    if pls.suits(samples):
        x, inner = model.coding.x(X.iloc[test]), shuffled_folds(samples, 5, 0)
        peer, theirs = timed(lambda: pls.predict(samples, x, inner, silent))
    else:
        plain = X.apply(lambda column: "a " + column if column.dtype.kind not in "fi" else column)
        peer, theirs = timed(
            lambda: engine.fit(plain.iloc[train], y[train]).predict(plain.iloc[test])
        )
    checked = engine.validate(X.iloc[train], y[train])
    error, (low, high) = rmse(model.predict(X.iloc[test]), y[test]), checked.interval(X.iloc[test])
    covered = np.mean((low <= y[test]) & (y[test] <= high))
    return error / rmse(peer, y[test]), seconds / theirs, covered, checked.rmse, error


def run(folder):
    for path in sorted(folder.rglob("*.csv")):
        frame = pd.read_csv(path)
        X, y = frame.iloc[:, :-1], frame.iloc[:, -1].to_numpy()
        if y.dtype.kind == "f" and engine.fit(X[:40], y[:40]).data.samples.structured:
            found = np.array([one_split(X, y, *rows) for rows in splits(len(y))])
            error, cpu, covered = found[:, :3].mean(axis=0)
            # A mean of ratios is far above 1 even for an exact estimate, if a few rows dominate.
            stated = rmse(found[:, 3], 0) / rmse(found[:, 4], 0)
            yield (
                f"{path.stem}: error {error:.2f} and CPU time {cpu:.2f} of the peer's; "
                f"stated over true error {stated:.2f}; 90% intervals cover {covered:.0%}"
            )
    x, y = spectra(500, 20_000)
    ours, seconds = timed(lambda: engine.fit(x[:300], y[:300]).predict(x[300:]))
    ridge = RidgeCV(np.logspace(-4, 8, 37)).fit(x[:300], y[:300]).predict(x[300:])
    ratio = rmse(ours, y[300:]) / rmse(ridge, y[300:])
    yield f"300 x 20,000: error {ratio:.2f} of RidgeCV's, in {seconds:.1f} s"
    hits = [names_the_cause(*causal_and_idle(seed)) for seed in range(2000, 2150)]
    yield f"Beside a larger idle band, Why names the causal one {np.mean(hits):.1%} of the time"
