"""One calculator run as a command: read, compute, print, and write what was asked for."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

import dims
from dims.cli.common import (
    Json,
    Limits,
    Source,
    Status,
    notify,
    print_json,
    print_lines,
    require_writable,
)
from dims.errors import InputError
from dims.hypothesis_class import HypothesisClass
from dims.result import Interrupted
from dims.run import Options

Draw = Annotated[
    Path | None, typer.Option(metavar="OUT", help="Draw the answer: .svg, .pdf, .png or .tex.")
]


@dataclass(frozen=True, kw_only=True)
class Outputs:
    """What a calculator's command gives besides its text."""

    certificate: Annotated[
        Path | None, typer.Option(metavar="OUT", help="Write a proof for `shatterkit verify`.")
    ] = None
    draw: Draw = None
    blank: Annotated[
        bool, typer.Option("--blank", help="Leave the answers out of the drawing, for a handout.")
    ] = False
    explain: Annotated[bool, typer.Option("--explain", help="Say why, in words.")] = False
    as_json: Json = False


CrossCheck = Annotated[
    bool, typer.Option("--cross-check", help="Compute by both search and ILP, and compare.")
]


def calculate(
    source: Source,
    limits: Limits,
    outputs: Outputs,
    compute: Callable[[HypothesisClass, Options], Any],
) -> None:
    """Run `compute`, whose answer has `.lines()`, `.to_json()` and `.exact`, and exit."""
    if outputs.blank and not outputs.draw:
        raise InputError("--blank needs --draw OUT")
    require_writable(outputs.certificate, outputs.draw, inputs=[source.name])
    hypothesis_class = source.load()
    options = limits.options()
    if outputs.certificate:
        options["proof"] = True
    try:
        answer = compute(hypothesis_class, options)
        status = Status.ANSWERED if answer.exact else Status.BOUNDS_ONLY
    except Interrupted as interrupt:
        answer, status = interrupt.result, Status.INTERRUPTED
    _print(answer, hypothesis_class, outputs)
    if outputs.certificate and answer.certificate is not None:
        answer.certificate.write(outputs.certificate)
        notify(f"wrote {outputs.certificate}")
    if outputs.draw and status != Status.INTERRUPTED:
        dims.draw.save(answer, outputs.draw, blank=outputs.blank)
        notify(f"wrote {outputs.draw}")
    raise typer.Exit(status)


def _print(answer: Any, hypothesis_class: HypothesisClass, outputs: Outputs) -> None:
    explanation = {"explanation": dims.explain(answer)} if outputs.explain else {}
    if outputs.as_json:
        print_json(answer.to_json() | explanation, hypothesis_class)
    else:
        print_lines(answer.lines(), hypothesis_class)
        for text in explanation.values():
            print_lines(["", *text.split("\n")])
