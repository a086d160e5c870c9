"""Names as they are typed on a command line."""

import csv
from collections.abc import Iterable
from typing import TypeVar

from dims.errors import InputError

Name = TypeVar("Name")


def named(text: str, names: Iterable[Name], kind: str) -> list[Name]:
    """The names in a comma-separated list, where one that holds a comma is quoted."""
    by_text = {str(name): name for name in names}
    if text in by_text:
        return [by_text[text]]
    try:
        typed = [item.strip() for row in csv.reader([text], skipinitialspace=True) for item in row]
    except csv.Error:
        raise InputError(f"write the {kind}s on one line, with commas between them") from None
    for item in typed:
        if item and item not in by_text:
            known = ", ".join(list(by_text)[:5]) + ", ..." * (len(by_text) > 5)
            raise InputError(f"no {kind} is named {item!r}; the {kind}s are {known}")
    return [by_text[item] for item in typed if item]
