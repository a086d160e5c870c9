import json

import pytest

from proofs_checks.cli import main

GAME = ',nudge,left,"a,b"\nx,0,0,0\ny,0.001,0,1\nz,0.002,1,1\n'
EDGES = "from,to\ns,a\ns,b\na,b\na,t\nb,t\n"


@pytest.fixture
def run(tmp_path, capsys):
    def run(text, *flags):
        (tmp_path / "input.csv").write_text(text)
        status = main(["structure", str(tmp_path / "input.csv"), "--json", *flags])
        out, error = capsys.readouterr()
        return status, json.loads(out) if out else error

    return run


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ([], {"lower": 1, "upper": 1}),
        (["--min-gap", "1/2"], {"lower": 2, "upper": 2}),
        (["--cross-check"], {"upper": 1}),
        (["--size", "1"], {"exists": True}),
        (["--size", "0"], {"exists": False}),
        (["--size", "1", "--min-gap", "1"], {"exists": False}),
        (["--columns", "left"], {"is_structure": False, "pair": ["x", "y"]}),
        (["--columns", 'left, "a,b"'], {"is_structure": True}),
        (["--best-regret"], {"upper": pytest.approx(8**0.5)}),
    ],
)
def test_questions(run, flags, expected):
    status, answer = run(GAME, *flags)
    assert status == 0
    assert {key: answer[key] for key in expected} == expected


def test_the_trade_off(run):
    steps = run(GAME, "--trade-off")[1]["steps"]
    assert [(step["min_gap"], step["upper"]) for step in steps] == [("0.001", 1), ("1", 2)]


@pytest.mark.parametrize("flags", [[], ["--size", "1"], ["--trade-off"], ["--best-regret"]])
def test_a_limit_gives_status_3(run, flags):
    assert run(GAME, "--time-limit", "0", *flags)[0] == 3


def test_paths(run):
    status, answer = run(EDGES, "--paths", "s", "t")
    assert (status, answer["upper"], answer["exact"]) == (0, 2, True)
    chosen = ",".join(answer["witness"]["points"])
    assert run(EDGES, "--paths", "s", "t", "--columns", chosen)[1]["is_structure"]
    pair = run(EDGES, "--paths", "s", "t", "--columns", "s-a")[1]["pair"]
    assert sorted(pair) == [["s", "a", "b", "t"], ["s", "a", "t"]]
    assert run(EDGES, "--paths", "t", "s", "--undirected")[1]["upper"] == 2


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        (GAME, ["--size", "1", "--trade-off"], "cannot go with"),
        (GAME, ["--best-regret", "--explain"], "cannot go with --explain"),
        (GAME, ["--undirected"], "needs --paths"),
        (GAME, ["--columns", "lft"], "no column is named 'lft'"),
        (GAME, ["--min-gap", "2"], "largest gap of a structure is 1"),
        (GAME, ["--min-gap", "wide"], "must be a number"),
        (EDGES, ["--paths", "s", "u"], "no node 'u'"),
        (EDGES, ["--paths", "t", "s"], "no path leads"),
    ],
)
def test_bad_input(run, text, flags, message):
    status, error = run(text, *flags)
    assert status == 2
    assert message in error
