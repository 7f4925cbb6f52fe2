"""The hand, planting, its preview, and how the land answers."""

from collections import Counter, deque
from itertools import combinations
from random import Random

import esper
import pytest

from components import Fog, HexPos, Site, reachable
from components.expedition import (
    Burn,
    ClassRule,
    EndDay,
    Muster,
    Plant,
    Planted,
    SeedRule,
    TakeSeed,
    Today,
    WalkTo,
)
from components.expedition.run_state import Blight, Chronicle
from components.expedition.run_view import Aim
from components.ui.menu import Menu
from game import Game
from game.cli.simulation import Series, play_one
from systems import add_tile, is_known, resource, rules, set_terrains, terrain_at, tile_at, words_at
from systems.actors import StepCost, hurt, position_of, sight_of, stat, step_cost
from systems.core.bots import new_bot
from systems.core.mail import Mail
from systems.core.tiles import cell_at
from systems.expedition import beacons, days_until_blight, here, next_beacon, refuses, stores, the_party
from systems.expedition.blight import arrival_at
from systems.expedition.food import forage_at
from systems.expedition.outlook import outlook
from systems.expedition.party import party_mover
from systems.expedition.seeds.hand import can_grow
from systems.expedition.seeds.planting import beds, sowing, why_not_plant
from systems.expedition.seeds.prospects import of_planting
from systems.expedition.view import ghost, new_run
from systems.land.changes_page import changes_page
from tests.support.desk import Desk, texts
from tests.support.meadow import EAST, garden, garden_desk, health, health_of, last_notice, put_monster, put_site
from tests.support.worlds import world_of

SEEDS = ("pass", "larder", "moat", "hill", "crag", "ember")
SURE, CALM = "shaping.toss = 1\n", "blight.grace = 99\n"
X_RAY = "party.sight = 9\nterrain.wood.blocks_sight = false\nterrain.wall.blocks_sight = false\n"


def plant(game, seed, pos, sure=()):
    stores().seeds, resource(Today).planted = [seed], False
    resource(Mail).recent = deque()
    game.play(Plant(seed, pos, sure))
    return [pos for event in resource(Mail).recent if isinstance(event, Planted) for pos in event.hexes]


def lay(game, terrain, hexes):
    set_terrains(hexes, terrain)
    game.settle()


def wander(game, commands):
    bot = new_bot("beeline")
    for _ in range(commands):
        game.play(bot())


def test_each_hero_brings_a_seed_and_every_second_or_third_morning_offers_one_of_two(mod):
    game, days = garden(mod, CALM + "shaping.offer_every = [2, 3]", classes=("knight", "ranger", "scout")), []
    assert stores().seeds == ["moat", "larder", "pass"]
    for _ in range(30):
        game.play(EndDay())
        if offers := stores().offers:
            assert len(set(offers[0])) == 2
            days.append(resource(Today).day)
    assert {b - a for a, b in zip([1, *days], days, strict=False)} == {2, 3}
    assert len(stores().seeds) == 4


def test_a_full_hand_takes_a_seed_only_in_place_of_another(mod):
    game = garden(mod)
    stores().seeds, stores().offers = ["pass"] * 4, [["crag", "hill"]]
    game.play(TakeSeed("crag"))
    assert "hand is full" in last_notice()
    game.play(TakeSeed("ember", "pass"), TakeSeed("hill", "pass"), TakeSeed("crag", "pass"))
    assert (stores().seeds, stores().offers) == (["pass"] * 3 + ["hill"], [])


def test_a_first_run_is_offered_only_its_heroes_three_kinds_until_a_beacon_is_lit(mod):
    def offered():
        kinds = set()
        for _ in range(12):
            game.play(EndDay())
            kinds.update(*stores().offers)
        return kinds

    game = Game(
        1, [mod(CALM + "shaping.offer_every = [1]\ndifficulty.normal.supplies = 99")], setup=[Muster(first_run=True)]
    )
    assert offered() == {"moat", "larder", "pass"}
    beacons()[0][1].lit = True
    assert offered() == set(SEEDS)


