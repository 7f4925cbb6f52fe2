"""Skirmish: another game on the same world. Two sides take turns on a finite board, and you play blue."""

from collections.abc import Iterator
from dataclasses import dataclass

import esper
from pydantic import Field

from components import (
    Bar,
    Chance,
    Command,
    Ending,
    Health,
    HexPos,
    Home,
    Label,
    Notice,
    Shape,
    Start,
    Table,
    Tint,
    Wash,
    reachable,
)
from components.actors import ActorRule, Died, Faction, Mover
from systems import App, emit, inbox, open_land, request_tiles, resource, rules, set_resource, tile_at
from systems.actors import (
    StepCost,
    actions_of,
    end_turn,
    expected_worth,
    in_stage,
    move_to,
    moves_of,
    perform,
    refill,
    spawn,
    uses_of,
)


class Board(Table):
    radius: int = Field(4, ge=2, le=12)


class Soldier(ActorRule):
    health: int = Field(3, ge=1)
    reach: int = Field(1, ge=1)
    damage: int = Field(2, ge=1)
    aim: Chance = 0.75


@dataclass
class Battle:
    chosen: int | None = None


@dataclass(frozen=True)
class Order(Command):
    """Choose the blue unit there, or have the chosen one strike or move."""

    pos: HexPos


@dataclass(frozen=True)
class EndTurn(Command):
    pass


def army(side: str) -> dict[HexPos, int]:
    found = sorted(esper.get_components(HexPos, Faction, Health))
    return {pos: unit for unit, (pos, faction, health) in found if faction.id == side and health.current}


def act(unit: int, target: HexPos) -> bool:
    if uses := [use for action in actions_of(unit) or ["attack"] for use in uses_of(unit, action) if use.pos == target]:
        perform(max(uses, key=expected_worth))
    elif target in moves_of(unit):
        move_to(unit, target)
    else:
        return False
    esper.component_for_entity(unit, Mover).points = 0
    return True


class BattleSystem(esper.Processor):
    """Reads Start, Order, EndTurn, Died and the stage "red". Writes the board, armies, Battle and Ending."""

    def process(self, dt: float) -> None:
        battle = resource(Battle)
        if inbox(Start):
            muster(next(open_land(), HexPos(0, 0)), rules().table(Board).radius)
        for order in inbox(Order):
            if unit := army("blue").get(order.pos):
                battle.chosen = unit if esper.component_for_entity(unit, Mover).points else None
            elif battle.chosen and act(battle.chosen, order.pos):
                battle.chosen = None
            else:
                emit(Notice("Choose a blue unit, then a lit tile or an enemy within its reach."))
        if inbox(EndTurn):
            battle.chosen = None
            end_turn()
        if in_stage("red"):
            for pos, unit in army("red").items():
                if (prey := min(army("blue"), key=pos.distance, default=None)) and not act(unit, prey):
                    way = reachable(prey, 1000, lambda near: StepCost()(near) if tile_at(near) else None)
                    act(unit, min(moves_of(unit), key=lambda near: way.get(near, 1000)))
            for unit in (*army("blue").values(), *army("red").values()):
                refill(unit)
        if inbox(Died) and not (army("blue") and army("red")):
            set_resource(Ending("won", "Blue wins.") if army("blue") else Ending("red", "Red wins."))


def muster(center: HexPos, radius: int) -> None:
    request_tiles(center.spiral(radius))
    set_resource(Home(center, radius))
    ground = reachable(center, 1000, lambda pos: StepCost()(pos) if pos.distance(center) <= radius else None)
    line = sorted(ground, key=lambda pos: (2 * pos.q + pos.r, pos.r))
    for side, color, places in (("blue", "#2f7bff", line), ("red", "#ff3b30", line[::-1])):
        for pos, kind in zip(places[: len(line) // 2], rules().entries(Soldier), strict=False):
            refill(spawn(Soldier, kind, pos, Faction(side), Tint(color, 0.6)))


def overlay() -> Iterator[Shape]:
    if chosen := resource(Battle).chosen:
        yield Wash(tuple(moves_of(chosen)), "#ffffff", 0.35)
    for _, (pos, health, mover) in esper.get_components(HexPos, Health, Mover):
        yield Bar(pos, health.current / health.most, "good" if mover.points else "quiet")


def headline() -> Label:
    blue, red = len(army("blue")), len(army("red"))
    return Label(f"Blue {blue}, red {red}", "title")


def build(app: App) -> None:
    # With these gone, it plays in whatever mode it is started.
    app.remove_plugin("expedition")
    app.remove_plugin("sandbox")
    app.add_table("board", Board)
    app.add_entries("soldier", Soldier)
    app.add_resource(Battle())
    app.add_stage("red")
    app.add_system(BattleSystem())
    app.bind_key("order", "Click Enter", "Choose a unit, move it, or strike", on_tile=Order)
    app.bind_key("end turn", "Space", "Let red move", command=EndTurn(), button="End turn")
    app.add_overlay(overlay)
    app.add_status(headline)
    app.add_status(lambda: "Each turn, a unit moves or strikes.")
