"""The loop, the adversaries, users' own players, and the command."""

import json
import time

import numpy as np
import pandas as pd
import pytest

import dims
import learners as L
from dims import families
from learners.cli import ADVERSARIES, LEARNERS
from learners.verdicts import compare, estimate
from proofs_checks.cli import main

LINE = families.thresholds(7)
NUDGE = dims.Game([[0, 0, 0], [0.001, 0, 1], [0.002, 1, 1]], "xyz", ["nudge", "left", "right"])


def test_transcript_agrees_with_a_recount():
    game = L.play(L.PoissonFTPL(L.Thresholds(7), 0.5), L.IID(noise=0.3), 40, runs=3, seed=5)
    for _, run in game.to_frame().groupby("run"):
        losses = (run.prediction - run.y).abs().cumsum().to_numpy()
        best = np.abs(LINE.floats()[:, run.x] - run.y.to_numpy()).cumsum(axis=1).min(axis=0)
        assert run.regret.tolist() == (losses - best).tolist()
        assert run.mistakes.tolist() == losses.tolist()
    other = L.play(L.PoissonFTPL(L.Thresholds(7), 0.5), L.IID(noise=0.3), 40, runs=3, seed=6)
    assert (game.x != other.x).any()
    assert (game.x[0] != game.x[1]).any()


def test_verdicts():
    assert estimate(np.array([1.0, 2, 3])) == pytest.approx((2, -0.484, 4.484), abs=1e-3)
    verdicts = [compare(1, 2, bound, 10) for bound in (0.5, 1.5, 2, 10, None)]
    assert verdicts == ["violated", "undecided", "within", "vacuous", "no bound"]


def test_a_bound_is_shown_only_where_its_assumption_holds():
    def bound(adversary):
        return L.play(L.Relaxation(L.Thresholds(16), 0.25), adversary, 5).bound

    assert None not in (bound(L.IID()), bound(L.Blocks(0.25)), bound(L.IID([1 / 8, 0] * 8)))
    assert {bound(L.Blocks(0.125)), bound(L.BestResponse()), bound(L.IID(np.eye(16)[0]))} == {None}


def test_threshold_adversary_forces_half_on_big_integers():
    line = L.Thresholds(2**100 - 1)
    for learner in (L.FollowTheLeader(line), L.PoissonFTPL(line, 1, rate=3)):
        game = L.play(learner, L.ThresholdAdversary(), 100, runs=8)
        assert not game.best.any()
        assert game.regret.mean() == pytest.approx(50, abs=6)
    with pytest.raises(dims.InputError, match=r"2\^101"):
        L.play(learner, L.ThresholdAdversary(), 101)


@pytest.mark.parametrize(
    ("H", "adversary", "forced"),
    [
        (families.cube(3), L.RepeatedTree(), 3 * 1.5 / 2),
        (LINE, L.RepeatedTree(dims.littlestone(LINE)), 3 * 1.5 / 2),
        (families.constants(1, 3), L.RepeatedTree(alpha="1/3"), 2 * 1.875 / 2 / 3),
        (L.Thresholds(14), L.Blocks(1 / 7), 3 * 1.5 / 2),
        (L.Thresholds(5), L.Blocks(0.3, [0.1, 0.2, 0.3, 0, 0.4]), 2 * 1.875 / 2),
    ],
)
def test_repeated_trees_force_regret(H, adversary, forced):
    game = L.play(L.FollowTheLeader(H), adversary, 12, runs=3000)
    assert adversary.forced_regret == pytest.approx(forced)
    assert game.mean_regret(0.999).high >= forced


def test_blocks_and_best_response_are_smooth():
    for adversary in (L.Blocks(0.3), L.BestResponse(0.3)):  # 0.3 of 7 points is not a whole number
        game = L.play(L.FollowTheLeader(LINE), adversary, 1, runs=20_000)
        assert 1 / 7 + 0.02 < np.bincount(game.x[:, 0]).max() / 20_000 <= 1 / 7 / 0.3 + 0.01


