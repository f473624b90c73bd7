"""Every method. Naming a new class here is all it takes to add it."""

from typing import TYPE_CHECKING, Literal

from mklgui.core.arrays import Floats
from mklgui.core.errors import Refusal
from mklgui.core.monitor import Monitor
from mklgui.forecasting.auto import Auto
from mklgui.forecasting.method import Method, Predictor
from mklgui.forecasting.methods.direct import DirectMachine
from mklgui.forecasting.methods.driven import DrivenMachine
from mklgui.forecasting.methods.ensemble import KernelEnsemble
from mklgui.forecasting.methods.equations import FittedEquations
from mklgui.forecasting.methods.kernel_set import KernelSet
from mklgui.forecasting.methods.lattice import LongAutoregression, TimeKernels
from mklgui.forecasting.methods.linear import Autoregression, Persistence, Seasonal
from mklgui.forecasting.methods.neighbours import Neighbours
from mklgui.forecasting.methods.pool import Pool
from mklgui.forecasting.methods.tuned_svr import TunedSVR
from mklgui.forecasting.record import Record
from mklgui.forecasting.series import as_rows, check_series

_CATALOGUE: tuple[type[Method], ...] = (
    KernelSet,
    Auto,
    KernelEnsemble,
    FittedEquations,
    DrivenMachine,
    DirectMachine,
    TimeKernels,
    LongAutoregression,
    Pool,
    Persistence,
    Seasonal,
    Autoregression,
    Neighbours,
    TunedSVR,
)

METHODS = {kind.model_fields["type"].default: kind for kind in _CATALOGUE}
BASELINES = {name: kind.label for name, kind in METHODS.items() if kind.baseline}
if TYPE_CHECKING:
    MethodName = str
else:
    MethodName = Literal[tuple(METHODS)]


def method_named(name: str, seed: int = 0) -> Method:
    """With its default settings."""
    if name not in METHODS:
        raise Refusal(f"There is no method called {name!r}. Choose from {', '.join(METHODS)}.", "method")
    method = METHODS[name]()
    return method.replace(seed=seed) if "seed" in METHODS[name].model_fields else method


def fit_baseline(name: str, values: Floats, monitor: Monitor | None = None) -> Predictor:
    """Fit one of `BASELINES` to `values`, shaped (rows,) or (rows, channels)."""
    method, values = method_named(name), as_rows(values)
    check_series(values)
    return method.fit(Record.of(values), monitor)
