import numpy as np
import pytest

from mklgui.data import Simulation, systems
from mklgui.forecasting import Forecaster


def orbit(system, length, **settings):
    return np.column_stack(
        [column.values for column in Simulation(system=system, length=length, **settings).generate().columns]
    )


@pytest.fixture(scope="session")
def henon():
    return orbit(systems.Henon(), 3000)[:, 0]


@pytest.fixture(scope="session")
def lorenz():
    return orbit(systems.Lorenz(), 3000)


@pytest.fixture(scope="session")
def fitted_lorenz(lorenz):
    return Forecaster().fit(lorenz[:400, 0])


@pytest.fixture(scope="session")
def noisy_henon(henon):
    return henon + 0.02 * henon.std() * np.random.default_rng(0).standard_normal(len(henon))


@pytest.fixture(scope="session")
def fitted_noisy(noisy_henon):
    return Forecaster().fit(noisy_henon[:300])
