"""Fights: the heroes' moves, the monsters' and the guardians'."""

import esper
import pytest

from components import Ending, HexPos
from components.actors import Hunting
from components.expedition import (
    Act,
    AllStrike,
    BeaconRule,
    ClassRule,
    EndDay,
    Guardian,
    ItemRule,
    MonsterRule,
    Today,
    WalkTo,
)
from game import Game
from systems import has_resource, resource, set_state, set_terrain, terrain_at
from systems.actors import attempt, conditions_of, hurt, position_of
from systems.expedition import here, heroes, monsters, next_beacon, spawn_monster, the_party
from tests.support.meadow import (
    EAST,
    arena,
    health,
    health_of,
    kind_of,
    last_notice,
    lay,
    plant,
    put_monster,
    reload_arena,
    set_health,
    stand_on,
)
from tests.support.mod_loading import rules_of
from tests.support.probes import save_at_next_chance
from tests.support.run_state import gear, party_mover

GUARDIANS = ("warden", "briar_hart", "colossus")


def test_each_hero_has_one_move_a_day_and_one_command_has_the_rest_strike(mod):
    game = arena(mod)
    troll = put_monster("troll", EAST, health=20)
    game.play(Act(1, "strike", here() + EAST), Act(1, "strike", here() + EAST))
    assert health_of(troll) == 18
    assert last_notice() == "That hero has acted today."
    game.play(AllStrike(here() + EAST), AllStrike(here() + EAST))
    assert health_of(troll) == 14
    assert last_notice() == "Every hero has acted."
    game.play(EndDay())
    set_health(10, 0, 10)
    game.play(AllStrike(here() + EAST), Act(1, "strike", here() + EAST), Act(7, "strike", here()))
    assert health_of(troll) == 10
    assert last_notice() == "No standing hero has that move."


def test_heroes_who_are_not_needed_to_fell_a_monster_keep_their_move(mod):
    game = arena(mod)
    wolf = put_monster("wolf", EAST, health=3)
    troll = put_monster("troll", -EAST, health=9)
    game.play(AllStrike(here() + EAST), AllStrike(here() - EAST))
    assert health_of(wolf) == 0
    assert health_of(troll) == 7


def test_height_adds_a_wound_armour_takes_one_but_never_the_last_and_cover_counts_only_against_shots(mod):
    arena(mod, "item.shield.armor = 1", hero="ranger")
    boar = put_monster("boar", EAST)
    far = position_of(put_monster("wolf", -EAST * 2))

    def powers():
        strike = attempt(heroes()[1], "strike", here() + EAST)
        shot = attempt(heroes()[0], "shoot", far)
        blow = attempt(boar, "blow", here())
        return strike.power, shot.power, blow.power

    assert powers() == (2, 3, 2)
    set_terrain(here(), "hill")
    assert powers() == (3, 4, 2)
    set_terrain(here() + EAST, "wood")
    set_terrain(far, "wood")
    gear().append("shield")
    assert powers() == (3, 3, 1)
    gear().append("shield")
    assert powers() == (3, 3, 1)
    set_terrain(here() - EAST, "wood")
    assert attempt(heroes()[0], "shoot", far) == "The land in between blocks the view."


@pytest.mark.parametrize(
    ("ground", "wounds", "ends"), [("grass", 0, 3), ("pond", 4, 1), ("wall", 3, 1), ("burning", 3, 2), ("snare", 4, 2)]
)
def test_the_knight_shoves_and_whoever_is_pushed_into_harm_suffers_it(mod, ground, wounds, ends):
    game = arena(mod, hero="knight")
    bandit = put_monster("bandit", EAST, health=20)
    if ground in ("burning", "snare"):
        set_state([here() + EAST * 2], ground)
    else:
        set_terrain(here() + EAST * 2, ground)
    game.play(Act(0, "shove", here() + EAST))
    assert health_of(bandit) == 19 - wounds
    assert position_of(bandit) == here() + EAST * ends


def test_the_ranger_shoots_but_never_at_a_neighbour(mod):
    game = arena(mod, hero="ranger")
    near = put_monster("troll", EAST)
    far = put_monster("troll", -EAST * 3, health=20)
    game.play(Act(0, "shoot", position_of(near)))
    assert last_notice() == "That is too near."
    game.play(Act(0, "shoot", position_of(far)))
    assert health_of(near) == 4
    assert health_of(far) == 17


def test_the_scout_lures_a_monster_up_to_the_others_strikes(mod):
    game = arena(mod, hero="scout")
    boar = put_monster("boar", EAST * 4, health=20)
    game.play(Act(0, "lure", here() + EAST * 4), AllStrike(here() + EAST))
    assert position_of(boar) == here() + EAST
    assert health_of(boar) == 20 - 2 * 2


