"""QR factors of tall matrices, by LAPACK's recursive routine. On thin ones it far outruns numpy's."""

import numpy as np

from mklgui.core import lapack
from mklgui.core.arrays import Floats

_BLOCK = 32


def triangle_of(matrix: Floats) -> Floats:
    """R, with no more rows than the matrix has columns."""
    return np.triu(_reflected(matrix)[0].T[: matrix.shape[1]])


def factors_of(matrix: Floats) -> tuple[Floats, Floats]:
    """Q, of the matrix's own shape, and R."""
    (rows, count), (columns, blocks) = matrix.shape, _reflected(matrix)
    triangle, work = np.triu(columns.T[:count]), np.empty(_BLOCK * count)
    scales = blocks[np.arange(count), np.arange(count) % blocks.shape[1]]
    lapack.call("dorgqr", rows, count, count, columns, rows, scales, work, len(work))
    return columns.T, triangle


def _reflected(matrix: Floats) -> tuple[Floats, Floats]:
    """Each column with its Householder vector under R's part, and the vectors' triangular blocks."""
    (rows, count), columns = matrix.shape, np.array(matrix.T, float, order="C")
    size = min(_BLOCK, rows, count)
    blocks, work = np.empty((2, count, size))
    lapack.call("dgeqrt", rows, count, size, columns, rows, blocks, size, work)
    return columns, blocks
