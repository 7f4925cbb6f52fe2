import re
from collections import Counter

import esper
import pytest

from components import Coat, Ending, Fog, HexPos, Hover, Sprite, Terrain, UserError
from components.expedition import (
    Camp,
    Choose,
    ClassRule,
    Encounter,
    EndDay,
    EventRule,
    ItemRule,
    MonsterRule,
    Plant,
    Today,
    WalkTo,
)
from components.expedition.run_state import Blight
from components.expedition.run_view import Doomed, Preview, Reveal
from components.messages import ReloadRules
from game.game import Game
from game.mods.loading import load
from game.saves.save_file import to_bytes
from systems import (
    has_resource,
    is_known,
    resource,
    rules,
    set_terrain,
    terrain_at,
    terrain_rule_at,
    tile_at,
)
from systems.debug import explanation
from systems.expedition import beacons, days_until_blight, here, is_blighted, next_beacon, stores
from systems.expedition.blight import taken_tonight
from systems.expedition.party import gear, party_mover, party_state
from systems.expedition.view import encounter
from tests.support.desk import Desk, texts
from tests.support.meadow import EAST, MEADOW, health, last_notice, meadow, put_site, set_health
from tests.support.worlds import world_of


@pytest.mark.parametrize("step", HexPos(0, 0).neighbors())
def test_the_world_grows_at_the_edge_of_sight_in_every_direction(mod, step):
    game = meadow(mod, "beacons.out = [1, 1.2]")
    start = here()
    for _ in range(3):
        game.play(WalkTo(here() + step * 4))
    assert (here(), resource(Today).day) == (start + step * 12, 3)
    walked_past = {pos for count in range(13) for pos in (start + step * count).spiral(4)}
    assert {pos for _, (pos, _, _) in esper.get_components(HexPos, Terrain, Sprite)} == walked_past
    assert resource(Fog) == Fog(known=walked_past, in_view=set(here().spiral(4)))


def test_sight_and_routes_follow_a_change_of_terrain(mod):
    desk = Desk([mod(MEADOW)], "expedition")
    start = here()
    behind = start + EAST * 2
    desk.point_at(behind)
    assert resource(Preview).cost == 2
    set_terrain(start + EAST, "wood")
    desk.wait()
    assert is_known(behind)
    assert behind not in resource(Fog).in_view
    assert (len(resource(Preview).route), resource(Preview).cost, resource(Preview).days) == (4, 3, (0, 0, 0))
    desk.click(*desk.screen_point(behind))
    assert (here(), party_mover().points) == (behind, 1)


def test_a_walk_ends_with_the_days_movement_but_one_step_is_always_allowed(mod):
    game = meadow(mod, "day.movement = 2")
    start = here()
    game.play(WalkTo(start + EAST * 4))
    assert (here(), resource(Today).day) == (start + EAST * 2, 1)
    set_terrain(start + EAST * 3, "wood")
    game.play(WalkTo(start + EAST * 3))
    assert (here(), resource(Today).day, stores().supplies) == (start + EAST * 3, 2, 49)


def test_a_closed_goal_is_refused_with_the_reason_and_an_unknown_one_is_approached(mod):
    game = meadow(mod, "day.movement = 9")
    start = here()
    set_terrain(start - EAST * 2, "wall")
    game.play(WalkTo(start - EAST * 2))
    assert (here(), last_notice()) == (start, "The party cannot cross wall.")
    game.play(WalkTo(start + EAST * 7))
    assert here() == start + EAST * 7


@pytest.mark.parametrize(
    ("kind", "terrain", "left"), [("woodsman", "wood", 3), ("climber", "wall", 0), ("plain", "wood", 1)]
)
def test_a_class_bends_the_map(mod, kind, terrain, left):
    game = meadow(mod, "class.woodsman.costs.wooded = 1", classes=(kind, "plain", "plain"))
    set_terrain(here() + EAST, terrain)
    game.play(WalkTo(here() + EAST))
    assert (terrain_at(here()), party_mover().points) == (terrain, left)


def test_hills_and_scouts_see_further_and_night_less(mod):
    game = meadow(mod, "day = { days = 1, nights = 1 }", classes=("scout", "plain", "plain"))
    set_terrain(here(), "hill")
    game.settle()
    assert resource(Fog).in_view == set(here().spiral(6))
    game.play(EndDay())
    assert resource(Fog).in_view == set(here().spiral(4))


def test_seeing_new_land_brings_focus_back(mod):
    game = meadow(mod, "party = { focus = 0, tiles_per_focus = 18 }")
    game.play(WalkTo(here() + EAST * 4))
    assert stores().focus == 2


