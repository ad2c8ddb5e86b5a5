import numpy as np
import pytest

import engine
from engine.numerics import lapack
from engine.numerics.auto import kernels, likelihood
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
