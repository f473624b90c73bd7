"""A Dask cluster as an executor, with the ways that it can fail put into words."""

from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import contextmanager
from pkgutil import resolve_name
from typing import Any

from mklgui.core.errors import Refusal

_CONNECT_SECONDS = 10
_FEWEST_IN_FLIGHT = 256
"""Enough to occupy workers that join later. Each task carries the data, so all at once could be too many."""
_VERSION = "mklgui:__version__"


@contextmanager
def connected(address: str) -> Iterator[tuple[Executor, int]]:
    """The cluster, and how many tasks to keep on it. Leaving withdraws those that have not begun."""
    try:
        from distributed import Client
    except ImportError as error:
        raise Refusal("Running on a cluster needs Dask: install mklgui with its [dask] extra.") from error
    try:
        client: Any = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, RuntimeError, TypeError, ValueError) as error:
        # The last three are how Dask reports an address that does not suit its security settings.
        raise Refusal(
            f"No Dask scheduler answered at {address}. Check the address and, for tls://, the cluster's key.",
            "scheduler",
        ) from error
    with client:
        try:
            _check_versions(client)
            yield client.get_executor(pure=False), max(_FEWEST_IN_FLIGHT, 2 * sum(client.nthreads().values()))
        except Exception as error:
            # Dask cancels every task when it loses its scheduler, and takes no new ones.
            if isinstance(error, CancelledError) or client.status != "running":
                raise Refusal(f"The Dask scheduler at {address} stopped answering.", "scheduler") from error
            raise


def killed_its_workers(outcome: object) -> bool:
    """Whether Dask gave up on a task because each worker that took it died."""
    from distributed import KilledWorker

    return isinstance(outcome, KilledWorker)


def _check_versions(client: Any) -> None:
    """A worker that cannot import a task never answers, and another version may give other results."""
    ours = resolve_name(_VERSION)
    on_workers = client.run(resolve_name, _VERSION, on_error="return")
    versions = {f"The worker at {address}": version for address, version in on_workers.items()}
    try:
        versions["The scheduler"] = client.run_on_scheduler(resolve_name, _VERSION)
    except ImportError as error:
        versions["The scheduler"] = error
    for machine, version in versions.items():
        if version != ours:
            has = f"has mklgui {version}" if isinstance(version, str) else "cannot import mklgui"
            raise Refusal(f"{machine} {has}. Install version {ours} on the whole cluster.", "scheduler")
