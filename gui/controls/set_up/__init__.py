"""The set-up card. It asks once what each column is and each word means, as the model runs."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCheckBox, QPushButton

from engine.edits.roles import confirm_set_up, release_role, set_role
from engine.project.project import Project
from engine.study.words import words_in_results
from engine.table.table import Column, Role
from gui.controls.set_up.entries import Entry, entries_of
from gui.controls.set_up.grid import Grid
from gui.controls.set_up.words import WordQuestion
from gui.state.document import Document
from gui.widgets import Card, Text, across, button, caption, down, tip

MOST_LINES, FEWEST_LINES = 20, 3
TAKEN_LINES = 26  # of the window's height: its bars, the controls, and the headings of the cards
GRID_SHARE = 0.6  # of the rest, which the grid shares with the table


class SetUpCard(Card):
    toggled = Signal(bool)
    opened = Signal()  # it has something new to ask, or was called for

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self._is_wanted, self._is_due = document, False, False
        self._seen: tuple[object, ...] = ()
        # Words with no answer, by column id and key: all of them, and those left for later.
        self._unclear, self._put_off = set[tuple[int, str]](), set[tuple[int, str]]()
        self.words = WordQuestion(document)
        self.title, self.grid, self.future = Text(bold=True), Grid(), QCheckBox()
        self.confirm = button("", self._confirm, primary=True)
        self.later = button("Later", partial(self.call, False), "Set-up brings this card back")
        self.future.setToolTip(
            tip("Trains on earlier rows and tests on later ones. Otherwise a date is only a day.")
        )
        heading = across(self.title, self.later, self.confirm, grow=[self.title])
        self.hold(down(heading, self.grid, self.future, self.words), 8)
        self.setProperty("asking", True)
        self.setAccessibleName("Set-up")
        self.grid.answered.connect(self._move)
        self.future.clicked.connect(self._predict_future)
        document.opened.connect(self._forget)
        document.changed.connect(self._follow)
        self.hide()

    def call(self, is_wanted: bool = True) -> None:
        """Show the card, ready for the keyboard, or put it away."""
        self._is_wanted = is_wanted
        if not is_wanted:
            self._put_off = set(self._unclear)
        self._follow()
        if not self.isHidden():
            self.opened.emit()
            self.grid.setFocus()

    def fit_height(self) -> None:
        shared = self.window().height() - TAKEN_LINES * self.fontMetrics().height()
        room = GRID_SHARE * shared - self.grid.height_for(0)
        if not self.words.isHidden():
            room -= self.words.sizeHint().height()
        fitting = int(room // self.grid.verticalHeader().defaultSectionSize())
        most = min(max(fitting, FEWEST_LINES), MOST_LINES)
        self.grid.setFixedHeight(self.grid.height_for(min(self.grid.lines.rowCount(), most)))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.call(False)
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            focused = self.focusWidget()
            if isinstance(focused, QPushButton):
                focused.click()
            elif self.confirm.isVisible():
                self.confirm.click()
        else:
            super().keyPressEvent(event)

    def _forget(self) -> None:
        self._is_wanted, self._is_due, self._seen = False, False, ()
        self._put_off = set()

    def _follow(self) -> None:
        project = self._document.project
        is_due = project.target is not None and not project.is_set_up
        if is_due != self._is_due:  # it opens when it falls due, and closes when it is answered
            self._is_wanted = self._is_due = is_due
        words = words_in_results(project)
        unclear = {(word.column.id, word.key) for word in words if word.meaning is None}
        self._put_off &= unclear
        is_shown = project.target is not None and (self._is_wanted or unclear != self._put_off)
        self._unclear = unclear
        if is_shown:
            self.words.put(words)
            self._fill(project)
        else:
            self._seen = ()
        if is_shown and self.isHidden():
            self.opened.emit()
        self.setVisible(is_shown)
        self.toggled.emit(is_shown)

    def _fill(self, project: Project) -> None:
        """A card that has opened for a word alone leaves the columns out."""
        has_columns, baseline = self._is_wanted, project.response.baseline
        seen = (project.shown, project.table, baseline, project.is_set_up, has_columns)
        if seen == self._seen:
            return
        self.grid.lines.put(entries_of(project), keep_order=seen[:1] == self._seen[:1])
        self._seen = seen
        if not has_columns:
            self.title.say("A word in place of a result")
        elif project.is_set_up:
            self.title.say("What each column is")
        else:
            self.title.say(f"Is this right for your {self.grid.lines.rowCount()} columns?")
        self.grid.setVisible(has_columns)
        self.grid.setFocusProxy(None if has_columns else self.words.word)  # type: ignore[arg-type]
        self.confirm.setText("Done" if project.is_set_up else "Yes, confirm")
        self.confirm.setVisible(has_columns)
        self.later.setVisible(not (has_columns and project.is_set_up))
        date = _date_of(project) if has_columns else None
        self.future.setVisible(date is not None)
        if date:
            self.future.setText(f"I want to predict the future, by {caption(date.name, 30)}")
            self.future.setChecked(date.role == "time")
        self.fit_height()

    def _confirm(self) -> None:
        """Words that were not yet answered on first confirming are still asked about."""
        if self._document.project.is_set_up:
            self.call(False)
        else:
            self._document.edit("Confirm the set-up", confirm_set_up, cells=0)

    def _move(self, entries: list[Entry], answer: Role) -> None:
        self._document.edit("Change the set-up", partial(_moved, entries=entries, answer=answer))

    def _predict_future(self, is_wanted: bool) -> None:
        project = self._document.project
        if is_wanted and (date := _date_of(project)):
            change = partial(set_role, indices=[project.table.index_of_id[date.id]], role="time")
            self._document.edit("Predict the future", change)
        else:
            self._document.edit("Stop predicting the future", partial(release_role, role="time"))


def _date_of(project: Project) -> Column | None:
    """The column that orders the runs, or else the first that could."""
    dates = (c for c in project.table.columns if c.kind == "date" and c is not project.target)
    return next(iter(project.columns_as("time")), None) or next(dates, None)


def _moved(project: Project, entries: list[Entry], answer: Role) -> Project:
    indices: dict[Role, list[int]] = {}
    for entry in entries:
        places = map(project.table.index_of_id.__getitem__, entry.ids)
        indices.setdefault(entry.role_for(answer), []).extend(places)
    for role, places_of_role in indices.items():
        project = set_role(project, places_of_role, role)
    return project
