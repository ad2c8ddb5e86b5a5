"""Reading the source again keeps the user's work, and asks only about a true conflict."""

from dataclasses import replace

import pytest

from engine.edits import cells, columns, naming, rows
from engine.edits.reload import reload
from engine.edits.roles import set_role
from engine.project.project import ReadChoices
from engine.storage.opening import open_any
from engine.storage.project_file import load_project, save_project
from engine.table.computed import formula_text
from tests.support import contents, project_of

HEAD = "id,mass (kg),dose,solvent,y"
LINES = ["1,2.5,1,water,10", "2,1.5,2,oil,20", "3,4,1,water,", "4,3,3,oil,45", "5,7,2,water,41"]


def table(lines=LINES, head=HEAD):
    return "\n".join([head, *lines])


def again(project, text, keep_mine=True, **choices):
    fresh, _ = open_any(text, ReadChoices(**choices))
    return reload(project, fresh.as_read, fresh.source, keep_mine)


def texts(project, name):
    column = project.table.columns[project.table.index(name)]
    return [column.text(row) for row in range(len(project.table))]


@pytest.fixture(params=["open", "saved"])
def worked(request, tmp_path):
    """With one of each kind of edit."""
    project = naming.rename_column(project_of(table()), 1, "weight")
    project = columns.add_formula(set_role(project, [1], "ignored"), "twice", "2 * weight")
    project = naming.set_unit(columns.set_kind(project, 2, "category"), 1, "g", convert=False)
    project = cells.set_cells(project, [0], {4: ["11"]})
    project = cells.set_cells(project, [5], {1: ["9"], 2: ["3"], 3: ["water"], 4: ["60"]})
    project = rows.delete_rows(rows.exclude_rows(project, frozenset([1])), frozenset([3]))
    if request.param == "saved":
        save_project(tmp_path / "p.ridgelab", project)
        project, _ = load_project(tmp_path / "p.ridgelab")
    return project


def test_an_unchanged_file_changes_nothing(worked):
    merged = again(worked, table())
    assert (contents(merged.project)[:2], merged.conflicts) == (contents(worked)[:2], ())


def test_the_files_news_join_the_users_edits(worked):
    lines = ["6,5,2,oil,33", LINES[4], LINES[3], "3,4,1,water,30", LINES[1], LINES[0]]
    merged = again(worked, table(lines))
    project = merged.project
    assert merged.conflicts == ()
    assert texts(project, "y") == ["33", "41", "60", "30", "20", "11"]
    assert texts(project, "weight") == ["5", "7", "9", "4", "1.5", "2.5"]
    assert texts(project, "twice") == ["10", "14", "18", "8", "3", "5"]
    weight, dose = project.table.columns[1:3]
    assert (weight.title, weight.role, dose.kind) == ("weight (g)", "ignored", "category")
    assert formula_text(project.table, project.table.columns[-1]) == "2 * weight"
    assert [texts(project, "id")[project.table.place_of_id[i]] for i in project.excluded] == ["2"]


@pytest.mark.parametrize(("keep_mine", "kept"), [(True, "11"), (False, "12")])
def test_a_cell_changed_on_both_sides_is_a_conflict(worked, keep_mine, kept):
    merged = again(worked, table(["1,2.5,1,water,12", *LINES[1:]]), keep_mine)
    assert merged.conflicts == ("y in row 1 is “11” here and “12” in the file.",)
    assert texts(merged.project, "y")[0] == kept


def test_a_row_removed_from_the_file_goes_unless_it_was_edited(worked):
    merged = again(worked, table(LINES[1:4]))
    assert texts(merged.project, "y") == ["11", "20", "", "60"]
    assert merged.conflicts == (
        "Row 1 is gone from the file, but has cells that were entered here.",
    )


def test_a_row_typed_in_both_places_is_one_row_but_a_repeat_is_two(worked):
    same, repeat = (again(worked, table([*LINES, f"6,9,3,water,{y}"])) for y in (60, 61))
    assert (texts(same.project, "id")[4:], texts(same.project, "y")[4:]) == (["6"], ["60"])
    assert (texts(repeat.project, "y")[4:], repeat.conflicts) == (["60", "61"], ())


def test_a_converted_column_takes_new_rows_in_its_own_unit():
    project = naming.set_unit(project_of(table()), 1, "g", convert=True)
    longer = again(project, table([*LINES, "6,<0.2,2,oil,33"])).project
    assert texts(longer, "mass") == ["2500", "1500", "4000", "3000", "7000", "<200"]


def test_a_file_that_changes_its_unit_is_converted_and_a_mended_header_is_not():
    grams = ["1,2500,1,water,10", "2,1500,2,oil,20", "3,4000,1,water,", "4,3000,3,oil,45"]
    head = HEAD.replace("kg", "g")
    converted = again(project_of(table()), table([*grams, "5,7000,2,water,41"], head)).project
    later = again(converted, table([*grams, "5,8000,2,water,41"], head)).project
    mended = again(project_of(table()), table(head=head)).project
    assert [(p.table.columns[1].unit, texts(p, "mass")[4]) for p in (converted, later, mended)] == [
        ("kg", "7"),
        ("kg", "8"),
        ("g", "7"),
    ]


def test_a_column_renamed_in_the_file_keeps_its_decisions():
    project = project_of(table(), upper=100.0)
    merged = again(project, table(head=HEAD.replace(",y", ",Yield"))).project
    assert (merged.target.name, merged.options.upper, len(merged.table.columns)) == (
        "Yield",
        100,
        5,
    )


def test_other_import_options_keep_typed_rows():
    text = "a;b;y\n1,250;1;5\n2,500;2;6\n3,750;3;9\n"
    project, _ = open_any(text, ReadChoices(decimal="."))
    project = cells.set_cells(project, [3], {0: ["4.5"], 1: ["4"], 2: ["12"]})
    merged = again(project, text, decimal=",")
    assert (texts(merged.project, "a"), merged.conflicts) == (["1.25", "2.5", "3.75", "4.5"], ())


def test_another_table_replaces_this_one_unasked_only_if_nothing_was_typed(worked):
    other = "p,q\n101,202\n303,404\n"
    assert again(worked, other).project is worked and again(worked, other).conflicts
    merged = again(project_of(table()), other)
    assert (texts(merged.project, "q"), merged.conflicts) == (["202", "404"], ())


def test_with_no_record_of_the_source_nothing_is_dropped(worked):
    merged = again(replace(worked, as_read=None), table())
    assert {"11", "60"} <= set(texts(merged.project, "y"))
    assert merged.conflicts == ("y in row 1 is “11” here and “10” in the file.",)


def test_a_conflict_does_not_quote_a_sealed_result(worked):
    sealed = replace(worked, sealed=frozenset([0]))
    merged = again(sealed, table(["1,2.5,1,water,12", *LINES[1:]]))
    assert merged.conflicts == ("y in row 1 differs in the file.",)