def test_tiles_are_the_endless_worlds_whichever_way_the_party_walked():
    game, world = Game(7), world_of(seed="7")
    for turn in range(6):
        game.play(WalkTo(sorted(resource(Fog).in_view)[turn * 37 % len(resource(Fog).in_view)]))
    assert len(party_state().trail) > 3
    assert all(terrain_at(pos) == world.terrain_at(pos) for pos in resource(Fog).known)


def test_commands_back_to_back_or_slowly_give_the_same_game():
    def play(idle_frames):
        game = Game(3)
        for command in (WalkTo(next_beacon()), Plant("moat", here() + EAST), Choose("leave"), EndDay(), Camp()) * 5:
            game.send(command)
            for _ in range(idle_frames):
                game.step(0.37)
        game.settle()
        return to_bytes(game.snapshot())

    assert play(0) == play(1) == play(30)


def test_new_rules_leave_grown_land_standing_but_change_its_look(mod):
    game = meadow(mod)
    start = here()
    new = mod('terrain.grass = { color = "#123", weight = 0 }\nterrain.sand.color = "#fe9"')
    game.play(ReloadRules(load([mod(MEADOW, "meadow.toml"), new]).rules.document), WalkTo(start + EAST))
    assert {terrain_at(pos) for pos in start.spiral(4)} == {"grass"}
    assert esper.component_for_entity(tile_at(start), Sprite).color == "#123"
    assert terrain_at(start + EAST * 5) == "sand"


def test_a_hex_feeds_you_once_and_camping_takes_a_whole_day(mod):
    game = meadow(mod)
    set_health(5, 10, 10)
    game.play(Camp(), Camp())
    assert (stores().supplies, resource(Today).day, health()) == (50, 3, [7, 10, 10])
    game.play(WalkTo(here() + EAST), Camp())
    assert resource(Today).day == 3
    assert "whole day" in last_notice()


def test_without_supplies_the_party_starves(mod):
    game = meadow(mod, "difficulty.normal.supplies = 1\nday.hunger = 5")
    game.play(EndDay(), EndDay())
    assert health() == [5, 5, 5]
    game.play(EndDay(), EndDay())
    assert (resource(Ending).cause, resource(Today).day, last_notice()) == ("hunger", 3, "The expedition is over.")


def test_the_blight_comes_exactly_when_the_compass_says(mod):
    game = meadow(mod, "blight.damage = 0")
    watched = [*here().spiral(9), next_beacon()]
    promised = {pos: days_until_blight(pos) for pos in watched}
    while not has_resource(Ending):
        tonight, day = taken_tonight(), resource(Today).day
        assert not any(map(is_blighted, tonight))
        game.play(EndDay())
        assert all(map(is_blighted, tonight))
        assert {pos for pos in watched if is_blighted(pos)} == {pos for pos in watched if promised[pos] <= day}
    (taken,) = (beacon.number for pos, beacon in beacons() if is_blighted(pos))
    assert resource(Ending).text == f"The Blight has taken beacon {taken + 1}, unlit."
    assert len(esper.get_component(Coat)) == len(resource(Fog).known)


def test_the_blight_hurts_ends_foraging_and_ruins_sites(mod):
    game = meadow(mod, "blight.grace = 0")
    village = put_site("village", EAST)
    game.play(EndDay(), Camp(), WalkTo(village))
    assert (health(), stores().supplies, has_resource(Encounter)) == ([7] * 3, 48, False)
    assert "ruined" in last_notice()


def test_the_blight_follows_a_party_that_leaves_the_beaten_track(mod):
    game = meadow(mod, "day.movement = 30\nblight.grace = 99")
    away = here() - next_beacon()
    for _ in range(8):
        game.play(WalkTo(here() + away))
    assert here().distance(resource(Blight).origin) > 60
    assert days_until_blight(here()) is not None


OWN_EVENT = """
mod.replaces = ["event"]
[event.bridge]
at = ["ruin"]
choice.cross = { text = "Cross", skill = "wits", slots = 4, need = 3, success.gold = 1, stay = true }
choice.trade = { text = "Trade", price.gold = 2, success = { item = "rope", seed = "moat", reveal = 7, blight = 2 } }
"""


def test_an_event_is_data_that_a_modder_can_write(mod):
    game = meadow(mod, OWN_EVENT)
    ruin = put_site("ruin", EAST)
    game.play(WalkTo(ruin), Choose(".trade"), Choose("leave"), WalkTo(ruin))
    held = stores()
    assert (held.gold, gear(), held.seeds[-1], resource(Blight).wait) == (3, ["rope"], "moat", 6)
    assert resource(Fog).known >= set(ruin.spiral(7))
    assert last_notice() == "There is nothing more here."


