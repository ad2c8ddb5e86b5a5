"""Appending, joining and pasting another table."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine import InputError
from engine.edits.columns import add_formula
from engine.edits.known_rows import likeliest_key
from engine.edits.merging import append_rows, join_table
from engine.edits.pasting import Pasted, paste
from engine.edits.remedies import apply_fix
from engine.project.forms import guess_forms
from engine.storage.reading import read_table
from engine.study.study_cache import StudyCache
from engine.table.matching import Corrections, match, matched
from tests.support import project_of, smooth

HEAD = "Run,Temp (°C),Catalyst,y\n"
DONE = "1,40,Pd-A,11\n2,60,Pd-B,25\n3,80,Pd-A,18\n4,50,Pd-B,31\n5,70,Pd-A,16\n"
OURS = f"{HEAD}{DONE}6,60,Pd-A,\n7,90,Pd-B,PENDING\n8,60,Pd-A,\n"


def cells(project, name):
    column = project.table.columns[project.table.index(name)]
    return " ".join(column.text(row) or "_" for row in range(len(project.table)))


def matching_of(text, project, told=None):
    return match(read_table(text, like=project.table).table, project.table, told)


def appended(text, project=None, clash=None, told=None):
    project = project or project_of(OURS)
    return append_rows(project, matching_of(text, project, told), clash=clash)


def test_other_names_units_and_spellings_are_matched_and_said():
    merged = appended("Temperature (K),Cat.,Y value\n303.15,Pd B,<5\n318.15,Ni,7\n")
    assert cells(merged.project, "Temp").endswith(" 30 45")
    assert cells(merged.project, "Catalyst").endswith(" Pd-B Ni")
    notes = " ".join(merged.notes)
    for said in ("“Temperature” as Temp", "from K to °C", "“Pd B” as “Pd-B”", "“<5” in row 9"):
        assert said in notes


@pytest.mark.parametrize(
    "theirs", ["Temperature (bar)\n40\n", "Temperature\n5000\n", "Temp 2\n40\n", "Time\n40\n"]
)
def test_a_like_name_is_not_enough(theirs):
    assert not matching_of(theirs, project_of(OURS)).shared


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("Ethanol", "Methanol"),
        ("1-2", "12"),
        ("(+)-A", "(-)-A"),
        ("1.5 M", "15 M"),
        ("CC=O", "CCO"),
    ],
)
def test_different_levels_are_never_run_together(ours, theirs):
    project = project_of(f"k,y\n{ours},1\n{ours},2\nwater,3\nwater,5\n")
    assert cells(appended(f"k,y\n{theirs},4\n", project).project, "k").endswith(f" {theirs}")


def test_the_user_s_word_overrules_a_guess():
    told = Corrections({"Temperature": "", "Heat": "Temp"}, {("Catalyst", "Pd B"): ""})
    project = appended("Temperature,Heat,Catalyst,y\n41,42,Pd B,1\n", told=told).project
    assert [cells(project, name)[-4:] for name in ("Temp", "Temperature", "Catalyst")] == [
        "0 42",
        "_ 41",
        "Pd B",
    ]


@pytest.mark.parametrize(
    "sheet",
    [
        f"{HEAD}8,60,Pd-A,22\n6,60,Pd-A,21\n7,90,Pd-B,failed\n",
        "Run,y\n7,failed\n8,22\n6,21\n",
        "Temp,Catalyst,y\n60,Pd-A,21\n90.0,pd-b,failed\n60,Pd-A,22\n",
        f"{HEAD}{DONE}6,60,Pd-A,21\n7,90,Pd-B,failed\n8,60,Pd-A,22\n",
        re.sub(r"(?m)^\w+,", "", f"{HEAD}{DONE}6,60,Pd-A,21\n7,90,Pd-B,failed\n8,60,Pd-A,22\n"),
    ],
)
def test_results_go_into_their_runs_and_nothing_is_added_twice(sheet):
    merged = appended(sheet)
    assert cells(merged.project, "y") == "11 25 18 31 16 21 failed 22"
    assert (merged.filled, merged.added, merged.clashes) == (3, 0, ())
    if "Run" in sheet or len(sheet) > 100:
        assert cells(appended(sheet, merged.project).project, "y") == cells(merged.project, "y")


def test_a_setting_corrected_on_the_sheet_replaces_the_planned_one():
    merged = appended(f"{HEAD}6,62,Pd-A,21\n9,30,Pd-B,5\n")
    assert cells(merged.project, "Temp") == "40 60 80 50 70 62 90 60 30"
    assert "Temp in row 6 (62 for 60)" in " ".join(merged.notes)


def test_a_colleague_s_run_numbers_are_not_ours():
    merged = appended(f"{HEAD}4,45,Pd-A,1\n5,55,Pd-B,2\n6,65,Pd-B,3\n7,75,Pd-A,4\n")
    assert cells(merged.project, "y") == "11 25 18 31 16 _ PENDING _ 1 2 3 4"


def test_a_repeat_that_happens_to_agree_is_added():
    assert appended("Temp,Catalyst,y\n40,Pd-A,11\n").added == 1


@pytest.mark.parametrize(
    ("clash", "y", "temp"),
    [(None, "11 25 ", "60"), ("replace", "11 26 ", "60"), ("add", "11 25 ", "60 60")],
)
def test_a_result_that_differs_is_named_and_not_replaced_unasked(clash, y, temp):
    merged = appended("Run,y\n2,26\n", clash=clash)
    assert merged.clashes == ("y in row 2 is “25” here and “26” in the file",)
    assert cells(merged.project, "y").startswith(y)
    assert cells(merged.project, "Temp").endswith(f"90 {temp}")


def joined(text, project):
    matching = matching_of(text, project)
    return join_table(project, matching, likeliest_key(matching.other, project))


def test_results_that_arrive_apart_are_joined_by_a_key_of_any_name():
    project = project_of("Sample,Temp\nS-01,40\nS-02,60\nS-03,50\nS-04,80\n", target=None)
    merged = joined("Area,Vial\n7.5,s3\n1.5,s1\n2.5,s2\n2.7,s2\n9,blank\n", project)
    assert [cells(merged.project, name) for name in ("Temp", "Area")] == [
        "40 60 50 80 60",
        "1.5 2.5 7.5 _ 2.7",
    ]
    notes = " ".join(merged.notes)
    assert "nothing for row 4" in notes
    assert "Added 1 row" in notes and "Will add 1 row" in " ".join(merged.preview)
    assert "“blank”" in notes


def test_a_look_up_table_gives_each_row_its_level_s_values():
    merged = joined("Catalyst,Price\nPd-B,3.5\nPd-A,1.5\n", project_of(OURS))
    assert cells(merged.project, "Price") == "1.5 3.5 1.5 3.5 1.5 1.5 3.5 1.5"
    with pytest.raises(InputError, match="repeats both here and in the file"):
        joined("Catalyst,Price\nPd-B,3.5\nPd-A,1.5\nPd-B,4.5\n", project_of(OURS))


def test_a_joined_reading_is_no_feature_until_the_user_says_so():
    frame, random = smooth(24), np.random.default_rng(1)
    names = [f"S{n}" for n in range(24)]
    purity = (90 + frame.y + random.normal(0, 0.5, 24)).round(2)
    other = pd.DataFrame({"Vial": names, "QC": purity, "Speed": np.repeat([100, 300, 200], 8)})
    project = project_of(frame.assign(Sample=names, Kind=list("klmnopqrstuv") * 2), folds=2)
    merged = joined(other.to_csv(index=False), project)

    def features(project):
        return {column.name for column in project.features}

    assert features(merged.project) == features(project) | {"Speed"}
    assert "not used to predict: QC" in " ".join(merged.notes)
    (finding,) = (f for f in StudyCache().study(merged.project).findings if "QC" in f.message)
    assert "QC" in features(apply_fix(merged.project, finding))
    properties = pd.DataFrame({"Kind": list("klmnopqrstuv"), "Mass": [*purity[:11], purity[0]]})
    assert "Mass" in features(joined(properties.to_csv(index=False), project).project)


def spectra(places, pattern="{}"):
    names = ",".join(pattern.format(place) for place in places)
    lines = (",".join(f"{k * place / 1000}" for place in places) for k in (1, 3, 2))
    return read_table(
        f"name,{names}\n" + "".join(f"s{n},{line}\n" for n, line in enumerate(lines))
    ).table


@pytest.mark.parametrize(
    "other",
    [
        spectra(range(900, 940, 2), "{}.0"),
        spectra(np.arange(945, 895, -3.5)),
        spectra(range(892, 948, 4), "nm{}"),
    ],
)
def test_a_spectrum_on_another_grid_is_interpolated(other):
    ours = guess_forms(spectra(range(900, 940, 2)).with_ids())
    for own, theirs in zip(ours.columns[1:], matched(other, ours).columns[1:], strict=True):
        np.testing.assert_allclose(theirs.values, own.values)


def test_nothing_is_made_up_beyond_a_spectrum_or_between_counted_columns():
    with pytest.raises(InputError, match="runs from 910 to 950, but the one here needs 900"):
        matched(spectra(range(910, 952, 2)), guess_forms(spectra(range(900, 940, 2)).with_ids()))
    ours = spectra(range(1, 15), "x{}").with_ids()
    lacking = spectra([n for n in range(1, 15) if n != 5], "x{}")
    with pytest.raises(InputError, match="no column “x5”"):
        matched(lacking, ours, ours.index_of_id)


def test_typed_names_and_files_find_columns_by_one_rule():
    table = project_of("Dry mass (g),T,t,y\n1,2,3,4\n2,5,1,3\n").table
    for name in ("dry_mass", "Dry mass [g]", "DRYMASS", "Dry mass / g"):
        assert table.index(name) == 0
        assert list(match(read_table(f"{name},z\n1,2\n").table, table).shared) == [0]
    assert [table.index(name) for name in ("T", "t", "Y")] == [1, 2, 3]


@pytest.mark.parametrize(
    ("text", "left", "is_unsure", "ends"),
    [
        ("y,Temp (K)|5,303.15", 0, False, ("30", "_", "5")),
        ("Temperature,Catalyst,y|30,Pd B,5", 0, True, ("30", "Pd-B", "5")),
        ("Heat,Catalyst,y|30,Pd-A,5", 1, True, ("30", "Pd-A", "5")),
        ("30,Pd B,5", 1, True, ("30", "Pd-B", "5")),
        ("30,Ni,5", 1, False, ("30", "Ni", "5")),
        ("y|5", 1, False, ("_", "_", "5")),
        ("Pd-A,failed|Pd-B,5", 2, False, ("_", "Pd-B", "5")),
    ],
)
def test_a_pasted_header_says_where_columns_go_and_is_never_a_row(text, left, is_unsure, ends):
    project = project_of(OURS)
    block = Pasted([line.split(",") for line in text.split("|")], left, project.table)
    done = paste(project, [8, 9], block, block.matching(), ".")
    assert block.is_unsure(block.matching()) == is_unsure
    assert tuple(cells(done, name).split()[-1] for name in ("Temp", "Catalyst", "y")) == ends
    assert len(done.table) == 9 + ("failed" in text)


CELLS = [
    "1",
    "2",
    "2.5",
    "",
    "<1",
    "failed",
    "PENDING",
    "Pd-A",
    "pd a",
    "5 g",
    "2024-01-02",
    '""""',
]
NAMES = ["Run", "Temp", "Temp (K)", "Temperature", "Catalyst", "y", "y (g)", "Extra", "Double", ""]


@given(seed=st.integers(0, 10**6))
def test_any_other_table_is_refused_or_merged_without_losing_a_result(seed):
    random = np.random.default_rng(seed)
    project = add_formula(project_of(OURS), "Double", "2 * Temp")
    names = random.choice(NAMES, random.integers(1, 5), replace=False).tolist()
    pools = [random.choice(CELLS, random.integers(1, 5)) for _ in names]
    block = [names, *([str(random.choice(pool)) for pool in pools] for _ in range(4))]
    text = "".join(",".join(row) + "\n" for row in block)

    def pasted():
        own = Pasted(block, int(random.integers(7)), project.table)
        return paste(project, range(8, 13), own, own.matching(), ".")

    def joined_by_first():
        matching = matching_of(text, project)
        key = matching.other.columns[0], project.table.columns[seed % 3]
        return join_table(project, matching, key).project

    for merge in (lambda: appended(text, project).project, pasted, joined_by_first):
        with suppress(InputError):
            done = merge()
            assert cells(done, "y").startswith("11 25 18 31 16 ")
            assert {len(column.values) for column in done.table.columns} == {len(done.table)}
            assert len({column.name for column in done.table.columns}) == len(done.table.columns)
