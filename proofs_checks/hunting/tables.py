"""The census: how many classes on a grid have each combination of dimensions."""

from __future__ import annotations

import csv
import io
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from dims.errors import InputError, TooLargeError
from dims.exact import Number, as_scale
from dims.hypothesis_class import counted
from dims.io.output import write_atomically
from dims.measures import Symmetry
from dims.result import Interrupted
from dims.run import Stopped
from proofs_checks.claims.claim import Expression, common_symmetries, fingerprints
from proofs_checks.claims.syntax import TRUE, Quantity
from proofs_checks.claims.vocabulary import CustomMeasures, Definition
from proofs_checks.hunting.batches import Batch, is_batched, require_levels
from proofs_checks.hunting.grids import Grid, require_grid
from proofs_checks.hunting.orbits import Band, Shard
from proofs_checks.hunting.plans import BATCHED, ONE_BY_ONE
from proofs_checks.jobs import Job, JobOptions

if TYPE_CHECKING:
    import pandas as pd

MAX_CLASSES = 10**10  # up to symmetry
MAX_ORBITS_LISTED = 3_000_000
FORMATS = (".csv", ".tex")

_SYMMETRY_WORDS = {Symmetry.POINTS: "permuting points", Symmetry.FLIPS: "v -> 1 - v at a point"}


@dataclass(frozen=True, repr=False)
class Census:
    """Each row holds values of the measures, then "classes" (orbits) and "labelled" (all)."""

    grid: Grid
    columns: tuple[str, ...]
    rows: tuple[tuple[Any, ...], ...]
    stopped_by: str | None = None  # if set, the counts are only those made so far

    @property
    def classes(self) -> int:
        return sum(row[-2] for row in self.rows)

    @property
    def labelled(self) -> int:
        return sum(row[-1] for row in self.rows)

    def __repr__(self) -> str:
        return "\n".join(self.lines())

    def summary(self) -> list[str]:
        used = [words for kind, words in _SYMMETRY_WORDS.items() if kind in self.grid.symmetries]
        lines = [f"{counted(self.labelled, 'class', 'classes')} on {self.grid}"]
        if used:
            lines[0] += f"; {self.classes:,} up to {' and '.join(used)}"
        if self.stopped_by:
            lines.append(f"Stopped by {self.stopped_by}: every count is only a lower bound.")
        return lines

    def lines(self) -> list[str]:
        body = [[f"{v:,}" if type(v) is int else str(v) for v in row] for row in self.rows]
        table = [list(self.columns), *body]
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        return [*self.summary(), *("  ".join(map(str.rjust, row, widths)) for row in table)]

    def to_json(self) -> dict[str, Any]:
        cells = ([str(v) if isinstance(v, Fraction) else v for v in row] for row in self.rows)
        return {
            "points": self.grid.points,
            "levels": self.grid.levels,
            "symmetries": [str(kind.name).lower() for kind in self.grid.symmetries],
            "classes": self.classes,
            "labelled": self.labelled,
            "stopped_by": self.stopped_by,
            "table": [dict(zip(self.columns, row, strict=True)) for row in cells],
        }

    def to_frame(self) -> pd.DataFrame:
        import pandas as pd

        return pd.DataFrame(self._complete_rows(), columns=list(self.columns))

    def to_csv(self) -> str:
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows([self.columns, *self._complete_rows()])
        return text.getvalue()

    def to_latex(self) -> str:
        from dims.draw.latex import table

        return table(self.columns, self._complete_rows(), "r" * len(self.columns))

    def write(self, path: str | PathLike[str]) -> None:
        """Write CSV or LaTeX, as the suffix says."""
        write_atomically(path, self.to_csv() if format_of(path) == ".csv" else self.to_latex())

    def _complete_rows(self) -> list[tuple[Any, ...]]:
        if self.stopped_by:  # a bare table could not say so
            raise InputError(f"the census was stopped by {self.stopped_by}; its counts are partial")
        return list(self.rows)


def format_of(path: str | PathLike[str]) -> str:
    if (suffix := Path(path).suffix.lower()) not in FORMATS:
        raise InputError(f"a census is written as {' or '.join(FORMATS)}, and {path} is neither")
    return suffix


