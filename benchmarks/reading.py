"""How long large files take to open, beside a library that is told how each is laid out."""

import gzip
import tempfile
import threading
import time
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
from nptdms import ChannelObject, TdmsFile, TdmsWriter
from scipy.io import netcdf_file, wavfile

from benchmarks.tables import markdown_table, publish
from mklgui.core.monitor import Monitor
from mklgui.data import read_dataset
from mklgui.data.sources import examine

MILLION = 1_000_000
REPEATS = 3


def files(folder: Path) -> Iterator[tuple[str, Path, np.ndarray, Callable[[], object]]]:
    """A description, the file, the series in it, and the call with which its library reads it."""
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
    yield from lab_files(folder / "series.bin", first)


def lab_files(path: Path, values: np.ndarray) -> Iterator[tuple[str, Path, np.ndarray, Callable[[], object]]]:
    text = ("t,x\n" + "".join(f"{row / 100},{v}\n" for row, v in enumerate(values.tolist()))).encode()
    path.write_bytes(gzip.compress(text, 1))
    yield "gzip of seconds and values", path, values, partial(pd.read_csv, path, compression="gzip")
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("series.csv", text)
    yield "zip of seconds and values", path, values, partial(pd.read_csv, path, compression="zip")
    wavfile.write(path, 8000, samples := (values * 4000).astype(np.int16))
    yield "WAV", path, samples / 2**15, partial(wavfile.read, path)
    with h5py.File(path, "w") as file:
        file.create_dataset("x", data=values, compression="gzip")
        file["time"] = np.arange(len(values)) / 100
    yield "HDF5, compressed", path, values, lambda: [each[()] for each in h5py.File(path).values()]
    with netcdf_file(path, "w") as file:
        file.createDimension("time", len(values))
        for name, column in ("time", np.arange(len(values))), ("x", values):
            file.createVariable(name, "d", ("time",))[:] = column
        file.variables["time"].units = "minutes since 2020-01-01"
    yield "NetCDF with dates", path, values, partial(netcdf_file, path, mmap=False)
    with TdmsWriter(path) as writer:
        writer.write_segment([ChannelObject("rig", "x", values, {"wf_increment": 0.01})])
    yield "TDMS", path, values, partial(TdmsFile.read, path)


def refusals(path: Path) -> Iterator[tuple[str, Path]]:
    """Small files that unpack to 1.2 GB."""
    piece = b"0\n" * 5 * MILLION
    archive = zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1)
    with archive, archive.open("series.csv", "w") as member:
        member.writelines([piece] * 120)
    yield "zip", path
    with gzip.open(path, "wb", 1) as file:
        file.writelines([piece] * 120)
    yield "gzip", path
    path.write_bytes(gzip.compress(piece, 1) * 120)
    yield "gzip in parts, which hides its size", path


def refuse(path: Path) -> None:
    assert "unpacks to more" in str(examine(path).outcome)


def best_time(work: Callable[[], object]) -> float:
    times = []
    for _ in range(REPEATS):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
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
                [name, f"{len(data):,}", f"{ours:.2f}", f"{theirs:.3f}", f"{ours / theirs:.1f}", *waits]
            )
        refused = [
            [name, f"{best_time(partial(refuse, path)):.3f}"] for name, path in refusals(Path(folder, "vast"))
        ]
    publish("refusing", markdown_table(["File that unpacks to 1.2 GB", "Refused after (s)"], refused))
    header = [
        "File",
        "Rows",
        "mklgui (s)",
        "Library (s)",
        "Ratio",
        "Longest pause (ms)",
        "Cancels within (ms)",
    ]
    publish("reading", markdown_table(header, rows))


if __name__ == "__main__":
    main()
