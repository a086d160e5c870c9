"""A shattered tree, laid out once for both the picture and TikZ."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from dims.draw import latex
from dims.draw.canvas import CAPTION_SIZE, canvas, text_width, write
from dims.draw.style import BLUE, GREY, PAPER, VERMILION, tint
from dims.draw.text import tagged_name, value_texts
from dims.witnesses import ShatteredTree

if TYPE_CHECKING:
    from matplotlib.axes import Axes

DRAWN_DEPTH = 5  # a deeper tree shows only its top
ABRIDGED_DEPTH = 3
UPRIGHT_WIDTH = 13.5  # inches; a wider tree lies on its side
BLANK_WIDTH = 0.55
PADDING = 0.11
LABEL_AT = 0.66  # of the way along a branch
SIDE_COLOURS = (VERMILION, BLUE)


class Node(NamedTuple):
    x: float
    y: float
    text: str
    branch: str  # the text on the edge from its parent


@dataclass(frozen=True)
class Layout:
    """Sizes are in inches, and y runs downwards. Node i has the children 2i + 1 and 2i + 2."""

    title: str
    caption: str
    nodes: list[Node]
    boxes: list[tuple[float, float]]  # the width and height of the nodes of each level
    width: float
    height: float

    def box(self, node: int) -> tuple[float, float]:
        return self.boxes[_level(node)]

    def is_leaf(self, node: int) -> bool:
        return 2 * node + 1 >= len(self.nodes)


def layout(tree: ShatteredTree, title: str, *, blank: bool = False) -> Layout:
    """Where everything goes. When blank, the nodes are left for a student to fill in."""
    depth = tree.depth if tree.depth <= DRAWN_DEPTH else ABRIDGED_DEPTH
    count = (2 << depth) - 1
    texts = [_node_text(tree, node, depth) for node in range(count)]
    branches = [""]
    for node in range((1 << depth) - 1):
        branches += _branch_texts(tree, node, blank)
    boxes = []
    for level in range(depth + 1):
        of_level = texts[(1 << level) - 1 : (2 << level) - 1]
        width = max(BLANK_WIDTH * blank, 0.16, *map(text_width, of_level)) + 2 * PADDING
        boxes.append((width, 0.52 if "\n" in of_level[0] else 0.33))
    if blank:
        texts = [
            t if depth < tree.depth and _level(i) == depth else "" for i, t in enumerate(texts)
        ]

    branch_width = max(text_width(branch, CAPTION_SIZE) for branch in branches)
    span = max((w + 0.14) * 2**level for level, (w, _) in enumerate(boxes))
    span = max(span, (branch_width + 0.1) * 2**depth / LABEL_AT)
    upright = span <= UPRIGHT_WIDTH
    if not upright:
        span = max((h + 0.1) * 2**level for level, (_, h) in enumerate(boxes))
    centres, reach = [], 0.0
    for box in boxes:
        size, gap = (box[1], 0.62) if upright else (box[0], branch_width + 0.6)
        centres.append(reach + size / 2)
        reach += size + gap
    nodes = []
    for node, (text, branch) in enumerate(zip(texts, branches, strict=True)):
        level = _level(node)
        across = span * ((node + 1.5) / 2**level - 1)
        x, y = (across, centres[level]) if upright else (centres[level], span - across)
        nodes.append(Node(x, y, text, branch))
    extent = (span, reach - gap) if upright else (reach - gap, span)
    return Layout(title, "" if blank else _caption(tree, depth), nodes, boxes, *extent)


def _level(node: int) -> int:
    return (node + 1).bit_length() - 1


def _has_levels(tree: ShatteredTree) -> bool:
    return tree.rule.kind == "order" and not tree.hypothesis_class.is_binary


def _node_text(tree: ShatteredTree, node: int, depth: int) -> str:
    H = tree.hypothesis_class
    if _level(node) == tree.depth:
        name = H.hypotheses[tree.rows[node - len(tree.splits.point)]]
        return tagged_name(name, H.hypotheses, "row")
    if _level(node) == depth:
        return f"{tree.depth - depth} more\nlevels"
    text = tagged_name(H.points[tree.splits.point[node]], H.points, "x =")
    return f"{text}\nlevel {_value_texts(tree, node)[2]}" if _has_levels(tree) else text


def _value_texts(tree: ShatteredTree, node: int) -> list[str]:
    """The value that bounds each side, and then the level if there is one."""
    labels = tree.hypothesis_class.labels
    values = [labels[int(codes[node])] for codes in (tree.splits.below, tree.splits.above)]
    if tree.levels and _has_levels(tree):
        values.append(tree.levels[node])
    return list(value_texts(values).values())


def _branch_texts(tree: ShatteredTree, node: int, blank: bool) -> list[str]:
    below, above = _value_texts(tree, node)[:2]
    if _has_levels(tree):
        return ["below", "above"] if blank else [f"≤ {below}", f"≥ {above}"]
    return ["", ""] if blank and not tree.hypothesis_class.is_binary else [below, above]


def _caption(tree: ShatteredTree, depth: int) -> str:
    if _has_levels(tree):
        caption = "Each node is a point with a level, and each branch bounds the value there."
    else:
        caption = "Each node is a point, and each branch is a label there."
    if depth < tree.depth:
        return f"{caption} Showing the top {depth} of {tree.depth} levels."
    return f"{caption} Each leaf names a hypothesis that agrees with its whole path."


def _edge(plan: Layout, node: int) -> tuple[tuple[float, float], tuple[float, float]]:
    """From the parent's border to the node's."""
    parent = (node - 1) // 2
    start, end = plan.nodes[parent], plan.nodes[node]
    (start_width, start_height), (end_width, end_height) = plan.box(parent), plan.box(node)
    if plan.nodes[1].y == plan.nodes[2].y:
        return (start.x, start.y + start_height / 2), (end.x, end.y - end_height / 2)
    return (start.x + start_width / 2, start.y), (end.x - end_width / 2, end.y)


def picture(plan: Layout) -> Axes:
    from matplotlib.patches import FancyBboxPatch

    axes = canvas(plan.width, plan.height, plan.title, plan.caption)
    for i, node in enumerate(plan.nodes):
        width, height = plan.box(i)
        leaf = plan.is_leaf(i)
        axes.add_patch(
            FancyBboxPatch(
                (node.x - width / 2, node.y - height / 2),
                width,
                height,
                boxstyle=f"round,pad=0,rounding_size={0.03 if leaf else 0.16}",
                facecolor="white" if not node.text else PAPER if leaf else tint(BLUE, 0.14),
                edgecolor=GREY if leaf else BLUE,
                clip_on=False,
                zorder=2.5,
            )
        )
        write(
            axes, node.x, node.y, node.text, va="center" if "\n" in node.text else "center_baseline"
        )
        if i:
            above = (i - 1) % 2
            (x0, y0), (x1, y1) = _edge(plan, i)
            colour = SIDE_COLOURS[above]
            axes.plot([x0, x1], [y0, y1], color=colour, lw=1.4, ls="-" if above else (0, (4, 2)))
            backing = {"facecolor": "white", "edgecolor": "none", "pad": 1.5}
            x, y = x0 + LABEL_AT * (x1 - x0), y0 + LABEL_AT * (y1 - y0)
            write(axes, x, y, node.branch, size=CAPTION_SIZE, bbox=backing)
    return axes


def as_tikz(plan: Layout) -> str:
    lines = [
        r"\begin{tikzpicture}[x=1in, y=-1in, align=center,",
        r"  point/.style={draw, rounded corners=8pt}, leaf/.style={draw},",
        rf"  branch/.style={{pos={LABEL_AT}, fill=white, inner sep=1.5pt, font=\small}}]",
    ]
    for i, node in enumerate(plan.nodes):
        width, height = plan.box(i)
        style = "leaf" if plan.is_leaf(i) else "point"
        text = r"\\".join(map(latex.escape, node.text.split("\n")))
        lines.append(
            rf"\node[{style}, minimum width={width:.2f}in, minimum height={height:.2f}in]"
            f" (n{i}) at ({node.x:.2f}, {node.y:.2f}) {{{text}}};"
        )
    for i, node in enumerate(plan.nodes[1:], 1):
        parent, above = divmod(i - 1, 2)
        start, end = ("south", "north") if plan.nodes[1].y == plan.nodes[2].y else ("east", "west")
        label = f" node[branch] {{{latex.escape(node.branch)}}}" if node.branch else ""
        dashes = "" if above else "[dashed]"
        lines.append(rf"\draw{dashes} (n{parent}.{start}) --{label} (n{i}.{end});")
    return latex.fragment("\n".join([*lines, r"\end{tikzpicture}"]), plan.title, plan.caption)
