"""Graphs as lists of edges: plain, SNAP, CSV, networkx and DIMACS. Edges are undirected."""

from __future__ import annotations

import re
from itertools import chain, dropwhile
from typing import Any

import numpy as np

from dims.arrays import Array
from dims.constructors import numbered_edges
from dims.errors import InputError, TooLargeError
from dims.io.delimited import choose_separator, split
from dims.io.hints import Hints, ambiguous, glimpse
from dims.io.numerals import MISSING, is_numeral, numeric_block
from dims.io.tables import Row, as_names

MAX_VERTICES = 10_000_000
MOST_FIELDS = 4  # two ends, a weight and a time

_COMMENT = re.compile(r"\s*(#|%|//|$)")
_TRAILER = re.compile(r"\s+(\{.*\}|# .*)\s*$")  # networkx writes attributes in braces
_END_NAMES = re.compile(
    r"(source|target|from|to|src|dst|dest|head|tail|start|end|node|vertex|id|u|v)([ _]?\w{1,7})?",
    re.IGNORECASE,
)


def read_edges(lines: list[str], hints: Hints) -> tuple[list[Any], Array]:
    """The vertices, and the edges as pairs of their positions."""
    if any(re.match(r"p \w+ \d+ \d+", line) for line in lines[:200]):
        return _dimacs(lines)
    content = list(dropwhile(_COMMENT.match, lines))
    separator = choose_separator(
        [_TRAILER.sub("", line) for line in content[:200]], hints.separator
    )
    if not hints.header and not hints.names:
        block = numeric_block(content, delimiter=None if separator in " \t" else separator)
        if block is not None and block.dtype.kind == "i" and block.shape[1] == 2:
            return _numbered(block, hints)
    kept = ["" if _COMMENT.match(line) else _TRAILER.sub("", line) for line in lines]
    return edges_of_rows(split(kept, separator), hints)


def edges_of_rows(rows: list[Row], hints: Hints) -> tuple[list[Any], Array]:
    rows = [row for row in rows if any(row.cells)]
    if not rows:
        raise InputError("there is no edge in it")
    indexed = not rows[0].cells[0] and len(rows[0].cells) > 2  # as pandas and R write
    if indexed if hints.names is None else hints.names:
        rows = [Row(line, cells[1:] or [""]) for line, cells in rows]
    headed = (indexed or _has_header(rows)) if hints.header is None else hints.header
    body = [Row(line, cells[: len(cells) - (cells[-1:] == [""])]) for line, cells in rows[headed:]]
    _require_edges(body, headed)
    cells = list(chain.from_iterable((row.cells[0], row.cells[:2][-1]) for row in body))
    names = list(dict.fromkeys(cells))
    if any(len(row.cells) == 1 for row in body):  # a vertex alone on its line has no edge
        cells = list(chain.from_iterable(row.cells[:2] for row in body if len(row.cells) > 1))
    elif (ends := _whole_numbers(names)) is not None:
        number_of = dict(zip(names, ends.tolist(), strict=True))
        return _numbered(np.array([number_of[cell] for cell in cells]).reshape(-1, 2), hints)
    position = {name: index for index, name in enumerate(names)}
    return list(as_names(names)), np.array([position[c] for c in cells], np.int32).reshape(-1, 2)


def declared_vertices(count: int) -> list[int]:
    if count > MAX_VERTICES:
        raise TooLargeError(f"{count:,} vertices are past the limit of {MAX_VERTICES:,}")
    return list(range(1, count + 1))


def _whole_numbers(names: list[str]) -> Array | None:
    """Vertex numbers, also if they were saved as floats."""
    values = numeric_block(names, delimiter=";") if names else None
    if values is None or values.shape != (len(names), 1) or (values != np.rint(values)).any():
        return None
    return values.ravel().astype(np.int64)


def _numbered(edges: Array, hints: Hints) -> tuple[list[Any], Array]:
    first, rest = edges[0].tolist(), edges[1:]
    counts = len(rest) == first[1] > 1 and rest.max() <= first[0] and rest.max() + 1 >= first[0]
    if counts and hints.header is None:
        question = f"the first row ({first[0]} {first[1]}) may count the vertices and edges"
        raise ambiguous(question, "header")
    return numbered_edges(edges)


def _has_header(rows: list[Row]) -> bool:
    top, others = rows[0].cells, {cell for row in rows[1:] for cell in row.cells[:2]}
    if not others or others.intersection(top[:2]) or any(map(is_numeral, top)):
        return False
    if all(map(is_numeral, others)) or all(map(_END_NAMES.fullmatch, top[:2])):
        return not any(map(_END_NAMES.fullmatch, others))
    if len(top) > 2 and all(is_numeral(row.cells[-1]) for row in rows[1:]):
        return True
    raise ambiguous(f"the first row ({glimpse(top)}) may be a header or an edge", "header")


def _require_edges(rows: list[Row], headed: bool) -> None:
    widths = {len(row.cells) for row in rows} - {1}
    for line, cells in rows:
        if any(cell.lower() in MISSING - {"na"} for cell in cells[:2]):
            raise InputError(f"row {line} lacks an end of its edge")
        if len(cells) > min(widths, default=1) and (len(cells) > 3 or not is_numeral(cells[2])):
            raise InputError(f"row {line} has {len(cells)} cells; an edge is two vertices")
    if rows and len(rows[0].cells) == 1 and widths and not headed:
        raise ambiguous(f"the first row ({rows[0].cells[0]}) may be a count or a title", "header")
    width = max(widths, default=2)
    square = width > 2 and width - len(rows) in (0, 1)
    if square and all(set(row.cells[1:]) <= {"0", "1"} for row in rows):
        raise InputError("this is an adjacency matrix, which is a class as it is; omit --graph")
    if width > MOST_FIELDS and not headed:
        raise InputError(f"its rows have {width} cells; an edge is two vertices")
    if len(widths) > 1:
        raise InputError("its rows differ in length; an edge list has one edge on each line")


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
