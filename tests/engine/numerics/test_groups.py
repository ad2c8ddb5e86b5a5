"""Days, batches and subjects as random effects."""

import pickle
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import engine
from engine.base import silent
from engine.explanation.groups import components, group_scatter
from engine.study import arrays
from engine.validation.drift import newest_against_rest
from engine.validation.plain_test import plain_test
from engine.validation.replay import replay
from tests.gradients import exact_and_numeric
from tests.support import codes, project_of, smooth, study_of, two_classes


def dosed(groups=14, seed=0, between=2.0):
    """Every mouse gets every dose. Returns the table, and each mouse's true shift."""
    random = np.random.default_rng(seed)
    mouse, dose = np.divmod(np.arange(groups * 6), 6)
    shift = random.normal(0, between, groups)
    y = 20 + 1.5 * dose + shift[mouse] + random.normal(0, 0.7, len(dose))
    return pd.DataFrame({"dose": dose * 1.0, "mouse": [f"M{m:02}" for m in mouse], "y": y}), shift


def by_day(days, per_day, between, seed=0):
    frame = smooth(days * per_day, seed)
    day = np.arange(len(frame)) // per_day
    shift = np.random.default_rng(seed).normal(0, 1, days)
    shift = between * (shift - shift.mean()) / shift.std(ddof=1)
    return frame.assign(day=[f"D{one}" for one in day], y=frame.y + shift[day])


def courses(runs=12, luck=2.0, seed=0):
    random = np.random.default_rng(seed)
    run, step = np.divmod(np.arange(runs * 8), 8)
    heat, feed = random.uniform(0, 1, (2, runs)).round(3)
    top = 10 + 4 * heat + random.normal(0, luck, runs)
    y = top[run] * (1 - np.exp(-step / 3)) + random.normal(0, 0.1, len(run))
    return pd.DataFrame({"heat": heat[run], "feed": feed[run], "hours": 2.0 * step, "y": y}), run


@pytest.mark.parametrize("seed", range(3))
def test_variances_and_shifts_agree_with_a_mixed_model(seed):
    frame, _ = dosed(seed=seed)
    fitted = engine.fit(frame[["dose"]], frame.y, groups=frame.mouse)
    mixed = smf.mixedlm("y ~ dose", frame, groups="mouse").fit()
    (ours,) = components(fitted.data, fitted.core)
    assert ours.between == pytest.approx(mixed.cov_re.iloc[0, 0] ** 0.5, rel=0.08)
    assert ours.within == pytest.approx(mixed.scale**0.5, rel=0.08)
    theirs = [effect.iloc[0] for effect in mixed.random_effects.values()]
    assert group_scatter(fitted.core, 0).shifts == pytest.approx(theirs, abs=0.15)


@pytest.mark.parametrize("member", ["steady", "growing", "shared", "quadratic"])
def test_gradients_with_shifts_and_curves_match_finite_differences(member):
    frame, run = courses(7)
    groups = np.column_stack([run, np.arange(len(run)) % 3])
    core = engine.fit(frame.drop(columns="y"), frame.y, groups=groups).core
    assert "group 0 curve" in core.spec.tuned.parameters["steady"]
    np.testing.assert_allclose(*exact_and_numeric(core, member), rtol=1e-4, atol=1e-4)


def test_a_known_group_gets_its_shift_and_a_new_one_a_wider_interval():
    frame, shift = dosed()
    found, asked = engine.validate(frame[["dose"]], frame.y, groups=frame.mouse), [[2.0]]
    for mouse in (shift.argmin(), shift.argmax()):
        own = found.model.predict(asked, groups=[f"M{mouse:02}"])
        assert own == pytest.approx(23 + shift[mouse], abs=0.8)
    assert found.model.predict(asked) == pytest.approx(23 + shift.mean(), abs=0.4)
    assert found.model.predict(asked, groups=["unheard of"]) == found.model.predict(asked)
    new, known = (np.ptp(found.interval(asked, groups=one)) for one in (None, ["M00"]))
    true_sd = np.hypot(shift.std(), 0.7)
    assert 0.9 < new / (2 * 1.645 * true_sd) < 1.7  # fourteen mice leave the quantile unsure
    assert known < 0.6 * new
    assert found.rmse == pytest.approx(true_sd, rel=0.2)


