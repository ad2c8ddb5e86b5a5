import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import engine
from engine import cli
from engine.storage.project_file import load_project
from tests.support import smooth, two_classes

X = ["a", "b", "c"]


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    def run(command, status=0):
        assert cli.main([*command.split(), "--json"], write_report=None) == status
        out, error = capsys.readouterr()
        assert error.count("\n") == bool(status)
        return error if status else json.loads(out, parse_constant=pytest.fail)

    monkeypatch.chdir(tmp_path)
    smooth(30).rename(columns={"y": "y (J)"}).to_csv("old.csv", index=False)
    smooth(20, 1)[["y", "c", "b", "a"]].to_csv("new.csv", index=False, sep=";", decimal=",")
    run.fitted = run("fit old.csv --target y --save p.ridgelab")
    return run


@pytest.mark.slow
def test_the_command_line_agrees_with_python(run):
    validated, new = engine.validate(smooth(30)[X], smooth(30).y), smooth(20, 1)
    predictions = run("predict p.ridgelab new.csv")["predictions"]
    assert (run.fitted["rmse"], run.fitted["features"]) == (pytest.approx(validated.rmse), X)
    assert [p["value"] for p in predictions] == pytest.approx(validated.model.predict(new))
    assert [p["low"] for p in predictions] == pytest.approx(validated.interval(new)[0])
    assert run("explain p.ridgelab --row 4")["prediction"] == pytest.approx(
        validated.predictions[3]
    )
    tested = run("test p.ridgelab new.csv --limit 0.15")
    assert tested["exceeded"] == (np.abs(validated.model.predict(new) - new.y) > 0.15).sum()
    picks = run("suggest p.ridgelab --goal min --count 2 --candidates new.csv")["suggestions"]
    assert [pick["row"] - 1 for pick in picks] == list(
        engine.suggest(validated.model, new, "min", 2)
    )


@pytest.mark.slow
def test_the_learning_curve_is_the_error_of_fresh_fits_of_those_sizes(run):
    curve, new = run("curve p.ridgelab"), smooth(300, 99)

    def true_error(rows):
        tables = (smooth(rows, seed) for seed in range(6))
        misses = [engine.fit(table[X], table.y).predict(new) - new.y for table in tables]
        return np.sqrt(np.mean(np.square(misses)))

    assert (curve["sizes"][0], curve["sizes"][-1]) == (6, 27)
    assert curve["rmse"] == pytest.approx(list(map(true_error, curve["sizes"])), rel=0.35)
    assert curve["null_rmse"] == pytest.approx(smooth(30).y.std(), rel=0.1)


def test_inspect(run):
    column = run("inspect old.csv")["columns"][3]
    assert (column["name"], column["unit"], column["mean"]) == (
        "y",
        "J",
        pytest.approx(smooth(30).y.mean()),
    )


@pytest.mark.slow
def test_classes(run):
    two_classes().to_csv("kinds.csv", index=False)
    assert run("fit kinds.csv --target y --folds 3 --save k.ridgelab")["accuracy"] > 0.8
    assert {p["value"] for p in run("predict k.ridgelab old.csv")["predictions"]} == {"high", "low"}
    assert "Logistic regression" in [model["name"] for model in run("compare k.ridgelab")["models"]]


def test_errors_are_one_line_that_names_the_cause(run):
    smooth(5)[["a", "c"]].to_csv("short.csv", index=False)
    for command, cause in {
        "fit absent.csv --target y": "absent.csv",
        "fit old.csv --target z": "no column “z”",
        "fit old.csv --target y --sigma -1": "above zero",
        "predict p.ridgelab short.csv": "no column “b”",
        "predict p.ridgelab new.csv --out new.csv": "overwrite",
        "explain p.ridgelab --row 99": "no row 99",
        "explain old.csv --row 1": "not a ridgelab project",
    }.items():
        assert cause in run(command, status=2)


@pytest.mark.slow
def test_append_and_join_update_the_project(run):
    Path("more.csv").write_text("alpha,b,c,y (mJ)\n0.1,0.2,0.3,5500\n")
    assert '--match "alpha=a"' in run("append p.ridgelab more.csv", 2)
    added = run("append p.ridgelab more.csv --match alpha=a")
    assert (added["rows"], added["added"]) == (31, 1)
    assert "Converted y from mJ to J." in added["notes"]
    assert "no column “a”" in run("predict p.ridgelab more.csv", 2)
    assert len(run("predict p.ridgelab more.csv --match alpha=a")["predictions"]) == 1
    Path("cost.csv").write_text("first,cost\n0.1,7.5\n0.123,8\n")
    assert run("join p.ridgelab cost.csv --key first=a")["filled"] == 1
    project = load_project(Path("p.ridgelab"))[0]
    assert [column.text(30) for column in project.table.columns[-2:]] == ["5.5", "7.5"]
    assert [source.name for source in project.merged] == ["more.csv", "cost.csv"]


@pytest.mark.slow_after_first_case
@pytest.mark.parametrize(
    ("stream", "file", "status"), [("stdout", "t.csv", 0), ("stderr", "no", 2)]
)
def test_a_closed_pipe_gives_no_traceback(tmp_path, stream, file, status):
    (tmp_path / "t.csv").write_text("x,y\n1,2\n")
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, Path(__file__).parents[2] / "main.py", "inspect", file]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, stream: writer}
    done = subprocess.run(command, cwd=tmp_path, **streams)
    os.close(writer)
    assert (done.returncode, done.stdout or done.stderr or b"") == (status, b"")


@pytest.mark.slow
def test_doubt_and_detection_limits_can_be_overruled(run):
    frame = smooth(16)
    cells = frame.y.astype(str).mask(frame.index == 4, "55").mask(frame.y < 4.5, "n.d.")
    frame.assign(y=cells).to_csv("lab.csv", index=False)
    fit = "fit lab.csv --target y --folds 4"
    found = run(f"{fit} --detection-limit y=4.5")
    assert found["doubted_rows"] == [5]
    assert found["censored_rows"] == (np.flatnonzero(frame.y < 4.5) + 1).tolist() != []
    assert found["rmse_undoubted"] < 0.1 * found["rmse"]
    assert "unknown-limit" not in str(found["findings"])
    assert run(f"{fit} --trust 5")["doubted_rows"] == run(f"{fit} --no-doubt")["doubted_rows"] == []
    assert "no row 99" in run(f"{fit} --trust 3,99", status=2)
