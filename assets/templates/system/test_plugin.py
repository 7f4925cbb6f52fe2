from pathlib import Path

from components import HexPos, PassTurn
from game import Game

MOD = Path(__file__).resolve().parent
LEGEND = {"g": "grass", "f": "forest"}


def test_a_sapling_grows_into_forest_after_three_turns():
    with Game.from_picture("g g g", LEGEND, mods=[MOD]) as game:
        game.play(game.mod(MOD.name).PlantSapling(HexPos(1, 0)), PassTurn(), PassTurn())
        assert game.picture(LEGEND) == "g g g"
        game.play(PassTurn())
        assert game.picture(LEGEND) == "g f g"
