"""Mounts every command, and turns errors into exit codes."""

import importlib
import importlib.metadata
import io
import sys
import traceback
from collections.abc import Sequence
from functools import cache
from typing import Annotated

import typer

from dims import compiling
from dims.cli.common import Status, notify, print_lines
from dims.errors import InputError

COMMAND_MODULES = (
    "dims.cli.overview",
    "dims.cli.measures",
    "dims.cli.structure",
    "dims.cli.classes",
    "proofs_checks.cli.verify",
    "proofs_checks.cli.claims",
    "learners.cli",
    "proofs_checks.cli.reproduce",
    "proofs_checks.cli.lesson",
)


def run(arguments: Sequence[str] | None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    compiling.listeners.append(_announce_compiling)
    try:
        typer.main.get_command(build_app()).main(arguments, prog_name="shatterkit")
    except SystemExit as finished:
        return int(finished.code or 0)
    except InputError as error:
        return _refuse(str(error))
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        return _refuse(f"{place}{error.strerror or error}")
    except MemoryError:
        return _refuse("there is not enough memory for this input")
    except Exception:
        traceback.print_exc()  # Python's own exit code, 1, would read as a violated claim
        return Status.BUG
    finally:
        compiling.listeners.remove(_announce_compiling)
    return Status.ANSWERED


def build_app() -> typer.Typer:
    app = typer.Typer(add_completion=False, no_args_is_help=True)
    app.callback()(_about)
    for module in COMMAND_MODULES:
        app.add_typer(importlib.import_module(module).app)
    return app


def _print_version(wanted: bool) -> None:
    if wanted:
        print_lines([f"shatterkit {importlib.metadata.version('shatterkit')}"])
        raise typer.Exit


def _about(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Check learning theory by computation: dimensions, d-structures, claims and learners."""


def _refuse(message: str) -> Status:
    first, *rest = message.split("\n")
    for line in (f"error: {first}", *rest):
        notify(line)
    return Status.BAD_INPUT


@cache
def _announce_compiling() -> None:
    notify("compiling this search for your machine, which happens only once")
