"""The sandbox's tools that lay roads and name sites."""

import random

import esper
import pytest

from components import HexPos, Home, Menu, NewGame, Road, Site
from components.features import MAX_NAME_LENGTH
from components.sandbox import History, KeepName, LayRoad, NameSite, Paint, PlaceSite, Redo, ToolSelection, Undo
from components.ui.input import ButtonDown, ButtonUp, KeyDown, KeyUp, PointerMoved, TextTyped
from game import Game
from game.cli.replay_command import replay
from game.maps.map_files import read_map
from game.maps.notation import find_dead_ends
from game.mods.loading import load_mods
from game.window.dialogs import export_map
from systems import resource, rules, site_name
from tests.support.desk import Desk
from tests.support.editor import editor_state
from tests.support.marks import slow_after
from tests.support.stage import Stage

ROW = [HexPos(q, 0) for q in range(-2, 3)]
LAWN = Paint(HexPos(0, 0), "grass", 3)


def components_by_hex(kind):
    return dict(pair for _, pair in esper.get_components(HexPos, kind))


def road_sides():
    return {pos: road.sides for pos, road in components_by_hex(Road).items()}


def game_on_a_lawn(mods=()):
    game = Game(1, mods, "sandbox")
    game.play(LAWN)
    return game


def test_a_stroke_joins_hex_to_hex_branches_off_and_stops_where_the_tiles_do():
    game = game_on_a_lawn()
    game.play(LayRoad(ROW[0], "trade"), LayRoad(ROW[2], "trade", ROW[0]), LayRoad(HexPos(-1, 6), "trade", ROW[1]))
    spur = {(-1, 1): (1, 4), (-1, 2): (1, 4), (-1, 3): (4,)}
    assert road_sides() == {ROW[0]: (0,), ROW[1]: (0, 1, 3), ROW[2]: (3,), **spur}
    game.play(LayRoad(ROW[4], "rail"))
    assert ROW[4] not in road_sides()


@pytest.mark.parametrize("removal", [LayRoad(ROW[2], None), Paint(ROW[2], None)])
def test_taking_away_a_road_or_its_tile_mends_its_neighbours_in_one_step(removal):
    game = game_on_a_lawn()
    game.play(LayRoad(ROW[4], "trade", ROW[0]))
    whole = road_sides()
    game.play(removal)
    assert road_sides() == {ROW[0]: (0,), ROW[1]: (3,), ROW[3]: (0,), ROW[4]: (3,)}
    game.play(Undo())
    assert road_sides() == whole


def test_undoing_new_ground_leaves_a_road_that_led_off_the_map(mod):
    drawn = read_map(mod("q,r,terrain,road\n0,0,grass,trade to 0", "m.csv"), load_mods().rules).to_command()
    game = Game(1, mode="sandbox", setup=[drawn])
    game.play(Paint(HexPos(1, 0), "grass"), LayRoad(HexPos(1, 0), "trade"))
    assert road_sides() == {(0, 0): (0,), (1, 0): (3,)}
    game.play(Undo(), Undo())
    assert road_sides() == {(0, 0): (0,)}


def random_stroke(rng):
    a, b, c = rng.choices(HexPos(0, 0).spiral(3), k=3)
    road, ground = rng.choice(["trade", "trade", "rail", None]), rng.choice(["grass", None])
    return rng.choice(
        [
            *[[LayRoad(a, road), LayRoad(b, road, a), LayRoad(c, road, b)]] * 3,
            [Paint(a, ground), Paint(b, ground, since=a)],
            [PlaceSite(a, "village")],
            [NameSite(min(components_by_hex(Site), default=a), rng.choice(["", "Þórshöfn", "=森\n"]))],
        ]
    )


@pytest.mark.parametrize("seed", slow_after(1, range(6)))
def test_any_edits_keep_roads_two_sided_and_are_replayed_undone_and_redone(mod, tmp_path, seed):
    rng, game = random.Random(seed), game_on_a_lawn([mod("[road.rail]")])
    states = [editor_state()]
    for _ in range(30):
        steps = len(resource(History).done)
        game.play(*random_stroke(rng))
        assert find_dead_ends(components_by_hex(Road)) == []
        assert len(resource(History).done) - steps == (editor_state() != states[-1])
        states += [editor_state()] * (editor_state() != states[-1])
    path = game.save(tmp_path / "s.json")
    assert replay(path)[1] == []
    game = Game.load(path)
    for command, wanted in ((Undo(), states[-2::-1]), (Redo(), states[1:])):
        for state in wanted:
            game.play(command)
            assert editor_state() == state


