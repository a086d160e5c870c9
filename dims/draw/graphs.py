"""A witness on the graph whose vertices or edges are the points of its class."""

from __future__ import annotations

import numbers
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

import numpy as np

from dims.arrays import Floats
from dims.draw.canvas import CAPTION_SIZE, canvas, write
from dims.draw.highlights import highlight
from dims.draw.style import BLUE, GREY, INK, tint
from dims.draw.text import short_name
from dims.errors import InputError
from dims.result import Result

if TYPE_CHECKING:
    import networkx as nx
    from matplotlib.axes import Axes

DRAWN_VERTICES, DRAWN_EDGES = 2500, 10_000  # a larger graph gives way to the class's table
NAMED_VERTICES = 64
EVEN_LAYOUT_VERTICES = 150


def picture(
    result: Result[Any], graph: nx.Graph[Hashable] | None, title: str, *, blank: bool = False
) -> Axes | None:
    """None if there is no graph to draw, or it is too large to be legible."""
    from matplotlib.collections import LineCollection

    H = result.hypothesis_class
    edges = getattr(H, "edges", None)
    graph = getattr(H, "graph", None) if graph is None else graph
    if graph is None or not 0 < len(graph) <= DRAWN_VERTICES or graph.size() > DRAWN_EDGES:
        return None
    columns = set() if blank else set(highlight(result).columns)
    if edges is not None:
        ends = [getattr(H, "source"), getattr(H, "target")]  # noqa: B009
        chosen_edges, chosen = columns, set()
        caption = f"No two paths from {ends[0]} to {ends[1]} use the same set of thick edges."
    elif all(point in graph for point in H.points):
        edges, ends = list(graph.edges), []
        chosen_edges, chosen = set(), {H.points[column] for column in columns}
        caption = "The filled vertices are the points of the witness."
    else:
        raise InputError("the points of the class are not the vertices of the graph")

    places = _places(graph)
    width, height = np.max(list(places.values()), axis=0) + 0.3
    axes = canvas(width, height, title, "" if blank else caption)
    named = len(graph) <= NAMED_VERTICES
    for thick in (False, True):
        lines = [
            (places[edge[0]], places[edge[1]])
            for i, edge in enumerate(edges)
            if (i in chosen_edges) == thick
        ]
        colour = BLUE if thick else tint(GREY, 0.55)
        weight = (3.5 if thick else 1.2) * (1 if named else 0.5)
        axes.add_collection(LineCollection(lines, colors=colour, linewidths=weight, zorder=1))
        for start, end in lines if graph.is_directed() and named else ():
            head = {"arrowstyle": "-|>", "color": colour, "mutation_scale": 14 + 6 * thick, "lw": 0}
            axes.annotate("", start + 0.62 * (end - start), tuple(start), arrowprops=head)
    xs, ys = np.array(list(places.values())).T
    fills = [BLUE if v in chosen else INK if v in ends else "white" for v in places]
    sizes = [(90 if named else 40 if fill != "white" else 8) for fill in fills]
    axes.scatter(xs, ys, sizes, fills, edgecolors=GREY, linewidths=0.8, zorder=3.5)
    backing = {"facecolor": "white", "edgecolor": "none", "pad": 0.3, "alpha": 0.75}
    for vertex, (x, y) in places.items():
        marked = vertex in chosen or vertex in ends
        if named or (marked and len(chosen) <= NAMED_VERTICES // 2):
            look = {"size": CAPTION_SIZE, "weight": "bold" if marked else "normal", "bbox": backing}
            write(axes, x + 0.08, y - 0.13, short_name(vertex, 14), ha="left", zorder=4, **look)
    return axes


def _places(graph: nx.Graph[Hashable]) -> dict[Hashable, Floats]:
    """Each vertex's place in inches, with y downwards."""
    points = np.array(_layout(graph), np.float64)
    points -= points.min(axis=0)
    side = float(np.clip(1.05 * len(graph) ** 0.5, 3, 8))
    return dict(zip(graph, 0.3 + points * side / (points.max() or 1), strict=True))


def _layout(graph: nx.Graph[Hashable]) -> list[Any]:
    import networkx as nx

    def is_pair(value: object) -> bool:
        pair = isinstance(value, tuple | list | np.ndarray) and len(value) == 2
        return pair and all(isinstance(number, numbers.Real) for number in value)  # type: ignore[attr-defined]

    given = [graph.nodes[vertex].get("pos") for vertex in graph]
    if all(map(is_pair, given)):
        return [(x, -y) for x, y in given]  # type: ignore[misc]
    if all(map(is_pair, graph)):  # a grid's vertices are (row, column)
        return [vertex[::-1] for vertex in graph]  # type: ignore[index]
    simple = nx.Graph(graph)
    if len(graph) <= EVEN_LAYOUT_VERTICES and nx.is_connected(simple):
        places = nx.kamada_kawai_layout(simple, weight=None)
    else:
        places = nx.spring_layout(simple, weight=None, seed=0)
    return [places[vertex] for vertex in graph]
