"""The calculator, typed into and then recalculated by LibreOffice, against the models."""

import shutil
import subprocess
import zipfile
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest

from engine.base import InputError
from engine.edits.columns import add_formula
from engine.edits.monotone import set_direction
from engine.edits.related import add_related, match_related
from engine.edits.roles import mark_results, show_curve
from engine.explanation.prediction import predict
from engine.numerics.kernels import KERNELS
from engine.project.curves import possible_curves
from engine.project.project import Source
from engine.storage import calculator
from engine.storage.calculator import write_calculator
from engine.storage.opening import read_for_model
from engine.storage.reading import NO_CHOICES
from engine.study import arrays
from engine.study.study_cache import StudyCache
from tests.release import in_columns
from tests.support import project_of, smooth, study_of

ASKED = 12
SOLVENTS = ["=1+1", "Co", "CO", "a*", 'say "x"', "http://example.org"]
EFFECTS = dict(zip(SOLVENTS, [0, 1, -1, 0.5, 2, -0.4], strict=True))


def mixed(rows=48, seed=0):
    """Numbers, one of them over decades, and awkward levels."""
    random, frame = np.random.default_rng(seed), smooth(rows, seed)
    solvent, dose = np.resize(SOLVENTS, rows), (10 ** random.uniform(-6, 1, rows)).round(9)
    y = frame.y * (1 + 0.4 * frame.b) + [EFFECTS[level] for level in solvent] + np.log10(dose) / 4
    return frame.assign(c=dose, solvent=solvent, y=(y + 3).round(4))


def questions(frame):
    """New settings, measured ones, ones far outside, blanks, and a level never measured."""
    random = np.random.default_rng(1)
    asked = frame.drop(columns=["y", "z"], errors="ignore").dropna()[:ASKED].reset_index(drop=True)
    for place, name in enumerate(asked):
        if asked[name].dtype == float:
            values = asked[name].to_numpy() * np.append([1, 1], random.uniform(0.7, 1.1, ASKED - 2))
            values[2 + place % 2] *= (-1.7, 3.5, 60)[place % 3]
            asked[name] = values.round(10)
        elif name == "solvent":
            asked.loc[4, name] = "brand new"
        asked.loc[5 + place % 2 :: 99, name] = None if place < 4 else asked[name][0]
    return asked


def with_formula(project):
    text = "-a^2 + 2^-b^2 + log(abs(a) + 1) / pi + min(a, sqrt(b))"
    return add_formula(project, "made", text)


def rising(project):
    return set_direction(project, project.table.columns[0].id, 1)


def two_results(project):
    return mark_results(project, [project.table.columns[project.table.index("z")]])


def borrowing(*earlier, then=lambda same: same):
    def edit(project):
        for place, frame in enumerate(earlier):
            other = replace(project_of(frame), source=Source(f"{place}.csv"))
            project = add_related(project, other, match_related(project, other))
        return then(project)

    return edit


def levelling(rows, seed):
    frame = smooth(rows, seed).drop(columns="c")
    return frame.assign(y=(5 * frame.a.clip(upper=0.6) + frame.b + 0.1 * frame.y).round(3))


def sparse():
    """The quick result has been measured in solvents that the slow one has not."""
    frame = mixed(40).assign(z=lambda f: (3 * f.y + f.a).round(3))
    is_slow = frame.solvent.isin(SOLVENTS[:4]) & (frame.index < 20)
    return frame.assign(y=frame.y.where(is_slow))


def wide(rows=30, columns=34):
    x = np.random.default_rng(0).normal(size=(rows, columns)).round(3)
    return pd.DataFrame(x).add_prefix("part ").assign(y=(x[:, :3].sum(axis=1) ** 2).round(3))


def accidents():
    frame = mixed().astype({"y": object})
    frame.loc[[3, 9], "y"], frame.loc[20, "y"], frame.loc[5, "a"] = "<5", 700, None
    return frame


def peak():
    frame = smooth(30)
    runs = pd.DataFrame({"a": 0.1, "b": 0.2, "c": 0.3, "y": [12.0, 12.1, 11.9]})
    return pd.concat([runs, frame], ignore_index=True)


