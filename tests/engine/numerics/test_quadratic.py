"""Auto on classical designs, beside least squares."""

from itertools import combinations_with_replacement, product

import numpy as np
import pandas as pd
import pytest

import engine
from engine.base import silent
from engine.numerics.centre_point import is_centre_point
from engine.validation import quadratics
from engine.validation.comparison import compare
from tests.gradients import exact_and_numeric
from tests.support import smooth, study_of

CUBE = np.array(list(product([-1.0, 1], repeat=3)))
COMPOSITE = np.vstack([CUBE, 1.682 * np.eye(3), -1.682 * np.eye(3), np.zeros((5, 3))])
BOX_BEHNKEN = np.array(
    [p for p in product([-1.0, 0, 1], repeat=3) if np.abs(p).sum() == 2] + [(0, 0, 0)] * 3
)
INSIDE = np.random.default_rng(0).uniform(-1, 1, (200, 3))


def dome(x):
    return 70 - (x - [0.4, -0.3, 0.2]) ** 2 @ [7, 4, 5] + 2 * x[:, 0] * x[:, 1]


def measured(x, seed=0):
    return dome(x) + np.random.default_rng(seed).normal(0, 0.4, len(x))


def table(x, y):
    return pd.DataFrame(x, columns=[*"abc"]).assign(y=y)


def monomials(x):
    products = (x[:, i] * x[:, j] for i, j in combinations_with_replacement(range(3), 2))
    return np.column_stack([np.ones(len(x)), x, *products])


def least_squares(x, y, asked):
    return monomials(asked) @ np.linalg.lstsq(monomials(x), y)[0]


@pytest.mark.parametrize("x", [COMPOSITE, BOX_BEHNKEN], ids=["composite", "Box-Behnken"])
def test_a_quadratic_is_found_about_as_well_as_by_least_squares(x):
    ours, theirs = [], []
    for seed in range(5):
        y = measured(x, seed)
        ours.append(engine.fit(x, y).predict(INSIDE) - dome(INSIDE))
        theirs.append(least_squares(x, y, INSIDE) - dome(INSIDE))
    assert np.linalg.norm(ours) < 1.5 * np.linalg.norm(theirs)


def test_it_has_no_say_where_the_surface_is_another():
    x = np.array(list(product(np.linspace(-1, 1, 7), repeat=2)))
    y = np.sin(4 * x[:, 0]) * x[:, 1] + np.random.default_rng(0).normal(0, 0.03, len(x))
    assert engine.fit(x, y).core.quadratic_share == 0


def test_its_gradients_match_finite_differences():
    frame = smooth(30).assign(level=list("pqr") * 10)
    core = engine.fit(frame.drop(columns="y"), frame.y, noise=np.full(30, 0.1)).core
    np.testing.assert_allclose(*exact_and_numeric(core, "quadratic"), rtol=1e-4, atol=1e-5)


def test_predictions_stay_a_weighted_sum_of_rows_and_heed_both_sliders():
    y = measured(COMPOSITE)
    fitted = engine.fit(COMPOSITE, y)
    assert fitted.core.quadratic_share > 0.9
    np.testing.assert_allclose(fitted.influence(INSIDE) @ y, fitted.predict(INSIDE))
    for slid in ({"sigma_factor": 30.0}, {"lam_factor": 3e3}):
        flatter = engine.fit(COMPOSITE, y, **slid).predict(INSIDE)
        assert flatter.std() < 0.8 * fitted.predict(INSIDE).std()


def test_the_covariance_of_a_query_with_itself_is_its_variance():
    frame = smooth(30)
    core = engine.fit(frame[[*"abc"]], frame.y).core
    assert len({member.weight for member in core.spec.members}) > 1
    covariance = np.array([core.covariance(INSIDE[:6])(query) for query in range(6)])
    np.testing.assert_allclose(covariance, covariance.T, atol=1e-10)
    np.testing.assert_allclose(covariance.diagonal(), core.posterior(INSIDE[:6]).latent_sd ** 2)


def test_a_centre_point_is_known_by_its_leverage():
    for x in (COMPOSITE, BOX_BEHNKEN, np.vstack([CUBE, np.zeros((2, 3))])):
        np.testing.assert_array_equal(is_centre_point(40 + x * [3, 10, 0.1]), ~x.any(axis=1))
    full_grid = np.array(list(product([-1.0, 0, 1], repeat=3)))
    for x in (CUBE, full_grid, np.vstack([INSIDE[:30], np.zeros((3, 3))])):
        assert not is_centre_point(x).any()


