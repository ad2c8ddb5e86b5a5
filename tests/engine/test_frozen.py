"""A frozen model predicts the same for good."""

import zipfile

import numpy as np
import pandas as pd
import pytest

from engine.base import InputError
from engine.edits import columns, naming, rows
from engine.edits.cells import set_cells
from engine.edits.freezing import freeze, unfreeze
from engine.edits.merging import append_rows
from engine.edits.related import add_related, match_related
from engine.edits.reload import reload
from engine.edits.roles import set_role, show
from engine.explanation.prediction import predict
from engine.numerics import fitting
from engine.project.history.commit import begun, commit
from engine.storage.project_file import load_project, save_project
from engine.storage.reading import read_table
from engine.study import arrays
from engine.study.results import with_predictions
from engine.study.study_cache import StudyCache
from engine.table.matching import match, matched
from tests.curves import alcohols, mixtures
from tests.support import codes, project_of, smooth, two_classes


def table_of(frame):
    return read_table(frame.to_csv(index=False)).table


def frozen(project):
    study = StudyCache().study(project)
    return freeze(project, [study]), study


def answers(study, frame):
    """Value and interval, or chances, for rows that are given in their first names and units."""
    table = matched(table_of(frame), study.project.table)
    x = arrays.matrix(table, np.arange(len(table)), study.data.fields)
    found = predict(study.validation, x)
    return (
        np.array([found.value, found.low, found.high]) if found.chances is None else found.chances
    )


def appended(project, frame):
    return append_rows(project, match(table_of(frame), project.table), all_new=True).project


def with_accidents(rows=40, seed=0):
    frame = smooth(rows, seed).astype({"y": object})
    frame.loc[3, "y"], frame.loc[frame.y < 4.3, "y"] = 12, "<4.3"
    return frame


KINDS = {
    "numbers": lambda seed: smooth(24, seed),
    "classes": lambda seed: two_classes(24, seed),
    "spectra": lambda seed: mixtures(20, seed),
    "molecules": lambda seed: alcohols(8).sample(20, random_state=seed),
}


@pytest.mark.slow_after_first_case
@pytest.mark.parametrize("kind", KINDS)
def test_no_edit_and_no_reopening_moves_it(kind, tmp_path, monkeypatch):
    make = KINDS[kind]
    project, before = frozen(project_of(make(0)))
    monkeypatch.setattr("engine.numerics.fitting._tuned", lambda *_: pytest.fail("searched again"))
    target = project.table.index("y")
    project = appended(project, make(2))
    project = set_cells(project, [1], {target: [project.table.columns[target].text(9)]})
    project = rows.exclude_rows(project, frozenset({2, 3}))
    project = rows.insert_rows(rows.delete_rows(project, frozenset({0, 5})), 0, 3)
    project = columns.insert_column(naming.rename_column(project, target, "outcome"), 0)
    save_project(tmp_path / "p.ridgelab", project)  # with no cache of tunings
    project, _ = load_project(tmp_path / "p.ridgelab")
    after = StudyCache().study(project)
    np.testing.assert_allclose(answers(after, make(4)), answers(before, make(4)), rtol=1e-9)
    assert after.verdict.startswith(f"Frozen since {project.frozen[0].day}.")
    assert "outcome" in after.verdict
    assert "frozen-rows-changed" in codes(after)
    assert "frozen-model-moved" not in codes(after)


def test_unfreezing_lets_it_learn_what_came_since():
    project, _ = frozen(project_of(smooth(20)))
    project = appended(project, smooth(10, 1))
    cache = StudyCache()
    assert len(cache.study(project).data.samples) == 20
    assert "frozen-rows-changed" not in codes(cache.study(project))
    assert len(cache.study(unfreeze(project, [project.shown])).data.samples) == 30


def test_a_reload_changes_the_table_and_not_the_model():
    project, before = frozen(project_of(smooth(24)))
    changed = pd.concat([smooth(24).assign(y=lambda f: f.y + 1), smooth(30, 1)])
    fresh = table_of(changed[["y", "c", "b", "a"]])
    project = commit(project, reload(project, fresh, project.source).project, "Reload")
    after = StudyCache().study(project)
    assert len(project.table) == 54
    np.testing.assert_allclose(answers(after, smooth(5, 2)), answers(before, smooth(5, 2)))


@pytest.mark.slow_after_first_case
@pytest.mark.parametrize("options", [{}, {"scale": "log"}, {"model": "textbook"}])
def test_in_other_units_it_gives_the_same_quantities(options):
    titles = {"a": "a (°C)", "b": "b (h)", "y": "y (g)"}
    project, before = frozen(project_of(with_accidents().rename(columns=titles), **options))
    for name, unit in {"a": "K", "b": "min", "y": "mg"}.items():
        converted = naming.set_unit(project, project.table.index(name), unit, convert=True)
        project = commit(project, converted, "Convert")
    after, asked = StudyCache().study(project), smooth(6, 1).rename(columns=titles)
    np.testing.assert_allclose(answers(after, asked), 1000 * answers(before, asked), rtol=1e-6)
    assert not {"frozen-model-moved", "frozen-rows-changed"} & codes(after)


