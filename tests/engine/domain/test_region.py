"""Stated ranges and rules: what is sampled, designed and moved obeys them all."""

import itertools
from collections import Counter

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist
from scipy.stats import beta, kstest, qmc

from engine.base import InputError
from engine.planning.designs.space_filling import recommended_size
from tests.domains import check_runs, design, named, random_problem, stated

MIXTURE = {"Water": (0, 100), "EtOH": (0, 100), "THF": (0, 100)}
PROCESS = {"Temp": (40, 100, 5), "Time": (1, 8), "pH": (4, 9, 0.5), "Metal": ["Pd", "Ni", "Cu"]}


@pytest.mark.parametrize("seed", range(12))
def test_every_sampled_moved_or_designed_run_obeys_every_range_step_and_rule(seed):
    random = np.random.default_rng(seed)
    factors, rules = random_problem(random)
    region = stated(factors, *rules)
    sampled = region.sample(200, random)
    moved = region.near(sampled, random, reach=random.choice([0.02, 0.3]))
    count = int(random.integers(1, 30))
    designed = design(region, count, 2, sampled[: seed % 3 * 5], seed)
    assert (len(sampled), len(designed), len(np.unique(designed, axis=0))) == (
        200,
        count + 2,
        count,
    )
    assert (moved != sampled).any(axis=1).mean() > 0.6
    check_runs(named(region, np.vstack([sampled, moved, designed])), factors, rules)


def test_a_small_region_is_listed_whole():
    region = stated(dict.fromkeys("ABCD", (0, 100, 25)), "A + B + C + D = 100", "A <= B")
    every = itertools.product(range(0, 101, 25), repeat=4)
    expected = {run for run in every if sum(run) == 100 and run[0] <= run[1]}
    assert set(map(tuple, region.sample(1000, np.random.default_rng(0)))) == expected


@pytest.mark.parametrize("sign", ["<", "<=", "=", "!=", ">=", ">"])
@pytest.mark.parametrize("left", ["A + B", "A * B"])
def test_a_rule_and_its_denial_share_out_the_settings_at_the_boundary(left, sign):
    every = set(itertools.product(range(5), repeat=2))
    test = f"{left} {'==' if sign == '=' else sign} 4"
    holding = {(a, b) for a, b in every if eval(test, {"A": a, "B": b})}
    for rule, expected in ((test, holding), (f"never {test}", every - holding)):
        x = stated({"A": (0, 4, 1), "B": (0, 4, 1)}, rule).sample(99, np.random.default_rng(0))
        assert set(map(tuple, x)) == expected


def test_a_mixture_is_sampled_evenly_over_its_simplex():
    region = stated(dict.fromkeys("ABCDE", (0, 100, 0.1)), "A + B + C + D + E = 100")
    x = region.sample(3000, np.random.default_rng(0)) / 100
    assert max(kstest(part, beta(1, 4).cdf).statistic for part in x.T) < 0.05


@pytest.mark.parametrize(
    ("factors", "rule", "holds"),
    [
        (
            {f"P{i}": (0, 100, 1) for i in range(12)},
            " + ".join(f"P{i}" for i in range(12)) + " <= 30",
            lambda x: x.sum(1) <= 30,
        ),
        ({"A": (1, 9), "B": (1, 9)}, "A * B = 20", lambda x: np.isclose(x.prod(1), 20)),
        (
            {"A": (0, 50), "B": (0, 50), "C": (0, 50)},
            "A + B + C = 33.333",
            lambda x: np.isclose(x.sum(1), 33.333),
        ),
        (
            {"A": (0, 90, 5), "B": (0, 90, 2), "C": (0.1, 0.9)},
            "A + B + C = 100.5",
            lambda x: np.isclose(x.sum(1), 100.5),
        ),
        (
            {"w/c": (0.4, 0.5), "Mix water": (140, 210, 5), "Cement": (300, 450, 10)},
            "w/c = Mix water / Cement",
            lambda x: np.isclose(x[:, 0], x[:, 1] / x[:, 2]) & (abs(x[:, 0] - 0.45) < 0.0501),
        ),
    ],
)
def test_narrow_regions_are_found(factors, rule, holds):
    x = stated(factors, rule).sample(9, np.random.default_rng(0))
    assert len(x) == 9
    assert holds(x).all()


def test_a_minor_part_of_a_mixture_covers_its_own_range():
    factors = {"Dopant": (0.01, 1), "Host": (50, 100), "Filler": (0, 50)}
    x = design(stated(factors, "Dopant + Host + Filler = 100", log=["Dopant"]), 12)
    np.testing.assert_allclose(x.sum(axis=1), 100)
    assert np.histogram(np.log10(x[:, 0]), 4, (-2, 0))[0].min() >= 2


def test_a_contradiction_names_its_rules_and_no_others():
    rules = ("Temp <= 90", "Water + EtOH + THF = 100", "Time >= 2", "Water + EtOH >= 120")
    with pytest.raises(InputError) as refusal:
        stated(MIXTURE | PROCESS, *rules).sample(5, np.random.default_rng(0))
    assert [rule in str(refusal.value) for rule in rules] == [False, True, False, True]
    with pytest.raises(InputError, match=r"“Temp >= 120”, with Temp from 40 to 100 in steps of 5"):
        design(stated(PROCESS, "Temp >= 120"), 8)


