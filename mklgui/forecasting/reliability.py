"""The one sentence that says how far a forecast can be trusted."""

import numpy as np

from mklgui.data import TimeAxis
from mklgui.forecasting.horizon import HorizonErrors

_CLEAR_GAIN = 0.9
"""A method counts as better than a baseline when its errors are under this share of the baseline's."""
_LARGE_GAIN = 0.75


def beats(errors: HorizonErrors, baseline: HorizonErrors) -> bool:
    """Whether the errors are clearly lower over the first steps, or over all that are reliable.

    Later horizons hold few independent errors, so a lead there has to be large to count.
    """
    measured = min(errors.steps, baseline.steps)
    ratios = np.log((errors.nrmse[:measured] + 1e-300) / (baseline.nrmse[:measured] + 1e-300))
    first = ratios[: max(10, errors.reliable_steps)]
    early = np.average(first, weights=1 / np.arange(1, len(first) + 1))
    return bool(early < np.log(_CLEAR_GAIN) or (early < np.log(0.98) and ratios.mean() < np.log(_LARGE_GAIN)))


def reliability_sentence(
    errors: HorizonErrors,
    baseline_errors: HorizonErrors | None = None,
    time_axis: TimeAxis | None = None,
    lyapunov_per_step: float | None = None,
) -> str:
    """`baseline_errors` are those of repeating the last value, from the same origins."""
    if baseline_errors is not None and not beats(errors, baseline_errors):
        return "No better than repeating the last value."
    steps = errors.reliable_steps
    if steps == 0:
        merit = "" if baseline_errors is None else " It does beat repeating the last value."
        return (
            f"Not reliable even one step ahead: the error is {errors.nrmse[0]:.0%} of the series' spread."
            + merit
        )
    outlasts = steps == errors.steps
    if not outlasts:
        steps = int(float(f"{steps:.2g}"))
    spans = [time_axis.duration(steps)] if time_axis is not None else []
    if lyapunov_per_step is not None and lyapunov_per_step > 0:
        spans.append(f"{steps * lyapunov_per_step:.1f} Lyapunov times")
    detail = ", ".join(filter(None, spans))
    reach = f"{steps:,} step{'s' * (steps != 1)}" + (f" ({detail})" if detail else "")
    if outlasts:
        return f"Reliable for at least {reach}, the longest that could be tested."
    return f"Reliable for about {reach}."
