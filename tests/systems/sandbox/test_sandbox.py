"""Growing, painting and undoing in the sandbox."""

import random
from dataclasses import replace

import esper
import pytest

from components import Camera, HexPos, Home, Sprite, Swatch, Terrain, TerrainChanged
from components.sandbox import Fill, Grow, GrowFrontier, Paint, PlaceMark, PlaceSite, PlaceStart, Redo, Undo
from game import Game
from systems import Tiles, resource, rules, terrain_at, tile_at
from tests.support.commands import reloading
from tests.support.desk import Desk
from tests.support.editor import editor_state
from tests.support.marks import slow_after
from tests.support.meadow import watch
from tests.support.user import widgets
from tests.support.worlds import PLAIN, bans

ONLY_SAND = 'terrain.sand.color = "#fe9"' + PLAIN
ONLY_MOSS = 'terrain.moss.color = "#0f0"' + PLAIN
LEGEND = {"g": "grass", "f": "forest", "o": "ocean"}


def terrain_by_hex():
    """Returns the terrain of each tile that is complete, which means that it has its sprite too."""
    return {pos: terrain.id for _, (pos, terrain, _) in esper.get_components(HexPos, Terrain, Sprite)}


def grow_random_tiles(game, clicks):
    """Grows from this many random tiles, and returns the commands that did so."""
    rng = random.Random(0)
    commands = []
    for _ in range(clicks):
        commands.append(Grow(rng.choice(sorted(resource(Tiles).at))))
        game.play(commands[-1])
    return commands


def test_it_starts_from_one_tile_and_a_click_fills_the_free_spawn_points():
    game = Game(1, mode="sandbox")
    (first,) = terrain_by_hex()
    game.play(Grow(first))
    assert set(terrain_by_hex()) == set(first.spiral(1))
    game.play(Grow(first), Grow(first + HexPos(9, 9)), Grow(first + HexPos(-1, 0)))
    assert len(terrain_by_hex()) == 10


def test_the_frontier_grows_a_ring_at_a_time_and_no_hex_has_two_tiles():
    game = Game(1, mode="sandbox")
    game.play(*[GrowFrontier()] * 5)
    assert set(terrain_by_hex()) == set(resource(Home).pos.spiral(5))
    grow_random_tiles(game, 40)
    before = set(terrain_by_hex())
    game.play(GrowFrontier())
    assert set(terrain_by_hex()) == {near for pos in before for near in pos.spiral(1)}
    assert len(esper.get_component(Terrain)) == len(terrain_by_hex())


def test_the_clicked_tile_is_the_parent_paint_included(mod):
    game = Game(1, ["classic", mod("generation.change_chance = 0")], "sandbox")
    first = resource(Home).pos
    second = first + HexPos(1, 0)
    game.play(Paint(first, "desert"), Grow(first), Paint(second, "ocean"), Grow(second))
    assert sorted(terrain_by_hex().values()) == ["desert"] * 6 + ["ocean"] * 4


def test_bans_and_inside_terrains_hold_under_the_players_hand(mod):
    terrains = """
terrain.sand.color = "#fe9"
terrain.ice = { color = "#fff", never_beside = ["fire"] }
terrain.fire = { color = "#f00", never_beside = ["fire"] }
terrain.well = { color = "#00f", inside = ["sand", "ice"], chance = 1 }
"""
    game = Game(1, [mod(terrains + PLAIN)], "sandbox")
    grow_random_tiles(game, 80)
    game.play(*[GrowFrontier()] * 10)
    grown = terrain_by_hex()
    pairs = {(grown[pos], grown[near]) for pos in grown for near in pos.neighbors() if near in grown}
    assert not pairs & bans(rules())
    assert {other for terrain, other in pairs if terrain == "well"} == {"sand", "ice"}
    assert ("fire", "sand") in pairs


def test_regrowing_equals_having_played_under_the_new_rules_and_keeps_paint(mod):
    rules_text = 'terrain.sand.color = "#fe9"\nterrain.snow.color = "#fff"\n'
    more = 'terrain.moss = { color = "#0f0", weight = 9 }\n'
    more += 'terrain.glade = { color = "#090", inside = ["moss"], chance = 1 }'
    new_rules = mod(rules_text + more + PLAIN, "new.toml")
    game = Game(5, [mod(rules_text + PLAIN)], "sandbox")
    first = resource(Home).pos
    clicks = grow_random_tiles(game, 20)
    later_commands = [Paint(first, "snow"), GrowFrontier(), GrowFrontier()]
    game.play(*later_commands)
    before = terrain_by_hex()
    entity = tile_at(first)

    game.play(reloading(new_rules))
    after = terrain_by_hex()
    assert tile_at(first) == entity
    assert after[first] == "snow"
    assert after.keys() == before.keys()
    assert {"moss", "glade"} <= set(after.values())

    fresh = Game(5, [new_rules], "sandbox")
    assert resource(Home).pos == first
    fresh.play(*clicks, *later_commands)
    assert terrain_by_hex() == after


