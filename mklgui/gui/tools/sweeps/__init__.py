"""The Sweep view."""

from mklgui.gui.tools.sweeps.dialog import SweepDialog

__all__ = ["SweepDialog"]
