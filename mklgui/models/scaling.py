"""Scaling that is learned from training rows and undone afterwards."""

from typing import Literal, Self

import numpy as np

from mklgui.core.arrays import Floats, StoredFloats
from mklgui.core.spec import Spec

Scaling = Literal["symmetric", "unit", "standard"]


class Scaler(Spec):
    """(value − centre) / spread, column by column."""

    centre: StoredFloats
    spread: StoredFloats

    @classmethod
    def learn(cls, values: Floats, mode: Scaling) -> Self:
        """From a series (n,) or a table (n, columns). Missing values are ignored."""
        low, high = np.nanmin(values, axis=0), np.nanmax(values, axis=0)
        centre, spread = low / 2 + high / 2, high / 2 - low / 2
        # A column that varies only by rounding is constant: stretching it would make an input of noise.
        varies = spread > 4 * np.finfo(float).eps * np.abs(centre)
        if mode == "unit":
            centre, spread = low, high - low
        elif mode == "standard":
            # Squares of very large or very small values would overflow or vanish.
            bounded = (values - centre) / np.where(varies, spread, 1.0)
            centre, spread = (
                centre + spread * np.nanmean(bounded, axis=0),
                spread * np.nanstd(bounded, axis=0),
            )
        constant = np.where(centre == 0, 1.0, np.abs(centre))
        return cls(centre=np.asarray(centre), spread=np.where(varies, spread, constant))

    def apply(self, values: Floats) -> Floats:
        return (values - self.centre) / self.spread

    def restore(self, scaled: Floats) -> Floats:
        return scaled * self.spread + self.centre
