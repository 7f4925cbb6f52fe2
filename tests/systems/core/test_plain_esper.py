"""Plain esper calls make, change and delete tiles, and everything else follows."""

import sys
from dataclasses import replace
from functools import partial
from random import Random

import esper
import numpy as np
import pytest

from components import (
    Coat,
    Fog,
    Growing,
    HexPos,
    Home,
    Hovered,
    PassTurn,
    Redraw,
    River,
    Road,
    Site,
    SpawnPoint,
    Sprite,
    States,
    Terrain,
    TerrainChanged,
    TileGrown,
    TileRemoved,
    UserError,
    find_path,
)
from components.actors import Explorer, Vision
from components.sandbox import GrowFrontier, Redo, Undo
from game import Game
from systems import (
    Tiles,
    add_tile,
    coming_changes,
    edge_between,
    move_cost_at,
    read_land,
    remove_tile,
    resource,
    set_resource,
    set_state,
    set_terrain,
    terrain_at,
    tile_at,
)
from tests.support.commands import reloading
from tests.support.desk import Desk
from tests.support.marks import slow_after
from tests.support.meadow import watch
from tests.support.probes import event_checksum, saved_state
from tests.support.rendering import desk_without_panels, read_pixels, reload_pictures

ORIGIN = HexPos(0, 0)
EAST = HexPos(1, 0)
LEGEND = {"f": "forest", "g": "grass", "m": "mountain", "s": "snow"}
TERRAINS = ["grass", "forest", "mountain", "ocean", "desert", "swamp"]
PINK = Sprite("#ff00ff", props=("oak",))
RULES = """
state.wet = { color = "#3060ff", move_cost = 4 }
edge.hedge = { between = ["forest", "grass"], color = "#204020", move_cost = 1, blocks_sight = true }
change.spread = { on = ["grass"], beside = ["forest"], to = "forest", chance = 0.3 }
change.drain = { on = ["wet"], to = "swamp", lasts = 2, chance = 0.5 }
"""


# The command Edit has this mod's system call the first function in `pending`, so that a test can edit during play.
EDITING_MOD = """
from dataclasses import dataclass
import esper
from components import Command
from systems import inbox

pending = []

@dataclass(frozen=True)
class Edit(Command):
    pass

class EditSystem(esper.Processor):
    def process(self, dt):
        if inbox(Edit):
            edit = pending.pop(0)
            edit()

def build(app):
    app.add_system(EditSystem())
"""


@pytest.fixture
def editing(mod):
    """The folder of a mod with EDITING_MOD and RULES."""
    mod(RULES, "editing/rules.toml")
    return mod(EDITING_MOD, "editing/plugin.py").parent


def play_edits(game, *edits):
    """Plays one Edit for each of these functions, so that the mod's system calls the function."""
    module = game.mod("editing")
    module.pending += edits
    game.play(*[module.Edit()] * len(edits))


def edit_plainly(pos, action, terrain, in_steps):
    """Edits a hex with esper's calls. `in_steps` chooses between two ways to create or delete a tile."""
    tile = tile_at(pos)
    if tile is None and in_steps:
        esper.add_component(esper.create_entity(pos), Terrain(terrain))
    elif tile is None:
        esper.create_entity(pos, Terrain(terrain))
    elif action == "remove":
        esper.delete_entity(tile, immediate=in_steps)
    elif action == "state" and not esper.has_component(tile, States):
        esper.add_component(tile, States(("wet",)))
    elif action == "state":
        esper.remove_component(tile, States)
    else:
        esper.add_component(tile, Terrain(terrain))


def edit_with_helpers(pos, action, terrain, in_steps):
    """Makes the same edit as `edit_plainly`, with the engine's functions."""
    tile = tile_at(pos)
    if tile is None:
        add_tile(pos, terrain)
    elif action == "remove":
        remove_tile(pos)
    elif action == "state" and not esper.has_component(tile, States):
        set_state([pos], "wet")
    elif action == "state":
        set_state([pos], "wet", held=False)
    else:
        set_terrain(pos, terrain)


def random_edits(seed, edit, center, count):
    """Returns functions that each edit five random hexes in one frame. A hex may be edited twice."""
    rng = Random(seed)
    hexes = center.spiral(3)

    def steps():
        actions = ["change", "change", "remove", "state"]
        return [(rng.choice(hexes), rng.choice(actions), rng.choice(TERRAINS), rng.random() < 0.5) for _ in range(5)]

    def apply(steps):
        for step in steps:
            edit(*step)

    return [partial(apply, steps()) for _ in range(count)]


