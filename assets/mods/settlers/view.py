"""The display of Settlers: the marks on the board, the score panel and the build menu."""

from collections.abc import Iterator

from components import (
    Back,
    Corner,
    Edge,
    Icon,
    Label,
    Menu,
    Meter,
    Panel,
    Shape,
    Tag,
    Wash,
    Widget,
    button,
    column,
    row,
)
from systems import resource, rules

from .board import HUMAN, Board, Build, Building, Good, SettlersRule, places_for, points, price


def board_marks() -> Iterator[Shape]:
    """Yields each hex's dice number, and a highlight on every place where the human can afford to build."""
    for pos, number in resource(Board).numbers.items():
        yield Tag(pos, str(number))
    for kind in rules().entries(Building):
        if price(HUMAN, kind) is not None:
            yield Wash(places_for(HUMAN, kind), "hover", 0.55)


def score_panel() -> Panel:
    rule = rules().table(SettlersRule)
    lines: list[Widget] = [Label(f"First to {rule.points} points", "title")]
    for player, color in enumerate(rule.colors):
        lines.append(row(Meter(points(player), rule.points, color, 150), str(points(player))))
    goods = resource(Board).goods[HUMAN]
    for name, good in rules().entries(Good).items():
        lines.append(row(Icon(good.prop), f"{goods[name]} {name}"))
    lines.append(Label(f"Click a lit edge or corner. Any {rule.trade} goods stand in for one that you lack.", "quiet"))
    return Panel(column(*lines), "top-left", max_width=230)


def build_menu() -> Panel:
    """Returns the menu for a clicked hex edge or corner, with a button for each building that suits that place."""
    place = resource(Menu).subject
    is_edge = not isinstance(place, Corner)
    lines = [build_button(kind, place) for kind, rule in rules().entries(Building).items() if rule.is_road == is_edge]
    content = column(*lines, button("Back", Back(), "Escape"))
    return Panel(content, "center", max_width=300, filled=True, beside=place)


def build_button(kind: str, place: Edge | Corner) -> Widget:
    kinds = rules().entries(Building)
    is_allowed = place in places_for(HUMAN, kind)
    to_pay = price(HUMAN, kind)
    # If the player cannot afford the building, show its listed cost, without trading other goods for missing ones.
    shown_cost = kinds[kind].cost if to_pay is None else to_pay
    if not is_allowed:
        cost_text = "not here"
    elif not shown_cost:
        cost_text = "free"
    else:
        cost_text = ", ".join(f"{count} {good}" for good, count in shown_cost.items())
    # A tuple of actions runs each in turn: this one sends the command, and then closes the page.
    action = (Build(kind, place), Back())
    buy = button(f"{kinds.name_of(kind)}: {cost_text}", action, enabled=is_allowed and to_pay is not None)
    return row(Icon(kinds[kind].prop, 36), buy)
