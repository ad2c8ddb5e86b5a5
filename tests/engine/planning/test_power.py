"""The power that a plan states is the share of simulated experiments that find the effect."""

from copy import copy
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

import engine
from engine.explanation.effects_table import effects_table
from engine.planning.designs.plan import make_plan
from engine.planning.designs.power import Signal, assess
from engine.planning.designs.request import Request
from engine.wording.plans import alias_lines, power_advice
from tests.domains import stated
from tests.support import study_of


def cube(count):
    return dict.fromkeys("ABCDEFGHJ"[:count], (-1, 1, 0.05))


def terms_of(runs, names, squares):
    terms = {name: runs[name].to_numpy() for name in names}
    terms |= {f"{a}*{b}": terms[a] * terms[b] for a, b in combinations(names, 2)}
    return terms | {f"{name}^2": terms[name] ** 2 for name in squares}


def check_promise(runs, column, names, effect, trials, block_noise=0.0):
    """Simulates experiments in which each named term has the effect, and reads their tables."""
    random, roles = np.random.default_rng(0), {"group": "block"} if "block" in runs else {}
    frame = runs.assign(y=random.normal(size=len(runs)))
    study = study_of(frame, roles=roles, folds=2, scale="linear")
    signal = sum(effect * column[name] / np.ptp(column[name]) for name in names)
    found = dict.fromkeys(names, 0.0)
    for _ in range(trials):
        y = signal + random.normal(size=len(runs))
        if roles:
            y += random.normal(0, block_noise, len(runs))[runs.block]
        validation = copy(study.validation)
        validation.samples = replace(validation.samples, y=y)
        for one in effects_table(study.profiler, validation).effects:
            if one.term.name in found:
                found[one.term.name] += one.is_clear / trials
    for name, share in found.items():
        promised = runs.attrs["power"][name]
        error = (promised * (1 - promised) / trials) ** 0.5
        assert share == pytest.approx(promised, abs=3 * error + 0.01), name


@pytest.mark.slow_after_first_case
@pytest.mark.parametrize(
    ("count", "asked", "names", "trials"),
    [
        (3, {"kind": "factorial", "runs": 8, "effect": 3}, ["A"], 200),
        (7, {"kind": "factorial", "runs": 8, "effect": 2.5}, ["A"], 100),
        (4, {"kind": "screening", "runs": 9, "effect": 2}, ["A"], 60),
        (3, {"kind": "composite", "block_size": 6, "effect": 1.5}, ["A", "B*C", "C^2"], 200),
        (3, {"kind": "optimal", "effect": 2}, ["A", "B*C", "C^2"], 200),
    ],
    ids=["one degree of freedom", "Lenth", "search", "blocks", "optimal"],
)
def test_the_effects_table_finds_an_effect_as_often_as_promised(count, asked, names, trials):
    runs, factors = engine.design(cube(count), **asked), list(cube(count))
    check_promise(runs, terms_of(runs, factors, factors), names, asked["effect"], trials, 5)


@pytest.mark.slow
def test_a_hard_factor_is_tested_against_the_scatter_between_days():
    asked = {"block_size": 4, "hard": "A", "effect": 1.5, "block_noise": 0.75}
    runs = engine.design(cube(3), 24, kind="factorial", **asked)
    check_promise(runs, terms_of(runs, "ABC", ""), ["A", "B"], 1.5, 200, block_noise=0.75)
    assert runs.attrs["power"]["A"] < 0.4 < 0.9 < runs.attrs["power"]["B"]


@pytest.mark.slow
def test_the_power_of_a_category_is_for_two_levels_that_differ_by_the_effect():
    runs = engine.design({"M": list("xyz")}, 12, kind="factorial", effect=2)
    column = 1.0 * (runs.M == "x").to_numpy() - (runs.M == "y").to_numpy()
    check_promise(runs, {"M": column}, ["M"], 2, 400)


@pytest.mark.parametrize(
    ("kind", "count", "smaller", "size"),
    [("factorial", 3, 8, 16), ("factorial", 4, 8, 16), ("screening", 5, 13, 17)],
)
def test_a_recommended_screen_is_the_smallest_with_enough_power(kind, count, smaller, size):
    usual, small = (engine.design(cube(count), n, kind=kind, effect=2) for n in (None, smaller))
    assert len(usual) == size
    assert small.attrs["power"]["A"] < 0.8 <= usual.attrs["power"]["A"]


@pytest.mark.slow
def test_an_optimal_screen_is_sized_by_its_power_too():
    power = engine.design(cube(3), kind="main-effects", effect=2).attrs["power"]
    assert min(power[name] for name in "ABC") >= 0.8


def test_aliases_are_the_terms_with_the_same_column():
    runs = engine.design(cube(6), 16, kind="factorial", effect=2)
    terms, chains = terms_of(runs, "ABCDEF", ""), runs.attrs["aliases"]
    same = {(a, b) for a, b in combinations(terms, 2) if abs(terms[a] @ terms[b]) == 16}
    assert same == {pair for chain in chains for pair in combinations(chain, 2)}
    assert len(chains) == 7


def assessed(count, *asked, **more):
    return assess(make_plan(stated(cube(count)), Request(*asked, **more)), Signal())


@pytest.mark.slow
def test_a_plan_owns_up_to_what_it_cannot_show():
    assert "Lenth's method" in power_advice(assessed(7, "factorial", 8))
    assert "nothing is left to measure the noise" in power_advice(assessed(2, "factorial", 4))
    assert "no effects table" in power_advice(assessed(9, "space-filling"))
    assert not assessed(9, "optimal").obstacle
    assert "could pass for a main effect" in alias_lines(assessed(7, "factorial", 8))[0]
    assert "Main effects are clear" in alias_lines(assessed(6, "screening"))[0]
    assert "A^2 = B^2 = C^2" in " ".join(alias_lines(assessed(3, "factorial", centres=3)))
    in_pairs = assessed(4, "factorial", 16, block_size=2)
    assert "Cannot be told from the days" in alias_lines(in_pairs)[1]
    two_days = assessed(3, "factorial", 8, block_size=4, hard=(0,))
    assert power_advice(two_days).startswith("A cannot be tested")


def test_weak_second_order_terms_are_warned_of_where_the_plan_is_for_them():
    assert power_advice(assessed(4, "box-behnken")).startswith("Interactions may well be missed")
    assert not power_advice(assessed(4, "composite"))
    screen = assessed(4, "factorial", 16, centres=1)
    assert any(power.is_weak for power in screen.powers)
    assert not power_advice(screen)


@pytest.mark.slow
def test_with_fewer_runs_than_terms_power_is_for_main_effects():
    found = assessed(6, "optimal", 22)
    assert {power.term.kind for power in found.powers} == {"main"}
    assert "Only very large interactions" in power_advice(found)
    assert "too few runs" in " ".join(alias_lines(found))


def test_terms_that_a_rule_ties_together_are_not_blamed_on_too_few_runs():
    factors = cube(1) | {"Salt": ["none", "LiCl"], "Loading": (5, 20, 5)}
    plan = make_plan(stated(factors, "Loading only if Salt != none"), Request("optimal"))
    assert alias_lines(assess(plan, Signal()))[-1] == "Nothing is aliased."
