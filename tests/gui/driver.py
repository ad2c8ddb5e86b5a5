"""Works the window with mouse and keyboard."""

import time

from PySide6.QtCore import QEvent, QEventLoop, QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMenu, QProgressDialog

from gui.arrangement import Area

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


def pause(milliseconds):
    """Unlike `QTest.qWait`, this lets the worker threads run."""
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def wait_until(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the window never got there"
        pause(5)


class User:
    def __init__(self, window, folder):
        self.window, self.folder, self.session = window, folder, window.session
        self.document, self.selection, self.space = (
            self.session.document,
            self.session.selection,
            window.workspace,
        )
        self.view, self.cells = self.space.table.view, self.space.table.model
        self.asked, self.answers, self.paths = [], [], []
        window.resize(1366, 740)
        window.show()
        window.activateWindow()
        pause(10)

    @property
    def study(self):
        self.rest()
        return self.session.current

    @property
    def project(self):
        return self.document.project

    def answer(self, _parent, question, answers):
        self.asked.append(question)
        return (
            self.answers.pop(0)
            if self.answers
            else "Discard"
            if "Discard" in answers
            else answers[-1]
        )

    def rest(self):
        pause(1)
        wait_until(lambda: not self.session.is_busy)
        pause(1)

    def quit(self):
        self.document.history.setClean()
        self.window.close()
        self.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def open(self, frame, target="y", folds=3):
        """Each fold is tuned afresh, so few of them save most of the wait for a verdict."""
        frame.to_csv(path := self.folder / "table.csv", index=False)
        self.window.files.open(path)
        if target:
            self.document.set_options("Folds", folds=folds)
            self.choose(self.window.menus.target, target)
        self.rest()

    def click(self, widget, point=None):
        assert widget.isVisible() and widget.isEnabled()
        QTest.mouseClick(widget, LEFT, PLAIN, point or widget.rect().center())

    def drag(self, widget, *points):
        QTest.mousePress(widget, LEFT, PLAIN, points[0])
        for point in points[1:]:
            QTest.mouseMove(widget, point)
        QTest.mouseRelease(widget, LEFT, PLAIN, points[-1])

    def choose(self, choice, text):
        line = choice.findText(text, Qt.MatchFlag.MatchStartsWith | Qt.MatchFlag.MatchCaseSensitive)
        assert line >= 0, text
        choice.setCurrentIndex(line)
        choice.activated.emit(line)

    def enter(self, field, text, end="\r"):
        field.setFocus()
        field.selectAll()
        QTest.keyClicks(field, text + end)

    def menu(self, text, within=None):
        """Trigger the item whose text starts so."""
        menus = [within] if within else self.window.menuBar().findChildren(QMenu)
        item = next(
            a
            for menu in menus
            for a in menu.actions()
            if a.text().replace("&", "").startswith(text)
        )
        assert item.isEnabled(), text
        item.trigger()

    def pane(self, topic):
        pane = self.space.panes.show_pane(topic)
        self.rest()
        return pane

    def open_why(self):
        """By choice, so that it stays open under every tab."""
        if self.space.is_open(Area.WHY):
            self.space.toggle_fold(Area.WHY)
        self.space.toggle_fold(Area.WHY)
        self.rest()
        return self.space.why

    def click_cell(self, line, column):
        self.view.scrollTo(index := self.cells.index(line, column))
        self.click(self.view.viewport(), self.view.visualRect(index).center())

    def type(self, keys):
        """Into whatever has the focus. A tab is Tab and a newline is Enter."""
        for key in keys:
            special = {"\t": Qt.Key.Key_Tab, "\n": Qt.Key.Key_Return}
            QTest.keyClick(self.window.focusWidget(), special.get(key, key))
            QApplication.processEvents()

    def paste(self, text):
        QApplication.clipboard().setText(text)
        self.menu("Paste", self.window.menuBar().actions()[1].menu())

    def pixel(self, plot, x, y):
        return QPoint(*plot.pixels(x, y)[0].round().astype(int).tolist())

    def in_dialog(self, opener, fill):
        """`fill` gets the dialog that `opener` shows, which is then accepted."""
        problems, before = [], QApplication.activeModalWidget()

        def act():
            dialog = QApplication.activeModalWidget()
            if dialog in (before, None) or isinstance(dialog, QProgressDialog):  # not made yet
                again.start(30)
                return
            try:
                fill(dialog)
                if dialog.isVisible():
                    dialog.accept()
                problems.append(dialog.problem.text())
            finally:
                if dialog.isVisible():
                    dialog.reject()

        again = QTimer(singleShot=True, timeout=act)
        again.start(30)
        opener()
        again.stop()
        return problems[0]


def texts(sheet, column):
    model = sheet.model()
    return [model.index(line, column).data() for line in range(model.rowCount())]
