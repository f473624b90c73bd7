"""A direct machine's settings, and how its widths are learned."""

from typing import Literal

import numpy as np

from mklgui.core.errors import Refusal
from mklgui.core.monitor import Monitor
from mklgui.core.spec import setting
from mklgui.forecasting.folds import Folds
from mklgui.forecasting.framing import Frame
from mklgui.forecasting.method import Choice, Predictor
from mklgui.forecasting.methods.direct.rule import DirectRule
from mklgui.forecasting.methods.direct.windows import Windows, mean_edges
from mklgui.forecasting.methods.stochastic import StochasticMethod
from mklgui.forecasting.record import Record
from mklgui.forecasting.rule import Rule
from mklgui.kernels import Matern
from mklgui.kernels.inspection import spread_rows
from mklgui.models.gaussian_process import Prior, maximise_evidence

_MOST_ROWS = 12_000
_TUNING_WINDOWS, _TUNING_STEPS, _TUNING_OUTPUTS = 400, 5, 6
_FEWEST_WINDOWS = 8


class DirectMachine(StochasticMethod):
    label = "Direct kernel machine"
    type: Literal["direct"] = "direct"
    span: int = setting(
        18,
        "Window",
        "How many past steps it sees. Let it span a cycle or more.",
        ge=1,
        le=2000,
        usual=(4, 400),
    )
    ahead: int = setting(
        8, "Steps at once", "Raise it for a noisy series, and lower it for a regular one.", ge=1, le=200
    )
    relative: bool = setting(
        False, "Follow level and size", "Standardises each window, for a level or a swing that wanders."
    )
    prior: Prior | None = None
    """None learns it by the evidence."""

    def choose(self, record: Record, monitor: Monitor) -> Choice:
        framed = self.framing.frame(record, self.standardised)[1].tail(_MOST_ROWS)
        return Choice(self.replace(prior=self._prior(framed, monitor)))

    def fit_as_it_is(self, record: Record, monitor: Monitor) -> Predictor:
        predictor = super().fit_as_it_is(record, monitor)
        assert isinstance(predictor.rule, DirectRule)
        predictor.rule.solve()
        return predictor

    def learn_by_fold(
        self, record: Record, frame: Frame, folds: Folds, monitor: Monitor
    ) -> tuple[Rule, Rule]:
        recent = record.tail(_MOST_ROWS)
        rule = DirectRule(
            windows=self._windows(recent),
            prior=self._prior(recent, monitor),
            values=recent.values,
            inputs=recent.inputs,
            starts=np.array(recent.starts),
        )
        return rule, rule.replace(folds=folds.framed(record, recent, 1))

    def _windows(self, record: Record) -> Windows:
        sizes = {"channels": record.channels, "inputs": record.inputs.shape[1]}
        # A machine that saw the inputs of several steps could let a later one act on an earlier value.
        ahead = 1 if record.inputs.size else self.ahead
        windows = Windows(span=self.span, ahead=ahead, relative=self.relative, **sizes)
        if len(windows.rows(record)) < _FEWEST_WINDOWS:
            raise Refusal(
                f"The series has too few complete stretches for a window of {self.span} and {ahead} "
                "steps at once. Lower them.",
                "span",
            )
        return windows

    def _prior(self, record: Record, monitor: Monitor) -> Prior:
        windows = self._windows(record)
        if self.prior is not None and len(self.prior.metric) == len(windows.ages()):
            return self.prior
        rows = windows.rows(record)
        apart = int(np.clip(windows.ahead // 4, 1, max(len(rows) // 100, 1)))
        X, _, Y = windows.examples(record, spread_rows(rows, min(_TUNING_WINDOWS, len(rows) // apart)))
        steps = mean_edges(windows.ahead, _TUNING_OUTPUTS)[1:] - 1
        Y = Y.reshape(len(X), windows.ahead, -1)[:, steps].reshape(len(X), -1)
        fading = np.exp(-windows.ages())
        metric = np.diag(0.7 * fading / (np.sqrt(X.var(axis=0) @ fading**2) + 1e-12))
        prior = Prior(kernel=Matern.unit().with_metric(metric), linear=1.0, ridge=0.2)
        # With few windows, widths that go far from their start only learn which windows overlap.
        return maximise_evidence(prior, X, Y, min(1 + len(rows) // 150, _TUNING_STEPS), monitor).prior
