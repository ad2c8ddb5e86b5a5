"""A campaign in days or batches, from the plan through the run sheet to later rounds."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from engine import cli
from engine.edits.campaign import add_design, add_runs, set_blocks, set_hard
from engine.planning.designs.request import Request
from engine.planning.suggestion import suggest
from engine.storage.project_file import load_project
from engine.study.planning import Planning
from engine.study.study_cache import StudyCache
from tests.support import project_of, smooth

FACTORS = ["--factor=Temp=40..80", "--factor=Time=20..60", "--factor=pH=6..8:0.1", "--result=Yield"]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(*words):
        status = cli.main([*map(str, words), "--json"], print)
        out, error = capsys.readouterr()
        return error if status else json.loads(out)

    return run


def measured(run, *flags):
    """A plan in batches of four, with its sheet filled in."""
    planned = run("design", *FACTORS, "--block-size=4", *flags, "--save=p.ridgelab", "--out=s.csv")
    sheet, random = pd.read_csv("s.csv"), np.random.default_rng(0)
    hill = 85 - ((sheet.Temp - 70) / 10) ** 2 - ((sheet.Time - 32) / 10) ** 2 - sheet.pH
    sheet.assign(Yield=hill + random.normal(0, 0.3, len(sheet))).to_csv("s.csv", index=False)
    run("append", "p.ridgelab", "s.csv")
    return planned, sheet, load_project(Path("p.ridgelab"))[0]


def test_later_rounds_go_on_in_batches_each_with_a_control(run):
    planned, sheet, project = measured(run, "--runs=16", "--block-name=batch")
    assert list(sheet) == ["Run", "Batch", "Temp", "Time", "pH", "Yield", "ridgelab code"]
    assert sheet.Batch.tolist() == [one["block"] for one in planned["runs"]]
    assert (project.table.columns[1].role, project.batch_size) == ("group", 4)
    campaign = Planning([StudyCache().study(project)]).campaign
    found = suggest(campaign, 8)
    is_repeat = campaign.is_among(found.x, campaign.runs.measured)
    assert np.flatnonzero(is_repeat).tolist() == [3, 7]
    assert found.reasons[3].startswith("A control")
    days = add_runs(project, found.x, campaign.region.fields).table.columns[1]
    assert days.values[16:].tolist() == [5, 5, 5, 5, 6, 6, 6, 6]
    assert [one["block"] for one in run("design", "p.ridgelab", "--runs=4")["runs"]] == [5] * 4


@pytest.mark.slow
def test_a_hard_factor_stays_hard_in_later_rounds(run):
    planned, sheet, _ = measured(run, "--kind=optimal", "--hard=Temp")
    power = {one["name"]: one["power"] for one in planned["power"]}
    assert sheet.groupby("Day").Temp.nunique().max() == 1
    assert power["Temp"] < power["Time"] / 2
    picks = run("suggest", "p.ridgelab", "--count=4")["suggestions"]
    picks = pd.DataFrame([one["settings"] for one in picks])
    assert (picks.Temp.nunique(), len(picks.drop_duplicates())) == (1, 4)


def round_after_ovens(peak, tried=(40, 50, 60, 70, 80), count=4):
    """Nine days, each at one of the tried temperatures."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"Day": np.arange(36) // 4 + 1, "Time": [20, 35, 45, 60] * 9})
    frame["Temp"] = np.repeat(np.resize(tried, 9), 4)
    hill = 85 - ((frame.Temp - peak) / 5) ** 2 - ((frame.Time - 32) / 10) ** 2
    frame["y"] = hill + random.normal(0, 0.5, 36) + random.normal(0, 0.5, 10)[frame.Day]
    project = set_blocks(project_of(frame, roles={"group": "Day"}), 4)
    project = set_hard(project, [project.table.names.find("Temp").id])
    found = suggest(Planning([StudyCache().study(project)]).campaign, count)
    return set(found.x[:, 1]), found.reasons


def test_a_hard_factor_keeps_a_tried_value_that_is_about_as_good_so_the_day_has_a_control():
    temperatures, reasons = round_after_ovens(peak=62)
    assert temperatures == {60}
    assert reasons[-1].startswith("A control")
    assert "Nothing ties" not in " ".join(reasons)


def test_a_clearly_better_value_is_tried_and_the_advice_says_that_nothing_ties_the_day():
    (temperature,), reasons = round_after_ovens(peak=70, tried=(40, 60, 80))
    assert 65 < temperature < 75
    assert "since no earlier run had this Temp" in reasons[0]


def test_a_round_too_short_for_a_control_says_so():
    assert "Nothing ties this round" in round_after_ovens(peak=62, count=2)[1][0]


def test_a_table_goes_on_with_its_own_days():
    frame = smooth(20).assign(Day=[f"D{day}" for day in range(7, 11)] * 5)
    project = set_blocks(project_of(frame, roles={"group": "Day"}), 3)
    days = add_design(project, Request(runs=6)).table.names.find("Day")
    assert days.values[20:].tolist() == ["D11"] * 3 + ["D12"] * 3


def test_hard_factors_need_batches_and_must_be_factors(run):
    assert "--hard needs --block-size" in run("design", *FACTORS, "--hard=Temp")
    assert "not something that you set" in run("design", *FACTORS, "--hard=Yield")
