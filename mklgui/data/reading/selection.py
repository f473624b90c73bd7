"""Which column is the series. Unlikely ones are ruled out, and the user chooses among the rest."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from mklgui.core.errors import Refusal
from mklgui.data.reading.cells import Kind
from mklgui.data.reading.record import Reading, listed, quoted
from mklgui.data.reading.table import Field, rises_steadily, whole_numbers
from mklgui.data.reading.words import AUXILIARY_WORDS, TARGET_WORDS, names_time, words_of

_ROWS_JUDGED = 20_000


def choose_series(fields: Sequence[Field], reading: Reading) -> Field:
    """`fields` leaves out the time."""
    numeric = [each for each in fields if each.numeric and each.filled().any()]
    if not numeric:
        raise Refusal(f"{reading.name} has no column of numbers besides the time.", "time")
    if len(numeric) == 1 and reading.options.layout != "table":
        _check_not_only_time(numeric[0], fields)
    fullest = max(each.filled().sum() for each in numeric)
    unlikely: tuple[Callable[[Field], bool], ...] = (
        _is_constant,
        lambda each: rises_steadily(each.cells, 0.1) or (names_time(each.name) and _never_falls(each)),
        lambda each: bool(AUXILIARY_WORDS.intersection(words_of(each.name))),
        lambda each: each.filled().sum() < 0.1 * fullest,
        _holds_codes,
    )
    likely = numeric
    for is_unlikely in unlikely:
        if len(likely) > 1:
            likely = [each for each in likely if not is_unlikely(each)] or likely
    likely = _responses(likely) or likely
    if len(likely) > 1 and reading.options.layout != "table":
        cause = f"{len(likely)} columns could be the series."
        raise reading.ask(cause, "column", [each.name if each.named else str(each.number) for each in likely])
    if others := [quoted(each.name) for each in numeric if each is not likely[-1]]:
        reading.note(f"Chose the column {quoted(likely[-1].name)}. The file also has {listed(others)}.")
    return likely[-1]


def _check_not_only_time(column: Field, fields: Sequence[Field]) -> None:
    """Where the values could not be read as numbers, the time must not take their place."""
    texts = [each for each in fields if each.kind is Kind.TEXT and each.filled().any()]
    if texts and names_time(column.name) and rises_steadily(column.cells):
        raise Refusal(
            f"Only {quoted(column.name)} holds numbers, and it looks like the time. "
            f"{quoted(texts[-1].name)} holds text, such as {quoted(str(texts[-1].present()[0]))}.",
            "column",
        )


def _responses(fields: Sequence[Field]) -> list[Field]:
    """The columns named as the quantity of interest, such as "target", or y beside x1 and x2."""
    names = {each.name.casefold(): each for each in fields}
    inputs = [name for name in names if name != "y"]
    numbered = all(re.fullmatch(r"x_?\d+", name) for name in inputs)
    if "y" in names and (numbered or (inputs == ["x"] and names["x"].is_monotonic())):
        return [names["y"]]
    return [each for each in fields if "".join(words_of(each.name)) in TARGET_WORDS]


def _is_constant(column: Field) -> bool:
    values = column.present()
    return bool(values.min() == values.max())


def _never_falls(column: Field) -> bool:
    return bool((np.diff(column.present()) >= 0).all())


def _holds_codes(column: Field) -> bool:
    values = column.present()[:_ROWS_JUDGED]
    return whole_numbers(values) and len(np.unique(values)) <= min(6, len(values) / 5)
