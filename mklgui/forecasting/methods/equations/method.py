"""The settings of fitted equations, and how they are fitted."""

from contextlib import suppress
from dataclasses import replace
from typing import Literal

import numpy as np

from mklgui.core.errors import Refusal
from mklgui.core.monitor import Monitor
from mklgui.core.spec import setting
from mklgui.forecasting.folds import Folds, longest_window
from mklgui.forecasting.framing import Frame
from mklgui.forecasting.method import BlockMethod, Choice, Predictor
from mklgui.forecasting.methods.equations.race import QUARTER_CYCLE, TIGHT, race, segments
from mklgui.forecasting.methods.equations.rule import FlowRule
from mklgui.forecasting.methods.equations.shooting import improve, precision, without_blocks
from mklgui.forecasting.methods.equations.shots import Shots
from mklgui.forecasting.methods.equations.terms import pruning
from mklgui.forecasting.record import Record
from mklgui.forecasting.rule import Rule

_MOST_SUBSTEPS = 8
_UPDATE_STEPS = 8


class FittedEquations(BlockMethod):
    label = "Fitted equations"
    type: Literal["equations"] = "equations"
    guess: int | None = setting(
        None,
        "First guess",
        "Which of eight guesses at the hidden coordinates the fit starts from.",
        ge=1,
        le=8,
        labels=("The best",),
    )
    tolerance: float = setting(
        0.1,
        "Largest misfit",
        "In standard deviations. Equations that miss the values by more are refused.",
        gt=0,
    )
    sparse: bool = setting(
        True,
        "Drop absent terms",
        "Where every coordinate is measured, keeps only the terms that the data support.",
    )

    def choose(self, record: Record, monitor: Monitor) -> Choice:
        framed = self.framing.frame(record, self.standardised)[1]
        return Choice(self.replace(guess=self.guess or race(framed, None, self.tolerance, monitor)[0]))

    def learn_by_fold(
        self, record: Record, frame: Frame, folds: Folds, monitor: Monitor
    ) -> tuple[Rule, Rule]:
        try:
            shots = race(record, self.guess, self.tolerance, monitor)[1]
        except Refusal:
            # On other rows, another guess may be the one that works.
            shots = race(record, None, self.tolerance, monitor)[1]
        try:
            shots = _integrated_finely(shots, monitor)
            return self._rules(shots, without_blocks(shots, folds, monitor), record, frame)
        except np.linalg.LinAlgError:
            raise Refusal("These values do not pin the equations down.") from None

    def refit(self, earlier: Predictor, record: Record, monitor: Monitor) -> Predictor:
        """The earlier equations filter the series, which gives every segment its state."""
        flow, frame = earlier.rule, earlier.frame
        assert isinstance(flow, FlowRule)
        framed = frame.apply(record.tail(self.framing.recent))
        with suppress(Refusal, np.linalg.LinAlgError):
            rows = segments(framed)[0]
            rows = rows[:, framed.lengths[rows[0]] >= flow.shortest_window]
            states = flow.locate(framed.start(rows[0] + 1, flow.direct_window, 0).histories)[0]
            targets = framed.values[rows].transpose(0, 2, 1)
            shots = Shots(flow.coefficients[0], flow.substeps, rows, targets, states.T, TIGHT / 30)
            shots = improve(shots, _UPDATE_STEPS // 2, 0.01, monitor)
            shots = improve(replace(shots, tie=TIGHT), _UPDATE_STEPS, 0.002, monitor)
            if shots.error < self.tolerance:
                return earlier.replace(rule=self._rules(shots, flow.coefficients, framed, frame)[0])
        return super().refit(earlier, record, monitor)

    def _rules(self, shots: Shots, by_fold: np.ndarray, record: Record, frame: Frame) -> tuple[Rule, Rule]:
        latest = shots.squares[-max(5, len(shots.squares) // 10) :]
        if np.median(latest) > 2 * shots.outlying:
            # The fit would have set those rows aside as outliers.
            raise Refusal("The last tenth of the series no longer obeys the equations that fit the rest.")
        lags = min(round(2 * QUARTER_CYCLE * segments(record)[1]), longest_window(record, self.framing))
        flow = _as_flow(shots, record, lags)
        every = np.concatenate([flow.coefficients, by_fold])
        if self.sparse and not flow.hidden and frame.scaler is not None:
            zero = frame.scaler.apply(np.zeros(record.channels))
            refit = pruning(shots.coefficients, precision(shots), flow.states, zero)
            every = (every.reshape(len(every), -1) @ refit.T).reshape(every.shape)
        return flow.replace(coefficients=every[:1]), flow.replace(coefficients=every[1:])


def _integrated_finely(shots: Shots, monitor: Monitor) -> Shots:
    """Halve the step of integration while that takes a tenth off the error."""
    while shots.substeps < _MOST_SUBSTEPS:
        finer = improve(replace(shots, substeps=2 * shots.substeps), 6, 0.01, monitor)
        if finer.error > 0.9 * shots.error:
            break
        shots = finer
    return shots


def _as_flow(shots: Shots, record: Record, lags: int) -> FlowRule:
    sound = shots.squares < 2 * shots.outlying
    states = shots.paths[:-1, :, sound].transpose(1, 0, 2).reshape(len(shots.starts), -1).T
    following = record.after(shots.rows[:, sound].ravel(), lags)
    if not (whole := np.isfinite(following).all(axis=(1, 2))).any():
        raise Refusal(f"The equations' filter needs complete stretches of {lags} rows to start from.")
    misfits = (shots.targets - shots.paths[:-1, : record.channels])[..., sound]
    return FlowRule(
        coefficients=shots.coefficients[None],
        substeps=shots.substeps,
        noise=np.mean(misfits**2, axis=(0, 2)) + 1e-30,
        stretches=following[whole],
        states=states[whole],
    )
