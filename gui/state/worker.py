"""Engine work off the window's thread. The latest request wins."""

import sys
import time
from collections.abc import Callable, Iterable
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from threading import Event
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from engine.base import InputError, Progress

Job = Callable[[Progress], Iterable[Any]]
PROGRESS_SECONDS = 0.1  # between reports, and before the first: quick jobs show no bar


class LatestWorker(QObject):
    """A job yields one result or several. Nothing from a job that was replaced ever arrives."""

    produced = Signal(object)
    progressed = Signal(float, str)
    failed = Signal(str)
    ended = Signal()  # after the last result, a failure or a cancellation
    _posted = Signal(object, object)

    def __init__(
        self,
        parent: QObject,
        give_way: Callable[[], None] = lambda: None,
        context: Callable[[], AbstractContextManager[None]] = nullcontext,
    ) -> None:
        """A job calls `give_way` as it starts and reports, and is held up while that waits.

        It runs inside a new `context`.
        """
        super().__init__(parent)
        self._give_way, self._context = give_way, context
        self._pool = ThreadPoolExecutor(max_workers=1)
        self._stale = Event()
        self._next: Job | None = None
        self._awaits_first = self._is_shut = self.is_busy = False
        self._posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def submit(self, job: Job) -> None:
        self._stale.set()
        if not self._is_shut:
            self._stale = Event()  # one flag per request, so an old job can never be revived
            self._next, self._awaits_first, self.is_busy = None, True, True
            self._pool.submit(self._run, job, self._stale)

    def follow(self, job: Job) -> None:
        """For a drag: let the frame under way finish first, or a quick hand would see none."""
        if self.is_busy and self._awaits_first:
            self._next = job
        else:
            self.submit(job)

    def cancel(self) -> None:
        self._stale.set()
        self._next = None
        if self.is_busy:
            self._end()

    def shutdown(self) -> None:
        self._is_shut = True
        self._stale.set()
        self._pool.shutdown(wait=True, cancel_futures=True)  # no job outlives what it signals

    def _run(self, job: Job, stale: Event) -> None:
        reported = time.monotonic()

        def progress(fraction: float, stage: str) -> None:
            nonlocal reported
            self._give_way()
            if stale.is_set():
                raise CancelledError
            if time.monotonic() - reported > PROGRESS_SECONDS:
                reported = time.monotonic()
                self._posted.emit(stale, partial(self.progressed.emit, float(fraction), stage))

        try:
            progress(0, "")
            with self._context():
                for result in job(progress):
                    self._posted.emit(stale, partial(self._produce, result))
            self._posted.emit(stale, self._end)
        except CancelledError:
            pass
        except Exception as error:
            self._posted.emit(stale, partial(self._fail, error))

    def _deliver(self, stale: Event, act: Callable[[], None]) -> None:
        if not stale.is_set():  # asked on the window's thread: a result can go stale in the queue
            act()

    def _produce(self, result: object) -> None:
        self._awaits_first = False
        if self._next:
            self.submit(self._next)
        self.produced.emit(result)

    def _end(self) -> None:
        if self._next:
            self.submit(self._next)
        else:
            self.is_busy = False
            self.ended.emit()

    def _fail(self, error: Exception) -> None:
        message = str(error) if isinstance(error, InputError) else "There is not enough memory."
        if not isinstance(error, InputError | MemoryError):
            message = "This could not be worked out."
            sys.excepthook(type(error), error, error.__traceback__)
        self._end()
        if not self.is_busy:
            self.failed.emit(message)
