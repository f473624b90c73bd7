"""Dates and times of day, however they are spelled, as seconds since 1970."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count, pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mklgui.core.arrays import Floats
from mklgui.core.errors import Refusal
from mklgui.data.reading.cells import WEEKDAY
from mklgui.data.reading.record import Reading, quoted
from mklgui.data.reading.respelling import respelled
from mklgui.data.reading.time.calendar import from_parts, full_years
from mklgui.data.reading.words import MONTH_NUMBERS

_CHUNK = 100_000
_PLAIN_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?Z?)?|\d{8}T\d+Z?")
_DAY_AND_HOUR = re.compile(r"(.*?)[ T_,]*(\d{1,6})")
_AFTER_THE_HOUR = re.compile(
    r"(?P<minute>\d\d)(?::(?P<second>\d\d))?(?:[.,:](?P<fraction>\d+))? ?(?:(?P<half>[ap])\.?m\.?)? ?"
    r"(?P<zone>z|[a-z]{3,4})? ?(?:(?P<sign>[-+])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?",
    re.I,
)
ZONE_HOURS = {"z": 0, "utc": 0, "gmt": 0, "wet": 0, "west": 1, "bst": 1, "cet": 1, "cest": 2}
ZONE_HOURS |= {"eet": 2, "eest": 3, "aest": 10, "aedt": 11, "nzst": 12, "nzdt": 13, "mez": 1, "mesz": 2}
ZONE_HOURS |= {"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}
_SHARED_ZONES = ("cst", "bst", "pst")
"""China, Bangladesh and the Philippines use these too, so they give an offset only beside their partners."""
_MONTH_NAMES = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_ANY_ORDER = ("%Y %m %d", "%Y %m", "%m %Y", "%d %b %Y", "%b %d %Y", "%Y %b %d", "%b %Y", "%Y %b")
_ANY_ORDER_SHORT = ("%d %b %y", "%b %d %y", "%b %y", "%G w %V %u")
_ORDERS = {"dmy": ("%d %m %Y", "%d %m %y"), "mdy": ("%m %d %Y", "%m %d %y"), "ymd": ("%y %m %d",)}
_ORDER_WORDS = {"dmy": "day, month, year", "mdy": "month, day, year", "ymd": "year, month, day"}
Moments = tuple[Floats, Floats]
"""What the clock showed, in seconds since 1970 or, with no date, since midnight; and its seconds ahead of
UTC. Either is NaN where it is not given."""


def read_moments(cells: NDArray[Any], reading: Reading) -> Moments:
    if cells.dtype.kind == "M":
        return seconds_of(cells), np.full(len(cells), np.nan)
    if any(respelled(cell) != cell for cell in (*cells[:: len(cells) // 50 + 1], cells[-1])):
        cells = np.array([respelled(c) for rows in _chunks(cells, reading) for c in cells[rows]], object)
    if (plain := _read_plain_iso(cells, reading)) is not None:
        return plain
    # Long series repeat each side of the first colon many times, so each distinct side is parsed once.
    heads: dict[str, int] = defaultdict(count().__next__)
    tails: dict[str, int] = defaultdict(count().__next__)
    head_of, tail_of = np.empty((2, len(cells)), np.int64)
    for rows in _chunks(cells, reading):
        chunk = cells[rows].tolist()
        starts = [cell[: cell.find(":") + 1] or cell for cell in chunk]
        head_of[rows] = list(map(heads.__getitem__, starts))
        tail_of[rows] = list(map(tails.__getitem__, map(str.removeprefix, chunk, starts)))
    days: dict[str, int] = {}
    day_of, hours, signs = np.empty(len(heads), np.int64), np.zeros(len(heads)), np.ones(len(heads))
    for index, head in enumerate(heads):
        reading.monitor.check()
        if head.endswith(":") and (found := _DAY_AND_HOUR.fullmatch(head[:-1])):
            head, hours[index], signs[index] = found[1].lstrip("-"), int(found[2]), 1 - 2 * (found[1] == "-")
        day_of[index] = days.setdefault(head, len(days))
    seconds, half, offsets, scale = np.array([_read_tail(tail, reading) for tail in tails]).T[:, tail_of]
    hours = np.where(np.isnan(half), hours[head_of], hours[head_of] % 12 + half)
    clock = (hours * 3600 + seconds) * scale * signs[head_of]
    if not np.ptp(offsets) and cells[0].lower().endswith(_SHARED_ZONES):
        offsets = offsets + np.nan
    if np.count_nonzero(day_of[head_of] == days.get("", -1)) > len(cells) / 2:
        return np.where((day_of[head_of] == days[""]) & (cells != ""), clock, np.nan), offsets
    return _read_days(list(days), reading)[day_of[head_of]] + clock, offsets


def _chunks(cells: NDArray[Any], reading: Reading) -> Iterator[slice]:
    for start in range(0, len(cells), _CHUNK):
        reading.monitor.report("Reading the dates", start / len(cells))
        yield slice(start, start + _CHUNK)


def _read_plain_iso(cells: NDArray[Any], reading: Reading) -> Moments | None:
    if not _PLAIN_ISO.fullmatch(cells[0]):
        return None
    wall, zones = np.empty(len(cells)), set()
    for rows in _chunks(cells, reading):
        try:
            stamps = pd.to_datetime(cells[rows], format="ISO8601", cache=False)
        except ValueError:
            return None
        zones.add(str(stamps.tz))
        wall[rows] = seconds_of(stamps.tz_localize(None))
    if zones not in ({"None"}, {"UTC"}):
        return None
    return wall, np.full(len(cells), 0.0 if "UTC" in zones else np.nan)


def seconds_of(stamps: pd.DatetimeIndex | NDArray[Any]) -> Floats:
    moments = np.asarray(stamps).astype("M8[us]")
    # pandas reads a date that has lost its year, such as -01-06, as one before the common era.
    is_real = moments >= np.datetime64("0001-01-01")
    return np.where(is_real, (moments - np.datetime64(0, "us")) / np.timedelta64(1, "s"), np.nan)


def _read_tail(tail: str, reading: Reading) -> tuple[float, float, float, float]:
    """Seconds past the hour; 0 for a.m. and 12 for p.m.; the zone's offset; and a factor for the clock."""
    reading.monitor.check()
    found = _AFTER_THE_HOUR.fullmatch(tail)
    if not found:
        return np.nan if tail else 0.0, np.nan, np.nan, 1.0
    offset = 3600.0 * ZONE_HOURS.get((found["zone"] or "").lower(), np.nan)
    if found["sign"]:
        offset = float(f"{found['sign']}60") * (60 * int(found["hours"]) + int(found["minutes"] or 0))
    half = {"a": 0.0, "p": 12.0}.get((found["half"] or "").lower(), np.nan)
    fraction = float(f"0.{found['fraction'] or 0}")
    if found["fraction"] and not found["second"]:
        # A stopwatch's 12:34.5 is minutes and seconds.
        return 60 * (int(found["minute"]) + fraction), half, offset, 1 / 60
    return 60 * int(found["minute"]) + int(found["second"] or 0) + fraction, half, offset, 1.0


