"""Blocks of cells to and from the clipboard, as tab-separated text that spreadsheets share."""

import csv
import io
import re
from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtGui import QGuiApplication

from engine.base import InputError
from engine.edits.cells import fill_down, set_cells
from engine.edits.pasted_values import pasted_values
from engine.edits.pasting import Pasted, paste
from engine.project.project import Project
from engine.storage.reading.delimited import clipboard_rows
from engine.table.cells.labels import guard
from engine.table.table import Column
from gui.dialogs.arrivals import append_text
from gui.dialogs.merging import PasteForm
from gui.state.waiting import wait_for
from gui.table.view import TableView
from gui.widgets import user_decimal

BlockEdit = Callable[[Project, list[int], list[int]], Project]  # of places and columns


def copy(view: TableView, with_names: bool = False) -> None:
    model, (lines, indices) = view.cells, view.block()
    columns = [model.table.columns[index] for index in indices]
    places = [model.place(line) for line in lines if model.row_id(line) is not None]

    # Marked with ≈, a prediction that is pasted back can never pass for a measurement.
    shown = (
        {model.place(line): model.cell(line, indices[0]) for line in lines}
        if len(columns) == 1
        else {}
    )

    def cell(column: Column, place: int) -> str:
        if place in shown and shown[place].style in ("predicted", "outside") and column.is_numeric:
            return f"≈ {shown[place].text}"
        is_number = column.is_numeric and not np.isnan(column.values[place])
        return model.written(column, place) if is_number else guard(column.text(place))

    def text(_progress: object) -> str:
        writer = csv.writer(out := io.StringIO(), delimiter="\t", lineterminator="\n")
        if with_names:
            writer.writerow(guard(column.title) for column in columns)
        writer.writerows([cell(column, place) for column in columns] for place in places)
        return re.sub(r'^""$', "", out.getvalue(), flags=re.M)  # csv quotes a lone blank

    if places:
        is_large = len(places) * len(columns) > 10_000
        QGuiApplication.clipboard().setText(wait_for("Copying", text) if is_large else text(None))


def _edit_marked(view: TableView, text: str, change: BlockEdit) -> None:
    """One undo step over the highlighted cells, which need not make a rectangle."""
    model = view.cells
    blocks = [
        (list(map(model.place, lines)), columns) for lines, columns in view.marked_cells().items()
    ]

    def change_all(project: Project) -> Project:
        for places, columns in blocks:
            project = change(project, places, columns)
        return project

    model.session.document.edit(text, change_all)


def _set_marked(view: TableView, text: str, cell: str) -> None:
    decimal = user_decimal()

    def change(project: Project, places: list[int], columns: list[int]) -> Project:
        return set_cells(project, places, dict.fromkeys(columns, [cell] * len(places)), decimal)

    _edit_marked(view, text, change)


def clear(view: TableView, text: str = "Clear cells") -> None:
    _set_marked(view, text, "")


def cut(view: TableView) -> None:
    copy(view)
    clear(view, "Cut")


def fill(view: TableView) -> None:
    """With one row selected, from the row above."""
    model, (lines, columns) = view.cells, view.block()
    if len(lines) == 1 and lines[0]:
        places = [model.place(lines[0] - 1), model.place(lines[0])]
        model.session.document.edit("Fill down", partial(fill_down, rows=places, indices=columns))
    else:
        _edit_marked(view, "Fill down", fill_down)


def paste_into(view: TableView, text: str) -> None:
    """One value fills the selection. A block starts at its corner, and the table grows to fit."""
    model, (lines, columns) = view.cells, view.block()
    block = clipboard_rows(text)
    if not block:
        raise InputError("The clipboard holds no text.")
    top, left = (lines[0], columns[0]) if lines else (model.rowCount() - 1, 0)
    document, decimal = model.session.document, user_decimal()
    marked = sum(len(own) * len(filled) for own, filled in view.marked_cells().items())
    if len(block) == len(block[0]) == 1 and marked > 1:
        _set_marked(view, "Paste", block[0][0])
        return
    project, places = document.project, [model.place(top + n) for n in range(len(block))]
    if values := pasted_values(project, block, places, left):
        append_text(view, document, values)
        return
    pasted = Pasted(block, left, project.table)

    change = partial(paste, project, places, decimal=decimal)
    is_large = len(block) * len(block[0]) > 10_000
    matching = wait_for("Comparing", lambda _: pasted.matching()) if is_large else pasted.matching()
    if not pasted.is_unsure(matching):
        # By characters, since a molecule takes far longer to read than a number.
        work = len(model.table) * len(model.table.columns) + 15 * len(text)
        document.edit("Paste", lambda _: change(pasted, matching), cells=work)
    elif done := PasteForm(view, pasted, change).ask():
        document.put("Paste", done)
