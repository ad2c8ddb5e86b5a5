import itertools
from functools import partial

import numpy as np
import pytest

from engine.planning.pareto import NondominatedBoxes, front, normal_excess


def hypervolume(points):
    """From the origin, by inclusion and exclusion."""
    return sum(
        (-1) ** (size + 1) * np.min(some, axis=0).clip(min=0).prod()
        for size in range(1, len(points) + 1)
        for some in itertools.combinations(points, size)
    )


@pytest.mark.parametrize("seed", range(10))
def test_the_front_is_whatever_nothing_dominates(seed):
    points = np.random.default_rng(seed).integers(0, 6, (40, 3)).astype(float)
    unbeaten = {tuple(p) for p in points if not ((points >= p).all(1) & (points > p).any(1)).any()}
    found = points[front(points)]
    assert sorted(map(tuple, found)) == sorted(unbeaten)
    assert (np.diff(found[:, 0]) <= 0).all()


@pytest.mark.parametrize("results", [1, 2, 3, 4])
def test_a_certain_point_adds_its_exact_hypervolume(results):
    random = np.random.default_rng(results)
    known, new = random.uniform(-0.1, 1, (6, results)), random.uniform(0, 1.3, (12, results))
    space = NondominatedBoxes(np.zeros(results), known)
    assert space.volume == pytest.approx(hypervolume(known))
    added = space.improvement([partial(normal_excess, mean, 0 * mean) for mean in new.T])
    wanted = [hypervolume([*known, point]) - hypervolume(known) for point in new]
    np.testing.assert_allclose(added, wanted, atol=1e-12)


def test_expected_improvement_is_the_average_over_draws():
    random = np.random.default_rng(0)
    known, mean, sd = random.random((3, 2)), np.array([0.6, 0.5]), np.array([0.2, 0.4])
    excesses = [partial(normal_excess, mean[[i]], sd[[i]]) for i in range(2)]
    draws = [hypervolume([*known, point]) for point in random.normal(mean, sd, (4000, 2))]
    assert NondominatedBoxes(np.zeros(2), known).improvement(excesses)[0] == pytest.approx(
        np.mean(draws) - hypervolume(known), rel=0.06
    )
