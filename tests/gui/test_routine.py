"""The daily loop in the window."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent

from tests.curves import AXIS, mixtures
from tests.gui.driver import LEFT, PLAIN, pause, texts
from tests.support import smooth


def drop(user, *paths):
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
    user.window.dropEvent(QDropEvent(QPointF(9, 9), Qt.DropAction.CopyAction, dropped, LEFT, PLAIN))
    pause(20)
    user.rest()


def written(user, name, frame):
    frame.to_csv(path := user.folder / name, index=False)
    return path


@pytest.mark.slow
def test_spectra_are_predicted_by_name_and_their_lab_values_are_charted(user):
    frame = mixtures(38)
    user.open(frame[:30])
    user.click(user.space.model.freezer.button)
    paths = [user.folder / f"N-{number:02}.txt" for number in range(1, 9)]
    for path, spectrum in zip(paths, frame[30:].drop(columns="y").to_numpy(), strict=True):
        np.savetxt(path, np.column_stack([AXIS, spectrum]))
    drop(user, paths[0])
    drop(user, *paths[1:])
    since = user.space.panes.current.since
    assert texts(since.sheet, 1) == [path.stem for path in paths[::-1]]
    predicted = texts(since.sheet, 2)
    assert not since.plots[0].isVisible()

    shifted = (frame.y[30:] - 3).round(2).tolist()
    lab = pd.DataFrame({"ID": [f"n{n}" for n in range(1, 7)], "y": shifted[:6]})
    drop(user, written(user, "lab.csv", lab))
    user.paste(f"N-08.txt\t{shifted[7]}\nn7\t{shifted[6]}")
    user.rest()
    assert len(user.project.table) == 38
    assert list(map(float, texts(since.sheet, 3))) == shifted[::-1]
    assert texts(since.sheet, 2) == predicted
    assert since.plots[0].isVisible()
    assert "predicts too high" in user.space.panes.current.statement.text()

    user.click(since.plots[0].viewport(), user.pixel(since.plots[0], *since.plots[0].points[0]))
    assert user.selection.row_ids == {30}


@pytest.mark.slow
def test_freezing_locks_the_controls_and_can_be_undone(user):
    user.open(smooth(20))
    model = user.space.model
    locked = [model.models["textbook"], model.settings, *model.sliders.values()]
    user.click(model.freezer.button)
    assert user.study.verdict.startswith("Frozen since")
    assert not any(control.isEnabled() for control in locked)
    assert not user.document.set_options("Set σ", sigma=2.0)
    user.answers.append("Unfreeze")
    user.menu("Unfreeze this model")
    assert not user.study.verdict.startswith("Frozen")
    assert all(control.isEnabled() for control in locked)
    user.menu("Undo")
    assert user.study.verdict.startswith("Frozen since")


@pytest.mark.slow
def test_a_dropped_table_is_predicted_only_by_a_frozen_model_that_it_suits(user):
    user.open(smooth(20))
    user.click(user.space.model.freezer.button)
    drop(user, written(user, "new.csv", smooth(3, 1).drop(columns="y").assign(Sample=list("PQR"))))
    assert texts(user.space.panes.current.since.sheet, 1) == list("RQP")
    drop(user, written(user, "other.csv", pd.DataFrame({"p": range(7), "q": range(3, 10)})))
    assert (len(user.project.table), user.project.frozen) == (7, ())