@pytest.mark.parametrize(
    ("rule", "says"),
    [
        ("Tmp < 3", "no factor “Tmp”"),
        ("Metal = Fe", "Metal is one of Pd, Ni and Cu"),
        ("Metal > 2", "has levels"),
        ("Metal + Temp < 2", "has levels"),
        ("1 < 2", "names no factor"),
        *(
            (rule, "cannot be read")
            for rule in (
                "Temp",
                "Temp <",
                "Temp < 3; pH",
                "Temp < sqrt",
                "at most 2 of Temp + 1",
                "Temp < {0}",
                "(" * 300 + "Temp < 3",
            )
        ),
    ],
)
def test_a_bad_rule_gets_one_plain_line(rule, says):
    with pytest.raises(InputError, match=says):
        stated(PROCESS, rule)


def test_names_and_levels_need_no_quoting():
    factors = {
        "Flow rate": (1, 9, 1),
        "Flow": (1, 9, 1),
        "Base": ["K2CO3", "Et3N (dry)", "{0}", "and"],
    }
    region = stated(factors, "flow rate ≥ 2 × [Flow] and Base in (Et3N (dry), {0}, and)")
    runs = named(region, region.sample(1000, np.random.default_rng(0)))
    assert len(runs) == 20 * 3
    assert all(run["Flow rate"] >= 2 * run["Flow"] and run["Base"] != "K2CO3" for run in runs)


def test_moving_one_part_by_hand_keeps_the_locked_part_and_the_others_proportions():
    factors = {**MIXTURE, "DMF": (0, 30, 5), "Salt": ["none", "LiCl"], "Loading": (5, 15, 5)}
    region = stated(factors, "Water + EtOH + THF + DMF = 100", "Loading only if Salt != none")
    np.testing.assert_allclose(
        region.moved(np.array([[25.0, 45, 20, 20, 1, 5]]), [0, 1]), [[25, 45, 15, 15, 1, 5]]
    )
    moved = region.moved(np.array([[10.0, 30, 30, 30, 0, 5], [10, 30, 30, 30, 1, 0]]), [4])
    assert moved[:, 5].tolist() == [0, 10]
    assert not region.obeys(region.moved(np.array([[80.0, 45, 20, 20, 1, 5]]), [0, 1]))[0]


@pytest.mark.parametrize("count", [7, 12, 16, 50])
def test_a_design_is_balanced_and_more_even_than_latin_hypercubes(count):
    region = stated(
        {**{f"X{i}": (0, 1) for i in range(4)}, "Metal": ["Pd", "Ni", "Cu"], "Lid": ["on", "off"]}
    )
    x = design(region, count)
    for levels in (x[:, 4], x[:, 5], x[:, 4] + 3 * x[:, 5]):
        assert np.ptp(np.bincount(levels.astype(int))) <= 1
    np.testing.assert_allclose(np.sort(x[:, 0]), np.linspace(0, 1, count), atol=0.0051)
    ranks = (x[:, :4].argsort(0).argsort(0) + 0.5) / count
    others = [qmc.discrepancy(qmc.LatinHypercube(4, rng=s).random(count)) for s in range(30)]
    assert qmc.discrepancy(ranks) < np.quantile(others, 0.1)


def test_levels_stay_balanced_under_rules_and_a_log_range_is_even_in_decades():
    factors = {"Salt": ["none", "LiCl", "KBr"], "Loading": (1, 20, 1), "Dose": (0.01, 100)}
    region = stated(factors, "Loading only if Salt != none", log=["Dose"])
    x = design(region, 24)
    assert set(Counter(x[:, 0]).values()) == {8}
    assert np.histogram(np.log10(x[:, 2]), 4)[0].tolist() == [6] * 4


def test_more_runs_go_where_the_earlier_ones_are_not():
    region = stated(PROCESS)
    earlier = design(stated(PROCESS | {"Temp": (40, 65, 5), "Metal": ["Pd", "Ni"]}), 12)
    more = design(region, 6, earlier=earlier)
    assert ((more[:, 0] > 65) | (more[:, 3] == 2)).all()
    more = design(region, 12, earlier=earlier)
    assert (more[:, 0] >= 70).all()
    assert (more[:, 3] == 2).sum() == 8


@pytest.mark.parametrize("rules", [(), ("A + B + C = 1",)])
def test_a_few_runs_among_many_are_far_from_them_and_from_each_other(rules):
    region = stated(dict.fromkeys("ABC", (0, 1, 0.01)), *rules)
    pool = region.sample(3000, np.random.default_rng(0))
    earlier = pool[pool[:, 0] > pool[:, 2]][:120]
    more = design(region, 4, earlier=earlier)
    assert pdist(more).min() > 0.2
    assert cdist(more, earlier).min() > 0.15


def test_a_design_as_large_as_the_region_is_its_full_factorial():
    region = stated({"A": (0, 1, 1), "B": (0, 2, 1), "C": ["x", "y"]})
    assert set(Counter(map(tuple, design(region, 12))).values()) == {1}
    assert sorted(Counter(map(tuple, design(region, 27))).values()) == [2] * 9 + [3] * 3
    first = design(region, 7)
    assert len(np.unique(np.vstack([first, design(region, 5, earlier=first)]), axis=0)) == 12


def test_the_seed_sets_the_design_and_the_order_shows_no_trend():
    region = stated(PROCESS)
    assert (design(region, 20, seed=3) == design(region, 20, seed=3)).all()
    trends = [np.corrcoef(design(region, 20, seed=s)[:, 0], range(20))[0, 1] for s in range(12)]
    assert abs(np.mean(trends)) < 0.2 < np.ptp(trends)
    assert recommended_size(stated(MIXTURE | PROCESS, "Water + EtOH + THF = 100")) == 18
