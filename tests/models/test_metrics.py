import numpy as np
import pytest
from scipy.stats import pearsonr
from sklearn.metrics import mean_squared_error, r2_score

from mklgui.models.metrics import mse, nrmse, rmse, scc

actual, noise = np.random.default_rng(0).normal(size=(2, 30))
predicted = 0.8 * actual + 0.3 * noise


def test_scores_match_other_libraries_and_skip_gaps():
    pair = np.r_[actual, np.nan, 5], np.r_[predicted, 5, np.nan]
    assert mse(*pair) == pytest.approx(mean_squared_error(actual, predicted))
    assert rmse(*pair) ** 2 == pytest.approx(mse(*pair))
    assert nrmse(*pair) ** 2 == pytest.approx(1 - r2_score(actual, predicted))
    assert scc(*pair) == pytest.approx(pearsonr(actual, predicted).statistic ** 2)


def test_each_column_counts_on_its_own_scale():
    scales = [1, 1e6]
    assert nrmse(np.outer(actual, scales), np.outer(predicted, scales)) == pytest.approx(
        nrmse(actual, predicted)
    )


@pytest.mark.filterwarnings("error")
def test_scores_that_do_not_exist_are_nan():
    assert np.isnan([mse([], []), rmse([np.nan], [1]), nrmse([2, 2], [1, 3]), scc([2, 2], [1, 3])]).all()
    assert scc([1, 2, 3], [5, 5, 5]) == 0


def test_a_column_is_not_broadcast_against_a_row():
    with pytest.raises(ValueError, match="shape"):
        mse(actual, predicted[:, None])
