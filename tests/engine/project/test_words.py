"""Remarks beside numbers, and words in place of them."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine import cli
from engine.edits.cells import set_cells
from engine.edits.measurements import set_meaning
from engine.edits.rereading import with_remarks_read
from engine.storage.project_file import load_project, save_project
from engine.storage.reading import read_table
from engine.study.words import about_written_cells
from engine.table.cells.columns import Hints, parse_column
from engine.table.cells.states import State
from engine.table.conversion import Conversion
from tests.support import project_of, smooth

PLAIN = ["12", "35", "41", "58", "63", "70", "77", "92"]


def column_of(*cells, unit=""):
    return parse_column("Yield", unit, cells, Hints()).column


def with_results(*cells):
    project = project_of(smooth(16))
    return set_cells(project, range(len(cells)), {project.table.index("y"): cells})


@pytest.mark.parametrize(
    "cell",
    [
        *("~87", "≈ 87", "ca. 87", "about 87", "87*", "87**", "*87", "87†", "87?", "87ᵃ", "87[b]"),
        *("87 (crude)", "87(2)", "87 (n = 3)", "87, crude", "87 crude", "~87 % (by NMR)", "87%*"),
        *("~8.7e1", "87,0*", "87 (failed QC)"),
    ],
)
def test_a_number_is_read_from_beside_its_remark(cell):
    column = column_of(cell, *PLAIN, unit="%")
    assert (column.values[0], column.states.state[0]) == (87, State.VALUE)
    assert (column.written(0), column.text(0), column.written(1)) == (cell, "87", "12")


@pytest.mark.parametrize(
    "cell",
    [
        *("Error 404", "see run 12", "12-15", "~12-15", "12 - 15", "3 of 5", "3 (of 5)", "3/5"),
        *("12, 15", "12 or 15?", "5 (mg)", "~5 kg", "3 (x1000)", "0 (not measured)", "1a", "2*3"),
        *("999 (overflow)", "(see 12)", "run 12*", "90 (minutes)", "5 (or more)", "*>5"),
    ],
)
def test_no_number_is_taken_from_what_is_none(cell):
    column = column_of(cell, *PLAIN, unit="%")
    assert (column.states.state[0], column.text(0)) == (State.LOST, cell)


@pytest.mark.parametrize(
    "cells",
    [
        ["1a", "2b", "3a", "1b"] * 4,
        ["5 (Pd)", "5 (Ni)", "10 (Pd)", "10 (Ni)"] * 4,
        ["1", "2", "3", "3*"] * 5,
        [f"{n}{mark}" for n in range(1, 13) for mark in ("", "*")],
        [f"{3 * n + 2} ({letter * 3})" for n, letter in enumerate("bcdefghijk")],
    ],
)
def test_labels_stay_labels(cells):
    assert column_of(*cells).values.tolist() == cells


def test_a_bound_keeps_its_limit_beside_the_reason_for_it():
    states = column_of(">700 (saturated)", "<0.05 (no peak)", *PLAIN).states
    assert states.limit[:2].tolist() == [700, 0.05]


def test_the_same_remark_twice_leaves_a_factor_a_number():
    column = column_of(*["60", "80", "100"] * 4, "80 (drifted)", "80 (drifted)")
    assert column.values[-2:].tolist() == [80, 80]


def test_several_words_for_failure_leave_a_result_a_number():
    column = column_of("tar", "gelled", "no reaction", "decomposed", *PLAIN)
    assert column.states.state.tolist() == [State.FAILED] * 4 + [State.VALUE] * 8
    assert not column_of(*["gelled", "insoluble", "clear", "1", "2"] * 3).is_numeric


def test_a_column_may_have_a_remark_in_every_cell():
    for form in ("~{}", "{} (crude)"):
        assert column_of(*map(form.format, PLAIN)).values.tolist() == list(map(float, PLAIN))


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.lists(st.integers(-99_999, 99_999), min_size=6, max_size=12, unique=True),
    st.sampled_from(["~{}", "{}*", "{} (dry)", "ca. {} mg", "{} mg (wet)"]),
    st.sampled_from(".,"),
)
def test_remarks_change_no_value(hundredths, form, mark):
    cells = [f"{n / 100:.2f}".replace(".", mark) for n in hundredths]
    remarked = [form.format(cell) for cell in cells[:2]] + cells[2:]
    expected = column_of(*cells, unit="mg").values
    np.testing.assert_array_equal(column_of(*remarked, unit="mg").values, expected)


def test_a_remark_follows_its_number_into_another_unit():
    column = column_of("~1500 mg", "2,5 (wet)", "<0,5*", *PLAIN, unit="g")
    assert (column.values[:2].tolist(), column.states.limit[2]) == ([1.5, 2.5], 0.5)
    in_mg = column.converted(Conversion(1000.0))
    assert [in_mg.written(row) for row in range(4)] == ["~1500", "2500 (wet)", "<500", "12000"]


@pytest.mark.parametrize(
    ("state", "is_asked", "cells"),
    [
        (State.FAILED, False, ["failed", "FAIL!", "reaction failed", "gelled", "did not cure"]),
        (State.LOST, False, ["sample lost", "not measured", "n.t.", "no data", "Spilled"]),
        (State.LOST, True, ["overflow", "Error 404", "HPLC failed", "not failed", "no peak"]),
        (State.PENDING, False, ["pending", "TBD", "not yet measured"]),
        (State.BELOW, False, ["n.d.", "BDL", "<LOD"]),
    ],
)
def test_only_a_word_for_failure_is_one_and_an_unclear_word_is_asked_about(state, is_asked, cells):
    for cell in cells:
        project = with_results(cell)
        assert project.target.states.state[0] == state, cell
        assert [found.code for found in about_written_cells(project)] == ["unclear-word"] * is_asked


@pytest.mark.parametrize("meaning", ["failed", "lost", "pending", "below", "above"])
def test_an_answer_holds_for_later_cells_and_is_saved(meaning, tmp_path):
    project = with_results("cloudy")
    index = project.table.index("y")
    project = set_cells(set_meaning(project, index, "cloudy", meaning), [5], {index: ["Cloudy."]})
    save_project(path := tmp_path / "p.ridgelab", project)
    project = load_project(path)[0]
    assert project.target.states.state[[0, 5]].tolist() == [State[meaning.upper()]] * 2
    assert not about_written_cells(project)


def test_rows_set_aside_keep_their_words_and_remarks_to_themselves():
    project = with_results("cloudy", "~5")
    unclear, remarked = about_written_cells(project)
    assert "“cloudy” in row 1" in unclear.message
    assert "“~5” as 5" in remarked.message
    assert not about_written_cells(replace(project, sealed=frozenset({0, 1})))


def test_a_file_says_how_its_cells_were_read():
    cells = ["~87", "failed", "sample lost", "cloudy", *PLAIN]
    notes = read_table("x,y\n" + "".join(f"{n},{c}\n" for n, c in enumerate(cells))).source.notes
    assert notes == (
        "y: read without the remark: “~87” in row 1.",
        "y: failed: “failed” in row 2.",
        "y: no reading: “sample lost” in row 3.",
        "y: not a number: “cloudy” in row 4.",
    )


def test_cells_that_an_earlier_version_kept_as_text_are_read():
    project = with_results("a", "b", "c", "d")
    odd = project.target.odd.copy()
    odd[:4] = "~4,125", "5 (crude)", "~5 kg", "failed"
    old = replace(project, table=project.table.with_columns(replace(project.target, odd=odd)))
    target = with_remarks_read(old).target
    np.testing.assert_array_equal(target.values[:4], [4.125, 5, np.nan, np.nan])
    assert target.odd.tolist() == odd.tolist()


@pytest.mark.slow
def test_the_command_line_takes_the_meaning_of_a_word(tmp_path, capsys):
    frame = smooth(16).astype({"y": object})
    frame.loc[[2, 3], "y"] = "Too faint", "~4"
    frame.to_csv(path := tmp_path / "runs.csv", index=False)

    def fit(*flags):
        assert cli.main(["fit", str(path), "--target", "y", "--json", *flags], None) == 0
        found = json.loads(capsys.readouterr().out)
        is_asked = "unclear-word" in [finding["code"] for finding in found["findings"]]
        return found["rows"], found["censored_rows"], is_asked

    assert fit() == (15, [], True)
    assert fit("--word", "too faint=below") == (16, [3], False)
    assert fit("--word", "y: too faint=failed") == (15, [], False)
