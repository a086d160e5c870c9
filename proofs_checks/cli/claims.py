"""The commands `check`, `refute` and `census`."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

import proofs_checks
from dims.cli.common import (
    Alpha,
    Json,
    Seed,
    Source,
    Status,
    TimeLimit,
    Workers,
    bundled,
    notify,
    print_lines,
    report,
    require_writable,
    wants_progress,
)
from dims.errors import InputError
from dims.result import Interrupted

if TYPE_CHECKING:
    from proofs_checks.jobs import JobOptions

T = TypeVar("T")

app = typer.Typer()

_STATUS_OF_VERDICT = {
    "violated": Status.VIOLATED,
    "refuted": Status.VIOLATED,
    "undecided": Status.BOUNDS_ONLY,
    "stopped": Status.BOUNDS_ONLY,
}


def _long_run(flag: str, metavar: str, description: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=description, rich_help_panel="Long runs")


@dataclass(frozen=True, kw_only=True)
class LongRun:
    """The options of a command that runs as a job."""

    time_limit: TimeLimit = None
    workers: Workers = None
    checkpoint: Annotated[
        Path | None, _long_run("--checkpoint", "FILE", "Save progress here, and resume from it.")
    ] = None
    scheduler: Annotated[
        str | None, _long_run("--scheduler", "ADDRESS", "Run on this Dask cluster.")
    ] = None

    def options(self) -> "JobOptions":
        return {
            "time_limit": self.time_limit,
            "workers": self.workers,
            "checkpoint": self.checkpoint,
            "scheduler": self.scheduler,
            "progress": wants_progress(),
        }


@app.command()
@bundled
def check(
    source: Source,
    claim: Annotated[
        list[str] | None,
        typer.Option(metavar="TEXT", help="A claim, or the name of a built-in one. Repeatable."),
    ] = None,
    alpha: Alpha = None,
    lemma_2: Annotated[
        str | None,
        typer.Option(
            "--lemma-2", metavar="c,C,P", help="Lemma 2 with these constants, as in 1/2,2*e,1.01."
        ),
    ] = None,
    every: Annotated[
        bool, typer.Option("--all", help="Work on the minor built-in claims too, and show each.")
    ] = False,
    draw: Annotated[
        Path | None,
        typer.Option(metavar="OUT", help="Plot tightness by scale: .svg, .pdf or .png."),
    ] = None,
    time_limit: TimeLimit = None,
    workers: Workers = None,
    as_json: Json = False,
) -> None:
    """Test inequalities between dimensions on a class, at one scale or at all."""
    from proofs_checks.claims.checking import as_claim

    for text in claim or ():
        as_claim(text)  # a mistyped claim should not wait for a large file
    require_writable(draw, inputs=[source.name])
    if draw is not None:
        from dims.draw.style import format_of

        format_of(draw)
        if alpha is not None:
            raise InputError("--draw shows all scales, so leave out --alpha")
    hypothesis_class = source.load()
    claims: list[Any] = list(claim or ())
    if lemma_2 is not None:
        if len(constants := lemma_2.split(",")) != 3:
            raise InputError("--lemma-2 takes c, C and the exponent, as in 1/2,2*e,1.01")
        claims.append(proofs_checks.lemma_2(*constants))
    result, interrupted = _even_if_interrupted(
        lambda: proofs_checks.check(
            hypothesis_class,
            claims or None,
            alpha,
            every=every,
            time_limit=time_limit,
            workers=workers,
            progress=wants_progress(),
        )
    )
    report(result, as_json, hypothesis_class)
    if draw is not None and not interrupted:
        result.draw(draw)
        notify(f"wrote {draw}")
    _exit(result.verdict, interrupted)


@app.command()
@bundled
def refute(
    text: Annotated[
        str, typer.Argument(metavar="TEXT", help="A claim, or the name of a built-in one.")
    ],
    long_run: LongRun,
    points: Annotated[
        int | None,
        typer.Option(
            metavar="N", help="Up to this many points (default: 4, and families up to 6)."
        ),
    ] = None,
    levels: Annotated[
        int | None,
        typer.Option(metavar="K", help="Values on K levels in [0, 1] (default: 2, or ever more)."),
    ] = None,
    alpha: Alpha = None,
    find: Annotated[
        bool, typer.Option("--find", help="TEXT is a condition; find a class that meets it.")
    ] = False,
    maximise: Annotated[
        bool, typer.Option("--maximise", "--maximize", help="TEXT is an expression to maximise.")
    ] = False,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write the class and its certificates in this folder."),
    ] = None,
    seed: Seed = 0,
    restarts: Annotated[
        int | None, _long_run("--restarts", "N", "Local searches beyond enumeration.")
    ] = None,
    max_classes: Annotated[
        int | None, _long_run("--max-classes", "N", "The most classes to enumerate on one grid.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Look for the smallest counterexample to a claim, for an example, or for a maximum."""
    from proofs_checks.hunting import searches

    if find and maximise:
        raise InputError("give --find or --maximise, not both")
    require_writable(long_run.checkpoint)
    if out is not None:
        _require_unused_folder(out, long_run.checkpoint)
    search = searches.find if find else searches.maximise if maximise else searches.refute
    restarts = searches.RESTARTS if restarts is None else restarts
    options = searches.SearchOptions(
        **long_run.options(), seed=seed, restarts=restarts, max_classes=max_classes
    )
    result, interrupted = _even_if_interrupted(
        lambda: search(text, points, levels, alpha, **options)
    )
    report(result, as_json)
    for path in result.write(out) if out else ():
        notify(f"wrote {path}")
    _exit(result.verdict, interrupted)


