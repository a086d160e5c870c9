"""One search: enumeration where it is feasible, then families and local search, then shrinking."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from typing import Any, TypeVar

import numpy as np

from proofs_checks.claims.intervals import INFINITY, End
from proofs_checks.hunting import walks
from proofs_checks.hunting.batches import Batch
from proofs_checks.hunting.candidates import Candidate, candidates
from proofs_checks.hunting.goals import Find, Goal
from proofs_checks.hunting.grids import Grid
from proofs_checks.hunting.orbits import Shard
from proofs_checks.hunting.plans import Plan
from proofs_checks.jobs import Job

S = TypeVar("S")

CANDIDATES_PER_SHARD = 8
CLIMBING_LEVELS = (2, 3, 4, 5, 7, 9)  # where the user names no grid


@dataclass
class Tally:
    """What enumeration met. `undefined` and `undecided` count classes up to symmetry."""

    classes: int = 0
    labelled: int = 0
    undefined: int = 0
    undecided: int = 0
    bound: End = -INFINITY

    def add(self, other: Tally) -> None:
        self.classes += other.classes
        self.labelled += other.labelled
        self.undefined += other.undefined
        self.undecided += other.undecided
        self.bound = max(self.bound, other.bound)

    def to_json(self) -> list[Any]:
        return [self.classes, self.labelled, self.undefined, self.undecided, str(self.bound)]

    @classmethod
    def from_json(cls, stored: list[Any]) -> Tally:
        classes, labelled, undefined, undecided, bound = stored
        number = float(bound) if "inf" in bound else Fraction(bound)
        return cls(classes, labelled, undefined, undecided, number)


@dataclass
class Hunt:
    """Everything here is true at every moment, so a limit can end the search anywhere."""

    plan: Plan
    seed: int
    restarts: int
    best: Find | None = None
    source: str = ""
    tally: Tally = field(default_factory=Tally)
    rows_done: dict[Grid, int] = field(default_factory=dict)  # every class this small was met
    candidates_tried: int = 0
    climbs: int = 0

    def __post_init__(self) -> None:
        self.goal = self.plan.goal
        self.rows_done = dict.fromkeys(self.plan.grids(), 0)

    @property
    def is_complete(self) -> bool:
        return all(done == grid.size for grid, done in self.rows_done.items())

    @property
    def is_satisfied(self) -> bool:
        return self.best is not None and self.goal.kind != "maximise"

    def rows_that_matter(self, grid: Grid) -> int:
        """Once there is an example, only smaller classes do."""
        if self.best is None or not self.is_satisfied or grid[:2] < self.best.size[:2]:
            return grid.size
        return len(self.best.rows) - 1 if grid[:2] == self.best.size[:2] else 0

    def run(self, job: Job) -> None:
        for grid in self.rows_done:
            self._enumerate(job, grid, self.plan.quick_rows(grid))
        if self._has_gaps():
            self.try_candidates(job, "named families", range(1, self.plan.points + 1))
        self._enumerate_the_feasible(job)
        if self._has_gaps() and not self.is_satisfied:
            self._climb(job)
            self._enumerate_the_feasible(job)

    def _enumerate_the_feasible(self, job: Job) -> None:
        for grid in self.rows_done:
            self._enumerate(job, grid, self.plan.feasible_rows(grid, self.rows_that_matter(grid)))

    def _has_gaps(self) -> bool:
        if self.plan.levels is None and not self.is_satisfied:
            return True  # there are always finer grids
        return any(done < self.rows_that_matter(grid) for grid, done in self.rows_done.items())

    def _enumerate(self, job: Job, grid: Grid, most: int) -> None:
        while self.rows_done[grid] < (limit := min(most, self.rows_that_matter(grid))):
            band = self.plan.next_band(grid, self.rows_done[grid], limit)
            survey = partial(_survey, self.goal, self.plan.pace.shard)
            before = self.tally.labelled
            for found, tally in job.map(str(band), survey, band.shards(self.plan.pace.shard)):
                self.tally.add(Tally.from_json(tally))
                self._offer(Find.from_json(found), "enumeration")
            band.require_complete(self.tally.labelled - before)
            self.rows_done[grid] = band.most

    def try_candidates(self, job: Job, source: str, points: range) -> None:
        untried = [
            (rows, levels)
            for rows, levels in candidates(points[-1], self.plan.levels)
            if rows.shape[1] in points and self._is_open(rows.shape[1], levels, len(rows))
        ]
        shards = [
            untried[start : start + CANDIDATES_PER_SHARD]
            for start in range(0, len(untried), CANDIDATES_PER_SHARD)
        ]
        for shard in self._try(job, source, _best_candidate, shards):
            self.candidates_tried += len(shard)

    def _climb(self, job: Job) -> None:
        grids = [
            (points, levels)
            for points in range(1, min(self.plan.points, walks.MOST_POINTS) + 1)
            for levels in ([self.plan.levels] if self.plan.levels else CLIMBING_LEVELS)
            if self._is_open(points, levels, levels**points)
        ]
        starts = [
            (points, levels, (self.seed, restart))
            for restart, (points, levels) in zip(range(self.restarts), itertools.cycle(grids))
        ]
        for _ in self._try(job, "local search", _climb_once, starts):
            self.climbs += 1

    def _is_open(self, points: int, levels: int, rows: int) -> bool:
        """Whether such a class has not been enumerated, and would be of interest."""
        if self.best is not None and self.is_satisfied and (points, levels, rows) >= self.best.size:
            return False
        return rows > self.rows_done.get(Grid(points, levels, self.goal.formula.symmetries), 0)

    def _try(
        self, job: Job, source: str, attempt: Callable[[Goal, S], Any], shards: Sequence[S]
    ) -> Iterator[S]:
        """Yields each shard once it is tried, until one satisfies; then shrinks what was found."""
        improved = False
        for index, found in enumerate(job.map(source, partial(attempt, self.goal), shards)):
            improved |= self._offer(Find.from_json(found), source)
            yield shards[index]
            if improved and self.is_satisfied:
                break
        if improved and self.best is not None:
            shrinking = partial(_shrunk, self.goal, self.plan.levels is None)
            (small,) = job.map(f"shrinking what {source} gave", shrinking, [self.best])
            self._offer(Find.from_json(small), f"{source}, shrunk")

    def _offer(self, found: Find | None, source: str) -> bool:
        if found is None or not found.beats(self.best):
            return False
        self.best, self.source = found, source
        return True


# The functions below run on the workers, and return JSON.


def _survey(goal: Goal, batch: int, shard: Shard) -> list[Any]:
    best, tally = None, Tally()
    for masks, sizes in shard.orbits(batch):
        assessed = goal.assess(Batch.of_masks(shard.band.grid, masks))
        if (found := assessed.best()) and found.beats(best):
            best = found
        counts = list(
            zip(np.bincount(assessed.of_class).tolist(), assessed.assessments, strict=True)
        )
        undefined = sum(count for count, each in counts if each.undefined)
        undecided = sum(count for count, each in counts if each.undecided)
        bound = max(each.bound for each in assessed.assessments)
        tally.add(Tally(len(masks), int(sizes.sum()), undefined, undecided, bound))
    return [best and best.to_json(), tally.to_json()]


def _best_candidate(goal: Goal, shard: Sequence[Candidate]) -> Any:
    best = None
    for rows, levels in shard:
        if (found := goal.assess(Batch.of_classes([rows], levels)).best()) and found.beats(best):
            best = found
    return best and best.to_json()


def _climb_once(goal: Goal, start: tuple[int, int, tuple[int, int]]) -> Any:
    found = walks.climb(goal, *start)
    return found and found.to_json()


def _shrunk(goal: Goal, coarsen: bool, found: Find) -> Any:
    return walks.shrink(goal, found, coarsen=coarsen).to_json()
