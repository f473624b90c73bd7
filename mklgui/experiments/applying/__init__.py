"""A fitted run at work: on other data, from any row, with other futures, and on a file that grows."""

from mklgui.experiments.applying.applied import Applied, Outlook, apply
from mklgui.experiments.applying.following import FileWatch, caught_up, follow, grown, read_for
from mklgui.experiments.applying.models import load_model, save_model

__all__ = [
    "Applied",
    "FileWatch",
    "Outlook",
    "apply",
    "caught_up",
    "follow",
    "grown",
    "load_model",
    "read_for",
    "save_model",
]
