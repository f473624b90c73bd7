"""From the parts of a date to seconds since 1970."""

from collections.abc import Mapping
from datetime import date

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.data.time_axis import DAY

RANGES = {"year": (0, 9999), "quarter": (1, 4), "month": (1, 12), "day of year": (1, 366), "week": (1, 53)}
RANGES |= {"day": (1, 31), "hour": (0, 24), "minute": (0, 59), "second": (0, 60)}
CLOCK_PARTS = {"hour": 3600, "minute": 60, "second": 1}
_YEARS_AHEAD = 5


def seconds_from(parts: Mapping[str, Floats]) -> Floats:
    """By the names in RANGES. With no year, seconds since midnight."""
    clock = sum(size * parts[part] for part, size in CLOCK_PARTS.items() if part in parts)
    if "year" not in parts:
        return np.asarray(clock)
    year = parts["year"]
    year = np.where(year < 100, full_years(np.where(year < 100, year, np.nan)), year)
    if "month" in parts or "day of year" in parts:
        day = parts.get("day", 1.0) if "month" in parts else parts["day of year"]
        return from_parts(year, parts.get("month", 1.0), day) + clock
    if "quarter" in parts:
        return from_parts(year, 3 * parts["quarter"] - 2)
    # The first ISO week is the one that holds 4 January, and 1970 began on a Thursday.
    fourth = from_parts(year, 1.0, 4.0) / DAY
    return (fourth - (fourth + 3) % 7 + 7 * (parts["week"] - 1)) * DAY


def full_years(short: Floats) -> Floats:
    """Two-digit years as one unbroken run. Measurements are seldom from the future, so '49 is 1949."""
    latest = date.today().year + _YEARS_AHEAD
    years = latest - (latest - short) % 100
    used = np.unique(years[~np.isnan(years)])
    if len(used) > 1 and np.diff(used).max() > 5 * (100 - np.ptp(used)):
        # The run was cut in two at `latest`, a century ago.
        return np.where(years > used[np.diff(used).argmax()], years - 100, years)
    return years


def from_parts(year: Floats, month: Floats | float = 1.0, day: Floats | float = 1.0) -> Floats:
    """Midnight on each day. NaN where a part is missing."""
    months = (year - 1970) * 12 + month - 1
    firsts = np.nan_to_num(months).astype(np.int64).astype("M8[M]").astype("M8[s]").astype(np.int64)
    return np.where(np.isnan(months), np.nan, firsts + (day - 1) * DAY)
