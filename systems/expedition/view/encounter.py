"""The panel of a site: its scene, the roll, and each option with its exact odds and its stakes."""

import math
from collections.abc import Iterator

from components import Button, Gap, Grid, Icon, Label, Panel, Row, Scene, Widget, column, row
from components.actors import Effects, Roll
from components.expedition import Choose, Encounter, EventRule
from components.expedition.view_state import SKIP, BidFocus, RollReveal
from systems import key_label, resource, rules, site_at, terrain_rule_at, try_resource
from systems.expedition.rules.descriptions import describe_stakes, format_percent
from systems.expedition.rules.encounters import Option, options, visit_at
from systems.expedition.rules.queries import max_focus, stores

WIDTH = 400
_SCENE_HEIGHT = 116
# Room kept for a purchase, so that the options stay under the pointer.
_RECEIPT_HEIGHT = 20


def encounter_panel() -> Panel | None:
    encounter, reveal = try_resource(Encounter), resource(RollReveal)
    if encounter is None:
        return None
    parts: list[Widget] = [*_rolls(encounter.rolls, reveal.flipped if reveal.rolling else math.inf)]
    if reveal.rolling:
        content = column(_heading(encounter), *parts)
        return Panel(content, "top-right", WIDTH, filled=True, modal="roll", otherwise=SKIP)
    gains = [rules().schema.effects_model.model_validate(gained, extra="ignore") for gained in encounter.gains]
    if report := " ".join(encounter.report):
        parts.append(Label(report))
    parts += [Label(text, color=color) for gain in gains if gain.given for text, color in describe_stakes(gain)]
    offered = options()
    if any(option.choice and option.choice.stay for option in offered):
        parts = [row(column(*parts, dense=True), Gap(0, _RECEIPT_HEIGHT))]
    bid = min(reveal.focus, stores().focus)
    parts += [Gap(0, 2), *(_option_button(option, number, bid) for number, option in enumerate(offered, 1))]
    if max_focus() and any(option.check for option in offered):
        parts.append(_focus_button(bid))
    content = column(_heading(encounter), *parts)
    return Panel(content, "top-right", WIDTH, filled=True, modal=f"encounter {encounter.over}")


def _heading(encounter: Encounter) -> Widget:
    events, key, site = rules().entries(EventRule), visit_at(encounter.site).event, site_at(encounter.site)
    land, props = terrain_rule_at(encounter.site), events[key].scene or [(site and rules().site[site].prop) or ""]
    scene = Scene(land.color, tuple(props), (*land.props[:3], *land.rare_props[:2]), WIDTH, _SCENE_HEIGHT)
    return column(
        scene, Gap(0, 4), Label(events.name_of(key), "title", lines=3), Label(events[key].text, "story"), dense=True
    )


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
    return "slot_pass" if roll.slots[place] else "slot_fail"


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
    content = column(title, *_stakes(option), dense=True)
    hint = (
        f"{check.who} rolls {check.skill}: {', '.join(map(format_percent, check.with_focus(focus)))}."
        if check
        else None
    )
    return Button(content, Choose(option.key, focus), enabled=not option.barred, key=f"option {number}", hint=hint)


def _odds(option: Option, focus: int) -> Iterator[Widget]:
    if option.barred:
        yield Label(option.barred, "small")
    elif check := option.check:
        slots = (Icon("slot_sure" if place < focus else "slot_open", 15) for place in range(len(check.chances)))
        yield Icon(f"icon_{check.skill}", 18)
        yield row(*slots, dense=True)
        yield Label(format_percent(check.odds(focus)), "figure")


def _stakes(option: Option) -> Iterator[Widget]:
    if (choice := option.choice) and (check := option.check):
        yield _outcome(f"If {check.need} pass:", choice.success, choice.victory)
        yield _outcome("Or else:", choice.failure, choice.victory)
    elif choice:
        yield _outcome("", choice.success, choice.victory)


def _outcome(terms: str, effects: Effects, victory: Effects) -> Widget:
    lines = (Label(text, "small", color) for text, color in describe_stakes(effects, victory))
    heads: list[Widget] = [Label(terms, "small", "quiet"), Gap(), Gap()]
    return Grid(tuple(zip(heads, lines, strict=False)), dense=True) if terms else column(*lines, dense=True)


def _focus_button(bid: int) -> Button:
    held = stores().focus
    gems = row(*(Icon("icon_focus", 18, dim=place >= bid) for place in range(held)), dense=True)
    text = f"Spend {bid} of {held} Focus: each makes one slot certain"
    if not held:
        text = "No Focus left. Seeing new land brings it back."
    content = row(key_label("spend focus"), Label(text, "small", "focus"), Gap(), gems)
    return Button(content, BidFocus((bid + 1) % (held + 1)), enabled=held > 0, key="spend focus")
