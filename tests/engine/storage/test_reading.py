import csv
import io
import zipfile
from contextlib import suppress

import numpy as np
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from engine import InputError
from engine.base import limits
from engine.project.project import ReadChoices
from engine.storage.opening import open_any
from engine.storage.reading import read_table

CLEAN = {"mass (kg)": ["1250.5", "0.8", "3"], "kind": ["a", "b", "a"]}
SAME_TABLE = {
    "plain": "mass (kg),kind\n1250.5,a\n0.8,b\n3,a\n",
    "decimal commas": "mass [kg];kind\n1.250,5;a\n0,8;b\n3;a\n",
    "thousands": 'mass (kg),kind\n"1,250.5",a\n0.8,b\n3,a\n',
    "preamble": "Balance 7 export\n# operator: none\n\nmass (kg)\tkind\n1250.5\ta\n0.8\tb\n3\ta\n",
    "unit row": "mass,kind\nkg,\n1250.5,a\n0.8,b\n3,a\n",
    "units in cells": "mass,kind\n1250.5 kg,a\n800 g,b\n3 kg,a\n",
    "empty rows and columns": ",mass (kg),,kind\n,1250.5,,a\n,,,\n,0.8,,b\n,3,,a\n",
    "summary": "mass (kg),kind\n1250.5,a\n0.8,b\n3,a\n\nEnd of export\n",
    "fenced": "```\nmass (kg),kind\n1250.5,a\n0.8,b\n3,a\n```\n",
    "dashes for units": "mass (kg),kind\n-,\n1250.5,a\n0.8,b\n3,a\n",
    "wide brackets": "mass （kg）,kind\n1250.5,a\n0.8,b\n3,a\n",
    "settings above": "Operator,Ann\nGain,100\n\nmass (kg),kind\n1250.5,a\n0.8,b\n3,a\n",
    "aligned": "mass (kg)   kind\n   1250.5   a\n      0.8   b\n        3   a\n",
    "spellings": "mass (kg),kind\n1250.5,a\n0.8,b\n3, A\n",
}
ONE_COLUMN = {
    "missing": (["1.5", "n/a", "NaN", "-", "2"], "number", ["1.5", "", "", "", "2"]),
    "odd cells": (
        ["1.5", "<0.01", "2", "3", "OVRFLW", "4"],
        "number",
        ["1.5", "<0.01", "2", "3", "OVRFLW", "4"],
    ),
    "None is a level": (
        ["None", "PPh3", "None", "NA", "PPh3"],
        "category",
        ["None", "PPh3", "None", "NA", "PPh3"],
    ),
    "codes": (["007", "012", "007", "012"], "category", ["007", "012", "007", "012"]),
    "day first": (["02/03/2024", "25/03/2024"], "date", ["2024-03-02", "2024-03-25"]),
    "month first": (["02/03/2024", "03/25/2024"], "date", ["2024-02-03", "2024-03-25"]),
    "trailing minus": (["1.5-", "2.25"], "number", ["-1.5", "2.25"]),
    "durations": (["0:10:30", "26:00:00"], "number", ["10.5", "1560"]),
    "ratios": (["1:10", "1:20", "1:10"], "category", ["1:10", "1:20", "1:10"]),
    "labelled once": (["THF", "", "DMF", ""], "category", ["THF", "THF", "DMF", "DMF"]),
    "year first": (
        ["24-03-10", "24-03-11", "24-03-12"],
        "date",
        ["2024-03-10", "2024-03-11", "2024-03-12"],
    ),
    "hours of the day": (["10am", "2pm", "2pm"], "category", ["10am", "2pm", "2pm"]),
    "percent": (["12%", "7.5 %"], "number", ["12", "7.5"]),
    "plus or minus": (["12.3 ± 0.4", "11 ± 0.2"], "number", ["12.3", "11"]),
}


def cells_of(table):
    return {c.title: [c.text(row) for row in range(len(table))] for c in table.columns}


@pytest.mark.parametrize("text", SAME_TABLE.values(), ids=SAME_TABLE)
def test_a_file_as_people_save_it_reads_like_a_clean_one(text):
    assert cells_of(read_table(text).table) == CLEAN


@pytest.mark.parametrize(("written", "kind", "read"), ONE_COLUMN.values(), ids=ONE_COLUMN)
def test_cells(written, kind, read):
    column = read_table(
        "x,value\n" + "".join(f"{n}.5,{cell}\n" for n, cell in enumerate(written))
    ).table.columns[1]
    assert (column.kind, [column.text(row) for row in range(len(written))]) == (kind, read)


def test_only_decisions_are_noted_and_ambiguity_is_named():
    assert read_table(SAME_TABLE["plain"]).source.notes == ()
    unclear = "day,y\n02/03/2024,1\n05/01/2024,2\n"
    assert "ambiguous" in read_table(unclear).source.notes[0]
    assert (
        read_table(unclear, ReadChoices(day_first=False)).table.columns[0].text(0) == "2024-02-03"
    )


ROWS = "1.5,20\n2.5,40\n5,30\n"


@pytest.mark.parametrize(
    "text",
    [
        f"Operator,Ann\nGain,100\nFlashes,25\n\nx,y\n{ROWS}",
        f"x,y\n{ROWS}\nCalibration\nconc,area\n1,1000\n2,2000\n",
        f"x,y\nblank,n.d.\n{ROWS}",
        "name,x,y\np,1.5,20\nq,2.5,40\nAverage,2,30\nr,5,30\n",
        '"x" "y"\n"1" 1.5 20\n"2" 2.5 40\n"3" 5 30\n',
    ],
)
def test_only_the_table_s_own_rows_are_data(text):
    table = read_table(text).table
    assert [np.nansum(table.columns[table.index(name)].values) for name in "xy"] == [9, 90]


