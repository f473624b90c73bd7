"""Gaussian processes and Chebyshev features on delay vectors, run together behind a Kalman filter."""

from mklgui.forecasting.methods.ensemble.cleaning import Cleaner
from mklgui.forecasting.methods.ensemble.members import ChebyshevMachine, GaussianMachine
from mklgui.forecasting.methods.ensemble.method import KernelEnsemble, NoiseFilter

__all__ = ["ChebyshevMachine", "Cleaner", "GaussianMachine", "KernelEnsemble", "NoiseFilter"]
