"""Fights on the hexes: the heroes' moves, the monsters', and the forecast."""

import json
import re
from collections import Counter
from random import Random

import esper
import pytest

from components import Ending, Fog, HexPos, UserError
from components.actors import Acted, ActionRule, Hunting, Moved
from components.expedition import (
    Act,
    AllStrike,
    Camp,
    Choose,
    Encounter,
    EndDay,
    Fooled,
    Guardian,
    MonsterRule,
    Plant,
    Today,
    Visited,
    WalkTo,
)
from components.expedition.run_state import Blight
from components.expedition.run_view import Aim, Doomed, Move
from components.messages import ReloadRules
from components.ui.camera import LAYOUTS
from game import Game
from game.cli.replay_command import replay
from game.mods.loading import load
from game.saves.save_file import to_bytes
from systems import (
    has_resource,
    inbox,
    resource,
    rules,
    set_resource,
    set_state,
    set_terrain,
    set_terrains,
    terrain_at,
    tile_at,
)
from systems.actors import attempt, conditions_of, foreseen, hurt, kind_name, move_to, position_of, rule_of, uses_of
from systems.core.bots import new_bot
from systems.core.registries import Displays
from systems.expedition import beacons, here, heroes, monsters, next_beacon, stores, the_party
from systems.expedition.fights.breaking_away import breaks_along, winded_of
from systems.expedition.fights.night import Night
from systems.expedition.monsters import has_left, monsters_in_view
from systems.expedition.party import gear, party_mover
from systems.expedition.spawning import spawn_monster
from systems.expedition.view import hero_moves, hud, route, tonight, warnings
from systems.expedition.view.move_words import outcome_lines
from systems.expedition.walking import known_route
from tests.support.desk import Desk, texts
from tests.support.meadow import (
    EAST,
    garden,
    garden_desk,
    health,
    health_of,
    last_notice,
    put_monster,
    put_site,
    set_health,
)

CALM = "blight.grace = 99\n"
KINDS = ("wolf", "boar", "bandit", "scorpion", "lurker", "troll", "wraith")
SURE_MONSTERS = "".join(f"monster.{kind}.aim = 1\n" for kind in (*KINDS, "warden", "briar_hart", "colossus"))
CLASSES = ("knight", "ranger", "scout", "climber", "forager", "scholar")
SURE_HEROES = "".join(f"class.{kind} = {{ might = 1, wits = 1, stealth = 1 }}\n" for kind in (*CLASSES, "plain"))


def arena(mod, rules="", hero="plain"):
    return garden(mod, CALM + SURE_HEROES + SURE_MONSTERS + rules, classes=(hero, "plain", "plain"))


class Watcher(esper.Processor):
    def __init__(self):
        self.events = []

    def process(self, dt):
        self.events += inbox(Moved, Acted)


def watched(game):
    game.loadout.app.add_system(watcher := Watcher())
    game.reschedule(view=False)
    return watcher.events


def test_each_hero_has_one_move_a_turn_and_one_click_has_the_rest_strike(mod):
    game = arena(mod)
    troll = put_monster("troll", EAST, health=20)
    game.play(Act(1, "strike", here() + EAST), Act(1, "strike", here() + EAST))
    assert (health_of(troll), last_notice(), party_mover().points) == (18, "That hero has acted today.", 4)
    game.play(AllStrike(here() + EAST), AllStrike(here() + EAST))
    assert (health_of(troll), last_notice()) == (14, "Every hero has acted.")
    game.play(EndDay())
    set_health(10, 0, 10)
    game.play(AllStrike(here() + EAST), Act(1, "strike", here() + EAST), Act(7, "strike", here()))
    assert (health_of(troll), last_notice()) == (10, "No standing hero has that move.")


def test_a_day_on_which_a_hero_has_fought_cannot_be_camped(mod):
    game = arena(mod)
    put_monster("wolf", EAST, health=1)
    game.play(Act(0, "strike", here() + EAST), Camp())
    assert (resource(Today).day, "whole day" in last_notice()) == (1, True)


def test_cover_spoils_aim_high_ground_adds_a_slot_armour_takes_one_and_sight_limits_shots(mod):
    garden(mod, classes=("ranger", "plain", "plain"))
    wolf, pos = put_monster("wolf", EAST), here() + EAST

    def checks():
        return attempt(heroes()[1], "strike", pos).check.chances, attempt(wolf, "blow", here()).check.chances

    assert checks() == ((0.5,) * 2, (0.55,) * 2)
    set_terrain(here(), "hill")
    assert checks() == ((0.5,) * 3, (pytest.approx(0.45),) * 2)
    set_terrain(pos, "wood")
    gear().append("shield")
    assert checks() == ((0.35,) * 3, (pytest.approx(0.45),))
    put_monster("wolf", EAST * 2)
    assert attempt(heroes()[0], "shoot", pos + EAST) == "Something is in the way."


