"""A fitted direct machine: its runs, and the sampled paths that borrow the errors of similar windows."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from mklgui.core.arrays import Floats, Integers, StoredFloats, StoredIntegers
from mklgui.core.memory import cached_property
from mklgui.forecasting.folds import Folds
from mklgui.forecasting.methods.direct.regression import Regression
from mklgui.forecasting.methods.direct.windows import Windows, mean_edges
from mklgui.forecasting.record import Record
from mklgui.forecasting.report import Formula, Report, Units, Widths, counted
from mklgui.forecasting.rule import Rule
from mklgui.forecasting.start import Runs, Start
from mklgui.kernels.distances import as_left, as_right
from mklgui.kernels.inspection import spread_rows
from mklgui.models.gaussian_process import Prior

MOST_WINDOWS = 5000
_FEWEST_ROWS = 4
_BEYOND = 0.5
"""How far past the training range, in such ranges, a prediction may go."""
_SUMMARY_STEPS = 6
_FAR = 1e30
_MOST_COMPARED, _SUBSETS = 400, 6
"""Once paths have parted, they can share a few subsets of the windows."""
_RECENCY = 1.0
"""The newest window is e times as likely to lend its error as the oldest, since series change."""


@dataclass(frozen=True)
class _Library:
    regression: Regression
    rows: Integers
    targets: Floats
    trust: Floats
    """For each output, how far a borrowed future is moved to fit the prediction. Less where that is poor."""
    bounds: Floats
    """The least and greatest target in each channel, with room to spare."""
    usual_roughness: float
    scales: Floats
    keys: Floats


class DirectRule(Rule):
    """It keeps the series and solves when first run, since the solution is far larger and quick to find."""

    type: Literal["direct"] = "direct"
    windows: Windows
    prior: Prior
    values: StoredFloats
    inputs: StoredFloats
    starts: StoredIntegers
    folds: Folds | None = None
    """With these, runs come in a group for each block, and learn nothing from it."""

    @property
    def label(self) -> str:
        return f"Direct kernel machine on {counted(self.windows.span, 'step')}"

    @property
    def window(self) -> int:
        return self.windows.span

    @property
    def shortest_window(self) -> int:
        return min(self.windows.span, _FEWEST_ROWS)

    @property
    def direct_window(self) -> int:
        return self.shortest_window

    @property
    def long_window(self) -> int:
        return self.window

    @property
    def cost(self) -> int:
        return 50 + (600 + self.windows.span) // self.windows.ahead

    def launch(self, start: Start) -> Runs:
        windows, library, span = self.windows, self._library, self.windows.span
        past = start.histories[:, -span:]
        past = windows.padded(past, np.minimum(start.positions, past.shape[1]))
        level, unit = windows.frame(past)
        low = np.minimum(library.bounds[0], (past.min(axis=1, keepdims=True) - level) / unit)
        high = np.maximum(library.bounds[1], (past.max(axis=1, keepdims=True) - level) / unit)
        low, high = start.copied(low), start.copied(high)
        paths = np.empty((len(low), span + start.steps + windows.ahead, windows.channels))
        paths[:, :span] = start.copied(past)
        astray = np.zeros(paths.shape[:2], bool)[:, span:]
        for step in start.each_step(windows.ahead):
            # Every path of a run sets out from the same window.
            apart = 1 if step else start.copies
            past, block = paths[::apart, step : step + span], slice(step, step + windows.ahead)
            places = start.histories.shape[1] + step + np.arange(1 - span, 1)
            given = start.inputs[:, places.clip(0, start.inputs.shape[1] - 1)]
            level, unit = windows.frame(past)
            X = windows.features(past, start.copied(given) if step else given, level, unit)
            predicted = library.regression.predict(X)
            keys = self._keys(X, windows.roughness(past), predicted, library.usual_roughness) / library.scales
            predicted, level, unit, keys = (np.repeat(a, apart, 0) for a in (predicted, level, unit, keys))
            if start.samples:
                near = self._similar(keys, start, min(start.copies, _SUBSETS) if step else start.copies)
                shift = predicted - library.regression.held_out[near]
                predicted = library.targets[near] + library.trust * shift
            predicted = predicted.reshape(len(paths), windows.ahead, -1)
            held = predicted.clip(low, high)
            paths[:, span:][:, block], astray[:, block] = level + unit * held, (held != predicted).any(axis=2)
        return Runs(paths[:, span : span + start.steps], None if start.samples else astray[:, : start.steps])

    def report(self, units: Units) -> Report:
        windows, prior = self.windows, self.prior
        summary = (
            f"Kernel ridge regression predicts {counted(windows.ahead, 'step')} at once from means of the "
            f"last {windows.span}{', in their own scale' * windows.relative}. A sampled path adds the "
            "held-out error of a similar training window."
        )
        formula = Formula(
            f"k(x, z) = k₁(x, z) + {prior.linear:.4g} (⟨x, z⟩ + 1) / {len(prior.metric)}",
            rf"k(x, z) = k_1(x, z) + {prior.linear:.4f}\,(\langle x, z \rangle + 1) / {len(prior.metric)}",
        )
        facts = (
            ("Kernel k₁", prior.kernel.replace(widths=None).describe()),
            ("Ridge by the evidence", f"{prior.ridge:.4g}, rescaled for each step on held-out stretches"),
            ("Training windows", f"{len(self._library.rows):,}"),
            ("Inducing points", f"{len(self._library.regression.points):,}"),
        )
        widths = Widths(tuple(windows.labels(units)), tuple(prior.kernel.widths or ()))
        return Report(self.label, summary, (formula,), facts, widths=widths)

    def solve(self) -> None:
        """Now, rather than in the first run."""
        _ = self._library

    @cached_property
    def _library(self) -> _Library:
        windows, record = self.windows, Record.of(self.values, self.inputs, self.starts.tolist())
        rows = spread_rows(windows.rows(record), MOST_WINDOWS)
        X, roughness, Y = windows.examples(record, rows)
        regression = Regression.fit(self.prior, X, Y, rows, windows.ahead, self._held_out(rows))
        by_channel = Y.reshape(-1, windows.channels)
        low, high = by_channel.min(axis=0), by_channel.max(axis=0)
        bounds = np.array([low - _BEYOND * (high - low), high + _BEYOND * (high - low)])
        usual = float(roughness.mean()) + 1e-12
        keys = self._keys(X, roughness, regression.held_out, usual)
        parts = np.split(keys.var(axis=0), [X.shape[1], X.shape[1] + 1])
        scales = np.concatenate([np.full(len(part), np.sqrt(part.sum()) + 1e-12) for part in parts])
        scales[X.shape[1]] = 1.0
        scales[X.shape[1] + 1 :] /= 1.5
        unexplained = np.mean((Y - regression.held_out) ** 2, axis=0) / (Y.var(axis=0) + 1e-300)
        trust = 1 - 0.6 * np.minimum(unexplained, 1)
        return _Library(regression, rows, Y, trust, bounds, usual, scales, as_right(keys / scales))

    def _held_out(self, rows: Integers) -> list[slice]:
        """For each fold, the examples that predict any row of its block."""
        if self.folds is None:
            return [slice(0, 0)]
        return self.folds.replace(starts=self.folds.starts - self.windows.ahead + 1).held_out(rows)

    def _keys(self, X: Floats, roughness: Floats, predicted: Floats, usual: float) -> Floats:
        """Windows are similar if the kernel says so, they are as rough, and the same is predicted of them."""
        steps = mean_edges(self.windows.ahead, _SUMMARY_STEPS)[1:] - 1
        summary = predicted.reshape(len(X), self.windows.ahead, -1)[:, steps].reshape(len(X), -1)
        return np.column_stack([X @ self.prior.metric, np.log(roughness / usual + 0.1), summary])

    def _similar(self, keys: Floats, start: Start, subsets: int) -> Integers:
        """For each path, the nearest of a random few windows, so its rank among all is about geometric."""
        library, count = self._library, len(self._library.rows)
        # Longer futures overlap more, so it takes more windows to hold as many different ones.
        rank = 3.5 * np.sqrt(self.windows.ahead) * (count / 500) ** 0.2 + 2
        chances = start.random.random((subsets, int(np.clip(count / rank, 2, _MOST_COMPARED))))
        drawn = (
            (count * np.log1p(chances * np.expm1(_RECENCY)) / _RECENCY).astype(np.int64).clip(0, count - 1)
        )
        left = as_left(keys).reshape(-1, start.copies, keys.shape[1] + 2)
        found = np.empty(left.shape[:2], np.int64)
        blocks = np.array([(block.start, block.stop) for block in self._held_out(library.rows)])
        first, stop = np.repeat(blocks, len(left) // len(blocks), axis=0).T[..., None, None]
        for subset, few in enumerate(drawn):
            some = left[:, subset::subsets]
            distances = (some.reshape(-1, some.shape[2]) @ library.keys[few].T).reshape(
                len(left), -1, len(few)
            )
            if self.folds is not None:
                distances += _FAR * ((first <= few) & (few < stop))
            found[:, subset::subsets] = few[distances.argmin(axis=2)]
        return found.ravel()
