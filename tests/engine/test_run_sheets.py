"""A run sheet comes back to its own project, whatever has happened to that meanwhile."""

import shutil
import subprocess
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from engine.cli import main
from engine.edits import campaign, cells, naming, rows
from engine.planning.designs.request import Request
from engine.project.history.commit import commit
from engine.storage.project_file import load_project, save_project
from engine.storage.run_sheet import write_run_sheet
from engine.table.alignment import texts_of

HOME = Path("p.ridgelab")
FACTORS = ["Temp (°C)=40..100:5", "Time (h)=1..8:1", "Metal=Pd,Ni"]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def command(*words, status=0):
        assert main(list(map(str, words)), print) == status, capsys.readouterr().err
        return "".join(capsys.readouterr())

    return command


@pytest.fixture(params=["csv", "xlsx"])
def sheet(request, run):
    design(run, HOME, path := Path(f"sheet.{request.param}"))
    return path


def design(run, home, out, factors=FACTORS):
    flags = [word for factor in factors for word in ("--factor", factor)]
    results = ["--result", "Yield (g)", "--result", "Purity"]
    run("design", *flags, *results, "--runs", 6, "--save", home, "--out", out)


def lines(path):
    return pd.read_csv(path) if path.suffix == ".csv" else pd.read_excel(path, engine="openpyxl")


def fill(path, change=lambda frame: frame):
    frame = lines(path)
    frame = change(frame.assign(**{"Yield (g)": frame.Run * 10}))[::-1]
    (frame.to_csv if path.suffix == ".csv" else frame.to_excel)(path, index=False)


def edit(change):
    project = load_project(HOME)[0]
    save_project(HOME, commit(project, change(project), "Edit"))


def texts(name):
    table = load_project(HOME)[0].table
    return texts_of(table.columns[table.index(name)])


YIELDS = ["10", "20", "30", "40", "50", "60"]


def test_the_same_design_twice_is_two_campaigns(run, sheet):
    design(run, "other.ridgelab", "other.csv")
    fill(sheet)
    assert "another project" in run("append", "other.ridgelab", sheet, status=2)
    assert "another project" in run("join", "other.ridgelab", sheet, status=2)
    assert "Filled in 6 rows" in run("append", "other.ridgelab", sheet, "--any-sheet")
    assert "Filled in 6 rows" in run("append", HOME, sheet)


def test_a_plan_that_was_never_saved_is_no_other_campaigns(run, sheet):
    flags = [word for factor in FACTORS for word in ("--factor", factor)]
    run("design", *flags, "--result", "Yield (g)", "--runs", 6, "--out", "loose.csv")
    fill(Path("loose.csv"))
    assert "another project" in run("append", HOME, "loose.csv", status=2)


TABLE = "a,b,y\n1,4,3\n2,7,5\n3,5,4\n4,9,8\n5,2,1\n2,2,\n3,3,\n"


def fitted(run, text, home=HOME):
    Path("t.csv").write_text(text)
    run("fit", "t.csv", "--target", "y", "--save", home)


def print_and_fill(is_saved=True):
    write_run_sheet(Path("s.csv"), load_project(HOME)[0], is_saved)
    lines(Path("s.csv")).assign(y=[11, 12]).to_csv("s.csv", index=False)


@pytest.mark.slow_after_first_case
@pytest.mark.parametrize("is_saved", [False, True])
def test_a_sheet_outlasts_a_new_fit_of_the_same_table_but_not_of_another(run, is_saved):
    fitted(run, TABLE)
    print_and_fill(is_saved)
    fitted(run, TABLE, "second.ridgelab")
    run("append", "second.ridgelab", "s.csv", status=2 if is_saved else 0)
    fitted(run, TABLE)
    run("append", shutil.copy(HOME, "copy.ridgelab"), "s.csv")
    for other in (TABLE.replace("a,b", "pH,Salt"), TABLE.replace("2,2,\n3,3,", "3,3,\n2,2,")):
        fitted(run, other)
        assert "another project" in run("append", HOME, "s.csv", status=2)


