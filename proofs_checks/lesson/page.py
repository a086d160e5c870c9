"""Gathers the answers of each activity, and puts them in one HTML page."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import jinja2

from dims.draw.grids import shade
from dims.draw.text import label_texts
from dims.errors import InputError, TooLargeError
from dims.game import Game
from dims.hypothesis_class import ClassLike, HypothesisClass, as_class
from dims.io.output import printable
from dims.run import Budget, Progress, Stopped
from proofs_checks.lesson.game import game_answers
from proofs_checks.lesson.shattering import shattering_answers
from proofs_checks.lesson.structure import structure_answers

MAX_HYPOTHESES = 512
MAX_POINTS = 64
TIME_LIMIT = 30.0
TITLE = "Play with a hypothesis class"

ACTIVITIES = {"shatter": shattering_answers, "structure": structure_answers, "game": game_answers}


def lesson(
    hypothesis_class: ClassLike,
    *,
    title: str = TITLE,
    activities: Iterable[str] | None = None,
    time_limit: float | None = TIME_LIMIT,
    progress: Progress = False,
) -> str:
    """The page, as HTML that needs no network and no other file.

    `activities` picks among "shatter", "structure" and "game"; the default is all that apply,
    but for "shatter" in a `dims.Game`.

    >>> lesson([[0, 0], [1, 0], [1, 1]], title="Thresholds")[:15]
    '<!doctype html>'
    """
    budget = Budget(time_limit=time_limit, workers=1, progress=progress)
    H = as_class(hypothesis_class)
    _require_size(H)
    data: dict[str, Any] = {}
    chosen = _chosen(H, activities)
    for name in chosen:
        others = " ".join(f"--activity {other}" for other in chosen if other != name)
        cure = f"; to leave it out, give {others}" * bool(others)
        try:
            data[name] = ACTIVITIES[name](H, budget)
        except Stopped:
            late = f"the activity {name!r} is not ready within the time limit of {time_limit:g} s"
            raise TooLargeError(late + cure) from None
        except TooLargeError as error:
            raise TooLargeError(f"{error}{cure}") from None
        finally:
            budget.close()
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("proofs_checks.lesson", "assets"),
        autoescape=True,
        trim_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return templates.get_template("page.html").render(
        title=printable(title), summary=printable(H.describe()), data=_class_data(H) | data
    )


def _require_size(H: HypothesisClass) -> None:
    rows, points = H.shape
    if rows < 2:
        raise InputError("a lesson needs a class with at least two different hypotheses")
    if rows > MAX_HYPOTHESES or points > MAX_POINTS:
        raise TooLargeError(
            f"the class has {rows:,} hypotheses x {points:,} points, and a lesson page holds at "
            f"most {MAX_HYPOTHESES} hypotheses and {MAX_POINTS} points"
        )


def _chosen(H: HypothesisClass, activities: Iterable[str] | None) -> list[str]:
    can_shatter = H.is_binary or H.labels.numeric
    if activities is None:
        # Shattering is beside the point of a game, and even small games shatter very many sets.
        return (
            list(ACTIVITIES) if can_shatter and not isinstance(H, Game) else ["structure", "game"]
        )
    names = [activities] if isinstance(activities, str) else list(dict.fromkeys(activities))
    if not names or not set(names) <= set(ACTIVITIES):
        raise InputError(f"the activities are {', '.join(ACTIVITIES)}, not {names}")
    if "shatter" in names and not can_shatter:
        H.require_numeric("with more than two labels, the activity 'shatter'")
    return names


def _class_data(H: HypothesisClass) -> dict[str, Any]:
    texts, codes = label_texts(H.labels, H.codes), range(len(H.labels))
    return {
        "hypotheses": [printable(str(name)) for name in H.hypotheses],
        "points": [printable(str(name)) for name in H.points],
        "labels": [texts[code] for code in codes],
        "fills": [shade(H, code) for code in codes],
        "codes": H.codes.tolist(),
        "binary": H.is_binary,
        "isGame": isinstance(H, Game),
    }
