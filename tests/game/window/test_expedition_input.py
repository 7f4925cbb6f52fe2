"""The expedition as a player meets it: cards, keys and clicks, and what the screen shows before each of them."""

import pytest

from components import (
    END_PAGE,
    Camera,
    Ending,
    HexPos,
    Hover,
    Icon,
    Menu,
    NewGame,
    Open,
    Rect,
    Shown,
    Swatch,
    Tag,
    ToTitle,
    Wash,
)
from components.expedition import Act, Choose, EndDay, Plant, TakeBoon, Today, WalkTo
from components.expedition.view_state import Aim, HeroMove, SelectSeed
from components.ui.input import ButtonDown, ButtonUp, PointerMoved
from game.bots import new_bot
from systems import has_resource, resource, terrain_at
from systems.core.registries import Displays
from systems.expedition import days_until_blight, here, next_beacon, shape_of, stores, the_party, veins, villages
from systems.expedition.rules.queries import party_mover
from systems.expedition.view.aim import seed_keys, seed_kinds_in_hand
from systems.expedition.view.hud import hand_panel, refusal_panel
from tests.support.desk import Desk, commands_taken, notices
from tests.support.meadow import EAST, GARDEN, MEADOW, garden_desk, put_monster
from tests.support.stage import Stage, put_event, skip_drawing_land
from tests.support.user import texts

# The hexes of a card's picture, row by row from the top.
CARD_HEXES = [HexPos(-1, 1), HexPos(0, 1), HexPos(-1, 0), HexPos(0, 0), HexPos(1, 0), HexPos(0, -1), HexPos(1, -1)]


@pytest.fixture(autouse=True)
def unpainted_land(monkeypatch):
    skip_drawing_land(monkeypatch)


@pytest.fixture
def stage(window, mod):
    mods = [mod(MEADOW, "meadow.toml"), mod(GARDEN, "garden.toml"), mod("shaping = { toss = 0.5, plant_reach = 2 }")]
    stage = Stage(window, mods=mods, first=NewGame("expedition", "1"))
    stores().seeds = ["pass", "moat", "hill", "crag"]
    stage.rest()
    return stage


def key_of(seed):
    return seed_keys()[seed].removeprefix("seed ")


def shapes_shown(kind):
    return [shape for overlay in resource(Displays).overlays for shape in overlay() if isinstance(shape, kind)]


def widgets_in(widget, kind):
    if isinstance(widget, kind):
        return [widget]
    cells = [cell for row in getattr(widget, "rows", ()) for cell in row]
    children = [*getattr(widget, "children", ()), *cells, getattr(widget, "content", None)]
    return [found for child in children if child for found in widgets_in(child, kind)]


def panels_shown():
    return [panel for describe in resource(Displays).panels if (panel := describe())]


def shape_on_card(seed):
    first = seed_kinds_in_hand().index(seed) * len(CARD_HEXES)
    swatches = widgets_in(hand_panel(), Swatch)[first:]
    return {offset for offset, swatch in zip(CARD_HEXES, swatches, strict=False) if swatch.color != "meter"}


def viewpoint():
    camera = resource(Camera)
    return camera.x, camera.y, camera.zoom


def test_a_seed_is_taken_up_and_put_down_by_its_key_and_by_its_card(stage):
    stage.press(key_of("moat"))
    assert resource(Aim) == Aim("moat")
    stage.click(SelectSeed("crag"))
    assert resource(Aim) == Aim("crag")
    stage.click(SelectSeed("crag"))
    assert resource(Aim) == Aim()
    stage.press(key_of("hill"), key_of("hill"))
    assert resource(Aim) == Aim()
    stage.press(key_of("hill"), "Escape")
    assert (resource(Aim), resource(Menu).pages) == (Aim(), [])
    stage.press(key_of("ember"))
    assert (resource(Aim), commands_taken()) == (Aim(), [])


