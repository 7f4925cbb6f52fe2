"""The panel of a site or a fight: who or what it is, the rolls, and each option with its exact odds and its stakes."""

import math
from collections.abc import Iterator

import esper

from components import Button, Health, Icon, Label, Panel, column, row
from components.expedition import Choose, Encounter, EventRule, FightRule, Guardian, MonsterRule
from components.expedition.run_state import Roll
from components.expedition.run_view import SKIP, Bid, Reveal
from components.ui.widgets import Gap, Meter, Row, Widget
from systems import resource, rules, site_at, try_resource
from systems.expedition.options import ATTACK, FEINT, LEAVE, SNEAK, Option, blow_of, options, visit_at
from systems.expedition.party import stores
from systems.expedition.words import counted, percent, stakes
from systems.ui.toolbar import key_label

WIDTH = 496
# Below the timeline, and with its top fixed, so that it does not jump as it changes.
_DROP = 62
_PORTRAIT = 84
# Room kept for a round's rolls and report, or for a purchase, so that the options stay under the pointer.
_ROUND_HEIGHT = 88
_RECEIPT_HEIGHT = 20
_RECOIL_DEGREES = -9


def panel() -> Panel | None:
    encounter, reveal = try_resource(Encounter), resource(Reveal)
    if encounter is None:
        return None
    parts: list[Widget] = [*_rolls(encounter.rolls, reveal.flipped if reveal.rolling else math.inf)]
    if reveal.rolling:
        content = column(_heading(encounter), *parts)
        return Panel(content, "top", WIDTH, drop=_DROP, filled=True, modal="roll", otherwise=SKIP)
    gains = [stakes(rules().schema.effects_model.model_validate(gained, extra="ignore")) for gained in encounter.gains]
    report = " ".join(encounter.report)
    if report:
        parts.append(Label(report))
    parts += [Label(gain, color="accent", lines=3) for gain in gains if gain != "nothing"]
    if encounter.monster and not encounter.over:
        story = Label(rules().entries(MonsterRule)[encounter.foe or ""].text, "story", lines=3)
        parts = [row(column(*(parts or [story]), dense=True), Gap(0, _ROUND_HEIGHT))]
    offered = options()
    if any(option.choice and option.choice.stay for option in offered):
        parts = [row(column(*parts, dense=True), Gap(0, _RECEIPT_HEIGHT))]
    bid = min(reveal.focus, stores().focus)
    parts += [Gap(0, 2), *(_option_button(option, number, bid) for number, option in enumerate(offered, 1))]
    if any(option.check for option in offered):
        parts.append(_focus_button(bid))
    modal = f"encounter {encounter.over} {encounter.foe}"
    return Panel(column(_heading(encounter), *parts), "top", WIDTH, drop=_DROP, filled=True, modal=modal)


def _heading(encounter: Encounter) -> Row:
    # A monster that a roll has roused stays hidden until the slots have turned.
    lurking = encounter.site and resource(Reveal).rolling and encounter.round == 0
    return _foe_heading(encounter, encounter.foe) if encounter.foe and not lurking else _site_heading(encounter)


def _foe_heading(encounter: Encounter, foe: str) -> Row:
    reveal, kinds = resource(Reveal), rules().entries(MonsterRule)
    monster = encounter.monster
    full_health = esper.component_for_entity(monster, Health).most if monster else kinds[foe].health
    about = column(
        row(Label(kinds.name_of(foe), "title", lines=2), Gap(), Label(f"{reveal.foe_health} health", "figure")),
        Meter(reveal.foe_health, max(reveal.foe_health, full_health), "health"),
        _blow(monster) if monster and not encounter.over else None,
    )
    just_hit = reveal.rolling and encounter.rolls[0].slots[reveal.flipped - 1 : reveal.flipped] == (True,)
    recoil = _RECOIL_DEGREES if just_hit and reveal.flipped % 2 else 0
    return row(Icon(kinds[foe].prop, _PORTRAIT, recoil, dim=not reveal.foe_health), about)


def _blow(monster: int) -> Label:
    chances = blow_of(monster).chances
    text = f"Its blow: {counted(len(chances), 'slot')} at {percent(chances[0])}, each 1 damage."
    return Label(text, "small", "quiet")


