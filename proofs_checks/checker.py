"""Checks a shatterkit certificate. This file needs only Python 3.11, and may be copied.

Usage: python checker.py CERTIFICATE [SECONDS]
Exit status: 0 both bounds verified, 3 the witness side alone, 1 rejected, 2 unreadable.
The format, and why each rule is sound, is in docs/certificate-format.md.
Sets of rows are integers: row r is bit r. A cell holds a *code*, a position in `labels`.
"""

import json
import math
import re
import sys
import time
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import pairwise
from typing import Any, NamedTuple, TypeVar

MAX_BYTES, MAX_TABLE_BITS, DEFAULT_SECONDS = 1 << 29, 1 << 33, 600.0
SETS, TREES = ("vc", "fat", "pseudo"), ("littlestone", "sfat", "sequential_pseudo")
BINARY, SCALED = ("vc", "littlestone"), ("fat", "sfat")
NUMBER = re.compile(r"-?[0-9]{1,4000}(/[1-9][0-9]{0,4000}|\.[0-9]{1,4000})?")

T = TypeVar("T")
Question = tuple[int, list[tuple[range, str]]]
Splits = dict[tuple[int, int], tuple[int, int]]  # (point, code) -> (rows below, rows above)


class Rejected(Exception):
    """The certificate does not prove its claim."""


class Unfinished(Exception):
    """The refutation needs more time or memory than the checker may use."""


class Verdict(NamedTuple):
    measure: str
    lower: int | None
    upper: int | None
    note: str = ""  # why one bound is None, which means that it was not verified

    @property
    def both_sides(self) -> bool:
        return self.lower is not None and self.upper is not None

    def __str__(self) -> str:
        if self.both_sides:
            return f"verified both bounds: {self.measure} = {self.lower}"
        bound = f">= {self.lower}" if self.upper is None else f"<= {self.upper}"
        return f"verified the witness side alone: {self.measure} {bound} ({self.note})"


def require(condition: object, reason: str) -> None:
    if not condition:
        raise Rejected(reason)


def typed(value: Any, kind: type[T], what: str) -> T:
    if type(value) is not kind:  # not isinstance: true is no integer
        name = {int: "an integer", str: "a string", list: "a list", dict: "an object"}[kind]
        raise Rejected(f"{what} must be {name}")
    return value


def index(value: Any, count: int, what: str) -> int:
    if type(value) is not int or not 0 <= value < count:
        raise Rejected(f"{what} must be a whole number below {count}")
    return value


def items(value: Any, count: int, what: str) -> list[Any]:
    if type(value) is not list or len(value) != count:
        raise Rejected(f"{what} must be a list of length {count}")
    return value


def number(value: Any, what: str) -> Fraction:
    require(type(value) in (int, str) and NUMBER.fullmatch(str(value)), f"{what} must be a number")
    return Fraction(value)


class Class:
    """The class. Each row maps points to codes, and leaves out those with the background code."""

    def __init__(self, data: Any) -> None:
        data = typed(data, dict, "the class")
        self.points = [typed(x, str, "a name") for x in typed(data.get("points"), list, "points")]
        texts = [typed(x, str, "a label") for x in typed(data.get("labels"), list, "labels")]
        self.labels = [Fraction(text) if NUMBER.fullmatch(text) else text for text in texts]
        self.numbers = [label for label in self.labels if isinstance(label, Fraction)]
        require(all(a < b for a, b in pairwise(self.numbers)), "numeric labels must increase")
        require(len(set(texts)) == len(texts), "the labels must be distinct")
        uses = Counter(self.points)
        self.named = {name: x for x, name in enumerate(self.points) if uses[name] == 1}
        sparse = "background" in data
        self.background = index(data["background"], len(texts), "the background") if sparse else 0
        self.rows = [self.read_row(row, sparse) for row in typed(data.get("rows"), list, "rows")]
        distinct = {str(sorted(row.items())) for row in self.rows}
        require(len(distinct) == len(self.rows), "the rows must be distinct")
        self.everything = (1 << len(self.rows)) - 1

    def read_row(self, row: Any, sparse: bool) -> dict[int, int]:
        if sparse:
            pairs = [items(pair, 2, "a sparse cell") for pair in typed(row, list, "a row")]
            cells = {index(x, len(self.points), "a cell's point"): code for x, code in pairs}
            require(len(cells) == len(pairs), "a row gives one point twice")
        else:
            cells = dict(enumerate(items(row, len(self.points), "a row")))
        count, skipped = len(self.labels), self.background
        return {x: code for x, code in cells.items() if index(code, count, "a code") != skipped}

    def code(self, row: int, point: int) -> int:
        return self.rows[row].get(point, self.background)

    def point(self, name: Any) -> int:
        """A witness gives a point by its position or by its name."""
        if type(name) is not str:
            return index(name, len(self.points), "a point")
        require(name in self.named, f"there is no single point named {name[:40]!r}")
        return self.named[name]