def test_a_sheet_of_an_unsaved_project_outlasts_a_reload(run):
    fitted(run, TABLE)
    print_and_fill(is_saved=False)
    Path("t.csv").write_text(TABLE + "9,9,9\n")
    run("reload", HOME)
    run("append", HOME, "s.csv")
    assert texts("y")[5:] == ["11", "12", "9"]


def test_a_project_of_an_earlier_format_keeps_one_identity_of_its_own(tmp_path):
    def identity(path):
        return load_project(path)[0].exchange.identity

    first, second = (Path(__file__).parents[1] / f"fixtures/version-{n}.ridgelab" for n in (1, 2))
    save_project(tmp_path / HOME, load_project(first)[0])
    assert identity(first) == identity(tmp_path / HOME) != identity(second)


def test_a_sheet_that_was_opened_as_a_table_prints_sheets_that_come_back(run, sheet):
    lines(sheet).assign(y=[3, 5, 4, 8, None, None]).to_csv("t.csv", index=False)
    run("fit", "t.csv", "--target", "y", "--save", HOME, "--overwrite")
    print_and_fill()
    run("append", HOME, "s.csv")
    assert texts("y")[4:] == ["11", "12"]


@pytest.mark.parametrize("flags", [[], ["--overwrite"]])
def test_a_correction_on_either_side_is_kept(run, sheet, flags):
    edit(lambda project: cells.set_cells(project, [1], {1: ["61"]}))
    fill(sheet, lambda f: f.assign(**{"Temp (°C)": f["Temp (°C)"].where(f.Run != 4, 63)}))
    assert "Kept your correction of Temp in row 2" in run("append", HOME, sheet, *flags)
    assert (texts("Temp")[1], texts("Temp")[3], texts("Yield")) == ("61", "63", YIELDS)


def test_a_setting_corrected_on_both_sides_is_a_conflict(run, sheet):
    edit(lambda project: cells.set_cells(project, [1], {1: ["61"]}))
    fill(sheet, lambda f: f.assign(**{"Temp (°C)": f["Temp (°C)"].where(f.Run != 2, 63)}))
    assert "is “61” here and “63” in the file" in run("append", HOME, sheet)
    assert (texts("Temp")[1], texts("Yield")) == ("61", YIELDS)


@pytest.mark.parametrize(
    ("flag", "expected"),
    [("--keep", YIELDS), ("--overwrite", list("123456")), ("--as-repeats", [*YIELDS, *"123456"])],
)
def test_other_results_for_most_runs_are_a_question(run, sheet, flag, expected):
    fill(sheet)
    run("append", HOME, sheet)
    fill(sheet, lambda frame: frame.assign(**{"Yield (g)": frame.Run}))
    assert flag in run("append", HOME, sheet, status=2)
    assert "nothing new" not in run("append", HOME, sheet, flag)
    assert texts("Yield") == expected


def test_a_repeat_is_added_once_and_the_runs_keep_their_numbers(run, sheet):
    fill(sheet, lambda f: pd.concat([f[2:3].assign(**{"Yield (g)": 31}), f]))
    for _ in range(3):
        run("append", HOME, sheet)
        assert texts("Yield") == [*YIELDS, "31"]
    run("design", HOME, "--runs", 1, "--save", HOME)
    assert texts("Run")[-3:] == ["6", "3", "7"]


@pytest.mark.parametrize(("convert", "first"), [(True, "10000"), (False, "10")])
def test_other_names_and_units_do_not_strand_a_sheet(run, sheet, convert, first):
    edit(lambda project: naming.rename_column(project, 4, "Mass"))
    edit(lambda project: naming.set_unit(project, 4, "mg", convert))
    edit(lambda project: naming.set_unit(project, 2, "min", convert))
    times = texts("Time")
    fill(sheet)
    run("append", HOME, sheet)
    assert (texts("Mass")[0], texts("Time"), len(load_project(HOME)[0].table.columns)) == (
        first,
        times,
        6,
    )


