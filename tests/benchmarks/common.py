"""Tables, splits and clocks that the benchmarks share."""

import time
from functools import cache

import numpy as np
import pandas as pd

from engine.edits.roles import set_role
from engine.storage.opening import open_any


@cache
def load(path):
    """Features as ridgelab guesses them. Repeats are averaged, so that none straddles a split."""
    project, _ = open_any(path)
    last = max(i for i, column in enumerate(project.table.columns) if column.kind == "number")
    project = set_role(project, [last], "target")
    frame = pd.DataFrame({c.name: c.values for c in project.features})
    names = list(frame.columns)
    frame = (
        frame.assign(_y=project.target.values)
        .dropna()
        .groupby(names, sort=False)
        .mean()
        .reset_index()
    )
    labels = [c.name for c in project.features if not c.is_numeric]
    return frame[names].astype(dict.fromkeys(labels, "category")), frame["_y"].to_numpy()


def tables(folder, most_rows=2000):
    paths = [p for p in sorted(folder.rglob("*")) if p.suffix in (".csv", ".gz", ".xlsx")]
    paths = [p for p in paths if p.parent.name not in ("designed", "repeated")]
    loaded = {path.name.partition(".")[0]: load(path) for path in paths}
    return {name: table for name, table in loaded.items() if len(table[1]) <= most_rows}


def split(table, size, seed, tested=1000):
    x, y = table
    train, test = np.split(
        np.random.default_rng([7, size, seed]).permutation(len(y))[: size + tested], [size]
    )
    return x.iloc[train], y[train], x.iloc[test], y[test]


def smooth_table(rows, columns=8, seed=0):
    """Generated, for timing: interactions, a few idle columns and some noise."""
    random = np.random.default_rng(seed)
    x = random.uniform(-1, 1, (rows, columns))
    y = np.sin(3 * x[:, 0] * x[:, 1]) + x[:, 2] ** 2 + np.cos(2 * x[:, 3] + x[:, 4]) + 0.3 * x[:, 5]
    return pd.DataFrame(x.round(5)).add_prefix("x"), y + random.normal(0, 0.1, rows)


def spectra(rows, columns, seed=0):
    """Mixtures of twelve broad peaks on a drifting base; the target is one peak's amount."""
    random, place = np.random.default_rng(seed), np.linspace(0, 1, columns)
    peaks = np.exp(-(((place - random.random((12, 1))) / random.uniform(0.02, 0.1, (12, 1))) ** 2))
    amounts = random.random((rows, 12))
    x = (
        amounts @ peaks
        + random.normal(0, 0.1, (rows, 1)) * place
        + random.normal(0, 0.02, (rows, columns))
    )
    return pd.DataFrame(x).add_prefix("nm"), amounts[:, 0] + random.normal(0, 0.02, rows)


def rmse(predicted, measured):
    return float(np.sqrt(np.mean((predicted - measured) ** 2)))


def geometric_mean(values):
    return float(np.exp(np.mean(np.log(list(values)))))


def clock(job, patience=3.0):
    """The best of up to three runs, in seconds, and the result."""
    times = []
    while len(times) < 3 and sum(times) < patience:
        start = time.perf_counter()
        result = job()
        times.append(time.perf_counter() - start)
    return min(times), result