@pytest.mark.parametrize(
    ("ground", "wounds", "ends"), [("grass", 0, 3), ("pond", 4, 1), ("wall", 3, 1), ("burning", 4, 2), ("blight", 2, 2)]
)
def test_the_knight_shoves_and_whoever_is_pushed_into_harm_suffers_it(mod, ground, wounds, ends):
    game = arena(mod, hero="knight")
    start = here()
    bandit, behind = put_monster("bandit", EAST, health=20), start + EAST * 2
    if ground == "blight":
        resource(Blight).arrival[behind - resource(Blight).corner] = 0
    else:
        set_state([behind], ground) if ground == "burning" else set_terrain(behind, ground)
    ((_, shown),) = foreseen(attempt(heroes()[0], "shove", start + EAST), "success")
    game.play(Act(0, "shove", start + EAST))
    assert (health_of(bandit), position_of(bandit)) == (18 - wounds, start + EAST * ends)
    assert (shown.wounds, (start + EAST, *shown.path)[-1]) == (wounds, position_of(bandit))


def test_the_ranger_shoots_best_from_cover_and_never_at_a_neighbour(mod):
    game = arena(mod, hero="ranger")
    near, far = put_monster("troll", EAST), put_monster("troll", -EAST * 3, health=20)
    game.play(Act(0, "shoot", position_of(near)))
    assert last_notice() == "That is too near."
    assert len(attempt(heroes()[0], "shoot", position_of(far)).check.chances) == 4
    set_terrain(here(), "wood")
    game.play(Act(0, "shoot", position_of(far)))
    assert (health_of(far), esper.has_component(far, Hunting)) == (15, True)


@pytest.mark.parametrize(("alarm", "comes"), [(0, False), (4, True)])
def test_a_monster_near_one_that_is_hurt_joins_the_fight(mod, alarm, comes):
    game = arena(mod, f"fight.alarm = {alarm}\nmonster.boar.sight = 2", hero="ranger")
    hurt_one, other = put_monster("troll", EAST * 2, health=20), put_monster("boar", HexPos(3, -3))
    game.play(Act(0, "shoot", position_of(hurt_one)))
    assert Night().forecast(here())[other].hunting == comes


def test_the_scout_lures_a_monster_up(mod):
    game = arena(mod, hero="scout")
    boar = put_monster("boar", EAST * 4, health=20)
    game.play(Act(0, "lure", here() + EAST * 4), AllStrike(here() + EAST))
    assert (position_of(boar), health_of(boar)) == (here() + EAST, 20 - 2 * 2)


@pytest.mark.parametrize(("hero", "move", "first", "wounds"), [("knight", "shove", 1, 4), ("scout", "lure", 3, 2)])
def test_a_monster_that_is_pushed_into_another_hurts_both_as_the_preview_says(mod, hero, move, first, wounds):
    game = arena(mod, hero=hero)
    pushed, other = put_monster("boar", EAST * first, health=9), put_monster("troll", EAST * 2, health=9)
    shown = foreseen(attempt(heroes()[0], move, position_of(pushed)), "success")
    game.play(Act(0, move, position_of(pushed)))
    assert (health_of(pushed), health_of(other), position_of(pushed)) == (9 - wounds, 7, here() + EAST * first)
    assert shown[0][1].text.endswith("into another for 2 wounds each")


def test_the_climber_drops_rocks_only_from_above(mod):
    game = arena(mod, hero="climber")
    boar = put_monster("boar", EAST * 2, health=20)
    game.play(Act(0, "rockfall", position_of(boar)))
    assert last_notice() == "It takes higher ground."
    set_terrain(here(), "hill")
    game.play(Act(0, "rockfall", position_of(boar)))
    assert health_of(boar) < 15


def test_the_forager_lays_a_snare_which_hurts_and_holds_a_monster_as_the_forecast_shows(mod):
    game = arena(mod, hero="forager")
    wolf, snare = put_monster("wolf", EAST * 4, health=9), here() + EAST * 2
    game.play(Act(0, "snare", snare))
    intent = Night().forecast(here())[wolf]
    assert (intent.path[-1], intent.uses) == (snare, ())
    game.play(EndDay())
    assert (position_of(wolf), health_of(wolf) < 7, health()[1:]) == (snare, True, [10, 10])


def test_the_scholar_turns_the_ground_under_a_monster(mod):
    game = arena(mod, 'terrain.swamp = { color = "#666", weight = 0 }', hero="scholar")
    troll = put_monster("troll", EAST * 3, health=9)
    set_terrain(position_of(troll), "hill")
    game.play(Act(0, "upturn", position_of(troll)))
    assert (terrain_at(position_of(troll)), list(conditions_of(troll)), health_of(troll) < 9) == (
        "swamp",
        ["mired"],
        True,
    )


