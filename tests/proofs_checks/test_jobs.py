import json
import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from dims.errors import InputError
from dims.run import Stopped
from proofs_checks import census, refute
from proofs_checks.jobs import Job, checkpoints, job, pause_point

SAMPLE = Path(__file__).parent / "samples" / "checkpoint_v1.json"

# A census of three shards that hangs in the last one, unless a file says otherwise.
SLOW_CENSUS = """
import os, sys, time
from proofs_checks import census
from proofs_checks.jobs import checkpoints
checkpoints.SECONDS_BETWEEN_SAVES = checkpoints.WORK_PER_SAVE = 0
calls = 0
def rows(H):
    global calls
    calls += 1
    while calls > 200 and not os.path.exists("go"):
        open("hanging", "w").close()
        time.sleep(0.01)
    return len(H)
result = census(3, 2, "rows", measures={"rows": rows}, checkpoint="saved.json", workers=1)
print(calls, result.to_csv())
"""


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_results_come_in_order_from_any_executor():
    def late_if_early(shard):
        time.sleep((9 - shard) / 500)
        return shard, shard * shard

    with ThreadPoolExecutor(4) as pool, Job({}, executor=pool, workers=4) as running:
        assert list(running.map("s", late_if_early, range(9))) == [[i, i * i] for i in range(9)]


def test_slow_shards_move_to_local_processes(monkeypatch):
    monkeypatch.setattr(job, "SECONDS_WORTH_A_POOL", 0)
    with Job({}, workers=2) as running:
        first, *rest = running.map("s", lambda _: os.getpid(), range(6))
    assert first == os.getpid()
    assert first not in rest


def test_a_local_pool_with_shards_waiting_stops_quietly(monkeypatch, caplog):
    monkeypatch.setattr(job, "SECONDS_WORTH_A_POOL", 0)
    monkeypatch.setattr(job, "SHARDS_QUEUED_PER_WORKER", 10)
    with pytest.raises(Stopped), Job({}, workers=2, time_limit=0.5) as running:
        list(running.map("s", time.sleep, [0.01] + [60] * 30))
    assert not caplog.records


def test_a_worker_that_dies_is_reported_and_the_finished_work_is_kept(monkeypatch, tmp_path):
    monkeypatch.setattr(job, "SECONDS_WORTH_A_POOL", 0)
    path = tmp_path / "saved.json"
    with pytest.raises(OSError, match="worker"), Job({}, workers=2, checkpoint=path) as running:
        list(running.map("s", lambda shard: shard and os._exit(1), range(4)))
    assert json.loads(path.read_text())["results"] == {"s / 4": {"0": 0}}


def test_a_stopped_job_keeps_its_work(tmp_path):
    path, calls = tmp_path / "saved.json", []

    def work(shard):
        calls.append(shard)
        while calls == [0, 1, 2]:
            pause_point()
        return -shard

    with pytest.raises(Stopped), Job({}, checkpoint=path, time_limit=0.5, workers=1) as running:
        list(running.map("s", work, range(4)))
    with Job({}, checkpoint=path, workers=1) as running:
        assert list(running.map("s", work, range(4))) == [0, -1, -2, -3]
    assert calls == [0, 1, 2, 2, 3]


def test_a_killed_run_resumes_to_the_same_result(tmp_path):
    (tmp_path / "run.py").write_text(SLOW_CENSUS)
    command = [sys.executable, "run.py"]
    with subprocess.Popen(command, cwd=tmp_path) as process:
        try:
            wait_until((tmp_path / "hanging").exists)
        finally:
            process.send_signal(signal.SIGKILL)
    (tmp_path / "go").touch()
    calls, table = subprocess.check_output(command, cwd=tmp_path, text=True).split(" ", 1)
    assert 0 < int(calls) < 255
    assert table.strip() == census(3, 2, "rows", measures={"rows": len}).to_csv().strip()


def test_a_search_resumes_from_every_moment(tmp_path):
    def run():
        found = refute("rtd <= vc", 5, max_classes=200, checkpoint=path, workers=1)
        return found.to_json()

    path = tmp_path / "saved.json"
    expected, content = run(), json.loads(path.read_text())
    for count in range(0, len(content["results"]), 2):
        results = dict(list(content["results"].items())[:count])
        digest = checkpoints._digest(content["parameters"], results)
        path.write_text(json.dumps(content | {"results": results, "sha256": digest}))
        assert run() == expected


def test_version_1_is_read_and_no_work_is_repeated(tmp_path):
    path = shutil.copy(SAMPLE, tmp_path)
    assert census(3, checkpoint=path, time_limit=0).rows == census(3).rows


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 2', "version 2"),
        ("[0, 0, 1, 8]", "[0, 0, 1, 9]", "damaged"),
        ("}}", "", "not a checkpoint"),
        ('"format"', '"other"', "not a checkpoint"),
    ],
)
def test_other_files_are_refused_and_left_alone(tmp_path, old, new, message):
    path, text = tmp_path / "saved.json", SAMPLE.read_text().replace(old, new)
    path.write_text(text)
    with pytest.raises(InputError, match=message):
        census(3, checkpoint=path)
    assert path.read_text() == text


def test_a_checkpoint_from_other_parameters_is_refused(tmp_path):
    with pytest.raises(InputError, match="points = 3, not 2"):
        census(2, checkpoint=shutil.copy(SAMPLE, tmp_path))
    path = tmp_path / "search.json"
    refute("f >= 0", 1, measures={"f": lambda H: 1}, checkpoint=path)
    with pytest.raises(InputError, match="measures"):
        refute("f >= 0", 1, measures={"f": lambda H: -1}, checkpoint=path)
    with pytest.raises(InputError, match="text"):
        refute("vc >= 0", 1, checkpoint=path)


def test_measures_that_differ_only_in_a_captured_value_do_not_share_a_checkpoint(tmp_path):
    def run(constant):
        measures = {"f": lambda H: constant}
        return refute("f >= 0", 1, measures=measures, checkpoint=tmp_path / "saved.json").verdict

    assert run(1) == run(1) == "exhausted"
    with pytest.raises(InputError, match="different run"):
        run(-1)


def test_a_dask_cluster_that_loses_a_worker(tmp_path):
    distributed = pytest.importorskip("distributed")

    def rows(H):
        """The first worker to get this far dies, in the middle of a shard."""
        if len(H) == 4 and os.getpid() != parent:
            try:
                (tmp_path / "lost").touch(exist_ok=False)
            except FileExistsError:
                pass
            else:
                os.kill(os.getpid(), signal.SIGKILL)
        return len(H)

    parent = os.getpid()
    settings = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": tmp_path}
    settings["scheduler_kwargs"] = {
        "dashboard_address": "127.0.0.1:0"
    }  # a free port for health checks
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **settings) as cluster:
        options = {"scheduler": cluster.scheduler_address, "checkpoint": tmp_path / "saved.json"}
        result = census(3, 2, "rows", measures={"rows": rows}, **options)
    assert (tmp_path / "lost").exists()
    assert result.rows == census(3, 2, "rows", measures={"rows": len}).rows


def test_a_shard_that_dask_gives_up_on_is_no_bug():
    distributed = pytest.importorskip("distributed")

    def lose(shard):
        raise distributed.KilledWorker("shard", None, 3)

    with ThreadPoolExecutor(1) as pool, Job({}, executor=pool) as running:
        shards = running.map("stage", lose, [0])
        with pytest.raises(OSError, match="the workers were lost"):
            next(shards)
