"""No value changes on its way in or out unless a note says so."""

import datetime
import gzip
import math
import struct
import sys
import zipfile

import numpy as np
import openpyxl
import pytest
import xlsxwriter

from engine import InputError
from engine.base import limits
from engine.project.project import ReadChoices
from engine.storage import reading
from engine.storage.export import write_table
from engine.storage.reading import bulk, read_batches, read_table, sources
from engine.storage.reading.delimited import clipboard_rows
from engine.table.cells import units
from engine.table.cells.states import State
from engine.table.table import Column

# How many of the second make one of the first.
KNOWN = {
    "g": ("mg", 1e3),
    "gr": ("kg", 1e-3),
    "Kg": ("g", 1e3),
    "lb": ("g", 453.59237),
    "lbs": ("kg", 0.45359237),
    "oz": ("g", 28.349523125),
    "Da": ("kDa", 1e-3),
    "m": ("cm", 100),
    "in": ("mm", 25.4),
    "ft": ("m", 0.3048),
    "Å": ("nm", 0.1),
    "L": ("dm³", 1),
    "l": ("µL", 1e6),
    "cc": ("L", 1e-3),
    "mph": ("km/h", 1.609344),
    "mol": ("umol", 1e6),
    "M": ("mmol/L", 1e3),
    "s": ("ms", 1e3),
    "sec": ("ms", 1e3),
    **dict.fromkeys(["min", "mins"], ("s", 60)),
    **dict.fromkeys(["h", "hr", "hrs", "hour", "hours"], ("min", 60)),
    **dict.fromkeys(["d", "day", "days"], ("h", 24)),
    **dict.fromkeys(["year", "years"], ("d", 365.25)),
    "secs": ("min", 1 / 60),
    "Pa": ("N/m²", 1),
    "bar": ("kPa", 100),
    "atm": ("hPa", 1013.25),
    **dict.fromkeys(["Torr", "torr", "mmHg"], ("Pa", 133.3224)),
    "psi": ("kPa", 6.894757),
    "ksi": ("MPa", 6.894757),
    "J": ("N·m", 1),
    "cal": ("J", 4.184),
    "eV": ("J", 1.602176634e-19),
    "Wh": ("kJ", 3.6),
    "W": ("J/min", 60),
    "N": ("kg·m/s²", 1),
    "V": ("mV", 1e3),
    "A": ("W/V", 1),
    "Ah": ("A·s", 3600),
    "S": ("mA/V", 1e3),
    **dict.fromkeys(["Ω", "ohm", "Ohm"], ("V/mA", 1e-3)),
    "F": ("µF", 1e6),
    "T": ("mT", 1e3),
    "P": ("mPa·s", 100),
    "Hz": ("rpm", 60),
    "rpm": ("1/min", 1),
    "RPM": ("rad/s", math.pi / 30),
    "rad": ("°", 180 / math.pi),
    **dict.fromkeys(["°", "deg"], ("rad", math.pi / 180)),
    "%": ("ppm", 1e4),
    "‰": ("%", 0.1),
    "ppm": ("mg/kg", 1),
    "ppb": ("ppm", 1e-3),
    "ppt": ("ppb", 1e-3),
    "AU": ("mAU", 1e3),
    "U": ("mU", 1e3),
    "K": ("°C", -272.15),
    **dict.fromkeys(["°C", "℃", "C", "degC", "deg C"], ("K", 274.15)),
    **dict.fromkeys(["°F", "degF", "deg F"], ("°C", -31 / 1.8)),
}


@pytest.mark.parametrize("unit", units._PREFIXED + units._PLAIN)
def test_every_listed_unit_converts_to_a_known_value(unit):
    other, count = KNOWN[unit]
    assert units.conversion(unit, other).value(1) == pytest.approx(count, rel=1e-6, abs=0)
    assert units.conversion(other, unit).value(count) == pytest.approx(1, rel=1e-6)


@pytest.mark.parametrize(
    ("value", "unit", "to", "result"),
    [
        (212, "F", "°C", 100),
        (600, "min⁻¹", "rpm", 600),
        (2, "kOhm", "Ω", 2000),
        (5, "mTorr", "Torr", 0.005),
        (3, "cells/µL", "cells/mL", 3000),
        (4, "%", "wt. %", 4),
        (1, "mol L-1", "mM", 1000),
        (6, "°C/min", "K/s", 0.1),
        (2, "grams", "mg", 2000),
    ],
)
def test_compound_units(value, unit, to, result):
    assert units.conversion(unit, to).value(value) == pytest.approx(result)