def consequences(center):
    """Returns what the game derives from the tiles near a hex: routes, sight, edges, coming changes and arrays."""
    hexes = center.spiral(4)

    def cost(pos):
        return move_cost_at(pos) if pos in hexes else None

    land = read_land(hexes, 0)
    return {
        "routes": [find_path(center, goal, cost) for goal in center.ring(3)],
        "sight": set(resource(Fog).in_view),
        "edges": [edge_between(pos, pos + EAST) for pos in hexes],
        "changes": [(batch.rule, list(batch.by_cell())) for batch in coming_changes()],
        "arrays": [land.hexes(land.matches(word) & land.tiles) for word in (*TERRAINS, "wet")],
    }


def add_explorer(center):
    """Gives the sandbox a fog, and an entity whose sight lifts it."""
    set_resource(Fog())
    esper.create_entity(center, Explorer(), Vision(4))


def history_of_edits(game, seed, edit):
    """Plays twelve random edits and a few turns. Returns the consequences, state and events after each edit."""
    game.play(*[GrowFrontier()] * 5)
    center = resource(Home).pos
    add_explorer(center)
    history = []
    for number, random_edit in enumerate(random_edits(seed, edit, center, 12)):
        play_edits(game, random_edit)
        history.append({"derived": consequences(center), "state": saved_state(game), "events": event_checksum()})
        if number % 4 == 3:
            game.play(PassTurn())
    return history


@pytest.mark.parametrize("seed", slow_after(1, range(8)))
def test_plain_esper_and_the_helpers_give_the_same_game_as_loading_it_afresh(seed, editing):
    plain = history_of_edits(Game(seed, [editing], "sandbox"), seed, edit_plainly)
    game = Game(seed, [editing], "sandbox")
    helped = history_of_edits(game, seed, edit_with_helpers)
    for key in ("derived", "state", "events"):
        assert [step[key] for step in plain] == [step[key] for step in helped], key
    assert len({step["state"] for step in plain}) == 12

    # Both games could have the same stale cache. A loaded game has no caches, so it would reveal that.
    center = resource(Home).pos
    before = consequences(center)
    loaded = Game.load(game.save(), [editing])
    resource(Fog).in_view = set()
    # Any command makes the Explorer recompute its sight.
    play_edits(loaded, lambda: None)
    assert consequences(center) == before


@pytest.mark.slow
@pytest.mark.pixels
@pytest.mark.parametrize("seed", range(2))
def test_plain_esper_and_the_helpers_give_the_same_picture_as_painting_it_afresh(seed, window, editing):
    pictures = []
    for edit in (edit_plainly, edit_with_helpers):
        desk = desk_without_panels(editing, seed=seed, volume=0, reduced_motion=True)
        desk.game.play(*[GrowFrontier()] * 4)
        desk.wait(0.2)
        untouched = read_pixels(window)
        play_edits(desk.game, *random_edits(seed, edit, resource(Home).pos, 6))
        pictures.append(read_pixels(window))
    assert (pictures[0] == pictures[1]).all()
    assert (pictures[0] != untouched).mean() > 0.05
    reload_pictures()
    desk.do()
    assert np.abs(pictures[0] - read_pixels(window)).max() <= 4


def tiles_with_parts():
    """Returns, for each hex, every component of its tile that undo must restore."""
    kinds = (Terrain, Sprite, Site, River, Road, Coat, States)
    return {pos: [esper.try_component(tile, kind) for kind in kinds] for pos, tile in resource(Tiles).at.items()}


@pytest.mark.parametrize("seed", slow_after(1, range(8)))
def test_the_editor_undoes_and_redoes_any_plain_edit(seed, editing):
    rng = Random(seed)
    parts = [
        PINK,
        Site("village", "Oakham"),
        River((0,), 3),
        Road("trade", (1,)),
        Coat("#ff0000", 0.5),
        States(("wet",)),
    ]
    parts += map(Terrain, TERRAINS)
    game = Game.from_picture("g g f\n f g", LEGEND, [editing])
    hexes = list(resource(Tiles).at)

    def edit():
        for _ in range(4):
            pos = rng.choice(hexes)
            tile = tile_at(pos)
            part = rng.choice(parts)
            if tile is None:
                esper.create_entity(pos, Terrain("grass"), part)
            elif rng.random() < 0.3:
                esper.delete_entity(tile)
            elif rng.random() < 0.2 and type(part) is not Terrain:
                esper.try_remove_component(tile, type(part))
            else:
                esper.add_component(tile, part)
        # Every edit must change something, so that each is one step of undo.
        esper.create_entity(HexPos(10 + len(maps), 0), Terrain("snow"))

    maps = [tiles_with_parts()]
    for _ in range(15):
        play_edits(game, edit)
        maps.append(tiles_with_parts())
    for expected in reversed(maps[:-1]):
        game.play(Undo())
        assert tiles_with_parts() == expected
    for expected in maps[1:]:
        game.play(Redo())
        assert tiles_with_parts() == expected