def test_a_run_stays_on_the_sheet_until_it_has_every_result_or_has_failed(run, sheet):
    fill(sheet)
    run("append", HOME, sheet)
    edit(lambda project: cells.set_cells(project, [0, 1], {4: ["failed", "20"], 5: ["", "99"]}))
    run("sheet", HOME, "--out", "more.csv")
    more = lines(Path("more.csv"))
    assert more["Yield (g)"].tolist() == [30, 40, 50, 60]
    more.assign(Purity=more.Run + 90).to_csv("more.csv", index=False)
    run("append", HOME, "more.csv")
    assert texts("Purity") == ["", "99", "93", "94", "95", "96"]


def test_a_sheet_with_no_codes_is_taken_by_its_run_numbers(run, sheet):
    fill(sheet, lambda frame: frame.iloc[:, :-1])
    edit(lambda project: cells.set_cells(project, [1], {1: ["61"]}))
    edit(lambda project: naming.rename_column(project, 4, "Mass"))
    run("append", HOME, sheet)
    assert (texts("Mass"), texts("Temp")[1]) == (YIELDS, "61")


@pytest.mark.parametrize("is_printed", [True, False])
def test_with_no_codes_a_corrected_unit_is_told_by_the_numbers(run, sheet, is_printed):
    """The other file has the same times, and really gives them in hours."""
    edit(lambda project: naming.set_unit(project, 2, "min", False))
    times, scale = texts("Time"), 1 if is_printed else 60
    fill(sheet, lambda f: f.iloc[:, :-1].assign(**{"Time (h)": f["Time (h)"] / scale}))
    run("append", HOME, sheet)
    assert (texts("Time"), texts("Yield")) == (times, YIELDS)


def test_a_run_that_was_corrected_throughout_is_no_question(run, sheet):
    edit(lambda project: cells.set_cells(project, [5], {1: ["61"], 2: ["1.5"], 3: ["Cu"]}))
    fill(sheet)
    run("append", HOME, sheet)
    assert (texts("Yield"), texts("Metal")[5]) == (YIELDS, "Cu")


def test_codes_that_were_left_behind_by_a_sort_or_typed_over_do_no_harm(run, sheet):
    code = lines(sheet).columns[-1]
    fill(sheet, lambda f: f.assign(**{code: ["oops", *f[code][:0:-1]]}))
    run("append", HOME, sheet)
    assert texts("Yield") == YIELDS


def with_more_runs(project, seed):
    return campaign.add_design(project, Request("space-filling", 3, seed=seed))


def test_runs_that_were_printed_but_never_saved_come_back(run, sheet):
    write_run_sheet(sheet, with_more_runs(load_project(HOME)[0], 1))
    fill(sheet)
    for _ in range(2):
        run("append", HOME, sheet)
        assert texts("Yield") == [*YIELDS, "90", "80", "70"]


def test_other_runs_that_have_since_got_those_numbers_are_a_question(run, sheet):
    write_run_sheet(sheet, with_more_runs(load_project(HOME)[0], 1))
    new = {0: ["7", "8", "9"], 1: ["41", "42", "43"], 2: ["1.5"] * 3, 3: ["Pd"] * 3}
    edit(lambda project: cells.set_cells(project, [6, 7, 8], new))
    fill(sheet)
    assert "its row 1 may be row 9" in run("append", HOME, sheet, status=2)
    assert "its row 1" not in run("append", HOME, sheet, "--unsure", "1=same", status=2)
    run("append", HOME, sheet, "--unsure", "new", "--unsure", "1=same")
    assert texts("Yield") == [*YIELDS, "", "", "90", "80", "70"]


