"""The history in the window, and the marks on edited and out-of-spec cells."""

from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLineEdit, QMenu

from engine.edits.columns import add_formula
from engine.edits.measurements import trust_rows
from engine.edits.rows import exclude_rows
from engine.planning.goals import Goal
from engine.project.history.lines import HEADINGS, History
from engine.storage.project_file import load_project
from gui.dialogs.history import HistoryDialog
from gui.report.topics import data
from tests.gui.driver import texts, wait_until
from tests.support import smooth

Role = Qt.ItemDataRole
FRAME = smooth(24)


@pytest.fixture
def opened(user):
    user.open(FRAME, folds=10)  # the default, which leaves no line in the history
    return user


def enter(user, line, column, text):
    user.click_cell(line, column)
    user.type(f"{text}\n")


def labels(user, since):
    return [entry.label for entry in user.project.journal[since:]]


def spoken(user, line, column):
    return user.cells.index(line, column).data(Role.AccessibleTextRole)


def in_history(monkeypatch, opener, look):
    monkeypatch.setattr(HistoryDialog, "exec", lambda dialog: (dialog.show(), look(dialog)))
    opener()


def column_of(dialog, heading):
    return texts(dialog.view, HEADINGS.index(heading))


@pytest.mark.slow
def test_undo_and_redo_are_entries_and_move_the_mark(opened):
    start, history = len(opened.project.journal), opened.document.history
    enter(opened, 2, 3, "9")
    assert spoken(opened, 2, 3).endswith("9, edited")
    assert f"The source said {FRAME.y[2]}." in opened.cells.index(2, 3).data(Role.ToolTipRole)
    history.undo()
    assert not opened.cells.cell(2, 3).is_edited
    history.redo()
    assert opened.cells.cell(2, 3).is_edited
    assert labels(opened, start) == ["Edit cell", "Undo: Edit cell", "Redo: Edit cell"]
    opened.open(FRAME)
    assert not opened.cells.cell(2, 3).is_edited


def test_a_drag_is_one_entry_unless_it_was_saved_meanwhile(opened):
    document, start = opened.document, len(opened.project.journal)
    gesture = document.new_gesture()
    for factor in (2.0, 3.0, 4.0):
        document.set_options("Drag", gesture, sigma_factor=factor)
    document.history.setClean()
    for factor in (5.0, 6.0):
        document.set_options("Drag", gesture, sigma_factor=factor)
    document.history.undo()
    assert opened.project.options.sigma_factor == 4
    lines = [line.item for line in History(opened.project).lines() if line.number > start]
    assert [(item.old, item.new) for item in lines] == [("1", "4"), ("4", "6"), ("6", "4")]


@pytest.mark.slow
def test_the_recovery_file_keeps_the_history(opened):
    enter(opened, 2, 3, "9")
    folder = opened.folder / "data" / "recovery"

    def kept():
        return [load_project(path)[0].journal[-1].label for path in folder.glob("*.ridgelab")]

    wait_until(lambda: kept() == ["Edit cell"], 30)
    assert kept() == ["Edit cell"]


@pytest.mark.slow
def test_the_dialog_filters_and_takes_a_reason(opened, monkeypatch):
    enter(opened, 2, 3, "9")
    enter(opened, 2, 0, "0.5")
    enter(opened, 4, 3, "8")
    seen = []

    def look(dialog):
        seen.append(column_of(dialog, "New")[:3])
        dialog.row.setValue(3)
        seen.append(column_of(dialog, "New"))
        opened.choose(dialog.column, "y")
        opened.enter(dialog.reason, "misread")
        seen.append(column_of(dialog, "Reason"))
        assert dialog.isVisible()
        opened.click(dialog.everything)
        seen.append(column_of(dialog, "Action")[0])
        dialog.close()

    in_history(monkeypatch, lambda: opened.menu("History…"), look)
    assert seen == [["8", "0.5", "9"], ["0.5", "9"], ["misread"], "Give a reason"]
    assert "Reason: misread" in opened.cells.cell(2, 3).hint


@pytest.mark.slow_after_first_case
@pytest.mark.parametrize(
    ("item", "expected"), [("cell", ["9"]), ("row", ["0.5", "9"]), ("column", ["8", "9"])]
)
def test_context_menus_open_the_history_of_what_was_clicked(opened, monkeypatch, item, expected):
    for line, column, text in ((2, 3, "9"), (2, 0, "0.5"), (4, 3, "8")):
        enter(opened, line, column, text)
    view, seen = opened.view, []
    asker = {"cell": view, "row": view.verticalHeader(), "column": view.header}[item]
    asker.customContextMenuRequested.emit(view.visualRect(opened.cells.index(2, 3)).center())
    menu = QApplication.activePopupWidget()
    in_history(
        monkeypatch,
        lambda: opened.menu(f"History of this {item}", menu),
        lambda dialog: (seen.extend(column_of(dialog, "New")), dialog.close()),
    )
    menu.close()
    assert [text for text in seen if text[0].isdigit()] == expected


