"""Cholesky factors, made in place. Matrices are C-ordered, and only their lower triangles count."""

from collections.abc import Callable

import numpy as np
import scipy  # Its submodules load on first use, after the window has appeared.

from mklgui.core import lapack
from mklgui.core.arrays import Floats

# Up to this many rows, one call is over before a cancel would seem slow.
_AT_ONCE = 2000
_BLOCK = 192
# On so few entries ctypes costs much of the call, and SciPy's wrapper holds the lock for under 0.1 ms.
_BRIEF = 150**2


def factorise(matrix: Floats, check: Callable[[], None] | None = None) -> None:
    """Replace a positive definite matrix with its factor L, or raise LinAlgError.

    `check` is called between the blocks of a large matrix, and may raise to stop the work.
    """
    if matrix.size <= _BRIEF:
        assert matrix.dtype == np.float64
        assert matrix.flags.c_contiguous
        if failure := scipy.linalg.lapack.dpotrf(matrix.T, clean=0, overwrite_a=1)[1]:
            raise np.linalg.LinAlgError(f"dpotrf failed at row {failure}")
        return
    if check is None or len(matrix) <= _AT_ONCE:
        _call("dpotrf", len(matrix), matrix, len(matrix))
        return
    for start in range(0, len(matrix), _BLOCK):
        check()
        stop = start + _BLOCK
        panel = matrix[start:, start:stop] - matrix[start:, :start] @ matrix[start:stop, :start].T
        corner, below = panel[:_BLOCK], panel[_BLOCK:]
        factorise(corner)
        matrix[start:stop, start:stop] = corner
        matrix[stop:, start:stop] = solve_triangular(corner, below.T).T


def invert(factor: Floats) -> None:
    """Replace L with the inverse of L Lᵀ."""
    _call("dpotri", len(factor), factor, len(factor))


def invert_triangle(factor: Floats) -> None:
    """Replace L with its inverse."""
    _call("dtrtri", b"N", len(factor), factor, len(factor))


def solve(factor: Floats, right: Floats) -> Floats:
    """(L Lᵀ)⁻¹ `right`, which is a vector or is shaped (rows, columns)."""
    if right.ndim == 1:
        # These hold the lock, but only for one pass over the factor, and take a third of LAPACK's time.
        substitute = scipy.linalg.blas.dtrsv
        return substitute(factor.T, substitute(factor.T, right, trans=1), overwrite_x=1)
    if 0 < right.size <= _BRIEF // 8:
        solved: Floats = scipy.linalg.lapack.dpotrs(factor.T, right)[0]
        return solved
    columns, size = _columns(factor, right), len(factor)
    _call("dpotrs", size, len(columns), factor, size, columns, size)
    return columns.T


def solve_triangular(factor: Floats, right: Floats, *, transposed: bool = False) -> Floats:
    """L⁻¹ `right`, or L⁻ᵀ `right`, which is shaped (rows, columns)."""
    columns, size = _columns(factor, right), len(factor)
    _call("dtrtrs", b"N" if transposed else b"T", b"N", size, len(columns), factor, size, columns, size)
    return columns.T


def factorise_band(band: Floats) -> None:
    """Likewise for a banded matrix, whose row i here holds column i from the diagonal down."""
    size, width = band.shape
    lapack.call("dpbtrf", b"L", size, width - 1, band, width)


def solve_band(factor: Floats, right: Floats, *, transposed: bool = False) -> Floats:
    """As `solve_triangular`, for the factor of a banded matrix."""
    (size, width), columns = factor.shape, np.array(right.T, order="C")
    assert len(right) == size
    form = b"L", b"T" if transposed else b"N", b"N"
    lapack.call("dtbtrs", *form, size, width - 1, len(columns), factor, width, columns, size)
    return columns.T


def _columns(factor: Floats, right: Floats) -> Floats:
    """A copy in Fortran's order, for LAPACK to overwrite."""
    assert right.ndim == 2
    assert factor.shape == (len(right), len(right))
    return np.array(right.T, order="C")


def _call(name: str, *arguments: bytes | int | Floats) -> None:
    # Fortran sees the transpose, so its upper triangle is the lower one here.
    lapack.call(name, b"U", *arguments)
