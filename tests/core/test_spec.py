import numpy as np
import pytest

from mklgui.core.arrays import StoredFloats
from mklgui.core.errors import Refusal
from mklgui.core.spec import Spec, setting


class Sample(Spec):
    values: StoredFloats
    width: float = setting(1.0, "Width", "Raise it.", gt=0)


def test_later_edits_to_the_callers_array_change_nothing():
    values = np.arange(3.0)
    view = values[:]
    view.flags.writeable = False
    samples = Sample(values=values), Sample(values=view)
    values[0] = 9
    assert [sample.values[0] for sample in samples] == [0, 0]


def test_a_value_out_of_range_is_refused_by_name():
    with pytest.raises(Refusal, match="Width should be greater than 0") as refused:
        Sample(values=[1]).replace(width=-1)
    assert refused.value.setting == "width"
