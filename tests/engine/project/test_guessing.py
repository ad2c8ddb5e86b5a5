"""Groups, bookkeeping and doubts are guessed where there is evidence, and only when it is due."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from engine import cli
from engine.edits.cells import set_cells
from engine.edits.columns import add_formula, blank_project, delete_columns, insert_column
from engine.edits.roles import confirm_set_up, set_role
from engine.project.roles import doubtful_features, possible_groups
from engine.storage.project_file import load_project
from tests.engine.project import test_roles as tables
from tests.support import project_of, smooth

DOSES = [0, 1, 3, 10]


def roles_of(project):
    return {column.name: project.role_of(column) for column in project.table.columns}


def crossed(name, levels, seed=0, slope=0):
    """Each level at every dose, with a shift of its own and `slope` times its place."""
    random, count = np.random.default_rng(seed), len(levels)
    shift = (random.normal(0, 3, count) + slope * np.arange(count)).repeat(len(DOSES))
    frame = pd.DataFrame({name: np.repeat(levels, len(DOSES)), "Dose": DOSES * count})
    return frame.assign(y=(frame.Dose + shift + random.normal(0, 1, len(frame))).round(2))


def answer_for(frame, name):
    """Its role, or "asked" for a feature that is marked as one that runs may share."""
    project = project_of(frame, "y")
    role = roles_of(project)[name]
    is_marked = name in [column.name for column in possible_groups(project)]
    return "asked" if is_marked and role == "feature" else role


@pytest.mark.parametrize(
    ("name", "levels", "slope", "role"),
    [
        ("Kessel", [f"K{n:02}" for n in range(12)], 0, "group"),
        ("Tier", range(1, 15), 0, "group"),
        ("Tier", [308, 309, 310, 330, 331, 332, 334, 335, 337, 349], 0, "group"),
        ("Formulation_ID", [80, 7, 23, 41, 66, 152, 3, 18, 97, 54], 0, "group"),
        ("Block", [-1, 1], 0, "group"),
        ("Batch", range(1, 7), 20, "group"),
        ("Plate", ["A", "B", "C"], 0, "group"),
        ("Assay plate", ["P1", "P2", "P3", "P4", "P5", "P6", "P7", "P8"], 0, "group"),
        ("Resin lot", ["old", "new", "trial"], 0, "group"),
        ("Resin lot", [2301, 2417, 2588], 20, "group"),
        ("Day", range(1, 9), 0, "group"),
        ("Day", range(1, 9), 6, "asked"),
        ("Day", [1, 2, 3], 20, "asked"),
        ("Day", [f"Day {n}" for n in range(1, 13)], 6, "asked"),
        ("Polymer", [f"P{n}" for n in range(1, 7)], 0, "asked"),
        ("Polymer ID", [80, 7, 23, 41, 66, 152, 9], 0, "asked"),
        ("Resin", [f"Resin {n}" for n in range(1, 7)], 0, "asked"),
        ("Plate", ["glass", "steel", "copper"], 0, "asked"),
        ("Plate", [50, 60, 70], 0, "asked"),
        ("Hot plate", range(1, 7), 20, "asked"),
        ("Hot plate", range(50, 101, 10), 0, "feature"),
        ("Well plate", [6, 12, 24, 96], 0, "feature"),
        ("Cells per plate", range(1000, 7000, 1000), 0, "feature"),
        ("Mice per cage", range(1, 7), 20, "feature"),
        ("Loaves per batch", [2, 4, 8], 0, "feature"),
        ("Day", [0, 7, 14, 28, 56], 0, "feature"),
        ("Passes", range(1, 11), 6, "feature"),
        ("Speed", range(200, 300, 10), 0, "feature"),
        ("Sieve", [f"S{n}" for n in range(10, 130, 10)], 0, "feature"),
        ("Batch size", [1, 2, 3, 4, 5, 6], 6, "feature"),
        ("Ligand", [f"L{n}" for n in range(12)], 0, "feature"),
        ("Medium", ["water", "oil", "ether", "brine", "milk", "agar", "broth"], 0, "feature"),
        ("Grade", ["G1", "G2", "G3"], 0, "feature"),
    ],
)
def test_what_runs_share_is_told_from_a_factor(name, levels, slope, role):
    found = [answer_for(crossed(name, levels, seed, slope), name) for seed in range(10)]
    assert found.count(role) >= 9


@pytest.mark.parametrize(("name", "role"), [("Washes", "feature"), ("Day", "asked")])
@pytest.mark.parametrize(
    "effect",
    [[18, 8, 4, 2, 1], [0, 5, 9, 8, 3, -3], 5 * np.sin(np.arange(20) / 2)],
    ids=["decay", "arc", "wave"],
)
def test_a_trend_is_seen_beneath_a_stronger_factor(name, role, effect):
    random, count = np.random.default_rng(0), np.arange(len(effect)).repeat(5)
    heat = random.uniform(20, 80, len(count)).round(1)
    y = np.array(effect)[count] + heat + random.normal(0, 0.2, len(count))
    assert answer_for(pd.DataFrame({name: count + 1, "Heat": heat, "y": y.round(2)}), name) == role


def test_a_few_days_are_a_group_unless_they_could_be_a_time_course():
    day = np.repeat([1, 2, 3], 8)
    shift = np.array([0, 9, 3])[day - 1]
    blocks = smooth(24).assign(Day=day, y=smooth(24).y + shift)
    course = pd.DataFrame({"Day": day, "Dose": DOSES * 6, "y": shift + DOSES * 6})
    assert (answer_for(blocks, "Day"), answer_for(course, "Day")) == ("group", "asked")


def test_a_few_codes_are_a_group_if_each_has_a_setting_of_its_own():
    frame = crossed("Kessel", [f"K{n}" for n in range(6)])
    assert answer_for(frame, "Kessel") == "asked"
    frame.insert(1, "Stirring", np.repeat([100, 200, 300], 8))
    assert answer_for(frame, "Kessel") == "group"


def test_a_possible_group_is_asked_about_until_the_user_answers():
    project = project_of(crossed("Polymer", [f"P{n}" for n in range(6)]))
    assert len(possible_groups(project)) == 1
    assert not possible_groups(confirm_set_up(project))
    assert not possible_groups(set_role(project, [0], "feature"))


def test_shuffled_rows_are_grouped_by_a_setting_of_their_own():
    frame = crossed("Kessel", [f"K{n:02}" for n in range(12)])
    frame.insert(1, "Stirring", np.repeat([100, 200, 300], 16))
    assert roles_of(project_of(frame.sample(frac=1, random_state=0)))["Kessel"] == "group"


def test_any_number_of_columns_can_be_a_group_and_one_partition_counts_once():
    frame = smooth(24).assign(Plate=np.arange(24) // 4, Operator=["Ann", "Bo"] * 12)
    project = set_role(project_of(frame.assign(Batch=frame.Plate * 7 % 6)), [2], "group")
    assert [column.name for column in project.columns_as("group")] == ["c", "Plate", "Operator"]


@pytest.mark.parametrize(("hours_apart", "role"), [(6, "group"), (24, "label"), (1, "label")])
def test_a_date_is_a_group_if_runs_share_its_days(hours_apart, role):
    made = pd.Timestamp("2026-03-02") + pd.to_timedelta(np.arange(20) * hours_apart, "h")
    assert roles_of(project_of(smooth(20).assign(Made=made)))["Made"] == role


@pytest.mark.parametrize(
    "names",
    [
        ("StdOrder", "RunOrder", "PtType", "Blocks"),
        ("Std", "Run", "Space Type", "Block"),
        ("std.order", "run.order", "CenterPt", "Whole Plots"),
    ],
)
def test_a_designs_bookkeeping_is_no_factor(names):
    order = np.random.default_rng(0).permutation(20)
    coded = np.array([[-1, -1], [1, -1], [-1, 1], [1, 1], [0, 0]])[order % 5]
    books = (order + 1, np.arange(1, 21), coded.any(axis=1).astype(int), 1 + order // 10)
    frame = pd.DataFrame(dict(zip(names, books, strict=True))).assign(
        Pattern=["".join("−0+"[level + 1] for level in run) for run in coded],
        A=coded[:, 0],
        B=coded[:, 1],
        y=smooth(20).y,
    )
    expected = ["label", "label", "label", "group", "label", "feature", "feature", "target"]
    assert list(roles_of(project_of(frame)).values()) == expected


def test_a_pattern_of_words_and_a_count_from_one_are_features():
    frame = smooth(18).assign(Pattern=["grid", "gyroid", "lines"] * 6, Washes=range(1, 19))
    assert {"Pattern", "Washes"} <= {column.name for column in project_of(frame).features}


def test_a_count_that_alone_explains_the_result_is_a_feature_whatever_its_name():
    frame = smooth(20).assign(Passage=range(1, 21))
    assert roles_of(project_of(frame))["Passage"] == "label"
    fading = frame.assign(y=(frame.c + 30 * np.exp(-frame.Passage / 9)).round(2))
    assert roles_of(project_of(fading))["Passage"] == "feature"
    in_order = fading.assign(a=np.arange(20) // 4)  # the runs were made in order of a setting
    assert roles_of(project_of(in_order))["Passage"] == "label"


def test_counted_parts_of_a_total_are_results():
    dose = np.repeat([0, 1, 2, 3], 10)
    parts = np.random.default_rng(0).poisson(np.outer(np.exp(-dose / 2), [8, 12]))
    frame = pd.DataFrame({"Dose": dose, "u": parts[:, 0], "v": parts[:, 1], "y": parts.sum(axis=1)})
    assert [column.name for column in project_of(frame).features] == ["Dose"]


def second_reading(random):
    x = tables.even(random)
    return x.assign(u=tables.reading(random, x.A * x.B, 0.3), y=tables.reading(random, x.A))


def doubted(project):
    return [column.name for column in doubtful_features(project)]


def test_a_reading_beside_the_result_is_doubted_until_the_user_answers():
    project = project_of(second_reading(np.random.default_rng(0)))
    assert doubted(project) == ["u"]
    assert doubted(confirm_set_up(project)) == doubted(set_role(project, [3], "feature")) == []


@pytest.mark.parametrize(
    "table", [tables.law_of_planned_factors, tables.derived_input, tables.mixture]
)
def test_columns_that_were_plainly_set_are_not_doubted(table):
    assert not any(doubted(project_of(table(np.random.default_rng(seed)))) for seed in range(10))


@pytest.mark.parametrize("count", [1, 2, 5])
def test_some_feature_is_never_doubted(count):
    x = pd.DataFrame(np.random.default_rng(0).lognormal(size=(40, count))).add_prefix("x")
    assert len(doubted(project_of(x.assign(y=np.sin(x.x0))))) == count - 1


def test_typing_guesses_nothing_again():
    project = project_of(smooth(20).assign(Order=range(1, 21)))
    assert roles_of(set_cells(project, range(20), {4: ["2", "5"] * 10})) == roles_of(project)


def test_a_table_that_is_typed_in_gets_its_roles_as_it_grows():
    project = set_role(blank_project(), [2], "target")
    for row, solvent in enumerate(["water", "oil", "ether"] * 3):
        project = set_cells(project, [row], {0: [solvent], 1: [str(row // 4)], 2: [str(row**2)]})
    assert roles_of(project) == {"A": "feature", "B": "feature", "C": "target"}


def test_a_confirmed_set_up_outlasts_edits_and_only_new_columns_are_guessed():
    project = confirm_set_up(project_of(tables.product(np.random.default_rng(0))))
    before = roles_of(project)
    project = insert_column(add_formula(project, "Peek", "2 * y"), 8)
    project = set_cells(project, range(50), {8: [f"sample {n}" for n in range(50)]})
    project = set_cells(project, range(50), {3: ["1", "2"] * 25})
    assert roles_of(project) == before | {"Peek": "ignored", "New column": "label"}
    assert {roles_of(delete_columns(project, [6, 7]))[name] for name in "uvw"} == {"result"}


def test_a_constant_that_starts_to_vary_is_a_feature():
    project = confirm_set_up(project_of(smooth(20).assign(Stirring=300)))
    assert roles_of(set_cells(project, [0], {4: ["500"]}))["Stirring"] == "feature"


def test_a_twin_is_a_feature_once_it_differs_or_the_other_is_not_used():
    frame = smooth(20)
    frame.insert(1, "double", 2 * frame.a)
    project = confirm_set_up(project_of(frame))
    assert roles_of(set_cells(project, [0], {2: ["0.5"]}))["double"] == "ignored"
    assert roles_of(set_cells(project, [0], {1: ["7"]}))["double"] == "feature"
    assert roles_of(set_role(project, [0], "label"))["double"] == "feature"


@pytest.mark.parametrize("name", ["version-1", "version-2", "version-2-classes"])
def test_a_project_of_an_earlier_format_counts_as_confirmed(name):
    project, _ = load_project(Path(__file__).parents[2] / "fixtures" / f"{name}.ridgelab")
    assert project.is_set_up
    assert roles_of(insert_column(project, 0)) == roles_of(project) | {"New column": "ignored"}


def test_the_command_line_takes_conditions_and_several_groups(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    smooth(24).assign(p=list("wxyz") * 6, q=np.repeat(list("uvw"), 8)).to_csv("t.csv", index=False)
    command = "fit t.csv --target y --condition b --group p --group q --save p.ridgelab"
    assert cli.main(command.split(), write_report=None) == 0
    expected = ["feature", "condition", "feature", "target", "group", "group"]
    assert list(roles_of(load_project(tmp_path / "p.ridgelab")[0]).values()) == expected
