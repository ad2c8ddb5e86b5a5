"""Cholesky routines that work in place and release the GIL, which scipy.linalg does not.

Matrices are C-ordered and hold their lower triangle, which Fortran sees as the upper one.
"""

import ctypes
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.base import Floats, Progress, silent

Matrix = NDArray[Any]  # single or double precision
PANEL = 512  # rows factorised between two chances to cancel

_capsule_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(
    ("PyCapsule_GetName", ctypes.pythonapi)
)
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


@cache
def _routine(name: str, arity: int) -> Callable[..., None]:
    library = "cython_lapack" if name[1:3] == "po" else "cython_blas"
    capsule = import_module(f"scipy.linalg.{library}").__pyx_capi__[name]
    address = _capsule_pointer(capsule, _capsule_name(capsule))
    return ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * arity)(address)


def _call(name: str, *arguments: Any) -> None:
    """Pass everything by reference. A matrix stands for its address and its row stride."""
    single = any(isinstance(a, np.ndarray) and a.dtype == np.float32 for a in arguments)
    real = ctypes.c_float if single else ctypes.c_double
    passed: list[Any] = []
    for argument in arguments:
        if isinstance(argument, np.ndarray):
            stride = argument.strides[0] // argument.itemsize
            if argument.ndim == 2:
                stride = max(stride, argument.shape[1])  # numpy leaves it free for a single row
            passed += [argument.ctypes.data, ctypes.byref(ctypes.c_int(stride))]
        elif isinstance(argument, int):
            passed.append(ctypes.byref(ctypes.c_int(argument)))
        elif isinstance(argument, float):
            passed.append(ctypes.byref(real(argument)))
        else:
            passed.append(argument)
    _routine(("s" if single else "d") + name, len(passed))(*passed)


def _checked(name: str, matrix: Matrix) -> None:
    failed_at = ctypes.c_int(0)
    _call(name, b"U", len(matrix), matrix, ctypes.byref(failed_at))
    if failed_at.value:
        raise np.linalg.LinAlgError("The matrix is not positive definite.")


def factorize(matrix: Matrix, progress: Progress = silent) -> None:
    """Replace the lower triangle of A by L, where A = L Lᵀ."""
    size = len(matrix)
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
    _checked("potri", factor)


def _substitute(factor: Matrix, rows: Matrix, transpose: bytes) -> Matrix:
    solved = np.array(rows, dtype=factor.dtype, order="C", ndmin=2)
    if len(solved) == 1:  # trsm would first copy the whole factor
        _call("trsv", b"U", transpose, b"N", len(factor), factor, solved[0])
    elif len(solved):
        _call("trsm", b"L", b"U", transpose, b"N", len(factor), len(solved), 1.0, factor, solved)
    return solved


def whiten(factor: Matrix, rows: Matrix) -> Floats:
    """L⁻¹ b for each row b."""
    return _substitute(factor, rows, b"T")


def solve(factor: Matrix, rows: Matrix) -> Floats:
    """A⁻¹ b for each row b."""
    return _substitute(factor, whiten(factor, rows), b"N")


def symmetric_product(lower: Matrix, columns: Matrix) -> Matrix:
    """A B, where only the lower triangle of A is stored."""
    columns = np.ascontiguousarray(columns, dtype=lower.dtype)
    product = np.empty_like(columns)
    _call("symm", b"R", b"U", columns.shape[1], len(lower), 1.0, lower, columns, 0.0, product)
    return product


def add_gram(lower: Matrix, rows: Matrix, weight: float) -> None:
    """Add weight · B Bᵀ to the lower triangle."""
    rows = np.ascontiguousarray(rows, dtype=lower.dtype)
    if rows.size:
        _call("syrk", b"U", b"T", len(lower), rows.shape[1], float(weight), rows, 1.0, lower)