@app.command()
@bundled
def census(
    points: Annotated[int, typer.Option(metavar="N", help="Exactly this many points.")],
    long_run: LongRun,
    levels: Annotated[int, typer.Option(metavar="K", help="Values on K levels in [0, 1].")] = 2,
    columns: Annotated[
        str | None,
        typer.Option(metavar="LIST", help="The measures, as in vc,dual(vc),teaching,N."),
    ] = None,
    alpha: Alpha = None,
    each_orbit: Annotated[
        bool, typer.Option("--each-orbit", help="One row for each class up to symmetry.")
    ] = False,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the table: .csv or .tex.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Count every class on a few points by its dimensions."""
    from proofs_checks.hunting.tables import format_of

    require_writable(out, long_run.checkpoint)
    if out is not None:
        format_of(out)
    result, interrupted = _even_if_interrupted(
        lambda: proofs_checks.census(
            points, levels, columns, alpha, each_orbit=each_orbit, **long_run.options()
        )
    )
    if each_orbit and out is not None and not as_json:
        print_lines(result.summary())
    else:
        report(result, as_json)
    if out is not None and not result.stopped_by:
        result.write(out)
        notify(f"wrote {out}")
    _exit("stopped" if result.stopped_by else "", interrupted)


def _require_unused_folder(folder: Path, checkpoint: Path | None) -> None:
    """Certificates of another class, left beside the new one, would mislead."""
    if not folder.exists():
        require_writable(folder, checkpoint)
    elif not folder.is_dir():
        raise InputError(f"{folder} is a file; --out takes a folder")
    elif any(checkpoint is None or f.resolve() != checkpoint.resolve() for f in folder.iterdir()):
        raise InputError(f"the folder {folder} is not empty; choose a new one")
    else:
        require_writable(folder / "class.csv", checkpoint)


def _even_if_interrupted(compute: Callable[[], T]) -> tuple[T, bool]:
    try:
        return compute(), False
    except Interrupted as interrupt:
        return interrupt.result, True


def _exit(verdict: str, interrupted: bool) -> None:
    status = _STATUS_OF_VERDICT.get(verdict, Status.ANSWERED)
    raise typer.Exit(Status.INTERRUPTED if interrupted else status)