def test_planting_is_once_a_turn_within_two_and_costs_no_movement(mod):
    game = garden(mod)
    stores().seeds = ["hill"] * 3
    game.play(Plant("hill", here() + EAST * 3))
    assert "within 2" in last_notice()
    game.play(Plant("hill", here() + EAST * 2), Plant("hill", here() - EAST * 2))
    assert (stores().seeds, party_mover().points, party_mover().rested) == (["hill"] * 2, 4, True)
    game.play(EndDay(), Plant("hill", here() - EAST * 2))
    assert stores().seeds == ["hill"]


def test_one_focus_makes_one_child_certain_and_a_failed_toss_leaves_what_stood(mod):
    game = garden(mod, "shaping.toss = 0")
    root = here() + EAST * 2
    stores().seeds = ["hill"]
    game.play(Plant("hill", root, tuple(root.neighbors()[:3])))
    assert last_notice() == "Not enough Focus."
    sure = tuple(root.neighbors()[:2])
    assert set(plant(game, "hill", root, sure)) == {root, *sure}
    assert (stores().focus, Counter(map(terrain_at, root.spiral(1)))) == (0, {"hill": 3, "grass": 4})


def test_sites_beacons_and_the_blight_are_not_overgrown(mod):
    game = garden(mod, SURE + "blight = { grace = 0, speed = 0.2, damage = 0 }")
    start = here()
    village, beacon = put_site("village", EAST * 2), start + HexPos(1, 1)
    esper.add_component(esper.get_component(type(beacons()[0][1]))[0][0], beacon)
    game.play(EndDay(), WalkTo(start - EAST))
    assert set(plant(game, "crag", start + EAST)) == set((start + EAST).spiral(1)) - {start, village, beacon}


def test_into_the_unknown_the_growth_runs_on_by_the_coin_toss_whatever_the_climate(mod):
    pools = "".join(
        f'terrain.{name} = {{ color = "#00f", tags = ["water"], where.heat = [0, 0] }}\n' for name in ("mere", "tarn")
    )
    game = garden(mod, f"{pools}field.heat = {{}}\nparty.sight = 1\nshaping.seed_reach = 3")
    before, root = set(resource(Fog).known), here() + EAST * 2
    plant(game, "moat", root)
    grown = resource(Fog).known - before
    assert grown >= {pos for pos in root.spiral(3) if pos.distance(here()) > 1 and pos.q > here().q}
    assert ({terrain_at(pos) for pos in grown}, max(map(root.distance, grown))) == ({"mere", "tarn"}, 3)


@pytest.mark.parametrize("world", [(), ("harsh",), ("mars",), ("classic",)])
def test_what_grows_is_within_the_preview_and_never_shuts_the_party_in(world, mod):
    rng, tosses, passes = Random(1), 0, 0
    for number in range(3):
        game = Game(number, [*world, mod("difficulty.normal = { monsters = 0, supplies = 99 }")])
        for _ in range(14):
            wander(game, 1)
            stores().seeds, stores().focus, resource(Today).planted = [seed := rng.choice(SEEDS)], 2, False
            root = rng.choice(beds())
            order = Plant(seed, root, tuple(rng.sample(root.neighbors(), rng.randrange(3))))
            if why_not_plant(order) or refuses():
                continue
            shown, known = sowing(seed, root, order.sure), set(resource(Fog).known)
            before, way, around = {pos: cell_at(pos) for pos in here().spiral(7)}, where_it_can_walk(known), here()
            grown = plant(game, seed, root, order.sure)
            changed = {pos for pos in before if cell_at(pos)._replace(grown=True) != before[pos]._replace(grown=True)}
            arenas = {near for pos, _ in beacons() for near in pos.spiral(1)}
            assert changed - arenas <= set(grown) <= {*shown.odds, *shown.beyond}
            assert all(terrain_at(pos) in shown.palette for pos in grown if shown.palette)
            assert {pos for pos in known if shown.odds.get(pos) == 1} <= set(grown)
            assert (here(), way - where_it_can_walk(known)) == (around, set())
            tossed = [pos for pos in shown.tosses if pos in known]
            tosses, passes = tosses + len(tossed), passes + sum(pos in grown for pos in tossed)
    assert tosses > 60
    assert passes / tosses == pytest.approx(0.5, abs=0.15)


