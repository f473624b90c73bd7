"""Lyapunov exponents from the Jacobians of models fitted to a series, with only those that it supports.

A window of past values has more directions than the system has, and each spare one adds an exponent.
Such spurious exponents move when the window changes, and true ones stay. So three windows are compared.
"""

from dataclasses import dataclass
from itertools import zip_longest
from operator import attrgetter

import numpy as np
from numpy.typing import ArrayLike

from mklgui.core.arrays import Floats, StoredFloats, with_gaps
from mklgui.core.errors import Refusal
from mklgui.core.monitor import Monitor
from mklgui.core.spec import Spec
from mklgui.core.thread_pool import thread_map
from mklgui.core.threads import one_blas_thread
from mklgui.dynamics import smooth_model
from mklgui.dynamics.conditioning import averaged, fullest_stretch, oversampling, standardised
from mklgui.dynamics.delay import autocorrelation
from mklgui.dynamics.sections import is_smooth
from mklgui.dynamics.smooth_model import NARROW, WIDE, SmoothModel
from mklgui.dynamics.stepping.stepper import Stepper
from mklgui.dynamics.stepping.tangents import growth_along, growth_in_free_runs, kaplan_yorke

MOST_ROWS, MOST_EXPONENTS, FREE_RUNS, BLOCKS = 2000, 5, 24, 8
LEAST_GAIN = 0.1
"""In evidence for each value over a linear model. With less, no nonlinear rule was found."""
GOOD_ENOUGH = 0.35
"""A window within this of the best evidence unfolds the attractor. The rest only averages noise."""
AGREEMENT, WILD = 0.15, 0.3
PRECISE = 1e-3
"""With a larger one-step error, noise has thickened the attractor, and all kernels see it shrink too fast."""
BLURRED = 0.04
"""With a larger one-step error, models agree on later exponents that are none of the system's."""
POOR = 0.15
"""With a larger one-step error, a model's free runs say nothing of the system."""
FREE_RUN_ERROR, FREE_RUN_GROWTH, SHARED_ERROR = 0.015, 2.5, 0.02
"""Relative errors of the exponent, which grow with the one-step error. Set on systems where it is known."""
LOSS, FEWEST_ROWS, CYCLE = 0.07, 240, 14
"""Finer series are averaged down to about 16 samples a cycle, so that a window can span one."""


class Exponents(Spec):
    """In natural logarithms per step."""

    values: StoredFloats
    """Those that the data support, largest first."""
    interval: tuple[float, float]
    """Holds the largest about 19 times in 20."""
    dimension: float | None
    """Kaplan and Yorke's, if the supported exponents reach it."""
    dimension_range: tuple[float, float | None]
    spectra: StoredFloats
    """Of each model along the data, spurious exponents included, and padded with NaN."""
    windows: tuple[int, ...]
    """The steps that each of those models looks back."""
    error: float
    """Of the best model, one step ahead, in deviations."""
    gain: float
    """That error over a linear model's."""
    sustained: float | None
    """The least exponent of the models running free. None if they all leave the data's range."""
    steps: int
    """The length of the stretch that was used."""

    @property
    def largest(self) -> float:
        return float(self.values[0])

    @property
    def least_along(self) -> float:
        """The least of the models' largest exponents along the data."""
        return float(self.spectra[:, 0].min())


@dataclass(frozen=True)
class Reading:
    """What one model says."""

    spectrum: Floats
    """Along the data."""
    sampling_error: float
    free: Floats
    """The largest exponent of each free run that stayed in range; of none, if most left it."""

    @classmethod
    def of(cls, stepper: Stepper, monitor: Monitor) -> "Reading":
        orbit = stepper.visited(MOST_ROWS)
        growth = growth_along(stepper, orbit, min(MOST_EXPONENTS, len(stepper.scales)), monitor)
        growth = growth[np.isfinite(growth[:, 0])]
        spectrum = growth.mean(axis=0) if len(growth) > BLOCKS else np.full(growth.shape[1], np.nan)
        if np.isnan(spectrum[0]):
            return cls(spectrum, np.nan, np.empty(0))
        means = [block.mean() for block in np.array_split(growth[:, 0], BLOCKS)]
        # Long enough to forget the start, and renormalised before a displacement has grown threefold.
        rate = max(abs(spectrum[0]), 1e-3)
        steps, block = int(np.clip(25 / rate, 200, 900)), int(np.clip(1 / rate, 1, 10))
        free = growth_in_free_runs(stepper, FREE_RUNS, steps, block, monitor)
        stayed = free[np.isfinite(free)]
        return cls(
            -np.sort(-spectrum),
            _standard_error(np.array(means)),
            stayed[: len(stayed) * (2 * len(stayed) > len(free))],
        )


