"""Classes from bit strings, sets, functions and graphs."""

from __future__ import annotations

import sys
from collections.abc import Callable, Hashable, Iterable, Mapping
from itertools import islice
from typing import Any

import numpy as np

from dims.arrays import Array
from dims.errors import InputError, TooLargeError
from dims.hypothesis_class import HypothesisClass, counted
from dims.matrices import is_instance

MAX_EVALUATIONS = 50_000_000
LARGEST_DENSE_INCIDENCE = 1 << 22  # cells; larger set systems are kept sparse


def from_bits(
    strings: str | Iterable[str],
    hypotheses: Iterable[Hashable] | None = None,
    points: Iterable[Hashable] | None = None,
) -> HypothesisClass:
    """The class with one string of 0 and 1 (or - and +) per hypothesis.

    >>> from_bits("000 100 110 111").shape
    (4, 3)
    """
    rows = strings.replace(",", " ").split() if isinstance(strings, str) else list(strings)
    return HypothesisClass(bit_matrix(rows) if rows else [], hypotheses, points)


def bit_matrix(rows: list[str]) -> Array:
    for row in rows:
        if not isinstance(row, str) or row.strip("01+-"):
            raise InputError(f"{row!r:.60} is not a string of 0 and 1")
        if len(row) != len(rows[0]):
            raise InputError(f"{row!r:.60} has {len(row)} bits, and the first has {len(rows[0])}")
    characters = np.frombuffer("".join(rows).encode(), np.uint8).reshape(len(rows), len(rows[0]))
    ones: Array = (characters == ord("1")) | (characters == ord("+"))
    return ones


def from_sets(
    sets: Iterable[Iterable[Hashable]] | Mapping[Any, Iterable[Hashable]],
    points: Iterable[Hashable] | None = None,
) -> HypothesisClass:
    """The indicator functions of `sets`; a mapping's keys name them.

    `points` is the ground set, by default the elements that occur, in increasing order.

    >>> from_sets([set(), {"a"}, {"a", "b"}]).to_numpy().tolist()
    [[0, 0], [1, 0], [1, 1]]
    """
    names = list(sets) if isinstance(sets, Mapping) else None
    try:
        members = [set(one) for one in (sets.values() if isinstance(sets, Mapping) else sets)]
        ground = _in_order(set().union(*members)) if points is None else list(points)
        position = {point: index for index, point in enumerate(ground)}
    except TypeError:
        raise InputError("expected a collection of sets, such as [{1, 2}, {2, 3}]") from None
    if len(position) < len(ground):
        raise InputError("the ground set lists a point twice")
    try:
        columns = np.array([position[point] for one in members for point in one], np.int64)
    except KeyError as error:
        raise InputError(f"the element {error} is not among the given points") from None
    rows = np.repeat(np.arange(len(members)), [len(one) for one in members])
    return HypothesisClass(incidence(rows, columns, (len(members), len(ground))), names, ground)


