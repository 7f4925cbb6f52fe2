"""The panel of a site or a fight: who or what it is, the rolls, and what came of them."""

import math
from collections.abc import Iterator

import esper

from components import Health, Icon, Label, Panel, column, row
from components.expedition import Encounter, EventRule, MonsterRule
from components.expedition.run_state import Roll
from components.expedition.run_view import SKIP, Reveal
from components.ui.widgets import Gap, Meter, Row, Widget
from systems import resource, rules, site_at, try_resource
from systems.expedition.options import blow_of, options, visit_at
from systems.expedition.party import stores
from systems.expedition.view.option_buttons import focus_button, option_button
from systems.expedition.words import counted, percent, stakes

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
    parts: list[Widget] = [*_rolls(encounter.rolls, reveal.flipped if reveal.rolling else None)]
    if reveal.rolling:
        return Panel(
            column(_heading(encounter), *parts), "top", WIDTH, drop=_DROP, filled=True, modal="roll", otherwise=SKIP
        )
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
    parts += [Gap(0, 2), *(option_button(option, number, bid) for number, option in enumerate(offered, 1))]
    if any(option.check for option in offered):
        parts.append(focus_button(bid))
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
    return Label(
        f"Its blow: {counted(len(chances), 'slot')} at {percent(chances[0])}, each 1 damage.", "small", "quiet"
    )


def _site_heading(encounter: Encounter) -> Row:
    events, visit = rules().entries(EventRule), visit_at(encounter.site)
    site = site_at(encounter.site) if encounter.site else None
    about = column(
        Label(events.name_of(visit.event), "title", lines=2), Label(events[visit.event].text, "story", lines=5)
    )
    return row(Icon(rules().site[site].prop if site else None, _PORTRAIT), about)


def _rolls(rolls: list[Roll], flipped: int | None) -> Iterator[Row]:
    """`flipped` counts slots through all the rolls. With None, every slot shows its face."""
    left = math.inf if flipped is None else flipped
    for roll in rolls:
        if left < 0:
            return
        icons = (Icon(_face(roll, place) if place < left else "slot_open", 30) for place in range(len(roll.slots)))
        yield row(row(*icons, dense=True), Label(roll.who, "quiet", lines=1))
        left -= len(roll.slots)


def _face(roll: Roll, place: int) -> str:
    if place < roll.sure:
        return "slot_sure"
    if not roll.slots[place]:
        return "slot_fail"
    return "slot_hit" if roll.hostile else "slot_pass"
