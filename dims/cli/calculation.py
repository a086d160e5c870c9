"""One calculator run as a command: read, compute, print, and write what was asked for."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import numpy as np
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

MOST_DRAWN_VERTICES = 300

Blank = Annotated[
    bool, typer.Option("--blank", help="Leave the answers out of the drawing, for a handout.")
]
Draw = Annotated[
    Path | None, typer.Option(metavar="OUT", help="Write a picture: .svg, .pdf, .png or .tex.")
]


@dataclass(frozen=True, kw_only=True)
class Outputs:
    """What a calculator's command gives besides its text."""

    certificate: Annotated[
        Path | None, typer.Option(metavar="OUT", help="Write a proof for `shatterkit verify`.")
    ] = None
    draw: Draw = None
    blank: Blank = False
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
    require_drawable(outputs.draw, outputs.blank)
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
    if outputs.certificate and (certificate := getattr(answer, "certificate", None)):
        certificate.write(outputs.certificate)
        notify(f"wrote {outputs.certificate}")
        if not certificate.both_sides:
            notify(certificate.note)
            status = max(status, Status.BOUNDS_ONLY)
    if outputs.draw and status != Status.INTERRUPTED:
        graph = _graph_behind(hypothesis_class) if source.graph and not source.dual else None
        dims.draw.save(answer, outputs.draw, blank=outputs.blank, graph=graph)
        notify(f"wrote {outputs.draw}")
    raise typer.Exit(status)


def require_drawable(path: Path | None, blank: bool) -> None:
    if path is not None:
        dims.draw.require_format(path)
    elif blank:
        raise InputError("--blank needs --draw OUT")


def _print(answer: Any, hypothesis_class: HypothesisClass, outputs: Outputs) -> None:
    if outputs.as_json:
        explained = {"explanation": dims.explain(answer)} if outputs.explain else {}
        print_json(answer.to_json() | explained, hypothesis_class)
        return
    lines = dims.explain(answer).split("\n") if outputs.explain else answer.lines()
    if getattr(answer, "method", None) == "cross-check" and answer.exact:
        lines = [*lines, "cross-checked: the search and the ILP agree"]
    print_lines(lines, hypothesis_class)


def _graph_behind(neighbourhoods: HypothesisClass) -> Any:
    """The graph that has these neighbourhoods, if it is small enough for a picture."""
    import networkx as nx

    vertices = neighbourhoods.points
    if len(vertices) > MOST_DRAWN_VERTICES:
        return None
    adjacency = neighbourhoods.bits()[neighbourhoods.row_of_input]
    np.fill_diagonal(adjacency, 0)
    return nx.relabel_nodes(nx.from_numpy_array(adjacency), dict(enumerate(vertices)))
