import pytest

from dims import Game, InputError


def test_payoffs_become_losses_within_the_range():
    game = Game([[1, 2], [3, 1]], entries="payoffs", range=(0, "7/2"))
    assert (game.loss_range, game.losses().tolist()) == (3.5, [[2.5, 1.5], [0.5, 2.5]])


def test_losses_are_shifted_before_they_are_rounded():
    assert Game([[10**20], [10**20 + 1]]).losses().tolist() == [[0.0], [1.0]]


@pytest.mark.parametrize(
    ("rows", "options"),
    [([["a"]], {}), ([], {}), ([[0, 2]], {"range": (0, 1)}), ([[0]], {"entries": "costs"})],
)
def test_bad_games_are_refused(rows, options):
    with pytest.raises(InputError):
        Game(rows, **options)
