"""A cheap estimate, whose slope is learned."""

import numpy as np
import pandas as pd
import pytest

from engine.edits.remedies import apply_fix
from engine.explanation.estimate import learned_slope
from engine.explanation.neighbours import explain_query
from engine.numerics import fitting
from engine.numerics.leave_out import leave_one_out
from engine.numerics.options import Hyperparameters, Options
from engine.numerics.samples import Samples, number_settings
from engine.validation.nested import Validation
from tests.support import study_of

NOISE = 0.1
NUMBERS = np.zeros(3, bool)


def runs(rows, seed):
    """Settings, an estimate too rough to learn from so few, and a result that follows it."""
    random = np.random.default_rng(seed)
    x = random.random((rows, 3)).round(3)
    estimate = 3 * np.sin(9 * x[:, 0]) * np.cos(7 * x[:, 1])
    return x, estimate, estimate + 0.5 * x[:, 2] + random.normal(0, NOISE, rows)


def fitted(x, estimate, y, **options):
    whole, kind = (x, "") if estimate is None else (np.column_stack([x, estimate]), "estimate")
    samples = Samples(whole, y, NUMBERS, number_settings(x), kind)
    return fitting.fit(samples, Options(**{"scale": "linear"} | options))


def miss(model, x, estimate, y):
    whole = x if estimate is None else np.column_stack([x, estimate])
    return np.sqrt(np.mean((model.predict(whole) - y) ** 2))


@pytest.mark.parametrize("model", ["auto", "textbook"])
@pytest.mark.parametrize("scale", [1, 40, 1e-6, -0.3])
def test_its_scale_and_its_sign_do_not_matter(scale, model):
    (x, e, y), (new, new_e, new_y) = runs(15, 0), runs(200, 1)
    found = fitted(x, scale * e + 7, y, model=model)
    assert miss(found, new, scale * new_e + 7, new_y) < 2 * NOISE
    assert found.estimate_slope == pytest.approx(1 / scale, rel=0.05)


def test_three_rows_are_enough_to_gain_from_a_good_one():
    misses = [miss(fitted(*runs(3, seed)), *runs(200, 9)) for seed in range(6)]
    assert np.median(misses) < 3 * NOISE


def test_a_useless_one_does_little_harm():
    ratios = []
    for seed in range(5):
        (x, e, y), (new, new_e, new_y) = runs(20, seed), runs(200, 9)
        y, new_y = y - e, new_y - new_e
        plain = miss(fitted(x, None, y), new, None, new_y)
        ratios.append(miss(fitted(x, e, y), new, new_e, new_y) / plain)
    assert np.mean(ratios) < 1.1


def test_on_a_log_scale_the_slope_is_a_power_and_blanks_are_allowed():
    x, e, y = runs(25, 0)
    model = fitted(
        x, np.where(np.arange(25) < 3, np.nan, 5 * np.exp(2 * e)), np.exp(y), scale="log"
    )
    assert model.estimate_slope == pytest.approx(0.5, rel=0.05)
    known, blank = model.posterior(
        np.array([[0.5, 0.5, 0.5, 5], [0.5, 0.5, 0.5, np.nan]])
    ).predictive_sd
    assert blank > 4 * known


def test_an_estimate_of_the_logarithm_may_be_negative():
    x, e, y = runs(20, 0)
    model = fitted(x, -2 * e, np.exp(y), scale="log")
    assert model.estimate_slope == pytest.approx(-0.5, rel=0.05)


def test_the_slope_s_doubt_is_in_its_interval_and_in_predictions():
    models = [fitted(x, 5 * e, y, folds=3) for x, e, y in (runs(12, seed) for seed in range(10))]
    slopes = [learned_slope(Validation(model)) for model in models]
    assert sum(one.low < 0.2 < one.high for one in slopes) >= 8
    assert np.median([one.high - one.low for one in slopes]) < 0.04
    near, far = models[0].posterior(np.array([[0.5, 0.5, 0.5, 0], [0.5, 0.5, 0.5, 1e3]])).latent_sd
    assert far > 10 * near


def test_a_row_that_is_left_out_takes_its_say_in_the_slope_with_it():
    x, e, y = runs(12, 0)
    e[0] = 20
    means = []
    for result in (20, 21):
        y[0] = result
        tuned = Hyperparameters(3.0, 0.1)
        samples = Samples(np.column_stack([x, 5 * e]), y, NUMBERS, number_settings(x), "estimate")
        model = fitting.fit(samples, Options(model="textbook"), tuned=tuned)
        means.append(leave_one_out(model).mean[0, 0])
    assert means[1] == pytest.approx(means[0], abs=0.05)


def test_repeats_whose_estimates_differ_teach_the_slope():
    random = np.random.default_rng(0)
    x, e = np.repeat(runs(5, 0)[0], 4, axis=0), random.normal(size=20)
    y = 1.2 * e + 9 * x[:, 0] + random.normal(0, 0.02, 20)
    assert fitted(x, e, y).estimate_slope == pytest.approx(1.2, abs=0.03)


def _study(x, e, y):
    frame = pd.DataFrame(x, columns=list("abc")).assign(quick=e.round(3), y=y.round(3))
    return study_of(frame, roles={"baseline": "quick"}, folds=3)


def test_the_slope_is_said_and_why_adds_up():
    x, e, y = runs(16, 0)
    study = _study(x, 4 * e, y)
    (said,) = (one for one in study.findings if one.code.startswith("estimate"))
    assert said.code == "estimate-slope" and "changes by 0.2" in said.message
    why = explain_query(study.data, study.validation, np.array([0.5, 0.5, 0.5, 8]))
    gives, adds = (
        float(part.split()[-1].strip(".").replace("−", "-")) for part in why.notes[0].split(";")
    )
    assert gives + adds == pytest.approx(why.value, abs=0.02) and abs(adds) < 0.3


def test_a_useless_one_is_named_and_can_be_dropped():
    x, e, y = runs(16, 1)
    study = _study(x, e, y - e)
    (said,) = (one for one in study.findings if one.code.startswith("estimate"))
    assert said.code == "estimate-useless"
    assert apply_fix(study.project, said).response.baseline is None