def test_a_feint_spoils_a_sting_and_hiding_is_easier_in_a_wood(mod):
    game = arena(mod)
    near, far = put_monster("scorpion", EAST, health=20), put_monster("boar", -EAST * 2)
    game.play(Act(0, "feint", position_of(near)))
    in_the_open = attempt(heroes()[1], "hide", position_of(far)).check.chances
    set_terrain(here(), "wood")
    assert (len(in_the_open), len(attempt(heroes()[1], "hide", position_of(far)).check.chances)) == (2, 3)
    game.play(Act(1, "hide", position_of(far)))
    shown = Night().forecast(here())
    assert (len(shown[near].uses[0].check.chances), shown[far].uses, esper.has_component(far, Fooled)) == (1, (), True)
    game.play(EndDay())
    assert conditions_of(the_party()) == {}


def test_failing_to_hide_costs_a_step_tomorrow(mod):
    game = garden(mod, CALM + "class.plain.stealth = 0")
    game.play(Act(0, "hide", position_of(put_monster("boar", EAST * 4))), EndDay())
    assert party_mover().points == 3


def test_wolves_gain_from_each_packmate_beside_you(mod):
    game = arena(mod)
    for step in (EAST * 3, -EAST * 3, HexPos(0, 3)):
        put_monster("wolf", step)
    game.play(EndDay())
    assert sum(health()) == 30 - 3 * (2 + 2)


def test_a_boar_charges_only_in_a_line_and_knocks_the_party_back(mod):
    game = arena(mod)
    start, boar = here(), put_monster("boar", EAST * 3)
    assert Night().forecast(start + HexPos(1, 1))[boar].uses[0].action == "blow"
    game.play(EndDay())
    assert (here(), position_of(boar), sum(health())) == (start - EAST, start + EAST, 25)


def test_a_lurker_drags_the_party_into_its_water(mod):
    game = arena(mod)
    start = here()
    set_terrain(start + EAST * 2, "pond")
    put_monster("lurker", EAST * 2)
    game.play(EndDay())
    assert (here(), sum(health())) == (start + EAST, 30 - 4 - 4)


def test_a_troll_throws_from_hills(mod):
    game = arena(mod)
    troll = put_monster("troll", EAST * 3)
    set_terrain(position_of(troll), "hill")
    game.play(EndDay())
    assert (position_of(troll), sum(health())) == (here() + EAST * 3, 24)


def test_nobody_is_pushed_onto_or_through_someone_out_of_sight(mod):
    game = arena(mod, hero="knight")
    start, bandit = here(), put_monster("bandit", EAST, health=20)
    hidden = put_monster("wolf", EAST * 3)
    resource(Fog).in_view.discard(position_of(hidden))
    game.play(Act(0, "shove", start + EAST))
    assert (position_of(bandit), position_of(hidden)) == (start + EAST * 2, start + EAST * 3)


def test_bandits_that_have_stolen_stay_away_as_the_forecast_says(mod):
    game = arena(mod)
    bandit = put_monster("bandit", EAST, health=20)
    game.play(*[EndDay()] * 4)
    hurt(bandit, 1, "heroes")
    game.play(*[EndDay()] * 3)
    assert (stores().gold, health_of(bandit)) == (2, 19)


@pytest.mark.parametrize(("left", "bolts"), [(1, True), (2, False)])
def test_a_monster_at_its_last_point_of_health_bolts_as_the_forecast_says_and_stays_away(mod, left, bolts):
    game = arena(mod)
    boar = put_monster("boar", EAST, health=left + 2)
    game.play(Act(0, "strike", here() + EAST))
    assert [use.action for use in Night().forecast(here())[boar].uses] == ["bolt" if bolts else "blow"]
    game.play(EndDay(), EndDay(), EndDay())
    assert (has_left(boar), health() == [10, 10, 10], position_of(boar).distance(here()) > 4) == (bolts, bolts, bolts)


def test_a_beaten_monster_that_is_out_of_sight_at_dusk_does_not_close_in(mod):
    game = arena(mod)
    boar = put_monster("boar", EAST, health=3)
    game.play(Act(0, "strike", here() + EAST))
    move_to(boar, here() + EAST * 2)
    set_terrain(here() + EAST, "wall")
    game.settle()
    assert boar not in monsters_in_view()
    game.play(EndDay())
    assert position_of(boar).distance(here()) >= 2


@pytest.mark.parametrize(("steps", "left"), [(1, 2), (5, 5)])
def test_a_guardian_mends_only_on_a_night_when_it_is_left_alone(mod, steps, left):
    game = arena(mod)
    warden = put_monster("warden", EAST * steps, health=9)
    esper.add_component(warden, Guardian())
    hurt(warden, 7, "a test")
    game.play(EndDay())
    assert health_of(warden) == left


