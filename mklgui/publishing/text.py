"""Users' text, made to stay text in each kind of output."""

import re
from collections.abc import Iterable
from itertools import count

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]+")


def one_line(text: str) -> str:
    """Without line breaks, or the control characters that XML forbids."""
    return _UNPRINTABLE.sub(" ", text)


def distinct(names: Iterable[str]) -> list[str]:
    """The names, with a number after any that repeats an earlier one."""
    found: list[str] = []
    for name in names:
        candidates = (name if number == 1 else f"{name} ({number})" for number in count(1))
        found.append(next(candidate for candidate in candidates if candidate not in found))
    return found
