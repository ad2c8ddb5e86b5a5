"""No rename, change of unit, switch of target, reload or reopening changes what anything means."""

import os
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from engine import InputError
from engine.base import silent
from engine.domain.values import Domain, Factor
from engine.edits import cells, columns, naming, rows
from engine.edits.reload import reload
from engine.edits.roles import set_role, show
from engine.planning.advice import advise
from engine.planning.goals import Goal
from engine.storage.opening import open_any
from engine.storage.project_file import load_project, save_project
from engine.study.looks import run_sealed
from engine.study.planning import Planning
from engine.study.study_cache import StudyCache
from engine.table.computed import formula_text
from engine.validation.claim import Claim
from tests.support import project_of, smooth, study_of, two_classes

WALKS = 40 if os.environ.get("RIDGELAB_LONG") else 3
TEMP, MASS, SOLVENT, MOUSE, PRODUCT, PRODUCT_SD, PEAK, DENSE, ESTIMATE = range(9)
# Into the first unit, written out so that the check does not rest on the program's conversions.
HEAT = {"°C": lambda t: t, "K": lambda t: t - 273.15, "°F": lambda t: (t - 32) / 1.8}
WEIGHT = {"g": lambda m: m, "mg": lambda m: m / 1000, "kg": lambda m: m * 1000}
UNITS = {TEMP: HEAT, PEAK: HEAT, **dict.fromkeys((MASS, PRODUCT, PRODUCT_SD, ESTIMATE), WEIGHT)}


def source():
    random, count = np.random.default_rng(4), 30
    temp, mass = random.uniform(20, 80, count).round(1), random.uniform(1, 9, count).round(2)
    product = 20 + temp / 4 + 2 * mass + random.normal(0, 0.5, count)
    frame = {
        "Temp (°C)": temp,
        "Mass (g)": mass,
        "Solvent": np.resize(["water", "oil", "ether"], count),
        "Mouse": np.arange(count) // 2 * 7 % 15 + 101,
        "Product (g)": np.where(np.arange(count) < 28, product.round(2), np.nan),
        "Product SD": random.uniform(0.4, 0.6, count).round(2),
        "Peak (°C)": np.where(np.arange(count) < 29, (temp + mass**2 / 3).round(), np.nan),
    }
    return pd.DataFrame(frame).to_csv(index=False)


def set_up():
    project = set_role(open_any(source())[0], [PEAK, PRODUCT], "result")
    project = columns.add_formula(project, "Dense", "Mass / (Temp + 10)")
    project = project.with_options(folds=3, lower=-10.0, upper=95.0).with_response(
        noise=0.4, goal=Goal("value", 60.0), claim=Claim("squared", 1.0, cap=9.0)
    )
    project = show(project, PRODUCT).with_options(folds=3, lower=2.0, upper=55.0)
    project = columns.add_formula(project, "Estimate", "20 + Temp / 5 + Mass", is_baseline=True)
    project = naming.set_unit(project, ESTIMATE, "g", convert=False)
    project = project.with_response(
        claim=Claim("tolerance", 0.3, cap=2.0, tolerance=0.2), goal=Goal("max", high=46.0)
    )
    factors = (Factor(TEMP, 40, 60, 5), Factor(MASS, 2, 8, 1.5), Factor(SOLVENT, levels=("oil",)))
    project = cells.set_cells(replace(project, domain=Domain(factors)), [3], {MASS: ["4.4"]})
    return rows.seal_rows(project, frozenset([0, 10]))


def at_source(values, field):
    return UNITS[field.id][field.unit](values) if field.id in UNITS else values


def physically(project):
    """The suggestions, and each result's predictions and final test, in the source's units."""
    studies = StudyCache().studies(project)
    campaign = Planning(studies).campaign
    *_, advice = advise(campaign, 2, None, silent, 0)
    picks = advice.suggestions.forecast
    found = {"next": [*map(at_source, picks.x.T, campaign.region.fields), picks.chance_in_spec]}
    for study in studies:
        data, claim, answers = study.data, study.project.response.claim, study.answers
        tested = run_sealed(study, claim).claimed
        predicted = (answers.value, answers.low, answers.high, study.validation.predictions)
        found[data.target.id] = [
            [field.id for field in data.fields],
            *(at_source(values, data.target) for values in predicted),
            [tested.rows, tested.exceeded, tested.bound, tested.mean_bound / claim.cap],
        ]
    return found