@pytest.mark.parametrize(
    "pair", ["AU m", "a.u. km", "° %", "counts %", "wt% vol%", "U Da", "ct g", "dB %", "rad/s Hz"]
)
def test_units_that_measure_different_things_do_not_convert(pair):
    assert units.conversion(*pair.split()) is None


def one_column(cells, name="value"):
    text = f"x\t{name}\n" + "".join(f"{n}.5\t{cell}\n" for n, cell in enumerate(cells))
    read = read_table(text)
    return read.table.columns[1], " ".join(read.source.notes)


def test_a_trailing_minus_on_a_whole_number_among_measurements():
    assert one_column([1.5, 2, 3.5, "12-", 7, 8.5, 9])[0].values[3] == -12
    assert one_column(["2-", "1-", "0", "1+"] * 3)[0].kind == "category"


def test_a_conversion_is_said():
    column, notes = one_column(["5 gr", "0.2 kg", "7 g", "9 g"])
    assert (column.values.tolist(), "kg were converted to g" in notes) == ([5, 200, 7, 9], True)


@pytest.mark.parametrize(
    ("name", "cells", "minutes"),
    [
        ("Time", ["40:00", "50:30", "1:00:00"], [40, 50.5, 60]),
        ("Time", ["12:00", "18:30", "24:00:00"], [720, 1110, 1440]),
        ("Time", ["1:30", "2:00"], [90, 120]),
        ("Time (mm:ss)", ["1:30", "2:00"], [1.5, 2]),
        ("Time", ["1:30.0", "2:15.6"], [1.5, 2.26]),
        (
            "t",
            ["23:00:00", "1.01:00:00", "1 day, 2:00:00", "1d 03:00:00"],
            [1380, 1500, 1560, 1620],
        ),
        ("t", ["1:00:00", "PT26H30M00S", "1 h 30 min", "45 min"], [60, 1590, 90, 45]),
        ("t", ["12:00:00", "1899-12-30 18:00:00", "1900-01-01"], [720, 1080, 2880]),
    ],
)
def test_times(name, cells, minutes):
    column, _ = one_column(cells, name)
    assert (column.unit, column.values.tolist()) == ("min", pytest.approx(minutes))


@pytest.mark.parametrize("word", ["PENDING", "failed", "<0.05", "Undetermined", "kaputt"])
def test_a_column_that_mostly_stands_in_for_numbers_holds_numbers(word):
    column, _ = one_column([word] * 30 + [1.5, 2.25, 3, 7, 8.5, 9.1])
    assert (column.kind, np.nansum(column.values), column.text(0)) == ("number", 31.35, word)


@pytest.mark.parametrize(
    "cells",
    [
        ["pass", "failed"] * 6,
        ["<50", ">50"] * 6,
        ["control"] * 9 + [1, 5, 10] * 3,
        ["<5", "5-9"] * 6,
    ],
)
def test_levels_that_look_like_states_stay_levels(cells):
    assert one_column(cells)[0].kind == "category"


def test_a_bound_s_limit_is_in_the_column_s_unit():
    column, _ = one_column(["1,5", "<0,05", "< 20 mg", ">2 kg", "<3 m", "2,25"], "mass (g)")
    np.testing.assert_array_equal(column.states.limit[1:5], [0.05, 0.02, 2000, np.nan])
    assert one_column(["<0.05"] * 4)[0].states.state.tolist() == [State.BELOW] * 4


@pytest.mark.parametrize("mark", ["\t", ",", ";"])
@pytest.mark.parametrize("count", [1, 2, 3])
def test_ditto_marks_repeat_the_cell_above_and_swallow_nothing(mark, count):
    rows = [["n", "solvent", "base", "y"], ["1", "water", "KOH", "5"]]
    rows += [[str(n), '"', '"', str(3 * n)] for n in range(2, 2 + count)] + [["9", "THF", '"', "1"]]
    text = "".join(mark.join(row) + "\n" for row in rows)
    _, solvent, base, y = read_table(text).table.columns
    assert solvent.values.tolist() == ["water"] * (count + 1) + ["THF"]
    assert (set(base.values), len(y.values)) == ({"KOH"}, count + 2)
    assert clipboard_rows(text.replace(mark, "\t")) == rows


