"""Cholesky factorisation at LAPACK's speed that neither freezes other threads nor delays a cancel."""

from collections.abc import Callable

import numpy as np
import scipy  # Its submodules load on first use, after the window has appeared.

from mklgui.core.arrays import Floats

Solve = Callable[[Floats], Floats]
"""Multiplies a vector, or each row of a matrix, by an inverse."""

# SciPy's LAPACK calls hold the interpreter lock. Above this size, numpy's products do most of the work.
_AT_ONCE = 1000
_BLOCK = 192


def cholesky_solver(matrix: Floats, diagonal: Floats | float, check: Callable[[], None]) -> Solve:
    """The inverse of `matrix` + diag(`diagonal`). Overwrites `matrix`; raises LinAlgError if indefinite."""
    check()
    matrix.reshape(-1)[:: len(matrix) + 1] += diagonal
    upper = _factor(matrix) if len(matrix) <= _AT_ONCE else _factor_in_blocks(matrix, check)

    def solve_one(vector: Floats) -> Floats:
        return scipy.linalg.blas.dtrsv(upper, scipy.linalg.blas.dtrsv(upper, vector, trans=1), overwrite_x=1)

    def solve(right: Floats) -> Floats:
        if right.ndim == 1:
            return solve_one(right)
        if len(right) <= 4:
            return np.array([solve_one(row) for row in right])
        rows = max(int(3e8 / upper.size), 1)
        parts = [
            scipy.linalg.lapack.dpotrs(upper, right[at : at + rows].T)[0].T
            for at in range(0, len(right), rows)
        ]
        return np.concatenate(parts)

    return solve


def _factor(matrix: Floats) -> Floats:
    # The transpose is in Fortran's order, so LAPACK works in place.
    upper, failed = scipy.linalg.lapack.dpotrf(matrix.T, clean=0, overwrite_a=1)
    if failed:
        raise np.linalg.LinAlgError
    factor: Floats = upper
    return factor


def _factor_in_blocks(matrix: Floats, check: Callable[[], None]) -> Floats:
    for start in range(0, len(matrix), _BLOCK):
        check()
        stop = start + _BLOCK
        panel = matrix[start:, start:stop] - matrix[start:, :start] @ matrix[start:stop, :start].T
        corner = _factor(panel[:_BLOCK])
        matrix[start:stop, start:stop] = corner.T
        if stop < len(matrix):
            below = scipy.linalg.blas.dtrsm(1.0, corner, panel[_BLOCK:].T, trans_a=1, overwrite_b=1)
            matrix[stop:, start:stop] = below.T
    return matrix.T
