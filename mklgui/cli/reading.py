"""`mklgui inspect`, and the options of every command that reads a data file."""

import functools
import shlex
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from inspect import Parameter, signature
from pathlib import Path
from typing import Annotated, Any

import typer

from mklgui.cli.output import JsonFlag, print_json, print_notes, progress_bar
from mklgui.core.errors import Refusal
from mklgui.core.monitor import Monitor
from mklgui.data import Ambiguous, Dataset, ReadOptions, read_dataset, summarise

FileArgument = Annotated[Path, typer.Argument(help="A data file.", metavar="FILE", readable=False)]
_CHOICES_SHOWN = 12


def reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command an option for each reading choice. They reach it as its `options` parameter.

    A choice for which the command has a parameter of its own, such as `column`, is left to it.
    """
    own = {name: given for name, given in signature(command).parameters.items() if name != "options"}
    shared = {
        name: Parameter(
            name,
            Parameter.KEYWORD_ONLY,
            default=field.default,
            annotation=Annotated[field.annotation, typer.Option(help=field.description, show_default=False)],
        )
        for name, field in ReadOptions.model_fields.items()
        if name not in own
    }

    @functools.wraps(command)
    def with_options(**given: Any) -> None:
        options = ReadOptions().replace(**{name: given.pop(name) for name in shared})
        command(**given, options=options)

    parameters = [*own.values(), *shared.values()]
    with_options.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    with_options.__signature__ = signature(command).replace(parameters=parameters)  # type: ignore[attr-defined]
    return with_options


def load(file: Path, options: ReadOptions, monitor: Monitor | None = None) -> Dataset:
    with naming_options():
        return read_dataset(file, options, monitor)


@contextmanager
def naming_options() -> Iterator[None]:
    """Makes a refusal name the option that would settle it."""
    try:
        yield
    except Refusal as refusal:
        if refusal.setting in (None, "inputs", "columns"):
            raise
        flag = f"--{refusal.setting.replace('_', '-')}"
        if not isinstance(refusal, Ambiguous):
            raise Refusal(f"{refusal} See {flag}.") from refusal
        choices = ", ".join(map(shlex.quote, refusal.choices[:_CHOICES_SHOWN]))
        if len(refusal.choices) > _CHOICES_SHOWN:
            choices += f" and {len(refusal.choices) - _CHOICES_SHOWN} more"
        raise Refusal(f"{refusal} Choose with {flag}: {choices}.") from refusal


@reading_options
def inspect(file: FileArgument, options: ReadOptions, json: JsonFlag = False) -> None:
    """Show how a data file is read."""
    with progress_bar() as monitor:
        report = summarise(load(file, options, monitor))
    if json:
        print_json(report)
        return
    print_notes(report.pop("notes"))
    report["step"] = report["step"] or "not given"
    for key, value in report.items():
        if value is not None:
            print(f"{key:<11}{value}")