def test_paint_of_a_terrain_that_is_then_removed_keeps_its_definition(mod):
    game = Game(1, mode="sandbox")
    first = resource(Home).pos
    game.play(Paint(first, "swamp"), reloading(mod("terrain.swamp.remove = true")), Grow(first))
    assert list(terrain_by_hex().values()).count("swamp") == 1
    assert rules().terrain[terrain_at(first)].move_cost == 3


def random_hex(rng):
    """Returns a hex that has a tile or borders one."""
    tile_pos = rng.choice(sorted(resource(Tiles).at) or [HexPos(0, 0)])
    return tile_pos + rng.choice(HexPos(0, 0).spiral(1))


def random_stroke(rng):
    """Returns the commands of one click or one drag with a random tool."""
    pos = random_hex(rng)
    other = random_hex(rng)
    terrain = rng.choice(["grass", "desert", "forest", "mountain"])
    brush = rng.choice([terrain, terrain, None])
    return rng.choice(
        [
            [Grow(pos)],
            [GrowFrontier()],
            [Paint(pos, brush, rng.randint(0, 2))],
            [Paint(pos, brush), Paint(other, brush, since=pos), Paint(random_hex(rng), brush, since=other)],
            [Fill(pos, terrain)],
            [PlaceSite(pos, rng.choice(["ruin", "village"]))],
            [PlaceStart(pos)],
            [PlaceMark(pos, "beacon")],
        ]
    )


@pytest.mark.parametrize("seed", slow_after(2, range(25)))
def test_undoing_any_run_of_edits_restores_the_world_and_redoing_brings_it_back(seed, tmp_path):
    rng = random.Random(seed)
    game = Game(seed, mode="sandbox")
    states = [editor_state()]
    for _ in range(25):
        if len(states) > 1 and rng.random() < 0.15:
            game.play(Undo())
            states.pop()
            assert editor_state() == states[-1]
        game.play(*random_stroke(rng))
        state = editor_state()
        if state != states[-1]:
            states.append(state)

    game = Game.load(game.save(tmp_path / "s.json"))
    for state in reversed(states[:-1]):
        game.play(Undo())
        assert editor_state() == state
    # An undo with nothing left to undo must not upset the redoing.
    game.play(Undo())
    for state in states[1:]:
        game.play(Redo())
        assert editor_state() == state


def test_undoing_past_a_change_of_rules_gives_what_those_rules_grow(mod):
    game = Game(1, [mod(ONLY_SAND)], "sandbox")
    game.play(GrowFrontier(), Paint(HexPos(0, 0), None, 1))
    game.play(reloading(mod(ONLY_MOSS)), Undo())
    assert list(terrain_by_hex().values()) == ["moss"] * 7


def test_fill_takes_one_patch_or_a_closed_hole_and_never_the_void():
    picture = """
         f f g
        f   f g
         f f o
    """
    game = Game.from_picture(picture, LEGEND)
    game.play(Fill(HexPos(0, 0), "ocean"), Fill(HexPos(1, -1), "grass"), Fill(HexPos(9, 9), "grass"))
    assert game.picture(LEGEND).splitlines() == [" o o g", "o g o g", " o o o"]


def name_of_selected_swatch(desk):
    for button in desk.buttons():
        if any(swatch.selected for swatch in widgets(button, Swatch)):
            return button.hint
    return None


def test_a_dragged_brush_paints_one_unbroken_stroke_that_one_undo_takes_back():
    desk = Desk(["classic"])
    first = resource(Home).pos
    last = first + HexPos(5, 0)
    camera_before = replace(resource(Camera))
    # These keys take the brush, make it larger, and choose the next terrain, which is forest.
    desk.press("2", "]", ".")
    desk.drag(desk.point_of(first), desk.point_of(last))
    assert terrain_by_hex() == {near: "forest" for pos in first.line_to(last) for near in pos.spiral(1)}
    assert resource(Camera) == camera_before

    desk.press("Ctrl+Z")
    assert list(terrain_by_hex()) == [first]
    desk.click_hex(first, "RightClick")
    assert name_of_selected_swatch(desk) == rules().terrain.name_of(terrain_at(first))


def test_painting_a_tile_with_its_own_terrain_changes_nothing_but_keeps_it_from_regrowing(mod):
    game = Game(1, [mod(ONLY_SAND)], "sandbox")
    first = resource(Home).pos
    changes = watch(game, TerrainChanged)
    game.play(Grow(first), Paint(first, "sand"))
    assert changes == []
    game.play(reloading(mod(ONLY_MOSS)))
    assert terrain_by_hex() == dict.fromkeys(first.neighbors(), "moss") | {first: "sand"}
    game.play(Undo())
    assert terrain_at(first) == "moss"