def step(project, random, path):
    index = int(random.integers(len(project.table.columns)))
    match random.integers(7):
        case 0:
            name = random.choice(["SD", "Run", "Yield", "Patient", "x y"]) + "_" * index
            return naming.rename_column(project, index, name)
        case 1 | 2:
            index = int(random.choice(list(UNITS)))
            unit = random.choice(list(UNITS[index]))
            has_unit = project.table.columns[index].unit
            return naming.set_unit(project, index, str(unit), convert=True) if has_unit else project
        case 3:
            return rows.sort_rows(project, index, bool(random.integers(2)))
        case 4:
            return show(project, index)
        case 5:
            fresh, _ = open_any(source())
            merged = reload(project, fresh.as_read, fresh.source)
            assert merged.conflicts == ()
            return merged.project
    save_project(path, project)
    return load_project(path)[0]


@pytest.fixture(scope="module")
def at_first():
    return physically(set_up())


@pytest.mark.slow_after_first_case
@pytest.mark.parametrize("seed", range(WALKS))
def test_any_sequence_of_harmless_edits_leaves_everything_physically_the_same(
    seed, at_first, tmp_path
):
    project, random = set_up(), np.random.default_rng(seed)
    for _ in range(40):
        project = step(project, random, tmp_path / "p.ridgelab")
    project = cells.set_cells(project, [29], {SOLVENT: ["oil"]})  # an edit makes guesses again
    found = physically(show(cells.set_cells(project, [29], {SOLVENT: ["ether"]}), PRODUCT))
    assert found.keys() == at_first.keys() == {PRODUCT, PEAK, "next"}
    for result, parts in at_first.items():
        for now, before in zip(found[result], parts, strict=True):
            np.testing.assert_allclose(now, before, rtol=1e-4)


def test_a_converted_formula_says_what_it_now_computes():
    project = naming.set_unit(naming.set_unit(set_up(), TEMP, "K", True), MASS, "mg", True)
    text = formula_text(project.table, project.table.columns[DENSE])
    assert text == "(Mass / 1000) / ((Temp - 273.15) + 10)"
    retyped = columns.set_formula(project, DENSE, text).table.columns[DENSE]
    np.testing.assert_allclose(retyped.values, set_up().table.columns[DENSE].values)
    back = naming.set_unit(naming.set_unit(project, TEMP, "°C", True), MASS, "g", True)
    assert formula_text(back.table, back.table.columns[DENSE]) == "Mass / (Temp + 10)"


def test_lopsided_costs_stay_in_money():
    project = set_up().with_response(claim=Claim("lopsided", 5.0, cost_high=2.0))
    claim = naming.set_unit(project, PRODUCT, "mg", True).response.claim
    assert (claim.limit, claim.cost_high, claim.cost_low) == (5.0, 0.002, 0.001)


def test_a_result_is_never_a_feature_of_another():
    project = columns.add_formula(set_up(), "Gain", "Peak - Temp")
    assert [c.id for c in project.features] == [TEMP, MASS, SOLVENT, DENSE]
    with pytest.raises(InputError, match="computed from the result Peak"):
        StudyCache().study(set_role(project, [9], "feature"))


def test_a_look_at_an_input_hides_its_copies_from_it_alone():
    project = show(set_up(), MASS)
    assert [c.id for c in project.features] == [TEMP, SOLVENT]
    assert {MASS, DENSE} <= {c.id for c in show(project, PRODUCT).features}


def test_the_wanted_class_survives_a_new_label():
    project = project_of(two_classes(20)).with_response(goal=Goal("max", wanted="low"))
    longer = cells.set_cells(project, [0, 1], {3: ["fair", "fair"]})
    campaign = Planning(StudyCache().studies(longer.with_options(folds=2))).campaign
    assert "low" in campaign.text and "high" not in campaign.text


def test_an_edited_baseline_formula_holds_at_new_settings():
    """The two formulas agree on every row, and differ below zero."""
    frame = smooth(12).assign(a=lambda f: f.a.abs())
    project = columns.add_formula(project_of(frame, folds=2), "Base", "a", is_baseline=True)
    cache, spot = StudyCache(), np.array([[-2.0, 0, 0, np.nan]])
    assert cache.study(project).data.complete(spot)[0, -1] == -2
    assert cache.study(columns.set_formula(project, 4, "abs(a)")).data.complete(spot)[0, -1] == 2


def test_a_baseline_in_another_unit_is_converted():
    frame = smooth(14).rename(columns={"y": "y (g)"})
    grams, milligrams = (
        study_of(frame.assign(**{name: size * (5 + frame.a)}), roles={"baseline": "e"}, folds=2)
        for name, size in (("e (g)", 1), ("e (mg)", 1000))
    )
    np.testing.assert_allclose(milligrams.validation.predictions, grams.validation.predictions)
