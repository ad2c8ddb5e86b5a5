"""A small edit, or a reopening, reuses earlier work and never lets a fold see its own rows."""

import base64
import json
import zipfile
from dataclasses import replace

import numpy as np
import pytest

from engine.base import silent
from engine.edits import cells, rows
from engine.numerics import fitting, lapack
from engine.numerics.auto import committee
from engine.storage.project_file import load_project, save_project
from engine.study.study import Draft, Recalled
from engine.study.study_cache import StudyCache
from engine.validation import folds, nested, warm_start
from tests.support import project_of, smooth

NEW_ROW = {0: ["0.3"], 1: ["-0.2"], 2: ["0.1"], 3: ["5.7"]}


@pytest.fixture(autouse=True)
def _small_tables_too(monkeypatch):
    monkeypatch.setattr(warm_start, "FEWEST_SETTINGS", 30)


def started(frame):
    cache, project = StudyCache(), project_of(frame, folds=3)
    return cache, project, cache.study(project)


def test_rows_keep_their_folds_and_the_error_is_about_that_of_a_cold_start():
    cache, project, before = started(smooth(60))
    longer = cells.set_cells(project, [60], NEW_ROW)
    first, *_, after = cache.stages(longer, silent)
    assert type(first) is Draft and first.model.spec.tuned is before.model.spec.tuned
    assert len(first.model.samples) == 61
    assert list(after.validation.fold_of_row[:60]) == list(before.validation.fold_of_row)
    new = smooth(50, 1).to_numpy()[:, :3]
    cold = StudyCache().study(longer).model.predict(new)
    np.testing.assert_allclose(after.model.predict(new), cold, atol=0.03)


@pytest.mark.slow
def test_no_earlier_result_of_a_row_reaches_its_own_prediction():
    def predicted(y):
        frame = smooth(60)
        cache, project, _ = started(frame.assign(y=frame.y.mask(frame.index == 7, y)))
        project = cells.set_cells(project, [60], NEW_ROW)
        assert cache.study(project).tunings[0].is_warm
        study = cache.study(cells.set_cells(project, [7], {3: ["5.2"]}))
        assert study.tunings[0].is_warm
        return study.validation.predictions

    low, high = predicted(4.6), predicted(5.8)
    assert low[7] == high[7] and (low != high).any()


def test_a_repeat_joins_its_settings_fold():
    cache, project, before = started(frame := smooth(60))
    for row in range(3):
        repeat = {
            index: [str(value)] for index, value in enumerate(frame.iloc[row] + [0, 0, 0, 0.1])
        }
        after = cache.study(project := cells.set_cells(project, [60 + row], repeat))
    assert list(after.validation.fold_of_row[60:]) == list(before.validation.fold_of_row[:3])


@pytest.mark.parametrize(
    "edit",
    [
        lambda project: rows.exclude_rows(project, frozenset([4])),
        lambda project: cells.set_cells(project, [4], {0: ["0.5"]}),
        lambda project: cells.set_cells(project, range(9), {3: ["5"] * 9}),
    ],
)
def test_any_other_edit_starts_cold(edit):
    cache, project, _ = started(smooth(60))
    after, cold = cache.study(edit(project)), StudyCache().study(edit(project))
    np.testing.assert_array_equal(after.validation.predictions, cold.validation.predictions)


def reopened(study, path):
    save_project(path, study.project, study.tunings)
    project, tunings = load_project(path)
    return list(StudyCache(tunings).stages(project, silent))


def test_a_warm_start_reopens_with_its_folds(tmp_path, monkeypatch):
    cache, project, _ = started(smooth(60))
    study = cache.study(cells.set_cells(project, [60], NEW_ROW))
    monkeypatch.delattr(committee, "tune")
    again = reopened(study, tmp_path / "p.ridgelab")[-1]
    np.testing.assert_array_equal(again.validation.predictions, study.validation.predictions)


def test_a_large_table_reopens_from_its_saved_validation(tmp_path, monkeypatch):
    monkeypatch.setattr(folds, "NESTED_UP_TO", 30)
    cache, project, study = started(smooth(60))
    with monkeypatch.context() as patch:
        patch.delattr(nested, "leave_groups_out")
        patch.delattr(lapack, "factorize")
        first, *_, again = reopened(study, tmp_path / "p.ridgelab")
    assert first == Recalled(3, study.verdict)
    assert (again.verdict, again.findings) == (study.verdict, study.findings)
    assert not again.validation.is_prepared
    np.testing.assert_allclose(again.explain(5).influence, study.explain(5).influence)
    ours, theirs = (one.model.posterior(study.data.samples.x + 0.1) for one in (again, study))
    np.testing.assert_allclose(ours.mean, theirs.mean)
    np.testing.assert_allclose(ours.latent_sd, theirs.latent_sd)
    slid = project.with_options(lam_factor=30.0)
    first, *_, last = StudyCache(study.tunings).stages(slid, silent)
    assert type(first) is Draft and last.verdict == cache.study(slid).verdict != study.verdict


def with_cache_edited(path, edit):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    (tuning,) = json.loads(parts["cache.json"])
    edit(tuning)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in (parts | {"cache.json": json.dumps([tuning])}).items():
            archive.writestr(name, content)
    return load_project(path)


def one_number_off(name):
    def edit(tuning):
        numbers = np.frombuffer(base64.b64decode(tuning["validated"][name])).copy()
        numbers[1] += 50
        tuning["validated"][name] = base64.b64encode(numbers).decode()

    return edit


def noisier(tuned):
    for values in tuned["parameters"].values():
        values["noise"][0] += 3


EDITS = {
    "weights": one_number_off("weights"),
    "held out": one_number_off("held_out"),
    "verdict": lambda tuning: tuning["validated"].update(verdict="It is perfect."),
    "model's tuning": lambda tuning: noisier(tuning["model"]),
    "fold's tuning": lambda tuning: noisier(tuning["folds"][0]),
}


@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
def test_an_edited_cache_gives_the_numbers_of_solving_anew(tmp_path, monkeypatch, edit):
    monkeypatch.setattr(folds, "NESTED_UP_TO", 30)
    *_, study = started(smooth(60))
    save_project(path := tmp_path / "p.ridgelab", study.project, study.tunings)
    project, tunings = with_cache_edited(path, edit)
    first, *_, again = StudyCache(tunings).stages(project, silent)
    project, tunings = with_cache_edited(path, lambda tuning: tuning.pop("validated"))
    solved, x = StudyCache(tunings).study(project), study.data.samples.x + 0.1
    np.testing.assert_allclose(again.model.predict(x), solved.model.predict(x))
    np.testing.assert_allclose(again.validation.predictions, solved.validation.predictions)
    assert type(first) is Draft


def test_weights_of_another_model_are_not_used():
    *_, study = started(smooth(60))
    samples, options, tuned = study.model.samples, study.project.options, study.model.spec.tuned
    stale = np.ravel([ridge.weights for ridge in study.model.ridges])
    options = replace(options, lam_factor=1.1)
    wanted = fitting.fit(samples, options, tuned=tuned).predict(samples.x)
    for weights in (stale, stale[:-1], stale * np.nan):
        model = fitting.fit(samples, options, tuned=tuned, weights=weights)
        np.testing.assert_array_equal(model.predict(samples.x), wanted)