def where_it_can_walk(known):
    cost = StepCost.of(the_party())
    return set(reachable(here(), 999, lambda pos: cost(pos) if pos in known else None, cost.crossing))


@pytest.mark.parametrize("toss", [0.5, 0.8])
def test_each_child_grows_at_the_odds_shown(mod, toss):
    game, counts = garden(mod, f"shaping.toss = {toss}"), Counter()
    root = here() + EAST * 2
    shown = sowing("hill", root).odds
    for _ in range(300):
        counts.update(plant(game, "hill", root))
    assert {pos: count / 300 for pos, count in counts.items()} == pytest.approx(shown, abs=0.08)


@pytest.mark.parametrize("seed", ["pass", "larder", "moat"])
def test_the_figures_are_the_best_and_the_worst_of_all_that_can_grow(seed):
    game = Game(2)
    wander(game, 3)
    view, spans = outlook(), []
    for root in [
        pos for pos in beds() if why_not_plant(Plant(seed, pos)) is None and all(map(is_known, pos.spiral(1)))
    ][::2]:
        sown = sowing(seed, root)
        prospect, goal = of_planting(sown), next_beacon()
        outcomes = [
            {pos: cell for pos, cell in prospect.most.items() if pos not in failed}
            for count in range(7)
            for failed in combinations(sown.tosses, count)
        ]
        walks = [
            view.exit_towards(goal, view.from_party)[1] - view.exit_towards(goal, view.walk_over(each))[1]
            for each in outcomes
        ]
        clocks = [view.at(view.blight_over(each), goal) - view.at(view.blight, goal) for each in outcomes]
        assert [days * 3.05 for days in prospect.way_to(goal)] == pytest.approx([min(walks), max(walks)])
        assert [days * resource(Blight).pace / 100 for days in prospect.clocks()[goal]] == pytest.approx(
            [min(clocks), max(clocks)]
        )
        spans += [*prospect.way_to(goal), *prospect.clocks()[goal]]
    assert any(spans)


def test_on_known_land_the_clock_changes_as_the_preview_says(mod):
    game = garden(
        mod, SURE + "beacons = { count = 1, nearest = 6, furthest = 6 }\nblight.speed = 0.25\nparty.sight = 9"
    )
    goal = next_beacon()
    root, before = here().line_to(goal)[1], days_until_blight(goal)
    promised = of_planting(sowing("crag", root)).clocks()[goal]
    plant(game, "crag", root)
    assert promised.worst == promised.best > 1
    assert days_until_blight(goal) - before == pytest.approx(promised.best, abs=1)


def test_the_figures_rest_on_known_land_only(mod):
    def figures(hidden):
        game = garden(mod, "party.sight = 2")
        for pos in here().spiral(7):
            if tile_at(pos) is None:
                add_tile(pos, hidden, *[Site("ruin")] * (hidden == "wood"))
        game.settle()
        prospects = [
            of_planting(sowing(seed, here() + step * 2)) for seed in SEEDS for step in HexPos(0, 0).ring(1)[::2]
        ]
        pace = resource(Blight).pace
        return pace, [(each.way_to(next_beacon()), each.clocks(), each.answers(), each.cells) for each in prospects]

    assert figures("wood") == figures("pond")


