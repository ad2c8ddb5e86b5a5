"""What may only be untried is offered as a question. What the columns plainly are is in force."""

import itertools

import numpy as np
import pytest

from engine.domain.values import Domain
from tests.domains import named, seen

USUAL = {"palladium": "THF", "nickel": "DMF", "copper": "DMSO", "iron": "THF"}
PERMITTIVITY = {"THF": 7.6, "DMF": 36.7, "DMSO": 46.7}
HEAT = {"palladium": 40, "nickel": 60, "copper": 80, "iron": 110}
METALS = np.repeat(list(USUAL), 6)


def usual_solvent(r):
    return {"Catalyst type": METALS, "Solvent type": [USUAL[metal] for metal in METALS]}


def usual_heat(r):
    return {"Catalyst": METALS, "Temp (°C)": [HEAT[metal] for metal in METALS]}


def missing_pair(r):
    pairs = [p for p in itertools.product("abc", "xyz") if p != ("a", "x")] * 25
    return {"Metal": [metal for metal, _ in pairs], "Ligand": [ligand for _, ligand in pairs]}


def usual_volume(r):
    parts = np.array([3 * r.multinomial(20, r.dirichlet([0.7] * 4)) for _ in range(60)])
    return {f"{name} (mL)": parts[:, place] for place, name in enumerate("ABC")}


def few_additives(r):
    rows = [
        r.permutation([r.choice([1, 2, 5]), r.choice([0, 1, 3, 4]), 0, 0, 0]) for _ in range(80)
    ]
    return dict(zip("ABCDE", np.array(rows).T, strict=True))


def never_wet(r):
    metal = np.resize(["a", "b", "c"], 90)
    return {"Metal": metal, "Water": np.where(metal == "a", 0, r.choice([0, 5, 10, 15], 90))}


GUESSES = {
    usual_solvent: lambda run: USUAL[run["Catalyst type"]] == run["Solvent type"],
    usual_heat: lambda run: HEAT[run["Catalyst"]] == run["Temp"],
    missing_pair: lambda run: (run["Metal"], run["Ligand"]) != ("a", "x"),
    usual_volume: lambda run: run["A"] + run["B"] + run["C"] <= 60,
    few_additives: lambda run: sum(run[name] > 0 for name in "ABCDE") <= 2,
    never_wet: lambda run: run["Metal"] != "a" or run["Water"] == 0,
}


def with_time(columns, random):
    return columns | {"Time (h)": random.uniform(1, 9, len(next(iter(columns.values()))))}


def runs_in(region):
    return named(region, region.sample(300, np.random.default_rng(0)))


@pytest.mark.parametrize("make", GUESSES)
def test_a_guess_is_off_until_it_is_accepted(make):
    random = np.random.default_rng(0)
    region = seen(columns := with_time(make(random), random))
    assert region.offered
    assert (region.rules, region.rules_text) == ((), "")
    assert not all(map(GUESSES[make], runs_in(region)))
    declined = Domain(dismissed=tuple(rule.dismissal for rule in region.offered))
    assert not seen(columns, declined).offered
    accepted = seen(columns, Domain(rules=tuple(rule.formula for rule in region.offered)))
    assert all(map(GUESSES[make], runs_in(accepted)))
    assert not accepted.offered


def test_a_solvent_that_is_freed_from_its_catalyst_keeps_its_properties():
    columns = usual_solvent(None)
    columns["Permittivity"] = [PERMITTIVITY[solvent] for solvent in columns["Solvent type"]]
    runs = runs_in(seen(with_time(columns, np.random.default_rng(0))))
    assert all(run["Permittivity"] == PERMITTIVITY[run["Solvent type"]] for run in runs)
    assert len({(run["Catalyst type"], run["Solvent type"]) for run in runs}) == 12


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Metal class", ["noble", "base", "noble", "base"]),
        ("Melting temp", [1555, 1455, 1085, 1538]),
        ("Period", [5, 4, 4, 3]),
    ],
)
def test_what_describes_a_level_follows_it_unasked(name, values):
    columns = {"Metal": METALS, name: np.repeat(values, 6)}
    region = seen(with_time(columns, np.random.default_rng(0)))
    assert not region.offered
    assert {(run["Metal"], run[name]) for run in runs_in(region)} == set(
        zip(USUAL, values, strict=True)
    )


def test_centre_points_are_not_taken_for_an_absent_factor():
    corners = np.array([*itertools.product([-1, 1], repeat=2), (0, 0), (0, 0)] * 6)
    region = seen(with_time({"A": corners[:, 0], "B": corners[:, 1]}, np.random.default_rng(0)))
    assert region.rules + region.offered == ()
