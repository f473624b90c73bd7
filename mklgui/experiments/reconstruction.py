"""A system's other coordinates along a free run, read off the recent past of those that were forecast.

By Takens' theorem that past fixes the whole state, unless a symmetry hides part of it: Lorenz's z is the same
on both wings. So the read-out is tried on training rows that it has not seen, and used only if it works.
"""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from mklgui.core import cholesky
from mklgui.core.arrays import Floats
from mklgui.data import Dataset, Simulation
from mklgui.dynamics.embedding import Embedding, delay_vectors
from mklgui.experiments.evaluation import SplitSeries
from mklgui.experiments.result import Prediction
from mklgui.kernels import Gaussian

_DIMENSION, _FEWEST_ROWS, _MOST_ROWS, _MOST_STEPS = 12, 80, 320, 2000
_MOST_ERROR = 0.15
"""In standard deviations of each coordinate."""


def reconstruct_states(series: SplitSeries, run: Prediction) -> Floats | None:
    """All three coordinates for the first rows of `run`. None if none is lacking or they cannot be told."""
    data, columns = series.data, series.task.columns
    if not isinstance(data.origin, Simulation) or not len(columns) < len(data.names) == 3:
        return None
    read_out = _read_out(data, columns, series.split, series.task.preparation.downsample)
    return read_out(series.record.values[: run.start], run.values[:_MOST_STEPS]) if read_out else None


@lru_cache(maxsize=1)
def _read_out(
    data: Dataset, columns: tuple[str, ...], split: int, downsample: int
) -> Callable[[Floats, Floats], Floats] | None:
    """From a history and its forecast to the forecast's states. Every draft of a drag uses the same one."""
    simulation = data.origin
    assert isinstance(simulation, Simulation)
    step = simulation.sampling_step * downsample
    embedding = Embedding(
        dimension=_DIMENSION, delay=int(np.clip(simulation.system.usual_step / step, 1, 1000))
    )
    states = data.matrix(data.names)[:split]
    middle, spread = states.mean(axis=0), states.std(axis=0)
    if len(states) < embedding.span + _FEWEST_ROWS or not spread.all():
        return None
    states, seen = (states - middle) / spread, [data.names.index(name) for name in columns]

    # A window ends on the row whose state it gives, so it holds the inputs of the row after.
    rows = np.unique(np.linspace(embedding.span - 1, len(states) - 1, _MOST_ROWS).astype(np.int64))
    learning, trial = np.split(rows, [4 * len(rows) // 5])
    centres = delay_vectors(states[:, seen], learning + 1, embedding.lags)
    kernel = Gaussian(sigma=centres.shape[1] ** 0.5)
    # Plain kernel ridge: a draft waits for this, and a certified solve would be too slow.
    factor = kernel(centres) + (1e-6 + simulation.noise**2) * np.eye(len(centres))
    cholesky.factorise(factor)
    weights = cholesky.solve(factor, states[learning])
    tried = delay_vectors(states[:, seen], trial + 1, embedding.lags)
    errors = kernel(tried, centres) @ weights - states[trial]
    if np.sqrt(np.mean(errors**2, axis=0)).max() > _MOST_ERROR:
        return None

    def read_out(history: Floats, forecast: Floats) -> Floats:
        path = np.concatenate([history[-embedding.span :], forecast])
        after = embedding.span + 1 + np.arange(len(forecast))
        windows = delay_vectors((path - middle[seen]) / spread[seen], after, embedding.lags)
        found: Floats = middle + spread * (kernel(windows, centres) @ weights)
        found[:, seen] = forecast
        return found

    return read_out