def from_function(
    function: Callable[[Any, Any], Any], parameters: Iterable[Any], points: Iterable[Any]
) -> HypothesisClass:
    """The class of `function(parameter, point)`, with one hypothesis per parameter.

    For several parameters or coordinates, pass `itertools.product` of their grids.

    >>> from_function(lambda w, x: x <= w, range(4), [1, 2, 3]).shape
    (4, 3)
    """
    grid = _listed(points, MAX_EVALUATIONS)
    settings = _listed(parameters, MAX_EVALUATIONS // max(len(grid), 1))
    rows = [[function(setting, point) for point in grid] for setting in settings]
    return HypothesisClass(rows, map(_name, settings), map(_name, grid))


def neighbourhoods(graph: Any, closed: bool = True) -> HypothesisClass:
    """The neighbourhood of each vertex, as a sparse class on the vertices. Weights are ignored.

    `graph` is a networkx graph, a SciPy sparse adjacency matrix, or undirected edges as pairs.
    A directed graph gives out-neighbourhoods. A loop puts a vertex in its open neighbourhood.

    >>> neighbourhoods([(1, 2), (2, 3)]).to_numpy().tolist()
    [[1, 1, 0], [1, 1, 1], [0, 1, 1]]
    """
    if is_instance(graph, "networkx", "Graph"):
        vertices = list(graph)
        arcs = ((tail, head) for tail, heads in graph.adjacency() for head in heads)
        tails, heads = _positions(arcs, {vertex: i for i, vertex in enumerate(vertices)}).T
    elif "scipy.sparse" in sys.modules and sys.modules["scipy.sparse"].issparse(graph):
        if graph.ndim != 2 or graph.shape[0] != graph.shape[1]:
            raise InputError(f"an adjacency matrix is square, not of shape {graph.shape}")
        vertices, (tails, heads) = list(range(graph.shape[0])), graph.nonzero()
    else:
        vertices, edges = numbered_edges(graph)
        return undirected_neighbourhoods(vertices, edges, closed)
    return _out_neighbourhoods(vertices, tails, heads, closed, [])


def undirected_neighbourhoods(
    vertices: list[Any], edges: Array, closed: bool, notes: Iterable[str] = ()
) -> HypothesisClass:
    """The same, for edges given as pairs of positions in `vertices`."""
    return _out_neighbourhoods(vertices, edges.T.ravel(), edges.T[::-1].ravel(), closed, notes)


def numbered_edges(edges: Any) -> tuple[list[Any], Array]:
    """The vertices in increasing order, and the edges as pairs of their positions."""
    if hasattr(edges, "__array__"):
        edges = np.asarray(edges)
        if edges.dtype.kind in "iu" and edges.shape[1:] == (2,) and edges.size:
            if edges.min() < 0 or edges.max() > 8 * edges.size:
                vertices, positions = np.unique(edges, return_inverse=True)
                return vertices.tolist(), positions
            occurs = np.zeros(int(edges.max()) + 1, np.bool_)
            occurs[edges] = True
            return np.flatnonzero(occurs).tolist(), (np.cumsum(occurs, dtype=np.int32) - 1)[edges]
        edges = edges.tolist()
    try:
        pairs = [(tail, head) for tail, head in edges]
        names = _in_order({vertex for pair in pairs for vertex in pair})
    except (TypeError, ValueError):
        raise InputError(
            "a graph is a networkx graph, a sparse adjacency matrix, or a list of pairs"
        ) from None
    return names, _positions(pairs, {vertex: i for i, vertex in enumerate(names)})


def incidence(rows: Array, columns: Array, shape: tuple[int, int], sparse: bool = False) -> Any:
    """The boolean matrix that is true at each (rows[i], columns[i]); sparse if it is large."""
    if not sparse and shape[0] * shape[1] <= LARGEST_DENSE_INCIDENCE:
        matrix = np.zeros(shape, np.bool_)
        matrix[rows, columns] = True
        return matrix
    from scipy.sparse import csr_array

    places = rows.astype(np.int32, copy=False), columns.astype(np.int32, copy=False)
    return csr_array((np.ones(len(rows), np.bool_), places), shape)


def _out_neighbourhoods(
    vertices: list[Any], tails: Array, heads: Array, closed: bool, notes: Iterable[str]
) -> HypothesisClass:
    count = len(vertices)
    if closed:
        loops = np.arange(count, dtype=np.int32)
        tails, heads = np.concatenate([tails, loops]), np.concatenate([heads, loops])
    kind = "closed" if closed else "open"
    note = f"{kind} neighbourhoods of {counted(count, 'vertex', 'vertices')}"
    adjacency = incidence(tails, heads, (count, count), sparse=True)
    return HypothesisClass(adjacency, vertices, vertices, notes=[note, *notes])


def _positions(pairs: Iterable[tuple[Any, Any]], position: dict[Any, int]) -> Array:
    return np.array([position[end] for pair in pairs for end in pair], np.int32).reshape(-1, 2)


def _in_order(elements: set[Any]) -> list[Any]:
    # Sorting by text first settles what `<` leaves open, such as the order of frozensets.
    by_text = sorted(elements, key=repr)
    try:
        return sorted(by_text)
    except TypeError:
        return by_text


def _listed(values: Iterable[Any], limit: int) -> list[Any]:
    known = getattr(values, "__len__", lambda: 0)()
    if known > limit or len(listed := list(islice(values, limit + 1))) > limit:
        raise TooLargeError(f"the grids are past the limit of {MAX_EVALUATIONS:,} function values")
    return listed


def _name(value: Any) -> Hashable:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return tuple(map(_name, value))
    return value if isinstance(value, Hashable) else str(value)
