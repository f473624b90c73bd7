"""The linear system behind every Newton step: one Cholesky factorisation and a small border.

    (K_μ + diag(stiffness)) Δa + G Δμ + Δb = misfit        ΣΔa = −surplus
    Gᵀ Δa − diag(curvature) Δμ − rise Δt = −overshoot      normalᵀ Δμ = 0

G has a column K_j a for each kernel whose weight is being learned, and t is the level of their energies.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import scipy  # Its submodules load on first use, after the window has appeared.

from mklgui.core.arrays import Floats
from mklgui.solvers.grams import Grams, Solve
from mklgui.solvers.problem import ROUNDING


class WeightRows(NamedTuple):
    curvature: Floats | float
    rise: Floats | float
    normal: Floats | float


class BorderedSystem:
    def __init__(self, inverse: Solve, border: Floats, rows: WeightRows | None = None) -> None:
        self.inverse, self.border = inverse, border
        self.solved_border = np.zeros(border.shape)
        self.solved_border[:-1] = inverse(border[:-1] if rows else border[0])
        corner = self.solved_border.dot(border.T)
        if rows:
            # Duplicate kernels make the corner singular, unless it is nudged.
            diagonal = corner.ravel()[:: len(corner) + 1][:-2]
            diagonal[:] = diagonal * (1 + 1e-13) + rows.curvature
            corner[:-2, -1], corner[-1, :-2] = rows.rise, rows.normal
        else:
            corner[-1, -1] = 1
        self.corner, self.pivots, _ = scipy.linalg.lapack.dgetrf(corner)

    def solve(self, misfit: Floats, errors: Floats) -> tuple[Floats, Floats]:
        """Δa and (Δμ, Δb, Δt), from `errors` = (overshoot, surplus, 0). Both may have a row for each case."""
        right = misfit.dot(self.solved_border.T) + errors
        small = scipy.linalg.lapack.dgetrs(self.corner, self.pivots, right.T)[0].T
        return self.inverse(misfit - small.dot(self.border)), small


def border_of(products: Floats) -> Floats:
    """How each weight that is being learned, the intercept and the level move the fit."""
    border = np.zeros((len(products) + 2, products.shape[1]))
    border[:-2], border[-2] = products, 1.0
    return border


def damped_inverse(grams: Grams, weights: Floats, stiffness: Floats | float) -> Solve:
    return damped(lambda ridge: grams.inverse(weights, stiffness + ridge), weights.dot(grams.diagonals))


def damped(inverse_with: Callable[[Floats], Solve], diagonal: Floats) -> Solve:
    """Rounding can leave a matrix indefinite. A ridge only damps the step; the next one makes it up."""
    ridge = 4 * ROUNDING * diagonal
    for _ in range(8):
        try:
            return inverse_with(ridge)
        except np.linalg.LinAlgError:
            ridge = 30 * ridge + ROUNDING
    raise np.linalg.LinAlgError
