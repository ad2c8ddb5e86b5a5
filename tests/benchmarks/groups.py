"""Repeated measurements, in FOLDER/repeated: the stated error beside that on new groups."""

import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.model_selection import GroupKFold

import engine
from tests.benchmarks.common import geometric_mean, rmse

SPLITS, TRAINED_SHARE = 6, 0.6


def _stated_and_true(frame, seed):
    """The group is the first column, and the result the last."""
    group, x, y = frame.iloc[:, 0], frame.iloc[:, 1:-1], frame.iloc[:, -1].to_numpy()
    order = np.random.default_rng(seed).permutation(group.unique().tolist())
    is_known = group.isin(order[: round(TRAINED_SHARE * len(order))]).to_numpy()
    found = engine.validate(x[is_known], y[is_known], groups=group[is_known])
    new, measured = x[~is_known], y[~is_known]
    low, high = found.interval(new)
    covered = np.mean((low <= measured) & (measured <= high))
    return found.rmse**2, rmse(found.model.predict(new), measured) ** 2, covered


def _over_trees(frame):
    """Our error over that of extra trees, with whole groups held out in the same ten folds."""
    group, x, y = frame.iloc[:, 0], frame.iloc[:, 1:-1], frame.iloc[:, -1].to_numpy()
    coded, ours, theirs = pd.get_dummies(x), np.empty(len(y)), np.empty(len(y))
    folds = GroupKFold(min(10, group.nunique()), shuffle=True, random_state=0)
    for known, new in folds.split(x, groups=group):
        ours[new] = engine.fit(x.iloc[known], y[known], groups=group[known]).predict(x.iloc[new])
        trees = ExtraTreesRegressor(300, random_state=0).fit(coded.iloc[known], y[known])
        theirs[new] = trees.predict(coded.iloc[new])
    return rmse(ours, y) / rmse(theirs, y)


def run(folder):
    ratios, coverages = [], []
    for path in sorted((folder / "repeated").glob("*.csv")):
        trials = [_stated_and_true(pd.read_csv(path), seed) for seed in range(SPLITS)]
        stated, true, covered = np.mean(trials, axis=0)
        ratios.append((stated / true) ** 0.5)
        coverages.append(covered)
        yield f"{path.stem}: error {_over_trees(pd.read_csv(path)):.2f} of extra trees'"
    yield (
        f"{len(ratios)} tables: stated over true error {geometric_mean(ratios):.2f} "
        f"({min(ratios):.2f} to {max(ratios):.2f}), 90% intervals cover {np.mean(coverages):.1%}"
    )
