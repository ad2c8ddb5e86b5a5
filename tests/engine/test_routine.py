"""The daily loop: named predictions, lab values by name, and the control chart."""

import json

import numpy as np
import pandas as pd
import pytest

from engine import cli
from engine.base import silent
from engine.edits.curves import result_called
from engine.edits.merging import append_rows
from engine.edits.pasted_values import pasted_values
from engine.edits.roles import show
from engine.edits.rows import restore_rows, seal_rows
from engine.edits.run_sheet import IncomingSheet
from engine.edits.typed_values import type_cell
from engine.planning.advice import advise
from engine.project.row_names import name_column
from engine.storage.project_file import load_project
from engine.study.planning import Planning
from engine.study.routine import samples_table, since_freeze
from engine.study.study_cache import StudyCache
from engine.table.alignment import texts_of
from engine.validation.monitoring import StatedError, control_chart
from tests.curves import AXIS, mixtures, peak
from tests.engine.test_frozen import answers, frozen, table_of
from tests.support import codes, project_of, smooth, two_classes


def named(frame, prefix="S"):
    return frame.assign(Sample=[f"{prefix}-{n:03}" for n in range(1, len(frame) + 1)])


def taking(project, frame):
    sheet = IncomingSheet(table_of(frame))
    return append_rows(project, sheet.match(project), sheet=sheet)


def awaiting(*names):
    """Twelve measured samples, and rows with these names that wait for their values."""
    later = smooth(len(names), 1).drop(columns="y").assign(Sample=names)
    return taking(project_of(named(smooth(12))), later).project


def values_of(project):
    column = project.table.columns[project.table.index("y")]
    return list(zip(texts_of(name_column(project)), texts_of(column), strict=True))[12:]


@pytest.mark.parametrize("written", ["G-007", "g7", "G 07", "G-007.TXT", " g_007.spc"])
@pytest.mark.parametrize("headers", [("Sample", "y"), ("ID", "Lab value")])
def test_a_name_fills_its_row_however_it_is_written(written, headers):
    lab = pd.DataFrame([[written, 4.5]], columns=headers)
    merged = taking(awaiting("G-070", "G-007"), lab)
    assert values_of(merged.project) == [("G-070", ""), ("G-007", "4.5")]


@pytest.mark.parametrize(
    ("result", "header", "value", "is_taken"),
    [
        ("Impurity", "Total impurity", 4.5, True),
        ("Yield in water", "Water yield", 4.5, True),
        ("Impurity", "Total impurity", 890.0, False),
        ("Impurity", "Lab value", 890.0, False),
        ("Impurity", "Purity", 4.5, False),
        ("Volatile matter", "Non-volatile matter", 4.5, False),
    ],
)
def test_a_similar_header_fills_a_result_only_if_it_can_be_the_same_quantity(
    result, header, value, is_taken
):
    frame = named(smooth(12))
    frame.loc[11, "y"] = np.nan
    project = project_of(frame.rename(columns={"y": result}), result)
    after = taking(project, pd.DataFrame({"Sample": ["S-012"], header: [value]})).project
    cells = after.table.columns[after.table.index(result)]
    assert (value in cells.values) == is_taken


@pytest.mark.parametrize(
    "scans", [("G7", "G7"), ("G7_1", "G7_2"), ("G7", "G7 (2)"), ("G7a", "G7b"), ("G7.0", "G7.1")]
)
def test_every_scan_of_a_sample_gets_its_value_once(scans):
    lab = pd.DataFrame({"Sample": ["G7", "G8"], "y": [4.5, 6]})
    project = taking(awaiting(*scans, "G71", "G8"), lab).project
    assert [value for _, value in values_of(project)] == ["4.5", "4.5", "", "6"]
    assert values_of(taking(project, lab).project) == values_of(project)


def test_names_that_only_look_like_scans_keep_their_own_values():
    project = awaiting("G7-1", "G7-2", "S1-10", "S11-0")
    project = taking(project, pd.DataFrame({"Sample": ["G7-2", "S11-0"], "y": [2, 3]})).project
    project = taking(project, pd.DataFrame({"Sample": ["G7"], "y": [1]})).project
    assert [value for _, value in values_of(project)] == ["1", "2", "", "3"]


