"""Kernel machines for a system that follows its known inputs, fitted to whole free runs."""

from mklgui.forecasting.methods.driven.method import DrivenMachine

__all__ = ["DrivenMachine"]
