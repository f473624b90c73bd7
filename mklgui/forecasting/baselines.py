"""The simple methods that any forecast has to beat. Each is tuned by free runs on its own last quarter."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import product

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.core.errors import Refusal
from mklgui.core.monitor import Monitor
from mklgui.core.threads import one_blas_thread
from mklgui.dynamics import Embedding
from mklgui.forecasting.kernel_predictor import KernelPredictor, Pairs, fit_kernel_predictor
from mklgui.forecasting.linear import LONG_PERIOD, LinearPredictor, autoregression, repeat, strongest_period
from mklgui.forecasting.neighbours import NeighbourPredictor, neighbours
from mklgui.forecasting.runs import choose_origins, run_losses, stretches
from mklgui.forecasting.series import check_series, complete, drifts, last_quarter, resolution, spread_of
from mklgui.kernels import Gaussian
from mklgui.models.settings import MachineSettings

BASELINES = {
    "persistence": "Persistence",
    "seasonal": "Seasonal persistence",
    "autoregression": "Linear autoregression",
    "neighbours": "Nearest neighbours",
    "tuned-svr": "Tuned single-kernel SVR",
}

Baseline = LinearPredictor | NeighbourPredictor | KernelPredictor
Recipe = Callable[[Floats], Baseline]

_TRIAL_STEPS = 40
_TRIAL_ROWS = 4000


@one_blas_thread()
def fit_baseline(name: str, values: Floats, monitor: Monitor | None = None) -> Baseline:
    """Fit one of `BASELINES` to `values`, shaped (rows, channels)."""
    if name not in BASELINES:
        raise Refusal(f"There is no baseline called {name!r}. Choose from {', '.join(BASELINES)}.")
    monitor = monitor or Monitor()
    check_series(values)
    return best_recipe(name, values, monitor)(values)


def best_recipe(name: str, values: Floats, monitor: Monitor) -> Recipe:
    """How to fit the baseline, with its settings chosen, so that it can be fitted to parts of the series."""
    if name == "persistence":
        return repeat
    if name == "seasonal":
        return partial(repeat, period=strongest_period(values))
    recipes: list[Recipe]
    if name == "autoregression":
        recipes = [autoregression]
        if drifts(values):
            recipes.append(partial(autoregression, differenced=True))
        if (period := strongest_period(values)) > LONG_PERIOD:
            recipes.append(partial(autoregression, period=period))
    elif name == "neighbours":
        options = product(_embeddings(values, (1, 2, 3, 5, 8, 14, 24)), (2, 6))
        recipes = [partial(neighbours, embedding=embedding, count=count) for embedding, count in options]
    else:
        grid = product(_embeddings(values, (2, 4, 8, 16)), (0.35, 1.0), ((1e4, 1e-4), (100, 0.01), (1, 0.05)))
        recipes = [partial(_svr, *option, monitor.child()) for option in grid]
    return _best(recipes, values[-_TRIAL_ROWS:], BASELINES[name], monitor)


def _embeddings(values: Floats, dimensions: Sequence[int]) -> list[Embedding]:
    learning = values[-_TRIAL_ROWS:]
    learning = learning[: last_quarter(learning)]
    enough = complete(learning).sum() / 3
    embeddings = [Embedding(dimension=dimension) for dimension in dimensions]
    return [e for e in embeddings if len(e.usable_rows(learning)) >= max(enough, 2 * e.span)] or [
        Embedding(dimension=1)
    ]


def _svr(
    embedding: Embedding, width: float, price: tuple[float, float], monitor: Monitor, values: Floats
) -> KernelPredictor:
    sigma = width * float(np.sqrt(embedding.dimension * values.shape[1]))
    settings = MachineSettings(kernels=(Gaussian(sigma=sigma),), C=price[0], epsilon=price[1])
    return fit_kernel_predictor(values, embedding, settings, Pairs(count=750), monitor)


def _best(recipes: Sequence[Recipe], values: Floats, label: str, monitor: Monitor) -> Recipe:
    split = last_quarter(values)
    spread, floor = spread_of(values), resolution(values)
    losses = np.full(len(recipes), np.inf)
    for index, recipe in enumerate(recipes):
        monitor.report(f"Tuning: {label.lower()}", index / len(recipes))
        predictor = recipe(values[:split])
        origins = choose_origins(values, predictor.window, split, _TRIAL_STEPS, most=24)
        if len(origins):
            predicted = predictor.run(stretches(values, origins, -predictor.window, 0), _TRIAL_STEPS)
            actual = stretches(values, origins, 0, _TRIAL_STEPS)
            losses[index] = run_losses(predicted / spread, actual / spread, floor).mean()
    return recipes[int(np.argmin(losses))]
