"""How the search for a rule fits each kind of candidate."""

from collections.abc import Iterable

from mklgui.core.errors import Refusal
from mklgui.forecasting.auto import constants
from mklgui.forecasting.auto.pilot import Findings
from mklgui.forecasting.auto.trials import Search, Trial
from mklgui.forecasting.methods.ensemble import ChebyshevMachine, GaussianMachine
from mklgui.forecasting.methods.equations import FittedEquations
from mklgui.kernels import RadialKernel

Shape = tuple[int, RadialKernel]
"""A machine's lags and its kernel."""

_MOST_CHEBYSHEV_INPUTS = 8


def tuned(
    search: Search,
    machine: GaussianMachine,
    steps: int,
    rows: int = constants.TUNING_ROWS,
    mixing: bool = False,
) -> GaussianMachine:
    """This is where widths are learned: see `models/gaussian_process/evidence.py`."""
    record = search.framed
    latest = record.latest(machine.rows(record), rows)
    return machine.tuned(record, latest, steps, search.monitor, mixing=mixing)[0]


def chebyshev_machines(
    search: Search,
    lengths: Iterable[int],
    size: int,
    ratio: bool = False,
    centre: tuple[float, ...] | None = None,
) -> list[tuple[float, ChebyshevMachine]]:
    """A machine of up to `size` features for each window that the series allows, and its cost. Best first."""

    def measure(lags: int) -> tuple[float, ChebyshevMachine]:
        machine = ChebyshevMachine(lags=lags, windows=1500, features=size, ratio=ratio, centre=centre)
        return machine.factorised(search.framed)[0].cost, machine

    most = min(search.most_lags, _MOST_CHEBYSHEV_INPUTS // search.framed.channels)
    fits = search.map(measure, [lags for lags in lengths if lags <= most])
    return sorted(fits, key=lambda fit: fit[0] + constants.CHEBYSHEV_LAG_PRICE * fit[1].lags)


def fitted_equations(search: Search, findings: Findings) -> list[Trial]:
    """A trial, or none if no field fits the values about as closely as a window predicts them."""
    tolerance = max(constants.EQUATIONS_MISFIT * findings.error, constants.ROUGH_FIT)
    method = FittedEquations(framing=search.framing, tolerance=tolerance)
    try:
        return [
            search.judge(method.choose(search.record, search.monitor).method, constants.EQUATIONS_OPTIMISM)
        ]
    except Refusal:
        return []
