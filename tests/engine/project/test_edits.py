import numpy as np
import pytest

from engine import InputError
from engine.edits import cells, columns, naming, rows
from engine.edits.merging import append_rows
from engine.edits.pasting import Pasted, paste
from engine.study.study_cache import StudyCache
from engine.table import search
from engine.table.matching import match
from tests.support import project_of, smooth, study_of

TEXT = (
    "id,mass (kg),solvent,y\n1,2.5,water,10\n2,1.5,oil,20\n3,4,water,\n4,3,oil,45\n5,7,water,41\n"
)


def texts(project, name):
    column = project.table.columns[project.table.index(name)]
    return [column.text(row) for row in range(len(project.table))]


def test_roles_are_guessed():
    frame = smooth(24).assign(
        run=range(1, 25),
        name=[f"s{n}" for n in range(24)],
        fixed=1,
        double=lambda f: 2 * f.a,
        y_sd=0.1,
    )
    project = project_of(frame)
    roles = {column.name: project.role_of(column) for column in project.table.columns}
    assert roles == dict.fromkeys("abc", "feature") | {
        "y": "target",
        "run": "label",
        "name": "label",
        "fixed": "ignored",
        "double": "ignored",
        "y_sd": "noise",
    }


def test_readings_beside_their_mean_and_repeated_subjects_are_not_features():
    frame = smooth(30).assign(SampleID=np.arange(30) * 7 % 31 + 1000, Mouse=np.arange(30) % 6 + 101)
    frame = frame.assign(first=frame.y + 0.2 * frame.c**3, second=frame.y - 0.2 * frame.c**3)
    assert [c.role for c in project_of(frame).table.columns[4:]] == [
        "label",
        "group",
        "ignored",
        "ignored",
    ]


@pytest.mark.parametrize(
    ("typed", "kept"),
    [("3,5", "3.5"), ("1,250", "1.25"), ("500 g", "0.5"), ("<0.01", "<0.01"), ("", "")],
)
def test_typing_in_a_number_column(typed, kept):
    edited = cells.set_cells(project_of(TEXT), [0], {1: [typed]})
    assert (texts(edited, "mass")[0], edited.table.columns[1].kind) == (kept, "number")


@pytest.mark.parametrize(
    ("others", "typed", "kept"),
    [
        ("900 1400 1100", "1,250", "1250"),
        ("0 0 1400", "1,250", "1250"),
        ("900 1400 1100", "1.250", "1.25"),
        ("1 2 3", "1,250 g", "1.25"),
    ],
)
def test_an_ambiguous_number_is_read_to_fit_its_column(others, typed, kept):
    lines = [f"{mass},{y}" for y, mass in enumerate(["", *others.split()])]
    edited = cells.set_cells(project_of("\n".join(["mass (kg),y", *lines])), [0], {0: [typed]})
    assert texts(edited, "mass")[0] == kept


def test_a_pasted_block_grows_the_table_and_follows_its_names():
    project = project_of(TEXT)
    block = Pasted([["y", "Solvent"], ["7", " WATER"]], 0, project.table)
    pasted = paste(project, [5, 6], block, block.matching(), ".")
    assert [texts(pasted, name)[5:] for name in ("y", "solvent", "mass")] == [
        ["7"],
        ["water"],
        [""],
    ]


def test_a_formula_follows_edits_and_renames():
    project = naming.rename_column(
        columns.add_formula(project_of(TEXT), "twice", "2 * mass"), 1, "dry mass"
    )
    assert texts(cells.set_cells(project, [0], {1: ["9"]}), "twice")[:2] == ["18", "3"]


@pytest.mark.parametrize(
    "text",
    [
        "__import__('os')",
        "mass.__class__",
        "[n for n in mass]",
        "open('x')",
        "mass if mass else 1",
        "unknown + 1",
        "2 *",
    ],
)
def test_a_formula_is_arithmetic_only(text):
    with pytest.raises(InputError):
        columns.add_formula(project_of(TEXT), "bad", text)


def test_a_formula_of_the_target_is_never_a_feature():
    assert (
        columns.add_formula(project_of(smooth(20)), "peek", "log(y) + a").table.columns[-1].role
        == "ignored"
    )


def test_units_convert_on_change_and_on_append():
    project = naming.set_unit(project_of(TEXT), 1, "g", convert=True)
    other = project_of("y,Mass (kg)\n3,0.25\n", None).table
    assert texts(append_rows(project, match(other, project.table)).project, "mass")[::5] == [
        "2500",
        "250",
    ]


def test_sorting_moves_no_row_and_puts_blanks_last():
    project = project_of(TEXT)
    ordered = rows.sort_rows(project, 3, descending=True)
    assert ordered.table is project.table
    assert list(rows.shown_order(ordered)) == [3, 4, 1, 0, 2]


@pytest.mark.parametrize(
    ("query", "found"), [("oil", [1, 3]), ("mass > 2.6; water", [2, 4]), ("y =", [2]), ("1,5", [1])]
)
def test_filtering(query, found):
    assert list(np.flatnonzero(search.passing(project_of(TEXT).table, query))) == found


@pytest.mark.parametrize(("query", "found"), [("temp > 50", [1]), ("Ti < 2", [0]), ("t > 0", [])])
def test_a_filter_takes_the_start_of_a_name_that_only_one_column_has(query, found):
    table = project_of("Temperature (°C),Time,y\n40,1,3\n60,2,4\n").table
    assert list(np.flatnonzero(search.passing(table, query))) == found


def test_a_new_question_needs_no_new_model():
    cache, project = StudyCache(), project_of(TEXT)
    before, after = cache.study(project), cache.study(cells.set_cells(project, [5], {1: ["6"]}))
    assert (after.validation, list(after.asked)) == (before.validation, [2, 5])
    assert (
        cache.study(cells.set_cells(project, [0], {3: ["11"]})).validation is not before.validation
    )


def test_bounds_that_most_rows_break_are_refused_also_after_a_fit():
    cache, project = StudyCache(), project_of(TEXT)
    cache.study(project)
    with pytest.raises(InputError, match="outside its stated bounds"):
        cache.study(project.with_options(upper=5.0))


def test_a_blank_target_is_a_question():
    study = study_of(TEXT)
    assert list(study.asked) == [2]
    assert study.answers.low[0] < study.answers.value[0] < study.answers.high[0]


@pytest.mark.parametrize(
    ("query", "name"), [("temp > 1; Tmp > 2", "Tmp"), ("temp > 99", ""), ("<0.05; water", "")]
)
def test_a_filter_names_the_column_that_it_cannot_find(query, name):
    table = project_of("Temperature,y\n1,2\n3,5\n4,4\n").table
    assert search.unknown_column(table, query) == name


@pytest.mark.parametrize("descending", [False, True])
def test_only_the_sorted_column_has_a_direction(descending):
    project = project_of("Kind,x,y\nb,1,2\nA,2,\nc,3,9\na,4,4\n")
    assert [rows.sort_direction(project, c) for c in project.table.columns] == [0, 0, 0]
    project = rows.sort_rows(project, 0, descending)
    found = [rows.sort_direction(project, c) for c in project.table.columns]
    assert found == [-1 if descending else 1, 0, 0]
