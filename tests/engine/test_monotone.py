"""A result that only rises, or only falls, with a column."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest

import engine
from engine import cli
from engine.base import InputError, silent
from engine.edits.cells import set_cells
from engine.edits.columns import add_formula, delete_columns
from engine.edits.curves import result_called
from engine.edits.monotone import id_for_direction, set_direction
from engine.edits.naming import rename_column, set_unit
from engine.edits.remedies import apply_fix
from engine.edits.roles import mark_results
from engine.explanation.neighbours import explain_query, explain_row
from engine.explanation.waterfall import waterfall
from engine.numerics import constraints, fitting
from engine.project.history.decision_changes import decision_changes
from engine.storage.project_file import load_project
from engine.study import arrays
from engine.study.study_cache import StudyCache
from tests.monotone import worst_drop
from tests.support import codes, project_of

SLIGHT = 0.004  # of the results' SD


def plateau(rows=20, seed=0, factors="abc"):
    """y levels off with a and falls with b. The noise makes the plateau dip."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.random((rows, 3)).round(3), columns=list("abc"))
    y = 4 + 2 * np.tanh(7 * frame.a) - frame.b * ("b" in factors) + random.normal(0, 0.12, rows)
    return frame[list(factors)].assign(y=y.round(3))


def told(project, **signs):
    for name, sign in signs.items():
        project = set_direction(project, id_for_direction(project, name), sign)
    return project


def model_of(project):
    data = arrays.dataset(project)
    return data, fitting.fit(data.samples, project.options)


@pytest.fixture(scope="module")
def study():
    return StudyCache().study(told(project_of(plateau(), folds=4), a=1, b=-1))


@pytest.mark.slow_after_first_case
@pytest.mark.parametrize(
    "options", [{}, {"model": "textbook"}, {"scale": "log"}, {"linear_baseline": True}], ids=str
)
@pytest.mark.parametrize("factors", ["a", "abc"])
def test_predictions_obey_within_the_data_and_far_beyond(factors, options):
    frame = plateau(factors=factors)
    x, y = frame[list(factors)], frame.y
    free, model = (engine.fit(x, y, rises=rises, **options).core for rises in (None, "a"))
    assert worst_drop(free, 1, [(0, 1)]) > 10 * SLIGHT
    assert worst_drop(model) < SLIGHT
    assert worst_drop(model, 5 if factors == "a" else 1) < 5 * SLIGHT
    assert np.std(model.predict(x.to_numpy()) - y) < 0.2


@pytest.mark.slow
def test_several_statements_hold_at_once_in_a_model_that_can_be_pickled(study):
    assert worst_drop(pickle.loads(pickle.dumps(study.model)), 0.5, [(0, 1), (1, -1)]) < SLIGHT


def test_a_prediction_is_still_a_weighted_sum_of_rows(study):
    x, model = np.random.default_rng(0).uniform(-2, 3, (30, 3)), study.model
    shares = model.influence(x)
    assert model.constraints() is not None
    np.testing.assert_allclose(shares.sum(axis=1), 1)
    np.testing.assert_allclose(shares @ study.data.samples.y, model.predict(x), rtol=1e-7)
    np.testing.assert_allclose(model.posterior(x).mean[:, 0], model.predict(x))


def test_with_a_baseline_the_sum_is_of_what_that_leaves():
    frame, x = plateau(), np.random.default_rng(0).uniform(-2, 3, (30, 3))
    model = engine.fit(frame[list("abc")], frame.y, rises="a", linear_baseline=True).core
    learned = model.influence(x) @ model.spec.modelled[:, 0]
    found = model.steered(model.target.baseline, x) + learned
    np.testing.assert_allclose(found, model.predict(x), rtol=1e-6)


