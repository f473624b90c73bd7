"""A chart for each measure of a diagnosis, with its chosen point marked."""

import numpy as np

from mklgui.charts import Axis, Band, Chart, Line, Mark, Points, Rule
from mklgui.dynamics import Diagnosis, Embedding
from mklgui.dynamics.delay import DECORRELATED

DIVERGENCE, MODELS, SURROGATES = "Neighbours", "Fitted models", "Surrogate test"
DELAY, DIMENSION, RECURRENCE = "Delay", "Dimension", "Recurrence"
SUMS, SLOPES, SPECTRUM = "Correlation sums", "Correlation dimension", "Spectrum"
GROUPS = {
    "Evidence of chaos": (DIVERGENCE, MODELS, SURROGATES),
    "Embedding": (DELAY, DIMENSION, RECURRENCE),
    "Shape and spectrum": (SUMS, SLOPES, SPECTRUM),
}

_TOO_SHORT = "This needs a longer unbroken record."
_DIMENSIONS = Axis("embedding dimension", whole=True)


def diagnosis_charts(diagnosis: Diagnosis, embedding: Embedding) -> list[Chart]:
    """Rules show the embedding that is in use."""
    return [
        _delay(diagnosis, embedding),
        _false_neighbours(diagnosis, embedding),
        _divergence(diagnosis),
        _models(diagnosis),
        _surrogates(diagnosis),
        _correlation_sums(diagnosis),
        _correlation_slopes(diagnosis),
        _spectrum(diagnosis),
        _recurrence(diagnosis),
    ]


def _chosen(x: float, y: float) -> Points:
    return Points([x], [y], label="chosen", size=11, hollow=True, listed=False)


def _delay(diagnosis: Diagnosis, embedding: Embedding) -> Chart:
    curves = diagnosis.delay_curves
    information = curves.information / (curves.information[0] or 1.0)
    marks: list[Mark] = [
        Rule(DECORRELATED, vertical=False, dash="dotted", label="1/e"),
        Rule(embedding.delay, label="in use"),
        Line(curves.lags, information, label="information", colour=0),
        Line(curves.lags, curves.autocorrelation, label="correlation", colour=1),
    ]
    if delay := diagnosis.delay:
        curve = information if delay == curves.by_information else curves.autocorrelation
        marks.append(_chosen(delay, float(np.interp(delay, curves.lags, curve))))
    return Chart(DELAY, Axis("delay (steps)", whole=True), Axis("share of the value at 0"), tuple(marks))


def _false_neighbours(diagnosis: Diagnosis, embedding: Embedding) -> Chart:
    percent = 100 * diagnosis.false_neighbours.fractions
    if not percent.size:
        return Chart(DIMENSION, message=_TOO_SHORT)
    dimensions = 1 + np.arange(len(percent))
    marks: list[Mark] = [
        Rule(embedding.dimension, label="in use"),
        Line(dimensions, percent, colour=0),
        Points(dimensions, percent, colour=0),
    ]
    if diagnosis.dimension:
        marks.append(_chosen(diagnosis.dimension, percent[diagnosis.dimension - 1]))
    return Chart(DIMENSION, _DIMENSIONS, Axis("false neighbours (%)", limits=(-6, 104)), tuple(marks))


def _divergence(diagnosis: Diagnosis) -> Chart:
    curve = diagnosis.divergence
    if curve is None:
        return Chart(DIVERGENCE, message=_TOO_SHORT)
    ends = np.array(curve.fitted_range)
    shown = curve.steps <= max(2 * curve.time_to(0.9), 4 * curve.window, 1.3 * ends[1])
    marks = (
        *(Rule(float(end), draggable=True) for end in ends),
        Line(curve.steps[shown], curve.log_distance[shown], label="neighbours", colour=0),
        Line(ends, np.polyval(curve.line, ends), label="fitted range", colour=1, width=3),
    )
    return Chart(DIVERGENCE, Axis("steps later", whole=True), Axis("mean ln distance"), marks)


