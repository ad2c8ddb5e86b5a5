"""Simulated release curves whose right answers are known."""

import numpy as np
import pandas as pd

HOURS = np.array([0.5, 1, 2, 4, 8, 16])
FACTORS = ["Heat", "Flow"]


def release(settings, at):
    """(runs, times), in per cent. Heat slows it down, and Flow delays its start."""
    heat, flow = np.asarray(settings, float).T
    return 100 * (1 - np.exp(-(np.outer(0.5 * np.exp(-2 * heat), at) ** (0.7 + flow[:, None]))))


def in_columns(runs=14, seed=0, hours=HOURS, header="Release {:g} h"):
    random = np.random.default_rng(seed)
    settings = random.random((runs, 2)).round(2)
    readings = release(settings, hours) + random.normal(0, 0.7, (runs, len(hours)))
    columns = [*FACTORS, *map(header.format, hours)]
    return pd.DataFrame(np.column_stack([settings, readings.round(1)]), columns=columns)


def in_rows(runs=14, seed=0):
    """The same readings as `in_columns` gives."""
    rows = [
        [f"F{run + 1}", *cells[:2], at, reading]
        for run, cells in enumerate(in_columns(runs, seed).to_numpy())
        for at, reading in zip(HOURS, cells[2:], strict=True)
    ]
    return pd.DataFrame(rows, columns=["Batch", *FACTORS, "Time (h)", "Release"])
