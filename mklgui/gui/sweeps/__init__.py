"""The Sweep view."""

from mklgui.gui.sweeps.dialog import SweepDialog

__all__ = ["SweepDialog"]
