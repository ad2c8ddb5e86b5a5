"""Rules and steps are inferred where the runs show them, and nowhere else."""

import itertools

import numpy as np
import pytest

from engine.domain.values import Domain
from tests.domains import design, named, seen, stated

SOLVENTS = {"water": (80.1, 100), "MeOH": (32.7, 65), "DMSO": (46.7, 189), "THF": (7.6, 66)}


def mixture(r, n=30):
    parts = 5 * r.multinomial(20, r.dirichlet([2] * 3), n)
    return {"A": parts[:, 0], "B": parts[:, 1], "C": parts[:, 2]}


def unlisted_balance(r, n=30):
    parts = np.array([5 * r.multinomial(20, r.dirichlet([1] * 4)) for _ in range(n)])
    return {f"{name} (vol%)": parts[:, place] for place, name in enumerate("ABC")}


def two_additives(r, n=40):
    parts = np.array([r.permutation([*r.choice([0.5, 1, 2], 2), 0, 0, 0, 0]) for _ in range(n)])
    return dict(zip("ABCDEF", parts.T, strict=True))


def loading(r, n=30, off=0.0):
    salt = np.resize(["none", "LiCl", "KBr"], n)
    return {"Salt": salt, "Loading": np.where(salt == "none", off, r.choice([5, 10, 15], n))}


def anneal(r, n=30):
    is_annealed = np.arange(n) % 3 > 0
    return {
        "Heat": is_annealed * r.choice([200, 300, 400], n),
        "Hold": is_annealed * r.choice([1, 2, 3], n),
    }


def ligand(r, n=30):
    metal = np.resize(["Pd", "Cu", "Fe"], n)
    return {"Metal": metal, "Ligand": np.where(metal == "Pd", r.choice(["PPh3", "XPhos"], n), "")}


def solvent(r, n=28):
    names = np.resize(list(SOLVENTS), n)
    known = np.array([SOLVENTS[name] for name in names])
    return {"Solvent": names, "Permittivity": known[:, 0], "Boils": known[:, 1]}


def ratio(r, n=30):
    cement, water = r.choice(range(300, 460, 10), n), r.choice(range(140, 215, 5), n)
    return {"Ratio": (100 * water / cement).round(1), "Cement": cement, "Water": water}


PATTERNS = {
    mixture: ("A + B + C = 100", lambda r: r["A"] + r["B"] + r["C"] == 100),
    unlisted_balance: ("A + B + C <= 100", lambda r: r["A"] + r["B"] + r["C"] <= 100),
    two_additives: (
        "at most 2 of A, B, C, D, E, F",
        lambda r: sum(r[c] > 0 for c in "ABCDEF") <= 2,
    ),
    loading: (
        'Loading only if Salt != "none"',
        lambda r: (r["Salt"] == "none") == (r["Loading"] == 0),
    ),
    anneal: ("Hold only if Heat != 0", lambda r: (r["Heat"] == 0) == (r["Hold"] == 0)),
    ligand: ('Ligand only if Metal = "Pd"', lambda r: (r["Metal"] == "Pd") == bool(r["Ligand"])),
    solvent: (
        "Permittivity and Boils follow from Solvent",
        lambda r: SOLVENTS[r["Solvent"]] == (r["Permittivity"], r["Boils"]),
    ),
    ratio: (
        "Ratio = 100 * Water / Cement",
        lambda r: r["Ratio"] == np.round(100 * (r["Water"] / r["Cement"]), 1),
    ),
}


def table(make, seed):
    random = np.random.default_rng(seed)
    columns = make(random)
    count = len(next(iter(columns.values())))
    return columns | {
        "Temp (°C)": random.choice([20, 40, 60, 80], count),
        "Time (h)": random.uniform(1, 9, count).round(1),
    }


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("make", PATTERNS)
def test_a_rule_that_the_runs_show_is_listed_obeyed_and_removable(make, seed):
    text, holds = PATTERNS[make]
    region, random = seen(columns := table(make, seed)), np.random.default_rng(0)
    rule = next(rule for rule in region.rules if rule.text == text)
    assert rule.reason.startswith("True of all")
    assert len(region.rules) == 1 or make is two_additives  # which also keeps their sum down
    sampled = region.sample(300, random)
    assert all(map(holds, named(region, np.vstack([sampled, region.near(sampled, random)]))))
    freed = seen(columns, Domain(dismissed=tuple(rule.dismissal for rule in region.rules)))
    assert not freed.rules
    assert not all(map(holds, named(freed, freed.sample(300, random))))


@pytest.mark.parametrize(
    ("make", "column", "slip"),
    [
        (mixture, "A", 450),
        (mixture, "B", 1),
        (unlisted_balance, "A (vol%)", 250),
        (solvent, "Boils", 10),
        (ratio, "Ratio", 99),
        (loading, "Loading", 5),
    ],
)
def test_one_slip_does_not_hide_a_rule(make, column, slip):
    columns = table(make, 0)
    columns[column][0] = slip
    rule = next(rule for rule in seen(columns).rules if rule.text == PATTERNS[make][0])
    assert " of the " in rule.reason


def test_properties_without_their_level_keep_to_the_measured_pairs():
    columns = table(solvent, 0)
    del columns["Solvent"]
    x = seen(columns).sample(200, np.random.default_rng(0))
    assert set(map(tuple, x[:, :2])) == set(SOLVENTS.values())


@pytest.mark.parametrize(("make", "count"), [(loading, 6), (two_additives, 14), (mixture, 9)])
def test_plain_rules_show_in_few_runs(make, count):
    region = seen(make(np.random.default_rng(0), count) | {"Temp": np.arange(count) * 7 % 11})
    assert PATTERNS[make][0] in [rule.text for rule in region.rules]


def test_a_blank_may_stand_for_not_used():
    region = seen(table(lambda r: loading(r, off=np.nan), 0))
    runs = named(region, region.sample(100, np.random.default_rng(0)))
    assert all((run["Salt"] == "none") == np.isnan(run["Loading"]) for run in runs)


def test_independent_factors_show_no_rule():
    fired = []
    for seed, count in itertools.product(range(15), [6, 10, 16, 40, 150]):
        r = np.random.default_rng([seed, count])
        columns = {
            **{f"{name} (g)": r.choice([0, 0, 1, 2], count) for name in "ABC"},
            **{f"{name} (%)": r.integers(0, 60, count) for name in "DE"},
            "Temp": r.choice([20, 40, 60], count),
            "pH": r.uniform(4, 9, count).round(1),
            "Metal": r.choice(["Pd", "Ni", "Cu"], count),
            "Lid": r.choice(["on", "off"], count),
        }
        fired += [rule.text for rule in seen(columns).rules]
    assert len(fired) <= 1, fired


def test_factorial_one_at_a_time_and_space_filling_designs_show_no_rule():
    factorial = np.array(list(itertools.product([0, 1, 2], [0, 50], [10, 20, 30], [0, 5])))
    single = np.tile([50.0, 5, 2, 7], (17, 1))
    for column in range(4):
        single[4 * column : 4 * column + 4, column] *= [0.5, 0.8, 1.2, 1.5]
    filling = design(stated(dict.fromkeys("ABCD", (0, 40, 10))), 20)
    for x in (factorial, single, filling):
        assert [rule.text for rule in seen(dict(zip("ABCD", x.T, strict=True))).rules] == []
