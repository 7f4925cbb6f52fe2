"""The heads-up display's panels for the party, the day, the message log and the seed cards."""

from dataclasses import replace

import esper

from components import (
    Button,
    Ending,
    Gap,
    Health,
    HexPos,
    Icon,
    Label,
    Meter,
    Panel,
    Swatch,
    Widget,
    column,
    row,
    table,
)
from components.actors import ActionRule, ConditionRule
from components.expedition import (
    BoonRule,
    DayRule,
    Encounter,
    ItemRule,
    PartyRule,
    SeedRule,
    Today,
)
from components.expedition.run_state import Chronicle
from components.expedition.view_state import Aim, SelectSeed
from systems import has_resource, key_button, key_label, resource, rules, try_resource
from systems.actors import conditions_of, describe_condition, kind_name, rule_of
from systems.expedition.rules.beacons import boons
from systems.expedition.rules.descriptions import base_power, describe_action, describe_boon, describe_perks, pluralize
from systems.expedition.rules.queries import (
    beacons_lit,
    gear,
    here,
    heroes,
    is_night,
    max_focus,
    party_mover,
    party_state,
    stores,
    the_party,
)
from systems.expedition.rules.run import forage_at, why_not_camp
from systems.expedition.rules.seeds import seed_terrain, shape_of
from systems.expedition.view.aim import focus_bid, seed_keys, seed_kinds_in_hand
from systems.expedition.view.cards import is_card_shown
from systems.expedition.view.preview import PartyOutlook, Preview

SIDE_PANEL_WIDTH = 220
_DAY_PANEL_WIDTH = 500
_HAND_PANEL_WIDTH = 510
_DAYS_SHOWN = 4
_CHRONICLE_LINES = 2
_GEAR_COLUMNS = 6
_MOVE_COLUMNS = 2
_SEED_COLUMNS = 5
_LOW_SUPPLIES = 3
_SHAPE_SWATCH_SIZE = 13
# The offsets of the seven hexes that a planted seed can cover, in the three rows in which its card draws them.
_SHAPE_ROWS = (
    (HexPos(-1, 1), HexPos(0, 1)),
    (HexPos(-1, 0), HexPos(0, 0), HexPos(1, 0)),
    (HexPos(0, -1), HexPos(1, -1)),
)


def party_panel() -> Panel:
    """Returns the panel that shows each hero's health and combat moves, and all that the party has.

    That is its status conditions, supplies, gold, Focus, gear and boons.
    """
    lines: list[Widget | None] = []
    for index, hero in enumerate(heroes()):
        lines += [_hero_line(hero), _move_buttons(index, hero)]
    lines += [_condition_line(name, turns_left) for name, turns_left in conditions_of(the_party()).items()]
    content = column(*lines, _stocks_row(), _gear_and_boon_icons(), dense=True)
    return Panel(content, "top-left", SIDE_PANEL_WIDTH, filled=True)


def _hero_line(hero: int) -> Button:
    """Returns a hero's row in the party panel, with a portrait, a name and health.

    If the command under the pointer or the coming night would change the hero's health, the row reads like "8 to 6".
    """
    rule = rule_of(hero)
    health = esper.component_for_entity(hero, Health)
    preview = try_resource(Preview)
    health_by_morning = preview.night.health[hero] if preview else health.current
    if health_by_morning != health.current:
        health_text = f"{health.current} to {health_by_morning}"
    elif health.current:
        health_text = f"{health.current}/{health.most}"
    else:
        health_text = "fallen"
    health_label = Label(health_text, "small", "danger" if health_by_morning < health.current else "quiet", lines=1)
    name_label = Label(kind_name(hero), "heading", "text", lines=1)
    details = column(row(name_label, Gap(), health_label), Meter(health.current, health.most, "health"), dense=True)
    sentences = [*describe_perks(rule), rule.text, "The healthiest hero takes each blow."]
    return _with_hint(row(Icon(rule.prop, 30, dim=not health.current), details), ". ".join(filter(None, sentences)))


def _move_buttons(hero_index: int, hero: int) -> Widget | None:
    """Returns the buttons for one hero's combat moves, or None while a card such as an encounter's is open."""
    outlook = try_resource(PartyOutlook)
    if outlook is None or is_card_shown():
        return None
    actions = rules().entries(ActionRule)
    buttons = []
    for move, uses in outlook.uses_by_move.items():
        if move.hero == hero_index and actions.defines(move.action):
            name = Label(actions.name_of(move.action), "code", lines=1)
            content = row(Icon(actions[move.action].prop, 16), name, Gap(), dense=True)
            hint = describe_action(move.action, base_power(move.action, rule_of(hero), hero))
            is_selected = move == resource(Aim).move
            buttons.append(Button(content, move, enabled=bool(uses), selected=is_selected, hint=hint, tight=True))
    rows = [row(*buttons[start : start + _MOVE_COLUMNS], dense=True) for start in range(0, len(buttons), _MOVE_COLUMNS)]
    return column(*rows, dense=True)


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
    props_and_hints = [
        (item_rules[item].prop, f"{item_rules.name_of(item)}: {item_rules[item].text}") for item in gear()
    ]
    for boon in boons():
        props_and_hints.append((boon_rules[boon].prop, f"{boon_rules.name_of(boon)}: {describe_boon(boon)}"))
    icons = [_with_hint(Icon(prop or "icon_map", 24), hint) for prop, hint in props_and_hints]
    return table(icons, _GEAR_COLUMNS) if icons else None


