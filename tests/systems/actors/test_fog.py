"""Each faction's fog: what it sees and remembers, what the window shows of it, and that play ignores the viewer."""

from itertools import cycle
from random import Random

import esper
import pytest

from components import Fog, HexPos, Settings, Undo, UserError
from game import Game
from game.cli.replay_command import replay
from game.saves.packing import pack
from systems import can_undo, is_known, resource, terrain_at, view_as, viewed_faction, viewer_knows, viewer_sees
from systems.actors import actors_at, actors_seen_by, fog_of, moves_of, remembered_cells, reveal, uses_of
from systems.view.shown_entities import remembered_scenery
from tests.support.desk import UNDRAWN, Desk
from tests.support.duel import BLUE_START, BOARD, RED_START, Deed, Do, do, write_duel
from tests.support.marks import slow_after
from tests.support.probes import saved_state

BEHIND = RED_START + HexPos(-2, 0)
AHEAD = RED_START + HexPos(2, 0)
STEP_AHEAD = do("move", RED_START, AHEAD)
STEP_BACK = do("move", AHEAD, RED_START)


@pytest.fixture
def duel(tmp_path):
    return write_duel(tmp_path)


def desk_of(faction, duel):
    desk = Desk([duel], "duel")
    view_as(faction)
    desk.do()
    return desk


def remembered_flags():
    return {place: memory.marker.color for place, memory in remembered_scenery()}


def test_each_faction_sees_through_its_own_explorers(duel):
    game = Game(1, [duel])
    assert fog_of("red").known == set(RED_START.spiral(2))
    assert fog_of("blue").known == set(BLUE_START.spiral(2)) & set(BOARD)
    assert fog_of("green").known == set()

    game.play(STEP_AHEAD)
    assert fog_of("red").in_view == set(AHEAD.spiral(2))
    assert is_known(BEHIND, "red")
    assert not is_known(BEHIND, "blue")


def test_a_faction_whose_last_explorer_dies_sees_nothing_and_forgets_nothing(duel):
    Game(1, [duel]).play(do("kill", RED_START))
    assert fog_of("red").in_view == set()
    assert fog_of("red").known == set(RED_START.spiral(2))


def test_a_hidden_unit_is_no_target_and_blocks_no_planned_route(duel):
    game = Game(1, [duel])
    game.play(STEP_AHEAD, do("recruit", BEHIND, word="blue"))
    red = actors_at()[AHEAD]
    assert list(actors_seen_by("red")) == [AHEAD]
    assert uses_of(red, "volley") == []
    assert BEHIND in moves_of(red)

    game.play(STEP_BACK)
    assert [use.pos for use in uses_of(red, "volley")] == [BEHIND]
    assert BEHIND not in moves_of(red)


@pytest.mark.parametrize("reopened", [False, True])
def test_land_and_landmarks_out_of_sight_look_as_they_were_last_seen(duel, reopened):
    desk = desk_of("red", duel)
    desk.game.play(do("flag", BEHIND, word="#ff0000"), STEP_AHEAD)
    desk.game.play(do("flag", BEHIND, word="#0000ff"), do("terrain", BEHIND, word="desert"))
    if reopened:
        desk.game = Game.load(desk.game.save(), [duel], view=UNDRAWN)
        desk.game.open_view(Settings())
        view_as("red")
    desk.wait(1)
    desk.point_at(BEHIND)
    assert terrain_at(BEHIND) == "desert"
    assert remembered_cells("red")[BEHIND].terrain == "grass"
    assert desk.tooltip() == ["Grass", "Costs 1 to enter", "Out of sight"]
    assert remembered_flags() == {BEHIND: "#ff0000"}

    desk.game.play(STEP_BACK)
    desk.point_at(BEHIND)
    assert desk.tooltip()[0] == "Desert"
    assert remembered_flags() == {}
    assert fog_of("red").tiles == {}


def test_a_tile_that_is_removed_out_of_sight_is_still_shown(duel):
    desk = desk_of("red", duel)
    desk.game.play(STEP_AHEAD, do("sink", BEHIND))
    assert viewer_knows(BEHIND)
    desk.game.play(STEP_BACK)
    assert not viewer_knows(BEHIND)


def test_reveal_shows_one_faction_the_land_as_it_is_now_but_no_unit(duel):
    desk = desk_of("red", duel)
    desk.game.play(do("flag", BLUE_START, word="#0000ff"), do("reveal", BLUE_START, word="red"))
    assert viewer_knows(BLUE_START)
    assert remembered_flags() == {BLUE_START: "#0000ff"}
    assert not viewer_sees(actors_at()[BLUE_START])
    assert not is_known(RED_START, "blue")
    with pytest.raises(ValueError, match='"green" has no fog to lift'):
        reveal([RED_START], "green")


def test_known_land_shows_every_tile_as_it_is_and_hides_the_units(tmp_path):
    desk = desk_of("red", write_duel(tmp_path, "app.add_resource(KnownLand())"))
    desk.game.play(do("terrain", BLUE_START, word="desert"))
    assert all(map(viewer_knows, BOARD))
    assert remembered_cells("red") == {}
    assert not viewer_sees(actors_at()[BLUE_START])


