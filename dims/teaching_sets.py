"""The teaching dimension and the recursive teaching dimension."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias, Unpack

import numpy as np

from dims.arrays import Ints
from dims.hypothesis_class import ClassLike, HypothesisClass, as_class, counted
from dims.labels import Label
from dims.result import Result, json_name
from dims.run import Options, Run, Stopped
from dims.structure import sparse, tiny
from dims.structure.table import Table
from dims.structure.teacher import Teacher
from dims.structure.witness import SHOWN_LINES, SHOWN_NAMES, listed

Sets: TypeAlias = Mapping[int, tuple[int, ...]]  # from the position of a row to those of its points
Examples: TypeAlias = dict[Hashable, dict[Hashable, Label]]

MOST_LISTED_POINTS = 1_000_000


@dataclass(frozen=True, repr=False, eq=False)
class _Teaching:
    hypothesis_class: HypothesisClass

    def lines(self) -> list[str]:
        raise NotImplementedError

    def __repr__(self) -> str:
        return "\n".join(self.lines())

    def _labelled(self, row: int, columns: tuple[int, ...]) -> list[tuple[Hashable, int]]:
        """The name of each point, and the code of the row's label there."""
        points = np.array(columns, np.int64)
        codes = self.hypothesis_class.cells.at(np.full_like(points, row), points).tolist()
        names = self.hypothesis_class.points
        return [(names[column], code) for column, code in zip(columns, codes, strict=True)]

    def _examples(self, sets: Sets) -> Examples:
        names, labels = self.hypothesis_class.hypotheses, self.hypothesis_class.labels
        return {
            names[row]: {point: labels[code] for point, code in self._labelled(row, columns)}
            for row, columns in sets.items()
        }

    def _line(self, row: int, columns: tuple[int, ...]) -> str:
        text = self.hypothesis_class.labels.text
        first = [f"{x} = {text(code)}" for x, code in self._labelled(row, columns[:SHOWN_NAMES])]
        shown = listed([*first, *columns[SHOWN_NAMES:]])  # the others are only counted
        return f"hypothesis {self.hypothesis_class.hypotheses[row]}: {shown}"

    def _json(self, sets: Sets) -> list[dict[str, Any]]:
        names = self.hypothesis_class.hypotheses
        # Null stands for every point, where a limit left so many such rows that they fill a matrix.
        brief = sum(map(len, sets.values())) > MOST_LISTED_POINTS
        return [
            {"hypothesis": json_name(names[row]), "points": None, "labels": None}
            if brief and len(columns) == self.hypothesis_class.shape[1]
            else self._entry(row, columns)
            for row, columns in sets.items()
        ]

    def _entry(self, row: int, columns: tuple[int, ...]) -> dict[str, Any]:
        examples, text = self._labelled(row, columns), self.hypothesis_class.labels.text
        return {
            "hypothesis": json_name(self.hypothesis_class.hypotheses[row]),
            "points": [json_name(point) for point, _ in examples],
            "labels": [text(code) for _, code in examples],
        }


@dataclass(frozen=True, repr=False, eq=False)
class TeachingSets(_Teaching):
    """For each row, points on which it differs from every other row.

    Each set is a smallest one, unless a limit or method "greedy" cut the work short, or the
    class is sparse and too large for the search.
    """

    sets: tuple[tuple[int, ...], ...]  # positions, row by row

    @property
    def hardest(self) -> int | None:
        """The position of the first row with a largest set."""
        return max(range(len(self.sets)), key=lambda row: len(self.sets[row]), default=None)

    @property
    def examples(self) -> Examples:
        """For each hypothesis, by name, the labelled points that teach it."""
        return self._examples(dict(enumerate(self.sets)))

    def lines(self) -> list[str]:
        rows = sorted(range(len(self.sets)), key=lambda row: -len(self.sets[row]))
        lines = [self._line(row, self.sets[row]) for row in rows[:SHOWN_LINES]]
        if hidden := len(rows) - len(lines):
            lines.append(f"... and {hidden:,} more")
        return ["teaching sets, largest first:", *lines] if rows else ["there is nothing to teach"]

    def to_json(self) -> dict[str, Any]:
        names = self.hypothesis_class.hypotheses
        return {
            "hardest": None if self.hardest is None else json_name(names[self.hardest]),
            "teaching_sets": self._json(dict(enumerate(self.sets))),
        }


