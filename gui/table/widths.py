"""How wide each column is: enough for its name in two lines, its role and its cells."""

from collections.abc import Container, Iterable
from itertools import islice

from PySide6.QtGui import QFontMetrics

from gui.table.cells import DRAWING_WIDTH
from gui.table.margins import heading_lines, role_text
from gui.table.model import TableModel
from gui.table.pinning import PinningView
from gui.table.squeezing import Squeezer

FITTED_COLUMNS = 60  # the rest of a very wide table keep the usual width
FITTED_AT_ONCE = 20
SAMPLED_LINES = 12  # from each end, since a column that came with the latest rows starts blank
WIDEST_HEADING, WIDEST_ROLE, WIDEST_CELL, WIDEST_LABEL = 190, 150, 240, 120  # pixels
TRACE_WIDTH, SMILES_WIDTH, HEADING_PADDING, CELL_PADDING = 212, 100, 12, 14  # pixels

Heading = tuple[str, str, str, str]  # the title, role, kind and form


class ColumnWidths:
    """A width is left to the user until the heading changes, or while predictions need more."""

    def __init__(self, view: PinningView, model: TableModel) -> None:
        self._view, self._model, self._squeezer = view, model, Squeezer(view)
        self._headings: dict[int, Heading] = {}  # by column, the one that its width suits
        self._widened: dict[int, tuple[int, int]] = {}  # for predictions: from and to what width

    def forget(self) -> None:
        self._headings.clear()
        self._widened.clear()

    def fit(self, hidden: Container[int]) -> bool:
        """Whether it is done. Of many new columns, it takes the first few at each call."""
        self._squeezer.release()
        shown = (index for index in range(len(self._model.table.columns)) if index not in hidden)
        indices = dict.fromkeys([*self._view.wanted_pins, *islice(shown, FITTED_COLUMNS)])
        new = [index for index in indices if self._headings.get(index) != self._heading(index)]
        for index in new[:FITTED_AT_ONCE]:
            self._fit_to_heading(index)
        for index in indices:
            self._fit_to_predictions(index)
        return len(new) <= FITTED_AT_ONCE

    def squeeze(self, hidden: Container[int]) -> None:
        self._squeezer.squeeze(hidden)

    def _heading(self, index: int) -> Heading:
        model, column = self._model, self._model.table.columns[index]
        return model.title(index), role_text(model.project, column), column.kind, column.form

    def _fit_to_heading(self, index: int) -> None:
        self._headings[index] = title, role, _, form = self._heading(index)
        (bold := self._view.font()).setBold(True)
        lines = heading_lines(title, QFontMetrics(bold), room=0)
        widest_line = max(map(QFontMetrics(bold).horizontalAdvance, lines))
        of_name = min(widest_line + 1, WIDEST_HEADING) + HEADING_PADDING
        pill = round(0.9 * self._view.fontMetrics().horizontalAdvance(role)) + 14
        of_role = min(pill, WIDEST_ROLE) + HEADING_PADDING
        of_cells = self._width_of_cells(index)
        self._view.setColumnWidth(index, max(of_name, of_role, of_cells))
        is_drawn = self._model.traces.at(index) or form == "molecule"
        self._squeezer.allow(index, max(of_name, DRAWING_WIDTH if is_drawn else of_cells), of_name)

    def _width_of_cells(self, index: int) -> int:
        model, columns = self._model, self._model.table.columns
        if model.traces.at(index):
            return TRACE_WIDTH
        if columns[index].form == "molecule":
            is_alone = sum(other.form == "molecule" for other in columns) == 1
            return DRAWING_WIDTH + SMILES_WIDTH if is_alone else DRAWING_WIDTH
        rows = len(model.table)
        lines = {*range(SAMPLED_LINES), *range(max(rows - SAMPLED_LINES, 0), rows)}
        widest = WIDEST_LABEL if columns[index].role == "label" else WIDEST_CELL
        return min(self._width_of(model.cell(line, index).text for line in lines), widest)

    def _fit_to_predictions(self, index: int) -> None:
        model, view = self._model, self._view
        now = view.columnWidth(index)
        before, after = self._widened.pop(index, (now, now))
        own = wanted = before if now == after else now
        if model.is_answered(model.table.columns[index]) and (lines := model.answered_lines):
            texts = [model.cell(line, index).text for line in lines]
            wanted = max(own, self._width_of(texts))
            is_crowded = view.horizontalHeader().length() - now + wanted > view.viewport().width()
            if is_crowded and len(model.project.modelled) > 1:  # intervals would hide the factors
                wanted = max(own, self._width_of(text.partition(" (")[0] for text in texts))
            self._widened[index] = own, wanted
        if wanted != now:
            view.setColumnWidth(index, wanted)

    def _width_of(self, texts: Iterable[str]) -> int:
        widest = max(map(self._view.fontMetrics().horizontalAdvance, texts))
        return min(widest + CELL_PADDING, WIDEST_CELL)