def test_the_steps_in_why_add_up(study):
    data, validation = study.data, study.validation
    asked = explain_query(data, validation, np.array([0.9, 0.2, 0.5]))
    for why in (asked, *(explain_row(data, validation, row) for row in range(4))):
        assert why.influence @ data.samples.y == pytest.approx(why.value)
        assert waterfall(why, why.neighbours[0]).levels[-1] == pytest.approx(why.value)


@pytest.mark.slow
def test_each_fold_obeys_without_seeing_its_own_rows():
    frame = plateau()
    x, y = frame[list("abc")], (frame.y + 3 * frame.a).to_numpy()
    true, false = (engine.validate(x, y, folds=3, **{way: "a"}) for way in ("rises", "falls"))
    assert false.rmse > 1.5 * true.rmse
    changed = engine.validate(x, y + 0.5 * (np.arange(len(y)) == 0), folds=3, falls="a")
    assert changed.predictions[0] == false.predictions[0]


@pytest.mark.slow
def test_a_false_statement_is_named_and_can_be_withdrawn():
    project = told(project_of(plateau(24), folds=4), a=1, b=1)
    found = StudyCache().study(project).findings
    (finding,) = (one for one in found if one.code == "direction-contradicted")
    assert finding.column == "b" and "falling" in finding.message
    assert apply_fix(project, finding).response.rises == {project.table.columns[0].id}


@pytest.mark.slow_after_first_case
@pytest.mark.parametrize("seed", range(3))
def test_a_plateau_or_an_idle_factor_is_no_contradiction(seed):
    project = told(project_of(plateau(24, seed), folds=4), a=1, c=-1)
    assert "direction-contradicted" not in codes(StudyCache().study(project))


def test_a_formula_moves_with_the_stated_column():
    data, model = model_of(told(add_formula(project_of(plateau()), "d", "a^2 + b"), a=1))
    x = np.repeat(data.samples.x, 50, axis=0)
    x[:, 0] = np.tile(np.linspace(0, 1, 50), len(data.samples))
    assert np.diff(model.predict(data.complete(x)).reshape(-1, 50)).min() > -SLIGHT / 4


def test_the_rest_of_a_mixture_makes_room():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(100 * random.dirichlet([2, 2, 2], 20), columns=list("abc"))
    frame["y"] = np.tanh(frame.a / 12) + random.normal(0, 0.08, 20)
    _, model = model_of(told(project_of(frame), a=1))
    a, ratio = (
        one.ravel() for one in np.meshgrid(np.linspace(0, 99, 60), np.linspace(0.1, 0.9, 9))
    )
    x = np.column_stack([a, (100 - a) * ratio, (100 - a) * (1 - ratio)])
    assert np.diff(model.predict(x).reshape(9, 60)).min() > -SLIGHT / 10


@pytest.mark.slow
def test_what_is_borrowed_obeys_too_and_its_rows_keep_their_shares():
    own, old = plateau(8), plateau(25, 1)
    x, asked = own[list("abc")], old[list("abc")] + 0.01
    model = engine.fit(x, own.y, related=[(old[list("abc")], old.y)], rises="a")
    assert model.core.target.loans and worst_drop(model.core) < 5 * SLIGHT
    found = model.influence(asked) @ own.y + model.borrowed_influence(asked)[0] @ old.y
    np.testing.assert_allclose(found, model.predict(asked), rtol=1e-6)


@pytest.mark.slow
def test_a_lone_factor_is_left_with_no_dip_at_all():
    dose = np.array([0, 1, 2, 3, 4, 5, 6, 22, 25, 40.0])[:, None]
    model = engine.fit(dose, [3, 1, 5, 25, 60, 90, 100, 94, 90, 85], rises=0)
    assert worst_drop(model.core) < 3e-4


@pytest.mark.slow
def test_a_factor_with_no_effect_needs_few_pairs():
    random = np.random.default_rng(2)
    x = random.random((72, 4))
    y = np.sin(4 * x[:, 0]) + x[:, 1] ** 2 + random.normal(0, 0.1, 72)
    model = engine.fit(x[:12], y[:12], rises=3, related=[(x[12:], y[12:])]).core
    assert len(model.constraints().margins) < 170
    assert worst_drop(model) < 2 * SLIGHT


