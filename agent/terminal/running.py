"""Runs a command line: exit 0 when handled, 2 for bad input, 1 for a fault, and no traceback unasked."""

from __future__ import annotations

import io
import sys
import traceback
import warnings
from collections.abc import Sequence

import typer

from agent.llm.errors import ModelServerError
from agent.process import tune_process
from agent.terminal.output import say
from indices.errors import InputError
from retriever.remote.errors import EndpointError


def new_app(description: str) -> typer.Typer:
    return typer.Typer(
        help=description,
        epilog="Add --debug to any command to see the traceback of an error.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )


def run(app: typer.Typer, name: str, arguments: Sequence[str] | None = None) -> int:
    """The exit code. `--debug` may stand anywhere among the arguments."""
    given = sys.argv[1:] if arguments is None else arguments
    debug = "--debug" in given
    tune_process()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            app([argument for argument in given if argument != "--debug"], prog_name=name)
    except SystemExit as stop:
        return stop.code if isinstance(stop.code, int) else 1
    except Exception as error:
        if debug:
            say(traceback.format_exc(), stderr=True)
        report(error, debug=debug)
        return 2 if isinstance(error, InputError) else 1
    return 0


def report(error: Exception, *, debug: bool = False) -> None:
    if isinstance(error, InputError | ModelServerError | EndpointError | OSError):
        message = str(error)
    else:
        message = f"{type(error).__name__}: {error}" + ("" if debug else "\nAdd --debug for the traceback.")
    say(f"Error: {message}", "red", stderr=True)


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    say(f"Warning: {message}", "yellow", stderr=True)
