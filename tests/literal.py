"""The definitions, word for word and with no pruning. Rows hold integers or Fractions."""

import itertools
from fractions import Fraction
from functools import cache


def distinct(rows):
    return frozenset(tuple(row) for row in getattr(rows, "tolist", lambda: rows)())


def _witnessed_sides(rows, x, alpha):
    """Both sides of every witness level s, at the places where a side can change."""
    half = Fraction(alpha) / 2
    levels = {row[x] + sign * half for row in rows for sign in (-1, 1)}
    return {
        (
            frozenset(row for row in rows if row[x] <= s - half),
            frozenset(row for row in rows if row[x] >= s + half),
        )
        for s in levels
    }


def _label_pairs(rows, x):
    groups = [frozenset(r for r in rows if r[x] == label) for label in {row[x] for row in rows}]
    return list(itertools.combinations(groups, 2))


def _label_and_rest(rows, x):
    groups = [frozenset(r for r in rows if r[x] == label) for label in {row[x] for row in rows}]
    return [(group, rows - group) for group in groups]


def _largest_set(rows, sides_at):
    rows = distinct(rows)
    if not rows:
        return -1
    options = [[s for s in sides_at(rows, x) if all(s)] for x in range(len(next(iter(rows))))]

    def shattered(splits):
        return all(rows.intersection(*sides) for sides in itertools.product(*splits))

    size = 0
    while any(
        shattered(splits)
        for points in itertools.combinations(options, size + 1)
        for splits in itertools.product(*points)
    ):
        size += 1
    return size


def _deepest_tree(rows, sides_at):
    @cache
    def depth(version):
        if not version:
            return -1
        return max(
            (
                1 + min(depth(low), depth(high))
                for x in range(len(next(iter(version))))
                for low, high in sides_at(version, x)
                if low and high
            ),
            default=0,
        )

    return depth(distinct(rows))


def fat(rows, alpha):
    return _largest_set(rows, lambda version, x: _witnessed_sides(version, x, alpha))


def sfat(rows, alpha):
    return _deepest_tree(rows, lambda version, x: _witnessed_sides(version, x, alpha))


def natarajan(rows):
    return _largest_set(rows, _label_pairs)


def graph_dimension(rows):
    return _largest_set(rows, _label_and_rest)


def multiclass_littlestone(rows):
    return _deepest_tree(rows, _label_pairs)


vc = natarajan
littlestone = multiclass_littlestone
