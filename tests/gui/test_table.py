import pytest
from PySide6.QtCore import QLocale, QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit, QMenu

from gui.dialogs.columns import edit_formula
from tests.gui.driver import texts, wait_until
from tests.support import smooth

CONTROL = Qt.KeyboardModifier.ControlModifier


def column(user, index):
    return [user.cells.cell(line, index).text for line in range(user.cells.rowCount() - 1)]


@pytest.fixture
def small(user):
    user.paste("x\tname\n3.5\tp\n1.5\t=1+2\n2.5\tq\n")
    return user


def test_tab_and_enter_move_on_and_each_edit_undoes(small):
    small.click_cell(0, 0)
    small.type("7\n8\tr\n")
    assert (column(small, 0), column(small, 1)) == (["7", "8", "2.5"], ["p", "r", "q"])
    assert small.document.history.undoText() == "Edit cell"
    for _ in range(3):
        QTest.keyClick(small.view, Qt.Key.Key_Z, CONTROL)
    assert column(small, 0) == ["3.5", "1.5", "2.5"]


def test_rows_are_typed_as_in_a_spreadsheet(small):
    small.click_cell(3, 0)
    small.type("4\ts\n5\tt\n6")
    QTest.keyClick(small.window.focusWidget(), Qt.Key.Key_Right)
    small.type("u\n")
    assert (column(small, 0)[3:], column(small, 1)[3:]) == (["4", "5", "6"], ["s", "t", "u"])


def test_no_two_commands_share_a_key(small):
    actions = {action for menu in small.window.findChildren(QMenu) for action in menu.actions()}
    keys = [key.toString() for action in actions for key in action.shortcuts()]
    assert len(keys) == len(set(keys)) > 25


def test_a_block_goes_through_the_clipboard_as_text(small):
    small.menu("Select all")
    small.menu("Copy")
    assert QApplication.clipboard().text() == "3.5\tp\n1.5\t'=1+2\n2.5\tq\n"
    small.click_cell(3, 0)
    small.paste(QApplication.clipboard().text())
    assert column(small, 1) == ["p", "=1+2", "q"] * 2


def test_edits_follow_the_rows_on_screen_after_a_sort(small):
    small.view.header.customContextMenuRequested.emit(QPoint(10, 5))
    small.menu("Sort ascending", menu := QApplication.activePopupWidget())
    menu.close()
    small.click_cell(1, 0)
    small.menu("Fill down")
    small.click_cell(0, 0)
    small.menu("Delete rows")
    assert small.project.table.columns[0].values.tolist() == [3.5, 1.5]
    small.click_cell(0, 1)
    small.menu("Insert rows")
    small.menu("Clear cells")
    assert column(small, 1) == ["", "q", "p"]


def test_filtering_and_finding(small):
    small.enter(small.space.table.search, "q")
    assert (small.view.currentIndex().row(), small.view.currentIndex().column()) == (2, 1)
    small.enter(small.space.table.search, "x > 2")
    wait_until(lambda: column(small, 0) == ["3.5", "2.5"])


def test_a_role_changes_from_the_header(user):
    user.open(smooth(20))
    header = user.view.header
    user.click(
        header.viewport(), QPoint(header.sectionViewportPosition(2) + 20, header.height() - 8)
    )
    user.menu("Ignored", menu := QApplication.activePopupWidget())
    menu.close()
    assert [field.name for field in user.study.data.features] == ["a", "b"]


@pytest.mark.slow
def test_rows_lassoed_in_a_plot_are_excluded_and_restored(user):
    user.open(frame := smooth(30))
    plot = user.space.panes.current.parity
    user.drag(
        plot.viewport(),
        *(user.pixel(plot, x, y) for x, y in ((5.5, 4), (5.5, 7.2), (7.2, 7.2), (7.2, 4))),
    )
    user.menu("Exclude rows")
    assert user.study.data.row_ids.tolist() == frame.index[frame.y < 5.5].tolist()
    user.menu("Restore rows")
    assert len(user.study.data.samples) == 30


def test_the_neighbours_button_lists_the_rows_behind_the_prediction(user):
    user.open(smooth(40))
    user.open_why()
    user.click(user.space.table.gather)
    assert [str(user.cells.place(line) + 1) for line in (1, 2)] == texts(user.space.why.sheet, 0)[
        1:3
    ]


def test_a_bad_formula_keeps_its_dialog_open_and_a_good_one_computes(small):
    def add(text):
        return small.in_dialog(
            lambda: edit_formula(small.window, small.document),
            lambda form: form.findChildren(QLineEdit)[0].setText(text),
        )

    assert "needs a number column" in add("mass * 2")
    assert (add("x * 2"), column(small, 2)) == ("", ["7", "3", "5"])


@pytest.mark.parametrize("language", ["de_DE", "tr_TR"])
def test_numbers_are_shown_and_typed_with_a_decimal_comma(small, language):
    QLocale.setDefault(QLocale(language))
    try:
        small.click_cell(0, 0)
        small.type("1,234\n")
        assert (small.project.table.columns[0].values[0], column(small, 0)[1]) == (1.234, "1,5")
    finally:
        QLocale.setDefault(QLocale.c())


@pytest.mark.slow
def test_a_slipped_decimal_is_led_to_and_mended(user):
    frame = smooth(25)
    slipped = frame.assign(y=frame.y.mask(frame.index == 17, 1000 * frame.y))
    user.click(user.window.start.new)
    user.paste(slipped.to_csv(sep="\t", decimal=",", index=False))
    user.choose(user.window.menus.target, "y")
    user.rest()
    user.click(user.space.verdict.evidence)
    assert user.view.currentIndex() == user.cells.index(17, 3)
    user.type(f"{frame.y[17]}\n")
    assert user.study.validation.error.value < 0.3


def test_another_table_opens_at_its_first_cell(user):
    wide = smooth(80).assign(**{f"note {n}": n for n in range(12)})
    user.open(wide)
    user.view.go_to(70, 12)
    user.document.history.setClean()
    user.open(wide.iloc[::-1], None)
    assert user.view.currentIndex().row() <= 0  # Qt scrolls to it when the window is activated
    assert (user.view.horizontalScrollBar().value(), user.view.rowAt(0)) == (0, 0)
