"""What the user is waiting to see comes first: other work waits until it is on the screen.

A worker that runs Python takes turns at the interpreter with the window's thread, which then
lays out and paints several times more slowly.
"""

from threading import Event

from PySide6.QtCore import QObject, QTimer

LONGEST_WAIT_MS = 100  # an explanation that takes longer runs beside the other work


class RightOfWay(QObject):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._is_free = Event()
        self._is_free.set()
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._is_free.set)

    def take(self) -> None:
        """Until it is released, as for a clicked row's neighbours."""
        self._is_free.clear()
        self._timer.start(LONGEST_WAIT_MS)

    def take_until_painted(self) -> None:
        if self._is_free.is_set():
            self.take()
            self.release_after_painting()

    def release_after_painting(self) -> None:
        """At its next turn, the event loop paints first and then serves the timer."""
        self._timer.start(1)

    def give_way(self) -> None:
        """Called on a worker's thread."""
        if not self._is_free.wait(LONGEST_WAIT_MS / 1000):
            self._is_free.set()  # the window's thread is too busy to serve the timer
