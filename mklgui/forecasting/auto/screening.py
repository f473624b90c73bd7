"""A first look at the known inputs: which plainly act on the next value, and after what dead time."""

from typing import NamedTuple

import numpy as np

from mklgui.core.gaps import fill_gaps
from mklgui.forecasting.auto import constants
from mklgui.forecasting.methods.driven.features import forward_selection
from mklgui.forecasting.methods.driven.lags import steady_inputs
from mklgui.forecasting.record import Record
from mklgui.kernels.inspection import spread_rows

_ROWS, _COLUMNS, _OWN_LAGS, _MOST_PICKED = 3000, 1500, 10, 40
_ONSET = 3
"""A response builds up over a few rows before it shows, so the dead time is taken to be this much shorter."""


class Screening(NamedTuple):
    acting: tuple[bool, ...]
    delays: tuple[int, ...]


def screen(record: Record, room: int) -> Screening:
    """Forward selection among each input's lags and their squares, beside the series' own.

    The record is standardised, and no lag is longer than `room`.
    """
    count, steady = record.inputs.shape[1], steady_inputs(record)
    reach = max(min(room, constants.LONGEST_DEAD_TIME, _COLUMNS // (2 * count)), 1)
    own = max(min(_OWN_LAGS, room // record.channels, int(np.median(record.lengths)) - 1), 1)
    rows = record.rows_after(own)
    rows = spread_rows(rows[rows - record.firsts(rows) >= reach], _ROWS)
    if len(rows) < 2 * (own * record.channels + 1):
        return Screening((False,) * count, (0,) * count)
    past = record.regressors(rows, np.arange(1, own + 1))
    pairs = np.array([(i, lag) for i in range(count) for lag in range(1 if steady[i] else reach + 1)])
    given = fill_gaps(record.inputs)[rows[:, None] - pairs[:, 1], pairs[:, 0]]
    candidates = np.hstack([np.ones((len(rows), 1)), past, past**2, given, given**2])
    picked = np.array(forward_selection(candidates, record.values[rows], 1 + past.shape[1], _MOST_PICKED))
    first = 1 + 2 * past.shape[1]
    found = pairs[(picked[picked >= first] - first) % len(pairs)]
    lags = [found[found[:, 0] == index, 1] for index in range(count)]
    delays = (max(int(each.min()) - _ONSET, 0) if len(each) else 0 for each in lags)
    return Screening(tuple(len(each) > 0 for each in lags), tuple(delays))
