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
SLICE = 1 << 21
SECONDS_PER_WORK = 5e-10  # roughly
SECONDS_PER_ROUND = 0.2
HEAD_START = 1 << 28  # the work on the next lower bound before the upper one gets any
PROBE_SHARE = 8
GREEDY_WORK, GREEDY_WORK_PER_CELL = 1 << 26, 16
MAX_SCRATCH_WORDS = 1 << 29  # for all threads together, of which little is ever touched
OUT_OF_ROOM = "the size limit"


def thread_count(budget: Budget, scratch_words: int) -> int:
    if budget.method == "greedy":  # its allowance must run out at the same place every time
        return 1
    return max(min(budget.workers, MAX_SCRATCH_WORDS // scratch_words), 1)


def in_rounds(slices: Sequence[Callable[[], bool]], budget: Budget, work: int = SLICE) -> Steps:
    """Call each function, which does `work`, on a thread of its own until it returns True."""
    if len(slices) == 1:
        while not slices[0]():
            yield work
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
        yield (sum(calls) - before) * work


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

    Most work goes into the next lower bound. Once that is slow, a share goes into refuting the
    upper bound, which is the easier the further off it is. The greedy method abandons a question
    after work in proportion to the size of the class.
    """
    allowance = GREEDY_WORK + GREEDY_WORK_PER_CELL * _stored_cells(run.hypothesis_class)
    climb = probe = None
    while not run.settled:
        if climb is None or climb.target <= run.lower:
            climb = _Attempt(run.lower + 1, reaches(run.lower + 1))
        attempt = climb
        if climb.target < run.upper and (climb.abandoned or climb.work > HEAD_START):
            if probe is None or probe.target != run.upper:
                spent = 0 if probe is None or run.method == "greedy" else probe.work
                probe = _Attempt(run.upper, reaches(run.upper), spent)
            behind = PROBE_SHARE * probe.work < climb.work - HEAD_START
            if not probe.abandoned and (climb.abandoned or behind):
                attempt = probe
        if attempt.abandoned:
            if run.method == "greedy":
                return
            raise Stopped(OUT_OF_ROOM)
        run.check()
        try:
            attempt.work += next(attempt.question)
            attempt.abandoned = run.method == "greedy" and attempt.work > allowance
        except OutOfRoom:
            attempt.abandoned = True
        except StopIteration as end:
            if end.value is None:
                run.at_most(attempt.target - 1)
            else:
                run.at_least(attempt.target, end.value)


def _stored_cells(hypothesis_class: HypothesisClass) -> int:
    cells = hypothesis_class.cells
    return int(cells.offsets.nnz * 64 if isinstance(cells, SparseCells) else cells.codes.size)


class OutOfRoom(Stopped):
    """A question cannot be settled, since its table of splits would be past the limit."""

    def __init__(self) -> None:
        super().__init__(OUT_OF_ROOM)
