"""The panel of a site or a fight: what can be done, its exact odds, and what is at stake."""

from collections.abc import Iterator

import esper

from components import Site
from components.expedition.entries import Effects, EventRule, MonsterRule
from components.expedition.messages import Choose
from components.expedition.state import Encounter, Monster, Roll, Stores
from components.expedition.tables import FightRule
from components.widgets import Button, Gap, Icon, Label, Meter, Panel, Row, Widget, column, row
from systems import resource, rules, tile_at, try_resource
from systems.expedition.checks import Check
from systems.expedition.options import ATTACK, FEINT, LEAVE, SNEAK, Option, blow_of, options, visit_at
from systems.expedition.view.reveal import SKIP, Bid, Reveal
from systems.expedition.view.words import counted, percent, stakes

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
    offers = visit_at(encounter.site).offers if encounter.site else ()
    parts: list[Widget] = [*_rolls(encounter.rolls, reveal.flipped if reveal.rolling else None)]
    if reveal.rolling:
        return Panel(
            column(_heading(encounter), *parts), "top", WIDTH, drop=_DROP, filled=True, modal="roll", otherwise=SKIP
        )
    gains = [stakes(Effects.model_construct().model_copy(update=gained), offers) for gained in encounter.gains]
    report = " ".join(encounter.report)
    parts += [Label(report)] * bool(report) + [
        Label(gain, color="accent", lines=3) for gain in gains if gain != "nothing"
    ]
    if encounter.monster and not encounter.over:
        story = Label(rules().entries(MonsterRule)[encounter.foe or ""].text, "story", lines=3)
        parts = [row(column(*(parts or [story]), dense=True), Gap(0, _ROUND_HEIGHT))]
    offered = options()
    if any(option.choice and option.choice.stay for option in offered):
        parts = [row(column(*parts, dense=True), Gap(0, _RECEIPT_HEIGHT))]
    bid = min(reveal.focus, resource(Stores).focus)
    parts += [Gap(0, 2), *(_option(option, number, bid, offers) for number, option in enumerate(offered, 1))]
    if any(option.check for option in offered):
        parts.append(_focus(bid))
    modal = f"encounter {encounter.over} {encounter.foe}"
    return Panel(column(_heading(encounter), *parts), "top", WIDTH, drop=_DROP, filled=True, modal=modal)


def _heading(encounter: Encounter) -> Row:
    reveal = resource(Reveal)
    if encounter.foe and not (encounter.site and reveal.rolling and encounter.round == 0):
        kinds = rules().entries(MonsterRule)
        kind, monster = kinds[encounter.foe], esper.try_component(encounter.monster or 0, Monster)
        most = max(
            reveal.foe_health, kind.health + (monster.level * rules().table(FightRule).level_health if monster else 0)
        )
        blow = blow_of(monster) if monster and not encounter.over else None
        about = column(
            row(
                Label(kinds.name_of(encounter.foe), "title", lines=2),
                Gap(),
                Label(f"{reveal.foe_health} health", "figure"),
            ),
            Meter(reveal.foe_health, most, "health"),
            Label(
                f"Its blow: {counted(len(blow.chances), 'slot')} at {percent(blow.chances[0])}, each 1 damage.",
                "small",
                "quiet",
            )
            if blow
            else None,
        )
        struck = (
            reveal.rolling
            and encounter.rolls[0].slots[reveal.flipped - 1 : reveal.flipped] == (True,)
            and reveal.flipped % 2
        )
        return row(Icon(kind.prop, _PORTRAIT, _RECOIL_DEGREES * bool(struck), dim=not reveal.foe_health), about)
    events, visit = rules().entries(EventRule), visit_at(encounter.site)
    site = esper.try_component((encounter.site and tile_at(encounter.site)) or 0, Site)
    about = column(
        Label(events.name_of(visit.event), "title", lines=2), Label(events[visit.event].text, "story", lines=5)
    )
    return row(Icon(rules().site[site.id].prop if site else None, _PORTRAIT), about)


