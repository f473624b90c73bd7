"""A fitted driven machine: its runs, its sampled paths and its report."""

from collections import Counter
from collections.abc import Callable
from typing import Literal, Self

import numpy as np

from mklgui.core.arrays import Floats, StoredFloats
from mklgui.core.spec import Spec
from mklgui.forecasting.methods.driven.recursion import Recursion
from mklgui.forecasting.report import (
    Formula,
    Report,
    Units,
    Widths,
    counted,
    latex_name,
    linear_formula,
    numbers,
)
from mklgui.forecasting.rule import Rule
from mklgui.forecasting.start import Runs, Start

_NEEDED_HISTORY = 48
"""A longer window only holds faint, slow effects, so it can make do with this many rows."""
_FAR = 0.5
"""A run is off known ground this many training ranges beyond them."""
_LEVELS = 5
_MOST_SHOCKS = 3000


class Shocks(Spec):
    """One-step errors, in order. A path takes an unbroken stretch, since they are not independent."""

    scores: StoredFloats
    """Each error over the usual size at its level, shaped (rows, channels)."""
    levels: StoredFloats
    sizes: StoredFloats
    """Both shaped (channels, knots)."""

    @classmethod
    def of(cls, predicted: Floats, errors: Floats) -> Self:
        parts = np.array_split(np.argsort(predicted, axis=0), min(_LEVELS, len(errors) // 30 + 1))
        levels = np.array([np.take_along_axis(predicted, part, 0).mean(axis=0) for part in parts]).T
        sizes = np.array([np.take_along_axis(errors**2, part, 0).mean(axis=0) for part in parts]).T ** 0.5
        shocks = cls(scores=errors, levels=levels, sizes=sizes + 1e-16)
        return shocks.replace(scores=(errors / shocks._size_at(predicted))[-_MOST_SHOCKS:])

    def sampler(self, paths: int, random: np.random.Generator) -> Callable[[int, Floats], Floats]:
        firsts = random.integers(len(self.scores), size=paths)
        return lambda step, value: self.scores[(firsts + step) % len(self.scores)] * self._size_at(value)

    def _size_at(self, values: Floats) -> Floats:
        return np.array(list(map(np.interp, values.T, self.levels, self.sizes))).T


class DrivenRule(Rule):
    type: Literal["driven"] = "driven"
    recursion: Recursion
    weights: StoredFloats
    """Shaped (folds, features, channels). Runs come in that many equal groups."""
    doubts: StoredFloats
    """How the weights move when each part of the series is left out (a block jackknife)."""
    shocks: Shocks
    extent: StoredFloats
    """The lowest and highest of each regressor in training."""
    saturates: bool
    steps: int
    """The length of the runs that it was fitted to."""
    ridge: float

    @property
    def label(self) -> str:
        features = self.recursion.features
        kind = "kernel" if len(features.centres) else "polynomial" if self._degree > 1 else "linear"
        return f"Driven {kind} machine on {counted(self.window, 'step')}"

    @property
    def window(self) -> int:
        return self.recursion.lags.window

    @property
    def shortest_window(self) -> int:
        delay = max((edges[0] for edges in self.recursion.lags.inputs), default=0)
        return min(self.window, _NEEDED_HISTORY + delay)

    @property
    def cost(self) -> int:
        return 200 + 4 * int(self.weights[0].size)

    @property
    def _degree(self) -> int:
        return int(np.count_nonzero(self.recursion.features.terms, axis=1).max())

    def launch(self, start: Start) -> Runs:
        if not start.samples:
            paths, seen = self.recursion.run(start, self.weights)
            low, high = self.extent
            return Runs(
                paths, ((seen < low - _FAR * (high - low)) | (seen > high + _FAR * (high - low))).any(2)
            )
        paths_count, parts = len(start.histories) * start.samples, len(self.doubts)
        draws = start.random.standard_normal((paths_count, parts)) * np.sqrt(1 - 1 / parts)
        weights = np.repeat(self.weights, paths_count // len(self.weights), axis=0)
        weights += np.tensordot(draws, self.doubts, 1)
        return Runs(self.recursion.run(start, weights, self.shocks.sampler(paths_count, start.random)).paths)

    def report(self, units: Units) -> Report:
        lags, features = self.recursion.lags, self.recursion.features
        names = lags.names(units)
        terms = [_product(names, term[term > 0] - 1) for term in features.terms]
        summary = "Each value is the last plus a weighted sum of features of the past and of the known inputs"
        summary += (
            f", fitted to free runs of {self.steps} steps." if self.steps > 1 else ", by least squares."
        )
        if any("…" in name.text for name in names):
            summary += " A range of times stands for the mean over them."
        formulas = []
        for name, weights in zip(units.names, self.weights[0, : len(terms)].T, strict=True):
            left = Formula(f"{name}(t) − {name}(t−1)", f"{latex_name(name)}_t - {latex_name(name)}_{{t-1}}")
            # Smaller weights are only rounding.
            text, latex = linear_formula(left, (weights * (np.abs(weights) > 1e-9)).tolist(), terms)
            if len(features.centres):
                text, latex = f"{text} + Σᵢ βᵢ k(zᵢ, z)", rf"{latex} + \sum_i \beta_i k(z_i, z)"
            formulas.append(Formula(text, latex))
        facts, widths = [("Ridge", f"{self.ridge:.3g}, by cross-validation")], None
        if self._degree > 1:
            facts.append(("Terms", f"{len(terms)}, up to degree {self._degree}, by forward selection"))
        if len(features.centres):
            kernel = (
                f"exp(−‖z − z′‖² / 2) on the inputs z over their widths, at {len(features.centres)} points"
            )
            facts.append(("Kernel, k", kernel))
            if np.count_nonzero(features.metric) > len(names):
                facts.append(("Mixing", "a learned matrix, which the session holds"))
            lengths = 1 / np.linalg.norm(features.metric, axis=1)
            widths = Widths(tuple(name.text for name in names), tuple(lengths.tolist()))
        if self.saturates:
            low, high = (
                self.recursion.limits if units.scaler is None else units.scaler.restore(self.recursion.limits)
            )
            facts.append(("Saturates", f"runs are held between {numbers(low)} and {numbers(high)}"))
        return Report(self.label, summary, tuple(formulas), tuple(facts), widths=widths)


def _product(names: list[Formula], factors: np.ndarray) -> Formula:
    powers = [(names[factor], power) for factor, power in Counter(factors.tolist()).items()]
    return Formula(
        " ".join(name.text + " ²³⁴⁵"[power - 1].strip() for name, power in powers),
        " ".join(name.latex + f"^{power}" * (power > 1) for name, power in powers),
    )
