"""The panel of a site or a fight: who or what it is, the rolls, and what came of them."""

from collections.abc import Iterator

import esper

from components import Site
from components.expedition.entries import Effects, EventRule, MonsterRule
from components.expedition.state import Encounter, Monster, Roll, Stores
from components.expedition.tables import FightRule
from components.widgets import Gap, Icon, Label, Meter, Panel, Row, Widget, column, row
from systems import resource, rules, tile_at, try_resource
from systems.expedition.options import blow_of, options, visit_at
from systems.expedition.view.option_buttons import focus_button, option_button
from systems.expedition.view.reveal import SKIP, Reveal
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
    parts += [Gap(0, 2), *(option_button(option, number, bid, offers) for number, option in enumerate(offered, 1))]
    if any(option.check for option in offered):
        parts.append(focus_button(bid))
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
