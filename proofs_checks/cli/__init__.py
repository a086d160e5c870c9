"""The `shatterkit` command."""

from __future__ import annotations

import _thread
import signal
import sys
import threading
from collections.abc import Sequence


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command (default: the process's own arguments), and return its exit code."""
    usual_hook = sys.unraisablehook

    def resend_interrupt(unraisable: sys.UnraisableHookArgs) -> None:
        # Python drops a Ctrl-C that arrives inside a callback, such as those of the compiler.
        if unraisable.exc_type is KeyboardInterrupt:
            threading.Timer(0.01, _thread.interrupt_main).start()
        else:
            usual_hook(unraisable)

    sys.unraisablehook = resend_interrupt
    try:
        from proofs_checks.cli.root import run  # here, so that Ctrl-C is caught while it loads

        return run(arguments)
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    finally:
        sys.unraisablehook = usual_hook
