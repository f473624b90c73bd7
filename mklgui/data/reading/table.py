"""A file's columns as they stand, before any of them is taken for time or for a series."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mklgui.core.arrays import Floats, Integers
from mklgui.core.errors import Refusal
from mklgui.data.reading.cells import Kind
from mklgui.data.reading.record import listed, quoted
from mklgui.data.reading.words import BRACKETED, words_of

Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Field:
    number: int
    """The column's place in the file, from 1."""
    name: str
    kind: Kind
    cells: NDArray[Any]
    """Floats for a NUMBER field, and strings for the others, unless the file stores dates as such."""
    units: tuple[str, ...] = ("",)
    """More than one where the cells carry units that differ."""
    unreadable: dict[int, str] = field(default_factory=dict)
    """The cells of a NUMBER field that hold something else, by line."""

    @property
    def named(self) -> bool:
        return self.name != f"column {self.number}"

    @property
    def unit(self) -> str:
        return self.units[0]

    @property
    def numeric(self) -> bool:
        return self.kind is Kind.NUMBER

    def filled(self) -> Mask:
        return np.asarray(~np.isnan(self.cells) if self.cells.dtype.kind in "fM" else self.cells != "")

    def present(self) -> Floats:
        return self.cells[self.filled()]

    def is_monotonic(self) -> bool:
        """Whether every value is above the one before it, or every value below."""
        steps = np.diff(self.present())
        return bool((steps > 0).all() or (steps < 0).all())

    def levels(self) -> tuple[Integers, list[str]]:
        """Each row's position among the distinct values, in order of appearance; and those values."""
        import pandas as pd

        codes, values = pd.factorize(self.cells, use_na_sentinel=False)
        return codes, [f"{value:.15g}" if self.numeric else str(value) for value in values]


@dataclass(frozen=True)
class Table:
    fields: Sequence[Field]
    lines: Integers
    """Where each row stood in the file, from 1."""
    remarks: Sequence[Sequence[str]] = ()
    """The cells of the lines around the data, which may give the time step or the missing-value mark."""
    blank_lines: Integers = field(default_factory=lambda: np.empty(0, np.int64))
    """Those among the rows. Whether they are gaps is settled once the time is known."""
    breaks: Sequence[int] = ()
    """Lines of other text among the rows, which may begin another table."""
    blanks_look_like_rows: bool = False
    """An empty row of several columns keeps its separators, which a line left for spacing lacks."""

    def __len__(self) -> int:
        return len(self.lines)

    def take(self, rows: Integers | Mask | slice) -> "Table":
        fields = [replace(each, cells=each.cells[rows]) for each in self.fields]
        return replace(self, fields=fields, lines=self.lines[rows])

    def lines_among(self, lines: Sequence[int]) -> Integers:
        """Those of `lines` that still have a row."""
        return self.lines[np.isin(self.lines, np.array(lines, np.int64))]

    def field(self, number: int) -> Field:
        return next(each for each in self.fields if each.number == number)

    def without(self, numbers: Sequence[int]) -> "Table":
        return replace(self, fields=[each for each in self.fields if each.number not in numbers])

    def find(self, wanted: str, setting: str) -> Field:
        """A field by its name, by its number, or by its name in another case or without its unit."""
        words = words_of(wanted)
        for matches in (
            [each for each in self.fields if each.name == wanted],
            [each for each in self.fields if str(each.number) == wanted.strip()],
            [each for each in self.fields if words and words_of(each.name) == words],
            [each for each in self.fields if words and words_of(BRACKETED.sub("", each.name)) == words],
        ):
            if len(matches) == 1:
                return matches[0]
        known = listed([f"{quoted(each.name)} ({each.number})" for each in self.fields])
        raise Refusal(f"There is no column {quoted(wanted)} with values in it. There are {known}.", setting)


def distinct_names(headings: Sequence[str], width: int) -> list[str]:
    """A name for each column, made from its number where it has none or shares one."""
    names = [" ".join("".join(c if c.isprintable() else " " for c in each).split()) for each in headings]
    names += [""] * (width - len(names))
    counts = Counter(names)
    return [
        f"column {number}" if not name else name if counts[name] == 1 else f"{name} (column {number})"
        for number, name in enumerate(names, 1)
    ]


def whole_numbers(values: Floats, low: float = -np.inf, high: float = np.inf) -> bool:
    return len(values) > 0 and low <= values.min() and values.max() <= high and not (values % 1).any()


def rises_steadily(values: Floats, tolerance: float = 0.02) -> bool:
    """Whether nearly all the steps are the same, upwards or downwards, with none of zero."""
    steps = np.diff(values[~np.isnan(values)][:20_000])
    if len(steps) < 2 or not (usual := np.median(steps)):
        return False
    return bool(np.mean(np.abs(steps - usual) <= tolerance * abs(usual)) >= 0.8)
