import itertools
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest

import dims
from dims.measures import MEASURES, Symmetry
from proofs_checks import Expression, census
from proofs_checks.hunting.batches import Batch
from proofs_checks.hunting.grids import Grid
from proofs_checks.hunting.orbits import Band
from tests import literal

BOTH = Symmetry.POINTS | Symmetry.FLIPS


def images(rows, grid):
    orders = list(itertools.permutations(range(grid.points)))
    flips = list(itertools.product((False, True), repeat=grid.points))
    return {
        frozenset(
            tuple(grid.levels - 1 - row[x] if flip[x] else row[x] for x in order) for row in rows
        )
        for order in (orders if Symmetry.POINTS in grid.symmetries else orders[:1])
        for flip in (flips if Symmetry.FLIPS in grid.symmetries else flips[:1])
    }


def every_class(points, levels, most=None):
    functions = list(itertools.product(range(levels), repeat=points))
    sizes = range(1, (most or len(functions)) + 1)
    return [frozenset(rows) for k in sizes for rows in itertools.combinations(functions, k)]


@pytest.mark.parametrize("symmetries", [Symmetry.NONE, Symmetry.POINTS, Symmetry.FLIPS, BOTH])
@pytest.mark.parametrize(
    ("points", "levels", "fewest", "most"), [(3, 2, 1, 8), (2, 3, 3, 6), (1, 7, 1, 7), (3, 4, 2, 2)]
)
def test_shards_meet_each_orbit_once(points, levels, fewest, most, symmetries):
    grid = Grid(points, levels, symmetries)
    met = Counter()
    for shard in Band(grid, fewest, most).shards(7):
        for masks, sizes in shard.orbits(3):
            batch = Batch.of_masks(grid, masks)
            for index, size in enumerate(sizes):
                orbit = images(batch.rows(index).tolist(), grid)
                assert size == len(orbit)
                met.update(orbit)
    assert met == Counter(c for c in every_class(points, levels, most) if len(c) >= fewest)


def test_four_points():
    result = census(4)
    assert (result.classes, result.labelled) == (401, 65_535)
    assert {row[:2]: row[3] for row in result.rows} == {
        (0, 0): 16,
        (1, 1): 872,
        (1, 2): 1_056,
        (2, 2): 30_084,
        (2, 3): 17_512,
        (3, 3): 15_994,
        (4, 4): 1,
    }
    assert [census(n).classes for n in (1, 2, 3)] == [2, 5, 21]


def test_five_points():
    result = census(5, columns="N", workers=1)
    assert (result.classes, result.labelled) == (1_228_157, 2**32 - 1)


def test_a_real_valued_census_agrees_with_the_definitions():
    expected = Counter(
        (
            *(f(rows, alpha) for f in (literal.fat, literal.sfat) for alpha in (1, 2)),
            max(len(set(column)) for column in zip(*rows, strict=True)),
            Fraction(max(np.ptp(list(rows), axis=0)).item(), 2),
        )
        for rows in every_class(2, 3)
    )
    result = census(2, 3, "fat, sfat, K, span")
    assert result.columns[:4] == ("fat(0.5)", "fat(1)", "sfat(0.5)", "sfat(1)")
    assert {row[:-2]: row[-1] for row in result.rows} == expected


@pytest.mark.parametrize("name", [*MEASURES, "K", "span"])
def test_the_declared_symmetries_are_real(name):
    """A symmetry that a measure does not have would make a search skip classes."""
    random = np.random.default_rng(1)
    for text in (name, f"dual({name})"):
        column = Expression(text)
        levels = 2 if column.definitions[name].needs == "binary" else 4
        quantity = column.quantities[0].at(Fraction(2, 3))
        for _ in range(3):
            rows = random.integers(levels, size=(random.integers(2, 7), 3)).tolist()
            orbit = sorted(map(sorted, images(rows, Grid(3, levels, column.symmetries))))[::3]
            batch = Batch.of_classes([np.array(image) for image in orbit], levels)
            assert len(batch.combinations([quantity], column.definitions).values) == 1


def test_threshold_and_dual_measures_lose_the_flips_and_a_users_measure_everything():
    assert census(3, columns="vc, threshold").grid.symmetries == Symmetry.POINTS
    assert census(3, columns="dual(vc)").classes == 79
    first = census(2, columns="first", measures={"first": lambda H: H.bits()[:, 0].sum()})
    assert first.classes == 15
    assert {row[0]: row[-1] for row in first.rows} == {0: 3, 1: 8, 2: 4}


def test_tables(tmp_path):
    result = census(2, each_orbit=True)
    frame = result.to_frame()
    assert frame["class"].tolist()[:3] == ["{00}", "{00 01}", "{00 11}"]
    assert frame["labelled"].tolist() == [4, 4, 2, 4, 1]
    result.write(tmp_path / "table.csv")
    assert (tmp_path / "table.csv").read_text().splitlines()[1] == "{00},0,0,1,4"
    assert r"recursive\_teaching" in census(1, columns="rtd").to_latex()


def test_a_stopped_census_is_not_exported():
    result = census(3, time_limit=0)
    assert "lower bound" in result.lines()[1]
    with pytest.raises(dims.InputError, match="partial"):
        result.to_frame()


def test_refusals():
    for points, levels in ((6, 2), (32, 256)):
        with pytest.raises(dims.TooLargeError):
            census(points, levels)
    for arguments in ((0,), (2.5,), (2, 1), (2, 3, "vc"), (2, 2, "vc + 1"), (2, 2, [])):
        with pytest.raises(dims.InputError):
            census(*arguments)