def designed():
    """Two numbers and a category, each with a part in the quadratic."""
    levels = [(a, b, solvent) for a in (1.0, 2, 3) for b in (5.0, 7, 9) for solvent in SOLVENTS[:3]]
    frame = pd.DataFrame(levels, columns=["a", "b", "solvent"])
    y = frame.a * frame.solvent.map(EFFECTS) - (frame.b - 7.5) ** 2 + frame.a * frame.b
    return frame.assign(y=(y + np.random.default_rng(0).normal(0, 0.1, 27)).round(3))


def blend():
    """Three parts of 100, blank where there is none."""
    parts = [(a, b, 100 - a - b) for a in range(0, 101, 20) for b in range(0, 101 - a, 20)]
    frame = pd.DataFrame(parts[1:], columns=["oil", "wax", "resin"]).astype(float)
    y = 5 + frame.oil * frame.wax / 400 + frame.resin / 10
    return frame.mask(frame == 0).assign(
        y=(y + np.random.default_rng(0).normal(0, 0.1, 20)).round(3)
    )


def coded():
    """Labels that a spreadsheet would take for a time or a number."""
    frame, codes = smooth(30), np.resize(["1:1", "012", "12", "1.50", "1e3"], 30)
    return frame.assign(code=codes, y=frame.y + np.resize([0, 2, -2, 1, 3], 30))


def stepped_curves():
    """Runs that each go along `c`, and step with a number and a category."""
    runs = mixed(14).assign(run=[f"R{run}" for run in range(14)])
    frame = runs.drop(columns=["c", "y"]).merge(pd.DataFrame({"c": [0.5, 1, 2, 4, 8]}), how="cross")
    frame["solvent"] = frame.solvent.map(dict(zip(SOLVENTS, SOLVENTS[:2] * 3, strict=True)))
    size = 1 + (frame.a > frame.a.median()) + frame.solvent.map(EFFECTS)
    noise = np.random.default_rng(0).normal(0, 0.02, len(frame))
    return frame.assign(y=(size * np.log1p(frame.c) + noise).round(3))


def textbook(kernel):
    return {"frame": smooth(20), "model": "textbook", "kernel": kernel, "sigma": 2.5, "lam": 0.01}


CASES = {
    "auto": {"frame": mixed()},
    "sliders": {"frame": mixed(), "sigma_factor": 1.7, "lam_factor": 3},
    "log and bounds": {"frame": mixed(), "scale": "log", "lower": 5.0, "upper": 10.0},
    "textbook": {"frame": mixed(), "model": "textbook", "linear_baseline": True, "upper": 10.0},
    "unscaled": {"frame": mixed(), "model": "textbook", "standardize": False, "scale": "log"},
    "estimate": {
        "frame": mixed().assign(guess=lambda f: (f.y * 0.8 + f.b + 1).round(3)),
        "roles": {"baseline": "guess"},
        "scale": "log",
    },
    "rescaled estimate": {
        "frame": mixed().assign(guess=lambda f: (-30 * f.y + 9 * f.b).round(3)),
        "roles": {"baseline": "guess"},
    },
    "rises": {"frame": mixed(24), "edit": rising},
    "rising quadratic": {"frame": designed(), "edit": rising},
    "quadratic": {"frame": designed(), "sigma_factor": 1.3},
    "peak": {"frame": peak()},
    "strata": {"frame": mixed(), "roles": {"baseline": "solvent"}},
    "classes": {"frame": mixed().assign(y=lambda f: pd.qcut(f.y, 3, ["=low", "mid", "top"]))},
    "computed": {"frame": smooth(30), "edit": with_formula},
    "two results": {
        "frame": mixed().assign(z=lambda f: (f.a * 50 + f.b**3).round(2).mask(f.index > 35)),
        "edit": two_results,
    },
    "borrowed result": {
        "frame": sparse(),
        "edit": two_results,
        "asked": questions(mixed()).assign(solvent=[*SOLVENTS, None, "new", *SOLVENTS[2:]]),
    },
    "borrowed campaigns": {
        "frame": mixed(14),
        "scale": "log",
        "edit": borrowing(
            mixed(36, 1).query("solvent not in ['Co', 'CO']"), mixed(20, 2).drop(columns="b")
        ),
    },
    "borrowed peak": {
        "frame": smooth(12, 1),
        "edit": borrowing(peak()),
        "asked": questions(peak()),
    },
    "borrowed rise": {
        "frame": levelling(12, 1),
        "edit": borrowing(levelling(20, 2), then=rising),
    },
    "borrowed quadratic": {
        "frame": designed()[::2],
        "edit": borrowing(designed().query("solvent != 'Co'").assign(y=lambda f: 2 * f.y)),
    },
    "dates": {
        "frame": smooth(30).assign(
            day=pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(30) * 7 % 31, "D")
        ),
        "roles": {"feature": "day"},
    },
    "blend": {
        "frame": blend(),
        "asked": pd.DataFrame(
            [(60, None, 40), (None, None, 100), (50, 49.5, None), (30, None, 40)] * 3,
            columns=["oil", "wax", "resin"],
        ),
    },
    "curves": {"frame": stepped_curves(), "roles": {"group": "run"}},
    "codes": {"frame": coded()},
    "wide": {"frame": wide()},
    "accidents": {"frame": accidents()},
    **{kernel: textbook(kernel) for kernel in KERNELS if kernel != "matern"},
}


