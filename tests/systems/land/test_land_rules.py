"""Checks change rules as a modder meets them: errors, `check`, `map --turns`, the sandbox's keys and bundled mods."""

import csv
from collections import Counter
from pathlib import Path

import esper
import numpy as np
import pytest

from components import HexPos, Home, Landmarks, Layout, Line, PassTurn, River, Site, States, Turn
from components.expedition import EndDay, SiteFound, WalkTo
from components.sandbox import GrowFrontier
from game import Game
from systems import Tiles, add_tile, edge_between, resource, rules, set_terrain, terrain_at, words_at
from systems.actors import conditions_of, reveal, step_cost
from systems.expedition import here, monsters, the_party, veins
from tests.support.commands import drawn_map
from tests.support.desk import Desk
from tests.support.meadow import EAST, health, kind_of, meadow, put_site, watch
from tests.support.mod_loading import error_of, warnings_of
from tests.support.run_state import choose_for_event
from tests.support.worlds import edited_map, touching, world_of

LEGEND = {"g": "grass", "f": "forest", "s": "snow", "d": "desert", "r": "frost"}
DRY = 'change.dry = { on = ["land"], to = "desert", chance = 0.5 }'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('change.a = { on = ["grass"] }', "change.a: it changes nothing: give it `to`, `set` or `clear`."),
        ('change.a = { on = "grass", to = "snow" }', 'change.a.on: expected a list, such as ["grass"]'),
        ('change.a = { beside = "snow", to = "snow" }', 'change.a.beside: expected a list, such as ["snow"]'),
        ('change.a = { beside = ["burnin"], to = "snow" }', 'Did you mean "burning"?'),
        ('change.a = { beside = { wodded = [1, 6] }, to = "snow" }', 'Did you mean "wooded"?'),
        ('change.a = { beside = { wooded = 3 }, to = "snow" }', "beside.wooded: expected two whole numbers"),
        ('change.a = { beside = { wooded = [1, 7] }, to = "snow" }', "expected 6 or less"),
        ('change.a = { near = { river = 13 }, to = "snow" }', "change.a.near.river: expected 12 or less"),
        ('change.a.to = "forrest"', 'Did you mean "forest"?'),
        ('change.a.to = ["forrest", "wodded"]', 'Did you mean "forest"?'),
        ('change.a.to = "burning"', 'Did you mean set = "burning"?'),
        ('change.a.set = "misty"', 'there is no state "misty". Add one: [state.misty]'),
        ('day.nights = 2\nchange.a = { to = "snow", during = ["nigth"] }', 'Did you mean "night"?'),
        ('change.a = { to = "snow", lasts = "3" }', "Did you mean 3?"),
        ('change.a = { to = "snow", during = ["winter"] }', "Add one: [period.winter]"),
        ('change.a = { to = "snow", near = ["river"] }', "such as { river = 2 }"),
        ('change.a = { to = "snow", from = "grass" }', 'written on = ["grass"]'),
        ("terrain.grass.on_enter.damage = 2", "written health = -2"),
        ('change.a = { to = "snow", lasts = 0 }', "change.a.lasts: expected 1 or more"),
        ('change.a = { to = "snow", chance = "5%" }', "Did you mean 0.05?"),
        ('change.a = { to = "snow", at_birth = true, lasts = 2 }', "`lasts` has no effect with `at_birth`"),
        ("period.a = { every = 4, turns = [5, 6] }", "it starts in turn 5, but the count starts again after 4"),
        ('edge.a.between = ["high"]', "edge.a.between: expected two words"),
        ("terrain.grass.on_enter.helth = -1", 'Did you mean "health"?'),
        ('terrain.grass.on_rest.condition = "fever"', 'there is no condition "fever"'),
        ("".join(f'change.a{n}.to = "snow"\n' for n in range(201)), "over the limit of 200"),
        (
            "".join(f"site.a{n} = {{ spacing = 24, near.a{n + 1} = 12 }}\n" for n in range(4)) + "site.a4 = {}",
            "limit of 120",
        ),
    ],
    ids=lambda value: value[:50],
)
def test_a_mistake_is_reported_once_and_plainly(mod, text, message):
    (problem,) = error_of(mod(text)).splitlines()
    assert message in problem


