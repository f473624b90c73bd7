"""The covariance of a Gaussian process: a radial kernel with its metric, a linear one, and a ridge."""

import math
from collections.abc import Iterator

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.core.memory import cached_property
from mklgui.core.spec import Spec, setting
from mklgui.kernels import AnyRadialKernel


class Prior(Spec):
    """k(x, z) + linear (⟨x, z⟩ + 1) / inputs + ridge δ. A mirrored kernel's process has no constant."""

    kernel: AnyRadialKernel
    """It must have a width for each input."""
    linear: float = setting(
        0.1, "Linear weight", "The linear kernel's weight, beside the radial one's.", ge=0
    )
    ridge: float = setting(1e-6, "Ridge", "Raise it for a smoother fit to noisy values.", ge=0)
    """Both are relative to the radial kernel's variance."""

    @cached_property
    def metric(self) -> Floats:
        return self.kernel.metric(len(self.kernel.widths or ()))

    @property
    def signs(self) -> tuple[int, ...]:
        """The reflections of each training point that the kernel sums over."""
        return (1, -1) if self.kernel.mirrored else (1,)

    def linear_features(self, X: Floats) -> Floats:
        """Their inner product is the weighted linear kernel. The last one is the intercept."""
        features = np.empty((len(X), X.shape[1] + 1))
        features[:, :-1], features[:, -1] = X, not self.kernel.mirrored
        features *= math.sqrt(self.linear / X.shape[1])
        return features

    def values_at(self, squared: Floats) -> Floats:
        """Rounding can make a squared distance negative. Where that matters, it is mended in place."""
        if self.kernel.takes_root:
            np.abs(squared, out=squared)
        return self.kernel.of_squared_distance(squared)

    def radial(self, left: Floats, right: Floats) -> Iterator[tuple[int, Floats, Floats]]:
        """Sign, squared distances and values for each reflection, for `as_left` and `as_right` points."""
        for sign in self.signs:
            if sign < 0:
                left = np.concatenate([-left[:, :-2], left[:, -2:]], axis=1)
            squared = left @ right.T
            yield sign, squared, self.values_at(squared)
