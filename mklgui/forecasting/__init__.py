"""Methods of forecasting, the search among them, and how far their forecasts can be trusted."""

from mklgui.forecasting.auto import Auto
from mklgui.forecasting.backtest import Backtest, backtest, held_out_errors
from mklgui.forecasting.catalogue import BASELINES, METHODS, MethodName, fit_baseline, method_named
from mklgui.forecasting.forecast import Forecast
from mklgui.forecasting.forecaster import Forecaster
from mklgui.forecasting.framing import Framing
from mklgui.forecasting.horizon import RELIABLE_ERROR, HorizonErrors
from mklgui.forecasting.method import AnyMethod, Method, Predictor
from mklgui.forecasting.methods.direct import DirectMachine
from mklgui.forecasting.methods.driven import DrivenMachine
from mklgui.forecasting.methods.ensemble import (
    ChebyshevMachine,
    Cleaner,
    GaussianMachine,
    KernelEnsemble,
    NoiseFilter,
)
from mklgui.forecasting.methods.equations import FittedEquations
from mklgui.forecasting.methods.kernel_set import KernelSet, Pairs
from mklgui.forecasting.methods.lattice import LongAutoregression, TimeKernels
from mklgui.forecasting.methods.linear import Autoregression, Persistence, Seasonal
from mklgui.forecasting.methods.neighbours import Neighbours
from mklgui.forecasting.methods.pool import Pool, PoolMember
from mklgui.forecasting.methods.tuned_svr import TunedSVR
from mklgui.forecasting.model import Model, fit_model
from mklgui.forecasting.record import Record
from mklgui.forecasting.reliability import reliability_sentence
from mklgui.forecasting.report import Report, Units
from mklgui.forecasting.skill import Skill

__all__ = [
    "BASELINES",
    "METHODS",
    "RELIABLE_ERROR",
    "AnyMethod",
    "Auto",
    "Autoregression",
    "Backtest",
    "ChebyshevMachine",
    "Cleaner",
    "DirectMachine",
    "DrivenMachine",
    "FittedEquations",
    "Forecast",
    "Forecaster",
    "Framing",
    "GaussianMachine",
    "HorizonErrors",
    "KernelEnsemble",
    "KernelSet",
    "LongAutoregression",
    "Method",
    "MethodName",
    "Model",
    "Neighbours",
    "NoiseFilter",
    "Pairs",
    "Persistence",
    "Pool",
    "PoolMember",
    "Predictor",
    "Record",
    "Report",
    "Seasonal",
    "Skill",
    "TimeKernels",
    "TunedSVR",
    "Units",
    "backtest",
    "fit_baseline",
    "fit_model",
    "held_out_errors",
    "method_named",
    "reliability_sentence",
]
