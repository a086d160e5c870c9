"""What all commands share: option types, the CLASS argument, printing and exit codes."""

import dataclasses
import functools
import inspect
import json
import os
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import Annotated, Any, Literal, Protocol, TextIO, get_type_hints

import typer

from dims.errors import InputError
from dims.hypothesis_class import HypothesisClass
from dims.io.output import printable
from dims.run import Method, Options


class Status(IntEnum):
    """Exit codes."""

    ANSWERED = 0
    VIOLATED = 1  # a claim is violated, or a certificate is rejected
    BAD_INPUT = 2
    BOUNDS_ONLY = 3
    BUG = 70
    INTERRUPTED = 130


Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Alpha = Annotated[
    str | None, typer.Option("--alpha", metavar="A", help="The scale, such as 0.25 or 1/3.")
]
TimeLimit = Annotated[
    float | None,
    typer.Option("--time-limit", metavar="SECONDS", help="Stop then, with what is proven."),
]
Workers = Annotated[
    int | None, typer.Option("--workers", metavar="N", help="Cores to use (default: all).")
]
Seed = Annotated[int, typer.Option("--seed", metavar="N", min=0, help="The random seed.")]

_CLASS = typer.Argument(
    metavar="CLASS", help="A file, - for standard input, or a family such as thresholds:n=7."
)


def _reading(flag: str, description: str, metavar: str | None = None) -> Any:
    return typer.Option(
        flag, help=description, metavar=metavar, show_default=False, rich_help_panel="Reading CLASS"
    )


@dataclass(frozen=True, kw_only=True)
class Source:
    """The CLASS argument, with the flags that say how to read it."""

    name: Annotated[str, _CLASS]
    graph: Annotated[
        Literal["closed", "open"] | None,
        _reading("--graph", "Read an edge list, and take the graph's neighbourhoods."),
    ] = None
    header: Annotated[
        bool | None, _reading("--header/--no-header", "Whether the first row names the points.")
    ] = None
    names: Annotated[
        bool | None, _reading("--names/--no-names", "Whether the first column names the rows.")
    ] = None
    separator: Annotated[
        str | None, _reading("--separator", "Between cells: a character, tab or space.", "TEXT")
    ] = None
    decimal: Annotated[
        Literal["point", "comma"] | None, _reading("--decimal", "The decimal mark.")
    ] = None
    sheet: Annotated[str | None, _reading("--sheet", "The sheet of a workbook.", "NAME")] = None
    mixed: Annotated[bool, _reading("--mixed", "Take text among numbers as labels.")] = False
    dual: Annotated[bool, _reading("--dual", "Swap hypotheses and points.")] = False

    def load(self) -> HypothesisClass:
        from dims.families.specs import from_spec, is_spec
        from dims.io import read

        flags = dataclasses.asdict(self)
        del flags["name"], flags["dual"]
        is_file = os.path.exists(self.name) and not os.path.isdir(self.name)
        if is_file or not is_spec(self.name):
            hypothesis_class = read(sys.stdin.buffer if self.name == "-" else self.name, **flags)
        elif given := [flag for flag, value in flags.items() if value not in (None, False)]:
            raise InputError(f"--{given[0]} is for files, and {self.name} is a family")
        else:
            hypothesis_class = from_spec(self.name)
        return hypothesis_class.dual() if self.dual else hypothesis_class


@dataclass(frozen=True, kw_only=True)
class OptionalSource(Source):
    """A CLASS that may be left out; its `name` is then None."""

    name: Annotated[str | None, _CLASS] = None  # type: ignore[assignment]


@dataclass(frozen=True, kw_only=True)
class Limits:
    """The options of every calculator."""

    method: Annotated[Method, typer.Option(help="greedy gives quick bounds.")] = "auto"
    time_limit: TimeLimit = None
    workers: Workers = None

    def options(self) -> Options:
        return Options(
            method=self.method,
            time_limit=self.time_limit,
            workers=self.workers,
            progress=wants_progress(),
        )


