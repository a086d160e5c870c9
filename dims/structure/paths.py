"""d-structures for the online shortest path game, found on the graph without listing paths."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any, Unpack

import networkx as nx
import numpy as np

from dims.arrays import Ints
from dims.bitsets import word_count
from dims.errors import InputError
from dims.result import Result, json_name
from dims.run import Options, Run
from dims.structure.goal import Goal
from dims.structure.regret import RegretBound
from dims.structure.routes import Edge, Graph, Routes
from dims.structure.schedule import minimise
from dims.structure.witness import UnlistedStructure

GREEDY_STEPS = 3_000_000


@dataclass(frozen=True, repr=False, eq=False)
class PathStructure(UnlistedStructure):
    """Edges such that no two paths from the source to the target use the same ones among them."""

    routes: Routes = field(kw_only=True)

    @property
    def edges(self) -> tuple[Edge, ...]:
        return tuple(self.routes.edges[column] for column in self.columns)

    def to_json(self) -> dict[str, Any]:
        return {**super().to_json(), "edges": [list(map(json_name, edge)) for edge in self.edges]}


class _Detours:
    """The pairs of paths in an acyclic graph.

    Paths with the same chosen edges meet them in the same order, so they differ between two of
    them. Hence edges are a structure exactly if the others give no two ways between any two nodes.
    """

    def __init__(self, acyclic: Any, width: int, check: Callable[[], None]) -> None:
        self._check = check
        place = {node: index for index, node in enumerate(nx.topological_sort(acyclic))}
        self._exits = [
            [(place[head], column) for _, head, column in acyclic.out_edges(node, keys=True)]
            for node in place
        ]
        self.width, self.work = width, 0

    def greedy(self) -> list[int]:
        """The edges that are left when each in turn is set free, unless that opens a second way.

        Edges from even to odd depths go first: no two of them are consecutive, so nearly all can.
        """
        depth = [0] * len(self._exits)
        edges = [(tail, *exit) for tail, exits in enumerate(self._exits) for exit in exits]
        for tail, head, _ in edges:
            depth[head] = max(depth[head], depth[tail] + 1)
        above, below = ([{node} for node in range(len(depth))] for _ in range(2))
        chosen, steps = [], 0
        for tail, head, column in sorted(edges, key=lambda edge: depth[edge[0]] % 2):
            self._check()
            steps += len(above[tail]) * len(below[head])
            if steps > GREEDY_STEPS or any(below[node] & below[head] for node in above[tail]):
                chosen.append(column)
                continue
            for node in above[tail]:
                below[node] |= below[head]
            for node in below[head]:
                above[node] |= above[tail]
        return chosen

    def find(self, columns: Iterable[int]) -> Iterator[tuple[list[int], list[int]]]:
        """Pairs of ways with the same ends that avoid the columns, and share no edge."""
        chosen = set(columns)
        free = [[exit for exit in exits if exit[1] not in chosen] for exits in self._exits]
        reach = [0] * len(free)  # bit k: the node k places further on can be reached

        def way(node: int, end: int) -> list[int]:
            steps = []
            while node != end:
                node, column = next(
                    exit for exit in free[node] if exit[0] <= end and reaches(exit[0], end)
                )
                steps.append(column)
            self.work += 500 * len(steps)
            return steps

        def reaches(node: int, end: int) -> bool:
            return bool(reach[node] >> end - node & 1)

        for node in reversed(range(len(free))):
            self._check()
            seen = 1
            for head, column in free[node]:
                ahead = reach[head] << head - node
                if both := seen & ahead:
                    end = node + (both & -both).bit_length() - 1
                    yield way(node, end), [column, *way(head, end)]
                seen |= ahead
            reach[node] = seen
        self.work += 300 * self.width

    def missed(self, columns: Sequence[int]) -> Ints:
        size = 8 * word_count(self.width)
        sets = bytearray()
        for first, second in self.find(columns):
            sets += sum(1 << column for column in first + second).to_bytes(size, "little")
        return np.frombuffer(sets, "<i8").reshape(-1, size // 8)


def colliding_paths(
    graph: Graph, source: Hashable, target: Hashable, edges: Iterable[Edge]
) -> tuple[list[Edge], list[Edge]] | None:
    """Two paths of a DAG that use the same ones among `edges`, or None if those separate all.

    >>> colliding_paths([("s", "a"), ("a", "t"), ("s", "t")], "s", "t", [])
    ([('s', 'a'), ('a', 't')], [('s', 't')])
    """
    routes = Routes(graph, source, target)
    if not routes.is_acyclic:
        raise InputError(
            "this needs a directed graph without cycles; "
            "for another, list its paths with dims.families.paths"
        )
    detours = _Detours(routes.useful, len(routes.edges), lambda: None)
    ways = next(detours.find(routes.columns_of(edges)), None)
    if ways is None:
        return None

    def link(start: Hashable, end: Hashable) -> list[int]:
        nodes = nx.shortest_path(routes.useful, start, end)
        return [min(routes.useful[tail][head]) for tail, head in nx.utils.pairwise(nodes)]

    before = link(source, routes.edges[ways[0][0]][0])
    after = link(routes.edges[ways[0][-1]][1], target)
    first, second = ([routes.edges[column] for column in before + way + after] for way in ways)
    return first, second


def path_structure(
    graph: Graph, source: Hashable, target: Hashable, **options: Unpack[Options]
) -> Result[PathStructure]:
    """The fewest edges whose unit costs tell all simple paths from `source` to `target` apart.

    On a DAG this is exact, given the time. With cycles or undirected edges it gives bounds: the
    edges outside a spanning tree, and what the paths of an acyclic part need. The regret bound
    holds against any costs from 0 to 1 on the edges, so its loss range is the longest path.

    >>> path_structure([(0, 1), (0, 2), (1, 2), (1, 3), (2, 3)], 0, 3).value
    2
    """
    run: Run[PathStructure] = Run(**options)
    run.refuse_proof("a game that is not listed")
    routes = Routes(graph, source, target)
    game, start = routes.game, routes.outside_spanning_tree()
    acyclic = routes.is_acyclic
    longest = nx.dag_longest_path_length(routes.useful) if acyclic else len(routes.useful) - 1

    def witness(columns: Sequence[int]) -> PathStructure:
        kappa, delta = (2, Fraction(1)) if columns else (1, None)
        bound = RegretBound(len(columns), kappa, delta, Fraction(longest), Fraction(1))
        return PathStructure(game, tuple(columns), bound, routes=routes)

    def record(goal: Goal) -> None:
        if acyclic:
            run.at_most(len(goal.best), witness(goal.best))
        run.at_least(goal.lower)

    def engine() -> None:
        part = routes.useful if acyclic else _acyclic_part(routes)
        detours = _Detours(part, len(routes.edges), run.check)
        goal = Goal(detours, run, start, on_change=record)
        goal.offer(detours.greedy())
        minimise(goal)

    run.start("structure", game, 0, len(start), witness(start))
    result = run.solve(engine)
    if not acyclic and result.stopped_by == f"method {run.method}":
        return replace(result, stopped_by="the graph's cycles")
    return result


def _acyclic_part(routes: Routes) -> Any:
    """The paths that only ever move from the source's side to the target's."""
    useful = routes.useful
    behind = nx.shortest_path_length(useful, source=routes.source)
    ahead = nx.shortest_path_length(useful, target=routes.target)
    progress = {
        node: (behind[node] / (behind[node] + ahead[node]), index)
        for index, node in enumerate(useful)
    }
    forward: Any = nx.MultiDiGraph()
    for tail, head, column in useful.to_directed(as_view=True).edges(keys=True):
        if progress[tail] < progress[head]:
            forward.add_edge(tail, head, column)
    inner = nx.descendants(forward, routes.source) & nx.ancestors(forward, routes.target)
    forward.remove_nodes_from(set(forward) - inner - {routes.source, routes.target})
    return forward
