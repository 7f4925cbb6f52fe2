"""The sandbox's tools that lay roads and name sites."""

import random

import pytest

from components import HexPos, Home, Menu, Road, Site
from components.sandbox import LayRoad, NameSite, Paint, PlaceSite, Redo, Undo
from game import Game
from systems import resource, rules, site_name
from tests.support.application import SANDBOX, Application
from tests.support.commands import drawn_map
from tests.support.desk import Desk
from tests.support.editor import components_by_hex, editor_state, undo_steps
from tests.support.marks import slow_after
from tests.support.stage import Stage

ROW = [HexPos(q, 0) for q in range(-2, 3)]
LAWN = Paint(HexPos(0, 0), "grass", 3)
MAX_NAME_LENGTH = 200


def road_sides():
    return {pos: road.sides for pos, road in components_by_hex(Road).items()}


def assert_every_road_leads_back():
    """Checks that wherever a road leads to a neighbour, the neighbour has a road that leads back."""
    links = {(pos, pos.neighbors()[side]) for pos, sides in road_sides().items() for side in sides}
    assert links == {(end, start) for start, end in links}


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


def test_undoing_new_ground_leaves_a_road_that_led_off_the_map():
    drawn = drawn_map({HexPos(0, 0): "grass"}, roads={HexPos(0, 0): Road("trade", (0,))})
    game = Game(1, mode="sandbox", setup=[drawn])
    game.play(Paint(HexPos(1, 0), "grass"), LayRoad(HexPos(1, 0), "trade"))
    assert road_sides() == {(0, 0): (0,), (1, 0): (3,)}
    game.play(Undo(), Undo())
    assert road_sides() == {(0, 0): (0,)}


def random_stroke(rng):
    """Returns the commands of one click or one drag, which most often lays or removes a road."""
    start, middle, end = rng.choices(HexPos(0, 0).spiral(3), k=3)
    road = rng.choice(["trade", "trade", "rail", None])
    terrain = rng.choice(["grass", None])
    name = rng.choice(["", "Þórshöfn", "=森\n"])
    road_stroke = [LayRoad(start, road), LayRoad(middle, road, start), LayRoad(end, road, middle)]
    other_strokes = [
        [Paint(start, terrain), Paint(middle, terrain, since=start)],
        [PlaceSite(start, "village")],
        [NameSite(min(components_by_hex(Site), default=start), name)],
    ]
    return rng.choice([road_stroke] * 3 + other_strokes)


@pytest.mark.parametrize("seed", slow_after(1, range(6)))
def test_any_edits_keep_roads_two_sided_and_are_replayed_undone_and_redone(mod, hexfarer, seed):
    rng = random.Random(seed)
    game = game_on_a_lawn([mod("[road.rail]")])
    states = [editor_state()]
    for _ in range(30):
        game.play(*random_stroke(rng))
        assert_every_road_leads_back()
        state = editor_state()
        if state != states[-1]:
            states.append(state)
        # The lawn and each stroke that changed anything are one step each.
        assert len(undo_steps()) == len(states)

    save = game.save()
    assert hexfarer("replay", save).code == 0
    game = Game.load(save)
    for state in reversed(states[:-1]):
        game.play(Undo())
        assert editor_state() == state
    for state in states[1:]:
        game.play(Redo())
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
    return desk


def row_through_home():
    return [resource(Home).pos + step for step in ROW]


def test_a_drag_is_one_step_the_palette_picks_the_kind_and_delete_turns_to_removing(mod):
    desk = desk_on_a_lawn([mod("[road.rail]")])
    row = row_through_home()
    points = [desk.point_of(pos) for pos in row]
    desk.press("0", ".")
    desk.hold_button(*points[0])
    for point in points[1:]:
        desk.move_pointer(*point)
    desk.release_button(*points[-1])
    expected_sides = [(0,), (0, 3), (0, 3), (0, 3), (3,)]
    assert [components_by_hex(Road)[pos] for pos in row] == [Road("rail", sides) for sides in expected_sides]

    desk.press("Delete")
    desk.drag(points[0], points[1])
    assert road_sides() == {row[2]: (0,), row[3]: (0, 3), row[4]: (3,)}
    desk.press("Ctrl+Z")
    assert len(road_sides()) == 5
    desk.press("Ctrl+Z")
    assert road_sides() == {}


def test_the_keyboard_lays_a_joined_road():
    desk = desk_on_a_lawn()
    desk.press("0", "D", "Enter", "D", "Enter", "A", "A", "A", "Enter")
    assert sorted(map(len, road_sides().values())) == [0, 1, 1]
    assert_every_road_leads_back()


def test_with_no_kind_of_road_the_tool_does_nothing(mod):
    desk = desk_on_a_lawn([mod("road.trade.remove = true")])
    row = row_through_home()
    desk.press("0")
    desk.drag(desk.point_of(row[0]), desk.point_of(row[2]))
    assert desk.button("Road").selected
    assert road_sides() == {}


@pytest.fixture
def naming(window):
    """A sandbox with one site, and with the page for that site's name open."""
    stage = Stage(window, (1024, 640), first=SANDBOX)
    home = resource(Home).pos
    stage.play(Paint(home, "grass", 3), PlaceSite(home, "village"), NameSite(home, "Old"))
    stage.press("M")
    stage.click_hex(home)
    return stage


def names():
    return [site.name for site in components_by_hex(Site).values()]


def test_typing_renames_and_sets_off_no_key_even_in_the_frame_of_the_enter(naming):
    naming.press("Backspace", "G", "Space", "2")
    with naming.at_once():
        naming.type("g 森\N{ZERO WIDTH NON-JOINER}🌲")
        naming.hold_key("Enter")
        naming.type("\r")
        naming.release_key("Enter")
    assert names() == ["Olg 森\N{ZERO WIDTH NON-JOINER}🌲"]
    assert resource(Menu).pages == []
    assert naming.button("Name").selected
    naming.press("Ctrl+Z")
    assert names() == ["Old"]


def test_escape_cancels_and_a_name_may_be_empty_but_not_endless(naming):
    naming.type("er")
    naming.press("Escape")
    assert names() == ["Old"]
    assert resource(Menu).pages == []

    naming.press("Enter")
    naming.type("x" * 999)
    naming.click_button("Rename")
    assert names() == ["Old".ljust(MAX_NAME_LENGTH, "x")]

    # The first three keys put the keyboard's cursor on the site.
    naming.press("Home", "W", "S", "Enter")
    naming.click_button("Clear")
    naming.click_button("Rename")
    assert names() == [""]


@pytest.mark.slow
def test_roads_and_names_reach_every_export_and_the_run_that_is_played_on_them(naming, home):
    naming.type(" Ærø")
    naming.press("Enter")
    row = row_through_home()
    naming.play(LayRoad(row[0], "trade", row[2]))
    roads = components_by_hex(Road)
    sites = components_by_hex(Site)
    assert len(roads) == 3
    assert names() == ["Old Ærø"]

    formats = {".csv": "For a spreadsheet", ".tmx": "For Tiled, as XML", ".tmj": "For Tiled, as JSON"}
    for suffix, description in formats.items():
        naming.press("E")
        naming.click_button(f"{description} ({suffix})")
        (exported,) = home.glob(f"maps/*{suffix}")
        Application(map_file=exported)
        assert components_by_hex(Road) == roads
        assert components_by_hex(Site) == sites

    naming.press("T")
    assert naming.mode == "expedition"
    assert roads.items() <= components_by_hex(Road).items()
    assert sites.items() <= components_by_hex(Site).items()
