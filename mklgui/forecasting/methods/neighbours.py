"""Forecasts by analogy: what followed the most similar stretches of the past."""

from itertools import product
from typing import Any, Literal

import numpy as np

from mklgui.core.arrays import Floats, Integers, StoredFloats, StoredIntegers
from mklgui.core.errors import Refusal
from mklgui.core.memory import cached_property
from mklgui.core.monitor import Monitor
from mklgui.core.spec import setting
from mklgui.forecasting.backtest import best_of, dimensions_to_try
from mklgui.forecasting.method import Choice, Method
from mklgui.forecasting.record import NO_LAGS, Record
from mklgui.forecasting.report import Report, Units
from mklgui.forecasting.rule import Rule
from mklgui.forecasting.series import spread_of
from mklgui.forecasting.start import Runs, Start
from mklgui.forecasting.stepping import iterate

_MOST_ROWS = 20_000
_FEWEST_SAMPLED = 6
"""Paths that all follow the nearest two would hardly spread."""


class NeighbourRule(Rule):
    type: Literal["neighbours"] = "neighbours"
    dimension: int
    count: int
    library: StoredFloats
    inputs: StoredFloats | None = None
    starts: StoredIntegers = np.zeros(1, np.int64)

    @property
    def label(self) -> str:
        return "Nearest neighbours"

    @property
    def window(self) -> int:
        return self.dimension

    @property
    def cost(self) -> int:
        return 1500 * self.dimension

    @cached_property
    def _lags(self) -> tuple[Integers, Integers]:
        lags = np.arange(1, self.dimension + 1)
        return lags, NO_LAGS if self.inputs is None else lags - 1

    @cached_property
    def _index(self) -> tuple[Any, Floats, Floats]:
        """A tree of the windows, what they are divided by, and the row after each."""
        from scipy.spatial import KDTree

        record = Record.of(self.library, self.inputs, self.starts.tolist())
        rows = record.usable_rows(*self._lags)
        if not len(rows):
            raise Refusal(f"No {self.dimension + 1} values in a row are complete.", "dimension")
        tables = [table for table in (record.values, record.inputs) if table.size]
        spread = np.concatenate([np.tile(spread_of(table), self.dimension) for table in tables])
        return KDTree(record.regressors(rows, *self._lags) / spread), spread, self.library[rows]

    def launch(self, start: Start) -> Runs:
        tree, spread, following = self._index
        count = max(self.count, _FEWEST_SAMPLED) if start.samples else self.count
        ranks = list(range(1, min(count, len(following)) + 1))

        def predict(regressors: Floats) -> Floats:
            distances, nearest = tree.query(regressors / spread, ranks)
            if start.samples:
                picks = start.random.integers(len(ranks), size=len(nearest))
                return np.asarray(following[nearest[np.arange(len(nearest)), picks]])
            # Sugihara and May's simplex weights.
            weights = np.exp(-distances / np.maximum(distances[:, :1], 1e-12))
            weights /= weights.sum(axis=1, keepdims=True)
            return np.asarray(np.einsum("rn,rnc->rc", weights, following[nearest]))

        return Runs(iterate(start, *self._lags, predict))

    def report(self, units: Units) -> Report:
        summary = (
            "Each value is the mean of what followed the nearest training windows, weighted by "
            "exp(−distance / least distance)."
        )
        facts = ("Window", ", ".join(units.regressors(*self._lags))), ("Neighbours", str(self.count))
        return Report(self.label, summary, facts=facts)


class Neighbours(Method):
    label = "Nearest neighbours"
    baseline = True
    type: Literal["neighbours"] = "neighbours"
    dimension: int | None = setting(
        None,
        "Window",
        "How many past values are compared. Automatic also chooses the number of neighbours.",
        ge=1,
        le=1000,
        labels=("Automatic",),
    )
    count: int = setting(6, "Neighbours", "Raise it for a noisy series.", ge=1, le=1000, usual=(1, 20))

    def choose(self, record: Record, monitor: Monitor) -> Choice:
        if self.dimension is not None:
            return Choice(self)
        options = product(dimensions_to_try(record, (1, 2, 3, 5, 8, 14, 24)), (2, 6))
        return Choice(best_of([self.replace(dimension=d, count=c) for d, c in options], record, monitor))

    def learn(self, record: Record, monitor: Monitor) -> Rule:
        recent = record.tail(_MOST_ROWS)
        return NeighbourRule(
            dimension=self.dimension or 1,
            count=self.count,
            library=recent.values,
            inputs=recent.inputs if recent.inputs.size else None,
            starts=np.array(recent.starts),
        )
