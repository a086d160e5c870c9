"""The command `reproduce`."""

from pathlib import Path
from typing import Annotated

import typer

from dims.cli.common import Json, Seed, Status, bundled, notify, print_json, report
from dims.run import Stopped
from proofs_checks.cli.claims import LongRun

app = typer.Typer()


@app.command()
@bundled
def reproduce(
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the report.")],
    long_run: LongRun,
    quick: Annotated[bool, typer.Option("--quick", help="Smaller experiments.")] = False,
    only: Annotated[
        list[str] | None, typer.Option(metavar="ENTRY", help="Run just this entry. Repeatable.")
    ] = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Test the theorems of smoothed and oracle-efficient online learning, and write a report."""
    from proofs_checks.report import reproduce

    try:
        result = reproduce(out, quick=quick, seed=seed, only=only or (), **long_run.options())
    except (Stopped, KeyboardInterrupt) as stop:
        limited = isinstance(stop, Stopped)
        cause = str(stop) if limited else "an interrupt"
        notify(f"stopped by {cause}; the same command resumes where this left off")
        if as_json:
            print_json({"report": None, "stopped_by": cause})
        raise typer.Exit(Status.BOUNDS_ONLY if limited else Status.INTERRUPTED) from None
    report(result, as_json)
    raise typer.Exit(Status.VIOLATED if result.failed else Status.ANSWERED)
