"""Which rows are held out inside the training values, and where the free runs that score them start."""

from collections.abc import Iterator
from typing import Self

import numpy as np

from mklgui.core.arrays import Integers, StoredIntegers
from mklgui.core.errors import Refusal
from mklgui.core.spec import Spec
from mklgui.forecasting.framing import Framing
from mklgui.forecasting.record import Record
from mklgui.forecasting.rule import USUAL_HISTORY
from mklgui.kernels.inspection import spread_rows

FEWEST_RUNS = 5
_BLOCKS = 16
_RUNS_IN_BLOCK = 2
_LONGEST_BLOCK = 80
_MOST_REGRESSORS = 64
_FEWEST_RECORDINGS = 5
"""With this many recordings, whole ones are held out."""
_SPARED = 0.125
"""A fit without this share of the rows is as good as the whole one, to well within the scores' chance."""


class Folds(Spec):
    """Blocks may overlap, since each is left out of a fit of its own."""

    starts: StoredIntegers
    stops: StoredIntegers
    origins: StoredIntegers
    """The same number for each block, block by block."""
    steps: int
    """How long a run stays inside its block."""

    @classmethod
    def blocked(
        cls, record: Record, framing: Framing, parts: int = _BLOCKS, longest: int = _LONGEST_BLOCK
    ) -> Self:
        """Blocks all through the rows that this framing learns from. A run spans one of so many parts."""
        framed = framing.frame(record, standardised=True)[1]
        count = np.count_nonzero(framed.lengths)
        ready = framed.rows_after(longest_window(framed, framing))
        room = framed.ends(ready) - ready
        steps = int(np.clip(min(count // parts, 2 * room.max() // 3), 3, longest))
        ready = _with_room(framed, ready, steps)
        blocks = min(_BLOCKS, len(ready))
        apart = min(max(1, steps // 3), len(ready) // blocks)
        offsets = apart * np.arange(_RUNS_IN_BLOCK if len(ready) >= 2 * blocks else 1)
        firsts = np.linspace(0, len(ready) - 1 - offsets[-1], blocks).astype(np.int64)
        origins = ready[firsts[:, None] + offsets]
        # The rows just before an origin go too: in use, the model has not learned from the history either.
        starts, stops = origins[:, 0] - steps // 6, origins[:, -1] + steps
        if len(framed.starts) >= _FEWEST_RECORDINGS:
            starts, stops = framed.firsts(origins[:, 0]), framed.ends(origins[:, -1])
        stride = framing.stride
        starts, stops, origins = (
            len(record) - stride * (len(framed) - at) for at in (starts, stops, origins)
        )
        return cls(starts=starts.clip(0), stops=stops, origins=origins.ravel(), steps=steps * stride)

    @classmethod
    def forward(cls, record: Record, first: int | None = None, runs: int = 32) -> Self:
        """One block, from row `first` to the end. By default it is the last quarter of the complete rows."""
        if first is None:
            present = np.flatnonzero(record.lengths)
            first = int(present[3 * len(present) // 4])
            if len(record.starts) >= _FEWEST_RECORDINGS:
                first = int(record.firsts(np.array(first))) or first
        longest = int((record.ends(rows := np.arange(first, len(record))) - rows).max())
        steps = int(np.clip(longest // 2, min(3, longest), _LONGEST_BLOCK))
        origins = choose_origins(record, longest_window(record, Framing()), first, steps, runs)
        return cls(starts=np.array([first]), stops=np.array([len(record)]), origins=origins, steps=steps)

    def blocks(self) -> Iterator[slice]:
        return map(slice, self.starts.tolist(), self.stops.tolist())

    def grouped(self, record: Record, window: int) -> list[Integers]:
        """The rows to leave out of each fit. In a long series one fit can spare several blocks."""
        blocks = [np.arange(*block.indices(len(record))) for block in self.blocks()]
        most = _SPARED * np.count_nonzero(record.lengths) / (max(map(len, blocks)) + window)
        size = max(
            size for size in range(1, len(blocks) + 1) if size <= max(most, 1) and not len(blocks) % size
        )
        return [np.concatenate(blocks[first : first + size]) for first in range(0, len(blocks), size)]

    def framed(self, record: Record, framed: Record, stride: int) -> Self:
        """The same folds in the rows of `framed`, which ends where `record` does."""

        def moved(rows: Integers) -> Integers:
            return len(framed) + (rows - len(record)) // stride

        starts, stops = moved(self.starts), -moved(2 * len(record) - self.stops) + 2 * len(framed)
        return self.replace(
            starts=starts, stops=stops, origins=moved(self.origins), steps=self.steps // stride
        )

    def held_out(self, rows: Integers) -> list[slice]:
        """For each block, which of the sorted `rows` lie in it."""
        firsts, lasts = np.searchsorted(rows, (self.starts, self.stops)).tolist()
        return list(map(slice, firsts, lasts))

    def with_more_runs(self, copies: int, record: Record) -> Self:
        """Each origin, and others a little after it."""
        copies = int(np.clip(copies, 1, max(self.steps // 3, 1)))
        shifted = self.origins[:, None] + np.arange(copies) * max(1, self.steps // (3 * copies))
        sound = (shifted < record.ends(self.origins)[:, None]) & (
            record.lengths[np.minimum(shifted, len(record)) - 1] > shifted - self.origins[:, None]
        )
        return self.replace(origins=np.where(sound, shifted, self.origins[:, None]).ravel())


def longest_window(framed: Record, framing: Framing) -> int:
    """The most lags that fit in the usual history, and still leave enough rows between the gaps."""
    lengths = framed.lengths[framed.lengths > 0]
    usual = np.clip(USUAL_HISTORY // framing.stride - framing.difference, 16, 50)
    return max(
        1, int(min(usual, _MOST_REGRESSORS // framed.channels, len(lengths) // 8, np.median(lengths) - 1))
    )


def choose_origins(record: Record, window: int, first: int, steps: int, most: int) -> Integers:
    """Evenly spread rows from `first` on that follow `window` complete rows, or as many as a few do."""
    rows = np.arange(max(first, 1), len(record))
    before = np.where(record.firsts(rows) < rows, record.lengths[rows - 1], 0)
    if not before.any():
        raise Refusal("No held-out row follows a complete one, so the errors cannot be measured.")
    enough = max(1, min(window, np.sort(before)[-FEWEST_RUNS:][0]))
    return spread_rows(_with_room(record, rows[before >= enough], steps), most)


def _with_room(record: Record, rows: Integers, steps: int) -> Integers:
    """Those with `steps` rows of their recording still to come, but at least the roomiest half."""
    room = record.ends(rows) - rows
    return np.asarray(rows[room >= min(steps, np.sort(room)[len(room) // 2])])
