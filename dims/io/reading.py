"""`read`: from a file to a class. The format shows in the contents, so a pipe works as well."""

from __future__ import annotations

import gzip
import io
import json
import os
import re
import unicodedata
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from tokenize import TokenError
from typing import IO, Any, Literal, TypeAlias

import numpy as np

from dims.arrays import Array
from dims.constructors import numbered_edges, undirected_neighbourhoods
from dims.errors import InputError, TooLargeError
from dims.hypothesis_class import HypothesisClass
from dims.io.delimited import read_delimited
from dims.io.edge_lists import declared_vertices, edges_of_rows, read_edges, require_few_vertices
from dims.io.hints import Hints
from dims.io.json_tables import parse_json, read_json
from dims.io.mixtures import require_unmixed
from dims.io.tables import read_table
from dims.io.trimming import Row

File: TypeAlias = str | os.PathLike[str] | IO[bytes] | IO[str]

MAX_FILE_BYTES = 2_000_000_000

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_JSON_START = re.compile(r'\s*(\[\s*([\[\]{"]|[^\]]*\]\s*$)|\{\s*("|\}\s*$))')


def read(
    file: File,
    *,
    graph: Literal["closed", "open"] | None = None,
    header: bool | None = None,
    names: bool | None = None,
    separator: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    sheet: str | None = None,
    mixed: bool = False,
) -> HypothesisClass:
    r"""The class in a CSV, TSV, xlsx, npy, JSON, MatrixMarket or bit-string file, gzipped or not.

    Rows are hypotheses. With `graph`, the file lists edges, and the class holds the closed or
    open neighbourhoods. The other options settle what a file leaves open, and an error asks for
    them where that is so: whether the first row (`header`) and column (`names`) hold names,
    and whether text among numbers is a label (`mixed`).

    >>> read(io.StringIO(",a,b\nh1,-1,1\nh2,1,1\n")).describe()
    '2 hypotheses x 2 points, names in the first row and column, labels -1/+1'
    """
    if graph not in (None, "closed", "open"):
        raise InputError(f"graph must be 'closed' or 'open', not {graph!r}")
    if decimal not in (None, "point", "comma"):
        raise InputError(f"decimal must be 'point' or 'comma', not {decimal!r}")
    hints = Hints(header, names, separator, decimal, sheet)
    if graph is not None:
        return undirected_neighbourhoods(*read_graph(file, hints), closed=graph == "closed")
    with _naming(file) as where:
        found = _read_class(_contents(file), where, hints)
        if not mixed:
            require_unmixed(found)
    return found


def read_graph(file: File, hints: Hints) -> tuple[list[Any], Array]:
    """The vertices of a graph, and its edges as pairs of their positions, in the file's order."""
    with _naming(file):
        return _read_graph(_contents(file), hints)


@contextmanager
def _naming(file: File) -> Iterator[str]:
    where = os.fspath(file) if isinstance(file, str | os.PathLike) else "the input"
    try:
        yield where
    except InputError as error:
        raise type(error)(f"{where}: {error}") from None


def _read_class(data: bytes, where: str, hints: Hints) -> HypothesisClass:
    if (matrix := _stored_matrix(data)) is not None:
        if hints.header or hints.names:
            raise InputError("this format holds no names; omit --header and --names")
        return HypothesisClass(matrix)
    if data.startswith(_WORKBOOK_SIGNATURES):
        rows, notes = _sheet(data, hints)
        return read_table(rows, hints, notes=notes)
    text = _text(data, hints)
    del data  # a large file should not be held three times over
    if where.lower().endswith((".json", ".jsonl")) or _is_json(text, where):
        return read_json(parse_json(text), hints)
    if re.search(r"\.(edges|edgelist)(\.gz)?$", where):
        raise InputError("this is an edge list; pass --graph closed or --graph open")
    return read_delimited(text.split("\n"), hints)


