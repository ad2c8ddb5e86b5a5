"""Several results through the command line."""

import json

import numpy as np
import pandas as pd
import pytest

import engine
from engine import cli
from engine.edits.roles import mark_results
from engine.study.study_cache import StudyCache
from tests.support import project_of, smooth

X = ["a", "b", "c"]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    def run(line):
        assert cli.main([*line.split(), "--json"], None) == 0
        return json.loads(capsys.readouterr().out)

    monkeypatch.chdir(tmp_path)
    table().to_csv("t.csv", index=False)
    smooth(4, 1)[X].to_csv("new.csv", index=False)
    run.fitted = run(
        "fit t.csv --target z --upper 3 --target y --lower -5 --folds 3 --save p.ridgelab"
    )
    return run


def table():
    frame = smooth(24)
    return frame.assign(z=(2 * frame.c - frame.y / 4).round(3).mask(frame.index == 5))


def test_each_result_has_the_model_that_it_would_have_alone(run):
    frame, new = table(), smooth(4, 1)[X]
    predictions = run("predict p.ridgelab new.csv")["predictions"]
    assert [one["name"] for one in run.fitted["responses"]] == ["z", "y"]
    for fitted, bounds in zip(run.fitted["responses"], ({"upper": 3}, {"lower": -5}), strict=True):
        alone = engine.validate(frame[X], frame[name := fitted["name"]], folds=3, **bounds)
        # The second result keeps the first one's folds, which lack a row.
        luck = 1e-9 if name == "z" else 0.3
        assert (fitted["features"], fitted["rmse"]) == (X, pytest.approx(alone.rmse, rel=luck))
        values = [one["responses"][name]["value"] for one in predictions]
        assert values == pytest.approx(alone.model.predict(new))
    assert run.fitted["rmse"] == run.fitted["responses"][0]["rmse"]
    assert [one["value"] for one in predictions] == [
        p["responses"]["z"]["value"] for p in predictions
    ]


def test_exports_cover_every_result_and_target_picks_one(run):
    run("export p.ridgelab --out out.csv")
    out = pd.read_csv("out.csv")
    assert out["z: Prediction"].eq("predicted").tolist() == (out.index == 5).tolist()
    assert np.all(out["y: 90% low"] < out["Predicted y"])
    assert run("explain p.ridgelab --row 3 --target y")["prediction"] == pytest.approx(
        out["Predicted y"][2]
    )


def test_a_run_that_failed_in_one_result_is_no_question_for_another():
    frame = table().astype({"z": object})
    frame.loc[[3, 4], "y"] = np.nan
    frame.loc[3, "z"] = "failed"
    project = project_of(frame)
    study = StudyCache().study(mark_results(project, project.table.columns[-1:]).showing(3))
    assert (study.data.target.name, study.asked.tolist()) == ("y", [4])
    assert study.data.samples.failed == pytest.approx(frame.loc[[3], X].to_numpy())
