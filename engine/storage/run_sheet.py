"""Write a run sheet: a plain table, laid out to be filled in on screen or on paper."""

import html
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from engine.base import InputError
from engine.edits.run_sheet import bench_text, is_sheet_of, sheet_columns
from engine.project.project import Project
from engine.storage.export import write_table
from engine.storage.files import replacing
from engine.storage.project_file import is_project, load_project
from engine.table.table import Table

CAMPAIGN_BYTES = 1_000_000  # a larger project is not read on the chance that a sheet is its own
HOW_TO_FILL = (
    "Make the runs in this order. Write “failed” for a run that gave no result, and “<0.05” for "
    "one beyond a limit. If a setting turned out otherwise, correct it."
)


def write_run_sheet(path: Path, project: Project) -> None:
    given, measured = sheet_columns(project)
    if path.suffix.lower() != ".xlsx":
        write_table(path, [given + measured])
        return
    import xlsxwriter

    with (
        replacing(path) as draft,
        draft.open("wb") as file,
        xlsxwriter.Workbook(file, {"in_memory": True}) as book,
    ):
        sheet, ruled = book.add_worksheet("Run sheet"), {"border": 1, "valign": "vcenter"}
        head = book.add_format(ruled | {"bold": True, "bg_color": "#E8EAED", "align": "center"})
        plain = book.add_format(ruled | {"align": "center"})
        blank = book.add_format(ruled | {"align": "center", "bg_color": "#FFF9E0"})
        for place, column in enumerate(given + measured):
            texts = [bench_text(column, row) for row in range(len(column.values))]
            sheet.set_column(place, place, min(max(*map(len, texts), len(column.title), 6) + 3, 50))
            sheet.write_string(0, place, column.title, head)
            for line, text in enumerate(texts, 1):
                if not text or place >= len(given):
                    sheet.write_blank(line, place, None, plain if place < len(given) else blank)
                elif column.kind == "number" and not column.missing[line - 1]:
                    sheet.write_number(line, place, float(column.text(line - 1)), plain)
                else:
                    sheet.write_string(line, place, text, plain)
        sheet.set_default_row(22)
        sheet.freeze_panes(1, 1)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        sheet.repeat_rows(0)
        sheet.set_footer(f"&L&8{HOW_TO_FILL}&R&P / &N")


def home_of_sheet(sheet: Table, paths: Iterable[Path]) -> Path | None:
    """The first of these files that is a project whose runs the sheet holds."""
    for path in filter(is_project, paths):
        with suppress(InputError, OSError):
            if path.stat().st_size < CAMPAIGN_BYTES and is_sheet_of(load_project(path)[0], sheet):
                return path
    return None


def run_sheet_html(project: Project, title: str) -> str:
    """For printing, with a column for notes."""
    given, measured = sheet_columns(project)
    head = "".join(f"<th>{html.escape(column.title)}</th>" for column in given + measured)
    rows = "".join(
        "<tr>"
        + "".join(
            f"<td align='center'>{html.escape(bench_text(column, row))}</td>" for column in given
        )
        + "<td></td>" * (len(measured) + 1)
        + "</tr>"
        for row in range(len(given[0].values))
    )
    return (
        f"<h2>{html.escape(title)}</h2><p>{html.escape(HOW_TO_FILL)}</p>"
        "<table width='100%' border='1' cellpadding='5' style='border-collapse: collapse'>"
        f"<thead><tr>{head}<th width='16%'>Notes</th></tr></thead>{rows}</table>"
    )
