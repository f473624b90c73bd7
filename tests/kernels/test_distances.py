import numpy as np
import pytest
from scipy.spatial.distance import cdist

from mklgui.kernels import distances


@pytest.mark.parametrize(("rows", "count"), [(30, 29), (400, 1), (400, 150), (400, 399)])
def test_farthest_points_are_those_of_the_plain_greedy_search(rows, count, monkeypatch):
    monkeypatch.setattr(distances, "_SHORTLIST", 40)
    points = np.random.default_rng(rows).normal(size=(rows, 3))
    apart, chosen = cdist(points, points), [rows - 1]
    while len(chosen) < count:
        chosen.append(apart[chosen].min(axis=0).argmax())
    assert distances.farthest_points(points, count).tolist() == sorted(chosen)


def test_repeated_points_are_each_picked_only_once():
    picked = distances.farthest_points(np.tile(np.eye(3), (500, 1)), 1200)
    assert len(set(picked)) == 1200
