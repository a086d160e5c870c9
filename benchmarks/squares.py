"""VC dimension of the translates of the squares modulo each prime in turn, from the plain matrix.

    python benchmarks/squares.py [--minutes M] [--table CSV]

Each witness is checked against the matrix here. The table has the columns prime,vc, and the exit
status is 1 if a value differs from it.
"""

import argparse
import time

import instances
import numpy as np
import sympy

import dims


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=1)
    parser.add_argument("--table")
    options = parser.parse_args()
    known = dict(np.loadtxt(options.table, int, delimiter=",", skiprows=1)) if options.table else {}
    started, prime, differ = time.monotonic(), 3, False
    while (left := started + 60 * options.minutes - time.monotonic()) > 0:
        prime = sympy.nextprime(prime)
        matrix = instances.squares(prime)
        result = dims.vc(matrix, time_limit=left)
        patterns = np.unique(matrix[:, list(result.witness.points)], axis=0)
        published = known.get(prime, result.lower)
        wrong = len(patterns) != 2**result.lower or not result.lower <= published <= result.upper
        differ |= wrong
        print(
            f"{prime}: {result}, points {result.witness.points}, "
            f"after {time.monotonic() - started:.1f} s{', WRONG' * wrong}",
            flush=True,
        )
    return int(differ)


if __name__ == "__main__":
    raise SystemExit(main())
