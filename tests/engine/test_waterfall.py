import json
import re

import numpy as np
import pandas as pd
import pytest

from engine.cli import main
from engine.edits.columns import add_formula
from engine.explanation.neighbours import explain_query
from engine.explanation.waterfall import waterfall
from engine.numerics import ridge
from engine.numerics.kernels import KERNELS
from engine.study.results import answer_cell
from engine.study.study_cache import StudyCache
from engine.validation import folds, nested
from engine.wording.neighbour_table import NeighbourTable
from tests.support import project_of, smooth, study_of


def awkward(seed):
    """Repeats, blanks, a category, more inputs than steps, and a last row with no result."""
    random = np.random.default_rng(seed)
    frame = smooth(14, seed).assign(kind=random.choice(list("pqr"), 14))
    frame[["d", "e", "f"]] = random.random((14, 3)).round(2)
    frame.loc[[2, 13], "b"] = np.nan
    frame = pd.concat([frame[:3].assign(y=frame.y[:3] + 0.2), frame], ignore_index=True)
    frame = frame.assign(guess=frame.a + 5, batch=[f"B{n % 5}" for n in range(17)], sd=0.1)
    return frame.assign(day=random.permutation(17) * 1.5, y=frame.y.mask(frame.index == 16))


OPTIONS = [
    {},
    *({"model": "textbook", "kernel": name} for name in KERNELS),
    {"scale": "log"},
    {"lower": 4.2, "upper": 6.3},
    {"linear_baseline": True},
    {"model": "textbook", "standardize": False, "sigma": 0.3, "lam": 1e-6},
    {"sigma_factor": 0.2, "lam_factor": 30.0},
    {"roles": {"baseline": "guess"}, "scale": "log"},
    {"roles": {"baseline": "batch"}},
    {"roles": {"group": "batch"}},
    {"roles": {"noise": "sd"}},
    {"roles": {"time": "day"}},
    {"odd cells": True},
    {"odd cells": True, "closed form": True},
    {"classes": True},
    {"classes": True, "model": "textbook"},
    {"closed form": True, "roles": {"group": "batch"}},
    {"closed form": True, "classes": True},
]


@pytest.mark.slow_after_first_case
@pytest.mark.parametrize("seed", range(len(OPTIONS)))
def test_the_steps_lead_from_any_measurement_to_the_prediction(seed, monkeypatch):
    options, frame = dict(OPTIONS[seed]), awkward(seed)
    if options.pop("closed form", False):
        monkeypatch.setattr(folds, "NESTED_UP_TO", 5)
        frame = frame[3:].reset_index(drop=True)
    measured = frame.y
    if options.pop("odd cells", False):
        measured = frame.y.mask(frame.index == 4, 500).clip(lower=4.6)
        frame["y"] = measured.astype(object).mask(measured == 4.6, "<4.6")
    if is_classes := options.pop("classes", False):
        frame["y"] = pd.qcut(frame.y, 3, labels=["u", "v", "w"])
    if KERNELS[options.get("kernel", "gaussian")].max_dimensions <= 3:
        frame = frame[["a", "b", "c", "y"]]
    study = study_of(frame, folds=3, **options)
    for row in (0, 5, len(frame) - 1):
        why = study.explain(row)
        predicted = why.chances.max() if is_classes else why.value
        assert why.influence.sum() == pytest.approx(1)
        for neighbour in (why.neighbours[0], why.neighbour(int(why.ranking[-1]))):
            found = waterfall(why, neighbour)
            assert found.start + sum(s.change for s in found.steps) == pytest.approx(
                predicted, 1e-7
            )
            if not is_classes:
                own = measured[neighbour.rows]
                assert own.min() - 1e-9 <= found.start <= own.max() + 1e-9
            start, *changes, end = (
                float(re.sub("[%\u202f]|over ", "", text).replace("−", "-"))
                for text in found.numbers()
            )
            is_nearly_certain = is_classes and predicted > 0.99
            assert start + sum(changes) == pytest.approx(end, abs=1 if is_nearly_certain else None)


def test_each_step_is_its_inputs_own_effect_and_a_joint_one_is_shared():
    grid = np.array(np.meshgrid(*[np.arange(5.0)] * 3)).reshape(3, -1).T[::2]
    frame = pd.DataFrame(grid, columns=["T (°C)", "b", "c"])
    study = study_of(frame.assign(y=10 * grid[:, 0] + grid[:, 1] * grid[:, 2]), folds=2)
    why = explain_query(study.data, study.validation, np.array([1.0, 3, 4]))
    start = int(np.flatnonzero((grid == [3, 1, 2]).all(axis=1))[0])
    steps = waterfall(why, why.neighbour_with(start)).steps
    texts = ["T 2 °C cooler", "b 2 higher", "c 2 higher", "That run's own scatter"]
    assert [step.text for step in steps] == texts
    assert [step.change for step in steps] == pytest.approx([-20, 6, 4, 0], abs=0.3)


def test_a_computed_column_moves_with_its_source_and_has_no_step():
    study = StudyCache().study(add_formula(project_of(smooth(20), folds=2), "sum", "a * b"))
    why = study.explain(0)
    found = waterfall(why, why.neighbours[0])
    assert len(study.data.features) == 4
    assert sorted(name for step in found.steps for name in step.inputs) == ["a", "b", "c"]
    assert found.levels[-1] == pytest.approx(why.value)


