"""Tuning a least-squares Gaussian machine by its exact leave-one-out error."""

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.kernels import Gaussian, squared_distances
from mklgui.models.scaling import Scaler
from mklgui.models.settings import MachineSettings

SIGMAS = (0.35, 0.5, 0.7, 1.0, 1.4, 2.0, 2.8, 4.0, 5.6, 8.0, 11.0, 16.0)
PRICES = np.logspace(1, 11, 11, dtype=np.float64)


def tuned_least_squares(X: Floats, y: Floats) -> MachineSettings:
    settings = MachineSettings(loss="squared")
    X, y = (Scaler.learn(values, settings.scaling).apply(values) for values in (X, y))
    distances = squared_distances(X, X)
    kernels = [Gaussian(sigma=sigma) for sigma in SIGMAS]
    errors = np.array([leave_one_out(k.of_squared_distance(distances), y, PRICES) for k in kernels])
    kernel, price = np.unravel_index(errors.argmin(), errors.shape)
    return settings.replace(kernels=(kernels[kernel],), C=float(PRICES[price]))


def leave_one_out(gram: Floats, y: Floats, prices: Floats) -> Floats:
    """The mean squared error for each C, all from one eigendecomposition.

    With H the inverse of K + I/C, and the intercept projected out of it, row i's error is (Hy)ᵢ / Hᵢᵢ.
    """
    values, vectors = np.linalg.eigh(gram)
    inverse = 1 / (values.clip(0)[:, None] + 1 / prices)
    on_y, on_ones = (vectors @ (inverse * (v @ vectors)[:, None]) for v in (y, np.ones_like(y)))
    total = on_ones.sum(axis=0)
    coefficients = on_y - on_ones * on_y.sum(axis=0) / total
    errors: Floats = np.mean((coefficients / (vectors**2 @ inverse - on_ones**2 / total)) ** 2, axis=0)
    return errors