@dataclass(frozen=True, repr=False, eq=False)
class TeachingPlan(_Teaching):
    """Rounds of rows, each with points that separate it from the rows of its round and later ones.

    A plan that a limit cut short leaves rows `untaught`.
    """

    rounds: tuple[Sets, ...]

    @property
    def untaught(self) -> int:
        return len(self.hypothesis_class) - sum(map(len, self.rounds))

    @property
    def examples(self) -> list[Examples]:
        """For each round, the labelled points that teach each of its hypotheses, by name."""
        return [self._examples(sets) for sets in self.rounds]

    def lines(self) -> list[str]:
        lines = [f"teaching plan in {counted(len(self.rounds), 'round')}:"]
        for number, sets in enumerate(self.rounds[:SHOWN_LINES], 1):
            row, columns = max(sets.items(), key=lambda taught: len(taught[1]))
            others = f" (and {len(sets) - 1:,} more)" * (len(sets) > 1)
            size = counted(len(columns), "point")
            lines.append(f"round {number}, {size}: {self._line(row, columns)}{others}")
        if len(self.rounds) > SHOWN_LINES:
            lines.append(f"... and {counted(len(self.rounds) - SHOWN_LINES, 'more round')}")
        if self.untaught:
            lines.append(f"stopped with {counted(self.untaught, 'hypothesis', 'hypotheses')} left")
        return lines

    def to_json(self) -> dict[str, Any]:
        return {"rounds": [self._json(sets) for sets in self.rounds], "untaught": self.untaught}


def teaching(hypothesis_class: ClassLike, **options: Unpack[Options]) -> Result[TeachingSets]:
    """The most points that any one hypothesis needs in order to differ from all the others.

    >>> result = teaching([[0, 0, 0], [1, 0, 0], [1, 1, 0], [1, 1, 1]])
    >>> result.value, result.witness.sets
    (2, ((0,), (0, 1), (1, 2), (2,)))

    Reference: Goldman and Kearns, "On the complexity of teaching", JCSS 1995.
    """
    run: Run[TeachingSets] = Run(**options)
    rows = as_class(hypothesis_class)
    count = len(rows)
    points = tuple(range(rows.shape[1])) if count > 1 else ()
    lower, upper = (0, len(points)) if count else (-1, -1)
    run.start("teaching", rows, lower, upper, TeachingSets(rows, (points,) * count))
    return run.solve(lambda: _engines(run).teach(run))


def recursive_teaching(
    hypothesis_class: ClassLike, **options: Unpack[Options]
) -> Result[TeachingPlan]:
    """The largest teaching set used when the easiest hypotheses are removed, round after round.

    >>> result = recursive_teaching([[0, 0, 0], [1, 0, 0], [1, 1, 0], [1, 1, 1]])
    >>> result.value, result.witness.rounds
    (1, ({0: (0,), 3: (2,)}, {1: (1,), 2: (1,)}))

    Reference: Zilles, Lange, Holte and Zinkevich, "Models of cooperative teaching and learning",
    JMLR 2011.
    """
    run: Run[TeachingPlan] = Run(**options)
    rows = as_class(hypothesis_class)
    # Following the rarer label, point after point, singles out a row within log2 N points.
    upper = min(len(rows).bit_length() - 1, rows.shape[1])
    lone_row: tuple[Sets, ...] = ({0: ()},) if len(rows) == 1 else ()
    run.start("recursive_teaching", rows, min(upper, 0), upper, TeachingPlan(rows, lone_row))
    return run.solve(lambda: _engines(run).plan(run))


class _Engines(NamedTuple):
    teach: Callable[[Run[TeachingSets]], None]
    plan: Callable[[Run[TeachingPlan]], None]


