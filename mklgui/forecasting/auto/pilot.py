"""Quick fits on part of a series, to find its window, smoothness and symmetry, and whether it is noisy."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from mklgui.core.arrays import Floats, Integers
from mklgui.forecasting.auto import constants
from mklgui.forecasting.auto.trials import Search
from mklgui.forecasting.methods.ensemble import GaussianMachine
from mklgui.forecasting.methods.ensemble.cleaning import Cleaning
from mklgui.forecasting.methods.ensemble.members import USUAL_REACH
from mklgui.kernels import RADIAL_KERNELS, Cauchy, RadialKernel
from mklgui.models.gaussian_process import Optimum

Tuned = tuple[GaussianMachine, Optimum]

_WINDOWS = (1, 2, 4, 6, 9, 13, 19, 28)
_ROWS = 600
_STEPS = 5
_FEWEST_TO_CLEAN = 100


@dataclass(frozen=True)
class Findings:
    lags: int
    kernels: tuple[RadialKernel, ...]
    """Every radial kernel in the catalogue, the likeliest first."""
    centre: tuple[float, ...] | None
    """The point of symmetry, if there is one."""
    cost: float
    noisy: bool

    @property
    def error(self) -> float:
        """About the one-step error of the best window."""
        return float(np.exp(self.cost))

    def machine(
        self, search: Search, lags: int, kernel: RadialKernel, reach: float = USUAL_REACH
    ) -> GaussianMachine:
        return search.machine(lags, kernel, reach).replace(
            ridge=max(self.error**2, 1e-12), centre=self.centre
        )


def pilot(search: Search) -> Findings:
    record, lengths = search.framed, [lags for lags in _WINDOWS if lags <= search.most_lags]
    rows = record.latest(record.rows_after(lengths[-1]), _ROWS)

    def tuned(machine: GaussianMachine, steps: int = _STEPS) -> Tuned:
        return machine.tuned(record, rows, steps, search.monitor)

    fits = search.map(tuned, [search.machine(lags, Cauchy.unit()).replace(ridge=1e-5) for lags in lengths])
    machine = min(fits, key=lambda fit: fit[1].cost + constants.LAG_PRICE * fit[0].lags)[0]
    kernels = [kind.unit().replace(widths=machine.kernel.widths) for kind in RADIAL_KERNELS]
    fits = sorted(
        search.map(tuned, [machine.replace(kernel=k) for k in kernels]), key=lambda fit: fit[1].cost
    )

    centre = tuple(_centre_of_symmetry(search, rows[::3], fits[0]).tolist())
    plain, mirrored = search.map(partial(tuned, steps=3), [fits[0][0], fits[0][0].replace(centre=centre)])
    machine, best = mirrored if mirrored[1].cost < plain[1].cost - constants.CLEAR_EVIDENCE else plain
    return Findings(
        lags=machine.lags,
        kernels=tuple(fit[0].kernel.unit() for fit in fits),
        centre=machine.centre,
        cost=best.cost,
        noisy=best.cost > constants.PRECISE_COST and _is_noisy(search, rows, machine),
    )


def _centre_of_symmetry(search: Search, rows: Integers, fit: Tuned) -> Floats:
    """The point about which reflected windows best obey the model, by robust Gauss-Newton steps."""
    values, lags, channels = search.framed.values, fit[0].lags, search.framed.channels
    centre = (np.nanmax(values, axis=0) + np.nanmin(values, axis=0)) / 2
    X = fit[0].pairs(search.framed, rows)[0]
    for _ in range(12):
        centres = np.pad(np.tile(centre, lags), (0, X.shape[1] - lags * channels))
        estimate = fit[1].posterior.estimate(2 * centres - X, True)
        misfits = estimate.value - (2 * centre - values[rows])
        gradients = estimate.gradient[..., : lags * channels].reshape(len(rows), channels, lags, channels)
        slopes = 2 * (gradients.sum(axis=2) - np.eye(channels))
        weights = 1 / np.hypot(misfits, np.median(np.abs(misfits)) + 1e-15)
        step = np.linalg.lstsq(
            (weights[..., None] * slopes).reshape(-1, channels), (weights * misfits).ravel()
        )
        centre = centre - step[0].clip(-0.2, 0.2)
    # Equations are usually symmetric about zero itself, and an estimate a little off would cost digits.
    assert search.frame.scaler is not None
    zero, near = (
        search.frame.scaler.apply(np.zeros(channels)),
        max(30 * float(np.median(np.abs(misfits))), 1e-3),
    )
    return zero if np.abs(centre - zero).max() < min(near, 0.1) else centre


def clean(search: Search, rows: Integers, machine: GaussianMachine, steps: int) -> tuple[Optimum, Cleaning]:
    """A fit that takes the values as exact, and then one that takes them as noisy."""
    record = search.framed
    rows = record.latest(rows, constants.MOST_COUPLED // record.channels)
    machine, plain = machine.tuned(record, rows, 3, search.monitor)
    noise = np.full(record.channels, machine.ridge / 3)
    start = Cleaning.start(machine.replace(ridge=machine.ridge / 10), plain, record, noise)
    return plain, start.improved(record, rows, steps, search.monitor)


def _is_noisy(search: Search, rows: Integers, machine: GaussianMachine) -> bool:
    if min(len(rows), constants.MOST_COUPLED // search.framed.channels) < _FEWEST_TO_CLEAN:
        return False
    plain, cleaning = clean(search, rows, machine, 6)
    cost, log_noise = cleaning.fit.cost, 0.5 * float(np.log(cleaning.variances.max()))
    return cost < plain.cost - constants.CLEAR_EVIDENCE and log_noise > cost - constants.NOISE_BELOW_ERROR
