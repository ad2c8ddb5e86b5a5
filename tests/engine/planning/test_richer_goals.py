"""Grades with an order, goals with weights, and limits on a formula of results."""

import numpy as np
import pandas as pd
import pytest

import engine
from engine.base import InputError
from engine.edits.result_formulas import read_formula, with_result_formula
from engine.edits.run_sheet import sheet_columns
from engine.planning.goals import Goal
from engine.planning.grades import usual_order
from engine.project.specs import Spec
from engine.study.study_cache import StudyCache
from engine.table.computed_results import with_odd_parts
from tests.support import project_of

FILMS = ["poor", "fair", "good", "excellent"]


def fitted(run, frame, *targets):
    frame.to_csv("runs.csv", index=False)
    flags = " ".join(f"--target '{target}'" for target in targets)
    run(f"fit runs.csv {flags} --folds 3 --save p.ridgelab")


def films(grades, seed=0):
    random = np.random.default_rng(seed)
    x = random.uniform(0, 1, 50).round(2)
    film = np.array(grades)[np.digitize(x, [0.3, 0.55, 0.8])]
    cost = (10 + 5 * x + random.normal(0, 0.05, 50)).round(2)
    return pd.DataFrame({"Binder": x, "Film": film, "Cost": cost})


def binders(found):
    return np.array([one["settings"]["Binder"] for one in (*found["suggestions"], found["best"])])


@pytest.mark.parametrize(
    "order",
    [
        FILMS,
        ["Low", "Medium", "High"],
        ["none", "slight", "moderate", "severe"],
        ["-", "+", "+++"],
        ["Grade 2", "Grade 10"],
        ["1 - good", "2 - fair", "3 - poor"],
    ],
)
def test_a_common_scale_fills_in_the_order(order):
    assert usual_order(sorted(order)) == tuple(order)


@pytest.mark.parametrize(
    "classes",
    [["Fail", "Pass"], ["1-butanol", "2-propanol"], ["good", "gel"], ["A", "B"], ["Low", "low"]],
)
def test_other_classes_have_no_order(classes):
    assert usual_order(classes) == ()


@pytest.mark.parametrize("seed", range(3))
def test_max_seeks_the_top_grade_and_min_the_lowest(run, seed):
    fitted(run, films(FILMS, seed)[["Binder", "Film"]], "Film")
    assert binders(run("suggest p.ridgelab --goal max --count 3")).min() > 0.78
    assert binders(run("suggest p.ridgelab --goal min --count 3")).max() < 0.32


def test_a_limit_on_grades_in_a_stated_order_is_kept(run):
    fitted(run, films(["cracked", "tacky", "matt", "glossy"]), "Cost", "Film")
    cheapest = "suggest p.ridgelab --goal 'min Cost' --goal"
    assert "--order" in run(f"{cheapest} 'Film >= matt'", 2)
    assert "“tacky” has no place" in run("suggest p.ridgelab --order Film=cracked,matt,glossy", 2)
    order = "--order Film=cracked,tacky,matt,glossy"
    found = run(f"{cheapest} 'Film >= matt' {order} --save p.ridgelab")
    assert 0.54 < binders(found)[-1] < 0.66 and found["best"]["chance_in_spec"] >= 0.8
    run("suggest p.ridgelab --goal 'min Cost' --save p.ridgelab")
    assert 0.78 < binders(run(f"{cheapest} 'Film > matt'"))[-1] < 0.9


def test_scripts_seek_the_top_grade():
    frame = films(["low", "medium", "high", "very high"])
    candidates = pd.DataFrame({"Binder": np.linspace(0, 1, 21)})
    picks = engine.suggest(engine.fit(frame[["Binder"]], frame.Film), candidates, count=2)
    assert candidates.Binder[picks].min() >= 0.8


def test_weights_move_the_compromise_and_the_search(run):
    """Along a straight front, x³(1 − x) is highest at 3/4."""
    random, x = np.random.default_rng(0), np.linspace(0, 1, 12).round(3)
    results = np.column_stack([10 * x, 5 - 4 * x]) + random.normal(0, 0.03, (12, 2))
    frame = pd.DataFrame(results.round(2), columns=["Gloss", "Grip"])
    frame = frame.assign(Binder=x).sample(frac=1, random_state=0)
    fitted(run, frame[["Binder", "Gloss", "Grip"]], "Gloss", "Grip")
    both, means = "suggest p.ridgelab --goal 'max Gloss' --goal 'max Grip' --count 2", []
    for flag, best in (("--weight Grip=3", 0.25), ("", 0.5), ("--weight Gloss=3", 0.75)):
        found = binders(run(f"{both} {flag}"))
        assert found[-1] == pytest.approx(best, abs=0.05)
        means.append(found[:-1].mean())
    assert means[0] < 0.4 and means[2] > 0.6
    assert "no goal to weigh" in run("suggest p.ridgelab --goal 'max Gloss' --weight Grip=2", 2)


