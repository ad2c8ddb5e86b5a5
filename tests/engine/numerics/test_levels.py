"""Categories with levels that are rare, or were never seen."""

import numpy as np
import pandas as pd
import pytest

import engine
from engine.numerics.inputs import categories
from tests.gradients import exact_and_numeric


def strains(levels, repeats, seed=0):
    random = np.random.default_rng(seed)
    strain, dose = np.repeat(np.arange(levels), repeats), random.uniform(0, 1, levels * repeats)
    effect = random.normal(0, 10, levels)
    y = effect[strain] + 3 * dose + random.normal(0, 0.5, len(dose))
    return pd.DataFrame({"strain": [f"s{n}" for n in strain], "dose": dose}), y, effect


@pytest.mark.parametrize("model", ["auto", "textbook"])
def test_levels_beyond_those_with_a_coordinate_keep_their_own_effect(monkeypatch, model):
    monkeypatch.setattr(categories, "OWN_COORDINATE", 5)
    X, y, effect = strains(30, 4)
    asked = pd.DataFrame({"strain": [f"s{n}" for n in range(30)], "dose": 0.5})
    misses = engine.fit(X, y, model=model).predict(asked) - (effect + 1.5)
    assert np.sqrt(np.mean(misses**2)) < 1


@pytest.mark.parametrize("model", ["auto", "textbook"])
@pytest.mark.parametrize("seed", range(3))
def test_an_unseen_level_predicts_the_average(model, seed):
    X, y, effect = strains(8, 6, seed)
    fitted = engine.fit(X, y, model=model)
    new = pd.DataFrame({"strain": ["new"], "dose": [0.5]})
    assert fitted.predict(new)[0] == pytest.approx(effect.mean() + 1.5, abs=0.2 * effect.std())
    spread = fitted.core.posterior(fitted.coding.x(new)).predictive_sd[0]
    assert (0.7 if model == "auto" else 0.4) * effect.std() < spread < 2 * effect.std()


def test_the_gradient_holds_with_private_directions(monkeypatch):
    monkeypatch.setattr(categories, "OWN_COORDINATE", 3)
    core = engine.fit(*strains(10, 3)[:2]).core
    exact, numeric = exact_and_numeric(core, "sole", 0.2)
    np.testing.assert_allclose(exact, numeric, atol=1e-4)
