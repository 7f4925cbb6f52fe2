import esper
import pytest

from components import HexPos, Sprite, Terrain
from components.errors import UserError
from components.expedition.party import WalkTo
from components.messages import ReloadRules
from components.world import Fog
from game.game import Game
from game.mods.loading import load
from systems import is_known, resource, set_terrain, terrain_at, terrain_rule_at, tile_at
from systems.expedition.preview import Preview
from systems.expedition.routes import the_party
from systems.overlays import explanation
from tests.support.desk import Desk, texts
from tests.support.worlds import world_of

MEADOW = """
mod.replaces = ["terrain", "field", "site"]
terrain.grass.color = "#9c6"
terrain.wood = { color = "#363", weight = 0, move_cost = 3, blocks_sight = true }
terrain.wall = { color = "#888", weight = 0, passable = false }
"""


def here():
    return the_party()[1]


@pytest.mark.parametrize("step", HexPos(0, 0).neighbors())
def test_the_world_grows_at_the_edge_of_sight_in_every_direction(mod, step):
    game = Game(1, [mod(MEADOW)])
    start = here()
    for _ in range(3):
        game.play(WalkTo(here() + step * 4))
    assert here() == start + step * 12
    walked_past = {pos for count in range(13) for pos in (start + step * count).spiral(4)}
    assert {pos for _, (pos, _, _) in esper.get_components(HexPos, Terrain, Sprite)} == walked_past
    assert resource(Fog) == Fog(known=walked_past, in_view=set(here().spiral(4)))


def test_sight_and_routes_follow_a_change_of_terrain(mod):
    desk = Desk([mod(MEADOW)], "expedition")
    start = here()
    behind = start + HexPos(2, 0)
    desk.point_at(behind)
    assert resource(Preview).cost == 2
    set_terrain(start + HexPos(1, 0), "wood")
    desk.wait()
    assert is_known(behind)
    assert behind not in resource(Fog).in_view
    assert (len(resource(Preview).route), resource(Preview).cost) == (4, 3)
    desk.click(*desk.screen_point(behind))
    assert (here(), the_party()[2].steps) == (behind, 3)


def test_the_party_stays_put_when_the_goal_is_closed_or_unknown(mod):
    game = Game(1, [mod(MEADOW)])
    start = here()
    set_terrain(start + HexPos(2, 0), "wall")
    game.play(WalkTo(start + HexPos(2, 0)), WalkTo(start + HexPos(5, 0)))
    assert here() == start


def test_tiles_are_the_endless_worlds_whichever_way_the_party_walked():
    game, world = Game(7), world_of(seed="7")
    for turn in range(12):
        game.play(WalkTo(sorted(resource(Fog).in_view)[turn * 37 % len(resource(Fog).in_view)]))
    assert the_party()[2].steps > 5
    assert all(terrain_at(pos) == world.terrain_at(pos) for pos in resource(Fog).known)


def test_commands_back_to_back_or_slowly_give_the_same_game(mod):
    def play(idle_frames):
        game = Game(1, [mod(MEADOW)])
        for goal in (HexPos(4, 0), HexPos(4, 4), HexPos(8, 4), HexPos(-2, -1)):
            game.send(WalkTo(goal))
            for _ in range(idle_frames):
                game.step(0.37)
        game.settle()
        return the_party(), resource(Fog)

    assert play(0) == play(1) == play(50)


def test_new_rules_leave_grown_land_standing_but_change_its_look(mod):
    game = Game(1, [mod(MEADOW)])
    start = here()
    new = MEADOW.replace('grass.color = "#9c6"', 'grass = { color = "#123", weight = 0 }\nterrain.sand.color = "#fe9"')
    game.play(ReloadRules(load([mod(new)]).rules.document), WalkTo(start + HexPos(1, 0)))
    assert {terrain_at(pos) for pos in start.spiral(4)} == {"grass"}
    assert esper.component_for_entity(tile_at(start), Sprite).color == "#123"
    assert terrain_at(start + HexPos(5, 0)) == "sand"


def test_with_only_impassable_terrain_an_expedition_is_refused_but_the_sandbox_works(mod):
    rock = mod('mod.replaces = ["terrain"]\nterrain.rock = { color = "#888", passable = false }')
    with pytest.raises(UserError, match="no terrain is passable"):
        Game(1, [rock])
    Game(1, [rock], "sandbox")
    assert terrain_at(HexPos(0, 0)) == "rock"


@pytest.mark.parametrize("seed", range(4))
def test_a_world_of_nine_tenths_water_starts_on_land(mod, seed):
    Game(seed, [mod("field.elevation.range = [0, 0.34]")])
    assert terrain_rule_at(here()).passable


def test_a_key_explains_the_hovered_tile():
    desk = Desk(mode="expedition")
    desk.point_at(here())
    desk.press("X")
    shown = texts(explanation.panel())
    assert {f"Why {terrain_at(here())}?", "parent", "elevation", "Candidates", "elevation too high"} <= set(shown)