def test_a_mod_gets_esper_itself(mod):
    game = Game(1, [mod("import esper\ndef build(app): pass", "plain/plugin.py").parent], "sandbox")
    assert game.mod("plain").esper is esper is sys.modules["esper"]


def test_each_edit_emits_its_event():
    game = Game.from_picture("g", LEGEND)
    events = watch(game, object)
    tile = esper.create_entity(EAST, Terrain("grass"))
    esper.add_component(tile, Terrain("grass"))
    esper.add_component(tile, Terrain("forest"))
    esper.add_component(tile, EAST * 2)
    esper.remove_component(tile, Terrain)
    game.settle()
    assert events == [
        TileGrown(EAST),
        TerrainChanged(EAST, "grass", "forest"),
        TileRemoved(EAST),
        TileGrown(EAST * 2),
        TileRemoved(EAST * 2),
    ]
    assert list(resource(Tiles).at) == [ORIGIN]


def test_a_tile_is_deleted_at_once_and_deleting_twice_is_harmless():
    game = Game.from_picture("g f", LEGEND)
    for entity in (tile_at(EAST), esper.create_entity()):
        esper.delete_entity(entity)
        assert tile_at(EAST) is None
        game.step()
        esper.delete_entity(entity)
        game.step()
    assert game.picture(LEGEND) == "g"


def test_a_refused_edit_changes_nothing():
    game = Game.from_picture("g f", LEGEND)
    other = esper.create_entity(EAST)
    before = saved_state(game)
    for edit in (
        lambda: esper.create_entity(EAST, Terrain("snow")),
        lambda: esper.add_component(other, Terrain("snow")),
        lambda: esper.add_component(tile_at(ORIGIN), EAST),
    ):
        with pytest.raises(UserError, match="has a tile already"):
            edit()
    for edit in (
        lambda: esper.create_entity(EAST * 5, Terrain("forrest")),
        lambda: esper.add_component(tile_at(EAST), Terrain("forrest")),
    ):
        with pytest.raises(UserError, match=r'no terrain "forrest"\. Did you mean "forest"'):
            edit()
    assert saved_state(game) == before


@pytest.mark.parametrize(
    ("part", "message"),
    [
        (Site("vilage"), 'no site "vilage". Did you mean "village"'),
        (Road("nope"), 'no road "nope"'),
        (States(("nope",)), 'no state "nope"'),
        (States("burning"), "takes a tuple"),
        (States(["burning"]), "tuples, not lists"),
        (Coat("#ff0000", 1, ["oak"]), "tuples, not lists"),
        (HexPos(18 / 2, 0), "whole numbers"),
        (Growing, "not the class"),
    ],
)
def test_a_component_that_would_fail_later_is_refused_at_the_call(part, message):
    game = Game.from_picture("g", LEGEND)
    before = saved_state(game)
    with pytest.raises(UserError, match=message):
        esper.add_component(tile_at(ORIGIN), part)
    with pytest.raises(UserError, match=message):
        esper.create_entity(EAST, Terrain("grass"), part)
    assert saved_state(game) == before


def test_a_plain_tuple_is_refused_as_a_tiles_hex():
    Game.from_picture("g", LEGEND)
    with pytest.raises(UserError, match="must be a HexPos"):
        esper.create_entity((9, 0), Terrain("grass"))


def test_esper_is_unchanged_in_a_world_that_is_not_a_game():
    esper.switch_world("plain")
    first = esper.create_entity(ORIGIN, Terrain("anything"))
    second = esper.create_entity(ORIGIN, Terrain("anything"))
    esper.delete_entity(first)
    assert esper.components_for_entity(second) == (ORIGIN, Terrain("anything"))
    assert len(esper.get_component(Terrain)) == 2


