import io
import json
from fractions import Fraction

import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pytest
import scipy.io
from scipy import sparse

import dims

ROWS = [[0.1, 1.0, 0.3], [0.5, 0.0, 2.0]]
FRAME = pd.DataFrame(ROWS, ["h1", "h2"], ["a", "b", "c"])


def read(data, **flags):
    return dims.read(io.BytesIO(data.encode() if isinstance(data, str) else data), **flags)


def saved(write):
    write(buffer := io.BytesIO())
    return buffer.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return saved(book.save)


@pytest.mark.parametrize(
    "data",
    [
        saved(FRAME.to_excel),
        saved(lambda file: FRAME.to_excel(file, startrow=2, startcol=1)),
        FRAME.to_json(),
        FRAME.to_json(orient="index"),
        FRAME.reset_index().to_json(),
        FRAME.to_json(orient="split"),
        FRAME.reset_index().to_json(orient="records"),
        FRAME.reset_index().to_json(orient="records", lines=True),
        json.dumps({"hypotheses": ["h1", "h2"], "points": ["a", "b", "c"], "rows": ROWS}),
        json.dumps([["", "a", "b", "c"], ["h1", *ROWS[0]], ["h2", *ROWS[1]]]),
    ],
    ids=range(10),
)
def test_formats_with_names(data):
    H = read(data)
    assert (H.floats().tolist(), H.hypotheses, H.points) == (ROWS, ("h1", "h2"), ("a", "b", "c"))


@pytest.mark.parametrize(
    "data",
    [
        saved(lambda file: np.save(file, np.float32(ROWS))),
        saved(lambda file: scipy.io.mmwrite(file, sparse.coo_array(ROWS))),
        saved(lambda file: scipy.io.mmwrite(file, np.array(ROWS))),
        saved(pd.DataFrame(ROWS).to_excel),
        pd.DataFrame(ROWS).to_json(),
        json.dumps(ROWS),
        '[["1/10", "1", "0.3"], ["1/2", 0, 2]]',
    ],
    ids=range(7),
)
def test_formats_without_names(data):
    flags = {"header": True} if data[:1] == "{" else {}
    assert read(data, **flags).floats().tolist() == ROWS


def test_json_shapes():
    assert read("[[0, 1, 2], [0, 0, 1]]").shape == (2, 3)
    assert read('["011", "110"]').to_numpy().tolist() == [[0, 1, 1], [1, 1, 0]]
    assert read('{"sets": [[], [1], [1, 2]], "points": [1, 2, 3]}').shape == (3, 3)
    assert read("[[0.1234567890123456789012]]").labels[0] == Fraction("0.1234567890123456789012")
    assert read("[]").shape == (0, 0)


def test_json_is_never_transposed_by_a_guess():
    text = '{"ant": [0, 1, 1], "bee": [1, 1, 0]}'
    with pytest.raises(dims.InputError, match="--names for hypotheses, or --header for points"):
        read(text)
    assert (read(text, names=True).shape, read(text, header=True).shape) == ((2, 3), (3, 2))


def test_sheets():
    table = [["a", "b"], [True, False], [1, 1]]
    assert "sheet 'data'" in read(workbook(about=[["Read me"]], data=table)).describe()
    two = workbook(one=table, other=[[1, 0, 1]])
    with pytest.raises(dims.InputError, match="--sheet"):
        read(two)
    assert read(two, sheet="one").to_numpy().tolist() == [[1, 0], [1, 1]]
    with pytest.raises(dims.InputError, match="no sheet is named"):
        read(two, sheet="third")


@pytest.mark.parametrize(
    "data",
    [
        "[[0, 1], [1]]",
        "[[0, null]]",
        '[[0, 1], [1, "n/a"]]',
        "[[0, 1],",
        "[" * 100_000,
        '{"h1": [0], "h1": [1]}',
        '{"rows": [[0, 1]], "points": ["a"]}',
        '{"sets": 3}',
        '[{"a": 0, "b": 1}, {"a": 1}]',
        workbook(data=[["a", "b"], [0, "=1+1"], [1, 1]]),
        saved(FRAME.to_excel)[:500],
        saved(lambda file: np.save(file, np.array([[{}]]))),
        saved(lambda file: np.save(file, np.zeros(3))),
        saved(lambda file: np.save(file, np.zeros((3, 3))))[:-8],
        "%%MatrixMarket matrix coordinate pattern general\n2 2 1\n3 1\n",
        "%%MatrixMarket matrix coordinate pattern general\n2 2 9999999999\n1 1\n",
        "%%MatrixMarket matrix coordinate pattern general\n9999999999 2 1\n1 1\n",
        "%%MatrixMarket matrix array real general\n2 1\n1,5\n2,5\n",
        "%%MatrixMarket matrix array real general\n2 1\n1\n2\0",
    ],
    ids=range(19),
)
def test_broken_files_are_refused(data):
    with pytest.raises(dims.InputError):
        read(data)


