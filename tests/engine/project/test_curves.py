"""Which columns are a curve, and what becomes of it in edits and in validation."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from engine.base import InputError
from engine.edits.columns import delete_columns, insert_column
from engine.edits.forms import set_form
from engine.edits.roles import set_role, show_curve
from engine.edits.rows import seal_rows
from engine.findings.finding import FitEvidence
from engine.findings.testing import thinned_curves
from engine.numerics import fitting
from engine.numerics.options import Options
from engine.planning.goals import Goal
from engine.project.curves import possible_curves
from engine.study import arrays
from engine.study.looks import run_sealed
from engine.study.study_cache import StudyCache
from engine.table.curves import curve_of
from engine.table.table import Column
from engine.validation.claim import Claim
from engine.validation.folds import make_folds
from tests import curves as spectra
from tests.gradients import exact_and_numeric
from tests.release import FACTORS, HOURS, in_columns, in_rows
from tests.support import project_of


def with_curve(frame):
    project = project_of(frame, target=None, folds=3)
    return show_curve(project, possible_curves(project.table)[0])


def names(columns):
    return [column.name for column in columns]


@pytest.mark.parametrize(
    ("headers", "name", "axis", "unit"),
    [
        (["Release (1 h)", "Release (2 h)", "Release (4 h)"], "Release", [1, 2, 4], "h"),
        (["Q 30 min (%)", "Q 2 h (%)", "Q 1 h (%)"], "Q", [0.5, 1, 2], "h"),
        (["OD600 t=0", "OD600 t=30 min", "OD600 t=90 min"], "OD600", [0, 30, 90], "min"),
        (["Weight day 1", "Weight day 2", "Weight day 3"], "Weight", [1, 2, 3], "d"),
        (["pH at 0.5 mL", "pH at 1 mL", "pH at 2 mL"], "pH", [0.5, 1, 2], "mL"),
        (["conv_5min", "conv_10min", "conv_20min"], "conv", [5, 10, 20], "min"),
        (["1 h", "2 h", "8 h"], "", [1, 2, 8], "h"),
        (["Q .5 h", "Q 1 h 30 min", "Q 2 h"], "Q", [0.5, 1.5, 2], "h"),
        (["Q 0h30", "Q 1h", "Q 2h15"], "Q", [30, 60, 135], "min"),
        (["Q 0.125 s", "Q 900 s", "Q 3,600 s"], "Q", [0.125, 900, 3600], "s"),
        (["Q 1e-3 M", "Q 1e-2 M", "Q 1e-1 M"], "Q", [0.001, 0.01, 0.1], "M"),
        (["Q 1 h 37 °C", "Q 2 h 37 °C", "Q 4 h 37 °C"], "Q 37 °C", [1, 2, 4], "h"),
        (["Q 1 h pH 2", "Q 1 h pH 5", "Q 1 h pH 7"], "Q 1 h", [2, 5, 7], "pH"),
        (["Q (1 h, %)", "Q (2 h, %)", "Q (4 h, %)"], "Q (%)", [1, 2, 4], "h"),
        (["Q D7", "Q D50", "Q D90"], "Q", [7, 50, 90], "d"),
    ],
)
def test_headers_give_the_axis(headers, name, axis, unit):
    frame = in_columns(hours=np.array([1, 2, 4])).set_axis([*FACTORS, *headers], axis=1)
    (curve,) = possible_curves(project_of(frame, target=None).table)
    assert (curve.name, curve.axis.tolist(), curve.axis_unit) == (name, axis, unit)


@pytest.mark.parametrize("header", ["Temp {}", "T{}", "Time {}", "x{}", "pH {}", "A {}00 nm"])
def test_numbered_columns_are_no_curve_however_they_run(header):
    numbered = [header.format(number) for number in range(1, 7)]
    frame = in_columns().set_axis([*FACTORS, *numbered], axis=1)
    assert not possible_curves(project_of(frame, target=None).table)


def test_particle_sizes_are_no_days():
    frame = in_columns(hours=np.array([1, 2, 4])).set_axis([*FACTORS, "D10", "D50", "D90"], axis=1)
    assert not possible_curves(project_of(frame, target=None).table)


def test_the_axis_is_not_named_as_a_factor_is():
    data = arrays.dataset(with_curve(in_columns().rename(columns={"Flow": "Time"})))
    assert [field.name for field in data.fields] == ["Heat", "Time", "Time on the curve"]


def test_unrelated_columns_and_spectra_are_no_curve():
    noise = np.random.default_rng(0).random((20, 3))
    for frame in (pd.DataFrame(noise, columns=["T 1 h", "T 2 h", "T 4 h"]), spectra.mixtures()):
        assert not possible_curves(project_of(frame, target=None).table)


def test_a_curve_stays_an_input_of_another_result_but_never_of_a_curve():
    frame = pd.concat([in_columns(), in_columns(header="Swelling {:g} h").iloc[:, 2:] / 3], axis=1)
    assert names(with_curve(frame).features) == FACTORS
    other = project_of(in_columns().assign(y=np.arange(14.0) % 5))
    assert not other.table.arrays


def test_the_user_can_part_a_curve():
    project = set_form(with_curve(in_columns()), range(2, 8), "plain")
    assert not project.table.arrays and not possible_curves(project.table)
    assert arrays.dataset(project).axis is None


def test_points_come_and_go_and_the_goal_stays():
    goal = Goal(timed=(Goal(high=20, at=2),), axis_unit="h")
    project = with_curve(in_columns()).with_response(goal=goal)
    project = set_role(delete_columns(project, [7]), [2], "ignored")
    project = insert_column(project, 0, Column("Release 1 d", "number", np.linspace(90, 99, 14)))
    assert curve_of(project.table, project.shown).axis.tolist() == [1, 2, 4, 8, 24]
    assert project.response.goal == goal and names(project.features) == FACTORS


@pytest.mark.slow
def test_blanks_bounds_and_failures_are_taken_cell_by_cell():
    frame = in_columns().astype(object)
    frame.iloc[0, 3::2], frame.iloc[1, 2], frame.iloc[2, 2:], frame.iloc[3, 2:] = "", "<5", "", ""
    frame.iloc[3, 2] = "failed"
    study = StudyCache().study(with_curve(frame))
    data = study.data
    assert data.samples.along[data.row_ids == 0].tolist() == [0.5, 2, 8]
    assert data.cells(data.samples.side < 0) == [(study.project.table.columns[2].id, 1)]
    assert study.asked.tolist() == [2] and len(data.samples.failed) == 1


def test_a_row_with_no_setting_is_not_predicted():
    frame = in_columns().assign(Batch=[f"F{run}" for run in range(14)])
    frame.iloc[12, 2:-1] = frame.iloc[13, :-1] = np.nan
    study = StudyCache().study(with_curve(frame))
    assert study.asked.tolist() == [12]
    with pytest.raises(InputError, match="Row 14 is empty"):
        study.explain(13)


def test_a_curve_is_not_predicted_from_one_of_its_own_points():
    with pytest.raises(InputError, match="its own baseline"):
        arrays.dataset(set_role(with_curve(in_columns()), [5], "baseline"))


@pytest.mark.slow
def test_what_all_curves_share_is_no_skill_and_no_run_sees_itself():
    """Each run has a level of its own, which the factors do not explain."""
    frame, shifts = in_columns(16), np.random.default_rng(3).normal(0, 5, (16, 1))
    frame.iloc[:, 2:] = (20 * np.log(HOURS) + shifts).round(2) + frame.iloc[:, 2:] / 1000
    study = StudyCache().study(with_curve(frame))
    validation, readings = study.validation, frame.iloc[:, 2:].to_numpy()
    assert validation.cluster.max() + 1 == len(frame)
    for fold in validation.folds:
        trained, tested = (np.unique(study.data.row_ids[own]) for own in (fold.train, fold.test))
        assert not set(trained) & set(tested)
        average = np.tile(readings[trained].mean(axis=0), len(tested))
        np.testing.assert_allclose(validation.null_predictions[fold.test], average)
    assert validation.error.value > 0.9 * shifts.std()
    assert "no-skill" in [finding.code for finding in study.findings]


def test_replicate_runs_of_a_few_recipes_are_dealt_into_folds_as_they_are_in_rows():
    wide, long = in_columns(12), in_rows(12)
    wide[FACTORS] = np.repeat([[0, 0], [1, 0], [0, 1]], 4, axis=0)
    long[FACTORS] = np.repeat(wide[FACTORS].to_numpy(), len(HOURS), axis=0)
    projects = with_curve(wide), project_of(long, "Release", {"group": "Batch"})
    folds = [make_folds(arrays.dataset(project).samples, 3, 0) for project in projects]
    of_columns, of_rows = ([fold.test.tolist() for fold in own] for own in folds)
    assert of_columns == of_rows


@pytest.mark.slow
def test_a_sealed_run_is_tested_at_every_point():
    project = seal_rows(with_curve(in_columns()), frozenset([1, 4]))
    plain = run_sealed(StudyCache().study(project), Claim()).plain
    assert (plain.units, len(plain.samples)) == (2, 12)


def test_dense_curves_are_thinned_but_keep_every_run_and_time():
    data = arrays.dataset(with_curve(in_columns(200, hours=np.arange(1, 41) / 2)))
    assert len(data.samples) <= 2500 and len(data.samples.rows_of_runs) == 200
    assert len(np.unique(data.samples.along)) == 40
    (finding,) = thinned_curves(FitEvidence(data, None, None))
    assert f"8,000 readings of Release, {len(data.samples):,} are" in finding.message


def test_a_hundred_runs_of_two_dozen_points_are_not_thinned():
    data = arrays.dataset(with_curve(in_columns(100, hours=np.arange(1, 25))))
    assert len(data.samples) == 2400 and not list(thinned_curves(FitEvidence(data, None, None)))


def test_the_member_for_curves_has_the_right_gradient():
    model = fitting.fit(arrays.dataset(with_curve(in_columns(8))).samples, Options(doubt=False))
    np.testing.assert_allclose(*exact_and_numeric(model, "curves"), rtol=1e-3, atol=1e-4)


def test_curves_that_step_with_a_factor_are_left_to_their_own_member():
    frame = in_columns(20)
    smooth = arrays.dataset(with_curve(frame)).samples
    steps = (smooth.x[:, 0] > 0.5) + 0.5 * (smooth.x[:, 1] > 0.4)
    y = (1 + steps) * np.log(1 + smooth.along) + np.random.default_rng(0).normal(
        0, 0.03, len(steps)
    )
    shares = [
        fitting.fit(one, Options(scale="linear")).spec.tuned.weights.get("curves", 0)
        for one in (smooth, replace(smooth, y=y))
    ]
    assert shares[0] < 0.3 and shares[1] > 0.7
