"""A spectrum as one column that owns its axis: through edits, saving, matching and reloading."""

from dataclasses import replace

import msgspec
import numpy as np
import pandas as pd
import pytest

from engine.base import InputError
from engine.edits.cells import set_cells
from engine.edits.columns import delete_columns, insert_column
from engine.edits.forms import set_form, set_spectrum
from engine.edits.merging import append_rows, join_in_order
from engine.edits.naming import describe_spectrum, rename_column
from engine.edits.reload import reload
from engine.edits.roles import set_role
from engine.edits.rows import insert_rows
from engine.project.history.table_changes import table_changes
from engine.project.patches import Patch
from engine.storage.project_file import load_project, save_project
from engine.storage.reading import read_table
from engine.storage.schema import format_2
from engine.storage.schema.format_3.table import upgraded_table
from engine.study import arrays
from engine.table.matching import Corrections, match
from tests.curves import AXIS, mixtures
from tests.support import project_of

Y = len(AXIS)  # the result's place


def read(frame):
    return read_table(frame.to_csv(index=False))


def typed(project, row, index, text):
    return set_cells(project, [row], {index: [text]})


def named(frame, pattern):
    return frame.rename(columns={name: pattern.format(name) for name in frame.columns[:-1]})


def test_the_table_holds_one_array_with_its_name_axis_and_values():
    frame = named(mixtures(14), "NIR {} nm")
    table = project_of(frame).table
    (array,) = table.arrays
    assert [whole.title for whole in table.whole_columns] == ["NIR 1000–1595 nm", "y"]
    np.testing.assert_array_equal(array.axis, AXIS)
    np.testing.assert_allclose(table.matrix(array), frame.iloc[:, :-1])


def test_the_matrix_is_shared_until_one_of_its_cells_changes():
    project = project_of(mixtures(14))
    (array,) = project.table.arrays
    matrix = project.table.matrix(array)
    assert typed(project, 0, Y, "5").table.matrix(array) is matrix
    assert typed(project, 2, 3, "5").table.matrix(array)[2, 3] == 5
    assert project.table.matrix(array)[2, 3] == matrix[2, 3] != 5


def test_the_axis_follows_edits_of_the_channels_and_is_saved(tmp_path):
    project = rename_column(project_of(mixtures(14)), 5, "water band")
    project = insert_rows(insert_column(project, 60), 3, 1)
    project = set_role(delete_columns(project, [0, 1]), [10], "ignored")
    save_project(path := tmp_path / "a.ridgelab", project, ())
    for own in (project, load_project(path)[0]):
        (array,) = own.table.arrays
        np.testing.assert_array_equal(array.axis, AXIS[2:])
        (spectrum,) = arrays.dataset(own).samples.structured
        np.testing.assert_array_equal(spectrum.axis, np.delete(AXIS[2:], 10))


@pytest.mark.parametrize(("role", "lengths"), [("ignored", [20]), ("feature", [10, 10])])
def test_a_spectrum_of_format_2_is_parted_only_by_another_input(role, lengths):
    columns = [
        {"id": n, "name": str(900 + n), "kind": "number", "values": 0, "form": "spectrum"}
        for n in range(20)
    ]
    columns.insert(10, {"id": 20, "name": "Check", "kind": "number", "values": 0, "role": role})
    old = msgspec.convert({"columns": columns, "row_ids": [0]}, format_2.Table)
    assert [len(array.ids) for array in upgraded_table(old).arrays] == lengths


def test_undoing_and_making_a_spectrum_are_on_record_and_in_patches():
    project = project_of(mixtures(520, axis=AXIS[30:60]))
    plain = set_form(project, range(30), "plain")
    again = set_spectrum(typed(plain, 0, 0, "1"), range(30))
    assert (len(plain.table.arrays), len(again.table.arrays)) == (0, 1)
    (change,) = (one for one in table_changes(project.table, plain.table) if one.name == "form")
    assert (change.old, change.new, change.is_guess) == ("spectrum", "", False)
    assert Patch(plain, again).applied(plain).table.arrays == again.table.arrays


def test_a_reload_extends_the_axis_or_reads_it_again():
    frame = mixtures(14)
    project = project_of(frame.drop(columns=["1000", "1005", "1595"]))
    wider = reload(project, read(frame).table, project.source).project
    np.testing.assert_array_equal(wider.table.arrays[0].axis, AXIS)
    absorbances = replace(wider.table.arrays[0], quantity="absorbance")
    wider = replace(wider, table=wider.table.with_array(absorbances))
    shifted = reload(wider, read(named(frame, "{}.5")).table, project.source).project
    (array,) = shifted.table.arrays
    np.testing.assert_array_equal(array.axis, AXIS + 0.5)
    assert array.quantity == "absorbance"


def test_a_spectrum_that_differs_is_one_conflict_and_is_taken_whole():
    frame = mixtures(14).assign(Sample=[f"S{n}" for n in range(14)])
    project = project_of(frame)
    other = frame.copy()
    other.iloc[3, :Y] += 0.5
    matching = match(read(other).table, project.table)
    assert append_rows(project, matching).clashes == (
        "Spectrum 1000–1595 in row 4 differs in the file",
    )
    table = append_rows(project, matching, clash="replace").project.table
    np.testing.assert_allclose(table.matrix(table.arrays[0]), other.iloc[:, :Y])


def test_a_spectrum_goes_where_it_is_told_as_a_whole():
    project = project_of(named(mixtures(14), "NIR {}"))
    finer = mixtures(14, axis=np.arange(1000, 1600, 2.5), noise=0)
    other = read(named(finer, "Abs {}").drop(columns="y")).table
    assert match(other, project.table).new_names == ["Abs 1000–1597.5"]
    assert not match(other, project.table, Corrections(spectra={"Abs 1000": None})).new
    aligned = match(other, project.table, Corrections(spectra={"Abs 1000": "NIR 1000"})).aligned()
    np.testing.assert_allclose(aligned.matrix(aligned.arrays[0]), finer.iloc[:, :-1:2])


def test_a_spectrum_that_falls_short_can_join_as_a_second_one():
    project = project_of(mixtures(14))
    other = read(mixtures(14, seed=1, axis=AXIS[30:]).drop(columns="y")).table
    with pytest.raises(InputError, match="runs from 1150 to 1595"):
        join_in_order(project, match(other, project.table))
    merged = join_in_order(project, match(other, project.table, Corrections(spectra={"1150": ""})))
    titles = [array.title for array in merged.project.table.arrays]
    assert titles == ["Spectrum 1000–1595", "New 1150–1595"]


def test_a_renamed_spectrum_still_takes_files_by_its_headers():
    project = project_of(named(mixtures(14), "Abs {}"))
    renamed = describe_spectrum(project, project.table.arrays[0], "Raman", "cm-1")
    (change,) = table_changes(project.table, renamed.table)
    assert (change.old, change.new) == ("Abs 1000–1595", "Raman 1000–1595 cm⁻¹")
    assert arrays.dataset(renamed).samples.structured[0].unit == "cm⁻¹"
    finer = named(mixtures(3, axis=np.arange(1000, 1600, 2.5)), "Abs {}")
    assert not match(read(finer).table, renamed.table).lacking


def test_numbered_factors_are_matched_one_by_one():
    cells = np.random.default_rng(0).normal(size=(30, 20))
    frame = pd.DataFrame(cells, columns=[f"gene {n + 20}" for n in range(20)])
    assert not match(read(frame).table, project_of(mixtures(14)).table).spectra
