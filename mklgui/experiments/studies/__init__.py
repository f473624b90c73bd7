"""The two papers, reproduced."""

from mklgui.experiments.studies.chebyshev_study import ChebyshevStudy, reproduce_chebyshev
from mklgui.experiments.studies.mkl_study import MklStudy, reproduce_mkl
from mklgui.experiments.studies.report import Study

__all__ = ["ChebyshevStudy", "MklStudy", "Study", "reproduce_chebyshev", "reproduce_mkl"]
