"""How quickly the window answers. Run it on a display, or under xvfb-run."""

import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEventLoop, QPoint, QSettings, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from gui import application
from gui.dialogs import ask
from gui.panes import PANES
from gui.plotting.plot import Plot
from gui.state import recovery
from gui.window import Window
from tests.benchmarks.common import clock, smooth_table, spectra
from tests.gui.driver import LEFT, User, pause

LAUNCH = """
import os
from gui import application, launch
application.warm_up = lambda: os._exit(0)
launch.main()
"""


def _is_due(plot):
    return plot.isVisible() and plot._soon.isActive()


class Stopwatch:
    """Times an action until a condition holds and is painted, and notes the longest stall."""

    def __init__(self, window):
        self._window, self._loop = window, QEventLoop()
        self._ticks, self.worst = [], (0.0, "")
        self._timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(lambda: self._ticks.append(time.perf_counter()))
        self._timer.start()

    def __call__(self, name, act, done=lambda: True):
        self._ticks = [time.perf_counter()]
        act()
        self._run_until(done)
        self._paint()
        if waiting := [plot for plot in self._window.findChildren(Plot) if _is_due(plot)]:
            self._run_until(lambda: not any(map(_is_due, waiting)))
            self._paint()
        self.stall = 1000 * max(b - a for a, b in pairwise(self._ticks))
        self.worst = max(self.worst, (self.stall, name))
        return 1000 * (self._ticks[-1] - self._ticks[0])

    def _run_until(self, done):
        """Asked after every turn of the event loop, which the 2 ms tick keeps turning."""
        deadline = time.monotonic() + 3000
        while not done():
            assert time.monotonic() < deadline, "the window never got there"
            self._loop.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)

    def _paint(self):
        QApplication.processEvents()
        self._ticks.append(time.perf_counter())

    def line(self, name, act, done=lambda: True):
        return f"{name}: {self(name, act, done):.0f} ms (longest stall {self.stall:.0f})"


def opening(user, watch, table):
    x, y = table
    x.assign(y=y).to_csv(path := user.folder / "table.csv", index=False, float_format="%.6g")
    session, fit = user.session, user.space.panes.show_pane("fit")
    yield f"\n{len(y):,} rows × {x.shape[1]:,} columns"
    yield f"Open: {watch('Open', lambda: user.window.files.open(path)):.0f} ms"
    stalls = [watch.stall]
    first = watch(
        "First plot",
        lambda: user.choose(user.window.menus.target, "y"),
        lambda: fit.shown or session.current,  # spectra have no curve to draw sooner
    )
    stalls.append(watch.stall)
    rest = watch("Verdict", lambda: None, lambda: session.current)
    stalls.append(watch.stall)
    yield f"Target to first plot: {first:.0f} ms; to verdict: {first + rest:.0f} ms"
    watch.first_fit = first + rest
    watch("Settle", lambda: None, lambda: not session.is_busy)
    opened, *fitted = *stalls, watch.stall
    yield f"Longest stall in opening: {opened:.0f} ms; in fitting: {max(fitted):.0f} ms"
    yield from _clicking(user, watch)
    bar = user.view.verticalScrollBar()
    pages = [watch("Scroll", lambda n=n: bar.setValue(30 * n)) for n in range(9)]
    yield f"Scroll a page: {np.median(pages):.0f} ms"


def _clicking(user, watch):
    def click(row):
        select, focus = user.selection.select, lambda: user.selection.focus
        return watch("Click", lambda: select([row]), lambda: focus() and focus().row_id == row)

    user.open_why()
    neighbours, everything = [], []
    for row in np.linspace(20, len(user.project.table) - 1, 11).astype(int).tolist():
        neighbours.append(click(row))
        rest = watch("Steps", lambda: None, lambda: not user.session.is_busy)
        everything.append(neighbours[-1] + rest)
        pause(50)
    hurried = [click(row) for row in range(21, 32)]
    user.rest()
    yield (
        f"Click to neighbours: {np.median(neighbours):.0f} ms; to the steps and the curve too: "
        f"{np.median(everything):.0f} ms; with no pause between clicks: {np.median(hurried):.0f} ms"
    )


