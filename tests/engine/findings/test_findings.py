import numpy as np
import pandas as pd
import pytest

from engine.edits.remedies import apply_fix
from engine.findings.curve import diagnose_curve, rows_for_error
from engine.study.study_cache import StudyCache
from engine.validation.curve import LearningCurve
from tests.support import codes, smooth, study_of

BASE = smooth(80)
ROW = np.arange(80)
RANDOM = np.random.default_rng(5)
TEXTBOOK = {"model": "textbook"}
LINE = smooth(60, noise=0.3).assign(y=lambda f: f.y - f.b**2)[["a", "y"]]
FAULTS = {
    "sigma-too-small": (BASE, TEXTBOOK | {"sigma_factor": 0.02}),
    "sigma-too-large": (BASE, TEXTBOOK | {"sigma_factor": 60.0}),
    "overfit": (LINE, {"model": "textbook", "kernel": "matern32", "lam": 1e-9}),
    "underfit": (BASE, {"lam_factor": 1e4}),
    "no-skill": (BASE.assign(y=RANDOM.normal(size=80)), {}),
    "suspect-row": (BASE.assign(y=BASE.y.mask(ROW == 7, 1000 * BASE.y)), {}),
    "possible-leak": (BASE.assign(a=2 * BASE.y + RANDOM.normal(0, 0.02, 80)), {}),
    "confounded": (BASE.assign(twin=BASE.a + RANDOM.normal(0, 0.02, 80)), {}),
    "drift": (BASE.assign(y=BASE.y + 0.8 * (ROW > 55)), {}),
    "residual-modes": (BASE.assign(y=BASE.y + 3 * (ROW % 2)), {}),
    "residual-skew": (smooth(200).assign(y=lambda f: f.y + RANDOM.exponential(0.6, 200)), {}),
    "residual-trend": (BASE, TEXTBOOK | {"sigma": 100.0, "lam": 1e-4}),
    "test-mismatch": (
        BASE.assign(hour=ROW * 0.5, a=ROW / 40 - 1, y=5 + np.sin(ROW / 5) + BASE.b / 20),
        {"roles": {"time": "hour"}},
    ),
    "group-scatter": (
        BASE.assign(lot=ROW % 8, y=BASE.y + np.cos(ROW % 8)),
        {"roles": {"group": "lot"}},
    ),
    "impossible-values": (BASE.assign(y=(BASE.y - 5).clip(0)), {}),
    "cheap-estimate": (BASE.assign(guess=BASE.y + RANDOM.normal(0, 0.2, 80)), {}),
}


@pytest.mark.slow_after_first_case
@pytest.mark.parametrize("code", FAULTS)
def test_each_planted_fault_is_found(code):
    frame, options = FAULTS[code]
    assert code in codes(study_of(frame, **options))


@pytest.mark.slow_after_first_case
@pytest.mark.parametrize(
    "code",
    [
        "sigma-too-small",
        "underfit",
        "suspect-row",
        "possible-leak",
        "cheap-estimate",
        "impossible-values",
    ],
)
def test_a_remedy_clears_its_finding(code):
    study = study_of(FAULTS[code][0], **FAULTS[code][1])
    finding = next(finding for finding in study.findings if finding.code == code)
    assert code not in codes(StudyCache().study(apply_fix(study.project, finding)))


@pytest.mark.parametrize("column", ["a", "y"])
def test_a_value_a_thousand_times_too_large_is_the_first_finding(column):
    frame = smooth(25) + 2
    frame.loc[11, column] *= 1000
    first = study_of(frame).findings[0]
    assert (first.code, first.row_ids[0], first.column) == ("suspect-row", 11, column)


@pytest.mark.parametrize(("typed", "is_slip"), [(750, True), (250, False)])
def test_a_setting_with_a_slipped_decimal_is_named_and_a_bold_one_is_not(typed, is_slip):
    frame = smooth(34).assign(Temp=np.tile(np.arange(40.0, 121, 5), 2))
    frame.loc[11, "Temp"] = typed
    found = [f for f in study_of(frame).findings if (f.code, f.column) == ("suspect-row", "Temp")]
    assert [(f.row_ids, "Was 75 meant?" in f.remedy) for f in found] == [((11,), True)] * is_slip


@pytest.mark.parametrize(("typed", "is_slip"), [(0.1, True), (0.3, False)])
def test_a_result_with_a_slipped_decimal_is_told_from_a_failed_run(typed, is_slip):
    frame = (smooth(40) + 20).round(1)
    true = frame.y[11]
    frame.loc[11, "y"] = round(typed * true, 2)
    first = study_of(frame).findings[0]
    assert (first.row_ids, f"was {true:g} meant?" in first.remedy) == ((11,), is_slip)


@pytest.mark.slow
def test_healthy_tables_get_no_warning_and_pure_noise_gets_no_skill():
    healthy = [study_of(smooth(50, seed)).findings for seed in range(8)]
    assert sum(any(f.severity == "warning" for f in findings) for findings in healthy) <= 1
    tables = [
        pd.DataFrame(np.random.default_rng(seed).normal(size=(30, 16))).add_prefix("v")
        for seed in range(5)
    ]
    assert all("no-skill" in codes(study_of(table, "v15")) for table in tables)


SIZES = np.array([10.0, 20, 40, 80, 160])
SHAPES = {
    "curve-healthy": (2 / SIZES**0.5, None),
    "curve-noise-limited": (np.hypot(0.3, 1 / SIZES**0.5), 0.3),
    "curve-flat-later": (np.array([0.7, 0.53, 0.5, 0.5, 0.5]), None),
    "curve-flat-start": (np.full(5, 0.99), None),
    "curve-rising": (np.array([0.6, 0.4, 0.45, 0.6, 0.8]), None),
}


def curve_of(shape):
    errors, noise = SHAPES[shape]
    return LearningCurve(SIZES, errors, 0.02 * errors, 1.0, noise, 180, True)


@pytest.mark.slow_after_first_case
@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_of_learning_curve_is_named(shape):
    assert diagnose_curve(study_of(smooth(8)).data, curve_of(shape)).code == shape


def test_the_forecast_extends_a_power_law_and_respects_the_noise():
    assert curve_of("curve-healthy").forecast(640) == pytest.approx(2 / 640**0.5, rel=0.25)
    assert "will not get" in rows_for_error(
        study_of(smooth(8)).data, curve_of("curve-noise-limited"), 0.25
    )


@pytest.mark.parametrize("newest", ["", "new"])
def test_blanks_in_the_newest_rows_are_named_and_are_no_drift(newest):
    lots = np.where(ROW < 56, np.random.default_rng(0).choice(["p", "q"], 80), newest)
    study = study_of(BASE.assign(Kind=lots), folds=2)
    assert codes(study) & {"drift", "blank-feature"} == {"drift" if newest else "blank-feature"}
    assert newest or any("24 of 80 rows: Kind" in finding.message for finding in study.findings)
