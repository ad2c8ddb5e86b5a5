"""The power that a plan states is the share of simulated experiments that find the effect."""

from itertools import combinations

import numpy as np
import pytest
from scipy import stats

import engine
from engine.planning.designs.plan import make_plan
from engine.planning.designs.power import Signal, assess
from engine.planning.designs.request import Request
from engine.wording.plans import alias_lines, power_advice
from tests.domains import stated

TRIALS = 20_000


def cube(count):
    return dict.fromkeys("ABCDEFG"[:count], (-1, 1, 0.05))


def terms_of(runs, names, squares):
    terms = {name: runs[name].to_numpy() for name in names}
    terms |= {f"{a}*{b}": terms[a] * terms[b] for a, b in combinations(names, 2)}
    return terms | {f"{name}^2": terms[name] ** 2 for name in squares}


def share_found(y, tested, others):
    """By the F test of least squares with and without the tested columns. `y` is (runs, trials)."""
    small = np.column_stack([np.ones(len(y)), *others])
    large = np.column_stack([small, tested])
    less, more = (((y - x @ np.linalg.pinv(x) @ y) ** 2).sum(axis=0) for x in (small, large))
    ranks = [np.linalg.matrix_rank(x) for x in (small, large)]
    freedom = (ranks[1] - ranks[0], len(y) - ranks[1])
    return np.mean(stats.f.sf((less - more) / freedom[0] / (more / freedom[1]), *freedom) < 0.05)


def simulated(terms, name, effect, noise, blocks=None, block_noise=0.0):
    random, column = np.random.default_rng(0), terms[name]
    y = (effect * column / np.ptp(column))[:, None] + random.normal(0, noise, (len(column), TRIALS))
    if blocks is not None:
        y += random.normal(0, block_noise, (blocks.max() + 1, TRIALS))[blocks]
    return y


@pytest.mark.parametrize(("kind", "size"), [("composite", None), ("optimal", 6)])
def test_power_agrees_with_a_simulation(kind, size):
    runs = engine.design(cube(3), kind=kind, block_size=size, effect=4.5, noise=3)
    terms, blocks = terms_of(runs, "ABC", "ABC"), runs.block.to_numpy() if size else None
    days = [blocks == own for own in set(blocks)] if size else []
    for name in ("A", "B*C", "C^2"):
        y = simulated(terms, name, 4.5, 3, blocks, block_noise=10)
        others = [column for other, column in terms.items() if other != name]
        found = share_found(y, terms[name], others + days)
        assert runs.attrs["power"][name] == pytest.approx(found, abs=0.012)


def test_a_hard_factor_is_tested_against_the_scatter_between_days():
    asked = {"block_size": 4, "hard": "A", "effect": 3, "noise": 2, "block_noise": 1.5}
    runs = engine.design(cube(3), 24, kind="factorial", **asked)
    terms, blocks = terms_of(runs, "ABC", ""), runs.block.to_numpy()
    days = np.array([blocks == own for own in set(blocks)])
    means = days @ simulated(terms, "A", 3, 2, blocks, 1.5) / 4
    between = share_found(means, days @ terms["A"] / 4, [])
    others = [column for name, column in terms.items() if name != "B"]
    within = share_found(simulated(terms, "B", 3, 2, blocks, 1.5), terms["B"], [*others, *days])
    assert runs.attrs["power"]["A"] == pytest.approx(between, abs=0.012)
    assert runs.attrs["power"]["B"] == pytest.approx(within, abs=0.012)
    assert between < 0.4 < 0.9 < within


def test_the_power_of_a_category_is_for_two_levels_that_differ_by_the_effect():
    runs = engine.design({"M": list("xyz")}, 12, kind="factorial", effect=2)
    terms = {"M": 1.0 * (runs.M == "x").to_numpy() - (runs.M == "y").to_numpy()}
    levels = np.column_stack([level == runs.M for level in "xy"])
    found = share_found(simulated(terms, "M", 2, 1), levels, [])
    assert runs.attrs["power"]["M"] == pytest.approx(found, abs=0.012)


def test_aliases_are_the_terms_with_the_same_column():
    runs = engine.design(cube(6), 16, kind="factorial", effect=2)
    terms, chains = terms_of(runs, "ABCDEF", ""), runs.attrs["aliases"]
    same = {(a, b) for a, b in combinations(terms, 2) if abs(terms[a] @ terms[b]) == 16}
    assert same == {pair for chain in chains for pair in combinations(chain, 2)}
    assert len(chains) == 7


def assessed(count, *asked, **more):
    return assess(make_plan(stated(cube(count)), Request(*asked, **more)), Signal())


def test_a_plan_owns_up_to_what_it_cannot_show():
    assert "nothing is left to measure the noise" in power_advice(assessed(7, "factorial", 8))
    assert "could pass for a main effect" in alias_lines(assessed(7, "factorial", 8))[0]
    assert "Main effects are clear" in alias_lines(assessed(6, "screening"))[0]
    assert "A^2 = B^2 = C^2" in " ".join(alias_lines(assessed(3, "factorial", centres=3)))
    assert "Cannot be told from the days" in alias_lines(assessed(4, "factorial", block_size=2))[1]
    two_days = assessed(3, "factorial", 8, block_size=4, hard=(0,))
    assert power_advice(two_days).startswith("A cannot be tested")


def test_with_fewer_runs_than_terms_power_is_for_main_effects_and_curvatures():
    found = assessed(6, "optimal", 22)
    assert {power.term.kind for power in found.powers} == {"main", "curvature"}
    assert "too few runs" in " ".join(alias_lines(found))


def test_terms_that_a_rule_ties_together_are_not_blamed_on_too_few_runs():
    factors = cube(1) | {"Salt": ["none", "LiCl"], "Loading": (5, 20, 5)}
    plan = make_plan(stated(factors, "Loading only if Salt != none"), Request("optimal"))
    assert alias_lines(assess(plan, Signal()))[-1] == "Nothing is aliased."
