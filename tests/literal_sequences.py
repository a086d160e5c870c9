"""Star, threshold, eluder, packing, growth and d-structures, word for word."""

from itertools import combinations, pairwise, permutations

from tests.literal import distinct
from tests.literal_structures import subsets


def _longest(rows, holds):
    """The largest k for which `holds(patterns, k)` on some k points, in some order."""
    rows = distinct(rows)
    if not rows:
        return -1
    points = range(len(next(iter(rows))))
    return max(
        len(chosen)
        for k in range(len(points) + 1)
        for chosen in permutations(points, k)
        if holds({tuple(row[x] for x in chosen) for row in rows}, k)
    )


def star(rows):
    def holds(patterns, k):
        return any(
            all((*h[:i], 1 - h[i], *h[i + 1 :]) in patterns for i in range(k)) for h in patterns
        )

    return _longest(rows, holds)


def eluder(rows):
    def holds(patterns, k):
        starts = {h[: i + 1] for h in patterns for i in range(k)}
        return any(all((*h[:i], 1 - h[i]) in starts for i in range(k)) for h in patterns)

    return _longest(rows, holds)


def threshold(rows, first=0):
    def holds(patterns, k):
        return all((1,) * i + (0,) * (k - i) in patterns for i in range(first, k + 1))

    return _longest(rows, holds)


def threshold_prime(rows):
    return threshold(rows, first=1)


def is_packing(rows, alpha):
    return all(
        any(abs(a - b) >= alpha for a, b in zip(g, h, strict=True))
        for g, h in combinations(rows, 2)
    )


def packing(rows, alpha):
    rows, size = distinct(rows), 0
    while any(is_packing(chosen, alpha) for chosen in combinations(rows, size + 1)):
        size += 1
    return size


def patterns(rows, columns):
    return len({tuple(row[x] for x in columns) for row in rows})


def growth(rows, size):
    return max(patterns(rows, chosen) for chosen in combinations(range(len(rows[0])), size))


def structure(rows, min_gap=0):
    """The size of a smallest d-structure among the columns with that gap, or None."""
    columns = [
        x
        for x, column in enumerate(zip(*rows, strict=True))
        if not min_gap or all(b - a >= min_gap for a, b in pairwise(sorted(set(column))))
    ]
    count = len(distinct(rows))
    return next(
        (len(chosen) for chosen in subsets(columns) if patterns(rows, chosen) == count), None
    )
