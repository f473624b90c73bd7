"""Kernel machines that predict many steps at once, for series whose own course is partly chance."""

from mklgui.forecasting.methods.direct.method import DirectMachine

__all__ = ["DirectMachine"]
