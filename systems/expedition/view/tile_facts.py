"""What the hovered tile means to the party."""

from collections.abc import Iterator

import esper

from components import Fog, HexPos, Site
from components.expedition.entries import MonsterRule, SiteKeys
from components.expedition.run_state import Visited
from components.ui.widgets import Column, Label, column
from systems import move_cost_at, resource, rules, tile_at
from systems.expedition.queries.figures import beacons, monsters
from systems.expedition.queries.forecast import days_until_blight, is_blighted
from systems.expedition.queries.ground import forage_at, traits_at
from systems.expedition.queries.routes import party_costs
from systems.expedition.view.words import counted, percent


def tooltip(pos: HexPos) -> Column:
    traits, cost, days = traits_at(pos), party_costs()(pos), days_until_blight(pos)
    ground = [f"Forage {forage_at(pos)}", f"cover {traits.cover:+.0%}" if traits.cover else "no cover"]
    if traits.vantage:
        ground.append(f"sight {traits.vantage:+}")
    blight = f"The Blight comes in {counted(days, 'day')}" if days else "Blighted"
    return column(
        *_about_site(pos),
        Label(f"Your party crosses it for {cost:g}", color="good") if cost and cost != move_cost_at(pos) else None,
        " · ".join(ground) if cost else None,
        *_about_figures(pos),
        None if days is None else Label(blight, "quiet", "blight"),
        None if pos in resource(Fog).in_view else Label("Remembered: out of sight", "quiet"),
    )


def _about_site(pos: HexPos) -> Iterator[Label]:
    tile = tile_at(pos) or 0
    if site := esper.try_component(tile, Site):
        visit = esper.try_component(tile, Visited)
        text = "Nothing more here." if visit and visit.used_up else rules().site[site.id].own(SiteKeys).text
        yield Label("Ruined by the Blight." if is_blighted(pos) else text, color="accent", lines=2)


def _about_figures(pos: HexPos) -> Iterator[Label]:
    for at, beacon in beacons():
        if at == pos:
            yield Label(f"Beacon {beacon.number + 1}: {'lit' if beacon.lit else 'walk onto it to light it'}", "heading")
    kinds = rules().entries(MonsterRule)
    for _, at, monster in monsters():
        if at == pos and pos in resource(Fog).in_view:
            kind = kinds[monster.kind]
            moves = "stands guard" if monster.guards else f"moves {kind.movement}, sees {kind.sight}"
            yield Label(kinds.name_of(monster.kind), "heading", "danger", lines=1)
            yield Label(f"Health {monster.health}, {kind.attack} slots at about {percent(kind.aim)}, {moves}", "small")