def census(
    points: int,
    levels: int = 2,
    columns: str | Iterable[str] | None = None,
    alpha: Number | None = None,
    *,
    measures: CustomMeasures | None = None,
    each_orbit: bool = False,
    **options: Unpack[JobOptions],
) -> Census:
    """Count the non-empty classes on exactly `points` points by the values of some measures.

    `columns` are measures as claims write them; the default is VC and Littlestone on two levels,
    and otherwise fat and sfat. Without `alpha`, a scaled one is taken at each step of the grid.
    With `each_orbit`, every orbit gets a row of its own, which lists one of its classes.

    >>> census(2)
    15 classes on 2 points with 2 levels; 5 up to permuting points and v -> 1 - v at a point
    vc  littlestone  classes  labelled
     0            0        1         4
     1            1        3        10
     2            2        1         1
    """
    require_grid(points, levels)
    if columns is None:
        columns = ("vc", "littlestone") if levels == 2 and alpha is None else ("fat", "sfat")
    quantities, definitions = _parsed(columns, measures, int(levels), alpha)
    require_levels(definitions, levels)
    grid = Grid(int(points), int(levels), common_symmetries(quantities, definitions))
    limit = MAX_ORBITS_LISTED if each_orbit else MAX_CLASSES
    if not grid.is_enumerable or grid.estimate(1, grid.size) > limit:
        raise TooLargeError(
            f"there are 2^{grid.size:,} classes on {grid}; even up to symmetry that is past the "
            f"limit of {limit:,}"
        )
    names = (*["class"] * each_orbit, *map(str, quantities), "classes", "labelled")
    parameters = {"job": "census", "points": grid.points, "levels": grid.levels}
    parameters |= {"columns": names, "measures": fingerprints(definitions)}
    band = Band(grid, 1, grid.size)
    size = (BATCHED if all(map(is_batched, quantities)) else ONE_BY_ONE).shard
    orbits: Counter[tuple[Any, ...]] = Counter()
    labelled: Counter[tuple[Any, ...]] = Counter()

    def result(stopped_by: str | None) -> Census:
        rows = [(*key, orbits[key], labelled[key]) for key in sorted(labelled)]
        if each_orbit:
            functions = [("" if levels <= 10 else ".").join(map(str, f)) for f in grid.functions()]
            rows = [(_listed(functions, row[1]), *row[2:]) for row in rows]
        return Census(grid, names, tuple(rows), stopped_by)

    count = partial(_count, quantities, definitions, each_orbit, size)
    try:
        with Job(parameters, **options) as job:
            for rows in job.map(str(grid), count, band.shards(size)):
                for *values, classes, members in rows:
                    key = tuple(Fraction(v) if isinstance(v, str) else v for v in values)
                    orbits[key] += classes
                    labelled[key] += members
    except Stopped as limit:
        return result(str(limit))
    except KeyboardInterrupt:
        raise Interrupted(result("an interrupt")) from None
    band.require_complete(labelled.total())
    return result(None)


def _parsed(
    columns: str | Iterable[str], measures: CustomMeasures | None, levels: int, alpha: Number | None
) -> tuple[list[Quantity], dict[str, Definition]]:
    steps = [Fraction(step, levels - 1) for step in range(1, levels)]
    scales = steps if alpha is None else [as_scale(alpha)]
    quantities: list[Quantity] = []
    definitions: dict[str, Definition] = {}
    for text in columns.split(",") if isinstance(columns, str) else columns:
        column = Expression(text, measures)
        if column.body.kind != "quantity" or column.condition != TRUE:
            raise InputError(f"a column is one measure, such as dual(vc) or fat(1/3), not {text!r}")
        if column.text in ("class", "classes", "labelled"):
            raise InputError(f"the census has a column named {column} already")
        quantities += (column.body.value.at(scale) for scale in scales)
        definitions |= column.definitions
    if not quantities:
        raise InputError("a census needs at least one column")
    return list(dict.fromkeys(quantities)), definitions


def _count(
    quantities: Sequence[Quantity],
    definitions: Mapping[str, Definition],
    each_orbit: bool,
    batch_size: int,
    shard: Shard,
) -> list[list[Any]]:
    """Runs on a worker. Rows of values and counts; for each orbit, its size and mask lead."""
    rows: list[list[Any]] = []
    for masks, sizes in shard.orbits(batch_size):
        batch = Batch.of_masks(shard.band.grid, masks)
        combinations, of_class = batch.combinations(quantities, definitions)
        if not all(bounds.is_exact for values in combinations for bounds in values.values()):
            raise InputError("a census needs exact values, and a measure gave only bounds")
        cells = [
            [int(v.low) if v.is_whole else str(v.low) for v in map(values.__getitem__, quantities)]
            for values in combinations
        ]
        if each_orbit:
            listed = np.column_stack([batch.row_counts, masks, of_class, sizes]).tolist()
            rows += ([count, mask, *cells[kind], 1, size] for count, mask, kind, size in listed)
        else:
            counts = np.column_stack([np.bincount(of_class), np.bincount(of_class, sizes)])
            rows += map(list.__add__, cells, counts.astype(np.int64).tolist())
    return rows


def _listed(functions: list[str], mask: int) -> str:
    """The rows of a class as words of levels. The braces stop a spreadsheet reading a number."""
    return "{" + " ".join(text for i, text in enumerate(functions) if mask >> i & 1) + "}"