@pytest.mark.filterwarnings("error")
def test_a_tiny_sigma_does_not_overflow():
    smooth, free = (
        L.play(L.HedgeOnCover(LINE, 1e-320), L.BestResponse(sigma), 5) for sigma in (1e-320, None)
    )
    assert smooth.regret == free.regret


def test_best_response_ignores_a_column_that_is_bad_for_every_row():
    game = dims.Game([[9, 0, 1], [9, 1, 0]])
    assert L.play(L.FollowTheLeader(game), L.BestResponse(), 10).regret == [5]


class Spike(L.SmoothAdversary):
    def distribution(self, t, rehearse):
        return [0.5, 0.5, 0, 0, 0, 0, 0]

    def label(self, x, rng):
        return x == 0


class LastLabel:
    y = 0

    def commit(self, rng):
        return lambda x: self.y

    def observe(self, x, y):
        self.y = y


class LastBest:
    best = 0

    def commit(self, rng):
        return self.best

    def observe(self, x, y):
        self.best = y.argmin()


def test_users_own_players():
    assert L.play(L.SOA(LINE), Spike(0.25), 9).x.max() == 1
    moves = L.FixedSequence(x=[0, 0, 0], y=[[1, 0], [1, 1], [0, 1]])
    assert L.play(L.Plain(LINE, LastLabel), moves, 3, runs=2).mistakes.tolist() == [2, 1]
    costs = L.FixedSequence(y=[[1, 0], [1, 0], [0, 1]])
    assert L.play(L.Plain(L.Experts(2), LastBest), costs, 3).losses.tolist() == [[1, 0, 1]]


def test_generalized_ftpl_takes_any_answer_and_by_default_avoids_a_small_gap():
    answers = [
        None,
        ["left", "right"],
        dims.structure.best_regret(NUDGE),
        dims.structure.separates(NUDGE, ["left", "right"]),
    ]
    for answer in answers:
        assert L.GeneralizedFTPL(NUDGE, answer).columns.tolist() == [1, 2]
    assert L.GeneralizedFTPL(NUDGE, dims.structure.exists(NUDGE, 1)).columns.tolist() == [0]


def test_names_and_fractions_may_be_text():
    moves = L.FixedSequence(y=["right", "nudge"])
    assert L.play(L.Hedge(NUDGE), moves, 2).x.tolist() == [[2, 0]]
    assert L.GaussianFTPL(LINE, "1/8").sigma == 0.125
    assert L.couple([1, 0], [0.5, 0.5], "1/2", 2, np.random.default_rng(0)).x == 0


class Contrary(L.Adversary):
    def move(self, t, rng, rehearse):
        return 0, 1 - rehearse()(0)


@pytest.mark.parametrize("make", [L.Hedge, L.FTPL, L.HallucinatedFTPL, L.GeneralizedFTPL])
def test_an_adversary_never_sees_the_draw(make):
    game = L.play(make([[0], [1]]), Contrary(), 30, runs=100)
    assert game.mistakes.mean() < 20  # 15 against fair coins, and 30 if it saw the draw


def test_a_mistake_bound_covers_labels_within_rho():
    learner = L.FatSOA(families.constants(1, 3), "1/3", rho=0.1)
    assert L.play(learner, L.FixedSequence(x=[0] * 9, y=[0.3] * 9), 9).verdict() == "within"


def test_a_vector_outside_the_class_is_not_scored():
    from ortools.sat.python.cp_model import CpModel

    model = CpModel()
    model.add_exactly_one(choices := [model.new_bool_var("") for _ in range(4)])
    paths, one_of_four = L.ShortestPaths.grid(2), L.CpSatOracle(model, choices, costs=True)
    for oracle, member in ((paths, [1, 0, 1, 0]), (one_of_four, [0, 0, 1, 0])):
        assert oracle.checked_hypotheses([member]).tolist() == [member]
        for vector in ([0, 0, 0, 0], [1, 1, 1, 1]):
            cheat = type("Cheat", (LastBest,), {"best": vector})
            with pytest.raises(dims.InputError, match="belongs to the class"):
                L.play(L.Plain(oracle, cheat), L.IID(), 1)

    class Idle(L.LinearFTPL):
        def commit(self, rng):
            return L.Choice(self.oracle, 0 * super().commit(rng).hypothesis)

    assert "properness" in L.conformance.violations(lambda: Idle(paths), L.IID(), 3)