def test_a_tiles_own_sprite_outlasts_saving_and_new_rules_but_not_a_new_terrain(mod, tmp_path):
    game = Game.from_picture("g g", LEGEND)
    default = esper.component_for_entity(tile_at(EAST), Sprite)
    esper.add_component(tile_at(ORIGIN), PINK)
    esper.create_entity(EAST * 2, Terrain("grass"), PINK)
    for name in ("first", "second"):
        game = Game.load(game.save(tmp_path / f"{name}.json"))
    game.play(reloading(mod('terrain.grass.color = "#010203"')))
    default = replace(default, color="#010203")
    assert [esper.component_for_entity(tile_at(EAST * q), Sprite) for q in range(3)] == [PINK, default, PINK]
    assert esper.remove_component(tile_at(ORIGIN), Sprite) == PINK
    assert esper.component_for_entity(tile_at(ORIGIN), Sprite) == default
    esper.add_component(tile_at(EAST * 2), Terrain("snow"))
    assert esper.component_for_entity(tile_at(EAST * 2), Sprite) not in (PINK, default)
    assert not resource(Tiles).with_own_sprite


@pytest.mark.pixels
@pytest.mark.parametrize("part", [Sprite("#ff00ff"), Coat("#ff00ff", 1)])
def test_a_new_look_is_drawn_in_the_next_frame_with_no_event(window, part):
    desk = desk_without_panels(volume=0, reduced_motion=True)
    tile = tile_at(resource(Home).pos)
    set_terrain(resource(Home).pos, "desert")
    esper.add_component(tile, part)
    assert esper.has_component(tile, Redraw)
    desk.game.step()
    red, green, blue = np.median(read_pixels(window)[340:380, 620:660], axis=(0, 1))
    assert min(red, blue) > green + 100
    assert not esper.get_component(Redraw)


def test_picking_tags_the_tile_under_the_pointer_and_no_save_holds_a_tag():
    desk = Desk()
    home = resource(Home).pos
    desk.game.play(GrowFrontier())
    before = saved_state(desk.game)
    for pos in (home, home + EAST):
        desk.point_at(pos)
        assert esper.get_component(Hovered) == [(tile_at(pos), Hovered())]
        assert saved_state(desk.game) == before
    query = esper.get_component(Terrain)
    desk.game.step()
    assert esper.get_component(Terrain) is query
    desk.leave_window()
    assert not esper.get_component(Hovered)


def test_a_spawn_point_waits_through_a_save_and_then_its_own_entity_becomes_the_tile(tmp_path):
    game = Game.from_picture("g", LEGEND, ["classic"])
    spawn_point = esper.create_entity(EAST, SpawnPoint(ORIGIN))
    game = Game.load(game.save(tmp_path / "game.json"), ["classic"])
    game.play(PassTurn())
    assert tile_at(EAST) is None
    esper.add_component(spawn_point, Growing())
    game.settle()
    assert tile_at(EAST) == spawn_point
    assert esper.component_for_entity(spawn_point, Terrain).id == terrain_at(EAST)
    assert esper.has_component(spawn_point, Sprite)
    assert not esper.get_component(SpawnPoint)
    assert not esper.get_component(Growing)


def test_a_spawn_point_that_cannot_grow_is_deleted(mod):
    game = Game.from_picture("g", LEGEND, [mod("world.radius = 2")])
    on_a_tile = esper.create_entity(ORIGIN, SpawnPoint(), Growing())
    outside = esper.create_entity(EAST * 3, SpawnPoint(), Growing())
    first = esper.create_entity(EAST, SpawnPoint(), Growing())
    second = esper.create_entity(EAST, SpawnPoint(), Growing())
    waiting = esper.create_entity(EAST, SpawnPoint())
    game.settle()
    assert [entity for entity in (on_a_tile, outside, first, second, waiting) if esper.entity_exists(entity)] == [first]


@pytest.mark.parametrize("parent", [HexPos(5, 5), 2])
def test_a_parent_that_is_no_neighbouring_hex_is_named(parent):
    game = Game.from_picture("g", LEGEND)
    esper.create_entity(EAST, SpawnPoint(parent), Growing())
    with pytest.raises(UserError, match="must be a neighbouring HexPos"):
        game.settle()


@pytest.mark.parametrize(
    ("keys", "message"),
    [({"color": "red"}, "not a colour"), ({"props": ["oak"]}, "as tuples"), ({"height": 40}, "from -2 to 6")],
)
def test_a_sprite_that_could_not_be_drawn_is_refused_where_it_is_written(keys, message):
    with pytest.raises((ValueError, TypeError), match=message):
        replace(PINK, **keys)