def test_no_result_of_a_group_sways_its_own_held_out_predictions():
    frame, _ = dosed(8)
    is_own = frame.mouse == "M03"
    before, after = (
        engine.validate(frame[["dose"]], y, groups=frame.mouse, folds=4).predictions
        for y in (frame.y, frame.y + 9 * is_own)
    )
    np.testing.assert_array_equal(before[is_own], after[is_own])
    assert not np.allclose(before[~is_own], after[~is_own])


def test_three_days_are_too_few_to_hold_out_so_their_variance_is_added():
    study = study_of(by_day(3, 16, between=1.0), roles={"group": "day"}, folds=4)
    assert study.errors.in_known_groups.error.value < 0.35
    assert study.validation.error.value == pytest.approx((1 + 1 / 3) ** 0.5, rel=0.35)
    assert "on a new day" in study.verdict
    assert "For a day already measured" in study.verdict


def test_a_repeat_on_another_day_is_held_out_with_its_twin():
    frame = by_day(8, 5, between=0.3)
    frame.loc[39, ["a", "b", "c"]] = frame.loc[0, ["a", "b", "c"]]
    for fold in study_of(frame, roles={"group": "day"}, folds=4).validation.folds:
        assert len({0, 39} & set(fold.test)) == 0 or not {0, 39} & set(fold.train)


def test_where_repeats_chain_all_the_days_together_each_fold_does_without_them():
    frame = by_day(8, 6, between=0.3)
    frame.loc[6::6, ["a", "b", "c"]] = frame.loc[5:41:6, ["a", "b", "c"]].to_numpy()
    validation = study_of(frame, roles={"group": "day"}, folds=4).validation
    setting = validation.samples.setting
    assert [frame.day[fold.test].nunique() for fold in validation.folds] == [2] * 4
    assert not any(set(setting[f.train]) & set(setting[f.test]) for f in validation.folds)


def test_one_odd_group_widens_the_intervals_to_reach_it_and_no_further():
    frame, _ = dosed(12, between=1.0)
    found = engine.validate(
        frame[["dose"]], frame.y + 15 * (frame.mouse == "M05"), groups=frame.mouse
    )
    assert 12 < np.ptp(found.interval([[2.0]])) / 2 < 30


def test_a_grouping_with_no_effect_gets_hardly_any_variance():
    study = study_of(by_day(10, 5, between=0.0), roles={"group": "day"}, folds=2)
    assert components(study.data, study.model)[0].between < 0.06


def test_a_fold_left_with_one_setting_has_no_group_term_to_ask():
    frame = pd.DataFrame(
        {
            "a": [25, 35, 5, 35, 5, 35],
            "lot": list("abcbcb"),
            "y": [-0.26, 0, -0.003, -0.54, -0.05, -0.28],
        }
    )
    assert (
        study_of(frame, roles={"feature": "a", "group": "lot"}, folds=2).errors.test.error.value > 0
    )


def test_time_courses_that_no_column_names_are_held_out_whole():
    frame, run = courses()
    study = study_of(frame, folds=4)
    assert "unnamed-curves" in codes(study)
    assert all(not set(run[fold.train]) & set(run[fold.test]) for fold in study.validation.folds)
    split = study_of(frame, folds=4, curves=False)
    assert "unnamed-curves" not in codes(split)
    assert split.validation.error.value < 0.5 * study.validation.error.value


def test_the_lines_of_a_factorial_are_no_time_courses():
    levels = np.linspace(-1, 1, 4)
    frame = pd.DataFrame(
        [(a, b, c) for a in levels for b in levels for c in levels], columns=[*"abc"]
    )
    y = np.random.default_rng(0).normal(size=16).repeat(4) + frame.c
    assert "unnamed-curves" not in codes(study_of(frame.assign(y=y), folds=2))


def test_a_blank_inside_an_unnamed_course_is_predicted_on_that_course():
    frame, _ = courses()
    study = study_of(frame.assign(y=frame.y.mask(frame.index == 13)), folds=2)
    assert study.answers.value == pytest.approx(frame.y[13], abs=0.35)


