"""A mod's game gets undo from one call, and needs no other code for it."""

import random

import esper
import pytest

from components import (
    Ending,
    Fog,
    Growing,
    HexPos,
    Notice,
    Site,
    SpawnPoint,
    Sprite,
    States,
    Terrain,
    Tick,
    Undo,
    Undone,
)
from components.features import Changed, Reverts
from components.sandbox import Paint
from components.ui.input import Bindings
from game import Game
from systems import (
    Tiles,
    can_undo,
    cell_at,
    end_turn,
    grow_tile,
    mark_revealed,
    read_land,
    remove_resource,
    resource,
    set_resource,
    set_terrain,
    set_terrains,
    stream,
    tile_at,
    try_resource,
)
from systems.actors import reveal
from tests.support.commands import drawn_map
from tests.support.marks import slow_after
from tests.support.probes import collect_messages, plugin_warnings, recent_messages, saved_state
from tests.support.saves import save_in_mid_command
from tests.support.undo import limit_undo

PLUGIN = """
from collections import Counter
from dataclasses import dataclass, field

import esper
import numpy as np

from components import Beat, Command, TerrainChanged
from systems import emit, inbox, resource

# The test puts functions here. The command Do(n) calls the nth, and calls any further ones on later beats.
ACTIONS = []


@dataclass(frozen=True)
class Do(Command):
    first: int
    count: int = 1


@dataclass(frozen=True)
class GoOn(Beat):
    first: int
    count: int


@dataclass
class Score:
    changes: int = 0
    goods: Counter = field(default_factory=Counter)
    heat: np.ndarray = field(default_factory=lambda: np.zeros(3))


@dataclass(slots=True)
class Chest:
    coins: list[int]


@dataclass(frozen=True)
class Flag:
    side: int


class ActionSystem(esper.Processor):
    def process(self, dt):
        for do in inbox(Do, GoOn):
            ACTIONS[do.first]()
            if do.count > 1:
                emit(GoOn(do.first + 1, do.count - 1))
        resource(Score).changes += len(inbox(TerrainChanged))


def build(app):
    app.remove_plugin("expedition")
    app.add_resource(Score())
    app.add_system(ActionSystem())
    app.set_turn_word("turn")
    app.add_undo()
"""
ORIGIN = HexPos(0, 0)
FAR = HexPos(30, 0)
BOARD = ORIGIN.spiral(2)


class Toy:
    """A small game that runs any functions as one command."""

    def __init__(self, mod, hexes=BOARD):
        self.folder = mod(PLUGIN, "toy/plugin.py").parent
        self.game = Game(1, [self.folder], setup=[drawn_map(dict.fromkeys(hexes, "grass"))])
        self.code = self.game.mod("toy")

    def command(self, *actions):
        self.code.ACTIONS += actions
        return self.code.Do(len(self.code.ACTIONS) - len(actions), len(actions))

    def do(self, *actions):
        self.game.play(self.command(*actions))

    def score(self):
        resource(self.code.Score).goods["wool"] += 1

    def reload(self, path):
        actions = self.code.ACTIONS
        self.game = Game.load(path, [self.folder])
        self.code = self.game.mod("toy")
        self.code.ACTIONS = actions


def random_edit(toy, rng):
    """Makes one change of any kind that plain esper allows."""
    code = toy.code
    pos = rng.choice(ORIGIN.spiral(3))
    tile = tile_at(pos)
    pieces = sorted(entity for entity, _ in esper.get_components(HexPos, code.Flag) if esper.entity_exists(entity))
    chests = [chest for _, chest in sorted(esper.get_component(code.Chest))]
    parts = [Terrain("forest"), Terrain("snow"), Sprite("#123456"), Site("ruin"), States(("burning",))]
    parts += [Reverts((("grass", 9),)), Changed("", 1), code.Chest([1]), code.Flag(rng.randrange(3))]
    part = rng.choice(parts)
    match rng.randrange(12):
        case 0:
            esper.create_entity(pos, code.Flag(0), *rng.choice([[], [code.Chest([])]]))
        case 1 if pieces:
            esper.delete_entity(rng.choice(pieces), immediate=rng.random() < 0.5)
        case 2 if chests:
            rng.choice(chests).coins.append(2)
        case 3:
            resource(code.Score).heat[rng.randrange(3)] += 1
        case 4 if try_resource(code.Flag):
            remove_resource(code.Flag)
        case 4:
            toy.score()
            set_resource(code.Flag(1))
        case 5 if tile:
            esper.delete_entity(tile)
        case 6 if tile:
            esper.try_remove_component(tile, type(part))
        case 7 if not tile:
            esper.add_component(rng.choice(list(resource(Tiles).at.values())), pos)
        case _ if tile:
            esper.add_component(tile, part)
        case _:
            esper.create_entity(pos, Terrain("hills"), *rng.choice([[], [Sprite("#654321")], [code.Chest([3])]]))


