"""The automatic forecaster."""

from typing import Literal

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.core.monitor import Monitor
from mklgui.dynamics import Embedding
from mklgui.forecasting.baselines import Baseline, best_recipe
from mklgui.forecasting.horizon import HorizonErrors, held_out_errors
from mklgui.forecasting.predictor import Predictor
from mklgui.forecasting.series import check_series
from mklgui.models.settings import MachineSettings


class AutoModel(Predictor):
    type: Literal["auto"] = "auto"
    chosen: Baseline
    errors: HorizonErrors
    """Of free runs that were held out inside the training values."""
    persistence_errors: HorizonErrors
    notes: tuple[str, ...] = ()

    @property
    def label(self) -> str:
        return "Auto"

    @property
    def window(self) -> int:
        return self.chosen.window

    @property
    def description(self) -> str:
        return self.chosen.label

    @property
    def kernel_labels(self) -> tuple[str, ...]:
        return (self.chosen.label,)

    @property
    def weights(self) -> Floats:
        return np.ones(1)

    def run(self, histories: Floats, steps: int) -> Floats:
        return self.chosen.run(histories, steps)

    def editable(self) -> tuple[Embedding, MachineSettings]:
        return Embedding(dimension=self.window), MachineSettings()


def fit_auto(values: Floats, seed: int = 0, monitor: Monitor | None = None) -> AutoModel:
    monitor = monitor or Monitor()
    check_series(values)
    split = 3 * len(values) // 4
    names = ("persistence", "autoregression", "neighbours")
    recipes = [best_recipe(name, values, monitor) for name in names]
    errors = [held_out_errors(recipe(values[:split]), values, split, 100) for recipe in recipes]
    best = int(np.argmin([np.log(each.nrmse + 1e-15).mean() for each in errors]))
    model = AutoModel(chosen=recipes[best](values), errors=errors[best], persistence_errors=errors[0])
    monitor.report("Searching", 1.0, model)
    return model
