"""An adversary's moves, from a CSV file."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dims.errors import InputError
from dims.exact import as_fraction, parse_number
from dims.hypothesis_class import HypothesisClass
from learners.oracles.base import Oracle
from learners.oracles.tables import Table, unit_values


def read_moves(path: Path, oracle: Oracle) -> dict[str, Any]:
    """The arguments of `FixedSequence`.

    The columns `x` and `y` hold positions and numbers, as a transcript does. In their place,
    `point` and `label` hold the class's own names. Cost vectors take one column for each cost.
    """
    try:
        table = pd.read_csv(
            path,
            skipinitialspace=True,
            dtype={"point": str, "label": str},
            keep_default_na=False,
            na_values="",
        )
    except ValueError as error:
        raise InputError(f"cannot read {path} as CSV: {error}") from None
    for row, column in np.argwhere(table.isna())[:1]:
        raise InputError(
            f"{path} has a blank cell in row {row + 1}, column {table.columns[column]}"
        )
    if oracle.moves == "costs":
        if parse_number(table.columns[0]) is not None:
            raise InputError(f"{path} needs a header of names, or its first row would be lost")
        return {"y": table}
    if isinstance(oracle, Table):
        H = oracle.hypothesis_class
        if "x" not in table and "point" in table:
            names = {str(name): name for name in H.points}
            table["x"] = H.point_indices(names.get(text, text) for text in table["point"])
        if "y" not in table and "label" in table and oracle.moves == "labels":
            table["y"] = table["label"].map(_values_of(H, set(table["label"])))
    if "x" not in table or (oracle.moves == "labels" and "y" not in table):
        labels = ", and label or y" if oracle.moves == "labels" else ""
        raise InputError(f"{path} needs a header with point (names) or x (positions){labels}")
    return {"x": table["x"], "y": table["y"]} if oracle.moves == "labels" else {"y": table["x"]}


def _values_of(H: HypothesisClass, texts: set[str]) -> dict[str, float]:
    """The value from 0 to 1 that stands for each of these labels of the class."""
    by_code = np.zeros(len(H.labels))
    by_code[H.codes] = unit_values(H)
    known, values = dict(zip(H.labels, by_code.tolist(), strict=True)), {}
    for text in sorted(texts):
        label = text.strip() if parse_number(text) is None else as_fraction(text)
        if label not in known:
            raise InputError(f"{text!r} is not a label of the class; numbers go in a column y")
        values[text] = known[label]
    return values
