"""Tests the cost of turns directly, by counting the engine's private work and shrinking its caches.

Turns must be able to run for ever: no cache or record that fills up may change a result or slow a turn down.
"""

import esper
import pytest

from components import HexPos, PassTurn, States, Turn
from components.sandbox import GrowFrontier, History, PlaceState
from game import Game
from game.saves import command_log
from systems import Tiles, cell_at, coming_changes, resource
from systems.core import messages
from systems.core.messages import MessageQueue
from systems.sandbox import history
from systems.terrain import cell_grid, changes
from systems.terrain.tile_grid import coming_change_at, current_tile_grid
from tests.support.commands import drawn_map
from tests.support.facts import land_facts
from tests.support.weather import WEATHER


def sandbox_with_weather(mod, rings):
    game = Game(7, [mod(WEATHER)], "sandbox")
    game.play(*[GrowFrontier()] * rings)
    return game


FIRE_AND_FLOOD = """
mod.replaces = ["change"]
state.burning.lasts = 9
change.fire = { on = ["wooded"], beside = ["burning"], set = "burning" }
change.flood = { on = ["grass"], to = "shallows" }
"""


def test_only_the_tiles_near_a_rules_words_are_looked_at(mod, monkeypatch):
    forest = drawn_map({HexPos(q, 0): "forest" for q in range(-1500, 1500)})
    game = Game(1, [mod(FIRE_AND_FLOOD)], "sandbox", setup=[forest])
    looked_at = []
    suits = changes.suits

    def counting(rule, area, among):
        looked_at.append(among.sum())
        return suits(rule, area, among)

    monkeypatch.setattr(changes, "suits", counting)
    game.play(PassTurn())
    assert looked_at == []
    game.play(PlaceState(HexPos(0, 0), "burning"), PassTurn())
    assert sum(looked_at) == 3
    assert len(esper.get_component(States)) == 3


@pytest.mark.slow
def test_eighty_turns_of_weather_pass_and_leave_few_unused_cells(mod):
    game = sandbox_with_weather(mod, 18)
    largest = 0
    for _ in range(80):
        game.play(PassTurn())
        largest = max(largest, len(current_tile_grid().cell_palette.cells))
    assert resource(Turn).number == 81
    assert len(resource(Tiles).at) == 1027
    assert largest <= 2 * 1028 + cell_grid._SPARE_CELLS


@pytest.mark.slow
def test_dropping_unused_cells_changes_neither_a_turn_nor_its_forecast(mod, monkeypatch):
    def history_of(spare_cells):
        """Plays forty turns. Returns the land after each turn, and the number of palettes that were used."""
        monkeypatch.setattr(cell_grid, "_SPARE_CELLS", spare_cells)
        game = sandbox_with_weather(mod, 4)
        lands = []
        palettes = []
        for _ in range(40):
            forecast = {pos: coming_change_at(pos) for pos in resource(Tiles).at}
            game.play(PassTurn())
            assert all(cell_at(pos) == coming[1] for pos, coming in forecast.items() if coming)
            lands.append(land_facts())
            palettes.append(current_tile_grid().cell_palette)
        return lands, len(set(palettes))

    lands, palettes = history_of(0)
    assert palettes > 5
    assert history_of(10**9) == (lands, 1)


def test_a_forecast_keeps_its_cells_after_the_palette_has_been_rebuilt(mod, monkeypatch):
    monkeypatch.setattr(cell_grid, "_SPARE_CELLS", 0)
    game = sandbox_with_weather(mod, 4)
    game.play(*[PassTurn()] * 5)
    batches = coming_changes()
    cells = [list(batch.by_cell()) for batch in batches]
    game.play(*[PassTurn()] * 20)
    assert [list(batch.by_cell()) for batch in batches] == cells


@pytest.mark.slow
def test_four_times_the_turns_on_a_map_are_four_times_the_work(mod, hexfarer, monkeypatch):
    """The work is counted in cells that are looked at, since a test must not depend on the clock."""
    looked_at = []
    table = cell_grid.CellPalette.table

    def counting(palette, *arguments):
        looked_at.append(len(palette.cells))
        return table(palette, *arguments)

    monkeypatch.setattr(cell_grid.CellPalette, "table", counting)
    monkeypatch.setattr(cell_grid, "_SPARE_CELLS", 200)
    work = []
    for turns in (200, 800):
        looked_at.clear()
        options = ("--seed", 7, "--mod", mod(WEATHER), "--radius", 4, "--turns", turns)
        assert hexfarer("map", *options, "-o", f"{turns}.csv").code == 0
        work.append(sum(looked_at))
    assert work[1] / work[0] == pytest.approx(4, rel=0.15)


@pytest.mark.slow
def test_nothing_that_the_game_remembers_grows_with_the_turns(mod, hexfarer, monkeypatch):
    monkeypatch.setattr(cell_grid, "_SPARE_CELLS", 50)
    monkeypatch.setattr(history, "MAX_STROKES", 10)
    monkeypatch.setattr(messages, "COMMANDS_KEPT", 40)
    monkeypatch.setattr(command_log, "MAX_LOG_VALUES", 40)
    game = sandbox_with_weather(mod, 1)
    for turn in range(400):
        game.play(PassTurn())
        done = resource(History).done
        assert len(done) <= 11
        assert all(len(stroke.traces) <= len(stroke.cells) <= 7 for stroke in done)
        assert len(current_tile_grid().cell_palette.cells) <= 2 * 8 + 50
        assert len(resource(MessageQueue).command_log) == len(resource(MessageQueue).checksums) <= 80
        if turn in (30, 150, 170, 399):
            assert hexfarer("replay", game.save()).code == 0
