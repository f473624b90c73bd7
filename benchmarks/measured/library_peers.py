"""Classical automatic models and pretrained ones. Their libraries load only when they are measured."""

from functools import cache

import numpy as np

from benchmarks.measured.protocol import DECILES, HISTORY, Task

_BANDS = [20, 40, 60, 80]
_DECILE_KEYS = [*(f"lo-{band}" for band in _BANDS[::-1]), "mean", *(f"hi-{band}" for band in _BANDS)]


class _FromHistory:
    def __init__(self, task: Task) -> None:
        self.task = task

    def learn(self, rows):
        """It forecasts from the history alone."""


def _from_bands(forecasts):
    return np.array([np.column_stack([ahead[key] for key in _DECILE_KEYS]) for ahead in forecasts])


class Ets(_FromHistory):
    """statsforecast's AutoETS, searched afresh at each origin."""

    def deciles(self, histories):
        from statsforecast.models import AutoETS

        model = AutoETS(season_length=self.task.season)
        return _from_bands(model.forecast(history, self.task.horizon, level=_BANDS) for history in histories)


class Arima(_FromHistory):
    """statsforecast's AutoARIMA. Its search is slow, so it is made once, by conditional sums of squares."""

    def __init__(self, task: Task) -> None:
        from statsforecast.models import AutoARIMA

        super().__init__(task)
        self.model = AutoARIMA(season_length=task.season, approximation=True).fit(task.training[-HISTORY:])

    def deciles(self, histories):
        return _from_bands(
            self.model.forward(history, self.task.horizon, level=_BANDS) for history in histories
        )


@cache
def _chronos():
    from chronos import Chronos2Pipeline

    return Chronos2Pipeline.from_pretrained("amazon/chronos-2", device_map="cpu")


@cache
def _timesfm():
    import timesfm

    name = "google/timesfm-2.5-200m-pytorch"
    model = timesfm.TimesFM_2p5_200M_torch.from_pretrained(name, torch_compile=False)
    settings = timesfm.ForecastConfig(
        max_context=1024,
        max_horizon=128,
        per_core_batch_size=8,
        normalize_inputs=True,
        use_continuous_quantile_head=True,
        force_flip_invariance=True,
        infer_is_positive=True,
        fix_quantile_crossing=True,
    )
    model.compile(settings)
    return model


class Chronos(_FromHistory):
    def deciles(self, histories):
        quantiles, _ = _chronos().predict_quantiles(histories, self.task.horizon, DECILES.tolist())
        return np.array([channels[0].numpy() for channels in quantiles])


class TimesFm(_FromHistory):
    def deciles(self, histories):
        _, mean_and_deciles = _timesfm().forecast(self.task.horizon, histories)
        return mean_and_deciles[..., 1:]


LIBRARY_PEERS = {"ETS": Ets, "ARIMA": Arima, "Chronos-2": Chronos, "TimesFM": TimesFm}
