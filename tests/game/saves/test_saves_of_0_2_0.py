"""Saves of release 0.2.0 must open whole. Never regenerate them. facts.json has what that release saw."""

import json
from copy import deepcopy
from pathlib import Path

import pytest

from components import Ending, PassTurn, Tick
from components.sandbox import Redo, Undo
from game import Game
from systems import current_side, has_resource, resource, sides, terrain_at
from systems.expedition import beacons
from tests.support.commands import bot_command
from tests.support.facts import automatic_undo_steps, game_facts, land_facts, load_as_saved
from tests.support.marks import slow_after

RELEASE = Path(__file__).parent / "release-0.2.0"
FACTS = json.loads((RELEASE / "facts.json").read_text())
RUNS = ["road", "fight", "night", "site", "boon", "finished", "map"]
MODS_WITH_CODE = ["seasons", "storms", "wildfire", "herd", "settlers", "skirmish"]


def expected_facts(name):
    """Returns what the release saw in a save, with the seeds that were on offer moved into the party's hand.

    The clocks and the blighted hexes are left out, since test_old_runs.py checks them.
    """
    facts = deepcopy(FACTS[name])
    run = facts["run"]
    if run:
        run["seeds"] += [offer[0] for offer in run.pop("offers")]
        run["beacons"] = sorted([pos, lit] for pos, lit, _ in run["beacons"])
        del run["blighted"]
    return facts


def losses(game):
    """Returns the notes which say that a part of the save could not be used as it was."""
    return [note for note in game.notes if "kept" in note or "converted" in note or "missing" in note]


def open_whole(path, mods=()):
    """Opens a save, saves it anew and opens that. Both times, the game must be as the release saw it.

    Returns the game as a player gets it.
    """
    expected = expected_facts(path.stem)
    saved = path
    for _ in range(2):
        game = load_as_saved(saved, mods)
        found = game_facts(game, path.stem if mods else None)
        if mods == ["skirmish"]:
            # The mod's only fact is the selected unit, which today's Skirmish does not save.
            del found["mod"]
        assert found == {key: expected[key] for key in found}
        assert losses(game) == []
        saved = game.save()
    game = Game.load(Game.load(path, mods).save(), mods)
    assert losses(game) == []
    return game


def winner_if_blue_waits(game):
    """Plays a battle of either version of Skirmish to its end, with blue doing nothing."""
    skirmish = game.mod("skirmish")
    for _ in range(200):
        is_bots_turn = sides() and current_side().bot and not has_resource(Ending)
        game.play(bot_command("raider") if is_bots_turn else skirmish.EndTurn())
    return resource(Ending).winner or {"Red wins.": "red"}[resource(Ending).text]


@pytest.mark.slow
@pytest.mark.parametrize("name", RUNS)
def test_a_run_opens_whole_plays_to_an_end_and_replays_from_there(released_save, assert_replays, name):
    path = released_save(f"0.2.0/{name}")
    before = path.read_bytes()
    game = open_whole(path)
    assert game.notes == []
    assert game.play_bot("careful")
    assert_replays(game.save())
    assert path.read_bytes() == before


def test_the_runs_hold_what_they_are_kept_for():
    assert FACTS["road"]["run"]["offers"]
    assert FACTS["site"]["run"]["options"]
    assert FACTS["boon"]["run"]["boons"]
    assert FACTS["finished"]["ending"]


def test_a_sandbox_keeps_every_undo_and_redo(released_save):
    game = open_whole(released_save("0.2.0/sandbox"))
    for command, lands in ((Redo(), FACTS["sandbox"]["redone"]), (Undo(), FACTS["sandbox"]["undone"])):
        assert lands
        for land in lands:
            game.play(command)
            assert land_facts() == land


def test_the_timers_of_a_sandbox_run_out_as_they_would_have(released_save):
    game = open_whole(released_save("0.2.0/sandbox"))
    game.play(*[PassTurn()] * 8)
    assert land_facts() == FACTS["sandbox"]["later"]


@pytest.mark.parametrize("copy", ["the bundled mod", "the release's own copy"])
@pytest.mark.parametrize("name", slow_after(1, MODS_WITH_CODE))
def test_a_game_with_a_mods_code_opens_whole_and_plays_on(released_save, assert_replays, name, copy):
    mods = [name if copy == "the bundled mod" else RELEASE / "mods" / name]
    game = open_whole(released_save(f"0.2.0/{name}"), mods)
    if name in ("seasons", "wildfire"):
        game.play(*[PassTurn()] * 8)
        assert land_facts() == FACTS[name]["later"]
    elif name == "herd":
        game.play(*[Tick()] * 48)
        assert land_facts() == FACTS[name]["later"]
    elif name == "skirmish":
        assert winner_if_blue_waits(game) == "red"
    else:
        game.play_bot()
        assert has_resource(Ending)
    assert_replays(game.save(), mods)


def test_the_turns_in_a_sandboxs_history_are_told_from_its_strokes(released_save):
    Game.load(released_save("0.2.0/sandbox"))
    assert automatic_undo_steps()[-6:] == [False, True, True, False, True, False]


@pytest.mark.slow
def test_a_run_on_a_drawn_map_begins_again_on_that_map(released_save):
    game = Game.load(released_save("0.2.0/map"))
    setup = game.setup_commands()
    (drawing,) = (command for command in setup if hasattr(command, "tiles"))
    posts = [pos for pos, _ in beacons()]
    # A guardian changes the ground round its beacon.
    saved = {pos: terrain_at(pos) for pos, _ in drawing.tiles if min(map(pos.distance, posts)) > 1}
    game.new_game_with_same_rules("expedition", setup, {}, "7")
    assert len(saved) > 70
    assert {pos: terrain_at(pos) for pos in saved} == saved
    assert game_facts(game)["marks"] == FACTS["map"]["marks"]
    assert {pos for pos, _ in beacons()} == set(posts)
