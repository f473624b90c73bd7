"""A lattice filter holds the best linear predictor of every order, so it uses whatever history there is."""

from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mklgui.core.arrays import Floats, Integers, StoredFloats
from mklgui.core.memory import cached_property
from mklgui.forecasting.methods.lattice.shocks import MEMORY, Shocks
from mklgui.forecasting.record import Record
from mklgui.forecasting.rule import Rule
from mklgui.forecasting.start import Runs, Start

_FEWEST_ROWS = 4
_VALUES_AT_ONCE = 1_000_000
"""A transform takes five times the memory of its paths."""


class LatticeRule(Rule):
    """Each channel is forecast from its own past. Known inputs are not used."""

    reflections: StoredFloats
    """The partial autocorrelations, shaped (folds, order, channels). Runs come in a group for each fold."""
    of_changes: bool = False
    """Whether the filter predicts each step's change."""
    shocks: Shocks | None = None

    def with_shocks(self, record: Record, optimism: float = 1.0) -> Self:
        """From its errors on `record`, times `optimism`."""
        return self.replace(shocks=Shocks.of(optimism * self._errors(record)))

    @property
    def window(self) -> int:
        return self.long_window + MEMORY

    @property
    def direct_window(self) -> int:
        return self.shortest_window

    @property
    def long_window(self) -> int:
        return int(self.reflections.shape[1]) + self.of_changes

    @property
    def shortest_window(self) -> int:
        return min(self.long_window, _FEWEST_ROWS)

    def launch(self, start: Start) -> Runs:
        order = self.reflections.shape[1]
        past = np.diff(start.histories, axis=1) if self.of_changes else start.histories
        known = np.minimum(start.positions - self.of_changes, past.shape[1]).clip(0)
        past = np.pad(past, ((0, 0), (order + MEMORY - past.shape[1], 0), (0, 0)))
        folds = np.arange(len(past)) * len(self.reflections) // len(past)
        paths = self._continued(past, known, folds, start)
        if start.samples and self.shocks is not None:
            paths = start.copied(paths) + self._departures(past, known, folds, start, self.shocks)
        if self.of_changes:
            paths = start.copied(start.histories[:, -1:]) + np.cumsum(paths, axis=1)
        return Runs(paths)

    def _continued(self, past: Floats, known: Integers, folds: Integers, start: Start) -> Floats:
        order = self.reflections.shape[1]
        paths = np.pad(past[:, -order:].swapaxes(1, 2), ((0, 0), (0, 0), (0, start.steps)))
        for step in start.each_step():
            if not step or known.min() + step <= order:
                weights = self._weights[folds, np.minimum(known + step, order)]
            paths[..., order + step] = np.vecdot(weights, paths[..., step : order + step])
        return paths[..., order:].swapaxes(1, 2)

    def _departures(
        self, past: Floats, known: Integers, folds: Integers, start: Start, shocks: Shocks
    ) -> Floats:
        """From the central run. The filter is linear, so they are its impulse response over the shocks."""
        order = self.reflections.shape[1]
        # In a short history, the latest errors come from a lower order, so that there are some.
        orders = np.clip(known - MEMORY // 4, known // 2, order)
        weights = self._weights[folds, orders]
        windows = sliding_window_view(past[:, :-1], order, axis=1)
        errors = past[:, order:] - np.vecdot(windows, weights[:, None])
        errors /= self._deviations[orders][:, None]
        errors[np.arange(MEMORY, 0, -1) > (known - orders)[:, None]] = np.nan
        drawn = shocks.drawn(errors, start)
        drawn *= start.copied(self._deviations[np.minimum(known[:, None] + np.arange(start.steps), order)])
        impulse = np.zeros_like(past[:1])
        impulse[:, -1] = 1
        response = np.concatenate(
            [impulse[:, -1:], self._continued(impulse, np.array([order]), folds[:1], start)], 1
        )
        size = 2 * start.steps
        gain = np.fft.rfft(response[:, :-1], size, axis=1)
        for some in np.array_split(drawn, min(1 + drawn.size // _VALUES_AT_ONCE, len(drawn))):
            some[:] = np.fft.irfft(np.fft.rfft(some, size, axis=1) * gain, size, axis=1)[:, : start.steps]
        return drawn

    def _errors(self, record: Record) -> Floats:
        """One step ahead, scaled to those of the full order. Each is from the complete rows before it."""
        values = np.diff(record.values, axis=0, prepend=np.nan) if self.of_changes else record.values
        known, errors = record.lengths - 1 - self.of_changes, np.full(values.shape, np.nan)
        forward = backward = values
        for order, reflection in enumerate(self.reflections[0], 1):
            backward = np.roll(backward, 1, axis=0)
            forward, backward = forward - reflection * backward, backward - reflection * forward
            rows = known == order if order < self.reflections.shape[1] else known >= order
            errors[rows] = forward[rows] / self._deviations[order]
        return errors

    @cached_property
    def _weights(self) -> Floats:
        """By the Levinson recursion, shaped (folds, orders, channels, lags), with the oldest lag first."""
        folds, order, channels = self.reflections.shape
        weights = np.zeros((folds, order + 1, channels, order))
        for size in range(order):
            last, reflection = weights[:, size, :, order - size :], self.reflections[:, size]
            weights[:, size + 1, :, order - size :] = last - reflection[..., None] * last[..., ::-1]
            weights[:, size + 1, :, order - size - 1] = reflection
        return weights

    @cached_property
    def _deviations(self) -> Floats:
        """The error of each order over that of the highest, shaped (orders, channels)."""
        kept = np.vstack([1 - self.reflections[0] ** 2, np.ones(self.reflections.shape[2])])
        return np.asarray(np.cumprod(np.maximum(kept[::-1], 1e-16), axis=0)[::-1].clip(1e-32) ** -0.5)
