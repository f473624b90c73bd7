"""First guesses at the hidden coordinates, and the field that each suggests."""

import numpy as np

from mklgui.core.arrays import Floats, Integers
from mklgui.core.gaps import complete
from mklgui.forecasting.methods.equations.field import features
from mklgui.forecasting.methods.equations.shots import Shots
from mklgui.forecasting.series import spread_of

_RIDGE = 1e-2


def time_scale(values: Floats) -> float:
    """The rows that the quickest channel takes to move by its own spread: a radian of a typical cycle."""
    steps = np.diff(values, axis=0)
    steps = steps[complete(steps)]
    return float(np.min(spread_of(values) / (steps.std(axis=0) + 1e-12))) if len(steps) else 0.0


def hidden_guesses(values: Floats, count: int, scale: float) -> list[Floats]:
    """Ways to add `count` columns, none, one or two, to `values`, which have no gaps.

    Hidden coordinates usually drive what is measured or are driven by it. So the guesses are its derivatives,
    and fading memories of it and of its products.
    """
    if not count:
        return [values[:, :0]]
    x = values[:, 0]

    def memory(source: Floats, length: float) -> Floats:
        fading = np.exp(-np.arange(round(8 * length * scale)) / (length * scale))
        return _standard(np.convolve(_standard(source), fading)[: len(source)])

    speed, past = _standard(np.gradient(x)), memory(x, 1)
    pairs = [
        (speed + past, memory(x * x, 0.7)),
        (speed, memory(x * x, 2)),
        (speed, memory(speed * speed, 2)),
        (speed, np.gradient(speed)),
        (speed, past),
        (past, memory(x * past, 2)),
        (past, memory(past * past, 2)),
        (speed, memory(x * speed, 1)),
    ]
    return [np.column_stack(pair[-count:]) for pair in pairs]


def first_shots(values: Floats, hidden: Floats, rows: Integers) -> Shots:
    """The field that best gives the guessed states' slopes, on segments with these `rows`."""
    known = np.column_stack([np.ones(len(values)), values])
    uncorrelated = np.linalg.qr(np.hstack([known, hidden]))[0][:, known.shape[1] :] * np.sqrt(len(values))
    states = np.hstack([values, uncorrelated])
    inputs, slopes = features(states[rows.ravel()].T), np.gradient(states, axis=0)[rows.ravel()]
    coefficients = np.linalg.solve(
        inputs @ inputs.T + _RIDGE * rows.size * np.eye(len(inputs)), inputs @ slopes
    )
    return Shots(coefficients.T, 1, rows, values[rows].transpose(0, 2, 1), states[rows[0]].T)


def _standard(column: Floats) -> Floats:
    return np.asarray((column - column.mean()) / (column.std() + 1e-12))
