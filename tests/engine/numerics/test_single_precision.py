import numpy as np
import pytest

import engine
from engine.base import silent
from engine.numerics import lapack, ridge
from engine.numerics.auto import kernels, likelihood
from engine.numerics.leave_out import leave_one_out, left_out_mean
from tests.gradients import central_differences, objective_near_start
from tests.support import smooth

ROWS = likelihood.SINGLE_FROM_ROWS + 10


@pytest.mark.parametrize("member", [*kernels.PRIORS, "shared"])
def test_the_single_precision_gradient_is_the_slope_of_the_exact_cost(member, monkeypatch):
    frame = smooth(ROWS)
    core = engine.fit(frame[["a", "b", "c"]], frame.y, model="textbook").core
    cost, theta = objective_near_start(core, member)
    precisions, factorize = [], lapack.factorize
    monkeypatch.setattr(lapack, "factorize", lambda m: precisions.append(m.dtype) or factorize(m))

    single_cost, gradient = cost(theta)
    assert precisions == [np.float32]
    monkeypatch.setattr(likelihood, "SINGLE_FROM_ROWS", ROWS + 1)
    slopes = central_differences(cost, theta)
    assert single_cost == pytest.approx(cost(theta)[0], rel=1e-4, abs=1e-3)
    np.testing.assert_allclose(gradient, slopes, atol=1e-3 * np.abs(slopes).max())


def _noisy_wave(rows):
    random = np.random.default_rng(0)
    x = random.uniform(-1, 1, (rows, 3))
    return x, np.sin(3 * x[:, 0] * x[:, 1]) + x[:, 2] + random.normal(0, 0.01, rows)


def test_an_inverse_kept_in_single_precision_gives_the_same_misses(monkeypatch):
    monkeypatch.setattr(ridge, "SINGLE_FROM_SETTINGS", 0)
    monkeypatch.setattr(lapack, "PANEL", 128)
    model = engine.fit(*_noisy_wave(360)).core
    exact = leave_one_out(model)
    model.ridges[0].keep_inverse(silent)
    kept, y = leave_one_out(model), model.samples.y
    assert (kept.mean != exact.mean).any()
    np.testing.assert_allclose(kept.mean[:, 0] - y, exact.mean[:, 0] - y, rtol=1e-3)
    np.testing.assert_allclose(kept.predictive_sd, exact.predictive_sd, rtol=1e-3)


def test_the_model_without_a_row_still_gives_that_rows_held_out_prediction(monkeypatch):
    monkeypatch.setattr(ridge, "SINGLE_FROM_SETTINGS", 0)
    x, y = _noisy_wave(360)
    model = engine.fit(x, y).core
    exact = leave_one_out(model).mean[:, 0]
    model.ridges[0].keep_inverse(silent)
    for row in range(0, len(x), 40):
        without = left_out_mean(model, np.arange(len(x)), model.settings.of_row[row])
        assert without(x[[row]], None)[0, 0] == pytest.approx(exact[row], abs=1e-7)
