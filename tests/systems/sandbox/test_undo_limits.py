"""Turns and the user's strokes share the undo history, and turns never push a stroke out of it."""

import random

import pytest

from components import HexPos, Home, PassTurn, Turn
from components.sandbox import GrowFrontier, Paint, PlaceState, Redo, Undo
from game import Game
from systems import Tiles, resource, terrain_at
from tests.support.editor import hexes_kept_for_turns, undo_steps
from tests.support.facts import land_facts
from tests.support.limits import limit_undo_rows, limit_undo_strokes
from tests.support.marks import slow_after
from tests.support.weather import WEATHER

FLOODS = 'change.flood = { on = ["open"], to = "swamp", chance = 0.2, lasts = 3 }\n'


def undo_everything(game):
    """Undoes one step after another, and returns the facts of the land after each."""
    lands = []
    while undo_steps():
        game.play(Undo())
        lands.append(land_facts())
    return lands


@pytest.mark.parametrize("rules", ["", WEATHER])
def test_after_hundreds_of_turns_undo_brings_back_the_wood_as_it_was_painted(mod, rules):
    game = Game(7, [mod(rules)], "sandbox")
    home = resource(Home).pos
    start = land_facts()
    game.play(Paint(home, "forest", 2))
    painted = land_facts()
    game.play(PlaceState(home, "burning"), *[PassTurn()] * 203)
    burnt = land_facts()
    assert terrain_at(home + HexPos(2, 0)) != "forest"
    assert undo_everything(game)[-2:] == [painted, start]
    game.play(*[Redo()] * 210)
    assert land_facts() == burnt


def test_turns_that_change_nothing_are_undone_together():
    game = Game(7, mode="sandbox")
    game.play(GrowFrontier(), *[PassTurn()] * 300, Undo())
    assert resource(Turn).number == 1
    assert undo_steps() == ["user"]


@pytest.mark.parametrize("seed", slow_after(2, range(6)))
def test_at_its_limits_undo_still_passes_through_each_stroke_and_only_through_lands_that_were(mod, monkeypatch, seed):
    limit_undo_strokes(monkeypatch, 12)
    limit_undo_rows(monkeypatch, minimum=100, per_tile=3)
    rng = random.Random(seed)
    game = Game(seed, [mod(WEATHER + FLOODS)], "sandbox")
    hexes = resource(Home).pos.spiral(2)
    lands = [land_facts()]
    before_strokes = []
    for _ in range(12):
        paint = Paint(rng.choice(hexes), rng.choice(["grass", "forest", None]), rng.randrange(2))
        before = lands[-1]
        game.play(paint)
        lands.append(land_facts())
        if lands[-1] != before:
            before_strokes.append(before)
        for _ in range(rng.choice([0, 1, 9])):
            game.play(PassTurn())
            lands.append(land_facts())
    if seed % 2:
        game = Game.load(game.save())
    undone = undo_everything(game)
    assert all(land in lands for land in undone)
    assert all(land in undone for land in before_strokes)


def test_only_the_users_own_strokes_push_out_the_oldest(monkeypatch):
    limit_undo_strokes(monkeypatch, 3)
    game = Game(7, mode="sandbox")
    tile_counts = []
    for _ in range(5):
        tile_counts.append(len(resource(Tiles).at))
        game.play(GrowFrontier(), PassTurn(), PassTurn())
    undo_everything(game)
    assert len(resource(Tiles).at) == tile_counts[-3]


def test_turns_that_a_save_could_not_hold_go_and_the_strokes_between_them_stay(mod, monkeypatch):
    limit_undo_rows(monkeypatch, minimum=0, per_tile=2, unmerged=60)
    game = Game(7, [mod(WEATHER)], "sandbox")
    home = resource(Home).pos
    game.play(Paint(home, "grass", 2))
    for terrain in ["forest", "hills"] * 5:
        game.play(Paint(home, terrain), *[PassTurn()] * 4)
    assert hexes_kept_for_turns() <= 60
    assert undo_steps().count("user") == 11


def test_a_drag_that_goes_on_after_a_turn_is_still_the_users_own(mod):
    game = Game(7, [mod(WEATHER)], "sandbox")
    home = resource(Home).pos
    game.play(Paint(home, "forest", 1), PassTurn(), Paint(home + HexPos(3, 0), "forest", 0, since=home))
    assert undo_steps() == ["user", "turn", "user"]
