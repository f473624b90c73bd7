"""The record of one reading: what was asked, what was decided, and what the user should be told."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from mklgui.core.arrays import Integers
from mklgui.core.errors import Refusal
from mklgui.core.monitor import Monitor
from mklgui.data.dataset import Dataset
from mklgui.data.options import Ambiguous, ReadOptions

MOST_BYTES = 1_000_000_000
MOST_ROWS = 10_000_000
MOST_COLUMNS = 1000
MOST_CELLS = 100_000_000


class Recordings(Exception):
    """All the sheets or packed files were asked for. Carries the option, and then each of its values."""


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
    lines: Sequence[str] = ()
    arrays: Sequence[Any] = ()
    """The file's text or its columns, for a preview."""
    skipped: list[Integers | Sequence[int]] = field(default_factory=list)
    place: str = "line"
    """What to call the place in the file that a row came from."""

    def part(self, name: str, **options: str) -> "Reading":
        """For one of several recordings."""
        chosen = self.options.replace(**options)
        return Reading(name, chosen, self.monitor, self.inputs, self.growing, place=self.place)

    def result(self) -> Dataset:
        if isinstance(self.outcome, Refusal):
            raise self.outcome
        return self.outcome

    def note(self, sentence: str) -> None:
        self.notes.append(sentence[0].upper() + sentence[1:])

    def ask(self, cause: str, setting: str, choices: Iterable[object]) -> Ambiguous:
        return Ambiguous(cause[0].upper() + cause[1:], setting, map(str, choices))

    def no_numbers(self) -> Refusal:
        return Refusal(f"{self.name} holds no rows of numbers.")

    def skip(self, lines: Integers | Sequence[int], reason: str) -> None:
        if len(lines):
            self.note(f"Skipped {self.places(lines)}: {reason}.")
            self.skipped.append(lines)

    def places(self, lines: Integers | Sequence[int]) -> str:
        """Such as "line 4", "lines 1 to 72" or "lines 4, 9, 12 and 30 more"."""
        if len(lines) == 1:
            return f"{self.place} {lines[0]}"
        if len(lines) > 2 and lines[-1] - lines[0] == len(lines) - 1:
            return f"{self.place}s {lines[0]} to {lines[-1]}"
        return f"{self.place}s {listed([str(line) for line in lines[:5]], len(lines))}"

    def check_bytes(self, size: int, verb: str) -> None:
        if size > MOST_BYTES:
            raise Refusal(f"{self.name} {verb} than the limit of {MOST_BYTES / 1e9:g} GB. Save a part of it.")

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