def test_only_a_files_extension_is_dropped_from_a_name():
    lab = pd.DataFrame({"Sample": ["Tank.top", "tank.low"], "y": [1, 2]})
    project = taking(awaiting("tank.top", "tank.mid"), lab).project
    assert values_of(project) == [("tank.top", "1"), ("tank.mid", ""), ("tank.low", "2")]


def test_another_scan_does_not_give_a_sealed_value_away():
    project = seal_rows(awaiting("S-002_2", "S-003_2"), frozenset({1}))
    lab = named(smooth(12))[["Sample", "y"]]
    merged = taking(project, lab)
    assert values_of(merged.project) == [("S-002_2", ""), ("S-003_2", f"{lab.y[2]:g}")]
    assert "set aside for the final test: S-002_2." in " ".join(merged.notes)


def test_a_name_that_is_used_again_leaves_the_earlier_sample_alone():
    project = taking(awaiting("G7"), pd.DataFrame({"Sample": ["G7"], "y": [4.5]})).project
    project = taking(project, smooth(2, 5).drop(columns="y").assign(Sample="G7")).project
    merged = taking(project, pd.DataFrame({"Sample": ["G7"], "y": [6]}))
    assert [value for _, value in values_of(merged.project)] == ["4.5", "6", "6"]
    assert not merged.clashes
    assert "G7 (rows 14 and 15)" in " ".join(merged.notes)


@pytest.mark.parametrize(("step", "expected"), [(0, ["5", "5", ""]), (0.1, ["", "5", ""])])
def test_a_typed_value_fills_the_other_scans_where_scans_have_always_shared_it(step, expected):
    first = named(smooth(6))
    second = first.assign(a=first.a + 0.01, y=first.y + step, Sample=first.Sample + "_2")
    project, _ = frozen(project_of(pd.concat([first, second])))
    later = smooth(3, 1).drop(columns="y").assign(Sample=["G7", "G7_2", "G8"])
    project, index = taking(project, later).project, project.table.index("y")
    project = type_cell(project, 13, index, "5")
    assert [value for _, value in values_of(project)] == expected
    assert ("also went to row 13" in " ".join(project.source.notes)) == (step == 0)
    corrected = type_cell(project, 13, index, "6")
    assert [value for _, value in values_of(corrected)] == [expected[0], "6", ""]


def test_a_second_value_for_one_sample_is_a_repeat():
    lab = pd.DataFrame({"Sample": ["g7", "g7"], "y": [4.5, 4.7]})
    project = taking(awaiting("G7"), lab).project
    assert values_of(project) == [("G7", "4.5"), ("G7", "4.7")]
    assert project.table.columns[0].values[-1] == project.table.columns[0].values[-2]
    assert values_of(taking(project, lab).project) == values_of(project)


def test_a_value_without_a_sample_is_reported_and_waits_for_it():
    merged = taking(awaiting("G7"), pd.DataFrame({"Sample": ["G7", "H9"], "y": [4.5, 6]}))
    assert "No Sample here matches “H9”" in " ".join(merged.notes)
    project = taking(merged.project, smooth(1, 5).drop(columns="y").assign(File="h-09")).project
    assert [value for _, value in values_of(project)] == ["4.5", "6"]
    assert not project.table.columns[0].missing.any()


def test_a_value_with_no_name_is_kept_once():
    lab = pd.DataFrame({"Sample": ["G7", "", "G8"], "y": [4.5, 6, 5]})
    project = taking(taking(awaiting("G7", "G8"), lab).project, lab).project
    assert values_of(project) == [("G7", "4.5"), ("G8", "5"), ("", "6")]


