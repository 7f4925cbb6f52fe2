"""What is always on the screen."""

import esper

from components import Button, Health, Icon, Label, Panel, column, row
from components.actors import ConditionRule
from components.expedition import BoonRule, DayRule, ItemRule, PartyRule, Today
from components.expedition.run_state import Chronicle
from components.expedition.run_view import SECONDS_PER_SLOT, Aim, Reveal
from components.ui.widgets import Gap, Meter, Row, Widget, table
from systems import resource, rules
from systems.actors import conditions_of, kind_name, rule_of
from systems.actors.conditions import condition_in_words
from systems.expedition.boons import boons
from systems.expedition.days import is_night, why_not_hurry
from systems.expedition.party import gear, heroes, most_focus, party_mover, stores, the_party
from systems.expedition.skills import chance_of
from systems.expedition.view.boon_cards import about_boon
from systems.expedition.view.hero_moves import MovePreview, party_buttons
from systems.expedition.words import counted, percent, perks_in_words
from systems.ui.toolbar import key_label

_TURNS_SHOWN = 4
_LINES_SHOWN = 3
_GEAR_COLUMNS = 6
_LOW_SUPPLIES = 3
_BOOTS_SHOWN = 3


def party() -> Panel:
    items, gifts = rules().entries(ItemRule), rules().entries(BoonRule)
    eats, to_next = rules().table(DayRule).eats, rules().table(PartyRule).tiles_per_focus - stores().insight
    supplies, food_hint = stores().supplies, f"Supplies. Each day eats {eats}; without them, heroes lose health."
    focus_hint = f"Focus. One makes one slot or one toss certain. See {to_next} more new tiles to gain one."
    purse = row(
        _stock("icon_supplies", str(supplies), food_hint, low=supplies <= _LOW_SUPPLIES),
        Gap(),
        _stock("icon_gold", str(stores().gold), "Gold, for villages and ports."),
        Gap(),
        _stock("icon_focus", f"{stores().focus}/{most_focus()}", focus_hint),
    )
    conditions = [_condition(name, left) for name, left in conditions_of(the_party()).items()]
    held = [
        _hinted(Icon(items[key].prop or "icon_map", 28), f"{items.name_of(key)}: {items[key].text}") for key in gear()
    ]
    held += [
        _hinted(Icon(gifts[key].prop or "icon_map", 28), f"{gifts.name_of(key)}: {about_boon(key)}") for key in boons()
    ]
    moves = resource(MovePreview).buttons
    cards = [part for hero in heroes() for part in (_hero(hero), moves.get(hero))]
    # The moves' buttons need the gear's room.
    carried = table(held, _GEAR_COLUMNS) if held and not moves else None
    content = column(*cards, party_buttons(), *conditions, Gap(0, 2), purse, carried)
    return Panel(content, "top-left", 244, filled=True)


def timeline() -> Panel:
    today, rule, movement = resource(Today), rules().table(DayRule), party_mover().points
    turns = [
        Icon("icon_night" if is_night(on) else "icon_day", 16 if on else 28, dim=on > 0) for on in range(_TURNS_SHOWN)
    ]
    flipped = int(resource(Reveal).since_morning / SECONDS_PER_SLOT)
    faces = ["icon_movement" if passed else "slot_blank" for passed in today.roll]
    faces = ["icon_movement"] * min(rule.movement, _BOOTS_SHOWN) + [
        face if place < flipped else "slot_open" for place, face in enumerate(faces)
    ]
    slots = [
        Icon(face, 16, dim=faces[: place + 1].count("icon_movement") > movement) for place, face in enumerate(faces)
    ]
    roll = (
        f"This morning's roll. You always get {rule.movement} movement, and each further slot has a "
        f"{percent(rule.movement_chance)} chance to add 1."
    )
    hurry, able = "Hurry: spend one Focus to pass a slot that failed, for one more movement.", not why_not_hurry()
    left = Label(f"{movement:g} to move", "figure", None if movement else "faint", lines=1)
    content = row(
        row(Label("Day", "title"), Label(str(today.day), "figure")),
        _hinted(row(*turns, dense=True), "The days ahead. On dark ones you see less, and monsters are bolder."),
        Gap(6),
        _hinted(row(left, row(*slots, dense=True)), roll),
        Button(row(Icon("icon_focus", 16), "+1", key_label("hurry"), dense=True), "hurry", enabled=able, hint=hurry),
    )
    return Panel(content, "top", 500)


def chronicle() -> Panel | None:
    if not resource(Chronicle).lines:
        return None
    # Previews need its room.
    *older, newest = resource(Chronicle).lines[
        -1 if resource(Aim).armed or resource(MovePreview).uses else -_LINES_SHOWN :
    ]
    lines = [*(Label(line, "small", "quiet") for line in older), Label(newest, "small")]
    return Panel(column(*lines, dense=True), "top-right", 250, solid=False, filled=True, layer=-2, last=True)


def _hero(hero: int) -> Button:
    rule, state = rule_of(hero), esper.component_for_entity(hero, Health)
    health, most = state.current, state.most
    figures = Label(f"{health}/{most}" if health else "fallen", "small", "danger" if health * 3 <= most else "quiet")
    bars = column(
        row(Label(kind_name(hero), "heading", "text", lines=1), Gap(), figures), Meter(health, most, "health")
    )
    chances = ", ".join(f"{skill} {percent(chance_of(hero, skill))}" for skill in ("might", "wits", "stealth"))
    about = filter(None, [f"{kind_name(hero)}: {chances}", *perks_in_words(rule), rule.text])
    return _hinted(row(Icon(rule.prop, 34, dim=not health), bars), ". ".join(about))


def _condition(name: str, turns_left: int) -> Button:
    title = Label(rules().entries(ConditionRule).name_of(name), "heading", lines=1)
    return _hinted(row(title, Gap(), Label(counted(turns_left, "day"), "small", "quiet")), condition_in_words(name))


def _stock(icon: str, amount: str, hint: str, low: bool = False) -> Button:
    return _hinted(Row((Icon(icon), Label(amount, "figure", "danger" if low else None)), dense=True), hint)


def _hinted(content: Widget, hint: str) -> Button:
    return Button(content, None, hint=hint, bare=True)