def _standard_error(values: Floats) -> float:
    return float(values.std(ddof=1) / len(values) ** 0.5) if len(values) > 1 else 0.0


@one_blas_thread()
def lyapunov_spectrum(series: ArrayLike, monitor: Monitor | None = None) -> Exponents | None:
    """Of a series shaped (rows,) or (rows, channels). None if it is too short, or has no nonlinear rule."""
    monitor = monitor or Monitor()
    values, stride = _conditioned(with_gaps(series))
    rough = smooth_model.survey(values, monitor)
    if len(rough) < 2:
        return None
    best = min(rough, key=lambda model: model.cost + 0.01 * np.log2(model.lags))
    linear = min(map(smooth_model.linear_cost, rough))
    if best.cost > linear - LEAST_GAIN:
        return None

    def reading(sketch: SmoothModel) -> tuple[SmoothModel, Reading]:
        model = smooth_model.completed(sketch, monitor)
        return model, Reading.of(model, monitor.child())

    read = thread_map(reading, _three_sketches(rough, best, monitor))
    models = [model for model, _ in read]
    if len(read := [pair for pair in read if np.isfinite(pair[1].spectrum[0])]) < 2:
        return None
    readings, error = [reading for _, reading in read], min(model.error for model in models)
    largest, doubt = _largest(readings, error)
    spectra = [each.spectrum for each in readings]
    spectrum, count = supported(spectra, largest)
    count = count if error < BLURRED else 1
    dimension, dimensions = _dimension(spectrum, count, doubt)
    if dimension is None:
        # The shortest window may be too short to hold the whole attractor, so the next has its say.
        wider = _dimension(readings[1].spectrum, 1, doubt)[1][1]
        dimensions = dimensions[0], wider and dimensions[1] and max(wider, dimensions[1])
    free = [each.free.mean() / stride for each in readings if each.free.size]
    return Exponents(
        values=spectrum[:count] / stride,
        interval=((largest - doubt) / stride, (largest + doubt) / stride),
        dimension=dimension,
        dimension_range=dimensions,
        spectra=np.array(list(zip_longest(*spectra, fillvalue=np.nan))).T / stride,
        windows=tuple(model.lags * stride for model, _ in read),
        error=error,
        gain=float(min(error, best.error) / np.exp(linear)),
        sustained=min(free, default=None),
        steps=len(models[0].rows) * stride,
    )


def _conditioned(series: Floats) -> tuple[Floats, int]:
    """The channels that vary, standardised and no finer than need be, and the steps that a row stands for."""
    columns = np.where(np.isfinite(series), series, np.nan).reshape(len(series), -1).T
    channels = [standardised(each) for each in columns if np.fmax.reduce(each) > np.fmin.reduce(each)]
    if not channels or len(series) < 4:
        raise Refusal("The series does not vary or is too short, so it has no exponents.")
    stride = min(oversampling(autocorrelation(each), len(each), LOSS, FEWEST_ROWS) for each in channels)
    values = np.column_stack([averaged(each, stride) for each in channels])
    return fullest_stretch(values, MOST_ROWS), stride


