"""Measured series that come with the application."""

from collections.abc import Callable
from functools import partial

from mklgui.core.resources import resource
from mklgui.data.dataset import Dataset
from mklgui.data.sources import read_dataset

_FILES = {"Yearly sunspots": "sunspots.csv", "Mauna Loa CO₂": "co2.csv"}


def _load(title: str) -> Dataset:
    path = resource("data", _FILES[title])
    # Each file opens with its credit, as comment lines.
    credit = " ".join(line[2:] for line in path.read_text("utf-8").splitlines() if line.startswith("# "))
    return read_dataset(path).replace(name=title, notes=(credit,))


EXAMPLES: dict[str, Callable[[], Dataset]] = {title: partial(_load, title) for title in _FILES}
