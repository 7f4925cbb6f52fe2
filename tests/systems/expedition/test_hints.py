"""The hints of a first run teach what can be done right now, and the planting that they point at gains days."""

import pytest

from components import Decal, Ending, Wash
from components.expedition import EndDay
from components.expedition.view_state import HintState
from systems import has_resource, resource, surface
from systems.expedition import days_until_blight, here, next_beacon, stores, veins
from tests.support.commands import bot_named
from tests.support.desk import Desk
from tests.support.marks import slow_after
from tests.support.meadow import EAST, garden_desk, put_monster, stand_on
from tests.support.run_state import beacons_lit, party_mover


def clocks():
    return [days_until_blight(vein.target) for vein in veins().values()]


def suggestion(desk):
    desk.do()
    return None if desk.dialog() else resource(HintState).planting


@pytest.mark.parametrize("seed", slow_after(1, range(1, 21)))
def test_the_first_leg_points_at_a_planting_that_gains_days(seed):
    desk = Desk(mode="expedition", seed=seed)
    bot = bot_named("beeline")
    while not suggestion(desk):
        assert beacons_lit() == 0 and not has_resource(Ending)
        desk.game.play(bot())
    plant = suggestion(desk)
    (pointer,) = (decal for decal in desk.shapes(Decal) if decal.prop == "pointer")
    assert pointer.point[0] == surface(plant.pos)[0]

    before = clocks()
    desk.game.play(plant)
    gains = [after - days for days, after in zip(before, clocks(), strict=True)]
    assert min(gains) >= 0
    assert max(gains) > 0
    desk.game.play(EndDay())
    assert suggestion(desk) is None


def test_a_seed_that_would_gain_nothing_is_not_suggested(mod):
    desk = garden_desk(mod, "shaping = { toss = 1, plant_reach = 6 }")
    stores().seeds = ["pass", "moat"]
    bot = bot_named("beeline")
    while not suggestion(desk):
        desk.game.play(bot())
    assert suggestion(desk).seed == "moat"
    # A meadow on grass changes nothing for a vein.
    desk.press("1")
    assert suggestion(desk) is None
    assert not [wash for wash in desk.shapes(Wash) if wash.color == "hover" and wash.striped]


def test_the_lesson_on_fighting_waits_for_a_monster_that_a_hero_can_attack(mod):
    desk = garden_desk(mod, "shaping.most_seeds = 0")
    put_monster("troll", EAST * 3)
    desk.click_hex(here() + EAST)
    desk.do()
    assert resource(HintState).hint != "monster"
    desk.click_hex(here() + EAST)
    desk.do()
    assert resource(HintState).hint == "monster"


def test_the_free_step_onto_the_beacon_is_pointed_out_when_no_movement_is_left(mod):
    desk = garden_desk(mod)
    stand_on(desk.game, next_beacon() + EAST)
    party_mover().points = 0
    party_mover().rested = False
    desk.click_hex(here())
    desk.do()
    assert "Step on the beacon now" in desk.texts()
    assert not desk.button("End day").selected
    assert [decal.point[0] for decal in desk.shapes(Decal) if decal.prop == "pointer"] == [surface(next_beacon())[0]]