def test_a_group_with_most_of_the_rows_is_held_out_like_any_other():
    patient = np.append(np.zeros(30, int), np.arange(24) // 4 + 1)
    random = np.random.default_rng(0)
    x = random.normal(size=(7, 2))[patient] + random.normal(0, 0.05, (54, 2))
    found = engine.validate(x, np.where(patient % 2, "ill", "well"), groups=patient, folds=4)
    assert all(not set(patient[f.train]) & set(patient[f.test]) for f in found.validation.folds)


@pytest.mark.parametrize("model", ["auto", "textbook"])
def test_a_design_with_small_follow_up_days_is_not_tested_on_those_alone(model):
    frame = smooth(36).assign(day=["D0"] * 30 + ["D1", "D2", "D3"] * 2)
    study = study_of(frame, roles={"group": "day"}, model=model, folds=6)
    assert min(len(fold.train) for fold in study.validation.folds) == 30
    assert study.validation.error.value < 0.6 * study.validation.null_error.value


def test_time_courses_are_still_known_when_some_are_set_aside():
    project = replace(project_of(courses(6)[0], folds=2), sealed=frozenset(range(32, 48)))
    assert arrays.dataset(project).group == "curve"


def test_balanced_classes_in_three_batches_are_not_rare():
    frame = two_classes(60).assign(batch=["A", "B", "C"] * 20)
    assert "rare-class" not in codes(study_of(frame, roles={"group": "batch"}))


def test_textbook_learns_no_shifts_and_so_holds_out_even_three_groups():
    frame = by_day(3, 12, between=1.0)
    study = study_of(frame, roles={"group": "day"}, model="textbook")
    assert [frame.day[fold.test].nunique() for fold in study.validation.folds] == [1, 1, 1]


@pytest.mark.slow
def test_intervals_from_two_days_hold_for_a_third():
    covered = []
    for seed in range(12):
        random, frame, new = np.random.default_rng(seed), smooth(24, seed), smooth(200, 99)
        day = np.arange(24) % 2
        y = frame.y + random.normal(0, 2, 2)[day]
        low, high = engine.validate(frame[[*"abc"]], y, groups=day, folds=3).interval(new[[*"abc"]])
        measured = new.y + random.normal(0, 2, 200)
        covered.append(np.mean((low < measured) & (measured < high)))
    assert np.mean(covered) > 0.8


def test_the_final_test_is_for_a_new_group_even_on_rows_of_known_ones():
    frame, _ = dosed(10)
    study = study_of(frame, roles={"group": "mouse"}, folds=2)
    again = replace(study.data.samples, y=study.data.samples.y + 0.01)
    found = plain_test(study.data, study.validation, again)
    np.testing.assert_allclose(found.predicted, study.model.predict(again.x))
    assert found.units == 10


def test_operators_who_take_turns_are_no_drift_and_no_excuse_for_a_slip():
    frame = smooth(50).assign(who=["Ann", "Bob"] * 25)
    frame["y"] += np.where(frame.who == "Ann", 3, -3)
    study = study_of(frame, roles={"group": "who"}, folds=3)
    assert (
        "about as well" in newest_against_rest(study.data, study.validation, 16, silent).statement
    )
    slipped = study_of(frame.assign(y=frame.y.mask(frame.index == 10, 40)), roles={"group": "who"})
    (said,) = (one.message for one in slipped.findings if one.code == "suspect-row")
    assert float(re.search(r"point to ([\d.]+),", said)[1]) == pytest.approx(frame.y[10], abs=0.5)


def test_a_replay_keeps_each_subjects_run_of_a_common_protocol():
    frame, _ = dosed(5)
    study = study_of(frame, roles={"group": "mouse"}, folds=2)
    *_, found = replay(study.data, study.project.options, silent)
    assert len(found.rows) == len(frame) - 5


def test_a_fitted_model_is_plain_data():
    frame, _ = dosed(8)
    fitted = engine.fit(frame[["dose"]], frame.y, groups=frame.mouse)
    again = pickle.loads(pickle.dumps(fitted))
    assert again.predict([[2.5]], groups=["M01"]) == fitted.predict([[2.5]], groups=["M01"])


def test_curves_are_judged_against_the_average_curve_in_python_too():
    random, run = np.random.default_rng(0), np.repeat(np.arange(8), 5)
    x = np.column_stack([random.random(8)[run], np.tile(np.arange(5.0), 8)])
    y = x[:, 0] + 10 * x[:, 1] + random.normal(0, 0.05, 40)
    curves = y.reshape(8, 5)
    of_others = (curves.sum(axis=0) - curves) / 7
    found = engine.validate(x, y, groups=run, folds=8)
    assert found.null_rmse == pytest.approx(np.sqrt(np.mean((curves - of_others) ** 2)))
