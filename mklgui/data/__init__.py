"""Series and tables: reading them from files, generating them, and preparing them."""

from mklgui.data.continuation import read_more
from mklgui.data.dataset import Column, Dataset, Simulation
from mklgui.data.delayed import MackeyGlass, MackeyGlassMap
from mklgui.data.examples import EXAMPLES
from mklgui.data.frames import dataset_from_pandas, next_times
from mklgui.data.options import Ambiguous, FileOrigin, ReadOptions
from mklgui.data.preparation import Preparation
from mklgui.data.presets import SYSTEM_PRESETS
from mklgui.data.reading import file_suffixes
from mklgui.data.recordings import join_recordings
from mklgui.data.sources import PASTED, read_dataset, read_pasted
from mklgui.data.summary import summarise
from mklgui.data.system import System
from mklgui.data.systems import (
    SYSTEMS,
    AnySystem,
    Chua,
    Duffing,
    Henon,
    Ikeda,
    Logistic,
    Lorenz,
    Lorenz96,
    Pendulum,
    Rossler,
)
from mklgui.data.time_axis import CalendarAxis, StepAxis, TimeAxis
from mklgui.data.typed import Equations

__all__ = [
    "EXAMPLES",
    "PASTED",
    "SYSTEMS",
    "SYSTEM_PRESETS",
    "Ambiguous",
    "AnySystem",
    "CalendarAxis",
    "Chua",
    "Column",
    "Dataset",
    "Duffing",
    "Equations",
    "FileOrigin",
    "Henon",
    "Ikeda",
    "Logistic",
    "Lorenz",
    "Lorenz96",
    "MackeyGlass",
    "MackeyGlassMap",
    "Pendulum",
    "Preparation",
    "ReadOptions",
    "Rossler",
    "Simulation",
    "StepAxis",
    "System",
    "TimeAxis",
    "dataset_from_pandas",
    "file_suffixes",
    "join_recordings",
    "next_times",
    "read_dataset",
    "read_more",
    "read_pasted",
    "summarise",
]