def test_a_lit_beacon_drives_off_the_monsters_near_it(mod):
    game = arena(mod, "beacons.guardians = []\nbeacons.scatters = 3\nmonster.wolf.movement = 0")
    move_to(the_party(), next_beacon() - EAST)
    game.settle()
    near, far = put_monster("wolf", EAST * 4), put_monster("wolf", EAST * 5)
    game.play(WalkTo(next_beacon()))
    assert (has_left(near), has_left(far)) == (True, False)


def test_the_hart_wilts_beside_a_fire(mod):
    game = arena(mod)
    hart = put_monster("briar_hart", EAST * 4, health=7)
    esper.add_component(hart, Guardian())
    set_state([here() + EAST * 3], "burning")
    game.play(EndDay())
    assert health_of(hart) == 5


def test_bandits_steal_and_run_and_give_it_back_when_they_fall(mod):
    game = arena(mod)
    bandit = put_monster("bandit", EAST, health=2)
    game.play(EndDay())
    assert (stores().gold, position_of(bandit).distance(here())) == (2, 4)
    game.play(WalkTo(here().line_to(position_of(bandit))[-2]), AllStrike(position_of(bandit)))
    assert (monsters(), stores().gold) == ({}, 5 + 3)


def test_a_scorpion_poisons_and_a_wraith_spreads_the_blight(mod):
    game = arena(mod)
    put_monster("scorpion", EAST)
    put_monster("wraith", -EAST)
    game.play(EndDay())
    assert (list(conditions_of(the_party())), resource(Blight).wait) == (["poison"], 97)


def test_each_monster_has_a_move_of_its_own_and_a_mods_with_none_just_strikes(mod):
    game = arena(mod, "monster.goat = { attack = 2, aim = 1 }")
    first = [next(filter("bolt".__ne__, rule.actions)) for rule in load().rules.entries(MonsterRule).values()]
    assert len(first) == len(set(first)) >= 10
    put_monster("goat", EAST * 2)
    game.play(EndDay())
    assert sum(health()) == 28


def test_further_out_monsters_come_in_mixed_groups(mod):
    Game(1, [mod("difficulty.normal.monsters = 0.2\nfight = { company = 1, company_beyond = 0 }\nparty.sight = 12")])
    near = [(a, b) for a in monsters() for b in monsters() if position_of(a).distance(position_of(b)) == 1]
    assert any(kind_name(a) != kind_name(b) for a, b in near)


def test_one_that_began_the_night_out_of_sight_may_move_but_not_strike(mod):
    game = arena(mod, "party.sight = 2")
    wolf = put_monster("wolf", EAST * 4)
    game.play(EndDay())
    assert (position_of(wolf), health()) == (here() + EAST, [10] * 3)


def test_a_walk_stops_when_a_monster_comes_into_view_and_monsters_obey_terrain_and_sight(mod):
    game = arena(mod)
    start, bandit = here(), put_monster("bandit", EAST * 6)
    game.play(WalkTo(start + EAST * 4))
    assert here() == start + EAST * 2
    set_terrains(here().ring(1), "pond")
    game.play(EndDay())
    assert (health(), esper.has_component(bandit, Hunting)) == ([10] * 3, True)
    set_terrains(here().ring(1), "wall")
    game.play(EndDay())
    assert not esper.has_component(bandit, Hunting)


@pytest.mark.parametrize(("stealth", "focus", "lost"), [(1, 0, 0), (0, 0, 3), (0, 2, 0)])
def test_breaking_away_is_a_roll_and_a_supply_and_leaves_the_monster_winded(mod, stealth, focus, lost):
    game = garden(mod, f"{CALM}{SURE_MONSTERS}class.plain.stealth = {stealth}")
    put_monster("scorpion", EAST)
    game.play(WalkTo(here() + HexPos(0, 1)))
    assert stores().supplies == 50
    game.play(WalkTo(here() - EAST, focus), EndDay())
    assert (30 - sum(health()), stores().supplies, stores().focus) == (lost, 48, 2 - focus)


@pytest.mark.parametrize(("stealth", "hunted"), [(1, False), (0, True)])
def test_a_clean_break_ends_the_chase(mod, stealth, hunted):
    game = garden(mod, f"{CALM}class.plain.stealth = {stealth}")
    wolf = put_monster("wolf", EAST)
    game.play(WalkTo(here() - EAST), EndDay())
    assert bool(Night().forecast(here())[wolf].uses) == hunted


