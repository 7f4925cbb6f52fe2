"""The clicks, the marks on the map and the panels of Skirmish. They show only what the side at the screen knows."""

from collections.abc import Iterator

import esper

from components import (
    Arrow,
    Badge,
    Border,
    Button,
    Health,
    HexPos,
    Hover,
    Icon,
    Label,
    Shape,
    Turn,
    Wash,
    Widget,
    column,
    row,
)
from systems import (
    can_undo,
    current_side,
    is_settled,
    key_button,
    resource,
    rules,
    select_unit,
    selected_unit,
    side_at_screen,
)
from systems.actors import actors_seen_by, kind_name, moves_of, position_of, route_to, rule_of, units_of

from .army import BoardRule, Order, Recruit, Soldier, attacks_of, cover_at, flags_of, purse_of, zones_of_control


def click(pos: HexPos) -> Order | None:
    """Returns the order for the selected soldier, or else selects the player's soldier on the hex, if there is one."""
    unit = selected_unit()
    if unit and pos != position_of(unit) and (pos in moves_of(unit) or pos in attacks_of(unit)):
        return Order(unit, pos)
    select_unit(units_of(side_at_screen().id).get(pos))
    return None


def orders_on_map() -> Iterator[Shape]:
    """Rings the soldiers that can still act, and shows where the selected one can walk and whom it can hit."""
    side = side_at_screen()
    if side != current_side() or not is_settled():
        return
    for pos, unit in units_of(side.id).items():
        if attacks_of(unit) or len(moves_of(unit)) > 1:
            yield Border([pos], "accent")
    selected = selected_unit()
    if selected:
        moves = moves_of(selected)
        yield Wash(moves, "hover", 0.3)
        yield Border(moves, "hover")
        yield Wash(moves.keys() & zones_of_control(selected), "unsafe", 0.5, striped=True)
        for pos, attack in attacks_of(selected).items():
            yield Badge(pos, f"−{attack.power}", "danger", icons=("icon_fight",))
        hovered = resource(Hover).tile
        route = hovered and route_to(selected, hovered)
        if route and len(route) > 1:
            yield Arrow(route, "route")


def treasury() -> Widget:
    side = side_at_screen()
    board = rules().table(BoardRule)
    gold = purse_of(side.id).gold
    is_my_turn = side == current_side()
    soldiers = rules().entries(Soldier)
    lines: list[Widget] = []
    for kind, rule in soldiers.items():
        content = row(Icon(rule.prop, 30), soldiers.name_of(kind), Icon("icon_gold", 16), str(rule.price))
        lines.append(Button(content, Recruit(kind), enabled=is_my_turn and rule.price <= gold, hint=describe(rule)))
    return column(
        Label(f"Round {min(resource(Turn).number, board.rounds)} of {board.rounds}", "quiet"),
        row(Icon("icon_gold"), f"{gold} gold, +{board.income * len(flags_of(side.id))} a turn"),
        Label("Recruit", "heading"),
        *lines,
        Label("Walk into villages to earn gold, and into the keep at the far end to win.", "quiet"),
        key_button("undo", "Undo", enabled=is_my_turn and can_undo()),
    )


def describe(rule: Soldier) -> str:
    cover = ", ".join(rule.cover) or "none"
    return f"Health {rule.health}, damage {rule.damage}, reach {rule.reach}, moves {rule.movement}. Cover: {cover}."


def soldier_facts(pos: HexPos) -> Widget | None:
    """Describes the soldier on a hex, or else the cover that the selected soldier would have there."""
    unit = actors_seen_by(side_at_screen().id).get(pos)
    if unit:
        health = esper.component_for_entity(unit, Health)
        heading = Label(f"{kind_name(unit)}, {health.current} of {health.most} health", "heading")
        return column(
            heading, f"Damage {rule_of(unit).damage}, reach {rule_of(unit).reach}, cover {cover_at(unit, pos)}"
        )
    selected = selected_unit()
    return Label(f"Cover {cover_at(selected, pos)}", "small") if selected else None
