import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QApplication

from engine.edits.columns import delete_columns
from gui.widgets.headings import in_two_lines
from tests.gui.driver import pause
from tests.support import smooth


@pytest.fixture
def wide(user):
    frame = pd.DataFrame(np.random.default_rng(0).random((12, 14)).round(3)).add_prefix("factor ")
    frame.insert(0, "Sample", [f"S{n}" for n in range(12)])
    user.open(frame.assign(y=frame["factor 0"] * 3))
    return user


def on_show(view):
    return {column: (left, width) for column, left, width in view.column_spans()}


@pytest.mark.slow
def test_names_and_results_stay_whole_wherever_the_table_scrolls(wide):
    view, bar = wide.view, wide.view.horizontalScrollBar()
    for value in (0, 333, bar.maximum()):
        bar.setValue(value)
        shown = on_show(view)
        assert shown[0] == (0, view.columnWidth(0))
        assert shown[15] == (view.viewport().width() - view.columnWidth(15), view.columnWidth(15))
    assert 14 in shown and 1 not in shown


@pytest.mark.slow
def test_a_pinned_result_is_typed_in_place(wide):
    view = wide.view
    view.horizontalScrollBar().setValue(333)
    left = on_show(view)[15][0]
    wide.click(view.viewport(), QPoint(left + 9, view.rowViewportPosition(2) + 5))
    wide.type("7")
    assert wide.window.focusWidget().x() == left
    wide.type("\n")
    assert wide.project.table.columns[15].values[2] == 7
    assert view.horizontalScrollBar().value() == 333
    wide.click(view.header.viewport(), QPoint(left + 15, view.header.height() - 8))
    menu = QApplication.activePopupWidget()
    assert [a.text().lower()[:6] for a in menu.actions() if a.isChecked()] == ["target"]
    menu.close()


def test_the_current_cell_is_never_beneath_a_pinned_one(wide):
    for column in (*range(16), *range(15, -1, -1)):
        wide.view.go_to(1, column)
        assert on_show(wide.view)[column][1] == wide.view.columnWidth(column)


@pytest.mark.slow
def test_a_narrow_table_opened_after_scrolling_a_wide_one_shows_its_cells(wide):
    wide.view.go_to(0, 14)
    wide.open(smooth(9))
    assert list(on_show(wide.view)) == [0, 1, 2, 3]


@pytest.mark.slow
def test_edits_are_announced_and_a_refit_spares_the_entry_under_way(user, qtbot):
    user.open(smooth(12).assign(y=lambda frame: frame.y.mask(frame.index == 11)))
    user.click_cell(0, 3)
    with qtbot.waitSignal(user.cells.dataChanged, timeout=5000):
        user.type("5\n")
    user.type("6.")
    user.document.set_options("Seed", seed=1)
    user.rest()
    assert user.window.focusWidget().text() == "6."


def test_a_prediction_is_never_clipped(user):
    frame = smooth(20)
    user.open(frame.assign(y=(frame.y * 1234).mask(frame.index == 3)))
    text = user.cells.cell(3, 3).text
    assert " to " in text
    assert user.view.fontMetrics().horizontalAdvance(text) + 10 < user.view.columnWidth(3)


@pytest.mark.slow
def test_columns_beneath_the_pinned_ones_are_counted_named_and_one_click_away(wide):
    view, sign = wide.view, wide.space.table.footer.more
    for value in (view.horizontalScrollBar().maximum(), 0):
        view.horizontalScrollBar().setValue(value)
        shown = {column: width for column, (_, width) in on_show(view).items()}
        hidden = [c for c in range(16) if shown.get(c, 0) < 0.75 * view.columnWidth(c)]
        assert sign.isVisible() and f" {len(hidden)} hidden columns" in sign.text()
        assert all(f"factor {column - 1}" in sign.toolTip() for column in hidden)
        assert view.seams() == [view.columnWidth(0) if value else on_show(view)[15][0]]
    wide.click(sign)
    wide.rest()
    assert list(on_show(view)) == list(range(16))
    assert not sign.isVisible() and not view.seams()


def test_the_sign_steps_through_a_table_that_is_wider_than_the_window(wide):
    wide.window.resize(900, 600)
    wide.click(sign := wide.space.table.footer.more)
    wide.rest()
    assert 14 not in on_show(wide.view)
    wide.click(sign)
    assert 14 in on_show(wide.view)


def test_names_that_begin_alike_are_shown_whole(user):
    names = [f"Catalyst {kind} (mol%)" for kind in ("A", "B", "loading", "age", "lot size")]
    user.open(pd.DataFrame(np.eye(5), columns=names).assign(y=range(5)), target="")
    (bold := user.view.font()).setBold(True)
    for width in range(1100, 1400, 37):
        user.window.resize(width, 700)
        pause(5)
        for column, (_, room) in on_show(user.view).items():
            lines = in_two_lines([*names, "y"][column])
            assert max(map(QFontMetrics(bold).horizontalAdvance, lines)) <= room - 10


def test_orange_rows_come_with_their_key(wide):
    key = wide.space.table.footer.key
    wide.click_cell(2, 1)
    wide.rest()
    assert key.isVisible() and key.words.text().startswith("Neighbours")
    wide.selection.select([])
    wide.rest()
    assert not key.isVisible()


def test_the_last_columns_are_deleted_while_the_table_is_scrolled_to_them(user):
    user.open(pd.DataFrame(np.random.default_rng(0).random((12, 24))).add_prefix("f"), target="")
    user.click_cell(2, 23)
    user.document.edit("Delete", lambda project: delete_columns(project, list(range(10, 24))))
    user.rest()
    hidden = 10 - len(user.view.readable_columns())
    assert f" {hidden} hidden columns" in user.space.table.footer.more.text()