def _read_graph(data: bytes, hints: Hints) -> tuple[list[Any], Array]:
    matrix = _stored_matrix(data)
    if isinstance(matrix, np.ndarray):
        return numbered_edges(matrix)
    if matrix is not None:
        if matrix.shape[0] != matrix.shape[1]:
            raise InputError(f"an adjacency matrix is square, not of shape {matrix.shape}")
        return declared_vertices(matrix.shape[0]), np.stack([matrix.row, matrix.col], axis=1)
    if data.startswith(_WORKBOOK_SIGNATURES):
        return edges_of_rows(_sheet(data, hints)[0], hints)
    text = _text(data, hints)
    if _is_json(text, ""):
        pairs = parse_json(text)
        if not isinstance(pairs, list) or not all(isinstance(pair, list) for pair in pairs):
            raise InputError("a graph in JSON is a list of pairs")
        return numbered_edges(pairs)
    return read_edges(text.split("\n"), hints)


def _contents(file: File) -> bytes:
    try:
        if isinstance(file, str | os.PathLike):
            with open(file, "rb") as opened:
                data = _bounded(opened)
        else:
            data = _bounded(file)
        return (
            _bounded(gzip.GzipFile(fileobj=io.BytesIO(data))) if data[:2] == b"\x1f\x8b" else data
        )
    except (OSError, EOFError, zlib.error, UnicodeError) as error:
        raise InputError(getattr(error, "strerror", None) or str(error)) from None


def _bounded(stream: Any) -> bytes:
    parts, size = [], 0
    while part := stream.read(1 << 24):
        parts.append(part.encode(errors="backslashreplace") if isinstance(part, str) else part)
        size += len(part)
        if size > MAX_FILE_BYTES:
            raise TooLargeError(f"it is past the limit of {MAX_FILE_BYTES:,} bytes")
    return b"".join(parts)


def _text(data: bytes, hints: Hints) -> str:
    if hints.sheet is not None:
        raise InputError("--sheet is for workbooks, and this is text")
    # Bytes that are not Unicode stay distinct, so at worst a name shows an escape.
    text = io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data), "backslashreplace").read()
    if "\0" in text:
        raise InputError("this is neither text nor a known format")
    return unicodedata.normalize("NFC", text.rstrip("\x1a"))


def _is_json(text: str, where: str) -> bool:
    return not where.lower().endswith((".csv", ".tsv")) and bool(_JSON_START.match(text))


def _sheet(data: bytes, hints: Hints) -> tuple[list[Row], list[str]]:
    from dims.io.workbooks import sheet_rows

    return sheet_rows(data, hints.sheet)


def _stored_matrix(data: bytes) -> Any:
    """The array or sparse matrix of an npy or MatrixMarket file; None for other formats."""
    try:
        if data.startswith(b"\x93NUMPY"):
            return np.load(io.BytesIO(data), allow_pickle=False)
        if re.match(rb"%+MatrixMarket", data):
            return _matrix_market(data)
    except InputError:
        raise
    except (ValueError, EOFError, OverflowError, SyntaxError, TokenError, TypeError) as error:
        raise InputError(f"the matrix cannot be read: {error}") from None
    return None


def _matrix_market(data: bytes) -> Any:
    from scipy.io import mminfo, mmread

    # SciPy ignores what follows a number, such as a decimal comma, and a zero byte crashes it.
    banner, _, rest = data.lstrip(b"%").partition(b"\n")
    rest = re.sub(rb"(?m)^%.*\n?", b"", rest)
    if stray := rest.translate(None, b"0123456789.eE+- \t\r\n"):
        raise ValueError(
            f"it holds {stray[:1].decode(errors='backslashreplace')!r} among its numbers"
        )
    data = b"%%" + banner + b"\n" + rest + b"\n"
    rows, columns, entries, *_ = mminfo(io.BytesIO(data))
    require_few_vertices(max(rows, columns))
    if entries > 2 * len(data):
        raise ValueError("it is shorter than it says")
    return mmread(io.BytesIO(data), spmatrix=False)
