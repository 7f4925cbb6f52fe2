"""The rules of the bundled wargame, and the engine's controls for units, which it uses."""

import esper
import pytest

from components import Arrow, Badge, Ending, EndTurn, Health, HexPos, Tag, Undo, Wash
from components.actors import Explorer, Faction, UnitOrder
from game import Game
from systems import can_undo, current_side, has_resource, resource, selected_unit, sides, site_at, terrain_at
from systems.actors import attacks_of, fog_of, moves_of, position_of, refill, spawn, units_of
from tests.support.commands import bot_command
from tests.support.desk import Desk

BLUE_KEEP = HexPos(-5, 1)
RED_KEEP = HexPos(5, -1)
VILLAGE = HexPos(-4, 3)


@pytest.fixture
def plain(mod):
    """Returns the mods for a Skirmish on a board of grass."""
    return ["skirmish", mod("world.deck = { grass = 91, forest = 0, hills = 0, swamp = 0, shallows = 0 }")]


@pytest.fixture
def game(plain):
    return Game(1, plain, "hotseat")


def put(game, kind, pos, side):
    unit = spawn(game.mod("skirmish").Soldier, kind, pos, Faction(side), Explorer())
    refill(unit)
    # This command does nothing, but any command makes the sides look round again.
    game.play(game.mod("skirmish").Recruit("nobody"))
    return unit


def gold(game):
    return game.mod("skirmish").purse_of(current_side()).gold


def health(unit):
    return esper.component_for_entity(unit, Health).current


@pytest.mark.parametrize("seed", range(3))
def test_both_sides_get_the_same_land(seed):
    Game(seed, ["skirmish"])
    for pos in HexPos(0, 0).spiral(5):
        assert (terrain_at(pos), site_at(pos)) == (terrain_at(-pos), site_at(-pos))


def test_a_village_pays_whoever_stepped_on_it_last(game):
    before = gold(game)
    game.play(UnitOrder(units_of("blue")[BLUE_KEEP], VILLAGE), EndTurn(), EndTurn())
    assert gold(game) == before + 2


def test_a_recruit_costs_gold_and_waits_a_turn(game):
    recruit = game.mod("skirmish").Recruit
    before = gold(game)
    game.play(recruit("archer"), recruit("archer"))
    _, archer = units_of("blue").values()
    assert gold(game) == before - 5
    assert len(moves_of(archer)) == 1
    game.play(EndTurn(), EndTurn())
    assert len(moves_of(archer)) > 1


def test_cover_takes_one_off_a_blow_and_an_attack_ends_the_move(game):
    archer = put(game, "archer", HexPos(-1, 1), "blue")
    in_village = put(game, "knight", HexPos(0, 0), "red")
    put(game, "knight", HexPos(1, 1), "red")
    assert {pos: use.power for pos, use in attacks_of(archer).items()} == {HexPos(0, 0): 2, HexPos(1, 1): 3}
    game.play(UnitOrder(archer, HexPos(0, 0)), UnitOrder(archer, HexPos(0, 0)))
    assert health(in_village) == 5
    assert len(moves_of(archer)) == 1


def test_a_soldier_cannot_slip_past_an_enemy(game):
    rider = put(game, "rider", HexPos(-2, 1), "blue")
    beyond = HexPos(2, 1)
    assert beyond in moves_of(rider)
    put(game, "knight", HexPos(0, 1), "red")
    assert beyond not in moves_of(rider)
    game.play(UnitOrder(rider, HexPos(-1, 1)))
    assert len(moves_of(rider)) == 1
    assert list(attacks_of(rider)) == [HexPos(0, 1)]


def test_a_hidden_enemy_does_not_show_in_the_range_and_stops_the_walk_when_seen(game):
    rider = put(game, "rider", HexPos(-2, 1), "blue")
    before = moves_of(rider)
    put(game, "knight", HexPos(3, 1), "red")
    assert moves_of(rider) == before
    game.play(UnitOrder(rider, HexPos(3, 1)))
    assert position_of(rider) == HexPos(0, 1)