def test_quotes_that_enclose_a_cell_still_do_and_others_are_text():
    text = 'n,note,y\n1,"\nfirst",5\n2,", and",6\n3,"5 inch,7\n4,6" pipe,8\n5,"a ""b""",9\n'
    _, note, y = read_table(text).table.columns
    assert note.values.tolist() == ["first", ", and", '"5 inch', '6" pipe', 'a "b"']
    assert y.values.tolist() == [5, 6, 7, 8, 9]


SHOWN = [(0.3, "0%"), (53.4, "General"), (0.125, "0.0%"), (40.0, "0.0_%"), (0.5, "0.00%")]


def write_xlsx(path):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet("S")
        sheet.write_row("B1", ["share", "x"])
        for line, (value, code) in enumerate(SHOWN, 1):
            sheet.write(line, 1, value, book.add_format({"num_format": code}))
            sheet.write(line, 2, line * line)
        sheet.write_formula("C6", "=1/0", None, "#DIV/0!")
        sheet.set_row(2, options={"hidden": True})
        sheet.set_column(2, 2, options={"hidden": True})
        sheet.write_blank(1_000_000, 300, None, book.add_format({"bold": True}))


def write_ods(path):
    def cell(value, kind="float"):
        return f'<table:table-cell office:value-type="{kind}" office:value="{value}"/>'

    def text(word, more=""):
        kind = f'office:value-type="string" {more}'
        return f"<table:table-cell {kind}><text:p>{word}</text:p></table:table-cell>"

    rows = [text("share") + text("x")]
    for line, (value, _) in enumerate(SHOWN, 1):
        x = cell(line * line) if line < 5 else text("#DIV/0!", 'calcext:value-type="error"')
        rows.append(cell(value, "percentage" if value < 1 else "float") + x)
    hidden = ' table:visibility="collapse"'
    names = " ".join(f'xmlns:{own}="urn:{own}"' for own in ("table", "office", "text", "calcext"))
    body = f'<table:table-column table:number-columns-repeated="2"/><table:table-column{hidden}/>'
    for line, row in enumerate(rows):
        body += f"<table:table-row{hidden * (line == 2)}><table:table-cell/>{row}</table:table-row>"
    with zipfile.ZipFile(path, "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr("content.xml", f'<table:table {names} table:name="S">{body}</table:table>')


@pytest.mark.parametrize("form", ["xlsx", "ods", "xls"])
def test_formats_hidden_cells_and_errors_in_every_kind_of_workbook(tmp_path, request, form):
    path = request.config.rootpath / "tests/fixtures/formats.xls"  # `write_xlsx`'s, by LibreOffice
    if form != "xls":
        {"xlsx": write_xlsx, "ods": write_ods}[form](path := tmp_path / f"book.{form}")
    read = read_table(path)
    share, notes = read.table.columns[0], " ".join(read.source.notes)
    assert (share.title, share.values.tolist()) == ("share (%)", [30, 53.4, 12.5, 40, 50])
    for said in ("its rows 3.", "were read too: x.", "are blank: 1."):
        assert said in notes


def test_a_few_percentages_take_the_scale_of_their_column():
    assert one_column([0.2, "45%", 0.3, 0.9])[0].values.tolist() == [0.2, 0.45, 0.3, 0.9]
    assert one_column([20, "45%", 30, 90])[0].values.tolist() == [20, 45, 30, 90]


@pytest.mark.parametrize("code", ["h:mm:ss", "[h]:mm", "mm:ss"])
def test_a_workbook_s_times_past_one_day(tmp_path, code):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "Time")
        sheet.write_column("A2", [0.5, 1, 1.25, 70], book.add_format({"num_format": code}))
    minutes = read_table(tmp_path / "book.xlsx").table.columns[0].values
    assert minutes.tolist() == [720, 1440, 1800, 100_800]


