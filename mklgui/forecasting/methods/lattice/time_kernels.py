"""A Gaussian process over time, whose kernel is a learned sum of trends, seasons, cycles and noise."""

from typing import Literal

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.core.monitor import Monitor
from mklgui.core.spec import setting
from mklgui.forecasting.folds import Folds
from mklgui.forecasting.framing import Frame
from mklgui.forecasting.methods.lattice.components import Component
from mklgui.forecasting.methods.lattice.rule import LatticeRule
from mklgui.forecasting.methods.lattice.whittle import learn_components
from mklgui.forecasting.methods.stochastic import StochasticMethod
from mklgui.forecasting.record import Record
from mklgui.forecasting.report import Formula, Report, Units
from mklgui.forecasting.rule import Rule

_MOST_ROWS = 4096
_USUAL_ORDER, _CYCLES, _MOST_ORDER = 800, 4, 1200


class TimeKernelRule(LatticeRule):
    type: Literal["time-kernels"] = "time-kernels"
    components: tuple[tuple[Component, ...], ...]
    """For each channel."""

    @property
    def label(self) -> str:
        return "Kernels over time"

    def report(self, units: Units) -> Report:
        summary = (
            "A Gaussian process over time, whose kernel is a weighted sum. The kernels and their weights "
            "maximise the Whittle likelihood. The forecast is its mean, given up to "
            f"{self.long_window:,} steps."
        )
        formula = Formula("k(t, s) = Σ w(i) k(i)(|t − s|)", r"k(t, s) = \sum_i w_i\, k_i(|t - s|)")
        kernels = zip(units.names, self.components, strict=True)
        facts = [(f"Kernels of {name}", "; ".join(c.describe() for c in each)) for name, each in kernels]
        facts += [("Shocks", self.shocks.describe())] if self.shocks else []
        return Report(self.label, summary, (formula,), tuple(facts))


class TimeKernels(StochasticMethod):
    label = "Kernels over time"
    linear = sees_held_out = True
    type: Literal["time-kernels"] = "time-kernels"
    season: float | None = setting(
        None, "Season", "A period to try, in steps, beside those that it finds.", ge=2, labels=("Automatic",)
    )

    def learn_by_fold(
        self, record: Record, frame: Frame, folds: Folds, monitor: Monitor
    ) -> tuple[Rule, Rule]:
        """A run learns from its own history alone. Only the few weights have seen the blocks."""
        recent = record.tail(_MOST_ROWS)
        channels = (np.split(values, recent.starts[1:]) for values in recent.values.T)
        components = tuple(learn_components(each, self.season, monitor) for each in channels)
        longest = max(each.period for channel in components for each in channel)
        order = int(min(max(_USUAL_ORDER, _CYCLES * longest), _MOST_ORDER, 2 * len(recent)))
        covariances = [sum(each.covariance_of_changes(order + 1) for each in c) for c in components]
        reflections = np.column_stack([_reflections(np.asarray(each)) for each in covariances])
        rule = TimeKernelRule(reflections=reflections[None], of_changes=True, components=components)
        rule = rule.with_shocks(recent, 1 + len(components[0]) / len(recent))
        return rule, rule


def _reflections(covariance: Floats) -> Floats:
    """By the Levinson-Durbin recursion."""
    weights, reflections = np.zeros((2, len(covariance) - 1))
    variance = covariance[0] * (1 + 1e-9) + 1e-300
    for size in range(len(reflections)):
        reflection = (covariance[size + 1] - weights[:size] @ covariance[size:0:-1]) / variance
        if abs(reflection) >= 1:
            break
        weights[:size] -= reflection * weights[:size][::-1]
        weights[size] = reflections[size] = reflection
        variance *= 1 - reflection**2
    return np.asarray(reflections)
