"""A campaign before any model: the commands, the run sheet, the Python names and the project."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import engine
from engine import cli
from engine.edits.campaign import add_design, add_rule, described_campaign, remove_rule
from engine.edits.cells import set_cells
from engine.edits.columns import delete_columns, set_kind
from engine.edits.freezing import freeze
from engine.edits.naming import rename_column, set_unit
from engine.edits.roles import set_role
from engine.planning.designs.request import Request
from engine.storage.project_file import load_project, save_project
from engine.study.region import region_of
from engine.study.study_cache import StudyCache
from tests.domains import check_runs, random_problem
from tests.support import project_of

FACTORS = ["Temp (°C)=40..100:5", "Time (h)=1..8", "Metal=Pd,NA,=Cu"]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Gives a command's JSON, or its one line of refusal."""
    monkeypatch.chdir(tmp_path)

    def run(*words, **repeated):
        flags = [f"--{flag}={value}" for flag, values in repeated.items() for value in values]
        status = cli.main([*map(str, words), *flags, "--json"], print)
        out, error = capsys.readouterr()
        assert error.count("\n") == bool(status)
        return error if status else json.loads(out)

    return run


def recipes(rows=24, seed=0):
    random = np.random.default_rng(seed)
    parts = 5.0 * random.multinomial(20, [0.5, 0.3, 0.2], rows)
    frame = pd.DataFrame(parts, columns=["Resin (g)", "Filler (g)", "Oil (g)"])
    frame["Temp (°C)"] = random.choice([40, 60, 80, 100], rows)
    return frame.assign(y=(parts @ [0.2, 0.5, 0.1] + random.normal(0, 0.3, rows)).round(1))


def sampled(project):
    return region_of(project).sample(400, np.random.default_rng(0))


@pytest.mark.slow_after_first_case
@pytest.mark.parametrize("seed", range(3))
def test_designed_and_then_suggested_runs_obey_every_range_step_and_rule(run, seed):
    factors, rules = random_problem(random := np.random.default_rng(100 + seed))
    written = [
        f"{name}="
        + (",".join(own) if isinstance(own, list) else f"{own[0]}..{':'.join(map(str, own[1:]))}")
        for name, own in factors.items()
    ]
    found = run(
        "design",
        "--runs",
        14,
        "--seed",
        seed,
        "--save",
        "p.ridgelab",
        "--out",
        "s.csv",
        factor=written,
        rule=rules,
        result=["Yield"],
    )
    assert [own["run"] for own in found["runs"]] == list(range(1, 15))
    sheet = pd.read_csv("s.csv", keep_default_na=False)
    sheet.assign(Yield=sheet.Temp + sheet.Water + random.normal(size=14)).to_csv(
        "s.csv", index=False
    )
    run("append", "p.ridgelab", "s.csv")
    picks = run("suggest", "p.ridgelab", "--goal", "max", "--count", 5)["suggestions"]
    more = run("design", "p.ridgelab", "--runs", 3)["runs"]
    assert (len(picks), [own["run"] for own in more]) == (5, [15, 16, 17])
    check_runs([own["settings"] for own in found["runs"] + picks + more], factors, rules)


def test_a_filled_workbook_puts_each_result_in_its_run(run):
    import openpyxl

    found = run(
        "design",
        "--runs",
        8,
        "--repeats",
        2,
        "--save",
        "p.ridgelab",
        "--out",
        "s.xlsx",
        factor=FACTORS,
        result=["Yield (%)", "Size (nm)"],
    )
    head, *rows = (row[:-1] for row in openpyxl.load_workbook("s.xlsx").active.values)
    assert head == ("Run", "Temp (°C)", "Time (h)", "Metal", "Yield (%)", "Size (nm)")
    assert rows == [(own["run"], *own["settings"].values(), None, None) for own in found["runs"]]
    assert len({row[1:4] for row in rows}) == 8
    filled = [
        (*row[:4], 10 * row[0], "<5") for row in rows[:0:-1]
    ]  # sorted otherwise, and unfinished
    pd.DataFrame(filled, columns=head).replace("=Cu", "'=Cu").to_csv("filled.csv", index=False)
    run("append", "p.ridgelab", "filled.csv")
    table = load_project(Path("p.ridgelab"))[0].table
    np.testing.assert_array_equal(table.columns[4].values, [np.nan, *range(20, 101, 10)])
    assert run("sheet", "p.ridgelab", "--out", "left.csv")["runs"] == 1


