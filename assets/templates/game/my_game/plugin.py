"""Walk to every coin before the turns run out."""

from collections.abc import Iterator
from dataclasses import dataclass

import esper
from pydantic import Field

from components import (
    Border,
    Command,
    Ending,
    FloatingText,
    HexPos,
    Home,
    Landmarks,
    Marker,
    Meter,
    Notice,
    PropId,
    Shape,
    Sound,
    Start,
    Table,
    TurnEnded,
    Widget,
    column,
    reachable,
)
from components.actors import ActorRule, Died
from systems import (
    App,
    emit,
    has_resource,
    inbox,
    move_cost_at,
    open_land,
    request_tiles,
    resource,
    rules,
    set_resource,
    stream,
    try_resource,
)
from systems.actors import end_turn, move_to, moves_of, refill, spawn


class Level(Table):
    """The [level.ID] tables of rules.toml: one for each mode, a mod's included."""

    coins: int = Field(5, ge=1)
    turns: int = Field(10, ge=1)
    coin_prop: PropId


class Walker(ActorRule):
    """The [walker.ID] tables. An ActorRule has the keys `prop`, `movement`, `health` and `sight`."""


@dataclass(frozen=True)
class Walk(Command):
    """Play changes only through commands, so that tests, bots and replays can send them too."""

    goal: HexPos


@dataclass
class Coin:
    """A component. Every dataclass in this package is saved with the game."""


@dataclass
class Hunt:
    """A resource: a component of which the game has one."""

    walker: int
    turns: int
    turns_left: int


def coins() -> dict[HexPos, int]:
    return {pos: coin for coin, (pos, _) in sorted(esper.get_components(HexPos, Coin))}


class SetupSystem(esper.Processor):
    """Reads Start. Makes the board, the walker and the coins."""

    def __init__(self, mode: str) -> None:
        self.mode = mode

    def process(self, dt: float) -> None:
        if inbox(Start):
            level = rules().entries(Level)[self.mode]
            drawn_map = try_resource(Landmarks)
            start = (drawn_map and drawn_map.start) or next(open_land())
            request_tiles(rules().world.hexes)
            set_resource(Home(HexPos(0, 0), rules().world.radius))
            walker = spawn(Walker, next(iter(rules().entries(Walker))), start)
            refill(walker)
            set_resource(Hunt(walker, level.turns, level.turns))
            places = sorted(reachable(start, 99, move_cost_at).keys() - {start})
            for pos in stream("coins").sample(places, min(level.coins, len(places))):
                esper.create_entity(pos, Coin(), Marker(level.coin_prop))


class WalkSystem(esper.Processor):
    """Reads Walk, TurnEnded and Died. Moves the walker, takes a coin, and ends the turn or the game."""

    def process(self, dt: float) -> None:
        if any(died.entity == resource(Hunt).walker for died in inbox(Died)) and not has_resource(Ending):
            set_resource(Ending("fallen", "The land was too much for you."))
        if inbox(TurnEnded) and not has_resource(Ending):
            refill(resource(Hunt).walker)
        for walk in inbox(Walk) if not has_resource(Ending) else ():
            hunt = resource(Hunt)
            if walk.goal not in moves_of(hunt.walker):
                emit(Notice("Choose a hex inside the line."))
                return
            move_to(hunt.walker, walk.goal)
            hunt.turns_left -= 1
            if coin := coins().get(walk.goal):
                esper.delete_entity(coin, immediate=True)
                emit(FloatingText(walk.goal, "+1", "accent"))
                emit(Sound("gain"))
            if not coins():
                set_resource(Ending("won", "You have every coin.", score=100 + 50 * hunt.turns_left))
            elif not hunt.turns_left:
                set_resource(Ending("darkness", "Night has fallen."))
            end_turn()


def greedy_bot() -> Command:
    """It goes as near as it can to a coin."""
    ways = [reachable(coin, 99, move_cost_at) for coin in coins()]
    return Walk(min(moves_of(resource(Hunt).walker), key=lambda pos: min(way.get(pos, 99) for way in ways)))


def reach() -> Iterator[Shape]:
    walker = resource(Hunt).walker
    if esper.entity_exists(walker):
        yield Border([*moves_of(walker), esper.component_for_entity(walker, HexPos)], "hover")


def daylight() -> Widget:
    hunt = resource(Hunt)
    meter = Meter(hunt.turns_left, hunt.turns, "accent", 160)
    return column(f"Coins left: {len(coins())}", f"Turns left: {hunt.turns_left}", meter)


def build(app: App) -> None:
    # This runs for the title and the editor too, and they read the same rules.
    app.add_entries("level", Level)
    app.add_entries("walker", Walker)
    if app.mode in ("title", "sandbox"):
        return
    for unwanted in ("minimap", "changes"):
        app.remove_plugin(unwanted)
    app.add_system(SetupSystem(app.mode))
    app.add_system(WalkSystem())
    app.bind_key("walk", "Click Enter", "Walk there", on_tile=Walk)
    app.add_overlay(reach)
    app.add_status(daylight)
    app.add_bot("greedy", greedy_bot)
