"""Checks what the change rules do to the land, turn by turn, and what undo, reloading and growth do to them."""

import esper
import pytest

from components import HexPos, LandChanged, PassTurn, Site, States, Turn
from components.expedition import EndDay
from components.rules import PlaceTest
from components.sandbox import GrowFrontier, Paint, PlaceSite, PlaceStart, PlaceState, Redo, Undo
from game import Game
from systems import (
    Tiles,
    add_tile,
    coming_changes,
    read_land,
    remove_tile,
    request_tiles,
    resource,
    rules,
    set_state,
    set_terrain,
    set_terrains,
    suits,
    suits_at,
    terrain_at,
    tile_at,
    words_at,
)
from systems.expedition import here, next_beacon
from tests.support.commands import drawn_map, reloading
from tests.support.desk import Desk
from tests.support.meadow import EAST, meadow, watch
from tests.support.user import texts
from tests.support.worlds import edited_map, world_of

LEGEND = {"g": "grass", "f": "forest", "s": "snow", "w": "shallows", "x": "scorched", "d": "desert"}
ORIGIN = HexPos(0, 0)
SNOW = 'change.snow = { on = ["grass"], beside = ["snow"], to = "snow", lasts = 2, text = "It snows." }'
FIRE = 'change.fire = { on = ["wooded"], beside = ["burning"], set = "burning" }'
ALONE = 'mod.replaces = ["change"]\n'
FLOOD = 'change.flood = { on = ["grass"], to = "shallows" }'


def pictures_after_turns(game, turns):
    """Passes some turns, and returns the map after each of them."""
    pictures = []
    for _ in range(turns):
        game.play(PassTurn())
        pictures.append(game.picture(LEGEND))
    return pictures


def explained_desk(mods, terrains):
    """Returns a sandbox with these tiles on a patch of grass, in which the key X has opened the explanations."""
    desk = Desk(mods)
    for pos in ORIGIN.spiral(3):
        if tile_at(pos):
            remove_tile(pos)
        add_tile(pos, terrains.get(pos, "grass"))
    desk.press("X")
    return desk


def verdicts_at(desk, pos):
    """Points at a hex, and returns what the explanation says there of each change rule."""
    desk.point_at(pos)
    (shown,) = [texts(panel) for panel in desk.panels() if "Changes in turn 1" in texts(panel)]
    return {text: shown[index + 1] for index, text in enumerate(shown) if text in rules().change}


def test_a_change_that_lasts_goes_back_unless_something_else_has_changed_the_hex(mod):
    game = Game.from_picture("g s g", LEGEND, [mod(SNOW)])
    game.play(PassTurn(), Paint(ORIGIN, "forest"), Paint(ORIGIN, "snow"))
    events = watch(game, object)
    assert pictures_after_turns(game, 3) == ["s s s", "s s g", "s s s"]
    assert LandChanged("snow", (HexPos(2, 0),)) in events
    assert "It snows." in repr(events)


def test_passing_changes_pile_up_and_each_ends_in_its_time(mod):
    text = """
    period = { first = { every = 99, turns = [1, 1] }, second = { every = 99, turns = [2, 2] } }
    state.white = {}
    change.snow = { during = ["first"], to = "snow", set = "white", lasts = 4 }
    change.melt = { during = ["second"], to = "shallows", clear = "white", lasts = 1 }
    """
    game = Game.from_picture("g", LEGEND, [mod(text)])
    seen = []
    for _ in range(5):
        game.play(PassTurn())
        seen.append((game.picture(LEGEND), "white" in words_at(ORIGIN)))
    assert seen == [("s", True), ("w", False), ("s", True), ("s", True), ("g", False)]


def test_a_passing_change_is_kept_by_paint_passes_in_a_run_from_here_and_does_not_stop_regrowth(mod):
    text = 'period.p = { every = 99, turns = [1, 1] }\nchange.snow = { during = ["p"], to = "snow", lasts = 2 }'
    game = Game(3, [mod(text)], "sandbox")
    game.play(GrowFrontier(), PassTurn())
    kept, *others = resource(Tiles).at
    game.play(Paint(kept, "snow"))
    with Game(3, [mod(text)], "sandbox", setup=[edited_map()]) as later:
        later.play(PassTurn(), PassTurn())
        assert [pos for pos in resource(Tiles).at if terrain_at(pos) == "snow"] == [kept]
    crystal = 'terrain.crystal = { color = "#fff", weight = 1e6, change_chance = 0 }\ngeneration.change_chance = 1'
    game.play(reloading(mod(text), mod(crystal, "crystal.toml")))
    assert set(map(terrain_at, others)) == {"snow"}
    game.play(PassTurn(), PassTurn())
    assert terrain_at(kept) == "snow"
    assert set(map(terrain_at, others)) == {"crystal"}


def test_a_state_ends_under_a_site_though_what_it_leaves_cannot_come(mod):
    game = Game.from_picture("g g", LEGEND, [mod('state.rain = { lasts = 1, leaves = "shallows" }')])
    game.play(PlaceSite(ORIGIN, "ruin"), PlaceState(ORIGIN, "rain"), PlaceState(HexPos(1, 0), "rain"))
    assert pictures_after_turns(game, 1) == ["g w"]
    assert esper.get_component(States) == []


def test_no_site_stands_where_a_state_has_closed_the_new_land(mod):
    text = 'state.wall.passable = false\nchange.wall = { at_birth = true, chance = 0.5, set = "wall" }'
    land = world_of(mod(text), seed="3").generate(HexPos(-60, -60), 120, 120)
    assert land.attached[Site]
    assert land.attached[Site].keys().isdisjoint(land.attached[States])


