"""What only a process of its own can show: imports, pipes, signals and terminals."""

import os
import signal
import subprocess
import sys

import pytest

SHATTERKIT = [sys.executable, "-m", "proofs_checks"]
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and pseudo-terminals")


@pytest.mark.parametrize("arguments", [["--help"], ["show", "-"]])
def test_help_and_reading_import_nothing_heavy(arguments):
    command = [sys.executable, "-X", "importtime", *SHATTERKIT[1:], *arguments]
    done = subprocess.run(command, input="a,b\n0,1\n", capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "numpy" in imported
    assert not imported & {"numba", "ortools", "pandas", "scipy", "matplotlib", "sympy", "networkx"}


@posix
def test_a_closed_pipe_loses_no_file_and_keeps_the_exit_code(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    command = [*SHATTERKIT, "vc", "warmuth", "--certificate", tmp_path / "c.json"]
    done = subprocess.run(command, stdout=writer, stderr=writer)
    os.close(writer)
    assert (done.returncode, (tmp_path / "c.json").exists()) == (0, True)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk_is_reported():
    with open("/dev/full", "w") as full:
        done = subprocess.run([*SHATTERKIT, "families"], stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (2, b"error: No space left on device\n")


def test_a_short_limit_is_not_spent_on_loading():
    script = """
import sys
from dims.cli import overview
from proofs_checks.cli import main
attempt = overview._attempt
def watched(*arguments):
    print("loaded" if {"numba", "ortools"} <= set(sys.modules) else "cold")
    return attempt(*arguments)
overview._attempt = watched
main(["dims", "warmuth", "--only", "vc,star", "--time-limit", "0.5"])
"""
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert done.stdout.split().count("loaded") == 2


@posix
@pytest.mark.parametrize(
    "setup",
    [
        # Python drops what a finaliser raises, as it does for the compiler's callbacks.
        "from proofs_checks.cli import root\n"
        "class Dropped:\n"
        "    def __del__(self): raise KeyboardInterrupt\n"
        "def run(_):\n"
        "    Dropped()\n"
        "    for _ in range(1000): time.sleep(0.01)\n"
        "root.run = run",
        "def interrupt(event, arguments):\n"
        "    if event == 'import' and arguments[0] == 'numpy': raise KeyboardInterrupt\n"
        "sys.addaudithook(interrupt)",
    ],
    ids=["in a callback", "during imports"],
)
def test_ctrl_c_is_never_lost_and_shows_no_traceback(setup):
    script = f"import sys, time\n{setup}\nfrom proofs_checks.cli import main\nsys.exit(main([]))"
    done = subprocess.run(
        [sys.executable, "-c", script],
        capture_output=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert (done.returncode, done.stderr) == (130, b"")


def test_redirected_input_is_not_overwritten(tmp_path):
    (path := tmp_path / "c.csv").write_text("a\n0\n")
    with path.open() as source:
        done = subprocess.run([*SHATTERKIT, "show", "-", "--out", path], stdin=source)
    assert (done.returncode, path.read_text()) == (2, "a\n0\n")


@posix
def test_a_terminal_shows_progress_and_ctrl_c_prints_bounds():
    screen, terminal = os.openpty()
    with subprocess.Popen(
        [*SHATTERKIT, "vc", "random:rows=5000,n=300", "--time-limit", "60"],
        stdout=subprocess.PIPE,
        stderr=terminal,
        env=os.environ | {"TERM": "xterm"},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        os.close(terminal)
        shown = b""
        while b"<= vc <=" not in shown:
            shown += os.read(screen, 4096)
        process.send_signal(signal.SIGINT)
        out = process.communicate()[0]
    os.close(screen)
    assert process.returncode == 130
    assert b"(stopped by an interrupt)" in out
