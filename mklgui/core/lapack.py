"""Calls to LAPACK that let other threads run.

SciPy's wrappers hold the interpreter lock, and numpy's copy the matrix and lack many routines. Calling
SciPy's LAPACK through ctypes releases the lock, so threads use every core and the window stays live.
"""

import ctypes
from functools import cache
from typing import Any

import numpy as np

from mklgui.core.arrays import Floats


def call(name: str, *arguments: bytes | int | Floats) -> None:
    """Arrays are C-ordered, so Fortran sees their transposes. A failure is a LinAlgError."""
    failure = ctypes.c_int()
    _routine(name)(*map(_by_reference, arguments), ctypes.byref(failure))
    if failure.value:
        raise np.linalg.LinAlgError(f"{name} failed at row {failure.value}")


def _by_reference(argument: bytes | int | Floats) -> Any:
    if isinstance(argument, np.ndarray):
        assert argument.dtype == np.float64
        assert argument.flags.c_contiguous
        return ctypes.c_void_p(argument.ctypes.data)
    return ctypes.byref(ctypes.c_int(argument)) if isinstance(argument, int) else argument


@cache
def _routine(name: str) -> Any:
    from scipy.linalg import cython_lapack

    capsule = vars(cython_lapack)["__pyx_capi__"][name]
    name_of = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", ctypes.pythonapi))
    address_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
        ("PyCapsule_GetPointer", ctypes.pythonapi)
    )
    return ctypes.CFUNCTYPE(None)(address_of(capsule, name_of(capsule)))
