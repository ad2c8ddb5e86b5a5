"""The linear equation and a small tree, fitted to all the rows and written out to be read."""

import warnings
from typing import Any

import numpy as np

from engine.base import Floats, phrases
from engine.dataset import Dataset

MOST_TERMS = 40
TREE_DEPTH = 3


def describe(data: Dataset) -> tuple[str, str]:
    """The equation and the tree."""
    names, columns = _terms(data)
    if len(names) > 5 * MOST_TERMS:
        return ("Too many columns to write out.",) * 2
    with warnings.catch_warnings(action="ignore"):
        return _equation(data, names, columns), _tree(data, names, columns)


def _terms(data: Dataset) -> tuple[list[str], Floats]:
    """Numbers in their own unit; a level as 1 or 0, in square brackets."""
    names, columns = [], []
    for field, values in zip(data.fields, data.samples.x.T, strict=True):
        name, known = phrases.shorten(field.name), values[~np.isnan(values)]
        if field.levels:
            for code in np.unique(known)[1:]:
                names.append(f"[{name} is {phrases.shorten(field.show(code))}]")
                columns.append(values == code)
        elif len(known) and np.ptp(known):
            names.append(name)
            columns.append(np.where(np.isnan(values), known.mean(), values))
    return names, np.array(columns, float).reshape(len(names), len(data.samples)).T


def _equation(data: Dataset, names: list[str], columns: Floats) -> str:
    from sklearn.linear_model import LinearRegression, LogisticRegression

    if not 0 < len(names) <= MOST_TERMS:
        return "Too many terms to write out."
    centre, spread, levels = columns.mean(axis=0), columns.std(axis=0), data.target.levels
    model = LogisticRegression() if levels else LinearRegression(tol=1e-4)
    model.fit(
        (columns - centre) / spread,
        data.samples.y if levels else data.samples.outcome.outputs()[:, 0],
    )
    slopes = np.atleast_2d(model.coef_) / spread
    sides = [f"log₁₀({data.target.name})" if data.samples.outcome.is_by_ratio else data.target.name]
    if levels:
        classes = [levels[int(code)] for code in model.classes_]
        sides = (
            [f"score of {c}" for c in classes] if len(slopes) > 1 else [f"log odds of {classes[1]}"]
        )
    lines = []
    for side, level, row in zip(sides, model.intercept_ - slopes @ centre, slopes, strict=True):
        lines.append(f"{side} = {phrases.figure(level, 4)}")
        lines += [
            f"    {'−' if slope < 0 else '+'} {phrases.figure(abs(slope), 4)} × {name}"
            for slope, name in zip(row, names, strict=True)
        ]
    return "\n".join(lines)


def _tree(data: Dataset, names: list[str], columns: Floats) -> str:
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    if not names:
        return ""
    samples, centre, spread = data.samples, columns.mean(axis=0), columns.std(axis=0)
    kind = DecisionTreeClassifier if not samples.outcome.is_numeric else DecisionTreeRegressor
    model = kind(max_depth=TREE_DEPTH, min_samples_leaf=max(len(samples) // 25, 2), random_state=0)
    cluster = 1.0 if not samples.outcome.is_numeric else float(samples.y.std())
    tree: Any = model.fit((columns - centre) / spread, samples.y / cluster).tree_

    def branch(node: int, indent: str) -> list[str]:
        if tree.children_left[node] < 0:
            value = tree.value[node, 0]
            leaf = (
                model.classes_[value.argmax()]
                if not samples.outcome.is_numeric
                else value[0] * cluster
            )
            return [f"{indent}→ {data.target.amount(leaf)} ({tree.n_node_samples[node]} rows)"]
        column = tree.feature[node]
        cut = phrases.figure(centre[column] + spread[column] * tree.threshold[node], 4)
        is_level = names[column].startswith("[") and set(columns[:, column]) == {0, 1}
        return [
            f"{indent}if {names[column][1:-1] if is_level else f'{names[column]} > {cut}'}",
            *branch(tree.children_right[node], indent + "    "),
            f"{indent}otherwise",
            *branch(tree.children_left[node], indent + "    "),
        ]

    return "\n".join(branch(0, ""))
