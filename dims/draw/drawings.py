"""Which picture or table shows which kind of answer."""

from __future__ import annotations

from collections.abc import Hashable
from os import PathLike
from typing import TYPE_CHECKING, Any, TypeAlias, cast

from dims.draw import curves, graphs, grid_formats, latex, margins, style, tables, trees
from dims.draw.grids import SHOWN, Grid, grid
from dims.draw.highlights import headline, highlight, scale_note
from dims.errors import InputError
from dims.hypothesis_class import HypothesisClass, as_class, counted
from dims.io.output import write_atomically
from dims.result import Result
from dims.witnesses import ShatteredSet, ShatteredTree

if TYPE_CHECKING:
    import networkx as nx
    from matplotlib.axes import Axes

    from dims.draw.picture import Picture
    from dims.profiles import Profile

# A class (or its rows), a Result, a growth function, a Profile, or a list of profiles.
Drawable: TypeAlias = Any


def require_format(path: str | PathLike[str]) -> str:
    """The format that the suffix names. Cheap, so it can come before a long calculation."""
    return style.format_of(path, "tex")


def save(
    thing: Drawable,
    path: str | PathLike[str],
    *,
    blank: bool = False,
    graph: nx.Graph[Hashable] | None = None,
) -> None:
    """Draw a class, result, profile or growth function to an .svg, .png, .pdf or .tex file.

    `blank` leaves out the answer, for a handout. With `graph`, whose vertices are the
    points of the class, a picture of a VC dimension or d-structure marks the witness on it.
    """
    if require_format(path) == "tex":
        write_atomically(path, to_latex(thing, blank=blank))
    else:
        style.save_figure(figure(thing, blank=blank, graph=graph), path)


@style.styled()
def figure(
    thing: Drawable, *, blank: bool = False, graph: nx.Graph[Hashable] | None = None
) -> Picture:
    """The picture that `save` writes, as a matplotlib figure."""
    return cast("Picture", _picture(thing, blank, graph).figure)


def _picture(thing: Drawable, blank: bool, graph: nx.Graph[Hashable] | None) -> Axes:
    if profiles := as_profiles(thing):
        return curves.staircases(profiles, blank=blank)
    if is_growth(thing):
        return curves.growth_curve(thing, blank=blank)
    if isinstance(thing, Result):
        title = headline(thing, blank)
        if is_tree(thing):
            return trees.picture(_tree_layout(thing, blank))
        if (on_graph := graphs.picture(thing, graph, title, blank=blank)) is not None:
            return on_graph
        if has_margins(thing):
            title = "Draw a hypothesis for each pattern" if blank else title
            return margins.picture(thing.witness, title, blank=blank)
    return grid_formats.picture(as_grid(thing, blank=blank))


def to_latex(thing: Drawable, *, blank: bool = False) -> str:
    r"""A TikZ picture of a tree, and a table of anything else, to `\input` in a document."""
    if table := as_table(thing, blank=blank):
        return latex.fragment(latex.table(table.header, table.rows), table.title, table.caption)
    if is_tree(thing):
        with style.styled():
            return trees.as_tikz(_tree_layout(thing, blank))
    return grid_formats.as_latex(as_grid(thing, blank=blank))


def _tree_layout(result: Result[ShatteredTree], blank: bool) -> trees.Layout:
    task = f"Fill in a shattered tree of depth {result.witness.depth}{scale_note(result)}"
    return trees.layout(result.witness, task if blank else headline(result), blank=blank)


def as_grid(thing: Drawable, *, blank: bool = False, most: tuple[int, int] = SHOWN) -> Grid:
    """A class, or a result's class with its witness marked."""
    if isinstance(thing, Result):
        H, title, part = thing.hypothesis_class, headline(thing, blank), highlight(thing)
        return grid(H, title, part, blank=blank, most=most)
    H = as_class(thing)
    title = f"{counted(len(H), 'hypothesis', 'hypotheses')} on {counted(H.shape[1], 'point')}"
    return grid(H, title, blank=blank, most=most)


def as_table(thing: Drawable, *, blank: bool = False) -> tables.Table | None:
    """The numbers behind a curve, or the columns of a game without rows. Otherwise None."""
    if (
        isinstance(thing, Result)
        and thing.measure == "structure"
        and not len(thing.hypothesis_class)
    ):
        return tables.columns_table(headline(thing, blank), thing.witness.points, blank=blank)
    if profiles := as_profiles(thing):
        return tables.profile_table(profiles, blank=blank)
    return tables.growth_table(thing, blank=blank) if is_growth(thing) else None


def is_tree(thing: Drawable) -> bool:
    return (
        isinstance(thing, Result)
        and isinstance(thing.witness, ShatteredTree)
        and thing.witness.depth > 0
    )


def has_margins(thing: Drawable) -> bool:
    return (
        isinstance(thing, Result)
        and isinstance(thing.witness, ShatteredSet)
        and thing.measure in ("fat", "pseudo")
        and thing.witness.depth > 0
    )


def is_growth(thing: Drawable) -> bool:
    if isinstance(thing, HypothesisClass | Result):  # spares the import of the searches
        return False
    from dims.growth_function import Growth

    return isinstance(thing, Growth)


def as_profiles(thing: Drawable) -> list[Profile]:
    if isinstance(thing, HypothesisClass | Result):
        return []
    from dims.profiles import Profile

    things = thing if isinstance(thing, list | tuple) else [thing]
    if any(isinstance(one, Result) for one in things):
        raise InputError("results are drawn one at a time; only profiles can share a picture")
    return list(things) if all(isinstance(one, Profile) for one in things) else []
