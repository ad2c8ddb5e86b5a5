"""A command hits the rows that are on screen and highlighted, and no others."""

import random

import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from engine.edits.rows import sort_rows
from gui.table.cells import row_tint
from tests.gui.driver import LEFT, wait_until

SIZES = [5, 2, 8, 1, 9, 4, 7, 3]


@pytest.fixture
def sheet(user):
    user.open(pd.DataFrame({"size": SIZES, "name": list("abcdefgh")}), target=None)
    return user


def shown(user):
    return "".join(user.cells.cell(line, 1).text for line in range(user.cells.rowCount()))


def kept(user):
    return "".join(user.project.table.columns[1].values)


def narrow(user, least):
    user.enter(user.space.table.search, f"size > {least}", end="")
    wanted = (user.project.table.columns[0].values > least).sum()
    wait_until(lambda: len(user.cells.places) == wanted)


def sort(user, descending=False):
    user.document.edit("Sort", lambda project: sort_rows(project, 0, descending))


def add_cell(user, line, column):
    point = user.view.visualRect(user.cells.index(line, column)).center()
    QTest.mouseClick(user.view.viewport(), LEFT, Qt.KeyboardModifier.ControlModifier, point)


def test_a_row_that_was_filtered_away_is_not_deleted(sheet):
    sheet.click_cell(1, 0)
    narrow(sheet, 6)
    sheet.menu("Delete rows")
    assert (kept(sheet), sheet.selection.row_ids) == ("abcdefgh", frozenset())
    sheet.menu("Select all")
    sheet.menu("Delete rows")
    assert kept(sheet) == "abdfh"


def test_select_all_keeps_to_its_rows_when_the_filter_is_widened(sheet):
    narrow(sheet, 6)
    sheet.menu("Select all")
    narrow(sheet, 0)
    sheet.menu("Exclude rows")
    assert sheet.project.excluded == {2, 4, 6}


def test_the_highlight_and_the_cursor_follow_their_row_through_a_sort(sheet):
    sheet.click_cell(0, 1)
    sort(sheet)
    assert (shown(sheet), sheet.view.block()) == ("dbhfagce", ([4], [1]))
    sheet.type("z\n")
    assert kept(sheet) == "zbcdefgh"


def test_an_entry_under_way_never_lands_in_another_row(sheet):
    sheet.click_cell(0, 1)
    sheet.type("y")
    sheet.space.table._show_only(frozenset({0}))
    assert kept(sheet) == "ybcdefgh"
    sheet.click_cell(0, 1)
    sheet.type("z")
    sort(sheet)
    sheet.click_cell(3, 0)
    assert kept(sheet)[2:] == "cdefgh"


def test_rows_picked_in_a_plot_are_all_shown(sheet):
    narrow(sheet, 6)
    sheet.selection.select([2, 3])
    assert (shown(sheet), sheet.view.block()[0]) == ("abcdefgh", [2, 3])


def test_scattered_cells_are_cleared_without_those_between(sheet):
    sheet.click_cell(0, 0)
    add_cell(sheet, 2, 1)
    sheet.menu("Clear cells")
    sizes, names = sheet.project.table.columns
    assert (sizes.missing.nonzero()[0].tolist(), names.missing.nonzero()[0].tolist()) == ([0], [2])


def test_case_tells_levels_apart_in_the_filter(user):
    user.open(pd.DataFrame({"y": range(9), "genes": ["AA", "Aa", "aa"] * 3}), target=None)
    user.enter(user.space.table.search, "genes = Aa", end="")
    wait_until(lambda: len(user.cells.places) < 9)
    assert shown(user) == "Aa" * 3


def test_after_any_clicks_sorts_and_filters_a_command_hits_what_is_highlighted(sheet):
    choose, model = random.Random(0), sheet.cells
    steps = [
        lambda: sheet.click_cell(choose.randrange(len(model.places)), choose.randrange(2)),
        lambda: add_cell(sheet, choose.randrange(len(model.places)), choose.randrange(2)),
        lambda: sheet.selection.select(choose.sample(range(8), 2)),
        lambda: sheet.menu("Select all"),
        lambda: sort(sheet, choose.random() < 0.5),
        lambda: sheet.space.table._show_only(frozenset(choose.sample(range(8), 3))),
    ]
    for _ in range(150):
        choose.choice(steps)()
        marked = {index.row() for index in sheet.view.selectionModel().selectedIndexes()}
        lit = [line for line in range(len(model.places)) if line in marked or row_tint(model, line)]
        sheet.menu("Exclude rows")
        assert sheet.project.excluded == set(map(model.row_id, lit))
        sheet.menu("Restore all")
