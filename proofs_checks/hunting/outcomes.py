"""What `refute`, `find` and `maximise` return."""

from __future__ import annotations

import csv
import io
import itertools
from dataclasses import dataclass
from fractions import Fraction
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from dims.exact import brief_number, format_number
from dims.hypothesis_class import HypothesisClass, counted
from dims.io.output import write_atomically
from dims.measures import Measure
from dims.result import Result
from proofs_checks.claims.intervals import INFINITY, End, Interval, exactly
from proofs_checks.claims.readings import Reading, as_float, brief
from proofs_checks.hunting.goals import Goal

ROWS_SHOWN = 32


class Covered(NamedTuple):
    """Every class on this grid with up to `rows` rows was examined."""

    points: int
    levels: int
    rows: int

    @property
    def is_whole(self) -> bool:
        return bool(self.rows == self.levels**self.points)


@dataclass(frozen=True, repr=False, kw_only=True)
class SearchResult:
    """`verdict` is "refuted" (or "found"), "exhausted" or "stopped"; it is never "true".

    `example` is the class found, on a grid of `levels`, and `reading` shows the formula on it.
    Without an example, `levels` is the finest grid that was exhausted on all the points.
    `smallest` says that no example on that grid has fewer points, or as many and fewer rows.
    """

    goal: Goal
    verdict: str
    points: int
    levels: int | None
    example: HypothesisClass | None
    reading: Reading | None
    source: str
    smallest: bool
    covered: tuple[Covered, ...]
    classes: int  # enumerated, up to symmetry
    labelled: int
    undefined: int  # of `classes`, those with an undefined side at some scale
    undecided: int
    bound: End  # when maximising, on all that was enumerated
    candidates: int
    climbs: int
    stopped_by: str | None

    @property
    def counterexample(self) -> HypothesisClass | None:
        return self.example if self.goal.kind == "refute" else None

    @property
    def alpha(self) -> Fraction | None:
        """The scale at which the example does what was asked."""
        return self.goal.alpha if self.reading is None else self.reading.scale

    @property
    def value(self) -> float | None:
        """The largest value found when maximising, rounded."""
        return None if self._value is None else as_float(self._value)

    @property
    def _value(self) -> Interval | None:
        if self.reading is None or self.goal.kind != "maximise":
            return None
        return self.reading.value(self.goal.formula.body)

    def __bool__(self) -> bool:
        raise TypeError("a search has three outcomes; use .verdict or .example")

    def __repr__(self) -> str:
        return "\n".join(self.lines())

    def lines(self) -> list[str]:
        lines = [
            f"{self.verdict}: {self.goal.formula}",
            *(f"  {line}" for line in self._findings()),
        ]
        if self.example is None or not self.smallest or self.goal.kind == "maximise":
            lines += [f"  {line}" for line in self._coverage()]
        return lines

    def to_json(self) -> dict[str, Any]:
        rows = None if self.example is None else self.example.to_numpy().tolist()
        maximising = self.goal.kind == "maximise"
        bound = as_float(exactly(self.bound)) if maximising and abs(self.bound) < INFINITY else None
        return {
            "claim": self.goal.formula.text,
            "verdict": self.verdict,
            "counterexample" if self.goal.kind == "refute" else "example": rows
            and [[v.numerator if v.denominator == 1 else str(v) for v in row] for row in rows],
            "points": self.points,
            "levels": self.levels,
            "alpha": None if self.alpha is None else format_number(self.alpha),
            **({} if self.reading is None else self.reading.to_json()),
            **({"maximum": self.value, "bound": bound} if maximising else {}),
            "smallest": self.smallest,
            "source": self.source or None,
            "exhaustive": [covered._asdict() for covered in self.covered],
            "classes": self.classes,
            "labelled": self.labelled,
            "undefined": self.undefined,
            "undecided": self.undecided,
            "stopped_by": self.stopped_by,
        }

    def certificates(self) -> dict[str, Result[Any]]:
        """Each measure of the example that has certificates, computed with proof, by file name."""
        results = {}
        if self.example is not None and self.reading is not None:
            for quantity in (q.at(self.reading.at) for q in self.goal.formula.quantities):
                measure = self.goal.formula.definitions[quantity.name]
                if isinstance(measure, Measure) and measure.certified:
                    subject = self.example.dual() if quantity.dual else self.example
                    scale = [] if quantity.scale is None else [quantity.scale]
                    words = ["dual"] * quantity.dual + [quantity.name, *map(str, scale)]
                    name = "-".join(words).replace("/", "_")
                    results[f"{name}.json"] = measure.calculator(subject, *scale, proof=True)
        return results

    def write(self, folder: str | PathLike[str]) -> list[Path]:
        """Write the example as class.csv, its certificates and summary.txt. Returns the paths."""
        if self.example is None:
            return []
        certificates = self.certificates()
        text = io.StringIO()
        header = [f"x{x}" for x in range(1, self.example.shape[1] + 1)]
        csv.writer(text, lineterminator="\n").writerows([header, *self.example.to_numpy().tolist()])
        Path(folder).mkdir(parents=True, exist_ok=True)
        write_atomically(Path(folder, "class.csv"), text.getvalue())
        for name, result in certificates.items():
            result.certificate.write(Path(folder, name))
        write_atomically(Path(folder, "summary.txt"), f"{self!r}\n")
        return [Path(folder, name) for name in ("class.csv", *certificates, "summary.txt")]

    def _findings(self) -> list[str]:
        if self.example is None or self.reading is None:
            return self._nothing_found()
        rows, points = self.example.shape
        size = f"{counted(rows, 'row')} on {counted(points, 'point')} with {self.levels} levels"
        cells = [list(map(str, row)) for row in self.example.to_numpy().tolist()]
        width = max(len(cell) for row in cells for cell in row)
        table = ["  " + " ".join(cell.rjust(width) for cell in row) for row in cells[:ROWS_SHOWN]]
        table += [f"  and {rows - ROWS_SHOWN} more rows"] * (rows > ROWS_SHOWN)
        lines = [*filter(None, [str(self.reading)]), f"{size}, from {self.source}:", *table]
        if self._value is not None:
            return [self._maximum(self._value), *lines]
        if self.goal.alpha is None and (self.alpha or 0) > 1:
            lines.append("This scale is above 1. To leave such scales out, add 'if a <= 1'.")
        if self.smallest:
            return [*lines, "Proved smallest on this grid: by points, and then by rows."]
        return [*lines, "Not proved smallest."]

    def _maximum(self, value: Interval) -> str:
        if self.verdict != "exhausted" or self.source != "enumeration":
            stop = f" (stopped by {self.stopped_by})" if self.stopped_by else ""
            return f"largest value found: {brief(value)}{stop}"
        if self.bound <= value.high:
            return f"maximum over the classes enumerated: {brief(value)}"
        cap = "" if self.bound == INFINITY else f", and at most {brief(exactly(self.bound))}"
        return f"supremum over the classes enumerated: at least {brief(value)}{cap}"

    def _nothing_found(self) -> list[str]:
        if self.verdict == "exhausted":
            return [f"none {self._scope()}, exhaustive"]
        lines = [f"none found, but stopped by {self.stopped_by}"]
        if self.undefined and self.goal.kind == "refute":
            classes = counted(self.undefined, "class", "classes")
            lines.append(
                f"A side is undefined for {classes}; add 'if ...' to leave such cases out."
            )
        if self.undecided:
            lines.append(f"{counted(self.undecided, 'class', 'classes')} could not be decided.")
        return lines

    def _scope(self) -> str:
        scale = ", at every scale" if self.goal.formula.has_scale else ""
        if scale and self.goal.alpha is not None:
            scale = f", at a = {brief_number(self.goal.alpha)}"
        finest = min(max(_whole_levels(self.covered, n)) for n in range(1, self.points + 1))
        return f"on up to {counted(self.points, 'point')} with {finest} levels{scale}"

    def _coverage(self) -> list[str]:
        grids = []
        whole = {n: _whole_levels(self.covered, n) for n in range(1, self.points + 1)}
        for levels, group in itertools.groupby(whole, whole.__getitem__):
            if levels:
                grids.append(f"{_range(list(group), 'point')} with {_range(levels, 'level')}")
        grids += [
            f"{counted(points, 'point')} with {levels} levels and up to {counted(rows, 'row')}"
            for points, levels, rows in self.covered
            if rows < levels**points
        ]
        total = f"{counted(self.classes, 'class', 'classes')} up to symmetry"
        lines = [f"Enumerated {total}, {self.labelled:,} in all:", *(f"  {g}" for g in grids)]
        others = [
            f"{counted(self.candidates, 'class', 'classes')} built from named families",
            counted(self.climbs, "local search", "local searches"),
        ]
        tried = [text for text, n in zip(others, (self.candidates, self.climbs), strict=True) if n]
        return lines * bool(grids) + [f"Also tried {' and '.join(tried)}."] * bool(tried)


def _whole_levels(covered: tuple[Covered, ...], points: int) -> list[int]:
    return [each.levels for each in covered if each.points == points and each.is_whole]


def _range(numbers: list[int], noun: str) -> str:
    return f"{numbers[0]} to " * (len(numbers) > 1) + counted(numbers[-1], noun)
