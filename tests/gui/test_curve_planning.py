"""From opening a table of curves to its run sheet, by mouse."""

import numpy as np
import pytest
from PySide6.QtWidgets import QScrollArea

from gui.dialogs.goals import edit_goals
from tests.release import in_columns, in_rows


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


@pytest.mark.slow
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


@pytest.mark.slow
def test_the_best_match_stays_put_and_the_run_sheet_numbers_its_runs(user):
    open_curves(user, in_columns(10))
    aim_at(user, "50 at 4")  # which a whole line of settings meets
    pane = user.pane("next")
    best = pane.result.best.x
    user.click(pane.add)
    user.rest()
    np.testing.assert_array_equal(pane.result.best.x, best)
    np.testing.assert_array_equal(user.pane("recipe").result[0].x, best)
    assert "Time = 16 h" in user.pane("recipe").map.caption
    sheet = user.pane("runs").sheet
    assert [sheet.item(line, 0).text() for line in range(5)] == ["11", "12", "13", "14", "15"]


@pytest.mark.slow_after_first_case
@pytest.mark.parametrize("table", [in_columns, in_rows])
def test_a_target_curve_replaces_the_default_goal_but_not_a_chosen_one(user, table):
    open_curves(user, table(8))

    def choose_then_aim(form):
        rows = form.goal_rows["Release"]
        user.choose((rows.whole or rows.places[0]).kind, "Maximise")
        user.enter(rows.target, "20 at 2, 45 at 4", "")

    def kinds():
        return [aim.goal.kind for aim in user.session.planning.campaign.aims]

    assert not user.in_dialog(lambda: edit_goals(user.window, user.session), choose_then_aim)
    assert kinds() == ["value", "value", "max"]
    aim_at(user, "25 at 2")
    assert kinds() == ["value", "max"]
    user.document.history.undo()
    user.document.history.undo()
    user.rest()
    aim_at(user, "20 at 2, 45 at 4")
    assert kinds() == ["value", "value"]


@pytest.mark.slow
def test_new_runs_in_rows_keep_a_typical_schedule_and_count_as_runs(user):
    frame = in_rows(8)
    frame["Time (h)"] *= np.random.default_rng(0).uniform(0.95, 1.05, len(frame))
    open_curves(user, frame.round(2))
    aim_at(user, "20 at 2, 60 at 6")
    user.click(user.pane("next").add)
    user.rest()
    added = user.project.table.names.find("Time").values[len(frame) :].reshape(5, -1)
    np.testing.assert_allclose(added, [[0.5, 1, 2, 4, 6, 8, 16]] * 5, rtol=0.05)
    assert {2, 6} < set(added[0])
    assert user.pane("runs").statement.text().startswith("5 runs (35 readings) to make")
    assert "Pending runs count as picked: 5." in user.pane("next").statement.text()
