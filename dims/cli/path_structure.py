"""`shatterkit structure EDGES --paths S T`."""

import sys
from dataclasses import dataclass
from typing import Any

import networkx as nx

from dims.cli.calculation import Outputs, calculate
from dims.cli.common import Limits, Source
from dims.cli.name_lists import named
from dims.errors import InputError
from dims.hypothesis_class import HypothesisClass
from dims.io.hints import Hints
from dims.io.reading import read_graph
from dims.result import json_name
from dims.run import Options
from dims.structure.paths import colliding_paths, path_structure
from dims.structure.routes import Edge, Routes, require_few_edges


@dataclass(frozen=True, kw_only=True)
class _Loaded(Source):
    game: HypothesisClass

    def load(self) -> HypothesisClass:
        return self.game


@dataclass(frozen=True)
class _Collision:
    paths: tuple[list[Edge], list[Edge]] | None
    exact = True

    def _nodes(self) -> list[list[Any]]:
        return [[path[0][0], *(edge[1] for edge in path)] for path in self.paths or ()]

    def lines(self) -> list[str]:
        if self.paths is None:
            return ["yes: these edges separate all paths"]
        shown = ["  " + " -> ".join(map(str, nodes)) for nodes in self._nodes()]
        return ["no: two paths agree on the edges given", *shown]

    def to_json(self) -> dict[str, Any]:
        pair = [list(map(json_name, nodes)) for nodes in self._nodes()]
        return {"is_structure": self.paths is None, "pair": pair or None}


def run_on_graph(
    source: Source,
    ends: tuple[str, str],
    undirected: bool,
    columns: str | None,
    limits: Limits,
    outputs: Outputs,
) -> None:
    if source.graph or source.dual:
        raise InputError(f"--paths cannot go with --{'graph' if source.graph else 'dual'}")
    graph = _read(source, undirected)
    nodes = {str(node): node for node in graph}
    start, end = (nodes.get(name, name) for name in ends)
    routes = Routes(graph, start, end)

    def compute(game: HypothesisClass, options: Options) -> Any:
        if columns is None:
            return path_structure(graph, start, end, **options)
        chosen = game.point_indices(named(columns, game.points, "edge"))
        return _Collision(colliding_paths(graph, start, end, [routes.edges[i] for i in chosen]))

    calculate(_Loaded(name=source.name, game=routes.game), limits, outputs, compute)


def _read(source: Source, undirected: bool) -> Any:
    hints = Hints(source.header, source.names, source.separator, source.decimal, source.sheet)
    nodes, pairs = read_graph(sys.stdin.buffer if source.name == "-" else source.name, hints)
    require_few_edges(len(pairs) // 2)  # a file may list each edge both ways
    edges = [(nodes[tail], nodes[head]) for tail, head in pairs.tolist()]
    return nx.Graph(edges) if undirected else nx.DiGraph(edges)
