"""The d-structure that Generalized FTPL perturbs, checked against the class that it plays on."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from typing import Any

import dims
from dims.arrays import Ints
from dims.errors import InputError
from dims.structure.regret import RegretBound
from learners.oracles.base import Oracle
from learners.oracles.tables import Table, require_binary


def checked_structure(oracle: Oracle, structure: Any) -> tuple[Ints, RegretBound]:
    """The structure's columns, and the regret bound that they give with this oracle's losses."""
    witness = getattr(structure, "witness", getattr(structure, "structure", structure))
    if structure is None:
        columns = oracle.separating_points()
    elif witness is None:
        raise InputError("this answer holds no d-structure")
    else:
        columns = oracle.points_of(witness)
        if not oracle.separates(columns):
            raise InputError("as far as can be checked, these columns are not a d-structure here")
    span, one = Fraction(oracle.loss_range), Fraction(1)
    if isinstance(oracle, Table) and not oracle.binary:
        bound = dims.structure.Structure(oracle.hypothesis_class, tuple(columns.tolist())).regret
        assert bound is not None  # a table that is not binary holds numbers
        return columns, replace(bound, loss_range=span)
    require_binary(oracle, "Generalized FTPL without a table")
    return columns, RegretBound(len(columns), 2, one, span, one)