@pytest.mark.parametrize("world", [(), ("harsh",)])
def test_no_monster_in_view_does_anything_that_the_forecast_did_not_show(mod, world):
    rng, nights, moves = Random(3), 0, Counter()
    tough = mod("".join(f"class.{kind}.health = 900\n" for kind in CLASSES) + "difficulty.normal.supplies = 99")
    for seed in range(5):
        game = Game(seed, [*world, tough])
        events = watched(game)

        def walked(monster, events=events):
            return [event.pos for event in events if isinstance(event, Moved) and event.entity == monster]

        for _ in range(16):
            for pos in rng.sample(here().spiral(6)[1:], 3):
                if rules().terrain[terrain_at(pos)].passable and pos not in (*monsters().values(), *dict(beacons())):
                    spawn_monster(rng.choice(KINDS), pos)
            game.settle()
            walk = known_route(rng.choice(here().spiral(1))) or [here()]
            pointed = Night().forecast(walk[-1], winded_of([monster for monster, _ in breaks_along(walk)]))
            seen, land = set(monsters_in_view()), set(resource(Fog).known)
            game.play(WalkTo(walk[-1]))
            if has_resource(Encounter):
                game.play(Choose("leave"))
            shown, starts = Night().forecast(here()), monsters()
            if here() == walk[-1] and (seen, land) == (set(monsters_in_view()), resource(Fog).known):
                assert shown == pointed
            events.clear()
            game.play(EndDay())
            for monster in starts:
                made = [event.use for event in events if isinstance(event, Acted) and event.use.actor == monster]
                went = walked(monster)
                if monster not in shown:
                    assert all(use.target == monster for use in made)
                elif health_of(monster):
                    intent = shown[monster]
                    # It passes over a hex on which another monster stands or walks.
                    others = {at for other in starts if other != monster for at in (starts[other], *walked(other))}
                    path = [at for at in intent.path if at in went or at not in others or at == intent.path[-1]]
                    assert (made, went[: len(path)]) == (list(intent.uses), path)
                    moves.update(use.action for use in made)
                    extra = {
                        at
                        for use in made
                        for at in (use.origin, *(pos for _, each in foreseen(use, "afterwards") for pos in each.path))
                    }
                    assert set(went[len(path) :]) <= extra
            nights += 1
            for monster in [*monsters()][2:-4]:
                esper.delete_entity(monster, immediate=True)
    assert nights == 80 and len(moves) >= 7 and moves.total() > 80


def test_the_odds_shown_for_a_heros_move_and_for_the_night_are_the_odds_observed(mod):
    desk = garden_desk(mod, CALM + "difficulty.normal.supplies = 1000")
    set_terrain(here(), "wood")
    pos, scorpion = here() + EAST, put_monster("scorpion", EAST, health=4)
    desk.point_at(pos)
    slay = next(int(odds[1]) for text in texts(hero_moves.panel()) if (odds := re.match(r"(\d+)% to slay", text)))
    sting = next(int(odds[1]) for text in texts(tonight.panel()) if (odds := re.match(r"(\d+)% to pass 2", text)))
    events, slain = watched(desk.game), 0
    for _ in range(500):
        set_health(10, 10, 10)
        resource(Blight).wait = 9
        desk.game.play(EndDay(), AllStrike(pos))
        slain += not health_of(scorpion)
        for monster in monsters():
            esper.delete_entity(monster, immediate=True)
        scorpion = put_monster("scorpion", EAST, health=4)
    stung = sum(event.succeeded for event in events if isinstance(event, Acted) and event.use.action == "sting")
    assert 10 < slay < 90 and 10 < sting < 90
    assert (slain / 5, stung / 5) == pytest.approx((slay, sting), abs=6)


def test_the_map_shows_the_unsafe_hexes_and_a_route_warns_before_it_ends_on_one(mod):
    desk = garden_desk(mod, "monster.troll.sight = 4")
    put_monster("troll", EAST * 4)
    desk.point_at(here() + EAST)
    unsafe = resource(tonight.Tonight).unsafe
    assert (here() + EAST in unsafe, here() in unsafe) == (True, False)
    assert [tag.text for tag in route.shapes() if hasattr(tag, "text")] == ["1 · unsafe tonight"]
    assert {"Hill troll: blow", "4 at 50%"} <= set(texts(tonight.panel()))
    desk.point_at(here() - EAST)
    assert texts(tonight.panel()) == ["Tonight, there: safe", "From those now in view."]


def test_the_forecast_sums_the_blows_and_counts_the_blight_and_the_ground_under_a_monster(mod):
    desk = garden_desk(mod, SURE_MONSTERS)
    for kind, step in (("scorpion", EAST), ("bandit", -EAST), ("troll", HexPos(0, 1))):
        put_monster(kind, step)
    set_state([here() + EAST], "burning")
    resource(Blight).arrival[here() - resource(Blight).corner] = 0
    desk.point_at(here())
    shown = texts(tonight.panel())
    assert {"Usually 11.0 wounds, at worst 11.", "The Blight: −2 health each"} <= set(shown)
    assert "Dune scorpion, afterwards, from the ground: −2 health." in shown
    assert [any(word in text for text in shown) for word in ("poison", "gold")] == [True, True]