@pytest.mark.parametrize("turns", [0, 1, 4, 7])
def test_one_click_plants_exactly_the_shape_that_the_card_and_the_map_showed(stage, turns):
    # A shape that looks the same when it is turned would prove nothing.
    seed = next(seed for seed in ("moat", "crag", "hill") if len({frozenset(shape_of(seed, n)) for n in range(6)}) == 6)
    bed = here() + EAST * -2
    before = {pos: terrain_at(pos) for pos in bed.spiral(2)}
    stage.click(SelectSeed(seed))
    unturned = shape_on_card(seed)
    stage.press(*"R" * turns)
    stage.hover(*stage.point_of(bed))
    on_card = shape_on_card(seed)
    on_map = {pos for wash in shapes_shown(Wash) for pos in wash.hexes}
    assert (on_card == unturned) == (turns == 0)
    assert on_map == {bed + offset for offset in on_card}

    stage.click(at=stage.point_of(bed))
    assert commands_taken() == [Plant(seed, bed, turns % 6)]
    assert {pos for pos, terrain in before.items() if terrain_at(pos) != terrain} == on_map
    assert (resource(Aim), seed in stores().seeds) == (Aim(), False)


def test_the_turn_button_does_what_its_key_does(stage):
    stage.click(SelectSeed("moat"))
    stage.click("rotate")
    stage.press("R")
    assert resource(Aim) == Aim("moat", turns=2)


def test_a_hex_on_which_a_seed_cannot_grow_says_why_before_the_click_and_after_it(stage):
    stage.press(key_of("moat"))
    stage.hover(*stage.point_of(here()))
    assert texts(refusal_panel()) == ["Not under your own feet."]
    stage.click(at=stage.point_of(here()))
    assert "Not under your own feet." in notices().short_lived
    assert (resource(Aim), "moat" in stores().seeds) == (Aim("moat"), True)


def test_a_clock_shows_the_days_that_a_planting_would_gain_and_then_has_them(mod):
    desk = garden_desk(mod, "shaping = { toss = 1, plant_reach = 6 }\nground.blight.water = 2")
    stores().seeds = ["moat"]
    (vein,) = veins().values()
    bed = vein.ahead[-3]
    while here().distance(bed) > 6:
        desk.game.play(WalkTo(here().line_to(bed)[1]))
    days = days_until_blight(next_beacon())
    # Each hex of the line that the lake covers takes the vein one night more.
    gain = len(set(bed.spiral(1)) & set(vein.ahead))

    def clock():
        (tag,) = (tag for tag in shapes_shown(Tag) if tag.icon == "icon_blight")
        assert any(tag.text in texts(panel) for panel in panels_shown())
        return tag.text, tag.color

    desk.wait(2)
    desk.press(key_of("moat"))
    assert clock() == (f"{days} days", "blight")
    desk.point_at(bed)
    assert clock() == (f"{days} days +{gain}", "good")
    desk.click(*desk.screen_point(bed))
    assert clock() == (f"{days + gain} days", "blight")


def test_a_click_with_no_movement_left_does_not_end_the_day(mod):
    desk = garden_desk(mod)
    reach = party_mover().points
    goal = here() + EAST * (round(reach) + 2)
    desk.click(*desk.screen_point(goal))
    stop = here()
    desk.wait(2)
    desk.click(*desk.screen_point(goal))
    assert (desk.commands, here(), resource(Today).day) == ([WalkTo(goal)], stop, 1)
    assert "You can walk no further today. End the day when you are ready." in notices().short_lived
    desk.press("Space")
    desk.wait(2)
    desk.click(*desk.screen_point(goal))
    assert (here(), resource(Today).day) == (goal, 2)


@pytest.mark.slow
@pytest.mark.parametrize("size", [(1024, 640), (1280, 720)])
def test_the_camera_does_not_move_while_the_player_aims(window, size):
    stage = Stage(window, size, first=NewGame("expedition", "3"))
    put_monster("troll", EAST, health=30)
    stage.play(EndDay())
    stage.rest()
    stage.rest()
    before = viewpoint()
    for key in (*map(key_of, seed_kinds_in_hand()), "R", "Tab", "Tab", "Escape"):
        stage.press(key)
        for pos in here().spiral(3)[::4]:
            stage.hover(*stage.point_of(pos))
            assert viewpoint() == before, (key, pos)


