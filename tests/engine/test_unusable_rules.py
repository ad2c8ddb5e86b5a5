"""No change to the table disables a stated rule in silence, and no row slips past one."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from engine import cli
from engine.base import InputError
from engine.domain.values import Factor
from engine.edits.campaign import add_design, add_rule, remove_rule, set_today
from engine.edits.cells import set_cells
from engine.edits.columns import add_formula, delete_columns, insert_column, set_kind
from engine.edits.dependents import dependents
from engine.edits.reload import reload
from engine.edits.roles import set_role
from engine.edits.rows import delete_rows, exclude_rows
from engine.edits.settle import with_columns
from engine.storage.project_file import load_project, save_project
from engine.study.region import region_of
from tests.curves import mixtures
from tests.support import project_of

METAL, TEMP, TIME = range(3)
HOT = "never Metal = Fe and Temp > 70"


def frame():
    random = np.random.default_rng(0)
    table = pd.DataFrame({"Metal": np.resize(["Pd", "Ni", "Fe"], 24)})
    table["Temp"], table["Time"] = random.integers(40, 101, 24), random.integers(0, 9, 24)
    return table.assign(y=(table.Temp / 10 + random.normal(0, 0.5, 24)).round(1))


def with_factor(project, index, **values):
    factor = Factor(project.table.columns[index].id, **values)
    return replace(project, domain=project.domain.with_factor(factor))


def rows_of(project, level):
    return np.flatnonzero(project.table.columns[METAL].values == level).tolist()


def respelled(project, old="Fe", new="Iron"):
    for row in rows_of(project, old):
        project = set_cells(project, [row], {METAL: [new]})
    return project


def without_column(project, index):
    """As a reload takes one away: nobody is asked."""
    return with_columns(project, [c for i, c in enumerate(project.table.columns) if i != index])


STATEMENTS = {
    "rule": lambda p: add_rule(p, HOT),
    "list": lambda p: with_factor(p, METAL, levels=("Pd", "Fe")),
    "range": lambda p: with_factor(p, TEMP, low=40, high=70),
}
CHANGES = [
    ("rule", respelled, "“Fe”"),
    ("rule", lambda p: set_cells(p, rows_of(p, "Fe")[2:], {METAL: ["Iron"] * 6}), "now “Iron”"),
    (
        "rule",
        lambda p: set_role(set_kind(p, TEMP, "category"), [TEMP], "feature"),
        "Temp holds levels",
    ),
    ("rule", lambda p: set_kind(p, METAL, "number"), "Metal"),
    ("rule", lambda p: set_role(p, [TEMP], "ignored"), "Temp is not a feature"),
    ("rule", lambda p: without_column(p, TEMP), "Temp has gone"),
    ("list", respelled, "“Fe”"),
    ("list", lambda p: set_kind(p, METAL, "number"), "now holds numbers"),
    ("list", lambda p: set_role(p, [METAL], "group"), "Metal is not a feature"),
    ("list", lambda p: without_column(p, METAL), "Metal has gone"),
    ("range", lambda p: set_kind(p, TEMP, "category"), "now holds levels"),
    ("range", lambda p: set_role(p, [TEMP], "condition"), "Temp is not a feature"),
    ("range", lambda p: without_column(p, TEMP), "Temp has gone"),
]


@pytest.mark.parametrize(("statement", "change", "why"), CHANGES)
def test_what_cannot_be_applied_stops_designs_until_removed(statement, change, why, tmp_path):
    project = STATEMENTS[statement](project_of(frame()))
    assert not region_of(project).unusable_rule
    save_project(tmp_path / "p.ridgelab", change(project), ())
    changed = load_project(tmp_path / "p.ridgelab")[0]
    region = region_of(changed)
    assert why in region.unusable_rule
    assert not region.obeys(np.ones((1, len(region.fields)))).any()
    with pytest.raises(InputError, match="cannot be applied"):
        add_design(changed)
    (unusable,) = region.unusable
    assert len(add_design(remove_rule(changed, unusable)).table) > 24


@pytest.mark.parametrize("statement", ["rule", "list"])
def test_spelling_a_level_back_mends_it(statement):
    project = respelled(STATEMENTS[statement](project_of(frame())))
    assert not region_of(respelled(project, "Iron", "Fe")).unusable_rule


@pytest.mark.parametrize("planned", [False, True])
def test_a_reload_that_respells_a_level_stops_advice(planned):
    """Planned runs keep the old spelling, so the rule still finds its level."""
    project = add_rule(project_of(frame()), HOT)
    if planned:
        project = add_design(project)
    fresh = project_of(frame().replace("Fe", "Iron"))
    asked = reload(project, fresh.as_read, fresh.source).doubts
    same_rows = {doubt.row: True for doubt in asked}
    reloaded = reload(project, fresh.as_read, fresh.source, answers=same_rows).project
    assert ("Fe" in reloaded.table.columns[reloaded.table.index("Metal")].values) == planned
    assert "Iron" in region_of(reloaded).unusable_rule


def test_harmless_changes_stop_nothing():
    project = project_of(frame())
    ruled, listed = add_rule(project, HOT), with_factor(project, METAL, levels=("Pd", "Fe", "Cu"))
    iron = frozenset(project.table.row_ids[rows_of(project, "Fe")].tolist())
    harmless = {
        "its rows are excluded": exclude_rows(ruled, iron),
        "one cell is corrected": set_cells(ruled, rows_of(ruled, "Fe")[:1], {METAL: ["Cu"]}),
        "another level is respelled": respelled(ruled, "Ni", "Nickel"),
        "a listed level is untried": add_rule(listed, "Metal != Cu or Temp < 50"),
        "a listed level's rows are deleted": delete_rows(listed, iron),
        "they are corrected to another listed level": respelled(listed, "Fe", "Pd"),
        "a range ruled nothing out": set_role(
            with_factor(project, TEMP, low=0, high=200), [TEMP], "ignored"
        ),
    }
    assert not [name for name, changed in harmless.items() if region_of(changed).unusable_rule]


def test_a_row_obeys_only_if_it_is_known_to():
    project = add_formula(project_of(frame()), "LogTime", "log10(Time)")
    for rule in (HOT, "LogTime <= 0.8", "Temp + Time + LogTime <= 100"):
        project = add_rule(project, rule)
    region = region_of(project)
    assert HOT.replace("Fe", '"Fe"') in region.rules_text
    rows = {
        ("Fe", 70, 2, np.nan): True,  # the computed column is worked out
        ("Pd", 90, 2, np.nan): True,
        ("Fe", 71, 2, 0.3): False,
        ("Fe", np.nan, 2, 0.3): False,
        ("", 90, 2, 0.3): False,
        ("Iron", 90, 2, 0.3): False,
        ("Pd", 50, 8, 0.3): False,  # and is not taken on trust
        ("Pd", 50, 0, 0.3): False,
        ("Pd", 99.1, 1, 0.0): False,  # a limit is not rounded
    }
    x = np.array([[region.fields[METAL].codes([metal])[0], *rest] for metal, *rest in rows])
    assert region.obeys(x).tolist() == list(rows.values())
    assert region.sample(300, np.random.default_rng(0))[:, TIME].min() > 0


def test_a_rule_on_a_condition_goes_by_its_value_today():
    project = add_rule(
        set_role(project_of(frame()), [TIME], "condition"), "Temp + 10 * Time <= 100"
    )
    field, x = region_of(project).fields[TIME], np.array([[0.0, 60, 1], [0, 60, 8]])
    assert region_of(set_today(project, field, 2)).obeys(x).all()
    assert not region_of(set_today(project, field, 5)).obeys(x).any()


def test_rules_bind_a_table_whose_runs_come_from_a_list():
    table = mixtures(12)
    table.insert(0, "Temp", np.resize([40.0, 60, 80], 12))
    region = region_of(add_rule(project_of(table), "Temp <= 70"))
    x = np.ones((2, len(region.fields)))
    x[:, 0] = [60, 80]
    assert (bool(region.obstacle), region.unusable_rule) == (True, "")
    assert region.obeys(x).tolist() == [True, False]


def test_what_needs_a_column_is_listed_and_goes_with_it():
    project = with_factor(add_rule(project_of(frame()), HOT), TEMP, low=40, high=70)
    project = add_formula(project, "Dose", "Temp * Time")
    ids = [column.id for column in project.table.columns]
    rule, limit, formula = dependents(project, [ids[TEMP]])
    assert ("Temp > 70" in rule, "40 <= Temp <= 70" in limit) == (True, True)
    assert formula.startswith("Dose is computed from Temp")
    assert dependents(project, [ids[TIME], ids[-1]]) == []
    region = region_of(delete_columns(project, [TEMP]))
    assert (region.rules, region.unusable) == ((), ())


def test_a_deleted_columns_id_is_not_given_out_again():
    project = insert_column(project_of(frame()), 0)
    again = insert_column(delete_columns(project, [0]), 0)
    assert again.table.columns[0].id > project.table.columns[0].id


def test_the_command_mends_and_accepts_rules_by_number(tmp_path, capsys):
    def run(*words):
        status = cli.main([*map(str, words), "--json"], print)
        out, error = capsys.readouterr()
        return error if status else json.loads(out)

    table, path = frame(), tmp_path / "p.ridgelab"
    table.insert(3, "Solvent", table.Metal.map({"Pd": "THF", "Ni": "DMF", "Fe": "THF"}))
    save_project(path, respelled(add_rule(project_of(table), HOT)), ())
    assert "no longer has “Fe”" in run("design", path)
    listed = run("rules", path)
    assert [[one["number"] for one in listed[key]] for key in ("unusable", "offered")] == [[1], [2]]
    assert "not one that is offered" in run("rules", path, "--accept-rule", 1)
    mended = HOT.replace("Fe", "Iron")
    listed = run(
        "rules", path, "--drop-rule", 1, "--accept-rule", 2, "--rule", mended, "--save", path
    )
    assert (len(listed["rules"]), listed["unusable"], listed["offered"]) == (2, [], [])
    runs = pd.DataFrame([one["settings"] for one in run("design", path, "--runs", 20)["runs"]])
    assert ((runs.Metal == "Ni") == (runs.Solvent == "DMF")).all()
    assert runs.Temp[runs.Metal == "Iron"].max() <= 70
