"""The one transient line on standard error that shows progress, on a terminal or in a notebook."""

from functools import cache

from rich.console import Console
from rich.status import Status
from rich.text import Text


@cache
def _status() -> Status:
    return Status("", console=Console(stderr=True))


def show(text: str) -> None:
    _status().update(Text(text))
    _status().start()


def hide() -> None:
    _status().stop()
