"""Accuracy on scikit-learn's bundled classification tables."""

import numpy as np
from sklearn import datasets, ensemble, linear_model, model_selection, pipeline, preprocessing, svm

import engine

SPLITS = 8
RIVALS = {
    "logistic regression": lambda: linear_model.LogisticRegression(max_iter=2000),
    "SVM": svm.SVC,
    "random forest": lambda: ensemble.RandomForestClassifier(random_state=0),
}


def scores(x, y, size, seed):
    x, new, y, true = model_selection.train_test_split(
        x, y.astype(str), train_size=size, stratify=y, random_state=seed
    )
    rivals = [
        pipeline.make_pipeline(preprocessing.StandardScaler(), make()).fit(x, y)
        for make in RIVALS.values()
    ]
    return [np.mean(model.predict(new) == true) for model in (engine.fit(x, y), *rivals)]


def run(folder):
    loaders = (
        datasets.load_iris,
        datasets.load_wine,
        datasets.load_breast_cancer,
        datasets.load_digits,
    )
    for size in (40, 100):
        cells = np.array(
            [
                np.mean(
                    [scores(*load(return_X_y=True), size, seed) for seed in range(SPLITS)], axis=0
                )
                for load in loaders
            ]
        )
        means = ", ".join(
            f"{name} {mean:.1%}"
            for name, mean in zip(["ridgelab", *RIVALS], cells.mean(axis=0), strict=True)
        )
        yield f"{size} rows: {means}; best peer of each table {cells[:, 1:].max(axis=1).mean():.1%}"
