"""Graphs as lists of edges: plain, SNAP, CSV, networkx and DIMACS. Edges are undirected."""

from __future__ import annotations

import re
from typing import Any

import numpy as np

from dims.arrays import Array
from dims.constructors import numbered_edges
from dims.errors import InputError, TooLargeError
from dims.io.delimited import choose_separator, split
from dims.io.hints import Hints, ambiguous, glimpse
from dims.io.layout import counts_up
from dims.io.numerals import MISSING, is_numeral, numeric_block
from dims.io.tables import as_names
from dims.io.trimming import SAMPLE_ROWS, Row

MAX_VERTICES = 10_000_000
MOST_FIELDS = 4  # two ends, a weight and a time

# Comments (but not spreadsheet errors), and the attributes that networkx writes in braces.
_REMARKS = re.compile(r"(?:^ *(?:#(?!N/A|[A-Z/0]+[!?])|%|//|```)|[ \t](?:\{|# )).*", re.MULTILINE)
_END_NAMES = re.compile(
    r"(source|target|from|to|src|dst|dest|head|tail|start|end|node|vertex|id|u|v)"
    r"[ _]?(node|vertex)?[ _]?(id|name|\d|a|b)?",
    re.IGNORECASE,
)
_NO_VERTEX = MISSING - {"na"} | {"-"}


def read_edges(lines: list[str], hints: Hints) -> tuple[list[Any], Array]:
    """The vertices, and the edges as pairs of their positions."""
    if any(re.match(r"p \w+ \d+ \d+", line) for line in lines[:SAMPLE_ROWS]):
        return _dimacs(lines)
    text = "\n".join(lines)
    if remarked := any(mark in text for mark in "#%/{`"):
        lines = _REMARKS.sub("", text).split("\n")
    separator = choose_separator(lines, hints.separator)
    if separator == " " or (remarked and separator == "\t"):  # no DataFrame is saved like this
        hints = hints._replace(separator=" ")
    else:
        hints = hints._replace(separator=separator)
    if (edges := _read_quickly(lines, separator, hints)) is not None:
        return _numbered(edges, hints)
    return edges_of_rows(split(lines, separator), hints)


def _read_quickly(lines: list[str], separator: str, hints: Hints) -> Array | None:
    """A long list of whole numbers, whose first rows show its layout; otherwise None."""
    rows = _below_titles(split(lines[:SAMPLE_ROWS], separator))
    if len(lines) <= SAMPLE_ROWS or len(rows) < 2 or not all(map(is_numeral, rows[-1].cells)):
        return None
    first, headed = _layout(rows, hints)
    start = rows[headed].line - 1
    block = numeric_block(lines[start:], delimiter=None if separator in " \t" else separator)
    if block is None or not 2 <= block.shape[1] - first <= MOST_FIELDS:
        return None
    return _whole(block[:, first : first + 2])


def _below_titles(rows: list[Row]) -> list[Row]:
    """The rows that are not blank, without any lone cells above a header."""
    rows = [row for row in rows if any(row.cells)]
    start = next((i for i, row in enumerate(rows) if sum(map(bool, row.cells)) > 1), 0)
    return rows[start:] if start and _names_the_ends(rows[start].cells) else rows


def _names_the_ends(cells: list[str]) -> bool:
    return all(map(_END_NAMES.fullmatch, cells[:2]))


def _layout(rows: list[Row], hints: Hints) -> tuple[int, bool]:
    """The column in which the edges start, and whether a header stands above them."""
    indexed = not rows[0].cells[0] and len(rows[0].cells) > 2  # as pandas and R write
    first = int(indexed if hints.names is None else hints.names)
    if not indexed and hints.separator != " ":
        _require_no_numbering([row.cells for row in rows[:SAMPLE_ROWS]], hints)
    if hints.header is not None:
        return first, hints.header
    return first, indexed or _has_header([row.cells[first:] for row in rows])


def _require_no_numbering(rows: list[list[str]], hints: Hints) -> None:
    """pandas numbers its columns and rows, and those numbers look like vertices."""
    top, *body = rows
    recurs = any(set(row[:2]) == {"0", "1"} for row in body)
    if hints.header is None and body and top[0] == "0" and counts_up(top) and not recurs:
        raise ambiguous(f"the first row ({glimpse(top)}) may be a header or an edge", "header")
    numbered = [row for row in rows[not is_numeral(top[0]) :] if len(row) > 2]
    left = [row[0] for row in numbered]
    could_be_ends = not any("." in row[2] for row in numbered) and not _names_the_ends(top)
    if hints.names is None and left and counts_up(left) and could_be_ends:
        raise ambiguous(f"the first column ({glimpse(left)}) may be an index or vertices", "names")


