"""Series and tables: reading them from files, generating them, and preparing them."""

from mklgui.data.dataset import Column, Dataset
from mklgui.data.options import Ambiguous, FileOrigin, ReadOptions
from mklgui.data.preparation import Preparation, Transform
from mklgui.data.time_axis import CalendarAxis, StepAxis, TimeAxis

__all__ = [
    "Ambiguous",
    "CalendarAxis",
    "Column",
    "Dataset",
    "FileOrigin",
    "Preparation",
    "ReadOptions",
    "StepAxis",
    "TimeAxis",
    "Transform",
]
