"""A diagnosis in words, for the window and the command line alike."""

import numpy as np

from mklgui.data import TimeAxis
from mklgui.dynamics.diagnosis import Diagnosis
from mklgui.dynamics.verdict import Verdict

TOO_SHORT = "Not measured: the record is too short or too broken"


def findings(diagnosis: Diagnosis, time: TimeAxis) -> dict[str, str]:
    """What each measure found, or that it found nothing."""
    return {
        "Delay": _delay(diagnosis, time),
        "Dimension": _dimension(diagnosis),
        "Lyapunov exponent": _exponent(diagnosis, time),
        "Neighbours": _neighbours(diagnosis),
        "Fitted models": _models(diagnosis),
        "Kaplan-Yorke dimension": _kaplan_yorke(diagnosis),
        "Correlation dimension": _correlation_dimension(diagnosis),
        "Surrogate test": _surrogates(diagnosis),
        "Spectrum": _spectrum(diagnosis, time),
    }


def verdict_sentence(name: str, verdict: Verdict) -> str:
    return f"The verdict on {name} is inconclusive." if verdict == "inconclusive" else f"{name} is {verdict}."


def _steps(count: float, time: TimeAxis) -> str:
    text = f"{float(f'{count:.4g}'):,g} step{'' if count == 1 else 's'}"
    duration = time.duration(count)
    return f"{text} ({duration})" if duration else text


def _delay(diagnosis: Diagnosis, time: TimeAxis) -> str:
    curves = diagnosis.delay_curves
    minimum, decorrelated = curves.by_information, curves.by_autocorrelation
    information = f"has its first minimum at {minimum}" if minimum else "has no minimum"
    correlation = f"falls below 1/e at {decorrelated}" if decorrelated else "stays above 1/e"
    chosen = _steps(diagnosis.delay, time) if diagnosis.delay else f"None found up to {curves.lags[-1]:,.0f}"
    return f"{chosen}. Mutual information {information}; autocorrelation {correlation}"


def _dimension(diagnosis: Diagnosis) -> str:
    fractions = diagnosis.false_neighbours.fractions
    if diagnosis.dimension:
        return (
            f"{diagnosis.dimension}, where {fractions[diagnosis.dimension - 1]:.1%} of neighbours are false"
        )
    if not fractions.size:
        return TOO_SHORT
    return f"None found up to {len(fractions)}: at least {fractions.min():.0%} of neighbours stay false"


def _exponent(diagnosis: Diagnosis, time: TimeAxis) -> str:
    exponent, interval = diagnosis.lyapunov_per_step, diagnosis.lyapunov_interval
    if exponent is None:
        return "None is given, since chaos was not shown" if diagnosis.divergence else TOO_SHORT
    rate = f"{exponent:.3g} per step"
    if time.step_text is not None and not time.is_date and time.step != 1:
        rate += f" ({exponent / time.step:.3g} per {time.unit or 'time unit'})"
    rate += (
        ", 95% interval {:.3g} to {:.3g} per step".format(*interval) if interval else ", from the neighbours"
    )
    return f"{rate}. One Lyapunov time is {_steps(round(1 / exponent, 1), time)}" if exponent > 0 else rate


def _neighbours(diagnosis: Diagnosis) -> str:
    curve = diagnosis.divergence
    if curve is None:
        return TOO_SHORT
    slope, (first, last) = curve.line[0], curve.fitted_range
    said = f"Slope {slope:.3g} per step over steps {first} to {last}"
    if last > first + 1:
        said += " ({:.2g} to {:.2g} in its halves)".format(*curve.slopes)
    if diagnosis.verdict != "chaotic":
        return f"{said}. Noise and cycles give slopes too"
    low, high = diagnosis.lyapunov_interval or (slope, slope)
    return said if 0.8 * low <= slope <= 1.2 * high else f"{said}. The models are usually nearer the truth"


def _models(diagnosis: Diagnosis) -> str:
    found = diagnosis.exponents
    if found is None:
        return "None: no nonlinear model beats a linear one, or the record is too short for one"
    largest = "{:.3g} ({:.2g} to {:.2g})".format(found.largest, *found.interval)
    listed = ", ".join([largest, *(f"{value:.2g}" for value in found.values[1:])])
    return f"Exponents that the data support: {listed} per step"


def _kaplan_yorke(diagnosis: Diagnosis) -> str:
    found = diagnosis.exponents
    if found is None or diagnosis.verdict != "chaotic" or found.interval[0] <= 0:
        return "None, since the models did not show chaos"
    least, most = found.dimension_range
    if found.dimension is not None and least == most:
        return f"{found.dimension:.2f}"
    between = f"At least {least:.2f}" if most is None else f"{least:.2f} to {most:.2f}"
    if found.dimension is None:
        return f"{between}: the data do not fix the later exponents"
    return f"{found.dimension:.2f} ({between.lower()})"


def _correlation_dimension(diagnosis: Diagnosis) -> str:
    sums = diagnosis.correlation_sums
    if sums is None:
        return TOO_SHORT
    if sums.interval is None:
        slopes = "{:.1f} to {:.1f}".format(*sums.slopes[[3, -1]])
        if np.ptp(sums.slopes[3:]) < 0.15 * max(1.0, sums.slopes[-1]):
            return f"None: the slope goes only from {slopes}, but the sums are too bent or uneven to trust it"
        return f"None: from embedding dimension 4 on, the slope still goes from {slopes}"
    level = "{:.2f} ({:.2f} to {:.2f}), level from embedding dimension {}"
    said = level.format(sums.dimension, *sums.interval, sums.plateau)
    return (
        said
        if diagnosis.correlation_dimension
        else f"None, though the slope is {said}: slow noise can do that"
    )


def _surrogates(diagnosis: Diagnosis) -> str:
    test = diagnosis.surrogate_test
    if test is None:
        return TOO_SHORT
    if test.nonlinear:
        size = f"p = {test.p_value:.2f}, error ratio {test.ratio:.2g}"
        return f"More predictable than all {len(test.surrogates)} surrogates ({size})"
    return f"No nonlinear structure found (p = {test.p_value:.2f})"


def _spectrum(diagnosis: Diagnosis, time: TimeAxis) -> str:
    spectrum = diagnosis.spectrum
    peak = f"Strongest period {_steps(spectrum.strongest, time)}" if spectrum.strongest else "No clear cycle"
    if diagnosis.period and diagnosis.period != spectrum.strongest:
        peak += f", within a full period of {_steps(diagnosis.period, time)}"
    return f"{peak}; {spectrum.repeating_share:.0%} of the variance repeats"
