"""Fights and plantings by keyboard and mouse, and what the screen says of the night."""

from components import Arrow, Badge, Camera, Ending, Ghost, Menu, Pointer, Wash
from components.expedition import Act, AllStrike, EndDay, Happened, Plant
from systems import emit, has_resource, resource, set_state, surface
from systems.actors import position_of
from systems.expedition import days_until_blight, here, next_beacon, stores
from tests.support.meadow import EAST, garden_desk, lay, put_monster
from tests.support.stage import viewpoint
from tests.support.user import texts


def badges(desk):
    """Returns the texts that are drawn on the map."""
    return [badge.text for badge in desk.shapes(Badge)]


def washed_hexes(desk):
    return {pos for wash in desk.shapes(Wash) for pos in wash.hexes}


def selected_buttons(desk):
    """Returns the buttons of the move or the seed that is in hand. The button that ends the day may be lit too."""
    return [button for button in desk.buttons() if button.selected and "End day" not in texts(button)]


def test_all_strike_goes_for_the_weakest_neighbour_unless_one_is_pointed_at(mod):
    desk = garden_desk(mod)
    put_monster("troll", EAST, health=30)
    put_monster("boar", -EAST, health=20)
    desk.press("E")
    desk.point_at(here() + EAST)
    desk.press("E")
    assert desk.commands == [AllStrike(here() - EAST), AllStrike(here() + EAST)]


def test_a_move_is_made_by_keyboard_and_a_click_on_a_neighbour_has_the_rest_strike(mod):
    desk = garden_desk(mod)
    pos = position_of(put_monster("troll", EAST, health=30))
    for key in ("Tab", "Tab", "Enter"):
        desk.press(key)
    desk.click_hex(pos)
    assert desk.commands == [Act(1, "strike", pos), AllStrike(pos)]


def test_a_mods_move_gets_its_button_and_its_preview(mod):
    desk = garden_desk(mod, 'action.flash = { range = 3, success.wounds = 3 }\nclass.plain.actions = ["flash"]')
    wolf = put_monster("wolf", EAST * 2, health=9)
    desk.game.play(Act(2, "flash", position_of(wolf)))
    desk.press("Tab")
    desk.do()
    # The button is that of the first hero, since `button` returns the first that has this text.
    assert selected_buttons(desk) == [desk.button("Flash")]
    assert {"6", "−3"} <= set(badges(desk))
    desk.press("Enter")
    assert desk.commands[-1] == Act(0, "flash", position_of(wolf))


def test_a_seed_is_planted_by_keyboard_and_escape_puts_it_down_before_it_opens_the_menu(mod):
    desk = garden_desk(mod)
    stores().seeds = ["hill", "ember"]
    for key in ("P", "P", "D"):
        desk.press(key)
    assert len(selected_buttons(desk)) == 1
    desk.press("Escape")
    assert selected_buttons(desk) == []
    assert resource(Menu).front is None
    for key in ("P", "R", "Enter", "Escape"):
        desk.press(key)
    assert desk.commands == [Plant("hill", here() + EAST, 1)]
    assert resource(Menu).front == "menu"


def test_a_planting_is_previewed_again_on_the_hex_where_it_was_undone(mod):
    desk = garden_desk(mod)
    stores().seeds = ["moat"]
    pos = here() + EAST
    desk.press("1")
    desk.point_at(pos)
    shown = washed_hexes(desk)
    desk.click_hex(pos)
    assert washed_hexes(desk) != shown
    desk.press("U")
    assert desk.shapes(Ghost)
    desk.press("1")
    assert washed_hexes(desk) == shown


def test_the_map_warns_of_just_the_night_that_loses_the_run(mod):
    desk = garden_desk(mod, "blight.damage = 0")
    nights = days_until_blight(next_beacon())
    warnings = []
    while not has_resource(Ending):
        desk.do()
        warnings.append("Defeat" in badges(desk))
        desk.game.play(EndDay())
    assert warnings == [False] * (nights - 1) + [True]


def test_a_push_into_a_lake_is_shown_by_an_arrow_into_the_water_and_the_wounds_on_the_monster(mod):
    desk = garden_desk(mod, 'class.plain.actions = ["shove"]\nground.hazard.water = 4')
    stop = position_of(put_monster("wolf", EAST, health=9)) + EAST
    lay(desk.game, "pond", [stop + EAST])
    desk.click_button("Shove")
    desk.point_at(here() + EAST)
    assert [stop, stop + EAST] in [arrow.points for arrow in desk.shapes(Arrow)]
    assert [badge.point for badge in desk.shapes(Badge) if badge.text == "−5"] == [stop]
    assert stop in [ghost.place for ghost in desk.shapes(Ghost)]


def test_the_keyboards_cursor_moves_the_camera_only_when_it_leaves_the_window(mod):
    desk = garden_desk(mod)
    desk.wait(2)
    before = viewpoint()
    desk.press("P", *"DDWWAAAASSSS")
    desk.wait(1)
    assert viewpoint() == before
    desk.press(*"D" * 30)
    desk.wait(2)
    assert resource(Camera).view.holds(surface(resource(Pointer).cursor))


def test_news_is_shown_at_once_but_the_blows_of_a_fight_go_only_into_the_log(mod):
    desk = garden_desk(mod)
    put_monster("troll", EAST, health=30)
    emit(Happened("A bitter night."))
    desk.do()
    desk.press("E")
    assert desk.notices() == ["A bitter night."]
    assert "strike: 2 wounds" not in desk.text()
    desk.press("I")
    assert "strike: 2 wounds" in desk.text()


def test_an_attack_shows_the_walking_that_it_gives_up_and_the_night_says_what_would_hurt(mod):
    desk = garden_desk(mod, "day.movement = 4\nblight.damage = 1\nmonster.troll.attack = 2")
    put_monster("troll", EAST, health=30)
    set_state([here()], "blighted")
    desk.do()
    desk.point_at(here() + EAST)
    assert [badge.text for badge in desk.shapes(Badge) if badge.icons == ("icon_movement",)] == ["−4"]
    assert desk.button("End day").hint == "Tonight you lose health here: 2 to monsters, 1 to the Blight."


def test_the_tooltip_says_why_a_shot_into_a_wood_is_weaker(mod):
    desk = garden_desk(mod, 'class.plain.actions = ["shoot"]\nground.cover.wooded = 0.15')
    pos = position_of(put_monster("wolf", EAST * 2, health=9))
    lay(desk.game, "wood", [pos])
    desk.click_button("Shoot")
    desk.point_at(pos)
    assert desk.tooltip() == ["Cover or armour: −1"]
