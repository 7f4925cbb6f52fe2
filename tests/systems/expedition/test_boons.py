"""The keys of boons and levels, each tried with a small mod of its own, and the base game's boons and ladder."""

import esper
import pytest

from components import Health, HexPos, UserError
from components.actors import Mover
from components.expedition import Act, BoonRule, EndDay, Guardian, LevelRule, Muster
from game import Game
from systems import cell_at, terrain_at
from systems.actors import actions_of, position_of, stat
from systems.expedition import (
    boons,
    days_until_blight,
    here,
    heroes,
    monsters,
    next_beacon,
    spawn_monster,
    stores,
    the_party,
    veins,
)
from tests.support.meadow import (
    EAST,
    GARDEN,
    MEADOW,
    arena,
    health,
    health_of,
    lay,
    plant,
    put_monster,
    put_vein,
    reach_beacon,
    set_health,
    take_boon,
)
from tests.support.mod_loading import rules_of

ONE_HEX_SEEDS = "shaping.toss = 0\n"


def with_boon(mod, keys, hero="plain", more="", **options):
    """Returns an arena in which the party holds one boon with these TOML keys."""
    game = arena(mod, f"{ONE_HEX_SEEDS}{more}\n[boon.test]\n{keys}", hero, **options)
    take_boon(game, "test")
    return game


def on_level(mod, level, ladder):
    meadow = MEADOW.replace('"boon"]', '"boon", "level", "trait"]')
    mods = [mod(meadow, "meadow.toml"), mod(GARDEN, "garden.toml"), mod(ladder)]
    return Game(1, mods, setup=[Muster(level=level)])


def test_each_leg_happens_when_the_boon_is_taken_and_then_once_in_each_leg(mod):
    game = with_boon(mod, 'each_leg.seed = "larder"', has_veins=True)
    assert stores().seeds.count("larder") == 1
    reach_beacon(game)
    assert stores().seeds.count("larder") == 1


def test_a_villages_boon_has_its_each_leg_only_once(mod):
    game = arena(mod, 'leg.villages = 1\nboon.test.each_leg.seed = "larder"', has_veins=True)
    reach_beacon(game)
    assert boons() == ["test"]
    assert stores().seeds.count("larder") == 1


def test_each_leg_gives_its_movement_once_in_the_first_leg(mod):
    with Game(1, [mod("class.knight.each_leg.movement = 2")]) as game:
        assert esper.component_for_entity(the_party(), Mover).points == 6
        game.play(EndDay())
        assert esper.component_for_entity(the_party(), Mover).points == 4


def test_on_plant_heals_and_gives_movement(mod):
    game = with_boon(mod, "on_plant = { health = 1, movement = 2 }")
    set_health(3, 4, 10)
    plant(game, "hill", here() + EAST)
    assert health() == [4, 5, 10]
    assert esper.component_for_entity(the_party(), Mover).points == 6


def test_on_slay_happens_for_each_kill(mod):
    game = with_boon(mod, "on_slay.blight = 1", has_veins=True)
    days = days_until_blight(next_beacon())
    put_monster("wolf", EAST, health=2)
    put_monster("wolf", -EAST, health=3)
    game.play(Act(0, "strike", here() + EAST), Act(1, "strike", here() - EAST))
    assert days_until_blight(next_beacon()) == days + 1
    game.play(Act(2, "strike", here() - EAST))
    assert days_until_blight(next_beacon()) == days + 2


def test_on_attacked_falls_on_the_monster_and_not_on_a_hero_who_strikes(mod):
    game = with_boon(mod, "on_attacked.wounds = 1")
    wolf = put_monster("wolf", EAST, health=9)
    game.play(Act(0, "strike", here() + EAST), EndDay())
    assert health_of(wolf) == 9 - 2 - 1
    assert sum(health()) == 30 - 1


def test_a_move_bonus_adds_effects_to_that_move_alone(mod):
    game = with_boon(mod, "move_bonus.shoot = { wounds = 1, push = 1 }", "ranger")
    far = put_monster("wolf", EAST * 2, health=9)
    near = put_monster("wolf", -EAST, health=9)
    game.play(Act(0, "shoot", here() + EAST * 2), Act(1, "strike", here() - EAST))
    assert (health_of(far), position_of(far)) == (9 - 3 - 1, here() + EAST * 3)
    assert (health_of(near), position_of(near)) == (9 - 2, here() - EAST)


