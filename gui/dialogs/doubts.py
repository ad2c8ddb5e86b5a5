"""Ask which rows of a file are rows that the table has already."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from engine.base import InputError
from engine.base.phrases import count_of
from engine.edits.doubts import Answers, MatchDoubt, chosen_rows
from gui.dialogs.ask import Form
from gui.widgets import Choice, Text, across, button, down, tip

MOST_SHOWN = 200


class DoubtList(QWidget):
    """Each known row above the rows of the file that it may be, with its question."""

    answered = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.doubts: Sequence[MatchDoubt] = ()
        self.answers: dict[int, int] = {}
        self.pickers: list[Choice] = []
        self.about, self.sheet = Text(), QTableWidget(0, 3)
        self.sheet.setAccessibleName("Rows that may be the same")
        self.sheet.setHorizontalHeaderLabels(["Row", "Its cells", "It is"])
        self.sheet.setTabKeyNavigation(False)
        self.sheet.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.sheet.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.sheet.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # its lists take the focus
        self.sheet.verticalHeader().hide()
        self.sheet.setWordWrap(False)
        self.sheet.setVerticalScrollMode(QTableWidget.ScrollMode.ScrollPerPixel)
        header = self.sheet.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(1, QHeaderView.ResizeMode.Stretch)
        self.all_same = button("Take the likeliest for all", partial(self._answer_all, 1))
        self.all_other = button("None is the same", partial(self._answer_all, 0))
        for control in (self.all_same, self.all_other):
            control.setAutoDefault(False)  # Enter must not answer every question
        layout = down(self.about, self.sheet, across(None, self.all_same, self.all_other))
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)

    @property
    def is_answered(self) -> bool:
        return all(doubt.row in self.answers for doubt in self.doubts)

    def show_doubts(self, doubts: Sequence[MatchDoubt]) -> None:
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

    def _add_line(self, line: int, doubt: MatchDoubt) -> None:
        names = [f"Here: {doubt.known}", *(f"In the file: row {row + 1}" for row in doubt.rows)]
        for place, lines in enumerate((names, [doubt.here, *doubt.there])):
            self.sheet.setItem(line, place, item := QTableWidgetItem("\n".join(lines)))
            item.setToolTip(tip(item.text()))
        self.sheet.setRowHeight(line, len(names) * self.fontMetrics().lineSpacing() + 14)
        picker = Choice(f"Which row of the file is {doubt.known}", _choices(doubt))
        picker.pick(self.answers.get(doubt.row))
        picker.chosen.connect(partial(self._answer, doubt.row, picker))
        self.sheet.setCellWidget(line, 2, picker)
        self.pickers.append(picker)

    def _answer(self, row: int, picker: Choice) -> None:
        self.answers.pop(row, None)
        if picker.value is not None:
            self.answers[row] = picker.value
        self.answered.emit()

    def _answer_all(self, answer: int) -> None:
        self.answers = {doubt.row: answer for doubt in self.doubts}
        for picker in self.pickers:
            picker.pick(answer)
        self.answered.emit()


def _choices(doubt: MatchDoubt) -> list[tuple[str, int | None]]:
    if len(doubt.rows) == 1:
        return [("Choose…", None), ("The same row", 1), ("Another row", 0)]
    rows = [(f"The file's row {row + 1}", n) for n, row in enumerate(doubt.rows, 1)]
    return [("Choose…", None), *rows, ("None of these", 0)]


class DoubtForm(Form):
    def __init__(self, parent: QWidget, doubts: Sequence[MatchDoubt]) -> None:
        self.doubts = DoubtList()
        super().__init__(parent, "Are these the same rows?", self.doubts)
        self.doubts.show_doubts(doubts)
        self.doubts.answered.connect(lambda: self.problem.say(""))
        self.resize(900, 460)

    def ask(self) -> Answers | None:
        taken: list[Answers] = []

        def take() -> None:
            if not self.doubts.is_answered:
                raise InputError("Say for each row here whether the file has it.")
            chosen_rows(self.doubts.doubts, self.doubts.answers)  # no row may be chosen twice
            taken.append(self.doubts.answers)

        self.run(take)
        return taken[0] if taken else None
