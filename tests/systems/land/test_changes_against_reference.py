"""Compares random change rules with a simple reference implementation that goes tile by tile."""

import random
from dataclasses import dataclass, field

import numpy as np
import pytest
import tomli_w
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from components import HexPos, PassTurn, River, Site
from game import Game
from systems import Tiles, cell_at, coming_changes, hex_rolls, read_land, request_tiles, resource, terrain_at, words_at
from tests.support.commands import drawn_map
from tests.support.worlds import world_of

WORLD = {
    "mod": {"replaces": ["terrain", "site", "state"]},
    "terrain": {
        "grass": {"color": "#0f0", "tags": ["open"], "weight": 3},
        "sand": {"color": "#ff0", "tags": ["open"], "weight": 5, "where": {"moisture": [0.0, 0.5]}},
        "wood": {"color": "#060", "weight": 2},
        "sea": {"color": "#00f", "passable": False},
    },
    "site": {"hut": {"chance": 0.2, "spacing": 2}},
    "state": {"lit": {}, "wet": {"lasts": 2, "leaves": "wood"}},
    "period": {"spell": {"every": 3, "turns": [2, 3]}},
    "rivers": {"rise_on": ["wood"], "end_in": ["sea"], "min_length": 1, "chance": 0.1},
}
TERRAINS = list(WORLD["terrain"])
WORDS = st.sampled_from([*TERRAINS, "open", "hut", "river", "lit", "wet"])
# The following strategies draw the parts of a change rule.
CONDITIONS = {
    "on": st.lists(WORDS, min_size=1, max_size=3),
    "beside": st.lists(WORDS, min_size=1, max_size=2)
    | st.dictionaries(WORDS, st.lists(st.integers(0, 4), min_size=2, max_size=2).map(sorted), max_size=2),
    "near": st.dictionaries(WORDS, st.integers(0, 4), max_size=1),
    "far_from": st.dictionaries(WORDS, st.integers(0, 2), max_size=1),
    "where": st.just({"moisture": [0.2, 0.8]}),
    "chance": st.sampled_from([0.3, 0.7]),
}
OUTCOMES = st.sampled_from(
    [
        *({"to": to} for to in (*TERRAINS, "open", ["sand", "wood"])),
        *({key: state} for key in ("set", "clear") for state in ("lit", "wet")),
        {"to": "sand", "clear": "lit"},
        {"to": "sea", "set": "lit"},
    ]
)
TIMES = {"during": st.just(["spell"]), "lasts": st.integers(1, 3) | st.just("spell")}


@st.composite
def change_tables(draw, optional, **always):
    """Draws a `[change]` table. Each rule has some of the `optional` keys, one outcome, and all keys of `always`."""
    parts = st.tuples(st.fixed_dictionaries({}, optional=optional), OUTCOMES)
    drawn = draw(st.lists(parts, min_size=1, max_size=5))
    return {f"r{number}": keys | outcome | always for number, (keys, outcome) in enumerate(drawn)}


def world_with(mod, table, **more):
    """Writes a mod with the rules of WORLD, this `[change]` table and more tables, and returns its path."""
    return mod(tomli_w.dumps(WORLD | more | {"change": table}))


@dataclass
class ReferenceTile:
    """A tile in the reference implementation."""

    terrain: str
    features: set
    states: set = field(default_factory=set)
    # Each state, and None for the terrain, has a stack of temporary changes: (last turn, value before the change).
    piles: dict = field(default_factory=dict)

    def copy(self):
        return ReferenceTile(self.terrain, self.features, set(self.states), dict(self.piles))

    def pile(self, key, until, was):
        """Records a change that lasts `until` a turn. A permanent change has no such turn, and clears the stack."""
        if until:
            self.piles[key] = (*self.piles.get(key, ()), (until, was))
        else:
            self.piles[key] = ()

    def unpile(self, key, turn, now):
        """Undoes the latest changes whose time is over in this turn, and returns the value that then holds."""
        while self.piles.get(key):
            until, was = self.piles[key][-1]
            if until > turn:
                break
            now = was
            self.piles[key] = self.piles[key][:-1]
        return now

    def words(self):
        return {self.terrain, *WORLD["terrain"][self.terrain].get("tags", ()), *self.features, *self.states}


