"""The bottom of the screen: the seeds on offer, those in the hand, and what else a day can be spent on."""

from components import Button, Ending, Icon, Label, Panel, column, row
from components.expedition import Encounter, SeedRule, TakeSeed, Today
from components.expedition.run_view import SHOW, Aim, Arm, Epilogue
from components.ui.widgets import Gap, Widget, table
from systems import has_resource, resource, rules
from systems.expedition.food import forage_at
from systems.expedition.party import here, party_mover, stores
from systems.expedition.seeds.hand import hand_is_full, most_seeds
from systems.expedition.seeds.kindling import kindling
from systems.expedition.view.aim import OFFER_KEYS, SEED_KEYS, kinds_held
from systems.ui.toolbar import key_button, key_label

_WIDTH = 480
_CARDS_IN_A_ROW = 4


def offer() -> Panel | None:
    if not stores().offers or has_resource(Encounter) or has_resource(Ending):
        return None
    seeds, given = rules().entries(SeedRule), resource(Aim).seed
    if given and not hand_is_full():
        return None
    cards = [
        Button(_face(seed, key), TakeSeed(seed, given), hint=_about(seed))
        for seed, key in zip(stores().offers[0], OFFER_KEYS, strict=False)
    ]
    terms = "Today only"
    if hand_is_full():
        terms = f"For your {seeds.name_of(given)}" if given else "Hand full: plant one, or pick one to give up"
    title = column(Label("Take a seed", "heading", lines=1), Label(terms, "small", "quiet", lines=2), dense=True)
    return Panel(row(title, Gap(), *cards), "bottom", _WIDTH, filled=True)


def hand() -> Panel | None:
    if has_resource(Encounter):
        return None
    if has_resource(Ending):
        return Panel(Button(Label("Show the result"), SHOW), "bottom") if resource(Epilogue).hidden else None
    aim, token = resource(Aim), party_mover()
    whole_day = "It takes the whole day." if token.rested else "It takes a whole day, and this one is begun."
    camping = f"Forage for supplies, and heal a little. {whole_day}"
    burning = f"Set a wood alight. The fire runs on night by night, and its ash slows the Blight. {whole_day}"
    buttons = row(
        key_button("end day", "End day", selected=not token.points),
        key_button("camp", f"Camp: +{forage_at(here())} food", enabled=token.rested, hint=camping),
        key_button("burn", "Burn", enabled=token.rested, selected=aim.fire, hint=burning) if kindling() else None,
        key_button("changes", "Land"),
    )
    keys = (*SEED_KEYS, *[""] * len(kinds_held()))
    cards = [
        Button(_face(seed, key, stores().seeds.count(seed)), Arm(seed), seed == aim.seed, hint=_about(seed))
        for seed, key in zip(kinds_held(), keys, strict=False)
    ]
    held = table(cards, _CARDS_IN_A_ROW) if cards else None
    return Panel(column(held, _count(), buttons), "bottom", _WIDTH, filled=True)


def _count() -> Label | None:
    today = resource(Today)
    if not rules().entries(SeedRule):
        return None
    days = today.next_offer - today.day
    parts = [
        f"{len(stores().seeds)} of {most_seeds()} seeds",
        "planted today" if today.planted else "plant one a day, free",
        *([f"more {'tomorrow' if days == 1 else f'in {days} days'}"] if days > 0 else []),
    ]
    return Label(" · ".join(parts), "small", "quiet", lines=1)


def _face(seed: str, key: str, count: int = 1) -> Widget:
    seeds, spent = rules().entries(SeedRule), resource(Today).planted and key not in OFFER_KEYS
    words = column(
        Label(seeds.name_of(seed), "small", lines=1),
        row(key_label(key), Label(f"×{count}", "small", "quiet") if count > 1 else None),
        dense=True,
    )
    return row(Icon(seeds[seed].prop, 32, dim=spent), words, dense=True)


def _about(seed: str) -> str:
    seeds = rules().entries(SeedRule)
    return f"{seeds.name_of(seed)}: {seeds[seed].text} {seeds[seed].price}".strip()
