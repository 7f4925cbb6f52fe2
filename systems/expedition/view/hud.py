"""The heads-up display: the party, the day, the message log, the seed cards, and the race against the Blight.

The race is shown by drawing the path of each vein of Blight on the map, and by a countdown for each beacon and village.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import esper

from components import (
    Anchor,
    Button,
    Camera,
    Controls,
    Ending,
    Gap,
    Health,
    HexPos,
    Icon,
    Label,
    Layout,
    Line,
    Meter,
    Panel,
    Row,
    Shape,
    Swatch,
    Tag,
    Widget,
    column,
    row,
    table,
)
from components.actors import ActionRule, ConditionRule
from components.expedition import (
    BeaconRule,
    BoonRule,
    DayRule,
    Encounter,
    ItemRule,
    PartyRule,
    Plant,
    SeedRule,
    Today,
    Vein,
)
from components.expedition.run_state import Chronicle
from components.expedition.view_state import Aim, LookAt, SelectSeed
from systems import has_resource, inbox, key_button, key_label, resource, rules, surface, try_resource
from systems.actors import LandView, conditions_of, describe_condition, kind_name, rule_of
from systems.expedition.rules.beacons import boons, describe_rite, rite_is_met, rite_of
from systems.expedition.rules.descriptions import base_power, describe_action, describe_boon, describe_perks, pluralize
from systems.expedition.rules.encounters import waiting_events
from systems.expedition.rules.queries import (
    beacon_at,
    beacons_lit,
    gear,
    here,
    heroes,
    is_night,
    known_monsters,
    max_focus,
    party_mover,
    party_state,
    stores,
    the_party,
    villages,
)
from systems.expedition.rules.run import forage_at, why_not_camp
from systems.expedition.rules.seeds import seed_terrain, shape_of
from systems.expedition.rules.veins import nights_left, vein_after, veins
from systems.expedition.view.aim import focus_bid, seed_keys, seed_kinds_in_hand
from systems.expedition.view.cards import is_card_shown
from systems.expedition.view.preview import PartyOutlook, Preview, days_to_beacon, format_change

_SIDE_PANEL_WIDTH = 220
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
# The hexes that a vein of Blight has yet to enter are marked on the map by a dotted line.
_DOTS_PER_HEX = 3
_TONIGHT_DOT_SIZE = 9
_LATER_DOT_SIZE = 5
# A countdown to the Blight's arrival is drawn in the "danger" colour once this many nights or fewer are left.
_URGENT_NIGHTS = 2


def party_panel() -> Panel:
    """Returns the panel that shows each hero's health and combat moves, and all that the party has.

    That is its status conditions, supplies, gold, Focus, gear and boons.
    """
    lines: list[Widget | None] = []
    for index, hero in enumerate(heroes()):
        lines += [_hero_line(hero), _move_buttons(index, hero)]
    lines += [_condition_line(name, turns_left) for name, turns_left in conditions_of(the_party()).items()]
    content = column(*lines, _stocks_row(), _gear_and_boon_icons(), dense=True)
    return Panel(content, "top-left", _SIDE_PANEL_WIDTH, filled=True)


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
    return Panel(content, "top-right", _SIDE_PANEL_WIDTH, solid=False, filled=True, layer=-2, last=True)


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


@dataclass(frozen=True)
class Countdown:
    """The time until a vein of Blight reaches its target, which is a beacon or a village."""

    target: HexPos
    nights: int
    nights_gained: int
    """The nights by which the command under the pointer would delay the vein. It is negative for a speed-up."""

    @property
    def text(self) -> str:
        time_left = "tonight" if self.nights == 1 else f"{self.nights} days"
        return f"{time_left} {format_change(self.nights_gained)}" if self.nights_gained else time_left

    @property
    def color(self) -> str:
        if self.nights_gained:
            return "good" if self.nights_gained > 0 else "danger"
        return "danger" if self.nights <= _URGENT_NIGHTS else "blight"


class RaceSystem(esper.Processor):
    """Builds the map overlay of the veins of Blight and the panel of countdowns to their arrival.

    Both are cached until the game or the preview changes.

    Reads the Preview, every event, and LookAt from the Controls. Writes the Camera's goal when a countdown is clicked.
    """

    def __init__(self) -> None:
        self._last_preview: Preview | None = None
        self._shapes: list[Shape] = []
        self._buttons: Widget | None = None

    def process(self, dt: float) -> None:
        for request in resource(Controls).asked(LookAt):
            resource(Camera).goal = resource(Layout).center(request.pos)
        preview = try_resource(Preview)
        if inbox(object) or preview is not self._last_preview:
            self._last_preview = preview
            countdowns = _countdowns(preview)
            self._shapes = [*_vein_lines(), *_map_tags(countdowns)]
            buttons = [_countdown_button(countdown, preview) for countdown in countdowns]
            self._buttons = column(*buttons, dense=True) if buttons else None

    def shapes(self) -> list[Shape]:
        return [] if has_resource(Ending) else self._shapes

    def panel(self) -> Panel | None:
        if self._buttons is None or has_resource(Ending):
            return None
        # A card, such as an encounter's, covers the top right corner. The player needs the countdowns in order to
        # choose an option, so they move to the left.
        anchor: Anchor = "top-left" if is_card_shown() else "top-right"
        return Panel(self._buttons, anchor, _SIDE_PANEL_WIDTH, filled=True)


def _countdowns(preview: Preview | None) -> list[Countdown]:
    """Returns a countdown for each moving vein of Blight, with the change that the previewed command would make."""
    land = LandView()
    countdowns = []
    for entity, vein in veins().items():
        if not vein.ahead:
            continue
        nights = nights_left(vein, land)
        nights_after = nights_left(preview.after.veins.get(entity, vein), preview.after.land) if preview else nights
        countdowns.append(Countdown(vein.target, nights, nights_after - nights))
    return countdowns


def _vein_lines() -> Iterator[Line]:
    """Draws each vein of Blight: solid where it has been, and dotted where it will go. Tonight's dots are larger."""
    for vein in veins().values():
        points_behind = [surface(pos) for pos in vein.behind]
        yield Line(points_behind, "ink", 13)
        yield Line(points_behind, "blight_coming", 9)
        yield Line(points_behind, "blight", 3)
        head_after_tonight = vein_after(vein, 1, LandView()).head
        for index in range(vein.head, len(vein.line) - 1):
            yield from _segment_dots(vein, index, _TONIGHT_DOT_SIZE if index < head_after_tonight else _LATER_DOT_SIZE)


