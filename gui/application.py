"""Set Qt up for a program whose work runs on other threads, and show the window."""

import gc
import os
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from PySide6.QtCore import QEvent, QSettings, QTimer, Signal
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication

from gui.dialogs.crash import CrashReporter
from gui.state.warming import warm_up
from gui.theme import theme
from gui.window import Window

ICON = Path(__file__).with_name("icon.svg")


class _Application(QApplication):
    file_opened = Signal(Path)  # how macOS passes a double-clicked file

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):
            self.file_opened.emit(Path(event.file()))
        return super().event(event)


def name_program() -> None:
    """The names decide where its settings, recovery copies and log are kept."""
    QApplication.setApplicationName("ridgelab")
    QApplication.setOrganizationName("ridgelab")
    QApplication.setDesktopFileName("ridgelab")


def prepare(application: QApplication) -> None:
    name_program()
    application.setWindowIcon(QIcon(str(ICON)))
    theme().apply(str(QSettings().value("theme", "system")))
    sys.setswitchinterval(0.0002)  # the window gets its turn while a worker runs Python
    collector = QTimer(application, interval=200)
    collector.timeout.connect(_Collector())
    collector.start()


class _Collector:
    """Collected on a worker's thread, a Qt object would crash the program."""

    def __init__(self) -> None:
        self._modules = 0
        gc.disable()

    def __call__(self) -> None:
        if len(sys.modules) > self._modules + 50:  # a library never dies, and is slow to search
            self._modules = len(sys.modules)
            gc.freeze()
        counts = zip(gc.get_count(), gc.get_threshold(), strict=True)
        if due := [age for age, (count, limit) in enumerate(counts) if count > limit]:
            gc.collect(max(due))


def run(path: Path | None) -> int:
    if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"} & set(
        os.environ
    ):
        print("ridgelab: there is no display for the window. Try ridgelab --help.", file=sys.stderr)
        return 2
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl+C ends it; the recovery copy remains
    application = _Application(sys.argv)  # or macOS would send the file again, as an event
    prepare(application)
    window = Window()
    sys.excepthook = CrashReporter(window).report
    application.file_opened.connect(window.files.open)
    room = application.primaryScreen().availableGeometry().size()
    window.resize(room * 0.85)  # of the inside: the frame needs room too
    window.show() if room.width() > 1500 else window.showMaximized()

    warming = ThreadPoolExecutor(max_workers=1)

    def begin() -> None:
        warming.submit(warm_up)
        window.files.offer_recovery()
        if path and not window.session.document.is_modified:
            window.files.open(path)

    QTimer.singleShot(0, begin)
    with warming:
        return application.exec()
