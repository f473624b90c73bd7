"""Free runs, the automatic forecaster, prediction bands and baselines."""

from typing import Annotated

from pydantic import Field

from mklgui.forecasting.auto import AutoModel, fit_auto
from mklgui.forecasting.baselines import BASELINES, fit_baseline
from mklgui.forecasting.forecaster import Forecaster
from mklgui.forecasting.horizon import RELIABLE_ERROR, Forecast, HorizonErrors, held_out_errors
from mklgui.forecasting.kernel_predictor import KernelPredictor, fit_kernel_predictor
from mklgui.forecasting.linear import LinearPredictor
from mklgui.forecasting.neighbours import NeighbourPredictor
from mklgui.forecasting.predictor import Predictor
from mklgui.forecasting.reliability import beats, reliability_sentence
from mklgui.forecasting.runs import choose_origins, stretches

AnyPredictor = Annotated[
    AutoModel | KernelPredictor | LinearPredictor | NeighbourPredictor, Field(discriminator="type")
]

__all__ = [
    "BASELINES",
    "RELIABLE_ERROR",
    "AnyPredictor",
    "AutoModel",
    "Forecast",
    "Forecaster",
    "HorizonErrors",
    "KernelPredictor",
    "LinearPredictor",
    "NeighbourPredictor",
    "Predictor",
    "beats",
    "choose_origins",
    "fit_auto",
    "fit_baseline",
    "fit_kernel_predictor",
    "held_out_errors",
    "reliability_sentence",
    "stretches",
]