def test_a_list_may_name_a_terrain_that_is_not_there_but_is_warned_of(mod):
    (warning,) = warnings_of(mod('change.a.to = ["forrest", "snow"]'))
    assert warning.endswith(': no terrain has "forrest", so it is passed over. Did you mean "forest"?')


def test_unknown_terrains_in_a_list_are_warned_of_once_each_and_in_order(mod):
    unknown = ["qa", "qb", "qc", "qd", "qe", "qf"]
    warnings = warnings_of(mod(f"change.a.to = {[*unknown, 'snow', 'qa']}"))
    assert [warning.split('"')[1] for warning in warnings] == unknown


def test_a_saved_rule_that_names_what_a_mod_removed_is_dropped_whole(mod, tmp_path):
    text = 'change.a = { far_from = { swamp = 2 }, to = "snow" }\nchange.b = { on = ["forest"], to = "desert" }'
    save = Game.from_picture("g f", LEGEND, [mod(text)]).save(tmp_path / "s.json")
    game = Game.load(save, [mod("terrain.swamp.remove = true", "drained.toml")])
    game.play(PassTurn())
    assert rules().change.keys() & {"a", "b"} == {"b"}
    assert game.picture(LEGEND) == "g d"


def test_a_mod_may_take_a_season_away_or_add_a_change_to_one(mod):
    text = "season.autumn.remove = true\nseason.summer.turns = 2\n"
    text += 'change.dry = { during = ["summer"], on = ["forest"], to = "desert", lasts = "summer" }'
    game = Game.from_picture("g f", LEGEND, ["seasons", mod(text)])
    for expected in ("g d", "r f"):
        game.play(PassTurn())
        assert game.picture(LEGEND) == expected


def test_never_beside_takes_tags_and_rivers_avoid_what_they_are_told_to(mod):
    text = 'terrain.thicket.never_beside = ["high"]\nrivers.avoid = ["wooded"]'
    land = world_of(mod(text)).generate(HexPos(0, 0), 200, 200)
    base_land = world_of().generate(HexPos(0, 0), 200, 200)
    assert ("thicket", "hills") in touching(base_land)
    assert ("thicket", "hills") not in touching(land)
    assert len(land.attached[River]) > 100
    assert not (land.matches("river") & land.matches("wooded")).any()


def test_sites_take_the_whole_test_and_may_name_each_other(mod):
    text = """
    site.mill = { on = ["river"], near = { keep = 5 }, chance = 1, spacing = 2 }
    site.keep = { far_from = { water = 3 }, where = { elevation = [0.5, 1.0] }, chance = 0.05 }
    """
    world = world_of(mod(text))
    land = world.generate(HexPos(0, 0), 200, 200)
    part = world.generate(HexPos(60, 60), 64, 64)
    mills = land.matches("mill")
    keeps = land.matches("keep")
    inner = np.s_[6:-6, 6:-6]
    assert mills.sum() > 10
    suits_mills = land.matches("river") & land.within(keeps, 5)
    assert not (mills & ~suits_mills)[inner].any()
    bars_keeps = land.within(land.matches("water"), 3) | (land.climate["elevation"] < 0.5)
    assert not (keeps & bars_keeps)[inner].any()
    assert part.attached[Site] == {pos: site for pos, site in land.attached[Site].items() if part.holds(pos)}


def test_a_terrain_that_is_called_river_is_what_that_word_means(mod):
    drawn = drawn_map({HexPos(0, 0): "grass"}, rivers={HexPos(0, 0): River((), 0)})
    Game(1, [mod('terrain.river.color = "#00f"')], "sandbox", setup=[drawn])
    assert "river" not in words_at(HexPos(0, 0))


def test_monsters_take_the_test_too(mod):
    text = """
    mod.replaces = ["monster"]
    monster.ghoul.near = { scorched = 2 }
    difficulty.normal.monsters = 1
    fight = { safe_radius = 0, spacing = 1 }
    """
    game = meadow(mod, text)
    ash = here() + EAST * 40
    add_tile(ash, "ash")
    reveal(ash.spiral(4))
    game.settle()
    assert set(monsters().values()) == set(ash.spiral(2))
    assert set(map(kind_of, monsters())) == {"ghoul"}