def _models(diagnosis: Diagnosis) -> Chart:
    found = diagnosis.exponents
    if found is None:
        return Chart(MODELS, message="No nonlinear rule was found.")
    count = len(found.values)
    marks: list[Mark] = [Rule(0.0, vertical=False, dash="dotted")]
    for colour, (window, spectrum) in enumerate(zip(found.windows, found.spectra, strict=True)):
        # One exponent more than is supported shows why it is not.
        shown, label = spectrum[: count + 1], f"{'ABC'[colour]}: {window} back"
        marks.append(
            Points(1 + np.arange(len(shown)) + 0.08 * (colour - 1), shown, label=label, colour=colour)
        )
    marks += [
        Band([0.8, 1.2], [found.interval[0]] * 2, [found.interval[1]] * 2, colour="muted", opacity=0.3),
        Points(1 + np.arange(count), found.values, label="supported", size=14, hollow=True),
    ]
    ranks = Axis("rank", whole=True, limits=(0.5, count + 1.5))
    return Chart(MODELS, ranks, Axis("Lyapunov exponent (per step)"), tuple(marks))


def _surrogates(diagnosis: Diagnosis) -> Chart:
    test = diagnosis.surrogate_test
    if test is None:
        return Chart(SURROGATES, message=_TOO_SHORT)
    errors = np.append(test.observed, test.surrogates)
    ranks = 1 + errors.argsort().argsort()
    marks = (
        Points(ranks[1:], errors[1:], label="surrogates", colour="muted"),
        Points(ranks[:1], errors[:1], label="the series", colour=1, size=9),
    )
    height = Axis("nonlinear ÷ linear error", limits=(-0.06, 1.1 * max(1.0, errors.max())))
    return Chart(SURROGATES, Axis("rank", whole=True), height, marks)


def _correlation_sums(diagnosis: Diagnosis) -> Chart:
    sums = diagnosis.correlation_sums
    if sums is None:
        return Chart(SUMS, message=_TOO_SHORT)
    marks = tuple(
        Line(radii, sums.shares, label=f"dimension {dimension}", colour=0, listed=False)
        for dimension, radii in enumerate(sums.radii, 1)
    )
    return Chart(SUMS, Axis("distance (deviations)", log=True), Axis("share of pairs", log=True), marks)


def _correlation_slopes(diagnosis: Diagnosis) -> Chart:
    sums = diagnosis.correlation_sums
    if sums is None:
        return Chart(SLOPES, message=_TOO_SHORT)
    dimensions = 1 + np.arange(len(sums.slopes))
    marks: list[Mark] = [
        Line(dimensions, dimensions, label="white noise", colour="muted", dash="dotted"),
        Line(dimensions, sums.slopes, label="the series", colour=0),
        Points(dimensions, sums.slopes, label="the series", colour=0),
    ]
    if diagnosis.correlation_dimension is not None and sums.plateau:
        marks.append(_chosen(sums.plateau, diagnosis.correlation_dimension))
    return Chart(SLOPES, _DIMENSIONS, Axis("slope of the sums"), tuple(marks))


def _spectrum(diagnosis: Diagnosis) -> Chart:
    spectrum = diagnosis.spectrum
    power = np.maximum(spectrum.power, 1e-12 * spectrum.power.max())
    marks: list[Mark] = [Line(spectrum.frequencies, power, colour=0, width=1)]
    if spectrum.strongest:
        peak = int(np.abs(spectrum.frequencies - 1 / spectrum.strongest).argmin())
        marks.append(_chosen(1 / spectrum.strongest, power[peak]))
    return Chart(SPECTRUM, Axis("cycles per step", log=True), Axis("power density", log=True), tuple(marks))


def _recurrence(diagnosis: Diagnosis) -> Chart:
    found = diagnosis.recurrences
    if found is None:
        return Chart(RECURRENCE, message=_TOO_SHORT)
    across, up = 1 + found.first_row + found.stride * np.argwhere(found.matrix()).T
    rows = Axis("row", whole=True)
    return Chart(RECURRENCE, rows, rows, (Points(across, up, size=1.0),), square=True)
