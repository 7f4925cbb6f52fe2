"""Undo in a run: it leaves the same game as never having given the command, and stops at every revelation."""

import random

import pytest

from components import Ending, Undo
from components.expedition import AllStrike, Choose, Encounter, EndDay, Plant, WalkTo
from game import Game
from game.cli.replay_command import replay
from systems import can_undo, has_resource, terrain_at
from systems.actors import reveal
from systems.expedition import here, monsters, next_beacon, stores
from tests.support.commands import bot_named, reloading
from tests.support.marks import slow_after
from tests.support.meadow import (
    EAST,
    arena,
    garden_desk,
    last_notice,
    put_monster,
    put_site,
    stand_on,
)
from tests.support.probes import event_checksum, saved_state
from tests.support.run_state import choose_for_event, party_state
from tests.support.saves import limit_command_log, save_in_mid_command
from tests.support.undo import state_without_history

RUNS = [(seed, mods) for seed in range(1, 9) for mods in ((), ("survival",))]
BOT_RUNS = [(1, (), 14), (2, ("survival",), 14), *((seed, mods, 80) for seed, mods in RUNS[4:10])]
SHRINE = """
mod.replaces = ["event"]
event.test = { at = ["shrine"], text = "A shrine.", choice.pray = { text = "Pray", %s } }
"""


def clear_fog(game):
    """Reveals the land round the party, so that a short walk discovers nothing."""
    reveal(here().spiral(14))
    game.settle()


