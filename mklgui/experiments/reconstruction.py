"""A system's other coordinates along a free run, read off the recent past of those that were forecast.

By Takens' theorem that past fixes the whole state, unless a symmetry hides part of it: Lorenz's z is the same
on both wings. So the read-out is tried on training rows that it has not seen, and used only if it works.
"""

import numpy as np

from mklgui.core import cholesky
from mklgui.core.arrays import Floats
from mklgui.data import Simulation
from mklgui.dynamics.embedding import Embedding, delay_vectors
from mklgui.experiments.evaluation import SplitSeries
from mklgui.experiments.result import Prediction
from mklgui.kernels import Gaussian

_DIMENSION, _FEWEST_ROWS, _MOST_ROWS, _MOST_STEPS = 12, 80, 320, 2000
_MOST_ERROR = 0.15
"""In standard deviations of each coordinate."""


def reconstruct_states(series: SplitSeries, run: Prediction) -> Floats | None:
    """All three coordinates for the first rows of `run`. None if none is lacking or they cannot be told."""
    data, columns, simulation = series.data, series.task.columns, series.data.origin
    if not isinstance(simulation, Simulation) or not len(columns) < len(data.names) == 3:
        return None
    step = simulation.sampling_step * series.task.preparation.downsample
    embedding = Embedding(
        dimension=_DIMENSION, delay=int(np.clip(simulation.system.usual_step / step, 1, 1000))
    )
    states = data.matrix(data.names)[: series.split]
    middle, spread = states.mean(axis=0), states.std(axis=0)
    if len(states) < embedding.span + _FEWEST_ROWS or not spread.all():
        return None
    states, seen = (states - middle) / spread, [data.names.index(name) for name in columns]

    # A window ends on the row whose state it gives, so it holds the inputs of the row after.
    rows = np.unique(np.linspace(embedding.span - 1, len(states) - 1, _MOST_ROWS).astype(np.int64))
    learning, trial = np.split(rows, [4 * len(rows) // 5])
    centres = delay_vectors(states[:, seen], learning + 1, embedding.lags)
    kernel = Gaussian(sigma=centres.shape[1] ** 0.5)
    # Plain kernel ridge: this runs for every draft, where a certified solve would be too slow.
    factor = kernel(centres) + (1e-6 + simulation.noise**2) * np.eye(len(centres))
    cholesky.factorise(factor)
    weights = cholesky.solve(factor, states[learning])
    tried = delay_vectors(states[:, seen], trial + 1, embedding.lags)
    errors = kernel(tried, centres) @ weights - states[trial]
    if np.sqrt(np.mean(errors**2, axis=0)).max() > _MOST_ERROR:
        return None

    forecast = run.values[:_MOST_STEPS]
    path = np.concatenate([series.record.values[run.start - embedding.span : run.start], forecast])
    windows = delay_vectors(
        (path - middle[seen]) / spread[seen], embedding.span + 1 + np.arange(len(forecast)), embedding.lags
    )
    found: Floats = middle + spread * (kernel(windows, centres) @ weights)
    found[:, seen] = forecast
    return found