@pytest.mark.parametrize(
    ("flags", "says"),
    [
        ({}, "at least one factor"),
        ({"factor": ["Temp=100..40"]}, "from low to high"),
        ({"factor": ["Temp=40-100"]}, "cannot be read"),
        ({"factor": ["Temp=40..100:0"]}, "above zero"),
        ({"factor": ["Temp=40..100:500"]}, "fit in its range"),
        ({"factor": ["Dose=0..100:log"]}, "starts above zero"),
        ({"factor": ["Temp"]}, "cannot be read"),
        ({"factor": ["A=1..2", "a=1..3"]}, "a name of its own"),
        ({"factor": FACTORS, "runs": [0]}, "from 1 to"),
        ({"factor": FACTORS, "rule": ["Temp > 80", "Temp + Time < 70"]}, "both “Temp > 80” and"),
        ({"factor": FACTORS, "save": ["p.csv"]}, "must end in"),
    ],
)
def test_a_bad_design_is_refused_in_a_line(run, flags, says):
    assert says in run("design", **flags)


def test_a_table_is_augmented_within_what_it_shows_until_a_rule_is_dropped(run):
    recipes().to_csv("t.csv", index=False)
    assert "--result" in run("design", "t.csv")
    found = run("design", "t.csv", "--result", "y", "--runs", 6, "--save", "p.ridgelab")
    runs = pd.DataFrame([own["settings"] for own in found["runs"]])
    assert (runs.Resin + runs.Filler + runs.Oil == 100).all()
    assert runs.Temp.isin(range(40, 101)).all()
    listed = run("rules", "p.ridgelab")
    assert listed["rules"] == [
        {"rule": "Resin + Filler + Oil = 100", "reason": listed["rules"][0]["reason"]}
    ]
    assert "(seen in the data)" in run("rules", "p.ridgelab", factor=["Resin=105..120"])
    run("rules", "p.ridgelab", "--drop-rule", 1, "--factor", "Temp=20..30", "--save", "p.ridgelab")
    runs = pd.DataFrame([own["settings"] for own in run("design", "p.ridgelab")["runs"]])
    assert (runs.Resin + runs.Filler + runs.Oil != 100).any()
    assert runs.Temp.isin(range(20, 31)).all()


def test_rules_and_steps_stay_physically_the_same_through_renames_and_units(tmp_path):
    project = add_rule(project_of(recipes()), "never Temp > 70 and Oil > 15")
    before = {tuple(row) for row in region_of(project).sample(10_000, np.random.default_rng(0))}
    project = set_unit(set_unit(project, 3, "K", convert=True), 2, "kg", convert=True)
    save_project(tmp_path / "p.ridgelab", rename_column(project, 3, "Oil temp"))
    region = region_of(load_project(tmp_path / "p.ridgelab")[0])
    after = region.sample(10_000, np.random.default_rng(0))
    back = ((after - [0, 0, 0, 273.15]) * [1, 1, 1000, 1]).round(6)
    assert {tuple(row) for row in back} == before
    assert "Oil temp" in region.rules[0].text


def test_a_removed_rule_stays_removed():
    project = project_of(recipes())
    project = remove_rule(project, region_of(project).rules[0])
    project = set_cells(project, [24], dict(enumerate([["60"], ["30"], ["10"], ["80"], ["27"]])))
    project = set_unit(rename_column(project, 0, "Binder"), 1, "kg", convert=True)
    assert region_of(project).rules == ()
    assert len(region_of(replace(project, domain=replace(project.domain, dismissed=()))).rules) == 1


