"""A witness on the graph whose vertices or edges are the points of its class."""

from __future__ import annotations

import numbers
import re
from collections import Counter
from collections.abc import Hashable, Sequence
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
NAMED_VERTICES, ARROWED_EDGES = 64, 200
EVEN_LAYOUT_VERTICES = 150
CLEARANCE = 0.19  # inches between an edge and the centre of a vertex that it passes
TANGLED_VERTICES = 400  # past these, a graph is legible only with a layout of its own

Places = dict[Hashable, Floats]

_VERTEX_CAPTIONS = {
    "vc": "The class shows every labelling of the filled vertices.",
    "structure": "No two hypotheses agree on all the filled vertices.",
}


def picture(
    result: Result[Any], graph: nx.Graph[Hashable] | None, title: str, *, blank: bool = False
) -> Axes | None:
    """None if there is no graph, it is too large to be legible, or it would not show the result."""
    H, routes = result.hypothesis_class, _routes(result)
    graph = routes.graph if routes else graph
    if graph is None or result.measure not in _VERTEX_CAPTIONS:
        return None
    if not 0 < len(graph) <= DRAWN_VERTICES or graph.size() > DRAWN_EDGES:
        return None
    columns = set(() if blank else highlight(result).columns)
    if routes:
        edges, thick = routes.edges, columns
        fills = dict.fromkeys([routes.source, routes.target], INK)
        ends = " to ".join(short_name(end, graph) for end in fills)
        caption = f"No two paths from {ends} use the same set of thick edges."
    elif all(point in graph for point in H.points):
        edges, thick = list(graph.edges), set()
        fills = {H.points[column]: BLUE for column in columns}
        caption = _VERTEX_CAPTIONS[result.measure]
    else:
        raise InputError("the points of the class are not the vertices of the graph")
    points = _own_layout(graph) or _computed_layout(graph, list(fills) if routes else [])
    if not points:
        return None
    places = _places(graph, points)
    width, height = np.max(list(places.values()), axis=0) + 0.3
    axes = canvas(width, height, title, "" if blank else caption)
    # Short names go inside the vertices.
    inside = len(graph) <= NAMED_VERTICES and all(len(short_name(v)) <= 3 for v in graph)
    radius = 11.0 if inside else 5.0  # in points
    _draw_edges(axes, places, edges, thick, radius * graph.is_directed())
    _draw_vertices(axes, places, fills, radius, inside)
    return axes


def _routes(result: Result[Any]) -> Any:
    """What holds the graph, source, target and edges of a d-structure made of edges, or None."""
    from dims.families.path_games import PathGame

    game = result.hypothesis_class
    if result.measure == "structure" and isinstance(game, PathGame):
        return game if game.shape[1] == len(game.edges) else None
    return getattr(result.witness, "routes", None)


