import io
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from fractions import Fraction
from html.parser import HTMLParser
from xml.etree import ElementTree

import matplotlib
import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy import sparse

import dims
from dims import draw, families
from dims.draw import drawings, grids, trees
from dims.draw.text import short_name
from dims.measures import MEASURES

NAMES = ["<b>", "$x_1$", "50%", "=1+1", r"\$a\b{", "_&amp;"]
INTERVALS, MONOTONE = families.intervals(4), families.monotone(3, 4)


def texts(thing, **options):
    """Every piece of text in the SVG picture."""
    svg = ElementTree.fromstring(draw.style.render(draw.figure(thing, **options), "svg"))
    return ["".join(text.itertext()) for text in svg.iterfind(".//{*}text")]


def marked(table):
    """The names of the row and column of each highlighted cell."""
    return {
        (row.text, column.text)
        for row, cells in zip(table.row_names, table.cells, strict=True)
        for column, cell in zip(table.column_names, cells, strict=True)
        if cell.bold
    }


def calculate(name, rows):
    measure = MEASURES[name]
    return measure.calculator(rows, *[1] * measure.scaled)


@pytest.mark.parametrize("name", MEASURES)
def test_every_measure_is_drawn_with_its_names_as_text(name):
    result = calculate(name, dims.HypothesisClass(np.tri(6, k=-1), NAMES, NAMES[::-1]))
    shown = texts(result)
    assert any(MEASURES[name].title[1:] in text and f": {result.value}" in text for text in shown)
    used = getattr(result.witness, "points", NAMES)
    assert used
    assert set(used) <= set(shown)


@pytest.mark.parametrize("shape", [(0, 0), (0, 2), (1, 0), (1, 2)])
def test_degenerate_classes(shape):
    rows = np.zeros(shape)
    assert texts(rows)[0].startswith(f"{shape[0]} hypothes")
    for name in MEASURES:
        result = calculate(name, rows)
        assert f": {result.value}" in result._repr_html_()
        assert "tabular" in draw.to_latex(result)
    assert "Growth function" in texts(dims.growth(rows))
    assert "fat at every scale" in texts(dims.profile(rows))


def test_formats_follow_the_suffix_and_repeat_exactly(tmp_path):
    for name, start in [
        ("a.svg", b"<?xml"),
        ("a.PNG", b"\x89PNG"),
        ("a.pdf", b"%PDF"),
        ("a.tex", b"%"),
    ]:
        draw.save([[0, 1], [1, 1]], tmp_path / name)
        first = (tmp_path / name).read_bytes()
        draw.save([[0, 1], [1, 1]], tmp_path / name)
        assert first.startswith(start)
        assert (tmp_path / name).read_bytes() == first
    with pytest.raises(dims.InputError, match=r"\.svg, \.png, \.pdf, \.tex"):
        draw.save(INTERVALS, tmp_path / "a.gif")


def test_the_users_matplotlib_settings_neither_apply_nor_change():
    with matplotlib.rc_context({"text.usetex": True}):
        assert "$x_1$" in texts(dims.HypothesisClass([[0]], points=["$x_1$"]))
        assert matplotlib.rcParams["text.usetex"]


def test_checking_a_suffix_imports_nothing_heavy():
    code = "import dims, sys; dims.draw.require_format('a.svg'); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert not {"matplotlib", "numba", "networkx"} & set(loaded.stdout.split())


def test_the_marked_cells_are_the_witness():
    result = dims.vc(INTERVALS)
    rows, points = result.witness.hypotheses.values(), result.witness.points
    assert marked(drawings.as_grid(result)) == {(row, x) for row in rows for x in points}
    result = dims.teaching(INTERVALS)
    examples = {(row, x) for row, labels in result.witness.examples.items() for x in labels}
    assert marked(drawings.as_grid(result)) == examples
    result = dims.d_structure(families.warmuth())
    assert {x for _, x in marked(drawings.as_grid(result))} == set(result.witness.points)


def test_each_path_of_a_drawn_tree_agrees_with_its_leaf():
    frame = INTERVALS.to_frame()
    nodes = trees.layout(dims.littlestone(INTERVALS).witness, "").nodes
    assert len(nodes) == 15
    for leaf in range(7, 15):
        node = leaf
        while node:
            parent = (node - 1) // 2
            assert str(frame.loc[nodes[leaf].text, nodes[parent].text]) == nodes[node].branch
            node = parent


