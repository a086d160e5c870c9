"""Each fast path of the set and tree searches, against a second opinion."""

import itertools
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy.sparse import csr_array

import dims
from benchmarks import agreement, baselines, instances
from dims.search import levels, sets, table_sets
from tests import literal

ROOT = Path(__file__).parents[3]
TRAPS = sorted((ROOT / "tests/cases").glob("trap_*.csv"))


@pytest.mark.parametrize("seed", range(44))
def test_every_mode_agrees_with_the_baselines(seed):
    assert agreement.differences(*agreement.structured_class(seed)) == []


@pytest.mark.parametrize("path", TRAPS, ids=lambda path: path.stem)
@pytest.mark.parametrize("gap", [1, 2])
def test_traps_with_every_rule_forced_on(path, gap):
    assert agreement.differences(dims.read(path).codes.astype(np.int64), gap) == []


@pytest.mark.parametrize("mode", agreement.MODES)
@pytest.mark.parametrize("name", ["natarajan", "graph_dimension", "multiclass_littlestone"])
def test_every_mode_on_labels_without_order(mode, name):
    for seed in range(6):
        matrix = instances.noise(24, 3, 2 + seed, seed)
        with agreement.thresholds(agreement.MODES[mode]):
            result = getattr(dims, name)(csr_array(matrix) if "sparse" in mode else matrix)
        assert result.value == getattr(literal, name)(matrix)
        assert len(result.witness.rows) == 2**result.value


def test_orbits_are_used_on_a_long_symmetric_search(monkeypatch):
    branches = []
    extend = table_sets._Orbits._extend
    monkeypatch.setattr(
        table_sets._Orbits, "_extend", lambda *given: branches.append(1) or extend(*given)
    )
    assert dims.vc(instances.squares(223)).value == 6  # McDonald, Sahay and Wyman's table
    assert branches


@pytest.mark.parametrize("seed", range(30))
def test_witnesses_do_not_depend_on_threads(seed):
    matrix, gap = agreement.structured_class(seed)
    for calculator in (dims.fat, dims.sfat):
        alone = calculator(matrix, gap, workers=1).witness.to_json()
        with agreement.thresholds({**agreement.PAUSES, "LONG_SECONDS": 1e9}):
            assert calculator(matrix, gap, workers=4).witness.to_json() == alone


def test_more_candidates_than_the_clique_rule_takes():
    rows = sets.MAX_CLASH_CANDIDATES + 200
    thresholds = np.tri(rows, rows, dtype=np.uint8)
    cube = np.zeros((rows, 3), np.uint8)
    cube[:8] = list(itertools.product((0, 1), repeat=3))
    assert dims.vc(thresholds).value == 1
    result = dims.vc(np.c_[thresholds, cube])
    assert len(result.witness.rows) == 2**result.value == 8


def test_more_cells_than_are_sorted_together():
    cube = np.array(list(itertools.product((0, 1), repeat=12)))
    noise = instances.coins(len(cube), 2, 0.5, 0)
    assert dims.vc(np.c_[noise, cube]).witness.points == tuple(range(2, 14))
    assert dims.vc(np.c_[noise, cube, noise[::-1]][np.r_[1:4096, 1:2]]).value == 11


@pytest.mark.parametrize("seed", range(8))
def test_a_table_past_the_limit_gives_a_right_value_or_bounds(seed):
    matrix = instances.noise(70, 3, 30, seed)
    with agreement.thresholds({"MAX_TABLE_WORDS": 100, "FEW_LEVELS": 1, "LARGE_TABLE_WORDS": 0}):
        assert dims.fat(matrix, 12).value == baselines.fat(matrix, 12)
        assert dims.sfat(matrix, 12).value == baselines.sfat(matrix, 12)
        bounds = dims.natarajan(matrix)
    assert bounds.lower <= dims.natarajan(matrix).value <= bounds.upper
    assert bounds.stopped_by == "the size limit"


def test_levels_are_found_for_sets_wider_than_one_vector():
    rng = np.random.default_rng(0)
    cube = np.array(list(itertools.product((0, 1), repeat=9)))
    # The extra rows put the one level that works off balance, where coarse tables miss it.
    values = np.where(cube, rng.integers(60, 100, cube.shape), rng.integers(0, 41, cube.shape))
    matrix = np.vstack([values, rng.integers(61, 100, (300, 9))])
    result = dims.fat(matrix, 20)
    assert (result.value, set(result.witness.levels), len(result.witness.rows)) == (9, {50}, 512)
    assert dims.fat(matrix, 21).value == 8


@pytest.mark.parametrize("seed", range(8))
def test_a_partial_list_of_splits_gives_no_false_upper_bound(seed):
    matrix = instances.noise(128, 7, 1000, seed)
    few = {"MAX_SPLITS": 0, "LISTED_CELLS_PER_STEP": 1, "LARGE_TABLE_WORDS": 0}
    for calculator in (dims.fat, dims.sfat):
        with agreement.thresholds(few):
            bounds = calculator(matrix, 300)
        assert bounds.lower <= calculator(matrix, 300).value <= bounds.upper
        assert bounds.stopped_by == "the size limit"


def test_overlapping_runs_stay_within_their_memory(monkeypatch):
    # The same half of the rows is on both sides of a run at every point, so in every cell.
    matrix = np.arange(4000)[:, None] + np.arange(9)
    statuses, advance = set(), levels.advance

    def watched(nodes, state, *rest):
        statuses.add(status := advance(nodes, state, *rest))
        assert nodes["free"][: state["level"].item() + 1].max() <= state["end"].item()
        return status

    monkeypatch.setattr(levels, "advance", watched)
    monkeypatch.setattr(levels.LevelSearch, "spare_words", 0)
    with agreement.thresholds({"FIRST_RUNS": 2}):
        result = dims.pseudo_dimension(matrix)
    assert sets.CROWDED in statuses
    assert len(result.witness.rows) == 2**result.value == 2


def test_portable_kernels_work_when_compiled_and_when_loaded_from_the_cache(tmp_path):
    program = (
        "import dims, dims.compiling; from benchmarks.instances import boxes;"
        "m = boxes(2000, 18, 2, 0);"
        "print([dims.vc(m).value, dims.littlestone(m).value, dims.compiling.seconds_spent])"
    )
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path), "NUMBA_CPU_NAME": "generic"}

    def run():
        output = subprocess.check_output([sys.executable, "-c", program], env=environment, cwd=ROOT)
        return json.loads(output)

    first, second = run(), run()
    next(tmp_path.rglob("tables.pack_rows*.nbi")).write_bytes(b"")
    after_damage = run()
    matrix = instances.boxes(2000, 18, 2, 0)
    assert (
        first[:2]
        == second[:2]
        == after_damage[:2]
        == [baselines.fat(matrix), baselines.sfat(matrix)]
    )
    assert first[2] > second[2] == 0
