"""The scikit-learn models that ridgelab is compared with, each with a small grid to tune."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Rival:
    name: str
    make: Callable[..., Any]
    grid: tuple[dict[str, Any], ...] = ({},)


def _from(module: str, name: str, **fixed: Any) -> Callable[..., Any]:
    return lambda **tuned: getattr(import_module(f"sklearn.{module}"), name)(**fixed, **tuned)


def _over(name: str, values: Any) -> tuple[dict[str, Any], ...]:
    return tuple({name: value} for value in values)


def rivals(has_classes: bool, width: int, seed: int) -> list[Rival]:
    """Quickest first. The first is the straight line."""
    kind = "Classifier" if has_classes else "Regressor"
    if has_classes:
        logistic = _from("linear_model", "LogisticRegression", max_iter=300)
        linear = [Rival("Logistic regression", logistic, _over("C", (0.03, 0.3, 3, 100)))]
    else:
        linear = [
            Rival("Linear regression", _from("linear_model", "LinearRegression")),
            Rival(
                "Ridge regression", _from("linear_model", "RidgeCV", alphas=np.logspace(-6, 4, 21))
            ),
        ]
    return [
        *linear,
        Rival(
            "Nearest neighbours",
            _from("neighbors", f"KNeighbors{kind}", weights="distance"),
            _over("n_neighbors", (1, 3, 5, 9, 17)),
        ),
        Rival(
            "Decision tree",
            _from("tree", f"DecisionTree{kind}", random_state=seed),
            _over("min_samples_leaf", (1, 2, 5, 10, 25)),
        ),
        Rival(
            "Support vector machine",
            _from("svm", "SVC" if has_classes else "SVR", max_iter=100_000),
            tuple({"C": c, "gamma": g / width} for c in (1, 10, 100) for g in (0.1, 0.5, 2.5)),
        ),
        Rival(
            "Random forest",
            _from("ensemble", f"RandomForest{kind}", n_estimators=60, random_state=seed),
            _over("max_features", (0.35, 1.0)),
        ),
        Rival(
            "Neural network",
            _from(
                "neural_network",
                f"MLP{kind}",
                hidden_layer_sizes=(24,),
                solver="lbfgs",
                max_iter=150,
                random_state=seed,
            ),
            _over("alpha", (0.03, 1.0, 10.0)),
        ),
    ]
