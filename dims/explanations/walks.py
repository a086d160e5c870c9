"""A walk through each kind of witness: what to check, and then the witness itself."""

from __future__ import annotations

from itertools import combinations, islice
from typing import Any

import numpy as np

from dims.draw.text import listed
from dims.exact import brief_number
from dims.explanations.optimality import MINIMA
from dims.hypothesis_class import HypothesisClass, counted
from dims.labels import Label
from dims.result import Result
from dims.witnesses import ShatteredSet, ShatteredTree

SHOWN_ROWS = 16
SHOWN_PAIRS = 6

_WHAT_TO_CHECK = {
    "teaching": "Each hypothesis is the only one with these labels at these points.",
    "recursive_teaching": "In each round, the hypotheses taught differ at these points from all "
    "the others that are left. Then they are removed, which makes the rest easier to teach.",
    "star": "Look only at the points {}. Each can be changed alone, starting from one centre.",
    "eluder": "Take the points {} in this order. However many of them agree with the centre, the "
    "label of the next is still in doubt.",
    "threshold": "On the points {}, in this order, these hypotheses form a staircase.",
}


def walk(result: Result[Any]) -> tuple[str, list[str]]:
    """The heading and paragraphs on the bound that the witness proves."""
    witness, measure = result.witness, result.measure
    heading = f"Why at most {result.upper}" if measure in MINIMA else f"Why at least {result.lower}"
    if measure not in MINIMA and not result.lower:
        return heading, ["That takes no points, only a class that is not empty."]
    if isinstance(witness, ShatteredSet):
        return heading, _set(witness)
    if isinstance(witness, ShatteredTree):
        return heading, _tree(witness)
    if measure == "structure":
        return heading, _structure(witness)
    if measure == "packing":
        return heading, _packing(witness)
    check = _WHAT_TO_CHECK[measure.removesuffix("_prime")]
    lines = [check.format(listed(getattr(witness, "points", ()))), *_indented(witness.lines())]
    if measure == "recursive_teaching" and witness.untaught:
        lines.append(
            "The plan is unfinished, and a bound covers the rest: among N hypotheses, taking the "
            "rarest label at one point after another singles one out within log2 N points, and no "
            "point is needed twice."
        )
    return heading, lines


def _indented(lines: list[str]) -> list[str]:
    return [f"  {line}" for line in lines]


def _text(label: Label) -> str:
    return label if isinstance(label, str) else brief_number(label)


def _values(H: HypothesisClass, rows: list[int], columns: list[int]) -> list[str]:
    block = H.cells.block(np.array(rows, np.int64), np.array(columns, np.int64))
    return [" ".join(_text(H.labels[code]) for code in codes) for codes in block.tolist()]


def _set(witness: ShatteredSet) -> list[str]:
    H, size = witness.hypothesis_class, witness.depth
    lines = [f"The class shatters {listed(witness.points, 64)}."]
    if witness.rule.alpha or not H.is_binary:
        lines[0] += " Each point has two sides:"
        for i in range(size):
            line = f"  side 0: {witness.condition(i, False)}; side 1: {witness.condition(i, True)}"
            if witness.levels and witness.rule.alpha:
                margin, level = map(brief_number, (witness.rule.alpha / 2, witness.levels[i]))
                line += f"; both are {margin} or more from the level {level}"
            elif witness.levels:
                line += f"; the level {brief_number(witness.levels[i])} lies between them"
            lines.append(line)
    lines.append(f"Each of the {1 << size:,} patterns has a hypothesis:")
    rows = witness.rows[:SHOWN_ROWS].tolist()
    values = _values(H, rows, witness.splits.point.tolist())
    for pattern, (row, shown) in enumerate(zip(rows, values, strict=True)):
        name = f"hypothesis {H.hypotheses[row]}"
        lines.append(
            f"  {shown}: {name}"
            if H.is_binary
            else f"  {pattern:0{size}b}: {name}, with the values {shown}"
        )
    if hidden := (1 << size) - len(rows):
        lines.append(f"  ... and {counted(hidden, 'more pattern')}")
    return lines


def _tree(witness: ShatteredTree) -> list[str]:
    check = (
        "Start at the top, and take either of the two branches at each step. The hypothesis at "
        "the end meets every condition on the way."
    )
    mistakes = counted(witness.depth, "mistake")
    if witness.hypothesis_class.is_binary or witness.rule.kind == "pair":
        moral = (
            "An adversary who asks these points, and always takes a branch that the learner did "
            f"not predict, forces {mistakes} from any deterministic learner."
        )
    else:
        gap = witness.rule.alpha
        apart = f"at least {brief_number(gap)} apart" if gap else "on opposite sides of a level"
        moral = f"The two branches of each step are {apart}. A point may be asked more than once."
    return [check, *_indented(witness.lines()[1:]), moral]


def _structure(witness: Any) -> list[str]:
    H, columns = witness.hypothesis_class, list(witness.columns)
    if not columns:
        return ["There are no two different rows to tell apart."]
    if not len(H):
        check = "The game's actions are not listed. No two of them agree on all these columns."
        return [check, *_indented(witness.lines())]
    lines = [f"No two rows agree on all of {listed(witness.points)}."]
    if len(columns) <= 12:
        rows = list(range(min(len(H), SHOWN_ROWS)))
        values = _values(H, rows, columns)
        lines += [f"  row {H.hypotheses[row]}: {values[row]}" for row in rows]
        lines += [f"  ... and {counted(len(H) - len(rows), 'more row')}"] * (len(H) > len(rows))
    return [*lines, "About this structure:", *_indented(witness.lines())]


def _packing(witness: Any) -> list[str]:
    H = witness.hypothesis_class
    names = [H.hypotheses[row] for row in witness.rows]
    lines = [f"Take the hypotheses {listed(names)}. Each two are far enough apart somewhere:"]
    for pair in islice(combinations(witness.rows[:SHOWN_ROWS], 2), SHOWN_PAIRS):
        first, second = H.labels.numerators[H.cells.block(np.array(pair))]
        point = int(np.abs(first - second).argmax())
        values = " and ".join(_values(H, list(pair), [point]))
        both = listed([H.hypotheses[row] for row in pair])
        lines.append(f"  {both} take the values {values} at {H.points[point]}")
    if (hidden := len(names) * (len(names) - 1) // 2 - SHOWN_PAIRS) > 0:
        lines.append(f"  ... and {counted(hidden, 'more pair')}")
    return lines if len(names) > 1 else [f"The hypothesis {names[0]} alone is a packing."]
