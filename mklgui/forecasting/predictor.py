"""What every fitted way of forecasting can do."""

from abc import abstractmethod

import numpy as np

from mklgui.core.arrays import Floats, Integers
from mklgui.core.spec import Spec


class Predictor(Spec):
    @property
    @abstractmethod
    def label(self) -> str: ...

    @property
    @abstractmethod
    def window(self) -> int:
        """How many rows of history a free run starts from."""

    @abstractmethod
    def run(self, histories: Floats, steps: int) -> Floats:
        """Continue each of `histories`, shaped (runs, window, channels), to (runs, steps, channels)."""

    @property
    def steps_ahead(self) -> int:
        """How far `direct` looks past the last value that it is given."""
        return 1

    def direct(self, values: Floats, rows: Integers) -> Floats:
        """Predict each of `values[rows]` from the true values before it; NaN where those touch a gap."""
        predicted = np.full((len(rows), values.shape[1]), np.nan)
        places = np.flatnonzero(rows >= self.window)
        histories = values[rows[places, None] + np.arange(-self.window, 0)]
        whole = np.isfinite(histories).all(axis=(1, 2))
        if whole.any():
            predicted[places[whole]] = self.run(histories[whole], 1)[:, 0]
        return predicted
