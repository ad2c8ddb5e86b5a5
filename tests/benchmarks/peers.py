"""What someone would run in scikit-learn instead. Each takes a frame and a target."""

import numpy as np
import pandas as pd
from sklearn import ensemble, gaussian_process, kernel_ridge, linear_model, model_selection
from sklearn.gaussian_process import kernels


class Peer:
    """One-hot codes the categories and, unless `raw`, standardises features and target."""

    def __init__(self, make, x, y):
        coded = pd.get_dummies(x).to_numpy(float)
        self.x_scale = (coded.mean(0), np.where(coded.std(0) > 1e-12, coded.std(0), 1))
        self.y_scale = (y.mean(), y.std())
        self.model = make(coded.shape[1]).fit(
            (coded - self.x_scale[0]) / self.x_scale[1], (y - self.y_scale[0]) / self.y_scale[1]
        )

    def predict(self, x):
        coded = (pd.get_dummies(x).to_numpy(float) - self.x_scale[0]) / self.x_scale[1]
        return self.y_scale[0] + self.y_scale[1] * self.model.predict(coded)


def _grid(alphas, gammas, **more):
    return model_selection.GridSearchCV(
        kernel_ridge.KernelRidge(kernel="rbf"), {"alpha": alphas, "gamma": gammas}, **more
    )


def careful_grid(x, y):
    more = {
        "cv": model_selection.KFold(shuffle=True, random_state=0),
        "scoring": "neg_mean_squared_error",
    }
    return Peer(
        lambda width: _grid(
            np.geomspace(1e-6, 10, 8), np.geomspace(10**-2.5, 10, 8) / width, **more
        ),
        x,
        y,
    )


def small_grid(x, y):
    return Peer(
        lambda width: _grid(np.geomspace(1e-3, 1, 4), np.geomspace(0.01, 10, 4) / width), x, y
    )


def process(x, y):
    def make(width):
        signal = 1.0 * kernels.Matern([np.sqrt(width)] * width, (0.01, 1000), nu=2.5)
        return gaussian_process.GaussianProcessRegressor(signal + kernels.WhiteKernel(0.1))

    return Peer(make, x, y)


def trees(x, y):
    return Peer(lambda _: ensemble.ExtraTreesRegressor(300, random_state=0), x, y)


def ridge(x, y):
    return Peer(lambda _: linear_model.RidgeCV(np.geomspace(1e-3, 1e5, 17)), x, y)


NAMES = {
    process: "Gaussian process",
    careful_grid: "8 × 8 kernel ridge grid",
    small_grid: "4 × 4 kernel ridge grid",
    trees: "extra trees",
    ridge: "RidgeCV",
}
