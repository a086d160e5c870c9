"""Shattered sets and trees. They find their hypotheses in the class itself, not in a search."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from dims.arrays import Ints
from dims.exact import brief_number, format_number
from dims.hypothesis_class import HypothesisClass
from dims.result import json_name
from dims.splits import NO_SPLITS, ORDER, SplitRule, Splits

SHOWN_DEPTH = 4


@dataclass(frozen=True, repr=False, eq=False)
class _Shattered:
    """What sets and trees share. A path is a tuple of 0 (below) and 1 (above), one per level."""

    hypothesis_class: HypothesisClass
    rule: SplitRule = ORDER
    splits: Splits = NO_SPLITS

    @property
    def depth(self) -> int:
        raise NotImplementedError

    def _splits_at(self, level: int, paths: Ints) -> Ints:
        """The split that follows each path of `level` steps, given as a binary number."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return "\n".join(self.lines())

    def lines(self) -> list[str]:
        raise NotImplementedError

    @property
    def points(self) -> tuple[Hashable, ...]:
        """The name of each split's point."""
        return tuple(self.hypothesis_class.points[x] for x in self.splits.point.tolist())

    @cached_property
    def levels(self) -> tuple[Fraction, ...] | None:
        """Each split's witness level, halfway between its sides; None for labels without order."""
        labels = self.hypothesis_class.labels
        if self.rule.kind != "order" or not labels.numeric:
            return None
        bounds = zip(self.splits.below.tolist(), self.splits.above.tolist(), strict=True)
        return tuple((labels.number(below) + labels.number(above)) / 2 for below, above in bounds)

    @cached_property
    def rows(self) -> Ints:
        """The first row that realises each path, with paths in increasing binary order."""
        cells = self.hypothesis_class.cells
        rows = np.arange(cells.shape[0])
        if not len(rows):
            return rows
        paths = np.zeros_like(rows)
        for level in range(self.depth):
            asked = self.splits.take(self._splits_at(level, paths))
            below, above = self.rule.sides(cells.at(rows, asked.point), asked.below, asked.above)
            rows, paths = rows[below | above], (2 * paths + above)[below | above]
        realised, first = np.unique(paths, return_index=True)
        allowed = self.rule.allows(self.hypothesis_class.labels, self.splits)
        if len(realised) < 1 << self.depth or not allowed:
            raise AssertionError("the witness is not shattered, which is a bug")
        return rows[first]

    @property
    def hypotheses(self) -> dict[tuple[int, ...], Hashable]:
        """For each path, the name of a hypothesis that realises it."""
        names = self.hypothesis_class.hypotheses
        return {
            tuple(map(int, self._path_text(path))): names[row]
            for path, row in enumerate(self.rows.tolist())
        }

    def condition(self, split: int, above: bool) -> str:
        """One side of a split in words, such as 'h(x2) <= 0.25'."""
        labels = self.hypothesis_class.labels
        point = self.hypothesis_class.points[self.splits.point[split]]
        code = int(
            (self.splits.above if above or self.rule.kind == "rest" else self.splits.below)[split]
        )
        label = labels[code]
        if self.rule.kind == "order" and len(labels) > 2:
            relation = ">=" if above else "<="
        else:
            relation = "!=" if self.rule.kind == "rest" and not above else "="
        return f"h({point}) {relation} {label if isinstance(label, str) else brief_number(label)}"

    def _path_text(self, path: int) -> str:
        return format(path + (1 << self.depth), "b")[1:]

    def _split_json(self, split: int) -> dict[str, Any]:
        labels = self.hypothesis_class.labels
        return {
            "point": json_name(self.hypothesis_class.points[self.splits.point[split]]),
            "level": None if self.levels is None else format_number(self.levels[split]),
            "below": None if self.rule.kind == "rest" else labels.text(self.splits.below[split]),
            "above": labels.text(self.splits.above[split]),
        }


class ShatteredSet(_Shattered):
    """Splits at distinct points, such that each choice of sides is realised by a hypothesis."""

    @property
    def depth(self) -> int:
        """The number of points."""
        return len(self.splits.point)

    def shortened(self, depth: int) -> ShatteredSet:
        """The first `depth` points."""
        return ShatteredSet(self.hypothesis_class, self.rule, self.splits.take(np.arange(depth)))

    def _splits_at(self, level: int, paths: Ints) -> Ints:
        return np.full_like(paths, level)

    def to_json(self) -> dict[str, Any]:
        names = self.hypothesis_class.hypotheses
        return {
            "points": [json_name(point) for point in self.points],
            "splits": [self._split_json(split) for split in range(self.depth)],
            "hypotheses": {
                self._path_text(path): json_name(names[row])
                for path, row in enumerate(self.rows.tolist())
            },
        }

    def lines(self) -> list[str]:
        if not self.depth:
            return ["the witness is empty"]
        lines = ["shattered set: " + ", ".join(map(str, self.points))]
        if not self.hypothesis_class.is_binary:
            for split in range(self.depth):
                sides = f"0 is {self.condition(split, False)}, 1 is {self.condition(split, True)}"
                lines.append(
                    sides + (f" (level {brief_number(self.levels[split])})" if self.levels else "")
                )
        names = self.hypothesis_class.hypotheses
        shown = self.rows[: 1 << SHOWN_DEPTH].tolist()
        lines += [f"{self._path_text(path)}: hypothesis {names[r]}" for path, r in enumerate(shown)]
        if hidden := len(self.rows) - len(shown):
            lines.append(f"... and {hidden:,} more patterns")
        return lines


class ShatteredTree(_Shattered):
    """A complete binary tree of splits, each of whose paths is realised by a hypothesis.

    Node 0 is the root, and node i has the children 2i + 1 (below) and 2i + 2 (above).
    """

    @property
    def depth(self) -> int:
        """The number of splits on each path."""
        return len(self.splits.point).bit_length()

    def shortened(self, depth: int) -> ShatteredTree:
        """The first `depth` levels."""
        nodes = np.arange((1 << depth) - 1)
        return ShatteredTree(self.hypothesis_class, self.rule, self.splits.take(nodes))

    def _splits_at(self, level: int, paths: Ints) -> Ints:
        return paths + (1 << level) - 1

    def _leaf(self, node: int) -> Hashable:
        return self.hypothesis_class.hypotheses[int(self.rows[node - len(self.splits.point)])]

    def to_json(self) -> dict[str, Any]:
        def subtree(node: int) -> dict[str, Any]:
            if node >= len(self.splits.point):
                return {"hypothesis": json_name(self._leaf(node))}
            children = [subtree(2 * node + 1), subtree(2 * node + 2)]
            return {**self._split_json(node), "children": children}

        return {"depth": self.depth, "tree": subtree(0) if len(self.rows) else None}

    def lines(self) -> list[str]:
        if not self.depth:
            return ["the witness is empty"]
        shown = self.depth if self.depth <= SHOWN_DEPTH else SHOWN_DEPTH - 1

        def branches(node: int, level: int) -> list[str]:
            lines = []
            for above in (False, True):
                child = 2 * node + 1 + above
                line = "  " * level + self.condition(node, above)
                if level + 1 == self.depth:
                    lines.append(f"{line}: hypothesis {self._leaf(child)}")
                elif level + 1 == shown:
                    lines.append(f"{line}: ... {self.depth - shown} more levels")
                else:
                    lines += [line, *branches(child, level + 1)]
            return lines

        return [
            f"shattered tree of depth {self.depth}, {len(self.rows):,} leaves:",
            *branches(0, 0),
        ]
