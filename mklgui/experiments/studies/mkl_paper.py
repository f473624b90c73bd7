"""The experiments of Zhang and Hu's paper on MKL-SVR, and the results that it prints."""

from functools import cache
from typing import NamedTuple

from mklgui.data import Dataset, Henon, Lorenz, MackeyGlassMap, Simulation
from mklgui.dynamics import Embedding
from mklgui.experiments.experiment import Experiment, SeriesTask
from mklgui.forecasting import Pairs
from mklgui.kernels import MKL_PAPER_SET
from mklgui.models.settings import MachineSettings

LENGTH = 3000
TRAINING_PAIRS = 150


class Printed(NamedTuple):
    rmse: float
    support_vectors: int


class Case(NamedTuple):
    series: str
    simulation: Simulation
    column: str
    embedding: Embedding
    svr: Printed
    mkl: Printed
    epsilon: float = 0.01
    test_points: int = 1000

    @property
    def printed(self) -> dict[str, Printed]:
        return {"svr": self.svr, "mkl": self.mkl}

    def experiment(self, draw: int = 0) -> Experiment:
        """The paper's MKL-SVR. It names neither its scaling nor its 150 pairs, so those are assumptions."""
        return Experiment(
            data=_generated(self.simulation),
            task=SeriesTask(columns=(self.column,), test_fraction=self.test_points / LENGTH),
            embedding=self.embedding,
            follow_trend=False,
            pairs=Pairs(count=TRAINING_PAIRS, sampling="random", draw=draw),
            machine=MachineSettings(
                kernels=MKL_PAPER_SET, C=1000, epsilon=self.epsilon, normalization="cosine", scaling="unit"
            ),
        )


@cache
def _generated(simulation: Simulation) -> Dataset:
    return simulation.generate()


_MG_30, _MG_20 = (Simulation(system=MackeyGlassMap(tau=tau), length=LENGTH, transient=0) for tau in (30, 20))
_LORENZ = Simulation(system=Lorenz(sigma=16, rho=45.92, beta=4), step=0.01, length=LENGTH, transient=0)
_HENON = Simulation(system=Henon(), length=LENGTH, transient=0)
_THREE, _FOUR, _SIX = (Embedding(dimension=dimension, delay=1, horizon=1) for dimension in (3, 4, 6))
_AHEAD = Embedding(dimension=6, delay=3, horizon=10)

CASES = (
    Case("Mackey-Glass τ=30", _MG_30, "x", _FOUR, Printed(0.0070, 10), Printed(0.0062, 6)),
    Case("Mackey-Glass τ=20, ε=0.005", _MG_20, "x", _AHEAD, Printed(0.0034, 15), Printed(0.0028, 8), 0.005),
    Case("Mackey-Glass τ=20, ε=0.01", _MG_20, "x", _AHEAD, Printed(0.0129, 26), Printed(0.0096, 19)),
    Case("Lorenz x", _LORENZ, "x", _SIX, Printed(0.3131, 13), Printed(0.2595, 7)),
    Case("Lorenz y", _LORENZ, "y", _SIX, Printed(0.4312, 15), Printed(0.3648, 8)),
    Case("Lorenz z", _LORENZ, "z", _SIX, Printed(0.3402, 14), Printed(0.2305, 8)),
    Case("Hénon", _HENON, "x", _THREE, Printed(0.0074, 21), Printed(0.0041, 14), test_points=2000),
)
