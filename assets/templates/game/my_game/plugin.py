"""A small game to start from. The player must walk to every coin before the turns run out."""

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
    end_turn,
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
from systems.actors import move_to, moves_of, refill, spawn

# A movement budget that is enough to cross the whole board.
UNLIMITED = 99


class Level(Table):
    """The [level.ID] tables of rules.toml. Each game mode has one, whose ID is the name of the mode."""

    coins: int = Field(5, ge=1)
    turns: int = Field(10, ge=1)
    coin_prop: PropId


class Walker(ActorRule):
    """The [walker.ID] tables of rules.toml. They inherit the keys `prop`, `movement`, `health` and `sight`."""


@dataclass(frozen=True)
class Walk(Command):
    """The command to walk to a hex. Tests, bots and replays play the game by sending the same commands as a player."""

    goal: HexPos


@dataclass
class Coin:
    """A component that marks an entity as a coin. Any dataclass in this package can be saved with the game."""


@dataclass
class Hunt:
    """The state of the coin hunt: the walker's entity, and the turns allowed and left.

    It is a resource, which is a component of which the game has only one.
    """

    walker: int
    turns: int
    turns_left: int


def coins() -> dict[HexPos, int]:
    """Returns the entities of the coins that are left, keyed by hex."""
    return {pos: coin for coin, (pos, _) in sorted(esper.get_components(HexPos, Coin))}


class SetupSystem(esper.Processor):
    """Reads Start, and creates the board, the walker and the coins."""

    def __init__(self, mode: str) -> None:
        self.mode = mode

    def process(self, dt: float) -> None:
        if not inbox(Start):
            return
        level = rules().entries(Level)[self.mode]
        start = find_start()
        request_tiles(rules().world.hexes)
        set_resource(Home(HexPos(0, 0), rules().world.radius))

        first_kind = next(iter(rules().entries(Walker)))
        walker = spawn(Walker, first_kind, start)
        refill(walker)
        set_resource(Hunt(walker, level.turns, level.turns))

        walkable = sorted(reachable(start, UNLIMITED, move_cost_at).keys() - {start})
        coin_count = min(level.coins, len(walkable))
        for pos in stream("coins").sample(walkable, coin_count):
            esper.create_entity(pos, Coin(), Marker(level.coin_prop))


def find_start() -> HexPos:
    """Returns the start that was placed on a drawn map, or else an open hex near the middle of the world."""
    landmarks = try_resource(Landmarks)
    if landmarks and landmarks.start:
        return landmarks.start
    return next(open_land())


class WalkSystem(esper.Processor):
    """Reads Walk, TurnEnded and Died. Moves the walker, takes a coin, and ends the turn or the game."""

    def process(self, dt: float) -> None:
        if has_resource(Ending):
            return
        if any(died.entity == resource(Hunt).walker for died in inbox(Died)):
            set_resource(Ending("fallen", "The land was too much for you."))
            return
        if inbox(TurnEnded):
            refill(resource(Hunt).walker)
        for walk in inbox(Walk):
            walk_to(walk.goal)


def walk_to(goal: HexPos) -> None:
    """Spends one turn on walking to `goal`, if it is in reach, and picks up any coin there."""
    hunt = resource(Hunt)
    if goal not in moves_of(hunt.walker):
        emit(Notice("Choose a hex inside the line."))
        return
    move_to(hunt.walker, goal)
    hunt.turns_left -= 1
    coin = coins().get(goal)
    if coin:
        esper.delete_entity(coin, immediate=True)
        emit(FloatingText(goal, "+1", "accent"))
        emit(Sound("gain"))
    if not coins():
        set_resource(Ending("won", "You have every coin.", score=100 + 50 * hunt.turns_left))
    elif not hunt.turns_left:
        set_resource(Ending("darkness", "Night has fallen."))
    end_turn()


def greedy_bot() -> Command:
    """Returns the Walk command whose goal, among the hexes in reach this turn, is nearest to a coin."""
    costs_from_coins = [reachable(coin, UNLIMITED, move_cost_at) for coin in coins()]

    def cost_to_nearest_coin(pos: HexPos) -> float:
        return min(costs.get(pos, UNLIMITED) for costs in costs_from_coins)

    return Walk(min(moves_of(resource(Hunt).walker), key=cost_to_nearest_coin))


def reach() -> Iterator[Shape]:
    """Yields an outline around the hexes that the walker can reach in this turn."""
    walker = resource(Hunt).walker
    if esper.entity_exists(walker):
        yield Border([*moves_of(walker), esper.component_for_entity(walker, HexPos)], "hover")


def progress() -> Widget:
    """Returns the lines for the status panel."""
    hunt = resource(Hunt)
    meter = Meter(hunt.turns_left, hunt.turns, "accent", 160)
    return column(f"Coins left: {len(coins())}", f"Turns left: {hunt.turns_left}", meter)


def build(app: App) -> None:
    # `build` also runs for the title screen and the editor. Those load the same rules.toml, so the rule tables must be
    # declared before the early return.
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
    app.add_status(progress)
    app.add_bot("greedy", greedy_bot)
