"""The kernels in common use."""

from typing import Literal, Self

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.core.spec import setting
from mklgui.kernels.base import Kernel, RadialKernel, decay, times
from mklgui.kernels.pairs import PointPairs

_WIDTH_HELP = "How far a point's influence reaches. Lower it for fine detail; raise it for a smoother fit."
_SLOPE_HELP = "Scales the inner product. Raise it to bend the fit more."


class Linear(Kernel):
    label = "Linear"
    formula = "⟨x, z⟩"
    type: Literal["linear"] = "linear"

    def of(self, pairs: PointPairs) -> Floats:
        return pairs.inner


class Gaussian(RadialKernel):
    label = "Gaussian"
    formula = "exp(−‖x − z‖² / 2σ²)"
    takes_root = False
    type: Literal["gaussian"] = "gaussian"
    sigma: float = setting(1.0, "σ", _WIDTH_HELP, gt=0, usual=(0.05, 20), log=True)

    def of_squared_distance(self, d2: Floats) -> Floats:
        return decay(d2, 0.5 / self.sigma / self.sigma)

    def slope(self, d2: Floats, values: Floats) -> Floats:
        return times(values, 0.5 / self.sigma / self.sigma)

    @classmethod
    def unit(cls) -> Self:
        return cls(sigma=0.5**0.5)


class Matern(RadialKernel):
    label = "Matérn"
    formula = "p(r) exp(−r), r = √(2ν) ‖x − z‖ / σ; p = 1, 1 + r or 1 + r + r²/3"
    type: Literal["matern"] = "matern"
    sigma: float = setting(1.0, "σ", _WIDTH_HELP, gt=0, usual=(0.05, 50), log=True)
    nu: Literal[0.5, 1.5, 2.5] = setting(  # type: ignore[valid-type]
        2.5,
        "ν",
        "Smoothness. 1/2 allows corners, and 5/2 is close to a Gaussian.",
        labels=("1/2", "3/2", "5/2"),
    )

    def of_squared_distance(self, d2: Floats) -> Floats:
        r = times(np.sqrt(d2), np.sqrt(2 * self.nu) / self.sigma)
        values = decay(r, 1.0)
        if self.nu == 2.5:
            r *= r / 3 + 1
        if self.nu > 0.5:
            r += 1
            values *= r
        return values

    def slope(self, d2: Floats, values: Floats) -> Floats:
        rate = np.sqrt(2 * self.nu) / self.sigma
        r = times(np.sqrt(d2), rate)
        if self.nu == 2.5:
            return np.asarray(values * (1 + r) / (3 + r * (3 + r)) * (rate**2 / 2))
        return np.asarray(values / ((1 + r if self.nu == 1.5 else np.maximum(r, 1e-12)) * (2 / rate**2)))

    @classmethod
    def unit(cls) -> Self:
        return cls(sigma=3**0.5, nu=1.5)


class Cauchy(RadialKernel):
    label = "Cauchy"
    formula = "1 / (1 + ‖x − z‖² / σ²)"
    takes_root = False
    type: Literal["cauchy"] = "cauchy"
    sigma: float = setting(1.0, "σ", _WIDTH_HELP, gt=0, usual=(0.05, 30), log=True)

    def of_squared_distance(self, d2: Floats) -> Floats:
        values = times(d2, 1 / self.sigma / self.sigma) + 1
        return np.divide(1.0, values, out=values)

    def slope(self, d2: Floats, values: Floats) -> Floats:
        return times(values * values, 1 / self.sigma / self.sigma)


class Polynomial(Kernel):
    label = "Polynomial"
    formula = "(γ ⟨x, z⟩ + c)ᵈ"
    type: Literal["polynomial"] = "polynomial"
    degree: int = setting(
        3, "Degree", "The highest power, d. Raise it for a more winding fit.", ge=1, le=20, usual=(2, 6)
    )
    gamma: float = setting(1.0, "γ", _SLOPE_HELP, gt=0, usual=(0.01, 10), log=True)
    coef0: float = setting(1.0, "c", "The share of the lower powers. At 0 only the highest is left.", ge=0)

    def of(self, pairs: PointPairs) -> Floats:
        base = pairs.inner * self.gamma
        base += self.coef0
        # Repeated products are several times as fast as numpy's general power.
        values = base.copy()
        for _ in range(self.degree - 1):
            values *= base
        return values


class Wavelet(Kernel):
    label = "Wavelet"
    formula = "∏ⱼ cos(1.75 (xⱼ − zⱼ) / a) · exp(−‖x − z‖² / 2a²)"
    type: Literal["wavelet"] = "wavelet"
    dilation: float = setting(2.0, "a", _WIDTH_HELP, gt=0, usual=(0.1, 40), log=True)

    def of(self, pairs: PointPairs) -> Floats:
        values = decay(pairs.squared_distance, 0.5 / self.dilation / self.dilation)
        for index in range(pairs.dimension):
            values *= pairs.coordinate(index).dot(self._wave)
        return values

    def _wave(self, x: Floats) -> Floats:
        # cos(u − v) = cos u cos v + sin u sin v needs a cosine for each point, not for each pair.
        phase = 1.75 / self.dilation * x
        return np.hstack([np.cos(phase), np.sin(phase)])


class Sigmoid(Kernel):
    label = "Sigmoid"
    formula = "tanh(γ ⟨x, z⟩ + c)"
    positive_semidefinite = False
    type: Literal["sigmoid"] = "sigmoid"
    gamma: float = setting(0.5, "γ", _SLOPE_HELP, gt=0, usual=(0.01, 10), log=True)
    coef0: float = setting(0.0, "c", "Shifts the curve. Away from 0 it adds even powers.", usual=(-2, 2))

    def of(self, pairs: PointPairs) -> Floats:
        values = pairs.inner * self.gamma
        values += self.coef0
        return np.tanh(values, out=values)
