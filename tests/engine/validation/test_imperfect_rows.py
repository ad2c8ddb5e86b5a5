"""Accidents, bounds and stated noise reach the model and its intervals as they should."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import engine
from engine.edits.cells import set_cells
from engine.edits.merging import append_rows
from engine.edits.naming import set_unit
from engine.storage.reading import read_table
from engine.study.study_cache import StudyCache
from engine.table.matching import match
from tests.support import project_of


def test_accidents_do_not_widen_the_intervals():
    """More than a tenth of the rows are spoiled, so a 90% interval that held them would be vast."""
    random, noise = np.random.default_rng(0), 0.1
    x = np.linspace(0, 1, 64)
    y = 5 + np.sin(3 * x) + random.normal(0, noise, len(x))
    spoiled = np.arange(3, 64, 7)
    y[spoiled] += random.uniform(3, 6, len(spoiled)) * (-1) ** np.arange(len(spoiled))
    found = engine.validate(x[:, None], y, folds=4)
    assert found.model.doubted[spoiled].all()
    low, high = found.interval(x[8:-8, None])
    assert np.median(high - low) == pytest.approx(2 * 1.645 * noise, rel=0.5)


def test_a_bound_that_says_nothing_counts_for_nothing():
    """Results near 5 are known to be under 9, so such rows leave their settings unexplored."""
    x = np.concatenate([np.linspace(0, 0.4, 14), np.linspace(0.6, 1, 14), np.full(6, 0.5)])
    y = (5 + np.sin(6 * x) + np.random.default_rng(0).normal(0, 0.1, len(x))).round(3)
    model = engine.fit(x[:, None], [*map(str, y[:28]), *["<9"] * 6])
    measured = engine.fit(x[:, None], y)
    assert measured.influence([[0.5]])[0, 28:].sum() > 0.3
    assert abs(model.influence([[0.5]])[0, 28:].sum()) < 0.02


@pytest.mark.parametrize("is_reopened", [False, True])
def test_turning_values_into_bounds_makes_a_new_model(is_reopened):
    """The numbers stay the same: 7 becomes >7. The line that they hid reaches 10."""
    x = np.linspace(0, 1, 30).round(3)
    y = (10 * x + np.random.default_rng(0).normal(0, 0.1, len(x))).round(2).clip(max=7)
    table = pd.DataFrame({"x": [*x, 0.95], "y": [*y, np.nan]})
    project, cache = project_of(table, folds=2, scale="linear"), StudyCache()
    before = cache.study(project)
    rows = np.flatnonzero(y == 7).tolist()
    bounded = set_cells(project, rows, {1: [">7"] * len(rows)})
    after = (StudyCache(before.tunings) if is_reopened else cache).study(bounded)
    assert before.answers.value[0] == pytest.approx(7, abs=0.2)
    assert after.answers.value[0] == pytest.approx(9.5, abs=0.6)


MELTING = "x,Tm (°C),Spread (°C)\n1.5,40,0.5\n2.5,52,1\n3.5,61,2\n4.5,75,0.5\n"


@pytest.mark.parametrize(("unit", "per_degree", "first"), [("K", 1, 313.15), ("°F", 1.8, 104)])
def test_a_stated_noise_is_converted_as_a_difference(unit, per_degree, first):
    project = project_of(MELTING, "Tm")
    project = replace(project, responses=(replace(project.response, noise=0.5),))
    converted = set_unit(project, 1, unit, convert=True)
    assert converted.target.values[0] == pytest.approx(first)
    assert converted.response.noise == pytest.approx(0.5 * per_degree)


@pytest.mark.parametrize(("unit", "per_degree"), [("K", 1), ("°F", 1.8)])
@pytest.mark.parametrize("changed", ["Tm", "Spread"])
def test_a_noise_column_is_converted_as_a_difference(unit, per_degree, changed):
    project = project_of(MELTING, "Tm", {"noise": "Spread"})
    noise = set_unit(project, project.table.index(changed), unit, convert=True).table.columns[2]
    assert noise.unit == unit
    assert noise.values == pytest.approx(per_degree * np.array([0.5, 1, 2, 0.5]))


def test_a_result_in_kelvin_is_fitted_with_its_noise_in_celsius():
    """Read as a temperature, a noise of 0.5 °C would be 274 K, and drown the curve."""
    x = np.linspace(0, 1, 30).round(3)
    curve = 320 + 20 * np.sin(3 * x)
    spread = np.tile([0.3, 0.5, 0.8], 10)
    measured = (curve + np.random.default_rng(0).normal(0, spread)).round(2)
    table = pd.DataFrame({"x": x, "Tm (K)": measured, "Spread (°C)": spread})
    table.loc[30] = [0.5, np.nan, np.nan]
    project = project_of(table, "Tm", {"noise": "Spread"}, folds=2, scale="linear")
    study = StudyCache().study(project)
    assert study.answers.value[0] == pytest.approx(320 + 20 * np.sin(1.5), abs=0.5)
    assert study.data.samples.noise == pytest.approx(spread)


@pytest.mark.parametrize(("unit", "row"), [("K", "353.15,2"), ("°F", "176,3.6")])
def test_an_appended_noise_column_is_converted_as_a_difference(unit, row):
    project = project_of(MELTING, "Tm", {"noise": "Spread"})
    other = read_table(f"x,Tm ({unit}),Spread ({unit})\n5.5,{row}\n", like=project.table).table
    table = append_rows(project, match(other, project.table)).project.table
    assert [column.values[-1] for column in table.columns] == pytest.approx([5.5, 80, 2])