def _draw_edges(
    axes: Axes, places: Places, edges: Sequence[Any], thick: set[int], arrow_gap: float
) -> None:
    """`arrow_gap` is how far before its vertex an arrow ends; without one, edges are lines."""
    from matplotlib.collections import LineCollection
    from matplotlib.patches import FancyArrowPatch

    colours = [BLUE if i in thick else tint(GREY, 0.6) for i in range(len(edges))]
    widths = [3.0 if i in thick else 1.1 for i in range(len(edges))]
    lines = [(tuple(places[edge[0]]), tuple(places[edge[1]])) for edge in edges]
    if len(edges) > ARROWED_EDGES:
        axes.add_collection(
            LineCollection(lines, colors=colours, linewidths=np.divide(widths, 1.6))
        )
        return
    drawn: Counter[frozenset[Any]] = Counter()
    for line, colour, width in zip(lines, colours, widths, strict=True):
        twins = drawn[frozenset(line)]  # parallel edges bend apart
        drawn[frozenset(line)] += 1
        bend = 0.22 * ((twins + 1) // 2) * (-1) ** twins * (1 if line[0] < line[1] else -1)
        bend += 0.16 * _swerve(line, places)
        arrow = FancyArrowPatch(
            *line,
            arrowstyle="-|>" if arrow_gap else "-",
            connectionstyle=f"arc3,rad={bend}",
            mutation_scale=13,
            shrinkB=arrow_gap,
            color=colour,
            linewidth=width,
            clip_on=False,
        )
        axes.add_patch(arrow)


def _swerve(line: tuple[Any, Any], places: Places) -> int:
    """The side, -1 or 1, to which an edge must bend to miss a vertex between its ends; or 0."""
    start, end = (complex(*point) for point in line)
    for place in places.values() if start != end else ():
        offset = (complex(*place) - start) / (end - start)
        if 0.01 < offset.real < 0.99 and abs(offset.imag * (end - start)) < CLEARANCE:
            return -1 if offset.imag > 0 else 1
    return 0


def _draw_vertices(
    axes: Axes, places: Places, fills: dict[Hashable, str], radius: float, inside: bool
) -> None:
    named = len(places) <= NAMED_VERTICES
    xs, ys = np.array(list(places.values())).T
    sizes = [4 * radius**2 if named else 45 if vertex in fills else 8 for vertex in places]
    colours = [fills.get(vertex, "white") for vertex in places]
    axes.scatter(xs, ys, sizes, colours, edgecolors=GREY, linewidths=0.8, zorder=3)
    backing = {"facecolor": "white", "edgecolor": "none", "pad": 0.3, "alpha": 0.9}
    for vertex, (x, y) in places.items():
        if inside:
            ink = "white" if vertex in fills else INK
            write(axes, x, y, short_name(vertex), size=CAPTION_SIZE, color=ink, zorder=4)
        elif named or (vertex in fills and len(fills) <= NAMED_VERTICES // 2):
            weight = "bold" if vertex in fills else "normal"
            look = {"size": CAPTION_SIZE, "weight": weight, "bbox": backing, "zorder": 4}
            write(axes, x + 0.09, y - 0.14, short_name(vertex, places, 14), ha="left", **look)


def _places(graph: nx.Graph[Hashable], layout: list[Any]) -> Places:
    """Each vertex's place in inches, with y downwards."""
    points = np.array(layout, np.float64)
    points -= points.min(axis=0)
    side = float(np.clip(1.3 * len(graph) ** 0.5, 3, 8))
    return dict(zip(graph, 0.3 + points * side / (points.max() or 1), strict=True))


def _own_layout(graph: nx.Graph[Hashable]) -> list[Any]:
    given = [_pair(graph.nodes[vertex].get("pos")) for vertex in graph]
    if None not in given:
        return [(x, -y) for x, y in filter(None, given)]
    cells = [_pair(vertex) for vertex in graph]
    if len(set(cells) - {None}) == len(graph):  # a grid's vertices are named by row and column
        return [(column, row) for row, column in filter(None, cells)]
    return []


def _computed_layout(graph: nx.Graph[Hashable], ends: list[Hashable]) -> list[Any]:
    import networkx as nx

    if len(graph) > TANGLED_VERTICES:
        return []
    simple = nx.Graph(graph)
    if len(graph) <= EVEN_LAYOUT_VERTICES and nx.is_connected(simple):
        places = nx.kamada_kawai_layout(simple, weight=None)
    else:
        places = nx.spring_layout(simple, weight=None, seed=0)
    points = {vertex: complex(*places[vertex]) for vertex in graph}
    across = (points[ends[1]] - points[ends[0]] if ends else 0) or 1  # turned to run left to right
    return [((z / across).real, (z / across).imag) for z in points.values()]


def _pair(value: Any) -> tuple[float, float] | None:
    """The two numbers in (2, 3) or "2_3"."""
    if isinstance(value, str) and re.fullmatch("[0-9]{1,4}_[0-9]{1,4}", value):
        value = tuple(map(int, value.split("_")))
    is_pair = isinstance(value, tuple | list | np.ndarray) and len(value) == 2
    if is_pair and all(isinstance(number, numbers.Real) for number in value):
        return float(value[0]), float(value[1])
    return None
