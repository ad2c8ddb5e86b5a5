"""The table, the pane and Why fold or fill the window, and the verdict takes what it needs."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from gui.arrangement import Area
from gui.widgets import Lines
from gui.window import Window
from tests.gui.driver import LEFT, User, pause, wait_until
from tests.support import smooth

Key, SHIFT = Qt.Key, Qt.KeyboardModifier.ShiftModifier


@pytest.fixture
def laptop(user):
    user.window.resize(1366, 705)
    user.open(smooth(14))
    user.click(user.space.set_up.confirm)
    user.open_why()
    return user


def on_show(user):
    pause(5)
    parts = {"table": user.view, "pane": user.space.panes, "why": user.space.why.sheet}
    return {name for name, part in parts.items() if part.isVisible()}


def explain(user, line=3):
    user.click_cell(line, 0)
    user.rest()


@pytest.mark.slow
def test_each_part_folds_and_fills_by_click_and_comes_back(laptop):
    space, everything = laptop.space, {"table", "pane", "why"}
    explain(laptop)
    for name, part, way_back in (
        ("table", space.table, space.strips[Area.TABLE]),
        ("pane", space.panes, space.strips[Area.PANE]),
        ("why", space.why, space.why.corner.fold),
    ):
        laptop.click(part.corner.fold)
        assert name not in on_show(laptop) and way_back.accessibleName().startswith("Show")
        assert space.model.sliders["sigma"].isVisible()
        laptop.click(way_back)
        assert on_show(laptop) == everything
        laptop.click(part.corner.fill)
        assert on_show(laptop) == {name}
        assert part.width() > 0.94 * space.width() and part.height() > 0.75 * space.height()
        laptop.click(part.corner.fill)
        assert on_show(laptop) == everything


def test_keys_fold_and_fill_and_something_is_always_on_show(laptop):
    QTest.keyClick(laptop.window, Key.Key_F9)
    QTest.keyClick(laptop.window, Key.Key_F7)
    assert on_show(laptop) == {"pane"}
    QTest.keyClick(laptop.window, Key.Key_F8)
    assert on_show(laptop) == {"table"}
    QTest.keyClick(laptop.window, Key.Key_F9, SHIFT)
    assert on_show(laptop) == {"why"}
    laptop.choose(laptop.window.menus.target, "Nothing")
    assert on_show(laptop) == {"table"}
    laptop.menu("Back to the usual layout")
    assert on_show(laptop) == {"table", "pane"}


@pytest.mark.slow
def test_folds_last_across_panes_and_starts(laptop):
    explain(laptop)
    laptop.click(laptop.space.why.corner.fold)
    laptop.click(laptop.space.table.corner.fold)
    for topic in ("errors", "fit"):
        laptop.pane(topic)
        assert on_show(laptop) == {"pane"}
    laptop.paths.append(path := laptop.folder / "kept.ridgelab")
    laptop.window.files.save()
    again = User(Window(), laptop.folder)
    again.window.files.open(path)
    again.selection.select([2])
    again.rest()
    shown = on_show(again)
    again.quit()
    assert shown == {"pane"}


def test_a_folded_why_names_the_prediction_and_works_out_no_steps(laptop):
    why = laptop.space.why
    explain(laptop)
    laptop.click(why.corner.fold)
    explain(laptop, 5)
    assert why.height() < 40 and why.headline.isVisible() and why.waterfall is None
    assert f"{laptop.study.validation.predictions[5]:.1f}"[:2] in why.headline.text()
    assert why.subject.text().startswith("Row 6 measured")
    laptop.click(why.corner.fold)
    laptop.rest()
    assert why.waterfall is not None


@pytest.mark.slow
def test_a_folded_pane_waits_until_it_is_asked_for(laptop):
    pane = laptop.pane("columns")
    laptop.click(laptop.space.panes.corner.fold)
    laptop.document.set_options("Seed", seed=1)
    laptop.rest()
    assert pane.result is None
    laptop.menu("Why?")
    laptop.rest()
    assert pane.isVisible() and pane.result is not None


def test_until_it_is_chosen_why_leaves_the_profiler_its_room_on_a_laptop(laptop):
    laptop.menu("Back to the usual layout")
    explain(laptop)
    for height, is_open in ((705, False), (1000, True)):
        laptop.window.resize(1366, height)
        assert laptop.pane("what-if").height() > 420 and ("why" in on_show(laptop)) == is_open
        laptop.pane("fit")
        assert "why" in on_show(laptop)


def test_why_stays_as_it_was_left_whatever_the_tab_or_the_row(laptop):
    for is_open in (True, False, True):
        for line, topic in enumerate(("errors", "fit", "columns")):
            laptop.pane(topic)
            explain(laptop, line)
            assert ("why" in on_show(laptop)) == is_open
        laptop.selection.select([])  # F9 does the same with nothing to explain
        laptop.pane("fit")
        QTest.keyClick(laptop.window, Key.Key_F9)


def test_an_empty_why_is_low_and_does_not_shrink_a_plot_in_the_middle_of_a_drag(laptop):
    laptop.selection.select([])
    pane, why = laptop.pane("fit"), laptop.space.why
    assert why.height() < 80 and why.detail.visibleRegion().boundingRect() == why.detail.rect()
    size, handle = pane.size(), laptop.window.windowHandle()
    spot = why.headline.mapTo(laptop.window, QPoint(2, 2))
    QTest.mousePress(handle, LEFT, pos=spot)
    laptop.selection.select([2])
    laptop.rest()
    held_size = pane.size()
    QTest.mouseRelease(handle, LEFT, pos=spot)
    assert held_size == size and why.headline.text() != "Why?"
    wait_until(why.steps.isVisible, seconds=20)


def test_escape_leaves_a_filled_part_but_first_drops_an_entry(laptop):
    explain(laptop)
    laptop.click(laptop.space.why.corner.fill)
    QTest.keyClick(laptop.window.focusWidget(), Key.Key_Escape)
    assert on_show(laptop) == {"table", "pane", "why"}
    laptop.click(laptop.space.table.corner.fill)
    explain(laptop)
    laptop.type("7")
    for shown in ({"table"}, {"table", "pane", "why"}):
        QTest.keyClick(laptop.window.focusWidget(), Key.Key_Escape)
        assert on_show(laptop) == shown


def test_asking_why_the_best_opens_why_with_its_steps_however_much_the_pane_says(laptop):
    laptop.click(laptop.space.why.corner.fold)
    laptop.document.decide("Change the count", batch_size=8)
    laptop.click((pane := laptop.pane("next")).why)
    laptop.rest()
    pause(20)
    why = laptop.space.why
    assert why.steps.isVisible() and not why.sheet.verticalScrollBar().isVisible()
    assert pane.sheet.geometry().bottom() < pane.reason.y() < pane.best.y()
    laptop.pane("errors")
    pause(20)
    assert why.steps.isVisible() and not why.sheet.verticalScrollBar().isVisible()


def test_the_recipe_s_prediction_stays_in_sight_above_why(laptop):
    pane = laptop.pane("recipe")
    laptop.click(pane.confirm)
    laptop.rest()
    pause(20)
    assert pane.confirmation.isVisible() and "why" in on_show(laptop)
    assert pane.results.visibleRegion().boundingRect() == pane.results.rect()


def test_set_up_and_why_leave_the_table_its_rows_when_the_pane_is_folded(laptop):
    explain(laptop)
    laptop.menu("Set-up")
    QTest.keyClick(laptop.window, Key.Key_F8)
    assert on_show(laptop) == {"table", "why"} and laptop.space.set_up.isVisible()
    assert laptop.view.viewport().height() >= 8 * laptop.view.rowHeight(0)


def test_a_few_hidden_columns_are_shown_without_folding_the_pane(user):
    frame = smooth(14)
    user.open(frame.assign(**{f"Solvent_{n}_volume": frame.a**n for n in (2, 3, 4)}), target="")
    width = user.space.table.width()
    user.click(sign := user.space.table.footer.more)
    assert on_show(user) == {"table", "pane"} and not sign.isVisible()
    spare = user.view.viewport().width() - user.view.horizontalHeader().length()
    assert spare < user.view.columnWidth(0)
    user.menu("Back to the usual layout")
    assert user.space.table.width() == pytest.approx(width, abs=2)


def test_filling_the_window_from_what_if_keeps_the_number_that_why_explains(laptop):
    explain(laptop)
    headline = laptop.space.why.headline
    held_out = headline.text()
    laptop.pane("what-if")
    of_a_new_run = headline.text()
    laptop.click(laptop.space.why.corner.fill)
    laptop.rest()
    assert headline.text() == of_a_new_run != held_out


def test_a_sentence_is_cut_only_at_its_end_and_leaves_no_stray_letters(qtbot):
    whole = "At the data's edge: no row has both Area below 11.8 and Ratio above 2.52"
    (label := Lines(1)).say(whole)
    shown = set()
    for width in range(40, 600, 7):
        label.resize(width, label.height())
        shown.add(label.shown_text().removesuffix("…").strip())
    words = whole.split()
    assert shown == {"", *(" ".join(words[:count]) for count in range(3, len(words) + 1))}
    assert "Ratio above 2.52" in label.toolTip()


@pytest.mark.parametrize("command", ["Find or filter", "Set-up"])
def test_what_needs_the_table_brings_it_back(laptop, command):
    laptop.click(laptop.space.panes.corner.fill)
    laptop.menu(command)
    assert "table" in on_show(laptop)


def test_the_verdict_is_slim_and_never_cut(laptop, monkeypatch):
    bar = laptop.space.verdict
    assert bar.height() < 3 * bar.fontMetrics().height()
    assert laptop.space.model.height() < 32
    monkeypatch.setattr(type(laptop.study), "full_verdict", "It predicts well enough. " * 40)
    laptop.document.set_options("Too small", model="textbook", sigma=0.01)
    laptop.rest()
    pause(20)
    label = bar.sentence
    needed = label.fontMetrics().boundingRect(label.rect(), Qt.TextFlag.TextWordWrap, label.text())
    assert bar.warning.isVisible() and needed.height() <= label.height()
    assert label.mapTo(bar, QPoint(0, label.height())).y() <= bar.height()


def test_why_shows_its_neighbours_key_and_sentence_without_scrolling(laptop):
    explain(laptop)
    pause(20)
    sheet, sentence = laptop.space.why.sheet, laptop.space.why.sentence
    assert sheet.key.isVisible() and sheet.key.width() <= sheet.columnWidth(0)
    assert not (sheet.horizontalScrollBar().isVisible() or sheet.verticalScrollBar().isVisible())
    laptop.click(laptop.space.why.corner.fill)
    laptop.rest()
    assert sentence.isVisible() and 0 <= sentence.y() - sheet.geometry().bottom() < 10


def test_the_keyboard_leaves_a_part_that_folds_and_an_entry_is_kept(laptop):
    laptop.click_cell(0, 0)
    laptop.type("7")
    QTest.keyClick(laptop.window, Key.Key_F7)
    assert laptop.project.table.columns[0].values[0] == 7
    assert laptop.space.panes.questions.hasFocus()
