import itertools
from pathlib import Path

import pytest

import dims
from dims.families.games import item_pricing, level_auctions, reserve_auctions
from dims.families.path_games import grid_paths, paths

CASES = Path(__file__).parents[2] / "cases"


def entries(game):
    """(rule, values, revenue), with the first two read from the names."""
    for row, rule in zip(game.to_numpy().tolist(), game.hypotheses, strict=True):
        for revenue, values in zip(row, game.points, strict=True):
            yield *([int(x) for x in name[1:].split("_")] for name in (rule, values)), revenue


@pytest.mark.parametrize(
    ("name", "game"),
    [
        ("vcg_n2_m4", lambda: reserve_auctions(2, 4)),
        ("vcg_n3_m4", lambda: reserve_auctions(3, 4)),
        ("pricing_additive_k3_m3", lambda: item_pricing(3, 3)),
        ("level_n2_s2_m4_repeats", lambda: level_auctions(2, 2, 4)),
        ("grid4_paths_unit_costs", lambda: grid_paths(4)),
    ],
)
def test_the_stored_games(name, game):
    stored = dims.read(CASES / f"{name}.csv")
    assert sorted(game().to_numpy().tolist()) == sorted(stored.to_numpy().tolist())


def test_a_unit_demand_buyer_takes_the_best_surplus_and_then_the_dearest():
    for prices, values, revenue in entries(item_pricing(3, 3, "unit")):
        offers = [(value - price, price) for price, value in zip(prices, values, strict=True)]
        assert revenue == max([(0, 0), *offers])[1]


@pytest.mark.parametrize("repeats", [True, False])
def test_the_winner_of_a_level_auction_pays_the_least_winning_bid(repeats):
    def winner(thresholds, bids):
        levels = [
            sum(bid >= t for t in thresholds[2 * i : 2 * i + 2]) for i, bid in enumerate(bids)
        ]
        return levels.index(max(levels)) if max(levels) else None

    for thresholds, bids, revenue in entries(level_auctions(3, 2, 3, repeats)):
        won = winner(thresholds, bids)
        lower = ([bid if i == won else x for i, x in enumerate(bids)] for bid in itertools.count())
        assert revenue == next(bid for bid, b in enumerate(lower) if winner(thresholds, b) == won)


def test_d_depends_on_the_adversarys_actions():
    assert len(reserve_auctions(2, 3, [[3, 0]])) == 3  # the second reserve never shows
    assert dims.d_structure(grid_paths(3)).value == 3
    assert dims.d_structure(grid_paths(3, "binary")).value == 2


def test_games_say_what_their_entries_are():
    assert (item_pricing(2, 3).entries, item_pricing(2, 3).range) == ("payoffs", (0, 6))
    assert (grid_paths(2, "binary").entries, grid_paths(2, "binary").range) == ("losses", (0, 2))


@pytest.mark.parametrize(
    "game",
    [
        lambda: reserve_auctions(40, 9),
        lambda: reserve_auctions(100_000, 100_000),
        lambda: item_pricing(25, 1),
        lambda: level_auctions(9, 9, 9),
        lambda: grid_paths(30),
        lambda: grid_paths(100_000),
        lambda: grid_paths(5, "binary"),
    ],
)
def test_a_game_too_large_to_list_is_refused(game):
    with pytest.raises(dims.TooLargeError):
        game()


@pytest.mark.parametrize(
    "game",
    [
        lambda: reserve_auctions(0, 3),
        lambda: reserve_auctions(2, 3, [[1, 4]]),
        lambda: reserve_auctions(2, 3, [[1], [1, 2]]),
        lambda: item_pricing(2, 2, "greedy"),
        lambda: level_auctions(1, 3, 2, repeats=False),
        lambda: paths([(0, 1)], 0, 1, "real"),
    ],
)
def test_bad_parameters(game):
    with pytest.raises(dims.InputError):
        game()
