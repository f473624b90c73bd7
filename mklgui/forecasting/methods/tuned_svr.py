"""The usual rival: one Gaussian kernel, with its window, width, C and ε from a grid."""

import math
from itertools import product
from typing import Literal

from mklgui.core.monitor import Monitor
from mklgui.dynamics import Embedding
from mklgui.forecasting.backtest import best_of, dimensions_to_try, ranked
from mklgui.forecasting.method import Choice, Method
from mklgui.forecasting.methods.kernel_set import KernelSet, Pairs, without_doubt
from mklgui.forecasting.record import Record
from mklgui.kernels import Gaussian
from mklgui.models.settings import MachineSettings

_DIMENSIONS = 2, 4, 8, 16
_WIDTHS = 0.35, 1.0
"""For each input: σ grows as the root of their number."""
_PRICES_AND_TUBES = (1e4, 1e-4), (100, 0.01), (1, 0.05)
_TRIAL_PAIRS, _FINALISTS, _PAIRS = 250, 5, 750
"""The grid is raced on few pairs, since a fit's time grows as their square or more."""


class TunedSVR(Method):
    label = "Tuned SVR"
    baseline = True
    type: Literal["tuned-svr"] = "tuned-svr"

    def choose(self, record: Record, monitor: Monitor) -> Choice:
        columns = record.channels + record.inputs.shape[1]
        grid = product(dimensions_to_try(record, _DIMENSIONS), _WIDTHS, _PRICES_AND_TUBES)
        candidates = [
            KernelSet(
                framing=self.framing,
                follow_trend=False,
                embedding=Embedding(dimension=dimension),
                pairs=Pairs(count=_TRIAL_PAIRS),
                machine=MachineSettings(
                    kernels=(Gaussian(sigma=width * math.sqrt(dimension * columns)),), C=price, epsilon=tube
                ),
            )
            for dimension, width, (price, tube) in grid
        ]
        with without_doubt():
            finalists = ranked(candidates, record, monitor)[:_FINALISTS]
            candidates = [each.replace(pairs=Pairs(count=_PAIRS)) for each in finalists]
            return Choice(best_of(candidates, record, monitor))
