"""Less usual spellings of a moment, rewritten as a day and then a clock with colons."""

import re
from collections.abc import Callable
from datetime import date, timedelta

_DAY = r"(\d{1,4}[-/.]\d\d?[-/.]\d{2,4})"
_CLOCK = r"(\d\d?:\d\d:\d\d(?:\.\d+)?)"


def _day_of_year(found: re.Match[str]) -> str:
    return f"{date(int(found[1]), 1, 1) + timedelta(int(found[2]) - 1)}{found[3] or ''}"


_SPELLINGS: dict[str, str | Callable[[re.Match[str]], str]] = {
    # Tue Jun  1 09:30:00 UTC 2021
    rf"[a-z]{{3}} ([a-z]{{3}} +\d\d?) {_CLOCK}( [a-z]{{3,4}})? (\d{{4}})": r"\1 \4 \2\3",
    # [09:30:00.000 01/06/2021]
    rf"\[?(\d\d?:[\d:.]+),? {_DAY}]?": r"\2 \1",
    # [2021-06-01 09:30:00]
    r"\[(\d[-\d/. t]*:[\d:.]+)]": r"\1",
    # 01.06.2021 09.30 and 2021-06-01_09-30-00
    rf"{_DAY}[ t_]([012]?\d)[-.h]([0-5]\d)(?:[-.]([0-5]\d))?": (
        lambda found: f"{found[1]} {found[2]}:{found[3]}:{found[4] or '00'}"
    ),
    # 2021-06-01 9 pm and 2021-06-01T21
    rf"{_DAY}(?:[t_]| (?=.*m$))([012]?\d)( ?[ap]m)?": r"\1 \2:00\3",
    # 2021-05-31/2021-06-06, a period that is known by its start
    r"(\d{4}-\d\d-\d\d)/\d{4}-\d\d-\d\d": r"\1",
    # 2021:06
    r"((?:1[89]|20)\d\d):(0[1-9]|1[0-2])": r"\1-\2",
    # 1. 6. 2021
    r"(\d\d?)\. (\d\d?)\. (\d{4}.*)": r"\1.\2.\3",
    # 2021-152
    rf"((?:19|20)\d\d)-([0-3]\d\d)([ t]{_CLOCK}z?)?": _day_of_year,
    # PT33H30M00S, as an .ods file holds a duration
    r"pt(\d{1,6})h(\d\d)m(\d\d(?:\.\d+)?)s": r"\1:\2:\3",
    # 2 days 09:30:00
    r"(\d{1,4}) days?,? (\d\d?)(:\d\d:\d\d(?:\.\d+)?)": (
        lambda found: f"{24 * int(found[1]) + int(found[2])}{found[3]}"
    ),
}
_RULES = [(re.compile(pattern, re.I), rewritten) for pattern, rewritten in _SPELLINGS.items()]


def respelled(cell: str) -> str:
    """Any other cell is returned as it is, less the single quotes that some programs put around it."""
    cell = cell.strip("'")
    for pattern, rewritten in _RULES:
        if found := pattern.fullmatch(cell):
            return found.expand(rewritten) if isinstance(rewritten, str) else rewritten(found)
    return cell