def impurities():
    """The two trade places from run to run, so their total is far steadier than either."""
    random = np.random.default_rng(0)
    temp, swing = random.permutation(np.linspace(40, 100, 30)).round(), random.normal(0, 0.08, 30)
    level = 0.3 + (temp - 40) / 150
    results = {
        "Yield (%)": temp / 2 + random.normal(0, 0.5, 30),
        "Imp A (%)": level + swing,
        "Imp B (%)": level - swing + random.normal(0, 0.01, 30),
    }
    return pd.DataFrame({"Temp": temp} | results).round(3)


@pytest.mark.slow
def test_a_limit_on_a_total_of_results(run):
    fitted(run, impurities(), "Yield", "Imp A", "Imp B")
    goals = "--goal 'max Yield' --goal 'Imp A + Imp B <= 1' --save p.ridgelab"
    found = run(f"suggest p.ridgelab {goals}")
    assert found["goal"] == "Maximise Yield, with Imp A + Imp B at most 1 %"
    assert 67.5 <= found["best"]["settings"]["Temp"] <= 70  # the total is 1 at 70
    assert run(f"suggest p.ridgelab {goals}") == found == run("suggest p.ridgelab")
    assert "is a factor" in run("suggest p.ridgelab --goal '2 * Temp <= 100'", 2)


def with_total(frame, text="Imp A + Imp B"):
    project = project_of(frame, "Yield", {"result": "Imp A"}, folds=3)
    return with_result_formula(project, read_formula(project.table, text))


def test_a_total_is_predicted_without_its_parts_and_is_not_on_the_run_sheet():
    project, total = with_total(pd.concat([impurities(), pd.DataFrame({"Temp": [55.0]})]))
    for study in StudyCache().studies(project):
        assert [field.name for field in study.data.fields] == ["Temp"]
    assert total in project.modelled
    assert [column.name for column in sheet_columns(project)[1]] == ["Yield", "Imp A", "Imp B"]


@pytest.mark.parametrize(
    ("formula", "cells"),
    [
        ("Imp A + Imp B", ["0.35", "<0.15", ">2.3", "0.3", "failed", "lost", ""]),
        ("Imp B / Imp A", [">6", "2", "<0.15", "", "failed", "lost", ""]),
    ],
)
def test_bounds_and_failures_carry_into_a_formula(formula, cells):
    frame = impurities().astype(object)
    frame.iloc[:7, 2] = ["<0.05", "<0.05", ">2", "n.d.", "failed", "sample lost", ""]
    frame.iloc[:7, 3] = [0.3, "<0.1", 0.3, 0.3, "sample lost", 0.3, 0.3]
    project, total = with_total(frame, formula)
    total = with_odd_parts(total, project.table.columns[:-1])
    assert [total.text(row) for row in range(7)] == cells


@pytest.mark.parametrize("first", [0.1, "<0.1"])
def test_a_total_that_comes_to_its_limit_is_in_spec(first):
    frame = impurities().astype(object)
    frame.iloc[0, 2:4] = [first, 0.2]
    assert Spec(with_total(frame)[1], Goal(high=0.3)).status(0) == ""


def test_parts_in_units_of_different_size_are_not_added():
    frame = impurities().rename(columns={"Imp B (%)": "Imp B (ppm)"})
    with pytest.raises(InputError, match="Imp A is in % and Imp B in ppm"):
        with_total(frame)
    total = with_total(frame, "Imp A + Imp B / 10000")[1]
    assert total.values == pytest.approx(frame["Imp A (%)"] + frame["Imp B (ppm)"] / 1e4)


def test_the_cleanest_runs_stay_in_the_model_of_a_total():
    frame = impurities()
    frame["Imp A (%)"] = [f"{a}" if a >= 0.4 else "<0.4" for a in frame["Imp A (%)"]]
    project, total = with_total(frame)
    assert project.table.column(min(total.formula.columns)).states.is_bound.sum() > 5
    assert len(StudyCache().study(project.showing(total.id)).data.samples) == len(frame)