@pytest.mark.parametrize(("hero", "move", "first", "wounds"), [("knight", "shove", 1, 3), ("scout", "lure", 3, 2)])
def test_a_monster_that_is_pushed_into_another_hurts_both(mod, hero, move, first, wounds):
    game = arena(mod, hero=hero)
    pushed = put_monster("boar", EAST * first, health=9)
    other = put_monster("troll", EAST * 2, health=9)
    game.play(Act(0, move, position_of(pushed)))
    assert health_of(pushed) == 9 - wounds
    assert health_of(other) == 7
    assert position_of(pushed) == here() + EAST * first


def test_the_climber_drops_rocks_only_from_above(mod):
    game = arena(mod, hero="climber")
    boar = put_monster("boar", EAST * 2, health=20)
    game.play(Act(0, "rockfall", position_of(boar)))
    assert last_notice() == "It takes higher ground."
    set_terrain(here(), "hill")
    game.play(Act(0, "rockfall", position_of(boar)))
    assert health_of(boar) == 20 - 3 - 1


def test_the_scholar_turns_the_ground_under_a_monster_which_sticks_fast(mod):
    game = arena(mod, 'terrain.swamp = { color = "#666", weight = 0 }', hero="scholar")
    troll = put_monster("troll", EAST * 3, health=9)
    pos = position_of(troll)
    set_terrain(pos, "hill")
    game.play(Act(0, "upturn", pos))
    assert terrain_at(pos) == "swamp"
    assert list(conditions_of(troll)) == ["mired"]
    assert health_of(troll) == 7
    game.play(EndDay())
    assert position_of(troll) == pos
    assert conditions_of(troll) == {}
    assert health() == [10] * 3


@pytest.mark.parametrize(("alarm", "comes"), [(0, False), (4, True)])
def test_a_monster_near_one_that_is_hurt_joins_the_fight(mod, alarm, comes):
    game = arena(mod, f"fight.alarm = {alarm}\nmonster.boar.sight = 2\nmonster.troll.sight = 1", hero="ranger")
    troll = put_monster("troll", EAST * 3, health=20)
    boar = put_monster("boar", HexPos(3, -3))
    game.play(Act(0, "shoot", position_of(troll)), EndDay())
    assert esper.has_component(troll, Hunting)
    assert esper.has_component(boar, Hunting) == comes


def test_monsters_obey_sight_and_terrain_and_give_up_on_a_party_that_is_far_off(mod):
    game = arena(mod)
    wolf = put_monster("wolf", EAST * 3)
    lay(game, "wall", here().ring(1))
    game.play(EndDay())
    assert not esper.has_component(wolf, Hunting)
    lay(game, "pond", here().ring(1))
    game.play(EndDay())
    assert health() == [10] * 3
    assert esper.has_component(wolf, Hunting)
    stand_on(game, here() - EAST * 9)
    game.play(EndDay())
    assert not esper.has_component(wolf, Hunting)


def test_the_healthiest_hero_takes_each_blow(mod):
    game = arena(mod)
    set_health(3, 9, 8)
    put_monster("troll", EAST)
    game.play(EndDay(), EndDay())
    assert health() == [3, 7, 6]


def test_wolves_gain_from_each_packmate_beside_you(mod):
    game = arena(mod)
    for step in (EAST * 3, -EAST * 3, HexPos(0, 3)):
        put_monster("wolf", step)
    game.play(EndDay())
    assert sum(health()) == 30 - 3 * (1 + 2)


@pytest.mark.parametrize(("step", "wounds", "thrown"), [(EAST * 3, 3, -EAST), (HexPos(2, 1), 2, HexPos(0, 0))])
def test_a_boar_charges_only_in_a_line_and_knocks_the_party_back(mod, step, wounds, thrown):
    game = arena(mod)
    start = here()
    boar = put_monster("boar", step)
    game.play(EndDay())
    assert here() == start + thrown
    assert position_of(boar).distance(start) == 1
    assert sum(health()) == 30 - wounds


def test_bandits_step_back_to_sling(mod):
    game = arena(mod)
    bandit = put_monster("bandit", EAST)
    game.play(EndDay())
    assert position_of(bandit).distance(here()) == 2
    assert sum(health()) == 28


def test_a_lurker_drags_the_party_into_its_water(mod):
    game = arena(mod)
    start = here()
    set_terrain(start + EAST * 2, "pond")
    put_monster("lurker", EAST * 2)
    game.play(EndDay())
    assert here() == start + EAST
    assert sum(health()) == 30 - 2 - 4