def reference_suits(rule, pos, words, moisture):
    """Returns whether a hex meets a rule's conditions. `words` is a function that returns any hex's words."""

    def count_beside(word):
        return sum(word in words(near) for near in pos.neighbors())

    def is_within(word, distance):
        return any(word in words(near) for near in pos.spiral(distance))

    beside = rule.get("beside", {})
    if isinstance(beside, list):
        suits_neighbors = any(count_beside(word) for word in beside)
    else:
        suits_neighbors = all(low <= count_beside(word) <= high for word, (low, high) in beside.items())
    return (
        suits_neighbors
        and ("on" not in rule or not words(pos).isdisjoint(rule["on"]))
        and all(is_within(word, distance) for word, distance in rule.get("near", {}).items())
        and not any(is_within(word, distance) for word, distance in rule.get("far_from", {}).items())
        and ("where" not in rule or 0.2 <= moisture <= 0.8)
    )


def last_turn_of(rule, turn):
    """Returns the turn in which a change that fires in `turn` is undone, or None if the change is permanent."""
    lasts = rule.get("lasts")
    if lasts is None:
        return None
    if lasts == "spell":
        # The spell is the second and third of every three turns, and the change lasts until the next spell is over.
        return turn + [1, 3, 2][turn % 3]
    return turn + lasts


def terrain_after(rule, terrain, moisture):
    """Returns the terrain that a rule gives a hex. Where `to` offers a choice, sand wins if the hex is dry enough."""
    to = rule.get("to", terrain)
    is_dry = moisture <= 0.5
    if to == "open":
        return "sand" if is_dry else "grass"
    if to == ["sand", "wood"]:
        return "sand" if is_dry else "wood"
    return to


def reference_change(rule, before, moisture, turn):
    """Returns a copy of a tile after a rule has fired on it."""
    tile = before.copy()
    until = last_turn_of(rule, turn)
    for key, held in (("clear", False), ("set", True)):
        state = rule.get(key)
        if state and (state in tile.states) != held:
            tile.states ^= {state}
            tile.pile(state, until, not held)
            if held and state == "wet" and not until:
                tile.pile(state, turn + 2, False)
    terrain = terrain_after(rule, tile.terrain, moisture)
    if terrain != tile.terrain:
        tile.pile(None, until, tile.terrain)
        tile.terrain = terrain
    return tile


def reference_timers(before, turn):
    """Returns a copy of a tile after the temporary changes that end in this turn have been undone."""
    tile = before.copy()
    tile.terrain = tile.unpile(None, turn, tile.terrain)
    tile.states = {state for state in ("lit", "wet") if tile.unpile(state, turn, state in tile.states)}
    if "wet" in before.states - tile.states and tile.terrain != "wood":
        tile.terrain = "wood"
        tile.piles[None] = ()
    if "hut" in tile.features and tile.terrain == "sea" != before.terrain:
        tile.terrain = before.terrain
        tile.piles[None] = before.piles.get(None, ())
    return tile


def reference_turn(table, tiles, moistures, turn, beyond):
    """Returns the tiles after one turn. `beyond` is a function that returns the words of a hex without a tile."""

    def words(pos):
        return tiles[pos].words() if pos in tiles else beyond(pos)

    after = {}
    for pos, tile in tiles.items():
        moisture = moistures[pos]
        ended = reference_timers(tile, turn)
        outcomes = [tile, ended]
        for name, rule in table.items():
            is_lucky = hex_rolls("1", f"change {name} {turn}", *pos)[0] < rule.get("chance", 1)
            is_in_force = "during" not in rule or turn % 3 != 1
            fires = is_lucky and is_in_force and reference_suits(rule, pos, words, moisture)
            if fires and reference_change(rule, tile, moisture, turn).words() != tile.words():
                outcomes.append(reference_change(rule, ended, moisture, turn))
        # No change may close the ground under a site. Of the other outcomes, the last wins.
        if "hut" in tile.features and tile.terrain != "sea":
            outcomes = [outcome for outcome in outcomes if outcome.terrain != "sea"]
        after[pos] = outcomes[-1]
    return after


def reference_tile(cell):
    """Returns a ReferenceTile with the terrain, site and river of a Cell."""
    features = {cell.site} if cell.site else set()
    if cell.river:
        features.add("river")
    return ReferenceTile(cell.terrain, features)


def moistures_of(land, hexes):
    return {pos: land.climate["moisture"][pos - land.corner] for pos in hexes}


def terrains_and_states():
    return {pos: (terrain_at(pos), set(cell_at(pos).states)) for pos in resource(Tiles).at}


def forecast():
    """Returns what `terrains_and_states` should give after this turn, according to `coming_changes`."""
    expected = terrains_and_states()
    for batch in coming_changes():
        for pos, code in zip(batch.hexes, batch.codes, strict=True):
            cell = batch.cells[code]
            expected[pos] = (cell.terrain, set(cell.states))
    return expected


