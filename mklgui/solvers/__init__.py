"""Kernels and targets in, a certified solution out."""

from mklgui.solvers.problem import Loss, Problem
from mklgui.solvers.refits import Refits
from mklgui.solvers.solution import TOLERANCE, Hint, Route, Solution, Status
from mklgui.solvers.solve import Solver, solve

__all__ = ["TOLERANCE", "Hint", "Loss", "Problem", "Refits", "Route", "Solution", "Solver", "Status", "solve"]
