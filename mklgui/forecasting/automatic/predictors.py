"""What the search finds, as predictors of the series in its own rows and units."""

from functools import partial
from typing import Literal

from mklgui.core.arrays import Floats
from mklgui.core.monitor import Monitor
from mklgui.forecasting.automatic.ensemble import Ensemble
from mklgui.forecasting.automatic.frame import Frame
from mklgui.forecasting.automatic.hidden.flow import HiddenFlow
from mklgui.forecasting.predictor import Predictor


class EnsemblePredictor(Predictor):
    type: Literal["ensemble"] = "ensemble"
    frame: Frame
    ensemble: Ensemble

    @property
    def label(self) -> str:
        count = len(self.ensemble.members)
        if count == 1:
            return self.ensemble.members[0].label
        joined = {"fused": "Kalman fusion", "mean": "Mean", "median": "Median"}[self.ensemble.combination]
        return f"{joined} of {count} kernel machines"

    @property
    def parts(self) -> tuple[str, ...]:
        return tuple(member.label for member in self.ensemble.members)

    @property
    def window(self) -> int:
        return self.frame.rows_for(self.ensemble.window)

    @property
    def shortest_window(self) -> int:
        return self.frame.rows_for(min(member.lags for member in self.ensemble.members))

    @property
    def direct_window(self) -> int:
        return self.frame.rows_for(self.ensemble.lags)

    def run(self, histories: Floats, steps: int, monitor: Monitor | None = None) -> Floats:
        return self.frame.around(partial(self.ensemble.run, monitor=monitor), histories, steps)


class FlowPredictor(Predictor):
    type: Literal["flow"] = "flow"
    frame: Frame
    flow: HiddenFlow

    @property
    def label(self) -> str:
        hidden = self.flow.hidden
        detail = f", {hidden} hidden coordinate{'s' * (hidden > 1)}" if hidden else ""
        return f"Equations of motion{detail}"

    @property
    def parts(self) -> tuple[str, ...]:
        return "Linear, on the state", "Quadratic, on the state"

    @property
    def window(self) -> int:
        return self.frame.rows_for(self.flow.window)

    @property
    def shortest_window(self) -> int:
        return self.frame.rows_for(self.flow.lags)

    @property
    def direct_window(self) -> int:
        return min(3 * self.shortest_window, self.window)

    def run(self, histories: Floats, steps: int, monitor: Monitor | None = None) -> Floats:
        return self.frame.around(partial(self.flow.run, monitor=monitor), histories, steps)


def framed(model: Ensemble | HiddenFlow, frame: Frame) -> EnsemblePredictor | FlowPredictor:
    if isinstance(model, Ensemble):
        return EnsemblePredictor(frame=frame, ensemble=model)
    return FlowPredictor(frame=frame, flow=model)
