import json
import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import learners
from proofs_checks.cli import main
from proofs_checks.report import findings, reproduce
from proofs_checks.report.building import ENTRIES


def shrunk(shards):
    """The same experiment, with shorter games and fewer of them."""
    for shard in shards:
        if max(shard.get("side", 0), shard.get("planted", 0) + 3) > 8 or shard.get("n", 0) > 64:
            continue
        if shard.get("T", 0) >= 64:
            shard = shard | {"T": shard["T"] // 8, "runs": min(shard["runs"], 100)}
        yield shard


@pytest.mark.parametrize("key", ENTRIES)
def test_entry_writes_its_data_figure_and_verdicts(key, tmp_path, monkeypatch):
    shards = list(shrunk(ENTRIES[key](quick=True).shards()))
    monkeypatch.setattr(ENTRIES[key], "shards", lambda self: shards)
    report = reproduce(tmp_path, quick=True, only=key, workers=1)
    assert not report.failed, report.sections[key].findings
    assert len(pd.read_csv(tmp_path / "data" / f"{key}.csv")) == len(shards)
    assert (tmp_path / "figures" / f"{key}.pdf").read_bytes().startswith(b"%PDF")
    page = report.page.read_text(encoding="utf-8")
    assert re.findall(r'src="(.{19})', page) == ["data:image/svg+xml;"]
    assert "&lt;sup" not in page
    assert all(f">{finding.verdict}</span>" in page for finding in report.sections[key].findings)


class FollowTheLoser(learners.Hedge):
    def update(self, move):
        self.totals -= self.experts.totals(move)


def test_a_broken_learner_gets_a_failing_verdict(tmp_path, monkeypatch, capsys):
    report = reproduce(tmp_path, quick=True, only="experts", replaced={"Hedge": FollowTheLoser})
    verdicts = [finding.verdict for finding in report.sections["experts"].findings]
    assert verdicts == [findings.FAILED, findings.WITHIN, findings.WITHIN]
    assert report.page.read_text(encoding="utf-8").count("badge failed") == 3
    monkeypatch.setattr(learners, "SOA", FollowTheLoser)
    assert main(["reproduce", "--quick", "--only", "mistakes", "--out", str(tmp_path)]) == 1
    assert "failed" in capsys.readouterr().out


def test_a_stopped_run_resumes_to_the_same_report(tmp_path, monkeypatch, capsys):
    entry, measure, measured = ENTRIES["mistakes"], ENTRIES["mistakes"].measure, []

    def interrupted_once(self, shard):
        measured.append(shard["family"])
        if len(measured) == 4:
            raise KeyboardInterrupt
        return measure(self, shard)

    with ThreadPoolExecutor(2) as executor:
        whole = reproduce(tmp_path / "a", quick=True, only="mistakes", executor=executor)
    monkeypatch.setattr(entry, "measure", interrupted_once)
    command = f"reproduce --quick --only mistakes --workers 1 --json --out {tmp_path / 'b'}".split()
    assert main([*command, "--time-limit", "0"]) == 3
    assert main(command) == 130
    assert not (tmp_path / "b" / "report.html").exists()
    reproduce(tmp_path / "b", quick=True, only="theorem-2-1")  # leaves the other's progress alone
    capsys.readouterr()
    assert main(command) == 0
    assert json.loads(capsys.readouterr().out)["counts"] == {findings.EXACT: 3}
    assert len(measured) == len(entry(quick=True).shards()) + 1
    assert (tmp_path / "b" / "report.html").read_bytes() == whole.page.read_bytes()
    assert not list((tmp_path / "b").glob("*.json"))
    assert main([*command, "--only", "nothing"]) == 2


def points(means, **columns):
    fixed = {"standard_error": 0.1, "runs": 50, "trivial_bound": 100, "bound_on_every_run": False}
    return pd.DataFrame({"mean": means, **fixed, **columns})


@pytest.mark.parametrize(
    ("bounds", "verdict"),
    [
        ([9, 9], findings.WITHIN),
        ([9, 100], findings.WITHIN),
        ([100, 500], findings.VACUOUS),
        ([9, 5.1], findings.UNDECIDED),
        ([np.nan, np.nan], findings.UNDECIDED),
        ([100, 4], findings.FAILED),
    ],
)
def test_verdicts_on_bounds(bounds, verdict):
    assert findings.below_bound(points([5, 5], bound=bounds), "").verdict == verdict


def test_other_verdicts_can_fail():
    one_bad_run = points([5], bound=9, bound_on_every_run=True, largest=10)
    assert findings.below_bound(one_bad_run, "").verdict == findings.FAILED
    assert findings.above_bound(points([5], forced=6), "").verdict == findings.FAILED
    assert findings.agrees(points([5], expected=6), "").verdict == findings.FAILED
    assert findings.exactly([True, False], "").verdict == findings.FAILED
    assert findings.exactly([], "").verdict == findings.UNDECIDED


ROUNDS = 2.0 ** np.arange(8, 13)


@pytest.mark.parametrize(
    ("means", "error", "lower", "verdict"),
    [
        (3 * ROUNDS**0.5, 0.01, ROUNDS**0.5, findings.ILLUSTRATED),
        (ROUNDS**0.3, 0.01, None, findings.ILLUSTRATED),
        (ROUNDS**0.3, 0.01, ROUNDS**0.5, findings.NOT_SEEN),
        (ROUNDS**0.52, 0.01, None, findings.NOT_SEEN),
        (ROUNDS**0.6 * [1, 2, 1, 2, 1], 0.01, None, findings.NOT_SEEN),  # a bad fit is no excuse
        (ROUNDS**0.7, 0.5, None, findings.UNDECIDED),
        (ROUNDS - 256, 0.01, None, findings.UNDECIDED),
    ],
)
def test_a_growth_rate_gets_no_slack(means, error, lower, verdict):
    data = points(means, T=ROUNDS, standard_error=error * means)
    found = findings.growth(data, "T", "", upper=ROUNDS**0.5, lower=lower, rival=1)
    assert found.verdict == verdict


def test_a_growth_rate_gets_the_logarithms_of_its_theorem():
    rate = np.sqrt(ROUNDS * np.log(ROUNDS))
    found = findings.growth(points(rate, T=ROUNDS), "T", "", upper=7 * rate, lower=rate, rival=1)
    assert found.verdict == findings.ILLUSTRATED


def test_the_interval_of_an_exponent_has_its_stated_coverage():
    samples = np.random.default_rng(0).normal(1, 0.2, (400, 12, 5)) * ROUNDS**0.5
    fits = [
        findings.exponent(
            points(s.mean(0), T=ROUNDS, runs=12, standard_error=s.std(0, ddof=1) / 12**0.5), "T"
        )
        for s in samples
    ]
    assert 0.91 < np.mean([low <= 0.5 <= high for _, low, high in fits]) < 0.98


@pytest.mark.parametrize(
    ("key", "name", "verdict"),
    [
        ("experts", "FTPL", findings.FAILED),
        ("experts", "RandomizedWeightedMajority", findings.FAILED),
        ("theorem-2-1", "FollowTheLeader", findings.FAILED),
        ("theorem-2-5", "GeneralizedFTPL", findings.FAILED),
        ("gaussian-ftpl-real", "GaussianFTPL", findings.NOT_SEEN),
    ],
)
def test_a_learner_that_ignores_the_data_does_not_pass(key, name, verdict):
    blind = type("Blind", (getattr(learners, name),), {"update": lambda self, move: None})
    entry = ENTRIES[key](quick=True, replaced={name: blind})
    shards = [s for s in entry.shards() if s.get("learner", name) == name and s["T"] <= 1024]
    data = pd.DataFrame([s | entry.measure(s) for s in shards if s.get("d", 0) < 4])
    assert entry.findings(data)[0].verdict == verdict


def test_the_page_states_the_set_up_and_the_command(tmp_path):
    page = reproduce(tmp_path, quick=True, only="theorem-2-1").page.read_text(encoding="utf-8")
    assert "<li>costs = adversarial; T = 64, 128, 256, 512, 1024; runs = 2</li>" in page
    assert "--quick --seed 0 --only theorem-2-1</code>" in page