def _with_hint(content: Widget, hint: str) -> Button:
    """Wraps a widget in an invisible button that does nothing but show a hint when the pointer is over it."""
    return Button(content, None, hint=hint, bare=True)


def day_panel() -> Panel:
    """Returns the panel that shows the day's number, the beacon's number, any dark days and the movement left."""
    beacon_count = party_state().legs
    points = party_mover().points
    coming_days = None
    if rules().table(DayRule).nights:
        icons = [Icon("icon_night" if is_night(day) else "icon_day", 18, dim=day > 0) for day in range(_DAYS_SHOWN)]
        coming_days = _with_hint(row(*icons, dense=True), "The days ahead. On dark ones, monsters are bolder.")
    movement = row(Icon("icon_movement", 20, dim=not points), Label(f"{points:g}", "figure"), dense=True)
    content = row(
        Label(f"Day {resource(Today).day}", "title", lines=1),
        Label(f"Beacon {min(beacon_count, beacons_lit() + 1)} of {beacon_count}", "quiet", lines=1),
        coming_days,
        _with_hint(movement, "Today's movement. A hero's move ends the day's walking."),
    )
    return Panel(content, "top", _DAY_PANEL_WIDTH)


def chronicle_panel() -> Panel | None:
    """Returns the panel that shows the last lines of the message log, or None if the log is empty."""
    lines = [Label(line, "small", "quiet") for line in resource(Chronicle).lines[-_CHRONICLE_LINES:]]
    if not lines:
        return None
    content = column(*lines, dense=True)
    return Panel(content, "top-right", SIDE_PANEL_WIDTH, solid=False, filled=True, layer=-2, last=True)


def refusal_panel() -> Panel | None:
    """Returns the panel that says why the selected seed or combat move cannot be used on the hovered hex, or None."""
    preview = try_resource(Preview)
    if preview is None or not preview.barred:
        return None
    return Panel(Label(preview.barred, "small", "danger"), "bottom", _HAND_PANEL_WIDTH, solid=False)


def hand_panel() -> Panel | None:
    """Returns the panel of the seed cards and the "End day" button, or None in an encounter or after the run."""
    if has_resource(Encounter) or has_resource(Ending):
        return None
    cards = [_seed_card(seed) for seed in seed_kinds_in_hand()]
    card_table = replace(table(cards, min(len(cards), _SEED_COLUMNS)), dense=True) if cards else None
    return Panel(row(card_table, column(*_hand_buttons(), dense=True)), "bottom", _HAND_PANEL_WIDTH)


def _hand_buttons() -> list[Button]:
    """Returns the buttons beside the seed cards: "End day", and "Turn" or "Camp" when one of those applies."""
    buttons = [key_button("end day", "End day", selected=not party_mover().points)]
    if resource(Aim).seed:
        buttons.append(key_button("rotate", "Turn"))
    elif rules().table(DayRule).eats:
        supplies = forage_at(here())
        refusal = why_not_camp()
        hint = refusal or f"Forage for {supplies} supplies, and heal a little. It takes the whole day."
        buttons.append(key_button("camp", f"Camp +{supplies}", enabled=not refusal, hint=hint))
    return buttons


def _seed_card(seed: str) -> Button:
    """Returns the button that selects a kind of seed. It shows the seed's shape, name and key."""
    seeds = rules().entries(SeedRule)
    rule = seeds[seed]
    aim = resource(Aim)
    is_selected = seed == aim.seed
    has_planted_today = resource(Today).planted
    count = stores().seeds.count(seed)
    name = f"{seeds.name_of(seed)} ×{count}" if count > 1 else seeds.name_of(seed)
    name_label = Label(name, "code", "faint" if has_planted_today else None, lines=1)
    content = column(
        _shape_picture(seed, aim.turns if is_selected else 0, is_dim=has_planted_today),
        row(key_label(seed_keys().get(seed, "")), name_label, dense=True),
        align="center",
        dense=True,
    )
    sentences = [rule.text, rule.price, "You have planted today." if has_planted_today else ""]
    hint = " ".join(filter(None, sentences))
    return Button(content, SelectSeed(seed), selected=is_selected, hint=hint or name, tight=True)


def _shape_picture(seed: str, turns: int, is_dim: bool) -> Widget:
    """Returns a small picture of the hexes that a seed covers when it is rotated by `turns` sixths of a circle.

    The hexes have the colour of the terrain or the tile state that the seed makes.
    """
    terrain = seed_terrain(seed)
    state = rules().entries(SeedRule)[seed].set
    look = rules().terrain[terrain] if terrain else rules().state[state or ""]
    color = "faint" if is_dim else look.color or "accent"
    covered = shape_of(seed, turns)
    rows = []
    for offsets in _SHAPE_ROWS:
        swatches = [Swatch(color if offset in covered else "meter", _SHAPE_SWATCH_SIZE) for offset in offsets]
        rows.append(row(*swatches, dense=True))
    return column(*rows, align="center", dense=True)
