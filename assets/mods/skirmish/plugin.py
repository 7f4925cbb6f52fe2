"""Skirmish: another game on the same world. Two sides take turns on a finite board, and you play blue."""

from collections.abc import Iterator
from dataclasses import dataclass

import esper
from pydantic import Field

from components import (
    Beat,
    Command,
    Entry,
    HexPos,
    Home,
    Label,
    Layout,
    Marker,
    Notice,
    Start,
    Table,
    Tag,
    Tint,
    TurnEnded,
    Wash,
    reachable,
)
from systems import (
    App,
    emit,
    inbox,
    move_cost_at,
    open_land,
    request_tiles,
    resource,
    rules,
    set_resource,
    stream,
    tile_at,
)

COLORS = {"blue": "#2f7bff", "red": "#ff3b30"}


class Board(Table):
    radius: int = Field(4, ge=2, le=12)


class Soldier(Entry):
    prop: str = ""
    health: int = Field(3, ge=1)
    movement: int = Field(3, ge=1)
    reach: int = Field(1, ge=1)
    damage: int = Field(2, ge=1)


@dataclass
class Unit:
    side: str
    kind: str
    health: int
    ready: bool = True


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


@dataclass(frozen=True)
class RedActs(Beat):
    """A beat, so that the window shows each red unit's move before the next."""


def units(side: str | None = None) -> dict[HexPos, tuple[int, Unit]]:
    found = sorted(esper.get_components(HexPos, Unit))
    return {pos: (entity, unit) for entity, (pos, unit) in found if side in (None, unit.side)}


def moves_from(pos: HexPos) -> list[HexPos]:
    taken = units()
    movement = rules().entries(Soldier)[taken[pos][1].kind].movement
    return list(
        reachable(pos, movement, lambda near: move_cost_at(near) if tile_at(near) and near not in taken else None)
    )


def act(pos: HexPos, target: HexPos) -> bool:
    entity, unit = units()[pos]
    rule = rules().entries(Soldier)[unit.kind]
    other, enemy = units().get(target, (0, None))
    if enemy and enemy.side != unit.side and pos.distance(target) <= rule.reach:
        enemy.health -= stream("skirmish").randint(1, rule.damage)
        if enemy.health <= 0:
            esper.delete_entity(other, immediate=True)
    elif target in moves_from(pos):
        esper.add_component(entity, target)
    else:
        return False
    unit.ready = False
    return True


class MusterSystem(esper.Processor):
    """Reads Start. Writes the board and both armies."""

    def process(self, dt: float) -> None:
        if not inbox(Start):
            return
        center, radius = next(open_land(), HexPos(0, 0)), rules().table(Board).radius
        request_tiles(center.spiral(radius))
        set_resource(Home(center))
        ground = reachable(center, 1000, lambda pos: move_cost_at(pos) if pos.distance(center) <= radius else None)
        west_to_east = sorted(ground, key=lambda pos: (2 * pos.q + pos.r, pos.r))
        half = len(west_to_east) // 2
        for side, places in (("blue", west_to_east[:half]), ("red", west_to_east[half:][::-1])):
            for pos, (kind, rule) in zip(places, rules().entries(Soldier).items(), strict=False):
                esper.create_entity(pos, Unit(side, kind, rule.health), Marker(rule.prop), Tint(COLORS[side], 0.6))


class OrderSystem(esper.Processor):
    """Reads Order. Writes the Battle, and blue's moves and blows."""

    def process(self, dt: float) -> None:
        battle = resource(Battle)
        for order in inbox(Order):
            entity, unit = units("blue").get(order.pos, (None, None))
            if unit:
                battle.chosen = entity if unit.ready else None
            elif battle.chosen and act(esper.component_for_entity(battle.chosen, HexPos), order.pos):
                battle.chosen = None
            else:
                emit(Notice("Choose a blue unit, then a lit tile or an enemy within its reach."))


class RedSystem(esper.Processor):
    """Reads EndTurn and RedActs. Writes red's moves and blows, and TurnEnded."""

    def process(self, dt: float) -> None:
        if not inbox(EndTurn, RedActs):
            return
        resource(Battle).chosen = None
        pos = next((pos for pos, (_, unit) in units("red").items() if unit.ready), None)
        if pos and units("blue"):
            prey = min(units("blue"), key=pos.distance)
            if not act(pos, prey):
                way = reachable(prey, 1000, lambda near: move_cost_at(near) if tile_at(near) else None)
                act(pos, min(moves_from(pos), key=lambda near: way.get(near, 1000)))
            emit(RedActs())
        else:
            for _, unit in units().values():
                unit.ready = True
            emit(TurnEnded())


def overlay() -> Iterator[Wash | Tag]:
    if chosen := resource(Battle).chosen:
        yield Wash(tuple(moves_from(esper.component_for_entity(chosen, HexPos))), "#ffffff", 0.35)
    for pos, (_, unit) in units().items():
        x, y = resource(Layout).center(pos)
        yield Tag((x, y - 65), str(unit.health), "text" if unit.ready else "quiet")


def headline() -> Label:
    blue, red = len(units("blue")), len(units("red"))
    if blue and red:
        return Label(f"Blue {blue}, red {red}", "title")
    return Label("Blue wins" if blue else "Red wins", "title")


def build(app: App) -> None:
    app.remove_plugin("expedition")
    app.remove_plugin("sandbox")
    app.add_table("board", Board)
    app.add_entries("soldier", Soldier)
    app.add_resource(Battle())
    for system in (MusterSystem(), OrderSystem(), RedSystem()):
        app.add_system(system)
    app.bind_key("order", "Click Enter", "Choose a unit, move it, or strike", on_tile=Order)
    app.bind_key("end turn", "Space", "Let red move", command=EndTurn(), button="End turn")
    app.add_overlay(overlay)
    app.add_status(headline)
    app.add_status(lambda: "Each turn, a unit moves or strikes.")