@pytest.mark.parametrize("seed", ["1", "2", "3"])
def test_a_leg_begins_with_its_party_beacon_and_villages_clear_of_the_panels(window, seed):
    stage = Stage(window, first=NewGame("expedition", seed))
    stage.press("H")
    stage.rest()
    for pos in (here(), next_beacon(), *villages(), *(vein.line[0] for vein in veins().values())):
        assert is_clear(stage, pos), pos


def test_the_camera_makes_room_for_an_events_card_and_then_returns(stage):
    # The party then stands where the card will be.
    resource(Camera).pan(stage.point_of(here())[0] - 980, stage.point_of(here())[1] - 450)
    stage.play(WalkTo(here() + EAST))
    stage.rest()
    before = viewpoint()
    stage.play(WalkTo(put_event("ruin", EAST * -1)))
    stage.rest()
    party = resource(Shown).figures[the_party()]
    assert viewpoint() != before
    assert not any(area.overlaps(party) for area, _ in stage.hotspots.panels)
    stage.click(Choose("leave"))
    stage.rest()
    stage.rest()
    assert viewpoint() == pytest.approx(before)


@pytest.mark.parametrize("mods", [[], ["survival"]])
def test_food_gold_and_focus_are_on_the_screen_only_with_survival(mods):
    Desk(mods, "expedition", seed=3)
    icons = {icon.prop for panel in panels_shown() for icon in widgets_in(panel, Icon)}
    words = " ".join(text for panel in panels_shown() for text in texts(panel))
    of_survival = {"icon_supplies", "icon_gold", "icon_focus", "icon_day"}
    assert icons & of_survival == (of_survival if mods else set())
    assert ("Camp" in words) == bool(mods)


def is_clear(stage, pos):
    point = stage.point_of(pos)
    panels = [spot.area for spot in stage.hotspots.spots if spot.solid]
    return Rect(0, 0, *stage.size).holds(point) and not any(area.holds(point) for area in panels)


def click_hex(stage, pos):
    """Clicks a hex. If a panel hides the hex, it first drags the map to bring the hex to the window's centre."""
    if not is_clear(stage, pos):
        x, y = (side / 2 for side in stage.size)
        hex_x, hex_y = stage.point_of(pos)
        end = (2 * x - hex_x, 2 * y - hex_y)
        stage.do(ButtonDown(x, y, "MiddleClick"), PointerMoved(*end), ButtonUp(*end, "MiddleClick"))
    stage.hover(*stage.point_of(pos))
    assert resource(Hover).pos == pos
    stage.click(at=stage.point_of(pos))


def enter_with_mouse_and_keys(stage, command):
    match command:
        case WalkTo(goal):
            click_hex(stage, goal)
        case Plant(seed, pos, turns):
            stage.press(key_of(seed), *"R" * turns)
            click_hex(stage, pos)
        case Act(hero, action, pos):
            stage.click(HeroMove(hero, action))
            click_hex(stage, pos)
        case EndDay():
            stage.press("Space")
        case Choose() | TakeBoon():
            stage.click(command)


@pytest.mark.slow
def test_a_whole_run_is_played_by_clicks_and_keys_from_the_title_to_its_end_page(window):
    stage = Stage(window, reduced_motion=True)
    stage.click(Open("new run"))
    stage.type("3")
    stage.click(NewGame)
    bot = new_bot("careful")
    given = []
    while not has_resource(Ending):
        stage.do(dt=2)
        command = bot()
        before = len(commands_taken())
        enter_with_mouse_and_keys(stage, command)
        assert commands_taken()[before:] == [command]
        given.append(command)
    assert {WalkTo, Plant, Act, EndDay} <= set(map(type, given))
    stage.rest()
    assert (resource(Menu).front, notices().problems) == (END_PAGE, {})
    stage.click(ToTitle())
    assert resource(Menu).front == "title"
