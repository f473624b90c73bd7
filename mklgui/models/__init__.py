"""Estimators on (X, y), scaling, metrics, cross-validation and parameter search."""

from mklgui.models.expansion import History, Snapshot
from mklgui.models.machine import Machine, fit_machine
from mklgui.models.scaling import Scaler
from mklgui.models.settings import MachineSettings
from mklgui.models.svr import MKLSVR, ConvergenceWarning
from mklgui.models.tuning import Tuned, Tuning, tune
from mklgui.models.validation import CrossValidation, Validation, cross_validate
from mklgui.solvers import Status

__all__ = [
    "MKLSVR",
    "ConvergenceWarning",
    "CrossValidation",
    "History",
    "Machine",
    "MachineSettings",
    "Scaler",
    "Snapshot",
    "Status",
    "Tuned",
    "Tuning",
    "Validation",
    "cross_validate",
    "fit_machine",
    "tune",
]
