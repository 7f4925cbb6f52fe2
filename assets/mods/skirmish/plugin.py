"""Skirmish: a small wargame for two sides in fog. Villages pay for soldiers, and whoever takes the other's keep wins.

This file has the rules. army.py has the data, bot.py the computer's player, and view.py the clicks and the panels.
"""

import esper

from components import (
    Ending,
    EndTurn,
    FloatingText,
    HealthBar,
    HexPos,
    Home,
    Marker,
    Side,
    SideTurnBegan,
    Site,
    Sound,
    Start,
    Turn,
    TurnEnded,
)
from components.actors import Explorer, Faction, Moved, Mover, Spent, Vision
from systems import (
    App,
    add_tile,
    current_side,
    emit,
    inbox,
    resource,
    rules,
    set_resource,
    sides,
    site_at,
    terrain_at,
    tile_at,
)
from systems.actors import perform, spawn, units_of, walk

from . import old_saves, view
from .army import (
    BoardRule,
    Flag,
    Order,
    Purse,
    Recruit,
    SideRule,
    Soldier,
    attacks_of,
    cover_at,
    flags_of,
    purse_of,
    zones_of_control,
)
from .bot import raider


class SetupSystem(esper.Processor):
    """Reads Start. Creates the sides, and a board that looks the same from both ends."""

    def __init__(self, bots: dict[str, str]) -> None:
        self.bots = bots

    def process(self, dt: float) -> None:
        if not inbox(Start):
            return
        set_resource(Home(HexPos(0, 0), rules().world.radius))
        for q, r in rules().table(BoardRule).villages:
            for pos in sorted({HexPos(q, r), HexPos(-q, -r)}):
                place_site("village", pos)
        for name, rule in rules().entries(SideRule).items():
            side = Side(name, rule.color, self.bots.get(name))
            esper.create_entity(side, Purse(rule.gold))
            raise_flag(place_site("keep", HexPos(*rule.keep)), side)
        for pos in rules().world.hexes:
            if not tile_at(pos):
                add_tile(pos, terrain_at(max(pos, -pos)))


def place_site(site: str, pos: HexPos) -> int:
    """Puts a village or a keep on a hex, and returns the entity of its flag."""
    esper.add_component(tile_at(pos) or add_tile(pos, "grass"), Site(site))
    return esper.create_entity(pos, Flag(), Marker("flag", landmark=True))


def raise_flag(flag: int, side: Side) -> None:
    """Gives a village or a keep to a side, which from then on sees the hexes around it."""
    for component in (Faction(side.id), Marker("flag", side.color, landmark=True), Explorer(), Vision(1)):
        esper.add_component(flag, component)


class BattleSystem(esper.Processor):
    """Reads SideTurnBegan, Recruit, Order, Moved and TurnEnded. Pays, moves and fights, and sets the Ending."""

    def process(self, dt: float) -> None:
        for began in inbox(SideTurnBegan):
            income = rules().table(BoardRule).income
            for pos in flags_of(began.side):
                purse_of(began.side).gold += income
                emit(FloatingText(pos, f"+{income}", "accent"))
        for command in inbox(Recruit):
            recruit(current_side(), command.kind)
        for order in inbox(Order):
            if order.unit in units_of(current_side().id).values():
                attack_or_walk(order.unit, order.pos)
        for moved in inbox(Moved):
            capture(moved.pos, current_side())
        if inbox(TurnEnded) and resource(Turn).number > rules().table(BoardRule).rounds:
            set_resource(ending_by_villages())


def recruit(side: Side, kind: str) -> None:
    """Buys a soldier, who appears on or near the side's keep, and can act from the next turn on."""
    rule = rules().entries(Soldier).get(kind)
    purse = purse_of(side.id)
    if rule and rule.price <= purse.gold:
        purse.gold -= rule.price
        keep = HexPos(*rules().entries(SideRule)[side.id].keep)
        marker = Marker(rule.prop or "", side.color, mirrored=keep.q > 0)
        spawn(Soldier, kind, keep, Faction(side.id), Explorer(), Spent(), marker, HealthBar(side.color))


def attack_or_walk(unit: int, pos: HexPos) -> None:
    attack = attacks_of(unit).get(pos)
    if attack:
        perform(attack)
        esper.component_for_entity(unit, Mover).points = 0
    else:
        walk(unit, pos)


def capture(pos: HexPos, side: Side) -> None:
    """Hands any village on a hex to the side that has stepped on it. A side that loses its keep is defeated."""
    for flag, (flag_pos, _) in esper.get_components(HexPos, Flag):
        owner = esper.try_component(flag, Faction)
        if flag_pos == pos and owner != Faction(side.id):
            raise_flag(flag, side)
            emit(Sound("gain", place=pos))
            if owner and site_at(pos) == "keep":
                set_resource(Ending("won", f"{side.name} has taken the keep.", winner=side.id))


def ending_by_villages() -> Ending:
    first, second = sorted(sides(), key=lambda side: len(flags_of(side.id)), reverse=True)[:2]
    if len(flags_of(first.id)) == len(flags_of(second.id)):
        return Ending("draw", "Time is up, and neither side has more villages.", headline="A draw")
    return Ending("won", f"Time is up, and {first.name} has more villages.", winner=first.id)


def build(app: App) -> None:
    # Remove the base game and the editor, so that the mod plays the same whichever game mode was started.
    for plugin in ("expedition", "sandbox", "minimap"):
        app.remove_plugin(plugin)
    app.add_table("board", BoardRule)
    app.add_entries("side", SideRule)
    app.add_entries("soldier", Soldier)
    app.add_system(SetupSystem({} if app.mode == "hotseat" else {"red": "raider"}))
    app.add_system(BattleSystem())
    app.add_system(old_saves.OldBattleSystem())
    app.stop_moves_at(zones_of_control)
    app.adjust_stat("armor", lambda unit, pos, armor: armor + cover_at(unit, pos))
    app.add_bot("raider", raider)
    app.add_undo()
    app.bind_key("order", "Click Enter", "Select a soldier, walk or attack", on_tile=view.click)
    app.bind_key("end turn", "Space", "End the turn", command=EndTurn(), button="End turn")
    app.add_overlay(view.orders_on_map)
    app.add_status(view.treasury)
    app.add_tooltip(view.soldier_facts)
