"""Checks the change rules, partly by comparing them with a simple reference implementation that goes tile by tile."""

import random
from dataclasses import dataclass, field

import esper
import numpy as np
import pytest
import tomli_w
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from components import HexPos, LandChanged, PassTurn, River, Site, States, Turn
from components.expedition import EndDay
from components.messages import LayTiles, ReloadRules
from components.sandbox import GrowFrontier, Paint, PlaceSite, PlaceStart, PlaceState, Redo, Undo
from game import Game
from game.cli.replay_command import replay
from game.mods.loading import load_mods
from systems import (
    Tiles,
    cell_at,
    coming_changes,
    hex_rolls,
    read_land,
    request_tiles,
    resource,
    rules,
    set_state,
    set_terrain,
    set_terrains,
    suits_at,
    terrain_at,
    tile_at,
    words_at,
)
from systems.core.messages import MessageQueue
from systems.debug.explanation import change_verdicts
from systems.expedition import beacons, here
from systems.generation.generation_plugin import tiles_as_drawn_map
from systems.terrain import changes
from systems.terrain.climate import sample_climate
from tests.support.meadow import EAST, meadow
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
TESTS = {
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


def change_tables(optional, **always):
    rule = st.builds(
        lambda test, outcome: test | outcome | always, st.fixed_dictionaries({}, optional=optional), OUTCOMES
    )
    return st.lists(rule, min_size=1, max_size=5).map(lambda found: {f"r{n}": each for n, each in enumerate(found)})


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
        self.piles[key] = (*self.piles.get(key, ()), (until, was)) if until else ()

    def unpile(self, key, turn, now):
        while self.piles.get(key) and self.piles[key][-1][0] <= turn:
            now, self.piles[key] = self.piles[key][-1][1], self.piles[key][:-1]
        return now

    def words(self):
        return {self.terrain, *WORLD["terrain"][self.terrain].get("tags", ()), *self.features, *self.states}


def reference_suits(rule, pos, words, moisture):
    around = [words(near) for near in pos.neighbors()]
    beside = rule.get("beside", {})
    return (
        ("on" not in rule or bool(words(pos) & set(rule["on"])))
        and (
            any(each & set(beside) for each in around)
            if isinstance(beside, list)
            else all(low <= sum(word in each for each in around) <= high for word, (low, high) in beside.items())
        )
        and all(any(word in words(at) for at in pos.spiral(far)) for word, far in rule.get("near", {}).items())
        and not any(word in words(at) for word, far in rule.get("far_from", {}).items() for at in pos.spiral(far))
        and ("where" not in rule or 0.2 <= moisture <= 0.8)
    )


def reference_change(rule, tile, moisture, turn):
    tile, lasts = tile.copy(), rule.get("lasts")
    until = lasts and turn + ([1, 3, 2][turn % 3] if lasts == "spell" else lasts)
    for key, held in (("clear", False), ("set", True)):
        if (state := rule.get(key)) and (state in tile.states) != held:
            tile.states ^= {state}
            tile.pile(state, until, not held)
            if held and state == "wet" and not until:
                tile.pile(state, turn + 2, False)
    to = rule.get("to", tile.terrain)
    if to in ("open", ["sand", "wood"]):
        to = "sand" if moisture <= 0.5 else "grass" if to == "open" else "wood"
    if to != tile.terrain:
        tile.pile(None, until, tile.terrain)
        tile.terrain = to
    return tile


def reference_timers(before, turn):
    tile = before.copy()
    tile.terrain = tile.unpile(None, turn, tile.terrain)
    tile.states = {state for state in ("lit", "wet") if tile.unpile(state, turn, state in tile.states)}
    if "wet" in before.states - tile.states and tile.terrain != "wood":
        tile.terrain, tile.piles[None] = "wood", ()
    if "hut" in tile.features and tile.terrain == "sea" != before.terrain:
        tile.terrain, tile.piles[None] = before.terrain, before.piles.get(None, ())
    return tile


def reference_turn(tables, tiles, moistures, seed, turn, beyond=lambda pos: set()):
    def words(pos):
        return tiles[pos].words() if pos in tiles else beyond(pos)

    after = {}
    for pos, tile in tiles.items():
        ended = reference_timers(tile, turn)
        outcomes = [tile, ended]
        for name, rule in tables.items():
            lucky = hex_rolls(seed, f"change {name} {turn}", *pos)[0] < rule.get("chance", 1)
            in_force = "during" not in rule or turn % 3 != 1
            if lucky and in_force and reference_suits(rule, pos, words, moistures[pos]):
                differs = reference_change(rule, tile, moistures[pos], turn).words() != tile.words()
                outcomes += [reference_change(rule, ended, moistures[pos], turn)] * differs
        kept = "hut" in tile.features and tile.terrain != "sea"
        after[pos] = [each for each in outcomes if not (kept and each.terrain == "sea")][-1]
    return after


def reference_copy_of_map():
    tiles = {}
    for pos in resource(Tiles).at:
        cell = cell_at(pos)
        tiles[pos] = ReferenceTile(cell.terrain, {cell.site, "river" * cell.river} - {""})
    qs, rs = np.array(list(tiles)).T
    return tiles, dict(zip(tiles, sample_climate("1", rules(), qs, rs)["moisture"], strict=True))


def terrains_and_states():
    return {pos: (terrain_at(pos), set(cell_at(pos).states)) for pos in resource(Tiles).at}


def play_and_compare_with_reference(game, tables, beyond=lambda pos: set()):
    tiles, moistures = reference_copy_of_map()
    for turn in range(1, 7):
        shown = terrains_and_states() | {
            pos: (cell.terrain, set(cell.states))
            for batch in coming_changes()
            for pos, cell in zip(batch.hexes, [batch.cells[code] for code in batch.codes], strict=True)
        }
        game.play(PassTurn() if game.loaded_mods.app.mode == "sandbox" else game.mod("turns").Next())
        tiles = reference_turn(tables, tiles, moistures, "1", turn, beyond)
        assert terrains_and_states() == shown == {pos: (tile.terrain, tile.states) for pos, tile in tiles.items()}


QUICK = settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
# Four chunks meet at this hex.
CROSSROADS = HexPos(32, -32)


@pytest.mark.slow
@QUICK
@given(change_tables(TESTS | TIMES), st.randoms(use_true_random=False))
def test_changes_on_a_drawn_map_are_those_of_a_plain_implementation_and_those_shown(mod, tables, rng):
    compare_on_a_drawn_map(mod, tables, rng)


def test_a_few_fixed_rules_change_a_drawn_map_as_the_plain_implementation_does(mod):
    tables = {
        "spread": {"beside": ["wood"], "chance": 0.7, "to": "wood", "lasts": 2},
        "rain": {"on": ["open"], "during": ["spell"], "set": "wet"},
        "flood": {"near": {"sea": 1}, "chance": 0.3, "to": "sea"},
    }
    compare_on_a_drawn_map(mod, tables, random.Random(1))


def compare_on_a_drawn_map(mod, tables, rng):
    hexes = [pos for pos in CROSSROADS.spiral(4) if pos.q % 5 or pos.r % 3]
    drawn = LayTiles(
        tuple((pos, rng.choice(TERRAINS)) for pos in hexes),
        sites=tuple((pos, Site("hut")) for pos in hexes[::7]),
        rivers=tuple((pos, River((), 0)) for pos in hexes[3::9]),
    )
    with Game(1, [mod(tomli_w.dumps(WORLD | {"change": tables}))], "sandbox", setup=[drawn]) as game:
        play_and_compare_with_reference(game, tables)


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
@given(change_tables(TESTS | TIMES))
def test_in_the_endless_world_an_ungrown_hex_is_read_as_what_would_grow(mod, tables):
    mods = [mod(TURNS, "turns/plugin.py").parent, mod(tomli_w.dumps(WORLD | {"change": tables}))]
    with Game(1, mods) as game:
        request_tiles(HexPos(29, 0).spiral(2))
        game.settle()
        play_and_compare_with_reference(game, tables, words_at)


@pytest.mark.slow
@settings(QUICK, max_examples=25)
@given(change_tables(TESTS, at_birth=True), st.integers(-40, 40), st.integers(1, 9))
def test_changes_at_birth_are_order_free_and_those_of_the_plain_implementation(mod, tables, q, shift):
    unsited = WORLD | {"generation": {"skip_passes": ["sites"]}}
    plain, world = (world_of(mod(tomli_w.dumps(unsited | {"change": each}))) for each in ({}, tables))
    corner = HexPos(q, 3)
    whole, part = world.generate(corner, 14, 14), world.generate(corner + HexPos(shift, 4), 5, 5)
    hexes = part.hexes(np.ones(part.shape, bool))
    assert [part.cell_at(pos) for pos in hexes] == [whole.cell_at(pos) for pos in hexes]

    before = plain.generate(corner - HexPos(4, 4), 22, 22)
    tiles = {
        pos: ReferenceTile(before.terrain_at(pos), {"river"} if before.cell_at(pos).river else set()) for pos in hexes
    }
    moistures = {pos: before.climate["moisture"][pos - before.corner] for pos in hexes}
    after = reference_turn(tables, tiles, moistures, "1", 0, lambda pos: before.cell_at(pos).words(before.rules))
    assert [part.cell_at(pos).words(part.rules) for pos in hexes] == [after[pos].words() for pos in hexes]


LEGEND = {"g": "grass", "f": "forest", "s": "snow", "w": "shallows", "x": "scorched", "d": "desert"}
ORIGIN = HexPos(0, 0)
SNOW = 'change.snow = { on = ["grass"], beside = ["snow"], to = "snow", lasts = 2, text = "It snows." }'
FIRE = 'change.fire = { on = ["wooded"], beside = ["burning"], set = "burning" }'
ALONE = 'mod.replaces = ["change"]\n'
FLOOD = 'change.flood = { on = ["grass"], to = "shallows" }'


def pictures_after_turns(game, turns):
    return [game.play(PassTurn()) or game.picture(LEGEND) for _ in range(turns)]


def test_a_change_that_lasts_goes_back_unless_something_else_has_changed_the_hex(mod):
    game = Game.from_picture("g s g", LEGEND, [mod(SNOW)])
    game.play(PassTurn(), Paint(ORIGIN, "forest"), Paint(ORIGIN, "snow"))
    assert pictures_after_turns(game, 3) == ["s s s", "s s g", "s s s"]
    assert LandChanged("snow", (HexPos(2, 0),)) in resource(MessageQueue).recent
    assert "It snows." in repr(resource(MessageQueue).recent)


def test_passing_changes_pile_up_and_each_ends_in_its_time(mod):
    text = """
    period = { first = { every = 99, turns = [1, 1] }, second = { every = 99, turns = [2, 2] } }
    state.white = {}
    change.snow = { during = ["first"], to = "snow", set = "white", lasts = 4 }
    change.melt = { during = ["second"], to = "shallows", clear = "white", lasts = 1 }
    """
    game = Game.from_picture("g", LEGEND, [mod(text)])
    seen = [(pictures_after_turns(game, 1)[0], "white" in words_at(ORIGIN)) for _ in range(5)]
    assert seen == [("s", True), ("w", False), ("s", True), ("s", True), ("g", False)]


def test_a_passing_change_is_kept_by_paint_passes_in_a_run_from_here_and_does_not_stop_regrowth(mod):
    text = 'period.p = { every = 99, turns = [1, 1] }\nchange.snow = { during = ["p"], to = "snow", lasts = 2 }'
    game = Game(3, [mod(text)], "sandbox")
    game.play(GrowFrontier(), PassTurn())
    kept, *others = resource(Tiles).at
    game.play(Paint(kept, "snow"))
    with Game(3, [mod(text)], "sandbox", setup=[tiles_as_drawn_map()]) as later:
        later.play(PassTurn(), PassTurn())
        assert [pos for pos in resource(Tiles).at if terrain_at(pos) == "snow"] == [kept]
    crystal = mod(
        'terrain.crystal = { color = "#fff", weight = 1e6, change_chance = 0 }\ngeneration.change_chance = 1', "c.toml"
    )
    game.play(ReloadRules(load_mods([mod(text), crystal]).rules.document))
    assert set(map(terrain_at, others)) == {"snow"}
    game.play(PassTurn(), PassTurn())
    assert (terrain_at(kept), set(map(terrain_at, others))) == ("snow", {"crystal"})


def test_a_state_ends_under_a_site_though_what_it_leaves_cannot_come(mod):
    game = Game.from_picture("g g", LEGEND, [mod('state.rain = { lasts = 1, leaves = "shallows" }')])
    game.play(PlaceSite(ORIGIN, "ruin"), PlaceState(ORIGIN, "rain"), PlaceState(HexPos(1, 0), "rain"))
    assert (pictures_after_turns(game, 1), esper.get_component(States)) == (["g w"], [])


def test_no_site_stands_where_a_state_has_closed_the_new_land(mod):
    text = 'state.wall.passable = false\nchange.wall = { at_birth = true, chance = 0.5, set = "wall" }'
    land = world_of(mod(text), seed="3").generate(HexPos(-60, -60), 120, 120)
    assert land.attached[Site]
    assert land.attached[Site].keys().isdisjoint(land.attached[States])


def test_turns_are_undone_and_redone_with_their_states_timers_and_count(mod, tmp_path):
    mods = [mod(f'{SNOW}\n{FIRE}\nstate.burning = {{ lasts = 2, leaves = "scorched" }}')]
    game = Game.from_picture("f f f g s g g", LEGEND, mods)

    def everything():
        return resource(Turn), [{*esper.components_for_entity(tile)} for tile in resource(Tiles).at.values()]

    commands = [PlaceState(ORIGIN, "burning"), PassTurn(), Paint(HexPos(3, 0), "desert"), *[PassTurn()] * 4]
    past = [everything(), *(game.play(command) or everything() for command in commands)]
    assert game.picture(LEGEND).startswith("x x x d")
    game = Game.load(game.save(tmp_path / "s.json"), mods)
    assert [game.play(Undo()) or everything() for _ in commands] == past[-2::-1]
    assert [game.play(Redo()) or everything() for _ in commands[:3]] == past[1:4]
    assert [game.play(command) or everything() for command in commands[3:]] == past[4:]
    assert replay(game.save(), mods)[1] == []


def test_a_turn_in_which_nothing_changes_is_undone_too():
    game = Game.from_picture("g", LEGEND)
    game.play(Paint(ORIGIN, "snow"), PassTurn(), Undo())
    assert (resource(Turn).number, game.picture(LEGEND)) == (1, "s")


def test_reloading_rerolls_nothing_and_a_new_rule_acts_at_once(mod):
    text = 'change.dry = { on = ["grass"], to = "desert", chance = 0.5 }'
    game = Game.from_picture("g g g g g g g g f", LEGEND, [mod(text)])
    coming = coming_changes()[0].hexes
    game.play(
        ReloadRules(load_mods([mod(f'change.burn = {{ on = ["forest"], to = "scorched" }}\n{text}')]).rules.document)
    )
    assert [batch.hexes for batch in coming_changes()] == [[HexPos(8, 0)], coming]


def test_no_change_closes_the_ground_under_a_site_or_a_mark(mod):
    game = Game.from_picture("g g g", LEGEND, [mod(ALONE + FLOOD)])
    game.play(PlaceSite(ORIGIN, "ruin"), PlaceStart(HexPos(1, 0)))
    assert dict(change_verdicts(ORIGIN)) == {"flood": "would close ground that must stay open"}
    assert pictures_after_turns(game, 1) == ["g g w"]


def test_a_beacon_keeps_its_ground_and_a_stranded_party_moves_to_the_nearest_open_hex(mod):
    game = meadow(mod, 'change.rise = { on = ["grass"], to = "wall" }')
    start, (beacon, _) = here(), beacons()[0]
    request_tiles([beacon])
    set_terrains([start + EAST * 2, start - EAST * 3], "hill")
    game.play(EndDay())
    assert (terrain_at(beacon), terrain_at(start), here()) == ("grass", "wall", start + EAST * 2)


def test_each_rule_says_why_it_does_not_fire(mod):
    text = """
    period.late = { every = 9, turns = [5, 6] }
    change.a = { on = ["forest"], to = "snow" }
    change.b = { beside = { wooded = [2, 6] }, to = "snow" }
    change.c = { during = ["late"], to = "snow" }
    change.d = { chance = 0.0001, to = "snow" }
    change.e = { to = "snow" }
    change.f = { near = { forest = 1 }, to = "desert" }
    change.g = { to = "grass" }
    change.h = { far_from = { forest = 2 }, to = "snow" }
    """
    Game.from_picture("g f", LEGEND, [mod(ALONE + text)])
    assert list(dict(change_verdicts(ORIGIN)).values()) == [
        "needs to be on forest",
        "needs 2 to 6 wooded beside it",
        "only during late",
        "suits, but its 0.01% chance fails",
        "loses to f, written later",
        "fires this turn",
        "would leave it as it is",
        "needs no forest within 2",
    ]


def test_the_expedition_has_day_and_night_as_periods(mod):
    frost = 'change.frost = { during = ["night"], on = ["hill"], to = "ash", lasts = "night" }'
    game = meadow(mod, f"day = {{ days = 2, nights = 2 }}\n{frost}")
    set_terrain(here(), "hill")
    assert [game.play(EndDay()) or terrain_at(here()) for _ in range(5)] == ["hill", "hill", "ash", "ash", "hill"]


def test_a_tile_that_grows_in_a_period_gets_the_changes_that_last_as_long(mod):
    game = meadow(
        mod, 'period.p = { every = 9, turns = [1, 2] }\nchange.c = { during = ["p"], to = "ash", lasts = "p" }'
    )
    far = here() + EAST * 9
    game.play(EndDay())
    request_tiles([far])
    assert [game.settle() or terrain_at(far), game.play(EndDay(), EndDay()) or terrain_at(far)] == ["ash", "grass"]


def test_tiles_may_grow_far_apart_in_such_a_period():
    far = HexPos(900_000, -400_000)
    game = Game(1, ["seasons"], "sandbox", setup=[LayTiles(((ORIGIN, "grass"), (far, "grass")))])
    game.play(*[PassTurn()] * 14, GrowFrontier())
    assert (len(resource(Tiles).at), terrain_at(far)) == (14, "frost")
    assert "grass" not in map(terrain_at, resource(Tiles).at)


def test_only_the_tiles_near_a_rules_words_are_looked_at(mod, monkeypatch):
    text = f"{ALONE}{FIRE}\n{FLOOD}\nstate.burning.lasts = 9"
    drawn = LayTiles(tuple((HexPos(q, 0), "forest") for q in range(-1500, 1500)))
    game, looked, suits = Game(1, [mod(text)], "sandbox", setup=[drawn]), [], changes.suits
    monkeypatch.setattr(
        changes, "suits", lambda rule, area, among: looked.append(among.sum()) or suits(rule, area, among)
    )
    game.play(PassTurn())
    assert looked == []
    game.play(PlaceState(ORIGIN, "burning"), PassTurn())
    assert (sum(looked), len(esper.get_component(States))) == (3, 3)


def test_a_system_reads_the_land_as_arrays_and_sets_many_tiles_at_once():
    game = Game.from_picture("g f g g w", LEGEND)
    land = read_land()
    by_woods = land.hexes(land.tiles & land.around(land.matches("wooded")).any(axis=0))
    set_terrains(by_woods, "desert")
    set_state(land.hexes(land.tiles & land.within(land.matches("water"), 1)), "burning")
    game.settle()
    assert game.picture(LEGEND) == "d f d g w"
    assert read_land().hexes(read_land().matches("burning")) == [HexPos(3, 0), HexPos(4, 0)]
    esper.add_component(tile_at(ORIGIN), Site("ruin"))
    assert read_land([ORIGIN], 0).matches("ruin").tolist() == [[True]]
    with pytest.raises(ValueError, match='Did you mean "burning"'):
        set_state([ORIGIN], "burnin")


def test_exploring_changes_no_answer_of_a_test_of_a_place(mod):
    game = Game(
        3,
        [mod('change.probe = { near = { river = 3, open = 1 }, beside.wooded = [0, 2], to = "snow" }')],
    )
    hexes, test = (here() + EAST * 20).spiral(12)[::3], rules().change["probe"]
    unexplored = [suits_at(test, pos) for pos in hexes]
    request_tiles((here() + EAST * 20).spiral(15))
    game.settle()
    assert [suits_at(test, pos) for pos in hexes] == unexplored
    assert len(set(unexplored)) == 2
