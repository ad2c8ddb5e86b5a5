"""Each kind of design has the properties that it is known by, and none breaks a rule."""

from collections import Counter
from itertools import combinations, combinations_with_replacement, product

import numpy as np
import pytest

import engine
from engine.planning.designs import optimal, screening
from engine.planning.designs.aims import recommended_kind
from engine.planning.designs.fractions import fraction
from engine.planning.designs.plan import make_plan
from engine.planning.designs.recognition import request_behind
from engine.planning.designs.request import Request
from tests.domains import check_runs, named, random_problem, stated

NAMES = "ABCDEFGHJKLMNOPQ"


def cube(count):
    return dict.fromkeys(NAMES[:count], (-1, 1, 0.05))


def plan(count, kind, *rules, **asked):
    return make_plan(stated(cube(count), *rules), Request(kind, **asked))


def products(x):
    pairs = combinations_with_replacement(range(x.shape[1]), 2)
    return np.column_stack([x[:, i] * x[:, j] for i, j in pairs])


def quadratic(x):
    return np.column_stack([np.ones(len(x)), x, products(x)])


def mean_variance(x, blocks=None, ratio=0.0):
    """Of a quadratic's prediction over the cube, by Gauss's rule and generalised least squares."""
    nodes, weights = np.polynomial.legendre.leggauss(3)
    grid = quadratic(np.array(list(product(nodes, repeat=x.shape[1]))))
    weight = np.prod(list(product(weights / 2, repeat=x.shape[1])), axis=1)
    covariance = np.eye(len(x)) + (0 if blocks is None else ratio * (blocks[:, None] == blocks))
    information = quadratic(x).T @ np.linalg.solve(covariance, quadratic(x))
    return np.trace(np.linalg.solve(information, grid.T * weight @ grid))


def block_sums(found, columns):
    return np.array([columns[found.blocks == own].sum(axis=0) for own in set(found.blocks)])


def words(x):
    """How many products of 3, 4, … columns are constant."""
    columns = range(x.shape[1])
    return [
        sum(abs(x[:, own].prod(axis=1).sum()) == len(x) for own in combinations(columns, length))
        for length in range(3, 7)
    ]


@pytest.mark.slow_after_first_case
@pytest.mark.parametrize(("factors", "bases"), [(5, 3), (5, 4), (6, 4), (7, 4), (9, 4), (7, 5)])
def test_no_fraction_has_less_aberration(factors, bases):
    full = np.array(list(product([-1, 1], repeat=bases)))
    subsets = (own for size in range(2, bases + 1) for own in combinations(range(bases), size))
    generated = [full[:, own].prod(axis=1) for own in subsets]
    rivals = (np.column_stack([full, *own]) for own in combinations(generated, factors - bases))
    x = fraction(factors, 2**bases)
    assert words(x) == min(map(words, rivals))
    np.testing.assert_array_equal(x.T @ x, len(x) * np.eye(factors))


@pytest.mark.slow_after_first_case
@pytest.mark.parametrize(("factors", "runs"), [(8, 16), (13, 32), (24, 64), (40, 128)])
def test_twice_as_many_runs_as_factors_keep_main_effects_clear(factors, runs):
    x = fraction(factors, runs)
    assert not (x.T @ products(x)).any()


@pytest.mark.parametrize("order", screening.orders())
def test_a_definitive_screen_keeps_main_effects_clear_of_everything(order):
    x = screening.definitive(np.ones(order, bool), order)
    np.testing.assert_array_equal(x.T @ x, 2 * (order - 1) * np.eye(order))
    assert len(x) == 2 * order + 1
    assert not (x.T @ products(x)).any()


def test_a_screen_takes_categories_of_two_levels():
    factors = cube(4) | {"Metal": ["Pd", "Ni"], "Base": ["weak", "strong"]}
    x = make_plan(stated(factors), Request("screening")).x
    x[:, 4:] = 2 * x[:, 4:] - 1
    assert (len(x), set(x[:, 4:].ravel())) == (18, {-1, 1})
    assert not (x.T @ products(x)).any()
    assert np.abs(np.corrcoef(x.T) - np.eye(6)).max() < 0.15