def _three_sketches(rough: list[SmoothModel], best: SmoothModel, monitor: Monitor) -> list[SmoothModel]:
    """The shortest window that is good enough sees the most exponents. Longer ones see the largest best."""
    values, ridge = best.values, best.fit.prior.ridge
    short = next(model.lags for model in rough if model.cost < best.cost + GOOD_ENOUGH)

    def sketches(*shapes: tuple[int, float]) -> list[SmoothModel]:
        usable = (shape for shape in shapes if len(smooth_model.usable_rows(values, shape[0])) >= 40)
        return [smooth_model.sketch(values, *shape, ridge, monitor) for shape in usable]

    narrow = min(NARROW, best.width)
    if short == 1 < values.shape[1] and best.error < PRECISE:
        # Full states have no spare directions. What the data leave open then moves with the kernel's width.
        return sorted(sketches((1, WIDE), (1, (WIDE * narrow) ** 0.5), (1, narrow)), key=attrgetter("cost"))
    first = min(sketches((short, WIDE), (short, narrow)), key=attrgetter("cost"))
    # In a flow, a window of about a cycle is needed before every state looks different.
    cycle = CYCLE // values.shape[1] if is_smooth(values[:, 0]) else 0
    middle = sketches((max(short + 1, cycle), narrow))
    # A map that lingers looks smooth too, but no record fills so long a window of it.
    if middle and cycle > short + 1 and middle[0].error > max(POOR, 3 * first.error):
        middle = sketches((short + 1, narrow))
    return [first, *middle, *sketches(*((each.lags + max(1, each.lags // 2), narrow) for each in middle))]


def _largest(readings: list[Reading], error: float) -> tuple[float, float]:
    """The largest exponent and half its interval.

    Along the data it suffers from the record's shortness; in free runs, from the models' errors. The two
    are weighted by their precision.
    """
    # Made-up slopes only add stretching, so a model that stretches far more than the next is left out.
    usual = np.median([each.spectrum[0] for each in readings])
    readings = [each for each in readings if each.spectrum[0] <= usual + WILD * abs(usual)]
    sound = [each for each in readings if each.free.size and error < POOR]
    along = np.array([each.spectrum[0] for each in readings])
    value = float(np.median(along))
    variance = np.median([each.sampling_error for each in readings]) ** 2 + _standard_error(along) ** 2
    error = min(error, 0.05)
    if sound:
        free = np.array([each.free.mean() for each in sound])
        free_variance = ((FREE_RUN_ERROR + FREE_RUN_GROWTH * error) * value) ** 2 + _standard_error(free) ** 2
        free_variance += np.mean([_standard_error(each.free) ** 2 for each in sound]) / len(sound)
        difference, both = float(np.median(free)) - value, variance + free_variance + 1e-300
        # Runs that stretch far less than the data have found other motion, such as a periodic window.
        # A record, for its part, can linger near a cycle and stretch less than is usual.
        if -min(3 * both**0.5, abs(value) / 4) < difference < abs(value):
            # Birge's ratio: estimates that differ by more than their errors had larger errors.
            scatter = max(1.0, difference**2 / both)
            value, variance = value + variance / both * difference, variance * free_variance / both * scatter
    return float(value), float(2 * np.hypot(variance**0.5, (SHARED_ERROR + error / 2) * value))


def supported(spectra: list[Floats], largest: float) -> tuple[Floats, int]:
    """The spectrum of the shortest window that has the usual largest exponent, and how much of it holds.

    An exponent holds if all the spectra have it, and so have those before it. Past the first that makes
    volumes shrink, the attractor has no thickness from which to learn.
    """
    usual = np.median([each[0] for each in spectra])
    small = AGREEMENT * abs(largest)
    own = min(spectra, key=lambda each: max(abs(each[0] - usual), small))
    spectrum, count = np.append(largest, np.minimum(own[1:], largest)), 1
    while count < len(spectrum) and spectrum[:count].sum() >= 0:
        exponent = spectrum[count]
        tolerance = max(AGREEMENT * abs(exponent), 2 * small)
        found = all((np.abs(each[count:] - exponent) <= tolerance).any() for each in spectra)
        # A periodic drive shows as two zeros, though it adds only one dimension: its phase.
        if not found or (count > 1 and np.abs(spectrum[count - 1 : count + 1]).max() <= 2 * small):
            break
        count += 1
    return spectrum, count


def _dimension(spectrum: Floats, count: int, doubt: float) -> tuple[float | None, tuple[float, float | None]]:
    """Spurious exponents only ever add to the dimension, so with them it is an upper bound."""
    margins = np.maximum(doubt, AGREEMENT * np.abs(spectrum) * (spectrum < 0))
    whole = float(len(spectrum)) if len(spectrum) < MOST_EXPONENTS else None
    dimension, least = kaplan_yorke(spectrum[:count]), kaplan_yorke((spectrum - margins)[:count])
    most = kaplan_yorke(spectrum + margins)
    if dimension is None and count == whole:
        dimension = whole
    return dimension, (float(count) if least is None else least, whole if most is None else most)
