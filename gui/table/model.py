"""The project's table as Qt sees it: sorted, filtered, and with a spare last row to type in."""

import math
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal

from engine.base import Ints
from engine.base.phrases import shorten
from engine.chemistry.notation import identity
from engine.edits.rows import shown_order
from engine.edits.typed_values import type_cell
from engine.explanation.applicability import OUTSIDE
from engine.findings.structured import NOTATIONS
from engine.planning.goals import Goal
from engine.project import roles
from engine.project.forms import notation
from engine.project.history.edited import EditedCells
from engine.project.sealing import hidden_ids, visible_table
from engine.project.specs import Spec
from engine.study.curve_planning import goals_by_column
from engine.study.detection import detection_limit
from engine.study.results import answer_cell
from engine.study.study import Study
from engine.table.computed import formula_text
from engine.table.table import Column, Table
from engine.wording.borrowing import leaning_text
from gui.state.session import Session
from gui.table.contents import Cell, Style, without_value
from gui.table.substances import about_structure
from gui.table.traces import SpectrumCells
from gui.widgets import tip, user_decimal
from gui.widgets.structures import tip_with_structures

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
SHARES = (
    "The row's number, and its share in the selected prediction. Orange rows are its "
    "neighbours. With All shares on, every row is tinted, in purple if its share is negative."
)
DOUBTED = (
    "Doubted: it is far from what the other rows point to, so the model leans on it less. "
    "Right-click to trust or exclude it."
)
NOWHERE = QModelIndex()
EDITABLE = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsEditable


def _standing(study: Study, answer: int) -> str:
    return study.answers.applicability.describe(answer, study.data.fields)


def _spec(column: Column, goal: Goal) -> Spec:
    is_needed = column.kind == "number" and column.states.lacks_limit.any()
    return Spec(column, goal, detection_limit(column) if is_needed else None)


