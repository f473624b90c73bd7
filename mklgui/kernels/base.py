"""What every kernel shares. A kernel itself is a few settings and one formula."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike
from pydantic import PositiveFloat

from mklgui.core.arrays import Floats
from mklgui.core.errors import Refusal
from mklgui.core.spec import Spec, settings_of
from mklgui.kernels.edge import continued, outside
from mklgui.kernels.pairs import MatchedPairs, PointPairs


class Kernel(Spec):
    label: ClassVar[str]
    formula: ClassVar[str]
    positive_semidefinite: ClassVar[bool] = True
    bounded_domain: ClassVar[bool] = False
    """Whether the kernel is meant only for inputs strictly between −1 and 1."""

    enabled: bool = True
    widths: tuple[PositiveFloat, ...] | None = None
    """One for each input, which is divided by it first. A large width mutes its input."""

    @abstractmethod
    def of(self, pairs: PointPairs) -> Floats:
        """The formula, for points inside the domain."""

    def __call__(self, X: ArrayLike, Z: ArrayLike | None = None) -> Floats:
        """The plain Gram matrix between the rows of X and those of Z, or of X itself."""
        left = self.points(X)
        right = left if Z is None else self.points(Z)
        if left.shape[1] != right.shape[1]:
            raise Refusal(f"Points with {left.shape[1]} and {right.shape[1]} inputs cannot be compared.")
        return self.on(PointPairs(left, right))

    def diagonal(self, X: ArrayLike) -> Floats:
        points = self.points(X)
        return self.on(MatchedPairs(points, points))

    def on(self, pairs: PointPairs) -> Floats:
        """The formula, carried past the edge of the domain where it has one."""
        return continued(self.of, pairs) if self.bounded_domain else self.of(pairs)

    def outside_domain(self, X: ArrayLike) -> int:
        """How many rows lie at or beyond the edge of the domain."""
        return int(outside(self.points(X)).sum()) if self.bounded_domain else 0

    def points(self, X: ArrayLike) -> Floats:
        """X as the formula sees it: a row for each point, divided by the widths."""
        points = np.asarray(X, dtype=float)
        if points.ndim != 2:
            raise Refusal("A kernel takes a two-dimensional array, with one row for each point.")
        if self.widths is None:
            return points
        if len(self.widths) != points.shape[1]:
            raise Refusal(
                f"{self.label} has {len(self.widths)} widths, but there are {points.shape[1]} inputs. "
                "Give it one width for each input, or none.",
                "kernels",
            )
        return np.asarray(points / self.widths)

    def describe(self) -> str:
        """The name and settings in a few words, such as "Gaussian σ=2.5"."""
        fields = type(self).model_fields
        values = (f"{fields[name].title}={getattr(self, name):.3g}" for name in settings_of(type(self)))
        return " ".join([self.label, *(value[0].lower() + value[1:] for value in values)])


class RadialKernel(Kernel):
    """A function of the distance alone."""

    @abstractmethod
    def of_squared_distance(self, d2: Floats) -> Floats:
        """A new array; `d2` is left as it was."""

    def of(self, pairs: PointPairs) -> Floats:
        return self.of_squared_distance(pairs.squared_distance)


def decay(d2: Floats, rate: float) -> Floats:
    """exp(−rate · d2), with one allocation."""
    values = d2 * -rate
    return np.exp(values, out=values)