def test_turns_are_undone_and_redone_with_their_states_timers_and_count(mod, hexfarer):
    mods = [mod(f'{SNOW}\n{FIRE}\nstate.burning = {{ lasts = 2, leaves = "scorched" }}')]
    game = Game.from_picture("f f f g s g g", LEGEND, mods)

    def state():
        return resource(Turn), [set(esper.components_for_entity(tile)) for tile in resource(Tiles).at.values()]

    def states_after(commands):
        states = []
        for command in commands:
            game.play(command)
            states.append(state())
        return states

    commands = [PlaceState(ORIGIN, "burning"), PassTurn(), Paint(HexPos(3, 0), "desert"), *[PassTurn()] * 4]
    past = [state(), *states_after(commands)]
    assert game.picture(LEGEND).startswith("x x x d")
    game = Game.load(game.save(), mods)
    assert states_after([Undo()] * len(commands)) == list(reversed(past[:-1]))
    assert states_after([Redo()] * 3) == past[1:4]
    assert states_after(commands[3:]) == past[4:]
    assert hexfarer("replay", game.save(), "--mod", *mods).code == 0


def test_a_turn_in_which_nothing_changes_is_undone_too():
    game = Game.from_picture("g", LEGEND)
    game.play(Paint(ORIGIN, "snow"), PassTurn(), Undo())
    assert resource(Turn).number == 1
    assert game.picture(LEGEND) == "s"


def test_reloading_rerolls_nothing_and_a_new_rule_acts_at_once(mod):
    text = 'change.dry = { on = ["grass"], to = "desert", chance = 0.5 }'
    game = Game.from_picture("g g g g g g g g f", LEGEND, [mod(text)])
    coming = coming_changes()[0].hexes
    game.play(reloading(mod(f'change.burn = {{ on = ["forest"], to = "scorched" }}\n{text}')))
    assert [batch.hexes for batch in coming_changes()] == [[HexPos(8, 0)], coming]


def test_no_change_closes_the_ground_under_a_site_or_a_mark(mod):
    game = Game.from_picture("g g g", LEGEND, [mod(ALONE + FLOOD)])
    game.play(PlaceSite(ORIGIN, "ruin"), PlaceStart(HexPos(1, 0)))
    assert pictures_after_turns(game, 1) == ["g g w"]


def test_the_explanation_says_that_a_site_keeps_its_ground_open(mod):
    desk = explained_desk([mod(ALONE + FLOOD)], {})
    desk.game.play(PlaceSite(ORIGIN, "ruin"))
    assert verdicts_at(desk, ORIGIN) == {"flood": "would close ground that must stay open"}


def test_a_beacon_keeps_its_ground_and_a_stranded_party_moves_to_the_nearest_open_hex(mod):
    game = meadow(mod, 'change.rise = { on = ["grass"], to = "wall" }')
    start = here()
    beacon = next_beacon()
    request_tiles([beacon])
    set_terrains([start + EAST * 2, start - EAST * 3], "hill")
    game.play(EndDay())
    assert terrain_at(beacon) == "grass"
    assert terrain_at(start) == "wall"
    assert here() == start + EAST * 2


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
    desk = explained_desk([mod(ALONE + text)], {EAST: "forest"})
    assert verdicts_at(desk, ORIGIN) == {
        "a": "needs to be on forest",
        "b": "needs 2 to 6 wooded beside it",
        "c": "only during late",
        "d": "suits, but its 0.01% chance fails",
        "e": "loses to f, written later",
        "f": "fires this turn",
        "g": "would leave it as it is",
        "h": "needs no forest within 2",
    }


def test_the_expedition_has_day_and_night_as_periods(mod):
    frost = 'change.frost = { during = ["night"], on = ["hill"], to = "ash", lasts = "night" }'
    game = meadow(mod, f"day = {{ days = 2, nights = 2 }}\n{frost}")
    set_terrain(here(), "hill")
    for expected in ("hill", "hill", "ash", "ash", "hill"):
        game.play(EndDay())
        assert terrain_at(here()) == expected


def test_a_tile_that_grows_in_a_period_gets_the_changes_that_last_as_long(mod):
    text = 'period.p = { every = 9, turns = [1, 2] }\nchange.c = { during = ["p"], to = "ash", lasts = "p" }'
    game = meadow(mod, text)
    far = here() + EAST * 9
    game.play(EndDay())
    request_tiles([far])
    game.settle()
    assert terrain_at(far) == "ash"
    game.play(EndDay(), EndDay())
    assert terrain_at(far) == "grass"


def test_tiles_may_grow_far_apart_in_such_a_period():
    far = HexPos(900_000, -400_000)
    game = Game(1, ["seasons"], "sandbox", setup=[drawn_map({ORIGIN: "grass", far: "grass"})])
    game.play(*[PassTurn()] * 14, GrowFrontier())
    assert len(resource(Tiles).at) == 14
    assert terrain_at(far) == "frost"
    assert "grass" not in map(terrain_at, resource(Tiles).at)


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


def test_an_empty_list_of_neighbours_suits_no_hex_however_it_is_asked():
    with Game.from_picture("g g", {"g": "grass"}):
        test = PlaceTest(on=["grass"], beside=[])
        assert not suits(test, read_land()).any()
        assert not suits_at(test, ORIGIN)


def test_exploring_changes_no_answer_of_a_test_of_a_place(mod):
    probe = mod('change.probe = { near = { river = 3, open = 1 }, beside.wooded = [0, 2], to = "snow" }')
    game = Game(3, [probe])
    hexes = (here() + EAST * 20).spiral(12)[::3]
    test = rules().change["probe"]
    unexplored = [suits_at(test, pos) for pos in hexes]
    request_tiles((here() + EAST * 20).spiral(15))
    game.settle()
    assert [suits_at(test, pos) for pos in hexes] == unexplored
    assert len(set(unexplored)) == 2
