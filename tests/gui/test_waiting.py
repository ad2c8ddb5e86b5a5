import time

import pytest
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication, QProgressDialog

from engine.numerics import threads
from gui.state import right_of_way
from gui.state.waiting import PATIENCE_MS, wait_for
from tests.support import smooth

QT_PATIENCE_MS = 4000  # after which a QProgressDialog shows itself


def test_the_progress_box_stays_away_once_the_job_is_done(qtbot):
    """A dialog that follows the job puts off the box's deletion, as appending a file does."""
    seen, outer = [], QEventLoop()

    def read_and_then_ask():
        wait_for("Reading", lambda _progress: time.sleep(PATIENCE_MS / 1000 + 0.3))
        asking = QEventLoop()
        QTimer.singleShot(QT_PATIENCE_MS + 400, asking.quit)
        asking.exec()
        boxes = [w for w in QApplication.topLevelWidgets() if isinstance(w, QProgressDialog)]
        seen.append(any(box.isVisible() for box in boxes))
        outer.quit()

    QTimer.singleShot(0, read_and_then_ask)
    outer.exec()
    assert seen == [False]


def test_other_work_waits_for_a_clicked_row_s_neighbours(user, monkeypatch):
    user.open(smooth(20))
    monkeypatch.setattr(right_of_way, "LONGEST_WAIT_MS", 60_000)
    row_id = next(own for own in range(20) if own not in user.selection.row_ids)
    worker, explained = user.session.worker(), []
    worker.produced.connect(explained.append)
    user.selection.select([row_id])
    worker.submit(lambda _progress: [user.selection.focus.row_id])
    time.sleep(0.05)  # time enough to run, were it not held up
    user.rest()
    assert explained == [row_id]


def test_work_goes_on_while_the_window_s_thread_is_busy(qtbot):
    way = right_of_way.RightOfWay(None)
    way.take()
    way.give_way()
    assert way._is_free.is_set()


def test_every_column_of_a_wide_table_comes_to_fit_its_name(user, qtbot):
    frame = smooth(8)
    wide = frame.assign(**{f"Methylcyclohexanone_{chr(65 + n)}": frame.y**n for n in range(25)})
    user.open(wide, target=None)
    needed = user.view.fontMetrics().horizontalAdvance("Methylcyclohexanone")
    qtbot.waitUntil(lambda: user.view.columnWidth(wide.shape[1] - 1) > needed + 10)


@pytest.mark.parametrize(("rows", "is_limited"), [(20, True), (601, False)])
def test_only_a_small_table_is_kept_to_one_blas_thread(user, rows, is_limited):
    """The limit is watched, not BLAS itself, which has one thread anyway in parallel tests."""
    user.open(smooth(rows), target="")
    seen, worker = [], user.session.worker()
    worker.produced.connect(seen.append)
    worker.submit(lambda _: [bool(threads._limits)])
    user.rest()
    assert seen == [is_limited] and not threads._limits
