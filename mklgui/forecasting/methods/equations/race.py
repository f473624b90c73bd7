"""Guesses at the hidden coordinates race, since most of them end in a poor local fit."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from mklgui.core.arrays import Integers
from mklgui.core.errors import Refusal
from mklgui.core.gaps import fill_gaps
from mklgui.core.monitor import Monitor
from mklgui.core.thread_pool import thread_map
from mklgui.forecasting.methods.equations.guesses import first_shots, hidden_guesses, time_scale
from mklgui.forecasting.methods.equations.shooting import improve
from mklgui.forecasting.methods.equations.shots import Shots
from mklgui.forecasting.record import Record

FEWEST_COORDINATES = 3
"""No flow with fewer is chaotic."""
QUARTER_CYCLE = 1.5
"""In time scales. A segment is this long, so that a poor field cannot stray far within it."""
_MOST_CHANNELS = 4
_MOST_ROWS = 2000
_FEWEST_SEGMENTS = 30
_TIME_SCALES = (1.4, 25.0)
"""In rows. A quicker series does not trace a curve, and a slower one shows few cycles."""


class _Round(NamedTuple):
    entrants: int
    tie: float
    steps: int
    least_gain: float


_ROUNDS = (
    _Round(entrants=8, tie=0.1, steps=12, least_gain=0.02),
    _Round(entrants=6, tie=1, steps=12, least_gain=0.01),
    _Round(entrants=4, tie=10, steps=15, least_gain=0.002),
    _Round(entrants=2, tie=100, steps=40, least_gain=0.0002),
)
TIGHT = _ROUNDS[-1].tie


def segments(record: Record) -> tuple[Integers, float]:
    """The rows of the latest segments, shaped (length, segments), and the series' time scale."""
    first = max(0, len(record) - _MOST_ROWS)
    scale = time_scale(record.values[first:])
    if record.channels > _MOST_CHANNELS or record.inputs.size:
        raise Refusal(f"Equations are fitted to at most {_MOST_CHANNELS} columns, with no known inputs.")
    if not _TIME_SCALES[0] < scale < _TIME_SCALES[1]:
        raise Refusal("Equations need a series that traces a smooth curve, with 9 to 150 rows in a cycle.")
    length = max(4, round(QUARTER_CYCLE * scale))
    rows = np.arange(first + (len(record) - first) % length, len(record), length) + np.arange(length)[:, None]
    # A segment that begins a recording would be tied to the one that ends the last.
    rows = rows[:, (record.lengths[rows[-1]] >= length) & ~np.isin(rows[0], record.starts[1:])]
    if rows.shape[1] < _FEWEST_SEGMENTS:
        raise Refusal(f"Equations need {_FEWEST_SEGMENTS} complete stretches of {length} rows.")
    return rows, scale


def race(record: Record, only: int | None, tolerance: float, monitor: Monitor) -> tuple[int, Shots]:
    """The number of the guess that wins, from 1, and its fit. One guess alone goes just as it did here."""
    rows, scale = segments(record)
    first = max(0, len(record) - _MOST_ROWS)
    values = fill_gaps(record.values)[first:]
    guesses = hidden_guesses(values, max(0, FEWEST_COORDINATES - record.channels), scale)
    entrants = {
        number: replace(first_shots(values, guess, rows - first), rows=rows)
        for number, guess in enumerate(guesses, 1)
        if only in (None, number) or len(guesses) == 1
    }

    def run(heat: _Round, entrant: tuple[int, Shots]) -> list[tuple[int, Shots]]:
        # Loose segments hide the error of coarse integration, so the first rounds do without finer.
        number, shots = entrant
        tied = replace(shots, tie=heat.tie, substeps=2 if scale < 4 and heat.tie > 1 else 1)
        work = partial(improve, tied, heat.steps, heat.least_gain, monitor)
        # A guess that adds nothing to the measured coordinates has no solution, and drops out.
        with suppress(np.linalg.LinAlgError):
            return [(number, record.remember(("shots", number, heat), work))]
        return []

    for heat in _ROUNDS:
        fits = thread_map(partial(run, heat), list(entrants.items())[: heat.entrants])
        ranked = sorted(chain(*fits), key=lambda entry: entry[1].error)
        entrants = {number: shots for number, shots in ranked if shots.error < 4 * tolerance}
        if not entrants or (heat.tie >= 1 and ranked[0][1].error > tolerance):
            raise Refusal("No linear and quadratic equations follow this series that closely.", "tolerance")
    return next(iter(entrants.items()))