def _segment_dots(vein: Vein, index: int, size: float) -> Iterator[Line]:
    """Draws the dots from one hex of a vein's path to the next. The last dot, on the next hex's centre, is larger."""
    x, y = surface(vein.line[index])
    next_x, next_y = surface(vein.line[index + 1])
    for dot in range(1, _DOTS_PER_HEX + 1):
        fraction = dot / _DOTS_PER_HEX
        point = (x + (next_x - x) * fraction, y + (next_y - y) * fraction)
        dot_size = size * 1.5 if dot == _DOTS_PER_HEX else size
        yield Line([point], "ink", dot_size + 4)
        yield Line([point], "blight", dot_size)


def _map_tags(countdowns: list[Countdown]) -> Iterator[Tag]:
    """Yields the map's labels: countdowns, a "?" over each site with an encounter, and threatened villages' names."""
    above = -0.85 * resource(Layout).height
    for countdown in countdowns:
        yield Tag(countdown.target, countdown.text, countdown.color, drop=above, stray=200, icon="icon_blight")
    for pos in waiting_events():
        yield Tag(pos, "?", "accent", drop=0.6 * above, stray=40)
    for pos, village in villages().items():
        if village.fate == "threatened":
            yield Tag(pos, village.name, "accent", drop=-0.4 * above, stray=60)


def _countdown_button(countdown: Countdown, preview: Preview | None) -> Button:
    """Returns the button that shows the days until the Blight reaches a beacon or a village.

    A click on the button moves the camera to that place.
    """
    village = villages().get(countdown.target)
    if village is None:
        details = list(_beacon_details(countdown.target, preview))
        heals = rules().table(BeaconRule).heals
        hint = f"Light the beacon before its vein arrives, or you lose. Lighting it heals each hero by {heals}."
    elif village.boon:
        boon_rules = rules().entries(BoonRule)
        boon_name = Label(boon_rules.name_of(village.boon), "small", "quiet", lines=1)
        details = [_icon_row(boon_rules[village.boon].prop, boon_name)]
        hint = f"If it still stands when you light the beacon: {describe_boon(village.boon)}"
    else:
        details = [_icon_row("icon_gold", Label("Score", "small", "quiet"))]
        hint = "It adds to your score if it still stands when you light the beacon."
    name = Label(village.name if village else "Beacon", "heading", "text", lines=1)
    heading = row(name, Gap(), Label(countdown.text, "heading", countdown.color))
    return Button(column(heading, *details, dense=True), LookAt(countdown.target), hint=hint, bare=True)


def _beacon_details(pos: HexPos, preview: Preview | None) -> Iterator[Row]:
    """Yields the rows under the beacon's countdown.

    They show the days of walking to the beacon, the seed that its guardian is weak against, and any unmet requirement
    on the land round it.
    """
    outlook = try_resource(PartyOutlook)
    if outlook and outlook.days_to_beacon:
        yield _icon_row("icon_movement", _walking_time_label(outlook.days_to_beacon, preview))
    seeds = rules().entries(SeedRule)
    for monster, monster_pos in known_monsters().items():
        feared_seed = rule_of(monster).fears
        if monster_pos == pos and feared_seed:
            weakness = Label(f"Guardian fears: {seeds.name_of(feared_seed)}", "small", "quiet", lines=2)
            yield _icon_row(seeds[feared_seed].prop, weakness)
    beacon = beacon_at(pos)
    rite = rite_of(beacon) if beacon else None
    if beacon and rite and not rite_is_met(pos, beacon):
        yield _icon_row(seeds[rite.seed].prop, Label(f"Needs {describe_rite(rite)}", "small", "quiet"))


def _walking_time_label(days: int, preview: Preview | None) -> Label:
    """Shows the days of walking to the beacon, and how a previewed planting would change that number."""
    text = f"Walk: {pluralize(days, 'day')}"
    days_after = days
    if preview and isinstance(preview.command, Plant):
        days_after = days_to_beacon(preview.after) or days
    if days_after == days:
        return Label(text, "small", "quiet")
    return Label(f"{text} {format_change(days_after - days)}", "small", "good" if days_after < days else "danger")


def _icon_row(prop: str | None, label: Label) -> Row:
    return row(Icon(prop, 18), label, Gap())
