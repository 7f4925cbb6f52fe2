"""The expedition as a player meets it: cards, keys and clicks, and what the screen shows before each of them."""

import pytest

from components import (
    END_PAGE,
    Badge,
    Camera,
    Countdown,
    Ending,
    HexPatch,
    Hover,
    Icon,
    Menu,
    Meter,
    NewGame,
    Rect,
    Shown,
    ToTitle,
    Wash,
)
from components.actors import ActionRule
from components.expedition import Act, Choose, EndDay, Plant, SeedRule, TakeBoon, Today, WalkTo
from systems import has_resource, resource, rules, terrain_at
from systems.expedition import days_until_blight, here, next_beacon, shape_of, stores, the_party, veins, villages
from tests.support.commands import bot_named
from tests.support.desk import Desk
from tests.support.marks import slow_after
from tests.support.meadow import EAST, GARDEN, MEADOW, garden_desk, put_monster
from tests.support.run_state import party_mover
from tests.support.stage import Stage, put_event, skip_drawing_land, viewpoint
from tests.support.user import texts, widgets


@pytest.fixture(autouse=True)
def unpainted_land(monkeypatch):
    skip_drawing_land(monkeypatch)


@pytest.fixture
def stage(window, mod):
    """An expedition in the garden, with four kinds of seed in hand."""
    mods = [mod(MEADOW, "meadow.toml"), mod(GARDEN, "garden.toml"), mod("shaping = { toss = 0.5, plant_reach = 2 }")]
    stage = Stage(window, mods=mods, first=NewGame("expedition", "1"))
    stores().seeds = ["pass", "moat", "hill", "crag"]
    stage.rest()
    return stage


def key_of(seed):
    """Returns the number key of a seed, which is the place of its card in the hand."""
    in_hand = [kind for kind in rules().entries(SeedRule) if kind in stores().seeds]
    return str(in_hand.index(seed) + 1)


def seed_cards(stage):
    """Returns the card of each seed in hand. A card is a button with a shape of hexes and the seed's name."""
    seed_by_name = {rules().entries(SeedRule).name_of(seed): seed for seed in stores().seeds}
    return {seed_by_name[texts(button)[0]]: button for button in stage.buttons() if widgets(button, HexPatch)}


def shape_on_card(stage, seed):
    (patch,) = widgets(seed_cards(stage)[seed], HexPatch)
    return set(patch.hexes)


def click_card(stage, seed):
    stage.click_on(seed_cards(stage)[seed])


def selected_seeds(stage):
    return [seed for seed, card in seed_cards(stage).items() if card.selected]


def is_in_sight(stage, pos):
    """Returns whether the middle of a hex is in the window, and under no solid panel."""
    point = stage.point_of(pos)
    panels = [spot.area for spot in stage.hotspots.spots if spot.solid]
    return Rect(0, 0, *stage.size).holds(point) and not any(area.holds(point) for area in panels)


def test_a_seed_is_taken_up_and_put_down_by_its_key_and_by_its_card(stage):
    stage.press(key_of("moat"))
    assert selected_seeds(stage) == ["moat"]
    click_card(stage, "crag")
    assert selected_seeds(stage) == ["crag"]
    click_card(stage, "crag")
    assert selected_seeds(stage) == []
    stage.press(key_of("hill"), key_of("hill"))
    assert selected_seeds(stage) == []
    stage.press(key_of("hill"), "Escape")
    assert resource(Menu).pages == []
    assert selected_seeds(stage) == []

    # The party has only four cards, so this key selects nothing, and the next click walks.
    stage.press("5")
    goal = here() + EAST
    stage.click_hex(goal)
    assert stage.commands == [WalkTo(goal)]


def differs_at_every_turn(seed):
    return len({frozenset(shape_of(seed, turns)) for turns in range(6)}) == 6


