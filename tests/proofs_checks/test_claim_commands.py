import json

import pytest

from proofs_checks.claims import rounds
from proofs_checks.cli import main
from proofs_checks.hunting import hunt


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        status = main(list(arguments))
        printed = capsys.readouterr()
        return status, json.loads(printed.out) if "--json" in arguments else "".join(printed)

    return run


def interrupt(*_):
    raise KeyboardInterrupt


def test_check_shows_the_slogan_apart(run):
    status, text = run("check", "thresholds:n=3")
    theorems, slogan = text.split("Not a theorem")
    assert status == 0
    assert "violated" not in theorems
    assert "2 > ~1.5850 at a = 1" in slogan
    assert "natarajan-lemma" in run("check", "thresholds:n=3", "--all")[1]


@pytest.mark.parametrize(
    ("options", "status", "verdicts"),
    [
        (["--claim", "vc <= 1", "--claim", "theorem-a"], 0, ["holds", "holds"]),
        (["--claim", "slogan", "--claim", "1/0 <= 1"], 1, ["violated", "undecided"]),
        (["--claim", "1/fat(a) <= 1", "--alpha", "2"], 3, ["undecided"]),
        (["--lemma-2", "1,1/2,1"], 1, ["violated"]),
    ],
)
def test_check_exit_status(run, options, status, verdicts):
    found, answer = run("check", "thresholds:n=3", *options, "--json")
    assert (found, [claim["verdict"] for claim in answer["claims"]]) == (status, verdicts)


def test_check_draws_the_tightness(run, tmp_path):
    assert run("check", "staircase:n=2,m=3", "--draw", "plot.svg")[0] == 0
    assert (tmp_path / "plot.svg").read_text().count("stroke-dasharray") >= 3
    assert run("check", "cube:n=2", "--claim", "vc <= n", "--draw", "flat.svg")[0] == 2


def test_refute(run, tmp_path):
    status, answer = run("refute", "littlestone <= vc", "--points", "3", "--out", "found", "--json")
    assert (status, answer["verdict"], len(answer["counterexample"])) == (1, "refuted", 4)
    assert run("verify", "found/littlestone.json", "found/class.csv")[0] == 0
    assert run("refute", "vc <= 0", "--out", "found")[0] == 2
    status, answer = run("refute", "littlestone <= vc", "--points", "2", "--json")
    assert (status, answer["verdict"], answer["counterexample"]) == (0, "exhausted", None)
    assert (
        "none on up to 2 points with 2 levels, exhaustive" in run("refute", "vc<3", "--points=2")[1]
    )
    assert run("refute", "vc <= n", "--time-limit", "0")[0] == 3
    assert run("refute", "vc == 2", "--find", "--json")[1]["verdict"] == "found"
    assert run("refute", "N - vc", "--maximise", "--points", "3", "--json")[1]["maximum"] == 5


def test_census(run, tmp_path):
    status, answer = run("census", "--points", "3", "--out", "table.tex", "--json")
    assert (status, answer["classes"], answer["labelled"]) == (0, 21, 255)
    assert r"\begin{tabular}" in (tmp_path / "table.tex").read_text()
    assert run("census", "--points", "3", "--out", "late.csv", "--time-limit", "0")[0] == 3
    assert not (tmp_path / "late.csv").exists()


def test_an_interrupt_prints_what_is_known(run, monkeypatch):
    monkeypatch.setattr(hunt, "candidates", interrupt)
    status, answer = run("refute", "vc <= n", "--points", "7", "--max-classes", "9", "--json")
    assert (status, answer["verdict"], answer["stopped_by"]) == (130, "stopped", "an interrupt")
    assert answer["classes"] > 0
    monkeypatch.setattr(rounds, "judge", interrupt)
    status, answer = run("check", "cube:n=2", "--json")
    assert (status, answer["verdict"]) == (130, "undecided")


@pytest.mark.parametrize(
    "arguments",
    [
        ["check", "cube:n=2", "--claim", "vc <= log(N)"],
        ["check", "cube:n=2", "--alpha", "0"],
        ["check", "cube:n=2", "--lemma-2", "1/2"],
        ["check", "cube:n=2", "--lemma-2", "x,y,z"],
        ["refute", "vc <= 1", "--levels", "3"],
        ["refute", "vc <= 1", "--points", "0"],
        ["refute", "vc <= 1", "--points", "1000"],
        ["refute", "vc <= 1", "--find", "--maximise"],
        ["refute", "vc <= 1", "--maximise"],
        ["refute", "vc <= 1", "--checkpoint", "missing/saved.json"],
        ["refute", "vc <= 1", "--checkpoint", "/dev/full"],
        ["census", "--points", "6"],
        ["census", "--points", "2", "--out", "table.pdf"],
        ["census", "--points", "2", "--out", "same.csv", "--checkpoint", "same.csv"],
    ],
)
def test_bad_input(run, arguments):
    status, text = run(*arguments)
    assert status == 2
    assert text.startswith("error: ")
