"""Accidents, repeats, bounds and blanks, against the true function and independent answers."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, stats

import engine
from engine.numerics import cavity, censoring
from engine.numerics.outcome import Numeric
from engine.numerics.repeats import replicate_scatter
from engine.validation import folds
from tests.support import smooth

X = ["a", "b", "c"]
NEW = smooth(300, 99, noise=0)


def error(model, new=NEW):
    return float(np.sqrt(np.mean((model.predict(new[X]) - new.y) ** 2)))


@pytest.mark.parametrize("value", [0.0, 55.0, 9.9e37])
@pytest.mark.parametrize("options", [{"linear_baseline": True}, {"scale": "auto"}], ids=str)
def test_one_accident_costs_next_to_nothing(value, options):
    frame = smooth(40)
    model = engine.fit(frame[X], frame.y.mask(frame.index == 7, value), **options)
    assert np.flatnonzero(model.doubted).tolist() == [7]
    assert error(model) < 1.25 * error(engine.fit(frame[X], frame.y, **options))


def test_a_gross_accident_does_not_hide_a_smaller_one():
    frame = smooth(60, noise=0.05)
    y = frame.y + 500 * (frame.index == 3) + 1.5 * (frame.index == 20)
    assert np.flatnonzero(engine.fit(frame[X], y).doubted).tolist() == [3, 20]


def test_accidents_are_found_by_their_neighbourhood_in_a_large_table(monkeypatch):
    monkeypatch.setattr(cavity, "WHOLE_UP_TO", 100)
    frame = smooth(450)
    model = engine.fit(frame[X], frame.y + 3 * (frame.index % 100 == 0))
    assert np.flatnonzero(model.doubted).tolist() == [0, 100, 200, 300, 400]


def test_doubt_can_be_refused_for_a_row_or_for_all():
    frame = smooth(30)
    y = frame.y.mask(frame.index == 7, 55.0)
    for refusal in ({"trusted": frame.index == 7}, {"doubt": False}, {"model": "textbook"}):
        model = engine.fit(frame[X], y, **refusal)
        assert not model.doubted.any()
        assert error(model) > 1


def test_healthy_rows_are_not_doubted():
    doubted = [engine.fit(f[X], f.y).doubted for f in (smooth(40, seed) for seed in range(12))]
    assert np.mean(doubted) < 0.005


@pytest.mark.slow
@settings(max_examples=8)
@given(seed=st.integers(0, 50), size=st.floats(-50, 50))
def test_influences_give_the_prediction_whatever_is_doubted_or_bounded(seed, size):
    frame = smooth(20, seed)
    y = frame.y + size * (frame.index == 4)
    x = frame[X].assign(c=frame.c.mask(frame.index == 9))
    model = engine.fit(x, y.astype(str).mask(y < 4.6, "<4.6"))
    influence = model.influence(NEW[X][:5])
    np.testing.assert_allclose(influence.sum(axis=1), 1, atol=1e-9)
    np.testing.assert_allclose(influence @ model.working_y, model.predict(NEW[X][:5]), atol=1e-6)
    assert model.working_y[y >= 4.6] == pytest.approx(y[y >= 4.6])


def with_runs(frame, *results):
    return pd.concat([frame, pd.DataFrame({"a": 0.1, "b": 0.2, "c": 0.3, "y": results})])


def test_a_surprise_that_repeats_agree_on_is_real_and_stays_local():
    frame = with_runs(smooth(50), 12.0, 12.1, 11.9)
    model = engine.fit(frame[X], frame.y)
    assert not model.doubted.any()
    assert model.predict([[0.1, 0.2, 0.3], [0.11, 0.2, 0.3]]) == pytest.approx([12, 12], abs=0.4)
    assert error(model, NEW[np.hypot(NEW.a - 0.1, NEW.b - 0.2) > 0.4]) < 0.15


@pytest.mark.parametrize("results", [(5.3, 0.0), (5.3, 5.25, 0.0)])
def test_of_repeats_that_disagree_only_the_wild_one_is_doubted(results):
    frame = with_runs(smooth(40), *results)
    assert np.flatnonzero(engine.fit(frame[X], frame.y).doubted).tolist() == [len(frame) - 1]


def test_one_wild_repeat_does_not_set_the_noise():
    setting, y = np.arange(20) // 2, np.tile([0.0, 1.0], 10)
    assert replicate_scatter(setting, y).sd == pytest.approx(0.5**0.5)
    y[3] = 40
    assert replicate_scatter(setting, y).sd == pytest.approx(0.5**0.5)


def test_a_few_loose_repeats_put_no_floor_under_a_large_table():
    frame = smooth(300, noise=0.01)
    again = frame[:4].assign(y=frame.y[:4] + np.array([0.3, -0.3, 0.3, -0.3]))
    both = pd.concat([frame, again])
    assert error(engine.fit(both[X], both.y, doubt=False)) < 0.03


@pytest.mark.parametrize("mean", [-4.0, -0.5, 0.7, 3.0])
@pytest.mark.parametrize("side", [-1, 1])
def test_a_bound_moves_the_model_as_its_likelihood_does(mean, side):
    """The Gaussian site against numerical integration of the Tobit posterior."""
    latent, noise = 1.5, 0.4
    others = cavity.Cavity(*np.array([[mean], [latent], [noise], [0.0]]))
    (value,), (extra,) = censoring.sites(Numeric(np.zeros(1), np.array([side])), others)
    f = np.linspace(-15, 15, 6001)
    density = stats.norm.pdf(f, mean, latent**0.5) * stats.norm.cdf(side * f / noise**0.5)
    density /= integrate.trapezoid(density, f)
    centre = integrate.trapezoid(f * density, f)
    gain = latent / (latent + noise + extra)
    assert mean + gain * (value - mean) == pytest.approx(centre, abs=1e-6)
    assert latent * (1 - gain) == pytest.approx(integrate.trapezoid((f - centre) ** 2 * density, f))


@pytest.mark.parametrize("model", ["auto", "textbook"])
def test_bounds_teach_more_than_dropping_them_or_taking_them_as_values(model):
    frame = smooth(60)
    is_high = frame.y > 5.8
    learned, dropped, clipped = (
        error(engine.fit(frame[X], y, model=model))
        for y in (
            frame.y.astype(str).mask(is_high, ">5.8"),
            frame.y[~is_high].reindex(frame.index),
            frame.y.clip(upper=5.8),
        )
    )
    assert learned < min(dropped, 0.7 * clipped)


@pytest.mark.parametrize("model", ["auto", "textbook"])
def test_blanks_do_not_bend_the_measured_settings(model):
    frame = smooth(80)
    y, line = 50 * frame.a + frame.y - frame.y.mean(), np.linspace(-0.5, 0.9, 29)
    fitted = engine.fit(frame[X].assign(a=frame.a.mask(frame.a < -0.6)), y, model=model)
    whole = engine.fit(frame[X], y, model=model)
    asked = pd.DataFrame({"a": line, "b": 0.0, "c": 0.0})
    np.testing.assert_allclose(fitted.predict(asked), whole.predict(asked), atol=0.5)


@pytest.mark.slow
def test_one_zero_among_decades_keeps_the_log_scale():
    x = np.linspace(0, 6, 25)
    y = np.exp(x) * np.random.default_rng(0).lognormal(0, 0.1, 25)
    for row in (0, 20):  # too little to count, and a failed run
        found = engine.validate(x, np.where(np.arange(25) == row, 0, y), scale="auto", folds=4)
        (low,), (high,) = found.interval([2.6])
        assert 8 < low < np.exp(2.6) < high < 22
        assert found.model.doubted[row] == bool(row)


def test_a_share_with_many_zeros_stays_linear():
    frame = smooth(50)
    y = (100 * (frame.y - 4.8) / 2).clip(0, 100)
    assert not engine.fit(frame[X], y, scale="auto").core.target.log


def _bounded(y):
    return y.astype(str).mask(y < 4.7, "<4.7").mask(y > 6.2, ">6.2")


STEPS = {
    "accident": lambda y: y.mask(y.index == 3, 50.0),
    "bounds": _bounded,
    "no limit": lambda y: y.astype(str).mask(y < 4.7, "n.d."),
    "zero": lambda y: np.exp(3 * y).mask(y.index == 3, 0.0),
}


@pytest.mark.slow_after_first_case
@pytest.mark.parametrize("step", STEPS.values(), ids=STEPS)
@pytest.mark.parametrize("nested_up_to", [2000, 10], ids=["nested", "closed form"])
def test_a_held_out_result_cannot_sway_its_own_prediction(step, nested_up_to, monkeypatch):
    monkeypatch.setattr(folds, "NESTED_UP_TO", nested_up_to)
    frame = with_runs(smooth(30), 5.0, 5.2).reset_index(drop=True)
    x, y = frame[X].assign(c=frame.c.mask(frame.index % 9 == 2)), step(frame.y)
    before = engine.validate(x, y, folds=3, scale="auto")
    is_plain = before.validation.counted & (before.validation.samples.side == 0)
    row = int(np.flatnonzero(is_plain)[-3])
    changed = y.mask(y.index == row, 0.01 if y.dtype == float else "0.01")
    after = engine.validate(x, changed, folds=3, scale="auto")
    assert after.predictions[row] == pytest.approx(before.predictions[row], rel=1e-7)


def test_a_second_start_finds_two_columns_among_twenty():
    random = np.random.default_rng(0)
    x = random.uniform(-1, 1, (400, 20))
    y = np.sin(5 * x[:, 0]) * np.cos(5 * x[:, 1]) + random.normal(0, 0.1, 400)
    assert np.std(engine.fit(x[:100], y[:100]).predict(x[100:]) - y[100:]) < 0.5 * y.std()
