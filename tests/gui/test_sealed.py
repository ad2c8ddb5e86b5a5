"""Nothing in the window shows the result of a row that is set aside."""

import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from engine.edits.columns import add_formula, set_formula
from engine.edits.rows import seal_rows, sort_rows
from engine.table import search
from tests.gui.driver import wait_until
from tests.support import smooth

ROW, Y, COPY, COMPUTED = 4, 3, 4, 5


@pytest.fixture
def sealed(user):
    frame = smooth(14)
    frame.loc[ROW, "y"] = 3.77777
    user.open(frame.assign(again=10 * frame.y))
    user.document.edit("Compute", lambda project: add_formula(project, "more", "max(y, 3.7)"))
    user.document.edit("Seal", lambda project: seal_rows(project, frozenset([ROW])))
    user.rest()
    return user


@pytest.mark.slow
def test_no_cell_editor_tooltip_or_copy_holds_it(sealed):
    model = sealed.cells
    seen = [model.data(model.index(ROW, c), role) for c in range(6) for role in Qt.ItemDataRole]
    sealed.click_cell(ROW, Y)
    QTest.keyClick(sealed.view, Qt.Key.Key_F2)
    seen.append(sealed.window.focusWidget().text())
    sealed.type("\n")
    sealed.menu("Select all")
    sealed.menu("Copy")
    seen.append(copied := QApplication.clipboard().text())
    assert "777" not in str(seen)
    assert [line.count("\t\t\t") for line in copied.splitlines()][3:6] == [0, 1, 0]
    assert [model.cell(ROW, c).text for c in (Y, COPY, COMPUTED)] == ["set aside"] * 3


@pytest.mark.slow
def test_finding_filtering_and_sorting_do_not_go_by_it(sealed):
    assert search.passing(sealed.project.table, "y < 3.8")[ROW]
    sealed.click_cell(0, 0)
    sealed.enter(sealed.space.table.search, "3.77777")
    assert sealed.view.currentIndex().row() == 0
    wait_until(lambda: not len(sealed.cells.places))
    for column in (Y, COPY, COMPUTED):
        assert {sort_rows(sealed.project, column, down).order[-1] for down in (0, 1)} == {ROW}


@pytest.mark.slow
def test_it_can_be_neither_filled_down_nor_overwritten_nor_frozen(sealed):
    before = sealed.project
    sealed.click_cell(ROW + 1, Y)
    sealed.menu("Fill down")
    sealed.click_cell(ROW, Y)
    sealed.menu("Cut")
    sealed.type("1\n")
    sealed.document.edit("Freeze", lambda project: set_formula(project, COMPUTED, ""))
    assert sealed.project == before
    assert "Row 5 is set aside" in sealed.space.notice.text.text()


@pytest.mark.slow
def test_an_export_leaves_it_out_until_the_row_is_restored(sealed):
    sealed.paths += [out := sealed.folder / "out.csv"] * 2
    sealed.menu("Export the table")
    row = pd.read_csv(out).iloc[ROW]
    assert (row[["y", "again", "more"]].isna().all(), row["Prediction"]) == (True, "set aside")
    sealed.click_cell(ROW, 0)
    sealed.menu("Restore rows")
    sealed.menu("Export the table")
    assert pd.read_csv(out).y[ROW] == 3.77777


@pytest.mark.slow
def test_clearing_the_target_does_not_show_it(sealed):
    sealed.choose(sealed.window.menus.target, "Nothing")
    assert [sealed.cells.cell(ROW, c).text for c in (Y, COMPUTED)] == ["set aside"] * 2
    sealed.paths.append(out := sealed.folder / "out.csv")
    sealed.menu("Export the table")
    assert "3.77777" not in out.read_text("utf-8")
