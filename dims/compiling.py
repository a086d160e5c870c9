"""What the rest of the program may know of compilation, without importing Numba."""

from __future__ import annotations

import time
from collections.abc import Callable

# Called when a kernel that is not in the cache starts to compile.
listeners: list[Callable[[], None]] = []
seconds_spent = 0.0


def clock() -> float:
    """Seconds on a clock that stands still during compilation, so that limits buy search."""
    return time.monotonic() - seconds_spent