@pytest.mark.parametrize("name_length", [1, 40])
def test_the_nodes_of_a_tree_never_overlap(name_length):
    cube = dims.HypothesisClass(families.cube(4).codes, points=[c * name_length for c in "WiMl"])
    plan = trees.layout(dims.littlestone(cube).witness, "")
    for i, a in enumerate(plan.nodes):
        for j, b in enumerate(plan.nodes[:i]):
            width, height = np.add(plan.box(i), plan.box(j)) / 2
            assert abs(a.x - b.x) > width or abs(a.y - b.y) > height


def test_each_panel_of_a_fat_set_clears_the_margins():
    panels = draw.figure(dims.fat(MONOTONE, "1/2")).axes[0].child_axes
    patterns = []
    for panel in panels:
        bands = [(band.get_y(), band.get_y() + band.get_height()) for band in panel.patches]
        values = list(zip(panel.lines[0].get_ydata(), bands, strict=True))
        assert all(top - bottom == 0.5 and not bottom < y < top for y, (bottom, top) in values)
        patterns.append([y >= top for y, (_, top) in values])
    assert patterns == [[0, 0], [0, 1], [1, 0], [1, 1]]


def test_curves_show_the_computed_values():
    steps = draw.figure(dims.profile([[0], [1], [2], [3]], "sfat")).axes[0].collections[0]
    ends = [(round(3 * end[0], 6), end[1]) for _, end in steps.get_segments()]
    assert ends[:2] == [(1, 2), (3, 1)]
    lines = draw.figure(dims.growth(families.warmuth())).axes[0].lines
    curves = {line.get_label(): list(line.get_ydata()) for line in lines}
    assert curves["growth function"] == dims.growth(families.warmuth()).values
    assert curves["Sauer's bound, VC = 2"][:5] == [1, 2, 4, 7, 11]


def test_bounds_are_never_drawn_as_values():
    rows = np.random.default_rng(0).random((64, 8))
    result = dims.pseudo_dimension(rows, time_limit=0)
    assert f"Pseudo-dimension: {result.lower} to {result.upper}" in texts(result)
    assert "fat, still possible" in texts(dims.profile(rows, time_limit=0))


def test_values_that_differ_never_look_alike():
    for rows in (
        [[0.12345671234], [0.12345681234], [1]],
        [["a" * 20 + c + "z" * 20] for c in "bcd"],
    ):
        assert len({row[0].text for row in drawings.as_grid(dims.d_structure(rows)).cells}) == 3


def test_the_two_branches_of_a_node_never_look_alike():
    close = [[0.12345671234], [0.12345681234], [0.12345691234]]
    wordy = [["a" * 20 + c + "z" * 20] for c in "bcd"]
    for result in (dims.sequential_pseudo_dimension(close), dims.multiclass_littlestone(wordy)):
        _, below, above = trees.layout(result.witness, "").nodes
        assert below.branch[2:] != above.branch[2:]


@given(st.sets(st.lists(st.sampled_from(["a", "b", "c" * 9, "d" * 20]), max_size=8).map("".join)))
def test_shortened_names_stay_apart(names):
    assert len({short_name(name, names) for name in names}) == len(names)


def test_long_names_show_where_they_differ():
    names = [f"temperature_measured_in_{year}_at_the_northern_station" for year in (1999, 2024)]
    H = dims.HypothesisClass([[0, 0], [0, 1]], names, names)
    for thing in (H, dims.littlestone(H), dims.fat(H, 1), dims.star(H)):
        shortened = [text for text in texts(thing) if "…" in text]
        assert shortened
        assert all("1999" in text or "2024" in text for text in shortened)


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="poppler is not installed")
def test_names_stay_text_in_pdf(tmp_path):
    draw.save(dims.HypothesisClass(np.tri(6), NAMES), tmp_path / "a.pdf")
    shown = subprocess.check_output(["pdftotext", "-raw", tmp_path / "a.pdf", "-"]).decode()
    assert set(NAMES) <= set(shown.split())


