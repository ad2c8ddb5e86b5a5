"""Compound units and shares, against factors worked out from their definitions."""

import itertools

import pytest

from engine.storage.reading import read_table
from engine.table.cells import units

BY_MASS = ["g/g", "mg/kg", "w/w", "wt%", "wt. %", "% w/w", "%(w/w)", "% m/m", "ppmw", "g/100 g"]
BY_VOLUME = ["L/L", "µL/mL", "v/v", "vol%", "vol.-%", "% v/v", "% (V/V)", "v/v %", "ppmv", "cm³/m³"]
BY_AMOUNT = ["mol/mol", "mmol/mol", "mol%", "mol %", "mmol mol-1"]
KINDS = [BY_MASS, BY_VOLUME, BY_AMOUNT, ["at%", "at. %"], ["% w/v", "w/v", "g/L", "mg/100 mL"]]


@pytest.mark.parametrize(
    "unit", ["g/L·d", "g/L/d", "g/(L·d)", "g/L d", "g/L.d", "g/L*d", "g L-1 d-1", "g/L·d⁻¹"]
)
@pytest.mark.parametrize("goal", ["g/L·h", "g·L⁻¹·h⁻¹"])
def test_all_after_a_slash_divides(unit, goal):
    assert units.conversion(unit, goal).value(72) == pytest.approx(3)


@pytest.mark.parametrize(
    ("value", "unit", "to", "result"),
    [
        (2, "W/m·K", "mW/cm·K", 20),
        (4.2, "J/g·°C", "J/kg·K", 4200),
        (1, "L/m²·h·bar", "L/m2/h/MPa", 10),
        (5, "mPa.s", "Pa·s", 0.005),
        (5, "wt%", "mg/g", 50),
        (5, "% w/w", "wt%", 5),
        (0.25, "v/v", "vol%", 25),
        (2, "mol%", "mmol/mol", 20),
        (0.9, "% w/v", "g/L", 9),
        (0.9, "%", "% w/v", 0.9),
        (80, "mg/100 mL", "g/L", 0.8),
        (0.3, "mol/mol", "%", 30),
        (400, "ppm", "µL/L", 400),
        (400, "ppmv", "% v/v", 0.04),
        (24, "g/g·d", "1/h", 1),
    ],
)
def test_known_values(value, unit, to, result):
    assert units.conversion(unit, to).value(value) == pytest.approx(result)


def test_shares_convert_only_to_shares_of_the_same_thing():
    for one, other in itertools.product(KINDS, repeat=2):
        for unit, to in itertools.product(one, other):
            assert (units.conversion(unit, to) is not None) == (one is other), (unit, to)


@pytest.mark.parametrize(
    ("unit", "to"), [("g/L·h", "g·h/L"), ("mol/mol·h", "g/g·h"), ("mg/(g/L)", "mg/g/L")]
)
def test_what_only_looks_alike_does_not_convert(unit, to):
    assert units.conversion(unit, to) is None


def test_headers_and_rows_of_units_may_hold_them():
    rows = "1.5,2,3\n2.5,4,1\n"
    headed = read_table(f"Feed (g/(L·h)),Salt (% (w/v)),Rate (f(x))\n{rows}").table.columns
    assert [(c.name, c.unit) for c in headed] == [
        ("Feed", "g/(L·h)"),
        ("Salt", "% (w/v)"),
        ("Rate (f(x))", ""),
    ]
    lined = read_table(f"Ethanol,Salt,Sugar\nv/v,% w/v,g/100 mL\n{rows}").table.columns
    assert [column.unit for column in lined] == ["v/v", "% w/v", "g/100 mL"]
