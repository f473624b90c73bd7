"""A diagnosis in words, for the window and the command line alike."""

from mklgui.data import TimeAxis
from mklgui.dynamics.diagnosis import Diagnosis

TOO_SHORT = "Not measured: the record is too short or too broken"


def findings(diagnosis: Diagnosis, time: TimeAxis) -> dict[str, str]:
    """What each measure found, or that it found nothing."""
    return {
        "Delay": _delay(diagnosis, time),
        "Dimension": _dimension(diagnosis),
        "Lyapunov exponent": _exponent(diagnosis, time),
        "Correlation dimension": _correlation_dimension(diagnosis),
        "Surrogate test": _surrogates(diagnosis),
        "Spectrum": _spectrum(diagnosis, time),
    }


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
    exponent = diagnosis.lyapunov_per_step
    if diagnosis.divergence is None:
        return TOO_SHORT
    if exponent is None:
        return "None: exponential divergence under a rule was not shown"
    first, last = diagnosis.divergence.fitted_range
    rate = f"{exponent:.3g} per step"
    if time.step_text is not None and not time.is_date and time.step != 1:
        rate += f" ({exponent / time.step:.3g} per {time.unit or 'time unit'})"
    lyapunov_time = _steps(round(1 / exponent, 1), time)
    return f"{rate}, fitted over steps {first} to {last}. One Lyapunov time is {lyapunov_time}"


def _correlation_dimension(diagnosis: Diagnosis) -> str:
    sums = diagnosis.correlation_sums
    if sums is None:
        return TOO_SHORT
    if diagnosis.correlation_dimension is None:
        return "None: the slope does not settle as it would on an attractor"
    return f"{diagnosis.correlation_dimension:.2f}, level from embedding dimension {sums.plateau}"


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
    peak = f"Strongest period {_steps(spectrum.period, time)}" if spectrum.period else "No peak stands out"
    return f"{peak}; {spectrum.repeating_share:.0%} of the variance repeats"
