"""The kernels that Zhao, Feng and Yan compare, and the results that their tables 1 and 2 print."""

from typing import NamedTuple

from mklgui.kernels import CHEBYSHEV_PAPER_SET, AnyKernel

CLASSIC = ("RBF", "LK", "GPK", "SK", "WLK")
FIRST_KIND = ("OCK", "GCK", "MCK")
SECOND_KIND = tuple(f"{name}-U" for name in FIRST_KIND)

_IN_PAPER = dict(zip(CLASSIC + FIRST_KIND, CHEBYSHEV_PAPER_SET, strict=True))
KERNEL_SETS: dict[str, tuple[AnyKernel, ...]] = {
    **{name: (kernel,) for name, kernel in _IN_PAPER.items()},
    **{name: (_IN_PAPER[name.removesuffix("-U")].replace(kind=2),) for name in SECOND_KIND},
    "MKL": CHEBYSHEV_PAPER_SET,
}
"""The paper's eight under its own abbreviations, then the rows that it does not have."""


class Printed(NamedTuple):
    mse_percent: float
    scc_percent: float
    support_vectors: int


# fmt: off
_TABLES = {
    "Servo": [
        (2.99, 92.639, 10), (16.517, 61.14, 22), (3.16, 92.6, 24), (22.521, 35.824, 23),
        (3.356, 91.842, 12), (3.157, 92.495, 14), (2.8457, 93.2758, 12), (2.7376, 93, 11),
    ],
    "Longley": [
        (15.86, 0.24, 11), (9.1, 96, 8), (10.1, 85.3, 13), (8.155, 88, 8),
        (0.3328, 99, 10), (0.6849, 91.1, 11), (1.0038, 84.93, 10), (0.5052, 98.78, 12),
    ],
    "Misra1c": [
        (7.603, 66, 7), (1.582, 99.978, 6), (5.12, 70.3, 10), (1.19, 100, 6),
        (0, 100, 7), (5.6113, 84.82, 6), (0.181, 100, 7), (0, 100, 8),
    ],
    "MGH10": [
        (0.0461, 99.9, 12), (5.38, 83.027, 8), (0.2919, 99.1916, 14), (7.656, 76.411, 8),
        (0.626, 98, 5), (0, 100, 11), (0, 100, 13), (0.4899, 98.58, 5),
    ],
}
# fmt: on
PRINTED = {
    (dataset, kernel): Printed(*cell)
    for dataset, cells in _TABLES.items()
    for kernel, cell in zip(_IN_PAPER, cells, strict=True)
}
PRINTED_ZERO = 0.005
"""The MSE, in per cent, that a printed 0 is taken to stand for."""


def best_printed(dataset: str) -> float:
    return min(PRINTED[dataset, kernel].mse_percent or PRINTED_ZERO for kernel in _IN_PAPER)