def test_the_party_scrambles_over_its_own_lake_in_a_day_and_no_monster_follows(mod):
    game = garden(mod, SURE + CALM)
    start = here()
    for step in HexPos(0, 0).ring(1)[::2]:
        plant(game, "moat", start + step)
    assert {terrain_at(pos) for pos in start.ring(1)} == {"pond"}
    game.play(WalkTo(start + EAST * 3))
    assert (here().distance(start), party_mover().points) == (1, 0)
    assert step_cost(put_monster("bandit", -EAST * 4), here()) is None


def blight_crosses(pos):
    return arrival_at(pos) - min(map(arrival_at, pos.neighbors()))


def test_a_meadow_opens_a_pass_and_bears_fruit_among_woods_but_monsters_use_the_pass_too(mod):
    game = garden(mod, "shaping.toss = 0\nchange.fruiting.chance = 1\n" + CALM)
    gap = here() + EAST
    lay(game, "wall", here().ring(1))
    lay(game, "wood", [gap + EAST, gap + HexPos(0, 1)])
    bandit = put_monster("bandit", -EAST * 9)
    assert (step_cost(the_party(), gap), step_cost(bandit, gap)) == (None, None)
    plant(game, "pass", gap)
    assert (terrain_at(gap), step_cost(the_party(), gap), step_cost(bandit, gap)) == ("grass", 1, 1)
    game.play(EndDay(), WalkTo(gap))
    assert (stores().supplies, "fruit" in words_at(gap)) == (50, False)


def test_a_wood_feeds_and_hides_but_the_blight_races_through_it(mod):
    game = garden(mod, SURE + CALM)
    wolf, root = put_monster("wolf", EAST * 3), here() + EAST
    lay(game, "sand", [here()])
    barren = forage_at(here())
    plant(game, "larder", root)
    game.play(EndDay())
    assert (stat(the_party(), "cover"), health(), position_of(wolf).distance(here()) > 1) == (0.15, [10] * 3, True)
    assert (forage_at(here()), blight_crosses(root)) == (barren + 3, 80)


def test_a_lake_stops_wolves_and_slows_the_blight_but_bars_the_way(mod):
    game = garden(mod, SURE + CALM + "shaping.plant_reach = 3")
    wolf, root = put_monster("wolf", EAST * 4), here() + EAST * 2
    plant(game, "moat", root)
    game.play(EndDay())
    assert (health(), position_of(wolf).distance(here()) > 1, blight_crosses(root)) == ([10] * 3, True, 150)
    assert step_cost(the_party(), root) > party_mover().points


def test_a_hill_shows_more_and_is_high_ground_but_is_slow(mod):
    game = garden(mod, "shaping.toss = 0")
    plant(game, "hill", here())
    assert (sight_of(the_party()), stat(the_party(), "height"), step_cost(the_party(), here())) == (5, 1, 2)


def test_a_crag_slows_the_blight_most_and_hides_the_party_but_bars_its_way_and_view(mod):
    game = garden(mod, "shaping.toss = 0\n" + CALM)
    troll, root = put_monster("troll", EAST * 3), here() + EAST
    lay(game, "hill", [position_of(troll)])
    plant(game, "crag", root)
    assert (position_of(troll) in resource(Fog).in_view, step_cost(the_party(), root), blight_crosses(root)) == (
        False,
        6,
        180,
    )
    game.play(EndDay())
    assert health() == [10] * 3


def test_an_ember_burns_a_monster_and_its_ash_slows_the_blight_but_it_fires_the_wood_and_feeds_nobody(mod):
    game = garden(mod, "shaping.toss = 0\nmonster.troll.movement = 0\nchange.sprouting.chance = 0\n" + CALM)
    troll, root = put_monster("troll", EAST * 2, health=5), here() + EAST * 2
    lay(game, "wood", [root + EAST])
    plant(game, "ember", root)
    game.play(EndDay())
    assert (health_of(troll), terrain_at(root), blight_crosses(root) > 140) == (3, "ash", True)
    assert ("burning" in words_at(root + EAST), forage_at(root) < forage_at(here()) - 1) == (True, True)


