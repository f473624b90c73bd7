"""What a driven machine sees: means over stretches of the past, which grow longer with age."""

from itertools import pairwise

import numpy as np

from mklgui.core.arrays import Floats, Integers
from mklgui.core.memory import cached_property
from mklgui.core.spec import Spec
from mklgui.forecasting.methods.direct.windows import mean_edges
from mklgui.forecasting.record import Record
from mklgui.forecasting.report import Formula, Units, latex_name

Edges = tuple[int, ...]
"""Each stretch holds the lags from one edge to before the next."""


def cut(newest: int, rows: int, count: int) -> Edges:
    """That many lags from `newest` back, in at most `count` stretches."""
    return tuple(newest + int(edge) for edge in (mean_edges(rows, count) if count > 1 else (0, rows)))


def steady_inputs(record: Record) -> list[bool]:
    """Whether each input keeps one value through each recording, so that its lags say nothing more."""
    firsts = list(record.starts)
    lowest, highest = (extreme.reduceat(record.inputs, firsts) for extreme in (np.fmin, np.fmax))
    return [not varies.any() for varies in (lowest < highest).T]


class Lags(Spec):
    """The regressors are each channel's means, newest first, and then each input's."""

    channels: int
    values: Edges
    inputs: tuple[Edges, ...]

    @property
    def span(self) -> int:
        """How many of its own rows it reads."""
        return self.values[-1] - 1

    @property
    def window(self) -> int:
        return max(edges[-1] - 1 for edges in (self.values, *self.inputs))

    @property
    def fed_back(self) -> int:
        """How many of the regressors come from the values."""
        return self.channels * (len(self.values) - 1)

    @property
    def count(self) -> int:
        return self.fed_back + sum(len(edges) - 1 for edges in self.inputs)

    @cached_property
    def averager(self) -> Floats:
        """Takes `span` rows, oldest first, to their means."""
        lags, edges = np.arange(self.span, 0, -1)[:, None], np.array(self.values)
        return np.asarray(((edges[:-1] <= lags) & (lags < edges[1:])) / np.diff(edges))

    def of_values(self, past: Floats) -> Floats:
        """From windows shaped (runs, span, channels)."""
        return (past.swapaxes(1, 2) @ self.averager).reshape(len(past), -1)

    def of_inputs(self, inputs: Floats, steps: int) -> Floats:
        """For the last `steps` rows of inputs shaped (runs, window + steps, inputs)."""
        rows = inputs.shape[1] - steps + np.arange(steps)
        totals = np.cumsum(np.pad(inputs, ((0, 0), (1, 0), (0, 0))), axis=1)
        means = [
            inputs[:, rows - newest, index]
            if older == newest + 1
            else (totals[:, rows + 1 - newest, index] - totals[:, rows + 1 - older, index]) / (older - newest)
            for index, edges in enumerate(self.inputs)
            for newest, older in pairwise(edges)
        ]
        return np.stack(means, axis=2) if means else np.empty((len(inputs), steps, 0))

    def rows(self, record: Record) -> Integers:
        """Those with a whole window in their recording. Where gaps are many, older ones may be crossed."""
        rows = np.flatnonzero(record.lengths > 1)
        rows = rows[rows - record.firsts(rows) >= self.window]
        unbroken = min(self.window + 1, np.median(record.lengths[rows])) if len(rows) else 0
        return np.asarray(rows[record.lengths[rows] >= unbroken])

    def names(self, units: Units) -> list[Formula]:
        def name(variable: str, newest: int, older: int) -> Formula:
            first = f"t−{newest}" if newest else "t"
            time = first if older == newest + 1 else f"t−{older - 1}…{first}"
            latex = time.replace("−", "-").replace("…", r" \ldots ")
            return Formula(f"{variable}({time})", f"{latex_name(variable)}_{{{latex}}}")

        each = zip((*units.names, *units.inputs), (*[self.values] * self.channels, *self.inputs), strict=True)
        return [name(variable, *stretch) for variable, edges in each for stretch in pairwise(edges)]
