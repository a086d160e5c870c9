"""From the containers that users hold (lists, arrays, DataFrames, sparse matrices) to cells."""

from __future__ import annotations

import re
import sys
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import chain
from os import PathLike
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from dims import floats
from dims.arrays import Array
from dims.cells import Cells, DenseCells, SparseCells, require_listable
from dims.encoding import BadCellError, encode
from dims.errors import InputError
from dims.labels import Labels

Names: TypeAlias = Sequence[Hashable]

OLD_INDEX = re.compile(r"Unnamed: 0(\.\d+)?")  # pandas' name for an index saved and read again


class Matrix(NamedTuple):
    """Cells with their labels and names. Rows may still repeat."""

    cells: Cells
    labels: Labels
    hypotheses: Names
    points: Names
    merged_values: int = 0


def as_matrix(
    rows: Any,
    hypotheses: Iterable[Hashable] | None,
    points: Iterable[Hashable] | None,
    printed: bool = False,
) -> Matrix:
    if isinstance(rows, Matrix):
        count, width = rows.cells.shape
        return Matrix(
            rows.cells,
            rows.labels,
            rows.hypotheses if hypotheses is None else _names(hypotheses, count, "hypotheses"),
            rows.points if points is None else _names(points, width, "points"),
            rows.merged_values,
        )
    if is_instance(rows, "pandas", "DataFrame"):
        while len(rows.columns) and OLD_INDEX.fullmatch(str(rows.columns[0])):
            rows = rows.set_index(rows.columns[0])
        hypotheses = rows.index.tolist() if hypotheses is None else hypotheses
        points = rows.columns.tolist() if points is None else points
        rows = _frame_values(rows)
    sparse = "scipy.sparse" in sys.modules and sys.modules["scipy.sparse"].issparse(rows)
    if not sparse:
        rows = _as_array(rows)
        if rows.shape == (0,):
            points = tuple(points if points is not None else ())
            rows = rows.reshape(0, len(points))
    if rows.ndim != 2:
        raise InputError(
            "a class is a table with one row per hypothesis and equally long rows, "
            f"not an array of shape {rows.shape}"
        )
    row_names = _names(hypotheses, rows.shape[0], "hypotheses")
    point_names = _names(points, rows.shape[1], "points")
    try:
        if sparse:
            cells, labels, merged = _sparse_cells(rows)
            return Matrix(cells, labels, row_names, point_names, merged)
        require_listable(*rows.shape)
        codes, labels, merged = encode(rows, printed=printed)
    except BadCellError as error:
        row, point = divmod(error.position, rows.shape[1])
        raise InputError(
            f"the cell in row {row_names[row]!r}, column {point_names[point]!r} {error}"
        ) from None
    return Matrix(DenseCells(codes), labels, row_names, point_names, merged)


def is_instance(value: object, module: str, name: str) -> bool:
    # A module that nobody has imported has no instances, and importing it is slow.
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], name))


def _names(names: Iterable[Hashable] | None, count: int, what: str) -> Names:
    if names is None:
        return range(count)
    listed = tuple(names.tolist() if isinstance(names, np.ndarray) else names)
    if len(listed) != count:
        raise InputError(f"{len(listed)} names were given for {count} {what}")
    return listed


def _as_array(rows: Any) -> Array:
    if type(rows) is np.ndarray and rows.ndim == 2:
        return rows
    if isinstance(rows, str | bytes | PathLike):
        raise InputError("a class is a table of values; to open a file, call dims.read")
    if is_instance(rows, "networkx", "Graph"):
        raise InputError("a class is a table of values; for a graph, call dims.neighbourhoods")
    if isinstance(rows, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(rows), np.array(None), rows.data.astype(object))
    if hasattr(rows, "__array__"):
        return np.asarray(rows)
    if isinstance(rows, Mapping) or not isinstance(rows, Iterable):
        raise InputError(f"a class is a table of values, not a {type(rows).__name__}")
    rows = list(rows)
    if any(isinstance(row, set | frozenset | str) for row in rows):
        raise InputError("rows must be lists of values; call dims.from_sets or dims.from_bits")
    try:
        array = np.asarray(rows)
    except ValueError:
        raise InputError("every row of a class must have one value per point") from None
    # NumPy would turn numbers into text beside text, round big integers, and widen float32.
    widened = (
        array.dtype == np.float64 and array.ndim == 2 and np.float32 in map(type, chain(*rows))
    )
    if array.dtype.kind in "US" or _has_big_floats(array) or widened:
        return np.array([list(row) for row in rows] if widened else rows, object)
    return array


def _has_big_floats(array: Array) -> bool:
    return array.dtype.kind == "f" and bool((np.abs(array) >= np.float64(2**53)).any())


def _frame_values(frame: Any) -> Array:
    types = set(frame.dtypes)
    if len(types) <= 1 and all(isinstance(dtype, np.dtype) for dtype in types):
        return np.asarray(frame.to_numpy())
    columns = []
    for _, series in frame.items():
        if series.hasnans:
            columns.append(series.to_numpy(object, na_value=None))
            continue
        column = series.to_numpy()
        if column.dtype.kind == "f" and column.itemsize < 8 and np.isfinite(column).all():
            column = floats.as_meant(column)
        columns.append(column)
    if all(column.dtype.kind in "biuf" for column in columns):
        stacked = np.stack(columns, axis=1)
        if not _has_big_floats(stacked):
            return stacked
    return np.stack([column.astype(object) for column in columns], axis=1)


def _sparse_cells(rows: Any) -> tuple[Cells, Labels, int]:
    from scipy.sparse import csr_array

    matrix = csr_array(rows, copy=True)
    matrix.sum_duplicates()
    # One more zero stands for all the cells that are not stored.
    values = np.append(matrix.data, matrix.dtype.type(0))
    try:
        codes, labels, merged = encode(values, np.append(matrix.indices, 0))
    except BadCellError as error:
        row = int(np.searchsorted(matrix.indptr, error.position, side="right")) - 1
        error.position = row * matrix.shape[1] + int(matrix.indices[error.position])
        raise
    background = int(codes[-1])
    offsets = csr_array(
        (codes[:-1].astype(np.int32) - background, matrix.indices, matrix.indptr), matrix.shape
    )
    offsets.eliminate_zeros()
    cells: Cells = SparseCells(offsets, background)
    if offsets.nnz == matrix.shape[0] * matrix.shape[1]:
        cells, kept = cells.compacted(len(labels))
        labels = labels.select(kept)
    return cells, labels, merged
