"""Which grids a search enumerates, and how far."""

from __future__ import annotations

from dataclasses import dataclass

from proofs_checks.claims.vocabulary import BUILT_IN
from proofs_checks.hunting.goals import Goal
from proofs_checks.hunting.grids import Grid
from proofs_checks.hunting.orbits import Band

FINEST_UNASKED = 16  # levels
BAND_GROWTH = 6  # each band holds about this many times as many classes as those before it
USUAL_SYMMETRIES = 4000  # with many more, enumerating costs more than measuring


@dataclass(frozen=True)
class Pace:
    """Numbers of classes, up to symmetry, for measures of one speed."""

    shard: int  # a fraction of a second
    quick: int  # worth enumerating before any other method is tried
    unasked: int  # worth enumerating on a grid that the user did not name
    proving: int  # worth enumerating to prove an example smallest
    feasible: int  # worth enumerating on a grid that the user named


BATCHED = Pace(
    shard=40_000, quick=100_000, unasked=3_000_000, proving=3_000_000, feasible=40_000_000
)
ONE_BY_ONE = Pace(shard=100, quick=1_000, unasked=1_000, proving=20_000, feasible=70_000)


@dataclass(frozen=True)
class Plan:
    """Without `levels`, the grids get finer and finer. `max_classes` replaces the pace's limits."""

    goal: Goal
    points: int
    levels: int | None
    max_classes: int | None

    @property
    def pace(self) -> Pace:
        return BATCHED if self.goal.is_batched else ONE_BY_ONE

    def grids(self) -> list[Grid]:
        """What "exhaustive" would cover: fewer points first, and then fewer levels."""
        symmetries, limit = self.goal.formula.symmetries, self.max_classes or self.pace.unasked
        grids = []
        for points in range(1, self.points + 1):
            grids.append(Grid(points, self.levels or 2, symmetries))
            for levels in range(3, 0 if self.levels else FINEST_UNASKED + 1):
                grid = Grid(points, levels, symmetries)
                if grid.is_enumerable and grid.estimate(1, grid.size) <= limit:
                    grids.append(grid)
        return grids

    def quick_rows(self, grid: Grid) -> int:
        classes = self.pace.quick // (1 + grid.order // USUAL_SYMMETRIES)
        return rows_within(grid, min(classes, self.max_classes or classes))

    def feasible_rows(self, grid: Grid, needed: int) -> int:
        """By default, a grid that cannot be taken as far as `needed` only gets its quick part."""
        if self.max_classes:
            return rows_within(grid, self.max_classes)
        classes = self.pace.feasible if needed == grid.size else self.pace.proving
        rows = rows_within(grid, classes // (1 + grid.order // USUAL_SYMMETRIES))
        return rows if rows >= needed else self.quick_rows(grid)

    def next_band(self, grid: Grid, done: int, most: int) -> Band:
        """Few rows come first, so the first band with an example holds the smallest."""
        classes = max(BAND_GROWTH * grid.estimate(1, done), self.pace.shard // 4)
        return Band(grid, done + 1, min(max(rows_within(grid, classes), done + 1), most))


def rows_within(grid: Grid, classes: int) -> int:
    """The most rows such that at most about this many classes have no more."""
    if not grid.is_enumerable:
        return 0
    return max(rows for rows in range(grid.size + 1) if grid.estimate(1, rows) <= classes)


def default_levels(goal: Goal) -> int | None:
    """2 if the formula is about binary classes, and None for finer and finer grids."""
    formula = goal.formula
    if any(definition.needs == "binary" for definition in formula.definitions.values()):
        return 2
    scaled = any(definition.scaled for definition in formula.definitions.values())
    return None if scaled or set(formula.definitions) <= set(BUILT_IN) else 2
