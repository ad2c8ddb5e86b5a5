import numpy as np
import pytest

from engine.numerics import lapack


@pytest.mark.parametrize("size", [1, 7, 2500])
def test_factorising_in_place_solves_like_numpy(size):
    root = np.random.default_rng(0).normal(size=(size, 5))
    matrix, right = root @ root.T + np.eye(size), np.arange(2.0 * size).reshape(2, size)
    lapack.factorize(factor := np.tril(matrix))
    np.testing.assert_allclose(
        lapack.solve(factor, right), np.linalg.solve(matrix, right.T).T, atol=1e-6
    )


def test_an_indefinite_matrix_is_refused():
    with pytest.raises(np.linalg.LinAlgError):
        lapack.factorize(np.array([[1.0, 0], [2, 1]]))