def test_a_placed_site_is_named_by_the_seed_and_its_neighbours_otherwise():
    game = game_on_a_lawn()
    game.play(*(PlaceSite(pos, "village") for pos in ROW))
    names = [components_by_hex(Site)[pos].name for pos in ROW]
    assert names[0] == site_name("1", rules(), "village", ROW[0])
    assert len(set(names) - {""}) == len(ROW)


def desk_on_a_lawn(mods=()):
    desk = Desk(mods)
    desk.game.play(Paint(resource(Home).pos, "grass", 3))
    return desk, [resource(Home).pos + step for step in ROW]


def test_a_drag_is_one_step_the_palette_picks_the_kind_and_delete_turns_to_removing(mod):
    desk, row = desk_on_a_lawn([mod("[road.rail]")])
    desk.press("0")
    desk.press(".")
    first, *others = map(desk.screen_point, row)
    desk.do(ButtonDown(*first))
    for point in others:
        desk.do(PointerMoved(*point))
    desk.do(ButtonUp(*point))
    assert [components_by_hex(Road)[pos] for pos in row] == [Road("rail", own) for own in [(0,), *[(0, 3)] * 3, (3,)]]
    desk.press("Delete")
    desk.drag(first, others[0])
    assert road_sides() == {row[2]: (0,), row[3]: (0, 3), row[4]: (3,)}
    desk.press("Z", ctrl=True)
    assert len(road_sides()) == 5
    desk.press("Z", ctrl=True)
    assert road_sides() == {}


def test_the_keyboard_lays_a_joined_road():
    desk, _ = desk_on_a_lawn()
    for key in ("0", "D", "Enter", "D", "Enter", "A", "A", "A", "Enter"):
        desk.press(key)
    assert (sorted(map(len, road_sides().values())), find_dead_ends(components_by_hex(Road))) == ([0, 1, 1], [])


def test_with_no_kind_of_road_the_tool_does_nothing(mod):
    desk, row = desk_on_a_lawn([mod("road.trade.remove = true")])
    desk.press("0")
    desk.drag(desk.screen_point(row[0]), desk.screen_point(row[2]))
    assert (resource(ToolSelection).tool, road_sides()) == ("road", {})


@pytest.fixture
def naming(window):
    """A sandbox with one site, and with the page for that site's name open."""
    stage = Stage(window, (1024, 640), first=NewGame("sandbox", "3"))
    home = resource(Home).pos
    stage.play(Paint(home, "grass", 3), PlaceSite(home, "village"), NameSite(home, "Old"))
    stage.press("M")
    stage.click(at=stage.point_of(home))
    return stage


def names():
    return [site.name for site in components_by_hex(Site).values()]


def test_typing_renames_and_sets_off_no_key_even_in_the_frame_of_the_enter(naming):
    naming.press("Backspace", "G", "Space", "2")
    naming.do(TextTyped("g 森\N{ZERO WIDTH NON-JOINER}🌲"), KeyDown("Enter"), TextTyped("\r"), KeyUp("Enter"))
    assert (names(), resource(Menu).pages, resource(ToolSelection).tool) == (["Olg 森\u200c🌲"], [], "name")
    naming.press("Ctrl+Z")
    assert names() == ["Old"]


def test_escape_cancels_and_a_name_may_be_empty_but_not_endless(naming):
    naming.do(TextTyped("er"))
    naming.press("Escape")
    assert (names(), resource(Menu).pages) == (["Old"], [])
    naming.press("Enter")
    naming.do(TextTyped("x" * 999))
    naming.click(KeepName)
    assert names() == ["Old".ljust(MAX_NAME_LENGTH, "x")]
    naming.press("Home", "W", "S", "Enter", "Delete", "Enter")
    assert names() == [""]


@pytest.mark.slow
def test_roads_and_names_reach_every_export_and_the_run_that_is_played_on_them(naming):
    naming.do(TextTyped(" Ærø"))
    naming.press("Enter")
    naming.play(LayRoad(resource(Home).pos + ROW[0], "trade", resource(Home).pos))
    roads, sites = components_by_hex(Road), components_by_hex(Site)
    assert (len(roads), names()) == (3, ["Old Ærø"])
    for suffix in (".csv", ".tmx", ".tmj"):
        drawn = read_map(export_map(suffix), rules()).to_command()
        assert (dict(drawn.roads), dict(drawn.sites)) == (roads, sites)
    editor = naming.host.game
    naming.click("play")
    naming.do()
    assert naming.host.game is not editor
    assert roads.items() <= components_by_hex(Road).items()
    assert sites.items() <= components_by_hex(Site).items()
