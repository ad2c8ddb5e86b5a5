"""A result that is a curve, from the command line."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from engine.edits.run_sheet import sheet_columns
from engine.project.runs import unfinished_rows
from engine.storage.project_file import load_project
from engine.storage.run_sheet import write_run_sheet
from engine.study.confirmation import judgements
from tests.release import FACTORS, HOURS, in_columns, in_rows, release

LIMITS = '--goal "Release at 2 <= 20" --goal "Release at 720 min >= 85"'
ENDS = ("low", "value", "high")


def fit(run, frame, target="Release"):
    frame.to_csv("runs.csv", index=False)
    return run(f'fit runs.csv --target "{target}" --folds 3 --save p.ridgelab')


def curves_for(run, settings):
    pd.DataFrame(settings, columns=FACTORS).to_csv("new.csv", index=False)
    found = run("predict p.ridgelab new.csv")["predictions"]
    assert [point["at"] for point in found[0]["curve"]] == HOURS.tolist()
    return np.array([[[p[key] for p in one["curve"]] for one in found] for key in ENDS])


@pytest.mark.slow
def test_columns_and_rows_reach_one_model_that_needs_only_the_factors(run):
    settings = np.random.default_rng(5).uniform(0.1, 0.9, (20, 2))
    wide, in_wide = fit(run, in_columns()), curves_for(run, settings)
    long, in_long = fit(run, in_rows()), curves_for(run, settings)
    assert (wide["features"], wide["rows"], wide["curve"]["runs"]) == (FACTORS, 14, 14)
    assert (wide["rmse"], wide["null_rmse"]) == pytest.approx((long["rmse"], long["null_rmse"]))
    np.testing.assert_allclose(in_wide, in_long, atol=1e-3)
    low, value, high = in_wide
    truth = release(settings, HOURS)
    assert np.sqrt(np.mean((value - truth) ** 2)) < 2
    assert np.mean((low < truth) & (truth < high)) > 0.85


def test_one_point_is_predicted_from_the_factors_alone(run):
    found = fit(run, in_columns(), "Release 2 h")
    assert (found["features"], found["curve"]) == (FACTORS, None)


def test_numbered_columns_are_a_curve_only_if_that_is_insisted_on(run):
    in_columns(6, hours=np.arange(1, 5), header="Q{:g}").to_csv("runs.csv", index=False)
    assert "no column “Q”" in run("fit runs.csv --target Q", 2)
    assert run("fit runs.csv --target Q --as-curve --folds 2")["curve"]["at"] == [1, 2, 3, 4]


@pytest.mark.slow_after_first_case
@pytest.mark.parametrize("table", [in_columns, in_rows])
def test_limits_at_times_are_met_and_the_time_is_never_set(run, table):
    fit(run, table())
    found = run(f"suggest p.ridgelab {LIMITS} --save p.ridgelab")
    for entry in (found["best"], *found["suggestions"], run("recipe p.ridgelab")):
        assert list(entry["settings"]) == FACTORS
    early, late = release([list(found["best"]["settings"].values())], [2, 12])[0]
    assert early < 21 and late > 84
    assert "Time runs from 0.5 to 16 h" in run('suggest p.ridgelab --goal "Release at 30 > 9"', 2)


@pytest.mark.slow
def test_a_place_takes_limits_on_both_sides(run):
    fit(run, in_columns(8))
    run('suggest p.ridgelab --goal "10 <= Release at 120 min <= 30" --count 1 --save p.ridgelab')
    (part,) = load_project(Path("p.ridgelab"))[0].response.goal.timed
    assert (part.at, part.low, part.high) == (2, 10, 30)


@pytest.mark.slow
def test_a_target_curve_leads_back_to_the_setting_that_made_it(run):
    fit(run, in_columns())
    times, wanted = [1, 3, 6, 12], release([[0.55, 0.6]], [1, 3, 6, 12])[0]
    listed = ", ".join(f"{value:.1f} at {at}" for value, at in zip(wanted, times, strict=True))
    found = run(f'suggest p.ridgelab --goal "Release = {listed}" --count 3')
    assert "of the target curve" in found["suggestions"][0]["reason"]
    for entry, slack in [(found["best"], 3), *((one, 8) for one in found["suggestions"])]:
        reached = release([list(entry["settings"].values())], times)[0]
        assert np.abs(reached - wanted).max() < slack


@pytest.mark.slow_after_first_case
@pytest.mark.parametrize(("table", "cells"), [(in_columns, (1, 6)), (in_rows, (7, 1))])
@pytest.mark.parametrize(("speed", "outcome"), [(1, "held"), (3, "failed")])
def test_a_confirmation_has_a_cell_for_each_point_and_is_judged_there(
    run, table, cells, speed, outcome
):
    fit(run, table())
    limits = LIMITS.replace("720 min >= 85", "16 >= 85" if table is in_columns else "12 >= 85")
    settings = run(f"recipe p.ridgelab {limits} --confirm 1 --save p.ridgelab")["settings"]
    project, _ = load_project(Path("p.ridgelab"))
    _, to_measure = sheet_columns(project)
    assert (len(to_measure[0].values), len(to_measure)) == cells
    times = HOURS if table is in_columns else project.table.names.find("Time").values[-7:]
    readings = release([list(settings.values())], speed * times).reshape(cells)
    filled = []
    for column, own in zip(to_measure, readings.T, strict=True):
        values = np.append(project.table.column(column.id).values[: -cells[0]], own)
        filled.append(replace(project.table.column(column.id), values=values))
    project = replace(project, table=project.table.with_columns(*filled))
    assert judgements(project, project.recipe.setpoints)[0].outcome == outcome


@pytest.mark.slow
def test_a_run_sheet_brings_back_a_curve_with_gaps(run):
    fit(run, in_columns(8))
    run(f"recipe p.ridgelab {LIMITS} --confirm 1 --save p.ridgelab")
    write_run_sheet(Path("sheet.csv"), load_project(Path("p.ridgelab"))[0])
    sheet = pd.read_csv("sheet.csv")
    sheet[["Release 1 h", "Release 8 h"]] = [[7.5, 70.0]]
    sheet.to_csv("sheet.csv", index=False)
    run("append p.ridgelab sheet.csv")
    project, _ = load_project(Path("p.ridgelab"))
    assert len(project.table) == 9 and not len(unfinished_rows(project))
    assert run("fit p.ridgelab")["curve"]["runs"] == 9