def test_a_modders_slips_in_an_event_are_named(mod):
    slips = OWN_EVENT.replace('"rope"', '"rop"').replace("need = 3", "need = 5").replace('"ruin"', '"ruins"')
    with pytest.raises(UserError, match=r'(?s)mean "ruin".*cross: it needs 5 of only 4.*success.item: .*mean "rope"'):
        load([mod(slips)])


@pytest.mark.parametrize("focus", [0, 1])
def test_the_odds_shown_at_a_site_are_the_odds_observed(mod, focus):
    desk = Desk([mod(MEADOW, "meadow.toml"), mod(OWN_EVENT + '[party]\nclasses = ["scout"]')], "expedition")
    desk.game.play(WalkTo(put_site("ruin", EAST)))
    stores().focus = resource(Reveal).focus = focus
    promised = int(next(odds[1] for text in texts(encounter.panel()) if (odds := re.match(r"(\d+)%", text)))) / 100
    desk.game.reschedule(view=False)
    successes = 0
    for _ in range(1500):
        stores().focus = focus
        desk.game.play(Choose(".cross", focus))
        successes += sum(resource(Encounter).rolls[0].slots) >= 3
    assert 0.1 < promised < 0.9
    assert successes / 1500 == pytest.approx(promised, abs=0.04)


def test_with_only_impassable_terrain_an_expedition_is_refused_but_the_sandbox_works(mod):
    rock = mod('mod.replaces = ["terrain"]\nterrain.rock = { color = "#888", passable = false }')
    with pytest.raises(UserError, match="no terrain is passable"):
        Game(1, [rock])
    Game(1, [rock], "sandbox")
    assert terrain_at(HexPos(0, 0)) == "rock"


def test_a_world_of_nine_tenths_water_gets_a_boat_or_a_reason(mod):
    wet = mod("field.elevation = { range = [0, 0.335], middle = 0.5, scale = 96, detail = 5, origin = [0, 1] }")
    far = mod("beacons = { nearest = 50, furthest = 56 }", "far.toml")
    Game(3, [wet, far])
    assert terrain_rule_at(here()).passable
    assert all(terrain_rule_at(pos).passable for pos, _ in beacons())
    assert gear() == ["boat"]
    with pytest.raises(UserError, match="too little connected ground"):
        Game(
            1,
            [far, mod("field.elevation.origin = [0, 1]\nfield.elevation.range = [0, 0.305]\nitem.boat.remove = true")],
        )


def test_the_base_game_has_its_content_each_with_a_drawing():
    base = load().rules
    kinds = {kind: base.entries(kind) for kind in (ClassRule, MonsterRule, ItemRule)}
    assert [len(entries) >= least for entries, least in zip(kinds.values(), (5, 6, 12), strict=True)] == [True] * 3
    drawings = [rule.prop for entries in (*kinds.values(), base.site) for rule in entries.values()]
    assert None not in drawings
    assert len(set(drawings)) == len(drawings)
    at = Counter(site for event in base.entries(EventRule).values() for site in event.at)
    assert at.keys() == base.site.keys()
    assert at["ruin"] >= 20


def test_the_explanation_of_a_tile_at_the_edge_of_sight_names_no_unseen_land():
    desk = Desk(mode="expedition")
    desk.press("X")
    for pos in sorted(pos for pos in resource(Fog).known if not all(map(is_known, pos.neighbors()))):
        resource(Hover).tile = pos
        explainer = explanation.Explainer()
        words = set(re.findall(r"\w+", " ".join(texts(explainer.panel()))))
        assert (words & rules().terrain.keys(), list(explainer.shapes())) == ({terrain_at(pos)}, [])


def test_a_key_explains_the_hovered_tile():
    desk = Desk(mode="expedition")
    desk.point_at(here())
    desk.press("X")
    shown = texts(explanation.Explainer().panel())
    assert {f"Why {terrain_at(here())}?", "parent", "elevation", "Candidates", "elevation too high"} <= set(shown)


def test_the_map_warns_of_just_the_known_hexes_that_the_blight_takes_tonight(mod):
    desk = Desk([mod(MEADOW), mod("blight.grace = 1", "soon.toml")], "expedition")
    assert resource(Doomed).hexes == ()
    desk.game.play(EndDay())
    warned = set(resource(Doomed).hexes)
    desk.game.play(EndDay())
    assert here() in warned
    assert warned == set(filter(is_blighted, resource(Fog).known))
