"""Which rows train and which are held out, in each fold of a validation."""

from typing import Literal, NamedTuple

import numpy as np

from mklgui.core.arrays import Integers
from mklgui.core.errors import Refusal
from mklgui.core.spec import Spec, setting

FEWEST_TRAINING_ROWS = 2


class Split(NamedTuple):
    training: Integers
    held_out: Integers


class Validation(Spec):
    scheme: Literal["k-fold", "blocked", "rolling"] = setting(
        "k-fold",
        "Scheme",
        "K-fold shuffles the rows of a table. For a series, blocked holds out each stretch in turn, "
        "and rolling learns only from what came before it.",
        labels=("K-fold", "Blocked", "Rolling"),
    )
    folds: int = setting(
        5, "Folds", "How many parts are held out in turn. Raise it for a small table.", ge=2, le=1000
    )
    repeats: int = setting(
        3, "Repeats", "How many shuffles k-fold averages over. Raise it for surer scores.", ge=1, le=100
    )

    def for_gap(self, gap: int) -> "Validation":
        """Rows with a gap are a series, where shuffling would train on a held-out row's neighbours."""
        return self.replace(scheme="blocked") if gap and self.scheme == "k-fold" else self

    def passes(self, rows: int, seed: int = 0, gap: int = 0) -> list[list[Split]]:
        """The folds of each repeat. A table with fewer rows than folds holds out one row at a time."""
        scheme, everything = self.for_gap(gap).scheme, np.arange(rows)
        if rows <= FEWEST_TRAINING_ROWS:
            raise Refusal(f"Validation needs more than {FEWEST_TRAINING_ROWS} rows, and there are {rows}.")
        if scheme == "k-fold":
            random = np.random.default_rng(seed)
            repeats = self.repeats if self.folds < rows else 1
            passes = [
                [Split(np.delete(everything, part), np.sort(part)) for part in _parts(order, self.folds)]
                for order in (random.permutation(rows) for _ in range(repeats))
            ]
        elif scheme == "blocked":
            passes = [
                [
                    Split(everything[(everything < part[0] - gap) | (everything > part[-1] + gap)], part)
                    for part in _parts(everything, self.folds)
                ]
            ]
        else:
            parts = _parts(everything, self.folds + 1)[1:]
            passes = [[Split(everything[everything < part[0] - gap], part) for part in parts]]
        if min(len(split.training) for split in passes[0]) < FEWEST_TRAINING_ROWS:
            remedy = "fewer" if scheme == "rolling" else "more"
            raise Refusal(
                f"With {rows} rows, a fold has too few left to learn from. Use more rows or {remedy} folds.",
                "folds",
            )
        return passes


def _parts(rows: Integers, count: int) -> list[Integers]:
    return np.array_split(rows, min(count, len(rows)))
