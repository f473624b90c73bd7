"""The one sentence that says how far a forecast can be trusted."""

import numpy as np

from mklgui.data import TimeAxis
from mklgui.forecasting.forecast import Forecast
from mklgui.forecasting.report import counted
from mklgui.forecasting.skill import Skill, beats

_CLOSE = 0.15
"""A forecast's own horizon that is within this share of the usual one is not worth telling apart."""


def reliability_sentence(
    skill: Skill | None,
    forecast: Forecast | None = None,
    time_axis: TimeAxis | None = None,
    lyapunov_per_step: float | None = None,
) -> str:
    """For `forecast`, with the usual figure beside it, or without one for a forecast from anywhere."""
    if skill is None:
        return "Too few values to say how far this holds."
    if not (skill.beats_climate and skill.beats_persistence):
        if skill.beats_climate or (skill.climate is not None and beats(skill.persistence, skill.climate)):
            return "No better than repeating the last value."
        return "Not forecastable: no better than the series' own spread."
    usual, outlasts = skill.usual_steps, skill.usual_steps == skill.errors.steps

    def reach(steps: int, at_least: bool) -> str:
        steps = steps if at_least else _rounded(steps)
        spans = [time_axis.duration(steps)] if time_axis is not None else []
        if lyapunov_per_step is not None and lyapunov_per_step > 0:
            spans.append(f"{steps * lyapunov_per_step:.1f} Lyapunov times")
        detail = ", ".join(filter(None, spans))
        words = f"Reliable for {'at least' if at_least else 'about'} {counted(steps, 'step')}"
        return f"{words} ({detail})" if detail else words

    own, at_least = (usual, outlasts) if forecast is None else (forecast.reliable_steps, forecast.at_least)
    if not own and not usual:
        error = np.sqrt(np.mean((skill.errors.typical[0] / skill.yardstick) ** 2))
        return (
            f"Not reliable even one step ahead: the error is {error:.0%} of the series' spread. "
            "It does beat repeating the last value."
        )
    if at_least and own == skill.errors.steps and outlasts:
        return f"{reach(own, True)}, the longest that could be tested."
    if at_least == outlasts and abs(own - usual) <= _CLOSE * usual:
        return f"{reach(own, at_least)}, as is usual." if forecast else f"{reach(own, at_least)}."
    usually = f"{'at least' if outlasts else 'about'} {usual if outlasts else _rounded(usual):,}"
    here = reach(own, at_least) if own else "Not reliable even one step ahead"
    return f"{here} from here; usually {usually if usual else 'not even one'}."


def _rounded(steps: int) -> int:
    return int(float(f"{steps:.2g}"))
