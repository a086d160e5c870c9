"""One command for each measure, and one for the growth function."""

from collections.abc import Callable
from typing import Annotated, Any, cast

import typer

import dims
from dims.cli.calculation import CrossCheck, Outputs, calculate
from dims.cli.common import Alpha, Limits, Source, bundled
from dims.errors import InputError
from dims.exact import as_scale
from dims.hypothesis_class import HypothesisClass
from dims.measures import MEASURES, Measure
from dims.run import Options

MAIN_MEASURES = ("vc", "littlestone", "fat", "sfat")
PROFILED = ("fat", "sfat")

app = typer.Typer()


def command_name(measure: Measure) -> str:
    return measure.name.replace("_", "-")


def _run(
    measure: Measure,
    source: Source,
    limits: Limits,
    outputs: Outputs,
    alpha: str | None,
    cross_check: bool,
) -> None:
    scale = () if alpha is None else (as_scale(alpha),)
    wants_profile = measure.scaled and alpha is None
    if wants_profile and (measure.name not in PROFILED or cross_check or outputs.certificate):
        raise InputError("this needs a scale; pass --alpha A")

    def compute(hypothesis_class: HypothesisClass, options: Options) -> Any:
        _require_applicable(measure, hypothesis_class)
        if wants_profile:
            return dims.profile(hypothesis_class, cast(Any, measure.name), **options)
        if cross_check:
            return dims.cross_check(measure.name, hypothesis_class, *scale, **options)
        return measure.calculator(hypothesis_class, *scale, **options)

    calculate(source, limits, outputs, compute)


def _require_applicable(measure: Measure, hypothesis_class: HypothesisClass) -> None:
    """The library names functions to call instead; here they are commands."""
    instead = {"vc": ("fat", "natarajan"), "littlestone": ("sfat", "multiclass-littlestone")}
    if measure.name in instead:
        for_numbers, for_labels = instead[measure.name]
        advice = f"`shatterkit {for_numbers}` or " * hypothesis_class.labels.numeric
        hypothesis_class.require_binary(measure.name, f"{advice}`shatterkit {for_labels}`")


def _command(measure: Measure) -> Callable[..., None]:
    def scaled(
        source: Source,
        *,
        alpha: Alpha = None,
        limits: Limits,
        cross_check: CrossCheck = False,
        outputs: Outputs,
    ) -> None:
        _run(measure, source, limits, outputs, alpha, cross_check)

    def plain(
        source: Source, *, limits: Limits, cross_check: CrossCheck = False, outputs: Outputs
    ) -> None:
        _run(measure, source, limits, outputs, None, cross_check)

    return bundled(scaled if measure.scaled else plain)


for _measure in MEASURES.values():
    if _measure.name != "structure":  # it has options of its own, and so its own module
        _profile = " Without --alpha, at every scale." * (_measure.name in PROFILED)
        app.command(
            command_name(_measure),
            help=f"The {_measure.title}.\n\n{_measure.definition}{_profile}",
            rich_help_panel=None if _measure.name in MAIN_MEASURES else "More measures",
        )(_command(_measure))


@app.command(rich_help_panel="More measures")
@bundled
def growth(
    source: Source,
    *,
    up_to: Annotated[int | None, typer.Option(metavar="M", help="The most points.")] = None,
    limits: Limits,
    outputs: Outputs,
) -> None:
    """The growth function.

    For each m, the most labellings that the class shows on m points.
    """
    calculate(source, limits, outputs, lambda rows, options: dims.growth(rows, up_to, **options))
