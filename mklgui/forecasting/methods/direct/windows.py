"""What a direct machine sees of a series: a long window, cut to a few means that grow longer with age."""

from functools import cache
from itertools import pairwise

import numpy as np

from mklgui.core.arrays import Floats, Integers
from mklgui.core.gaps import fill_gaps
from mklgui.core.spec import Spec
from mklgui.forecasting.record import Record
from mklgui.forecasting.report import Units

_MEANS, _MEANS_IN_ALL = 12, 32
_LEAST_UNIT, _GREATEST_UNIT = 0.05, 2.0
"""In deviations. A flat window is not magnified without end, nor can a run's swings feed on themselves."""
_NEWEST = 3
"""These rows of a training window must have been observed. Older gaps are crossed by lines."""


@cache
def mean_edges(rows: int, count: int) -> Integers:
    """Where `rows` are cut into at most `count` stretches, the first of one row, in geometric progression."""
    if rows <= count:
        return np.arange(rows + 1)
    totals = np.cumsum(np.geomspace(1 + 1e-9, rows, 2000)[:, None] ** np.arange(count), axis=1)
    edges = totals[np.searchsorted(totals[:, -1], rows)]
    return np.unique([0, *np.minimum(np.round(edges), rows), rows]).astype(np.int64)


@cache
def _averager(rows: int, count: int) -> Floats:
    edges, places = mean_edges(rows, count), np.arange(rows)
    return np.asarray(((edges[:-1, None] <= places) & (places < edges[1:, None])) / np.diff(edges)[:, None])


class Windows(Spec):
    span: int
    ahead: int
    """How many rows are predicted from each."""
    relative: bool
    """Whether values count from the window's own mean, in units of its own swing."""
    channels: int
    inputs: int

    def frame(self, past: Floats) -> tuple[Floats, Floats]:
        """The level that each window's values count from, and their unit, shaped (windows, 1, channels)."""
        if not self.relative:
            return np.zeros_like(past[:, :1]), np.ones_like(past[:, :1])
        level = past.mean(axis=1, keepdims=True)
        swing = np.abs(past - level).mean(axis=1, keepdims=True)
        return level, np.minimum(swing + _LEAST_UNIT, _GREATEST_UNIT)

    def features(self, past: Floats, inputs: Floats, level: Floats, unit: Floats) -> Floats:
        """`past` is shaped (windows, span, channels), like `inputs`, which end a row later."""
        parts = (self._means(past) - level) / unit, self._means(inputs)
        return np.hstack([part.reshape(len(past), -1) for part in parts])

    def rows(self, record: Record) -> Integers:
        """Those that start `ahead` complete rows, and follow a window that is at least half observed."""
        rows = record.rows_after(self.ahead - 1 + min(_NEWEST, self.span)) - self.ahead + 1
        seen = np.cumsum(np.append(0, record.lengths > 0))
        return np.asarray(
            rows[2 * (seen[rows] - seen[np.maximum(rows - self.span, record.firsts(rows))]) > self.span]
        )

    def examples(self, record: Record, rows: Integers) -> tuple[Floats, Floats, Floats]:
        """For each row, its features, its roughness, and the rows from it on in its frame."""
        values, inputs = record.remember(
            "filled", lambda: (fill_gaps(record.values), fill_gaps(record.inputs))
        )
        places = np.maximum(rows[:, None] + np.arange(-self.span, self.ahead), record.firsts(rows)[:, None])
        past = self.padded(values[places[:, : self.span]], rows - record.firsts(rows))
        level, unit = self.frame(past)
        X = self.features(past, inputs[places[:, 1 : self.span + 1]], level, unit)
        return (
            X,
            self.roughness(past),
            ((values[places[:, self.span :]] - level) / unit).reshape(len(rows), -1),
        )

    def padded(self, past: Floats, known: Integers) -> Floats:
        """A whole window, with the mean of the `known` rows standing for any before them."""
        past = np.pad(past, ((0, 0), (self.span - past.shape[1], 0), (0, 0)))
        if (short := np.flatnonzero(known < self.span)).size:
            seen = (np.arange(self.span, 0, -1) <= np.maximum(known[short, None], 1))[..., None]
            past[short] = np.where(seen, past[short], np.mean(past[short], 1, keepdims=True, where=seen))
        return past

    def roughness(self, past: Floats) -> Floats:
        """The mean size of the latest steps, which means cannot show, for each window."""
        steps = np.abs(np.diff(past[:, -min(self.span, 24) :], axis=1))
        return np.asarray(steps.sum(axis=(1, 2)) / max(steps[0].size, 1))

    def ages(self) -> Floats:
        """How old each feature is, as a share of the span."""
        ages = mean_edges(self.span, self._count)[:-1] / self.span
        return np.concatenate([np.repeat(ages, self.channels), np.repeat(ages, self.inputs)])

    def labels(self, units: Units) -> list[str]:
        def label(name: str, newest: int, oldest: int) -> str:
            times = dict.fromkeys(f"t−{lag}" if lag else "t" for lag in (oldest, newest))
            return f"{name}({'…'.join(times)})"

        stretches = list(pairwise(mean_edges(self.span, self._count).tolist()))
        parts = (units.names, 1), (units.inputs, 0)
        return [label(n, a + lag, b + lag - 1) for names, lag in parts for a, b in stretches for n in names]

    @property
    def _count(self) -> int:
        return int(np.clip(_MEANS_IN_ALL // (self.channels + self.inputs), 2, _MEANS))

    def _means(self, rows: Floats) -> Floats:
        """Newest first."""
        averager = _averager(self.span, self._count)[:, ::-1]
        return np.asarray(np.tensordot(rows, averager, (1, 1)).swapaxes(1, 2))
