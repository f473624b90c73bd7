"""Saving a command's run as a session, without replacing anyone's work."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from mklgui.core.errors import Refusal
from mklgui.experiments import Result, Run, Session, Use, default_name, load_session, save_session


def require_free(path: Path, overwrite: bool, inputs: Iterable[Path] = ()) -> None:
    """Call before the work, so that a refusal costs no time."""
    if not path.is_file():
        return
    if any(file.exists() and path.samefile(file) for file in inputs):
        raise Refusal(f"Saving the session as {path} would overwrite the data. Choose another name.")
    if not overwrite and not _is_earlier_output(path):
        raise Refusal(
            f"{path} exists, and is not as this command left it. Choose another name, or pass --overwrite."
        )


def save_run(result: Result, path: Path, overwrite: bool, use: Use | None = None) -> None:
    # The file may have appeared while the work went on.
    require_free(path, overwrite)
    save_session(_session_of(result, use), path)


def _session_of(result: Result, use: Use | None) -> Session:
    runs = (Run(name=default_name(result), result=result, use=use),)
    return Session(experiment=result.experiment, runs=runs, selected=(0,))


def _is_earlier_output(path: Path) -> bool:
    with suppress(Refusal):
        session = load_session(path)
        return bool(session.runs) and session == _session_of(session.runs[0].result, None)
    return False
