"""Generated spectra whose right answers are known."""

import numpy as np
import pandas as pd

import engine
from engine.explanation.contributions import contributions
from engine.numerics.distance import kernel_distance

AXIS = np.arange(1000, 1600, 5)
ANALYTE, INTERFERENT = 1200, 1400


def peak(centre, axis=AXIS, width=20):
    return np.exp(-(((axis - centre) / width) ** 2) / 2)


def mixtures(rows=40, seed=0, axis=AXIS, scatter=0.15, noise=0.001):
    """Beer's law under scatter. `y` is ten times the analyte, less five times the interferent."""
    random = np.random.default_rng(seed)
    analyte, other, third = random.uniform(0.2, 1, (3, rows, 1))
    pure = analyte * peak(ANALYTE, axis) + other * peak(INTERFERENT, axis)
    pure += third * peak(1300, axis) + 4 * peak(1520, axis, 30)
    curves = pure * random.normal(1, scatter, (rows, 1)) + random.normal(0, 3 * scatter, (rows, 1))
    curves += np.random.default_rng(seed + 1).normal(0, noise, curves.shape)
    frame = pd.DataFrame(curves, columns=[f"{at:g}" for at in axis])
    return frame.assign(y=(10 * analyte - 5 * other)[:, 0] + random.normal(0, 0.02, rows))


def causal_and_idle(seed, asked=10):
    """Spectra to learn from, their results, others to ask about, and where the right answer lies.

    The idle band is up to ten times as high. Widths, overlap, scatter and noise vary with the seed.
    """
    random = np.random.default_rng(seed)
    rows, axis = random.choice([30, 50, 80]) + asked, np.arange(1100, 1700, random.choice([2, 6]))
    widths, causal = random.uniform(8, 35, 2), random.uniform(1250, 1550)
    side = np.sign(1400 - causal)
    idle = np.clip(causal + side * random.choice([1.5, 2.5, 4, 8]) * widths.mean(), 1130, 1670)
    bands = [peak(causal, axis, widths[0]), random.uniform(2, 10) * peak(idle, axis, widths[1])]
    scatter, noise = random.choice([0, 0.03, 0.15]), random.choice([0.001, 0.005, 0.02])
    amounts, along = random.uniform(0.2, 1, (rows, 2)), (axis - 1400) / 300
    pure = amounts @ bands + 2 * peak(1400 + 250 * side, axis, 40) + 0.75 + along / 4
    gain, level, slope = random.normal(0, scatter, (3, rows, 1))
    X = pure * (1 + gain) + 2 * level + slope * along + random.normal(0, noise, pure.shape)
    y = 10 * amounts[:, 0] + random.normal(0, 0.1, rows)
    is_right = (abs(axis - causal) <= 1.5 * widths[0]) & (abs(axis - causal) < abs(axis - idle))
    return pd.DataFrame(X[asked:], columns=axis), y[asked:], X[:asked], axis[is_right]


def names_the_cause(X, y, asked, right):
    """Per asked spectrum: whether the band named first, against its nearest row, is `right`."""
    model, hits = engine.fit(X, y).core, []
    for x in asked:
        ends = model.settings.features[kernel_distance(model, x[None])[0].argmin()], x
        step = np.diff(model.predict(np.array(ends)))[0]
        found = contributions(model, model.samples.structured[0], model.predict, ends, step)
        hits.append(found.named()[0].peak in right)
    return hits


def alcohols(longest=8):
    """Chains with a few end groups. `y` adds up over the carbons and the group."""
    ends = {"O": -3.0, "N": -2.0, "Cl": 1.0, "Br": 1.5, "C(=O)O": -4.0}
    rows = [
        ("C" * n + end, 0.5 * n + own) for n in range(1, longest + 1) for end, own in ends.items()
    ]
    frame = pd.DataFrame(rows, columns=["SMILES", "y"])
    return frame.assign(y=frame.y + np.random.default_rng(0).normal(0, 0.03, len(frame)))