def dragging(user, watch):
    slider, fit = user.space.model.sliders["sigma"], user.space.panes.current
    QTest.mousePress(slider, LEFT, pos=QPoint(slider.x_of(user.study.model.spec.sigma) + 3, 9))
    frames = [
        watch(
            "Slide",
            lambda: slider.setValue(slider.value() + 4),
            lambda: fit.shown[0].profiler.model.spec.options == user.project.options,
        )
        for _ in range(20)
    ]
    QTest.mouseRelease(slider, LEFT)
    yield f"Slider move to redrawn fit: {np.median(frames):.0f} ms"
    user.space.model.use_tuned()
    user.rest()
    pane = user.pane("what-if")
    frames = [
        watch(
            "Profile",
            lambda at=at: pane.dials[0].dragged.emit(at),
            lambda: np.array_equal(pane.shown[1].layers[0].slices[0].anchor, user.selection.spot),
        )
        for at in np.linspace(-0.9, 0.9, 20)
    ]
    yield f"Profiler frame: {np.median(frames):.0f} ms"


def _panes(user, watch, skipped=()):
    for kind in PANES:
        if kind.suits(user.project) and kind.topic not in skipped:
            yield watch.line(
                kind.title,
                lambda kind=kind: user.space.panes.show_pane(kind.topic),
                lambda: not user.session.is_busy,
            )
    user.pane("fit")


def _editing(user, watch):
    files, history, cells = user.window.files, user.document.history, user.cells
    user.paths += [user.folder / name for name in ("r.pdf", "p.ridgelab", "out.csv")]
    yield watch.line("Report", lambda: user.in_dialog(files.report, lambda _: None))
    yield watch.line("Save", files.save)
    yield watch.line("Export", files.export)
    user.view.header.customContextMenuRequested.emit(QPoint(10, 5))
    yield watch.line("Sort", lambda: user.menu("Sort ascending", QApplication.activePopupWidget()))
    QApplication.activePopupWidget().close()
    yield watch.line("Edit a cell", lambda: cells.setData(cells.index(3, 0), "0.5"))
    yield watch.line("Paste 200 rows", lambda: user.paste("0.1\t0.2\t0.3\n" * 200))
    yield watch.line("Undo", history.undo)
    yield watch.line(
        "Reopen", lambda: files.open(user.folder / "p.ridgelab"), lambda: user.session.current
    )


def _cancelling(user, watch):
    for topic in ("curve", "compare", "columns", "map"):
        pane = user.space.panes.show_pane(topic)
        pause(700)
        idle = []

        def cancel(pane=pane, idle=idle):
            user.session.cancel()
            idle.append(pane.worker._pool.submit(int))

        yield watch.line(f"Cancel “{pane.title}”", cancel, lambda idle=idle: idle[0].done())
        user.session.resume()
    user.pane("fit")


@contextmanager
def timed_window():
    with tempfile.TemporaryDirectory() as name:
        QSettings.setPath(QSettings.Format.NativeFormat, QSettings.Scope.UserScope, name)
        recovery.data_folder = lambda: Path(name)
        application.prepare(QApplication.instance() or QApplication([]))
        user = User(Window(), Path(name))
        watch = Stopwatch(user.window)
        ask.choose, ask.file_to_write = user.answer, lambda *_: user.paths.pop(0)
        application.warm_up()
        pause(500)  # as the user looks for a file
        yield user, watch
        user.quit()


def run(_folder):
    launch = clock(lambda: subprocess.run([sys.executable, "-c", LAUNCH], check=True))[0]
    yield f"Launch to window: {launch:.2f} s"
    with timed_window() as (user, watch):
        yield from opening(user, watch, smooth_table(500))
        yield from (line for part in (dragging, _panes, _editing) for line in part(user, watch))
        yield from opening(user, watch, smooth_table(2000))
        yield from _cancelling(user, watch)
        yield from opening(user, watch, smooth_table(10_000))
        yield from _panes(user, watch, skipped=["compare"])
        yield from _editing(user, watch)
        for table in (smooth_table(10_000, 200), spectra(500, 20_000)):
            yield from opening(user, watch, table)
        yield f"\nLongest stall of all: {watch.worst[0]:.0f} ms ({watch.worst[1]})"
