"""Cholesky routines that work in place and release the GIL, which scipy.linalg does not.

Matrices are C-ordered and hold their lower triangle, which Fortran sees as the upper one.
"""

import ctypes
import re
from collections.abc import Callable
from functools import cache, lru_cache
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.base import Floats, Progress, silent

Matrix = NDArray[Any]  # single or double precision
PANEL = 512  # rows factorised between two chances to cancel
# Each routine's arguments, all pointers: to a character, an integer, or reals.
SIGNATURES = {
    "trmm": "cccciirriri",
    "trmv": "ccciriri",
    "potrf": "cirii",
    "potri": "cirii",
    "lauum": "cirii",
    "trsm": "cccciirriri",
    "trsv": "ccciriri",
    "syrk": "cciirrirri",
    "symm": "cciirririrri",
}
_OF_LAPACK = ("potrf", "potri", "lauum")  # the others are BLAS
_PRECISIONS = {np.dtype(np.float32): ("s", ctypes.c_float), np.dtype(float): ("d", ctypes.c_double)}

_capsule_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(
    ("PyCapsule_GetName", ctypes.pythonapi)
)
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


@cache
def _routine(prefix: str, name: str) -> Callable[..., None]:
    """Refuses one that scipy declares otherwise, as a build with 64-bit integers would."""
    library = "cython_lapack" if name in _OF_LAPACK else "cython_blas"
    capsule = import_module(f"scipy.linalg.{library}").__pyx_capi__[prefix + name]
    declared, kinds = _capsule_name(capsule), {"c": "char", "i": "int", "r": rf"\w+_{prefix}"}
    expected = ", ".join(rf"{kinds[kind]} \*" for kind in SIGNATURES[name])
    if not re.fullmatch(rf"void \({expected}\)", declared.decode()):
        raise ImportError(f"This scipy's {prefix}{name} is not supported: {declared.decode()}")
    prototype = ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * len(SIGNATURES[name]))
    return prototype(_capsule_pointer(capsule, declared))


def _stride(array: Matrix) -> int:
    """Elements from one row to the next, or between the elements of a vector."""
    width = array.shape[1] if array.ndim == 2 else 1
    stride = array.strides[0] // array.itemsize if len(array) > 1 else width
    has_gaps = width > 1 and array.strides[1] != array.itemsize
    if has_gaps or stride < width or not array.flags.aligned:
        raise ValueError("BLAS needs each row to be contiguous, and the rows to be in order.")
    return stride


@lru_cache(maxsize=4096)
def _reference(kind: type, value: float) -> Any:
    """To a constant. A small search makes thousands of calls, all with the same few."""
    return ctypes.byref(kind(value))


def _call(name: str, *arguments: Any) -> None:
    """Pass everything by reference. A matrix stands for its address and its row stride."""
    dtype = arguments[-1].dtype if type(arguments[-1]) is np.ndarray else arguments[-2].dtype
    if dtype not in _PRECISIONS:
        raise TypeError("BLAS needs arrays of float32 or float64.")
    prefix, real = _PRECISIONS[dtype]
    passed: list[Any] = []
    for argument in arguments:
        kind = type(argument)
        if kind is np.ndarray:
            if argument.dtype != dtype:
                raise TypeError("BLAS needs arrays that are all float32 or all float64.")
            passed += [argument.ctypes.data, _reference(ctypes.c_int, _stride(argument))]
        elif kind is int or kind is float:
            passed.append(_reference(ctypes.c_int if kind is int else real, argument))
        else:
            passed.append(argument)
    _routine(prefix, name)(*passed)


def _check_square(matrix: Matrix, size: int, *, written: bool = False) -> None:
    """BLAS trusts the sizes it is told, and would run past the end of a smaller array."""
    if matrix.shape != (size, size):
        raise ValueError(f"Expected a matrix of {size} x {size}, not {matrix.shape}.")
    if written and not matrix.flags.writeable:
        raise ValueError("The matrix is read-only.")


def _checked(name: str, matrix: Matrix) -> None:
    failed_at = ctypes.c_int(0)
    _call(name, b"U", len(matrix), matrix, ctypes.byref(failed_at))
    if failed_at.value:
        raise np.linalg.LinAlgError("The matrix is not positive definite.")


