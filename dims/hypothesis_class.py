"""A finite hypothesis class: distinct rows of exact values, with the user's names."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from dims.arrays import Array, Floats, Ints
from dims.cells import Cells, DenseCells, SparseCells
from dims.errors import InputError
from dims.exact import brief_number
from dims.labels import Label, Labels
from dims.matrices import Matrix, Names, as_matrix

if TYPE_CHECKING:
    import pandas as pd

ClassLike: TypeAlias = Any  # a HypothesisClass, or anything that its constructor takes

_TRUE_WORDS = {"+", "t", "true", "y", "yes"}


@dataclass(frozen=True)
class Shattering:
    """Whether points are shattered; if not, `missing` is a labelling that no hypothesis gives."""

    missing: dict[Hashable, Label] | None

    def __bool__(self) -> bool:
        return self.missing is None


class HypothesisClass:
    """An immutable finite class. Rows are hypotheses and columns are points.

    `rows` is a nested list, an array, a DataFrame or a SciPy sparse matrix, of numbers or text.
    Equal rows are merged, and keep the name of the first. Names default to positions, from 0.
    `notes` say how the input was read, and appear in `describe()`.

    >>> H = HypothesisClass([[0, 0], [1, 0], [1, 1], [1, 0]], points=["a", "b"])
    >>> H.describe()
    '3 hypotheses x 2 points, labels 0/1, 1 duplicate row merged'
    >>> H.shatters(["a", "b"]).missing
    {'a': Fraction(0, 1), 'b': Fraction(1, 1)}
    """

    def __init__(
        self,
        rows: ClassLike,
        hypotheses: Iterable[Hashable] | None = None,
        points: Iterable[Hashable] | None = None,
        *,
        notes: Iterable[str] = (),
    ) -> None:
        if isinstance(rows, HypothesisClass):
            rows = rows.matrix
        matrix = as_matrix(rows, hypotheses, points)
        self._cells, self._labels, self._input_names, self._points, self._merged_values = matrix
        self._first_rows, self._row_of_input = self._cells.equal_rows(len(self._labels))
        if len(self._first_rows) < len(self._row_of_input):
            self._cells = self._cells.select(self._first_rows)
        if isinstance(self._cells, DenseCells):
            self._cells.codes.setflags(write=False)
        self._notes = tuple(notes)

    def __len__(self) -> int:
        return len(self._first_rows)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.describe()}>"

    def _repr_html_(self) -> str:
        from dims.draw.notebook import as_html

        return as_html(self)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.asarray(self.to_numpy(), dtype)

    @property
    def shape(self) -> tuple[int, int]:
        """The number of distinct hypotheses, and of points."""
        return self._cells.shape

    @cached_property
    def hypotheses(self) -> Names:
        """The name of each distinct row."""
        names = self._input_names
        if len(names) == len(self):
            return names
        return tuple(names[row] for row in self._first_rows.tolist())

    @property
    def points(self) -> Names:
        """The name of each column."""
        return self._points

    @property
    def labels(self) -> Labels:
        """The distinct values of the whole class, in increasing order."""
        return self._labels

    @property
    def cells(self) -> Cells:
        """The cells as codes, which are positions in `labels`."""
        return self._cells

    @property
    def codes(self) -> Array:
        """The codes as a read-only dense matrix. For a sparse class, prefer `cells`."""
        return self._cells.block()

    @property
    def matrix(self) -> Matrix:
        return Matrix(self._cells, self.labels, self.hypotheses, self.points)

    @property
    def is_binary(self) -> bool:
        """Whether the class has at most two labels."""
        return len(self.labels) <= 2

    @property
    def is_sparse(self) -> bool:
        return isinstance(self._cells, SparseCells)

    @property
    def row_of_input(self) -> Ints:
        """For each row that was given, the distinct row that it became."""
        return self._row_of_input.copy()

    @property
    def merged(self) -> dict[Hashable, list[Hashable]]:
        """For each hypothesis that had duplicates, their names."""
        duplicates: dict[Hashable, list[Hashable]] = {}
        kept = self._first_rows[self._row_of_input]
        names = self._input_names
        for row in np.flatnonzero(kept != np.arange(len(kept))).tolist():
            duplicates.setdefault(names[kept[row]], []).append(names[row])
        return duplicates

    def describe(self) -> str:
        """One line on what was read."""
        rows, points = self.shape
        parts = [f"{counted(rows, 'hypothesis', 'hypotheses')} x {counted(points, 'point')}"]
        parts += self._notes
        count = len(self.labels)
        if count > 2 and self.labels.numeric:
            ends = (brief_number(self.labels.number(code)) for code in (0, count - 1))
            parts.append(f"{count:,} values from {' to '.join(ends)}")
        elif count > 2:
            parts.append(f"{count:,} labels, such as {self.labels.texts[0]!r}")
        elif count:
            texts = [self.labels.text(code) for code in range(count)]
            joint = " and " if any("/" in text for text in texts) else "/"
            parts.append("labels " + ("-1/+1" if texts == ["-1", "1"] else joint.join(texts)))
        if duplicates := len(self._input_names) - rows:
            parts.append(f"{counted(duplicates, 'duplicate row')} merged")
        if merged := self._merged_values:
            parts.append(f"{counted(merged, 'value')} merged with another within rounding noise")
        return ", ".join(parts)

    def describe_json(self) -> dict[str, Any]:
        return {"hypotheses": len(self), "points": self.shape[1], "read": self.describe()}

    def point_indices(self, points: Iterable[Hashable]) -> Ints:
        """The positions of points, given by name."""
        if isinstance(points, str):
            points = [points]
        indices = []
        for name in points:
            found = self._positions_of_points.get(name, [])
            if len(found) != 1:
                known = ", ".join(map(repr, self.points[:5])) + ", ..." * (len(self.points) > 5)
                problem = "several points are" if found else "no point is"
                raise InputError(f"{problem} named {name!r}; the points are {known}")
            indices += found
        return np.array(indices, np.int64)

    @cached_property
    def _positions_of_points(self) -> dict[Hashable, list[int]]:
        positions: dict[Hashable, list[int]] = {}
        for position, name in enumerate(self.points):
            positions.setdefault(name, []).append(position)
        return positions

    def require_binary(self, what: str, instead: str = "") -> None:
        """Raise unless the class has at most two labels."""
        if not self.is_binary:
            raise InputError(
                f"{what} needs a class with two labels, and this one has {len(self.labels):,}"
                + (f"; use {instead}" if instead else "")
            )

    def require_numeric(self, what: str) -> None:
        """Raise unless every label is a number."""
        if not self.labels.numeric:
            raise InputError(
                f"{what} needs numbers, and this class has the label {self.labels.texts[0]!r}"
            )

    def bits(self) -> Array:
        """A binary class as a dense 0/1 matrix. The larger label, or yes or true, is 1."""
        self.require_binary("a 0/1 matrix")
        if len(self.labels) != 1:
            return self.codes
        label = self.labels[0]
        is_one = label.casefold() in _TRUE_WORDS if isinstance(label, str) else label > 0
        return np.full(self.shape, is_one, np.uint8)

    def floats(self) -> Floats:
        """The values, rounded to floats."""
        self.require_numeric("a matrix of floats")
        values: Floats = self.labels.floats()[self.codes]
        return values

    def to_numpy(self) -> Array:
        """The exact values: int64 where they fit, and otherwise Fractions and text."""
        labels = self.labels
        whole = labels.numeric and labels.denominator == 1 and labels.numerators.dtype != object
        values: Array = (labels.numerators if whole else np.array(list(labels), object))[self.codes]
        return values

    def to_frame(self) -> pd.DataFrame:
        """The exact values, with the names."""
        import pandas as pd

        return pd.DataFrame(self.to_numpy(), list(self.hypotheses), list(self.points))

    def subclass(self, rows: Array | None = None, points: Array | None = None) -> HypothesisClass:
        """The class of the rows and points at these positions (default: all)."""
        cells, kept = self._cells.select(rows, points).compacted(len(self.labels))
        row_names = self.hypotheses if rows is None else [self.hypotheses[i] for i in rows]
        point_names = self.points if points is None else [self.points[i] for i in points]
        return HypothesisClass(
            Matrix(cells, self.labels.select(kept), tuple(row_names), tuple(point_names))
        )

    def restrict(self, points: Iterable[Hashable]) -> HypothesisClass:
        """The class that the hypotheses induce on the named points."""
        return self.subclass(points=self.point_indices(points))

    def dual(self) -> HypothesisClass:
        """The class whose hypotheses are this one's points, and whose points are its hypotheses."""
        cells = self._cells.transposed()
        matrix = Matrix(cells, self.labels, self.points, self.hypotheses)
        return HypothesisClass(matrix, notes=[*self._notes, "dual"])

    def union(self, other: ClassLike) -> HypothesisClass:
        """The hypotheses of both classes, which must have the same points, in any order."""
        from dims.combinations import union

        return union(self, as_class(other))

    def product(self, other: ClassLike) -> HypothesisClass:
        """Every pair of hypotheses, side by side on the disjoint union of the points."""
        from dims.combinations import product

        return product(self, as_class(other))

    def shatters(self, points: Iterable[Hashable]) -> Shattering:
        """Whether a binary class gives every labelling of the named points."""
        self.require_binary("shatters", "dims.fat or dims.natarajan")
        indices = list(dict.fromkeys(self.point_indices(points).tolist()))
        # More points than this cannot all be shattered, so a missing pattern shows among them.
        tested = indices[: len(self).bit_length()]
        block = self._cells.block(points=np.array(tested, np.int64))
        seen = np.zeros(1 << len(tested), np.bool_)
        seen[block @ (1 << np.arange(len(tested)))] = True
        if seen.all():
            return Shattering(None)
        pattern = int(seen.argmin())
        labels = list(self.labels)
        if len(labels) < 2:
            labels += [label for label in map(Fraction, (0, 1)) if label not in labels]
        return Shattering({self.points[x]: labels[pattern >> i & 1] for i, x in enumerate(indices)})


def as_class(rows: ClassLike) -> HypothesisClass:
    """`rows` itself if it is a class already, and otherwise the class that it holds."""
    return rows if isinstance(rows, HypothesisClass) else HypothesisClass(rows)


def counted(count: int, singular: str, plural: str = "") -> str:
    """A count with its noun: '1 point', '1,200 points'."""
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"
