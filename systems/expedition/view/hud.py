"""The heads-up display's panel for the party and the day, and its message log."""

import esper

from components import Button, Gap, Health, Icon, Label, Meter, Panel, Widget, column, row, table
from components.actors import ActionRule, ConditionRule
from components.expedition import BoonRule, DayRule, ItemRule, LevelRule, PartyRule, Today
from components.expedition.run_state import Chronicle
from components.expedition.view_state import Aim
from systems import cached_until_change, key_label, resource, rules, shows_details, try_resource
from systems.actors import ActionContext, conditions_of, describe, describe_condition, kind_name, rule_of
from systems.expedition.rules.boons import boons
from systems.expedition.rules.descriptions import base_power, describe_action, describe_boon, describe_perks, pluralize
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
from systems.expedition.view.aim import focus_bid
from systems.expedition.view.cards import is_card_shown
from systems.expedition.view.preview import PartyOutlook, Preview, days_to_light

_PARTY_PANEL_WIDTH = 200
_CHRONICLE_WIDTH = 260
_DAYS_SHOWN = 4
_CHRONICLE_LINES = 6
_GEAR_COLUMNS = 6
_MOVE_COLUMNS = 2
_LOW_SUPPLIES = 3


@cached_until_change
def party_panel() -> Panel:
    """Returns the panel that shows the day, each hero's health and combat moves, and all that the party has.

    That is its status conditions, supplies, gold, Focus, level, gear and boons.
    """
    lines: list[Widget | None] = [_day_line(), _coming_days(), _days_needed(), Gap(0, 4)]
    for index, hero in enumerate(heroes()):
        lines += [_hero_line(hero), _move_buttons(index, hero)]
    lines += [_condition_line(name, turns_left) for name, turns_left in conditions_of(the_party()).items()]
    content = column(*lines, _stocks_row(), _gear_and_boon_icons(), dense=True)
    return Panel(content, "top-left", _PARTY_PANEL_WIDTH, filled=True)


def _day_line() -> Widget:
    """Returns the row with the day's number, the count of lit beacons and today's movement points."""
    lit = f"{beacons_lit()}/{party_state().legs}"
    beacons = row(Icon("icon_beacon", 18), Label(lit, "quiet"), dense=True)
    points = party_mover().points
    movement = row(Icon("icon_movement", 20, dim=not points), Label(f"{points:g}", "figure"), dense=True)
    return row(
        Label(f"Day {resource(Today).day}", "title", lines=1),
        Gap(),
        _with_hint(beacons, "Beacons lit. Light them all to win."),
        Gap(4),
        _with_hint(movement, "Today's movement. Attacking ends the day's walking."),
        dense=True,
    )


def _days_needed() -> Widget | None:
    """Returns the row that estimates how soon the party could light the beacon, to compare with the beacon's clock."""
    outlook = try_resource(PartyOutlook)
    if outlook is None or outlook.days_to_beacon is None or is_card_shown():
        return None
    if outlook.can_light_beacon:
        return Label("Step on the beacon now", "small", "accent", lines=1)
    days = pluralize(days_to_light(outlook.days_to_beacon), "day")
    hint = "Roughly your time to reach the beacon and defeat its guardian."
    return _with_hint(Label(f"You need {days}", "small", "route", lines=1), hint)


def _coming_days() -> Widget | None:
    if not rules().table(DayRule).nights:
        return None
    icons = [Icon("icon_night" if is_night(day) else "icon_day", 18, dim=day > 0) for day in range(_DAYS_SHOWN)]
    return _with_hint(row(*icons, dense=True), "The days ahead. On dark ones, monsters are bolder.")


def _hero_line(hero: int) -> Button:
    """Returns a hero's portrait and health. The bar marks what the previewed command and the night would take."""
    rule = rule_of(hero)
    health = esper.component_for_entity(hero, Health)
    preview = try_resource(Preview)
    health_by_morning = preview.night.health[hero] if preview else health.current
    meter = Meter(health.current, health.most, "health", loss=max(0, health.current - health_by_morning))
    amount = Label(str(health.current), "figure", lines=1) if health_by_morning else Icon("icon_skull", 20)
    content = row(Icon(rule.prop, 32, dim=not health.current), meter, amount)
    sentences = [f"{kind_name(hero)}: {health.current} of {health.most} health", *describe_perks(rule), rule.text]
    return _with_hint(content, ". ".join(filter(None, sentences)) + ". The healthiest hero takes each blow.")


