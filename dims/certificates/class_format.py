"""The class as a certificate holds it: exact labels, and rows of positions among them."""

from __future__ import annotations

from fractions import Fraction
from itertools import pairwise
from typing import Any

import numpy as np

from dims.arrays import Array
from dims.cells import SparseCells
from dims.errors import TooLargeError
from dims.exact import format_number
from dims.hypothesis_class import HypothesisClass

MAX_CERTIFIED_CELLS = 10_000_000
MAX_CERTIFIED_LABELS = 2_000_000
MAX_CERTIFIED_DIGITS = 4000
SPARSE_SHARE = 1 / 8  # a listed cell of a sparse row takes several times the room of a dense one


def require_certifiable(hypothesis_class: HypothesisClass) -> None:
    """Refuse a class that is too large to write into a certificate."""
    cells, (rows, points) = hypothesis_class.cells, hypothesis_class.shape
    stored = cells.offsets.nnz if isinstance(cells, SparseCells) else rows * points
    if stored > MAX_CERTIFIED_CELLS or len(hypothesis_class.labels) > MAX_CERTIFIED_LABELS:
        raise TooLargeError(
            f"a certificate holds its class, up to {MAX_CERTIFIED_CELLS:,} stored cells and "
            f"{MAX_CERTIFIED_LABELS:,} values; this class has {stored:,} and "
            f"{len(hypothesis_class.labels):,}"
        )


def number_to_json(number: Fraction) -> str:
    text = format_number(number)
    if max(map(len, text.split("/"))) > MAX_CERTIFIED_DIGITS:
        raise TooLargeError(f"a certificate holds numbers of up to {MAX_CERTIFIED_DIGITS:,} digits")
    return text


def class_to_json(hypothesis_class: HypothesisClass) -> dict[str, Any]:
    labels, cells = hypothesis_class.labels, hypothesis_class.cells
    described = {
        "points": list(map(str, hypothesis_class.points)),
        "labels": [label if isinstance(label, str) else number_to_json(label) for label in labels],
    }
    points: Array
    if isinstance(cells, SparseCells):
        background, ends = cells.background, cells.offsets.indptr
        points, codes = cells.offsets.indices, cells.offsets.data + background
    else:
        counts = np.bincount(cells.codes.ravel(), minlength=1)
        background = int(counts.argmax())
        if cells.codes.size - counts[background] >= SPARSE_SHARE * cells.codes.size:
            return {**described, "rows": cells.codes.tolist()}
        listed = cells.codes != background
        points, codes = np.nonzero(listed)[1], cells.codes[listed]
        ends = np.append(0, listed.sum(axis=1).cumsum())
    pairs = np.stack([points, codes], axis=1).tolist()
    rows = [pairs[start:end] for start, end in pairwise(ends.tolist())]
    return {**described, "background": background, "rows": rows}
