"""Equations of motion, fitted by multiple shooting, in coordinates that need not all have been measured."""

from mklgui.forecasting.methods.equations.method import FittedEquations

__all__ = ["FittedEquations"]