def test_another_quantity_and_other_words_are_not_taken_for_results_or_names():
    project = taking(awaiting("G7"), pd.DataFrame({"Sample": ["G7"], "moisture": [4.5]})).project
    assert values_of(project) == [("G7", "")]
    project = taking(project, smooth(4, 3).assign(**{"Operator name": "Ann"})).project
    assert [name for name, _ in values_of(project)] == ["G7", "", "", "", ""]
    remarks = [f"the flask number {n} was left overnight" for n in range(12)]
    assert name_column(project_of(smooth(12).assign(Notes=remarks))) is None


def test_samples_may_be_named_by_numbers():
    project = project_of(smooth(12).assign(ID=range(101, 113)))
    project = taking(project, smooth(2, 3).drop(columns="y").assign(File=[115, 116])).project
    project = taking(project, pd.DataFrame({"Sample": ["0116", "115.txt"], "y": [4, 3]})).project
    assert values_of(project) == [("115", "3"), ("116", "4")]


def test_a_paste_goes_by_name_only_if_it_is_names_and_values():
    project = awaiting("G7", "G8")
    result, names = project.table.index("y"), project.table.index("Sample")
    block = [["g8", "6"], ["g7", "4.5"]]
    assert pasted_values(project, block, [0, 1], result) == "Sample\ty\ng8\t6\ng7\t4.5\n"
    assert pasted_values(project, [["ID", "y"], *block], [0, 1, 2], 0).startswith("ID\ty\n")
    assert not pasted_values(project, [["G7", "4.5"], ["G8", "6"]], [12, 13], names)
    assert not pasted_values(project, [["H1", "4.5"], ["H2", "6"]], [14, 15], names)
    assert not pasted_values(project, [["1", "4.5"], ["2", "6"]], [0, 1], 0)


def test_a_count_of_days_is_not_taken_for_the_numbers_of_the_runs():
    def is_by_name(first, header, numbers):
        project = project_of(smooth(12).assign(Run=range(first, first + 12)))
        block = [[header, "y"], *([str(number), "4.5"] for number in numbers)]
        return bool(pasted_values(project, block, range(len(block)), 3))

    assert not is_by_name(1, "Day", [1, 1, 2, 3])
    assert is_by_name(1, "Sample", [4, 2, 3])
    assert is_by_name(301, "Vial", [304, 302])


def test_pasted_values_are_of_the_result_that_they_are_pasted_on():
    frame = named(smooth(12).assign(z=lambda f: f.a * f.b))
    project = project_of(frame, roles={"result": "z"})
    block = [["s2", "6"], ["s1", "4.5"]]
    for under, result in (("z", "z"), ("y", "y"), ("a", "y")):
        text = pasted_values(project, block, [0, 1], project.table.index(under))
        assert text.startswith(f"Sample\t{result}\n")


@pytest.fixture(scope="module")
def calibration():
    return frozen(project_of(named(smooth(50))))


def later_rows(count=20):
    frame = smooth(count, 7)
    frame[["a", "b", "c"]] *= 0.8  # well inside the data
    truth = 5 + np.sin(2.5 * frame.a) + frame.b**2
    return named(frame.assign(y=truth + np.random.default_rng(3).normal(0, 0.1, count)), "N")


def routine_after(project, frame):
    study = StudyCache().study(taking(project, frame).project)
    return study, since_freeze(study).answer()


def test_the_figures_are_those_of_the_model_as_it_was_before_the_rows_came(calibration):
    (project, before), later = calibration, later_rows(26)
    study, routine = routine_after(project, later)
    misses = answers(before, later)[0] - later.y
    np.testing.assert_allclose(routine.chart.misses, misses, atol=1e-9)
    np.testing.assert_allclose(routine.chart.bias, misses.rolling(20, 1).mean(), atol=1e-9)
    np.testing.assert_allclose(routine.chart.error, (misses**2).rolling(20, 1).mean() ** 0.5)
    assert routine.judgement.code == "no-drift"
    assert "drifted" not in codes(study)


@pytest.mark.parametrize(
    ("added", "code", "words"),
    [
        (np.full(20, 0.25), "drifted", "predicts too low"),
        (np.tile([0.4, -0.4], 10), "drifted", "misses by more"),
        (np.eye(20)[6] * 30, "missed-sample", "N-007"),
    ],
)
def test_it_says_what_went_wrong(calibration, added, code, words):
    study, _ = routine_after(calibration[0], later_rows().assign(y=lambda f: f.y + added))
    assert study.findings[0].code == code
    assert words in study.findings[0].message


