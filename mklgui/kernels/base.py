"""What every kernel shares. A kernel itself is a few settings and one formula."""

from abc import abstractmethod
from collections.abc import Hashable, Sequence
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import NonNegativeInt, PositiveFloat

from mklgui.core.arrays import Floats
from mklgui.core.errors import Refusal
from mklgui.core.memory import cached_property
from mklgui.core.spec import Spec, settings_of
from mklgui.kernels.edge import continued, outside
from mklgui.kernels.pairs import MatchedPairs, PointPairs

_NUDGE = 1e-4


class Kernel(Spec):
    label: ClassVar[str]
    formula: ClassVar[str]
    positive_semidefinite: ClassVar[bool] = True
    bounded_domain: ClassVar[bool] = False
    """Whether the kernel is meant only for inputs strictly between −1 and 1."""

    enabled: bool = True
    widths: tuple[PositiveFloat, ...] | None = None
    """One for each input, which is divided by it first. A large width mutes its input."""
    mixing: tuple[tuple[float, ...], ...] | None = None
    """A matrix that the inputs are multiplied by after their widths. It counts only with widths to match."""
    variables: tuple[str, ...] = ()
    """The columns of the data that it sees, at every lag. Empty is all of them."""
    positions: tuple[NonNegativeInt, ...] | None = None
    """The inputs that it sees, counted from 0. For named variables, `placed_among` finds them."""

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
        """X as the formula sees it: a row for each point, after the metric."""
        points = np.asarray(X, dtype=float)
        if points.ndim != 2:
            raise Refusal("A kernel takes a two-dimensional array, with one row for each point.")
        seen = self._seen(points.shape[1])
        if self.widths is None:
            return points[:, seen]
        if len(self.widths) != points.shape[1]:
            raise Refusal(
                f"{self.label} has {len(self.widths)} widths, but there are {points.shape[1]} inputs. "
                "Give it one width for each input, or none.",
                "kernels",
            )
        scaled: Floats = (points / self.widths)[:, seen]
        return scaled if self._mixing is None else scaled @ self._mixing[seen]

    @property
    def view(self) -> Hashable:
        """Kernels with the same view make the same `points`. It is None where those are X itself."""
        whole = self.widths is None and self.positions is None
        return None if whole else (self.widths, self.mixing, self.positions)

    def placed_among(self, sources: Sequence[str]) -> Self:
        """For inputs that come from these variables, one for each. Without all its own, it cannot be used."""
        if not self.variables:
            return self
        positions = tuple(index for index, source in enumerate(sources) if source in self.variables)
        return self.replace(positions=positions if {*self.variables} <= {*sources} else None)

    def _seen(self, inputs: int) -> slice | list[int]:
        if self.positions is None:
            if self.variables:
                raise Refusal(
                    f"{self.describe()} names a column that the model is not given. Choose others for it.",
                    "kernels",
                )
            return slice(None)
        if not self.positions or max(self.positions) >= inputs:
            raise Refusal(f"{self.label} must see some of the {inputs} inputs, counted from 0.", "kernels")
        return list(self.positions)

    def metric(self, inputs: int) -> Floats:
        """The matrix that `points` multiplies by."""
        return self.points(np.eye(inputs))

    def with_metric(self, metric: Floats) -> Self:
        """An input's width is how far it alone must move to cover unit distance."""
        lengths = np.linalg.norm(metric, axis=1)
        mixed = np.count_nonzero(metric) > len(metric)
        mixing = (metric / lengths[:, None]).tolist() if mixed else None
        return self.replace(widths=(1 / lengths).tolist(), mixing=mixing)

    @cached_property
    def _mixing(self) -> Floats | None:
        size = len(self.widths or ())
        fits = self.mixing is not None and {len(self.mixing), *map(len, self.mixing)} == {size}
        return np.array(self.mixing) if fits else None

    def describe(self) -> str:
        """The name and settings in a few words, such as "Gaussian σ=2.5"."""
        fields = type(self).model_fields
        values = (f"{fields[name].title}={getattr(self, name):.3g}" for name in settings_of(type(self)))
        seen = self.variables or [f"input {position + 1}" for position in self.positions or ()]
        words = [self.label, *(value[0].lower() + value[1:] for value in values)]
        return " ".join(words) + f" on {', '.join(seen)}" * bool(seen)


class RadialKernel(Kernel):
    """A function of the distance alone."""

    takes_root: ClassVar[bool] = True
    """Whether the formula may fail on a squared distance that rounding has made negative."""

    mirrored: bool = False
    """Makes it k(x, z) − k(x, −z), so that every fit is odd and each example counts for its reflection."""

    @classmethod
    def unit(cls) -> Self:
        """The settings with which its widths are learned. They leave the scale to the metric."""
        return cls()

    @abstractmethod
    def of_squared_distance(self, d2: Floats) -> Floats:
        """A new array; `d2` is left as it was."""

    def slope(self, d2: Floats, values: Floats) -> Floats:
        """−dk/d(d2), where `values` is k. This is a central difference; a closed form is quicker."""
        below, above = np.maximum(d2 * (1 - _NUDGE) - _NUDGE**2, 0), d2 * (1 + _NUDGE) + _NUDGE**2
        return np.asarray(
            (self.of_squared_distance(below) - self.of_squared_distance(above)) / (above - below)
        )

    def of(self, pairs: PointPairs) -> Floats:
        values = self.of_squared_distance(pairs.squared_distance)
        if self.mirrored:
            values -= self.of_squared_distance(type(pairs)(pairs.X, -pairs.Z).squared_distance)
        return values


def times(values: Floats, factor: float) -> Floats:
    """The product, with no pass over the values where the factor is 1, as it is for a `unit` kernel."""
    return values if abs(factor - 1) < 1e-15 else values * factor


def decay(d2: Floats, rate: float) -> Floats:
    """exp(−rate · d2), with one allocation."""
    values = d2 * -rate
    return np.exp(values, out=values)
