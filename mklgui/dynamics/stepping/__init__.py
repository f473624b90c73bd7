"""Experiments on anything that can be stepped: a system's equations and a fitted model alike."""

from mklgui.dynamics.stepping.bifurcation import Diagram, bifurcation_diagram
from mklgui.dynamics.stepping.stepper import Stepper
from mklgui.dynamics.stepping.systems import system_stepper

__all__ = ["Diagram", "Stepper", "bifurcation_diagram", "system_stepper"]
