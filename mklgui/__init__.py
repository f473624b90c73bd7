"""Forecast chaotic series with multiple-kernel support vector regression."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mklgui.figures.scripting import plot
    from mklgui.forecasting import Forecaster
    from mklgui.models.svr import MKLSVR

__version__ = "0.3.0"
__all__ = ["MKLSVR", "Forecaster", "__version__", "plot"]

# Imported on first use, so that the command line starts without numpy.
_HOMES = {
    "MKLSVR": "mklgui.models.svr",
    "Forecaster": "mklgui.forecasting",
    "plot": "mklgui.figures.scripting",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'mklgui' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
