"""`shatterkit dims`: every measure that applies, each under its own time limit."""

import importlib
from fractions import Fraction
from typing import Annotated, Any, cast

import typer

import dims
from dims.cli.calculation import Blank, Draw, require_drawable
from dims.cli.common import (
    Alpha,
    Json,
    Limits,
    Source,
    Status,
    Workers,
    bundled,
    notify,
    print_json,
    print_lines,
    require_writable,
)
from dims.cli.measures import MAIN_MEASURES, PROFILED, command_name
from dims.errors import InputError, TooLargeError
from dims.exact import as_scale, brief_number
from dims.hypothesis_class import HypothesisClass
from dims.measures import MEASURES, Measure
from dims.result import Interrupted, Result
from dims.run import Budget, Method, Options

SECONDS_PER_MEASURE, SECONDS_PER_OTHER_MEASURE = 3.0, 0.5
MAIN = (*MAIN_MEASURES, "structure")
SHOWN_STEPS = 4
# On a binary class these equal the VC or the Littlestone dimension.
_SAME_IF_BINARY = {"pseudo", "sequential_pseudo", "natarajan", "graph", "multiclass_littlestone"}

app = typer.Typer()


@app.command("dims")
@bundled
def overview(
    source: Source,
    alpha: Alpha = None,
    only: Annotated[
        str | None, typer.Option(metavar="A,B", help="These measures, such as vc,littlestone.")
    ] = None,
    method: Annotated[Method, typer.Option(help="greedy gives quick bounds.")] = "auto",
    time_limit: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", help="For each measure (default: 3 or 0.5)."),
    ] = None,
    workers: Workers = None,
    draw: Draw = None,
    blank: Blank = False,
    as_json: Json = False,
) -> None:
    """Every dimension that applies, at a glance."""
    scale = None if alpha is None else as_scale(alpha)
    options = Limits(method=method, time_limit=time_limit, workers=workers).options()
    Budget(**options)  # refuses bad options before anything is printed
    require_drawable(draw, blank)
    require_writable(draw, inputs=[source.name])
    hypothesis_class = source.load()
    measures = _chosen(hypothesis_class, scale, only)
    width = max(len(measure.title) for measure in measures)
    if not as_json:
        print_lines([], hypothesis_class)
    if time_limit is not None and time_limit < SECONDS_PER_MEASURE:
        _load_engines(measures)
    answers: dict[str, Any] = {}
    status = Status.ANSWERED
    for measure in measures:
        if time_limit is None:
            is_main = only is not None or measure.name in MAIN
            options["time_limit"] = SECONDS_PER_MEASURE if is_main else SECONDS_PER_OTHER_MEASURE
        answer, outcome = _attempt(measure, hypothesis_class, scale, options)
        status = max(status, outcome)
        if as_json:
            answers[measure.name] = (
                {"skipped": answer} if isinstance(answer, str) else answer.to_json()
            )
        else:
            print_lines([f"{measure.title:{width}}  {_in_brief(measure, answer)}"])
        if status == Status.INTERRUPTED:
            break
    if as_json:
        print_json({"measures": answers}, hypothesis_class)
    if draw and status != Status.INTERRUPTED:
        dims.draw.save(hypothesis_class, draw, blank=blank)
        notify(f"wrote {draw}")
    raise typer.Exit(status)


def _chosen(
    hypothesis_class: HypothesisClass, scale: Fraction | None, only: str | None
) -> list[Measure]:
    def is_possible(measure: Measure) -> bool:
        has_scale = scale is not None or not measure.scaled or measure.name in PROFILED
        return has_scale and measure.applies_to(hypothesis_class)

    def is_repetitive(measure: Measure) -> bool:
        same = measure.name in _SAME_IF_BINARY or (measure.scaled and scale is None)
        return measure.name == "threshold_prime" or (hypothesis_class.is_binary and same)

    possible = {name: measure for name, measure in MEASURES.items() if is_possible(measure)}
    if only is None:
        if scale is not None:
            hypothesis_class.require_numeric("--alpha")
        return [measure for measure in possible.values() if not is_repetitive(measure)]
    names = dict.fromkeys(name.strip().replace("-", "_") for name in only.split(","))
    for name in names:
        if name not in possible:
            known = ", ".join(map(command_name, possible.values()))
            raise InputError(f"{name!r} is not among the measures that apply here: {known}")
    return [possible[name] for name in names]


def _load_engines(measures: list[Measure]) -> None:
    """Loading takes about a second, which would use up the short limit of the first measures."""
    dims.vc(dims.families.warmuth(), method="search")
    for measure in measures:
        importlib.import_module(measure.path.partition(":")[0])
        if not measure.path.startswith(("dims.shattering", "dims.sequential")):
            importlib.import_module("ortools.sat.python.cp_model")


def _attempt(
    measure: Measure, hypothesis_class: HypothesisClass, scale: Fraction | None, options: Options
) -> tuple[Any, Status]:
    """A result or a profile, or else the reason why there is none."""
    try:
        if measure.scaled and scale is None:
            answer: Any = dims.profile(hypothesis_class, cast(Any, measure.name), **options)
        else:
            answer = measure.calculator(hypothesis_class, *[scale] * measure.scaled, **options)
    except TooLargeError as error:
        return str(error), Status.BOUNDS_ONLY
    except Interrupted as interrupt:
        return interrupt.result, Status.INTERRUPTED
    except KeyboardInterrupt:
        return "interrupted", Status.INTERRUPTED
    return answer, Status.ANSWERED if answer.exact else Status.BOUNDS_ONLY


def _in_brief(measure: Measure, answer: Any) -> str:
    if isinstance(answer, str):
        return f"skipped: {answer}"
    if isinstance(answer, Result):
        at = "" if answer.alpha is None else f" at alpha = {brief_number(answer.alpha)}"
        return _span(answer) + at + ("" if answer.exact else f" (stopped by {answer.stopped_by})")
    steps = [f"{_span(step)} up to alpha = {brief_number(step.end)}" for step in answer.steps]
    if len(steps) > SHOWN_STEPS:
        steps[1:-1] = [f"... (see `shatterkit {measure.name}`)"]
    return ", ".join([*steps, "then 0"]) if steps else "0 at every scale"


def _span(bounds: Any) -> str:
    return (
        str(bounds.lower) if bounds.lower == bounds.upper else f"{bounds.lower} to {bounds.upper}"
    )
