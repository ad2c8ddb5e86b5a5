import csv
import errno
import os
import subprocess
import sys
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from engine import InputError
from engine.base import silent
from engine.numerics.auto import committee
from engine.storage.export import write_table
from engine.storage.project_file import load_project, save_project
from engine.study.results import with_predictions
from engine.study.study_cache import StudyCache
from engine.table.computed import formula_text
from tests.support import contents, project_of, smooth, study_of

ROOT = Path(__file__).parents[3]
VERSION_1 = ROOT / "tests" / "fixtures" / "version-1.ridgelab"


@pytest.fixture
def saved(tmp_path):
    save_project(path := tmp_path / "p.ridgelab", project_of(smooth(10)))
    return path


@pytest.mark.parametrize("options", [{}, {"model": "textbook", "sigma_factor": 2.0}])
def test_reopening_gives_identical_predictions_with_no_search(tmp_path, monkeypatch, options):
    study = study_of(smooth(30), **options)
    save_project(tmp_path / "p.ridgelab", study.project, study.tunings)
    monkeypatch.delattr(committee, "tune")
    project, tunings = load_project(tmp_path / "p.ridgelab")
    again, new = StudyCache(tunings).study(project), smooth(5, 1).to_numpy()[:, :3]
    np.testing.assert_array_equal(again.model.predict(new), study.model.predict(new))
    assert again.verdict == study.verdict


def test_a_version_1_file_opens_whole():
    project, tunings = load_project(VERSION_1)
    study = StudyCache(tunings).study(project)
    assert [c.kind for c in project.table.columns] == [
        "number",
        "number",
        "category",
        "date",
        "number",
        "number",
    ]
    assert (project.excluded, project.sealed, len(project.looks), project.response.threshold) == (
        {1},
        {2, 3},
        1,
        5.5,
    )
    assert (
        project.table.columns[1].text(4),
        formula_text(project.table, project.table.columns[-1]),
    ) == (
        "<0.01",
        "a * a",
    )
    # That cell used to count as the column's mean, and so the answer was 6.0731.
    assert study.answers.value == pytest.approx([6.0731], abs=0.05)


def test_a_full_disk_leaves_the_old_file_whole(saved, monkeypatch):
    def full(_descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = saved.read_bytes()
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="the disk is full"):
        save_project(saved, project_of(smooth(12)))
    assert (saved.read_bytes(), list(saved.parent.iterdir())) == (before, [saved])


@pytest.mark.slow
def test_a_process_killed_while_saving_leaves_the_old_file_whole(saved):
    script = (
        "import os, sys, pathlib, numpy; from tests.support import *; from "
        "engine.storage.project_file import save_project;"
        "numpy.lib.format.write_array_header_1_0 = lambda *_: os._exit(9);"
        "save_project(pathlib.Path(sys.argv[1]), project_of(smooth(50)))"
    )
    assert subprocess.run([sys.executable, "-c", script, saved], cwd=ROOT).returncode == 9
    assert contents(load_project(saved)[0]) == contents(project_of(smooth(10)))


def rewritten(path, change):
    with zipfile.ZipFile(VERSION_1) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)))
    return path


def test_a_newer_file_is_refused(tmp_path):
    path = rewritten(
        tmp_path / "new.ridgelab", lambda _, data: data.replace(b'"format":1', b'"format":4')
    )
    with pytest.raises(InputError, match="newer ridgelab"):
        load_project(path)


@given(
    part=st.sampled_from(["project.json", "numbers.npy", "archive"]),
    place=st.floats(0, 1),
    junk=st.sampled_from([b"", b"0", b"-", b"9", b"null", b"e9", b'"', b"\xff"]),
)
def test_a_damaged_file_gives_a_study_or_a_refusal(tmp_path_factory, part, place, junk):
    def damage(name, data):
        at = int(place * (len(data) - 1))
        return data[:at] + junk + data[at + 1 :] if name == part else data

    path = rewritten(tmp_path_factory.mktemp("damage") / "p.ridgelab", damage)
    path.write_bytes(damage("archive", path.read_bytes()))
    with suppress(InputError):
        project, tunings = load_project(path)
        assert np.isfinite(StudyCache(tunings).study(project).validation.error.value)


def test_exports_hold_predictions_and_keep_formulas_as_text(tmp_path):
    frame = smooth(12).assign(
        name=[f"=1+{n}" for n in range(12)], y=lambda f: f.y.mask(f.index == 11)
    )
    study = study_of(frame)
    for name in ("out.csv", "out.xlsx"):
        write_table(tmp_path / name, [with_predictions([study], silent)])
    text = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    sheet = (
        CalamineWorkbook.from_path(tmp_path / "out.xlsx")
        .get_sheet_by_index(0, load_merged_cells=False)
        .to_python()
    )
    assert (text[2]["name"], sheet[3][4]) == ("'=1+2", "=1+2")
    assert [float(row["Predicted y"]) for row in text] == pytest.approx(
        [*study.validation.predictions, *study.answers.value]
    )
    assert text[11]["Top neighbours"].startswith(
        f"row {study.explain(11).neighbours[0].rows[0] + 1} "
    )
