"""Published designs, in FOLDER/designed: Auto beside the quadratics that a statistician fits."""

import time

import numpy as np
import pandas as pd

import engine
from engine.validation import quadratics
from tests.benchmarks.common import geometric_mean, rmse


def _ratios(frame):
    """Each fold's blocks are known. The result is the last column."""
    x, y = frame.iloc[:, :-1].drop(columns="Block", errors="ignore"), frame.iloc[:, -1].to_numpy()
    samples = engine.fit(x, y, groups=frame.get("Block")).data.samples
    fold = np.random.default_rng(0).permutation(samples.distinct)[samples.setting] % 12
    ours, full, stepwise = np.zeros((3, len(y)))
    for is_tested in (fold == one for one in np.unique(fold)):
        blocks = [
            frame.Block[rows] if "Block" in frame else None for rows in (~is_tested, is_tested)
        ]
        model = engine.fit(x[~is_tested], y[~is_tested], groups=blocks[0])
        ours[is_tested] = model.predict(x[is_tested], groups=blocks[1])
        train, tested = samples.take(~is_tested), samples.take(is_tested)
        full[is_tested] = quadratics.predict(train, tested, is_stepwise=False)
        stepwise[is_tested] = quadratics.predict(train, tested, is_stepwise=True)
    return rmse(ours, y) / rmse(full, y), rmse(ours, y) / rmse(stepwise, y)


def _seconds_to_validate():
    runs = engine.design(dict.fromkeys("ABCD", (-1, 1, 0.05)), 30, kind="optimal")
    y = 80 - ((runs - 0.3) ** 2).sum(axis=1) + np.random.default_rng(0).normal(0, 0.2, len(runs))
    start = time.process_time()
    engine.validate(runs, y, scale="auto")
    return time.process_time() - start


def run(folder):
    frames = map(pd.read_csv, sorted((folder / "designed").glob("*.csv")))
    full, stepwise = zip(*map(_ratios, frames), strict=True)
    for name, ratios in (("full", full), ("stepwise", stepwise)):
        yield (
            f"{len(ratios)} designs: {geometric_mean(ratios):.2f} of the {name} quadratic's error "
            f"({min(ratios):.2f} to {max(ratios):.2f})"
        )
    yield f"A 30-run design, tuned and validated: {_seconds_to_validate():.2f} s"
