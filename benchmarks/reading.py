"""How long large files take to open, beside pandas told in advance how each is laid out."""

import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.tables import markdown_table, publish
from mklgui.core.monitor import Monitor
from mklgui.data import read_dataset

MILLION = 1_000_000
REPEATS = 3


def files(folder: Path) -> Iterator[tuple[str, Path, np.ndarray, Callable[[], object]]]:
    """A description, the file, the series in it, and the call with which pandas reads it."""
    path = folder / "series.txt"
    peer = partial(pd.read_csv, path)
    values = np.random.default_rng(0).normal(size=5 * MILLION)
    first = values[:MILLION]
    digits = list(map(repr, first.tolist()))
    minutes = np.datetime_as_string(np.datetime64("2020-01-01T00:00:00") + 60 * np.arange(MILLION)).tolist()

    def write(heading: str, lines: Iterator[str]) -> Path:
        path.write_text(heading + "\n".join(lines) + "\n", "cp1252")
        return path

    yield "One column", write("", iter(digits)), first, partial(peer, header=None)
    lines = (f"{row / 100} {value}" for row, value in enumerate(digits))
    yield "Seconds and values, with spaces", write("t x\n", lines), first, partial(peer, sep=r"\s+")
    lines = (f"{stamp},{value}" for stamp, value in zip(minutes, digits, strict=True))
    yield "ISO dates", write("time,x\n", lines), first, partial(peer, parse_dates=["time"])
    lines = (
        f"{s[8:10]}.{s[5:7]}.{s[:4]} {s[11:]};{value.replace('.', ',')}"
        for s, value in zip(minutes, digits, strict=True)
    )
    german = partial(peer, sep=";", decimal=",", skiprows=1, encoding="cp1252", parse_dates=[0])
    yield (
        "Day-first dates, decimal commas, a title, Windows encoding",
        write("Messung\nZeit;T (°C)\n", lines),
        first,
        partial(german, date_format="%d.%m.%Y %H:%M:%S"),
    )
    spoilt = np.where(np.arange(MILLION) % 1000 == 500, np.nan, first)
    lines = (f"{row},{'over range' if row % 1000 == 500 else value}" for row, value in enumerate(digits))
    yield "One cell in 1,000 is text", write("t,x\n", lines), spoilt, partial(peer, na_values=["over range"])
    rounded = values.round(6)
    lines = (f"{row / 100},{value}" for row, value in enumerate(rounded.tolist()))
    yield "Seconds and values", write("t,x\n", lines), rounded, peer


def best_time(work: Callable[[], object]) -> float:
    times = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def longest_pause(path: Path) -> float:
    """The longest that another thread, such as the window's, has to wait while the file is read."""
    reader = threading.Thread(target=read_dataset, args=[path])
    ticks = [time.perf_counter()]
    reader.start()
    while reader.is_alive():
        time.sleep(0.002)
        ticks.append(time.perf_counter())
    return float(np.diff(ticks).max())


class _Watch(Monitor):
    """Records each moment at which the work would notice that it had been cancelled."""

    def __init__(self) -> None:
        super().__init__()
        self.moments = [time.perf_counter()]

    def check(self) -> None:
        self.moments.append(time.perf_counter())


def longest_wait_to_cancel(path: Path) -> float:
    read_dataset(path, monitor=(watch := _Watch()))
    return float(np.diff([*watch.moments, time.perf_counter()]).max())


def main() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name, path, expected, peer in files(Path(folder)):
            data = read_dataset(path)
            np.testing.assert_array_equal(data.column(data.preferred).values, expected)
            ours, theirs = best_time(partial(read_dataset, path)), best_time(peer)
            waits = [f"{1000 * measure(path):.0f}" for measure in (longest_pause, longest_wait_to_cancel)]
            rows.append(
                [name, f"{len(data):,}", f"{ours:.2f}", f"{theirs:.2f}", f"{ours / theirs:.1f}", *waits]
            )
    header = [
        "File",
        "Rows",
        "mklgui (s)",
        "pandas (s)",
        "Ratio",
        "Longest pause (ms)",
        "Cancels within (ms)",
    ]
    publish("reading", markdown_table(header, rows))


if __name__ == "__main__":
    main()
