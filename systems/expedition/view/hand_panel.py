"""The bottom of the screen: the seeds on offer, those in the hand, and what else a day can be spent on."""

from dataclasses import replace

from components import Button, Camera, Ending, Icon, Label, Panel, column, row
from components.expedition import Encounter, SeedRule, TakeSeed, Today
from components.expedition.run_view import Aim, Arm
from components.ui.theme import Theme
from components.ui.widgets import Gap, Scene, Widget, table
from systems import has_resource, resource, rules
from systems.expedition.food import forage_at
from systems.expedition.party import day_is_fresh, here, party_mover, stores
from systems.expedition.rites import rite_of, seeds_for_rites, waiting_beacon
from systems.expedition.seeds.hand import hand_is_full, most_seeds, palette_of, seed_food
from systems.expedition.seeds.kindling import kindling
from systems.expedition.view.aim import OFFER_KEYS, kinds_held, seed_keys
from systems.expedition.view.ghost import WIDTH
from systems.expedition.words import counted
from systems.ui.toolbar import key_button, key_label

_WIDTH = 540
_CARDS_IN_A_ROW = 4
_PICTURE = (54, 42)


def offer() -> Panel | None:
    if not stores().offers or has_resource(Encounter) or has_resource(Ending):
        return None
    seeds, given = rules().entries(SeedRule), resource(Aim).seed
    if resource(Aim).pinned:
        return None
    cards = [
        Button(_face(seed, key), TakeSeed(seed, given if hand_is_full() else None), hint=_about(seed))
        for seed, key in zip(stores().offers[0], OFFER_KEYS, strict=False)
    ]
    food = row(Icon("icon_supplies", 18), f"Eat them, for {seed_food()} food", key_label("eat seeds"))
    meal = Button(food, "eat seeds", hint="Take supplies, and no seed.") if seed_food() else None
    terms = "Choose today, or get the first"
    if hand_is_full():
        terms = f"Swap it for your {seeds.name_of(given)}" if given else "Hand full: plant, or click one to swap"
    title = column(Label("Take a seed", "heading", lines=1), Label(terms, "small", "quiet", lines=1), dense=True)
    return Panel(column(title, row(*cards), meal), "bottom-right", WIDTH, filled=True)


def hand() -> Panel | None:
    if has_resource(Encounter) or has_resource(Ending):
        return None
    keys, armed = {seed: key for key, seed in seed_keys().items()}, resource(Aim).seed
    cards = [
        Button(
            _face(seed, keys.get(seed, ""), count),
            Arm(seed),
            selected=seed == armed,
            hint=_about(seed) + _tally(),
            tight=True,
        )
        for seed in kinds_held()
        if (count := stores().seeds.count(seed))
    ]
    empty = Label(_tally().strip(), "small", "quiet") if rules().entries(SeedRule) else None
    held = replace(table(cards, min(len(cards), _CARDS_IN_A_ROW)), dense=True) if cards else empty
    return Panel(row(held, table(_day_buttons(), 2)), "bottom", min(_WIDTH, _room()))


def _room() -> int:
    """Between the columns at the sides."""
    camera = resource(Camera)
    return round(camera.size[0] / camera.interface_scale) - 2 * (WIDTH + resource(Theme).spacing.margin + 2)


def _day_buttons() -> list[Button]:
    token, beacon = party_mover(), waiting_beacon()
    whole_day = "It takes the whole day." if day_is_fresh() else "It takes a whole day, and this one is begun."
    camping = f"Forage for {forage_at(here())} supplies, and heal a little. {whole_day}"
    burning = f"Set a wood alight. The fire runs on day by day, and its ash slows the Blight. {whole_day}"
    ending = key_button("end day", "End day", selected=not token.points)
    if beacon and (rite := rite_of(beacon)):
        left, seed = counted(rite.days - beacon.vigils, "more day"), rules().entries(SeedRule).name_of(rite.seed)
        ending = key_button(
            "vigil",
            "Vigil",
            selected=rite.seed not in stores().seeds,
            hint=f"End the day in vigil. After {left}, the beacon gives a seed: {seed}.",
        )
    return [
        ending,
        key_button(
            "burn", "Burn", enabled=day_is_fresh() and bool(kindling()), selected=resource(Aim).fire, hint=burning
        ),
        key_button("camp", f"Camp +{forage_at(here())}", enabled=day_is_fresh(), hint=camping),
        key_button("changes", "Land"),
    ]


def _tally() -> str:
    today = resource(Today)
    days = today.next_offer - today.day
    more = f" More come {'tomorrow' if days == 1 else f'in {days} days'}." * (days > 0)
    return f" You hold {len(stores().seeds)} of {most_seeds()} seeds{', and have planted today' * today.planted}.{more}"


def _face(seed: str, key: str, count: int = 1) -> Widget:
    seeds, spent = rules().entries(SeedRule), resource(Today).planted and key not in OFFER_KEYS
    rule, terrains = seeds[seed], palette_of(seed)
    land = rules().terrain[terrains[0]] if terrains else rules().state[rule.set] if rule.set else None
    color, behind = (land and land.color) or "earth", tuple(land.props[:2]) if land else ()
    picture = Scene("faint" if spent else color, (rule.prop or "",), behind * (not spent), *_PICTURE)
    text = seeds.name_of(seed) + f" ×{count}" * (count > 1)
    name = Label(text, "code", "accent" if seed in seeds_for_rites() else None, lines=1 + (count > 1))
    return column(picture, row(key_label(key), Gap(0), name, dense=True), dense=True, align="center")


def _about(seed: str) -> str:
    seeds = rules().entries(SeedRule)
    needed = " A beacon's rite needs one." * (seed in seeds_for_rites())
    return f"{seeds.name_of(seed)}: {seeds[seed].text} {seeds[seed].price}".strip() + needed