@pytest.fixture(scope="module")
def recalculated(tmp_path_factory):
    """By case: its studies, the file of settings typed, and Predict as stored and recalculated.

    The example row is typed again below the settings.
    """
    if not shutil.which("soffice"):
        pytest.skip("needs LibreOffice")
    folder, found = tmp_path_factory.mktemp("calculators"), {}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(calculator, "MOST_ROWS", ASKED + 2)
        for name, case in CASES.items():
            options = {key: value for key, value in case.items() if key not in ("edit", "asked")}
            project = case.get("edit", lambda same: same)(project_of(**options, folds=2))
            studies, asked = StudyCache().studies(project), case.get("asked")
            asked = questions(case["frame"]) if asked is None else asked
            write_calculator(path := folder / f"{name}.xlsx", studies)
            stored = pd.read_excel(path, "Predict", engine="calamine")
            sheet = (book := openpyxl.load_workbook(path))["Predict"]
            for cell in (cell for cell in sheet[2] if cell.data_type != "f"):
                example = sheet.cell(ASKED + 3, cell.column, cell.value)
                example.data_type = cell.data_type
            for header in (cell for cell in sheet[1] if cell.value in asked):
                for row, value in enumerate(asked[header.value], 2):
                    cell = sheet.cell(row, header.column)
                    cell.value = None if pd.isna(value) else value
                    cell.data_type = "s" if isinstance(value, str) else cell.data_type
            sheet.cell(ASKED + 2, 1, "warm")
            book.save(path)  # with no values kept, so that all are worked out anew
            asked.to_csv(path.with_suffix(".csv"), index=False)
            found[name] = (studies, path.with_suffix(".csv"), stored)
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    convert = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", folder / "out"]
    subprocess.run([*convert, *folder.glob("*.xlsx")], check=True, capture_output=True)
    return {
        name: (*parts, pd.read_excel(folder / "out" / f"{name}.xlsx", "Predict", engine="calamine"))
        for name, parts in found.items()
    }


@pytest.mark.parametrize("name", CASES)
def test_it_predicts_what_the_model_does(recalculated, name):
    studies, typed, _, sheet = recalculated[name]
    table, _ = read_for_model(typed, studies[0].project, NO_CHOICES)
    for study in studies:
        target = study.data.target
        found = predict(study.validation, arrays.matrix(table, np.arange(ASKED), study.data.fields))
        if target.levels:
            assert list(sheet[target.title][:ASKED]) == [target.levels[int(v)] for v in found.value]
            np.testing.assert_allclose(sheet["y: chance"][:ASKED], found.chances.max(axis=1), 1e-7)
        else:
            np.testing.assert_allclose(sheet[target.title][:ASKED], found.value, 1e-7, 1e-7)
        assert sheet[target.title][ASKED : ASKED + 1].isna().all()


@pytest.mark.parametrize("name", CASES)
def test_the_example_s_stored_answers_are_those_that_the_formulas_give(recalculated, name):
    studies, _, stored, sheet = recalculated[name]
    titles = list(stored.columns)
    for title in titles[titles.index(studies[0].data.target.title) :]:
        worked_out = sheet[title][ASKED + 1]
        if not isinstance(worked_out, str):
            worked_out = pytest.approx(worked_out, rel=1e-7, abs=1e-7)
        assert stored[title][0] == worked_out
        assert stored[title][1:].isna().all()


