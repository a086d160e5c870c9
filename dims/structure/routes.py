"""The part of a graph that paths from a source to a target can use."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from functools import cached_property
from typing import Any, TypeAlias

import networkx as nx

from dims.errors import InputError, TooLargeError
from dims.structure.witness import UnlistedGame

Edge: TypeAlias = tuple[Any, ...]  # (tail, head), and a key in a multigraph
Graph: TypeAlias = Any  # any networkx graph, or a list of directed edges

MAX_EDGES = 50_000


class Routes:
    """`edges` are all of the graph's, in its order; an edge's position is its column.

    `useful` has the edges that a simple path might use, keyed by their columns.
    """

    def __init__(self, graph: Graph, source: Hashable, target: Hashable) -> None:
        self.graph, self.source, self.target = _as_graph(graph), source, target
        require_few_edges(self.graph.number_of_edges())
        for node in (source, target):
            if node not in self.graph:
                raise InputError(f"the graph has no node {node!r}")
        if source == target:
            raise InputError(f"the source and the target are both {source!r}")
        self.edges: tuple[Edge, ...] = tuple(self.graph.edges)
        self.useful = self._useful()

    def _useful(self) -> Any:
        directed = self.graph.is_directed()
        useful: Any = nx.MultiDiGraph() if directed else nx.MultiGraph()
        useful.add_nodes_from([self.source, self.target])
        for column, (tail, head, *_) in enumerate(self.edges):
            backwards = directed and (head == self.source or tail == self.target)
            if tail != head and not backwards:
                useful.add_edge(tail, head, column)
        ahead = nx.descendants(useful, self.source)
        if self.target not in ahead:
            raise InputError(f"no path leads from {self.source!r} to {self.target!r}")
        if directed:
            inner = ahead & nx.ancestors(useful, self.target)
        else:  # a simple path, closed by one more edge, is a cycle, and so lies in one block
            closed: Any = nx.Graph(useful)
            closed.add_edge(self.source, self.target)
            blocks = nx.biconnected_components(closed)
            inner = next(block for block in blocks if {self.source, self.target} <= block)
        useful.remove_nodes_from(set(useful) - inner - {self.source, self.target})
        return useful

    @cached_property
    def game(self) -> UnlistedGame:
        """The game's stand-in, whose columns are named like "tail-head"."""
        names = ["-".join(map(str, edge)) for edge in self.edges]
        return UnlistedGame(f"the paths from {self.source} to {self.target}", names, "edge")

    @cached_property
    def is_acyclic(self) -> bool:
        return bool(nx.is_directed_acyclic_graph(self.useful))

    def columns_of(self, edges: Iterable[Edge]) -> list[int]:
        column_of = {edge: column for column, edge in enumerate(self.edges)}
        columns = []
        for edge in edges:
            name = tuple(edge) if isinstance(edge, list) else edge
            if name not in column_of:
                keyed = "; in a multigraph it is (tail, head, key)" * self.graph.is_multigraph()
                raise InputError(f"the graph has no edge {edge!r}{keyed}")
            columns.append(column_of[name])
        return columns

    def outside_spanning_tree(self) -> list[int]:
        """Columns that separate all paths: two paths differ by cycles, and a tree holds none."""
        joined: Any = nx.utils.UnionFind()
        outside = []
        for tail, head, column in self.useful.edges:
            if joined[tail] == joined[head]:
                outside.append(column)
            joined.union(tail, head)
        return sorted(outside)


def require_few_edges(count: int) -> None:
    if count > MAX_EDGES:
        raise TooLargeError(f"the graph has {count:,} edges, past the limit of {MAX_EDGES:,}")


def _as_graph(graph: Graph) -> Any:
    if isinstance(graph, nx.Graph):
        return graph
    try:
        return nx.DiGraph([(tail, head) for tail, head in graph])
    except (TypeError, ValueError):
        raise InputError(
            "the graph must be a networkx graph, or a list of pairs of nodes"
        ) from None
