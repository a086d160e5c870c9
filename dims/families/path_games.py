"""The online shortest path game, listed: a row for each path, and a column for each cost vector."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from dims.errors import InputError, TooLargeError
from dims.families.sizes import most_rows, require_whole
from dims.game import Game
from dims.matrices import Names

if TYPE_CHECKING:
    from dims.structure.routes import Edge, Graph, Routes

MAX_PATHS = 1_000_000
MAX_STEPS = 10_000_000  # of the depth-first listing, which cycles can lead into dead ends
MAX_EDGES_FOR_ALL_COSTS = 20


class PathGame(Game):
    """A game that keeps its `graph`, `source`, `target` and `edges`, in the order of the costs."""

    def __init__(self, rows: Any, paths: list[str], costs: Names, routes: Routes) -> None:
        super().__init__(rows, paths, costs, range=(0, int(rows.max())))
        self.graph, self.source, self.target = routes.graph, routes.source, routes.target
        self.edges = routes.edges


def paths(
    graph: Graph | Sequence[Edge],
    source: Hashable,
    target: Hashable,
    costs: Literal["unit", "binary"] = "unit",
) -> PathGame:
    """The simple paths from source to target in a networkx graph, or a list of directed edges.

    A path's loss is the sum of its edges' costs. The adversary puts a cost of 1 on a single edge
    ("unit"), or on any set of edges ("binary").

    >>> paths([("s", "a"), ("a", "t"), ("s", "t")], "s", "t").points
    ('s-a', 's-t', 'a-t')
    """
    from dims.structure.routes import Routes

    if costs not in ("unit", "binary"):
        raise InputError(f"costs must be 'unit' or 'binary', not {costs!r}")
    routes = Routes(graph, source, target)
    count = len(routes.edges)
    if costs == "binary" and count > MAX_EDGES_FOR_ALL_COSTS:
        raise TooLargeError(
            f"{count:,} edges have 2^{count} cost vectors; the limit is {MAX_EDGES_FOR_ALL_COSTS}"
        )
    limit = most_rows(count if costs == "unit" else 1 << count, MAX_PATHS)
    if routes.is_acyclic and _path_count(routes) > limit:
        raise _too_many(limit)
    names, uses = [], bytearray()
    for nodes, used in _walk(routes):
        names.append("-".join(nodes))
        uses += used
        if len(names) > limit:
            raise _too_many(limit)
    losses = np.frombuffer(uses, np.uint8).reshape(-1, count)
    if costs == "unit":
        return PathGame(losses, names, routes.game.points, routes)
    vectors = (np.arange(1 << count) >> np.arange(count)[::-1, None] & 1).astype(np.uint8)
    return PathGame(losses @ vectors, names, [f"c{y:0{count}b}" for y in range(1 << count)], routes)


def grid_paths(k: int, costs: Literal["unit", "binary"] = "unit") -> PathGame:
    """The right-and-down paths across a grid of k x k nodes, as in `paths`."""
    require_whole(2, k=k)
    return paths(grid_graph(k), "0_0", f"{k - 1}_{k - 1}", costs)


def grid_graph(k: int) -> Any:
    """A grid with edges to the right and down, whose nodes are named "row_column"."""
    import networkx as nx

    from dims.structure.routes import require_few_edges

    require_few_edges(2 * k * (k - 1))
    return nx.DiGraph(
        (f"{row}_{column}", f"{row + down}_{column + 1 - down}")
        for row in range(k)
        for column in range(k)
        for down in (0, 1)
        if max(row + down, column + 1 - down) < k
    )


def _too_many(limit: int) -> TooLargeError:
    return TooLargeError(
        f"this graph has more than {limit:,} paths, too many to list; "
        "dims.structure.path_structure and `shatterkit structure --paths` work without the list"
    )


def _path_count(routes: Routes) -> int:
    import networkx as nx

    counts = {routes.source: 1}
    for node in nx.topological_sort(routes.useful):
        counts.setdefault(node, sum(counts[tail] for tail, _ in routes.useful.in_edges(node)))
    return counts[routes.target]


def _walk(routes: Routes) -> Iterator[tuple[list[str], bytearray]]:
    """Each path's node names and edge flags. Unlike networkx's listing, this one can give up."""
    exits = {
        node: [(head, column) for _, head, column in routes.useful.edges(node, keys=True)]
        for node in routes.useful
    }
    used, on_path = bytearray(len(routes.edges)), {routes.source}
    names, pending = [str(routes.source)], [iter(exits[routes.source])]
    trail: list[tuple[Hashable, int]] = []
    steps = 0
    while pending:
        steps += 1
        if steps > MAX_STEPS and not routes.is_acyclic:
            raise TooLargeError(f"listing this graph's paths takes over {MAX_STEPS:,} steps")
        head, column = next(pending[-1], (None, -1))
        if head is None:
            pending.pop()
            if trail:
                head, column = trail.pop()
                on_path.remove(head)
                names.pop()
                used[column] = 0
        elif head not in on_path:
            trail.append((head, column))
            on_path.add(head)
            names.append(str(head))
            used[column] = 1
            if head == routes.target:
                yield names, used
            pending.append(iter(() if head == routes.target else exits[head]))