@pytest.mark.parametrize(
    ("kind", "count", "size"),
    [
        *(("composite", count, size) for count, size in [(2, 8), (3, 14), (5, 26), (8, 80)]),
        *(("box-behnken", count, size) for count, size in [(3, 12), (5, 40), (6, 48), (7, 56)]),
    ],
)
def test_a_surface_design_has_its_usual_size_and_fits_a_quadratic(kind, count, size):
    x = plan(count, kind).x
    assert x.any(axis=1).sum() == size < len(x)
    assert np.linalg.matrix_rank(quadratic(x)) == quadratic(x).shape[1]


def test_spare_runs_are_centre_points_and_a_range_keeps_its_ends():
    runs = engine.design({"Temp": (40.26, 99.94), "Dose": (1, 100, "log")}, 13, kind="composite")
    assert Counter(runs.Dose) == {1: 3, 10: 7, 100: 3}
    assert set(runs.Temp) == {40.26, 70, 99.94}


def test_a_full_factorial_uses_every_listed_level():
    runs = engine.design(
        {"Sieve": [45, 63, 125], "Metal": list("abc"), "T": (0, 9)}, 18, kind="factorial"
    )
    assert len(runs) == len(runs.drop_duplicates()) == 18


def test_an_optimal_design_beats_every_one_on_three_levels():
    grid = list(product([-1.0, 0, 1], repeat=2))
    rivals = [np.array(own) for own in combinations_with_replacement(grid, 7) if len(set(own)) > 5]
    least = min(mean_variance(x) for x in rivals if np.linalg.matrix_rank(quadratic(x)) == 6)
    assert mean_variance(plan(2, "optimal", runs=7).x) < 1.005 * least


