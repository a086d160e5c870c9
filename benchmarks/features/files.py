"""Reading files. They are written to the working directory."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import dims


def cases(scale: int) -> Iterator[tuple[str, Callable[[], object] | list[str]]]:
    rng = np.random.default_rng(0)
    coins = pd.DataFrame(rng.integers(0, 2, (10_000 * scale, 200)))
    reals = pd.DataFrame(rng.random((2000 * scale, 100)))
    words = pd.DataFrame(rng.choice(list("ACGT"), (10_000 * scale, 60))).add_prefix("x")
    bits = "\n".join(row.tobytes().decode() for row in coins.to_numpy(np.uint8) + ord("0"))
    writers = {
        "coins.csv": coins.to_csv,
        "signs.csv": (2 * coins - 1).to_csv,
        "reals.csv": reals.to_csv,
        "commas.csv": partial(reals.to_csv, sep=";", decimal=","),
        "words.csv": words.to_csv,
        "coins.json": partial(coins.to_json, orient="values"),
        "reals.json": partial(reals.to_json, orient="split"),
        "coins.xlsx": coins.iloc[: 500 * scale, :50].to_excel,
        "coins.npy": lambda name: np.save(name, coins),
        "bits.txt": lambda name: Path(name).write_text(bits),
    }
    for name, write in writers.items():
        write(name)
        yield f"read {name}", partial(dims.read, name)
    edges = rng.integers(0, 50_000 * scale, (200_000 * scale, 2))
    np.savetxt("edges.txt", edges, "%d", "\t", header="FromNodeId\tToNodeId")
    yield "read edges.txt", partial(dims.read, "edges.txt", graph="closed")
    coins.iloc[: 20 * scale, :10].to_csv("small.csv")
    yield "command: vc on a small file", ["vc", "small.csv"]