@pytest.mark.parametrize("name", [name for name in CASES if name.startswith("borrowed")])
def test_the_borrowing_cases_have_something_to_carry(recalculated, name):
    model = recalculated[name][0][0].model
    assert model.target.loans and model.spec.tuned.weights["borrowing"] > 0.01


def test_a_blank_part_is_none_only_if_the_others_make_the_whole(recalculated):
    check = recalculated["blend"][-1]["Check"]
    assert (check[0], check[2], check[3]) == ("In range", "In range", "wax is blank.")


@pytest.mark.slow
def test_labels_are_typed_into_text_cells(tmp_path):
    write_calculator(path := tmp_path / "c.xlsx", [study_of(coded(), folds=2)])
    book = openpyxl.load_workbook(path)
    sheet = book["Predict"]
    (header,) = (cell for cell in sheet[1] if cell.value == "code")
    assert sheet.column_dimensions[header.column_letter].number_format == "@"
    assert sheet.column_dimensions["A"].number_format == "General"
    example = sheet.cell(2, header.column)
    assert (example.data_type, example.number_format) == ("s", "@")
    offered = next(row for row in book["Model"].values if row[0] == "code: measured levels")
    assert set(offered[1:6]) == {"1:1", "012", "12", "1.50", "1e3"}


def test_the_designed_case_has_a_quadratic_to_carry():
    assert study_of(designed(), folds=2).model.quadratic_share > 0.5


def test_it_says_which_column_is_out_of_range_blank_or_unreadable(recalculated):
    check = recalculated["auto"][-1]["Check"]
    assert list(check[:2]) == ["In range"] * 2
    assert "b is out of range." in check[3]
    assert "solvent is out of range." in check[4]
    assert check[5].startswith("a is blank. c is blank.")
    assert check[ASKED] == "a is no number."


def test_users_text_stays_text(tmp_path):
    frame = mixed(24).rename(columns={"a": '=HYPERLINK("x")', "b": "{=b}", "y": "=SUM(Z9)"})
    study = study_of(frame, "=SUM(Z9)", folds=2, model="textbook")
    write_calculator(path := tmp_path / "c.xlsx", [study])
    book = openpyxl.load_workbook(path)
    assert [cell.value for cell in book["Predict"][1]][:2] == ['=HYPERLINK("x")', "{=b}"]
    cells = [cell for sheet in book for row in sheet.iter_rows(max_row=60) for cell in row]
    formulas = [str(getattr(c.value, "text", c.value)) for c in cells if c.data_type == "f"]
    assert formulas and not [
        text for text in formulas if any(own in text for own in ("HYPERL", "(Z9)", "1+1", "=b"))
    ]
    assert not [cell for cell in cells if cell.hyperlink]
    assert not [name for name in zipfile.ZipFile(path).namelist() if "vba" in name.lower()]


def test_what_it_cannot_carry_is_refused_by_name(tmp_path, monkeypatch):
    path = tmp_path / "c.xlsx"
    with pytest.raises(InputError, match="Matérn ν kernel"):
        write_calculator(path, [study_of(**textbook("matern"))])
    chains = pd.DataFrame(
        {"SMILES": ["C" * n + "O" for n in range(2, 14)], "y": np.arange(12) ** 2}
    )
    with pytest.raises(InputError, match="uses a molecule"):
        write_calculator(path, [study_of(chains, folds=2)])
    monkeypatch.setattr(calculator, "MOST_SETTINGS", 19)
    with pytest.raises(InputError, match="20 settings, and the limit is 19"):
        write_calculator(path, [study_of(**textbook("gaussian"))])
    assert not path.exists()


@pytest.mark.slow
def test_another_result_does_not_narrow_the_range_of_a_curve_s_axis(tmp_path):
    frame = in_columns(8)
    project = project_of(frame.assign(Hardness=3 * frame.Heat), target=None, folds=2)
    project = show_curve(project, possible_curves(project.table)[0])
    project = mark_results(project, [project.table.columns[-1]])
    write_calculator(path := tmp_path / "c.xlsx", StudyCache().studies(project))
    cells = [str(c) for sheet in openpyxl.load_workbook(path) for row in sheet.values for c in row]
    assert any("Time (h) was measured from 0.5 to 16" in cell for cell in cells)