def test_only_independent_unseen_rows_are_counted(calibration):
    later, trained = later_rows(6), named(smooth(50))
    scans = later.assign(a=later.a + 0.001, Sample=later.Sample + "_2")
    copies = named(trained[:3], "C")
    rescans = trained[3:5].assign(a=0.1, Sample=lambda f: f.Sample + "_2")
    far = named(later[:1].assign(a=9), "F")
    _, routine = routine_after(calibration[0], pd.concat([later, scans, copies, rescans, far]))
    assert list(routine.charted.row_names) == list(later.Sample)
    assert "5 rows that the model had learned from and 1 row flagged" in routine.statement


def test_a_zero_on_a_log_scale_is_not_counted_as_a_hit():
    project, _ = frozen(project_of(named(smooth(30)), scale="log", folds=2))
    _, routine = routine_after(project, later_rows(3).assign(y=[5.0, 0.0, 5.5]))
    assert list(routine.charted.row_names) == ["N-001", "N-003"]
    assert "1 row with only a bound" in routine.statement


def test_samples_that_are_mostly_outside_are_a_warning_and_are_judged(calibration):
    study, routine = routine_after(calibration[0], later_rows(6).assign(a=lambda f: f.a + 4))
    assert "new-samples-outside" in codes(study)
    assert len(routine.chart) == 6


def test_sealed_rows_are_neither_listed_nor_counted():
    project = project_of(named(smooth(30)))
    project, _ = frozen(seal_rows(project, frozenset({1, 2})))
    project = seal_rows(taking(project, later_rows(3)).project, frozenset({30}))
    for one in (project, restore_rows(project, frozenset({1, 2}))):  # measured before the freeze
        study = StudyCache().study(one)
        lines = samples_table(study, since_freeze(study).answer())
        assert [line[1] for line in lines[1:]] == ["N-002", "N-003"]


def test_next_keeps_away_from_what_was_run_since_and_says_why(calibration):
    def suggested(project):
        planning = Planning([StudyCache().study(project)])
        *_, advice = advise(planning.campaign, 2, None, silent, 0)
        return advice.suggestions.x, planning.about_frozen

    first, said = suggested(calibration[0])
    assert not said
    runs = pd.DataFrame(first, columns=list("abc")).assign(y=[5.0, 5.1])
    again, said = suggested(taking(calibration[0], runs).project)
    under_way, _ = suggested(taking(calibration[0], runs.drop(columns="y")).project)
    np.testing.assert_allclose(again, under_way)
    assert not np.allclose(again, first, atol=0.05)
    assert "takes 2 later runs as pending" in said


def test_classes_are_followed_by_the_share_misjudged():
    project, _ = frozen(project_of(two_classes(60)))
    later = later_rows().assign(y=lambda f: np.where(f.y > 5.5, "high", "low"))
    assert routine_after(project, later)[1].judgement.code == "no-drift"
    swapped = later.assign(y=np.where(later.y == "low", "high", "low"))
    assert routine_after(project, swapped)[1].judgement.code == "drifted"


@pytest.mark.slow
def test_a_curve_is_one_sample_and_is_judged_at_every_point():
    frame, hours = smooth(22).drop(columns="y") * 0.9, np.array([1, 2, 4, 8])
    frame[14:] *= 0.5
    release = 100 * (1 - np.exp(-np.outer(0.3 + 0.15 * frame.a, hours)))
    release += np.random.default_rng(0).normal(0, 0.5, release.shape)
    points = [f"Release {at} h" for at in hours]
    frame[points] = release.round(2)
    project, lead = result_called(project_of(frame[:14], target=None), "Release")
    project, _ = frozen(show(project, lead.id))
    study, routine = routine_after(project, frame[14:])
    assert (len(routine.chart), routine.judgement.code) == (8, "no-drift")
    assert "frozen-rows-changed" not in codes(study)
    frame[points[0]] += 20
    _, shifted = routine_after(project, frame[14:])
    np.testing.assert_allclose(shifted.chart.misses, routine.chart.misses - 20 / 4)


