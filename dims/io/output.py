"""Writing files and terminal text safely."""

from __future__ import annotations

import errno
import os
import re
import secrets
import shutil
from pathlib import Path

# Control characters, line separators, direction overrides and undecodable bytes.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_SIGNED_NUMBER = re.compile(r"[+-]([\d./]+([eE][+-]?\d+)?)?")


def write_atomically(path: str | os.PathLike[str], data: str | bytes) -> None:
    """Write all of `data` to `path`, or leave what is there untouched. Text becomes UTF-8."""
    raw = data.encode(errors="backslashreplace") if isinstance(data, str) else data
    target = Path(path)
    try:
        if target.exists() and not target.is_file():  # a pipe or a device cannot be replaced
            target.write_bytes(raw)
        else:
            _replace(target.resolve(), raw)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None


def _replace(target: Path, raw: bytes) -> None:
    if target.exists() and not os.access(target, os.W_OK):
        raise OSError(errno.EACCES, os.strerror(errno.EACCES))
    draft = target.with_name(f".shatterkit-{secrets.token_hex(8)}.part")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            file.write(raw)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def spreadsheet_safe(text: str) -> str:
    """A CSV cell that a spreadsheet shows as it is, and never runs as a formula.

    >>> [spreadsheet_safe(text) for text in ("=1+1", "-0.5", "x1")]
    ["'=1+1", '-0.5', 'x1']
    """
    is_formula = text.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{text}" if is_formula and not _SIGNED_NUMBER.fullmatch(text) else text


def printable(line: str) -> str:
    r"""One line for a terminal, with its control characters spelled out.

    >>> print(printable("a\x1b[2Jb"))
    a\x1b[2Jb
    """
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], line)
