"""Time d-structures and teaching sets, beside the peers that are installed.

    python structures.py [--data FOLDER] [--cap SECONDS] [PART ...]

The parts are peers, data, cube, teaching, tiny, threads, methods, grid and million. FOLDER holds
tables/*.csv and networks/*.mtx. The peers are Hitman (python-sat), which is handed the pairs'
difference sets ready-made, and HPIValid (desbordante). Times are warm wall-clock seconds. A peer
that passes the cap counts as taking the cap. Exits 1 if two values differ.
"""

from __future__ import annotations

import argparse
import importlib.util
import multiprocessing
import resource
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import baselines
import instances as make
import numpy as np
import pandas as pd
import scipy.io

import dims
from dims.families.path_games import grid_graph

MOST_PAIRS_FOR_HITMAN = 300_000
CUBE = (1, 2, 3, 4, 4, 5, 6, 6, 7)  # OEIS A303735


def timed(function: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[Any, float]:
    start = time.perf_counter()
    return function(*arguments, **options), time.perf_counter() - start


def require_equal(ours: Any, theirs: Any) -> None:
    if ours != theirs:
        raise SystemExit(f"the values differ: {ours} and {theirs}")


def fair_coins(rows: int, columns: int) -> np.ndarray:
    return np.random.default_rng(0).integers(0, 2, (rows, columns))


def _smallest_hitting_set(sets: list[list[int]]) -> int:
    from pysat.examples.hitman import Hitman

    with Hitman(bootstrap_with=sets, htype="sorted") as solver:
        return len(solver.get())


def _as_sets(flags: np.ndarray) -> list[list[int]]:
    return [np.flatnonzero(row).tolist() for row in np.unique(flags, axis=0) if row.any()]


def hitman(rows: np.ndarray) -> tuple[int, float]:
    first, second = np.triu_indices(len(rows), 1)
    sets = _as_sets(rows[first] != rows[second])
    _smallest_hitting_set([[0]])
    return timed(_smallest_hitting_set, sets)


def hitman_by_row(rows: np.ndarray) -> tuple[int, float]:
    families = [_as_sets(rows != row) for row in rows]
    _smallest_hitting_set([[0]])
    return timed(lambda: max(map(_smallest_hitting_set, families)))


def hpivalid(rows: np.ndarray) -> tuple[int, float]:
    import desbordante

    def smallest(table: pd.DataFrame) -> int:
        algorithm = desbordante.ucc.algorithms.HPIValid()
        algorithm.load_data(table=table)
        algorithm.execute()
        return min(len(key.indices) for key in algorithm.get_uccs())

    return timed(smallest, pd.DataFrame(rows).astype(str).rename(columns=str))


def peer(function: Callable[..., Any], rows: np.ndarray, cap: float) -> tuple[int | None, float]:
    """A peer's value and time, from a process of its own. Preparing its input is not timed."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        pool.apply(time.time)
        try:
            return pool.apply_async(function, (rows,)).get(cap + 5)
        except multiprocessing.TimeoutError:
            return None, cap


def beside_peers(name: str, matrix: np.ndarray, cap: float) -> None:
    dims.d_structure(matrix)
    result, seconds = timed(dims.d_structure, matrix)
    rows, line = np.unique(matrix, axis=0), f"{name:18}d = {result.value:<4}{seconds:8.3f} s"
    few_pairs = len(rows) * (len(rows) - 1) // 2 <= MOST_PAIRS_FOR_HITMAN
    times = []
    for function, package in [(hitman, "pysat")] * few_pairs + [(hpivalid, "desbordante")]:
        if importlib.util.find_spec(package):
            value, theirs = peer(function, rows, cap)
            require_equal(result.value, result.value if value is None else value)
            line += f", {function.__name__} {'> ' * (value is None)}{theirs:.3f} s"
            times.append(theirs)
    if times:
        line += f": {min(times) / seconds:.1f}x the best, {seconds - min(times):+.3f} s"
    print(line, flush=True)


def peers(options: argparse.Namespace) -> None:
    beside_peers("random 64 x 32", fair_coins(64, 32), options.cap)
    beside_peers("random 256 x 32", fair_coins(256, 32), options.cap)
    beside_peers("7-cube", make.cube_distances(7), options.cap)


def data(options: argparse.Namespace) -> None:
    if options.data is None:
        print("skipped: pass --data FOLDER")
        return
    for path in sorted(options.data.glob("tables/*.csv")):
        table = pd.read_csv(path, dtype=str, keep_default_na=False)
        codes = np.stack([pd.factorize(column)[0] for _, column in table.items()], axis=1)
        beside_peers(path.stem, codes, options.cap)
    for path in sorted(options.data.glob("networks/*.mtx")):
        beside_peers(path.stem, make.locating(scipy.io.mmread(path).toarray()), options.cap)


def cube(_: argparse.Namespace) -> None:
    for n, known in enumerate(CUBE, 1):
        result, seconds = timed(dims.d_structure, make.cube_distances(n))
        require_equal(result.value, known)
        print(f"n = {n}: {result} in {seconds:.3f} s", flush=True)


def teaching(options: argparse.Namespace) -> None:
    rows = fair_coins(256, 32)
    result, seconds = timed(dims.teaching, rows)
    line = f"random 256 x 32: {result} in {seconds:.4f} s"
    if importlib.util.find_spec("pysat"):
        value, theirs = peer(hitman_by_row, rows, options.cap)
        require_equal(result.value, result.value if value is None else value)
        line += f", Hitman on each row {theirs:.2f} s: {theirs / seconds:.0f}x"
    print(line)


def tiny(_: argparse.Namespace) -> None:
    classes = [make.coins(10, 5, 0.5, seed) for seed in range(1000)]
    theirs = [timed(baselines.structure, rows) for rows in classes]
    print(f"10 x 5, median: baseline {1e6 * statistics.median(t for _, t in theirs):.0f} us")
    for calculator in (dims.d_structure, dims.teaching, dims.recursive_teaching):
        ours = [timed(calculator, rows) for rows in classes]
        if calculator is dims.d_structure:
            require_equal([result.value for result, _ in ours], [value for value, _ in theirs])
        print(f"  {calculator.__name__} {1e6 * statistics.median(t for _, t in ours):.0f} us")


def threads(_: argparse.Namespace) -> None:
    for name, calculator, rows in [
        ("structure, random 400 x 44", dims.d_structure, fair_coins(400, 44)),
        ("structure, 4 values, 1000 x 60", dims.d_structure, make.noise(1000, 60, 3, 0)),
        ("teaching, random 1500 x 50", dims.teaching, fair_coins(1500, 50)),
    ]:
        (one, alone), (two, together) = (timed(calculator, rows, workers=n) for n in (1, 2))
        require_equal(one.to_json(), two.to_json())
        print(f"{name}: {alone:.2f} s, on two threads {together:.2f} s: {alone / together:.2f}x")


def methods(options: argparse.Namespace) -> None:
    for name, rows in [
        ("coins(80, 28, 0.5)", make.coins(80, 28, 0.5, 4)),
        ("coins(42, 60, 0.1)", make.coins(42, 60, 0.1, 4)),
        ("halfspaces(140, 120, 3)", make.halfspaces(140, 120, 3, 4)),
        ("coins(300, 200, 0.01)", make.coins(300, 200, 0.01, 4)),
    ]:
        runs = {
            method: timed(dims.d_structure, rows, method=method, time_limit=options.cap)
            for method in ("auto", "search", "ilp")
        }
        require_equal(len({result.value for result, _ in runs.values() if result.exact}) < 2, True)
        times = (f"{m} {'> ' * (not r.exact)}{seconds:.3f} s" for m, (r, seconds) in runs.items())
        print(f"{name:26}{', '.join(times)}", flush=True)


def grid(_: argparse.Namespace) -> None:
    for k in (3, 4, 5, 6, 30):
        ends = "0_0", f"{k - 1}_{k - 1}"
        result, seconds = timed(dims.structure.path_structure, grid_graph(k), *ends, time_limit=30)
        require_equal(
            dims.structure.colliding_paths(grid_graph(k), *ends, result.witness.edges), None
        )
        print(f"{k} x {k}: {result} in {seconds:.2f} s", flush=True)


def million(_: argparse.Namespace) -> None:
    result, seconds = timed(dims.d_structure, fair_coins(1_000_000, 50), time_limit=30)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(f"1,000,000 x 50: {result} in {seconds:.1f} s, peak memory {peak:.2f} GB")


PARTS = {
    f.__name__: f for f in (peers, data, cube, teaching, tiny, threads, methods, grid, million)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS), metavar="PART")
    parser.add_argument("--data", type=Path)
    parser.add_argument("--cap", type=float, default=20)
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part named {min(unknown)}")
    for method in ("auto", "ilp"):  # load the kernels and the libraries
        dims.d_structure(make.coins(42, 60, 0.1, 0), method=method)
    dims.teaching(make.coins(200, 24, 0.5, 1))
    import igraph  # noqa: F401

    for part in options.parts:
        print(f"== {part}", flush=True)
        PARTS[part](options)


if __name__ == "__main__":
    main()
