"""A project that was saved from elsewhere is never overwritten unasked."""

import os

import pytest
from PySide6.QtWidgets import QWidget

from engine import cli
from engine.edits.cells import set_cells
from engine.storage.project_file import load_project, save_project
from gui.files import SAVE_A_COPY
from gui.state import recovery
from tests.gui.driver import pause, wait_until
from tests.support import smooth


@pytest.fixture
def saved(user):
    user.open(smooth(9))
    user.paths.append(user.folder / "p.ridgelab")
    user.menu("Save")
    return user


def add_a_row_elsewhere(user):
    project, _ = load_project(user.document.path)
    save_project(user.document.path, set_cells(project, [len(project.table)], {0: ["0.5"]}))


def edit(user):
    user.click_cell(0, 0)
    user.type("7\n")


def come_back(user):
    (other := QWidget()).show()
    other.activateWindow()
    wait_until(lambda: not user.window.isActiveWindow())
    user.window.activateWindow()
    wait_until(user.window.isActiveWindow)
    pause(5)
    other.close()


def rows_and_first_cell(path):
    table = load_project(path)[0].table
    return len(table), table.columns[0].values[0]


def test_saving_over_another_s_rows_asks_and_can_keep_both(saved):
    home, first = saved.document.path, smooth(9).a[0]
    edit(saved)
    add_a_row_elsewhere(saved)
    saved.answers += ["Cancel", SAVE_A_COPY]
    saved.paths.append(copy := saved.folder / "copy.ridgelab")
    assert [saved.window.files.save(), saved.window.files.save()] == [False, True]
    assert "It has 10 rows, and this window 9." in saved.asked[0]
    assert [rows_and_first_cell(path) for path in (home, copy)] == [(10, first), (9, 7)]


def test_a_look_recorded_by_the_command_line_survives_a_save(saved):
    home = saved.document.path
    smooth(6, 1).to_csv(new := saved.folder / "new.csv", index=False)
    assert cli.main(["test", str(home), str(new), "--limit", "1"], None) == 0
    edit(saved)
    saved.answers.append("Replace it")
    saved.menu("Save")
    assert (rows_and_first_cell(home), len(load_project(home)[0].looks)) == ((9, 7), 1)


def test_coming_back_to_the_window_offers_the_new_version_once(saved):
    add_a_row_elsewhere(saved)
    saved.answers += ["Keep working here", "Open it, and discard mine"]
    come_back(saved)
    come_back(saved)
    assert (len(saved.asked), len(saved.project.table), saved.document.is_modified) == (1, 9, True)
    add_a_row_elsewhere(saved)
    come_back(saved)
    assert (len(saved.project.table), saved.document.is_modified) == (11, False)


def test_its_own_saves_and_a_mere_touch_raise_no_question(saved):
    for _ in range(2):
        os.utime(saved.document.path, (0, 0))
        come_back(saved)
        saved.menu("Save")
    saved.window.files.open(saved.document.path)
    saved.menu("Save")
    assert saved.asked == []


@pytest.mark.parametrize("is_changed", [False, True])
def test_recovered_work_knows_whether_its_file_has_changed_since(saved, is_changed):
    copy = recovery.Copy(saved.folder / "data" / "recovery" / "dead.ridgelab")
    copy.file.parent.mkdir(parents=True, exist_ok=True)
    copy.write(saved.project, (), saved.document.path, saved.document.digest)
    if is_changed:
        add_a_row_elsewhere(saved)
    saved.menu("Close")
    saved.answers.append("Recover")
    saved.window.files.offer_recovery()
    assert saved.window.files.save() != is_changed
