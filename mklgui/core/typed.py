"""Numbers as people type them, where a comma may part two values, mark decimals or group thousands."""

import re

from mklgui.core.errors import Refusal

_CLEAR_BREAK = re.compile(r";|,\s|\s,|(?<=\d)\s+(?=[-−+]?\.?\d)")
"""Anything that parts two values, except a comma with no space beside it."""
_POINT = re.compile(r"(?<!\.)\.(?!\.)")
_THOUSANDS = re.compile(r"(?<![\d.,])[1-9]\d{0,2},\d{3}(?!\d)")
_LEADING_ZERO = re.compile(r"0\d")
"""No value starts so, but the decimals of 0,05 and the end of 1 000 do."""
_RANGE_OF_DECIMALS = re.compile(r"[-−]?\d+,\d+\.\.[-−]?\d+,\d+(:\d+)?")


def parse_number(text: str) -> float | str:
    """Takes 1e-3, 0,5 and 8/3. Other text is returned as it is, for the specification to refuse."""
    plain = text if _THOUSANDS.search(text) else text.replace(",", ".")
    above, slash, below = plain.replace("−", "-").partition("/")
    try:
        return float(above) / float(below) if slash else int(above) if above.isdecimal() else float(above)
    except (ValueError, ZeroDivisionError):
        return text


def split_values(
    text: str, setting: str | None = None, *, whole: bool = False, single: bool = False
) -> list[str]:
    """Each value or range of a list, with decimal points. Text that could mean two things is refused.

    `whole` says that the values have no decimals, and `single` that one value alone would make sense.
    """
    items = [item for part in _CLEAR_BREAK.split(text) if (item := part.strip().strip(","))]
    pieces = [piece for item in items for piece in item.split(",") if piece]
    lone_decimal = single and re.fullmatch(r"\s*\d+,\d+\s*", text)
    if not (lone_decimal or any(map(_LEADING_ZERO.match, pieces))) and _commas_separate(
        text, items, pieces, whole
    ):
        return pieces
    if not whole and _commas_mark_decimals(text, items):
        return [item.replace(",", ".") for item in items]
    raise Refusal(
        f"{text.strip()!r} could be read in more than one way. Use points for decimals, nothing between "
        "thousands, and commas with a space between values, as in 0.5, 1, 1000.",
        setting,
    )


def _commas_separate(text: str, items: list[str], pieces: list[str], whole: bool) -> bool:
    if not re.search(r"\d,\d", text):
        return True
    if len(items) > 1:
        return not _THOUSANDS.search(text) and (whole or bool(_POINT.search(text)))
    if whole or _POINT.search(text):
        return True
    # As in 1,10,100, but not 0,5 or 1,5,2,5 or 1,5..3.
    return "0" not in pieces[:-1] and len(set(pieces)) == len(pieces) and ".." not in text


def _commas_mark_decimals(text: str, items: list[str]) -> bool:
    if _POINT.search(text) or _THOUSANDS.search(text) or any(map(_LEADING_ZERO.match, items)):
        return False
    if len(items) == 1:
        return bool(_RANGE_OF_DECIMALS.fullmatch(items[0]) or re.fullmatch(r"0,0\d+", items[0]))
    # 1,10, 100 is more likely a list with a space left out than 1.1 and 100.
    unlikely = ";" not in text and re.search(r"[1-9],\d+0(?!\d)", text)
    return not unlikely and all(end.count(",") <= 1 for item in items for end in item.split(".."))
