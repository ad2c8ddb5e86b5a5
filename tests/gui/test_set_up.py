"""The set-up card asks once what each column is, and blocks nothing."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from engine.edits.campaign import described_campaign
from gui.controls.set_up.grid import ROLES
from tests.engine.project.test_guessing import crossed
from tests.engine.project.test_roles import beside_a_spectrum, covariate, product
from tests.support import smooth


def entries(user):
    return user.space.set_up.grid.lines.entries


def answers(user):
    return {entry.name: entry.answer for entry in entries(user)}


def press(user, name, answer, modifier=Qt.KeyboardModifier.NoModifier):
    grid = user.space.set_up.grid
    index = grid.lines.index(list(answers(user)).index(name), 1 + ROLES.index(answer))
    grid.scrollTo(index)
    point = grid.visualRect(index).center()
    QTest.mouseClick(grid.viewport(), Qt.MouseButton.LeftButton, modifier, point)


def features(user):
    return "".join(field.name for field in user.study.data.features)


@pytest.mark.slow
def test_the_first_result_brings_the_guess_and_one_click_moves_one_column(user):
    user.open(product(np.random.default_rng(0)), target=None)
    card, width = user.space.set_up, user.space.panes.width()
    assert not card.isVisible() and not user.window.menus.set_up.isEnabled()
    user.choose(user.window.menus.target, "y")
    assert (card.isVisible(), features(user), user.asked) == (True, "ABC", [])
    guess = dict.fromkeys("ywvu", "result") | dict.fromkeys("ABC", "feature")
    assert (answers(user), user.space.panes.width()) == (guess, width)
    lines = list(answers(user))
    press(user, "w", "condition")
    press(user, "C", "label")
    assert answers(user) == guess | {"w": "condition", "C": "label"}
    assert (features(user), list(answers(user))) == ("ABw", lines)
    user.document.history.undo()
    assert (features(user), answers(user)["C"]) == ("ABCw", "feature")


def test_confirming_is_one_undo_step_and_the_card_can_be_called_back(user):
    user.open(covariate(np.random.default_rng(1)).assign(u=np.geomspace(1, 90, 30).round(2)))
    card, history = user.space.set_up, user.document.history
    assert [entry.name for entry in entries(user) if entry.is_doubtful] == ["u"]
    steps = history.count()
    user.click(card.confirm)
    assert (user.project.is_set_up, card.isVisible(), history.count()) == (True, False, steps + 1)
    user.click(user.window.menus.set_up)
    assert card.isVisible() and not any(entry.is_doubtful for entry in entries(user))
    user.click(card.confirm)
    assert (card.isVisible(), history.count()) == (False, steps + 1)
    history.undo()
    assert card.isVisible() and not user.project.is_set_up


def test_a_card_that_was_put_off_stays_away_and_works_by_keyboard(user):
    user.open(smooth(15))
    card = user.space.set_up
    user.click(card.later)
    user.click_cell(0, 0)
    user.type("0.5\n")
    assert not card.isVisible() and not user.project.is_set_up
    user.menu("Set-up")
    assert user.window.focusWidget() is card.grid
    card.grid.setCurrentIndex(card.grid.lines.index(0, 0))
    for key in ("Down", "Right", "Right", "Space", "Return"):
        QTest.keyClick(card.grid, getattr(Qt.Key, f"Key_{key}"))
    assert [column.name for column in user.project.columns_as("condition")] == ["a"]
    assert user.project.is_set_up and not card.isVisible()


@pytest.mark.slow
def test_two_hundred_columns_leave_room_for_the_table_and_move_by_the_stretch(user):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 200)).round(2)).add_prefix("d")
    size = user.window.size()
    user.open(frame.assign(y=frame.d0 + frame.d1))
    assert user.window.size() == size and user.view.viewport().height() > 4 * user.view.rowHeight(0)
    press(user, "d10", "label")
    press(user, "d199", "label", Qt.KeyboardModifier.ShiftModifier)
    assert [column.name for column in user.project.features] == [f"d{n}" for n in range(10)]


def test_a_spectrum_is_one_line(user):
    user.open(beside_a_spectrum(np.random.default_rng(0))[:15])
    assert list(answers(user).values()) == ["result", "condition", "result"]
    spectrum = entries(user)[1].name
    press(user, spectrum, "label")
    assert not user.project.features
    press(user, spectrum, "condition")
    assert len(user.project.features) == 30


def test_a_date_is_a_day_until_the_future_is_asked_for(user):
    user.open(smooth(24).assign(Made=[f"2026-03-{1 + row // 3:02}" for row in range(24)]))
    future = user.space.set_up.future
    assert answers(user)["Made"] == "group"
    for role in ("time", "group"):
        user.click(future, future.rect().center() - future.rect().topRight() / 2.1)
        assert user.project.table.columns[-1].role == role


def test_examples_and_planned_campaigns_are_not_asked(user):
    user.window.files.open_example("animals")
    assert user.project.target and not user.space.set_up.isVisible()
    user.document.open(described_campaign(["Temp=20..80"], [], ["Yield"]))
    assert user.project.target and not user.space.set_up.isVisible()


@pytest.mark.slow
def test_a_column_that_runs_may_share_is_marked_and_one_click_makes_it_a_group(user):
    user.open(crossed("Polymer", [f"P{n}" for n in range(6)]), target="y")
    marked = entries(user)[1]
    assert (marked.name, marked.answer, marked.note) == ("Polymer", "feature", "runs share?")
    lines = user.space.set_up.grid.lines
    assert "a day or a batch" in lines.index(1, 0).data(Qt.ItemDataRole.ToolTipRole)
    press(user, "Polymer", "group")
    assert features(user) == "Dose"
    assert not any(entry.is_doubtful for entry in entries(user))
