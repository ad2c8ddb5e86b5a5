"""The table, the pane and Why fold or fill the window, and the verdict takes what it needs."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from gui.arrangement import Area
from gui.window import Window
from tests.gui.driver import User, pause
from tests.support import smooth

Key, SHIFT = Qt.Key, Qt.KeyboardModifier.ShiftModifier


@pytest.fixture
def laptop(user):
    user.window.resize(1366, 705)
    user.open(smooth(14))
    user.click(user.space.set_up.confirm)
    user.rest()
    return user


def on_show(user):
    pause(5)
    parts = {"table": user.view, "pane": user.space.panes, "why": user.space.why.sheet}
    return {name for name, part in parts.items() if part.isVisible()}


def explain(user, line=3):
    user.click_cell(line, 0)
    user.rest()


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


def test_a_folded_pane_waits_until_it_is_asked_for(laptop):
    pane = laptop.pane("columns")
    laptop.click(laptop.space.panes.corner.fold)
    laptop.document.set_options("Seed", seed=1)
    laptop.rest()
    assert pane.result is None
    laptop.menu("Why?")
    laptop.rest()
    assert pane.isVisible() and pane.result is not None


def test_on_a_laptop_the_profiler_gets_the_room_unless_why_was_asked_for(laptop):
    explain(laptop)
    assert laptop.pane("what-if").height() > 420 and "why" not in on_show(laptop)
    laptop.click(laptop.space.why.corner.fold)
    laptop.pane("errors")
    assert "why" in on_show(laptop)


def test_why_does_not_open_by_shrinking_the_plot_under_the_pointer(laptop):
    laptop.selection.select([])
    pane = laptop.pane("fit")
    assert laptop.space.why.height() < 40  # it is empty
    size = pane.size()
    pane.setAttribute(Qt.WidgetAttribute.WA_UnderMouse)
    laptop.selection.select([2])
    laptop.rest()
    assert pane.size() == size and laptop.space.why.headline.text() != "Why?"
    pane.setAttribute(Qt.WidgetAttribute.WA_UnderMouse, False)
    explain(laptop)
    assert "why" in on_show(laptop)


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
