from math import inf

import numpy as np
import pandas as pd
import pytest

import engine
from engine.edits.naming import rename_column, set_unit
from engine.edits.remedies import apply_fix
from engine.explanation.prediction import chance_above
from engine.project.natural_bounds import natural_bounds
from engine.study.study_cache import StudyCache
from engine.table.cells.units import split_header
from engine.table.table import Column
from tests.support import codes, study_of

HEADERS = {
    (0, 100): "Yield (%); % yield; Yield%; Product_Yield_PCT; Water (wt%); Fat (% w/w)",
    (0, inf): "Speed (km/h); Titer (g/L); x (µm); Life (h); Impurity (ppm); Count; yield_strength; "
    "yield; conversion; Purity; Selectivity; Mole fraction; Probability; Strength at 5% strain; "
    "Viscosity at 2 %; "
    "Elongation (%); Recovery (%); Yield (g); k (1/s); Conductivity (S/cm); Stress (MPa)",
    (-inf, inf): "Cloud point (°C); Tg (K); T (F); Zeta (mV); dG (kJ/mol); Angle (°); Gain (dB); "
    "log solubility (mol/L); logS; pH; Mass change (%); ΔP (bar); Shift (ppm); Error (mm); y; "
    "j (mA/cm2); Level (dBm); log10 count; Weight difference (g); E (meV)",
}


@pytest.mark.parametrize("bounds", HEADERS)
def test_bounds_go_by_the_kind_of_quantity(bounds):
    for header in HEADERS[bounds].split("; "):
        name, unit = split_header(header)
        assert natural_bounds(Column(name, "number", np.ones(3), unit)) == bounds, header


def ramp(header):
    """From 3 to 97, and asked far beyond either end."""
    x = np.linspace(0.03, 0.97, 20).round(3)
    y = (100 * x + np.random.default_rng(0).normal(0, 1.5, 20)).round(1).clip(0.5, 99.5)
    return pd.DataFrame({"x": [*x, -0.4, 1.4], header: [*y, np.nan, np.nan]})


def reach(study):
    return study.answers.low[0], study.answers.high[1]


def test_a_share_stays_within_0_to_100_until_one_click_frees_it():
    study = study_of(ramp("Yield (%)"), "Yield", folds=4)
    assert (reach(study), study.answers.value.tolist()) == ((0, 100), [0, 100])
    assert chance_above(study.validation, study.answers.posterior, 100.0).tolist() == [0, 0]
    (finding,) = (finding for finding in study.findings if finding.code == "natural-bounds")
    assert "from 0 to 100 %" in finding.message
    freed = StudyCache().study(apply_fix(study.project, finding))
    assert reach(freed)[0] < -20 and reach(freed)[1] > 120
    assert not codes(freed) & {"natural-bounds", "impossible-values"}


@pytest.mark.parametrize(("name", "whole"), [("Yield", 100), ("Fraction", 1)])
def test_a_name_alone_caps_nothing(name, whole):
    frame = ramp(name)
    frame[name] *= whole / 100
    low, high = reach(study_of(frame, name, folds=2))
    assert low == 0 and high > 1.2 * whole


def test_a_bound_that_the_data_pass_or_the_user_states_gives_way():
    frame = ramp("Yield (%)")
    frame.iloc[19, 1] = 101.0
    low, high = reach(study_of(frame, "Yield", folds=2))
    assert low == 0 and high > 120
    assert reach(study_of(ramp("Yield (%)"), "Yield", folds=2, lower=-5.0)) == (-5, 100)


def test_python_is_unbounded_unless_asked():
    frame = ramp("Yield (%)")[:20]
    assert engine.fit(frame[["x"]], frame["Yield (%)"]).predict([[-0.4]])[0] < -20


def test_a_held_out_row_has_no_say_in_its_own_bounds():
    frame = ramp("Mass (g)")
    frame.iloc[0] = [-0.1, 0.2]
    changed = frame.assign(**{"Mass (g)": frame["Mass (g)"].mask(frame.index == 0, -9.0)})
    held = [study_of(f, "Mass", folds=4, scale="linear").validation for f in (frame, changed)]
    assert [validation.predictions[0] for validation in held] == [0, 0]


def test_renaming_and_converting_keep_the_bounds():
    project = study_of(ramp("Yield (%)"), "Yield", folds=2).project
    changed = set_unit(rename_column(project, 1, "log change"), 1, "ppm", convert=True)
    assert reach(StudyCache().study(changed)) == pytest.approx((0, 1e6))


def test_likely_values_behind_a_limit_do_not_lift_the_bounds():
    x = np.linspace(0, 1, 30)
    y = 160 * x - 30 + np.random.default_rng(0).normal(0, 1, 30)
    cells = np.select([y < 5, y > 95], ["<5", ">95"], y.round(1).astype(str))
    table = pd.DataFrame({"x": [*x, -0.4, 1.4], "Yield (%)": [*cells, "", ""]})
    study = study_of(table, "Yield", folds=3, scale="linear")
    assert study.model.spec.pseudo.value.min() < 0
    assert reach(study) == (0, 100)
