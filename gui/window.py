"""The main window: the start screen or the workspace, under the menus."""

from functools import cached_property
from pathlib import Path

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication, QKeyEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget

from engine.edits.columns import blank_project
from engine.storage.reading.sd_file import are_sd_files
from engine.storage.reading.spectrum_files import holds_spectra
from gui.arrangement import Area
from gui.controls.status import Status
from gui.dialogs import ask
from gui.dialogs.manual import Manual
from gui.files import Files
from gui.menus import Menus
from gui.start import StartScreen
from gui.state.session import Session
from gui.table import clipboard
from gui.workspace import Workspace


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.session = Session(self)
        self.files = Files(self, self.session)
        self.start = StartScreen(self.files)
        self.workspace = Workspace(self.session, self.files.import_options)
        self.menus, self._pages = Menus(self), QStackedWidget()
        self._pages.addWidget(self.start)
        self._pages.addWidget(self.workspace)
        self.setCentralWidget(self._pages)
        self.setStatusBar(Status(self.session, self.workspace.notice))
        self.setAcceptDrops(True)
        document = self.session.document
        document.opened.connect(lambda: self._show_table(True))
        document.changed.connect(self._show_title)
        document.history.cleanChanged.connect(self._show_title)
        self._show_table(False)

    @cached_property
    def manual(self) -> Manual:
        return Manual(self)

    def show_manual(self, page: str = "README.md") -> None:
        self.manual.turn_to(page)

    def close_table(self) -> None:
        if self.files.may_leave():
            self.session.document.open(blank_project())
            self._show_table(False)

    def paste(self) -> None:
        """Into an empty table, a block is read like a file: names, units and all."""
        text = QGuiApplication.clipboard().text()
        is_empty = (
            not len(self.session.document.project.table) and not self.session.document.is_modified
        )
        if self.start.isVisible() or (is_empty and "\n" in text.strip()):
            self.files.open(text)
        else:
            self.workspace.reveal(Area.TABLE)
            with ask.explaining(self):
                clipboard.paste_into(self.workspace.table.view, text)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        urls = event.mimeData().urls()
        event.setAccepted(urls[0].isLocalFile() if urls else "\n" in event.mimeData().text())

    def dropEvent(self, event: QDropEvent) -> None:
        urls = event.mimeData().urls()
        paths = [Path(url.toLocalFile()) for url in urls]
        if len(paths) > 1 and are_sd_files(paths):
            QTimer.singleShot(0, self, lambda: self.files.take_structures(paths))
            return
        if len(paths) > 1 or any(map(holds_spectra, paths)):
            QTimer.singleShot(0, self, lambda: self.files.read_spectra(paths))
            return
        origin = Path(urls[0].toLocalFile()) if urls else event.mimeData().text()
        # First let the drag's source go.
        QTimer.singleShot(0, self, lambda: self.files.take_dropped(origin))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Esc comes here only if no entry or card has had a use for it."""
        if event.key() == Qt.Key.Key_Escape:
            self.workspace.leave_fill()
        else:
            super().keyPressEvent(event)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            QTimer.singleShot(0, self, self.files.notice_change)

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.files.may_leave():
            event.ignore()
            return
        self.hide()
        self.session.shutdown()
        self.files.keeper.close()

    def _show_table(self, is_open: bool) -> None:
        self._pages.setCurrentWidget(self.workspace if is_open else self.start)
        self.menus.tools.setVisible(is_open)
        for action in self.menus.for_tables:
            action.setEnabled(is_open)
        self._show_title()
        if is_open:
            self.workspace.table.view.setFocus()

    def _show_title(self) -> None:
        document = self.session.document
        if self._pages.currentWidget() is self.workspace:
            self.setWindowTitle(f"{document.name}{' •' if document.is_modified else ''} – ridgelab")
        else:
            self.setWindowTitle("ridgelab")
