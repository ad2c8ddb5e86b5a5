"""Rows and columns keep their identity when a file comes back, or the user is asked."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from engine.base import InputError
from engine.edits import cells, naming, rows
from engine.edits.campaign import add_rule
from engine.edits.columns import add_formula
from engine.edits.known_rows import likeliest_key
from engine.edits.merging import append_rows, append_sealed, join_table
from engine.edits.pasting import Pasted, paste
from engine.edits.reload import reload
from engine.edits.roles import set_role
from engine.edits.run_sheet import sheet_columns
from engine.project.runs import unfinished_rows, waiting_rows
from engine.storage.opening import read_for_model
from engine.storage.project_file import load_project, save_project
from engine.storage.reading import read_table
from engine.table.alignment import texts_of
from engine.table.bare_units import UnsureUnit
from engine.table.computed import formula_text
from engine.table.conversion import SAME
from engine.table.fingerprints import fingerprints
from engine.table.matching import match
from tests.support import project_of


def runs(count=12, first=0):
    random = np.random.default_rng(first)
    return pd.DataFrame(
        {
            "Sample": [f"S{first + n}" for n in range(count)],
            "Temp (°C)": np.resize([40, 60, 80, 100], count),
            "Time": random.uniform(1, 9, count).round(3),
            "y": random.uniform(10, 90, count).round(3),
        }
    )


def again(project, frame, **more):
    reading = read_table(frame.to_csv(index=False))
    return reload(project, reading.table, reading.source, **more)


def appended(project, frame, **more):
    other = read_table(frame.to_csv(index=False), like=project.table).table
    return append_rows(project, match(other, project.table), **more)


def texts(project, name, ids=None):
    found = texts_of(project.table.columns[project.table.index(name)])
    return found if ids is None else [found[project.table.place_of_id[own]] for own in sorted(ids)]


def marked(frame):
    project = replace(project_of(frame), excluded=frozenset([2]), sealed=frozenset([5]))
    return rows.delete_rows(project, frozenset([7]))


def test_a_label_is_a_rows_identity_however_many_cells_were_corrected():
    project, frame = marked(runs()), runs()
    frame.loc[[2, 5, 7], ["Temp (°C)", "Time", "y"]] += 1
    merged = again(project, frame[::-1])
    after = merged.project
    assert (merged.doubts, merged.conflicts, len(after.table)) == ((), (), 11)
    assert [texts(after, "Sample", ids) for ids in (after.excluded, after.sealed)] == [
        ["S2"],
        ["S5"],
    ]
    assert texts(after, "Temp", after.excluded) == ["81"]


@pytest.mark.parametrize("is_same", [True, False])
def test_with_no_label_a_corrected_row_is_a_question_only_if_it_is_marked(is_same):
    frame = runs().drop(columns="Sample")
    project = marked(frame)
    frame.loc[[2, 3], "y"] = 1.5, 2.5
    (doubt,) = again(project, frame).doubts
    assert (doubt.row, doubt.known) == (2, "row 3 (excluded)")
    after = again(project, frame, answers={2: is_same}).project
    assert (len(after.table), texts(after, "y", after.excluded)) == (11, ["1.5"] if is_same else [])
    assert ("what was row 3 (excluded)" in " ".join(after.source.notes)) != is_same


@pytest.mark.parametrize("style", ["{:.1f}", "{:.2f}", "{:.2g}"])
def test_sorting_and_rounding_move_no_mark_and_undo_no_edit(style):
    frame = runs(40).drop(columns="Sample")
    project = cells.set_cells(marked(frame), [0], {2: ["5"]})
    rounded = frame.assign(**{n: frame[n].map(style.format).astype(float) for n in ("Time", "y")})
    merged = again(project, rounded.sort_values("y"))
    after = merged.project
    assert (merged.doubts, merged.conflicts, len(after.table)) == ((), (), 39)
    assert texts(after, "y", {0, *after.excluded, *after.sealed}) == [
        f"{value:g}" for value in (5, rounded.y[2], rounded.y[5])
    ]


def test_rows_that_were_numbered_anew_go_by_their_cells():
    frame = runs().drop(columns="Sample")
    project = marked(frame.assign(Run=range(1, 13)))
    merged = again(project, frame.sort_values("y").assign(Run=range(1, 13)))
    assert merged.doubts == ()
    assert texts(merged.project, "y", merged.project.excluded) == [str(frame.y[2])]


def test_which_of_two_equal_rows_was_removed_is_a_question():
    frame = runs().drop(columns="Sample")
    doubled = frame.iloc[[0, 1, 2, 2, *range(3, 12)]]
    assert again(marked(doubled), doubled).doubts == ()
    assert [doubt.known for doubt in again(marked(doubled), frame).doubts] == ["row 3 (excluded)"]


@pytest.mark.parametrize("dropped", [[], ["Sample"]])
def test_appended_rows_that_are_put_in_the_source_are_not_doubled(dropped, tmp_path):
    frame, more = (one.drop(columns=dropped) for one in (runs(), runs(3, 20)))
    project = appended(project_of(frame), more).project
    project = cells.set_cells(project, [12], {project.table.index(n): ["7"] for n in ("Time", "y")})
    save_project(tmp_path / "p.ridgelab", rows.delete_rows(project, frozenset([13])))
    merged = again(load_project(tmp_path / "p.ridgelab")[0], pd.concat([frame, more]))
    assert (merged.doubts, merged.conflicts) == ((), ())
    assert texts(merged.project, "y")[12:] == ["7", str(more.y[2])]


def test_a_joined_column_that_is_put_in_the_source_is_not_doubled():
    project, frame = project_of(runs()), runs().assign(Area=np.arange(12) + 0.5)
    other = read_table(frame[["Sample", "Area"]].to_csv(index=False)).table
    key = other.columns[0], project.table.columns[0]
    project = join_table(project, match(other, project.table), key).project
    frame.loc[3, ["Time", "y"]] = 1, 2
    merged = again(project, frame)
    assert (len(merged.project.table), len(merged.project.table.columns)) == (12, 5)
    assert (merged.conflicts, texts(merged.project, "Area")[3]) == ((), "3.5")


def test_a_file_that_has_grown_adds_only_its_new_rows_and_asks_about_a_changed_one():
    frame, more = (one.drop(columns="Sample") for one in (runs(), runs(6, 20)))
    project = appended(project_of(frame), more[:2]).project
    project = appended(project, more[:5]).project
    assert len(project.table) == 17
    more.loc[1, "y"] = 3
    assert [doubt.known for doubt in appended(project, more).doubts] == ["row 14"]
    merged = appended(project, more, answers={1: True}, clash="replace")
    assert (merged.added, texts(merged.project, "y")[13]) == (1, "3")
    assert appended(project, more, all_new=True).added == 6


def test_a_conflict_that_was_kept_can_still_be_overwritten():
    project, frame = project_of(runs()), runs()
    frame.loc[4, "y"] = 1
    kept = appended(project, frame).project
    assert texts(appended(kept, frame, clash="replace").project, "y")[4] == "1"


def ruled():
    return add_rule(add_formula(project_of(runs(600)), "Twice", "2 * Time"), "Time <= 8")


def test_a_column_renamed_in_a_sorted_and_rounded_file_keeps_its_rule_and_formula():
    merged = again(ruled(), runs(600).round(2).sort_values("y").rename(columns={"Time": "Hold"}))
    after = merged.project
    assert (merged.conflicts, after.domain) == ((), ruled().domain)
    assert formula_text(after.table, after.table.columns[-1]) == "2 * Hold"
    assert "Time is now Hold" in " ".join(after.source.notes)


def test_another_column_with_the_same_values_is_no_rename_and_what_goes_is_said():
    frame = runs(600).rename(columns={"Time": "Hold"})
    frame["Hold"] = frame.Hold.to_numpy()[::-1]
    (conflict,) = again(ruled(), frame).conflicts
    assert "“Time <= 8”" in conflict and "Twice is computed from Time" in conflict
    assert "“Time <= 8”" in " ".join(again(ruled(), frame, keep_mine=False).project.source.notes)


@pytest.mark.parametrize("dropped", [[], ["Sample"]])
def test_nothing_that_is_said_quotes_a_sealed_result(dropped):
    frame = runs().drop(columns=dropped).astype({"y": object})
    project, old = marked(frame), str(frame.y[5])
    frame.loc[5, "y"] = "<3.21"
    reloaded, merged = again(project, frame, answers={5: True}), appended(project, frame)
    assert bool(reloaded.doubts) == bool(merged.doubts) == bool(dropped)
    said = str([reloaded.project.source.notes, reloaded.doubts, merged.notes, merged.doubts])
    assert "3.21" not in said and old not in said


@pytest.mark.parametrize("name", ["y", "Yield"])
def test_a_note_from_before_the_seal_no_longer_quotes_the_result(name):
    frame = runs().astype({"y": object, "Time": object})
    frame.loc[5, ["y", "Time"]] = "~3.21 (crude)", "~4.56"
    project = naming.rename_column(project_of(frame), 3, name)
    assert "3.21" in str(project.source.notes)
    said = str(rows.seal_rows(project, frozenset([5])).source.notes)
    assert "3.21" not in said and "4.56" in said


def test_a_result_that_a_reload_brings_is_not_quoted_for_a_sealed_row():
    frame = runs().assign(Purity=[str(85 + n) for n in range(12)])
    frame.loc[5, "Purity"] = "~77.7"
    after = again(marked(runs()), frame).project
    assert after.table.columns[-1].role == "result"
    assert "77.7" not in str(after.source.notes)


def in_kelvin():
    return naming.set_unit(project_of(runs()), 1, "K", convert=True)


def bare(*values):
    return runs(len(values), 20).rename(columns={"Temp (°C)": "Temp"}).assign(Temp=values)


@pytest.mark.parametrize("value", [60, 333.15])
def test_a_bare_header_is_read_in_the_unit_that_its_values_show(value, tmp_path):
    project, frame = in_kelvin(), bare(value)
    assert texts(appended(project, frame).project, "Temp")[-1] == "333.15"
    frame.to_csv(tmp_path / "new.csv", index=False)
    assert read_for_model(tmp_path / "new.csv", project)[0].columns[1].text(0) == "333.15"
    block = Pasted([["Temp", "y"], [str(value), "5"]], 1, project.table)
    assert texts(paste(project, [12], block, block.matching(), "."), "Temp")[-1] == "333.15"
    source = runs().rename(columns={"Temp (°C)": "Temp"})
    source["Temp"] += value - 60
    for _ in range(2):
        project = again(project, pd.concat([source, frame])).project
        assert texts(project, "Temp") == [*texts(in_kelvin(), "Temp"), "333.15"]


def test_bare_numbers_that_are_pasted_are_in_the_unit_on_show():
    project = in_kelvin()
    block = Pasted([["77"], ["78"]], 1, project.table)
    assert texts(paste(project, [0, 1], block, block.matching(), "."), "Temp")[0] == "77"


@pytest.mark.parametrize(("value", "grams"), [(5, "5000"), (5000, "5000"), (0.5, "500")])
def test_a_factor_between_units_is_judged_on_a_log_scale(value, grams):
    project = naming.set_unit(project_of("m (kg),y\n1,2\n3,5\n9,4\n"), 0, "g", convert=True)
    assert texts(appended(project, pd.DataFrame({"m": [value], "y": 1})).project, "m")[-1] == grams


def test_a_unit_that_the_values_do_not_show_is_asked_for(tmp_path):
    project, frame = in_kelvin(), bare(200, 210)
    frame.to_csv(path := tmp_path / "new.csv", index=False)
    for merge in (appended, again):
        with pytest.raises(UnsureUnit):
            merge(project, frame)
    assert texts(again(project, frame, units={"Temp": SAME}).project, "Temp") == ["200", "210"]
    with pytest.raises(
        InputError, match=r'--match "Temp=Temp \(°C\)" or --match "Temp=Temp \(K\)"'
    ):
        read_for_model(path, project)
    for unit, value in (("°C", "473.15"), ("K", "200")):
        table, _ = read_for_model(path, project, matches=[f"Temp=Temp ({unit})"])
        assert table.columns[1].text(0) == value


def test_fingerprints_are_those_that_sheets_and_projects_hold():
    table = read_table("a,b\n60,Pd\n0.1,Ni\n,Pd\n<5,Pd\n").table
    assert [fingerprints(column).tolist() for column in table.columns] == [
        [2015706450, 3757497853, 0, 1687793443],
        [2982013674, 458074504, 2982013674, 2982013674],
    ]


def test_a_wide_table_is_matched_by_its_label_wherever_that_stands():
    wide = pd.DataFrame(np.random.default_rng(0).uniform(0, 1, (12, 121)).round(3)).add_prefix("v")
    frame = pd.concat([wide, runs()[["Sample", "y"]]], axis=1)
    project = marked(frame)
    frame.iloc[2, :121] += 1
    merged = again(project, frame[::-1])
    assert (merged.doubts, texts(merged.project, "Sample", merged.project.excluded)) == ((), ["S2"])


def test_a_repeat_of_a_sealed_run_is_sealed_too():
    project = marked(runs())
    merged = appended(project, pd.DataFrame({"Sample": ["S5", "S5"], "y": [runs().y[5], 4.25]}))
    assert texts(merged.project, "Sample", merged.project.sealed) == ["S5", "S5"]
    assert "4.25" not in " ".join(merged.notes)


def test_the_same_test_rows_again_are_set_aside_and_not_doubled():
    def with_test_rows(project, count):
        return append_sealed(project, read_table(runs(4, 20)[:count].to_csv(index=False)).table)

    once = with_test_rows(project_of(runs()), 3)
    for before in (once, replace(once, sealed=frozenset())):
        after = with_test_rows(before, 4)
        assert len(after.table) == 16
        assert texts(after, "Sample", after.sealed) == ["S20", "S21", "S22", "S23"]


def test_a_number_without_its_remark_is_no_other_reading():
    frame = runs().astype({"y": object})
    frame.loc[3, "y"] = "~87"
    project = project_of(frame)
    frame.loc[3, "y"] = 87
    merged = appended(project, frame, clash="replace")
    assert merged.notes == ("12 rows had nothing new.",)
    assert merged.project.table.columns[3].written(3) == "~87"


def test_a_cell_that_was_edited_here_and_cleared_in_the_source_is_a_conflict():
    project, frame = cells.set_cells(project_of(runs()), [3], {3: ["5"]}), runs()
    frame.loc[3, "y"] = None
    assert again(project, frame).conflicts == ("y in row 4 is “5” here and blank in the file.",)


def joined(project, frame, **more):
    other = read_table(frame.to_csv(index=False), like=project.table).table
    return join_table(project, match(other, project.table), likeliest_key(other, project), **more)


@pytest.mark.parametrize("merge", [appended, joined])
def test_a_sealed_result_merges_like_any_other_and_is_never_quoted(merge):
    project, old = marked(runs()), str(runs().y[5])
    frame = pd.DataFrame({"Sample": ["S5"], "y": [4.25]})
    kept = merge(project, frame)
    assert kept.clashes == ("y in row 6 differs in the file",)
    assert texts(kept.project, "y", {5}) == [old]
    taken = merge(kept.project, frame, clash="replace")
    assert (texts(taken.project, "y", {5}), taken.project.sealed) == (["4.25"], {5})
    said = " ".join([*kept.notes, *taken.notes])
    assert "4.25" not in said and old not in said and "nothing new" not in said


def test_a_sealed_run_that_is_added_as_a_repeat_is_sealed_too():
    frame = runs().drop(columns="Sample")
    project = marked(frame)
    frame.loc[5, "y"] = 4.25
    after = appended(project, frame, answers={5: 1}, clash="add").project
    assert texts(after, "y", after.sealed) == [str(runs().y[5]), "4.25"]


def test_no_row_that_is_offered_as_a_sealed_one_is_quoted():
    frame = runs().drop(columns="Sample").astype({"y": object})
    project, twice = marked(frame), pd.concat([frame, frame[5:6]], ignore_index=True)
    twice.loc[[5, 12], "y"] = "~3.21", "~3.24"
    merged = appended(project, twice)
    assert [sorted(doubt.rows) for doubt in merged.doubts] == [[5, 12]]
    assert "3.2" not in str([merged.notes, merged.doubts])


def purities(names):
    areas = 1000 + 37 * np.arange(len(names)) ** 2
    return pd.DataFrame({"Vial": names, "Area": areas, "Note": [f"note {a}" for a in areas]})


@pytest.mark.parametrize("target", ["y", None])
def test_what_a_join_brought_is_not_the_key_of_that_file_again(target):
    frame = purities([f"s{n}" for n in range(12)])
    project = joined(project_of(runs(), target=target), frame).project
    frame.loc[3, "Area"] = 5
    merged = joined(project, frame, clash="replace")
    assert (merged.added, texts(merged.project, "Area")[3]) == (0, "5")


def test_a_result_is_no_key_but_names_that_a_join_brought_may_be_the_only_one():
    frame = runs().assign(y=np.arange(12) ** 2 + 100)
    project, table = project_of(frame), read_table(frame[["y", "Time"]].to_csv(index=False)).table
    assert likeliest_key(table, project) is None
    solvents = pd.DataFrame({"Sample": frame.Sample, "Solvent": ["THF", "DMF", "water"] * 4})
    properties = pd.DataFrame({"Solvent": ["water", "THF", "DMF"], "Polarity": [10.2, 4.0, 6.4]})
    project = joined(joined(project, solvents).project, properties).project
    assert texts(project, "Polarity")[:3] == ["4", "6.4", "10.2"]


def with_planned_run(project):
    return cells.set_cells(project, [len(project.table)], {0: ["S90"], 1: ["60"], 2: ["3"]})


def test_a_join_puts_no_finished_run_on_the_sheet(tmp_path):
    project = with_planned_run(marked(runs()))
    project = joined(project, purities(["s0", "s0", "s5", "s5", "s1"])).project
    project = set_role(project, [project.table.index("Area")], "result")
    save_project(tmp_path / "p.ridgelab", project)
    project = load_project(tmp_path / "p.ridgelab")[0]
    assert len(project.table) == 14
    assert waiting_rows(project).tolist() == unfinished_rows(project).tolist() == [11]
    half_done = cells.set_cells(project, [11], {3: ["50"]})
    assert unfinished_rows(half_done).tolist() == [11]


def test_a_gap_in_the_source_is_no_run_to_make_but_its_last_runs_may_await_a_result():
    frame = runs().assign(z=runs(12, 1).y)
    frame.loc[[1, 4, 10, 11], "z"] = None
    frame.loc[4, "y"] = None
    project = set_role(project_of(frame, target="y"), [4], "result")
    assert unfinished_rows(project).tolist() == [4, 10, 11]
    assert unfinished_rows(cells.set_cells(project, [4], {3: ["50"]})).tolist() == [4, 10, 11]


def test_a_result_that_is_not_predicted_has_a_column_on_the_sheet():
    project = joined(with_planned_run(project_of(runs())), purities(["s0", "s1", "s90"])).project
    assert [column.name for column in project.modelled] == ["y"]
    for sealed, area in ((frozenset(), "1148"), (frozenset([12]), "")):
        measured = sheet_columns(replace(project, sealed=sealed))[1]
        assert [(c.name, c.text(0)) for c in measured] == [("y", ""), ("Area", area)]


@pytest.mark.parametrize("is_all_rounded", [True, False])
def test_an_appended_cell_that_the_source_has_rounded_is_no_conflict(is_all_rounded):
    more = runs(5, 20)
    project = appended(naming.set_unit(project_of(runs()), 2, "h", convert=False), more).project
    project = naming.set_unit(project, 2, "min", convert=True)
    frame = pd.concat([runs(), more.round({"Time": 1})], ignore_index=True)
    frame = frame.round({"Time": 1}) if is_all_rounded else frame
    frame.loc[[13, 15], "y"] += [0.5, 40]
    merged = again(project, frame)
    assert [conflict[:11] for conflict in merged.conflicts] == ["y in row 16", "y in row 14"]
    assert texts(merged.project, "Time")[12:] == texts(project, "Time")[12:]


def test_a_correction_to_a_round_number_is_a_conflict_where_the_column_has_decimals():
    project, frame = cells.set_cells(project_of(runs()), [3], {3: ["91.3"]}), runs()
    frame.loc[3, "y"] = 91
    assert len(again(project, frame).conflicts) == 1


def test_the_question_shows_results_and_deleted_rows_but_nothing_sealed():
    frame = runs().drop(columns="Sample")
    project, old = marked(frame), frame.y.astype(str).tolist()
    frame.loc[[2, 5, 7], ["Temp (°C)", "y"]] = [[1, 1.25], [2, 2.25], [3, 3.25]]
    excluded, sealed, deleted = again(project, frame).doubts
    assert f"y = {old[2]}" in excluded.here and "y = 1.25" in excluded.there[0]
    assert str(frame.Time[7]) in deleted.here
    said = str([excluded, sealed, deleted])
    assert "2.25" not in said and old[5] not in said
    assert f"y = {old[7]}" in again(replace(project, sealed=frozenset()), frame).doubts[-1].here


def test_two_marked_repeats_can_each_be_given_the_other_s_likeliest_row():
    frame = runs().drop(columns="Sample")
    frame.loc[5, ["Temp (°C)", "Time"]] = frame.loc[2, ["Temp (°C)", "Time"]]
    project = marked(frame)
    frame.loc[[2, 5], "y"] = 1.25, 2.25
    assert [doubt.rows for doubt in again(project, frame).doubts] == [(2, 5), (5, 2)]
    after = again(project, frame, answers={2: 2, 5: 2}).project
    assert [texts(after, "y", ids) for ids in (after.excluded, after.sealed)] == [
        ["2.25"],
        ["1.25"],
    ]
    with pytest.raises(InputError, match="cannot be both"):
        again(project, frame, answers={2: 1, 5: 2})