def test_a_troll_throws_from_hills(mod):
    game = arena(mod)
    troll = put_monster("troll", EAST * 3)
    set_terrain(position_of(troll), "hill")
    game.play(EndDay())
    assert position_of(troll) == here() + EAST * 3
    assert sum(health()) == 30 - 2 - 1


def test_a_scorpions_poison_works_for_two_nights(mod):
    game = arena(mod)
    put_monster("scorpion", EAST)
    game.play(EndDay())
    assert sum(health()) == 28
    assert list(conditions_of(the_party())) == ["poison"]
    game.play(AllStrike(here() + EAST), EndDay(), EndDay())
    assert sum(health()) == 27
    assert conditions_of(the_party()) == {}


def test_a_wraiths_touch_costs_a_step_in_the_morning(mod):
    game = arena(mod)
    put_monster("wraith", EAST)
    game.play(EndDay())
    assert party_mover().points == 3
    game.play(AllStrike(here() + EAST), EndDay())
    assert party_mover().points == 4


def test_each_monster_has_a_move_of_its_own_and_a_mods_with_none_just_strikes(mod):
    game = arena(mod, "monster.goat = { attack = 2 }")
    first = [rule.actions[0] for rule in rules_of().entries(MonsterRule).values()]
    assert len(first) == len(set(first)) >= 10
    put_monster("goat", EAST * 2)
    game.play(EndDay())
    assert sum(health()) == 28


@pytest.mark.parametrize(("company", "kinds"), [(0, 1), (1, 2)])
def test_a_group_may_have_a_second_kind_of_monster(mod, company, kinds):
    arena(mod, f"leg.groups = 1\nfight = {{ company = {company}, company_beyond = 0 }}")
    assert len(set(map(kind_of, monsters()))) == kinds


def guarded(mod, kind, hero="plain"):
    """Returns the game, the guardian without its escort, and the hexes round it that are not grass."""
    near = f'beacons = {{ count = 1, nearest = 6, furthest = 6, guardians = ["{kind}"] }}\nshaping.toss = 0\n'
    game = arena(mod, near, hero)
    guardian, *escort = monsters()
    for monster in escort:
        esper.delete_entity(monster, immediate=True)
    return game, guardian, [pos for pos in next_beacon().neighbors() if terrain_at(pos) != "grass"]


@pytest.mark.parametrize("kind", GUARDIANS)
def test_a_guardian_bars_the_beacon_cannot_be_pushed_and_outlasts_a_days_strikes(mod, kind):
    game, guardian, lair = guarded(mod, kind, hero="knight")
    beacon = next_beacon()
    lay(game, "grass", lair)
    stand_on(game, beacon - EAST)
    game.play(Act(0, "shove", beacon), AllStrike(beacon), WalkTo(beacon))
    assert position_of(guardian) == beacon
    assert here() == beacon - EAST
    assert not has_resource(Ending)


@pytest.mark.parametrize(("steps", "left"), [(3, 2), (4, 5)])
def test_a_guardian_reaches_as_far_as_a_bow_and_mends_only_when_it_is_left_alone(mod, steps, left):
    game, warden, lair = guarded(mod, "warden")
    lay(game, "grass", lair)
    stand_on(game, next_beacon() - EAST * steps)
    hurt(warden, 6, "heroes")
    game.play(EndDay())
    assert health_of(warden) == left
    assert position_of(warden) == next_beacon()


def test_the_wardens_armour_is_beaten_from_a_hill_and_it_sweeps_the_party_off(mod):
    game, warden, lair = guarded(mod, "warden")
    beacon = next_beacon()
    lay(game, "grass", lair)
    stand_on(game, beacon - EAST)
    assert attempt(heroes()[0], "strike", beacon).power == 1
    plant(game, "hill", here())
    game.play(AllStrike(beacon), EndDay())
    assert health_of(warden) == 8 - 3 * 2
    assert here() == beacon - EAST * 3


def test_the_hart_heals_until_its_woods_are_gone(mod):
    game, hart, woods = guarded(mod, "briar_hart")
    beacon = next_beacon()
    stand_on(game, next(pos for pos in beacon.neighbors() if pos not in woods))
    game.play(AllStrike(beacon), EndDay())
    assert len(woods) == 2
    assert health_of(hart) == 11 - 6 + 2
    for pos in woods:
        plant(game, "pass", pos)
    game.play(EndDay())
    assert health_of(hart) == 11 - 6 + 2