def _read_days(spellings: Sequence[str], reading: Reading) -> Floats:
    """Midnight on each of the distinct days, which are in the order of the file."""
    texts = np.array([_simplified(spelling) for spelling in spellings], object)
    if _lack_years(texts):
        return np.full(len(texts), np.nan)
    certain = _try_formats(texts, (*_ANY_ORDER, *_ANY_ORDER_SHORT))
    open_rows = np.flatnonzero(np.isnan(certain))
    wanted = reading.options.date_order
    readings = {}
    for order, formats in _ORDERS.items():
        reading.monitor.check()
        readings[order] = certain.copy()
        readings[order][open_rows] = _try_formats(texts[open_rows], formats)
    parsed = {order: np.count_nonzero(~np.isnan(days)) for order, days in readings.items()}
    best = [order for order in readings if parsed[order] == max(parsed.values())]
    if wanted != "auto" and wanted not in best:
        example = spellings[int(np.argmax(np.isnan(readings[wanted]) & ~np.isnan(readings[best[0]])))]
        raise Refusal(f"The date {quoted(example)} is not {_ORDER_WORDS[wanted]}.", "date_order")
    if max(parsed.values()) == len(spellings) - len(open_rows):
        return certain
    example = spellings[open_rows[len(open_rows) // 2]]
    order = wanted if wanted != "auto" else _choose_order({o: readings[o] for o in best}, example, reading)
    reading.found["date_order"] = order
    return readings[order]


def _lack_years(texts: NDArray[Any]) -> bool:
    """Whether "Mar 01" is a day and not a month of 2001, as it is if the month seldom changes."""
    if not all(re.fullmatch(r"[a-z]{3} [0-3]\d", text) for text in texts):
        return False
    changes = sum(earlier[:3] != later[:3] for earlier, later in pairwise(texts))
    return 0 < changes < len(texts) / 2


def _choose_order(readings: dict[str, Floats], example: str, reading: Reading) -> str:
    first = next(iter(readings))
    if all(np.array_equal(days, readings[first], equal_nan=True) for days in readings.values()):
        return first
    spreads = {order: _unevenness(days) for order, days in readings.items()}
    even = [order for order, spread in spreads.items() if spread <= 5]
    if len(even) != 1:
        cause = f"The order of day and month in dates such as {quoted(example)} is not certain."
        raise reading.ask(cause, "date_order", readings)
    reading.note(f"Dates were read as {_ORDER_WORDS[even[0]]}, the only order that spaces them evenly.")
    return even[0]


def _unevenness(days: Floats) -> float:
    """The longest step as a multiple of the usual one; infinite if the days are out of order."""
    steps = np.diff(days[~np.isnan(days)])
    if not len(steps) or not (usual := np.median(steps)) or (steps / usual).min() < 0:
        return np.inf
    return float((steps / usual).max())


def _simplified(spelling: str) -> str:
    """Numbers and English month names, separated by spaces."""
    text = re.sub(f"^{WEEKDAY}", "", spelling.casefold())
    if quarter := re.search(r"q([1-4])", text):
        year = re.sub(r"\D", "", text.replace(quarter[0], ""))
        return f"{year} {3 * int(quarter[1]) - 2}"
    words = [w for w in re.findall(r"\d+|[^\W\d_年月日]+", text) if w not in ("st", "nd", "rd", "th", "m")]
    if "w" in words:
        return " ".join([*words, "1"])
    return " ".join(_MONTH_NAMES[MONTH_NUMBERS[w] - 1] if w in MONTH_NUMBERS else w for w in words)


def _try_formats(texts: NDArray[Any], formats: Sequence[str]) -> Floats:
    days = np.full(len(texts), np.nan)
    for form in formats:
        if not len(rows := np.flatnonzero(np.isnan(days))):
            break
        stamps = pd.to_datetime(texts[rows], format=form, errors="coerce")
        year, month, day = (np.asarray(part, np.float64) for part in (stamps.year, stamps.month, stamps.day))
        days[rows] = from_parts(full_years(year % 100) if "%y" in form else year, month, day)
    return days
