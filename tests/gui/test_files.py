import errno
import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from engine.base import silent
from gui.dialogs.crash import CrashReporter
from gui.state import recovery
from tests.gui.driver import pause, texts, wait_until
from tests.support import contents, smooth

KILLED_WHILE_EDITING = """
import os, pathlib, sys
from PySide6.QtWidgets import QApplication
from gui.state import recovery
from gui.window import Window
from tests.gui.driver import User, wait_until
folder = pathlib.Path(sys.argv[1])
recovery.data_folder = lambda: folder
application = QApplication([])
user = User(Window(), folder)
user.window.files.open_example("animals")
user.click_cell(0, 1)
user.type("6\\n")
wait_until(lambda: list(folder.glob("*/*.ridgelab")))
os._exit(9)
"""


def test_saving_and_reopening(user):
    user.open(smooth(20))
    before = (contents(user.project), user.study.verdict)
    user.paths.append(path := user.folder / "p.ridgelab")
    user.menu("Save")
    user.menu("Close")
    (user.folder / "table.csv").unlink()
    user.window.files.open(path)
    assert ((contents(user.project), user.study.verdict), user.asked) == (before, [])


def test_closing_asks_and_a_failed_save_keeps_the_window_open(user):
    user.open(smooth(9))
    user.answers += ["Cancel", "Save", "OK"]
    user.paths.append(user.folder / "no such folder" / "p.ridgelab")
    assert not user.window.close()
    assert not user.window.close()
    assert user.asked[-1].startswith("Cannot write p.ridgelab")


@pytest.mark.slow_after_first_case
@pytest.mark.parametrize(
    ("item", "name"),
    [
        ("Save", "p.ridgelab"),
        ("Export the", "t.xlsx"),
        ("Export calc", "c.xlsx"),
        ("Report", "r.html"),
    ],
)
def test_a_failed_write_says_why_and_loses_nothing(user, monkeypatch, item, name):
    def no_space(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr("gui.report.choosing.ask_sections", lambda *_: [])
    monkeypatch.setattr(os, "fsync", no_space)
    user.open(smooth(9))
    before = contents(user.project)
    (path := user.folder / name).write_text("old")
    user.paths.append(path)
    user.menu(item)
    assert user.asked[-1].startswith(f"Cannot write {name}: the disk is full.")
    assert (path.read_text(), contents(user.project)) == ("old", before)
    assert user.document.is_modified and user.document.path is None


def test_a_file_that_cannot_be_read_leaves_the_work_alone(user):
    user.open(smooth(9))
    (path := user.folder / "bad.ridgelab").write_text("?")
    user.window.files.open(path)
    assert ("damaged" in user.asked[0], len(user.project.table)) == (True, 9)


def test_a_killed_window_s_edits_are_offered_back_but_not_a_living_one_s(user):
    user.open(smooth(9))
    wait_until(lambda: list(user.folder.glob("data/*/*.ridgelab")))
    assert recovery.orphans() == []
    (other := user.folder / "other").mkdir()
    killed = subprocess.run(
        [sys.executable, "-c", KILLED_WHILE_EDITING, other],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"XDG_CONFIG_HOME": str(other)},
    )
    assert killed.returncode == 9
    for file in (other / "recovery").iterdir():
        file.rename(user.folder / "data" / "recovery" / file.name)
    user.answers.append("Recover")
    user.window.files.offer_recovery()
    assert (
        len(user.asked),
        user.project.table.columns[1].values[0],
        user.document.is_modified,
    ) == (1, 6, True)


def test_import_options_preview_and_settle_an_ambiguity(user):
    (path := user.folder / "dates.csv").write_text("day,y\n02/03/2024,1\n05/01/2024,2\n")
    user.window.files.open(path)
    assert "ambiguous" in user.space.notice.text.text()

    def month_first(form):
        user.choose(form.pickers["day_first"], "Month")
        wait_until(lambda: form.preview.columnCount() and texts(form.preview, 0)[1] == "2024-02-03")

    user.in_dialog(lambda: user.click(user.space.notice.options), month_first)
    assert user.cells.cell(1, 0).text == "2024-05-01"
    assert user.project.source.notes == ("Read again: 2 cells changed.",)


@pytest.mark.slow
def test_appending_reloading_and_exporting(user):
    user.open(smooth(10))
    smooth(5, 1)[["y", "a", "b", "c"]].to_csv(more := user.folder / "more.csv", index=False)
    user.paths += [more, out := user.folder / "out.csv"]
    user.menu("Append rows")
    user.menu("Export")
    assert pd.read_csv(out)["Predicted y"].tolist() == pytest.approx(
        user.study.validation.predictions
    )

    user.menu("Reload")
    assert (len(user.study.data.samples), user.asked) == (15, [])


def test_an_unexpected_error_is_shown_and_logged(user):
    reporter = CrashReporter(user.window)
    reporter.report(ZeroDivisionError, ZeroDivisionError("<b>oops"), None)
    pause(10)
    assert reporter.dialog.isVisible()
    assert "<b>oops" in reporter.details.toPlainText()
    assert "ZeroDivisionError" in reporter.log_file.read_text()


def test_an_unreadable_recovery_file_is_reported_until_it_is_dealt_with(user):
    (folder := user.folder / "data" / "recovery").mkdir(parents=True)
    (folder / "lost.ridgelab").write_bytes(b"PK half a file")
    (folder / "lost.home").write_text(str(user.folder / "runs.ridgelab"))
    user.answers += ["Later", "Keep it"]
    for _ in range(3):
        user.window.files.offer_recovery()
    assert len(user.asked) == 2
    assert "runs.ridgelab, which cannot be recovered" in user.asked[0]
    assert [path.read_bytes() for path in folder.iterdir()] == [b"PK half a file"]


def test_an_export_onto_the_source_asks_first(user):
    user.open(smooth(9))
    before = (source := user.folder / "table.csv").read_bytes()
    user.paths += [source, other := user.folder / "other.csv", source, source]
    user.answers += ["Choose another name…", "Cancel", "Replace"]
    user.menu("Export")
    user.menu("Export")
    assert (source.read_bytes(), len(pd.read_csv(other))) == (before, 9)
    user.menu("Export")
    assert source.read_bytes() == other.read_bytes()


def test_a_tall_start_screen_does_not_push_the_window_off_a_small_screen(user):
    for opener in user.window.start.examples.values():
        opener.setMinimumHeight(100)
    user.rest()
    assert user.window.minimumSizeHint().height() < 690  # 768, less a title and a task bar


def test_a_fit_that_ends_as_a_large_project_opens_leaves_its_saved_tuning_alone(user, monkeypatch):
    user.open(smooth(12))
    user.paths.append(path := user.folder / "p.ridgelab")
    user.menu("Save")
    saved, found = [tuning.fingerprint for tuning in user.session.tunings], []
    user.open(smooth(14))

    def edit_and_leave():
        user.document.set_options("Refit", seed=1)
        return True

    def open_slowly(_title, job):
        user.rest()
        return job(silent)

    monkeypatch.setattr(user.window.files, "may_leave", edit_and_leave)
    monkeypatch.setattr("gui.state.document.SLOW_FROM_CELLS", 1)
    monkeypatch.setattr("gui.state.document.wait_for", open_slowly)
    user.document.opened.connect(lambda: found.extend(user.session.tunings))
    user.window.files.open(path)
    assert [tuning.fingerprint for tuning in found] == saved != []
