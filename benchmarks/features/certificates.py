"""Writing and checking certificates, and cross-checking."""

from collections.abc import Callable, Iterator
from functools import partial

import dims
from dims import families
from proofs_checks import checker


def _prove(calculator, arguments, path):
    calculator(*arguments, proof=True).certificate.write(path)


def cases(scale: int) -> Iterator[tuple[str, Callable[[], object] | list[str]]]:
    rows = 60 * scale
    for name, calculator, *arguments in [
        ("vc", dims.vc, families.random(4 * rows, 24)),
        ("littlestone", dims.littlestone, families.random(5 * rows, 32, density=0.2)),
        ("fat", dims.fat, families.random(2 * rows, 8, m=8), "3/8"),
        ("sfat", dims.sfat, families.random(2 * rows, 8, m=8), "3/8"),
        ("dense structure", dims.d_structure, families.random(rows, 24)),
        ("sparse structure", dims.d_structure, families.singletons(rows)),
    ]:
        path = f"{name}.json"
        _prove(calculator, arguments, path)
        yield f"prove {name}", partial(_prove, calculator, arguments, path)
        yield f"check {name}", lambda path=path: checker.verify(checker.load(path))
    yield "--certificate", ["vc", f"intervals:n={10 + 3 * scale}", "--certificate", "c.json"]
    yield "verify", ["verify", "vc.json"]
    yield "--cross-check", ["vc", f"thresholds:n={10 * scale}", "--cross-check"]