def test_the_screen_warns_as_a_beacons_clock_runs_out_and_of_the_night_that_loses_the_run(mod):
    desk, alarms = garden_desk(mod, "blight.damage = 0\ndifficulty.normal.supplies = 500"), []
    while not has_resource(Ending):
        shown = (text for panel in resource(Displays).panels_now(9) for text in texts(panel.content))
        alarms.append(next((text for text in shown if re.search("falls in|you lose", text)), ""))
        desk.game.play(EndDay())
        desk.do()
    assert (alarms[0], all(alarms[-4:]), "tonight: end the day, and you lose" in alarms[-1]) == ("", True, True)


def test_all_strike_goes_for_the_weakest_neighbour_unless_one_is_pointed_at(mod):
    desk = garden_desk(mod)
    put_monster("troll", EAST, health=30), put_monster("boar", -EAST, health=20)
    desk.press("E")
    assert desk.commands == [AllStrike(here() - EAST)]


def test_a_move_is_made_by_keyboard_and_a_click_on_a_neighbour_has_all_strike(mod):
    desk = garden_desk(mod)
    pos = position_of(put_monster("troll", EAST, health=30))
    for key in ("Tab", "Tab", "R", "Enter"):
        desk.press(key)
    desk.click(*desk.screen_point(pos))
    assert desk.commands == [Act(0, "feint", pos, 1), AllStrike(pos)]


def test_an_events_monster_appears_on_the_map_and_its_victory_is_paid_when_it_falls(mod):
    event = 'mod.replaces = ["event"]\nevent.it.at = ["ruin"]\n'
    event += 'event.it.choice.go = { text = "Go", success.monster = "boar", victory.offer = 1 }\n'
    game = arena(mod, event + "monster.boar.health = 5")
    game.play(WalkTo(ruin := put_site("ruin", EAST)), Choose(".go"))
    ((_, pos),) = monsters().items()
    assert (pos.distance(here()), resource(Encounter).report) == (1, ["Great boar: it is upon you!"])
    game.play(Choose("leave"), WalkTo(ruin))
    assert (has_resource(Encounter), gear()) == (False, [])
    game = Game.load(game.save())
    game.play(AllStrike(pos))
    visit = esper.component_for_entity(tile_at(ruin), Visited)
    assert (gear(), visit.used_up, resource(Encounter).over) == ([visit.offers[0]], True, True)


def guardian(mod, kind, rules="", hero="plain"):
    near = f'beacons = {{ count = 1, nearest = 6, furthest = 6, guardians = ["{kind}"] }}\nshaping.toss = 0\n'
    game = arena(mod, near + rules, hero)
    for escort in list(monsters())[1:]:
        esper.delete_entity(escort, immediate=True)
    ((monster, pos),) = monsters().items()
    own = [near for near in pos.neighbors() if terrain_at(near) != "grass"]
    return game, monster, pos, own


def stand_on(game, pos):
    esper.add_component(the_party(), pos)
    game.play(Choose("leave"))


def test_a_guardian_out_of_sight_is_marked_and_a_lure_that_cannot_move_it_says_so(mod):
    game, _, pos, hills = guardian(mod, "warden", hero="scout")
    stand_on(game, pos + (pos - hills[0]) * 2)
    lines = outcome_lines(attempt(heroes()[0], "lure", pos), 0, "good")
    assert [line.text for line in lines] == ["From here, it would do nothing."]
    for value in (LAYOUTS["pointy"], Doomed(()), tonight.Tonight()):
        set_resource(value)
    resource(Fog).in_view.discard(pos)
    assert [shape.text for shape in warnings.shapes() if getattr(shape, "point", None) == pos] == ["Guarded"]


def test_the_wardens_armour_is_beaten_from_its_hills_and_it_sweeps_the_party_off_them(mod):
    game, warden, pos, hills = guardian(mod, "warden")
    stand_on(game, next(near for near in pos.neighbors() if near not in hills))
    assert len(attempt(heroes()[0], "strike", pos).check.chances) == 1
    stand_on(game, hills[0])
    game.play(AllStrike(pos), EndDay())
    assert (rule_of(warden).health - health_of(warden), here().distance(pos)) == (6, 3)


def test_the_hart_heals_until_its_woods_are_gone(mod):
    game, hart, pos, woods = guardian(mod, "briar_hart")
    stand_on(game, pos + pos - woods[0])
    game.play(AllStrike(pos), EndDay())
    assert health_of(hart) == rule_of(hart).health - 4
    stores().seeds = ["pass"]
    game.play(Plant("pass", woods[0], (woods[1],)), EndDay())
    assert health_of(hart) == rule_of(hart).health - 4