def _site_heading(encounter: Encounter) -> Row:
    events, visit = rules().entries(EventRule), visit_at(encounter.site)
    site = site_at(encounter.site) if encounter.site else None
    about = column(
        Label(events.name_of(visit.event), "title", lines=2), Label(events[visit.event].text, "story", lines=5)
    )
    return row(Icon(rules().site[site].prop if site else None, _PORTRAIT), about)


def _rolls(rolls: list[Roll], flipped: float) -> Iterator[Row]:
    """`flipped` counts the slots that show their faces, through all the rolls."""
    for roll in rolls:
        if flipped < 0:
            return
        icons = (Icon(_face(roll, place) if place < flipped else "slot_open", 30) for place in range(len(roll.slots)))
        yield row(row(*icons, dense=True), Label(roll.who, "quiet", lines=1))
        flipped -= len(roll.slots)


def _face(roll: Roll, place: int) -> str:
    if place < roll.sure:
        return "slot_sure"
    if not roll.slots[place]:
        return "slot_fail"
    return "slot_hit" if roll.hostile else "slot_pass"


def _option_button(option: Option, number: int, bid: int) -> Button:
    check, choice = option.check, option.choice
    focus = check.useful_focus(bid) if check else 0
    price = ", ".join(f"{amount} {what}" for what, amount in choice.price.items()) if choice else ""
    title = row(
        key_label(f"option {number}"),
        Label(option.text, "heading", "text", lines=2),
        Label(f"for {price}", color="accent", lines=1) if price else None,
        Gap(),
        *_odds(option, focus),
    )
    content = column(title, *_stakes(option, focus), dense=True)
    hint = f"{check.who} rolls {check.skill}: {', '.join(map(percent, check.with_focus(focus)))}." if check else None
    return Button(content, Choose(option.key, focus), enabled=not option.barred, key=f"option {number}", hint=hint)


def _odds(option: Option, focus: int) -> Iterator[Widget]:
    if option.barred:
        yield Label(option.barred, "small")
    elif check := option.check:
        slots = (Icon("slot_sure" if place < focus else "slot_open", 15) for place in range(len(check.chances)))
        odds = percent(check.odds(focus)) + (" to slay" if option.key == ATTACK else "")
        yield Icon(f"icon_{check.skill}", 18)
        yield row(*slots, dense=True)
        yield Label(odds if check.can_succeed else "", "figure")


def _stakes(option: Option, focus: int) -> Iterator[Label]:
    if option.key == LEAVE:
        return
    good, bad = _outcomes(option, focus)
    if (check := option.check) is None:
        yield Label(good[0].upper() + good[1:], "small", "good", lines=3)
        return
    too_strong = option.key == ATTACK and not check.can_succeed
    needs = "Too strong to slay at once" if too_strong else f"With {check.need} of {len(check.chances)}"
    yield Label(f"{needs}: {good}", "small", "good", lines=3)
    yield Label(f"{'Otherwise' if check.can_succeed else 'Then'}: {bad}", "small", "danger", lines=2)


def _outcomes(option: Option, focus: int) -> tuple[str, str]:
    if choice := option.choice:
        return stakes(choice.success, choice.victory), stakes(choice.failure, choice.victory)
    if option.key == ATTACK and option.check:
        usual = f"each pass is a wound, {sum(option.check.with_focus(focus)):.1f} on average"
        return (f"it is slain; {usual}" if option.check.can_succeed else usual), "it strikes back"
    if option.key == FEINT:
        return "each pass is a wound, and it cannot strike back", "it strikes"
    if option.key == SNEAK:
        guards = esper.has_component(resource(Encounter).monster or 0, Guardian)
        return "you reach the beacon" if guards else "it ignores you for a while", "it strikes, and the fight is on"
    drops = rules().table(FightRule).flee_drops
    return f"you get away, dropping {drops} of your supplies", "the same, after it strikes"


def _focus_button(bid: int) -> Button:
    held = stores().focus
    gems = row(*(Icon("icon_focus", 18, dim=place >= bid) for place in range(held)), dense=True)
    text = f"Spend {bid} of {held} Focus: each makes one slot certain"
    if not held:
        text = "No Focus left. Seeing new land brings it back."
    content = row(key_label("spend focus"), Label(text, "small", "focus"), Gap(), gems)
    return Button(content, Bid((bid + 1) % (held + 1)), enabled=held > 0, key="spend focus")