@pytest.mark.parametrize("turns", slow_after(2, [0, 4, 1, 7]))
def test_one_click_plants_exactly_the_shape_that_the_card_and_the_map_showed(stage, turns):
    # A shape that looks the same when it is turned would prove nothing.
    seed = next(filter(differs_at_every_turn, ("moat", "crag", "hill")))
    target = here() + EAST * -2
    terrain_before = {pos: terrain_at(pos) for pos in target.spiral(2)}
    click_card(stage, seed)
    unturned = shape_on_card(stage, seed)
    stage.press(*"R" * turns)
    stage.point_at(target)
    on_card = shape_on_card(stage, seed)
    on_map = {pos for wash in stage.shapes(Wash) if wash.color.startswith("#") for pos in wash.hexes}
    assert (on_card == unturned) == (turns == 0)
    assert on_map == {target + offset for offset in on_card}

    stage.click_hex(target)
    assert stage.commands == [Plant(seed, target, turns % 6)]
    assert {pos for pos, terrain in terrain_before.items() if terrain_at(pos) != terrain} == on_map
    assert seed not in stores().seeds
    # The button "Rotate" shows for as long as any seed is selected.
    assert "Rotate" not in stage.texts()


def test_the_rotate_button_does_what_its_key_does(stage):
    target = here() + EAST * -2
    click_card(stage, "moat")
    stage.click_button("Rotate")
    stage.press("R")
    stage.click_hex(target)
    assert stage.commands == [Plant("moat", target, turns=2)]


def test_a_hex_on_which_a_seed_cannot_grow_says_why_before_the_click_and_after_it(stage):
    reason = "Not under your own feet."
    stage.press(key_of("moat"))
    stage.point_at(here())
    assert stage.tooltip() == [reason]
    assert [badge.icons for badge in stage.shapes(Badge) if badge.point == here()] == [("icon_no",)]
    assert reason not in stage.notices()
    stage.click_hex(here())
    assert reason in stage.notices()
    assert "moat" in stores().seeds
    assert selected_seeds(stage) == ["moat"]


def blight_clock(desk):
    """Returns the days on the beacon's clock, and the change beside them."""
    (clock,) = (clock for clock in desk.shapes(Countdown) if clock.icon == "icon_beacon")
    return clock.turns, clock.change


def test_a_clock_shows_the_days_that_a_planting_would_gain_and_then_has_them(mod):
    desk = garden_desk(mod, "shaping = { toss = 1, plant_reach = 6 }\nground.blight.water = 2")
    stores().seeds = ["moat"]
    (vein,) = veins().values()
    target = vein.ahead[-3]
    while here().distance(target) > 6:
        desk.game.play(WalkTo(here().line_to(target)[1]))
    days = days_until_blight(next_beacon())
    # The vein needs one night more for each hex of its line that the lake covers.
    gain = len(set(target.spiral(1)) & set(vein.ahead))

    desk.wait(2)
    desk.press(key_of("moat"))
    assert blight_clock(desk) == (days, 0)
    desk.point_at(target)
    assert blight_clock(desk) == (days, gain)
    desk.click_hex(target)
    readings = []
    for _ in range(30):
        readings.append(blight_clock(desk))
        desk.wait(0.1)
    # The clock counts its new days one by one.
    assert list(dict.fromkeys(readings)) == [(days + counted, gain - counted) for counted in range(gain + 1)]


def test_a_click_with_no_movement_left_does_not_end_the_day(mod):
    desk = garden_desk(mod)
    goal = here() + EAST * (round(party_mover().points) + 2)
    desk.click_hex(goal)
    stop = here()
    desk.wait(2)
    desk.click_hex(goal)
    assert desk.commands == [WalkTo(goal)]
    assert here() == stop
    assert resource(Today).day == 1
    assert "You can walk no further today. End the day when you are ready." in desk.notices()

    desk.press("Space")
    desk.wait(2)
    desk.click_hex(goal)
    assert here() == goal
    assert resource(Today).day == 2


@pytest.mark.slow
@pytest.mark.parametrize("size", [(1024, 640), (1280, 720)])
def test_the_camera_does_not_move_while_the_player_aims(window, size):
    stage = Stage(window, size, first=NewGame("expedition", "3"))
    put_monster("troll", EAST, health=30)
    stage.play(EndDay())
    stage.rest()
    stage.rest()
    before = viewpoint()
    for key in (*map(key_of, seed_cards(stage)), "R", "Tab", "Tab", "Escape"):
        stage.press(key)
        for pos in here().spiral(3)[::4]:
            stage.point_at(pos)
            assert viewpoint() == before, (key, pos)