def test_events_take_the_test_too(mod):
    text = """
    mod.replaces = ["event"]
    event.ashes = { at = ["ruin"], beside = ["ash"], choice.go.text = "Go" }
    event.plain = { at = ["ruin"], far_from.ash = 1, choice.go.text = "Go" }
    """
    game = meadow(mod, text)
    set_terrain(here() + EAST * 2, "ash")
    ruin = put_site("ruin", EAST)
    choose_for_event(ruin)
    found = watch(game, SiteFound)
    game.play(WalkTo(ruin))
    assert found == [SiteFound("ashes")]


@pytest.mark.slow
def test_check_reports_rules_that_never_fire_and_what_fifty_turns_do(mod, hexfarer):
    text = """
    change.dry = { on = ["grass"], to = "desert" }
    change.off = { to = "snow", chance = 0 }
    change.torn = { near.water = 1, far_from.water = 2, to = "snow" }
    change.same = { on = ["snow"], to = "snow" }
    change.crowd = { beside = { grass = [4, 6], forest = [3, 6] }, to = "snow" }
    change.early = { at_birth = true, near.village = 2, to = "snow" }
    change.fire = { beside = ["burning"], set = "burning" }
    change.shadowed = { on = ["heath"], to = "snow" }
    change.later = { on = ["heath"], to = "tundra" }
    change.rare = { on = ["oasis"], beside = ["crags"], to = "snow" }
    """
    report = hexfarer("check", mod(text)).out
    idle = report.partition("Changes that never fire\n")[2].partition("\n\n")[0]
    names = [line.split()[0].removeprefix("change.") for line in idle.splitlines()]
    assert names == ["off", "torn", "same", "crowd", "early", "fire", "shadowed", "rare"]
    assert "it needs burning, which neither grows nor comes of a change" in idle
    grass = next(line.split() for line in report.partition("What 50 turns do")[2].splitlines() if "grass" in line)
    assert float(grass[1].rstrip("%")) > 5
    assert grass[3] == "0.00%"


def terrains_in(path):
    """Returns the terrain of each hex in a map that was exported as CSV."""
    with Path(path).open(encoding="utf-8") as file:
        return {HexPos(int(row["q"]), int(row["r"])): row["terrain"] for row in csv.DictReader(file)}


def test_map_lets_turns_pass_as_the_sandbox_does(hexfarer):
    assert hexfarer("map", "--mod", "life", "--seed", 1, "--radius", 35, "-o", "a.csv").code == 0
    ran = hexfarer("map", "--mod", "life", "--seed", 1, "--map", "a.csv", "--turns", 5, "-o", "b.csv")
    game = Game(1, ["life"], "sandbox", setup=[drawn_map(terrains_in("a.csv"))])
    game.play(*[PassTurn()] * 5)
    assert "changes in 5 turns" in ran.out
    assert terrains_in("b.csv") != terrains_in("a.csv")
    assert terrains_in("b.csv") == {pos: terrain_at(pos) for pos in resource(Tiles).at}
    assert "from 0 to 10,000" in hexfarer("map", "--turns", -1, "-o", "c.csv").err


def test_map_reads_the_endless_world_beyond_its_radius(hexfarer):
    for radius in (8, 9):
        hexfarer("map", "--mod", "life", "--seed", 1, "--radius", radius, "--turns", 1, "-o", f"{radius}.csv")
    assert terrains_in("8.csv").items() <= terrains_in("9.csv").items()


def living_cells():
    return {pos for pos in resource(Tiles).at if terrain_at(pos) == "alive"}


def test_life_follows_its_rule():
    game = Game(1, ["life"], "sandbox")
    game.play(*[GrowFrontier()] * 8)
    for _ in range(4):
        alive = living_cells()
        counts = Counter(near for pos in alive for near in pos.neighbors() if near in resource(Tiles).at)
        game.play(PassTurn())
        survivors = {pos for pos in alive if counts[pos] in (3, 4)}
        born = {pos for pos in counts.keys() - alive if counts[pos] == 2}
        assert living_cells() == survivors | born
        assert living_cells()


