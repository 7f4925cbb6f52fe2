"""Beacons round the start, their rites and boons, the Blight's roots, and playing again."""

from itertools import combinations, pairwise, permutations

import esper
import pytest

from components import Ending, HexPos, Seed
from components.expedition import (
    BlightRule,
    BoonRule,
    EatSeeds,
    EndDay,
    Hurry,
    KeepVigil,
    Plant,
    RiteRule,
    RunEnded,
    TakeBoon,
    Today,
    Visited,
    WalkTo,
)
from components.expedition.run_state import Blight
from components.expedition.run_view import PickRecord, PickWorld
from components.messages import LayTiles
from components.ui.menu import NewGame, Open, ToTitle
from components.ui.raw_input import TextTyped
from components.world.world_state import Landmarks
from game import Game
from game.mods.loading import load
from game.window.settings_file import load_settings
from systems import emit, resource, rules, set_terrains, suits_at, terrain_rule_at, tile_at, words_at
from systems.actors import StepCost, hurt, stat, step_cost
from systems.core.bots import new_bot
from systems.expedition import (
    beacons,
    days_until_blight,
    here,
    is_blighted,
    monsters,
    next_beacon,
    stores,
    the_party,
)
from systems.expedition.blight import days_until, roots
from systems.expedition.boons import boons
from systems.expedition.days import days_along, usual_movement
from systems.expedition.outlook import Outlook
from systems.expedition.party import party_mover, party_state
from systems.expedition.planning import plan_run
from tests.support.desk import Desk, texts
from tests.support.meadow import EAST, MEADOW, garden, health, last_notice, put_site, set_health
from tests.support.stage import Stage

NEAR = "beacons = { nearest = 6, furthest = 7, guardians = [] }\nblight.grace = 99\nshaping.toss = 0\n"
POND = 'rite.pond = { beside = ["water"], seed = "moat", days = 2 }\n'


def go_to(game, goal):
    for _ in range(12):
        if here() != goal:
            game.play(WalkTo(goal))


@pytest.mark.parametrize("seed", range(12))
def test_beacons_stand_round_the_start_with_rites_and_a_route_that_beats_the_blight(mod, seed):
    Game(seed, [mod('party.difficulty = "hard"\nblight = { rough = 1, rally = 1 }')])
    plan, places = plan_run(), [pos for pos, _ in beacons()]
    assert terrain_rule_at(here()).passable
    assert all(a.distance(b) >= 24 for a, b in combinations(places, 2))
    assert all(near < far <= 25 for near, far in pairwise(map(here().distance, places)))
    rites = [rules().entries(RiteRule)[beacon.rite] for _, beacon in beacons()]
    assert len({rite.seed for rite in rites}) == 3
    assert not any(suits_at(rite, pos) for rite, pos in zip(rites, places, strict=True))
    cost, route = StepCost.of(the_party()), [plan.start]
    for lit, leg in enumerate(plan.legs):
        route += leg
        days = days_along([cost.step(a, b) for a, b in pairwise(route)], usual_movement(), True, usual_movement())
        assert days[-1] + 2 < days_until_blight(route[-1]) + 3 * lit
    assert all(min(map(root.distance, route)) <= 2 for root in roots()) and roots()


@pytest.mark.parametrize("order", list(permutations(range(3)))[::2])
def test_beacons_are_lit_in_any_order_and_with_no_rite_it_is_still_a_game(mod, order):
    game = garden(mod, NEAR)
    set_health(10, 0, 5)
    for place, number in enumerate(order):
        go_to(game, beacons()[number][0])
        assert (sum(beacon.lit for _, beacon in beacons()), beacons()[number][1].lit) == (place + 1, True)
    assert (resource(Ending).cause, health()) == ("won", [10, 9, 10])
    assert resource(Blight).wait == 99 + 2 * 3 - (resource(Today).day - 1)


def test_beacons_placed_on_a_map_stay_a_chain(mod):
    marks = tuple(("beacon", pos) for pos in (HexPos(9, 0), HexPos(3, 0)))
    Game(1, [mod(MEADOW)], setup=[LayTiles((), landmarks=Landmarks(HexPos(0, 0), marks))])
    assert (next_beacon(), [pos for pos, _ in beacons()]) == (HexPos(9, 0), [HexPos(9, 0), HexPos(3, 0)])


def test_a_beacon_waits_for_its_rite_and_is_lit_the_moment_that_it_is_met(mod):
    game = garden(mod, NEAR + POND)
    go_to(game, goal := next_beacon())
    assert (beacons()[0][1].lit, last_notice()) == (
        False,
        "The beacon asks for water beside it. Plant it, or keep vigil for the seed.",
    )
    stores().seeds = ["moat"]
    game.play(Plant("moat", goal + EAST))
    assert dict(beacons())[goal].lit


