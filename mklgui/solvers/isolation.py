"""Runs work that cannot be interrupted in a process of its own, where it freezes nothing and can be ended."""

import multiprocessing
import os
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import TypeVar

from mklgui.core.errors import Refusal
from mklgui.core.processes import end_with_parent, process_context, starting_children

Outcome = TypeVar("Outcome")
Report = Callable[[float], None]

_POLL_SECONDS = 0.05


def run_isolated(work: Callable[[Report], Outcome], report: Report, check: Callable[[], None]) -> Outcome:
    """`work` must be picklable. Its reports are passed on; if `report` or `check` raises, it is killed."""
    if multiprocessing.current_process().daemon:
        return work(report)
    context = process_context()
    near, far = context.Pipe()
    process = context.Process(target=_serve, args=(far, os.getpid()), daemon=True)
    with starting_children():
        process.start()
    far.close()
    try:
        while True:
            check()
            if not near.poll(_POLL_SECONDS):
                continue
            kind, content = near.recv()
            if kind == "ready":
                near.send(work)
            elif kind == "report":
                report(content)
            elif kind == "error":
                raise content
            else:
                outcome: Outcome = content
                return outcome
    except (EOFError, ConnectionError) as error:
        raise Refusal("The solver's process died, probably for lack of memory.", "solver") from error
    finally:
        process.terminate()
        process.join()
        near.close()


def _serve(connection: Connection, parent: int) -> None:
    end_with_parent(parent)

    def report(value: float) -> None:
        connection.send(("report", value))

    # The work is sent only now, since sending it blocks the sender until it is read.
    connection.send(("ready", None))
    try:
        work = connection.recv()
        connection.send(("outcome", work(report)))
    except Exception as error:
        connection.send(("error", error))