def test_a_seed_bonus_changes_what_a_seed_burns(mod):
    game = with_boon(mod, "seed_bonus = { ember.burns_back = 2, pass.wounds = 4 }")
    line = [here() + HexPos(q, 2) for q in range(-4, 3)]
    vein = put_vein(line, head=4)
    plant(game, "ember", line[4])
    assert (position_of(vein), veins()[vein].progress) == (line[0], -100)
    wolf = put_monster("wolf", EAST, health=9)
    plant(game, "pass", here() + EAST)
    assert health_of(wolf) == 5


@pytest.mark.parametrize(("keys", "losses"), [("", [3, 2]), ("impact = 2", [5, 4]), ("chains = true", [3, 6])])
def test_impact_worsens_a_collision_and_a_chain_passes_the_push_on(mod, keys, losses):
    game = with_boon(mod, keys, "knight")
    wolves = [put_monster("wolf", EAST * step, health=20) for step in (1, 2)]
    lay(game, "pond", [here() + EAST * 4])
    game.play(Act(0, "shove", here() + EAST))
    assert [20 - health_of(wolf) for wolf in wolves] == losses


def test_force_lengthens_a_moves_own_push(mod):
    game = with_boon(mod, "force = 1", "knight")
    wolf = put_monster("wolf", EAST, health=20)
    game.play(Act(0, "shove", here() + EAST))
    assert position_of(wolf) == here() + EAST * 4


def test_a_push_that_hits_nothing_has_no_impact(mod):
    game = with_boon(mod, "impact = 2", "knight")
    wolf = put_monster("wolf", EAST, health=20)
    game.play(Act(0, "shove", here() + EAST))
    assert health_of(wolf) == 19


def test_a_move_is_taught_to_the_best_at_a_skill(mod):
    with_boon(mod, 'actions = ["shoot"]\ntaught_to = "wits"', "scholar")
    assert ["shoot" in actions_of(hero) for hero in heroes()] == [True, False, False]


def test_a_trait_reaches_the_monsters_that_are_there_and_those_that_come(mod):
    game = arena(mod, 'trait.soft = { most_health = -1, attack = -1 }\nboon.test.monster_trait = "soft"')
    old = spawn_monster("boar", here() + EAST * 3)
    guardian = spawn_monster("colossus", here() - EAST * 3, Guardian())
    full = health_of(old)
    take_boon(game, "test")
    new = spawn_monster("boar", here() + EAST * 4)
    for boar in (old, new):
        assert esper.component_for_entity(boar, Health) == Health(full - 1, full - 1)
        assert stat(boar, "attack") == -1
    assert stat(guardian, "attack") == 0


@pytest.mark.parametrize("seed", range(4))
def test_a_beacon_offers_the_other_half_of_a_pair(mod, seed):
    others = "".join(f"boon.other_{number} = {{}}\n" for number in range(40))
    toml = f'{others}boon.left = {{}}\nboon.right.pairs_with = ["left"]'
    game = Game(seed, [mod(MEADOW, "meadow.toml"), mod(toml)])
    held, partner = ("left", "right") if seed % 2 else ("right", "left")
    take_boon(game, held)
    reach_beacon(game)
    assert stores().boons[0] == partner
    assert len(set(stores().boons)) == 3


LADDER = """
level.first = { text = "One.", groups = 1, beacon_heals = -1 }
level.second = { text = "Two.", lead = 2, monster_trait = "tough" }
trait.tough.most_health = 5
beacons.heals = 3
"""


def test_a_level_has_its_own_rule_and_those_below(mod):
    facts = []
    for level in range(3):
        game = on_level(mod, level, LADDER)
        healths = [health_of(monster) for monster in monsters()]
        days = days_until_blight(next_beacon())
        set_health(1, 1, 1)
        reach_beacon(game)
        facts.append((healths, days, health()[0]))
    (no_monsters, days, healed), first, second = facts
    assert (no_monsters, healed) == ([], 4)
    assert first[0]
    assert first[1:] == (days, 3)
    assert min(second[0]) > 5 + 3
    assert second[1:] == (days - 2, 3)