def test_a_soldier_of_the_other_side_takes_no_orders(game):
    put(game, "knight", HexPos(2, 1), "red")
    before = units_of("red")
    game.play(UnitOrder(before[HexPos(2, 1)], HexPos(1, 1)), UnitOrder(9999, HexPos(1, 1)))
    assert units_of("red") == before


def test_undo_takes_back_a_walk_within_sight_but_not_one_that_scouts(game):
    put(game, "rider", HexPos(-4, 1), "blue")
    knight = units_of("blue")[BLUE_KEEP]
    game.play(UnitOrder(knight, HexPos(-5, 2)), Undo())
    assert position_of(knight) == BLUE_KEEP
    game.play(UnitOrder(knight, VILLAGE), Undo())
    assert position_of(knight) == VILLAGE


@pytest.mark.parametrize("seed", range(2))
def test_no_command_that_can_be_undone_has_shown_a_new_hex(seed):
    game = Game(seed, ["skirmish"], "hotseat")
    undoable_count = 0
    for _ in range(80):
        if has_resource(Ending):
            break
        side = current_side().id
        seen = set(fog_of(side).in_view)
        game.play(bot_command("raider"))
        if can_undo():
            undoable_count += 1
            assert current_side().id == side
            assert fog_of(side).in_view <= seen
    assert undoable_count > 3


def test_taking_the_keep_wins(game):
    game.play(EndTurn(), UnitOrder(units_of("red")[RED_KEEP], HexPos(5, -4)), EndTurn())
    game.play(UnitOrder(put(game, "rider", HexPos(4, 0), "blue"), RED_KEEP))
    assert resource(Ending).winner == "blue"


@pytest.mark.parametrize(("goal", "winner"), [(VILLAGE, "blue"), (HexPos(-5, 2), None)])
def test_villages_decide_when_time_is_up(game, goal, winner):
    game.play(UnitOrder(units_of("blue")[BLUE_KEEP], goal), *[EndTurn()] * 39)
    assert not has_resource(Ending)
    game.play(EndTurn())
    assert resource(Ending).winner == winner


def test_clicks_select_a_soldier_show_its_choices_and_give_the_order(plain):
    desk = Desk(plain, "skirmish")
    archer = put(desk.game, "archer", HexPos(-1, 1), "blue")
    enemy = put(desk.game, "knight", HexPos(1, 1), "red")
    desk.click_hex(HexPos(1, 1))
    assert selected_unit() is None
    desk.click_hex(HexPos(-1, 1))
    desk.point_at(HexPos(-1, 3))
    assert [tuple(arrow.points) for arrow in desk.shapes(Arrow)] == [(HexPos(-1, 1), HexPos(-1, 2), HexPos(-1, 3))]
    assert [badge.text for badge in desk.shapes(Badge)] == ["−3"]
    assert "2 of 3 points" in [tag.text for tag in desk.shapes(Tag)]
    assert set(desk.shapes(Wash)[0].hexes) == set(moves_of(archer))
    desk.click_hex(HexPos(1, 1))
    assert health(enemy) == 4
    assert "Knight, 4 of 7 health" in desk.tooltip()


def test_the_tooltip_does_not_name_a_hidden_soldier(plain):
    desk = Desk(plain, "skirmish")
    desk.point_at(RED_KEEP)
    assert "Keep" in desk.tooltip()
    assert not any("Knight" in line or "Cover" in line for line in desk.tooltip())


def test_the_bot_plays_a_game_to_a_win_that_replays(hexfarer):
    game = Game(1, ["skirmish"])
    assert game.play_bot().winner in {side.id for side in sides()}
    assert hexfarer("replay", game.save(), "--mod", "skirmish").code == 0


@pytest.mark.slow
def test_games_end_and_neither_side_wins_most():
    winners = []
    for seed in range(40):
        with Game(seed, ["skirmish"]) as game:
            winners.append(game.play_bot().winner)
    assert min(winners.count("blue"), winners.count("red")) >= 14
