"""Numbers as files spell them: decimal commas, digit groups, percentages and missing values."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterable
from typing import Any, Literal

import numpy as np

from dims.arrays import Array
from dims.errors import InputError
from dims.exact import SMALLEST_FLOAT, is_printed_float
from dims.floats import FAITHFUL_DIGITS

MISSING = {"", "na", "n/a", "<na>", "nan", "null", "inf", "-inf", "+inf", "infinity", "-infinity"}
MISSING |= {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
_TRUTH = {"false": "0", "true": "1", "no": "no", "yes": "yes"}

_DRESSED = re.compile(
    r"(?P<sign>[-+\N{MINUS SIGN}]?)[$€£]? ?(?P<digits>[\d.,][\d.,'’\xa0\u202f ]*?)"  # noqa: RUF001
    r"(?P<exponent>[eE][-+]?\d+)?[ \xa0]?(?P<unit>[%$€£]?)",
    re.ASCII,
)
_GROUP = "'’\xa0\u202f "  # noqa: RUF001
_SPELLINGS = {
    mark: re.compile(
        rf"(?P<whole>[1-9]\d{{0,2}}(?:[{other}{_GROUP}]\d{{3}})+|\d*)(?:[{this}](?P<part>\d*))?"
    )
    for mark, this, other in (("point", ".", ","), ("comma", ",", "."))
}
_NUMERAL = re.compile(r"[-+\N{MINUS SIGN}]?(\d+\.?|\d*\.\d+|\d+ ?/ ?\d+)([eE][-+]?\d+)?", re.ASCII)
_DIGITS_AS_ZEROS = bytes.maketrans(b"123456789.E", b"0000000000e")
LONGEST_DRESSED = 60


def plain(cell: str, mark: Literal["point", "comma"]) -> str:
    """A cell in the spelling that `parse_number` reads; text stays as it is.

    >>> plain("1.234,5", "comma"), plain("12.5%", "point"), plain("TRUE", "point")
    ('1234.5', '12.5e-2', '1')
    """
    return _undressed(cell, mark) or _TRUTH.get(cell.lower(), cell)


def is_numeral(cell: str) -> bool:
    """Whether a cell is a number, whichever the decimal mark."""
    return bool(_NUMERAL.fullmatch(cell) or _undressed(cell, "point") or _undressed(cell, "comma"))


def decimal_mark(cells: Iterable[str], separator: str | None) -> Literal["point", "comma"]:
    """The one mark with which all the numbers can be read."""
    only: dict[str, str] = {}
    either = None
    for cell in cells:
        if "," in cell or ("." in cell and "point" not in only):
            point, comma = _undressed(cell, "point"), _undressed(cell, "comma")
            if bool(point) != bool(comma):
                only.setdefault("point" if point else "comma", cell)
            elif point and ("," in cell or separator == ";"):
                either = cell
    if len(only) == 2:
        raise InputError(f"the numbers {only['point']} and {only['comma']} differ in decimal mark")
    if either and not only:
        raise InputError(
            f"{either} may have three decimals or count thousands; "
            "pass --decimal point or --decimal comma"
        )
    return "comma" if "comma" in only else "point"


def _undressed(cell: str, mark: str) -> str | None:
    dressed = len(cell) <= LONGEST_DRESSED and _DRESSED.fullmatch(cell)
    spelled = dressed and _SPELLINGS[mark].fullmatch(dressed["digits"])
    if not dressed or not spelled or not (spelled["whole"] or spelled["part"]):
        return None
    if dressed["unit"] == "%" and dressed["exponent"]:
        return None
    whole = "".join(filter(str.isdigit, spelled["whole"]))
    part = f".{spelled['part']}" if spelled["part"] else ""
    exponent = "e-2" if dressed["unit"] == "%" else dressed["exponent"] or ""
    return f"{dressed['sign']}{whole}{part}{exponent}"


def numeric_block(lines: list[str], **options: Any) -> Array | None:
    """Lines of plain numbers, read at C speed; None unless `parse_number` would say the same."""
    for kind in (np.int16, np.int64, np.float64):
        try:
            with warnings.catch_warnings(action="error"):
                values = np.loadtxt(lines, kind, comments=None, ndmin=2, **options)
        except (ValueError, Warning):
            continue
        return values if kind is not np.float64 or _floats_suffice(values, lines) else None
    return None


def _floats_suffice(values: Array, lines: list[str]) -> bool:
    sizes = np.abs(values)
    if not (sizes < 2.0**53).all() or ((sizes > 0) & (sizes <= SMALLEST_FLOAT)).any():
        return False
    raw = "\n".join(lines).encode(errors="replace")
    shapes = raw.translate(_DIGITS_AS_ZEROS)
    long_runs = re.finditer(b"0" * (FAITHFUL_DIGITS + 1) + b"0*(?:e[-+]?0+)?", shapes)
    return b"e-000" not in shapes and all(
        len(run[0]) < LONGEST_DRESSED and is_printed_float(raw[run.start() : run.end()].decode())
        for run in long_runs
    )