def _move_buttons(hero_index: int, hero: int) -> Widget | None:
    """Returns the buttons for one hero's combat moves, or None while a card such as an encounter's is open."""
    outlook = try_resource(PartyOutlook)
    if outlook is None or is_card_shown():
        return None
    actions = rules().entries(ActionRule)
    buttons = []
    for move, uses in outlook.uses_by_move.items():
        if move.hero == hero_index and actions.defines(move.action):
            # Only a move that has a target shows its name, so that the moves that can be made stand out.
            name = Label(actions.name_of(move.action), "code", lines=1) if uses else None
            content = row(Gap(), Icon(actions[move.action].prop, 16), name, Gap(), dense=True)
            hint = describe_action(move.action, base_power(move.action, rule_of(hero), hero))
            hint += _describe_move_bonus(move.action)
            hint = f"{hint} Ends the walk." if party_mover().points else hint
            is_selected = move == resource(Aim).move
            buttons.append(Button(content, move, enabled=bool(uses), selected=is_selected, hint=hint, tight=True))
    rows = [row(*buttons[start : start + _MOVE_COLUMNS], dense=True) for start in range(0, len(buttons), _MOVE_COLUMNS)]
    return column(*rows, dense=True)


def _describe_move_bonus(action: str) -> str:
    """Returns the words to add to a move's description for what the party's boons and gear add to the move."""
    bonuses = ActionContext().perk_values(the_party(), "move_bonus")
    extras = [text for bonus in bonuses if action in bonus for text in describe(bonus[action])]
    return f" Also {', '.join(extras)}." if extras else ""


def _condition_line(name: str, turns_left: int) -> Button:
    title = Label(rules().entries(ConditionRule).name_of(name), "heading", lines=1)
    duration = Label(pluralize(turns_left, "day"), "small", "quiet")
    return _with_hint(row(title, Gap(), duration), describe_condition(name))


def _stocks_row() -> Widget | None:
    """Returns the row of counters for supplies, gold and Focus, or None if there is no counter to show.

    A counter is left out if the rules do not use that resource and the party has none of it.
    """
    stock = stores()
    eaten_per_day = rules().table(DayRule).eats
    counters = []
    if eaten_per_day or stock.supplies:
        is_low = bool(eaten_per_day) and stock.supplies <= _LOW_SUPPLIES
        counters.append(_counter("icon_supplies", stock.supplies, f"Supplies. Each day eats {eaten_per_day}.", is_low))
    if stock.gold or rules().table(PartyRule).gold:
        counters.append(_counter("icon_gold", stock.gold, "Gold, for villages and ports."))
    if max_focus():
        text = f"{focus_bid()}/{stock.focus}" if focus_bid() else str(stock.focus)
        content = row(Icon("icon_focus"), Label(text, "figure", lines=1), key_label("bid focus"), dense=True)
        hint = "Focus. Each one that you spend makes a slot of a roll certain. Seeing new land brings it back."
        counters.append(Button(content, "bid focus", hint=hint, bare=True))
    return row(*counters) if counters else None


def _counter(icon: str, amount: int, hint: str, is_low: bool = False) -> Button:
    return _with_hint(row(Icon(icon), Label(str(amount), "figure", "danger" if is_low else None), dense=True), hint)


def _gear_and_boon_icons() -> Widget | None:
    item_rules = rules().entries(ItemRule)
    boon_rules = rules().entries(BoonRule)
    props_and_hints: list[tuple[str | None, str]] = []
    level = party_state().level
    if level:
        level_texts = [rule.text for rule in rules().entries(LevelRule).values()]
        props_and_hints.append(("icon_ladder", f"Level {level}: {' '.join(level_texts[:level])}"))
    for item in gear():
        props_and_hints.append((item_rules[item].prop, f"{item_rules.name_of(item)}: {item_rules[item].text}"))
    for boon in boons():
        props_and_hints.append((boon_rules[boon].prop, f"{boon_rules.name_of(boon)}: {describe_boon(boon)}"))
    icons = [_with_hint(Icon(prop or "icon_map", 24), hint) for prop, hint in props_and_hints]
    return table(icons, _GEAR_COLUMNS) if icons else None


def _with_hint(content: Widget, hint: str) -> Button:
    """Wraps a widget in an invisible button that does nothing but show a hint when the pointer is over it."""
    return Button(content, None, hint=hint, bare=True)


@cached_until_change
def chronicle_panel() -> Panel | None:
    """Returns the panel with the last lines of the message log. It is one of the details that the key I shows."""
    lines = [Label(line, "small", "quiet") for line in resource(Chronicle).lines[-_CHRONICLE_LINES:]]
    if not (lines and shows_details()):
        return None
    return Panel(column(*lines), "top-right", _CHRONICLE_WIDTH, solid=False, filled=True, layer=-2, last=True)