def _rolls(rolls: list[Roll], flipped: int | None) -> Iterator[Row]:
    for roll in rolls:
        if flipped is not None and flipped < 0:
            return
        faces = [
            "slot_sure"
            if place < roll.sure
            else "slot_fail"
            if not passed
            else "slot_hit"
            if roll.hostile
            else "slot_pass"
            for place, passed in enumerate(roll.slots)
        ]
        icons = [
            Icon(face if flipped is None or place < flipped else "slot_open", 30) for place, face in enumerate(faces)
        ]
        yield row(row(*icons, dense=True), Label(roll.who, "quiet", lines=1))
        flipped = None if flipped is None else flipped - len(faces)


def _option(option: Option, number: int, bid: int, offers: tuple[str, ...]) -> Button:
    check, choice = option.check, option.choice
    focus = check.useful_focus(bid) if check else 0
    price = ", ".join(f"{amount} {what}" for what, amount in choice.price.items()) if choice else ""
    title = [
        Label(str(number), "key"),
        Label(option.text, "heading", "text", lines=2),
        Label(f"for {price}", color="accent", lines=1) if price else None,
        Gap(),
    ]
    lines: list[Widget] = [
        row(
            *title,
            *(
                [Label(option.barred, "small")]
                if option.barred
                else _odds(check, focus, option.key == ATTACK)
                if check
                else ()
            ),
        )
    ]
    if option.key != LEAVE:
        good, bad = _outcomes(option, focus, offers)
        lines.append(
            Label(
                f"{_needs(check, option.key == ATTACK)}{good}" if check else good[0].upper() + good[1:],
                "small",
                "good",
                lines=3,
            )
        )
        lines += [
            Label(
                f"{'Otherwise' if check and check.need <= len(check.chances) else 'Then'}: {bad}",
                "small",
                "danger",
                lines=2,
            )
        ] * bool(check)
    hint = f"{check.who} rolls {check.skill}: {', '.join(map(percent, check.with_focus(focus)))}." if check else None
    return Button(
        column(*lines, dense=True), Choose(option.key, focus), enabled=not option.barred, key=str(number), hint=hint
    )


def _odds(check: Check, focus: int, slays: bool) -> tuple[Widget, ...]:
    slots = [Icon("slot_sure" if place < focus else "slot_open", 15) for place in range(len(check.chances))]
    odds = Label(percent(check.odds(focus)) + " to slay" * slays if check.need <= len(check.chances) else "", "figure")
    return Icon(f"icon_{check.skill}", 18), row(*slots, dense=True), odds


def _needs(check: Check, slays: bool) -> str:
    return (
        f"With {check.need} of {len(check.chances)}: "
        if check.need <= len(check.chances) or not slays
        else "Too strong to slay at once: "
    )


def _outcomes(option: Option, focus: int, offers: tuple[str, ...]) -> tuple[str, str]:
    if choice := option.choice:
        return stakes(choice.success, offers, choice.victory), stakes(choice.failure, offers, choice.victory)
    if option.key == ATTACK and option.check:
        usual = f"each pass is a wound, {sum(option.check.with_focus(focus)):.1f} on average"
        return (f"it is slain; {usual}" if option.check.need <= len(option.check.chances) else usual), "it strikes back"
    if option.key == FEINT:
        return "each pass is a wound, and it cannot strike back", "it strikes"
    if option.key == SNEAK:
        guards = esper.component_for_entity(resource(Encounter).monster or 0, Monster).guards
        return "you reach the beacon" if guards else "it ignores you for a while", "it strikes, and the fight is on"
    return (
        f"you get away, dropping {rules().table(FightRule).flee_drops} of your supplies",
        "the same, after it strikes",
    )


def _focus(bid: int) -> Button:
    held = resource(Stores).focus
    gems = row(*(Icon("icon_focus", 18, dim=place >= bid) for place in range(held)), dense=True)
    text = (
        f"Spend {bid} of {held} Focus: each makes one slot certain"
        if held
        else "No Focus left. Seeing new land brings it back."
    )
    return Button(
        row(Label("F", "key"), Label(text, "small", "focus"), Gap(), gems),
        Bid((bid + 1) % (held + 1)),
        enabled=held > 0,
        key="F",
    )