def test_a_fire_takes_a_day_runs_through_the_wood_night_by_night_and_leaves_ash_that_sprouts(mod):
    game = garden(mod, CALM + "change.sprouting.chance = 1")
    wood = [here() + EAST * far for far in (1, 2, 3)]
    lay(game, "wood", wood)
    game.play(WalkTo(here() - EAST), Burn(), WalkTo(here() + EAST), EndDay())
    assert "whole day" in last_notice()
    game.play(Burn())
    assert [sorted(words_at(pos) & {"burning", "scorched", "wood"}) for pos in wood] == [
        ["scorched"],
        ["burning", "wood"],
        ["wood"],
    ]
    game.play(*[EndDay()] * 4)
    assert [(terrain_at(pos), cell_at(pos).states) for pos in wood] == [("grass", ())] * 3


def test_a_mods_shaping_keys_say_what_burns_and_what_is_left(mod):
    game = garden(mod, CALM + 'shaping = { burns = ["high"], leaves = ["cold"] }')
    hills = [here() + EAST, here() + EAST * 2]
    lay(game, "hill", hills)
    game.play(Burn(), EndDay())
    assert list(map(terrain_at, hills)) == ["snow", "snow"]


def test_a_lake_greens_the_desert_and_freezes_on_cold_nights(mod):
    game = garden(mod, CALM + "shaping.toss = 0\nday = { days = 1, nights = 1 }")
    lake = here() + EAST * 2
    lay(game, "sand", [lake + EAST, lake + EAST * 2])
    lay(game, "snow", [here() - EAST])
    plant(game, "moat", lake)
    game.play(EndDay())
    assert (terrain_at(lake + EAST), terrain_at(lake + EAST * 2), step_cost(the_party(), lake)) == ("grass", "sand", 6)
    game.play(EndDay())
    assert step_cost(the_party(), lake) == 1


@pytest.mark.parametrize(("seed", "change", "terrain"), [("larder", "seeding", "wood"), ("crag", "foothills", "hill")])
def test_a_wood_spreads_and_a_crag_raises_foothills_but_only_beside_what_was_planted(mod, seed, change, terrain):
    game = garden(
        mod,
        f"{SURE}{CALM}{X_RAY}change.{change}.chance = 1",
    )
    root = here() + EAST * 2
    plant(game, seed, root)
    game.play(*[EndDay()] * 3)
    assert Counter(map(terrain_at, root.ring(2))) == {terrain: 6, "grass": 6}
    assert set(map(terrain_at, root.ring(3))) == {"grass"}


def test_wild_land_keeps_still_and_a_page_lists_every_answer():
    Desk(mode="expedition")
    answers = {name: rule for name, rule in rules().change.items() if not rule.at_birth}
    assert 6 <= len(answers) <= 8
    assert all(
        any({"planted", "burning", "ash"} >= set(words) for words, _ in rule.words_needed) for rule in answers.values()
    )
    assert {rule.name for rule in answers.values()} <= set(texts(changes_page()))


@pytest.mark.parametrize("world", ["mars", "classic"])
def test_a_total_conversion_has_all_six_seeds(world):
    Game(1, [world])
    assert [seed for seed in rules().entries(SeedRule) if can_grow(seed)] == list(SEEDS)


def test_with_no_seed_at_all_it_is_still_a_game(mod):
    easy = mod('mod.replaces = ["seed"]\nblight.days_to_spare = 60')
    assert any(play_one(Series(difficulty="easy", mods=(str(easy),)), seed).won for seed in "123")


def test_the_careful_bot_uses_a_mods_own_seed(mod):
    own = """
    mod.replaces = ["seed"]
    seed.paving = { set = "paved" }
    state.paved = { passable = true, move_cost = 1 }
    """
    games = [play_one(Series(mods=(str(mod(own)),)), seed) for seed in "456"]
    assert sum(game.mattered["seed"]["paving"] for game in games) >= 12