def test_an_interrupt_keeps_the_rounds_played():
    def interrupt(played):
        if played == 5:
            raise KeyboardInterrupt

    with pytest.raises(dims.Interrupted) as stop:
        L.play(L.Hedge(LINE), L.IID(), 50, runs=3, on_round=interrupt)
    whole, part = L.play(L.Hedge(LINE), L.IID(), 50, runs=3).to_frame(), stop.value.result
    assert part.to_frame().equals(whole[whole["round"] <= 5].reset_index(drop=True))
    assert (part.rounds, part.verdict()) == (5, "no bound")


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda: L.play(L.Hedge(LINE), Spike(0.5), 1), "not 0.5-smooth: point 0"),
        (lambda: L.play(L.FTPL(LINE, redraw=False), L.BestResponse(), 1), "drawn only once"),
        (lambda: L.play(L.Halving(LINE), L.IID(noise=0.5), 99), "realisable"),
        (lambda: L.play(L.Hedge(LINE), L.FixedSequence(x=[-1], y=[0]), 1), "from 0 to 6"),
        (lambda: L.play(L.Hedge(LINE), L.FixedSequence(x=[1], y=[-1]), 1), "between 0 and 1"),
        (lambda: L.play(L.Hedge(LINE), L.FixedSequence(x=[1], y=[1]), 2), "has 1 moves"),
        (lambda: L.play(L.Hedge(LINE), L.IID(), 10**12), "limit"),
        (lambda: L.play(L.Hedge(LINE), L.IID(), 0), "rounds"),
        (lambda: L.play(L.Hedge(L.Thresholds(7)), L.IID(), 1), "listed"),
        (lambda: L.play(L.SOA(LINE), L.TreeAdversary(dims.littlestone(np.eye(7))), 1), "tree of"),
        (lambda: L.Hedge(L.Experts(2)).start(1).observe(None, [0, np.nan]), "between 0 and 1"),
        (lambda: L.Hedge(L.Experts(2)).start(1).observe(None, [0, 0, 0]), "shape"),
        (lambda: L.play(LastLabel(), L.IID(), 1), "Plain"),
        (lambda: L.play(L.Hedge(LINE), L.IID, 1), "instance"),
        (lambda: L.Plain(LINE, LastLabel()), "its class"),
        (lambda: L.Table(LINE, lambda p, y: 1 if p != y else 0), "work on arrays"),
        (lambda: L.GeneralizedFTPL(LINE, dims.structure.exists(LINE, 1)), "no d-structure"),
        (lambda: L.Hedge(NUDGE).start(1).observe(None, "up"), "no point is named"),
        (lambda: L.Table([[0, 1, 2]]), "rescale"),
        (lambda: L.Table(np.zeros((0, 3))), "at least one"),
        (lambda: L.Table(LINE, lambda p, y: p - y), "between 0 and 1"),
        (lambda: L.GaussianFTPL(LINE, 0), "sigma"),
        (lambda: L.GaussianFTPL(LINE, 10**400), "sigma"),
        (lambda: L.Thresholds(2**20_000), "limit"),
    ],
)
def test_bad_input(action, message):
    with pytest.raises(dims.InputError, match=message):
        action()


def run(capsys, line):
    code = main(["play", *line.split()])
    return code, *capsys.readouterr()


@pytest.mark.parametrize(
    "problem",
    ["thresholds:n=4", "constants:n=1,m=3", "cube:n=2 --entries payoffs", "grid:n=2 --oracle"],
)
def test_every_pairing_plays_or_is_refused(capsys, problem):
    extra = {"fat-soa": "--alpha 1/3", "blocks": "--sigma 1/2"}
    extra |= dict.fromkeys(list(LEARNERS)[11:16], "--sigma 1/2")
    pairs = [(learner, "best-response") for learner in LEARNERS]
    pairs += [("ftl", adversary) for adversary in ADVERSARIES]
    codes = set()
    for learner, adversary in pairs:
        options = f"--rounds 6 --runs 3 {extra.get(learner, '')} {extra.get(adversary, '')}"
        code, out, err = run(
            capsys, f"{problem} --learner {learner} --adversary {adversary} {options}"
        )
        assert ("mean regret" in out and code == 0) or (err.startswith("error:") and code == 2), err
        codes.add(code)
    assert codes == {0, 2}


