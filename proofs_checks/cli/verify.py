"""`shatterkit verify`: the checker, and whether its certificate is about a given class."""

from typing import Annotated, Any

import typer

from dims.cli.common import Json, OptionalSource, Status, bundled, print_json, print_lines
from dims.errors import InputError
from dims.hypothesis_class import HypothesisClass
from proofs_checks import checker

app = typer.Typer()


@app.command()
@bundled
def verify(
    certificate: Annotated[
        str, typer.Argument(metavar="CERTIFICATE", help="A file written by --certificate.")
    ],
    source: OptionalSource,
    time_limit: Annotated[
        float, typer.Option(metavar="SECONDS", help="Then stop, with the witness side alone.")
    ] = checker.DEFAULT_SECONDS,
    as_json: Json = False,
) -> None:
    """Check a certificate, and that it is about CLASS.

    Exit status 0 means that both bounds are verified, 3 the witness side alone, and 1 neither.
    """
    if not time_limit >= 0:
        raise InputError(f"the time limit must be 0 or more seconds, not {time_limit}")
    hypothesis_class = None if source.name is None else source.load()
    try:
        data = checker.typed(checker.load(certificate), dict, "a certificate")
        checker.require("format" in data, "this is no certificate; --certificate OUT writes one")
        if hypothesis_class is not None:
            _tie_to_class(data, hypothesis_class)
        elif "class" not in data and "witness" in data:
            raise InputError("this certificate holds no class; give CLASS after it")
        verdict = checker.verify(data, time_limit)
    except checker.Rejected as reason:
        answer: dict[str, Any] = {"verdict": "rejected", "reason": str(reason)}
        lines, status = [f"rejected: {reason}"], Status.VIOLATED
    else:
        answer = {"verdict": "verified" if verdict.both_sides else "witness only"}
        answer |= verdict._asdict()
        lines = [str(verdict)] + ["the certificate is about this class"] * bool(source.name)
        status = Status.ANSWERED if verdict.both_sides else Status.BOUNDS_ONLY
    if as_json:
        print_json(answer, hypothesis_class)
    else:
        print_lines(lines, hypothesis_class)
    raise typer.Exit(status)


def _tie_to_class(certificate: dict[str, Any], hypothesis_class: HypothesisClass) -> None:
    """Give the class to a certificate that has none, or reject one that has another."""
    from dims.certificates.class_format import class_to_json, require_certifiable

    require_certifiable(hypothesis_class)
    described = class_to_json(hypothesis_class)
    if certificate.setdefault("class", described) is described:
        return
    held, given = checker.Class(certificate["class"]), checker.Class(described)
    other = "the certificate is about another class"
    shape = f"{len(held.rows):,} x {len(held.points):,}"
    checker.require(
        (len(held.rows), len(held.points)) == hypothesis_class.shape, f"{other}, of {shape}"
    )
    checker.require(held.labels == given.labels, f"{other}, with other labels")
    # Points with the same names are matched by name, and otherwise by position.
    by_name = held.named.keys() == given.named.keys() and len(held.named) == len(held.points)
    moved = [given.point(name) if by_name else x for x, name in enumerate(held.points)]
    rows = {frozenset(row.items()) for row in given.rows}
    for position, row in enumerate(held.rows):
        cells = row.items()
        if held.background != given.background:
            codes = {x: held.code(position, x) for x in range(len(moved))}
            cells = {x: code for x, code in codes.items() if code != given.background}.items()
        found = frozenset((moved[x], code) for x, code in cells) in rows
        checker.require(found, f"{other}: its row {position} is not in this one")
