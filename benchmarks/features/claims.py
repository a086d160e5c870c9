"""Checking claims on a class, searching over classes, and the census."""

from collections.abc import Callable, Iterator
from functools import partial

from dims import families
from proofs_checks import census, check, maximise, refute

CONSTANT = "a*fat(a/2)/n * 2^(sfat(a)/fat(a/2)) if sfat(a) >= 1"


def cases(scale: int) -> Iterator[tuple[str, Callable[[], object] | list[str]]]:
    large = scale > 1
    yield "check command, thresholds", ["check", f"thresholds:n={7 * scale}"]
    real = families.random(20 * scale, 8, m=100)
    yield f"check all built-in claims, random {len(real)} x 8, all scales", partial(check, real)
    steep = families.lexicographic(8 if large else 5)
    theorems = partial(check, steep, ["theorem-a", "theorem-b", "slogan"])
    yield f"check the theorems, lexicographic, {len(steep)} rows, all scales", theorems
    yield "refute command, littlestone <= vc", ["refute", "littlestone <= vc"]
    points, levels = (3, 3) if large else (2, 4)
    grid = f"{points} points with {levels} levels"
    yield f"exhaust Theorem A, {grid}", partial(refute, "theorem-a", points, levels)
    yield f"maximise Lemma 2's constant, {grid}", partial(maximise, CONSTANT, points, levels)
    teaching = partial(refute, "recursive_teaching <= vc", 5, max_classes=None if large else 1000)
    yield "refute recursive_teaching <= vc" + ", proved smallest" * large, teaching
    yield f"census, {4 + large} points", partial(census, 4 + large)
    yield f"census command, {4 + large} points", ["census", "--points", str(4 + large)]
