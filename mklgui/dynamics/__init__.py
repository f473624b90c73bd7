"""Delay embedding, and the measures that tell what kind of series one has."""

from mklgui.dynamics.diagnosis import Diagnosis, diagnose
from mklgui.dynamics.embedding import Embedding
from mklgui.dynamics.exponents import Exponents, lyapunov_spectrum
from mklgui.dynamics.findings import findings
from mklgui.dynamics.verdict import Verdict

__all__ = ["Diagnosis", "Embedding", "Exponents", "Verdict", "diagnose", "findings", "lyapunov_spectrum"]
