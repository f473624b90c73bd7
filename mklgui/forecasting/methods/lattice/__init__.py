"""Linear forecasts from hundreds of past values, kept as the reflection coefficients of a lattice filter."""

from mklgui.forecasting.methods.lattice.burg import LongAutoregression
from mklgui.forecasting.methods.lattice.time_kernels import TimeKernels

__all__ = ["LongAutoregression", "TimeKernels"]