def test_the_careful_bot_burns_a_wood_that_the_blight_would_race_through(mod):
    tight = "beacons = { count = 1, nearest = 14, furthest = 14 }\nblight = { speed = 0.4, days_to_spare = 0 }\n"
    game = garden(mod, tight + X_RAY)
    lay(game, "wood", [pos for pos in here().spiral(5)[1:] if pos not in dict(beacons())])
    stores().seeds = []
    assert isinstance(new_bot("careful")(), Burn)


def test_no_party_makes_most_ground_cost_one_and_each_card_is_made_from_its_rules(mod):
    desk = Desk([mod("class.scholar = { most_focus = 1, night_sight = 2 }")], "title")
    classes = rules().entries(ClassRule)
    assert all(
        min(rule.costs.values(), default=9) > 1 and rule.seed and len(rule.actions) == 1 for rule in classes.values()
    )
    resource(Menu).pages.append("new run")
    desk.do()
    assert "+2 sight on dark days. +1 room for Focus. +15% on a seed's tosses" in texts(new_run.page())


def test_no_site_stands_where_nobody_can_go():
    world = world_of(seed="3")
    land = world.generate(HexPos(-150, -150), 300, 300)
    sites = [pos for pos, site in land.attached[Site].items() if all(map(land.holds, pos.neighbors()))]
    terrains = world.growth.rules.terrain
    passable = [[terrains[land.terrain_at(near)].passable for near in pos.spiral(1)] for pos in sites]
    towers = [each for pos, each in zip(sites, passable, strict=True) if land.attached[Site][pos].id == "watchtower"]
    assert len(towers) > 20
    assert all(own for own, *_ in passable) and all(any(beside) for _, *beside in towers)


def test_the_chronicle_and_the_ending_name_the_same_cause(mod):
    game = garden(mod)
    hurt(the_party(), 99, "hunger")
    game.settle()
    assert resource(Chronicle).lines[-2:] == ["Plain has starved.", "The last hero has starved."]


def test_by_mouse_a_seed_is_set_down_given_focus_and_planted(mod):
    desk = garden_desk(mod)
    stores().seeds, root = ["hill", "moat"], here() + EAST * 2
    desk.press("3")
    desk.point_at(root)
    assert resource(ghost.Ghost).sowing.odds == {root: 1} | dict.fromkeys(root.neighbors(), 0.5)
    assert {"Lake", "Beacon 1", "It bars your own way."} <= set(texts(ghost.panel()))
    for pos in (root, root + EAST, root - EAST, root - EAST, root):
        desk.click(*desk.screen_point(pos))
    assert (desk.commands, resource(Aim).armed) == ([Plant("moat", root, (root + EAST,))], False)


def test_a_seed_that_is_set_down_is_not_dropped_unasked_and_fire_underfoot_is_warned_of(mod):
    desk = garden_desk(mod)
    stores().seeds, root = ["ember"], here() + EAST
    for key in ("6", "D", "Enter", "Space", "R"):
        desk.press(key)
    assert "It can reach your own hex: −2 health each if you rest there." in texts(ghost.panel())
    desk.press("P")
    (plant,) = desk.commands
    assert (plant.pos, len(plant.sure)) == (root, 1)


def test_by_keyboard_too_and_esc_puts_a_seed_down_before_it_opens_the_menu(mod):
    desk = garden_desk(mod)
    stores().seeds, stores().offers, root = ["hill"], [["crag", "ember"]], here() + EAST
    for key in ("8", "P", "P", "D", "Enter", "Escape"):
        desk.press(key)
    assert (resource(Aim).armed, resource(Menu).front) == (False, None)
    for key in ("6", "Enter", "Enter", "Escape"):
        desk.press(key)
    assert (desk.commands, resource(Menu).front) == ([TakeSeed("ember"), Plant("ember", root)], "menu")
