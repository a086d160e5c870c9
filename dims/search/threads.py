"""Running resumable kernels in slices, on several threads, under a budget."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait


def run_together(slices: Sequence[Callable[[], bool]], check: Callable[[], None]) -> None:
    """Call each function on a thread of its own until it returns True.

    Each call should take a few milliseconds. `check` runs between the calls of the first, and
    while waiting for the others. If it raises (or Ctrl-C does), all stop after their current call.
    """
    stop = threading.Event()

    def drive(step: Callable[[], bool]) -> None:
        while not stop.is_set() and not step():
            pass

    with ThreadPoolExecutor(max(len(slices) - 1, 1)) as pool:
        try:
            others = [pool.submit(drive, step) for step in slices[1:]]
            while not slices[0]():
                check()
            while wait(others, timeout=0.02).not_done:
                check()
            for other in others:
                other.result()
        finally:
            stop.set()
