"""Several scans of each sample and one lab value: joined by name, held out and doubted together."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from engine.edits.known_rows import likeliest_key
from engine.edits.merging import append_rows, join_table
from engine.edits.remedies import apply_fix
from engine.edits.roles import set_role
from engine.edits.run_sheet import IncomingSheet
from engine.storage.reading import read_table
from engine.study.arrays import dataset
from engine.table.alignment import texts_of
from tests.curves import mixtures
from tests.support import project_of, study_of


def scanned(samples=12, scatter=0.002):
    """Three scans of each, with their names and results. The first two samples share a result."""
    frame, random = mixtures(samples, scatter=0.0, noise=0.01), np.random.default_rng(3)
    frame.iloc[1] = frame.iloc[0] + np.append(random.normal(0, 0.01, frame.shape[1] - 1), 0)
    frame = frame.loc[frame.index.repeat(3)].reset_index(drop=True).round({"y": 2})
    frame.iloc[:, :-1] += random.normal(0, scatter, (len(frame), frame.shape[1] - 1))
    frame.insert(0, "File", [f"B{row // 3 + 1:02}_{row % 3 + 1}" for row in frame.index])
    return frame


def lab_sheet(frame):
    return pd.DataFrame({"Sample": frame.File.str[:3], "y": frame.y})[::3]


def merged(project, frame, by="join"):
    other = read_table(frame.to_csv(index=False), like=project.table).table
    matching = IncomingSheet.of(other).match(project)
    if by == "append":
        return append_rows(project, matching)
    return join_table(project, matching, likeliest_key(other, project))


@pytest.mark.parametrize("way", ["join", "append", "sheet first"])
def test_a_first_calibration_gives_each_scan_its_sample_s_value_and_holds_them_out(way):
    frame = scanned()
    spectra, lab = frame.drop(columns="y"), lab_sheet(frame)
    if way == "sheet first":
        found = merged(project_of(lab), spectra)
    else:
        found = merged(project_of(spectra, target=None), lab, way)
    assert not found.clashes
    table = found.project.table
    data = dataset(set_role(found.project, [table.index("y")], "target"))
    order = np.argsort(data.samples.x[:, 0])
    expected = frame.sort_values("1000")
    np.testing.assert_allclose(data.samples.y[order], expected.y)
    pairs = set(zip(data.samples.tied[order], expected.index // 3, strict=True))
    assert len(pairs) == len(set(data.samples.tied)) == 12


def test_repeated_lab_readings_do_not_copy_the_other_results():
    ours = pd.DataFrame({"Sample": ["B1", "B2", "B3"], "x": [1.5, 2.5, 4.5], "y": [3.1, 4.2, 5.7]})
    readings = pd.DataFrame({"Vial": ["B1_1", "B1_2", "B2_1", "B3_1"], "z": [0.1, 0.2, 0.3, 0.4]})
    table = merged(project_of(ours), readings).project.table
    assert texts_of(table.columns[table.index("y")]) == ["3.1", "4.2", "5.7", ""]


def test_a_lettered_compound_is_no_scan_where_other_names_match():
    ours = pd.DataFrame({"Name": ["C1", "C2", "C3", "C3a"], "y": [3.1, 4.2, 5.7, 1.1]})
    theirs = pd.DataFrame({"Name": ["C1", "C2", "C3"], "mp": [80.5, 91.5, 77.5]})
    assert "The file has nothing for row 4." in merged(project_of(ours), theirs).notes


def test_names_tie_a_few_scans_but_not_a_series_of_samples():
    frame = mixtures(40).assign(File=[f"S{row}" for row in range(40)])
    frame.loc[1, ["File", "y"]] = "S0_2", frame.y[0]
    tied = dataset(project_of(frame)).samples.tied
    assert tied[0] == tied[1] and len(set(tied)) == 39
    series = mixtures(40).assign(File=[f"S{row // 4}-{row % 4}" for row in range(40)])
    assert dataset(project_of(series)).samples.tied is None


@pytest.mark.parametrize(("scatter", "are_scans"), [(0.4, True), (3.0, False)])
def test_beside_sorted_classes_names_tie_only_rows_that_are_alike(scatter, are_scans):
    random = np.random.default_rng(0)
    readings = random.normal(size=(20, 4)).repeat(3, axis=0) + random.normal(0, scatter, (60, 4))
    frame = pd.DataFrame(readings, columns=["Ash", "Acid", "Hue", "Phenols"])
    frame.insert(0, "Sample", [f"Plate{row // 3 + 1}_{row % 3 + 1}" for row in frame.index])
    frame["y"] = np.repeat(["red", "white"], 30)
    assert dataset(project_of(frame)).samples.has_scans == are_scans
    assert not dataset(project_of(frame.drop(columns="Sample"))).samples.has_scans


def test_subsamples_that_share_a_lab_value_stay_together_whatever_their_names():
    frame = scanned(16)
    frame["y"] = frame.y[frame.index // 6 * 6].to_numpy()
    assert len(set(dataset(project_of(frame)).samples.tied)) == 8


def test_scans_do_not_confirm_their_own_wrong_lab_value():
    frame = scanned(20)
    frame.loc[30:32, "y"] += 5
    study = study_of(frame, folds=2)
    (finding,) = (one for one in study.findings if one.code == "suspect-row")
    assert "(B11_1) and 2 more scans" in finding.message
    assert apply_fix(study.project, finding).excluded == {30, 31, 32}


def test_another_spectrum_under_a_known_name_is_pointed_out():
    frame = mixtures(14).assign(File=[f"G-{row:03}" for row in range(14)])
    project, new = project_of(frame[:12]), frame[12:].drop(columns="y")
    assert not merged(project, new, "append").cautions
    found = merged(project, new.assign(File=["G-001", "G-099"]), "append")
    assert "here already: G-001 (rows 2 and 13)." in found.notes[0]


@pytest.mark.parametrize("way", ["join", "append"])
def test_an_open_scan_of_a_sealed_sample_gets_no_value(way):
    frame = scanned()
    project = project_of(frame.assign(y=frame.y.where(frame.index < 30)))
    project = replace(project, sealed=frozenset(project.table.row_ids[[30, 31]].tolist()))
    table = merged(project, lab_sheet(frame), way).project.table
    values = table.columns[table.index("y")].values
    assert np.flatnonzero(np.isnan(values)).tolist() == [32]
