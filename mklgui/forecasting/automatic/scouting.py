"""Quick fits on part of a series, to find its window, smoothness and symmetry, and whether it is noisy."""

from dataclasses import dataclass

import numpy as np

from mklgui.core.arrays import Floats, Integers
from mklgui.forecasting.automatic.design import CAUCHY, GAUSSIAN, MATERN, Design, Shape, windows
from mklgui.forecasting.automatic.learning import Learned, learn
from mklgui.forecasting.automatic.workshop import Workshop

_WINDOWS = (1, 2, 4, 6, 9, 13, 19, 28)
_ROWS = 600
_STEPS = 6
_PRECISE = -9.0
"""Below this cost, errors are under 1e-4 and the ridge alone deals with any noise."""
MOST_COUPLED = 1200
"""Cleaning couples the channels, so its size is rows times channels."""


@dataclass(frozen=True)
class Findings:
    lags: int
    shapes: tuple[Shape, ...]
    """Best first."""
    mirror: Floats | None
    cost: float
    noisy: bool

    @property
    def error(self) -> float:
        """About the one-step error of the best window."""
        return float(np.exp(self.cost))

    def design(self, shop: Workshop, lags: int, shape: Shape, reach: float = 1.4) -> Design:
        design = shop.design(lags, shape, reach).replace(ridge=max(np.exp(2 * self.cost), 1e-12))
        return design if self.mirror is None else design.replace(centre=self.mirror, mirrored=True)


def scout(shop: Workshop, zero: Floats) -> Findings:
    """`zero` is where the series' own zero lies after scaling."""
    lengths = [lags for lags in _WINDOWS if lags <= shop.most_lags]
    rows = shop.rows(lengths[-1])[-_ROWS:]

    def improve(design: Design) -> Learned:
        return learn(shop.values, rows, design, _STEPS, shop.monitor)

    fits = shop.map(improve, [shop.design(lags, CAUCHY).replace(ridge=1e-5) for lags in lengths])
    best = min(fits, key=lambda fit: fit.cost + 0.003 * fit.design.lags)
    fits = shop.map(improve, [best.design.replace(shape=shape) for shape in (GAUSSIAN, CAUCHY, MATERN)])
    fits.sort(key=lambda fit: fit.cost)
    best = fits[0]

    centre = _mirror_centre(shop.values, rows, best, zero)
    plain, mirrored = shop.map(improve, [best.design, best.design.replace(centre=centre, mirrored=True)])
    best = mirrored if mirrored.cost < plain.cost - 0.02 else plain
    return Findings(
        lags=best.design.lags,
        shapes=tuple(fit.design.shape for fit in fits),
        mirror=centre if best is mirrored else None,
        cost=best.cost,
        noisy=best.cost > _PRECISE and _is_noisy(shop, rows, best.design),
    )


def _mirror_centre(values: Floats, rows: Integers, fit: Learned, zero: Floats) -> Floats:
    """The point about which reflected windows best obey the model, by robust Gauss-Newton steps."""
    centre = (np.nanmax(values, axis=0) + np.nanmin(values, axis=0)) / 2
    rows, lags, channels = rows[::3], fit.design.lags, len(centre)
    inputs = windows(values, rows, lags)
    for _ in range(12):
        guess = fit.member.guess(2 * np.tile(centre, lags) - inputs, True)
        misfits = guess.value - (2 * centre - values[rows])
        slopes = 2 * (
            guess.gradient.reshape(len(rows), channels, lags, channels).sum(axis=2) - np.eye(channels)
        )
        weights = 1 / np.hypot(misfits, np.median(np.abs(misfits)) + 1e-15)
        step = np.linalg.lstsq(
            (weights[..., None] * slopes).reshape(-1, channels), (weights * misfits).ravel()
        )
        centre = centre - step[0].clip(-0.2, 0.2)
    # Equations are usually symmetric about zero itself, and an estimate a little off would cost digits.
    near = max(30 * float(np.median(np.abs(misfits))), 1e-3)
    return zero if np.abs(centre - zero).max() < min(near, 0.1) else centre


def clean(shop: Workshop, rows: Integers, design: Design, steps: int) -> tuple[Learned, Learned]:
    """A fit that takes the values as exact, and then one that takes them as noisy."""
    channels = shop.values.shape[1]
    rows = rows[-MOST_COUPLED // channels :]
    plain = learn(shop.values, rows, design, 3, shop.monitor)
    ridge = plain.design.ridge
    design, noise = plain.design.replace(ridge=ridge / 10), np.full(channels, ridge / 3)
    return plain, learn(shop.values, rows, design, steps, shop.monitor, start=plain, noise=noise)


def _is_noisy(shop: Workshop, rows: Integers, design: Design) -> bool:
    if min(len(rows), MOST_COUPLED // shop.values.shape[1]) < 100:
        return False
    plain, cleaned = clean(shop, rows, design, _STEPS)
    assert cleaned.noise is not None
    # Noise also soaks up some of a model's own error, but then it is far smaller than the one-step error.
    return cleaned.cost < plain.cost - 0.02 and 0.5 * np.log(cleaned.noise.max()) > cleaned.cost - 2.5