@pytest.mark.slow
def test_the_report_lists_every_edit_exclusion_and_trusted_row_with_its_reason(opened):
    document = opened.document
    opened.click_cell(0, 2)
    opened.paste("\n".join(str(row / 100) for row in range(24)))
    document.edit("Exclude", lambda project: exclude_rows(project, frozenset([5])))
    opened.in_dialog(
        lambda: opened.menu("Reason for the last change"),
        lambda dialog: dialog.findChild(QLineEdit).setText("vial cracked"),
    )
    document.edit("Trust", lambda project: trust_rows(project, frozenset([7])))
    enter(opened, 9, 3, "5.4321")
    document.decide("Set aside", sealed=frozenset([9]))
    tables = {section.title: section.table[1:] for section in data.described([opened.study])}
    decided = [(row[0], row[1], row[-1]) for row in tables["Excluded and trusted rows"]]
    assert decided == [("6", "Excluded", "vial cracked"), ("8", "Trusted in y", "")]
    edits = tables["Edits by hand"]
    assert [row[5] for row in edits[:24]] == [f"{value:g}" for value in FRAME.c]
    assert edits[24][3:7] == ["10", "y", "(set aside)", "(set aside)"]
    assert not opened.cells.cell(9, 3).is_edited


@pytest.mark.slow_after_first_case
@pytest.mark.parametrize(
    ("limits", "expected"),
    [
        ({"high": 5.0}, ["", "above", "", "", "unknown", "above", "unknown", ""]),
        ({"low": 2.0}, ["", "", "below", "below", "unknown", "", "", ""]),
        ({}, [""] * 8),
    ],
)
def test_results_out_of_spec_are_marked(user, limits, expected):
    frame = FRAME.astype({"y": object})
    frame.loc[:8, "y"] = ["5", "5.1", "1", "<2", "<9", ">5", ">3", "failed", "99"]
    user.open(frame)
    user.document.put("Aim", replace(user.project, sealed=frozenset([8])))
    user.document.respond("Aim", goal=Goal("max", **limits))
    assert [user.cells.cell(line, 3).spec for line in range(9)] == [*expected, ""]
    assert not any(user.cells.cell(line, 0).spec for line in range(9))
    if "high" in limits:
        assert spoken(user, 1, 3).endswith("5.1, above spec")
        assert "above the upper limit, 5." in user.cells.cell(1, 3).hint


def test_deleting_a_column_that_a_formula_needs_asks_first(opened):
    opened.document.edit("Add", lambda project: add_formula(project, "Twice", "2 * a"))
    for answer, first in (("Cancel", "a"), ("Delete", "b")):
        opened.answers.append(answer)
        opened.space.table.commands.add_column_actions(menu := QMenu(), [0])
        opened.menu("Delete 1 column", menu)
        assert "Twice" in opened.asked.pop()
        assert opened.project.table.columns[0].name == first


def test_words_and_remarks_are_explained_and_dropping_a_remark_is_an_edit(user):
    frame = FRAME.astype({"y": object})
    frame.loc[:2, "y"] = ["5.5 (crude)", "sample lost", "failed"]
    user.open(frame)
    remarked, lost, failed = (user.cells.cell(line, 3).hint for line in range(3))
    assert remarked == "“5.5 (crude)” is read as 5.5"
    assert "not held against" in lost and "avoid its setting" in failed
    listed = {row[0] for row in list(data.described([user.study]))[2].table}
    assert {"Failed", "No result", "Read without its remark"} <= listed
    assert user.cells.index(0, 3).data(Role.EditRole) == "5.5 (crude)"
    enter(user, 0, 3, "5.5")
    assert "The source said 5.5 (crude)." in user.cells.cell(0, 3).hint


def test_grades_out_of_spec_are_marked(user):
    user.open(FRAME.assign(y=["poor", "fair", "good"] * 8))
    user.document.respond("Aim", goal=Goal(low_grade="fair"))
    assert [user.cells.cell(line, 3).spec for line in range(3)] == ["below", "", ""]
    assert "below the lower limit, “fair”" in user.cells.cell(0, 3).hint
