"""Yes-or-no questions that can be paused, and the loop that turns their answers into bounds.

A question is a generator. It yields the work that it has done, in word operations, at least every
few milliseconds or else calls `Budget.check` itself. It returns a witness, or None for no.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeAlias, TypeVar

from dims.cells import SparseCells
from dims.hypothesis_class import HypothesisClass
from dims.result import Witness
from dims.run import Budget, Run, Stopped
from dims.search.threads import run_together

T = TypeVar("T")
W = TypeVar("W", bound=Witness)
Steps: TypeAlias = Iterator[int]
Question: TypeAlias = Generator[int, None, T]

FIRST_SLICE = 1 << 19  # what is done in this much work is not worth starting a thread for
SLICE = 1 << 20
PYTHON_STEP = 1 << 20  # what a step of array work outside the kernels counts for
SECONDS_PER_WORK = 5e-10  # roughly
SECONDS_PER_ROUND = 0.2
HEAD_START = 1 << 28  # the work on the next lower bound before the upper one gets any
PROBE_SHARE = 8
GREEDY_WORK, GREEDY_WORK_PER_CELL = 1 << 26, 4
MAX_SCRATCH_WORDS = 1 << 29  # for all threads together, of which little is ever touched


def thread_count(budget: Budget, scratch_words: int) -> int:
    if budget.method == "greedy":  # its allowance must run out at the same place every time
        return 1
    return max(min(budget.workers, MAX_SCRATCH_WORDS // scratch_words), 1)


def in_rounds(slices: Sequence[Callable[[], bool]], budget: Budget) -> Steps:
    """Call each function, which does one `SLICE`, on a thread of its own until it returns True."""
    if len(slices) == 1:
        while not slices[0]():
            yield SLICE
        return
    calls, finished = [0] * len(slices), [False] * len(slices)

    def step(index: int, end: float) -> bool:
        if not finished[index]:
            calls[index] += 1
            finished[index] = slices[index]()
        return finished[index] or time.monotonic() > end

    while not all(finished):
        before, end = sum(calls), time.monotonic() + SECONDS_PER_ROUND
        run_together([partial(step, index, end) for index in range(len(slices))], budget.check)
        yield (sum(calls) - before) * SLICE


def answer(question: Question[T], check: Callable[[], None] | None = None) -> T:
    """Run a question to its end."""
    while True:
        try:
            next(question)
        except StopIteration as end:
            return end.value  # type: ignore[no-any-return]
        if check:
            check()


@dataclass
class _Attempt(Generic[W]):
    target: int
    question: Question[W | None]
    work: int = 0
    abandoned: bool = False


def close_in(run: Run[W], reaches: Callable[[int], Question[W | None]]) -> None:
    """Tighten the bounds of a dimension by asking whether it `reaches` one value after another.

    The upper bound falls for as long as that is instant. Then most work goes into the next lower
    bound, and once that is slow, a share into the upper bound again. The greedy method abandons a
    question after work in proportion to the size of the class.
    """
    climb = probe = None
    probe_work = 0
    while not run.settled:
        if probe is None or probe.target != run.upper:
            probe = _Attempt(run.upper, reaches(run.upper))
        if climb is None or climb.target <= run.lower:
            is_last = run.lower + 1 == run.upper
            climb = probe if is_last else _Attempt(run.lower + 1, reaches(run.lower + 1))
        is_behind = probe_work < FIRST_SLICE + max(climb.work - HEAD_START, 0) // PROBE_SHARE
        probing = not probe.abandoned and (climb.abandoned or is_behind)
        attempt = probe if probing and probe.target > climb.target else climb
        if attempt.abandoned:
            if run.method == "greedy":
                return
            raise OutOfRoom
        run.check()
        try:
            work = next(attempt.question)
        except OutOfRoom:
            attempt.abandoned = True
        except StopIteration as end:
            if end.value is None:
                run.at_most(attempt.target - 1)
            else:
                run.at_least(attempt.target, end.value)
        else:
            attempt.work += work
            probe_work += work if attempt is not climb else 0
            if run.method == "greedy":
                attempt.abandoned = attempt.work > _greedy_allowance(run.hypothesis_class)


def _greedy_allowance(hypothesis_class: HypothesisClass) -> int:
    cells = hypothesis_class.cells
    size = cells.offsets.nnz * 64 if isinstance(cells, SparseCells) else cells.codes.size
    return int(GREEDY_WORK + GREEDY_WORK_PER_CELL * size)


class OutOfRoom(Stopped):
    """A question cannot be settled, since its table of splits would be past the limit."""

    def __init__(self) -> None:
        super().__init__("the size limit")
