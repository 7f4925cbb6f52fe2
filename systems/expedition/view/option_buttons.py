"""An encounter's buttons: each option with its exact odds and its stakes, and the Focus to spend."""

from collections.abc import Iterator

import esper

from components import Button, Icon, Label, column, row
from components.expedition import Choose, Encounter, FightRule, Guardian
from components.expedition.run_view import Bid
from components.ui.widgets import Gap, Widget
from systems import resource, rules
from systems.expedition.options import ATTACK, FEINT, LEAVE, SNEAK, Option
from systems.expedition.party import stores
from systems.expedition.words import percent, stakes
from systems.ui.toolbar import key_label


def option_button(option: Option, number: int, bid: int) -> Button:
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
    return (
        f"you get away, dropping {rules().table(FightRule).flee_drops} of your supplies",
        "the same, after it strikes",
    )


def focus_button(bid: int) -> Button:
    held = stores().focus
    gems = row(*(Icon("icon_focus", 18, dim=place >= bid) for place in range(held)), dense=True)
    text = (
        f"Spend {bid} of {held} Focus: each makes one slot certain"
        if held
        else "No Focus left. Seeing new land brings it back."
    )
    return Button(
        row(key_label("spend focus"), Label(text, "small", "focus"), Gap(), gems),
        Bid((bid + 1) % (held + 1)),
        enabled=held > 0,
        key="spend focus",
    )
