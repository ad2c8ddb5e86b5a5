import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import engine
from engine.numerics.auto import kernels
from tests.gradients import exact_and_numeric
from tests.support import smooth, two_classes

X = ["a", "b", "c"]


@pytest.mark.slow_after_first_case
@pytest.mark.parametrize("member", [*kernels.PRIORS, "shared"])
@pytest.mark.parametrize("kind", ["plain", "noise", "classes"])
def test_gradients_match_finite_differences(member, kind):
    frame = two_classes(30) if kind == "classes" else smooth(30)
    x = frame[X].assign(level=list("pqr") * 10, c=frame.c.mask(frame.c > 0.7))
    core = engine.fit(
        x, frame.y, noise=np.linspace(0.05, 0.2, 30) if kind == "noise" else None
    ).core
    np.testing.assert_allclose(*exact_and_numeric(core, member), rtol=1e-4, atol=1e-5)


@given(
    seed=st.integers(0, 100),
    model=st.sampled_from(["auto", "textbook"]),
    noise=st.sampled_from([None, 0.1]),
)
def test_influences_sum_to_one_and_give_the_prediction(seed, model, noise):
    frame = smooth(16, seed)
    frame = pd.concat([frame, frame[:5].assign(y=frame.y[:5] + 0.1)])
    fitted, new = (
        engine.fit(frame[X], frame.y, model=model, noise=noise),
        2 * smooth(6, seed + 1)[X],
    )
    influence = fitted.influence(new)
    np.testing.assert_allclose(influence.sum(axis=1), 1, atol=1e-9)
    np.testing.assert_allclose(influence @ frame.y, fitted.predict(new), atol=1e-6)


CHANGES = {
    "tiny": lambda x: x.assign(a=x.a * 1e-15),
    "huge": lambda x: x.assign(b=x.b * 1e15),
    "shifted": lambda x: x.assign(a=x.a + 1e6),
    "constant column": lambda x: x.assign(same=7.0),
}


@pytest.mark.parametrize("model", ["auto", "textbook"])
@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_units_and_row_order_do_not_matter(model, change):
    frame, new = smooth(50), smooth(20, 1)[X]
    plain, other = engine.fit(frame[X], frame.y, model=model), frame.sample(frac=1, random_state=0)
    changed = engine.fit(change(other[X]), 1e9 * other.y + 1e10, model=model)
    np.testing.assert_allclose(
        (changed.predict(change(new)) - 1e10) / 1e9, plain.predict(new), atol=5e-3
    )


def test_categories_and_gaps_are_learned_from():
    frame = smooth(120).assign(level=list("pqr") * 40)
    frame = frame.assign(y=frame.y + 3 * (frame.level == "q"), c=frame.c.mask(frame.c > 0.5))
    x = frame.drop(columns="y")
    assert np.std(engine.fit(x[:90], frame.y[:90]).predict(x[90:]) - frame.y[90:]) < 0.2


def test_a_straight_line_carries_on_beyond_the_data():
    frame = smooth(40)
    model = engine.fit(frame[X], 3 * frame.a + 0.1 * (frame.y - frame.y.mean()))
    assert model.predict([[2.0, 0, 0]]) == pytest.approx([6], abs=0.4)


def test_a_number_that_only_names_groups_is_learned_without_losing_precision():
    random = np.random.default_rng(0)
    code, offset, member = random.normal(size=60), random.normal(size=60), np.arange(300) % 60
    x = np.column_stack([code[member], random.random(300)])
    model = engine.fit(x[:240], offset[member[:240]])
    assert model.core.lengths.min() > 0.006
    np.testing.assert_allclose(model.predict(x[240:]), offset[member[240:]], atol=0.02)


def test_large_tables_are_tuned_in_blocks_to_near_the_noise():
    frame, new = smooth(900), smooth(300, 1, noise=0)
    assert np.std(engine.fit(frame[X], frame.y).predict(new) - new.y) < 0.04


def test_wide_tables_do_as_well_as_ridge_regression():
    from tests.benchmarks import common, peers

    x, y, new, true = common.split(common.spectra(160, 600), 80, 0)
    ours, ridge = (common.rmse(fit(x, y).predict(new), true) for fit in (engine.fit, peers.ridge))
    assert ours < 1.1 * ridge


def test_classes_do_as_well_as_logistic_regression():
    from sklearn.datasets import load_wine

    from tests.benchmarks.classes import scores

    ours, logistic, *_ = np.mean(
        [scores(*load_wine(return_X_y=True), 40, seed) for seed in range(3)], axis=0
    )
    assert ours > logistic - 0.02