def test_at_worst_the_beacon_trades_the_seed_for_days_even_to_a_full_hand(mod):
    game = garden(mod, NEAR + POND)
    game.play(KeepVigil())
    assert (resource(Today).day, "vigil is kept on a beacon" in last_notice()) == (1, True)
    go_to(game, next_beacon())
    stores().seeds, day = ["hill"] * 4, resource(Today).day
    game.play(KeepVigil())
    assert "moat" not in stores().seeds
    game.play(KeepVigil())
    assert (stores().seeds[-1], resource(Today).day) == ("moat", day + 2)


def test_a_lit_beacon_offers_three_boons_and_the_villages_that_stand_send_thanks(mod):
    offered = "".join(f"boon.{name} = {{ sight = 1, gain.gold = 10 }}\n" for name in "abcd")
    game = garden(mod, NEAR + offered)
    put_site("village", HexPos(-2, 4))
    go_to(game, next_beacon())
    first, second, _ = stores().boons
    game.play(TakeBoon(second), TakeBoon(first))
    assert (boons(), stores().gold) == ([second], 5 + 1 + 10)
    game = Game.load(game.save())
    go_to(game, next_beacon())
    assert (len(stores().boons), second in stores().boons) == (3, False)
    # A beacon may be lit as the day ends, so the choice outlasts the night.
    game.play(EndDay())
    assert (len(stores().boons), boons()) == (3, [second])


@pytest.mark.parametrize("boon", load().rules.entries(BoonRule))
def test_each_boon_of_the_base_game_changes_what_seeds_or_land_do(mod, boon):
    def facts(*boons):
        game = Game(2, [mod("shaping.toss = 0\nblight.grace = 99")])
        stores().boons = list(boons)
        game.play(*map(TakeBoon, boons))
        found = [stat(the_party(), key) for key in ("toss", "plant_reach", "most_seeds")]
        for seed, pos in zip(("pass", "moat", "hill", "larder"), here().ring(2)[::3], strict=True):
            stores().seeds, resource(Today).planted = [seed], False
            game.play(Plant(seed, pos))
            found += [words_at(pos), step_cost(the_party(), pos)]
        return found

    assert facts(boon) != facts()


def rooted(mod):
    game = Game(5, [mod("blight.damage = 0\ndifficulty.normal = { monsters = 0, supplies = 99 }")])
    pos, root = min(roots().items(), key=lambda pair: pair[1].wakes)
    return game, pos, days_until(root.wakes)


def test_a_root_wakes_on_its_known_night_and_counts_in_every_clock(mod):
    game, pos, wakes = rooted(mod)
    promised = {near: days_until_blight(near) for near in pos.spiral(2)}
    for day in range(1, wakes + 6):
        game.play(EndDay())
        assert is_blighted(pos) == (day >= wakes)
        assert all(is_blighted(near) == (day >= promised[near]) for near in promised)


def test_tearing_a_root_out_puts_the_clocks_back_and_withers_its_blight(mod):
    game, pos, wakes = rooted(mod)
    game.play(*[EndDay()] * (wakes + 3))
    before, held = [days_until_blight(at) for at, _ in beacons()], list(filter(is_blighted, pos.spiral(2)))
    hurt(next(monster for monster, at in monsters().items() if at == pos), 99, "heroes")
    game.settle()
    gains = [days_until_blight(at) - days for (at, _), days in zip(beacons(), before, strict=True)]
    assert (min(gains) >= 0, max(gains) > 1, len(held) > 1, any(map(is_blighted, held))) == (True, True, True, False)
    assert is_blighted(resource(Blight).origin)


def test_a_torn_root_is_only_set_back_and_stays_so_in_a_save(mod):
    game, pos, wakes = rooted(mod)
    hurt(next(monster for monster, at in monsters().items() if at == pos), 99, "heroes")
    game.settle()
    game, later = Game.load(game.save()), wakes + rules().table(BlightRule).root_setback
    assert (pos in roots(), days_until_blight(pos)) == (False, later)
    game.play(*[EndDay()] * later)
    assert is_blighted(pos)


@pytest.mark.parametrize("seed", range(12))
def test_no_beacon_can_be_left_to_the_last_and_taken_at_leisure(seed):
    Game(seed)
    first, _, last = (days_until_blight(leg[-1]) for leg in plan_run().legs)
    assert first <= last + 2


def test_the_clocks_allow_for_only_a_share_of_rough_ground(mod):
    def clock(cost, rough, more=""):
        garden(mod, f"terrain.grass.move_cost = {cost}\nblight.rough = {rough}\n{more}")
        return max(days_until_blight(pos) for pos, _ in beacons())

    assert clock(2, 0) < clock(2, 0.5) < clock(2, 1)
    assert clock(1, 0) == clock(1, 1)
    assert clock(2, 0, "terrain.ash.move_cost = 2") == clock(2, 1)


