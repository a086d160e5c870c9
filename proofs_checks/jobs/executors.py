"""The two executors that a job can start by itself: local processes, and a Dask cluster."""

from __future__ import annotations

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor
from contextlib import contextmanager

from dims.errors import InputError

SECONDS_TO_CONNECT = 5


@contextmanager
def local_processes(workers: int) -> Iterator[Executor]:
    """A pool that needs no `__main__` guard, takes lambdas, and dies with its parent."""
    import loky

    pool = loky.ProcessPoolExecutor(workers, initializer=_follow_parent, initargs=(os.getpid(),))
    try:
        with _interrupts_ignored():  # workers inherit this, which leaves Ctrl-C to the parent
            pool.submit(int)
        yield pool
    finally:
        pool.shutdown(kill_workers=True)


@contextmanager
def dask_cluster(address: str) -> Iterator[tuple[Executor, Callable[[], int]]]:
    """An executor on a running cluster, and a function that counts the cluster's threads."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError("a scheduler needs Dask: install shatterkit[cluster]") from None
    try:
        client = Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        yield client.get_executor(pure=False), lambda: sum(client.nthreads().values())


def lost_worker_errors() -> tuple[type[BaseException], ...]:
    """What a future raises once its executor gives up. Dask does so after a few lost workers."""
    dask = sys.modules.get("distributed")
    return BrokenExecutor, CancelledError, *([dask.KilledWorker] if dask else [])


@contextmanager
def _interrupts_ignored() -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)


def _follow_parent(parent: int) -> None:
    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
