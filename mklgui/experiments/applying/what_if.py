"""Other futures for the known inputs, as people type them: "drive * 2 from 20 and load = 5"."""

import re
from collections.abc import Sequence

import numpy as np

from mklgui.core.arrays import LARGEST_TO_SQUARE, Floats
from mklgui.core.errors import Refusal
from mklgui.core.typed import parse_number, split_values
from mklgui.data.reading.words import BRACKETED

_EDIT = re.compile(r"\s*([-−=+*×/])\s*(.+?)(?:\s+from\s+(?:step\s+)?(\d+))?\s*(?:\sand\s+|$)", re.S)
_OPERATIONS = {"+": np.add, "-": np.subtract, "−": np.subtract, "*": np.multiply, "×": np.multiply}
_FORMS = "Write an input, one of = + - * /, and a number or a list, as in {0} * 2 or {0} = 0, 1, 1 from 20."


def edited(future: Floats, names: Sequence[str], text: str) -> Floats:
    """A list gives a number for each step, and its last one holds from there on."""
    if not names:
        raise Refusal("The model has no known inputs, so there is no other future to try.", "what_if")
    spellings = {short_name(name, names).casefold(): i for i, name in enumerate(names)}
    spellings |= {name.casefold(): i for i, name in enumerate(names)} | ({} if names[1:] else {"": 0})
    future, rest = future.copy(), text.strip()
    while rest:
        name = max(
            (each for each in spellings if rest[: len(each)].casefold() == each), key=len, default=None
        )
        if name is None or not (edit := _EDIT.match(rest, len(name))):
            known = f" The inputs are {', '.join(names)}." * (len(names) > 1)
            forms = _FORMS.format(short_name(names[0], names))
            raise Refusal(f"{rest!r} is no change to an input. {forms}{known}", "what_if")
        values = future[max(int(edit[3] or 1) - 1, 0) :, spellings[name]]
        numbers = _numbers(edit[2])
        numbers = numbers[np.minimum(np.arange(len(values)), len(numbers) - 1)]
        with np.errstate(all="ignore"):
            values[:] = numbers if edit[1] == "=" else _OPERATIONS.get(edit[1], np.divide)(values, numbers)
        rest = rest[edit.end() :]
    if not (np.abs(future) < LARGEST_TO_SQUARE).all():
        raise Refusal(f"{text!r} gives an input no finite value.", "what_if")
    return future


def short_name(name: str, names: Sequence[str]) -> str:
    """Without its unit, if that still tells it from the others."""
    short = [BRACKETED.sub("", each).strip() for each in (name, *names)]
    return short[0] if short[0] and short.count(short[0]) == 2 else name


def _numbers(text: str) -> Floats:
    numbers = [parse_number(each) for each in split_values(text, "what_if", single=True)]
    if not numbers or any(isinstance(each, str) for each in numbers):
        raise Refusal(f"{text!r} is not a number or a list of numbers.", "what_if")
    return np.array(numbers, np.float64)
