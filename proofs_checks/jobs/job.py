"""A job maps functions over shards, and yields the results in order wherever they were computed."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import (
    FIRST_COMPLETED,
    Executor,
    Future,
    wait,
)
from contextlib import ExitStack
from os import PathLike
from statistics import fmean
from typing import Any, Self, TypedDict, TypeVar

from dims.errors import InputError
from dims.run import Budget, Progress
from proofs_checks.jobs.checkpoints import Checkpoint
from proofs_checks.jobs.executors import dask_cluster, local_processes, lost_worker_errors
from proofs_checks.jobs.pauses import pausing_for

S = TypeVar("S")

SECONDS_WORTH_A_POOL = 3.0  # starting processes and loading kernels in them takes about half this
SHARDS_QUEUED_PER_WORKER = 3


class JobOptions(TypedDict, total=False):
    """Where and for how long a job runs. None of these changes the result of a finished job."""

    workers: int | None  # local processes (default: all cores), or the size of `executor`
    executor: Executor | None
    scheduler: str | None  # the address of a Dask scheduler
    checkpoint: str | PathLike[str] | None
    time_limit: float | None  # seconds
    progress: Progress


class Job(Budget):
    """`parameters` are JSON values that identify the work; a checkpoint with others is refused.

    >>> with Job({"job": "absolute values"}) as job:
    ...     list(job.map("small numbers", abs, [-1, 2, -3]))
    [1, 2, 3]
    """

    def __init__(
        self,
        parameters: Mapping[str, Any],
        *,
        workers: int | None = None,
        executor: Executor | None = None,
        scheduler: str | None = None,
        checkpoint: str | PathLike[str] | None = None,
        time_limit: float | None = None,
        progress: Progress = False,
    ) -> None:
        super().__init__(time_limit=time_limit, workers=workers, progress=progress)
        if executor is not None and scheduler is not None:
            raise InputError("give an executor or a scheduler, not both")
        self._checkpoint = Checkpoint(checkpoint, parameters)
        self._executor, self._scheduler = executor, scheduler
        self._is_local = executor is None and scheduler is None
        self._size: Callable[[], int] = lambda: self.workers
        self._resources = ExitStack()
        self._status = "starting"

    def __enter__(self) -> Self:
        if self._scheduler is not None:
            cluster = dask_cluster(self._scheduler)
            self._executor, self._size = self._resources.enter_context(cluster)
        self._resources.callback(self.close)
        self._resources.enter_context(pausing_for(self))
        return self

    def __exit__(self, *_: object) -> None:
        with self._resources:
            self._checkpoint.save()

    def status(self) -> str:
        return self._status

    def map(self, stage: str, function: Callable[[S], Any], shards: Sequence[S]) -> Iterator[Any]:
        """`function(shard)` for each shard in order, as JSON would hold it.

        `stage` names this call in the progress line and the checkpoint. The function must be
        deterministic and picklable. Leaving the loop early drops the shards that are left.
        Raises `dims.run.Stopped` at the time limit.
        """
        key = f"{stage} / {len(shards)}"
        missing = (i for i in range(len(shards)) if not self._checkpoint.has(key, i))
        running: dict[Future[Any], int] = {}
        seconds_each: list[float] = []
        try:
            for wanted in range(len(shards)):
                self._status = f"{stage}: {wanted:,} of {len(shards):,} parts done"
                while not self._checkpoint.has(key, wanted):
                    self.check()
                    self._start_pool_if_it_pays(seconds_each, len(shards) - wanted)
                    if self._executor is None:
                        started = self.elapsed
                        self._checkpoint.add(key, wanted, function(shards[wanted]))
                        seconds_each.append(self.elapsed - started)
                    else:
                        room = SHARDS_QUEUED_PER_WORKER * max(self._size(), 1) - len(running)
                        for index in itertools.islice(missing, max(room, 0)):
                            running[self._executor.submit(function, shards[index])] = index
                        for future in wait(running, 0.05, FIRST_COMPLETED).done:
                            self._checkpoint.add(key, running.pop(future), future.result())
                    self._checkpoint.save_if_due()
                yield self._checkpoint.get(key, wanted)
        except lost_worker_errors() as error:
            raise OSError("the workers were lost; a checkpoint keeps what they finished") from error
        finally:
            # Killing a local pool fails on a cancelled future, so its few shards are left to it.
            for future in () if self._is_local else running:
                future.cancel()

    def _start_pool_if_it_pays(self, seconds_each: list[float], shards_left: int) -> None:
        """Shards run in place until they prove slow. The first also pays for imports."""
        typical = seconds_each[1:] or [seconds / 2 for seconds in seconds_each]
        possible = self._executor is None and self.workers > 1 and shards_left > 1
        if possible and typical and shards_left * fmean(typical) > SECONDS_WORTH_A_POOL:
            self._executor = self._resources.enter_context(local_processes(self.workers))
