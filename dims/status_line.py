"""The one transient line on standard error that shows progress, on a terminal or in a notebook."""

from functools import cache

from rich.console import Console
from rich.live import Live
from rich.spinner import Spinner
from rich.text import Text

from dims.io.output import printable


@cache
def _display() -> tuple[Live, Spinner]:
    spinner = Spinner("dots")
    # By default rich would send what is printed meanwhile to standard error as well.
    return Live(
        spinner, console=Console(stderr=True), transient=True, redirect_stdout=False
    ), spinner


def show(text: str) -> None:
    live, spinner = _display()
    spinner.update(text=Text(printable(text)))
    live.start(refresh=True)


def hide() -> None:
    _display()[0].stop()
