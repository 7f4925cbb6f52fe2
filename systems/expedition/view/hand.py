"""The panel at the bottom of the window: the seed cards, and the buttons that end the day, undo and zoom."""

from dataclasses import replace

from components import Button, HexPatch, Icon, Label, Panel, Widget, column, row, table
from components.expedition import SeedRule, Today
from components.expedition.view_state import Aim, HintState, SelectSeed
from systems import cached_until_change, can_undo, key_button, key_label, resource, rules, try_resource
from systems.expedition.rules.days import forage_at, why_not_camp
from systems.expedition.rules.queries import here, party_mover, stores, the_party
from systems.expedition.rules.seeds import seed_terrain, shape_of
from systems.expedition.view.aim import seed_keys, seed_kinds_in_hand
from systems.expedition.view.cards import is_card_shown
from systems.expedition.view.preview import PartyOutlook, Preview
from systems.expedition.view.results import health_change_badge

_HAND_PANEL_WIDTH = 740
_SEED_COLUMNS = 6


@cached_until_change
def hand_panel() -> Panel | None:
    """Returns the panel of the seed cards and the "End day" button, or None while the player has a card to answer."""
    if is_card_shown():
        return None
    cards = [_seed_card(seed) for seed in seed_kinds_in_hand()]
    card_table = replace(table(cards, min(len(cards), _SEED_COLUMNS)), dense=True) if cards else None
    close_up = Button(
        Icon("icon_zoom", 18), "close-up", hint="Zoom in on the party, or out to the whole leg.", tight=True
    )
    buttons = column(_end_day_button(), row(_second_button(), close_up, dense=True))
    return Panel(row(card_table, buttons), "bottom", _HAND_PANEL_WIDTH)


def _end_day_button() -> Button:
    """Returns the button that ends the day. It shows what the night would cost the party where it stands."""
    outlook = try_resource(PartyOutlook)
    cost = _cost_of_night(outlook.staying) if outlook else None
    content = row(Icon("icon_night", 18), cost, Label("End day", lines=1), key_label("end day"))
    losses = outlook.staying.night.party_losses if outlook else ()
    causes = ", ".join(f"{amount} to {cause}" for cause, amount in losses)
    hint = (
        f"Tonight you lose health here: {causes}." if causes else "In the night, monsters act and the veins crawl on."
    )
    is_day_done = not party_mover().points and not (outlook and outlook.can_light_beacon)
    return Button(content, "end day", selected=is_day_done, hint=hint)


def _cost_of_night(staying: Preview) -> Widget | None:
    """Returns a skull if the night would end the run, or else the change in the party's health, if there is any."""
    if staying.night.is_lost:
        return Icon("icon_skull", 18)
    badge = health_change_badge(the_party(), here(), staying.now, staying.night)
    return Label(badge.text, "heading", badge.color) if badge else None


def _second_button() -> Button:
    """Returns the button under "End day": "Rotate" for a selected seed, "Camp" on an unspent day, or else "Undo"."""
    if resource(Aim).seed:
        return key_button("rotate", "Rotate")
    if not (can_undo() or why_not_camp()):
        supplies = forage_at(here())
        hint = f"Forage for {supplies} supplies, and heal a little. It takes the whole day."
        return key_button("camp", f"Camp +{supplies}", hint=hint)
    hint = (
        "Take back your last action." if can_undo() else "You cannot undo a night, or anything that revealed something."
    )
    return key_button("undo", "Undo", enabled=can_undo(), hint=hint)


def _seed_card(seed: str) -> Button:
    """Returns the button that selects a kind of seed. It shows the seed's shape, picture and name."""
    seeds = rules().entries(SeedRule)
    rule = seeds[seed]
    aim = resource(Aim)
    is_selected = seed == aim.seed
    has_planted_today = resource(Today).planted
    count = stores().seeds.count(seed)
    name = f"{seeds.name_of(seed)} ×{count}" if count > 1 else seeds.name_of(seed)
    suggestion = resource(HintState).planting
    is_suggested = suggestion is not None and suggestion.seed == seed and not is_selected
    icon = Icon("pointer", 18, turn=90) if is_suggested else Icon(rule.prop, 18)
    shape = HexPatch(shape_of(seed, aim.turns if is_selected else 0), _seed_color(seed))
    content = column(shape, row(icon, Label(name, "code", lines=1), dense=True), align="center", dense=True)
    key = key_label(seed_keys().get(seed, ""))
    sentences = [rule.text or name, rule.price, f"Key:\N{NO-BREAK SPACE}{key.text}" if key else ""]
    hint = "One seed a day. You have planted today." if has_planted_today else " ".join(filter(None, sentences))
    is_lit = is_selected or is_suggested
    return Button(content, SelectSeed(seed), enabled=not has_planted_today, selected=is_lit, hint=hint, tight=True)


def _seed_color(seed: str) -> str:
    """Returns the colour of the terrain or the tile state that a seed makes."""
    terrain = seed_terrain(seed)
    state = rules().entries(SeedRule)[seed].set
    look = rules().terrain[terrain] if terrain else rules().state[state or ""]
    return look.color or "accent"
