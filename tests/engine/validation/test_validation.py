from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import engine
from engine.edits.rows import seal_rows
from engine.study.looks import run_sealed
from engine.study.study_cache import StudyCache
from tests.support import project_of, smooth, study_of, two_classes

X = ["a", "b", "c"]
RECIPES = {
    "auto": {},
    "textbook": {"model": "textbook"},
    "textbook by folds": {"model": "textbook", "inner_folds": 3},
    "slid": {"sigma_factor": 2.0, "lam_factor": 0.3},
    "typed": {"sigma": 1.0, "lam": 0.1},
    "log": {"scale": "log"},
    "bounded": {"lower": 4.5, "upper": 6.5},
    "linear baseline": {"linear_baseline": True},
    "estimate": {"roles": {"baseline": "guess"}},
    "group means": {"roles": {"baseline": "batch"}},
    "noise column": {"roles": {"noise": "spread"}},
    "groups": {"roles": {"group": "batch"}},
    "time": {"roles": {"time": "day"}},
}


def rich(rows=36):
    frame = smooth(rows)
    return frame.assign(
        guess=5 + frame.a.round(1),
        batch=[f"b{n % 6}" for n in range(rows)],
        spread=0.1 + frame.c.abs() / 9,
        day=np.arange(rows) * 1.5,
    )


@pytest.mark.slow_after_first_case
@pytest.mark.parametrize("recipe", RECIPES.values(), ids=RECIPES)
def test_a_held_out_row_cannot_sway_its_own_prediction(recipe):
    frame, row = rich(), 33
    changed = frame.assign(y=frame.y.mask(frame.index == row, 900.0))
    before, after = (study_of(table, folds=4, **recipe).validation for table in (frame, changed))
    assert after.counted[row]
    assert after.predictions[row] == pytest.approx(before.predictions[row], abs=1e-9)
    assert not np.allclose(after.predictions, before.predictions)


@pytest.mark.slow_after_first_case
@pytest.mark.parametrize("recipe", RECIPES.values(), ids=RECIPES)
def test_a_sealed_row_sways_nothing(recipe):
    frame, found = rich(), []
    for table in (frame, frame.assign(y=frame.y.mask(frame.index == 33, 900.0))):
        study = StudyCache().study(seal_rows(project_of(table, folds=3, **recipe), frozenset([33])))
        tested = run_sealed(study, replace(study.project.response.claim, limit=1.0))
        found.append((study.verdict, study.findings, tested.plain.predicted.tolist()))
    assert found[0] == found[1]


@pytest.mark.slow
def test_the_closed_form_for_large_tables_does_not_leak_either():
    frame = smooth(4000)
    before = engine.validate(frame[X], frame.y).validation
    assert before.closed_form
    row = int(np.flatnonzero(before.counted)[5])
    after = engine.validate(frame[X], frame.y.mask(frame.index == row, 60.0)).validation
    assert after.predictions[row] == pytest.approx(before.predictions[row], abs=1e-6)
    assert before.error.value == pytest.approx(0.1, rel=0.1)


def test_held_out_predictions_are_those_of_a_fit_without_the_fold():
    frame = smooth(30)
    validated = engine.validate(frame[X], frame.y)
    fold = validated.validation.folds[0]
    alone = engine.fit(frame[X].iloc[fold.train], frame.y.iloc[fold.train])
    np.testing.assert_allclose(
        validated.predictions[fold.test], alone.predict(frame[X].iloc[fold.test])
    )
    assert validated.rmse == pytest.approx(np.sqrt(np.mean((validated.predictions - frame.y) ** 2)))


def test_pasting_the_table_twice_does_not_flatter_the_error():
    frame = smooth(40, noise=0.3)
    once, twice = (
        study_of(table).validation.error.value for table in (frame, pd.concat([frame, frame]))
    )
    assert twice > 0.95 * once


@pytest.mark.slow
def test_groups_stay_together_and_time_runs_forward():
    grouped, timed = (
        study_of(rich(), roles=roles) for roles in ({"group": "batch"}, {"time": "day"})
    )
    for fold in grouped.validation.folds:
        assert not set(fold.train % 6) & set(fold.test % 6)
    assert all(fold.train.max() < fold.test.min() for fold in timed.validation.folds)