def test_a_rule_that_lost_its_column_is_named_or_goes_with_it():
    project = add_rule(project_of(recipes()), "Temp + Oil <= 100")
    for broken in (set_role(project, [3], "ignored"), set_kind(project, 3, "category")):
        with pytest.raises(engine.InputError, match="Temp"):
            sampled(broken)
    assert len(sampled(delete_columns(project, [3])))


@pytest.mark.slow
def test_a_recipe_that_breaks_a_rule_gets_a_finding():
    frame = recipes()
    assert "broken-rule" not in {f.code for f in StudyCache().study(project_of(frame)).findings}
    frame.iloc[6, 0] -= 9
    study = StudyCache().study(project_of(frame))
    finding = next(finding for finding in study.findings if finding.code == "broken-rule")
    assert (finding.severity, finding.row_ids) == ("warning", (6,))
    assert finding.message.startswith("Row 7 totals 91 g.")
    limited = replace(study, project=add_rule(study.project, "Temp <= 80"))
    note = next(finding for finding in limited.findings if "Temp <= 80" in finding.message)
    assert note.row_ids == tuple(np.flatnonzero(frame["Temp (°C)"] > 80))


def test_a_frozen_model_offers_no_exclusion_of_a_row_that_breaks_a_rule():
    frame = recipes()
    frame.iloc[6, 0] -= 9
    cache = StudyCache()
    study = cache.study(project_of(frame))
    frozen = cache.study(freeze(study.project, [study]))
    before, after = (
        next(finding for finding in one.findings if finding.code == "broken-rule")
        for one in (study, frozen)
    )
    assert [fix.label for fix in before.fixes] == ["Exclude row 7"]
    assert (after.message, after.fixes) == (before.message, ()) and "unfreeze" in after.remedy


def test_thirds_that_are_rounded_break_no_rule():
    frame = recipes()
    frame.iloc[0, :3] = 33
    study = StudyCache().study(add_rule(project_of(frame), "Resin + Filler + Oil = 100"))
    assert "broken-rule" not in {finding.code for finding in study.findings}


def test_a_project_with_no_result_is_saved_and_planned_further(tmp_path):
    project = add_design(
        described_campaign(FACTORS, ["Temp <= 85 or Time <= 3"], ["Yield"]), Request(runs=6)
    )
    save_project(tmp_path / "p.ridgelab", project)
    again = load_project(tmp_path / "p.ridgelab")[0]
    assert again.domain == project.domain
    x = np.column_stack(
        [column.values for column in add_design(again, Request(runs=30)).table.columns[:3]]
    )
    assert x[:, 0].tolist() == list(range(1, 37))
    assert ((x[:, 1] <= 85) | (x[:, 2] <= 3)).all()


def test_a_campaign_in_python():
    factors = {
        "A": (0, 100, 5),
        "B": (0, 100, 5),
        "Dose": (0.1, 100, "log"),
        "Metal": ["Pd", "Ni"],
        "Speed": 300,
    }
    runs = engine.design(factors, 12, rules=["A + B = 100"])
    assert list(runs) == list(factors)
    assert runs.Metal.value_counts().tolist() == [6, 6]
    model = engine.fit(runs, runs.A / 10 + (runs.Metal == "Ni") + np.log10(runs.Dose) / 5)
    allowed = engine.candidates({"Dose": (0.1, 100, "log")}, 2000, existing=runs)
    picks = allowed.iloc[engine.suggest(model, allowed, count=3)]
    assert (picks.A + picks.B == 100).all() and (picks.Speed == 300).all()
    assert picks.A.iloc[0] >= 90
    assert not len(engine.design(runs=4, existing=runs).merge(runs))
