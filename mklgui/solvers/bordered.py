"""The linear system behind every Newton step: one Cholesky factorisation and a small border.

    (K_μ + diag(stiffness)) Δa + G Δμ + Δb = misfit        ΣΔa = shortfall
    Gᵀ Δa − diag(curvature) Δμ − rise Δt = −overshoot      normalᵀ Δμ = 0

G has a column K_j a for each kernel whose weight is being learned, and t is the level of their energies.
"""

from dataclasses import dataclass

import numpy as np
import scipy  # Its submodules load on first use, after the window has appeared.

from mklgui.core.arrays import Floats
from mklgui.solvers.grams import Grams, Solve
from mklgui.solvers.problem import ROUNDING

_NOTHING = np.zeros(0)


@dataclass(slots=True)
class WeightRows:
    products: Floats
    curvature: Floats
    rise: Floats
    normal: Floats


class BorderedSystem:
    def __init__(self, grams: Grams, weights: Floats, stiffness: Floats, rows: WeightRows | None) -> None:
        self.inverse = _factorise(grams, weights, stiffness)
        self.learned = learned = 0 if rows is None else len(weights)
        self.border = np.empty((learned + 1, len(stiffness)))
        self.border[-1] = 1
        if rows is None:
            self.solved_border = self.inverse(self.border[0])
            self.total = float(self.solved_border.sum())
            return
        self.border[:-1] = rows.products
        self.solved_border = self.inverse(self.border)
        corner = np.zeros((learned + 2, learned + 2))
        corner[:-1, :-1] = self.solved_border @ self.border.T
        # Duplicate kernels make the corner singular, unless it is nudged.
        diagonal = corner.reshape(-1)[:: learned + 3][:learned]
        diagonal *= 1 + 1e-13
        diagonal += rows.curvature
        corner[:learned, -1], corner[-1, :learned] = rows.rise, rows.normal
        self.corner, self.pivots, _ = scipy.linalg.lapack.dgetrf(corner)

    def solve(
        self, misfit: Floats, shortfall: float, overshoot: Floats
    ) -> tuple[Floats, float, Floats, float]:
        """Δa, Δb, Δμ and Δt."""
        if not self.learned:
            intercept = (float(self.solved_border @ misfit) - shortfall) / self.total
            return self.inverse(misfit - intercept), intercept, _NOTHING, 0.0
        right = np.zeros(self.learned + 2)
        right[:-1] = self.solved_border @ misfit
        right[:-2] += overshoot
        right[-2] -= shortfall
        small = scipy.linalg.lapack.dgetrs(self.corner, self.pivots, right)[0]
        return self.inverse(misfit - small[:-1] @ self.border), float(small[-2]), small[:-2], float(small[-1])


def _factorise(grams: Grams, weights: Floats, stiffness: Floats) -> Solve:
    # Rounding can leave the matrix indefinite. A ridge only damps the step; the next one makes it up.
    ridge = (4 * ROUNDING * weights) @ grams.diagonals
    for _ in range(8):
        try:
            return grams.inverse(weights, stiffness + ridge)
        except np.linalg.LinAlgError:
            ridge = 30 * ridge + ROUNDING
    raise np.linalg.LinAlgError
