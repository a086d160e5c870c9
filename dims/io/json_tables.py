"""Classes in JSON: rows, records, sets, and what pandas writes."""

from __future__ import annotations

import json
import re
from typing import Any

from dims.constructors import from_bits, from_sets
from dims.errors import InputError
from dims.exact import parse_number
from dims.hypothesis_class import HypothesisClass
from dims.io.hints import Hints, glimpse
from dims.io.numerals import is_numeral
from dims.io.tables import as_names, printed_class, read_table
from dims.io.trimming import Row

_ROW_KEYS = ("rows", "data", "matrix", "counterexample", "hypotheses")
_HYPOTHESIS_NAME = re.compile(r"(h|hyp|hypothesis|concept)[ _]?\d+", re.IGNORECASE)
_POINT_NAME = re.compile(r"(x|point)[ _]?\d+", re.IGNORECASE)
_SHAPES = 'expected a list of rows, {"rows": ..., "points": ...} or {"sets": ...}'


def parse_json(text: str) -> Any:
    """One JSON value, or the list of those on its lines. Numbers keep all their digits."""
    decoder = json.JSONDecoder(parse_float=parse_number, object_pairs_hook=_without_repeats)
    try:
        try:
            return decoder.decode(text)
        except json.JSONDecodeError as error:
            if error.msg != "Extra data":
                raise
            return [decoder.decode(line) for line in text.split("\n") if line.strip()]
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        raise InputError(f"this is not valid JSON: {error}") from None


def read_json(value: Any, hints: Hints) -> HypothesisClass:
    if isinstance(value, list):
        return _from_list(value, hints)
    if not isinstance(value, dict):
        raise InputError(_SHAPES)
    points = _names(value.get("points", value.get("columns")))
    if "sets" in value:
        return from_sets(value["sets"], points)
    key = next((key for key in _ROW_KEYS if isinstance(value.get(key), list | dict)), None)
    if key is None:
        return _from_mapping(value, hints)
    names = (
        value.get("index") if key == "hypotheses" else value.get("hypotheses", value.get("index"))
    )
    if isinstance(value[key], dict):
        found = _from_mapping(value[key], hints._replace(names=True))
    else:
        header = False if points is not None else hints.header
        found = _from_list(value[key], hints._replace(header=header), _names(names), points)
    return found if points is None or found.points == tuple(points) else _renamed(found, points)


def _renamed(found: HypothesisClass, points: list[Any]) -> HypothesisClass:
    if set(found.points) == set(points):
        return found
    return HypothesisClass(found, points=points)


def _from_list(
    rows: list[Any], hints: Hints, names: list[Any] | None = None, points: list[Any] | None = None
) -> HypothesisClass:
    if rows and all(isinstance(row, str) for row in rows):
        return from_bits(rows, names, points)
    if rows and all(isinstance(row, dict) for row in rows):
        keys = list(dict.fromkeys(key for row in rows for key in row))
        table = [keys, *([row.get(key) for key in keys] for row in rows)]
        return _from_cells(table, hints._replace(header=True), first_line=0)
    if not all(isinstance(row, list) for row in rows):
        raise InputError(_SHAPES)
    if len(set(map(len, rows))) > 1:
        raise InputError('the rows differ in length; if they are sets, write {"sets": [...]}')
    top, left = rows[0] if rows else [], [cell for row in rows for cell in row[:1]]
    header = False if hints.header is None and not _has_text(top) else hints.header
    named = False if hints.names is None and not _has_text(left) else hints.names
    if names is not None or points is not None or (header is False and named is False):
        return printed_class(rows, names, points)
    return _from_cells(rows, hints._replace(header=header, names=named), first_line=1)


def _from_mapping(mapping: dict[str, Any], hints: Hints) -> HypothesisClass:
    """An object whose keys name either the hypotheses or, as pandas has it, the points."""
    keys, values = list(mapping), list(mapping.values())
    if values and all(isinstance(value, str) for value in values):
        return from_bits(values, as_names(keys))
    inner: list[str] | None = None
    if values and all(isinstance(value, dict) for value in values):
        inner = list(dict.fromkeys(key for value in values for key in value))
        values = [[value.get(key) for key in inner] for value in values]
    if len(values) == 1 and isinstance(values[0], list) and _is_table(values[0]):
        return _from_list(values[0], hints)
    if not values or not all(isinstance(value, list) for value in values):
        raise InputError(_SHAPES)
    if len(set(map(len, values))) > 1:
        raise InputError('the lists differ in length; if they are sets, write {"sets": {...}}')
    inner_names = None if inner is None else as_names(inner)
    if _keys_are_hypotheses(keys, inner, hints):
        return printed_class(values, as_names(keys), inner_names, notes=["keys name hypotheses"])
    if len(keys) > 1 and keys[0].lower() in ("index", "id", "name") and hints.names is None:
        inner_names, keys, values = _names(values[0]), keys[1:], values[1:]
    rows = [list(row) for row in zip(*values, strict=True)]
    return printed_class(rows, inner_names, as_names(keys), notes=["keys name points"])


def _keys_are_hypotheses(keys: list[str], inner: list[str] | None, hints: Hints) -> bool:
    if bool(hints.names) != bool(hints.header):
        return bool(hints.names)
    for names, answer in ((keys, True), (inner or [""], False)):
        if all(map(_HYPOTHESIS_NAME.fullmatch, names)):
            return answer
        if all(map(_POINT_NAME.fullmatch, names)):
            return not answer
    if inner and all(map(str.isdigit, inner)) and not all(map(str.isdigit, keys)):
        return False
    raise InputError(
        f"the keys ({glimpse(keys)}) may name hypotheses or points; "
        "pass --names for hypotheses, or --header for points, as pandas writes them"
    )


def _from_cells(rows: list[list[Any]], hints: Hints, first_line: int) -> HypothesisClass:
    if any(isinstance(cell, list | dict) for row in rows for cell in row):
        raise InputError("a cell must be a number or text, not a list or an object")
    # A missing value is spelled out, since a blank row or column would be left out.
    texts = [["null" if cell is None else str(cell).strip() for cell in row] for row in rows]
    return read_table([Row(*row) for row in enumerate(texts, first_line)], hints)


def _is_table(items: list[Any]) -> bool:
    return bool(items) and all(isinstance(item, list | dict) for item in items)


def _has_text(cells: list[Any]) -> bool:
    return any(isinstance(cell, str) and not is_numeral(cell) for cell in cells)


def _names(value: Any) -> list[Any] | None:
    if not isinstance(value, list):
        return None
    return [name if isinstance(name, int | str) else str(name) for name in value]


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        raise InputError("an object has the same key twice, so one of its values would be lost")
    return mapping
