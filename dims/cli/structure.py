"""`shatterkit structure`."""

from dataclasses import asdict, dataclass
from typing import Annotated, Any

import typer

import dims
from dims.cli.calculation import CrossCheck, Outputs, calculate
from dims.cli.common import Limits, Source, bundled
from dims.cli.name_lists import named
from dims.errors import InputError
from dims.hypothesis_class import HypothesisClass
from dims.run import Options

app = typer.Typer()


def _asking(flag: str, description: str, metavar: str | None = None) -> Any:
    return typer.Option(
        flag, help=description, metavar=metavar, show_default=False, rich_help_panel="Questions"
    )


@dataclass(frozen=True, kw_only=True)
class Question:
    """What to find, if not the smallest structure of a table."""

    size: Annotated[int | None, _asking("--size", "Is there one of at most D columns?", "D")] = None
    columns: Annotated[
        str | None, _asking("--columns", "Are these named columns one?", "A,B,...")
    ] = None
    trade_off: Annotated[bool, _asking("--trade-off", "The smallest for every gap.")] = False
    best_regret: Annotated[
        bool, _asking("--best-regret", "The one with the best regret bound.")
    ] = False
    min_gap: Annotated[
        str | None, _asking("--min-gap", "Use only columns whose values are this far apart.", "G")
    ] = None
    paths: Annotated[
        tuple[str, str] | None,
        _asking("--paths", "CLASS lists directed edges: separate the paths from S to T.", "S T"),
    ] = None
    undirected: Annotated[bool, _asking("--undirected", "With --paths: use edges both ways.")] = (
        False
    )


_OF_THE_SMALLEST = ("certificate", "draw", "explain")
_ALLOWED_WITH = {
    "paths": ("undirected", "columns", "draw", "explain"),
    "columns": (),
    "trade_off": (),
    "best_regret": (),
    "size": ("min_gap",),
    "cross_check": _OF_THE_SMALLEST,
}


@app.command()
@bundled
def structure(
    source: Source,
    *,
    question: Question,
    limits: Limits,
    cross_check: CrossCheck = False,
    outputs: Outputs,
) -> None:
    """The smallest d-structure: the fewest columns on which all distinct rows differ."""
    flags = asdict(question) | {name: getattr(outputs, name) for name in _OF_THE_SMALLEST}
    _require_compatible(flags | {"cross_check": cross_check})
    if question.paths:
        from dims.cli.path_structure import run_on_graph

        run_on_graph(source, question.paths, question.undirected, question.columns, limits, outputs)
        return

    def compute(game: HypothesisClass, options: Options) -> Any:
        if question.columns is not None:
            return dims.structure.separates(game, named(question.columns, game.points, "column"))
        if question.trade_off:
            return dims.structure.trade_off(game, **options)
        if question.best_regret:
            return dims.structure.best_regret(game, **options)
        if question.size is not None:
            return dims.structure.exists(game, question.size, min_gap=question.min_gap, **options)
        if cross_check:
            return dims.cross_check("structure", game, **options)
        return dims.d_structure(game, min_gap=question.min_gap, **options)

    calculate(source, limits, outputs, compute)


def _require_compatible(flags: dict[str, Any]) -> None:
    given = [name for name, value in flags.items() if value is not None and value is not False]
    if "undirected" in given and "paths" not in given:
        raise InputError("--undirected needs --paths S T")
    asked = [name for name in _ALLOWED_WITH if name in given]
    for name in asked:
        allowed = (name, *_ALLOWED_WITH[name], *asked[: asked.index(name)], "undirected")
        if clash := next((other for other in given if other not in allowed), None):
            raise InputError(f"--{name} cannot go with --{clash}".replace("_", "-"))
