import errno
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from engine.base import InputError
from engine.storage import files

KILLED_WHILE_SAVING = """
import os, pathlib, sys
from engine.storage.files import replacing
with replacing(pathlib.Path(sys.argv[1])) as draft:
    draft.write_text("half")
    os._exit(9)
"""


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def write(path, text):
    with files.replacing(path) as draft:
        draft.write_text(text)


def test_a_killed_save_keeps_the_old_file_and_the_next_one_clears_up(tmp_path):
    (path := tmp_path / "p.ridgelab").write_text("old")
    (tmp_path / "download.part").write_text("another program's")
    command = [sys.executable, "-c", KILLED_WHILE_SAVING, path]
    assert subprocess.run(command, cwd=Path(__file__).parents[3]).returncode == 9
    assert (path.read_text(), len(names(tmp_path))) == ("old", 3)
    write(tmp_path / "other.csv", "new")
    assert names(tmp_path) == ["download.part", "other.csv", "p.ridgelab"]


def test_a_save_under_way_is_left_alone(tmp_path):
    with files.replacing(tmp_path / "slow") as draft:
        draft.write_text("whole")
        write(tmp_path / "quick", "new")
    assert (tmp_path / "slow").read_text() == "whole"


def test_another_computer_s_draft_goes_only_when_it_is_old(tmp_path):
    (draft := tmp_path / ".ridgelab-00000000-999999999-0000000a.part").touch()
    files.remove_abandoned_drafts(tmp_path)
    assert draft.exists()
    os.utime(draft, (time.time() - 2 * files.ABANDONED_SECONDS,) * 2)
    files.remove_abandoned_drafts(tmp_path)
    assert not draft.exists()


def lock_for(monkeypatch, refusals):
    """As Windows does while a scanner has the file open. Returns the pauses that were taken."""
    left, pauses, replace = iter(range(refusals)), [], Path.replace

    def locked(draft, target):
        if next(left, None) is not None:
            raise PermissionError(errno.EACCES, "Access is denied", str(draft))
        return replace(draft, target)

    monkeypatch.setattr(Path, "replace", locked)
    monkeypatch.setattr(files.time, "sleep", pauses.append)
    return pauses


def test_a_save_outlasts_a_brief_lock(tmp_path, monkeypatch):
    (path := tmp_path / "p.ridgelab").write_text("old")
    pauses = lock_for(monkeypatch, 3)
    write(path, "new")
    assert (path.read_text(), len(pauses), names(tmp_path)) == ("new", 3, ["p.ridgelab"])


def test_a_lock_that_stays_is_reported_soon_and_harms_nothing(tmp_path, monkeypatch):
    (path := tmp_path / "p.ridgelab").write_text("old")
    pauses = lock_for(monkeypatch, 1000)
    with pytest.raises(InputError, match=r"Cannot write p\.ridgelab"):
        write(path, "new")
    assert (path.read_text(), names(tmp_path)) == ("old", ["p.ridgelab"])
    assert 1 < sum(pauses) < 5
