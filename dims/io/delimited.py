"""Tables in text: CSV, TSV, columns set apart by spaces, and bit strings."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable
from itertools import islice

import numpy as np

from dims.arrays import Array
from dims.errors import InputError
from dims.hypothesis_class import HypothesisClass
from dims.io.hints import Hints
from dims.io.layout import is_series
from dims.io.numerals import decimal_mark, is_numeral, numeric_block
from dims.io.tables import (
    SAMPLE_CELLS,
    find_table,
    holds_bit_strings,
    read_table,
    require_no_totals,
)
from dims.io.trimming import SAMPLE_ROWS, Row

SEPARATORS = "\t;|, "  # a later one may occur inside the cells of an earlier one
SEPARATOR_WORDS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
FEWEST_VERTICES_TO_ASK = 10
BYTES_PER_BLOCK = 1 << 18

_COMMENT = re.compile(r"\s*((#+|%+|//)( |$)|```\w*\s*$)")


def read_delimited(lines: list[str], hints: Hints) -> HypothesisClass:
    comment = ""
    for line in lines:
        if marker := _COMMENT.match(line):
            comment = line[marker.end() :]
        elif line.strip():
            break
    lines = ["" if _COMMENT.match(line) or _is_rule(line) else line for line in lines]
    given = hints.separator
    if declared := re.fullmatch(r'"?sep=(.)"?\s*', lines[0]):
        given, lines[0] = given or declared[1], ""
    separator = choose_separator(lines, given)
    if '""' in lines and not any(separator in line for line in lines):  # pandas' NaN, in one column
        blank = lines.index('""') + 1
        raise InputError(f"the cell in row {blank} is blank")
    hints = hints._replace(separator=separator)
    heading = next((row.cells for row in split([comment.replace('"', "")], separator)), None)
    if heading and (all(map(is_numeral, heading)) or (separator == " " and not is_series(heading))):
        heading = None  # a row that was commented out, or a remark
    if given is None:
        _require_evident_separator(lines, separator, hints)
    quick = _read_quickly(lines, hints, heading)
    return read_table(split(lines, separator), hints, heading) if quick is None else quick


def choose_separator(lines: list[str], given: str | None) -> str:
    """The separator that was given, or else the first that cuts most lines."""
    if given is not None:
        separator = SEPARATOR_WORDS.get(given.lower(), given)
        if len(separator) != 1 or separator in '"\r\n':
            raise InputError(f"the separator must be one character, tab or space, not {given!r}")
        return separator
    sample = [re.sub(r'"[^"]*"', "x", line).strip() for line in _first_lines(lines)]
    for separator in SEPARATORS:
        cut = [separator in line for line in sample]
        # Titles may lack the separator, and may outnumber the rows of a small table.
        if any(cut) and (2 * sum(cut) > len(cut) or all(cut[-2:]) or cut == [False, True]):
            mixed = separator == "\t" and any(re.search(r"^[\d.\t]*\d +\d\b", s) for s in sample)
            return " " if mixed else separator
    return next((s for s in SEPARATORS[:-1] if any(s in line for line in sample[-1:])), "\t")


def split(lines: list[str], separator: str) -> list[Row]:
    """The cells of each line, without quotes and the spaces around them."""
    source: Iterable[str] = lines
    if separator == " ":
        source = (line.replace("\t", " ").strip() for line in lines)
    reader = csv.reader(
        (f"{line}\n" for line in source), delimiter=separator, skipinitialspace=True
    )
    rows: list[Row] = []
    start = 1
    csv.field_size_limit(max(csv.field_size_limit(), *map(len, lines)))
    try:
        for cells in reader:
            if cells and reader.line_num == len(lines) and cells[-1].endswith("\n"):
                raise InputError(f"a quotation mark in row {start} is never closed")
            rows.append(Row(start, list(map(str.strip, cells))))
            start = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"row {start} cannot be cut into cells: {error}") from None
    return rows


def _is_rule(line: str) -> bool:
    """Whether this is the line under the header of a Markdown table."""
    return not line.lstrip("-|: ") and "|" in line and "---" in line


def _first_lines(lines: list[str]) -> list[str]:
    return [line[:SAMPLE_CELLS] for line in islice(filter(str.strip, lines), SAMPLE_ROWS)]


def _require_evident_separator(lines: list[str], separator: str, hints: Hints) -> None:
    first, *rest = _first_lines(lines) or [""]
    if separator == "," and rest and not any(re.search(r"\d:\d\d", line) for line in rest):
        one_column = "," not in first and all(re.fullmatch(r"-?\d+(,\d+)?", s) for s in rest)
        spaced = all(re.search(r",[^,\"]*\d[^\s,]* +-?\d", line) for line in rest)
        if one_column or spaced:
            raise InputError(
                f"the commas in {rest[0][:40]!r} may or may not separate cells; "
                "pass --separator comma or --separator space"
            )
    pairs = [line.split() for line in (first, *rest)]
    if (
        hints.header is None
        and all(len(pair) == 2 and "".join(pair).isdigit() for pair in pairs)
        and len({vertex for pair in pairs for vertex in pair}) >= FEWEST_VERTICES_TO_ASK
    ):
        raise InputError(
            "this may be an edge list; pass --graph closed or --graph open, "
            "or --no-header for a class on two points"
        )


def _read_quickly(
    lines: list[str], hints: Hints, heading: list[str] | None
) -> HypothesisClass | None:
    """A long table of plain numbers, whose first rows show its layout; otherwise None."""
    separator = hints.separator or ","
    longest = max(map(len, lines[:SAMPLE_ROWS]))
    count = max(30, min(SAMPLE_ROWS + 30, 16 * SAMPLE_CELLS // (longest + 1)))
    if len(lines) <= count:
        return None
    try:
        rows = split(lines[:count], separator)
        table = find_table(rows, hints, heading)
        cells = list({cell for row in table.body for cell in row.cells[table.named :]})
        mark = hints.decimal or decimal_mark(cells, separator)
    except InputError:
        return None
    if not table.body or holds_bit_strings(cells):
        return None
    body = [line for line in lines[table.body[0].line - 1 :] if line]
    width = len(table.body[0].cells)
    if mark == "comma":
        if separator == "," or any("." in line for line in body):
            return None
        body = [line.replace(",", ".") for line in body]
    parsed = _single_digits(body, separator, width, table.named) or _numbers(
        body, separator, table.named
    )
    if parsed is None or parsed[0].shape != (len(body), width - table.named):
        return None
    values, names = parsed
    if mark == "comma":
        names = names and [name.replace(".", ",") for name in names]
    elif separator == ";" and values.dtype.kind == "f" and not any("." in cell for cell in cells):
        return None  # the first rows did not show what a point means
    require_no_totals(table, names, hints)
    return table.as_class(values, names, mark)


def _single_digits(
    lines: list[str], separator: str, width: int, named: bool
) -> tuple[Array, list[str] | None] | None:
    """Cells of one digit stand at fixed places from the end of each line."""
    length = 2 * (width - named) - (not named)
    if not length or not separator.isascii() or min(map(len, lines)) < length:
        return None
    digits = np.empty((len(lines), width - named), np.uint8)
    step = 1 + BYTES_PER_BLOCK // length
    for start in range(0, len(lines), step):
        block = lines[start : start + step]
        raw = "".join([line[-length:] for line in block] if named else block).encode()
        if len(raw) != length * len(block):
            return None
        characters = np.frombuffer(raw, np.uint8).reshape(-1, length)
        digits[start : start + step] = characters[:, int(named) :: 2] - np.uint8(ord("0"))
        if (characters[:, 1 - named :: 2] != ord(separator)).any():
            return None
    if digits.max() > 9:
        return None
    if not named:
        return digits, None
    names = split([line[:-length] for line in lines], separator)
    if len(names) != len(lines) or any(len(row.cells) != 1 for row in names):
        return None
    return digits, [row.cells[0] for row in names]


def _numbers(
    lines: list[str], separator: str, named: bool
) -> tuple[Array, list[str] | None] | None:
    names: list[str] = []

    def keep_name(cell: str) -> int:
        names.append(cell.strip())
        return 0

    values = numeric_block(
        lines,
        delimiter=None if separator == " " else separator,
        quotechar='"',
        converters={0: keep_name} if named else None,
    )
    if values is None:
        return None
    names = names[-len(values) :]  # earlier attempts with narrower types leave theirs
    if any(name.startswith('"') for name in names):
        return None
    return values[:, int(named) :], names if named else None
