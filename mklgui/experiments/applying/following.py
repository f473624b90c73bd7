"""Data that grow: reading a file for a model, noticing new rows, and keeping the forecasts made so far."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from mklgui.core.errors import Refusal
from mklgui.core.monitor import Monitor
from mklgui.data import Dataset, ReadOptions, read_dataset
from mklgui.data.sources import AUTOMATIC
from mklgui.experiments.applying.applied import Outlook, apply
from mklgui.experiments.applying.matching import is_same_recording
from mklgui.experiments.experiment import SeriesTask
from mklgui.experiments.result import Prediction
from mklgui.experiments.use import Use

POLL_SECONDS = 0.5
_MOST_EARLIER = 50
_STEPS_KEPT = 10, 2000


def read_for(
    task: SeriesTask,
    path: Path | Sequence[Path],
    options: ReadOptions = AUTOMATIC,
    monitor: Monitor | None = None,
    *,
    inputs: Sequence[str] = (),
    growing: bool = False,
) -> Dataset:
    """The task's column is the series, if the file has it, so that it need not be asked for."""
    if not options.column:
        try:
            wanted = options.replace(column=task.columns[0])
            return read_dataset(path, wanted, monitor, inputs=inputs, growing=growing)
        except Refusal as refusal:
            if refusal.setting != "column":
                raise
    return read_dataset(path, options, monitor, inputs=inputs, growing=growing)


def grown(use: Use, data: Dataset, last: Outlook | None) -> Use:
    """On `data`. If it carries on from the `last` outlook's, that forecast is kept."""
    carries_on = last is not None and is_same_recording(data, last.applied.data)
    earlier = use.earlier if carries_on else ()
    # One for each stretch, since a forecast from every row would bury the data.
    due = earlier[-1].start + len(earlier[-1].values) if earlier else 0
    if last and carries_on and (made := last.forecast) and made.start >= max(len(last.series), due):
        earlier = (*earlier, _shortened(made))
    return use.replace(data=data, origin=use.origin if carries_on else None, earlier=earlier[-_MOST_EARLIER:])


def _shortened(made: Prediction) -> Prediction:
    """As far as it was said to be reliable, and without its cloud."""
    steps = min(max(made.reliable_steps or 0, _STEPS_KEPT[0]), _STEPS_KEPT[1])
    lower, upper = (None if edge is None else edge[:steps] for edge in (made.lower, made.upper))
    return Prediction(
        label="Earlier forecast", start=made.start, values=made.values[:steps], lower=lower, upper=upper
    )


class FileWatch:
    """It asks, since a network drive tells of no changes."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._seen: tuple[int, int] | None = None

    def changed(self) -> bool:
        """Since the last call. A file that is away for a moment, as while it is replaced, has not."""
        before = self._seen
        with suppress(OSError):
            status = self.path.stat()
            self._seen = status.st_size, status.st_mtime_ns
        return self._seen != before


def caught_up(last: Outlook, path: Path, options: ReadOptions, monitor: Monitor) -> Outlook:
    """With the file's new rows, or `last` itself if there are none. A half-written line is left for later."""
    before = last.applied
    data = read_for(before.result.task, path, options, monitor, growing=True)
    if data.columns == before.data.columns:
        return last
    inputs = tuple(name for name in before.data.inputs if name in data.names)
    return apply(before.result, grown(last.use, data.replace(inputs=inputs), last), monitor)


def follow(
    last: Outlook,
    path: str | Path,
    options: ReadOptions = AUTOMATIC,
    monitor: Monitor | None = None,
    on_problem: Callable[[Refusal], object] | None = None,
) -> Iterator[Outlook]:
    """A new outlook whenever the file has new rows. With `on_problem`, a refusal does not end it."""
    watch, monitor = FileWatch(Path(path)), monitor or Monitor()
    while not monitor.cancelled:
        try:
            now = caught_up(last, watch.path, options, monitor) if watch.changed() else last
        except Refusal as refusal:
            if on_problem is None:
                raise
            on_problem(refusal)
            continue
        if now is last:
            time.sleep(POLL_SECONDS)
        else:
            yield (last := now)
