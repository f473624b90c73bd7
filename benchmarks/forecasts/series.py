"""The benchmark's series: eight that the forecaster was developed on, and ten that it was not."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from importlib import import_module

import numpy as np

from benchmarks.scores import packaged_series
from mklgui.data import Simulation, systems

TRAINING = 1000
LENGTH = 9000
NOISES = {"clean": 0.0, "noisy": 0.01, "noise-5": 0.05, "noise-20": 0.2}
KICKS = 0.02
"""The noise in the dynamics of the "kicked" series, which are then measured as the "noisy" ones are."""
GENTLER_KICKS = {"Rössler": 0.01, "Hénon": 0.005, "Ikeda": 0.01}
"""Harder ones throw these systems off their attractors."""


@dataclass(frozen=True)
class Orbit:
    values: np.ndarray
    """Every coordinate, shaped (rows, coordinates). The benchmark observes the first."""
    exponent: float
    """The largest Lyapunov exponent, per row."""


def built_in(system, step=None, transient=1000, **settings) -> Orbit:
    data = Simulation(system=system, step=step, length=LENGTH, transient=transient, **settings).generate()
    return Orbit(np.column_stack([column.values for column in data.columns]), data.lyapunov_per_step)


def iterate(advance: Callable, start: tuple) -> Orbit:
    """Follow a map, and measure its exponent from a twin that is pulled back to 1e-8 after every row."""
    state = np.array(start, float)
    twin, rows, growth = state + 1e-8, [], []
    for _ in range(1000 + LENGTH):
        state, twin = np.array(advance(*state.tolist())), np.array(advance(*twin.tolist()))
        stretch = np.linalg.norm(twin - state) / 1e-8
        twin = state + (twin - state) / stretch
        rows.append(state)
        growth.append(math.log(stretch))
    return Orbit(np.array(rows[1000:]), float(np.mean(growth[1000:])))


def flow(velocity: Callable, start: tuple, step: float, substeps: int = 8) -> Orbit:
    h = step / substeps

    def advance(*state):
        for _ in range(substeps):
            k1 = velocity(*state)
            k2 = velocity(*(x + h / 2 * k for x, k in zip(state, k1, strict=True)))
            k3 = velocity(*(x + h / 2 * k for x, k in zip(state, k2, strict=True)))
            k4 = velocity(*(x + h * k for x, k in zip(state, k3, strict=True)))
            slopes = zip(state, k1, k2, k3, k4, strict=True)
            state = [x + h / 6 * (a + 2 * b + 2 * c + d) for x, a, b, c, d in slopes]
        return state

    return iterate(advance, start)


def _halvorsen(x, y, z):
    return tuple(-1.27 * a - 4 * b - 4 * c - b * b for a, b, c in ((x, y, z), (y, z, x), (z, x, y)))


def _rucklidge(x, y, z):
    return -2 * x + 6.7 * y - y * z, x, -z + y * y


def _pendulum(speed, angle, phase):
    return -0.5 * speed - math.sin(angle) + 1.2 * math.cos(phase), speed, 2 / 3


def _lorenz_84(x, y, z):
    return -y * y - z * z - 0.25 * (x - 8), x * y - 4 * x * z - y + 1, 4 * x * y + x * z - z


def _tinkerbell(x, y):
    return x * x - y * y + 0.9 * x - 0.6013 * y, 2 * x * y + 2 * x + 0.5 * y


def _ricker(x, earlier):
    return x * math.exp(3.2 - x - 0.1 * earlier), x


def _rikitake(x, y, z):
    return -2 * x + z * y, -2 * y + (z - 5) * x, 1 - x * y


def _colpitts(x, y, z):
    return 5 * y, -0.0797 * (x + z) - 0.6898 * y, 6.2723 * (y + 1 - math.exp(-x))


def _brusselator(x, y, phase):
    return 0.4 + x * x * y - 2.2 * x + 0.05 * math.cos(phase), 1.2 * x - x * x * y, 0.81


def _food_chain(plant, grazer, hunter):
    grazed, hunted = 5 * plant * grazer / (1 + 3 * plant), 0.1 * grazer * hunter / (1 + 2 * grazer)
    return plant * (1 - plant) - grazed, grazed - hunted - 0.4 * grazer, hunted - 0.01 * hunter


DEVELOPED_ON = {
    "Lorenz 10, 28, 8/3": partial(built_in, systems.Lorenz(), 0.05),
    "Lorenz 16, 45.92, 4": partial(built_in, systems.Lorenz(sigma=16, rho=45.92, beta=4), 0.02),
    "Rössler": partial(built_in, systems.Rossler(), 0.4),
    "Chua": partial(built_in, systems.Chua(), 0.15),
    "Mackey-Glass 17": partial(built_in, systems.MackeyGlass(tau=17), 4),
    "Mackey-Glass 30": partial(built_in, systems.MackeyGlass(tau=30), 4),
    "Hénon": partial(built_in, systems.Henon()),
    "Ikeda": partial(built_in, systems.Ikeda()),
}
UNSEEN = {
    "Halvorsen": partial(flow, _halvorsen, (-5, 0, 0), 0.06),
    "Rucklidge": partial(flow, _rucklidge, (1, 0, 4.5), 0.2),
    "Driven pendulum": partial(flow, _pendulum, (0, 0.2, 0), 0.6),
    "Lorenz 84": partial(flow, _lorenz_84, (1, 1, 1), 0.15),
    "Tinkerbell map": partial(iterate, _tinkerbell, (-0.72, -0.64)),
    "Delayed Ricker map": partial(iterate, _ricker, (1.0, 0.5)),
    "Rikitake dynamo": partial(flow, _rikitake, (1, 0, 5), 0.15),
    "Colpitts oscillator": partial(flow, _colpitts, (0.1, 0.1, 0.1), 0.3, 16),
    "Forced Brusselator": partial(flow, _brusselator, (0.3, 2, 0), 0.8),
    "Food chain": partial(flow, _food_chain, (0.8, 0.2, 8), 2.0, 16),
}


@cache
def orbit(name: str) -> Orbit:
    return (DEVELOPED_ON | UNSEEN)[name]()


def observe(truth: np.ndarray, noise: float) -> np.ndarray:
    return truth + noise * truth.std(axis=0) * np.random.default_rng(1).standard_normal(truth.shape)


def observed(name: str, condition: str) -> np.ndarray:
    if condition == "kicked":
        kicked = DEVELOPED_ON[name](dynamic_noise=GENTLER_KICKS.get(name, KICKS))
        return observe(kicked.values[:, 0], NOISES["noisy"])
    return observe(orbit(name).values[:, 0], NOISES[condition])


def laser() -> np.ndarray:
    return packaged_series("laser", lambda: import_module("reservoirpy.datasets").santafe_laser())
