"""A −1 that may mean “no reading” is pointed out, and left as it is."""

import pytest

from engine.edits.merging import append_rows
from engine.storage.reading import read_table
from engine.table.matching import match
from tests.support import project_of


def read(header, values):
    found = read_table("\n".join([f"id,{header}", *(f"s{n},{v}" for n, v in enumerate(values))]))
    return found.table.columns[1], [note for note in found.source.notes if "−1" in note]


@pytest.mark.parametrize(
    ("header", "values"),
    [
        ("Density (g/cm3)", [1.8, -1, 1.75, 1.9]),
        ("Dose (mg)", [10, -1, 20, 10, 20]),
        ("Wear (mm)", [0, -1, 1, 2, 3, 4, 6]),
        ("y", [31, -1, 44, 38, 52, 47, "", "<5"]),
        ("Temp (°C)", [21.5, -1, 22, 24.5, 23]),
        ("share", [0.2, -1, 0, 0.35, 1, 0.5, 0.7]),
    ],
)
def test_it_is_named_with_its_row_and_stays_a_number(header, values):
    column, (note,) = read(header, values)
    assert note.startswith(f"{column.name}: −1 in row 2,") and column.values[1] == -1


@pytest.mark.parametrize(
    "values",
    [
        [-1, 1, -1, 1],
        [-1, 0, 1, 0, 0],
        [-1, 0, 0.5, 1],
        [-1, 0, 1, 2],
        [-1, -1, -1],
        [-1.68, -1, 0, 1, 1.68],
        [-1, -0.3, 40, 41, 42, 43],
        [-7, -1, 40, 41, 42, 43],
    ],
)
def test_not_as_a_coded_level_nor_among_other_negatives(values):
    assert not read("Time (h)", values)[1]


@pytest.mark.parametrize("values", [[-1, 0, 2, 3, 5, 6, 9], [-1, 25, 50, 75]])
def test_not_where_it_carries_on_values_that_may_have_a_sign(values):
    assert not read("Temp (°C)", values)[1]


def test_it_is_found_before_its_unit_is_converted():
    notes = read_table("Ki,Unit\n40,nM\n-1,uM\n45,nM\n52,nM\n48,nM").source.notes
    assert sum("−1 in row 2" in note for note in notes) == 1


def test_an_appended_one_is_named_by_its_row_in_the_table():
    project = project_of("x,y (g)\n1.5,4\n2.5,6\n3.5,9")
    other = read_table("x,y (g)\n4.5,11\n5.5,-1", like=project.table).table
    notes = append_rows(project, match(other, project.table)).notes
    assert any("−1 in row 5" in note for note in notes)
