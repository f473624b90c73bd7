"""The even axis on which increasing times lie, and each row's place along it."""

from collections.abc import Iterable
from datetime import datetime, timedelta

import numpy as np

from mklgui.core.arrays import Floats, Integers
from mklgui.data.reading.record import Reading
from mklgui.data.reading.time.times import Times
from mklgui.data.time_axis import DAY, CalendarAxis, StepAxis

Axis = StepAxis | CalendarAxis

_MOST_SLOTS = 7 * 24 * 60
_JITTER = 0.3
"""How far, in steps, an interval may be from a whole number of steps."""


def even_axis(times: Times, reading: Reading) -> tuple[Axis, Integers] | None:
    """None if the times are uneven."""
    if times.is_date and (on_calendar := _months(times) or _business_days(times)):
        return on_calendar
    elapsed = times.values - times.values[0]
    places = _places(elapsed, may_be_rounded=_may_be_rounded(times))
    if places is None:
        return _schedule(times, times.values, np.inf, reading)
    reading.monitor.check()
    step = _simplest_step(elapsed, places, float(np.spacing(np.abs(times.values).max())))
    axis, drift = axis_from(times, step), np.abs(elapsed / step - places).max()
    gaps = places[-1] + 1 - len(places)
    # Exact times may keep a schedule that is no multiple of a step; jittered ones keep it once placed.
    scheduled = _schedule(times, times.values, np.inf if drift > 0.02 else gaps, reading)
    placed = times.values[0] + step * places
    if scheduled := scheduled or _schedule(times, placed, gaps * (drift > 0.02), reading):
        return scheduled
    if drift > 0.02:
        reading.note(f"Placed the rows evenly, {axis.step_text} apart, moving none over {drift:.2g} steps.")
    return axis, places


def axis_from(times: Times, step: float, start: float | None = None) -> Axis:
    start = float(times.values[0]) if start is None else start
    if times.is_date:
        return calendar_from(times, start, step, "second")
    return StepAxis(start=start, step=step, unit=times.unit, name=times.name)


def calendar_from(times: Times, start: float, step: float, period: str, slots: Iterable[float] = ()) -> Axis:
    first = datetime(1970, 1, 1) + timedelta(seconds=start)
    fields = {"start": first, "step": step, "period": period, "utc_offset": times.utc_offset}
    return CalendarAxis.model_validate(fields | {"name": times.name, "slots": tuple(slots)})


