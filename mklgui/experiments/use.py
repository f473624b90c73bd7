"""How a fitted run is put to use: on which data, from where, and with what future."""

from pydantic import NonNegativeInt

from mklgui.core.spec import Spec, setting
from mklgui.experiments.data_pool import PooledDataset
from mklgui.experiments.experiment import Future
from mklgui.experiments.result import Prediction
from mklgui.forecasting.forecast import LONGEST_FORECAST


class Use(Spec):
    data: PooledDataset | None = None
    """None is the run's own."""
    origin: NonNegativeInt | None = None
    """The first row that is forecast. None is the one after the last."""
    steps: int | None = setting(
        None,
        "Steps",
        "How far the forecast goes. Automatic is as far as the known inputs are given, or as the run went.",
        ge=1,
        le=LONGEST_FORECAST,
        labels=("Automatic",),
    )
    level: float | None = None
    future: Future | None = None
    """Both are the run's own, unless they are given."""
    what_ifs: tuple[str, ...] = ()
    """Other futures for the known inputs, such as "drive * 2"."""
    learning: bool = False
    """Whether the forecast comes from the same method, fitted to the new rows too."""
    earlier: tuple[Prediction, ...] = ()
    """Forecasts that were made while the data had fewer rows."""
