"""Time every feature, through the library and the command, at a usual size and at ten times that.

    python benchmarks/all_features.py [TOPIC ...]

Each file in features/ is a topic. Its `cases(scale)` yields names, each with a function or with the
arguments of a command. Commands run in a process of their own, so their times include start-up.
"""

import argparse
import contextlib
import runpy
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TOPICS = {path.stem: path for path in sorted(Path(__file__).with_name("features").glob("*.py"))}
ANSWERED = (0, 1, 3)


def seconds(case) -> float:
    start = time.perf_counter()
    if callable(case):
        case()
    else:
        done = subprocess.run([sys.executable, "-m", "proofs_checks", *case], capture_output=True)
        if done.returncode not in ANSWERED or b"Traceback" in done.stderr:
            raise RuntimeError(f"{case} failed: {done.stderr.decode()}")
    return time.perf_counter() - start


def times(topic: Path, scale: int) -> list[tuple[str, float]]:
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        cases = runpy.run_path(str(topic))["cases"](scale)
        return [
            (name if callable(case) else f"command: {name}", seconds(case)) for name, case in cases
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("topics", nargs="*", default=list(TOPICS))
    for name in parser.parse_args().topics:
        topic = TOPICS[name].resolve()
        times(topic, 1)  # compiles and imports
        for (case, usual), (_, large) in zip(times(topic, 1), times(topic, 10), strict=True):
            print(
                f"{name:16}{case:56}{usual:8.3f} s{large:8.3f} s{large / usual:7.1f}x", flush=True
            )


if __name__ == "__main__":
    main()
