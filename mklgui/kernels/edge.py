"""The rule for points at or beyond the edge of (−1, 1), the domain of the Chebyshev kernels.

Such a point x is mirrored in c, where the line from the centre to x crosses ±REACH, and takes the features
2φ(c) − φ(2c − x). So a fitted function carries on past the edge with the trend it had inside, it stays
bounded, and the kernel, being still an inner product of features, stays positive semidefinite.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from mklgui.core.arrays import Floats
from mklgui.kernels.pairs import PointPairs

REACH = 0.9
"""Far enough from the singularity at 1 that no point's weight swamps the others."""


def outside(X: Floats, edge: float = 1.0) -> NDArray[np.bool_]:
    return np.asarray((np.abs(X) >= edge).any(axis=1))


def continued(formula: Callable[[PointPairs], Floats], pairs: PointPairs, edge: float = 1.0) -> Floats:
    """The formula, with the rule applied to every point that has an input at or beyond ±edge."""
    left, right = _stand_ins(pairs.X, edge), _stand_ins(pairs.Z, edge)
    if len(left) == len(right) == 1:
        return formula(pairs)
    return np.asarray(sum(a * b * formula(type(pairs)(X, Z)) for a, X in left for b, Z in right))


def _stand_ins(X: Floats, edge: float) -> list[tuple[float, Floats]]:
    """Points inside the domain, and the multiples of their features that add up to those of X."""
    beyond = outside(X, edge)[:, None]
    if not beyond.any():
        return [(1.0, X)]
    # Along the line, a window of a series keeps its shape. The nearest point of the box would flatten it.
    excess = np.where(beyond, np.abs(X).max(axis=1, keepdims=True) / REACH, 1)
    crossing = X / excess
    return [(2.0, crossing), (-1.0, crossing * np.maximum(2 - excess, -1))]
