from my_game import SPEC
from my_game.plugin import Hunt, Walk, coins

from components import HexPos
from game import Game
from systems import resource


def test_the_bot_wins_a_stroll():
    with Game(seed=1, spec=SPEC) as game:
        assert game.play_bot("greedy").cause == "won"
        assert not coins()


def test_a_walk_that_is_too_long_costs_no_turn():
    with Game(seed=1, mode="race", spec=SPEC) as game:
        game.play(Walk(HexPos(9, 9)))
        assert resource(Hunt).turns_left == resource(Hunt).turns
