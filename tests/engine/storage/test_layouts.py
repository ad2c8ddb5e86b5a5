"""Lines under a header, sections, templates and spacer columns, and what only looks like them."""

import numpy as np
import pytest

from engine import InputError
from tests.engine.storage.test_blocks import lines, read

NAMES = "Well,Abs,Ref,Fluor"
WELLS = [f"A{n + 1},0.{n * 7 % 9}1,0.{n * 5 % 9}3,1{n * 4 % 9}00" for n in range(6)]


@pytest.mark.parametrize(
    "below",
    [
        "VARCHAR(20),DECIMAL(5.2),FLOAT,BIGINT",
        "str,f64,f64,i64",
        "%s,%.2f,%.2f,%d",
        "X,Y,Y,Y",
        "5s,15s,20d,14n",
        "TS,RN,,\n,Avg,Avg,Smp",
        ",450 nm,600 nm,485/520",
        ",0 h,0 h 30 min,1 h 15 min",
        "Mode,Absorbance,Absorbance,Fluorescence\nWavelength,450nm,600nm,520nm",
        "Wavelength:,450,600,520\nGain:,50,50,100",
        "Wavelength (nm),450,600,520",
    ],
)
def test_types_and_conditions_are_neither_rows_nor_names(below):
    cells, notes = read(lines(NAMES, below, *WELLS))
    assert cells == read(lines(NAMES, *WELLS))[0]
    assert "Line 2 describes the columns" in notes


def test_conditions_tell_equal_names_apart():
    cells, _ = read(lines("Well,Abs,Abs,Fluor", ",450 nm,600 nm,520 nm", *WELLS))
    assert list(cells) == ["Well", "Abs 450 nm", "Abs 600 nm", "Fluor 520 nm"]


@pytest.mark.parametrize(
    "first",
    [
        *("A9,450 nm,600 nm,520 nm", "Blank,0,0,0", ",0.5,0.4,1200", "Blank,failed,failed,failed"),
        *("Control (-),0,0,9", "NaCl (1 M),0,0,9", "Ref (A),0,0,9", "Blank,,,gelled"),
    ],
)
def test_an_odd_first_row_is_a_row(first):
    assert len(read(lines(NAMES, first, *WELLS))[0]["Well"]) == 7


@pytest.mark.parametrize("first", ["hexane,KOH,NR", "hexane,LDA,insoluble"])
def test_a_first_run_with_no_number_is_not_joined_to_the_names(first):
    rows = ["water,KOH,31", "ether,NaH,72", "toluene,KOH,55", "pyridine,NaH,18"]
    cells, _ = read(lines("Solvent,Base,Yield", first, *rows))
    assert (list(cells), cells["Solvent"][0]) == (["Solvent", "Base", "Yield"], "hexane")


def test_units_on_the_first_row_only_do_not_make_it_a_header():
    rows = [f"{20 + 10 * n},{n * 3 % 5 + 1}" for n in range(1, 6)]
    assert len(read(lines("Temp (°C),Time (h)", "20 °C,2 h", *rows))[0]["Time (h)"]) == 6


def test_a_ragged_header_keeps_both_lines():
    upper = "Sample,Smallest,Largest,Dilution,Date,Viability,Cells,"
    lower = ",(microns),(microns),factor,,in total,counted,degree"
    rows = [f"S{n},6,50,1,2024-03-0{n + 1},9{n * 4 % 7}.5,{900 + n * n},Low" for n in range(6)]
    assert list(read(lines(upper, lower, *rows))[0]) == [
        *("Sample", "Smallest (microns)", "Largest (microns)", "Dilution factor", "Date"),
        *("Viability in total", "Cells counted", "degree"),
    ]


def test_a_wider_table_ends_a_title_over_a_number():
    rows = [("", f"0:0{n}:30", 30, n / 8, n * n / 50) for n in range(5)]
    cells, _ = read(lines("End loop", "", "450", "", ("", "Time", "T", "A1", "A2"), *rows))
    assert cells["A1"] == [f"{n / 8:g}" for n in range(5)]


def test_a_table_is_found_after_a_short_one_with_the_same_names():
    settings, names = ["Run,17", "Program,transfer", "User,Ann", ""], "Well,Plate,Asked,Given"
    rows = [f"B{n},deep,100,{99 - n * n % 5}" for n in range(4)]
    cells, _ = read(lines(*settings, names, "A2,deep,100,0", "", "[DETAILS]", names, *rows))
    assert cells["Given"][-4:] == ["99", "98", "95", "95"]


