"""The usual controls of a tactics game with sides: a click selects a unit, and the next has it walk or attack."""

from collections.abc import Iterator

import esper

from components import Arrow, Badge, Border, Health, HexPos, Hover, Label, Notice, Shape, Tag, Wash, Widget
from components.actors import Mover, Spent, UnitOrder, Use
from systems import (
    App,
    current_side,
    emit,
    inbox,
    is_settled,
    resource,
    select_unit,
    selected_unit,
    side_at_screen,
    sides,
)
from systems.actors.actions import actions_of, expected_worth, perform, results_of, uses_of
from systems.actors.fog import actors_seen_by
from systems.actors.queries import kind_name, position_of
from systems.actors.walking import enemies_seen_by, moves_of, route_to, stops_for, units_of, walk

# The badge of an attack stands above the target's head, where the figure's colour cannot swallow it.
_BADGE_DROP = -185


def add_unit_orders(app: App) -> None:
    """Lets the people in a game with sides command their units by clicking. Call it in `build`.

    A click selects one of the player's units, and the map then shows where that unit can walk and whom it can attack.
    A click on such a hex sends a `UnitOrder`, and any other click clears the selection. Units that can still act are
    ringed, and the tooltip names the unit on a hex. The key binding is called `"order"`.

    A unit may walk several times in a turn, until its movement points are spent. It may attack once, which ends its
    move. For other rules, leave this function out, and use `select_unit`, `walk` and `perform` yourself.
    """
    app.require_plugins("actors")
    app.add_system(UnitOrderSystem())
    app.bind_key("order", "Click Enter", "Select a unit, walk or attack", on_tile=_click)
    app.add_overlay(_ready_units)
    app.add_overlay(_choices_of_selected_unit)
    app.add_tooltip(_unit_facts)


def attacks_of(unit: int) -> dict[HexPos, Use]:
    """Returns a unit's best combat move against each enemy that it sees and can hit now, keyed by the enemy's hex.

    The moves are those of `actions_of`, and `expected_worth` chooses among them. A unit that is `Spent` has none.
    """
    if esper.has_component(unit, Spent):
        return {}
    enemies = enemies_seen_by(unit)
    uses = [use for action in actions_of(unit) for use in uses_of(unit, action) if use.pos in enemies]
    return {use.pos: use for use in sorted(uses, key=expected_worth)}


class UnitOrderSystem(esper.Processor):
    """Has a unit of the current side attack or walk. Reads UnitOrder. Writes Mover, Acted, Moved and Notice."""

    def process(self, dt: float) -> None:
        for order in inbox(UnitOrder):
            side = current_side().id
            if order.unit not in units_of(side).values():
                emit(Notice("That is not one of your units.", faction=side))
                continue
            attack = attacks_of(order.unit).get(order.pos)
            if attack:
                perform(attack)
                esper.component_for_entity(order.unit, Mover).points = 0
            elif not walk(order.unit, order.pos):
                emit(Notice("The unit cannot get there in this turn.", faction=side))


def _click(pos: HexPos) -> UnitOrder | None:
    """Returns the order for the selected unit, or else selects the player's unit on the hex, if there is one."""
    if not _is_taking_orders():
        return None
    unit = selected_unit()
    if unit and pos != position_of(unit) and (pos in moves_of(unit) or pos in attacks_of(unit)):
        return UnitOrder(unit, pos)
    select_unit(units_of(current_side().id).get(pos))
    return None


def _is_taking_orders() -> bool:
    return bool(sides()) and side_at_screen() == current_side() and current_side().bot is None


def _can_act(unit: int) -> bool:
    return len(moves_of(unit)) > 1 or bool(attacks_of(unit))


def _ready_units() -> Iterator[Shape]:
    if _is_taking_orders() and is_settled():
        for pos, unit in units_of(current_side().id).items():
            if _can_act(unit):
                yield Border([pos], "accent")


def _choices_of_selected_unit() -> Iterator[Shape]:
    """Shows the selected unit's range, the hexes that would end its move, its targets, and its route to the pointer."""
    unit = selected_unit()
    if unit is None or not _is_taking_orders() or not is_settled():
        return
    moves = moves_of(unit)
    yield Wash(moves, "hover", 0.3)
    yield Border(moves, "hover")
    yield Wash(sorted(moves.keys() & stops_for(unit) - {position_of(unit)}), "unsafe", 0.5, striped=True)
    for pos, attack in attacks_of(unit).items():
        yield Border([pos], "danger")
        yield Badge(pos, _wounds_text(attack), "accent", icons=("icon_fight",), drop=_BADGE_DROP)
    hovered = resource(Hover).tile
    route = route_to(unit, hovered) if hovered else None
    if route and len(route) > 1:
        yield Arrow(route, "route")
        points = esper.component_for_entity(unit, Mover).points
        yield Tag(route[-1], f"{moves[route[-1]]:g} of {points:g} points")


def _wounds_text(attack: Use) -> str:
    """Returns the wounds that an attack deals, such as "−2", or "0 to 3" if dice decide."""
    wounds = [result.wounds for result in results_of(attack) if result.chance]
    if min(wounds) < max(wounds):
        return f"{min(wounds)} to {max(wounds)}"
    return f"−{wounds[0]}" if wounds[0] else "0"


def _unit_facts(pos: HexPos) -> Widget | None:
    unit = actors_seen_by(side_at_screen().id).get(pos) if sides() else None
    if unit is None:
        return None
    health = esper.try_component(unit, Health)
    health_text = f", {health.current} of {health.most} health" if health else ""
    return Label(kind_name(unit) + health_text, "heading")
