"""Where the motion settles, and its largest Lyapunov exponent, as one parameter varies."""

from dataclasses import dataclass

import numpy as np

from mklgui.core.arrays import Floats, Integers
from mklgui.core.errors import Refusal
from mklgui.core.memory import cached_property
from mklgui.core.monitor import Monitor
from mklgui.core.threads import one_blas_thread
from mklgui.dynamics.sections import maxima_by_run
from mklgui.dynamics.stepping.stepper import Stepper
from mklgui.dynamics.stepping.tangents import FEWEST_E_FOLDS, Tangents

MOST_COLUMNS = 2000
MAP_STEPS, MAP_POINTS, FLOW_POINTS = 2000, 256, 96
LONGEST = 12_000
LONGEST_PERIOD, UNSETTLED = 16, 4
SAME = 0.004
"""Points this close, as a share of the height of the motion, count as one."""


@dataclass(frozen=True, eq=False)
class Diagram:
    values: Floats
    """Of the parameter, one for each column."""
    points: Floats
    """Each column's last iterates, or a flow's last maxima, after NaN where it has fewer."""
    exponents: Floats
    """Per step. NaN where the orbit escaped."""
    height: float
    """The range of the coordinate over all the columns."""
    of_maxima: bool
    steps: int
    """Those that the exponents are means over."""

    @property
    def chaotic_share(self) -> float:
        return float(np.mean((self.exponents * self.steps > FEWEST_E_FOLDS) & (self.periods == 0)))

    @cached_property
    def periods(self) -> Integers:
        """How many points each column cycles through, or 0 if it does not repeat."""
        periods = np.zeros(len(self.values), np.int64)
        for period in range(LONGEST_PERIOD, 0, -1):
            recent = self.points[:, -max(8, 2 * period) :]
            if recent.shape[1] > period:
                periods[
                    np.abs(recent[:, period:] - recent[:, :-period]).max(axis=1) <= SAME * self.height
                ] = period
        return periods

    @property
    def doublings(self) -> list[tuple[float, int]]:
        """The first cascade: each value at which the period doubles, with the period after it."""
        from scipy.ndimage import median_filter

        # Near a doubling the motion settles slowly, so a few columns there show no period, or a stray one.
        columns = np.flatnonzero(self.periods)
        periods, found = median_filter(self.periods[columns], 3), list[tuple[float, int]]()
        for at in np.flatnonzero((periods[1:] == 2 * periods[:-1]) & (np.diff(columns) <= UNSETTLED)):
            if not found or periods[at] == found[-1][1]:
                found.append((float(self.values[columns[at : at + 2]].mean()), int(periods[at + 1])))
        return found


@one_blas_thread()
def bifurcation_diagram(
    stepper: Stepper,
    low: float,
    high: float,
    columns: int | None = None,
    coordinate: int = 0,
    monitor: Monitor | None = None,
) -> Diagram:
    """All columns run together, and the diagram so far is reported whenever the run has grown by half."""
    columns = stepper.columns if columns is None else columns
    if not (0 < high - low < np.inf and 2 <= columns <= MOST_COLUMNS):
        raise Refusal(f"A diagram takes a rising range of the parameter, and 2 to {MOST_COLUMNS:,} columns.")
    monitor, values = monitor or Monitor(), np.linspace(low, high, columns)
    longest = min(stepper.most_steps, LONGEST if stepper.is_flow else MAP_STEPS)
    block = stepper.block
    tangents, paths, growths = Tangents(stepper, stepper.starts(values)), [], []
    picture = max(20, longest // 40)
    while True:
        monitor.check()
        path, growth = tangents.advance(block)
        paths.append(path[..., coordinate].copy())
        growths.append(growth[:, 0] / block)
        if (done := block * len(paths)) >= min(picture, longest):
            settled = slice(len(paths) // 2, None)
            runs = np.concatenate(paths[settled], axis=1)
            diagram, filled = _diagram(values, runs, np.mean(growths[settled], axis=0), stepper.is_flow)
            if done >= longest or (stepper.is_flow and filled >= 1):
                return diagram
            monitor.report("Drawing the diagram", max(done / longest, filled * stepper.is_flow), diagram)
            picture = 3 * done // 2


def _diagram(values: Floats, runs: Floats, exponents: Floats, is_flow: bool) -> tuple[Diagram, float]:
    """With the share of its points that a usual moving column has so far."""
    kept = np.isfinite(runs.sum(axis=1))
    exponents = np.where(kept, exponents, np.nan)
    runs = np.where(kept[:, None], runs, np.nan)
    height = float(np.ptp(runs[kept])) if kept.any() else 0.0
    if not is_flow:
        return Diagram(values, runs[:, -MAP_POINTS:], exponents, height, False, runs.shape[1]), 1.0
    run, tops = maxima_by_run(runs)
    counts = np.bincount(run, minlength=len(runs))
    age = np.cumsum(counts)[run] - np.arange(len(run))
    points = np.full((len(runs), FLOW_POINTS), np.nan)
    recent = age <= FLOW_POINTS
    points[run[recent], -age[recent]] = tops[recent]
    resting = (counts == 0) | (np.ptp(runs, axis=1) <= 1e-6 * height)
    points[resting] = runs[resting, -1:]
    filled = np.median(counts[~resting]) / FLOW_POINTS if not resting.all() else 0.0
    return Diagram(values, points, exponents, height, True, runs.shape[1]), float(filled)