@pytest.mark.parametrize("seed", slow_after(4, range(40)))
def test_any_changes_of_a_mod_are_undone_exactly(mod, seed, tmp_path):
    rng = random.Random(seed)
    toy = Toy(mod)

    def edit():
        for _ in range(rng.randint(1, 6)):
            random_edit(toy, rng)

    def observe():
        land = read_land(ORIGIN.spiral(3), 0)
        return saved_state(toy.game), land.hexes(land.tiles & land.matches("forest", "burning", "ruin"))

    states = []
    for _ in range(40):
        before = observe()
        if states and rng.random() < 0.35:
            toy.game.play(Undo())
            assert observe() == states.pop()
            continue
        toy.game.send(toy.command(edit, edit, edit))
        if rng.random() < 0.15:
            toy.reload(save_in_mid_command(toy.game, tmp_path / "running.json"))
        toy.game.settle()
        if observe() != before:
            states.append(before)
    for state in reversed(states):
        toy.game.play(Undo())
        assert observe() == state
    assert not can_undo()


def test_a_games_systems_see_only_that_something_was_undone(mod):
    toy = Toy(mod)
    toy.do(lambda: set_terrain(ORIGIN, "forest"))
    messages = collect_messages(toy.game, (object,))
    toy.game.play(Undo())
    assert messages == [Undone()]
    assert (cell_at(ORIGIN).terrain, resource(toy.code.Score).changes) == ("grass", 0)


def test_a_command_that_changes_nothing_is_no_step(mod):
    toy = Toy(mod)
    toy.do(lambda: None)
    toy.do(
        lambda: esper.add_component(tile_at(ORIGIN), Site("ruin")),
        lambda: esper.remove_component(tile_at(ORIGIN), Site),
    )
    assert not can_undo()
    toy.game.play(Undo())
    assert recent_messages(Notice) == [Notice("There is nothing to undo.")]


REVELATIONS = {
    "A new turn has begun.": end_turn,
    "Chance has decided something.": lambda: stream("dice").random(),
    "The game is over.": lambda: set_resource(Ending("won", "Well done.")),
    "You have peeked.": lambda: mark_revealed("You have peeked."),
}
LAND_REVELATIONS = [
    lambda: grow_tile(FAR),
    lambda: esper.create_entity(FAR, SpawnPoint(), Growing()),
    lambda: set_resource(Fog()),
]
FOG_REVELATIONS = [
    lambda: reveal([FAR]),
    lambda: resource(Fog).in_view.add(BOARD[1]),
    lambda: remove_resource(Fog),
    lambda: set_resource(Fog(set(BOARD), set(BOARD))),
]


def assert_ends_undo(toy, action, reason):
    toy.do(toy.score)
    assert can_undo()
    toy.do(toy.score, action, toy.score)
    assert not can_undo()
    toy.game.play(Undo())
    assert resource(toy.code.Score).goods["wool"] == 3
    assert recent_messages(Notice)[-1].text == f"There is nothing to undo. {reason}"


@pytest.mark.parametrize("reason", REVELATIONS)
def test_a_revelation_ends_undo_and_the_player_is_told_why(mod, reason):
    assert_ends_undo(Toy(mod), REVELATIONS[reason], reason)


@pytest.mark.parametrize("action", LAND_REVELATIONS + FOG_REVELATIONS)
def test_seeing_land_ends_undo(mod, action):
    toy = Toy(mod)
    if action in FOG_REVELATIONS:
        set_resource(Fog(set(BOARD), {ORIGIN}))
    assert_ends_undo(toy, action, "New land has come into view.")


def test_a_tick_ends_undo(mod):
    toy = Toy(mod)
    toy.do(toy.score)
    toy.game.play(Tick())
    assert not can_undo()


