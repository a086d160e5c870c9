"""Text among numbers is more often a slip, a remark or a name than a label."""

from __future__ import annotations

import unicodedata

import numpy as np

from dims.errors import InputError
from dims.hypothesis_class import HypothesisClass

MOST_COMPARED_LABELS = 200  # more than this are free text
_CURE = "pass --mixed if it is a label like any other"


def require_unmixed(found: HypothesisClass) -> None:
    """Refuse a column that mixes numbers and text, and a lone column of text. `?` fits anywhere."""
    labels = found.labels
    _require_one_spelling(found)
    if labels.numeric or not len(labels.numerators):
        return
    codes = found.codes
    is_number = codes < len(labels.numerators)
    is_text = ~is_number
    if "?" in labels.texts:
        is_text &= codes != len(labels.numerators) + labels.texts.index("?")
    with_text = is_text.any(axis=0)
    mixed = np.flatnonzero(with_text & is_number.any(axis=0))
    if not len(mixed) and with_text.sum() != 1:
        return
    point = int(mixed[0] if len(mixed) else with_text.argmax())
    row = int(is_text[:, point].argmax())
    text = labels.text(codes[row, point])
    if len(mixed):
        raise InputError(
            f"hypothesis {found.hypotheses[row]!r} has the text {text!r:.60} at point "
            f"{found.points[point]!r}, among numbers; correct it, or {_CURE}"
        )
    raise InputError(
        f"point {found.points[point]!r} alone holds text, such as {text!r:.60}; "
        f"remove it, move it to the front if it names the hypotheses, or {_CURE}"
    )


def _require_one_spelling(found: HypothesisClass) -> None:
    """Refuse a column that holds both `red` and `Red`. Codes such as `Aa` and `aa` may differ."""
    labels = found.labels
    first_code: dict[str, int] = {}
    for code, text in enumerate(labels.texts, len(labels.numerators)):
        word = unicodedata.normalize("NFKC", text).casefold().rstrip(".")
        other = first_code.setdefault(word, code)
        if other != code and len(word) > 2 and len(labels.texts) <= MOST_COMPARED_LABELS:
            both = (found.codes == code).any(axis=0) & (found.codes == other).any(axis=0)
            if both.any():
                raise InputError(
                    f"point {found.points[int(both.argmax())]!r} has both {labels[other]!r:.60} "
                    f"and {text!r:.60}; correct one, or {_CURE}"
                )
