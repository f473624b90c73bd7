"""Forecasting, as scripts use it."""

from contextlib import suppress
from numbers import Integral
from pathlib import Path
from typing import Any, Self

from numpy.typing import ArrayLike

from mklgui.core.arrays import Floats
from mklgui.core.errors import Refusal
from mklgui.core.monitor import Monitor
from mklgui.forecasting.arguments import Given
from mklgui.forecasting.as_system import ModelStepper, model_exponents
from mklgui.forecasting.catalogue import method_named
from mklgui.forecasting.forecast import LONGEST_FORECAST, Forecast
from mklgui.forecasting.method import Method
from mklgui.forecasting.methods.kernel_set import KERNEL_SET_FOR_INPUTS
from mklgui.forecasting.model import Model, fit_model
from mklgui.forecasting.model_file import ModelFile
from mklgui.forecasting.reliability import reliability_sentence


class Forecaster:
    """Forecasts a series shaped (values,) or (values, channels), or a pandas one. NaN is a gap.

    `method` is Auto unless another is given, by its name or in full.
    """

    model_: Model
    _given: Given

    def __init__(self, seed: int = 0, method: Method | str = "auto") -> None:
        self.seed, self.method = seed, method

    def fit(
        self,
        series: Any,
        monitor: Monitor | None = None,
        *,
        inputs: Any = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """`inputs` and `groups` have a row for each of the series. Cancelling keeps Auto's best so far."""
        if not isinstance(self.seed, Integral) or self.seed < 0:
            raise Refusal(f"The seed must be a whole number and not negative, but it is {self.seed}.", "seed")
        method = self.method if isinstance(self.method, Method) else method_named(self.method, self.seed)
        given = Given.of(series, inputs, groups)
        if self.method == "kernels" and given.input_names:
            method = KERNEL_SET_FOR_INPUTS
        self.model_, self._given = fit_model(method.named(given.units(None)), given.record, monitor), given
        return self

    @property
    def method_(self) -> Method:
        """What was fitted, with every choice made. `Forecaster(method=...)` fits just that."""
        return self._fitted().method

    def update(self, rows: Any, inputs: Any = None, monitor: Monitor | None = None) -> Self:
        """Learn from rows that follow the series, with the same method and no new search."""
        model = self._fitted()
        given = self._given.extended(rows, inputs)
        self.model_, self._given = model.updated(given.record, monitor), given
        return self

    def forecast(
        self,
        steps: int,
        history: Any = None,
        level: float = 0.9,
        *,
        inputs: Any = None,
        history_inputs: Any = None,
    ) -> Forecast:
        """The `steps` values after the series, or after `history`, with a band at `level`.

        `inputs` are the known inputs in those rows, and `history_inputs` those beside `history`.
        """
        model = self._fitted()
        if not isinstance(steps, Integral) or not 1 <= steps <= LONGEST_FORECAST:
            raise Refusal(
                f"The horizon must be a whole number from 1 to {LONGEST_FORECAST:,}, not {steps!r}."
            )
        given = self._given if history is None else self._given.like(history, history_inputs)
        forecast = model.forecast(given.record, int(steps), given.future_inputs(inputs, steps), level)
        forecast.flat, forecast.names, forecast.times = self._given.flat, given.names, given.next_times(steps)
        return forecast

    def reliability(self, lyapunov_per_step: float | None = None) -> str:
        """One sentence on how far the next forecast can be trusted, and how far one usually can."""
        model, given, forecast = self._fitted(), self._given, None
        if model.skill is not None and not given.input_names:
            steps = min(2 * model.skill.usual_steps + 10, model.errors.steps)
            # The last recording may be too short to forecast from, and the usual figure still holds.
            with suppress(Refusal):
                forecast = model.forecast(given.record, steps)
        return reliability_sentence(model.skill, forecast, given.data.time, lyapunov_per_step)

    def describe(self, step: float | None = None) -> str:
        """The model in words, formulas and numbers. `step` is the time between rows that have no times."""
        return self._fitted().report(self._given.units(step)).text()

    def save(self, path: str | Path) -> None:
        """As JSON that later versions can load. It holds the series too, so that `update` can go on."""
        ModelFile.of(self._fitted(), self._given).save(path)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        saved = ModelFile.load(path)
        forecaster = cls(method=saved.model.method)
        forecaster.model_, forecaster._given = saved.model, saved.given
        return forecaster

    def lyapunov_exponents(self, monitor: Monitor | None = None) -> Floats:
        """Per step, largest first. After the largest come only those that the data support."""
        return model_exponents(self._fitted().predictor, self._given.record, monitor or Monitor())

    def stepper(self, control: int | None = None) -> ModelStepper:
        """The model as a system, for `bifurcation_diagram`. `control` is the known input that will vary."""
        return ModelStepper(self._fitted().predictor, self._given.record, control)

    def _fitted(self) -> Model:
        if not hasattr(self, "model_"):
            raise Refusal("The forecaster has not been fitted. Call fit(series) first.")
        return self.model_