def test_a_space_in_a_label_is_no_delimiter():
    assert cells_of(read_table("n,part\n64,Alto 1\n72,Bass 2\n70,Bass 1\n").table)["n"] == [
        "64",
        "72",
        "70",
    ]


def test_a_stray_delimiter_is_refused():
    with pytest.raises(InputError, match="Line 2 has 4 cells"):
        read_table("a,b,kind\n80,2,5,wet\n80,2.5,wet\n70,3.5,dry\n")


def test_a_workbook_is_read_as_it_is_shown(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("C2", ["kind", "share", "plain"])
        sheet.merge_range("C3:C5", "wet")
        sheet.write("C6", "dry")
        for column, shown in (("D3", "0.0%"), ("E3", '0.0"%"')):
            sheet.write_column(column, [0.07, 0.5, 1, 0.25], book.add_format({"num_format": shown}))
    expected = {
        "kind": ["wet"] * 3 + ["dry"],
        "share (%)": ["7", "50", "100", "25"],
        "plain (%)": ["0.07", "0.5", "1", "0.25"],
    }
    assert cells_of(read_table(tmp_path / "book.xlsx").table) == expected


def test_a_libreoffice_workbook(tmp_path):
    def cell(value):
        kind = "string" if isinstance(value, str) else "float"
        number = f' office:value="{value}"' * (kind == "float")
        text = f"<text:p>{value}</text:p>"
        return f'<table:table-cell office:value-type="{kind}"{number}>{text}</table:table-cell>'

    rows = [["mass (kg)", "kind"], [1250.5, "a"], [0.8, "b"], [3, "a"]]
    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    with zipfile.ZipFile(tmp_path / "book.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr("content.xml", f'<table:table table:name="Data">{body}</table:table>')
    assert cells_of(read_table(tmp_path / "book.ods").table) == CLEAN


def test_a_spreadsheet_s_day_counts_are_dates():
    assert read_table("Date,y\n45662,1\n45667,2\n").table.columns[0].text(0) == "2025-01-05"


def test_missing_blank_and_repeated_names():
    assert len(read_table("1.5,2\n3.5,4\n5,6\n").table) == 3
    assert (
        len({column.name for column in read_table("a,a,,b\n1,2,3,4\n5,6,7,8\n").table.columns}) == 4
    )


def test_the_sheet_with_the_data_is_found(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        book.add_worksheet("Notes").write(0, 0, "Measured in March")
        sheet = book.add_worksheet("Data")
        for line, row in enumerate([["mass (kg)", "kind"], [1250.5, "a"], [0.8, "b"], [3, "a"]]):
            sheet.write_row(line + 2, 1, row)
    assert cells_of(read_table(tmp_path / "book.xlsx").table) == CLEAN


@given(
    seed=st.integers(0, 10_000),
    shape=st.tuples(st.integers(4, 30), st.integers(1, 5)),
    delimiter=st.sampled_from(",;\t|"),
    decimal=st.sampled_from(".,"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    title=st.sampled_from(["", "Run of the third reactor"]),
)
def test_any_table_in_any_dialect_reads_back_equal(
    tmp_path_factory, seed, shape, delimiter, decimal, encoding, ending, quoting, title
):
    random = np.random.default_rng(seed)
    numbers = (random.normal(size=shape) * 10.0 ** random.integers(0, 5, shape[1])).round(4)
    labels = random.choice(["Lösung", "dry, cold", "None", 'the "old" lot'], shape[0]).tolist()
    writer = csv.writer(
        out := io.StringIO(), delimiter=delimiter, lineterminator=ending, quoting=quoting
    )
    writer.writerows(
        [[title]] * bool(title) + [[*(f"Größe {n} (°C)" for n in range(shape[1])), "state"]]
    )
    writer.writerows(
        [*(f"{v:.4f}".replace(".", decimal) for v in row), label]
        for row, label in zip(numbers, labels, strict=True)
    )
    (path := tmp_path_factory.mktemp("dialect") / "t.csv").write_bytes(
        out.getvalue().encode(encoding)
    )
    stated = ReadChoices(encoding=encoding if encoding == "cp1252" else None)  # else only guessed
    *columns, state = read_table(path, stated).table.columns
    np.testing.assert_array_equal(np.column_stack([column.values for column in columns]), numbers)
    assert (columns[0].title, state.values.tolist()) == ("Größe 0 (°C)", labels)


PIECES = [
    *',,,;;\t\t\n\n\n"| .-#%±\r\0',
    "1",
    "2.5",
    "1,234",
    "1e999",
    "kg",
    "5 g",
    "°C",
    "(m)",
    "a",
    "NA",
    "2024-01-31",
    "31/02/99",
    "12:30",
    "=1+2",
    "9" * 30,
    "mean",
    "²",
    "٣",
]


@given(
    st.one_of(
        st.lists(st.sampled_from(PIECES), max_size=80).map(lambda pieces: "".join(pieces).encode()),
        st.binary(max_size=200),
        st.binary(max_size=40).map(b"PK\x03\x04".__add__),
    )
)
def test_any_bytes_give_a_table_or_a_refusal(tmp_path_factory, data):
    (path := tmp_path_factory.mktemp("fuzz") / "t.csv").write_bytes(data)
    with suppress(InputError):
        table = open_any(path)[0].table
        assert {len(column.values) for column in table.columns} == {len(table)}


def test_past_a_limit_the_refusal_says_what_to_do():
    with pytest.raises(InputError, match="limit is 25,000"):
        read_table("\n".join([",".join(["1.5"] * (limits.MAX_COLUMNS + 1))] * 3))
