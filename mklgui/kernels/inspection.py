"""A quick look at a kernel, for the editor: its shape, and whether it is valid on some data."""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from mklgui.core.arrays import Floats
from mklgui.kernels.base import Kernel
from mklgui.kernels.edge import REACH

Number = TypeVar("Number", bound=np.generic)

ROUNDING = 1e-10
"""Eigenvalues below this share of the largest cannot be told from zero."""
_SAMPLED_ROWS, _CURVE_POINTS = 120, 181


@dataclass(frozen=True)
class Definiteness:
    smallest: float
    """The smallest eigenvalue, as a share of the largest in size. NaN where the kernel overflows."""
    points: int

    @property
    def positive_semidefinite(self) -> bool:
        return self.smallest >= -ROUNDING

    @property
    def sentence(self) -> str:
        if np.isnan(self.smallest):
            return "Overflows on these data."
        if self.positive_semidefinite:
            return f"Positive semidefinite on {self.points} points of these data."
        return (
            f"Indefinite on these data (smallest eigenvalue {self.smallest:.2g} of the largest). "
            "It will be repaired, for training and prediction alike."
        )


def definiteness(kernel: Kernel, X: Floats) -> Definiteness:
    """Measured on a spread of the rows of X, few enough to take milliseconds."""
    sample = spread_rows(X, _SAMPLED_ROWS)
    with np.errstate(over="ignore", invalid="ignore"):
        matrix = kernel(sample)
    if not np.isfinite(matrix).all():
        return Definiteness(np.nan, len(sample))
    values = np.linalg.eigvalsh(matrix)
    return Definiteness(float(values[0] / (np.abs(values).max() or 1)), len(sample))


def shape_curve(kernel: Kernel, anchor: float = 0.3) -> tuple[Floats, Floats]:
    """x and K(x, anchor) in one dimension, across the range that scaled inputs cover."""
    reach = REACH if kernel.bounded_domain else 1.0
    x = np.linspace(-reach, reach, _CURVE_POINTS)
    return x, kernel.replace(widths=None, variables=(), positions=None)(x[:, None], [[anchor]])[:, 0]


def spread_rows(X: NDArray[Number], count: int) -> NDArray[Number]:
    return X if len(X) <= count else X[np.linspace(0, len(X) - 1, count).astype(int)]
