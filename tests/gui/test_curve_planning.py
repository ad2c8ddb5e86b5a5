"""From opening a table of curves to its run sheet, by mouse."""

import numpy as np
from PySide6.QtWidgets import QScrollArea

from tests.release import in_columns


def open_curves(user, frame):
    user.open(frame, target=None)
    user.document.set_options("Few folds", folds=2)
    user.choose(user.window.menus.target, "Release")
    user.rest()


def aim_at(user, text):
    def fill(form):
        user.enter(form.goal_rows["Release"].target, text, "")

    assert not user.in_dialog(lambda: user.click(user.pane("next").goals), fill)
    user.rest()


def test_the_opening_button_predicts_the_whole_curve_which_never_scrolls(user):
    user.open(in_columns(8), target=None)
    user.document.set_options("Few folds", folds=2)
    pane = user.pane("overview")
    pane.sheet.selectRow(0)
    assert pane.predict.text() == "Predict Heat"
    pane.sheet.selectRow(7)
    assert pane.predict.text() == "Predict Release 0.5–16 h"
    user.click(pane.predict)
    user.rest()
    assert user.study.data.samples.has_curves
    pane = user.pane("what-if")
    assert pane.curve.isVisible()
    assert not any(area.isAncestorOf(pane.curve) for area in pane.findChildren(QScrollArea))


def test_the_best_match_stays_put_and_the_run_sheet_numbers_its_runs(user):
    open_curves(user, in_columns(10))
    aim_at(user, "50 at 4")  # which a whole line of settings meets
    pane = user.pane("next")
    best = pane.result.best.x
    user.click(pane.add)
    user.rest()
    np.testing.assert_array_equal(pane.result.best.x, best)
    np.testing.assert_array_equal(user.pane("recipe").result[0].x, best)
    sheet = user.pane("runs").sheet
    assert [sheet.item(line, 0).text() for line in range(5)] == ["11", "12", "13", "14", "15"]
