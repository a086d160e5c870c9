"""For each kind of witness, the rows, columns and cells of the class that show it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from dims.draw.grids import SHOWN_ROWS, Highlight
from dims.draw.text import listed, short_name, short_value
from dims.errors import InputError
from dims.measures import MEASURES
from dims.result import Result
from dims.witnesses import ShatteredSet, ShatteredTree

_SEQUENCE_CAPTIONS = {
    "star": "On the marked points, each marked row differs from the centre at one point only.",
    "eluder": "Each marked row agrees with the centre up to its own point, and differs there.",
    "threshold": "On the marked points, each marked row has one more {} than the row before it.",
}


def headline(result: Result[Any], blank: bool = False) -> str:
    """The result as a title, or as a question."""
    if result.measure not in MEASURES:
        raise InputError(f"a single {result.measure} result has no picture; draw the whole answer")
    name = MEASURES[result.measure].title
    value = f"{result.lower:,}" + f" to {result.upper:,}" * (not result.exact)
    title = name[0].upper() + name[1:]
    return f"{title}: {'?' if blank else value}{scale_note(result)}"


def scale_note(result: Result[Any]) -> str:
    return "" if result.alpha is None else f" (scale {short_value(result.alpha)})"


def highlight(result: Result[Any]) -> Highlight:
    part = _BY_MEASURE.get(result.measure, _shattered)(result.witness)
    if not (result.exact or part.rows or part.columns):
        return Highlight("The calculation stopped before it had found a witness.")
    return part


def _shattered(witness: ShatteredSet | ShatteredTree) -> Highlight:
    if not witness.depth:
        return Highlight("No point is shattered.")
    columns, rows = witness.splits.point.tolist(), witness.rows.tolist()
    if isinstance(witness, ShatteredTree):
        return Highlight("The marked rows are the tree's leaves.", rows, columns)
    H = witness.hypothesis_class
    patterns = {row: format(pattern, f"0{witness.depth}b") for pattern, row in enumerate(rows)}
    caption = "The marked rows show every pattern on the marked points."
    sides = [short_value(H.labels[code]) for code in (0, 1)]
    if not H.is_binary:
        steps = range(witness.depth)
        sides = [", ".join(witness.condition(i, up) for i in steps) for up in (False, True)]
    if sides != ["0", "1"]:
        caption += " In a pattern, 0 stands for {}; and 1 for {}.".format(*sides)
    return Highlight(
        caption,
        rows,
        columns,
        is_above=lambda row, column: patterns[row][columns.index(column)] == "1",
        notes=patterns,
        notes_heading="pattern",
        ordered=columns != sorted(columns),  # the digits of a pattern follow the witness's order
    )


def _structure(witness: Any) -> Highlight:
    from dims.structure.witness import UnlistedStructure

    columns = set(witness.columns)
    caption = "No two rows agree on all the marked columns." if columns else "No column is needed."
    if isinstance(witness, UnlistedStructure):
        caption = f"The structure is {listed(witness.points)}. The game's rows are not listed."
    elif witness.min_gap:
        caption += f" Only columns with a gap of {short_value(witness.min_gap)} were allowed."
    return Highlight(caption, (), witness.columns, lambda _, column: column in columns)


def _teaching(witness: Any) -> Highlight:
    sets = witness.sets
    if not sets:
        return Highlight()
    hardest = sorted(range(len(sets)), key=lambda row: -len(sets[row]))
    # A class that fits keeps its order, and only its hardest row stands out.
    rows = hardest[: 1 if len(sets) <= SHOWN_ROWS else SHOWN_ROWS // 3]
    return Highlight(
        "The marked cells of each row tell it apart from all the other rows.",
        rows,
        list(dict.fromkeys(column for row in rows for column in sets[row])),
        lambda row, column: column in sets[row],
        notes={row: str(len(columns)) for row, columns in enumerate(sets)},
        notes_heading="examples",
    )


def _plan(witness: Any) -> Highlight:
    sets: dict[int, tuple[int, ...]] = defaultdict(tuple)
    rounds: dict[int, str] = {}
    for number, taught in enumerate(witness.rounds, 1):
        sets |= taught
        rounds |= dict.fromkeys(taught, str(number))
    return Highlight(
        "Its marked cells tell each marked row apart from all but the rows of earlier rounds.",
        list(rounds),
        sorted({column for columns in sets.values() for column in columns}),
        lambda row, column: column in sets[row],
        notes=rounds,
        notes_heading="round",
        ordered=True,
    )


def _sequence(witness: Any) -> Highlight:
    if not witness.columns:
        return Highlight("No point qualifies.")
    caption = _SEQUENCE_CAPTIONS[witness.measure.removesuffix("_prime")]
    H, rows, columns = witness.hypothesis_class, witness.rows, witness.columns
    if witness.measure.startswith("threshold"):
        greater = short_value(H.labels[len(H.labels) - 1])
        return Highlight(caption.format(greater), rows, columns, ordered=True)
    step_of_row = {row: step for step, row in enumerate(rows)}
    step_of_column = {column: step for step, column in enumerate(columns, 1)}

    def marks(row: int, column: int) -> bool:
        if row not in step_of_row or column not in step_of_column:
            return False
        is_free = witness.measure == "eluder" and 0 < step_of_row[row] < step_of_column[column]
        return not is_free

    points = (short_name(point, H.points) for point in witness.points)
    return Highlight(
        caption,
        rows,
        columns,
        marks,
        lambda row, column: step_of_row[row] == step_of_column[column],
        dict(zip(rows, ["centre", *(f"differs at {point}" for point in points)], strict=True)),
        notes_heading="role",
        ordered=True,
    )


def _packing(witness: Any) -> Highlight:
    caption = "Every two marked rows differ by at least the scale at some point."
    return Highlight(caption, witness.rows, range(witness.hypothesis_class.shape[1]))


_BY_MEASURE: dict[str, Callable[[Any], Highlight]] = {
    "structure": _structure,
    "teaching": _teaching,
    "recursive_teaching": _plan,
    "packing": _packing,
    **dict.fromkeys(("star", "eluder", "threshold", "threshold_prime"), _sequence),
}