@pytest.mark.parametrize("seed", slow_after(1, ["1", "2", "3"]))
def test_a_leg_begins_with_its_party_beacon_and_villages_clear_of_the_panels(window, seed):
    stage = Stage(window, first=NewGame("expedition", seed))
    stage.press("H")
    stage.rest()
    vein_starts = [vein.line[0] for vein in veins().values()]
    for pos in (here(), next_beacon(), *villages(), *vein_starts):
        assert is_in_sight(stage, pos), pos


def test_the_camera_makes_room_for_an_events_card_and_then_returns(stage):
    # This pan puts the party where the card will be.
    x, y = stage.point_of(here())
    resource(Camera).pan(x - 980, y - 450)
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
    desk = Desk(mods, "expedition", seed=3)
    icons = {icon.prop for panel in desk.panels() for icon in widgets(panel, Icon)}
    survival_icons = {"icon_supplies", "icon_gold", "icon_focus", "icon_day"}
    assert icons & survival_icons == (survival_icons if mods else set())
    assert ("Camp" in desk.text()) == bool(mods)


def find_and_click_hex(stage, pos):
    """Clicks a hex. If a panel hides the hex, it first drags the map to bring the hex to the window's centre."""
    if not is_in_sight(stage, pos):
        x, y = Rect(0, 0, *stage.size).middle
        hex_x, hex_y = stage.point_of(pos)
        stage.drag((x, y), (2 * x - hex_x, 2 * y - hex_y), "MiddleClick")
    stage.point_at(pos)
    assert resource(Hover).pos == pos
    stage.click_hex(pos)


def click_move(stage, hero, action):
    """Clicks a move of the hero with this index. A hero's moves follow the button that has the hero's health bar."""
    buttons = stage.buttons()
    hero_lines = [index for index, button in enumerate(buttons) if widgets(button, Meter)]
    name = rules().entries(ActionRule).name_of(action)
    stage.click_on(next(button for button in buttons[hero_lines[hero] :] if texts(button) == [name]))


def enter_with_mouse_and_keys(stage, command):
    match command:
        case WalkTo(goal):
            find_and_click_hex(stage, goal)
        case Plant(seed, pos, turns):
            stage.press(key_of(seed), *"R" * turns)
            find_and_click_hex(stage, pos)
        case Act(hero, action, pos):
            click_move(stage, hero, action)
            find_and_click_hex(stage, pos)
        case EndDay():
            stage.press("Space")
        case Choose() | TakeBoon():
            stage.click(command)


@pytest.mark.slow
def test_a_whole_run_is_played_by_clicks_and_keys_from_the_title_to_its_end_page(window):
    stage = Stage(window, reduced_motion=True)
    stage.click_button("New run")
    stage.type("3")
    stage.click_button("Set out")
    bot = bot_named("careful")
    while not has_resource(Ending):
        stage.do(dt=2)
        command = bot()
        count_before = len(stage.commands)
        enter_with_mouse_and_keys(stage, command)
        assert stage.commands[count_before:] == [command]
    assert {WalkTo, Plant, Act, EndDay} <= set(map(type, stage.commands))

    stage.rest()
    assert resource(Menu).front == END_PAGE
    assert not stage.problems()
    stage.click(ToTitle())
    assert resource(Menu).front == "title"


def test_the_undo_button_takes_back_a_planting_with_its_card_and_its_land(stage):
    target = here() + EAST * 2
    assert not stage.button("Undo").enabled
    click_card(stage, "moat")
    stage.click_hex(target)
    assert terrain_at(target) == "pond"
    stage.click_button("Undo")
    assert terrain_at(target) == "grass"
    assert seed_cards(stage)["moat"].enabled
    assert not stage.button("Undo").enabled


def test_the_close_up_key_zooms_in_on_the_party_and_back_out_to_the_whole_leg(stage):
    whole_leg = viewpoint()
    stage.press("V")
    stage.rest()
    assert resource(Camera).zoom > whole_leg[2]
    assert is_in_sight(stage, here())
    stage.click("close-up")
    stage.rest()
    assert viewpoint() == pytest.approx(whole_leg)