def _engines(run: Run[Any]) -> _Engines:
    run.check()
    run.at_least(1)  # fewer than two rows are settled from the start
    rows = run.hypothesis_class
    if tiny.suits(rows, run):
        return _Engines(_teach_tiny, _plan_tiny)
    if sparse.is_large(rows, len(_columns(rows))):
        return _Engines(_teach_sparse, _plan_sparse)
    return _Engines(_teach, _plan)


def _columns(rows: HypothesisClass) -> Ints:
    return sparse.useful_columns(rows, np.arange(rows.shape[1]))


def _teacher(run: Run[Any]) -> Teacher:
    return Teacher(Table(run.hypothesis_class, run.check, _columns(run.hypothesis_class)), run)


def _teach(run: Run[TeachingSets]) -> None:
    teacher = _teacher(run)
    try:
        teacher.guess()
        teacher.settle(run.upper)
    finally:
        sets, (lower, upper, _) = list(run.witness.sets), teacher.bounds
        reached = np.flatnonzero((upper < teacher.width) | (lower == upper))
        for row, points in zip(reached.tolist(), teacher.teaching_sets(reached), strict=True):
            sets[row] = points
        _record(run, sets)
        run.at_least(int(lower.max()))


def _record(run: Run[TeachingSets], sets: list[tuple[int, ...]]) -> None:
    run.witness = TeachingSets(run.hypothesis_class, tuple(sets))
    run.at_most(max(map(len, sets)))


def _plan(run: Run[TeachingPlan]) -> None:
    teacher = _teacher(run)
    lower, upper, _ = teacher.bounds
    rounds: list[Sets] = []
    left, size, largest = teacher.rivals, 1, 0
    try:
        while len(left) > 1:
            teacher.restart(left)
            if run.method == "greedy":
                teacher.guess()
            teacher.settle(size)
            while run.method != "greedy" and upper[left].min() > size:
                size += 1
                run.at_least(size)
                teacher.settle(size)
            # In any plan, the first of these rows to go is taught against all the others.
            run.at_least(int(lower[left].min()))
            size = int(upper[left].min())
            easiest = upper[left] == size
            taught, left, largest = left[easiest], left[~easiest], max(largest, size)
            rounds.append(dict(zip(taught.tolist(), teacher.teaching_sets(taught), strict=True)))
            run.at_most(max(largest, len(left).bit_length() - 1))
        rounds += [{row: ()} for row in left.tolist()]
    finally:
        run.witness = TeachingPlan(run.hypothesis_class, tuple(rounds))


def _teach_tiny(run: Run[TeachingSets]) -> None:
    _record(run, tiny.teaching_sets(run.hypothesis_class.codes))
    run.at_least(run.upper)


def _plan_tiny(run: Run[TeachingPlan]) -> None:
    codes, rounds, largest = run.hypothesis_class.codes, [], 0
    left = list(range(len(codes)))
    while left:
        sets = dict(zip(left, tiny.teaching_sets(codes[left]), strict=True))
        size = min(map(len, sets.values()))
        rounds.append({row: points for row, points in sets.items() if len(points) == size})
        left, largest = [row for row in left if row not in rounds[-1]], max(largest, size)
    run.witness = TeachingPlan(run.hypothesis_class, tuple(rounds))
    run.at_most(largest)
    run.at_least(largest)


def _teach_sparse(run: Run[TeachingSets]) -> None:
    from dims.structure.sparse_teacher import SparseTeacher

    sets = list(run.witness.sets)
    try:
        teacher = SparseTeacher(run.hypothesis_class, run.check)
        for row, (lower, points) in enumerate(teacher.teaching_sets()):
            sets[row] = points
            run.at_least(lower)
    finally:
        _record(run, sets)
    raise Stopped(sparse.BOUNDS_ONLY)


def _plan_sparse(run: Run[TeachingPlan]) -> None:
    from dims.structure.sparse_teacher import SparseTeacher

    teacher = SparseTeacher(run.hypothesis_class, run.check)
    run.at_least(teacher.least)
    rounds = tuple(teacher.rounds())
    largest = max(len(points) for sets in rounds for points in sets.values())
    if largest <= run.upper:
        run.witness = TeachingPlan(run.hypothesis_class, rounds)
        run.at_most(largest)
    raise Stopped(sparse.BOUNDS_ONLY)
