from datetime import datetime

import numpy as np
import pytest

from mklgui.core.errors import Refusal
from mklgui.data import CalendarAxis, Dataset, Preparation


def test_crop_and_downsample_keep_times_and_exponent_right():
    months = CalendarAxis(start=datetime(2020, 1, 31), period="month end")
    data = Dataset.from_array(np.arange(24.0)).replace(time=months, lyapunov_per_step=0.1)
    kept = Preparation(first=2, last=12, downsample=3).select(data)
    assert kept.column("x").values.tolist() == [1, 4, 7, 10]
    assert kept.time.labels([0, 1]) == ["2020-02-29", "2020-05-31"]
    assert kept.lyapunov_per_step == pytest.approx(0.3)


@pytest.mark.parametrize(
    ("choices", "setting"),
    [
        ({"first": 99}, "first"),
        ({"first": 9, "last": 3}, "last"),
        ({"log": True}, "log"),
        ({"difference": 24}, "difference"),
    ],
)
def test_impossible_steps_name_their_setting(choices, setting):
    preparation, data = Preparation(**choices), Dataset.from_array(np.arange(24.0))
    with pytest.raises(Refusal) as refused:
        preparation.check(preparation.select(data).matrix(["x"]))
    assert refused.value.setting == setting