def test_a_sound_model_rarely_raises_the_alarm_and_a_shifted_one_usually_does():
    random, alarms = np.random.default_rng(0), []
    for _ in range(600):
        trained = random.normal(size=40)
        stated = StatedError(trained.std(ddof=1), 40, 3.0)
        misses = random.normal(size=20) + trained.mean()
        charts = (control_chart(own, own**2, stated) for own in (misses, misses + 1.2))
        alarms.append([chart.has_drifted for chart in charts])
    sound, shifted = np.mean(alarms, axis=0)
    assert sound < 0.015
    assert shifted > 0.85


@pytest.mark.slow
def test_the_whole_loop_on_the_command_line(tmp_path, monkeypatch, capsys):
    def run(command):
        assert cli.main([*command.split(), "--json"], write_report=None) == 0
        return json.loads(capsys.readouterr().out)

    monkeypatch.chdir(tmp_path)
    frame = mixtures(38)
    frame[:30].to_csv("old.csv", index=False)
    spectra = frame[30:].drop(columns="y").to_numpy().copy()
    spectra[2, 60] += 3
    (tmp_path / "today").mkdir()
    for number, spectrum in enumerate(spectra, 1):
        np.savetxt(f"today/N-{number:02}.txt", np.column_stack([AXIS, spectrum]))
    pd.DataFrame({"ID": [f"n{n}" for n in range(1, 9)], "y": frame.y[30:]}).to_csv(
        "lab.csv", index=False
    )
    run("fit old.csv --target y --save p.ridgelab")
    since = run("freeze p.ridgelab")["frozen"]
    first = run("predict p.ridgelab today")
    assert first["frozen"] == since
    odd = [one for one in first["predictions"] if one["outside"]]
    assert [(one["name"], "unlike" in one["flag"]) for one in odd] == [("N-03", True)]
    assert run("append p.ridgelab today/N-01.txt")["added"] == 1
    assert run("append p.ridgelab today")["added"] == 7
    assert run("append p.ridgelab lab.csv") | {"notes": 0} == {
        "rows": 38,
        "filled": 8,
        "added": 0,
        "notes": 0,
    }
    assert run("predict p.ridgelab today")["predictions"] == first["predictions"]
    misses = np.delete([one["value"] for one in first["predictions"]] - frame.y[30:].values, 2)
    found = run("monitor p.ridgelab")
    assert (found["bias"], found["error"]) == pytest.approx(
        (misses.mean(), np.mean(misses**2) ** 0.5)
    )
    assert [one["name"] for one in found["samples"]] == [f"N-0{n}" for n in range(1, 9)]
    assert cli.main(["fit", "p.ridgelab", "--model", "textbook"], write_report=None) == 2
    assert "is frozen" in capsys.readouterr().err
    assert run("unfreeze p.ridgelab")["frozen"] == {}


def test_freezing_another_result_does_not_change_which_one_scripts_get(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    smooth(12).assign(z=lambda f: f.a * f.b).to_csv("runs.csv", index=False)
    for command in (
        "fit runs.csv --target y --target z --folds 2 --save p.ridgelab",
        "freeze p.ridgelab --target z",
        "unfreeze p.ridgelab --target z",
    ):
        assert cli.main(command.split(), write_report=None) == 0
        project, _ = load_project(tmp_path / "p.ridgelab")
        assert project.target.name == "y"
        assert len(project.frozen) == command.startswith("freeze")


def test_an_odd_new_sample_is_warned_of_before_a_fault_of_the_calibration():
    frame, later = mixtures(24), mixtures(1, 1).drop(columns="y") + peak(1080)
    frame["y"] = np.random.default_rng(0).permutation(frame.y)
    project, _ = frozen(project_of(frame, folds=3))
    found = StudyCache().study(taking(project, later).project).findings
    assert [one.code for one in found if one.severity == "warning"] == ["odd-new-row", "no-skill"]
