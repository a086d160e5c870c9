"""How code deep inside a computation lets the time limit and the progress line act."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from dims.run import Budget

_current: ContextVar[Budget | None] = ContextVar("budget", default=None)


@contextmanager
def pausing_for(budget: Budget) -> Iterator[None]:
    token = _current.set(budget)
    try:
        yield
    finally:
        _current.reset(token)


def pause_point(_status: str = "") -> None:
    """Raise `Stopped` if the time is up. It also serves as the `progress` of a calculator."""
    if budget := _current.get():
        budget.check()
