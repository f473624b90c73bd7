"""What one cell holds, and the number in it however it is spelled."""

import re
from collections.abc import Iterable
from enum import Enum, auto
from functools import lru_cache

from mklgui.data.reading.respelling import respelled
from mklgui.data.reading.words import MISSING_MARKS, MONTH_NUMBERS, UNIT


class Kind(Enum):
    EMPTY = auto()
    MISSING = auto()
    NUMBER = auto()
    QUANTITY = auto()
    """A number with a unit or a currency."""
    DOUBTFUL = auto()
    """A number with something else attached, such as "<0.5"."""
    DATE = auto()
    """A date, a time of day, or both."""
    TEXT = auto()


NUMERIC = (Kind.NUMBER, Kind.QUANTITY)
VALUES = (*NUMERIC, Kind.DATE)

_PLAIN_SIGNS = str.maketrans("−–‒－＋．，’\u00a0\u202f\u2009", "----+.,'   ")
_SPELLED = re.compile(
    r"(?P<sign>[-+]?) ?(?P<currency>[$€£¥₹]|USD|EUR|GBP|CHF)? ?(?P<inner>-?)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?[.,]?)(?:[eEdD](?P<power>[-+]?\d+))?(?P<after>-?) ?(?P<unit>\D.*)?"
)
_WRITTEN_WITH = {
    ".": re.compile(r"(?:[1-9]\d{0,2}(?:[,' ]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3}|\d*)(?:\.\d*)?"),
    ",": re.compile(r"(?:[1-9]\d{0,2}(?:[.' ]\d{3})+|\d*)(?:,\d+)?"),
}
FOOTNOTE_MARK = re.compile(r"(?<=\d)(?: ?[*#†‡]{1,3}| [bepr]| ?\([bepr]\)| +# .*| ?(?:±|\+/-) ?[\d.,]+)$")
"""What may follow a value: a mark that it is estimated or provisional, a comment, or its uncertainty."""
_DOUBTFUL = re.compile(r"[?<>≤≥~≈*=]{1,2} ?-?[\d.,]+|-?[\d.,]+ ?[?a-zA-Z]|[a-z]+\.? -?\d+[.,]\d+")

CLOCK = (
    r"\d{1,6}:\d\d(?::\d\d(?:[.,:]\d+)?|\.\d+)?(?: ?[ap]\.?m\.?)?(?: ?(?:z|[a-z]{3,4}))?(?: ?[-+]\d\d?:?\d*)?"
)
_MONTH = f"(?:{'|'.join(MONTH_NUMBERS)})"
_ORDINAL = r"\d\d?(?:st|nd|rd|th)?"
_DAYS = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:\d{4}|\d\d)",
    r"[12]\d{3}(?:[-/]|-?m)[01]?\d|[01]?\d[-/][12]\d{3}|\d{4}年\d\d?月(?:\d\d?日)?",
    r"\d{4}[- :]?q[1-4]|q[1-4][- /]?\d{4}|\d{4}-?w\d\d",
    rf"(?:{_ORDINAL}[-./ ]*)?{_MONTH}[-./, ]*(?:{_ORDINAL}[-/, ]+)?(?:\d{{4}}|\d\d)",
    rf"\d{{4}}[-/ ]{_MONTH}(?:[-/ ]\d\d?)?",
)
WEEKDAY = r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? "
_DATE = re.compile(
    rf"(?:{WEEKDAY})?(?:{'|'.join(_DAYS)})(?:(?:t|_|,? +){CLOCK})?|-?{CLOCK}|\d{{8}}t\d{{4,6}}z?", re.I
)


def read_number(cell: str, mark: str) -> tuple[float, str] | None:
    """The value and the unit of a cell. `mark` is the decimal mark to assume where either would do."""
    if "_" not in cell and (mark == "." or "." not in cell):
        try:
            return float(cell.replace(mark, ".")), ""
        except ValueError:
            pass
    cell = FOOTNOTE_MARK.sub("", cell.translate(_PLAIN_SIGNS).strip().strip("';"))
    bracketed = cell.startswith("(") and cell.endswith(")")
    found = _SPELLED.fullmatch(cell[1:-1] if bracketed else cell)
    if not found or (found["unit"] and not UNIT.fullmatch(found["unit"])):
        return None
    marks = [m for m in (mark, ",."[mark == ","]) if _WRITTEN_WITH[m].fullmatch(found["digits"])]
    if not marks:
        return None
    digits = re.sub(rf"[^\d{marks[0]}]", "", found["digits"]).replace(",", ".")
    value = float(f"{digits}e{found['power'] or 0}")
    negative = bracketed or "-" in (found["sign"], found["inner"], found["after"])
    return -value if negative else value, found["unit"] or found["currency"] or ""


def is_missing(cell: str) -> bool:
    return cell.casefold() in MISSING_MARKS or not cell.strip("-*#_") or cell[0] + cell[-1] == "#!"


@lru_cache(maxsize=20_000)
def kind_of(cell: str) -> Kind:
    if not cell:
        return Kind.EMPTY
    if len(cell) > 60:
        return Kind.TEXT
    if is_missing(cell):
        return Kind.MISSING
    if number := read_number(cell, "."):
        return Kind.QUANTITY if number[1] else Kind.NUMBER
    if _DATE.fullmatch(respelled(cell.translate(_PLAIN_SIGNS))):
        return Kind.DATE
    return Kind.DOUBTFUL if _DOUBTFUL.fullmatch(cell) else Kind.TEXT


def decimal_votes(cells: Iterable[str]) -> list[str]:
    """A mark for each cell that only one decimal mark can explain. "1,234" has no vote."""
    votes = []
    for cell in cells:
        if found := _SPELLED.search(cell.translate(_PLAIN_SIGNS).strip("()")):
            marks = [mark for mark, written in _WRITTEN_WITH.items() if written.fullmatch(found["digits"])]
            if found["power"]:
                marks = [mark for mark in marks if mark in found["digits"]]
            if len(marks) == 1:
                votes += marks
    return votes