@pytest.mark.parametrize(("kind", "seed", "left"), [("briar_hart", "ember", 11 - 5), ("colossus", "moat", 13 - 3)])
def test_the_hart_wilts_beside_a_fire_and_the_colossus_crumbles_beside_water(mod, kind, seed, left):
    game, guardian, _ = guarded(mod, kind)
    stand_on(game, next_beacon() - EAST * 3)
    plant(game, seed, next_beacon() - EAST)
    game.play(EndDay())
    assert health_of(guardian) == left


def test_a_guardian_has_its_escort_beside_it(mod):
    arena(mod, 'beacons.guardians = ["briar_hart"]\nmonster.briar_hart.escort = ["boar"]')
    found = [(kind_of(monster), pos.distance(next_beacon())) for monster, pos in monsters().items()]
    assert found == [("briar_hart", 0), ("boar", 1)]


def test_the_base_game_has_its_content_each_with_a_drawing_of_its_own():
    base = rules_of()
    classes = base.entries(ClassRule)
    kinds = base.entries(MonsterRule)
    items = base.entries(ItemRule)
    assert len(classes) >= 5
    assert len(kinds) >= 6
    assert len(items) >= 12
    props = [rule.prop for entries in (classes, kinds, items, base.site) for rule in entries.values()]
    assert None not in props
    assert len(set(props)) == len(props)
    guardian_props = [base.prop[kinds[kind].prop] for kind in base.table(BeaconRule).guardians]
    assert len({tuple(prop.pictures) for prop in guardian_props}) == 3


def test_each_class_has_one_move_of_its_own_and_none_makes_any_ground_cost_one():
    classes = rules_of().entries(ClassRule).values()
    assert len({tuple(rule.actions) for rule in classes if len(rule.actions) == 1}) == len(classes)
    assert all(cost > 1 for rule in classes for cost in rule.costs.values())


def test_a_game_that_is_saved_in_mid_night_goes_on_alike(mod, tmp_path):
    game = arena(mod)
    for kind, step in (("wolf", EAST * 3), ("boar", -EAST * 3), ("bandit", HexPos(0, 3))):
        put_monster(kind, step)
    game.send(EndDay())
    for _ in range(5):
        game.step()
    save = save_at_next_chance(game, tmp_path / "night.json")
    assert resource(Today).day == 1
    game.settle()
    played_on = (health(), monsters(), here(), resource(Today).day)
    Game.load(save)
    assert played_on == (health(), monsters(), here(), 2)
    assert resource(Today).day == 2


@pytest.mark.slow
def test_a_blow_that_ends_the_game_and_an_edit_during_the_run_both_replay(hexfarer, mod, tmp_path):
    game = arena(mod, 'beacons = { count = 1, nearest = 4, furthest = 4, guardians = ["colossus"] }', has_veins=True)
    deadly = mod("monster.colossus = { attack = 10, health = 99 }", "deadly.toml")
    reload_arena(game, tmp_path, deadly)
    game.play(*[WalkTo(next_beacon()), AllStrike(next_beacon()), EndDay()] * 5)
    assert resource(Ending).cause == "monsters"
    assert hexfarer("replay", game.save()).code == 0


def test_a_monster_that_is_slain_at_a_blow_still_wakes_its_group(mod):
    game = arena(mod, "fight.alarm = 2\nmonster.troll.sight = 1")
    put_monster("troll", EAST, health=1)
    other = put_monster("troll", EAST * 3)
    game.play(AllStrike(here() + EAST), EndDay())
    assert position_of(other).distance(here()) == 1


def test_a_monster_that_is_lured_into_a_snare_does_not_walk_that_night(mod):
    game = arena(mod, hero="scout")
    snare = here() + EAST * 3
    set_state([snare], "snare")
    troll = put_monster("troll", EAST * 4, health=9)
    game.play(Act(0, "lure", here() + EAST * 4), EndDay())
    assert position_of(troll) == snare


def test_a_move_that_only_pushes_is_not_offered_against_a_guardian(mod):
    arena(mod, hero="scout")
    troll = put_monster("troll", EAST * 3)
    esper.add_component(troll, Guardian())
    assert attempt(heroes()[0], "lure", position_of(troll)) == "It cannot be moved."


def test_a_guardian_that_is_left_alone_beside_water_mends_as_fast_as_it_crumbles(mod):
    game = arena(mod)
    colossus = spawn_monster("colossus", here() + EAST * 4, Guardian())
    lay(game, "pond", [here() + EAST * 4 + HexPos(0, -1)])
    game.play(EndDay(), EndDay(), EndDay())
    assert health_of(colossus) == 13 - 3
    stand_on(game, here() + EAST)
    game.play(EndDay())
    assert health_of(colossus) == 13 - 6
