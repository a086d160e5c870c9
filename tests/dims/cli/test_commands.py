import io
import json
import sys
from pathlib import Path

import pytest

import dims
from dims.cli.measures import command_name
from dims.families.specs import FAMILIES
from dims.measures import MEASURES
from dims.run import Run
from proofs_checks.cli import main

CASES = Path(__file__).parents[2] / "cases"


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(command, expect=0):
        code = main(command.split())
        out, err = capsys.readouterr()
        assert code == expect, err
        if expect == 2:
            assert not out
            return err
        return json.loads(out) if "--json" in command else out

    return run


@pytest.mark.parametrize("measure", MEASURES.values(), ids=list(MEASURES))
def test_each_measure_has_a_command_that_agrees_with_the_library(run, measure):
    answer = run(f"{command_name(measure)} warmuth --json" + " --alpha 1/2" * measure.scaled)
    value = measure.calculator(dims.families.warmuth(), *["1/2"] * measure.scaled).value
    assert (answer["lower"], answer["upper"], answer["exact"]) == (value, value, True)
    assert answer["witness"]
    assert answer["class"]["hypotheses"] == 10


def test_text_starts_with_what_was_read(run):
    Path("c.csv").write_text("name,a,b\nf,-1,-1\ng,1,-1\nh,1,-1\n")
    assert run("vc c.csv").splitlines() == [
        "2 hypotheses x 2 points, names in the first row and column, labels -1/+1, "
        "1 duplicate row merged",
        "vc = 1",
        "  shattered set: a",
        "  0: hypothesis f",
        "  1: hypothesis g",
    ]


def test_standard_input_graphs_and_the_dual(run, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"1 2\n2 3\n3 4\n")))
    assert run("littlestone - --graph closed --json")["upper"] == 2
    assert run("vc cube:n=4 --dual --json")["upper"] == 2


def test_without_alpha_fat_gives_the_profile(run):
    assert "sfat = 3 for 0 < alpha <= 1/7" in run("sfat constants:n=1,m=7")
    assert run("fat constants:n=1,m=7 --json")["exact"]


def test_the_overview(run):
    answers = run(f"dims {CASES}/float_tie.csv --alpha 0.2 --json")["measures"]
    assert (answers["fat"]["lower"], answers["sfat"]["upper"]) == (3, 3)
    assert run("dims thresholds:n=7 --only littlestone").endswith("Littlestone dimension  3\n")
    assert "1 up to alpha = 1, then 0" in run("dims constants:n=1,m=3 --only fat")


def test_the_overview_always_answers(run):
    answers = run("dims random:rows=600,n=60 --time-limit 0 --json", expect=3)["measures"]
    assert answers["vc"]["lower"] < answers["vc"]["upper"]
    assert {"littlestone", "structure", "star"} <= set(answers)


def test_a_limit_gives_bounds_and_exit_code_3(run):
    assert "stopped by the time limit" in run("vc random:rows=600,n=60 --time-limit 0", expect=3)


@pytest.mark.parametrize("command", ["vc", "dims"])
def test_an_interrupt_prints_the_bounds(run, monkeypatch, command):
    def interrupt(self):
        raise KeyboardInterrupt

    monkeypatch.setattr(Run, "check", interrupt)
    assert "stopped by an interrupt" in run(f"{command} random:rows=600,n=60", expect=130)


def test_certificate_drawing_explanation_and_cross_check(run):
    out = run("vc warmuth --certificate c.json --draw d.tex --explain --cross-check")
    assert "Why no more than 2" in out
    assert "the search and the ILP agree" in out
    run("verify c.json warmuth")
    run("vc warmuth --draw blank.tex --blank")
    assert Path("d.tex").read_text() != Path("blank.tex").read_text()


def test_growth(run):
    assert "16" in run("growth intervals:n=6 --up-to 5").splitlines()[-1]


def test_families_are_listed(run):
    assert [family["name"] for family in run("families --json")["families"]] == list(FAMILIES)
    assert "thresholds:n=N\n" in run("families")


@pytest.mark.parametrize("spec", ["intervals:n=3", "monotone:n=3,m=3", "squares:p=5"])
def test_what_is_shown_reads_back(run, spec):
    shown = run(f"show {spec} --json")
    run(f"show {spec} --out c.csv")
    Path("c.json").write_text(json.dumps(shown))
    for name in ("c.csv", "c.json"):
        assert run(f"show {name} --json") | {"class": None} == shown | {"class": None}


def test_names_stay_text(run):
    Path("c.csv").write_text('name,"\x1b[2Ja\nb"\n=1+1,0\n[red]g,1\n')
    out = run("vc c.csv")
    assert r"shattered set: \x1b[2Ja\nb" in out
    assert "[red]g" in out
    assert "\n'=1+1,0\n" in run("show c.csv")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("vc absent.csv", "absent.csv: No such file"),
        ("vc treshold:n=3", "did you mean thresholds"),
        ("vc cube:n=99", "too many to list"),
        ("vc cube:n=2 --graph open", "is a family"),
        ("vc monotone:n=2,m=2", "shatterkit fat"),
        ("fat c.csv --alpha 0", "must be positive"),
        ("fat c.csv --certificate out.json", "--alpha"),
        ("packing c.csv", "--alpha"),
        ("vc c.csv --workers 0", "workers"),
        ("dims c.csv --time-limit nan", "time limit"),
        ("dims c.csv --only vcc", "not among"),
        ("star c.csv --certificate out.json", "no certificate"),
        ("vc c.csv --blank", "--draw"),
        ("vc c.csv --draw out.doc", "svg"),
        ("vc c.csv --certificate no/out.json", "no folder"),
        ("vc c.csv --certificate .", "is a folder"),
        ("vc c.csv --certificate out.svg --draw ./out.svg", "same file"),
        ("vc c.csv --certificate ./c.csv", "will not be overwritten"),
        ("vc link.csv --certificate c.csv", "will not be overwritten"),
        ("show c.csv --out link.csv", "will not be overwritten"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(run, command, message):
    Path("c.csv").write_text("a\n0\n1\n")
    Path("link.csv").symlink_to("c.csv")
    assert message in run(command, expect=2)
    assert sorted(map(str, Path().iterdir())) == ["c.csv", "link.csv"]
    assert Path("c.csv").read_text() == "a\n0\n1\n"


def test_a_bug_is_not_mistaken_for_a_verdict(run, monkeypatch):
    monkeypatch.setattr(dims.HypothesisClass, "describe", None)
    run("show warmuth", expect=70)


@pytest.mark.parametrize(("text", "vc"), [("a,b\n", -1), ("a,b\n0,1\n", 0), ("name\nh\n", 0)])
def test_degenerate_classes(run, text, vc):
    Path("c.csv").write_text(text)
    answers = run("dims c.csv --header --json")["measures"]
    assert answers["vc"]["upper"] == answers["littlestone"]["lower"] == vc


def test_show_draws_the_table(tmp_path):
    assert main(["show", "thresholds:n=2", "--draw", str(tmp_path / "class.tex")]) == 0
    assert "w=2" in (tmp_path / "class.tex").read_text()