def test_a_deleted_run_comes_back_only_with_a_result(run, sheet):
    edit(lambda project: rows.delete_rows(project, frozenset([0, 1])))
    fill(sheet, lambda f: f.assign(**{"Yield (g)": f["Yield (g)"].where(f.Run != 1)}))
    run("append", HOME, sheet)
    assert texts("Yield") == [*YIELDS[2:], "20"]


def test_identical_runs_with_no_numbers_each_get_their_own_result(run):
    Path("t.csv").write_text("a,b,y\n1,4,3\n2,7,5\n3,5,4\n4,9,8\n5,2,1\n2,2,\n2,2,\n2,2,\n")
    run("fit", "t.csv", "--target", "y", "--save", HOME)
    run("sheet", HOME, "--out", "s.csv")
    lines(Path("s.csv")).assign(y=[11, 12, 13], a=[2, 2.5, 2])[::-1].to_csv("s.csv", index=False)
    run("append", HOME, "s.csv")
    assert (texts("y")[5:], texts("a")[5:]) == (["11", "12", "13"], ["2", "2.5", "2"])


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_a_spreadsheet_leaves_labels_and_codes_alone(run, tmp_path):
    for kind in ("csv", "xlsx"):
        levels = ["Ratio=1:1,1:2,3/4", "Lot=012,1e3,A7", FACTORS[1]]
        design(run, f"{kind}.ridgelab", f"from_{kind}.{kind}", levels)
    profile = f"-env:UserInstallation={(tmp_path / 'office').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "back"]
    subprocess.run([*command, "from_xlsx.xlsx", "from_csv.csv"], check=True, capture_output=True)
    for kind in ("csv", "xlsx"):
        book = openpyxl.load_workbook(path := f"back/from_{kind}.xlsx", data_only=True)
        table = load_project(Path(f"{kind}.ridgelab"))[0].table
        for place in (1, 2):
            assert [row[place] for row in book.active.values][1:] == texts_of(table.columns[place])
        assert "6 rows had nothing new" in run("append", f"{kind}.ridgelab", path)
    assert openpyxl.load_workbook("from_xlsx.xlsx").active["B2"].number_format == "@"


def test_the_reload_command_changes_nothing_until_its_questions_are_answered(run):
    text = "a,b,y\n1.5,4,3\n2,7,5\n3,5,4\n4,9,8\n5,2,1\n6,3,2\n"
    Path("t.csv").write_text(text)
    run("fit", "t.csv", "--target", "y", "--save", HOME)
    edit(lambda p: rows.exclude_rows(cells.set_cells(p, [1], {2: ["6"]}), frozenset([1])))
    Path("t.csv").write_text(text.replace("2,7,5", "2,7,7"))
    before = HOME.read_bytes()
    assert "its row 2 may be row 2 (excluded)" in run("reload", HOME, status=2)
    assert "“6” here and “7”" in run("reload", HOME, "--unsure", "same", status=2)
    assert HOME.read_bytes() == before
    run("reload", HOME, "--unsure", "same", "--overwrite")
    assert (texts("y")[1], load_project(HOME)[0].excluded) == ("7", {1})
    assert "no cell has changed" in run("reload", HOME)


def test_a_command_can_choose_among_the_rows_that_may_be_the_excluded_one(run):
    head = "a,b,y\n" + "".join(f"{n * 5 % 12}.25,{n * n % 7}.5,{n * 3}.25\n" for n in range(12))
    Path("runs.csv").write_text(head + "20,9.5,1.5\n")
    run("fit", "runs.csv", "--target", "y", "--save", HOME)
    edit(lambda project: rows.exclude_rows(project, frozenset([12])))
    Path("runs.csv").write_text(head + "20,9.5,2.5\n20,9.5,3.5\n")
    assert "its row 13 or 14 may be row 13 (excluded)" in run("reload", HOME, status=2)
    run("reload", HOME, "--unsure", "13=14")
    assert load_project(HOME)[0].table.place_of_id[12] == 13