def play_and_compare_with_reference(game, table, pass_turn, beyond):
    """Plays the command `pass_turn` six times, and compares each turn with its forecast and with the reference."""
    hexes = list(resource(Tiles).at)
    tiles = {pos: reference_tile(cell_at(pos)) for pos in hexes}
    moistures = moistures_of(read_land(hexes, 0), hexes)
    for turn in range(1, 7):
        shown = forecast()
        game.play(pass_turn)
        tiles = reference_turn(table, tiles, moistures, turn, beyond)
        assert terrains_and_states() == shown
        assert terrains_and_states() == {pos: (tile.terrain, tile.states) for pos, tile in tiles.items()}


QUICK = settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
# Four chunks meet at this hex.
CROSSROADS = HexPos(32, -32)


@pytest.mark.slow
@QUICK
@given(change_tables(CONDITIONS | TIMES), st.randoms(use_true_random=False))
def test_changes_on_a_drawn_map_are_those_of_a_plain_implementation_and_those_shown(mod, table, rng):
    compare_on_a_drawn_map(mod, table, rng)


def test_a_few_fixed_rules_change_a_drawn_map_as_the_plain_implementation_does(mod):
    table = {
        "spread": {"beside": ["wood"], "chance": 0.7, "to": "wood", "lasts": 2},
        "rain": {"on": ["open"], "during": ["spell"], "set": "wet"},
        "flood": {"near": {"sea": 1}, "chance": 0.3, "to": "sea"},
    }
    compare_on_a_drawn_map(mod, table, random.Random(1))


def compare_on_a_drawn_map(mod, table, rng):
    """Compares the game with the reference on a map of random terrain, which has holes, huts and rivers."""
    hexes = [pos for pos in CROSSROADS.spiral(4) if pos.q % 5 or pos.r % 3]
    drawn = drawn_map(
        {pos: rng.choice(TERRAINS) for pos in hexes},
        sites=dict.fromkeys(hexes[::7], Site("hut")),
        rivers=dict.fromkeys(hexes[3::9], River((), 0)),
    )
    with Game(1, [world_with(mod, table)], "sandbox", setup=[drawn]) as game:
        play_and_compare_with_reference(game, table, PassTurn(), beyond=lambda pos: set())


# This mod passes turns in the endless world, without the expedition.
TURNS = """
from dataclasses import dataclass
import esper
from components import Command
from systems import inbox
from systems.actors import end_turn

@dataclass(frozen=True)
class Next(Command):
    pass

class NextSystem(esper.Processor):
    def process(self, dt):
        if inbox(Next):
            end_turn()

def build(app):
    app.remove_plugin("expedition")
    app.add_system(NextSystem())
"""


@pytest.mark.slow
@settings(QUICK, max_examples=20)
@given(change_tables(CONDITIONS | TIMES))
def test_in_the_endless_world_an_ungrown_hex_is_read_as_what_would_grow(mod, table):
    mods = [mod(TURNS, "turns/plugin.py").parent, world_with(mod, table)]
    with Game(1, mods) as game:
        request_tiles(HexPos(29, 0).spiral(2))
        game.settle()
        play_and_compare_with_reference(game, table, game.mod("turns").Next(), beyond=words_at)


@pytest.mark.slow
@settings(QUICK, max_examples=25)
@given(change_tables(CONDITIONS, at_birth=True), st.integers(-40, 40), st.integers(1, 9))
def test_changes_at_birth_are_order_free_and_those_of_the_plain_implementation(mod, table, q, shift):
    no_sites = {"skip_passes": ["sites"]}
    plain = world_of(world_with(mod, {}, generation=no_sites))
    world = world_of(world_with(mod, table, generation=no_sites))
    corner = HexPos(q, 3)
    whole = world.generate(corner, 14, 14)
    part = world.generate(corner + HexPos(shift, 4), 5, 5)
    hexes = part.hexes(np.ones(part.shape, bool))
    assert [part.cell_at(pos) for pos in hexes] == [whole.cell_at(pos) for pos in hexes]

    before = plain.generate(corner - HexPos(4, 4), 22, 22)
    tiles = {pos: reference_tile(before.cell_at(pos)) for pos in hexes}
    moistures = moistures_of(before, hexes)
    after = reference_turn(table, tiles, moistures, 0, beyond=lambda pos: before.cell_at(pos).words(before.rules))
    assert [part.cell_at(pos).words(part.rules) for pos in hexes] == [after[pos].words() for pos in hexes]