def test_the_last_row_of_a_list_of_words_may_have_blanks():
    rows = [
        f"{name},{n}-4{n}-x," + ("solvent,polar" if n < 4 else ",")
        for n, name in enumerate("pqrstu")
    ]
    assert read(lines("Name,Code,Role,Tags", *rows))[0]["Name"] == list("pqrstu")


@pytest.mark.parametrize("height", [3, 70])
@pytest.mark.parametrize("gap", [[], [""]])
@pytest.mark.parametrize("mean", [None, "Average", "Avg.", "{} mean", ""])
@pytest.mark.parametrize("label", ["S{}", "{}"])
def test_section_labels_become_a_column_and_their_averages_go(height, gap, mean, label):
    sections, sheet = ["Control", "Low dose", "High dose"], [("Sample", "Time", "Yield")]
    values = np.random.default_rng(height).uniform(10, 90, (3, height, 2)).round(1)
    for section, own in zip(sections, values, strict=True):
        sheet += [(section, "", ""), *((label.format(n), *row) for n, row in enumerate(own))]
        if mean is not None:
            sheet.append((mean.format(section), *own.mean(axis=0).round(2)))
            sheet.append(("SD", *own.std(axis=0).round(2)))
        sheet += gap
    cells, _ = read(lines(*sheet, mark=","))
    assert cells["Section"] == np.repeat(sections, height).tolist()
    assert list(map(float, cells["Yield"])) == values[..., 1].ravel().tolist()


@pytest.mark.parametrize(
    "rows",
    [
        ["water,,", "acid,2,30", "base,4,55", "salt,,", "sugar,3,41", "oil,5,20"],
        ["S1,,", "S2,2,30", "S3,4,55", "S4,,", "S5,3,41", "S6,5,20"],
        ["Good,1,10", "Poor,3,30", "Average,9,2", "Good,7,5", "Poor,9,4", "Good,2,2"],
        ["Fat,1,10", "Ash,3,30", "Total protein,9,2", "Fibre,7,5", "Salt,9,4", "Water,2,2"],
        ["1,1,10", "3,1,30", "1,3,10", "3,3,30", "2,2,20", "2,2,"],
    ],
)
def test_samples_and_centre_runs_are_no_sections_or_averages(rows):
    cells, _ = read(lines("Name,x,y", *rows))
    assert (list(cells), len(cells["y"])) == (["Name", "x", "y"], 6)


@pytest.mark.parametrize("above", ["Study\n\n", "Study,,\n", "Study,,\nDate:,2024-03-01,\n,,\n"])
@pytest.mark.parametrize("below", ["", ",,\n,,\n", ",h,%\n"])
def test_an_empty_template_is_said_to_have_no_rows(above, below):
    with pytest.raises(InputError, match="only column names"):
        read(f"{above}Sample,Time,Yield\n{below}")


def test_a_list_with_one_longer_line_is_no_template():
    assert len(read("SMILES\nCCN\nCCCN\nC[C@H](N)O |&1:1|\n")[0]["SMILES"]) == 3


@pytest.mark.parametrize(
    ("heading", "is_keyed", "names"),
    [
        ("Sample,Mean,,Mean,SD", False, ["Sample", "Mean", "Mean 2", "SD"]),
        (",Day 1,,Day 2,\nSample,pH,,pH,Mass", False, ["Sample", "Day 1 pH", "Day 2 pH", "Mass"]),
        ("Sample,Time,,Sample,Yield", True, ["Sample", "Time", "Sample 2", "Yield"]),
        ("Sample,Time,,Sample,Yield", False, ["Sample", "Time"]),
        ("Sample,Time,,Sample,Time", True, ["Sample", "Time"]),
    ],
)
def test_an_empty_column_parts_only_tables_with_rows_of_their_own(heading, is_keyed, names):
    rows = [(f"S{n}", n * 3 % 5, "", f"S{n}" if is_keyed else n / 4, n * 5 % 7) for n in range(6)]
    assert list(read(lines(heading, *rows, mark=","))[0]) == names


@pytest.mark.parametrize(
    ("right", "names"),
    [("Std,Abs", ["Sample", "Abs"]), ("Abs,SD", ["Sample", "Abs", "Abs 2", "SD"])],
)
def test_a_short_table_of_standards_is_apart_and_pending_results_are_not(right, names):
    rows = [f"S{n},{n * 5 % 7},," + (f"{n * 10},{n / 4}" if n < 4 else ",") for n in range(9)]
    assert list(read(lines(f"Sample,Abs,,{right}", *rows))[0]) == names
