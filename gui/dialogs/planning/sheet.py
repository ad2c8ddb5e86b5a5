"""Print the run sheet, or save it to fill in."""

from pathlib import Path

from PySide6.QtGui import QFont, QPageLayout, QTextDocument
from PySide6.QtPrintSupport import QPrintDialog, QPrinter
from PySide6.QtWidgets import QWidget

from engine.edits.campaign import with_run_numbers
from engine.edits.run_sheet import sheet_columns
from engine.project.project import Project
from engine.project.runs import run_column, unfinished_rows
from engine.storage.run_sheet import run_sheet_html, write_run_sheet
from gui.dialogs import ask
from gui.state.document import Document
from gui.state.waiting import wait_for

KINDS = {".xlsx": "Excel workbook", ".csv": "CSV"}


def save_sheet(parent: QWidget, document: Document) -> None:
    with ask.explaining(parent):
        sheet_columns(document.project)
        name = f"{Path(document.name).stem} from run {_first_number(document.project)}"
        if path := ask.file_to_export(parent, "Save the run sheet", name, KINDS, document.project):
            project, is_saved = _numbered(document), document.path is not None
            wait_for("Saving", lambda _: write_run_sheet(path, project, is_saved))
            document.noted.emit(f"Wrote {path}. Fill in the results, and open it here.")


def print_sheet(parent: QWidget, document: Document) -> None:
    with ask.explaining(parent):
        columns = sum(map(len, sheet_columns(document.project)))
        printer = QPrinter()
        printer.setDocName(title := f"Run sheet: {Path(document.name).stem}")
        if columns > 6:
            printer.setPageOrientation(QPageLayout.Orientation.Landscape)
        if choose_printer(parent, printer):
            page = QTextDocument()
            page.setDefaultFont(QFont(parent.font().family(), 10 if columns < 12 else 7))
            page.setHtml(run_sheet_html(_numbered(document), title))
            page.print_(printer)


def choose_printer(parent: QWidget, printer: QPrinter) -> bool:
    dialog = QPrintDialog(printer, parent)
    is_chosen = bool(dialog.exec())
    dialog.deleteLater()
    return is_chosen


def _first_number(project: Project) -> str:
    """So that each round's sheet gets a name of its own."""
    counter, row = run_column(project), int(unfinished_rows(project)[0])
    return (counter.text(row) if counter else "") or str(row + 1)


def _numbered(document: Document) -> Project:
    document.edit("Number the runs", with_run_numbers)
    return document.project