def test_the_window_shows_one_faction_or_everything_or_nothing(duel):
    desk = desk_of("red", duel)
    for faction, seen in (("red", [RED_START]), ("blue", [BLUE_START]), (None, [RED_START, BLUE_START]), ("", [])):
        view_as(faction)
        desk.do()
        assert [pos for pos, unit in sorted(actors_at().items()) if viewer_sees(unit)] == seen


def test_a_notice_reaches_only_its_faction_or_those_who_see_its_place_and_ends_with_the_view(duel):
    desk = desk_of("red", duel)
    desk.game.play(do("whisper", word="blue"), do("shout", BLUE_START))
    assert desk.notices() == desk.floating_texts() == []
    desk.game.play(do("whisper", word="red"), do("shout", AHEAD))
    assert desk.notices() == ["For red only", f"A shout at {AHEAD}"]
    assert desk.floating_texts() == ["Hey"]
    view_as("blue")
    assert desk.notices() == desk.floating_texts() == []


@pytest.mark.parametrize("sides", ["Side('a'), Side('b')", ""])
def test_land_that_is_revealed_before_the_units_exist_leaves_each_faction_its_own_fog(mod, sides):
    plugin = f"""
        import esper
        from components import HexPos, Side, Start
        from components.actors import Explorer, Faction, Vision
        from systems import inbox
        from systems.actors import reveal

        class SetupSystem(esper.Processor):
            def process(self, dt):
                if inbox(Start):
                    reveal(HexPos(0, 0).spiral(2))
                    for side in [{sides}]:
                        esper.create_entity(side)
                    for faction, q in (("a", -4), ("b", 4)):
                        esper.create_entity(HexPos(q, 0), Faction(faction), Explorer(), Vision(1))

        def build(app):
            app.add_system(SetupSystem())
    """
    mod('mod.modes = { early = "Early" }', "early/rules.toml")
    Game(1, [mod(plugin, "early/plugin.py").parent])
    assert fog_of("a").in_view == set(HexPos(-4, 0).spiral(1))
    assert fog_of("a").known == {*HexPos(-4, 0).spiral(1), *HexPos(0, 0).spiral(2)}
    assert fog_of("b").known == {*HexPos(4, 0).spiral(1), *HexPos(0, 0).spiral(2)}


def test_a_rule_that_asks_what_the_window_shows_is_told_what_to_ask_instead(mod):
    plugin = """
        import esper
        from components import HexPos
        from systems import viewer_sees

        class PeekSystem(esper.Processor):
            def process(self, dt):
                viewer_sees(HexPos(0, 0))

        def build(app):
            app.add_system(PeekSystem())
    """
    with pytest.raises(UserError, match=r"cannot ask what the window shows. Use fog_of\(faction\)"):
        Game(1, [mod(plugin, "peek/plugin.py").parent], "sandbox")


def test_a_look_into_the_fog_cannot_be_undone_even_if_it_finds_nothing_new(duel):
    game = Game(1, [duel])
    game.play(STEP_AHEAD, STEP_BACK)
    assert not can_undo()
    game.play(do("flag", AHEAD, word="#ff0000"))
    assert can_undo()


def test_undo_restores_what_the_other_side_remembers(duel):
    game = Game(1, [duel])
    game.play(STEP_AHEAD, do("recruit", BEHIND, word="blue"), do("terrain", BEHIND, word="desert"))
    assert BEHIND in fog_of("red").tiles
    game.play(Undo())
    assert fog_of("red").tiles == {}


def test_in_the_expedition_every_faction_has_the_one_shared_fog():
    Game(1)
    assert fog_of("heroes") is resource(Fog)
    assert len(esper.get_component(Fog)) == 1


def random_commands(seed):
    """Returns commands in which units walk about while the land and the flags change, in sight and out of it."""
    rng = Random(seed)
    kinds = {"terrain": "desert", "state": "burning", "flag": "#00ff00", "raze": "", "sink": "", "shout": ""}
    units = [RED_START, BLUE_START]
    commands = []
    for number in range(24):
        goal = rng.choice([pos for pos in units[number % 2].spiral(3) if pos in BOARD and pos not in units])
        deeds = [Deed(kind, rng.choice(BOARD), word=kinds[kind]) for kind in rng.choices(list(kinds), k=8)]
        commands += [Do(tuple(deeds)), do("move", units[number % 2], goal), rng.choice([Undo(), do("end turn")])]
        units[number % 2] = goal
    return commands


def state_and_log(game):
    """Returns the bytes of a game's saved state, of its commands, and of the checksums of each command's events."""
    log = game.snapshot().log
    return saved_state(game), pack(log.commands), pack(log.trail)


@pytest.mark.parametrize("seed", slow_after(1, range(4)))
def test_saves_and_replays_are_the_same_whichever_side_was_in_view(duel, tmp_path, seed):
    with Game(1, [duel], "duel") as unwatched:
        unwatched.play(*random_commands(seed))
        assert fog_of("red").tiles and fog_of("blue").landmarks
        expected = state_and_log(unwatched)

    for viewers in (["red"], ["blue"], ["red", None, "blue", ""]):
        desk = Desk([duel], "duel")
        for command, viewer in zip(random_commands(seed), cycle(viewers)):
            view_as(viewer)
            desk.game.play(command)
            desk.shapes()
            desk.panels()
        assert state_and_log(desk.game) == expected
        path = desk.game.save(tmp_path / "watched.json")
        desk.game.close()
        assert replay(path, [duel]).differences == []
        with Game.load(path, [duel]):
            assert viewed_faction() is None
