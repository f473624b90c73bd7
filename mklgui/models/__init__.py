"""Estimators on (X, y), scaling, metrics, cross-validation and parameter search."""

from mklgui.models.expansion import History, Snapshot
from mklgui.models.machine import Machine, fit_machine
from mklgui.models.scaling import Scaler
from mklgui.models.settings import MachineSettings
from mklgui.models.svr import MKLSVR, ConvergenceWarning
from mklgui.solvers import Status

__all__ = [
    "MKLSVR",
    "ConvergenceWarning",
    "History",
    "Machine",
    "MachineSettings",
    "Scaler",
    "Snapshot",
    "Status",
    "fit_machine",
]