def bundled(command: Callable[..., None]) -> Callable[..., None]:
    """Let a command take dataclasses, such as `Source`, whose fields are its options."""
    bundles: dict[str, Any] = {}
    parameters: list[inspect.Parameter] = []
    types: dict[str, Any] = {}
    hints = get_type_hints(command, include_extras=True)
    for name, parameter in inspect.signature(command).parameters.items():
        if isinstance(bundle := hints[name], type) and dataclasses.is_dataclass(bundle):
            bundles[name] = bundle
            parameters += inspect.signature(bundle).parameters.values()
            types |= get_type_hints(bundle, include_extras=True)
        else:
            parameters.append(parameter)
            types[name] = hints[name]

    @functools.wraps(command)
    def flat(**arguments: Any) -> None:
        built = {
            name: bundle(**{f.name: arguments.pop(f.name) for f in dataclasses.fields(bundle)})
            for name, bundle in bundles.items()
        }
        command(**built, **arguments)

    flat.__annotations__ = types
    flat.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
        [p.replace(kind=p.KEYWORD_ONLY, annotation=types[p.name]) for p in parameters]
    )
    return flat


def require_writable(*outputs: Path | None, inputs: Iterable[str | Path] = ()) -> None:
    """Before any work: refuse outputs that are inputs, coincide, or cannot be written."""
    paths = [path for path in outputs if path is not None]
    sources = [os.fstat(0) if name == "-" else _stat(name) for name in inputs]
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError("two outputs name the same file")
    for path in paths:
        if path.is_dir():
            raise InputError(f"{path} is a folder; give the name of a file")
        if path.is_file() and any(s and os.path.samestat(s, path.stat()) for s in sources):
            raise InputError(f"{path} is an input, and will not be overwritten")
        folder = path.resolve().parent
        if not path.exists() and not folder.is_dir():
            raise InputError(f"cannot write {path}: there is no folder {path.parent}")
        if not os.access(path if path.exists() else folder, os.W_OK):
            raise InputError(f"cannot write {path}: permission denied")


def _stat(name: str | Path) -> os.stat_result | None:
    return os.stat(name) if os.path.exists(name) else None


def wants_progress() -> bool:
    """Whether somebody is watching standard error."""
    return sys.stderr.isatty()


class Printable(Protocol):
    def lines(self) -> list[str]: ...

    def to_json(self) -> dict[str, Any]: ...


def report(
    answer: Printable, as_json: bool, hypothesis_class: HypothesisClass | None = None
) -> None:
    """Print an answer as text or as one JSON object, with what was read."""
    if as_json:
        print_json(answer.to_json(), hypothesis_class)
    else:
        print_lines(answer.lines(), hypothesis_class)


def print_lines(lines: Iterable[str], hypothesis_class: HypothesisClass | None = None) -> None:
    """Print lines, after one on what was read. Control characters, newlines too, show as text."""
    described = [] if hypothesis_class is None else [hypothesis_class.describe()]
    _write(sys.stdout, "".join(f"{printable(line)}\n" for line in (*described, *lines)))


def print_json(data: dict[str, Any], hypothesis_class: HypothesisClass | None = None) -> None:
    """Print one JSON object, with what was read under "class"."""
    if hypothesis_class is not None:
        data = {**data, "class": hypothesis_class.describe_json()}
    _write(sys.stdout, json.dumps(data, allow_nan=False) + "\n")


def notify(message: str) -> None:
    """One line on standard error."""
    _write(sys.stderr, f"{printable(message)}\n")


def _write(stream: TextIO, text: str) -> None:
    try:
        stream.write(text)
        stream.flush()
    except OSError as error:
        # Python flushes again at exit, which must not fail a second time.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        if not isinstance(error, BrokenPipeError):  # a reader may leave; the exit code stays true
            raise