def test_losing_sight_of_land_and_generating_unseen_land_are_undone(mod):
    toy = Toy(mod)
    set_resource(Fog(set(BOARD), set(BOARD)))
    state = saved_state(toy.game)
    toy.do(lambda: resource(Fog).in_view.remove(ORIGIN), lambda: grow_tile(FAR))
    assert saved_state(toy.game) != state
    toy.game.play(Undo())
    assert saved_state(toy.game) == state


def test_the_history_is_bounded(mod, monkeypatch):
    limit_undo(monkeypatch, steps=3, entities=10)
    toy = Toy(mod)
    for _ in range(5):
        toy.do(toy.score)
    toy.game.play(*[Undo()] * 5)
    assert resource(toy.code.Score).goods["wool"] == 2
    toy.do(toy.score)
    toy.do(lambda: set_terrains(BOARD, "forest"))
    assert not can_undo()


def test_a_step_saves_nothing_of_the_tiles_and_the_fog_that_it_left_alone(mod):
    growths = []
    for radius in (2, 40):
        hexes = ORIGIN.spiral(radius)
        toy = Toy(mod, hexes)
        set_resource(Fog(set(hexes), set(hexes), stays_lifted=True))
        size = len(saved_state(toy.game))
        toy.do(toy.score, lambda: set_terrain(ORIGIN, "forest"))
        assert can_undo()
        growths.append(len(saved_state(toy.game)) - size)
    assert max(growths) < 1000


def test_a_history_is_not_kept_for_a_mod_that_is_switched_off(mod, tmp_path):
    toy = Toy(mod)
    toy.do(toy.score)
    toy.reload(Game.load(toy.game.save()).save(tmp_path / "without.json"))
    assert resource(toy.code.Score).goods["wool"] == 1
    assert not can_undo()


def undo_keys(mod, line):
    """Returns the keys of each binding about undo, in a run with a mod whose `build` is this line."""
    code = f"from components import Command\nclass Undo(Command): pass\ndef build(app): {line}"
    game = Game(1, [mod(code, "own/plugin.py").parent])
    assert plugin_warnings(game) == []
    return {name: binding.keys for name, binding in resource(Bindings).by_name.items() if "Undo" in binding.description}


@pytest.mark.parametrize(
    ("line", "keys"),
    [
        ("app.add_undo()", {"undo": ("U", "Ctrl+Z")}),
        ("app.bind_key('dig', 'U', 'Dig')", {"undo": ("Ctrl+Z",)}),
        ("app.bind_key('dig', 'U', 'Dig'); app.add_undo()", {"undo": ("Ctrl+Z",)}),
        ("app.bind_key('undo', 'Z', 'Undo', command=Undo())", {"undo": ("Z",)}),
        ("app.bind_key('undo', 'Z', 'Undo'); app.add_undo()", {"undo": ("Z",)}),
        ("app.remove_plugin('expedition')", {}),
        ("app.add_undo(); app.remove_plugin('expedition')", {"undo": ("U", "Ctrl+Z")}),
    ],
)
def test_the_binding_gives_way_to_a_mods_own(mod, line, keys):
    assert undo_keys(mod, line) == keys


def test_the_editor_keeps_its_own_history_when_a_mod_offers_undo(mod):
    toy = Toy(mod)
    toy.game = Game.from_picture("g", {"g": "grass"}, [toy.folder])
    toy.code = toy.game.mod("toy")
    toy.do(lambda: set_terrain(ORIGIN, "forest"), lambda: stream("dice").random())
    assert can_undo()
    toy.game.play(Undo())
    assert (cell_at(ORIGIN).terrain, can_undo(), recent_messages(Undone)) == ("grass", False, [Undone()])


def test_the_editor_undoes_a_change_that_a_script_made_between_frames():
    game = Game.from_picture("g", {"g": "grass"})
    game.play(Paint(FAR, "snow"))
    set_terrain(ORIGIN, "forest")
    game.play(Undo())
    assert game.picture({"g": "grass"}) == "g"


def test_a_settler_can_take_back_a_building_but_not_a_roll():
    game = Game(1, ["settlers"])
    state = saved_state(game)
    game.play_bot(most=1)
    assert saved_state(game) != state
    game.play(Undo())
    assert saved_state(game) == state
    game.play_bot(most=1)
    game.play(game.mod("settlers").Roll())
    assert not can_undo()