def test_the_lit_rows_are_few_near_and_pull_towards_their_values():
    frame = smooth(79)
    study = study_of(frame, folds=3)
    for row in range(0, 79, 6):
        why = study.explain(row)
        distance = np.hypot(frame.a - frame.a[row], frame.b - frame.b[row])
        assert 1 <= len(why.lit) <= 7
        assert (why.influence[why.lit] > 0).all()
        assert distance[why.lit].mean() < np.quantile(distance, 0.3)


def test_the_table_shows_each_repeat_marks_what_differs_and_sums_to_a_whole():
    rows = [(p, q, 10 * p + len(q) + d) for p in range(4) for q in ("x", "yyy") for d in (0, 0.5)]
    frame = pd.DataFrame([*rows, (1.2, "x", None)], columns=["p", "q", "y"])
    why = study_of(frame, folds=2).explain(16)
    names, query, nearest, *others = NeighbourTable(why).rows()
    assert (names[3:], query[3:]) == (["p", "q"], ["1.2", "x"])
    assert nearest[:2] + nearest[3:] == ["5, 6", "11; 11.5", "1", "same"]
    assert sum(float(line[2][:-1].replace("−", "-")) for line in (nearest, *others)) == 100
    every = NeighbourTable(why, every_share=True).rows()
    assert (len(every), every[-1][2]) == (8 + 3, "100.0%")


def test_disagreement_is_said_only_where_there_is_some():
    x = np.arange(40.0)
    frame = pd.DataFrame({"x": [*x, 19.5, 5.5], "y": [*np.where(x < 20, "u", "v"), None, None]})
    study = study_of(frame, folds=2)
    assert re.match(r"The neighbours disagree: \d u and \d v", study.explain(40).notes[0])
    assert not study.explain(41).notes
    frame = pd.DataFrame({"x": [*x, 19.5, 5.5], "y": [*(50 * (x >= 20) + np.sin(x)), None, None]})
    study = study_of(frame, folds=2, model="textbook", sigma=0.1, lam=0.01)
    assert "The neighbours disagree, from" in study.explain(40).notes[0]
    assert not study.explain(41).notes


def test_explain_keeps_its_keys_and_starts_from_the_row_asked_for(tmp_path, capsys):
    (frame := smooth(25)).to_csv(table := tmp_path / "t.csv", index=False)
    project = str(tmp_path / "t.ridgelab")

    def run(*words):
        status = main([*words, "--json"], None)
        out, error = capsys.readouterr()
        return error if status else json.loads(out)

    run("fit", str(table), "--target", "y", "--save", project)
    said = run("explain", project, "--row", "3")
    shares = np.array(said["shares"]["influence"])
    assert shares @ frame.y == pytest.approx(said["prediction"])
    assert [n["rows"][0] - 1 for n in said["neighbours"]] == list(np.argsort(-abs(shares))[:8])
    assert sum(n["influence"] for n in said["neighbours"]) + said["rest"] == pytest.approx(1)
    assert said["waterfall"]["rows"] == said["nearest"][0]["rows"]
    (other,) = said["neighbours"][-1]["rows"]
    steps = run("explain", project, "--row", "3", "--from", str(other))["waterfall"]
    total = frame.y[other - 1] + sum(step["change"] for step in steps["steps"])
    assert total == pytest.approx(said["prediction"])
    assert "Row 3 has no share" in run("explain", project, "--row", "3", "--from", "3")
    assert run("effects", project)["main_effects"][0]["name"] == "a"


@pytest.mark.parametrize("setting", ["closed form", "folds not kept"])
def test_the_shares_of_large_tables_rebuild_each_held_out_prediction(setting, monkeypatch):
    monkeypatch.setattr(ridge, "INVERSE_BAND", 7)
    if setting == "closed form":
        monkeypatch.setattr(folds, "NESTED_UP_TO", 5)
    monkeypatch.setattr(nested, "KEEP_FOLDS_UP_TO", 0)
    frame = smooth(30).assign(batch=[f"B{n % 12}" for n in range(30)])
    study = study_of(frame, roles={"group": "batch"}, folds=3)
    validation = study.validation
    monkeypatch.setattr(validation, "predictor_of", None)  # a click must not wait for a refit
    for rows in (validation.folds[0].test, [0], [29]):
        influence = validation.influence_on(np.array(rows))
        np.testing.assert_allclose(influence @ frame.y, validation.predictions[rows])
    assert "B5" not in frame.batch[study.explain(29).lit].tolist()


def test_predictions_have_the_same_digits_down_a_list():
    frame = smooth(30, noise=0.02)
    asked = pd.DataFrame({"a": [0, 0.5, 2.5], "b": [0, 0.1, 2], "c": 0})
    study = study_of(pd.concat([frame, asked]), folds=3)
    assert np.ptp(np.floor(np.log10(study.answers.high - study.answers.low))) > 0
    texts = " ".join(answer_cell(study, row) for row in range(3))
    assert len({len(decimals) for decimals in re.findall(r"\.(\d+)", texts)}) == 1
