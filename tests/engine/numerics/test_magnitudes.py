"""Numbers near the limits of floating point give a model or a plain refusal."""

import numpy as np
import pytest

import engine

X = np.random.default_rng(0).uniform(1, 2, (14, 2))
Y = np.sin(3 * X[:, 0]) + X[:, 1] + 2
IS_FIRST = np.arange(len(Y)) == 0


@pytest.mark.parametrize(
    "y", [Y * 1e-200, Y * -1e-200, np.where(IS_FIRST, 1, Y * 1e-200), IS_FIRST * 1e-200]
)
def test_results_whose_squares_would_vanish_are_refused(y):
    with pytest.raises(engine.InputError, match="too small to work with"):
        engine.fit(X, y)


@pytest.mark.parametrize(
    ("x", "y", "noise"), [(X * 1e200, Y, None), (X, Y * 1e200, None), (X, Y, 1e200)]
)
def test_numbers_whose_squares_would_overflow_are_refused(x, y, noise):
    with pytest.raises(engine.InputError, match="too large to work with"):
        engine.fit(x, y, noise=noise)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("scale", ["linear", "log"])
@pytest.mark.parametrize(("x_unit", "y_unit"), [(1e-200, 1e-140), (1e140, 1e140)])
def test_an_extreme_unit_changes_no_prediction(x_unit, y_unit, scale):
    usual = engine.fit(X, Y, scale=scale).predict(X + 0.05)
    model = engine.fit(X * x_unit, Y * y_unit, scale=scale)
    np.testing.assert_allclose(model.predict((X + 0.05) * x_unit) / y_unit, usual, rtol=1e-3)