def test_the_blight_doubles_its_pace_for_the_last_beacon_whose_clock_allows_for_that(mod):
    def clocks(rally):
        game = garden(mod, f"beacons.guardians = []\nblight.rally = {rally}")
        return game, max(days_until_blight(pos) for pos, _ in beacons())

    (_, plain), (game, longer) = clocks(1), clocks(2)
    paces = [resource(Blight).pace]
    for _ in range(2):
        go_to(game, next_beacon())
        paces.append(resource(Blight).pace)
    assert (paces[1:], longer > plain) == ([paces[0], 2 * paces[0]], True)


def test_a_focus_passes_a_failed_slot_of_the_mornings_roll(mod):
    game = garden(mod, "day = { movement_slots = 2, movement_chance = 0 }\nparty.focus = 3")
    game.play(Hurry(), Hurry(), Hurry())
    assert (party_mover().points, stores().focus, resource(Today).roll) == (6, 1, (True, True))
    game.play(EndDay(), Hurry(), Hurry())
    assert (party_mover().points, last_notice()) == (5, "Hurrying takes a Focus.")


def test_an_offer_of_seeds_can_be_eaten_and_is_if_the_hand_stays_full(mod):
    game = garden(mod)
    stores().seeds, stores().offers = ["hill"] * 4, [["pass", "moat"], ["crag"]]
    game.play(EatSeeds())
    assert (stores().supplies, stores().offers) == (52, [["crag"]])
    game.play(EndDay(), EatSeeds())
    assert (stores().supplies, stores().seeds, "on offer" in last_notice()) == (53, ["hill"] * 4, True)


def test_the_days_to_a_beacon_do_not_grow_with_the_partys_wounds(mod):
    garden(mod)
    resource(Blight).level, figures = 3 * resource(Blight).pace, []
    for left in (10, 1):
        set_health(left, left, left)
        figures.append(Outlook(None, StepCost.of(the_party())).movement_to(next_beacon()))
    assert figures[0] == pytest.approx(figures[1], abs=1)


def test_the_hud_shows_every_beacons_clock_and_rite_and_when_each_root_wakes():
    desk = Desk(mode="expedition", seed=5)
    shown = texts(desk.game.loadout.app.schedule.slots["CompassSystem"].system.panel())
    for pos, beacon in beacons():
        assert {f"{days_until_blight(pos)} days", f"Needs {rules().entries(RiteRule)[beacon.rite].text}"} <= set(shown)
    assert [text for text in shown if "wakes" in text] == [
        f"wakes in {days_until(root.wakes)} days" for root in roots().values()
    ]


@pytest.mark.parametrize(
    ("around", "event"), [("grass", "market"), ("wood", "woodcutters"), ("hill", "miners"), ("pond", "fishers")]
)
def test_a_village_sells_by_its_land(mod, around, event):
    game = garden(mod)
    village = put_site("village", EAST)
    set_terrains([pos for pos in village.neighbors() if pos != here()], around)
    game.play(WalkTo(village))
    assert esper.component_for_entity(tile_at(village), Visited).event == event


def test_there_is_no_toll_bridge_on_dry_land(mod):
    game = garden(mod, "event.toll.weight = 1000000")
    game.play(WalkTo(ruin := put_site("ruin", EAST)))
    assert esper.component_for_entity(tile_at(ruin), Visited).event != "toll"


def test_the_careful_bot_keeps_a_seed_for_a_rite_and_leaves_the_nearest_beacon_for_later_if_that_is_better():
    def firsts():
        return [new_bot(name)._planner.tour().goal for name in ("careful", "nearest-first")]

    game, blight, (furthest, _) = Game(5), resource(Blight), beacons()[-1]
    assert firsts() == [next_beacon()] * 2
    for pos, _ in beacons():
        blight.arrival[pos - blight.corner] = (12 if pos == furthest else 60) * blight.pace
    assert firsts() == [furthest, next_beacon()]
    game = Game(1)
    (_, beacon), bot = beacons()[-1], new_bot("careful")
    stores().seeds = [seed := rules().entries(RiteRule)[beacon.rite].seed]
    while resource(Today).day < 12:
        game.play(bot())
    assert seed in stores().seeds


def test_the_new_run_page_offers_the_worlds_and_keeps_the_best_runs_with_their_seeds(window):
    stage = Stage(window)
    stage.click(Open("new run"))
    stage.click(PickWorld("mars"))
    stage.do(TextTyped("77"))
    stage.click(NewGame)
    assert ("regolith" in rules().terrain, party_state().first_run) == (True, True)
    emit(RunEnded("won", "Won."))
    stage.do()
    (record,) = load_settings().records
    assert (record.seed, record.world, record.score) == ("77", "mars", resource(Ending).score)
    stage.press("Space")
    stage.click(ToTitle())
    stage.click(Open("new run"))
    stage.click(PickRecord(record))
    stage.click(NewGame)
    assert ("regolith" in rules().terrain, resource(Seed).text, party_state().first_run) == (True, "77", False)
