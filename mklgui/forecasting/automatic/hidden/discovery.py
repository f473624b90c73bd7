"""Looks for the equations of motion: guesses at the hidden coordinates race, and the winner is refined."""

from contextlib import suppress
from dataclasses import replace
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.core.monitor import Monitor
from mklgui.forecasting.automatic.hidden.flow import HiddenFlow
from mklgui.forecasting.automatic.hidden.guesses import first_shots, hidden_guesses, time_scale
from mklgui.forecasting.automatic.hidden.shooting import improve, without_blocks
from mklgui.forecasting.automatic.hidden.shots import Shots
from mklgui.forecasting.automatic.workshop import FITTING_ROWS, Trial, Workshop
from mklgui.forecasting.runs import stretches

_FEWEST_COORDINATES = 3
"""No flow with fewer is chaotic."""
_MOST_CHANNELS = 4
_FEWEST_SEGMENTS = 30
_TIME_SCALES = (1.4, 25.0)
"""In rows. A quicker series does not trace a curve, and a slower one shows few cycles."""
_MOST_SUBSTEPS = 8
_QUARTER_CYCLE = 1.5
"""In time scales. A segment is this long, so that a poor field cannot stray far within it."""
_OPTIMISM = -0.1
"""Less than its rival's, which is the best of many trials whose widths were learned from every block."""
_ROUGH_FIT = 3e-3
"""Even the right equations can be this far out until they are integrated finely."""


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


def find_flow(shop: Workshop, window_error: float) -> list[Trial]:
    """A trial, or none if no field fits the values about as closely as a window predicts them."""
    first = max(0, len(shop.values) - FITTING_ROWS)
    values, scale = shop.filled[first:], time_scale(shop.values[first:])
    if values.shape[1] > _MOST_CHANNELS or not _TIME_SCALES[0] < scale < _TIME_SCALES[1]:
        return []
    length = max(4, round(_QUARTER_CYCLE * scale))
    rows = np.arange(len(values) % length, len(values), length) + np.arange(length)[:, None]
    rows = rows[:, np.isfinite(shop.values[first + rows]).all(axis=(0, 2))]
    if rows.shape[1] < _FEWEST_SEGMENTS:
        return []
    hidden = max(0, _FEWEST_COORDINATES - values.shape[1])
    entrants = [first_shots(values, guess, rows) for guess in hidden_guesses(values, hidden, scale)]
    shots = _race(entrants, 2 if scale < 4 else 1, max(1.2 * window_error, _ROUGH_FIT), shop.monitor)
    if shots is None or _is_outdated(shots):
        return []
    try:
        shots = _integrated_finely(replace(shots, rows=first + rows), shop.monitor)
        by_fold = without_blocks(shots, shop.folds, shop.monitor)
    except np.linalg.LinAlgError:
        return []
    flow = _as_flow(shots, shop.values, min(round(2 * _QUARTER_CYCLE * scale), shop.most_lags))
    if not len(flow.stretches):
        return []
    return [replace(shop.run(flow, flow.replace(coefficients=by_fold)), optimism=_OPTIMISM)]


def _is_outdated(shots: Shots) -> bool:
    """Whether the last tenth of the series no longer obeys. The fit would have set it aside as outliers."""
    latest = shots.squares[-max(5, len(shots.squares) // 10) :]
    return bool(np.median(latest) > 2 * shots.outlying)


def _race(entrants: list[Shots], substeps: int, largest_error: float, monitor: Monitor) -> Shots | None:
    for heat in _ROUNDS:
        finishers = []
        for shots in entrants[: heat.entrants]:
            # Loose segments hide the error of coarse integration, so the first rounds do without finer.
            tied = replace(shots, tie=heat.tie, substeps=substeps if heat.tie > 1 else 1)
            # A guess that adds nothing to the measured coordinates has no solution, and drops out.
            with suppress(np.linalg.LinAlgError):
                finishers.append(improve(tied, heat.steps, heat.least_gain, monitor))
        hopeful = (shots for shots in finishers if shots.error < 4 * largest_error)
        entrants = sorted(hopeful, key=attrgetter("error"))
        if not entrants or (heat.tie >= 1 and entrants[0].error > largest_error):
            return None
    return entrants[0]


def _integrated_finely(shots: Shots, monitor: Monitor) -> Shots:
    """Halve the step of integration while that takes a tenth off the error."""
    while shots.substeps < _MOST_SUBSTEPS:
        finer = improve(replace(shots, substeps=2 * shots.substeps), 6, 0.01, monitor)
        if finer.error > 0.9 * shots.error:
            break
        shots = finer
    return shots


def _as_flow(shots: Shots, values: Floats, lags: int) -> HiddenFlow:
    sound = shots.squares < 2 * shots.outlying
    states = shots.paths[:-1, :, sound].transpose(1, 0, 2).reshape(len(shots.starts), -1).T
    following = stretches(values, shots.rows[:, sound].ravel(), 0, lags)
    whole = np.isfinite(following).all(axis=(1, 2))
    misfits = (shots.targets - shots.paths[:-1, : values.shape[1]])[..., sound]
    return HiddenFlow(
        coefficients=shots.coefficients[None],
        substeps=shots.substeps,
        noise=np.mean(misfits**2, axis=(0, 2)) + 1e-30,
        stretches=following[whole],
        states=states[whole],
    )