@pytest.mark.parametrize("seed", range(3))
def test_the_top_of_a_hill_is_not_taken_for_a_narrow_peak(seed):
    cube = np.array(list(product([-1.0, 1], repeat=4)))
    x = np.vstack([cube, 2 * np.eye(4), -2 * np.eye(4), np.zeros((6, 4))])
    y = 30 * np.exp(-((x - 0.3) ** 2).sum(axis=1) / 6)
    y += np.random.default_rng(seed).normal(0, 0.4, len(x))
    assert not engine.fit(x, y).core.spec.pseudo.is_aside.any()


def test_a_curved_centre_is_no_outlier_but_a_slip_among_its_repeats_is():
    y = measured(COMPOSITE)
    assert not engine.fit(COMPOSITE, y).core.spec.pseudo.is_aside.any()
    y[-1] /= 10
    assert np.flatnonzero(engine.fit(COMPOSITE, y).doubted).tolist() == [len(y) - 1]


def test_the_centre_is_tested_only_where_the_design_cannot_place_the_curvature():
    composite = study_of(table(COMPOSITE, measured(COMPOSITE)))
    np.testing.assert_array_equal(composite.validation.counted, COMPOSITE.any(axis=1))
    assert 0.4 < composite.validation.error.value < 1.2
    assert "A quadratic describes the data" in composite.verdict
    x = np.vstack([CUBE, CUBE, np.zeros((4, 3))])
    factorial = study_of(table(x, measured(x)))
    assert factorial.validation.counted.all()
    assert factorial.validation.error.value > 4
    assert "quadratic" not in factorial.verdict


def test_intervals_are_wider_where_no_run_shows_the_shape_until_one_does():
    halfway, y = np.array([[0.7, 0.7, 0.7]]), measured(COMPOSITE)
    sd = engine.fit(COMPOSITE, y).core.posterior(np.vstack([COMPOSITE[[0, -1]], halfway])).latent_sd
    assert sd[2] > 2 * max(sd[:2])
    x = np.vstack([COMPOSITE, halfway, -halfway, halfway * [1, -1, 1], halfway * [-1, -1, 1]])
    assert engine.fit(x, measured(x)).core.posterior(halfway).latent_sd < 0.5 * sd[2]


@pytest.mark.parametrize("seed", range(3))
def test_the_shifts_of_days_do_not_swallow_a_hard_factors_curve(seed):
    random, day = np.random.default_rng(seed), np.arange(24) // 4
    x = np.column_stack([day % 3 - 1.0, np.tile(CUBE[:4, 1:], (6, 1))])
    y = -9 * x[:, 0] ** 2 + 4 * x[:, 1] + random.normal(0, 1, 6)[day] + random.normal(0, 0.3, 24)
    low, middle, high = engine.fit(x, y, groups=day).predict([[-1, 0, 0], [0, 0, 0], [1, 0, 0]])
    assert middle - (low + high) / 2 == pytest.approx(9, abs=2.5)


def test_the_full_quadratic_is_least_squares_and_stepwise_drops_idle_terms():
    x = np.vstack([COMPOSITE, INSIDE[:30]])
    y = 3 * x[:, 0] + np.random.default_rng(0).normal(0, 1, len(x))
    samples = engine.fit(x, y).data.samples
    train, tested = samples.take(np.arange(19)), samples.take(np.arange(19, len(x)))
    full, stepwise = (quadratics.predict(train, tested, one) for one in (False, True))
    np.testing.assert_allclose(full, least_squares(COMPOSITE, y[:19], INSIDE[:30]))
    line = np.polyval(np.polyfit(COMPOSITE[:, 0], y[:19], 1), INSIDE[:30, 0])
    assert np.abs(stepwise - line).max() < 0.5 * np.abs(full - line).max()


@pytest.mark.slow
def test_comparing_credits_a_quadratic_and_not_a_straight_line():
    study = study_of(table(COMPOSITE, measured(COMPOSITE)), folds=7)
    *_, found = compare(study.data, study.validation, silent)
    assert {"Full quadratic", "Stepwise quadratic"} <= {one.name for one in found.contenders}
    assert "straight line" not in found.statement
