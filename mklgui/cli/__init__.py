"""The command line. Commands only parse and print."""

import os
import sys
from importlib import import_module

from mklgui import __version__
from mklgui.cli.endings import plain_endings

# Only the command that was asked for is imported, so that help and the window come up quickly.
COMMANDS = {
    "open": ("window", "open_window", "Open the window. The word may be left out."),
    "inspect": ("reading", "inspect", "Show how a data file is read."),
    "diagnose": ("diagnose", "diagnose", "Tell what kind of series a file holds."),
    "forecast": ("forecast", "forecast", "Forecast past the last row of a file."),
    "run": ("run", "rerun", "Rerun a session, and write its tables and figures."),
    "sweep": ("sweep", "sweep", "Vary one or two settings of a session."),
    "reproduce": ("reproduce", "reproduce", "Print a paper's tables beside ours."),
    "selftest": ("selftest", "selftest", "Check this installation."),
}

_HELP = """\
Usage: mklgui [FILE]
       mklgui COMMAND [ARGUMENTS]

Forecast chaotic series with multiple-kernel support vector regression.
With no command the window opens, on FILE if one is given: a data file or a session.

Commands:
{commands}

See mklgui COMMAND --help for a command's options, and mklgui --version for the version."""


def main(arguments: list[str] | None = None) -> None:
    with plain_endings():
        _dispatch(sys.argv[1:] if arguments is None else arguments)


def _dispatch(arguments: list[str]) -> None:
    first = arguments[0] if arguments else None
    if first in ("-h", "--help"):
        lines = (f"  {name:<11}{summary}" for name, (_, _, summary) in COMMANDS.items())
        print(_HELP.format(commands="\n".join(lines)))
    elif first == "--version":
        print(f"mklgui {__version__}")
    elif first in COMMANDS:
        _carry_out(first, arguments[1:])
    else:
        _carry_out("open", arguments)


def _carry_out(name: str, arguments: list[str]) -> None:
    # Imported only now that Ctrl+C is looked after.
    import typer

    from mklgui.cli.output import use_utf8
    from mklgui.core.threads import ONE_THREAD

    os.environ.update(ONE_THREAD)
    module, function, _ = COMMANDS[name]
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    command = getattr(import_module(f"{__name__}.{module}"), function)
    app.command(context_settings={"help_option_names": ["-h", "--help"]})(command)
    use_utf8()
    app(arguments, prog_name=f"mklgui {name}")