def edges_of_rows(rows: list[Row], hints: Hints) -> tuple[list[Any], Array]:
    rows = _below_titles(rows)
    if not rows:
        raise InputError("there is no edge in it")
    first, headed = _layout(rows, hints)
    rows = [Row(line, cells[first:] or [""]) for line, cells in rows]
    body = [
        Row(line, cells if cells[-1] or len(cells) < 3 else cells[:-1])
        for line, cells in rows[headed:]
    ]
    _require_edges(body, headed)
    names = list(dict.fromkeys(cell for row in body for cell in row.cells[:2]))
    position = {name: index for index, name in enumerate(names)}
    ends = [position[cell] for row in body if len(row.cells) > 1 for cell in row.cells[:2]]
    edges = np.array(ends, np.int32).reshape(-1, 2)
    numbers = _whole(numeric_block(names, delimiter=";"))
    if numbers is None or numbers.shape != (len(names), 1) or len(edges) < len(body):
        return list(as_names(names)), edges  # a vertex may also stand alone on its line
    return _numbered(numbers.ravel()[edges], hints)


def require_few_vertices(count: int) -> None:
    if count > MAX_VERTICES:
        raise TooLargeError(f"the declared size {count:,} is past the limit of {MAX_VERTICES:,}")


def declared_vertices(count: int) -> list[int]:
    require_few_vertices(count)
    return list(range(1, count + 1))


def _whole(values: Array | None) -> Array | None:
    """Vertex numbers, also if they were saved as floats."""
    return None if values is None or (values % 1).any() else values.astype(np.int64)


def _numbered(edges: Array, hints: Hints) -> tuple[list[Any], Array]:
    first, rest = edges[0].tolist(), edges[1:]
    counts = len(rest) == first[1] > 1 and rest.max() <= first[0] and rest.max() + 1 >= first[0]
    if counts and hints.header is None:
        question = f"the first row ({first[0]} {first[1]}) may count the vertices and edges"
        raise ambiguous(question, "header")
    return numbered_edges(edges)


def _has_header(rows: list[list[str]]) -> bool:
    top, others = rows[0], {cell for row in rows[1:] for cell in row[:2]}
    if others.intersection(top[:2]) or any(map(is_numeral, top)):
        return False
    if _names_the_ends(top):
        return not any(map(_END_NAMES.fullmatch, others))
    if all(map(is_numeral, others)):
        return bool(others)
    if len(top) > 2 and all(row and is_numeral(row[-1]) for row in rows[1:]):
        return True
    raise ambiguous(f"the first row ({glimpse(top)}) may be a header or an edge", "header")


def _require_edges(rows: list[Row], headed: bool) -> None:
    widths = {len(row.cells) for row in rows} - {1}
    if not widths:
        raise InputError("there is no edge in it")
    numbered = all(is_numeral(row.cells[0]) for row in rows if len(row.cells) > 1)
    for line, cells in rows:
        if len(cells) == 1 and (" " in cells[0] or (numbered and not is_numeral(cells[0]))):
            raise InputError(f"row {line} ({cells[0]:.40}) is no edge")
        if any(cell.lower() in _NO_VERTEX for cell in cells[:2]):
            raise InputError(f"row {line} lacks an end of its edge")
        if len(cells) > min(widths):
            raise InputError(f"row {line} has more cells than others; an edge is two vertices")
    if len(rows[0].cells) == 1 and not headed:
        raise ambiguous(f"the first row ({rows[0].cells[0]}) may be a count or a title", "header")
    width = max(widths)
    square = width > 2 and width - len(rows) in (0, 1)
    if square and all(set(row.cells[1:]) <= {"0", "1"} for row in rows):
        raise InputError("this is an adjacency matrix, which is a class as it is; omit --graph")
    if width > MOST_FIELDS and not headed:
        raise InputError(f"its rows have {width} cells; an edge is two vertices")


def _dimacs(lines: list[str]) -> tuple[list[Any], Array]:
    vertices: list[int] = []
    edges = []
    for number, line in enumerate(lines, 1):
        if size := re.match(r"p \w+ (\d{1,18}) ", line):
            vertices = declared_vertices(int(size[1]))
        elif line.strip() and line[0] not in "cn":
            edge = re.match(r"(?:[ea] +)?(\d{1,18})\s+(\d{1,18})\b", line)
            if not edge or not all(1 <= int(end) <= len(vertices) for end in edge.groups()):
                raise InputError(f"row {number} is no edge between the declared vertices")
            edges.append([int(end) - 1 for end in edge.groups()])
    return vertices, np.array(edges, np.int32).reshape(-1, 2)
