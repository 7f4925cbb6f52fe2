"""The land's changes, beside the same rules in a system that goes tile by tile."""

import tomllib
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import esper

from components import HexPos, PassTurn, Terrain, TurnEnded
from components.grid import DIRECTIONS
from components.messages import LayTiles
from components.sandbox import PlaceState
from game import Game
from systems import inbox, read_land, rules, set_terrain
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
TEN_DIRECTED_RULES = """
[change]
drift = { on = ["open"], toward = { west = ["desert"] }, to = "desert", chance = 0.05 }
shadow = { on = ["fertile"], toward = { west = { peak = 6 } }, to = "savanna", chance = 0.02 }
rain = { on = ["open"], toward = { east = { peak = 3 } }, to = "forest", chance = 0.02 }
blown_seed = { on = ["grass"], toward = { southwest = ["wooded"] }, to = "forest", chance = 0.05 }
cold_wind = { on = ["open"], toward = { northeast = ["snow"] }, to = "snow", chance = 0.02 }
surf = { on = ["coast"], toward = { northwest = ["water"] }, to = "shallows", chance = 0.03 }
glacier = { on = ["land"], toward = { higher = ["snow"] }, to = "snow", chance = 0.02 }
tree_line = { on = ["hilly"], toward = { lower = ["wooded"] }, to = "forest", chance = 0.02 }
seepage = { on = ["open"], toward = { upstream = ["wet"] }, to = "swamp", chance = 0.05 }
scree = { on = ["land"], toward = { upstream = ["peak"] }, to = "hills", chance = 0.01 }
"""
COMPASS = {"east": 0, "northeast": 1, "northwest": 2, "west": 3, "southwest": 4, "southeast": 5}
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
        self._elevations = {}

    def process(self, dt):
        if not inbox(TurnEnded):
            return
        words_of = {key: {key, *rule.tags} for key, rule in rules().terrain.items()}
        words = {pos: words_of[terrain.id] for _, (pos, terrain) in esper.get_components(HexPos, Terrain)}
        if not self._elevations:
            land = read_land(list(words), 1)
            elevations = land.climate["elevation"]
            hexes = {near for pos in words for near in pos.spiral(1)}
            self._elevations = {pos: elevations.item(pos - land.corner) for pos in hexes}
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
        if not all(self._finds(*search, pos, words) for search in rule.get("toward", {}).items()):
            return False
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

    def _finds(self, direction, sought, pos, words):
        word, distance = next(iter(sought.items())) if isinstance(sought, dict) else (sought[0], 1)
        if direction in COMPASS:
            step = DIRECTIONS[COMPASS[direction]]
            return any(word in words.get(pos + step * steps, ()) for steps in range(1, distance + 1))
        elevation = self._elevations.__getitem__
        sources = [near for near in pos.neighbors() if word in words.get(near, ())]
        if direction == "lower":
            return any(elevation(near) < elevation(pos) for near in sources)
        sources = [near for near in sources if elevation(near) > elevation(pos)]
        return any(direction == "higher" or min(near.neighbors(), key=elevation) == pos for near in sources)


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
    directed = sandbox(100_000, TEN_DIRECTED_RULES)
    ours, plain = turns(directed, sandbox(100_000, system=PerTileSystem(TEN_DIRECTED_RULES)), rounds=9)
    yield Figure("A turn of ten changes with `toward` over 100,000 tiles, against the same", ours, plain, 1 / 20)
    for title, text in (("stand nowhere", IDLE), ("stand on seven scattered tiles", SMOULDERING)):
        large, small = turns(sandbox(250_000, NO_FIRE + text), sandbox(25_000, NO_FIRE + text), rounds=41)
        yield Figure(f"Ten changes whose words {title}: 250,000 tiles against 25,000", large, small, 1.5)
