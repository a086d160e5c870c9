"""Which sets of columns fail to be a d-structure, and a smallest one that succeeds."""

from __future__ import annotations

from typing import Any

import numpy as np

import dims
from dims.hypothesis_class import HypothesisClass
from dims.run import Budget

SEARCH_SECONDS = 10.0  # after these, the page states bounds on the smallest d


def structure_answers(H: HypothesisClass, budget: Budget) -> dict[str, Any]:
    """Columns fail exactly when they all lie in one of the sets on which two rows agree.

    Each of `agreements` is such a set as a hexadecimal bit mask, then the first pair of rows
    that agree exactly there, then the number of such pairs.
    """
    first, second = np.triu_indices(len(H), 1)
    masks = np.zeros(len(first), np.uint64)
    for position, column in enumerate(H.codes.T):
        masks |= (column[first] == column[second]).astype(np.uint64) << np.uint64(position)
    distinct, pairs, counts = np.unique(masks, return_index=True, return_counts=True)
    order = np.argsort(pairs)
    columns = (distinct[order], first[pairs[order]], second[pairs[order]], counts[order])
    budget.check()
    smallest = dims.d_structure(H, time_limit=min(SEARCH_SECONDS, budget.remaining / 2), workers=1)
    return {
        "agreements": [
            [f"{mask:x}", *rest]
            for mask, *rest in zip(*(column.tolist() for column in columns), strict=True)
        ],
        "lower": smallest.lower,
        "best": sorted(map(int, smallest.witness.columns)),
    }
