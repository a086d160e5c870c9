"""d-structures, their questions and games, and teaching sets."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

import dims
from dims.families.path_games import grid_graph


def cases(scale: int) -> Iterator[tuple[str, Callable[[], object] | list[str]]]:
    rng = np.random.default_rng(0)
    coins = rng.integers(0, 2, (200 * scale, 26))
    tall = rng.integers(0, 2, (20_000 * scale, 60))
    gapped = rng.integers(0, rng.integers(2, 9, 20 * scale), (100, 20 * scale))
    gapped *= rng.integers(1, 100, 20 * scale)
    np.savetxt("coins.csv", coins, "%d", ",")
    np.savetxt("gapped.csv", gapped, "%d", ",")
    k = round(15 * scale**0.5)
    grid, ends = grid_graph(k), ("0_0", f"{k - 1}_{k - 1}")
    Path("grid.txt").write_text("".join(f"{tail} {head}\n" for tail, head in grid.edges))
    prices = round(8 * scale ** (1 / 6))

    yield "smallest structure", lambda: dims.d_structure(coins).lines()
    yield "structure, greedy", lambda: dims.d_structure(tall, method="greedy").lines()
    yield "structure, large answer", lambda: dims.d_structure(np.tri(150 * scale))
    yield "structure of a size", lambda: dims.structure.exists(coins, 10)
    yield "given columns", lambda: dims.structure.separates(tall, range(50)).lines()
    yield "d against delta", lambda: dims.structure.trade_off(gapped)
    yield "best regret", lambda: dims.structure.best_regret(gapped)
    yield "reserve auctions", lambda: dims.families.reserve_auctions(3, prices)
    yield "path structure", lambda: dims.structure.path_structure(grid, *ends, method="greedy")
    yield "colliding paths", lambda: dims.structure.colliding_paths(grid, *ends, grid.edges)
    yield "teaching", lambda: dims.teaching(coins)
    yield "recursive teaching", lambda: dims.recursive_teaching(coins)
    plain = ["--no-header", "--no-names"]
    yield "structure command", ["structure", "coins.csv", *plain]
    yield "structure --trade-off", ["structure", "gapped.csv", *plain, "--trade-off"]
    on_grid = ["--no-header", "--paths", *ends, "--method", "greedy"]
    yield "structure --paths", ["structure", "grid.txt", *on_grid]
