"""The automatic forecaster, as scripts use it."""

from numbers import Integral
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from mklgui.core.errors import Refusal
from mklgui.core.monitor import Monitor
from mklgui.forecasting.auto import AutoModel, fit_auto
from mklgui.forecasting.horizon import Forecast
from mklgui.forecasting.predictor import LONGEST_FORECAST
from mklgui.forecasting.reliability import reliability_sentence
from mklgui.forecasting.series import as_rows


class Forecaster:
    """Forecasts a series shaped (values,) or (values, channels), automatically. NaN is a gap."""

    model_: AutoModel

    def __init__(self, seed: int = 0) -> None:
        self.seed = seed

    def fit(self, series: ArrayLike, monitor: Monitor | None = None) -> Self:
        """Search for the best model. Cancelling through `monitor` keeps the best found so far."""
        values = as_rows(series)
        self.model_ = fit_auto(values, self.seed, monitor)
        self._values = values
        self._flat = np.ndim(series) == 1
        return self

    def forecast(self, steps: int, history: ArrayLike | None = None, level: float = 0.9) -> Forecast:
        """The `steps` values after the training series, or after `history`, with a band at `level`."""
        model = self._fitted()
        if not isinstance(steps, Integral) or not 1 <= steps <= LONGEST_FORECAST:
            raise Refusal(
                f"The horizon must be a whole number from 1 to {LONGEST_FORECAST:,}, not {steps!r}."
            )
        known = self._values if history is None else as_rows(history, "history")
        if known.shape[1] != self._values.shape[1]:
            raise Refusal(
                f"The history has {known.shape[1]} columns, but the series had {self._values.shape[1]}."
            )
        mean = model.continue_from(known, steps)
        # A history that ends in a gap has already used up the first steps of the run.
        unseen = int(np.argmax(np.isfinite(known).any(axis=1)[::-1]))
        lower, upper = model.errors.band(np.pad(mean, ((unseen, 0), (0, 0))), level)
        shape = (steps,) if self._flat else mean.shape
        return Forecast(
            mean=mean.reshape(shape), lower=lower[unseen:].reshape(shape), upper=upper[unseen:].reshape(shape)
        )

    def reliability(self, lyapunov_per_step: float | None = None) -> str:
        """One sentence on how far the forecast can be trusted."""
        model = self._fitted()
        return reliability_sentence(model.errors, model.persistence_errors, None, lyapunov_per_step)

    def _fitted(self) -> AutoModel:
        if not hasattr(self, "model_"):
            raise Refusal("The forecaster has not been fitted. Call fit(series) first.")
        return self.model_
