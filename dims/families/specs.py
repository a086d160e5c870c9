"""Families by name, as in `thresholds:n=7`. A spec is parsed, and never evaluated."""

from __future__ import annotations

import difflib
import inspect
import json
import re
from collections.abc import Callable
from typing import Any

from dims import families
from dims.errors import InputError
from dims.exact import as_fraction
from dims.hypothesis_class import HypothesisClass

MAX_SPEC_LENGTH = 100_000

_SPEC = re.compile(r"(?P<name>[A-Za-z][\w-]+)\s*(?::(?P<arguments>.*))?", re.DOTALL)
_BEFORE_KEY = re.compile(r"[,:;](?=\s*[A-Za-z][\w-]*\s*=)")
_ATOM = re.compile(r"[^\[\],\s]+")
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}

FAMILIES: dict[str, Callable[..., HypothesisClass]] = {
    name: getattr(families, name) for name in vars(families)["__all__"]
}


def is_spec(text: str) -> bool:
    """Whether `text` is meant as a family, be it a known one or not."""
    return _SPEC.fullmatch(text.strip()) is not None


def from_spec(spec: str) -> HypothesisClass:
    """The class that `name:key=value,key=value` stands for.

    >>> from_spec("at-most:n=4,k=1").shape, from_spec("rectangles:grid=2x3").shape
    ((5, 4), (19, 6))
    """
    match = _SPEC.fullmatch(spec.strip())
    if match is None or len(spec) > MAX_SPEC_LENGTH:
        raise InputError(
            f"a family is written like thresholds:n=7, in at most {MAX_SPEC_LENGTH:,} characters"
        )
    name = match["name"].lower().replace("-", "_")
    if name not in FAMILIES:
        close = difflib.get_close_matches(name, FAMILIES, 1)
        hint = f"did you mean {usage(close[0])}?" if close else "`shatterkit families` lists them"
        raise InputError(f"no file or family is named {match['name']!r}; {hint}")
    parameters = inspect.signature(FAMILIES[name]).parameters
    arguments: dict[str, Any] = {}
    for item in filter(str.strip, _BEFORE_KEY.split((match["arguments"] or "").rstrip(", "))):
        key, equals, text = item.partition("=")
        if not equals and parameters:  # the first parameter may go without its name
            key, text = next(iter(parameters)), key
        key = key.strip().replace("-", "_")
        if key not in parameters or key in arguments:
            problem = "is given twice" if key in arguments else "is not a parameter"
            raise InputError(f"{key!r} {problem}; write {usage(name)}")
        arguments[key] = _value(key, text.strip(), str(parameters[key].annotation))
    for key, parameter in parameters.items():
        if parameter.default is parameter.empty and key not in arguments:
            raise InputError(f"{key} is missing; write {usage(name)}")
    return FAMILIES[name](**arguments)


def usage(name: str) -> str:
    """How a family is written; the parameters in brackets may be left out."""
    required, optional = [], []
    for key, parameter in inspect.signature(FAMILIES[name]).parameters.items():
        if parameter.default is parameter.empty:
            required.append(f"{key}={key.upper()}")
        else:
            shown = key.upper() if parameter.default in (None, ()) else parameter.default
            optional.append(f"[{key}={shown}]")
    return f"{name}:{','.join(required + optional)}".rstrip(":")


def summary(name: str) -> str:
    return (inspect.getdoc(FAMILIES[name]) or "").partition("\n")[0]


def _value(key: str, text: str, annotation: str) -> Any:
    if "Sequence" in annotation or "Points" in annotation:
        items = _list(key, text, nested="Sequence[Sequence" in annotation or "Edge" in annotation)
        return _wholes(key, items) if "[int]" in annotation else items
    if "Number" in annotation:
        return as_fraction(text, key)
    if annotation.startswith("bool"):
        if text.lower() not in _TRUTH:
            raise InputError(f"{key} must be true or false, not {text!r}")
        return _TRUTH[text.lower()]
    return _whole(key, text) if annotation.startswith("int") else text


def _whole(key: str, text: str) -> int:
    number = as_fraction(text, key)
    if number.denominator != 1:
        raise InputError(f"{key} must be a whole number, not {text!r}")
    return int(number)


def _wholes(key: str, items: list[Any]) -> list[Any]:
    return [_wholes(key, one) if isinstance(one, list) else _whole(key, one) for one in items]


def _list(key: str, text: str, nested: bool) -> list[Any]:
    """A list such as 3x4, [1,2] or [(0,0),(1,1/2)], with its items still as text."""
    brackets = re.sub(r"(?<=\d)x(?=\d)", ",", text).replace("(", "[").replace(")", "]")
    quoted = _ATOM.sub(lambda atom: json.dumps(atom[0]), brackets)
    example = "[[0,0],[1,2]]" if nested else "[3,4] or [[0,0],[1,2]]"
    malformed = InputError(f"{key} must be a list such as {example}")
    try:
        items: list[Any] = json.loads(quoted if quoted.startswith("[") else f"[{quoted}]")
    except (ValueError, RecursionError):
        raise malformed from None
    rows = [item for item in items if isinstance(item, list)]
    too_deep = any(isinstance(cell, list) for row in rows for cell in row)
    if too_deep or (nested and len(rows) < len(items)):
        raise malformed
    return items