@pytest.mark.slow
def test_it_keeps_what_it_borrowed():
    titles = {"a": "a (h)", "y": "y (g)"}
    frame = smooth(30).rename(columns=titles).assign(quick=lambda f: (2 * f["y (g)"]).round(1))
    frame.loc[12:, "y (g)"] = np.nan
    project = project_of(frame, roles={"result": "quick"})
    earlier = project_of(smooth(20, 3).rename(columns=titles))
    project = add_related(project, earlier, match_related(project, earlier))
    project, before = frozen(project)
    assert before.data.lenders
    measured = set_cells(project, [20], {3: ["5.5"]})
    with pytest.raises(InputError, match="cannot be set aside"):  # its quick result was borrowed
        commit(measured, rows.seal_rows(measured, frozenset({20})), "Set aside")
    project = commit(project, columns.delete_columns(project, [4]), "Delete the quick result")
    for name, unit in {"a": "min", "y": "mg"}.items():
        project = naming.set_unit(project, project.table.index(name), unit, convert=True)
    after, asked = StudyCache().study(project), smooth(6, 1).rename(columns=titles)
    np.testing.assert_allclose(answers(after, asked), 1000 * answers(before, asked), rtol=1e-5)
    assert "frozen-model-moved" not in codes(after)


def test_it_says_so_when_the_program_would_predict_otherwise(monkeypatch):
    project, _ = frozen(project_of(smooth(24)))
    restore = fitting.ModelSpec.restore
    monkeypatch.setattr(fitting.ModelSpec, "restore", lambda *given: restore(*given) + 0.05)
    moved = StudyCache().study(project).findings[0]
    assert moved.code == "frozen-model-moved"
    assert "by up to 0.05" in moved.message


REFUSED = {
    "settings are locked": lambda p: p.with_options(model="textbook"),
    "needs the column a": lambda p: columns.delete_columns(p, [0]),
    "needs the column y": lambda p: columns.delete_columns(p, [3]),
    "a must stay what it is": lambda p: columns.set_kind(p, 0, "category"),
    "c keeps its role": lambda p: set_role(p, [2], "ignored"),
    "cannot be set aside": lambda p: rows.seal_rows(p, frozenset({1})),
    "must stay in °C": lambda p: naming.set_unit(p, 3, "K", convert=True),
}


def test_what_it_cannot_follow_is_refused():
    project, _ = frozen(project_of(smooth(20).rename(columns={"y": "y (°C)"}), scale="log"))
    for why, edit in REFUSED.items():
        with pytest.raises(InputError, match=why):
            commit(project, edit(project), "Edit")
        thawed = unfreeze(project, [project.shown])
        commit(thawed, edit(thawed), "Edit")


def test_one_result_is_frozen_while_another_goes_on_learning():
    frame = smooth(20).assign(z=lambda f: (f.a + f.c**2).round(3))
    project = project_of(frame, roles={"result": "z"})
    project, before = frozen(project)
    of_z = show(appended(project, smooth(8, 1).assign(z=1.0)), project.table.columns[4].id)
    of_z = commit(of_z, set_role(of_z, [1], "ignored"), "Ignore b")
    z, y = StudyCache().studies(of_z)
    assert (len(z.data.samples), len(z.data.features)) == (28, 2)
    np.testing.assert_allclose(answers(y, smooth(5, 2)), answers(before, smooth(5, 2)))


def test_why_and_the_export_follow_its_rows_to_their_new_places():
    frame = smooth(20)
    project, before = frozen(project_of(frame))
    project = appended(rows.delete_rows(project, frozenset({0, 19})), smooth(1, 1))
    study = StudyCache().study(project)
    why = study.explain(18)
    assert why.influence @ frame.y == pytest.approx(why.value)
    assert [study.data.name_row(at) for at in (0, 1)] == ["row 1 (deleted)", "row 1"]
    exported = {c.name: c.values for c in with_predictions([study], lambda *_: None)}
    expected = [*before.validation.predictions[1:19], why.value]
    np.testing.assert_allclose(exported["Predicted y"], expected)
    assert exported["Prediction"][-1] == "unseen by the frozen model"


def test_the_history_records_both_steps():
    start = begun(project_of(smooth(12)))
    project = commit(start, frozen(start)[0], "Freeze")
    since = f"since {project.frozen[0].when}"
    project = commit(project, unfreeze(project, [project.shown]), "Unfreeze")
    steps = [
        [(c.old, c.new) for c in e.changes if c.name == "frozen"] for e in project.journal[-2:]
    ]
    assert steps == [[("", since)], [(since, "")]]


def test_a_file_that_lost_part_of_a_frozen_model_is_refused(tmp_path):
    save_project(whole := tmp_path / "p.ridgelab", frozen(project_of(smooth(12)))[0])
    with zipfile.ZipFile(whole) as old, zipfile.ZipFile(tmp_path / "cut.ridgelab", "w") as new:
        for name in old.namelist():
            if not name.endswith("model.json"):
                new.writestr(name, old.read(name))
    with pytest.raises(InputError, match="damaged"):
        load_project(tmp_path / "cut.ridgelab")