class TableModel(QAbstractTableModel):
    """A *line* is a position on screen, and a *place* a position in the project's table."""

    refreshed = Signal()
    moving = Signal()  # rows are about to change lines, or to leave the screen
    moved = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.session, self.project = session, session.document.project
        self.table: Table = visible_table(self.project)
        self._sealed_ids = hidden_ids(self.project)
        self.places: Ints = np.empty(0, np.int64)  # by line
        self.row_ids: Ints = np.empty(0, np.int64)  # by line
        self.line_of_id: dict[int, int] = {}
        self._hidden: frozenset[int] = frozenset()
        self._first: tuple[int, ...] = ()
        self._answer_of_id: dict[int, dict[int, int]] = {}  # by column id, then by row id
        self._doubted, self._trusted = dict[int, set[int]](), dict[int | None, frozenset[int]]()
        self._lines = self._columns = self.version = 0  # it rises whenever a cell may have changed
        self._edited = EditedCells()
        self._goals, self._specs = dict[int, Goal](), dict[int, Spec]()  # by column id
        self._shown: tuple[object, ...] = ()
        self._decimal, self.traces = ".", SpectrumCells()
        session.changed.connect(self._follow)
        self._rebuild()

    def is_sealed(self, line: int, index: int) -> bool:
        """Whether the cell is kept out of sight for the final test."""
        is_hidden = (
            0 <= index < len(self.table.columns)
            and self.table.columns[index].id in self._sealed_ids
        )
        return is_hidden and self.row_id(line) in self.project.sealed

    def row_id(self, line: int) -> int | None:
        return int(self.row_ids[line]) if 0 <= line < len(self.row_ids) else None

    def place(self, line: int) -> int:
        """Lines past the last row are rows still to be added."""
        shown = len(self.places)
        return int(self.places[line]) if line < shown else len(self.table) + line - shown

    def narrow(self, hidden: frozenset[int] = frozenset(), first: tuple[int, ...] = ()) -> None:
        """Hide some rows, and put `first` at the top, in that order. New rows always show."""
        if (hidden, first) != (self._hidden, self._first):
            self._hidden, self._first = hidden, first
            self._rebuild()

    def cell(self, line: int, index: int) -> Cell:
        if (row_id := self.row_id(line)) is None:
            return Cell()
        column, place = self.table.columns[index], self.place(line)
        cell = self._unmarked(line, index, row_id)
        if self.is_sealed(line, index) or self.traces.at(index):
            return cell
        if spec := self._specs.get(column.id):
            cell = cell.judged(spec, place)
        note = self._edited.note(row_id, column.id)
        return cell.edited(note) if note else cell

    def _unmarked(self, line: int, index: int, row_id: int) -> Cell:
        column, place = self.table.columns[index], self.place(line)
        role = self.project.role_of(column)
        style: Style = "unused" if role == "ignored" or row_id in self.project.excluded else "plain"
        if spectrum := self.traces.at(index):
            return Cell("", style, f"{spectrum.title}. Double-click to see its numbers.")
        if self.is_sealed(line, index):
            return Cell(
                "set aside", "unused", "Hidden until it is restored: it is for the final test."
            )
        if not (text := column.text(place)):
            return self._predicted(column, row_id)
        if column.is_numeric and math.isnan(column.values.item(place)):
            return without_value(column, place, role in ("target", "result"))
        return self._measured(column, place, row_id, text, style)

    def _predicted(self, column: Column, row_id: int) -> Cell:
        """A blank cell, with the model's answer if it has one."""
        answer = self._answer_of_id.get(column.id, {}).get(row_id)
        study = self.session.studies.get(column.id)
        if study is None or answer is None:
            return Cell()
        text = answer_cell(study, answer)
        if not self.session.is_settled(column.id):
            return Cell(text, "stale", "Updating…")
        hint = f"Predicted, not measured: {study.answers.text(answer, study.data.target)}"
        if known := leaning_text(study.data, study.answers, answer):
            hint += f", from its settings and {known}"
        if study.answers.applicability.status[answer] == OUTSIDE:
            return Cell(text, "outside", f"{hint}. {_standing(study, answer)}.")
        return Cell(text, "predicted", hint)

    def _measured(self, column: Column, place: int, row_id: int, text: str, style: Style) -> Cell:
        if column.kind == "number":
            shown = _brief(column.values.item(place)).replace(".", self._decimal)
        else:
            shown = shorten(text, 120)
        if column.odd is not None and (written := column.written(place)) != text:
            shown, text = f"{shown}*", f"“{written}” is read as {text}"
        if kind := notation(column):
            if not identity(kind, text):
                hint = f"“{text}” cannot be read as {NOTATIONS[kind]}, so it is a plain label."
                return Cell(shown, "odd", hint)
            drawn = text if kind == "molecule" else ""
            return Cell(shown, style, about_structure(column, text), drawn)
        if row_id in self._doubted.get(column.id, ()):
            return Cell(f"? {shown}", "doubted", DOUBTED)
        if row_id in self._trusted.get(column.id, ()):
            return Cell(f"✓ {shown}", "plain", f"{text}. You trust it, so it counts in full.")
        return Cell(shown, style, text)

    @property
    def answered_lines(self) -> list[int]:
        asked = (own for answers in self._answer_of_id.values() for own in list(answers)[:30])
        return [self.line_of_id[row_id] for row_id in asked if row_id in self.line_of_id]

    def title(self, index: int) -> str:
        spectrum = self.traces.at(index)
        return spectrum.title if spectrum else self.table.columns[index].title

    def show_channels(self, wanted: bool) -> None:
        """Each spectrum as its columns of numbers, or as one trace."""
        self.traces.shows_channels = wanted
        self._announce()

    def is_answered(self, column: Column) -> bool:
        """Whether some of its cells show predictions."""
        return column.id in self._answer_of_id

    def written(self, column: Column, place: int) -> str:
        """With every digit and the user's decimal mark, without any remark."""
        text = column.text(place)
        is_number = column.kind == "number" and not np.isnan(column.values[place])
        return text.replace(".", self._decimal) if is_number else text

    def _editable(self, column: Column, place: int) -> str:
        """A remark stays beside its number, so that editing the cell does not drop it."""
        has_remark = column.written(place) != column.text(place)
        return column.written(place) if has_remark else self.written(column, place)

    def rowCount(self, parent: Index = NOWHERE) -> int:
        return 0 if parent.isValid() else self._lines

    def columnCount(self, parent: Index = NOWHERE) -> int:
        return 0 if parent.isValid() else self._columns

    def flags(self, index: Index) -> Qt.ItemFlag:
        return EDITABLE

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        line, column = index.row(), index.column()
        if not 0 <= column < len(self.table.columns):
            return None
        if role == Role.EditRole:
            is_row = line < len(self.places)
            return self._editable(self.table.columns[column], self.place(line)) if is_row else ""
        if role == Role.DisplayRole:
            return self.cell(line, column).text
        if role == Role.AccessibleTextRole:
            cell = self.cell(line, column)
            return cell.hint if self.traces.at(column) else cell.spoken
        if role != Role.ToolTipRole:
            return None
        cell = self.cell(line, column)
        return tip_with_structures(cell.hint, [cell.molecule] if cell.molecule else [])

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if value == self.data(index, Role.EditRole):
            return False
        row, column, text = self.place(index.row()), index.column(), str(value)
        return self.session.document.edit(
            "Edit cell", lambda project: type_cell(project, row, column, text, user_decimal())
        )

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> Any:
        is_row = orientation == Qt.Orientation.Vertical
        if not is_row and section >= len(self.table.columns):
            return None
        if role == Role.ToolTipRole:
            return tip(SHARES if is_row else self._about_column(section))
        if role not in (Role.DisplayRole, Role.AccessibleTextRole):
            return None
        if is_row:
            return str(self.place(section) + 1) if section < len(self.places) else "+"
        return self.title(section)

    def _about_column(self, index: int) -> str:
        column = self.table.columns[index]
        why = f" Guessed: {guess}." if (guess := roles.why(self.project, column)) else ""
        formula = f"\n= {formula_text(self.table, column)}" if column.formula else ""
        meaning = roles.ROLES[self.project.role_of(column)]
        return f"{self.title(index)}{formula}\n{meaning}.{why}\nClick the role to change it."

    def _read_studies(self) -> list[object]:
        """Notes the predicted and the doubted cells. Returns what the predictions depend on."""
        session, answered = self.session, list[object]()
        self._answer_of_id, self._doubted = {}, {}
        for own, study in session.studies.items():
            if asked := study.project.table.row_ids[study.asked].tolist():
                self._answer_of_id[own] = {row_id: answer for answer, row_id in enumerate(asked)}
                answered += [study.answers, study.project.response.costs, session.is_settled(own)]
            for column_id, row_id in study.data.cells(study.model.is_doubted):
                self._doubted.setdefault(column_id, set()).add(row_id)
        return answered

    def _follow(self) -> None:
        """Lays the rows out again if they have changed, and repaints if only their marks have."""
        old, project = self.project, self.session.document.project
        self.project, answered = project, self._read_studies()
        behind_roles = (project.shown, project.response.baseline, project.response.giveaways)
        self._trusted = {response.column: response.trusted for response in project.responses}
        self._edited.follow(project)
        goals = goals_by_column(project)
        self._goals = {own: g for own, g in goals.items() if g.limits or g.has_grade_limits}
        marks = (project.excluded, self._doubted, self._trusted, self._goals)
        shown = (behind_roles, answered, marks)
        before, self._sealed_ids = self._sealed_ids, hidden_ids(project)
        if (old.table, old.sealed, before) != (project.table, project.sealed, self._sealed_ids):
            self.table = visible_table(project)
            self._rebuild()
        elif old.order != project.order:
            self._rebuild()
        elif shown != self._shown:
            self._announce()
        self._shown = shown

    def _announce(self) -> None:
        self.version, self._decimal = self.version + 1, user_decimal()
        self.traces.follow(self.project, self.table)
        self._specs = {
            own: _spec(self.table.column(own), goal) for own, goal in self._goals.items()
        }
        if self._columns:  # screen readers learn of edits and new predictions only by this
            self.dataChanged.emit(self.index(0, 0), self.index(self._lines - 1, self._columns - 1))
            self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, self._columns - 1)
        self.refreshed.emit()

    def _rebuild(self) -> None:
        """Grows and shrinks at the end instead of resetting, which would lose the user's place."""
        table, places = self.table, shown_order(self.project)
        if self._first:
            top = [table.place_of_id[i] for i in self._first if i in table.place_of_id]
            places = np.array([*top, *places[~np.isin(places, top)]], np.int64)
        places = places[~np.isin(table.row_ids[places], list(self._hidden))]
        row_ids = table.row_ids[places]
        if is_moving := not np.array_equal(row_ids[: len(self.row_ids)], self.row_ids):
            self.moving.emit()
        self.places, self.row_ids = places, row_ids
        self.line_of_id = {row_id: line for line, row_id in enumerate(row_ids.tolist())}
        self._set_column_count(len(table.columns))
        self._set_line_count(len(places) + 1)
        if is_moving:
            self.moved.emit()
        self._announce()

    def _set_column_count(self, count: int) -> None:
        if count > self._columns:
            self.beginInsertColumns(NOWHERE, self._columns, count - 1)
            self._columns = count
            self.endInsertColumns()
        elif count < self._columns:
            self.beginRemoveColumns(NOWHERE, count, self._columns - 1)
            self._columns = count
            self.endRemoveColumns()

    def _set_line_count(self, count: int) -> None:
        if count > self._lines:
            self.beginInsertRows(NOWHERE, self._lines, count - 1)
            self._lines = count
            self.endInsertRows()
        elif count < self._lines:
            self.beginRemoveRows(NOWHERE, count, self._lines - 1)
            self._lines = count
            self.endRemoveRows()


def _brief(value: float) -> str:
    return f"{value:.0f}" if 1e6 <= abs(value) < 1e15 else f"{value:.6g}"
