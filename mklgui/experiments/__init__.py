"""Experiments, their results and the session file: `run(experiment)` is how all work gets done."""

from mklgui.experiments.comparison import as_edited, default_name, editable, with_learned_widths
from mklgui.experiments.describe import describe_settings, differences, setting_text
from mklgui.experiments.experiment import Experiment, SeriesTask, TableTask, default_experiment
from mklgui.experiments.gallery import GALLERY
from mklgui.experiments.insight import kernel_shares, scaled_inputs, training_problem
from mklgui.experiments.measures import MEASURES, Measure, measures
from mklgui.experiments.result import Prediction, Result, Score, SeriesResult, TableResult
from mklgui.experiments.runner import run
from mklgui.experiments.session import Run, Session, load_session, save_session
from mklgui.experiments.starting_point import starting_point
from mklgui.experiments.use import Use
from mklgui.experiments.wording import Wording
from mklgui.forecasting import Pairs

__all__ = [
    "GALLERY",
    "MEASURES",
    "Experiment",
    "Measure",
    "Pairs",
    "Prediction",
    "Result",
    "Run",
    "Score",
    "SeriesResult",
    "SeriesTask",
    "Session",
    "TableResult",
    "TableTask",
    "Use",
    "Wording",
    "as_edited",
    "default_experiment",
    "default_name",
    "describe_settings",
    "differences",
    "editable",
    "kernel_shares",
    "load_session",
    "measures",
    "run",
    "save_session",
    "scaled_inputs",
    "setting_text",
    "starting_point",
    "training_problem",
    "with_learned_widths",
]