def test_command_takes_a_structure(capsys):
    line = "reserve_auctions:n=1,m=2 --learner generalized-ftpl --adversary iid --rounds 5"
    assert "d = 2" in run(capsys, f"{line} --columns v1,v2")[1]
    assert "not a d-structure" in run(capsys, f"{line} --columns v0")[2]


def test_command_stops_at_its_time_limit(capsys, monkeypatch):
    line = "thresholds:n=7 --learner hedge --adversary iid --rounds 1000000 --runs 2 --json"
    code, out, _ = run(capsys, f"{line} --time-limit 0.5")
    answer = json.loads(out)
    assert (code, answer["stopped_by"], answer.get("bound")) == (3, "the time limit", None)

    def endless_search(self):
        while True:
            time.sleep(0.01)

    monkeypatch.setattr(L.Hedge, "reset", endless_search)
    code, out, _ = run(capsys, f"{line} --time-limit 0.05")
    assert (code, json.loads(out)["rounds"]) == (3, 0)


def test_command_writes_a_game_that_it_can_replay(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    common = "thresholds:n=7 --learner soa --rounds 9 --runs 1 --json"
    code, out, _ = run(capsys, f"{common} --adversary tree --csv game.csv --draw game.svg")
    answer = json.loads(out)
    assert (code, answer["mistakes"], answer["bound"], answer["verdict"]) == (0, [3], 3, "within")
    assert "SOA against TreeAdversary" in (tmp_path / "game.svg").read_text()
    pd.read_csv("game.csv")[["point", "y"]].to_csv("named.csv", index=False)
    for name in ("game.csv", "named.csv"):
        _, out, _ = run(capsys, f"{common} --adversary sequence --sequence {name}")
        assert json.loads(out) == answer | {"adversary": "FixedSequence"}
    assert (
        "is an input"
        in run(capsys, f"{common} --adversary sequence --sequence game.csv --csv game.csv")[2]
    )
    assert "takes --sigma" in run(capsys, f"{common} --adversary tree --sigma 1")[2]
    assert "needs --sigma" in run(capsys, f"{common} --adversary blocks")[2]


@pytest.mark.parametrize(
    ("problem", "moves", "expected"),
    [
        ("words.csv", "\ufeffpoint, label\r\na, yes\r\nb, no\r\n", "mean regret: 1.00"),
        ("signs.csv", "x,label\n0,+1\n1,-1.0\n", "mean regret: 1.00"),
        ("signs.csv --entries losses", "point\na\na\n", "mean regret: 0.00"),
        ("experts:n=2 --oracle", "p,q\n1,0\n1,0\n", "mean regret: 1.00"),
        ("experts:n=2 --oracle", "1,0\n1,0\n1,0\n", "a header of names"),
        ("words.csv", "x,label\n0,yes\n1,maybe\n", "'maybe' is not a label"),
        ("words.csv", "x,y\n0,1\n,1\n", "blank cell in row 2, column x"),
        ("words.csv", "a,b\n0,1\n0,1\n", "needs a header"),
        ("words.csv", "", "cannot read"),
    ],
)
def test_sequence_files(capsys, tmp_path, monkeypatch, problem, moves, expected):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "words.csv").write_text("a,b\nno,no\nyes,no\nyes,yes\n")
    (tmp_path / "signs.csv").write_text("a,b\n-1,-1\n1,-1\n1,1\n")
    (tmp_path / "moves.csv").write_bytes(moves.encode())
    options = "--learner ftl --adversary sequence --sequence moves.csv --rounds 2 --runs 1"
    _, out, err = run(capsys, f"{problem} {options}")
    assert expected in out + err


def test_a_learner_that_was_not_started_says_so():
    with pytest.raises(AttributeError, match="call start"):
        L.Hedge([[0, 1], [1, 0]]).observe(0, 1)
