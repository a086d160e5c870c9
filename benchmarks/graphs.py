"""VC dimension of closed neighbourhoods, beside the C++ baseline in graph_vc.cpp.

    python benchmarks/graphs.py FOLDER_OF_EDGE_LISTS

Both are timed warm, from the edges in memory to the answer. Needs g++. Exits 1 if values differ.
"""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

import dims


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    paths = sorted(parser.parse_args().folder.iterdir())
    differ = False
    with tempfile.TemporaryDirectory() as scratch:
        peer, source = Path(scratch, "graph_vc"), Path(__file__).with_name("graph_vc.cpp")
        subprocess.run(["g++", "-O3", "-march=native", "-o", peer, source], check=True)
        for path in paths:
            edges = np.loadtxt(path, dtype=np.int64)
            dims.vc(dims.neighbourhoods(edges[::2]))  # warms up on another graph
            start = time.perf_counter()
            value = dims.vc(dims.neighbourhoods(edges)).value
            seconds = time.perf_counter() - start
            expected, peer_seconds = map(float, subprocess.check_output([peer, path]).split())
            differ |= value != expected
            print(
                f"{path.stem:20} dims {value} in {seconds:.3f} s, C++ {expected:.0f} in "
                f"{peer_seconds:.3f} s: {peer_seconds / seconds:.1f}x"
            )
    return int(differ)


if __name__ == "__main__":
    raise SystemExit(main())