@pytest.mark.slow
def test_an_optimal_split_plot_is_better_for_its_days_than_a_plain_design_cut_into_days():
    found = plan(3, "optimal", runs=24, block_size=4, hard=(0,))
    plain = plan(3, "optimal", runs=24).x
    plain = plain[np.argsort(plain[:, 0])]
    plain[:, 0] = np.repeat(plain[1::4, 0], 4)
    cut = mean_variance(plain, np.arange(24) // 4, 1.0)
    assert mean_variance(found.x, found.blocks, 1.0) < 0.99 * cut
    assert len(np.unique(np.column_stack([found.blocks, found.x[:, 0]]), axis=0)) == 6


def test_an_optimal_mixture_design_is_the_simplex_centroid():
    runs = engine.design(dict.fromkeys("ABC", (0, 90, 5)), 7, kind="optimal", rules="A+B+C = 90")
    blends = Counter(tuple(sorted(run)) for run in runs.to_numpy().tolist())
    assert blends == {(0, 0, 90): 3, (0, 45, 45): 3, (30, 30, 30): 1}


def test_an_optimal_design_adds_what_the_earlier_runs_lack():
    corners = np.array(list(product([-1.0, 1], repeat=3)))
    x = make_plan(stated(cube(3)), Request("optimal", 6), corners).x
    star = np.vstack([np.eye(3), -np.eye(3)])
    assert mean_variance(np.vstack([corners, x])) < 1.01 * mean_variance(np.vstack([corners, star]))


@pytest.mark.parametrize(("count", "size"), [(3, 4), (4, 8), (5, 8), (6, 8)])
def test_a_factorial_gives_up_only_high_interactions_to_its_days(count, size):
    found = plan(count, "factorial", runs=2**count, block_size=size)
    pairs = [found.x[:, own].prod(axis=1) for own in combinations(range(count), 2)]
    assert not block_sums(found, np.column_stack([found.x, *pairs])).any()


@pytest.mark.parametrize(("kind", "count", "size"), [("screening", 6, 6), ("composite", 3, 10)])
def test_days_bias_no_main_effect(kind, count, size):
    found = plan(count, kind, block_size=size)
    assert not block_sums(found, found.x).any()


def variances(x, blocks):
    """Of a quadratic's terms, by least squares beside fixed blocks."""
    matrix = np.column_stack([quadratic(x)[:, 1:], np.eye(blocks.max() + 1)[blocks]])
    return np.linalg.inv(matrix.T @ matrix).diagonal()[: -blocks.max() - 1]


@pytest.mark.parametrize("seed", range(4))
def test_a_composite_is_blocked_as_well_as_in_the_textbook(seed):
    corners, centres = np.array(list(product([-1.0, 1], repeat=3))), np.zeros((2, 3))
    half = corners.prod(axis=1) > 0
    x = np.vstack([corners[half], centres, corners[~half], centres, np.eye(3), -np.eye(3)])
    found = plan(3, "composite", block_size=6, seed=seed)
    assert (variances(found.x, found.blocks) < 1.01 * variances(x, np.arange(18) // 6)).all()


@pytest.mark.parametrize("seed", range(4))
def test_a_box_behnken_design_of_four_factors_gets_its_orthogonal_blocks(seed):
    found = plan(4, "box-behnken", block_size=9, seed=seed)
    assert not np.ptp(block_sums(found, quadratic(found.x)), axis=0).any()


@pytest.mark.parametrize(("count", "size"), [(3, 6), (3, 4), (4, 5), (4, 7), (5, 9)])
def test_the_days_of_a_factorial_leave_its_centre_points_able_to_show_curvature(count, size):
    found = plan(count, "factorial", runs=2**count, centres=4, block_size=size)
    bend, days = found.x[:, 0] ** 2, np.eye(found.blocks.max() + 1)[found.blocks]
    left = bend - days @ np.linalg.lstsq(days, bend)[0]
    assert left.var() > 0.4 * bend.var()


@pytest.mark.parametrize("levels", [(2, 2), (3, 3), (2, 4), (2, 2, 2)])
def test_centre_points_take_every_combination_of_levels_evenly(levels):
    categories = {f"M{place}": list("wxyz"[:count]) for place, count in enumerate(levels)}
    whole = int(np.prod(levels))
    for count in (max(levels), whole, 2 * whole):
        runs = engine.design(cube(1) | categories, kind="factorial", centre_points=count)
        centres = runs[runs.A == 0]
        assert len(centres.drop_duplicates()) == min(count, whole)
        assert all(np.ptp(centres[name].value_counts()) == 0 for name in categories)


@pytest.mark.slow_after_first_case
@pytest.mark.parametrize("hard", [(), (0,)])
@pytest.mark.parametrize("kind", ["space-filling", "optimal", "factorial", "box-behnken"])
def test_repeats_go_on_different_days(kind, hard):
    found = plan(3, kind, repeats=5, block_size=4, hard=hard)
    is_off_centre = found.x.any(axis=1)
    runs = np.column_stack([found.blocks, found.x])[is_off_centre]
    assert len(np.unique(runs, axis=0)) == len(runs)
    assert len(np.unique(found.x, axis=0)) <= len(found.x) - 5


@pytest.mark.parametrize("size", [6, 22, 32])
def test_a_design_that_is_run_twice_has_no_setting_twice_in_a_day(size):
    found = plan(5, "factorial", runs=64, block_size=size)
    assert len(np.unique(np.column_stack([found.blocks, found.x]), axis=0)) == 64


@pytest.mark.parametrize(
    "asked",
    [
        Request("screening", 13, centres=2),
        Request("factorial", 8, repeats=2, centres=3),
        Request("factorial", 32, centres=0),
        Request("composite", 24, centres=4),
        Request("box-behnken", 24, centres=3),
        Request("optimal", 20, centres=0),
        Request("main-effects", 9, centres=0),
        Request("space-filling", 12, repeats=2, centres=0),
    ],
)
def test_a_plan_is_recognised_from_its_runs(asked):
    region = stated(cube(4))
    assert request_behind(region, make_plan(region, asked).x) == asked


def check_blocks(found):
    request = found.request
    assert len(found.x) == request.runs + request.centres + request.repeats
    if request.block_size:
        assert (np.diff(found.blocks) >= 0).all()
        assert 0 < np.bincount(found.blocks).min() <= np.bincount(found.blocks).max()
        assert np.bincount(found.blocks).max() <= request.block_size
        plots = np.column_stack([found.blocks, found.x[:, request.hard]])
        assert len(np.unique(plots, axis=0)) == found.blocks.max() + 1


def random_request(random, kind, factors, runs=None):
    size = int(random.integers(3, 9)) if random.random() < 0.7 else None
    hard = (int(random.choice(factors)),) if size and random.random() < 0.6 else ()
    repeats, centres, seed = random.integers([0, 1, 0], [4, 4, 99]).tolist()
    return Request(kind, runs, repeats, centres, size, hard, seed)


@pytest.mark.slow_after_first_case
@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("kind", ["space-filling", "optimal", "main-effects"])
def test_no_design_breaks_a_rule_a_range_or_a_step(kind, seed, monkeypatch):
    monkeypatch.setattr(optimal, "BUDGET", 500)
    factors, rules = random_problem(random := np.random.default_rng(seed))
    region = stated(factors, *rules)
    found = make_plan(region, random_request(random, kind, [0, 1, 3, 4, 6, 7, 8], runs=32))
    check_runs(named(region, found.x), factors, rules)
    check_blocks(found)


@pytest.mark.slow_after_first_case
@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("kind", ["screening", "factorial", "composite", "box-behnken"])
def test_no_classical_design_breaks_a_range_or_a_step(kind, seed):
    random = np.random.default_rng(seed)
    lows, count = random.integers(-50, 50, 7) / 4, int(random.integers(3, 8))
    factors = {
        name: (low, low + random.integers(7, 40), random.choice([0.25, 1, 3]))
        for name, low in zip(NAMES[:count], lows, strict=False)
    }
    region = stated(factors | {"Speed": (300, 300)})
    found = make_plan(region, random_request(random, kind, count))
    check_runs(named(region, found.x), factors | {"Speed": (300, 300)}, {})
    check_blocks(found)


@pytest.mark.parametrize(
    ("factors", "asked", "says"),
    [
        (cube(4), {"kind": "optimal", "runs": 6}, "at least 9 runs, and 15"),
        (cube(6), {"kind": "screening", "runs": 9}, "can have 13 or 17"),
        (cube(6), {"kind": "factorial", "runs": 27}, "8, 16, 32 or 64"),
        (cube(2), {"kind": "box-behnken"}, "3 to 7 factors, not 2. An optimal"),
        (cube(3), {"kind": "box-behnken", "runs": 12}, "without a centre point"),
        (cube(3), {"kind": "composite", "rules": "A + B <= 1"}, "break “A \\+ B <= 1”. An optimal"),
        (cube(2) | {"M": list("xyz")}, {"kind": "screening"}, "not M. An optimal design for main"),
        ({"M": list("xyz")}, {"centre_points": 2}, "Give one a range"),
        (cube(3), {"hard": "A"}, "Give the number of runs per day"),
        (cube(2), {"hard": ["A", "B"], "block_size": 4}, "Leave one easy"),
        (cube(3), {"kind": "optimal", "runs": 16, "block_size": 8, "hard": "A"}, "at most 7 in"),
        (cube(3), {"kind": "taguchi"}, "kinds of design are"),
    ],
)
def test_an_impossible_request_says_what_would_make_it_possible(factors, asked, says):
    with pytest.raises(engine.InputError, match=says):
        engine.design(factors, **asked)


@pytest.mark.slow_after_first_case
@pytest.mark.parametrize(
    ("region", "kind"),
    [
        (stated(cube(3)), "factorial"),
        (stated(cube(7)), "screening"),
        (stated({name: ["off", "on"] for name in NAMES[:7]}), "factorial"),
        (stated(cube(6) | {"M": list("xyz")}), "main-effects"),
        (stated(cube(6), "A + B <= 1"), "main-effects"),
    ],
)
def test_the_recommended_screen_is_one_that_the_factors_allow(region, kind):
    assert recommended_kind(region, "screen") == kind
    assert len(make_plan(region, Request(kind)).x) <= 32
