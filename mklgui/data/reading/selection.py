"""Which column is the series. Unlikely ones are ruled out, and the user chooses among the rest."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from mklgui.core.errors import Refusal
from mklgui.data.reading.cells import Kind
from mklgui.data.reading.record import Reading, listed, quoted
from mklgui.data.reading.table import Field, Table, rises_steadily, whole_numbers
from mklgui.data.reading.words import AUXILIARY_WORDS, COUNTER_WORDS, TARGET_WORDS, names_time, words_of

_ROWS_JUDGED = 20_000


def choose_series(fields: Sequence[Field], reading: Reading) -> Field:
    """`fields` leaves out the time."""
    numeric = [each for each in fields if each.numeric and each.filled().any()]
    if not numeric:
        raise Refusal(f"{reading.name} has no column of numbers besides the time.", "time")
    fullest = max(each.filled().sum() for each in numeric)
    unlikely: tuple[Callable[[Field], bool], ...] = (
        lambda each: not np.ptp(each.present()),
        lambda f: rises_steadily(f.cells, 0.1) or (names_time(f.name) and all(np.diff(f.present()) >= 0)),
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
    if reading.options.layout != "table":
        _check_not_a_counter(likely[-1], fields, reading)
    if others := [quoted(each.name) for each in numeric if each is not likely[-1]]:
        reading.note(f"Chose the column {quoted(likely[-1].name)}. The file also has {listed(others)}.")
    return likely[-1]


def _check_not_a_counter(column: Field, fields: Sequence[Field], reading: Reading) -> None:
    """Where the values could not be read as numbers, the time or an index must not take their place."""
    is_doubtful = names_time(column.name) or COUNTER_WORDS & {*words_of(column.name)} or len(fields) > 1
    if is_doubtful and len(column.cells) > 5 and rises_steadily(column.cells, 1e-6):
        texts = [each for each in fields if each.kind is Kind.TEXT and each.filled().any()][-1:]
        hint = "".join(f" {quoted(f.name)} holds text, such as {quoted(f.present()[0])}." for f in texts)
        cause = f"{quoted(column.name)} only counts, so it looks like the time.{hint}"
        raise reading.ask(cause, "column", reading.offers["column"])


def check_first_value(column: Field, table: Table, reading: Reading) -> None:
    """With no headings, a first value far from all the rest may belong to a header of numeric codes."""
    first, rest, options = column.cells[0], column.present()[1:], reading.options
    is_settled = column.named or reading.arrays or options.first_line or options.header_line == 0
    if not is_settled and len(rest) > 20 and np.abs(rest - first).min() > 5 * np.ptp(rest) > 0:
        cause = f"The first value, {first:g}, is far from all the rest, so it may be part of a header."
        raise reading.ask(cause, "first_line", table.lines[1::-1])


def _responses(fields: Sequence[Field]) -> list[Field]:
    """The columns named as the quantity of interest, such as "target", or y beside x1 and x2."""
    names = {each.name.casefold(): each for each in fields}
    inputs = [name for name in names if name != "y"]
    numbered = all(re.fullmatch(r"x_?\d+", name) for name in inputs)
    if "y" in names and (numbered or (inputs == ["x"] and names["x"].is_monotonic())):
        return [names["y"]]
    return [each for each in fields if "".join(words_of(each.name)) in TARGET_WORDS]


def _holds_codes(column: Field) -> bool:
    values = column.present()[:_ROWS_JUDGED]
    return whole_numbers(values) and len(np.unique(values)) <= min(6, len(values) / 5)
