"""An unexpected error goes to a log file and a dialog, and the program carries on."""

import logging
import platform
import traceback
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from types import TracebackType

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QWidget

import engine
from gui.state.recovery import data_folder
from gui.widgets import Text, across, button, down


class CrashReporter(QObject):
    """`report` is an excepthook, and may be called from any thread."""

    _raised = Signal(str)

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.log_file = data_folder() / "ridgelab.log"
        self.dialog, self.details = QDialog(window), QPlainTextEdit(readOnly=True)
        self.dialog.setWindowTitle("Something went wrong")
        copy = button(
            "Copy the details",
            lambda: QGuiApplication.clipboard().setText(self.details.toPlainText()),
        )
        said = Text(
            "ridgelab met an error that it did not expect. Your table is intact: save it, "
            f"and carry on. The details are also in {self.log_file}."
        )
        self.dialog.setLayout(
            layout := down(
                said,
                self.details,
                across(None, copy, button("Close", self.dialog.close, primary=True)),
            )
        )
        layout.setContentsMargins(14, 14, 14, 12)
        self.dialog.resize(680, 400)
        self._raised.connect(self._show, Qt.ConnectionType.QueuedConnection)

    def report(
        self, kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        details = f"ridgelab {engine.__version__} on {platform.platform()}\n" + "".join(
            traceback.format_exception(kind, error, trace)
        )
        with suppress(OSError):
            self.log_file.parent.mkdir(parents=True, exist_ok=True)
            log = RotatingFileHandler(
                self.log_file, maxBytes=1_000_000, backupCount=1, encoding="utf-8"
            )
            log.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
            log.handle(logging.makeLogRecord({"msg": details}))
            log.close()
        self._raised.emit(details)

    def _show(self, details: str) -> None:
        if not self.dialog.isVisible():  # the first error is the telling one
            self.details.setPlainText(details)
            self.dialog.show()