class Checker:
    """The rules. Each `check_` and `refute_` method returns only if its bound holds."""

    def __init__(self, hypotheses: Class, claim: dict[str, Any], seconds: float) -> None:
        self.hypotheses, self.deadline, self.bits = hypotheses, time.monotonic() + seconds, 0
        measure = self.name = self.measure = typed(claim.get("measure"), str, "the measure")
        require(measure in (*SETS, *TREES, "structure"), f"unknown measure {measure[:40]!r}")
        scale = "alpha" if measure in SCALED else "min_gap" if measure == "structure" else ""
        unknown = claim.keys() - {"measure", "lower", "upper", scale or "measure"}
        require(not unknown, f"a claim about {measure} has a field that means nothing to it")
        self.gap = Fraction(0)
        if measure in SCALED or scale in claim:
            self.gap = number(claim.get(scale), scale)
            require(self.gap > 0, f"{scale} must be positive")
            self.name += f"({scale} {self.gap})"
        if measure in BINARY:
            require(len(hypotheses.labels) <= 2, f"{measure} needs at most two labels")
        elif measure != "structure" or self.gap:
            require(hypotheses.numbers == hypotheses.labels, f"{measure} needs numeric labels")
        self.listed: list[dict[int, list[int]]] = [{} for _ in hypotheses.points]
        for position, row in enumerate(hypotheses.rows):
            for x, code in row.items():
                self.listed[x].setdefault(code, []).append(position)

    def spend(self, row_sets: int = 0) -> bool:
        """True while within the limits. `row_sets` is the change in the number of stored sets."""
        self.bits += row_sets * (len(self.hypotheses.rows) + 256)
        if time.monotonic() > self.deadline:
            raise Unfinished("the checker ran out of time")
        if self.bits > MAX_TABLE_BITS:
            raise Unfinished("the checker's tables are past their limit")
        return True

    def column(self, x: int) -> dict[int, int]:
        """The set of rows with each code at x."""
        sets = {}
        for code, rows in self.listed[x].items():
            self.spend(1)
            packed = bytearray(len(self.hypotheses.rows) // 8 + 1)
            for row in rows:
                packed[row // 8] |= 1 << row % 8
            sets[code] = int.from_bytes(packed, "little")
        self.spend(1)
        sets[self.hypotheses.background] = self.hypotheses.everything - sum(sets.values())
        return {code: rows for code, rows in sorted(sets.items()) if rows}

    def question(self, split: Any) -> Question:
        """A split of the witness: its point, and the codes and wording of each side."""
        x = self.hypotheses.point(typed(split, dict, "each split of the witness").get("point"))
        values, labels = self.hypotheses.numbers, self.hypotheses.labels
        if self.measure in BINARY:
            require("level" not in split, f"a split for {self.measure} has no level")
            stop, start, words = 1, 1, [f"= {label!s:.60}" for label in (*labels, "other", "other")]
        else:
            level = number(split.get("level"), "a level")
            low, high = level - self.gap / 2, level + self.gap / 2
            start = bisect_left(values, high)
            stop = bisect_right(values, low) if self.gap else start
            words = [f"<= {low}" if self.gap else f"< {low}", f">= {high}"]
        below, above = (repr(f"{self.hypotheses.points[x][:40]} {w[:60]}") for w in words[:2])
        return x, [(range(stop), below), (range(start, len(labels)), above)]

    def ask(self, question: Question, rows: list[int], path: str) -> list[tuple[list[int], str]]:
        """The rows below and above, each with the path that leads there."""
        x, sides = question
        cells = []
        for codes, words in sides:
            kept = [row for row in rows if self.hypotheses.code(row, x) in codes]
            cells.append((kept, f"{path}, {words}" if path else words))
            require(kept, f"no hypothesis realises the path {cells[-1][1]}")
        return cells

    def check_set(self, witness: Any, size: int) -> None:
        cells = [(list(range(len(self.hypotheses.rows))), "")]
        for question in map(self.question, items(witness, size, "the shattered set")):
            cells = [side for rows, path in cells for side in self.ask(question, rows, path)]

    def check_tree(self, witness: Any, depth: int) -> None:
        nodes = [(witness, list(range(len(self.hypotheses.rows))), "")]
        for _ in range(depth):  # the nodes double and need a row each, so this ends soon
            parents, nodes = nodes, []
            for node, rows, path in parents:
                require(node is not None, f"the tree ends after {path or 'no split'}")
                below, above = self.ask(self.question(node), rows, path)
                nodes += [(node.get("below"), *below), (node.get("above"), *above)]
        require(all(node is None for node, _, _ in nodes), f"the tree is deeper than {depth}")

    def splits(self, least: int) -> Splits:
        """For each value v of each point, the rows at most v and those at least v + alpha.

        Left out: a split with fewer than `least` rows on a side, one whose successor has the same
        rows above (and more below), and one with the same two sides as an earlier one.
        """
        values, splits, seen = self.hypotheses.numbers, {}, set()
        for x, listed in enumerate(self.listed):
            if self.spend() and sum(map(len, listed.values())) < least:
                continue  # the side without the background is too small
            column = self.column(x)
            codes, up_to = list(column), [0]  # up_to[i]: the rows with any of the first i codes
            for rows in column.values():
                self.spend(2)
                up_to.append(up_to[-1] | rows)
            starts = list(range(1, len(codes) + 1))
            if self.gap:
                here = [values[code] for code in codes]
                starts = [bisect_left(here, value + self.gap) for value in here]
            for i, (start, next_start) in enumerate(pairwise(starts)):
                below, above = up_to[i + 1], up_to[-1] - up_to[start]
                large = min(below.bit_count(), above.bit_count()) >= least
                sides = (min(below, above), max(below, above))
                self.spend()
                if large and start < next_start and sides not in seen:
                    seen.add(sides)
                    splits[x, codes[i]] = below, above
        return splits

    def refute_set(self, cells: list[int], splits: Splits, needed: int, branches: Any) -> None:
        """No `needed` of the splits shatter every cell."""
        require(needed, "the refutation reaches a shattered set that is larger than claimed")
        least = 1 << (needed - 1)  # each half of a cell has this many patterns still to show
        for cell in sorted(cells, key=int.bit_count):
            splits = {
                name: sides
                for name, sides in splits.items()
                if (cell & sides[0]).bit_count() >= least and (cell & sides[1]).bit_count() >= least
            }
            if self.spend() and len(splits) < needed:
                return
        for branch in typed(branches, list, "the branches"):
            x, code, inner = items(branch, 3, "a branch")
            name = typed(x, int, "a branch's point"), typed(code, int, "a branch's code")
            require(name in splits, "a branch names no remaining split")
            sides = splits.pop(name)
            self.spend(2 * len(cells))
            self.refute_set([c & side for c in cells for side in sides], splits, needed - 1, inner)
            self.spend(-2 * len(cells))
        require(len({x for x, _ in splits}) < needed, "the refutation leaves a case open")

    def refute_tree(self, upper: int, steps: Any) -> None:
        """Each step shows that no tree deeper than `depth` is shattered by `rows`."""
        steps = [items(step, 3, "a step") for step in typed(steps, list, "the steps")]
        lowest = min((index(step[1], upper + 1, "a step's depth") for step in steps), default=0)
        splits = list(self.splits(1 << lowest).values())  # counting closes the others in each step
        proven: list[tuple[int, int]] = []
        for text, depth, uses in steps:
            self.spend(1)
            require(re.fullmatch("[0-9a-f]+", typed(text, str, "a row set")), "rows must be in hex")
            rows, least = int(text, 16), 1 << depth
            require(rows <= self.hypotheses.everything, "a step has a row outside the class")
            cited = [proven[index(i, len(proven), "a use")] for i in typed(uses, list, "the uses")]
            require(all(bound < depth for _, bound in cited), "a step uses one that is no lower")
            shallow = {space for space, _ in cited if self.spend()}
            for below, above in splits:
                below, above = below & rows, above & rows
                if below.bit_count() < least or above.bit_count() < least:
                    continue  # too few rows for the leaves of a subtree
                if below not in shallow and above not in shallow:
                    self.spend()
                    inside = (below & s == below or above & s == above for s in shallow)
                    require(any(inside), f"step {len(proven)} leaves a split open")
            proven.append((rows, depth))
        whole = (self.hypotheses.everything, upper)
        require(proven[-1:] == [whole], "the last step must be the claim about the whole class")

    def eligible(self, x: int) -> bool:
        """Whether the distinct values of a column are `min_gap` apart."""
        codes = set(self.listed[x])
        if sum(map(len, self.listed[x].values())) < len(self.hypotheses.rows):
            codes.add(self.hypotheses.background)
        values = (self.hypotheses.numbers[code] for code in sorted(codes))
        return not self.gap or all(b - a >= self.gap for a, b in pairwise(values))

    def check_structure(self, witness: Any, size: int) -> None:
        chosen = {self.hypotheses.point(x) for x in items(witness, size, "the structure")}
        require(all(map(self.eligible, chosen)), "a column has a gap below min_gap")
        first: dict[str, int] = {}
        for position, row in enumerate(self.hypotheses.rows):
            twin = first.setdefault(str(sorted(c for c in row.items() if c[0] in chosen)), position)
            require(twin == position, f"rows {twin} and {position} agree on the structure")

    def refute_structure(self, size: int, moves: Any) -> None:
        """No `size` columns separate all rows. A case is (cells, open columns, columns taken)."""
        first_with: dict[frozenset[int], tuple[int, dict[int, int]]] = {}
        for x in filter(self.eligible, range(len(self.listed))):
            column = self.column(x)
            first_with.setdefault(frozenset(column.values()), (x, column))
        columns = dict(first_with.values())

        def capacity(allowed: list[int], count: int) -> int:
            return math.prod(len(columns[x]) for x in allowed[: min(count, 64)])

        def cut(cells: Iterable[int], x: int) -> Iterator[int]:
            self.spend()
            for cell in cells:
                while cell:
                    piece = cell & columns[x][self.hypotheses.code(cell.bit_length() - 1, x)]
                    cell ^= piece
                    yield piece

        def case(parts: Iterable[int], allowed: list[int], taken: set[int], cost: int) -> Any:
            """Close the columns that leave a piece too large for the rest to separate."""
            self.spend(cost)
            cells = sorted((c for c in parts if c & (c - 1)), key=int.bit_count, reverse=True)
            require(cells, "the refutation reaches a structure that is smaller than claimed")
            room = capacity(allowed, size - len(taken) - 1) if len(taken) < size else 0
            large = [cell for cell in cells if cell.bit_count() > room]
            fits = (x for x in allowed if all(p.bit_count() <= room for p in cut(large, x)))
            return cells, [] if not room else list(fits if large else allowed), taken, cost

        widest_first = sorted(columns, key=lambda x: -len(columns[x]))
        cases = [case([self.hypotheses.everything], widest_first, set(), 1)]
        for move in typed(moves, list, "the moves"):
            require(cases, "there are moves after the last case")
            cells, allowed, taken, cost = cases[-1]
            left = size - len(taken)
            if type(move) is int:  # first the case with this column, then the rest without it
                require(move in columns and move not in taken and left, "a branch is not allowed")
                allowed[:] = [x for x in allowed if x != move]
                cost = len(cells) * len(columns[move]) + len(allowed) + len(taken)
                cases.append(case(cut(cells, move), allowed, taken | {move}, cost))
                continue
            if typed(move, list, "a move"):
                self.check_packing(move, allowed, taken, left)
            else:
                require(cells[0].bit_count() > capacity(allowed, left), "counting leaves a case")
            cases.pop()
            self.spend(-cost)
        require(not cases, "the refutation leaves a case open")

    def check_packing(self, groups: Any, allowed: list[int], taken: set[int], left: int) -> None:
        """A column marks a group's rows outside its largest piece. All but one need a mark."""
        rows, code, total = self.hypotheses.rows, self.hypotheses.code, 0
        loads: Counter[int] = Counter()
        for group in groups:
            require(len(typed(group, list, "a group")) > 2, "a group needs two rows and a weight")
            members = {index(row, len(rows), "a group's row") for row in group[:-1]}
            weight, first = index(group[-1], 1 << 63, "a weight"), rows[group[0]].items()
            total += weight * (len(members) - 1)
            for x in {x for row in members if self.spend() for x, _ in first ^ rows[row].items()}:
                self.spend()
                pieces = Counter(code(row, x) for row in members)
                loads[x] += weight * (len(members) - max(pieces.values()))
        heaviest = sorted((loads[x] for x in allowed), reverse=True)[:left]
        require(sum(heaviest) + sum(loads[x] for x in taken) < total, "a packing is too light")

    def verdict(self, claim: dict[str, Any], witness: Any, refutation: Any) -> Verdict:
        """The witness proves one bound. The other, if it is claimed, needs the refutation."""
        rows, is_minimum = len(self.hypotheses.rows), self.measure == "structure"
        shown, other = map(claim.get, ("upper", "lower") if is_minimum else ("lower", "upper"))
        value, note = typed(shown, int, "the witness's bound"), "there is no refutation"
        require(other is None or typed(other, int, "a bound") == value, "the bounds must be equal")
        if is_minimum:
            self.check_structure(witness, value)
        else:
            require(value >= 0 if rows else value == -1, "only the empty class has dimension -1")
            (self.check_set if self.measure in SETS else self.check_tree)(witness, max(value, 0))
        try:
            if other is not None and is_minimum and value > 0:
                self.refute_structure(value - 1, refutation)
            elif other is None or is_minimum or rows < 1 << (value + 1):
                pass  # nothing is claimed, or there are too few rows for anything larger
            elif self.measure in SETS:
                cells = [self.hypotheses.everything]
                self.refute_set(cells, self.splits(1 << value), value + 1, refutation)
            else:
                self.refute_tree(value, refutation)
        except Unfinished as limit:
            other, note = None, str(limit)
        lower, upper = (other, value) if is_minimum else (value, other)
        return Verdict(self.name, lower, upper, note if other is None else "")


def verify(certificate: Any, seconds: float = DEFAULT_SECONDS) -> Verdict:
    """The verified bounds of a parsed certificate. Raises `Rejected` if it has any fault."""
    data = typed(certificate, dict, "a certificate")
    require(data.get("format") == "shatterkit-certificate", "this is no shatterkit certificate")
    require(typed(data.get("version"), int, "the version") == 1, "this checker knows version 1")
    claim = typed(data.get("claim"), dict, "the claim")
    try:
        rules = Checker(Class(data.get("class")), claim, seconds)
        return rules.verdict(claim, data.get("witness"), data.get("refutation"))
    except ValueError:  # Python converts no more than 4,300 digits to or from text
        raise Rejected("a number is too long") from None


def unambiguous(fields: list[tuple[str, Any]]) -> dict[str, Any]:
    """Parsers differ in which of two equal keys they keep."""
    require(len(found := dict(fields)) == len(fields), "an object has the same key twice")
    return found


def load(path: str) -> Any:
    """Parse a file. Decimals stay text, so that none is rounded."""
    with open(path, "rb") as file:
        raw = file.read(MAX_BYTES + 1)
    require(len(raw) <= MAX_BYTES, f"the file is past the limit of {MAX_BYTES:,} bytes")
    try:
        return json.loads(raw, parse_float=str, object_pairs_hook=unambiguous)
    except (ValueError, RecursionError) as error:
        raise Rejected(f"the file is not usable JSON: {error}") from None


def main(arguments: list[str]) -> int:
    try:
        path, seconds = arguments if len(arguments) == 2 else (*arguments, str(DEFAULT_SECONDS))
        if not float(seconds) >= 0:
            raise ValueError
        verdict = verify(load(path), float(seconds))
        text, status = str(verdict), 0 if verdict.both_sides else 3
    except Rejected as reason:
        text, status = f"rejected: {reason}", 1
    except ValueError:
        text, status = "usage: python checker.py CERTIFICATE [SECONDS]", 2
    except (OSError, MemoryError) as error:
        text, status = f"not checked: {error!r}", 2
    except KeyboardInterrupt:
        text, status = "interrupted: nothing was verified", 130
    print(text.encode("ascii", "backslashreplace").decode())
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
