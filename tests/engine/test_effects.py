import numpy as np
import pandas as pd
import pytest

from engine.base import silent
from engine.edits.columns import add_formula
from engine.explanation.effects import about_effect, about_effects, main_effects
from engine.explanation.importance import importances
from engine.explanation.interactions import about_interaction, interaction_curves, interactions
from engine.study.study_cache import StudyCache
from engine.validation.loss import Estimate
from engine.wording.tabulation import estimates_text
from tests.benchmarks.interactions import found_in, table
from tests.support import project_of, smooth, study_of


def pairs_of(study):
    return interactions(study.profiler, study.validation, silent)


def test_main_effects_follow_the_true_curves_and_are_put_in_words():
    frame = smooth(70, noise=0.03)
    study = study_of(frame.assign(y=3 * frame.a - 2 * frame.b**2 + (frame.y - frame.y.round(1))))
    a, b, c = main_effects(study.profiler, study.validation, silent)
    for effect, truth in ((a, 3 * a.grid), (b, -2 * b.grid**2), (c, 0 * c.grid)):
        assert np.ptp(effect.value - truth) < 0.15
    assert np.std(a.adjusted - 3 * frame.a) < 0.1
    assert "raises y by 5.9" in about_effect(study.data, a)
    assert "peaks near" in about_effect(study.data, b)


@pytest.mark.slow_after_first_case
@pytest.mark.parametrize("seed", range(4))
def test_an_additive_table_gets_no_interaction_and_a_planted_one_comes_first(seed):
    assert not any(one.is_clear for one in found_in(table(seed)[0]))
    frame, pair = table(seed, planted=True)
    first = found_in(frame)[0]
    assert (first.columns, first.is_clear) == (pair, True)


def test_pure_noise_gets_no_interaction_however_well_the_model_remembers_it():
    frame = smooth(60).assign(y=np.random.default_rng(1).normal(size=60))
    study = study_of(frame, model="textbook", sigma=0.7, lam=1e-6)
    assert not any(one.is_clear for one in pairs_of(study))


def test_inputs_that_go_together_are_not_taken_to_interact():
    frame = smooth(80)
    frame["b"] = frame.a + 0.15 * frame.b
    study = study_of(frame.assign(y=frame.a**2 + frame.b**2 + frame.c), model="textbook")
    assert not any(one.is_clear for one in pairs_of(study))


def test_the_sentence_gives_the_effect_at_each_level():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"T": np.arange(40.0) + 11, "Base": random.choice(["KOH", "DBU"], 40)})
    slope = np.where(frame.Base == "KOH", 2, -1)
    study = study_of(frame.assign(y=100 + slope * frame["T"] + random.normal(0, 0.05, 40)))
    (one,) = pairs_of(study)
    curves = interaction_curves(study.profiler, study.validation, one.columns)
    np.testing.assert_allclose(sorted(curves.value[:, -1] - curves.value[:, 0]), [-39, 78], atol=3)
    said = about_interaction(study.data, one, curves)
    assert said.startswith("Changing T from 11 to 50 raises y by 7")
    assert "when Base is KOH, but lowers it by 3" in said


def test_classes_that_depend_on_two_inputs_at_once_show_it():
    frame = smooth(90)
    first = pairs_of(study_of(frame.assign(y=np.where(frame.a * frame.b > 0, "u", "v"))))[0]
    assert (first.columns, first.is_clear) == ((0, 1), True)


def test_effects_of_a_model_without_skill_are_said_to_be_chance():
    frame = smooth(30)
    for y, is_chance in ((frame.y, False), (np.random.default_rng(1).normal(size=30), True)):
        study = study_of(frame.assign(y=y), folds=5)
        found = main_effects(study.profiler, study.validation, silent)
        first = about_effects(study.profiler, study.validation, found)[0]
        assert ("may be chance" in first) == is_chance


def test_no_effect_is_drawn_for_one_channel_of_a_spectrum():
    random, nm = np.random.default_rng(0), np.arange(900, 1000, 2)
    heights, heat = random.random((20, 1)), random.integers(20, 80, 20)
    frame = pd.DataFrame(heights * np.exp(-(((nm - 950) / 15) ** 2)) + 0.1, columns=nm).round(5)
    study = study_of(
        frame.assign(heat=heat, y=50 * heights[:, 0] + heat + random.random(20)),
        roles={"feature": "heat"},
        folds=2,
    )
    (effect,) = main_effects(study.profiler, study.validation, silent)
    assert study.data.fields[effect.column].name == "heat"


@pytest.mark.slow
def test_terms_of_twin_inputs_that_cancel_each_other_are_no_interaction():
    frame = smooth(60, 5)
    frame["b"] = frame.a + 0.15 * frame.b
    noise = np.random.default_rng(5).normal(0, 0.03, 60)
    study = study_of(frame.assign(y=frame.a**2 + np.exp(frame.b) + frame.c + noise))
    assert [one.is_clear for one in pairs_of(study)] == [False, False]


def test_a_column_that_acts_through_a_formula_matters():
    frame = smooth(40)
    project = project_of(frame.assign(y=frame.a * frame.b + 0.01 * frame.y), folds=3)
    study = StudyCache().study(add_formula(project, "product", "a * b"))
    added = {o.name: o.increase.value for o in importances(study.data, study.validation, silent)}
    assert min(added["a"], added["b"]) > added["product"] / 2 > added["c"]


def test_a_percentage_changes_by_points_and_no_standard_error_rounds_to_zero():
    frame = smooth(30)
    frame = frame.assign(y=50 + 10 * frame.a).rename(columns={"y": "y (%)"})
    study = study_of(frame, target="y (%)", folds=2)
    first, *_ = main_effects(study.profiler, study.validation, silent)
    assert about_effect(study.data, first).endswith(" points.")
    texts = estimates_text(study.data, [Estimate(13, 2), Estimate(11, 1), Estimate(3, 0.4)])
    assert texts == ["13 % (SE 2)", "11 % (SE 1)", "3 % (SE 0.4)"]
