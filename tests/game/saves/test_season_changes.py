"""The Seasons mod no longer reads a season's key `changes`. Old saves that use the key must still play as they did.

Each save in season-changes/ was made by the release in its name, after one turn on the map "g f d w", with the mods
Seasons and OLD_MOD. LAND_BY_TURN is what both releases showed in the turns after that.
"""

import gzip
from pathlib import Path

import pytest

from components import PassTurn, UserError
from game import Game

HERE = Path(__file__).parent
LEGEND = {
    "g": "grass",
    "f": "forest",
    "d": "desert",
    "w": "swamp",
    "s": "snow",
    "r": "frost",
    "a": "red_forest",
    "t": "frostwood",
}
LAND_BY_TURN = "gfdg gadw gadw rtsw rtsw gfdw gfdw gfdg gfdg gfdg gadw gadw"
OLD_MOD = """
season.summer = { turns = 3, changes = { swamp = "grass" } }
season.autumn.turns = 2
season.winter = { turns = 2, changes = { desert = "snow" } }
season.spring.turns = 2
"""
SHORT_SEASONS = """
season.summer.turns = 3
season.autumn.turns = 2
season.winter.turns = 2
season.spring.turns = 2
"""
UPGRADED_MOD = f"""{SHORT_SEASONS}
change.dry = {{ during = ["summer"], on = ["swamp"], to = "grass", lasts = "summer" }}
change.snow = {{ during = ["winter"], on = ["desert"], to = "snow", lasts = "winter" }}
"""


@pytest.fixture
def land_by_turn(mod):
    """Opens a release's save with these mods, saves it and opens it again, and returns the land in each later turn."""

    def play(release, mods):
        packed = (HERE / f"season-changes/{release}.json.gz").read_bytes()
        path = mod(gzip.decompress(packed), "save.json")
        game = Game.load(path, mods)
        assert [note for note in game.notes if "kept" in note or "missing" in note] == []
        game = Game.load(game.save(), mods)
        pictures = []
        for _ in LAND_BY_TURN.split():
            game.play(PassTurn())
            pictures.append(game.picture(LEGEND).replace(" ", ""))
        return " ".join(pictures)

    return play


def test_a_mod_with_the_old_key_is_told_its_upgrade_step(mod):
    with pytest.raises(UserError, match=r"season\.winter\.changes: is no longer a key\. Write a \[change\.NAME\]"):
        Game(1, ["seasons", mod(OLD_MOD)], "sandbox")


def test_a_save_of_0_2_0_keeps_the_changes_of_a_mod_that_is_not_loaded(land_by_turn):
    assert land_by_turn("0.2.0", ["seasons"]) == LAND_BY_TURN


def test_a_save_of_0_1_0_keeps_the_changes_in_its_merged_rules(land_by_turn, mod):
    # That release did not store each mod's own rules, so loading Seasons would put its own lengths back.
    assert land_by_turn("0.1.0", ["seasons", mod(SHORT_SEASONS)]) == LAND_BY_TURN


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_a_save_plays_the_same_with_the_upgraded_mod(land_by_turn, mod, release):
    assert land_by_turn(release, ["seasons", mod(UPGRADED_MOD, "dunes.toml")]) == LAND_BY_TURN


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_a_save_plays_the_same_with_the_players_own_copy_of_the_old_seasons(land_by_turn, mod, release):
    mods = [HERE / f"release-{release}/mods/seasons", mod(OLD_MOD, "dunes.toml")]
    assert land_by_turn(release, mods) == LAND_BY_TURN
