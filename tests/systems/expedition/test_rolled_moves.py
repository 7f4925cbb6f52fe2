"""The moves that only mods use: those that are rolled, and feinting, hiding and bolting."""

from collections import Counter

import esper
import pytest

from components import Health, UserError
from components.expedition import Act, EndDay, Fooled, WalkTo
from systems import set_terrain
from systems.actors import attempt, position_of
from systems.expedition import here, heroes, monsters, next_beacon, stores
from tests.support.meadow import EAST, arena, health, health_of, last_notice, put_monster, stand_on
from tests.support.mod_loading import rules_of
from tests.support.run_state import gear, party_mover, preview, refresh_party

ROLLED = """
action.strike.slots = "strike_slots"
action.blow.slots = "attack"
class.plain.might = 0.5
monster.boar.aim = 0.55
ground.cover.wooded = 0.15
item.shield.armor = 1
"""
SLY = 'party.actions = ["strike", "feint", "hide"]\nclass.plain.wits = 1\n'


def test_cover_spoils_a_rolled_moves_aim_high_ground_adds_a_slot_and_armour_takes_one(mod):
    arena(mod, ROLLED)
    boar = put_monster("boar", EAST)
    pos = position_of(boar)

    def chances():
        """Returns the chance of each slot of a hero's strike, and of the boar's blow."""
        strike = attempt(heroes()[1], "strike", pos)
        blow = attempt(boar, "blow", here())
        return strike.check.chances, blow.check.chances

    assert chances() == ((0.5,) * 2, (0.55,) * 2)
    set_terrain(here(), "hill")
    assert chances() == ((0.5,) * 3, (0.55,) * 2)
    set_terrain(pos, "wood")
    gear().append("shield")
    assert chances() == ((0.35,) * 3, (0.55,))


@pytest.mark.parametrize("focus", [0, 1])
def test_a_rolled_move_falls_at_its_odds_and_a_focus_makes_one_slot_certain(mod, focus):
    game = arena(mod, ROLLED)
    boar = put_monster("boar", EAST)
    strike = Act(0, "strike", position_of(boar), focus)
    odds = attempt(heroes()[0], "strike", strike.pos).check.spread(focus)
    assert not preview(strike).after.is_certain
    wounds = Counter()
    for _ in range(400):
        esper.add_component(boar, Health(9, 9))
        refresh_party()
        stores().focus = 1
        game.play(strike)
        wounds[9 - health_of(boar)] += 1
    assert stores().focus == 1 - focus
    assert [wounds[count] / 400 for count in range(3)] == pytest.approx(odds, abs=0.07)


def test_a_feint_lays_a_monster_open_and_spoils_its_blow(mod):
    game = arena(mod, SLY + "monster.troll.attack = 4")
    troll = put_monster("troll", EAST, health=20)
    game.play(Act(0, "feint", here() + EAST), Act(1, "strike", here() + EAST), EndDay())
    assert health_of(troll) == 20 - 2 - 2
    assert sum(health()) == 30 - 2


def test_hiding_is_easier_in_a_wood_and_the_monster_ignores_the_party_for_a_while(mod):
    game = arena(mod, SLY + "class.plain.stealth = 1\nfight = { fooled_turns = 2, sneak_slots = 3 }")
    boar = put_monster("boar", -EAST * 2)
    in_the_open = attempt(heroes()[0], "hide", position_of(boar)).check.chances
    set_terrain(here(), "wood")
    in_the_wood = attempt(heroes()[0], "hide", position_of(boar)).check.chances
    assert len(in_the_open) == 2
    assert len(in_the_wood) == 3
    game.play(Act(0, "hide", position_of(boar)), EndDay(), EndDay())
    assert health() == [10] * 3
    assert not esper.has_component(boar, Fooled)
    game.play(EndDay())
    assert sum(health()) < 30


def test_failing_to_hide_costs_a_step_tomorrow(mod):
    game = arena(mod, SLY + "class.plain.stealth = 0\nmonster.troll.movement = 0")
    troll = put_monster("troll", EAST * 4)
    game.play(Act(0, "hide", position_of(troll)), EndDay())
    assert party_mover().points == 3


def test_nobody_hides_from_a_guardian(mod):
    game = arena(mod, SLY + 'beacons.guardians = ["colossus"]\nmonster.colossus.escort = []')
    stand_on(game, next_beacon() - EAST)
    game.play(Act(0, "hide", next_beacon()))
    assert last_notice() == "Nothing gets past a guardian."
    game.play(WalkTo(next_beacon()))
    assert last_notice() == "A monster is in the way."


@pytest.mark.parametrize(("left", "bolts"), [(1, True), (2, False)])
def test_a_monster_that_can_bolt_does_so_at_its_last_point_of_health_as_the_forecast_says(mod, left, bolts):
    game = arena(mod, 'monster.troll.actions = ["bolt"]')
    troll = put_monster("troll", EAST, health=left + 2)
    strike = Act(0, "strike", here() + EAST)
    assert (troll not in preview(strike).night.places) == bolts
    game.play(strike, EndDay())
    assert (monsters() == {}) == bolts
    assert (health() == [10] * 3) == bolts


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ('skill = "mihgt", each.wounds = 1', 'mean "might"'),
        ("each.wounds = 1", "no effect without a `skill` or `power`"),
        ("power = 1, slots = 2, each.wounds = 1", "`slots` has no effect without a `skill`"),
        ('skill = "might"', "it does nothing"),
        ('skill = "might", slots = "3", each.wounds = 1', "without quotes"),
        ('skill = "might", slots = 2, need = 3, each.wounds = 1', "3 of only 2"),
        ("range = 0, success.wounds = 1", "`range` is 0"),
        ("range = [3, 1], success.wounds = 1", "the lower first"),
    ],
)
def test_a_modders_mistakes_in_an_action_are_named(mod, keys, message):
    with pytest.raises(UserError, match=message):
        rules_of(mod(f"action.own = {{ {keys} }}"))
