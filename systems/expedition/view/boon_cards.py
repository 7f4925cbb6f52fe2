"""The choice that a lit beacon offers."""

from components import Button, Gap, Label, Panel, Scene, column, row
from components.expedition import BoonRule, TakeBoon
from systems import key_label, rules
from systems.actors import describe
from systems.expedition.rules.descriptions import describe_perks
from systems.expedition.rules.queries import stores
from systems.expedition.view.encounter import WIDTH


def panel() -> Panel | None:
    if not stores().boons:
        return None
    cards = (_card(boon, number) for number, boon in enumerate(stores().boons, 1))
    content = column(Label("The beacon burns. Take one boon.", "title"), *cards)
    return Panel(content, "top-right", WIDTH, filled=True, modal="boons")


def about_boon(boon: str) -> str:
    rule = rules().entries(BoonRule)[boon]
    return rule.text or ". ".join(describe_perks(rule))


def _card(boon: str, number: int) -> Button:
    entries, key = rules().entries(BoonRule), f"option {number}"
    gains = ", ".join(describe(entries[boon].gain))
    about = column(
        row(Label(entries.name_of(boon), "heading", lines=1), Gap(), key_label(key)),
        Label(about_boon(boon), "small"),
        Label(f"And now: {gains}", "small", "good", lines=2) if gains else None,
        dense=True,
    )
    return Button(row(Scene("accent", (entries[boon].prop or "",), (), 72, 72), about), TakeBoon(boon), key=key)
