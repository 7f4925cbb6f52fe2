"""What is always on the screen: the party, the day, and the last things that happened."""

import esper

from components import Button, Ending, Gap, Health, Icon, Label, Meter, Panel, Widget, column, row, table
from components.actors import ActionRule, ConditionRule
from components.expedition import BoonRule, DayRule, Encounter, ItemRule, PartyRule, Today
from components.expedition.run_state import Chronicle
from components.expedition.view_state import Aim
from systems import has_resource, key_label, resource, rules, try_resource
from systems.actors import conditions_of, kind_name, rule_of
from systems.actors.effects import describe_condition
from systems.expedition.rules.beacons import boons
from systems.expedition.rules.descriptions import base_power, describe_action, describe_perks, pluralize
from systems.expedition.rules.queries import (
    beacons_lit,
    gear,
    heroes,
    is_night,
    max_focus,
    party_mover,
    party_state,
    stores,
    the_party,
)
from systems.expedition.view.aim import bid
from systems.expedition.view.boon_cards import about_boon
from systems.expedition.view.preview import Choices, Preview

WIDTH = 220
_DAYS_SHOWN = 4
_LINES_SHOWN = 2
_GEAR_COLUMNS = 6
_MOVES_IN_A_ROW = 2
_LOW_SUPPLIES = 3


def party_panel() -> Panel:
    cards = [part for number, hero in enumerate(heroes()) for part in (_hero(hero), _moves(number, hero))]
    conditions = [_condition(name, left) for name, left in conditions_of(the_party()).items()]
    return Panel(column(*cards, *conditions, _stocks(), _carried(), dense=True), "top-left", WIDTH, filled=True)


def timeline() -> Panel:
    legs = party_state().legs
    points = party_mover().points
    dark_days = None
    if rules().table(DayRule).nights:
        icons = [Icon("icon_night" if is_night(on) else "icon_day", 18, dim=on > 0) for on in range(_DAYS_SHOWN)]
        dark_days = _hinted(row(*icons, dense=True), "The days ahead. On dark ones, monsters are bolder.")
    movement = row(Icon("icon_movement", 20, dim=not points), Label(f"{points:g}", "figure"), dense=True)
    content = row(
        Label(f"Day {resource(Today).day}", "title", lines=1),
        Label(f"Beacon {min(legs, beacons_lit() + 1)} of {legs}", "quiet", lines=1),
        dark_days,
        _hinted(movement, "Today's movement. A hero's move ends the day's walking."),
    )
    return Panel(content, "top", 500)


def chronicle() -> Panel | None:
    lines = [Label(line, "small", "quiet") for line in resource(Chronicle).lines[-_LINES_SHOWN:]]
    if not lines:
        return None
    return Panel(column(*lines, dense=True), "top-right", WIDTH, solid=False, filled=True, layer=-2, last=True)


def _hero(hero: int) -> Button:
    """Its health, and what the pointed command and the night would leave of it."""
    rule = rule_of(hero)
    health = esper.component_for_entity(hero, Health)
    preview = try_resource(Preview)
    by_morning = preview.night.health[hero] if preview else health.current
    text = f"{health.current}/{health.most}" if health.current else "fallen"
    if by_morning != health.current:
        text = f"{health.current} to {by_morning}"
    figures = Label(text, "small", "danger" if by_morning < health.current else "quiet", lines=1)
    name = Label(kind_name(hero), "heading", "text", lines=1)
    bars = column(row(name, Gap(), figures), Meter(health.current, health.most, "health"), dense=True)
    about = [*describe_perks(rule), rule.text, "The healthiest hero takes each blow."]
    return _hinted(row(Icon(rule.prop, 30, dim=not health.current), bars), ". ".join(filter(None, about)))


def _moves(number: int, hero: int) -> Widget | None:
    choices = try_resource(Choices)
    if choices is None or has_resource(Encounter) or has_resource(Ending) or stores().boons:
        return None
    actions = rules().entries(ActionRule)
    buttons = []
    for move, targets in choices.targets.items():
        if move.hero == number and actions.defines(move.action):
            name = Label(actions.name_of(move.action), "code", lines=1)
            face = row(Icon(actions[move.action].prop, 16), name, Gap(), dense=True)
            hint = describe_action(move.action, base_power(move.action, rule_of(hero), hero))
            is_armed = move == resource(Aim).move
            buttons.append(Button(face, move, enabled=bool(targets), selected=is_armed, hint=hint, tight=True))
    rows = [buttons[first : first + _MOVES_IN_A_ROW] for first in range(0, len(buttons), _MOVES_IN_A_ROW)]
    return column(*(row(*each, dense=True) for each in rows), dense=True)


def _stocks() -> Widget | None:
    """Supplies, gold and Focus show only where the rules use them, or the party has some."""
    held = stores()
    eats = rules().table(DayRule).eats
    stocks = []
    if eats or held.supplies:
        is_low = bool(eats) and held.supplies <= _LOW_SUPPLIES
        stocks.append(_stock("icon_supplies", str(held.supplies), f"Supplies. Each day eats {eats}.", is_low))
    if held.gold or rules().table(PartyRule).gold:
        stocks.append(_stock("icon_gold", str(held.gold), "Gold, for villages and ports."))
    if max_focus():
        text = f"{bid()}/{held.focus}" if bid() else str(held.focus)
        face = row(Icon("icon_focus"), Label(text, "figure", lines=1), key_label("bid focus"), dense=True)
        hint = "Focus. Each one that you spend makes a slot of a roll certain. Seeing new land brings it back."
        stocks.append(Button(face, "bid focus", hint=hint, bare=True))
    return row(*stocks) if stocks else None


def _carried() -> Widget | None:
    items = rules().entries(ItemRule)
    gifts = rules().entries(BoonRule)
    held = [(items[key].prop, f"{items.name_of(key)}: {items[key].text}") for key in gear()]
    held += [(gifts[key].prop, f"{gifts.name_of(key)}: {about_boon(key)}") for key in boons()]
    icons = [_hinted(Icon(prop or "icon_map", 24), hint) for prop, hint in held]
    return table(icons, _GEAR_COLUMNS) if icons else None


def _condition(name: str, turns_left: int) -> Button:
    title = Label(rules().entries(ConditionRule).name_of(name), "heading", lines=1)
    return _hinted(row(title, Gap(), Label(pluralize(turns_left, "day"), "small", "quiet")), describe_condition(name))


def _stock(icon: str, amount: str, hint: str, is_low: bool = False) -> Button:
    return _hinted(row(Icon(icon), Label(amount, "figure", "danger" if is_low else None), dense=True), hint)


def _hinted(content: Widget, hint: str) -> Button:
    return Button(content, None, hint=hint, bare=True)
