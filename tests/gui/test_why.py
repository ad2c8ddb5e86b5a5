import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from engine.explanation.waterfall import waterfall
from gui.plotting.figures import waterfall as figure
from gui.table.cells import row_tint
from tests.gui.driver import texts
from tests.support import smooth, study_of


def lit_lines(user):
    return {line for line in range(len(user.project.table)) if row_tint(user.cells, line)}


def test_few_rows_are_lit_and_all_the_shares_are_one_click_away(user):
    user.open(smooth(79), folds=10)
    why, (own,) = user.open_why(), user.selection.row_ids
    listed = {int(text) - 1 for text in texts(why.sheet, 0)[1:-1]}
    assert lit_lines(user) == {own, *listed} and len(listed) <= 7
    user.click(why.every_share)
    assert len(lit_lines(user)) > 60
    *shares, total = (float(t[:-1].replace("−", "-")) for t in texts(why.sheet, 2)[1:])
    assert (sum(shares), total) == (pytest.approx(100, abs=1), 100)


def test_the_steps_start_from_the_neighbour_picked_by_mouse_or_key(user):
    user.open(frame := smooth(40))
    why, sheet = user.open_why(), user.space.why.sheet

    def check(line):
        user.rest()
        number = int(texts(sheet, 0)[line])
        assert why.steps.up.shown.levels[-1] == f"Row {number}"
        assert why.waterfall.start == frame.y[number - 1]
        assert why.steps.accessibleDescription().startswith(f"Row {number} measured")

    check(1)
    user.click(sheet.viewport(), sheet.visualRect(sheet.model().index(2, 1)).center())
    check(2)
    QTest.keyClick(sheet, Qt.Key.Key_Up)
    check(1)
    number = int(texts(sheet, 0)[1])
    QTest.keyClick(sheet, Qt.Key.Key_Return)
    assert user.selection.row_ids == {number - 1}


def test_the_neighbour_picked_is_the_one_painted_orange(user):
    user.open(smooth(40))
    sheet = user.open_why().sheet
    names = [sheet.visualRect(sheet.model().index(line, 0)) for line in (1, 2, 3)]

    def are_orange():
        picture = sheet.viewport().grab().toImage()
        colours = [picture.pixelColor(name.right() - 2, name.center().y()) for name in names]
        return [colour.red() > colour.blue() + 30 for colour in colours]

    assert are_orange() == [True, False, False]
    user.click(sheet.viewport(), names[2].center())
    assert are_orange() == [False, False, True]


@pytest.mark.slow
def test_with_no_target_the_columns_are_described_and_one_click_predicts(user):
    frame = smooth(40).assign(c=lambda f: -f.a, kind=list("pqqq") * 10, same=2)
    user.open(frame.assign(b=frame.b.astype(object).mask(frame.index < 2, ["", "<0.1"] * 20)), None)
    pane = user.space.panes.current
    assert texts(pane.sheet, 1)[-2:] == ["2 kinds: q, p", "always 2"]
    assert texts(pane.sheet, 2)[:2] == ["", "1 blank, 1 beyond a limit"]
    assert texts(pane.sheet, 3)[:2] == ["c (−1.00)", ""]
    user.click(pane.sheet.viewport(), pane.sheet.visualItemRect(pane.sheet.item(3, 0)).center())
    user.click(pane.predict)
    assert (user.study.data.target.name, user.space.panes.current.topic) == ("y", "fit")


def test_a_small_window_merges_steps_rather_than_leave_one_unnamed(user):
    frame = smooth(20)
    user.open(frame.assign(d=frame.a[::-1].values, e=frame.b[::-1].values, f=frame.c[::-1].values))
    user.open_why()
    for height in (768, 670, 640):
        user.window.resize(1200, height)
        user.rest()
        axis = user.space.why.steps.up
        ((_, named),) = axis.tickValues(*axis.range, axis.height())
        assert len(named) == len(user.space.why.waterfall.steps) + 2


@pytest.mark.parametrize("width", [230, 320, 700])
def test_the_numbers_of_the_steps_stand_clear_of_their_bars(qtbot, plot, width):
    frame = smooth(20).rename(columns={"a": "A very long name for the first input"})
    why = study_of(frame.assign(y=frame.y * 1e5), folds=2).explain(3)
    found = waterfall(why, why.neighbours[0])
    figure.waterfall(plot, found)
    plot.show()
    plot.resize(width + 60, 200)
    qtbot.wait(1)
    widest = max(map(plot.fontMetrics().horizontalAdvance, found.numbers()))
    bars_end = plot.pixels(found.levels.max(), 0)[0, 0]
    assert bars_end + widest < plot.view.sceneBoundingRect().right()
