"""Refuses work that cannot fit in memory, before anything is allocated."""

from mklgui.core.errors import Refusal

# Bytes for each entry of the low-rank factors. cvxpy and Clarabel keep many sparse copies, and fill-in.
FACTOR_ENTRY = 20
CLARABEL_ENTRY = 400
# Smaller requests are not worth asking the operating system about.
_ALWAYS_FITS = 2**27


def available_bytes() -> float:
    import psutil

    return 0.8 * psutil.virtual_memory().available


def dense_bytes(rows: int, kernels: int) -> float:
    """The Gram matrices, a copy of most of them while landing, and their mixture."""
    return 8.0 * rows**2 * (2 * kernels + 1)


def require_dense(rows: int, kernels: int) -> None:
    needed = dense_bytes(rows, kernels)
    if needed > _ALWAYS_FITS and needed > available_bytes():
        raise refusal(
            f"Solving for {rows:,} rows at once (about {needed / 1e9:.3g} GB)",
            "Use fewer training pairs or kernels, or the automatic solver with a wider ε or wider kernels.",
        )


def affordable_rank(wanted: int, rows: int, bytes_per_entry: int) -> int:
    per_rank = rows * bytes_per_entry
    return wanted if wanted * per_rank <= _ALWAYS_FITS else min(wanted, int(available_bytes() / per_rank))


def refusal(work: str, advice: str) -> Refusal:
    spare = f"{available_bytes() / 1e9:.3g} GB"
    return Refusal(f"{work} needs more memory than the {spare} that can be spared. {advice}", "solver")