@pytest.mark.parametrize(("seed", "mods", "positions"), slow_after(2, BOT_RUNS))
def test_doing_and_undoing_commands_leaves_the_same_game_as_never_having_done_them(seed, mods, positions, tmp_path):
    """Two games follow a bot. One also tries out other commands at every position, and takes them back."""
    rng = random.Random(seed)
    plain = Game(seed, mods)
    careful = bot_named("careful")
    trying = Game(seed, mods)
    undone_count = 0
    played_count = 0
    for _ in range(positions):
        plain.activate()
        if has_resource(Ending):
            break
        played_count += 1
        command = careful()
        commands = rng.sample([command, *random_commands(rng)], 3)
        path = trying.save(tmp_path / "trying.json")
        count = try_and_undo(trying, commands)
        if count is None:
            trying.close()
            trying = Game.load(path, mods)
        undone_count += count or 0
        checksums = []
        for game in (plain, trying):
            game.play(command)
            checksums.append(event_checksum())
        assert checksums[0] == checksums[1]
        assert saved_state(trying) == saved_state(plain)
    assert undone_count >= max(3, played_count // 4)
    assert replay(trying.save(), mods).differences == []


def random_commands(rng):
    """Returns commands for the active game, of which some will be refused."""
    targets = [pos for pos in monsters().values() if pos.distance(here()) <= 3]
    near = here().spiral(2)
    return [
        WalkTo(rng.choice(party_state().trail[-3:])),
        Plant(rng.choice([*stores().seeds, "nothing"]), rng.choice(near), rng.randrange(6)),
        AllStrike(rng.choice(targets or near)),
        Choose("leave"),
    ]


def try_and_undo(game, commands):
    """Plays the commands, undoes them one by one, and returns how many changed the game, or None after a revelation."""
    states = [saved_state(game)]
    for command in commands:
        if command == EndDay():
            continue
        before = state_without_history(game)
        game.play(command)
        if state_without_history(game) == before:
            assert saved_state(game) == states[-1]
        elif can_undo():
            states.append(saved_state(game))
        else:
            return None
    for state in reversed(states[:-1]):
        game.play(Undo())
        assert saved_state(game) == state
    return len(states) - 1


@pytest.mark.parametrize(("seed", "mods"), slow_after(2, RUNS))
def test_undo_takes_back_a_random_players_commands_in_order(seed, mods):
    rng = random.Random(seed)
    game = Game(seed, mods)
    # A random walk would nearly always discover land, which would leave little to undo.
    clear_fog(game)
    states = []
    undone_count = 0
    for _ in range(120):
        if has_resource(Ending):
            game = Game(seed, mods)
            clear_fog(game)
        before = state_without_history(game)
        if rng.random() < (0.4 if states else 0.05):
            assert can_undo() == bool(states)
            undone_count += bool(states)
            game.play(Undo())
            assert state_without_history(game) == (states.pop() if states else before)
            continue
        if rng.random() < 0.3:
            game.play_bot("random", 1)
        else:
            game.play(rng.choice([WalkTo(rng.choice(here().neighbors())), *random_commands(rng)]))
        if not can_undo():
            states = []
        elif state_without_history(game) != before:
            states.append(before)
    assert undone_count >= 3


def test_a_walk_a_planting_and_a_kill_are_undone_in_turn(mod):
    game = arena(mod)
    clear_fog(game)
    stores().seeds = ["moat"]
    wolf = put_monster("wolf", EAST * 2, health=1)
    start = here()
    states = []
    for command in (WalkTo(start + EAST), Plant("moat", start - EAST), AllStrike(start + EAST * 2)):
        states.append(saved_state(game))
        game.play(command)
    assert monsters() == {} and terrain_at(start - EAST) == "pond"
    for state in reversed(states):
        game.play(Undo())
        assert saved_state(game) == state
    assert (here(), monsters(), terrain_at(start - EAST)) == (start, {wolf: start + EAST * 2}, "grass")
    assert not can_undo()


def test_a_refused_command_is_neither_a_step_nor_a_barrier(mod):
    game = arena(mod)
    clear_fog(game)
    start = here()
    game.play(WalkTo(start + EAST), Plant("nothing", start), Choose("leave"), AllStrike(start), Undo())
    assert here() == start


def assert_cannot_undo(game, reason):
    state = saved_state(game)
    assert not can_undo()
    game.play(Undo())
    assert saved_state(game) == state
    assert last_notice() == f"There is nothing to undo. {reason}"


def arena_at_the_fog(mod):
    """Returns an arena in which the party has seen only the land that is in its sight."""
    game = arena(mod)
    stand_on(game, here() + EAST * 40)
    return game


def test_undo_stops_at_the_night_at_new_land_and_at_new_rules(mod):
    game = arena_at_the_fog(mod)
    game.play(WalkTo(here() + EAST))
    assert_cannot_undo(game, "New land has come into view.")
    game.play(WalkTo(here() - EAST), EndDay())
    assert_cannot_undo(game, "A new day has begun.")
    game.play(WalkTo(here() + EAST))
    assert can_undo()
    game.play(reloading())
    assert_cannot_undo(game, "The rules have changed.")


def open_shrine(mod, choice):
    game = arena(mod, SHRINE % choice)
    clear_fog(game)
    shrine = put_site("shrine", EAST)
    choose_for_event(shrine)
    game.play(WalkTo(shrine))
    assert has_resource(Encounter)
    return game


def test_finding_an_event_cannot_be_undone_but_a_certain_choice_can(mod):
    game = open_shrine(mod, "success.gold = 5")
    assert_cannot_undo(game, "You have seen what this place holds.")
    state = saved_state(game)
    game.play(Choose(".pray"), Choose("leave"))
    assert stores().gold == 5
    game.play(Undo(), Undo())
    assert saved_state(game) == state


@pytest.mark.parametrize(
    ("choice", "reason"),
    [
        ('skill = "might", success.gold = 5', "Chance has decided something."),
        ("success.seeds = 1", "Chance has decided something."),
        ('success.monster = "wolf"', "A monster has appeared."),
        ("success.rumors = 1", "You have heard the rumours."),
        ("success.reveal = 18", "New land has come into view."),
        ("success.takes_day = true", "A new day has begun."),
    ],
)
def test_a_choice_that_reveals_anything_cannot_be_undone(mod, choice, reason):
    game = open_shrine(mod, choice)
    game.play(Choose(".pray"))
    assert_cannot_undo(game, reason)


def test_lighting_a_beacon_cannot_be_undone(mod):
    game = arena(mod)
    beacon = next_beacon()
    stand_on(game, beacon + EAST)
    clear_fog(game)
    game.play(WalkTo(beacon))
    assert_cannot_undo(game, "The beacon is lit.")


@pytest.mark.parametrize("log_values", [50_000, 6])
def test_undo_works_across_saves_and_replays(mod, tmp_path, monkeypatch, log_values):
    limit_command_log(monkeypatch, log_values)
    game = arena(mod, "party.sight = 3", has_veins=True)
    start = here()
    game.play(WalkTo(start + EAST * 3), EndDay())
    morning = saved_state(game)
    game.play(WalkTo(start + EAST * 2), Undo())
    game.send(WalkTo(start))
    path = save_in_mid_command(game, tmp_path / "walking.json")
    assert here() != start
    assert replay(path).differences == []
    game.settle()
    arrived = saved_state(game)

    game = Game.load(path)
    assert saved_state(game) == arrived
    game = Game.load(game.save())
    game.play(Undo())
    assert saved_state(game) == morning
    assert replay(game.save()).differences == []


def test_reopening_a_save_does_not_undo_a_revelation_even_from_the_middle_of_a_walk(mod, tmp_path):
    game = arena_at_the_fog(mod)
    game.send(WalkTo(here() + EAST * 3))
    game = Game.load(save_in_mid_command(game, tmp_path / "walking.json"))
    assert_cannot_undo(game, "New land has come into view.")
    assert_cannot_undo(Game.load(game.save()), "New land has come into view.")


@pytest.mark.parametrize("key", ["U", "Ctrl+Z"])
def test_the_key_pressed_during_a_walk_takes_the_whole_walk_back(mod, key):
    desk = garden_desk(mod)
    clear_fog(desk.game)
    desk.wait()
    start = here()
    desk.game.send(WalkTo(start + EAST * 3))
    while here() == start:
        desk.game.step()
    desk.press(key)
    assert desk.commands[-2:] == [WalkTo(start + EAST * 3), Undo()]
    assert here() == start
