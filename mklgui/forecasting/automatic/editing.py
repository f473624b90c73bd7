"""An ensemble as the nearest kernel set that the editor can hold."""

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.dynamics import Embedding
from mklgui.forecasting.automatic.members import KernelMember, Member
from mklgui.forecasting.automatic.predictors import EnsemblePredictor
from mklgui.kernels import AnyKernel, Linear, Polynomial
from mklgui.models.settings import MachineSettings

_LARGEST_C = 1e10


def as_settings(predictor: EnsemblePredictor, shares: Floats) -> tuple[Embedding, MachineSettings]:
    """One machine on the leading member's window, with a kernel for each member that sees no further back."""
    members = [predictor.ensemble.members[index] for index in np.argsort(-shares, kind="stable")]
    # Chebyshev features lose their digits in a Gram matrix, and are unsteady without the other members.
    members = [member for member in members if isinstance(member, KernelMember)] or members[:1]
    leader = members[0]
    members = [member for member in members if member.lags <= leader.lags]
    inputs = leader.lags * predictor.ensemble.bounds.shape[1]
    kernels = tuple(dict.fromkeys(_kernel(member, inputs) for member in members))
    ridge = leader.design.ridge if isinstance(leader, KernelMember) else float(leader.least_variance.mean())
    settings = MachineSettings(
        kernels=(*kernels, Linear()),
        loss="squared",
        weighting="equal",
        scaling="standard",
        C=float(f"{min(1 / ridge, _LARGEST_C):.2g}"),
    )
    return Embedding(dimension=leader.lags, delay=predictor.frame.stride), settings


def _kernel(member: Member, inputs: int) -> AnyKernel:
    if isinstance(member, KernelMember):
        kernel: AnyKernel = member.design.shape
        widths = member.design.widths
    else:
        kernel = Polynomial(degree=int(np.clip(member.degree, 1, 20)))
        widths = member.half_range * np.sqrt(len(member.half_range))
    # A very large width mutes the lags that this member did not see.
    padded = np.pad(widths, (0, inputs - len(widths)), constant_values=1e6)
    return kernel.replace(widths=tuple(float(f"{width:.3g}") for width in padded))