@pytest.mark.slow
def test_the_nile_is_green_only_along_its_rivers_and_floods(hexfarer):
    land = world_of("nile").generate(HexPos(-100, -100), 200, 200)
    banks = land.within(land.matches("river"), 2)
    inner = np.s_[2:-2, 2:-2]
    assert land.matches("fields").sum() > 500
    assert not np.where(banks, land.matches("desert"), land.matches("fields"))[inner].any()
    for turns in (5, 8):
        hexfarer("map", "--mod", "nile", "--seed", 1, "--radius", 60, "--turns", turns, "-o", f"{turns}.csv")
    assert "swamp" in terrains_in("5.csv").values()
    assert "swamp" not in terrains_in("8.csv").values()


def test_harsh_land_has_its_six_rules(mod):
    calm = mod("""
    difficulty.normal.lead = -20
    blight.damage = 0
    beacons.guardians = []
    leg = { villages = 0, groups = 0 }
    terrain.swamp.on_rest.chance = 1
    """)
    start = HexPos(0, 0)
    river = HexPos(0, 1)
    tiles = dict.fromkeys(start.spiral(12), "heath") | {EAST: "lava_flow", EAST * 2: "swamp", HexPos(-3, 3): "snow"}
    # Forest should grow on the grass between two rows of thicket, and the hills should have cliffs towards the ocean.
    for q in range(8):
        tiles |= {HexPos(q, -5): "thicket", HexPos(q, -4): "grass", HexPos(q, -3): "thicket"}
    for r in range(-3, 1):
        tiles |= {HexPos(-4, r): "hills", HexPos(-5, r): "ocean"}
    drawn = drawn_map(tiles, rivers={river: River((), 1)}, landmarks=Landmarks(start))
    game = Game(1, ["harsh", calm], setup=[drawn])
    assert step_cost(the_party(), river) == 2
    cliffs = [r for r in range(-3, 1) if edge_between(HexPos(-4, r), HexPos(-5, r)) == "cliff"]
    assert cliffs
    full = health()
    game.play(WalkTo(EAST))
    assert health() == [points - 2 for points in full]
    game.play(WalkTo(EAST * 2), EndDay())
    assert conditions_of(the_party()) == {"fever": 3}
    game.play(WalkTo(EAST * 3))
    game.play(*[EndDay()] * (16 - resource(Turn).number))
    assert resource(Turn).number == 16
    assert [terrain_at(HexPos(-3, r)) for r in (5, 6)] == ["snow", "heath"]
    assert "forest" in {terrain_at(HexPos(q, -4)) for q in range(8)}


def dots(desk):
    """Returns the dots on the map. A dot is a Line with one point."""
    return [line for line in desk.shapes(Line) if len(line.points) == 1]


def test_in_the_sandbox_keys_show_the_next_changes_run_turns_and_undo_them(mod):
    desk = Desk([mod(DRY)])
    for key in "GGG":
        desk.press(key)
    before = {pos: terrain_at(pos) for pos in resource(Tiles).at}
    assert dots(desk) == []
    desk.press("N")
    shown = {dot.points[0] for dot in dots(desk) if dot.color == rules().terrain["desert"].color}
    desk.press("Space")
    changed = [pos for pos in before if terrain_at(pos) != before[pos]]
    layout = resource(Layout)
    assert changed
    assert sorted(layout.pick(*point) for point in shown) == sorted(changed)
    # Every dot lies the same distance above the centre of its hex.
    ((right, up),) = {tuple(np.subtract(point, layout.center(layout.pick(*point))).round(6)) for point in shown}
    assert right == 0
    assert up > 0
    desk.point_at(changed[0])
    desk.press("X")
    assert {'The change "dry" fired here in turn 1.', "Changes in turn 2"} <= set(desk.texts())
    desk.press("R")
    desk.wait(4)
    desk.game.settle()
    turn = resource(Turn).number
    assert turn > 4
    desk.press("Z", ctrl=True)
    desk.wait(2)
    assert resource(Turn).number == turn - 1


def test_the_state_tool_lays_a_state_and_a_run_from_the_editor_has_it():
    desk = Desk()
    desk.press("9")
    home = resource(Home).pos
    desk.click_hex(home)
    Game(1, setup=[edited_map()])
    roots = [vein.line[0] for vein in veins().values()]
    laid = [(pos, states) for _, (pos, states) in esper.get_components(HexPos, States) if pos not in roots]
    assert laid == [(home, States(("burning",), (("burning", 1),)))]
