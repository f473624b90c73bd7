"""In-place Cholesky routines that let other threads run.

SciPy's wrappers hold the interpreter lock, and numpy's copy the matrix and lack the inverse. Calling SciPy's
LAPACK through ctypes releases the lock, so the search uses every core and the window stays live.

Matrices are C-ordered, and only their lower triangles are read or written.
"""

import ctypes
from functools import cache
from typing import Any

import numpy as np

from mklgui.core.arrays import Floats


@cache
def _routine(name: str) -> Any:
    from scipy.linalg import cython_lapack

    capsule = vars(cython_lapack)["__pyx_capi__"][name]
    name_of = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", ctypes.pythonapi))
    address_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
        ("PyCapsule_GetPointer", ctypes.pythonapi)
    )
    return ctypes.CFUNCTYPE(None)(address_of(capsule, name_of(capsule)))


def _call(name: str, *arguments: bytes | int | Floats) -> None:
    def by_reference(argument: bytes | int | Floats) -> Any:
        if isinstance(argument, np.ndarray):
            assert argument.dtype == np.float64
            assert argument.flags.c_contiguous
            return ctypes.c_void_p(argument.ctypes.data)
        return ctypes.byref(ctypes.c_int(argument)) if isinstance(argument, int) else argument

    failure = ctypes.c_int()
    # Fortran sees the transpose, so its upper triangle is the lower one here.
    _routine(name)(b"U", *map(by_reference, arguments), ctypes.byref(failure))
    if failure.value:
        raise np.linalg.LinAlgError(f"{name} failed at row {failure.value}")


def factorise(matrix: Floats) -> None:
    """Replace a positive definite matrix with its factor L."""
    _call("dpotrf", len(matrix), matrix, len(matrix))


def invert(factor: Floats) -> None:
    """Replace L with the inverse of L Lᵀ."""
    _call("dpotri", len(factor), factor, len(factor))


def solve(factor: Floats, right: Floats) -> Floats:
    """(L Lᵀ)⁻¹ `right`, which is shaped (rows, columns)."""
    columns = np.array(right.T, order="C")
    _call("dpotrs", len(factor), len(columns), factor, len(factor), columns, len(factor))
    return columns.T


def solve_triangular(factor: Floats, right: Floats, *, transposed: bool = False) -> Floats:
    """L⁻¹ `right`, or L⁻ᵀ `right`."""
    columns = np.array(right.T, order="C")
    size = len(factor)
    _call("dtrtrs", b"N" if transposed else b"T", b"N", size, len(columns), factor, size, columns, size)
    return columns.T