def test_the_colossus_cracks_on_its_crags_cannot_see_past_them_and_crumbles_beside_water(mod):
    game, colossus, pos, crags = guardian(mod, "colossus", hero="knight")
    stand_on(game, pos + pos - crags[0])
    game.play(Act(0, "shove", pos))
    assert (position_of(colossus), health_of(colossus)) == (pos, 12 - 2 - 3)
    stand_on(game, crags[0] + crags[0] - pos)
    stores().seeds = ["moat"]
    game.play(Plant("moat", next(near for near in pos.neighbors() if near not in crags and near.distance(here()) == 2)))
    game.play(WalkTo(here()), EndDay())
    assert health() == [10] * 3
    assert (health_of(colossus), list(conditions_of(colossus))) == (7 - 1, ["soaked"])


@pytest.mark.parametrize("kind", ["warden", "briar_hart", "colossus"])
def test_a_guardian_whose_blow_lands_is_off_guard_for_the_next_day_alone(mod, kind):
    game, _, pos, own = guardian(mod, kind, hero="ranger")
    stand_on(game, stand := pos + (pos - own[0]) * 2)

    def slots():
        stand_on(game, stand)
        return len(attempt(heroes()[0], "shoot", pos).check.chances)

    before = slots()
    game.play(EndDay())
    assert slots() == before + 1
    stand_on(game, pos + (pos - own[0]) * 5)
    game.play(EndDay())
    assert slots() == before


@pytest.mark.parametrize("kind", ["warden", "briar_hart", "colossus"])
def test_no_guardian_is_passed_by_focus_alone(mod, kind):
    game, monster, pos, own = guardian(mod, kind, "party = { focus = 12, most_focus = 12 }")
    stand_on(game, pos + (pos - own[0]) * 2)
    set_terrain(here(), "wood")
    game.play(Act(0, "hide", pos, 3))
    assert last_notice() == "Nothing gets past a guardian."
    game.play(WalkTo(pos), AllStrike(pos, 12), WalkTo(pos))
    assert (health_of(monster) > 0, here().distance(pos), has_resource(Ending)) == (True, 1, False)


def test_a_guardian_has_its_escort_beside_it(mod):
    arena(mod, 'beacons = { count = 1, nearest = 6, furthest = 6, guardians = ["briar_hart"] }')
    found = [(kind_name(monster), pos.distance(next_beacon())) for monster, pos in monsters().items()]
    assert found == [("Briar hart", 0), ("Great boar", 1)]


def test_the_three_guardians_have_their_own_drawings():
    base = load().rules
    kinds = base.named("beacons").guardians
    assert len({tuple(base.prop[base.entries(MonsterRule)[kind].prop].pictures) for kind in kinds}) == 3


def test_a_game_that_is_saved_in_mid_night_goes_on_alike(mod, tmp_path):
    game = garden(mod, CALM)
    for kind, step in (("wolf", EAST * 3), ("boar", -EAST * 3), ("bandit", HexPos(0, 3))):
        put_monster(kind, step)
    game.send(EndDay())
    for _ in range(5):
        game.step()
    while not game.can_snapshot:
        game.step()
    (tmp_path / "s.json").write_bytes(to_bytes(game.snapshot()))
    game.settle()
    ends = [(health(), monsters(), here(), resource(Today).day)]
    Game.load(tmp_path / "s.json")
    assert ends == [(health(), monsters(), here(), 2)]


def test_a_blow_that_ends_the_game_and_an_edit_during_the_run_both_replay(mod, tmp_path):
    game = garden(mod, "beacons = { count = 1, nearest = 4, furthest = 4 }\n" + CALM)
    deadly = mod(CALM + "monster.warden = { aim = 1, attack = 10, health = 99 }", "deadly.toml")
    game.play(ReloadRules(load([tmp_path / "meadow.toml", deadly]).rules.document))
    game.play(*[WalkTo(next_beacon()), AllStrike(next_beacon()), EndDay()] * 5)
    assert resource(Ending).cause == "monsters"
    assert replay(game.save(tmp_path / "s.json"))[1] == []


def test_in_a_fight_a_click_beyond_todays_walk_does_not_end_the_day(mod):
    desk = garden_desk(mod)
    put_monster("wolf", EAST * 2)
    party_mover().points, party_mover().rested = 0, False
    desk.point_at(here() - EAST)
    desk.click(*desk.screen_point(here() - EAST))
    assert (desk.commands, resource(Today).day) == ([], 1)


def test_a_step_that_is_bought_with_focus_can_be_taken_at_once(mod):
    desk = garden_desk(mod, "day = { movement_slots = 1, movement_chance = 0 }")
    put_monster("wolf", EAST * 3)
    party_mover().points, party_mover().rested = 0, False
    desk.point_at(goal := here() - EAST)
    desk.press("G")
    desk.click(*desk.screen_point(goal))
    assert (here(), resource(Today).day) == (goal, 1)


def test_a_hero_has_its_moves_while_the_party_shares_a_hex_with_a_fooled_monster(mod):
    arena(mod, hero="forager")
    boar = put_monster("boar", EAST)
    # A save of release 0.2.0 can hold this.
    esper.add_component(boar, here())
    esper.add_component(boar, Fooled(2))
    assert len(uses_of(heroes()[0], "snare")) == 18