def _months(times: Times) -> tuple[Axis, Integers] | None:
    """Monthly, quarterly or yearly rows, each near the same part of its month."""
    steps = np.diff(times.values)
    if steps.min() < 25 * DAY:
        return None
    days = (times.values // DAY).astype(np.int64).astype("M8[D]")
    months = days.astype("M8[M]")
    from_start = (days - months).astype(np.int64)
    to_end = (months + np.timedelta64(1, "M") - days).astype(np.int64) - 1
    is_fixed = np.ptp(from_start) == 0 or not to_end.any()
    if not is_fixed and (np.ptp(steps) == 0 or min(np.ptp(from_start), np.ptp(to_end)) > 4):
        return None
    elapsed = (months - months[0]).astype(np.int64)
    step = int(np.gcd.reduce(elapsed))
    if np.diff(elapsed).min() < 1 or np.mean(np.diff(elapsed) == step) < 0.5:
        return None
    at_end = np.ptp(to_end) < np.ptp(from_start) or not to_end.any()
    start = times.values[0] - (0 if at_end else DAY * (from_start[0] - from_start.min()))
    return calendar_from(times, start, step, "month end" if at_end else "month"), elapsed // step


def _business_days(times: Times) -> tuple[Axis, Integers] | None:
    steps = np.diff(times.values)
    if steps.min() != DAY or np.any(steps % DAY) or times.values[-1] - times.values[0] < 11 * DAY:
        return None
    days = (times.values // DAY).astype(np.int64).astype("M8[D]")
    places = np.busday_count(days[0], days)
    if not np.is_busday(days).all() or np.mean(np.diff(places) == 1) < 0.5:
        return None
    return calendar_from(times, times.values[0], 1, "business day"), places


def _schedule(times: Times, seconds: Floats, gaps: float, reading: Reading) -> tuple[Axis, Integers] | None:
    """Times that recur each day, week or month, if those that never occur account for most of the `gaps`."""
    if not times.is_date or not gaps or np.ptp(seconds) < 2 * DAY:
        return None
    days, clock = np.divmod(np.round(seconds, 3), DAY)
    months = (dates := days.astype(np.int64).astype("M8[D]")).astype("M8[M]")
    into_month = (dates - months).astype(np.int64)
    is_last = (dates + np.timedelta64(1, "D")).astype("M8[M]") != months
    # 1970 began on a Thursday.
    weeks, weekdays = np.divmod(days + 3, 7)
    in_week, hours = DAY * weekdays + clock, np.unique(clock)
    by_day, by_end = (DAY * each + clock for each in (into_month, np.where(is_last, 30, into_month)))
    found = []
    for period, cycles, offsets, slots, cycle_days in (
        ("week slot", weeks, in_week, np.add.outer(DAY * np.arange(7), hours), 1),
        ("week slot", weeks, in_week, np.add.outer(DAY * np.unique(weekdays), hours), 4),
        ("week slot", weeks, in_week, in_week, 7),
        ("month slot", months, by_day, by_day, 30),
        ("month slot", months, by_end, by_end, 30),
    ):
        slots = np.unique(slots)
        places = cycles.astype(np.int64) * len(slots) + np.searchsorted(slots, offsets)
        absent = np.ptp(places) + 1 - len(places)
        if absent <= min(gaps / 4, len(places) / 10) and np.ptp(days) >= 2.8 * cycle_days:
            found.append((absent, period, slots, places - places[0]))
    if not found or len((best := min(found, key=lambda each: each[0]))[2]) > _MOST_SLOTS:
        return None
    _, period, slots, places = best
    reading.note(f"Only {len(slots):,} times in a {period.split()[0]} ever occur, so the others are no gaps.")
    return calendar_from(times, float(DAY * days[0] + clock[0]), 1, period, slots), places


def _may_be_rounded(times: Times) -> bool:
    """Whole numbers and whole days are exact, so a longer step among them is a gap."""
    if times.unit == "s":
        return bool(np.diff(times.values).min() <= 1) and (times.is_date or bool(np.any(times.values % 1)))
    return bool(np.any(times.values % 1))


def _places(elapsed: Floats, *, may_be_rounded: bool) -> Integers | None:
    steps, rows = np.diff(elapsed), np.arange(len(elapsed))
    step = float(np.quantile(steps, 0.5, method="lower"))
    step = float(steps[np.abs(steps / step - 1) < 0.5].mean())
    counts = np.rint(steps / step)
    centred = rows - rows.mean()
    wander = np.ptp(elapsed - centred * (centred @ elapsed) / (centred @ centred))
    # Rounding makes a longer interval at a steady rate, where a lost row would make one at random.
    if may_be_rounded and np.count_nonzero(counts != 1) >= 10 and wander <= 1.15 * steps.min():
        return rows
    for candidate in step, float(steps.min()):
        counts = np.rint(steps / candidate)
        off = np.abs(steps / candidate - counts) > (_JITTER if candidate == step else 0.01)
        # A logger that was restarted carries on out of phase.
        restarts = off & (counts > 1)
        is_even = counts.min() >= 1 and (off == restarts).all() and off.mean() <= 0.02
        if is_even and counts.sum() < 2**62 and np.mean(counts == 1) >= (0.5 if candidate == step else 0.2):
            return np.cumulative_sum(counts.astype(np.int64), include_initial=True)
    return rows if wander < 0.9 * elapsed[-1] / rows[-1] and len(rows) > 20 else None


def _simplest_step(elapsed: Floats, places: Integers, precision: float) -> float:
    """The step with the fewest digits that the times cannot tell from the measured one."""
    single = np.diff(places) == 1
    steps = np.diff(elapsed)[single]
    stretches = 1 + np.count_nonzero(~single)
    measured = float(elapsed[-1] / places[-1] if np.ptp(steps) > 4 * precision else steps.mean())
    doubt = max((np.ptp(steps) + 2 * precision) * stretches / len(steps), 1e-12 * measured)
    doubt = min(doubt, 0.01 * measured)
    candidates = [float(f"{measured:.{digits}g}") for digits in range(1, 14)]
    if (rate := round(1 / measured)) > 1:
        candidates.insert(2, 1 / rate)
    return next((step for step in candidates if abs(step - measured) <= doubt), measured)
