import os
import subprocess
import sys


def test_only_the_first_run_says_that_it_compiles(tmp_path):
    command = [sys.executable, "-m", "proofs_checks", "vc", "intervals:n=5"]
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path)}
    first, second = (
        subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
        for _ in range(2)
    )
    assert first.stdout == second.stdout
    assert (first.stderr.count("compiling"), second.stderr) == (1, "")