def test_the_bot_plays_on_when_a_monster_wakes_on_the_partys_own_hex(mod):
    game = arena(mod)
    esper.add_component(put_monster("boar", EAST), here())
    stores().seeds, party_mover().points, party_mover().rested = ["crag"], 0, False
    bot = new_bot("careful")
    game.play(bot(), bot())
    assert resource(Today).day > 1


STUN = """
import esper
from pydantic import Field
from components.actors import Effect
from components.expedition import Fooled

class Stun(Effect):
    stun: int = Field(0, ge=0)
    def apply(self, target): esper.add_component(target, Fooled(self.stun))
    def describe(self): return f"stunned for {self.stun}"
    def worth(self, target, turn_worth): return -20

def build(app): app.add_effect(Stun)
"""
FLASH = 'action.flash = { range = 3, success.stun = 2 }\nclass.plain.actions = ["flash"]\nmod.name = "Flash"'


def test_a_mods_move_with_a_mods_effect_gets_its_button_its_preview_and_the_bots_use(mod, tmp_path):
    mod(STUN, "flash/plugin.py")
    garden(mod).close()
    desk = Desk([tmp_path / "meadow.toml", mod(FLASH, "flash/rules.toml").parent], "expedition")
    wolf = put_monster("wolf", EAST * 2, health=9)
    desk.press("Tab")
    assert (resource(Aim).move, "Flash" in texts(hud.party())) == (Move(0, "flash"), True)
    assert "Certain: stunned for 2." in texts(hero_moves.panel())
    stores().seeds, party_mover().points, party_mover().rested = [], 0, False
    desk.game.play(command := new_bot("careful")())
    assert (command.action, esper.has_component(wolf, Fooled)) == ("flash", True)


@pytest.mark.parametrize(
    ("slip", "told"),
    [
        ('skill = "mihgt", each.wounds = 1', 'mean "might"'),
        ("each.wounds = 1", "no effect without a `skill`"),
        ('skill = "might"', "it does nothing"),
        ('skill = "might", slots = "3", each.wounds = 1', "without quotes"),
        ('skill = "might", slots = 2, need = 3, each.wounds = 1', "3 of only 2"),
        ("range = 0, success.wounds = 1", "`range` is 0"),
        ("range = [3, 1], success.wounds = 1", "the lower first"),
    ],
)
def test_a_modders_slips_in_an_action_are_named(mod, slip, told):
    with pytest.raises(UserError, match=told):
        load([mod(f"action.own = {{ {slip} }}")])


def test_a_move_works_for_either_side_and_slows_a_monster_as_it_says(mod):
    moves = 'class.own = { might = 1, actions = ["blow", "trip"] }\nmonster.troll.actions = ["shoot"]\n'
    game = arena(mod, moves + "action.trip = { range = 4, success.movement = -3 }", hero="own")
    troll, wolf = put_monster("troll", EAST * 3), put_monster("wolf", -EAST * 4)
    assert attempt(troll, "shoot", here()).check.chances == (1,) * 4
    game.play(Act(0, "trip", position_of(wolf)), EndDay())
    assert position_of(wolf).distance(here()) == 3
    assert attempt(heroes()[0], "blow", position_of(put_monster("boar", HexPos(0, 1)))).check.chances == (1, 1)


@pytest.mark.parametrize("effects", ['success.to = "pond"', "success.gold = 3", 'target = "hex", success.wounds = 1'])
def test_a_move_that_could_do_nothing_is_refused(mod, effects):
    arena(mod, f"action.idle = {{ range = 2, {effects} }}")
    put_monster("wolf", EAST)
    assert [isinstance(attempt(heroes()[0], "idle", here() + EAST * far), str) for far in (1, 2)] == [True, True]


@pytest.mark.parametrize("table", ["state", "monster", "action", "condition", "seed", "change", "class.knight"])
def test_a_run_goes_on_when_a_mod_takes_a_whole_table_away(mod, table):
    game = Game(1, [mod(f'mod.replaces = ["{table}"]')])
    bot = new_bot("careful")
    while resource(Today).day < 8 and not has_resource(Ending):
        game.play(bot())
    assert resource(Today).day > 3 and "planted" in rules().state


def test_simulate_counts_plantings_and_the_moves_of_heroes_and_monsters(hexfarer):
    mattered = json.loads(hexfarer("simulate", "--games", 2, "--json").out)["mattered"]
    assert mattered["action"].keys() == load().rules.entries(ActionRule).keys()
    assert (
        min(
            mattered["action"]["shoot"]["times"],
            mattered["action"]["spear"]["times"] + mattered["action"]["sweep"]["times"],
            mattered["seed"]["pass"]["times"],
        )
        > 0
    )