@pytest.mark.parametrize("name", ["vc", "littlestone", "star", "eluder", "threshold"])
def test_a_stopped_search_does_not_deny_that_there_is_a_witness(name):
    nothing = calculate(name, [[0]])
    assert drawings.as_grid(nothing).caption.startswith("No point")
    assert "stopped before" in drawings.as_grid(replace(nothing, upper=1)).caption


def test_captions_use_the_labels_of_the_class():
    rows = INTERVALS.codes + 1
    assert "one more yes than" in drawings.as_grid(dims.threshold([["no"], ["yes"]])).caption
    assert "one more 2 than" in drawings.as_grid(dims.threshold(rows)).caption
    assert "0 stands for 1; and 1 for 2." in drawings.as_grid(dims.vc(rows)).caption


def test_patterns_read_in_the_order_of_the_columns():
    result = dims.vc(INTERVALS)
    backwards = replace(result.witness, splits=result.witness.splits.take(np.array([1, 0])))
    table = drawings.as_grid(replace(result, witness=backwards))
    assert ["".join(cell.text for cell in row if cell.bold) for row in table.cells] == table.notes


def test_values_past_any_float():
    rows = [[0], [Fraction(10) ** 400], [Fraction(10) ** 401]]
    for thing in (rows, dims.fat(rows, 1), dims.profile(rows, "sfat")):
        assert any(text.endswith(("e+400", "e+401")) for text in texts(thing))


def test_structures_on_their_graphs():
    result = dims.d_structure(families.grid_paths(3))
    arrows = draw.figure(result).axes[0].patches
    thick = [i for i, arrow in enumerate(arrows) if arrow.get_linewidth() > 2]
    assert thick == list(result.witness.columns)
    assert all(a.get_linewidth() < 2 for a in draw.figure(result, blank=True).axes[0].patches)
    unlisted = dims.structure.path_structure([("$s$", "a"), ("a", "t"), ("$s$", "t")], "$s$", "t")
    assert {"$s$", "a", "t"} <= set(texts(unlisted))
    assert draw.latex.escape(unlisted.witness.points[0]) in draw.to_latex(unlisted)

    graph = nx.petersen_graph()
    result = dims.d_structure(dims.neighbourhoods(graph))
    colours = draw.figure(result, graph=graph).axes[0].collections[0].get_facecolors()
    assert tuple(np.flatnonzero(colours[:, 0] < 1)) == result.witness.points
    with pytest.raises(dims.InputError, match="not the vertices"):
        draw.figure(result, graph=nx.path_graph(3))


def test_big_things_are_abridged_around_the_witness():
    count = 100_000
    huge = dims.HypothesisClass(sparse.eye_array(count, dtype=np.int8, format="csr"))
    table = grids.grid(huge, "", grids.Highlight("", [7, count - 1], [count - 1]))
    assert marked(table) == {("7", "99999"), ("99999", "99999")}
    assert [row[0].text for row in table.cells[:2]] == ["0", "1"]
    assert "of 100,000 rows" in table.caption
    assert max(Image.open(io.BytesIO(draw.style.render(draw.figure(huge), "png"))).size) < 2000
    assert texts(dims.littlestone(families.cube(9))).count("6 more") == 8
    assert "Showing 8 of 64" in " ".join(texts(dims.fat(families.cube(6), 1)))


def test_blank_versions_hold_no_answer():
    assert not set(texts(dims.littlestone(INTERVALS), blank=True)) & {"x2", *INTERVALS.hypotheses}
    assert not {"0", "1"} & set(texts(INTERVALS, blank=True))
    table = drawings.as_grid(dims.star(INTERVALS), blank=True)
    assert (table.title, marked(table), set(table.notes)) == ("Star number: ?", set(), {""})
    assert tuple(name.text for name in table.row_names) == INTERVALS.hypotheses


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.pieces = set(), []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.pieces.append(data)


def test_notebook_display():
    named = dims.HypothesisClass(np.tri(6), NAMES, NAMES)
    for thing in (named, dims.vc(named), dims.star(named)):
        page = Page(thing._repr_html_())
        assert page.tags == {"div", "p", "strong", "table", "tr", "th", "td", "span"}
        assert all(name in "".join(page.pieces) for name in NAMES)
        assert not any(re.search(r"\$.*\$", piece) for piece in page.pieces)
    for thing in (dims.littlestone(named), dims.profile(named), dims.growth(named)):
        assert Page(thing._repr_html_()).tags == {"img"}
