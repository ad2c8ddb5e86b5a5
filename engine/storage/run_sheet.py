"""Write a run sheet: a plain table, laid out to be filled in on screen or on paper."""

import csv
import html
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from engine.base import InputError
from engine.edits.run_sheet import IncomingSheet, bench_text, sheet_codes, sheet_columns
from engine.project.project import Project
from engine.storage.export import workbook
from engine.storage.files import replacing
from engine.storage.project_file import is_project, load_project
from engine.table.cells.labels import guard
from engine.table.table import Column

CAMPAIGN_BYTES = 1_000_000  # a larger project is not read on the chance that a sheet is its own
# What a spreadsheet may take for a number, a time, a date or a truth value.
_CONVERTIBLE = re.compile(
    r"[\d.(][\w .,:/%()-]{0,30}|true|false"
    r"|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[ ./-]?\d{1,4}",
    re.IGNORECASE,
)
HOW_TO_FILL = (
    "Make the runs in this order. Write “failed” for a run that gave no result, and “<0.05” for "
    "one beyond a limit. If a setting turned out otherwise, correct it."
)


def write_run_sheet(path: Path, project: Project, is_saved: bool = True) -> None:
    """A project that `is_saved` has a file of its own."""
    writers = {".csv": _write_csv, ".xlsx": _write_xlsx}
    if path.suffix.lower() not in writers:
        raise InputError(f"Cannot write {path.name}: the name must end in .csv or .xlsx.")
    given, measured = sheet_columns(project)
    with replacing(path) as draft:
        writers[path.suffix.lower()](draft, given, measured, sheet_codes(project, is_saved))


def _write_csv(path: Path, given: list[Column], measured: list[Column], codes: Column) -> None:
    columns = [*given, *measured, codes]
    # Without the byte-order mark, Excel would misread µ and °.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow([guard(column.title) for column in columns])
        for row in range(len(codes.values)):
            writer.writerow([_csv_text(column, row) for column in columns])


def _csv_text(column: Column, row: int) -> str:
    """Written as ="012", a label stays text in a spreadsheet. ridgelab reads that back."""
    text = column.text(row)
    if column.is_numeric and not column.missing[row]:
        return text
    return f'="{text}"' if _CONVERTIBLE.fullmatch(text) and not column.is_numeric else guard(text)


def _write_xlsx(path: Path, given: list[Column], measured: list[Column], codes: Column) -> None:
    with workbook(path) as book:
        sheet, columns = book.add_worksheet("Run sheet"), given + measured
        ruled = {"border": 1, "valign": "vcenter", "align": "center"}
        head = book.add_format(ruled | {"bold": True, "bg_color": "#E8EAED"})
        for place, column in enumerate(columns):
            # With the format of text, a label that is typed over stays text too.
            look = ruled if column.is_numeric else ruled | {"num_format": "@"}
            style = book.add_format(look if place < len(given) else look | {"bg_color": "#FFF9E0"})
            texts = [bench_text(column, row) for row in range(len(column.values))]
            sheet.set_column(place, place, min(max(*map(len, texts), len(column.title), 6) + 3, 50))
            sheet.write_string(0, place, column.title, head)
            for line, text in enumerate(texts, 1):
                if not text:
                    sheet.write_blank(line, place, None, style)
                elif column.kind == "number" and not column.missing[line - 1]:
                    sheet.write_number(line, place, float(column.text(line - 1)), style)
                else:
                    sheet.write_string(line, place, text, style)
        faint = {"font_color": "#80868B", "font_size": 8, "valign": "vcenter"}
        clipped = book.add_format(faint | {"align": "fill"})
        sheet.set_column(len(columns), len(columns), 12)
        sheet.write_string(0, len(columns), codes.name, book.add_format(faint))
        for line, code in enumerate(codes.values.tolist(), 1):
            sheet.write_string(line, len(columns), code, clipped)
        sheet.print_area(0, 0, len(codes.values), len(columns) - 1)
        sheet.set_default_row(22)
        sheet.freeze_panes(1, 1)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        sheet.repeat_rows(0)
        sheet.set_footer(f"&L&8{HOW_TO_FILL}&R&P / &N")


def home_of_sheet(sheet: IncomingSheet, paths: Iterable[Path]) -> Path | None:
    """The first of these files that is a project whose runs the sheet holds."""
    for path in filter(is_project, paths):
        with suppress(InputError, OSError):
            if path.stat().st_size < CAMPAIGN_BYTES and sheet.is_of(load_project(path)[0]):
                return path
    return None


def run_sheet_html(project: Project, title: str) -> str:
    """For printing, with a column for notes."""
    given, measured = sheet_columns(project)
    head = "".join(f"<th>{html.escape(column.title)}</th>" for column in given + measured)
    rows = "".join(
        "<tr>"
        + "".join(
            f"<td align='center'>{html.escape(bench_text(column, row))}</td>"
            for column in given + measured
        )
        + "<td></td></tr>"
        for row in range(len(given[0].values))
    )
    return (
        f"<h2>{html.escape(title)}</h2><p>{html.escape(HOW_TO_FILL)}</p>"
        "<table width='100%' border='1' cellpadding='5' style='border-collapse: collapse'>"
        f"<thead><tr>{head}<th width='16%'>Notes</th></tr></thead>{rows}</table>"
    )