def test_the_quick_parser_reads_what_the_careful_one_does(monkeypatch):
    random, count = np.random.default_rng(0), 900
    columns = {
        "plain": random.normal(size=count).round(5).astype(str),
        "whole": random.integers(0, 99, count).astype(str),
        "code": np.char.zfill(random.integers(0, 99, count).astype(str), 4),
        "level": random.choice(["NA", "None", '"a; b, c"', ""], count),
        "Date": random.integers(45_000, 46_000, count).astype(str),
    }
    for late in ("", "NA", "<0.05", "-9999", "inf", "5 g", "true", "+.5", '"7"', "[1]"):
        columns[f"late {len(columns)}"] = np.array([*columns["plain"][:-2], late, "1"])
    text = "\n".join(map(";".join, [columns, *zip(*columns.values(), strict=True)]))
    for written in (text.replace(";", "\t"), text.replace(".", ",")):
        careful, taken = read_table(written), []
        with monkeypatch.context() as patch:
            patch.setattr(bulk, "LEAST_CELLS", 0)
            patch.setattr(reading, "_gather", taken.append)
            patch.setattr(reading, "JUDGED_CELLS", 0)
            quick = read_table(written)
        assert not taken
        for a, b in zip(careful.table.columns, quick.table.columns, strict=True):
            assert (a.title, a.kind, a.text(count - 2)) == (b.title, b.kind, b.text(count - 2))
            np.testing.assert_array_equal(a.values, b.values)


@pytest.mark.parametrize(("early", "written"), [("2 g", ["2", "0.005"]), ("2", ["2", "5 mg"])])
def test_later_batches_keep_to_the_header_s_unit(tmp_path, monkeypatch, early, written):
    rows = [f"{n % 7}.5,{early if n < 200 else '5 mg'}\n" for n in range(400)]
    (path := tmp_path / "in.csv").write_text("x,mass\n" + "".join(rows))
    monkeypatch.setattr(reading, "BATCH_CELLS", 1)
    batches = read_batches(path, ReadChoices(), read_table("x,mass (g)\n1,2\n").table)
    write_table(tmp_path / "out.csv", (batch.table.columns for batch in batches))
    lines = (tmp_path / "out.csv").read_text().splitlines()
    assert [lines[n].split(",")[1] for n in (1, 400)] == written


def test_a_workbook_gets_real_dates_and_no_cut_text(tmp_path):
    days = read_table("day,y\n2024-03-02,1\n2024-03-05 14:30,2\n").table.columns
    write_table(tmp_path / "out.xlsx", [days])
    assert [
        cell.value for cell in openpyxl.load_workbook(tmp_path / "out.xlsx").active["A"][1:]
    ] == [
        datetime.datetime(2024, 3, 2),
        datetime.datetime(2024, 3, 5, 14, 30),
    ]
    long = Column("note", "text", np.array(["a", "b" * 40_000], object))
    with pytest.raises(InputError, match="Row 2 has a text of 40,000 characters"):
        write_table(tmp_path / "out.xlsx", [[long]])


def test_a_vast_compressed_file_is_refused_before_it_is_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "PIECE_BYTES", 1000)
    monkeypatch.setattr(limits, "MAX_CELLS", 1000)
    # Its end is damaged, so reading that far would give another message.
    packed = gzip.compress(b"1,2,3\n" * 100_000)[:-8] + struct.pack("<2I", 0, 0)
    (path := tmp_path / "vast.csv.gz").write_bytes(packed)
    with pytest.raises(InputError, match="over 1,000 cells"):
        read_table(path)


def test_paths_that_cannot_be_used_get_one_line(tmp_path):
    paths = [tmp_path / f"{'x' * 5000}.csv"]
    if sys.platform != "win32":  # where links need a privilege
        paths.append(loop := tmp_path / "loop.csv")
        loop.symlink_to(loop)
    for path in paths:
        with pytest.raises(InputError, match=r"^Cannot read .{1,140}$"):
            read_table(path)
        with pytest.raises(InputError, match=r"^Cannot write .{1,140}$"):
            write_table(path, [read_table("x\n1\n").table.columns])


def test_a_file_that_is_open_in_excel(tmp_path, monkeypatch):
    def denied(_draft, path):
        raise PermissionError(13, "Access is denied", str(path))

    for name in ("runs.xlsx", "~$runs.xlsx"):
        (tmp_path / name).touch()
    monkeypatch.setattr(type(tmp_path), "replace", denied)
    with pytest.raises(InputError, match=r"open in Excel.*Close it"):
        write_table(tmp_path / "runs.xlsx", [read_table("x\n1\n").table.columns])
