"""An autoregression of hundreds of lags, by Burg's method, which is always stable."""

from typing import Literal

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.core.monitor import Monitor
from mklgui.core.spec import setting
from mklgui.forecasting.folds import Folds
from mklgui.forecasting.framing import Frame
from mklgui.forecasting.methods.lattice.rule import LatticeRule
from mklgui.forecasting.methods.stochastic import StochasticMethod
from mklgui.forecasting.record import Record
from mklgui.forecasting.report import Formula, Report, Units, numbers
from mklgui.forecasting.rule import Rule

_MOST_ROWS = 8000


class LongLinearRule(LatticeRule):
    type: Literal["long-autoregression"] = "long-autoregression"

    @property
    def label(self) -> str:
        return f"Long autoregression of order {self.reflections.shape[1]}"

    def report(self, units: Units) -> Report:
        summary = (
            "Each value is a weighted sum of the earlier ones in its column. Burg's method finds the partial "
            "autocorrelations, and those that could be chance are shrunk."
        )
        order = self.reflections.shape[1]
        formula = Formula(
            f"x(t) = Σ a(j) x(t−j), j = 1…{order}", rf"x_t = \sum_{{j=1}}^{{{order}}} a_j x_{{t-j}}"
        )
        weights = zip(units.names, self._weights[0, -1, :, ::-1], strict=True)
        facts = [(f"First weights of {name}", numbers(each[:12])) for name, each in weights]
        facts += [("Shocks", self.shocks.describe())] if self.shocks else []
        return Report(self.label, summary, (formula,), tuple(facts))


class LongAutoregression(StochasticMethod):
    label = "Long autoregression"
    linear = True
    type: Literal["long-autoregression"] = "long-autoregression"
    most_lags: int = setting(800, "Most lags", "It stops sooner where more lags add nothing.", ge=1, le=1000)

    def learn_by_fold(
        self, record: Record, frame: Frame, folds: Folds, monitor: Monitor
    ) -> tuple[Rule, Rule]:
        recent = record.tail(_MOST_ROWS)
        order = max(1, min(self.most_lags, int(np.median(recent.lengths[recent.lengths > 0])) * 2 // 3))
        reflections, freedom = _burg(recent, order, folds.framed(record, recent, 1))
        # Akaike's final prediction error.
        rule = LongLinearRule(reflections=reflections[:1]).with_shocks(recent, 1 + freedom)
        return rule, rule.replace(reflections=reflections[1:])


def _burg(record: Record, order: int, folds: Folds) -> tuple[Floats, float]:
    """The reflections from every row and then without each block, and the parameters fitted for each value.

    The folds share one lattice, and each leaves its block out of the sums that give the next reflection.
    """
    edges = np.array([[0, *folds.starts], [0, *folds.stops]]).clip(0, len(record))
    forward = backward = np.nan_to_num(record.values)
    reflections = np.zeros((edges.shape[1], order, record.channels))
    signal, freedom, useful = np.zeros_like(reflections[:, 0]), 0.0, 1
    for lag in range(1, order + 1):
        usable = (record.lengths > lag)[:, None]
        forward, backward = forward * usable, np.roll(backward, 1, axis=0) * usable
        sums = np.zeros((2, len(record) + 1, record.channels))
        np.cumsum([2 * forward * backward, forward**2 + backward**2], axis=1, out=sums[:, 1:])
        cross, power = sums[:, -1:] - sums[:, edges[1]] + sums[:, edges[0]]
        found, count = cross / (power + 1e-24 * len(record)), max(int(usable.sum()), 1)
        # Empirical Bayes: chance alone gives a mean square of 1 / count, and nearby lags tell what is left.
        excess = np.minimum(count * found**2, 30) - 1
        signal += (excess - signal) / min(1 + lag / 3, 30)
        trust = np.maximum(np.maximum(signal - 0.3, count * found**2 - 6), 0)
        reflections[:, lag - 1] = found * trust / (trust + 1)
        freedom += float(np.mean(trust[0] / (trust[0] + 1))) / count
        useful = lag if trust[0].max() > 0.3 else useful
        reflection = reflections[0, lag - 1]
        forward, backward = forward - reflection * backward, backward - reflection * forward
    return reflections[:, :useful], freedom
