"""The land's changes, beside the same rules in a system that goes tile by tile."""

import tomllib
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import esper

from components import HexPos, PassTurn, Terrain, TurnEnded
from components.messages import LayTiles
from components.sandbox import PlaceState
from game import Game
from systems import inbox, rules, set_terrain
from tests.benchmarks.measuring import Figure, in_turns
from tests.support.worlds import world_of

TEN_RULES = """
[change]
regrowth = { on = ["grass"], beside = { wooded = [3, 6] }, to = "forest", chance = 0.05 }
snow_line = { on = ["open"], beside = ["snow"], to = "snow", chance = 0.02 }
thaw = { on = ["snow"], beside = { snow = [0, 3] }, to = "tundra", chance = 0.05 }
drought = { on = ["savanna"], beside = ["desert"], far_from = { water = 3 }, to = "desert", chance = 0.02 }
greening = { on = ["desert"], near = { water = 2 }, to = "savanna", chance = 0.05 }
silting = { on = ["shallows"], beside = { land = [4, 6] }, to = "swamp", chance = 0.03 }
erosion = { on = ["coast"], beside = { water = [4, 6] }, to = "shallows", chance = 0.03 }
windfall = { on = ["wooded"], beside = { wooded = [0, 1] }, to = "heath", chance = 0.02 }
scrub = { on = ["heath"], beside = ["fertile"], to = "thicket", chance = 0.01 }
landslip = { on = ["mountain"], beside = { peak = [0, 2] }, to = "hills", chance = 0.01 }
"""
# The base game's own fire would run through the woods from the seven burning tiles, and leave ash.
NO_FIRE = 'mod.replaces = ["change"]\nstate.burning.lasts = 1000\n'
IDLE = "".join(f'change.idle_{n} = {{ on = ["land"], beside = ["scorched"], to = "snow" }}\n' for n in range(10))
SMOULDERING = "".join(
    f'change.fire_{n} = {{ on = ["land"], beside = ["burning"], to = "snow", chance = 1e-6 }}\n' for n in range(10)
)


class PerTileSystem(esper.Processor):
    """Applies the same rules tile by tile, as an extender would. It makes the cheap tests first."""

    def __init__(self, tables):
        self._rules = list(tomllib.loads(tables)["change"].values())
        self._rng = Random(1)
        self._spirals = {distance: HexPos(0, 0).spiral(distance) for distance in range(4)}

    def process(self, dt):
        if not inbox(TurnEnded):
            return
        words_of = {key: {key, *rule.tags} for key, rule in rules().terrain.items()}
        words = {pos: words_of[terrain.id] for _, (pos, terrain) in esper.get_components(HexPos, Terrain)}
        coming = {}
        for pos, own in words.items():
            for rule in self._rules:
                if (
                    not own.isdisjoint(rule["on"])
                    and self._suits(rule, pos, words)
                    and self._rng.random() < rule["chance"]
                ):
                    coming[pos] = rule["to"]
        for pos, terrain in coming.items():
            set_terrain(pos, terrain)

    def _suits(self, rule, pos, words):
        beside = rule.get("beside")
        if beside:
            around = [words.get(near, ()) for near in pos.neighbors()]
            counts = beside.items() if isinstance(beside, dict) else [(word, (1, 6)) for word in beside]
            if not all(low <= sum(word in near_words for near_words in around) <= high for word, (low, high) in counts):
                return False
        return all(
            any(word in words.get(pos + step, ()) for step in self._spirals[distance]) == wanted
            for key, wanted in (("near", True), ("far_from", False))
            for word, distance in rule.get(key, {}).items()
        )


def sandbox(tiles, text="", system=None):
    radius = round((tiles / 3) ** 0.5)
    land = world_of().generate(HexPos(-radius, -radius), 2 * radius + 1, 2 * radius + 1)
    drawn = LayTiles(tuple((pos, land.terrain_at(pos)) for pos in HexPos(0, 0).spiral(radius)))
    with TemporaryDirectory() as folder:
        mod = Path(folder, "rules.toml")
        mod.write_text(text)
        game = Game(1, [mod], "sandbox", setup=[drawn])
    if system:
        game.loaded_mods.app.add_system(system)
        game.reschedule(view=False)
    game.play(*(PlaceState(pos * (radius // 9) * 8, "burning") for pos in HexPos(0, 0).spiral(1)), PassTurn())
    return game


def turns(*games, rounds):
    try:
        return in_turns(*(lambda game=game: game.play(PassTurn()) for game in games), rounds=rounds)
    finally:
        for game in games:
            game.close()


def changing():
    for tiles, target in ((100_000, 1 / 20), (1000, 1)):
        ours, plain = turns(sandbox(tiles, TEN_RULES), sandbox(tiles, system=PerTileSystem(TEN_RULES)), rounds=9)
        yield Figure(f"A turn of ten changes over {tiles:,} tiles, against a per-tile system", ours, plain, target)
    for title, text in (("stand nowhere", IDLE), ("stand on seven scattered tiles", SMOULDERING)):
        large, small = turns(sandbox(250_000, NO_FIRE + text), sandbox(25_000, NO_FIRE + text), rounds=41)
        yield Figure(f"Ten changes whose words {title}: 250,000 tiles against 25,000", large, small, 1.5)