@pytest.mark.slow
def test_the_hunt_for_drops_can_always_be_cancelled(monkeypatch):
    """In a study, and again after one more result, which could start from a warm preview."""
    listeners = []

    def spy(ridges, ask, samples, progress):
        if samples.monotone.is_thorough:
            listeners.append(progress)
        return constraints.constrain(ridges, ask, samples, progress)

    monkeypatch.setattr("engine.numerics.model.constrain", spy)
    cache, frame = StudyCache(), plateau(201, factors="ab")
    project = told(project_of(frame, folds=2), a=1)
    for today in (project, set_cells(project, [0], {2: ["5.5"]})):
        list(cache.stages(today, lambda *_: None))
    assert listeners and silent not in listeners


def test_the_model_that_plans_a_first_batch_obeys():
    own, old = plateau(1, factors="a"), plateau(25, 1, "a")
    model = engine.fit(own[["a"]], own.y, related=[(old[["a"]], old.y)], rises="a").core
    assert worst_drop(model, 1) < SLIGHT


def test_a_curve_may_only_rise_along_its_own_axis():
    random, hours = np.random.default_rng(0), np.array([1, 2, 4, 8, 16, 24])
    frame = pd.DataFrame({"a": random.random(8).round(2)})
    for at in hours:
        released = 80 * (1 - np.exp(-at * (0.3 + frame.a))) + random.normal(0, 3, 8)
        frame[f"Release {at} h"] = released.round(1)
    project, lead = result_called(project_of(frame, target=None), "Release")
    project = mark_results(project, [lead])
    (_, free), (data, model) = model_of(project), model_of(told(project, Time=1))
    along = [(data.samples.axis, 1)]
    assert worst_drop(model, 0, along) < SLIGHT < worst_drop(free, 0, along)


def test_the_statement_is_recorded_and_goes_with_its_column():
    plain = project_of(plateau())
    project = told(plain, a=1)
    assert [(c.name, c.new) for c in decision_changes(plain, project)] == [("only rises with", "a")]
    renamed = set_unit(set_unit(rename_column(project, 0, "Dose"), 0, "g", False), 0, "mg", True)
    assert arrays.dataset(renamed).samples.monotone.signs == ((0, 1),)
    assert not delete_columns(project, [0]).response.rises


@pytest.mark.slow
def test_the_command_saves_it_for_the_result_before_it(tmp_path, monkeypatch, capsys):
    def run(command, status=0):
        assert cli.main([*command.split(), "--json"], write_report=None) == status
        out, error = capsys.readouterr()
        return error if status else json.loads(out)

    monkeypatch.chdir(tmp_path)
    plateau(12).assign(z=plateau(12, 1).y).to_csv("t.csv", index=False)
    found = run("fit t.csv --target z --target y --rises a --falls b --folds 2 --save p.ridgelab")
    assert [(r["rises"], r["falls"]) for r in found["responses"]] == [([], []), (["a"], ["b"])]
    assert any(response.falls for response in load_project(tmp_path / "p.ridgelab")[0].responses)
    found = run("fit p.ridgelab --target y --either-way a")
    assert (found["rises"], found["falls"]) == ([], ["b"])
    assert "only one of" in run("fit t.csv --target y --rises a --falls a", 2)
    assert "cannot be said of y" in run("fit t.csv --target y --rises y", 2)


@pytest.mark.parametrize(
    "stated", [{"rises": "d"}, {"rises": "a", "falls": "a"}, {"falls": "kind"}]
)
def test_python_refuses_what_cannot_be_meant(stated):
    frame = plateau().assign(kind=["p", "q"] * 10)
    with pytest.raises(InputError):
        engine.fit(frame.drop(columns="y"), frame.y, **stated)
