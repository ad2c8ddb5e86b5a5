"""Ask which rows of a file are rows that the table has already."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from engine.base import InputError
from engine.base.phrases import count_of
from engine.edits.three_way import Answers, Doubt
from gui.dialogs.ask import Form
from gui.widgets import Choice, Text, across, button, down, tip

CHOICES = (("Choose…", None), ("The same row", True), ("Another row", False))
MOST_SHOWN = 200


class DoubtList(QWidget):
    """Each pair of rows, one above the other, with its question."""

    answered = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.doubts: Sequence[Doubt] = ()
        self.answers: dict[int, bool] = {}
        self.pickers: list[Choice] = []
        self.about, self.sheet = Text(), QTableWidget(0, 3)
        self.sheet.setAccessibleName("Rows that may be the same")
        self.sheet.setHorizontalHeaderLabels(["Row", "Its cells", "They are"])
        self.sheet.setTabKeyNavigation(False)
        self.sheet.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.sheet.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.sheet.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # its lists take the focus
        self.sheet.verticalHeader().hide()
        self.sheet.verticalHeader().setDefaultSectionSize(2 * self.fontMetrics().height() + 14)
        header = self.sheet.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(1, QHeaderView.ResizeMode.Stretch)
        self.all_same = button("All are the same", partial(self._answer_all, True))
        self.all_other = button("None is the same", partial(self._answer_all, False))
        for control in (self.all_same, self.all_other):
            control.setAutoDefault(False)  # Enter must not answer every question
        layout = down(self.about, self.sheet, across(None, self.all_same, self.all_other))
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)

    @property
    def is_answered(self) -> bool:
        return all(doubt.row in self.answers for doubt in self.doubts)

    def show_doubts(self, doubts: Sequence[Doubt]) -> None:
        """Answers to other questions than these are forgotten."""
        if doubts == self.doubts:
            return
        self.answers = {
            doubt.row: self.answers[doubt.row]
            for doubt in set(doubts) & set(self.doubts)
            if doubt.row in self.answers
        }
        self.doubts, self.pickers = doubts, []
        more = f" The first {MOST_SHOWN} are listed." if len(doubts) > MOST_SHOWN else ""
        self.about.say(
            f"{count_of(len(doubts), 'row')} of the file may be here already. The same row keeps "
            "your edits, and stays excluded or set aside. Another row is added "
            f"as a new one, which the model learns from.{more}"
        )
        self.sheet.setRowCount(min(len(doubts), MOST_SHOWN))
        for line, doubt in enumerate(doubts[:MOST_SHOWN]):
            self._add_line(line, doubt)

    def _add_line(self, line: int, doubt: Doubt) -> None:
        names = f"Here: {doubt.known}\nIn the file: row {doubt.row + 1}"
        for place, text in enumerate((names, f"{doubt.here or '–'}\n{doubt.there}")):
            self.sheet.setItem(line, place, item := QTableWidgetItem(text))
            item.setToolTip(tip(text))
        picker = Choice(f"Whether row {doubt.row + 1} of the file is {doubt.known}", CHOICES)
        picker.pick(self.answers.get(doubt.row))
        picker.chosen.connect(partial(self._answer, doubt.row, picker))
        self.sheet.setCellWidget(line, 2, picker)
        self.pickers.append(picker)

    def _answer(self, row: int, picker: Choice) -> None:
        self.answers.pop(row, None)
        if picker.value is not None:
            self.answers[row] = picker.value
        self.answered.emit()

    def _answer_all(self, is_same: bool) -> None:
        self.answers = {doubt.row: is_same for doubt in self.doubts}
        for picker in self.pickers:
            picker.pick(is_same)
        self.answered.emit()


class DoubtForm(Form):
    def __init__(self, parent: QWidget, doubts: Sequence[Doubt]) -> None:
        self.doubts = DoubtList()
        super().__init__(parent, "Are these the same rows?", self.doubts)
        self.doubts.show_doubts(doubts)
        self.doubts.answered.connect(lambda: self.problem.say(""))
        self.resize(760, 380)

    def ask(self) -> Answers | None:
        taken: list[Answers] = []

        def take() -> None:
            if not self.doubts.is_answered:
                raise InputError("Say for each pair whether it is the same row.")
            taken.append(self.doubts.answers)

        self.run(take)
        return taken[0] if taken else None
