"""What every fitted way of forecasting can do."""

from abc import abstractmethod
from collections.abc import Iterator

import numpy as np

from mklgui.core.arrays import Floats, Integers
from mklgui.core.errors import Refusal
from mklgui.core.monitor import Monitor
from mklgui.core.spec import Spec
from mklgui.forecasting.series import complete, complete_lengths

LONGEST_FORECAST = 1_000_000
USUAL_HISTORY = 100
"""The rows that Auto counts on having before a forecast."""

_DIRECT_ROWS = 1000
_STEPS_PER_REPORT = 50
_LONGEST_BRIDGE = 5000
"""How many rows before the end a complete stretch is looked for."""


class Predictor(Spec):
    @property
    @abstractmethod
    def label(self) -> str: ...

    @property
    @abstractmethod
    def window(self) -> int:
        """How many rows of history a free run starts from."""

    @abstractmethod
    def run(self, histories: Floats, steps: int, monitor: Monitor | None = None) -> Floats:
        """Continue each of `histories`, shaped (runs, window, channels), to (runs, steps, channels)."""

    @property
    def shortest_window(self) -> int:
        """The fewest rows that `run` can make do with, where no more have been observed."""
        return self.window

    @property
    def steps_ahead(self) -> int:
        """How far `direct` looks past the last value that it is given."""
        return 1

    @property
    def direct_window(self) -> int:
        """The rows that `direct` reads for each prediction."""
        return self.window

    def direct(self, values: Floats, rows: Integers) -> Floats:
        """Predict each of `values[rows]` from the true values before it; NaN where those touch a gap."""
        predicted = np.full((len(rows), values.shape[1]), np.nan)
        usable = np.flatnonzero(rows >= self.direct_window)
        for first in range(0, len(usable), _DIRECT_ROWS):
            places = usable[first : first + _DIRECT_ROWS]
            histories = values[rows[places, None] + np.arange(-self.direct_window, 0)]
            whole = np.isfinite(histories).all(axis=(1, 2))
            if whole.any():
                predicted[places[whole]] = self.run(histories[whole], 1)[:, 0]
        return predicted

    def continue_from(self, history: Floats, steps: int, monitor: Monitor | None = None) -> Floats:
        """The `steps` rows after `history`, shaped (rows, channels), which may be short or have gaps.

        The run starts from the last complete stretch, and takes up each later observation as it passes.
        """
        recent = history[-(self.window + _LONGEST_BRIDGE) :].copy()
        whole = complete(recent)
        lengths = complete_lengths(whole)
        starts = np.flatnonzero(lengths >= self.shortest_window)
        if not len(starts):
            raise Refusal(
                f"The forecast needs {self.shortest_window} values in a row to start from, "
                f"but the history has at most {lengths.max(initial=0)}."
            )
        row = int(starts[-1]) + 1
        first = row - lengths[row - 1]
        while True:
            known = recent[None, max(first, row - self.window) : row]
            if whole[row:].all() and row < len(recent):
                row = len(recent)
            elif not np.isfinite(recent[row:]).any():
                return self.run(known, len(recent) - row + steps, monitor)[0, len(recent) - row :]
            elif whole[row]:
                row += int(np.argmin(whole[row:]))
            else:
                gap = recent[row : row + int(np.argmax(np.append(whole[row:], True)))]
                np.copyto(gap, self.run(known, len(gap))[0], where=np.isnan(gap))
                row += len(gap)


def counted(steps: int, monitor: Monitor | None) -> Iterator[int]:
    """The steps of a free run, which reports its progress and can be cancelled."""
    for step in range(steps):
        if monitor is not None and step % _STEPS_PER_REPORT == 0:
            monitor.report("Forecasting", step / steps)
        yield step
