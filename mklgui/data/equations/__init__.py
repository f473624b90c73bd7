"""Equations as text: parsed against a fixed vocabulary, and turned into one step of a flow or a map."""

from mklgui.data.equations.rules import Parameter, Rules, parse
from mklgui.data.equations.tokens import Mistake
from mklgui.data.equations.translation import State, Update, updater
from mklgui.data.equations.vocabulary import FUNCTIONS

__all__ = ["FUNCTIONS", "Mistake", "Parameter", "Rules", "State", "Update", "parse", "updater"]
