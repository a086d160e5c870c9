"""What the user may say about a file, and how to ask for it."""

from __future__ import annotations

from typing import Literal, NamedTuple

from dims.errors import InputError


class Hints(NamedTuple):
    """None leaves a question to the file's contents."""

    header: bool | None = None
    names: bool | None = None
    separator: str | None = None
    decimal: Literal["point", "comma"] | None = None
    sheet: str | None = None


def ambiguous(question: str, flag: Literal["header", "names"]) -> InputError:
    return InputError(f"{question}; pass --{flag} or --no-{flag} (in Python, {flag}=True or False)")


def glimpse(cells: list[str]) -> str:
    """The first few cells, for a message."""
    return ", ".join(cell[:20] for cell in cells[:4]) + ", ..." * (len(cells) > 4)
