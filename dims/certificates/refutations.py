"""The refutation of anything better than a settled run's value."""

from __future__ import annotations

from typing import Any

from dims.certificates import limits
from dims.errors import TooLargeError
from dims.run import Run
from dims.split_table import list_splits
from dims.witnesses import ShatteredSet


def refute(run: Run[Any]) -> list[Any]:
    """Raises `Stopped` at the time limit or the size limit."""
    if run.measure == "structure":
        from dims.certificates.structures import refute_structure

        return refute_structure(run) if run.lower > 0 else []
    rows = len(run.hypothesis_class)
    if run.upper >= rows.bit_length() - 1:
        return []  # there are too few rows for anything larger
    is_set = isinstance(run.witness, ShatteredSet)
    least, most = 1 << run.upper if is_set else 1, limits.most_row_sets(rows) // 2
    try:
        table = list_splits(run.hypothesis_class, run.witness.rule, least, most, run.check)
    except TooLargeError:
        raise limits.Outgrown from None
    if is_set:
        from dims.certificates.sets import refute_set

        return refute_set(table, rows, run.upper + 1, run.check)
    from dims.certificates.trees import refute_tree
    from dims.version_spaces import VersionSpaces

    spaces = run.version_spaces or VersionSpaces(run.hypothesis_class, run.witness.rule)
    return refute_tree(table, rows, run.upper, spaces, run.check)
