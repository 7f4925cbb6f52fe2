"""An encounter's buttons: each option with its exact odds and its stakes, and the Focus to spend."""

import esper

from components.expedition.messages import Choose
from components.expedition.state import Encounter, Monster, Stores
from components.expedition.tables import FightRule
from components.widgets import Button, Gap, Icon, Label, Widget, column, row
from systems import resource, rules
from systems.expedition.checks import Check
from systems.expedition.options import ATTACK, FEINT, LEAVE, SNEAK, Option
from systems.expedition.view.reveal import Bid
from systems.expedition.view.words import percent, stakes


def option_button(option: Option, number: int, bid: int, offers: tuple[str, ...]) -> Button:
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


def focus_button(bid: int) -> Button:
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
