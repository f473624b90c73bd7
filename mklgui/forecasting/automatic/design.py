"""One candidate's kernel: a distance kernel with learned widths, plus a linear one."""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import Annotated

import numpy as np
from pydantic import Field

from mklgui.core.arrays import Floats, Integers, StoredFloats
from mklgui.core.spec import Spec
from mklgui.kernels import Cauchy, Gaussian, Matern

Shape = Annotated[Gaussian | Cauchy | Matern, Field(discriminator="type")]

GAUSSIAN = Gaussian(sigma=0.5**0.5)
CAUCHY = Cauchy(sigma=1.0)
MATERN = Matern(sigma=3**0.5, nu=1.5)
"""The shapes that Auto uses, from smooth to rough. Their σ leaves the scale to the metric."""


def slope(shape: Shape, squared: Floats, values: Floats) -> Floats:
    """How fast the kernel's `values` fall as the squared distance grows."""
    if isinstance(shape, Gaussian):
        return values
    if isinstance(shape, Cauchy):
        return np.asarray(values * values)
    return np.asarray(values / (2 + 2 * np.sqrt(squared)))


def windows(values: Floats, rows: Integers, lags: int) -> Floats:
    """The `lags` rows before each of `rows`, newest first and flattened."""
    return np.asarray(values[rows[:, None] - np.arange(1, lags + 1)].reshape(len(rows), -1))


class Design(Spec):
    shape: Shape
    metric: StoredFloats
    """Windows are multiplied by this before distances are taken. Its diagonal form is one width per lag."""
    centre: StoredFloats
    """One for each channel, taken from inputs and targets."""
    mirrored: bool = False
    """Whether reflecting a window about `centre` reflects what follows, so every example counts twice."""
    linear: float = 0.1
    ridge: float = 1e-6
    """Both are relative to the distance kernel's weight."""

    @cached_property
    def lags(self) -> int:
        return len(self.metric) // len(self.centre)

    @property
    def widths(self) -> Floats:
        """How far each input alone must move to cover unit distance."""
        return np.asarray(1 / np.linalg.norm(self.metric, axis=1))

    @property
    def signs(self) -> tuple[int, ...]:
        return (1, -1) if self.mirrored else (1,)

    @cached_property
    def _centres(self) -> Floats:
        return np.tile(self.centre, self.lags)

    def centred(self, inputs: Floats) -> Floats:
        return inputs - self._centres

    def linear_features(self, centred: Floats) -> Floats:
        """Their inner product is the weighted linear kernel. The last one is the intercept."""
        features = np.empty((len(centred), centred.shape[1] + 1))
        features[:, :-1], features[:, -1] = centred, not self.mirrored
        features *= math.sqrt(self.linear / centred.shape[1])
        return features

    def values_at(self, squared: Floats) -> Floats:
        """Rounding can make a squared distance negative. Where a root follows, that is mended in place."""
        if isinstance(self.shape, Matern):
            np.abs(squared, out=squared)
        return self.shape.of_squared_distance(squared)

    def radial(self, left: Floats, right: Floats) -> Iterator[tuple[int, Floats, Floats]]:
        """Sign, values and slopes for each reflection, between points made by `as_left` and `as_right`."""
        for sign in self.signs:
            if sign < 0:
                left = np.concatenate([-left[:, :-2], left[:, -2:]], axis=1)
            squared = left @ right.T
            values = self.values_at(squared)
            yield sign, values, slope(self.shape, squared, values)


def fading_metric(lags: int, channels: int, reach: float) -> Floats:
    """Older lags count for less. A larger `reach` makes a narrower kernel."""
    weights = np.repeat(np.exp(-1.5 * np.arange(lags) / lags), channels)
    return np.diag(reach * weights / np.linalg.norm(weights))