def test_stated_error_and_intervals_hold_on_new_rows():
    new, ratios, covered = smooth(1000, 99, 0.3), [], []
    for seed in range(24):
        frame = smooth(60, seed, 0.3)
        validated = engine.validate(frame[X], frame.y)
        low, high = validated.interval(new)
        ratios.append(
            validated.rmse / np.sqrt(np.mean((validated.model.predict(new) - new.y) ** 2))
        )
        covered.append(new.y.between(low, high).mean())
    assert 0.92 < np.mean(ratios) < 1.1
    assert 0.86 < np.mean(covered) < 0.95


def test_intervals_still_hold_when_a_feature_is_blank():
    frame, new = smooth(60), smooth(500, 1)
    low, high = engine.validate(frame[X], frame.y).interval(new.assign(a=np.nan))
    assert new.y.between(low, high).mean() > 0.85


def test_an_interval_is_no_narrower_than_a_few_repeats_show():
    text = "kind,t,y\nw,20,1.1\nw,30,1.9\nw,40,3.2\nw,40,4.1\n"
    text += "e,20,2\ne,30,3.1\ne,40,4.4\ne,40,5.9\ne,40,\n"
    answers = study_of(text).answers
    assert answers.low[0] < 4.4 and answers.high[0] > 5.9


def test_python_inputs_are_read_by_name_and_mask_and_refused_if_mixed():
    frame = smooth(20)
    model = engine.fit(frame[X], np.ma.masked_equal(frame.y.mask(frame.index == 0, 999), 999))
    assert model.predict(frame.loc[3, ["c", "b", "a"]]) == pytest.approx([frame.y[3]], abs=0.3)
    with pytest.raises(engine.InputError, match="numbers and also text"):
        engine.fit(frame[X].assign(a=frame.a.astype(str).mask(frame.index == 2, "n.d.")), frame.y)


def test_class_chances_are_calibrated():
    frame, new = two_classes(120), two_classes(1500, 1)
    validated = engine.validate(frame[X], frame.y)
    right = np.mean(validated.model.predict(new) == new.y)
    assert right > 0.88
    assert validated.probabilities(new).max(axis=1).mean() == pytest.approx(right, abs=0.05)


@pytest.mark.slow
def test_noise_is_labelled_by_its_source():
    frame = smooth(30, noise=0)
    repeats = pd.concat([frame.assign(y=frame.y + shift) for shift in (-0.1, 0.1)])
    found = [
        study_of(repeats),
        study_of(frame.assign(e=0.3), roles={"noise": "e"}),
        study_of(smooth(80)),
    ]
    noises = [(study.errors.noise.source, study.errors.noise.value) for study in found]
    assert noises == [
        ("replicates", pytest.approx(0.1 * 2**0.5)),
        ("column", pytest.approx(0.3)),
        ("fitted", pytest.approx(0.1, rel=0.35)),
    ]


def test_bounds_hold_for_predictions_and_intervals():
    frame = smooth(30)
    validated = engine.validate(frame[X], frame.y.clip(4.5, 6), lower=4.5, upper=6.0)
    values = np.concatenate(
        [*validated.interval(3 * frame[X]), validated.model.predict(3 * frame[X])]
    )
    assert (values.min(), values.max()) == (4.5, 6)


def test_a_baseline_that_holds_the_hard_part_lowers_the_error():
    frame = smooth(40)
    wiggle = 3 * np.sin(40 * frame.c)
    frame = frame.assign(y=frame.y + wiggle, guess=wiggle)
    with_it, without = (study_of(frame, roles={role: "guess"}) for role in ("baseline", "ignored"))
    assert with_it.validation.error.value < 0.2 * without.validation.error.value
    assert "baseline gives" in with_it.explain(0).notes[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,y\n1.5,2\n2.5,3\n", "Too few rows"),
        ("a,y\n1.5,2\n2.5,2\n4,2\n7,2\n", "constant"),
        ("a,y\n1,2\n1,3\n1,5\n1,4\n", "No usable feature"),
        ("a,y\n1.5,2\n2.5,1e200\n4,1\n7,2\n", "infinite"),
        ("a,y\n" + "".join(f"{n * 1.5},word {n}\n" for n in range(12)), "text"),
    ],
)
def test_what_cannot_be_learned_gets_a_plain_message(text, cause):
    with pytest.raises(engine.InputError, match=cause):
        study_of(text)
