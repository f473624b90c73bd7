"""Refuses work that cannot fit in memory, before anything is allocated."""

from mklgui.core.errors import Refusal

# Smaller requests are not worth asking the operating system about.
_ALWAYS_FITS = 2**27


def available_bytes() -> float:
    import psutil

    return 0.8 * psutil.virtual_memory().available


def dense_bytes(rows: int, kernels: int) -> float:
    """The Gram matrices, a copy of most of them while landing, and their mixture."""
    return 8.0 * rows**2 * (2 * kernels + 1)


def fits(needed: float) -> bool:
    return needed <= _ALWAYS_FITS or needed <= available_bytes()


def require(needed: float, work: str, advice: str) -> None:
    if not fits(needed):
        raise refusal(f"{work} (about {needed / 1e9:.3g} GB)", advice)


def refusal(work: str, advice: str) -> Refusal:
    spare = f"{available_bytes() / 1e9:.3g} GB"
    return Refusal(f"{work} needs more memory than the {spare} that can be spared. {advice}", "solver")
