"""Commands that are given the wrong kind of file, or a place that cannot be written to."""

import gc
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from engine import cli
from tests.disks import full_disk, read_only
from tests.support import smooth

MAIN = Path(__file__).parents[2] / "main.py"
WRITERS = [
    "example animals --out out.csv",
    "example animals --out out.xlsx",
    "example animals --out out.ridgelab",
    "fit p.ridgelab --save out.ridgelab",
    "predict p.ridgelab t.csv --out out.xlsx",
    "export p.ridgelab --out out.csv",
    "export p.ridgelab --calculator --out out.xlsx",
    "design --factor A=1..5 --out out.xlsx",
]


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("originals")
    smooth(10).to_csv(table := folder / "t.csv", index=False)
    fit = ["fit", str(table), "--target", "y", "--model", "textbook"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("engine.storage.overwriting.outputs_folder", lambda: folder / "outputs")
        assert cli.main([*fit, "--save", str(folder / "p.ridgelab")], None) == 0
    return folder


@pytest.fixture
def refusal(originals, tmp_path, monkeypatch, capsys):
    """Runs a command that must fail, and gives its one line."""
    for name in ("t.csv", "p.ridgelab"):
        shutil.copy(originals / name, tmp_path)
    monkeypatch.chdir(tmp_path)

    def refusal(command):
        assert cli.main(command.split(), None) == 2
        (line,) = capsys.readouterr().err.splitlines()
        return line

    return refusal


def run_the_advice(line):
    command = line.partition("run: ridgelab ")[2].replace("COLUMN", "y --model textbook")
    assert cli.main(shlex.split(command), None) == 0


def test_every_command_that_needs_a_project_says_how_to_make_one(refusal):
    further = dict.fromkeys(("predict", "test", "append", "join"), "t.csv")
    further |= {"explain": "--row 1", "report": "--out r.html", "export": "--out e.csv"}
    for verb in cli.VERBS.keys() - {"inspect", "fit", "example", "design", "rules", "sheet"}:
        line = refusal(f"{verb} t.csv {further.get(verb, '')}")
        assert f"t.csv is not a ridgelab project, and {verb} needs one" in line
    run_the_advice(line)
    assert cli.main(["history", "t.ridgelab"], None) == 0


def test_every_command_that_needs_a_table_says_how_to_write_one(refusal):
    for verb in ("predict", "test", "append", "join", "suggest"):
        flag = "--candidates" if verb == "suggest" else ""
        line = refusal(f"{verb} p.ridgelab {flag} p.ridgelab")
        assert f"p.ridgelab is a ridgelab project, and {verb} needs a table" in line
    run_the_advice(line)
    assert cli.main(["predict", "p.ridgelab", "p table.csv"], None) == 0


def test_swapped_renamed_absent_and_damaged_files_are_told_apart(refusal):
    assert "give p.ridgelab, then t.csv" in refusal("predict t.csv p.ridgelab")
    shutil.copy("p.ridgelab", "p.bak")
    assert "Rename it to end in .ridgelab" in refusal("fit p.bak")
    assert cli.main(["history", "p.bak"], None) == 0
    assert "Cannot read absent.csv" in refusal("suggest absent.csv")
    Path("cut.ridgelab").write_bytes(Path("p.ridgelab").read_bytes()[:200])
    assert "damaged" in refusal("suggest cut.ridgelab")


@pytest.mark.parametrize("command", [*WRITERS, "report p.ridgelab --out out.pdf"])
def test_a_place_that_takes_no_file_is_refused_with_its_cause(refusal, command):
    out = Path(command.split()[-1])
    assert "there is no folder" in refusal(command.replace(" out.", " absent/out."))
    with read_only(Path.cwd()):
        assert "its folder is read-only" in refusal(command)
    out.touch()
    with read_only(out):
        assert "it is read-only" in refusal(command)
    out.unlink()
    out.mkdir()
    assert f"Cannot write {out}: it is a folder" in refusal(command)


def test_no_run_sheet_is_written_for_a_project_that_cannot_be_saved(refusal):
    refusal("design --factor A=1..5 --out sheet.csv --save absent/d.ridgelab")
    assert not Path("sheet.csv").exists()


@pytest.mark.usefixtures("refusal")
def test_both_sheets_of_a_design_that_is_made_again_belong_to_its_project():
    for sheet in ("first.csv", "second.csv"):
        design = f"design t.csv --result y --runs 3 --out {sheet} --save d.ridgelab"
        assert cli.main(design.split(), None) == 0
    for sheet in ("first.csv", "second.csv"):
        assert cli.main(["append", "d.ridgelab", sheet], None) == 0


@pytest.mark.slow_after_first_case
@pytest.mark.parametrize("command", WRITERS)
def test_a_full_disk_gives_one_line_and_keeps_the_old_file(refusal, command, monkeypatch):
    (out := Path(command.split()[-1])).write_text("old")
    (temporary := Path("temporary").absolute()).mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    monkeypatch.setattr(sys, "unraisablehook", (tracebacks := []).append)
    before = sorted(Path().rglob("*"))
    with full_disk():
        assert f"Cannot write {out}" in refusal(f"{command} --overwrite")
    gc.collect()
    assert (out.read_text(), sorted(Path().rglob("*")), tracebacks) == ("old", before, [])


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_help_that_cannot_be_printed_gives_no_traceback():
    def errors_with(stdout):
        buffered = os.environ | {"PYTHONUNBUFFERED": ""}
        command = [sys.executable, MAIN, "--help"]
        done = subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, env=buffered)
        return done.returncode, done.stderr

    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as closed, Path("/dev/full").open("w") as full:
        assert errors_with(closed) == (0, b"")
        status, said = errors_with(full)
    assert (status, said.count(b"\n"), b"Cannot print the output" in said) == (2, 1, True)
