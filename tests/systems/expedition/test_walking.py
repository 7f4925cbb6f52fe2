"""Walking, sight and the mist."""

import re

import esper
import pytest

from components import Fog, HexPos, Hover, Line, Road, Sprite, Terrain
from components.expedition import Act, Choose, Encounter, EndDay, Plant, TakeBoon, Today, WalkTo
from components.grid import DIRECTIONS
from game import Game
from systems import has_resource, is_known, resource, rules, set_terrain, terrain_at, tile_at
from systems.actors import position_of, sight_of
from systems.expedition import beacons, here, monsters, next_beacon, stores, the_party
from tests.support.desk import Desk
from tests.support.marks import slow_after
from tests.support.meadow import EAST, arena, health, last_notice, lay, put_monster, stand_on
from tests.support.run_state import chronicle_lines, known_monsters, party_mover, party_state, route_to
from tests.support.user import texts
from tests.support.worlds import world_of


def away_from_beacon():
    """Returns the step that leads furthest from the land that the leg has revealed."""
    return max(HexPos(0, 0).neighbors(), key=lambda step: next_beacon().distance(here() + step * 9))


@pytest.mark.parametrize("step", slow_after(1, HexPos(0, 0).neighbors()))
def test_the_world_grows_at_the_edge_of_sight_in_every_direction_and_the_fog_stays_lifted(mod, step):
    game = arena(mod)
    start = here()
    known = set(resource(Fog).known)
    for _ in range(3):
        game.play(WalkTo(here() + step * 4))
    assert here() == start + step * 12
    assert resource(Today).day == 3
    for count in range(13):
        known.update((start + step * count).spiral(4))
    assert {pos for _, (pos, _, _) in esper.get_components(HexPos, Terrain, Sprite)} == known
    assert resource(Fog) == Fog(known, in_view=known, stays_lifted=True)


def test_routes_follow_a_change_of_terrain(mod):
    game = arena(mod)
    behind = here() + EAST * 2
    assert len(route_to(behind)) == 3
    lay(game, "wood", [here() + EAST])
    assert len(route_to(behind)) == 4
    game.play(WalkTo(behind))
    assert here() == behind
    assert party_mover().points == 1


def test_a_walk_ends_with_the_days_movement_but_one_step_is_always_allowed(mod):
    game = arena(mod, "day.movement = 2")
    start = here()
    game.play(WalkTo(start + EAST * 4))
    assert here() == start + EAST * 2
    assert resource(Today).day == 1
    set_terrain(start + EAST * 3, "wood")
    game.play(WalkTo(start + EAST * 3))
    assert here() == start + EAST * 3
    assert resource(Today).day == 2


def test_a_closed_goal_is_refused_with_the_reason_and_a_walk_into_the_mist_ends_where_the_known_land_did(mod):
    game = arena(mod, "day.movement = 9")
    start = here()
    step = away_from_beacon()
    set_terrain(start - step * 2, "wall")
    game.play(WalkTo(start - step * 2))
    assert here() == start
    assert last_notice() == "The party cannot cross wall."
    edge = max(count for count in range(9) if is_known(start + step * count))
    game.play(WalkTo(start + step * 9))
    assert here() == start + step * edge


@pytest.mark.parametrize(
    ("kind", "terrain", "left"), [("woodsman", "wood", 3), ("climber", "wall", 0), ("plain", "wood", 1)]
)
def test_a_class_bends_the_map(mod, kind, terrain, left):
    game = arena(mod, "class.woodsman.costs.wooded = 1", hero=kind)
    set_terrain(here() + EAST, terrain)
    game.play(WalkTo(here() + EAST))
    assert terrain_at(here()) == terrain
    assert party_mover().points == left


def test_the_party_sees_further_from_a_hill(mod):
    game = arena(mod)
    lay(game, "hill", [here()])
    assert sight_of(the_party()) == 5
    assert resource(Fog).known >= set(here().spiral(5))


def test_a_heros_move_ends_the_days_walking(mod):
    game = arena(mod)
    start = here()
    put_monster("troll", EAST, health=20)
    game.play(Act(0, "strike", start + EAST))
    assert party_mover().points == 0
    game.play(WalkTo(start - EAST))
    assert resource(Today).day == 2
    assert sum(health()) == 28


def test_the_last_step_onto_the_beacon_is_free_even_after_a_heros_move(mod):
    game = arena(mod)
    beacon = next_beacon()
    stand_on(game, beacon - EAST)
    lay(game, "wood", [beacon])
    put_monster("wolf", EAST, health=1)
    game.play(Act(0, "strike", beacon), WalkTo(beacon))
    assert beacons()[0][1].lit
    assert resource(Today).day == 1


def test_a_monster_in_the_mist_keeps_still_and_stops_the_walk_that_reveals_it(mod):
    game = arena(mod, "monster.wolf = { sight = 9, movement = 9 }")
    start = here()
    step = away_from_beacon()
    hidden = next(count for count in range(6, 12) if not is_known(start + step * count))
    wolf = put_monster("wolf", step * hidden)
    game.play(EndDay())
    assert known_monsters() == {}
    assert position_of(wolf) == start + step * hidden
    assert health() == [10] * 3
    game.play(WalkTo(start + step * 4))
    assert here() == start + step * (hidden - 4)
    assert list(known_monsters()) == [wolf]