PATH = nx.path_graph([1, 2, 3, 4])
EDGES = nx.to_pandas_edgelist(PATH)
NUMBERED = pd.DataFrame(list(PATH.edges))


@pytest.mark.parametrize(
    "data",
    [
        "1 2\n2 3\n3 4\n",
        "# Nodes: 4 Edges: 3\n# FromNodeId\tToNodeId\n1\t2\r\n2\t1\r\n3\t2\r\n3\t4\r\n",
        "% sym weighted\n1 2 0.5\n2 3 0\n% more\n3 4 -1\n",
        "1 2 {}\n2 3 {'weight': 2, 'colour': 'red'}\n3 4 {}\n",
        "c a path\np edge 4 3\ne 1 2\ne 2 3\ne 3 4\n",
        "%%MatrixMarket matrix coordinate real symmetric\n4 4 3\n2 1 0\n3 2 .5\n4 3 1\n",
        "[[1, 2], [2, 3], [3, 4]]",
        "My graph,\n,\nfrom,to\n1,2\n2,3\n3,4\n",
        "FromNodeId ToNodeId Weight\n" + "1 2 .5\n2 3 1\n3 4 2\n" * 100,
        EDGES.to_csv(),
        EDGES.to_csv(index=False),
        saved(EDGES.to_excel),
        saved(lambda file: np.savetxt(file, EDGES)),
        saved(lambda file: np.save(file, EDGES)),
    ],
    ids=range(14),
)
@pytest.mark.parametrize("graph", ["closed", "open"])
def test_edge_lists(data, graph):
    H = read(data, graph=graph)
    expected = dims.neighbourhoods(PATH, closed=graph == "closed")
    assert (H.points, H.codes.tolist()) == ((1, 2, 3, 4), expected.codes.tolist())


def test_vertices_with_names_or_without_edges():
    H = read("source,target\nann,bob\nbob,cy\ndee\n", graph="closed")
    assert (H.points, H.codes.sum(axis=1).tolist()) == (("ann", "bob", "cy", "dee"), [2, 3, 2, 1])
    assert read("a b\nb c\n", graph="open").points == ("a", "b", "c")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("4 3\n1 2\n2 3\n3 4\n", "may count the vertices and edges"),
        ("4\n1 2\n2 3\n", "may be a count"),
        (NUMBERED.to_csv(index=False), "--header"),
        (NUMBERED.to_csv(index=False, sep="\t"), "--header"),
        (pd.concat([NUMBERED] * 100).to_csv(index=False), "--header"),
        (saved(lambda file: NUMBERED.to_excel(file, index=False)), "--header"),
        ("0,5,6\n1,6,7\n2,7,9\n", "--names"),
        ("1,2\n#N/A,3\n2,3\n", "row 2 lacks an end"),
        ("from,to\n-,-\n2,3\n", "row 2 lacks an end"),
        ("who,whom\nann,bob\nbob,cy\n", "--header"),
        ("0,1,0\n1,0,1\n0,1,0\n", "adjacency matrix"),
        ("1 2 3 4\n2 3\n3 4\n", "an edge is two vertices"),
        ("1,2\n,3\n", "row 2 lacks an end"),
        ("1,2\n2,3\nend\n", "row 3"),
        ("source,target\n", "no edge"),
        ("# nothing\n", "no edge"),
        ("p edge 2 1\ne 1 3\n", "row 2"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "xlsx",
)
def test_what_may_be_no_edge_list(text, message):
    with pytest.raises(dims.InputError, match=message):
        read(text, graph="closed")


def test_a_line_of_counts_can_be_skipped():
    assert read("4 3\n1 2\n2 3\n3 4\n", graph="open", header=True).codes.sum() == 6


@pytest.mark.parametrize("text", ["0 1\n1 2\n", "# SNAP\n0\t1\n1\t2\n", "0,1\n1,2\n1,0\n"])
def test_a_first_edge_from_0_to_1(text):
    assert read(text, graph="open").points == (0, 1, 2)