def factorize(matrix: Matrix, progress: Progress = silent) -> None:
    """Replace the lower triangle of A by L, where A = L Lᵀ."""
    _check_square(matrix, size := len(matrix), written=True)
    for top in range(0, size, PANEL):
        end = min(top + PANEL, size)
        block, below = matrix[top:end, top:end], matrix[end:, top:end]
        _checked("potrf", block)
        if end < size:
            progress(1 - (1 - top / size) ** 3, "Solving")
            _call("trsm", b"L", b"U", b"T", b"N", end - top, size - end, 1.0, block, below)
            _call("syrk", b"U", b"T", size - end, end - top, -1.0, below, 1.0, matrix[end:, end:])


def invert(factor: Matrix) -> None:
    """Replace L by the lower triangle of A⁻¹."""
    _check_square(factor, len(factor), written=True)
    if factor.dtype != np.float32:
        _checked("potri", factor)
        return
    # In single precision OpenBLAS inverts a triangle three times slower than it substitutes.
    size, half = len(factor), len(factor) // 2
    root = np.eye(size, dtype=np.float32)
    if half:
        _solve_from_right(factor[:half, :half], root[:half, :half])
    _solve_from_right(factor, root[half:])
    _checked("lauum", root)
    factor[:] = root


def _solve_from_right(factor: Matrix, rows: Matrix) -> None:
    """Replace each row b by b L⁻¹."""
    _call("trsm", b"L", b"U", b"N", b"N", len(factor), len(rows), 1.0, factor, rows)


def _substitute(factor: Matrix, rows: Matrix, transpose: bytes) -> Matrix:
    solved = np.array(rows, dtype=factor.dtype, order="C", ndmin=2)
    _check_square(factor, solved.shape[1])
    if len(solved) == 1:  # trsm would first copy the whole factor
        _call("trsv", b"U", transpose, b"N", len(factor), factor, solved[0])
    elif len(solved):
        _call("trsm", b"L", b"U", transpose, b"N", len(factor), len(solved), 1.0, factor, solved)
    return solved


def whiten(factor: Matrix, rows: Matrix) -> Floats:
    """L⁻¹ b for each row b."""
    return _substitute(factor, rows, b"T")


def whiten_in_single_precision(factor: Floats, rows: Matrix) -> Matrix:
    """`whiten` in half the time. The factor is rounded a panel at a time, to spare memory."""
    solved = np.array(rows, dtype=np.float32)
    _check_square(factor, size := solved.shape[1])
    for top in range(0, size, PANEL):
        end = min(top + PANEL, size)
        panel = factor[top:end, :end].astype(np.float32)
        left = solved[:, top:end] - solved[:, :top] @ panel[:, :top].T
        solved[:, top:end] = whiten(panel[:, top:], left)
    return solved


def solve(factor: Matrix, rows: Matrix) -> Floats:
    """A⁻¹ b for each row b."""
    return _substitute(factor, whiten(factor, rows), b"N")


def upper_product(matrix: Matrix, rows: Matrix) -> Matrix:
    """U b for each row b, where U is 1 on the diagonal and the matrix above it."""
    product = np.array(rows, dtype=matrix.dtype, order="C", ndmin=2)
    _check_square(matrix, size := product.shape[1])
    if len(product) == 1:
        _call("trmv", b"L", b"T", b"U", size, matrix, product[0])
    else:
        _call("trmm", b"L", b"L", b"T", b"U", size, len(product), 1.0, matrix, product)
    return product


def symmetric_product(lower: Matrix, columns: Matrix) -> Matrix:
    """A B, where only the lower triangle of A is stored."""
    columns = np.ascontiguousarray(columns, dtype=lower.dtype)
    _check_square(lower, len(columns))
    product = np.empty_like(columns)
    _call("symm", b"R", b"U", columns.shape[1], len(lower), 1.0, lower, columns, 0.0, product)
    return product


def quadratic_forms(lower: Matrix, columns: Matrix) -> Floats:
    """bᵀ A b for each column b, where only the lower triangle of A is stored."""
    product = np.array(columns, dtype=lower.dtype, order="C")
    _check_square(lower, len(product))
    _call("trmm", b"R", b"U", b"N", b"N", product.shape[1], len(lower), 2.0, lower, product)
    product -= lower.diagonal()[:, None] * columns
    return np.asarray(np.einsum("ij,ij->j", product, columns), float)


def add_gram(lower: Matrix, rows: Matrix, weight: float) -> None:
    """Add weight · B Bᵀ to the lower triangle."""
    rows = np.ascontiguousarray(rows, dtype=lower.dtype)
    if rows.size:
        _check_square(lower, len(rows), written=True)
        _call("syrk", b"U", b"T", len(lower), rows.shape[1], float(weight), rows, 1.0, lower)
