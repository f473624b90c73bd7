"""The record of one reading: what was asked, what was decided, and what the user should be told."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from mklgui.core.arrays import Integers
from mklgui.core.errors import Refusal
from mklgui.core.monitor import Monitor
from mklgui.data.dataset import Dataset
from mklgui.data.options import Ambiguous, ReadOptions

MOST_BYTES = 1_000_000_000
MOST_ROWS = 10_000_000
MOST_COLUMNS = 1000
MOST_CELLS = 100_000_000

Role = Literal["header", "data", "skipped"]


class Recordings(Exception):
    """All the sheets were asked for, so each of those named is to be read by itself."""


@dataclass(frozen=True)
class PreviewLine:
    number: int
    role: Role
    cells: Sequence[str]


@dataclass
class Reading:
    name: str
    options: ReadOptions
    monitor: Monitor
    inputs: Sequence[str] = ()
    """Columns that are known not to be the series."""
    growing: bool = False
    """Whether a logger may be partway through the last line."""
    outcome: Dataset | Refusal = field(default_factory=lambda: Refusal("Nothing has been read."))
    notes: list[str] = field(default_factory=list)
    found: dict[str, str] = field(default_factory=dict)
    """What each option that was left automatic came to."""
    offers: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """The values that this file allows for options such as the column and the sheet."""
    headings: Sequence[str] = ()
    preview: list[PreviewLine] = field(default_factory=list)
    place: str = "line"
    """What to call the place in the file that a row came from."""

    def part(self, name: str, **options: str) -> "Reading":
        """For one of several recordings."""
        return Reading(
            name, self.options.replace(**options), self.monitor, self.inputs, self.growing, place=self.place
        )

    def show(self, part: "Reading") -> None:
        self.headings, self.preview, self.offers = part.headings, part.preview, part.offers | self.offers
        self.found = part.found | {"sheet": ""}

    def result(self) -> Dataset:
        if isinstance(self.outcome, Refusal):
            raise self.outcome
        return self.outcome

    def note(self, sentence: str) -> None:
        self.notes.append(sentence[0].upper() + sentence[1:])

    def ask(self, cause: str, setting: str, choices: Iterable[str]) -> Ambiguous:
        return Ambiguous(cause[0].upper() + cause[1:], setting, choices)

    def skip(self, lines: Integers | Sequence[int], reason: str) -> None:
        """Say that lines were left out, and mark them in the preview."""
        if not len(lines):
            return
        self.note(f"Skipped {self.places(lines)}: {reason}.")
        self.mark_skipped(lines)

    def mark_skipped(self, lines: Integers | Sequence[int]) -> None:
        skipped = np.isin([line.number for line in self.preview], lines)
        self.preview = [
            PreviewLine(line.number, "skipped", line.cells) if is_skipped else line
            for line, is_skipped in zip(self.preview, skipped, strict=True)
        ]

    def places(self, lines: Integers | Sequence[int]) -> str:
        """Such as "line 4", "lines 1 to 72" or "lines 4, 9, 12 and 30 more"."""
        if len(lines) == 1:
            return f"{self.place} {lines[0]}"
        if len(lines) > 2 and lines[-1] - lines[0] == len(lines) - 1:
            return f"{self.place}s {lines[0]} to {lines[-1]}"
        return f"{self.place}s {listed([str(line) for line in lines[:5]], len(lines))}"

    def check_size(self, rows: int, columns: int = 1) -> None:
        limits = {"rows": (rows, MOST_ROWS), "columns": (columns, MOST_COLUMNS)}
        for what, (size, most) in (limits | {"cells": (rows * columns, MOST_CELLS)}).items():
            if size > most:
                raise Refusal(f"{self.name} has more than the limit of {most:,} {what}. Save a part of it.")


def listed(items: Sequence[str], total: int | None = None) -> str:
    """Up to five items as a phrase, with a count of the rest."""
    shown = list(items[:5])
    if rest := (total or len(items)) - len(shown):
        shown.append(f"{rest:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def quoted(text: str) -> str:
    """A cell, fit to stand in a message."""
    shown = "".join(filter(str.isprintable, text[:200]))
    return f'"{shown if len(shown) <= 60 else shown[:57] + "..."}"'