@pytest.mark.parametrize("level", [-1, 3])
def test_a_level_that_the_ladder_lacks_is_refused(mod, level):
    with pytest.raises(UserError, match=f"There is no level {level}. The ladder goes from 0 to 2"):
        on_level(mod, level, LADDER)


def test_a_saved_run_keeps_its_level_and_its_monsters_traits(mod, tmp_path):
    game = on_level(mod, 2, LADDER)
    healths = [esper.component_for_entity(monster, Health) for monster in monsters()]
    game.save(tmp_path / "run.json")
    Game.load(tmp_path / "run.json")
    assert stat(the_party(), "lead") == 2
    assert [esper.component_for_entity(monster, Health) for monster in monsters()] == healths


def test_with_flood_a_lake_spreads_one_hex_and_spares_the_blight(mod):
    meadow = MEADOW.replace(', "boon"]', "]")
    more = f"{GARDEN}{ONE_HEX_SEEDS}difficulty.normal.lead = -20"
    game = Game(1, [mod(meadow, "meadow.toml"), mod(more)])
    take_boon(game, "flood")
    middle = here() + EAST * 2
    put_vein([middle + EAST, middle + EAST * 2], head=1)
    plant(game, "moat", middle)
    for _ in range(8):
        game.play(EndDay())
    assert {pos for pos in middle.spiral(3) if terrain_at(pos) == "pond"} == set(middle.spiral(1)) - {middle + EAST}


def test_each_base_boon_and_level_says_what_it_does_in_one_short_line():
    base = rules_of()
    assert len(base.entries(BoonRule)) >= 20
    assert len(base.entries(LevelRule)) == 8
    for rule in (*base.entries(BoonRule).values(), *base.entries(LevelRule).values()):
        assert 0 < len(rule.text.split()) <= 11
    pictures = [rule.prop for rule in base.entries(BoonRule).values()]
    assert len(set(pictures)) == len(pictures)


def test_a_mods_change_can_look_for_blighted_land(mod):
    change = 'change.rot = { beside = ["blighted"], to = "swamp" }'
    assert rules_of(mod(change)).change["rot"].beside == ["blighted"]


def facts_of_a_busy_day(mod, boon):
    """Takes a boon of the base game, plants every seed among monsters, fights and sleeps. Returns what came of it."""
    meadow = MEADOW.replace(', "boon"]', "]")
    mods = [mod(meadow, "meadow.toml"), mod(GARDEN + ONE_HEX_SEEDS)]
    game = Game(1, mods, setup=[Muster(("knight", "ranger", "scout"))])
    if boon:
        take_boon(game, boon)
    set_health(5, 5, 5)
    facts = [list(stores().seeds), stat(the_party(), "plant_reach"), stat(the_party(), "movement")]
    facts += [actions_of(hero) for hero in heroes()]
    wolves = [put_monster("wolf", step, health=20) for step in (EAST, EAST * 2, -EAST, HexPos(0, 1))]
    put_monster("wolf", HexPos(0, -2), health=1)
    for seed, step in {"hill": -EAST, "ember": HexPos(0, 1), "moat": HexPos(-1, -1)}.items():
        plant(game, seed, here() + step)
    facts.append(esper.component_for_entity(the_party(), Mover).points)
    game.play(Act(0, "shove", here() + EAST), Act(1, "shoot", here() + HexPos(0, -2)))
    facts += [stat(heroes()[0], "strike_slots"), esper.component_for_entity(the_party(), Mover).points]
    game.play(EndDay())
    land = [cell_at(pos) for pos in here().spiral(3)]
    return [*facts, *land, health(), [health_of(wolf) for wolf in wolves], days_until_blight(next_beacon())]


@pytest.mark.slow
def test_each_boon_of_the_base_game_changes_what_happens(mod):
    plain = facts_of_a_busy_day(mod, None)
    assert [boon for boon in rules_of().entries(BoonRule) if facts_of_a_busy_day(mod, boon) == plain] == []
    assert facts_of_a_busy_day(mod, None) == plain