def test_a_monster_on_known_land_shows_however_far_the_party_walks(mod):
    game = arena(mod, "monster.troll.movement = 0")
    troll = put_monster("troll", -EAST * 4)
    game.play(WalkTo(here() + EAST * 4))
    assert position_of(troll) in resource(Fog).in_view
    assert list(known_monsters()) == [troll]


@pytest.mark.slow
def test_tiles_beyond_a_legs_own_land_are_the_endless_worlds_whichever_way_the_party_walked(mod):
    game = Game(7, [mod("leg.groups = 0\ndifficulty.normal.lead = -2")])
    world = world_of(seed="7")
    own = set(resource(Fog).known)
    for _ in range(4):
        game.play(WalkTo(here() + away_from_beacon() * 6))
        if has_resource(Encounter):
            game.play(Choose("leave"))
    found = resource(Fog).known - own
    assert len(party_state().trail) > 3
    assert len(found) > 10
    assert all(terrain_at(pos) == world.land_at(pos).terrain_at(pos) for pos in found)


@pytest.mark.slow
def test_commands_back_to_back_or_slowly_give_the_same_game():
    def play(idle_frames):
        game = Game(3)
        for command in (WalkTo(next_beacon()), Plant("moat", here() + EAST), Choose("leave"), EndDay()) * 5:
            game.send(command)
            for _ in range(idle_frames):
                game.step(0.37)
        return game.save().read_bytes()

    assert play(0) == play(1) == play(30)


def links_to_parent(desk):
    """Returns the lines that join the explained tile to the tile from which it grew."""
    return [line for line in desk.shapes(Line) if line.color == "circle"]


def terrain_explanation(desk):
    """Returns the texts of the panel that says why the hovered tile has its terrain."""
    (shown,) = [texts(panel) for panel in desk.panels() if any(text.startswith("Why ") for text in texts(panel))]
    return shown


@pytest.mark.slow
def test_the_explanation_of_a_tile_at_the_edge_of_the_mist_names_no_unseen_land():
    desk = Desk(mode="expedition")
    desk.press("X")
    edge = sorted(pos for pos in resource(Fog).known if not all(map(is_known, pos.neighbors())))
    assert edge
    for pos in edge:
        resource(Hover).tile = pos
        words = set(re.findall(r"\w+", " ".join(terrain_explanation(desk))))
        assert words & rules().terrain.keys() == {terrain_at(pos)}
        assert links_to_parent(desk) == []


@pytest.mark.slow
def test_a_key_explains_the_hovered_tile():
    desk = Desk(mode="expedition")
    desk.point_at(here())
    desk.press("X")
    shown = terrain_explanation(desk)
    assert {f"Why {terrain_at(here())}?", "parent", "elevation", "Candidates", "elevation too high"} <= set(shown)
    assert links_to_parent(desk)


def test_a_stray_monster_that_appears_on_new_land_stops_the_walk(mod):
    game = arena(mod, "difficulty.normal.monsters = 1\nfight = { safe_radius = 0, spacing = 1 }\nparty.sight = 2")
    for monster in monsters():
        esper.delete_entity(monster, immediate=True)
    step = away_from_beacon()
    start = here()
    game.play(WalkTo(start + step * 4))
    assert here() == start + step * 2
    assert chronicle_lines()[-1].startswith("You stop")


def test_a_days_first_step_reaches_a_neighbour_even_if_a_road_is_the_cheaper_way(mod):
    game = arena(mod, "day.movement = 1\nterrain.wood.move_cost = 5")
    goal = here() + EAST
    set_terrain(goal, "wood")
    for pos in (goal, here() + HexPos(0, 1)):
        esper.add_component(tile_at(pos), Road("trade"))
    game.play(EndDay(), WalkTo(goal))
    assert here() == goal


@pytest.mark.parametrize("seed", slow_after(1, range(6)))
def test_the_route_to_the_beacon_takes_the_days_that_its_clock_promises(seed, mod):
    calm = mod("beacons.guardians = []\nleg = { groups = 0, events = 0 }\ndifficulty.normal.lead = -6")
    desk = Desk([calm], "expedition", seed)
    promised = int(re.search(r"You need (\d+) days", desk.text())[1])
    assert promised > 2
    beacon = next_beacon()
    while here() != beacon:
        desk.game.play(WalkTo(beacon))
    assert resource(Today).day == promised


@pytest.mark.parametrize(("movement", "stops"), [(8, True), (1, False)])
def test_a_walk_stops_only_for_a_new_monster_that_would_attack_that_night(mod, movement, stops):
    game = arena(mod, f"monster.wolf = {{ movement = {movement}, sight = 8 }}")
    # The leg has revealed the land toward the beacon, so the party walks the other way.
    step = max(DIRECTIONS, key=lambda step: (here() + step * 9).distance(next_beacon()))
    start = here()
    wolf = put_monster("wolf", step * 7)
    assert not is_known(position_of(wolf))
    game.play(WalkTo(start + step * 4))
    assert is_known(position_of(wolf))
    assert (here() != start + step * 4) == stops


def test_a_boon_that_adds_movement_counts_on_the_morning_that_it_is_taken(mod):
    game = arena(mod, "boon.quick.movement = 1")
    stores().boons = ["quick"]
    game.play(TakeBoon("quick"))
    assert party_mover().points == 5
