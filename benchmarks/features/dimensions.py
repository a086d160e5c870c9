"""The set and tree dimensions, and their profiles."""

from functools import partial

import networkx as nx
import numpy as np

import dims


def cases(scale):
    rng = np.random.default_rng(0)
    binary = rng.integers(0, 2, (300 * scale, 20))
    levels = rng.integers(0, 9, (100 * scale, 8))
    floats = rng.random((40 * scale, 6))
    graph = dims.neighbourhoods(nx.barabasi_albert_graph(2000 * scale, 3, 0))
    for calculator in (dims.vc, dims.littlestone):
        yield calculator.__name__, partial(calculator, binary)
        yield f"{calculator.__name__}, greedy", partial(calculator, binary, method="greedy")
        yield f"{calculator.__name__} of a graph", partial(calculator, graph)
    for measure in ("fat", "sfat"):
        yield measure, partial(getattr(dims, measure), levels, 2)
        yield f"{measure} of floats", partial(getattr(dims, measure), floats, 0.2)
        yield f"{measure} profile", partial(dims.profile, levels, measure)
        yield f"{measure} profile of floats", partial(dims.profile, floats, measure)
    for calculator in (dims.natarajan, dims.graph_dimension, dims.multiclass_littlestone):
        yield calculator.__name__, partial(calculator, levels)
    np.savetxt("binary.csv", binary, "%d", ",")
    np.savetxt("levels.csv", levels, "%d", ",")
    for command in ("vc", "littlestone", "dims"):
        yield command, [command, "binary.csv"]
    yield "sfat profile", ["sfat", "levels.csv"]
