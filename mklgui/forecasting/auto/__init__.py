"""Auto: a search that returns a method. `method.py` is its outline, and `constants.py` what it goes by."""

from mklgui.forecasting.auto.method import Auto

__all__ = ["Auto"]
