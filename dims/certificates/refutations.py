"""The refutation of anything better than a settled run's value."""

from __future__ import annotations

from typing import Any

from dims.certificates import limits
from dims.errors import TooLargeError
from dims.run import Run
from dims.split_table import SplitTable, list_splits
from dims.witnesses import ShatteredSet


def refute(run: Run[Any]) -> list[Any]:
    """Raises `Stopped` at the time limit or the size limit."""
    if run.measure == "structure":
        from dims.certificates.structures import refute_structure

        return refute_structure(run) if run.lower > 0 else []
    rows = len(run.hypothesis_class)
    if run.upper >= rows.bit_length() - 1:
        return []  # there are too few rows for anything larger
    first_splits = _splits(run, 1 << run.upper)  # those that could begin something larger
    if isinstance(run.witness, ShatteredSet):
        from dims.certificates.sets import refute_set

        return refute_set(first_splits, rows, run.upper + 1, run.check)
    if not len(first_splits.sides):
        return [[f"{(1 << rows) - 1:x}", run.upper, []]]
    from dims.certificates.trees import refute_tree
    from dims.version_spaces import VersionSpaces

    spaces = run.version_spaces or VersionSpaces(run.hypothesis_class, run.witness.rule)
    return refute_tree(_splits(run, 1), rows, run.upper, spaces, run.check)


def _splits(run: Run[Any], least: int) -> SplitTable:
    most = limits.most_row_sets(len(run.hypothesis_class)) // 2
    try:
        return list_splits(run.hypothesis_class, run.witness.rule, least, most, run.check)
    except TooLargeError:
        raise limits.Outgrown from None
