"""Greedy teaching sets of a sparse class that is too large to make dense for the search."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce
from operator import and_

import numpy as np
from scipy.sparse import csr_array

from dims.hypothesis_class import HypothesisClass
from dims.structure.sparse import Check, entries, spans


class SparseTeacher:
    """An example is a column with a value other than the usual one. The rarest come first."""

    def __init__(self, hypothesis_class: HypothesisClass, check: Check) -> None:
        self._check = check
        height, width = hypothesis_class.shape
        matrix, span = entries(hypothesis_class, np.arange(width)), 2 * len(hypothesis_class.labels)
        in_column = np.diff(matrix.indptr)
        keys = span * np.arange(width).repeat(in_column) + matrix.data + span // 2
        keys, example, counts = np.unique(keys, return_inverse=True, return_counts=True)
        check()
        order = counts.argsort(kind="stable")
        cells = matrix.indices, order.argsort()[example]
        self._by_row = csr_array((matrix.data, cells), shape=(height, len(keys)))
        self._by_row.sort_indices()
        self._columns: list[int] = (keys[order] // span).tolist()
        by_example = self._by_row.tocsc()
        self._holders = [set(by_example.indices[at].tolist()) for at in spans(by_example, check)]
        singles_out = counts.min() == 1 or (in_column == height - 1).any()
        self.least = 1 if singles_out else 2  # no row has a smaller teaching set

    def teaching_sets(self) -> Iterator[tuple[int, tuple[int, ...]]]:
        """For each row in turn, a lower bound on its teaching set, and a teaching set."""
        for row in range(self._by_row.shape[0]):
            chosen, rivals = self._by_own_examples(row)
            own, used, lower = set(self._examples(row)), set[int](), 0
            # These rivals have all of the row's examples, so only their further ones tell.
            unmet = set(rivals)
            for rival in sorted(rivals, key=self._size):
                self._check()
                if rival in unmet:
                    further = [example for example in self._examples(rival) if example not in own]
                    chosen.add(self._columns[further[-1]])
                    unmet -= unmet & self._holders[further[-1]]
                    if used.isdisjoint(columns := [self._columns[x] for x in further]):
                        used.update(columns)
                        lower += 1
            yield max(lower, self.least), tuple(sorted(chosen))

    def rounds(self) -> Iterator[dict[int, tuple[int, ...]]]:
        """A plan. The rows with most examples go first, since no row that is left has them all."""
        sizes = np.diff(self._by_row.indptr)
        order = np.argsort(-sizes, kind="stable")
        for part in np.split(order, np.flatnonzero(np.diff(sizes[order])) + 1):
            rows = part.tolist()
            alone = rows == [order[-1]]
            yield {r: () if alone else tuple(sorted(self._by_own_examples(r)[0])) for r in rows}
            for row in rows:
                self._check()
                for example in self._examples(row):
                    self._holders[example].remove(row)

    def _examples(self, row: int) -> list[int]:
        starts = self._by_row.indptr
        examples: list[int] = self._by_row.indices[starts[row] : starts[row + 1]].tolist()
        return examples

    def _size(self, row: int) -> int:
        return int(self._by_row.indptr[row + 1] - self._by_row.indptr[row])

    def _by_own_examples(self, row: int) -> tuple[set[int], set[int]]:
        """Columns that separate the row from all rivals but those with all its examples."""
        self._check()
        examples = self._examples(row)
        if not examples:
            return set(), set(range(self._by_row.shape[0])) - {row}
        chosen, alike = examples[:1], self._holders[examples[0]]
        for example in examples[1:]:
            if len(alike) == 1:
                break
            if len(fewer := alike & self._holders[example]) < len(alike):
                chosen, alike = [*chosen, example], fewer
        for example in chosen[:-1]:  # later examples may have made an earlier one needless
            others = [other for other in chosen if other != example]
            if len(reduce(and_, (self._holders[other] for other in others))) == len(alike):
                chosen = others
        return {self._columns[example] for example in chosen}, alike - {row}
