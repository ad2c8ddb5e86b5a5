"""A command replaces its own earlier output, and nothing else unless told to."""

from pathlib import Path

import pytest

from engine import cli
from engine.cli import testing
from engine.edits.cells import set_cells
from engine.storage.project_file import load_project, save_project
from tests.support import smooth

FIT = "fit runs.xlsx --target y --folds 2 --save p.ridgelab"
TEST = "test p.ridgelab new.csv --limit 1"


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    def run(command):
        status = cli.main(command.split(), lambda args: args.out.write_text("a report"))
        assert ("--overwrite" in capsys.readouterr().err) == bool(status)
        return status

    monkeypatch.chdir(tmp_path)
    smooth(10).to_excel("runs.xlsx", index=False)
    smooth(6, 1).to_csv("new.csv", index=False)
    assert run(FIT) == 0
    return run


def type_a_row():
    project, tunings = load_project(Path("p.ridgelab"))
    save_project(Path("p.ridgelab"), set_cells(project, [10], {0: ["0.5"]}), tunings)


@pytest.mark.slow_after_first_case
@pytest.mark.parametrize(
    "command",
    [
        "export p.ridgelab --out runs.xlsx",
        "predict p.ridgelab new.csv --out runs.xlsx",
        "predict p.ridgelab new.csv --out new.csv",
        "example fish --out runs.xlsx",
        "example fish --out p.ridgelab",
        "report p.ridgelab --out runs.xlsx",
        FIT,
    ],
)
def test_the_source_and_typed_work_are_replaced_only_when_told(run, command):
    type_a_row()
    before = (path := Path(command.split()[-1])).read_bytes()
    assert (run(command), path.read_bytes()) == (2, before)
    assert run(f"{command} --overwrite") == 0
    assert path.read_bytes() != before


def test_a_script_can_run_again_even_on_new_data(run):
    script = [FIT, "export p.ridgelab --out a.xlsx", "predict p.ridgelab new.csv --out b.csv"]
    script += ["example fish --out c.csv", "report p.ridgelab --out d.html"]
    Path("b.csv").touch()
    for seed in range(2):
        smooth(10, seed).to_excel("runs.xlsx", index=False)
        assert list(map(run, script)) == [0] * 5


def test_an_output_that_was_typed_in_or_became_a_source_is_kept(run):
    run("export p.ridgelab --out out.csv")
    with Path("out.csv").open("a") as file:
        file.write("1,2,3,4\n")
    assert run("export p.ridgelab --out out.csv") == 2
    run("example fish --out fish.csv")
    run("fit fish.csv --target Speed --folds 2 --save fish.ridgelab")
    Path("other name.csv").hardlink_to("fish.csv")
    Path("other name.csv").rename("linked.csv")
    assert run("export fish.ridgelab --out linked.csv") == 2


def test_a_recorded_look_stays_protected_when_the_project_is_refitted_in_place(run):
    assert [run(TEST), run("fit p.ridgelab --seed 1 --save p.ridgelab"), run(FIT)] == [0, 0, 2]


def test_a_look_is_added_to_what_a_window_saved_meanwhile(run, monkeypatch):
    run_test = testing.run_test
    monkeypatch.setattr(testing, "run_test", lambda *given: type_a_row() or run_test(*given))
    run(TEST)
    project, _ = load_project(Path("p.ridgelab"))
    assert (len(project.table), len(project.looks)) == (11, 1)
