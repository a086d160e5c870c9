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
    linear, noisy = (points(means, T=[1, 2, 4, 8]) for means in ([1, 2, 4, 8], [1, 9, 1, 9]))
    assert findings.growth(linear, "T", 1, "").verdict == findings.ILLUSTRATED
    assert findings.growth(linear, "T", 0.5, "", at_most=True).verdict == findings.UNDECIDED
    assert findings.growth(noisy, "T", 0.5, "").verdict == findings.UNDECIDED
