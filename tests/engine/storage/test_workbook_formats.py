"""What a workbook shows but does not store in a cell's value: powers, and units."""

import shutil
import subprocess

import numpy as np
import pytest
import xlsxwriter

from engine.storage.reading import read_table
from engine.table.cells import units

POWERS = [("10", "5"), ("10", "-2"), ("2.5×10", "3"), ("3 x 10", "4")]
DOSES = [(250, '0 "µg"'), (500, '0" µg"'), (1, "0.0\\ \\m\\g"), (750, '#,##0 "µg"')]


def write_book(path, **options):
    with xlsxwriter.Workbook(path, options) as book:
        book.add_worksheet("Notes").write(1, 1, 5, book.add_format({"num_format": '0 "kg"'}))
        sheet, raised = book.add_worksheet(), book.add_format({"font_script": 1})
        sheet.write_row(1, 1, ["Inoculum", "Dose", "Lag"])
        sheet.write_rich_string(1, 4, "R", raised, "2")
        for line, ((base, power), (dose, shown)) in enumerate(zip(POWERS, DOSES, strict=True), 2):
            style = book.add_format({"num_format": shown})
            sheet.write_rich_string(line, 1, base, raised, power)
            sheet.write(line, 2, dose, style)
            sheet.write(
                line, 3, "n/a" if line == 3 else line, book.add_format({"num_format": '0 "h"'})
            )
            sheet.write(line, 4, line / 8)
    return path


def assert_read_as_shown(path):
    inoculum, dose, lag, fit = read_table(path).table.columns
    np.testing.assert_allclose(inoculum.values, [1e5, 0.01, 2500, 30_000])
    assert (dose.title, dose.values.tolist()) == ("Dose (µg)", [250, 500, 1000, 750])
    assert (lag.title, lag.missing.tolist()) == ("Lag (h)", [False, True, False, False])
    assert fit.title == "R2"


@pytest.mark.parametrize("is_inline", [False, True])
def test_powers_and_units_in_xlsx(tmp_path, is_inline):
    assert_read_as_shown(write_book(tmp_path / "book.xlsx", constant_memory=is_inline))


@pytest.mark.slow_after_first_case
@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
@pytest.mark.parametrize("form", ["xls", "ods"])
def test_powers_and_units_as_libreoffice_saves_them(tmp_path, form):
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    convert = ["soffice", profile, "--headless", "--convert-to", form, "--outdir", tmp_path]
    subprocess.run([*convert, write_book(tmp_path / "book.xlsx")], check=True, capture_output=True)
    assert_read_as_shown(tmp_path / f"book.{form}")


def test_a_bare_power_of_ten_is_a_number_in_text_too():
    table = read_table("Lag,Cells\n1,10⁵\n2,10^-2\n3,<10²\n4,105\n").table
    np.testing.assert_allclose(table.columns[1].values, [1e5, 0.01, np.nan, 105])
    assert table.columns[1].states.limit[2] == 100


def test_a_footnote_s_mark_is_no_digit(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["Run", *range(1, 9)])
        sheet.write_column(0, 1, ["Yield", 12, 15, 11, 19, 14, 13, 17, 16])
        sheet.write_rich_string(3, 1, "11", book.add_format({"font_script": 1}), "2")
    reading = read_table(tmp_path / "book.xlsx")
    assert np.nanmax(reading.table.columns[1].values) == 19
    assert "11²" in " ".join(reading.source.notes)


@pytest.mark.parametrize(
    "code",
    ["General", "0.00", "0.00E+00", '0.0,," M"', '[>999]0.0,"g";0"mg"', '"Run "0', '0"th"', "0_)"],
)
def test_other_formats_give_no_unit(code):
    assert units.shown_by(code) == ""
