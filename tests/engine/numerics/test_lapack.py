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


def _definite(size=6):
    root = np.random.default_rng(0).normal(size=(size, size))
    return np.tril(root @ root.T + np.eye(size))


@pytest.mark.parametrize(
    "matrix",
    [
        np.asfortranarray(_definite()),
        _definite(12)[::2, ::2],
        _definite()[::-1],
        _definite()[:, :4],
        np.broadcast_to(_definite(), (6, 6)),
        _definite().astype(int),
        _definite().astype(">f8"),
        _definite().astype(np.float16),
    ],
    ids=["Fortran", "strided", "reversed", "oblong", "read-only", "int", "big-endian", "half"],
)
def test_a_matrix_that_blas_would_misread_is_refused_untouched(matrix):
    before = matrix.copy()
    for change in (
        lapack.factorize,
        lapack.invert,
        lambda m: lapack.add_gram(m, np.ones((6, 2)), 1),
    ):
        with pytest.raises((ValueError, TypeError), match=r"BLAS|Expected|read-only"):
            change(matrix)
    assert (matrix == before).all()


def test_sizes_that_do_not_match_are_refused():
    for use in (lapack.solve, lapack.symmetric_product, lambda m, b: lapack.add_gram(m, b, 1)):
        with pytest.raises(ValueError, match="5 x 5"):
            use(_definite(), np.ones((5, 5)))


@pytest.mark.parametrize("precision", [np.float32, np.float64])
def test_a_block_of_a_larger_matrix_is_factorised_where_it_lies(precision):
    whole = _definite(9).astype(precision)
    expected = np.linalg.cholesky(whole[3:, 3:].astype(float))
    lapack.factorize(whole[3:, 3:])
    np.testing.assert_allclose(whole[3:, 3:], expected, atol=1e-5)


def test_a_routine_with_another_signature_is_never_called(monkeypatch):
    declared = lapack._capsule_name
    monkeypatch.setattr(lapack, "_capsule_name", lambda c: declared(c).replace(b"int", b"long"))
    lapack._routine.cache_clear()
    with pytest.raises(ImportError, match="dpotrf"):
        lapack.factorize(_definite())


@pytest.mark.parametrize("precision", [np.float32, np.float64])
@pytest.mark.parametrize("size", [1, 2, 7])
def test_the_inverse_and_quadratic_forms_read_only_the_lower_triangle(precision, size):
    lower = _definite(size)
    whole, columns = lower + np.tril(lower, -1).T, np.arange(3.0 * size).reshape(size, 3)
    matrix = (lower + np.triu(np.full((size, size), 99), 1)).astype(precision)
    forms = lapack.quadratic_forms(matrix, columns.astype(precision))
    np.testing.assert_allclose(forms, np.diag(columns.T @ whole @ columns), rtol=1e-5)
    lapack.factorize(matrix)
    lapack.invert(matrix)
    np.testing.assert_allclose(np.tril(matrix), np.tril(np.linalg.inv(whole)), atol=1e-5)
