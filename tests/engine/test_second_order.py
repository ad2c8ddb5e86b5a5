"""The coded model of a design, and what its runs cannot tell apart."""

from itertools import combinations, product

import numpy as np

from engine.dataset import Field
from engine.dataset.relations import MixtureConstraint
from engine.explanation.second_order import aliasing, model_matrix, second_order_terms

CUBE = np.array(list(product([-1, 1], repeat=3)), float)


def terms_of(x, mixtures=()):
    return second_order_terms(x, [Field(name) for name in "ABCDEFG"[: x.shape[1]]], mixtures)


def chains(x, blocks=None):
    found = aliasing(terms_of(x), x, blocks)
    return [[t.name for t in (term, *others)] for term, others in found.aliases.items() if others]


def test_a_central_composite_is_coded_by_its_cube():
    coded = np.vstack([CUBE, 1.68 * np.eye(3), -1.68 * np.eye(3), np.zeros((3, 3))])
    x = [60, 40, 7] + coded * [20, 5, 1]
    terms = terms_of(x)
    assert " ".join(term.name for term in terms) == "A B C A*B A*C B*C A^2 B^2 C^2"
    products = [coded[:, a] * coded[:, b] for a, b in combinations(range(3), 2)]
    expected = np.column_stack([np.ones(len(x)), coded, *products, coded**2])
    np.testing.assert_allclose(model_matrix(terms, x), expected, atol=1e-12)
    assert aliasing(terms, x).estimable == terms


def test_fractions_have_the_aliases_of_their_defining_relation():
    four = np.column_stack([CUBE, CUBE.prod(axis=1)])
    assert chains(four) == [["A*B", "C*D"], ["A*C", "B*D"], ["A*D", "B*C"]]
    assert chains(CUBE[CUBE.prod(axis=1) > 0]) == [["A", "B*C"], ["B", "A*C"], ["C", "A*B"]]


def test_centre_points_give_one_curvature_even_off_centre():
    assert chains(np.vstack([CUBE, [[0, 0.2, -0.3]] * 3])) == [["A^2", "B^2", "C^2"]]


def test_blocks_take_the_interaction_that_defines_them():
    blocks = (CUBE[:, [0]] * CUBE[:, [1]] > 0).astype(float)
    assert [term.name for term in aliasing(terms_of(CUBE), CUBE, blocks).confounded] == ["A*B"]


def test_plackett_burman_entangles_interactions():
    first = [1, 1, -1, 1, 1, 1, -1, -1, -1, 1, -1]
    x = np.array([*(np.roll(first, shift) for shift in range(11)), [-1] * 11], float)[:, :7]
    found = aliasing(terms_of(x), x)
    assert len(found.estimable) == np.linalg.matrix_rank(model_matrix(found.estimable, x)) - 1 == 11
    assert found.entangled


def test_a_mixture_spans_scheffes_quadratic():
    x = np.random.default_rng(0).dirichlet(np.ones(3), 12)
    matrix = model_matrix(terms_of(x, [MixtureConstraint(np.arange(3), 1.0)]), x)
    scheffe = np.column_stack([x, *(x[:, a] * x[:, b] for a, b in combinations(range(3), 2))])
    assert matrix.shape[1] == np.linalg.matrix_rank(np.hstack([matrix, scheffe])) == 6


def test_a_category_has_a_column_for_each_level_but_one():
    x = np.array(list(product([0, 1, 2], [10, 20])), float)
    terms = second_order_terms(x, [Field("Solvent", levels=("a", "b", "c")), Field("T")])
    assert {t.name: t.coded(x).shape[1] for t in terms} == {"Solvent": 2, "T": 1, "Solvent*T": 2}
    np.testing.assert_allclose(model_matrix(terms, x)[:, 1:].sum(axis=0), 0)
