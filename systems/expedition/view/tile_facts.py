"""What the hovered tile means to the party."""

from collections.abc import Iterator

import esper

from components import Fog, Health, HexPos, Icon, Label, Site, column, row
from components.actors import ActionRule, ConditionRule
from components.expedition import Guardian, SiteKeys, Visited
from components.ui.widgets import Column
from systems import move_cost_at, resource, rules, tile_at
from systems.actors import actions_of, conditions_of, kind_name, rule_of, stat, step_cost
from systems.actors.conditions import condition_in_words
from systems.expedition.beacons import beacons
from systems.expedition.blight import days_until_blight, is_blighted
from systems.expedition.days import usual_movement
from systems.expedition.food import forage_at
from systems.expedition.ground import vantage_at
from systems.expedition.monsters import monsters_in_view
from systems.expedition.party import the_party
from systems.expedition.rites import rite_in_words, rite_of
from systems.expedition.view.move_words import about_action
from systems.expedition.words import counted


def tooltip(pos: HexPos) -> Column:
    cover, cost, days = stat(the_party(), "cover", at=pos), step_cost(the_party(), pos), days_until_blight(pos)
    ground = [("icon_supplies", f"Forage {forage_at(pos)}"), *[("shield", f"{cover:+.0%}")] * bool(cover)]
    if vantage := vantage_at(pos):
        ground.append(("spyglass", f"{vantage:+g}"))
    blight = f"The Blight comes in {counted(days, 'day')}" if days else "Blighted"
    is_held = pos in monsters_in_view().values()
    takes_a_day = move_cost_at(pos) is None and (cost or 0) > usual_movement() + 1
    return column(
        *(_about_site(pos) if not is_held else ()),
        Label("You can scramble onto it, in a day", color="accent") if takes_a_day else None,
        row(*(row(Icon(icon, 16), Label(text, "small"), dense=True) for icon, text in ground)) if cost else None,
        *_about_figures(pos),
        None if days is None or (days and is_held) else Label(blight, "quiet", "blight"),
        None if pos in resource(Fog).in_view else Label("Remembered: out of sight", "quiet"),
    )


def _about_site(pos: HexPos) -> Iterator[Label]:
    tile = tile_at(pos) or 0
    if site := esper.try_component(tile, Site):
        visit = esper.try_component(tile, Visited)
        text = "Nothing more here." if visit and visit.used_up else rules().site[site.id].own(SiteKeys).text
        yield Label("Ruined by the Blight." if is_blighted(pos) else text, "small", "accent")


def _about_moves(monster: int) -> Iterator[Label]:
    """Its own text tells of what it does to itself, if it has one. So does the forecast, when that is due."""
    actions = rules().entries(ActionRule)
    for action in actions_of(monster):
        if actions[action].idle or actions[action].target != "self" or not rule_of(monster).text:
            yield Label(about_action(action), "small", "quiet")


def _about_figures(pos: HexPos) -> Iterator[Label]:
    for at, beacon in beacons():
        if at == pos:
            terms = f", with {rite_in_words(rite)}" if (rite := rite_of(beacon)) else ""
            yield Label(f"Beacon {beacon.number + 1}: {'lit' if beacon.lit else f'stand on it{terms}'}", "heading")
    for monster, at in monsters_in_view().items():
        if at == pos:
            kind, health = rule_of(monster), esper.component_for_entity(monster, Health).current
            moves = "stands fast" if esper.has_component(monster, Guardian) else f"moves {kind.movement}"
            yield Label(kind_name(monster), "heading", "danger", lines=1)
            armour = f", armour {kind.armor}" * bool(kind.armor)
            numbers = f"Health {health}{armour}, attack {kind.attack}, {moves}, sees {kind.sight}."
            yield Label(f"{numbers} {kind.text}".strip(), "small")
            yield from _about_moves(monster)
            for name in conditions_of(monster):
                words = f"{rules().entries(ConditionRule).name_of(name)}: {condition_in_words(name)}"
                yield Label(words, "small", "accent")
