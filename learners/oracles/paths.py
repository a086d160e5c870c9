"""Shortest paths. The points are a graph's edges, and a hypothesis marks the edges of a path."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable
from itertools import pairwise
from typing import Any

import networkx as nx
import numpy as np

import dims
from dims.arrays import Array, Bools, Floats, Ints
from dims.errors import InputError
from dims.search.jit import kernel
from learners.arguments import require_room, whole
from learners.oracles.base import (
    Examples,
    Minimum,
    Oracle,
    as_slopes,
    checked_vectors,
    entries_at,
    per_point,
)
from learners.oracles.tables import Table


class ShortestPaths(Oracle):
    """The simple paths from `source` to `target`. Costs follow the order of `graph.edges`.

    A directed acyclic graph takes weights of any sign; any other refuses negative ones.

    >>> paths = ShortestPaths(nx.DiGraph(["sa", "at", "st"]), "s", "t")
    >>> paths.edges
    [('s', 'a'), ('s', 't'), ('a', 't')]
    >>> paths.erm(x=[0, 1, 2], y=0, weights=[3, 2, -2])
    Minimum(hypothesis=[True, False, True], value=1.0)
    """

    def __init__(self, graph: Any, source: Hashable, target: Hashable) -> None:
        if not (source in graph and target in graph and nx.has_path(graph, source, target)):
            raise InputError(f"the graph has no path from {source!r} to {target!r}")
        if source == target:
            raise InputError("the source and the target must differ")
        self.graph, self.source, self.target = graph.copy(), source, target
        self.edges = list(graph.edges)
        super().__init__(len(self.edges), moves="costs")
        self._parallel: dict[Any, list[int]] = defaultdict(list)
        self._positions: dict[Any, int] = {}
        for position, (tail, head, *key) in enumerate(self.edges):
            for ends in [(tail, head)] if graph.is_directed() else [(tail, head), (head, tail)]:
                self._parallel[ends].append(position)
                self._positions[*ends, *key] = position
        self.acyclic = graph.is_directed() and nx.is_directed_acyclic_graph(graph)
        self.loss_range = len(graph) - 1.0
        if self.acyclic:
            rank = {node: position for position, node in enumerate(nx.topological_sort(graph))}
            self._ends = np.array([(rank[edge[0]], rank[edge[1]]) for edge in self.edges])
            self._order = np.argsort(self._ends[:, 0], kind="stable")
            self._terminals = rank[source], rank[target]
            ways = Counter([rank[source]])
            for tail, head in self._ends[self._order].tolist():
                ways[head] += ways[tail]
            self.size = ways[rank[target]]
            self.loss_range = float(self._paths(-np.ones((1, self.points))).sum())

    @classmethod
    def grid(cls, n: int) -> ShortestPaths:
        """From corner to corner of a grid of n x n nodes, rightwards and downwards."""
        require_room(100 * whole(n, "n", 2) ** 2, "the grid")
        edges = sorted((min(edge), max(edge)) for edge in nx.grid_2d_graph(n, n).edges)
        return cls(nx.DiGraph(edges), (0, 0), (n - 1, n - 1))

    def values(self, hypothesis: Array, x: Array) -> Floats:
        return entries_at(hypothesis, x)

    def solve(self, *parts: Examples) -> Minimum:
        x, slopes, constant = as_slopes(parts)
        costs = per_point(x, slopes, self.points)
        paths = self._paths(costs)
        return Minimum(paths, constant + (costs * paths).sum(axis=1))

    def checked_hypotheses(self, given: list[Any]) -> Array:
        return checked_vectors(self, given, inside=0)  # no path holds another

    def separating_points(self) -> Array:
        found = dims.structure.path_structure(self.graph, self.source, self.target, method="greedy")
        return self.points_of(found.witness)

    def points_of(self, structure: Any) -> Array:
        if not hasattr(structure, "edges"):
            return super().points_of(structure)
        if not all(edge in self._positions for edge in structure.edges):
            raise InputError("this d-structure is of another graph")
        return np.array([self._positions[edge] for edge in structure.edges], np.int64)

    def separates(self, points: Array) -> bool:
        if not self.acyclic:
            return set(points) >= set(self.separating_points())
        edges = [self.edges[point] for point in points]
        return dims.structure.colliding_paths(self.graph, self.source, self.target, edges) is None

    def table(self) -> Table:
        """Every path as a row, for Hedge."""
        require_room((self.size or 0) * self.points, "the table of paths")
        rows: list[Array] = []
        for path in nx.all_simple_edge_paths(self.graph, self.source, self.target):
            require_room(len(rows) * self.points, "the table of paths")
            used = [self._positions[edge] for edge in path]
            rows.append(np.bincount(used, minlength=self.points).astype(np.uint8))
        return Table(np.array(rows), costs=True)

    def _paths(self, costs: Floats) -> Bools:
        paths = np.zeros(costs.shape, np.bool_)
        if self.acyclic:
            distance, via = np.empty(len(self.graph)), np.empty(len(self.graph), np.int64)
            _relax_in_order(self._ends, self._order, *self._terminals, costs, distance, via, paths)
        elif (costs < 0).any():
            raise InputError("negative costs need a directed graph without cycles")
        else:
            for path, cost in zip(paths, costs, strict=True):
                path[self._dijkstra(cost.tolist())] = True
        return paths

    def _dijkstra(self, costs: list[float]) -> list[int]:
        def cheapest(tail: Hashable, head: Hashable) -> int:
            return min(self._parallel[tail, head], key=costs.__getitem__)

        nodes = nx.dijkstra_path(
            self.graph, self.source, self.target, lambda u, v, _: costs[cheapest(u, v)]
        )
        return [cheapest(*step) for step in pairwise(nodes)]


@kernel
def _relax_in_order(
    ends: Ints,
    order: Ints,
    source: int,
    target: int,
    costs: Floats,
    distance: Floats,
    via: Ints,
    paths: Bools,
) -> None:
    """Mark each run's shortest path in `paths`. `order` sorts the edges topologically by tail."""
    for run in range(len(costs)):
        for node in range(len(distance)):
            distance[node] = 0.0 if node == source else np.inf
        for edge in order:
            tail, head = ends[edge, 0], ends[edge, 1]
            if distance[tail] + costs[run, edge] < distance[head]:
                distance[head], via[head] = distance[tail] + costs[run, edge], edge
        node = target
        while node != source and distance[target] < np.inf:
            paths[run, via[node]] = True
            node = ends[via[node], 0]
