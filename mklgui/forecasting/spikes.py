"""Lone values far outside a series' range, such as a logger's glitches. They are treated as gaps."""

from dataclasses import replace

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.forecasting.record import Record
from mklgui.forecasting.series import spread_of

_MOST_SHARE = 0.01
_FAR = 1.0
"""How many ranges of the other values a spike lies beyond them. A heavy tail has no such empty stretch."""
_PULSE, _RESPONSE_ROWS = 4.0, 20
"""An input this many deviations out may explain any value in so many rows."""


def fences(values: Floats) -> Floats:
    """The lowest and highest values that are not spikes, shaped (2, channels)."""
    found = np.empty((2, values.shape[1]))
    for channel, column in enumerate(values.T):
        ordered = np.sort(column[np.isfinite(column)])
        most = max(1, int(_MOST_SHARE * len(ordered)))
        ends = [ordered[most], ordered[-most - 1]]
        for side, tail in enumerate((ordered[:most][::-1], ordered[-most:])):
            for value in tail:
                if ends[0] < ends[1] and abs(value - ends[side]) > _FAR * (ends[1] - ends[0]):
                    break
                ends[side] = value
        found[:, channel] = ends[0] - _FAR * (ends[1] - ends[0]), ends[1] + _FAR * (ends[1] - ends[0])
    return found


def without_spikes(record: Record, limits: Floats) -> tuple[Record, int]:
    """The record, and how many values went. One is kept if a neighbour is far out too, or an input was."""
    outside = (record.values < limits[0]) | (record.values > limits[1])
    around = np.pad(outside, ((1, 1), (0, 0)))
    lone = outside & ~around[:-2] & ~around[2:]
    if record.inputs.size and lone.any():
        inputs = record.inputs
        pulses = (np.abs(inputs - np.nanmedian(inputs, axis=0)) > _PULSE * spread_of(inputs)).any(axis=1)
        lone &= (np.convolve(pulses, np.ones(_RESPONSE_ROWS))[: len(lone)] == 0)[:, None]
    count = int(np.count_nonzero(lone))
    return (replace(record, values=np.where(lone, np.nan, record.values)) if count else record), count


def seen_range(limits: Floats, history: Floats) -> Floats:
    """The lowest and highest of the values that gave these `fences`, and of a history."""
    margin = _FAR / (1 + 2 * _FAR) * (limits[1] - limits[0])
    low, high = np.fmin.reduce(history), np.fmax.reduce(history)
    return np.array([np.fmin(limits[0] + margin, low), np.fmax(limits[1] - margin, high)])
