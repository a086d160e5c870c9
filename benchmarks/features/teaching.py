"""Pictures, LaTeX, explanations and lesson pages."""

from collections.abc import Callable, Iterator

import numpy as np

import dims
from proofs_checks.lesson import lesson


def cases(scale: int) -> Iterator[tuple[str, Callable[[], object] | list[str]]]:
    rng = np.random.default_rng(0)
    coins = dims.HypothesisClass(rng.integers(0, 2, (2000 * scale, 100)))
    found_set, tree = dims.vc(coins, method="greedy"), dims.littlestone(coins, method="greedy")
    real = dims.HypothesisClass(rng.integers(0, 8, (30 * scale, 5)))
    fat, profile = dims.fat(real, 2), dims.profile(real, "sfat")
    yield "draw a class with its shattered set, PNG", lambda: dims.draw.save(found_set, "set.png")
    yield "draw a tree, SVG", lambda: dims.draw.save(tree, "tree.svg")
    yield "draw a fat-shattered set, PDF", lambda: dims.draw.save(fat, "fat.pdf")
    yield "draw a profile, SVG", lambda: dims.draw.save(profile, "profile.svg")
    yield "tree as TikZ", lambda: dims.draw.to_latex(tree)
    yield "notebook table", found_set._repr_html_
    yield "explain a tree", lambda: dims.explain(tree)
    yield "lesson on a real-valued class", lambda: lesson(real)
    intervals = f"intervals:n={round(9.5 * scale**0.5)}"
    yield "lesson command", ["lesson", intervals, "--out", "lesson.html"]
    yield "--draw and --explain", ["littlestone", intervals, "--explain", "--draw", "tree.pdf"]
