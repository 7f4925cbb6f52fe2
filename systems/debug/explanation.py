"""The hovered tile's climate, its parent, the candidates, and what ruled out the rest."""

from collections.abc import Iterator
from typing import NamedTuple

import esper

from components import Fog, HexPos, Rules
from components.features import BirthContext, Wild
from components.grid import Layout
from components.resources import Journal
from components.ui.looks import Line
from components.ui.view_state import Hover
from components.ui.widgets import Grid, Label, Panel, Swatch, fact_table, row
from systems import Tiles, cached, has_resource, is_known, resource, terrain_at, tile_at, try_resource
from systems.debug.diagrams import diagram_panel, showing
from systems.generation.endless import EndlessWorld, trace_birth
from systems.generation.explanation import explain_terrain
from systems.generation.journal import recorded_birth_at
from systems.terrain.queries import in_world

_MOST_LISTED = 8
_WIDTH = 440
_NO_PARENT = BirthContext((None,) * 6, None)


class Explanation(NamedTuple):
    birth: BirthContext | None
    panel: Panel


def parent_link() -> Iterator[Line]:
    pos = resource(Hover).tile
    if showing("explain") and pos and (birth := _about(pos).birth) and birth.parent_side is not None:
        start, end = (resource(Layout).center(each) for each in (pos.neighbors()[birth.parent_side], pos))
        yield from (Line((start, end), "ink", 6), Line((start,), "ink", 17))
        yield from (Line((start, end), "circle", 3), Line((start,), "circle", 13))


def terrain_panel() -> Panel | None:
    if not showing("explain"):
        return None
    pos = resource(Hover).tile
    if pos is None:
        return diagram_panel("Why this terrain?", "Point at a tile.", max_width=_WIDTH)
    return _about(pos).panel


def _about(pos: HexPos) -> Explanation:
    wild = esper.has_component(tile_at(pos) or 0, Wild)
    in_mist = has_resource(Fog) and any(in_world(near) and not is_known(near) for near in pos.neighbors())
    return _explain(pos, wild, in_mist)


@cached(Rules, Tiles, max_size=1)
def _explain(pos: HexPos, wild: bool, in_mist: bool) -> Explanation:
    """The sandbox's Journal has a tile's birth. In the endless world it can be worked out."""
    world = resource(EndlessWorld)
    terrain = terrain_at(pos)
    if in_mist:
        # The parent, the odds and the bans would each give a neighbour away.
        climate = explain_terrain(world, pos, _NO_PARENT).climate
        story = "It grew beside land that you have not seen. Go nearer to learn more."
        rows = ((name, f"{value:.2f}") for name, value in climate.items())
        return Explanation(None, diagram_panel(f"Why {terrain}?", story, fact_table(*rows), max_width=_WIDTH))
    if journal := try_resource(Journal):
        birth, grew_as = recorded_birth_at(journal, pos) if wild else None, terrain
    else:
        birth, grew_as = trace_birth(world.seed, world.growth, pos)
    return Explanation(birth, _panel(world, pos, terrain, birth, grew_as))


def _panel(world: EndlessWorld, pos: HexPos, terrain: str, birth: BirthContext | None, grew_as: str) -> Panel:
    terrains = world.growth.rules.terrain
    reasons = explain_terrain(world, pos, birth or _NO_PARENT)
    rule, parent = terrains[terrain], birth.parent if birth else None
    if birth is None:
        story = "It was set by hand, or by a change. Left to grow, it would have had these odds."
    elif terrain == grew_as and terrain in world.growth.rules.world.deck:
        story = "It was dealt from the deck."
    elif rule.inside is not None:
        story = f"Its six neighbours all match {', '.join(rule.inside)}, so it replaced what grew here."
    elif reasons.nothing_fits and terrain == world.growth.rules.fallback:
        story = "Nothing fits here, so it is the fallback."
    elif terrain not in reasons.odds or terrain != grew_as:
        story = "It was changed as or after it grew, or grew under earlier rules. These are the odds now."
    elif parent is None:
        story = "It has no parent, so it was drawn by weight."
    else:
        story = "It kept its parent's terrain." if parent == terrain else "It changed from its parent's terrain."
    odds = [(Swatch(terrains[key].color), Label(key), Label(f"{share:.1%}")) for key, share in reasons.odds.items()]
    return diagram_panel(
        f"Why {terrain}?",
        story,
        fact_table(
            ("parent", row(Swatch("circle"), parent) if parent else "none"),
            *((name, f"{value:.2f}") for name, value in reasons.climate.items()),
        ),
        Label("Candidates", "heading"),
        Grid(tuple(odds[:_MOST_LISTED])) if odds else "None",
        Label(f"and {len(odds) - _MOST_LISTED} rarer", "quiet") if len(odds) > _MOST_LISTED else None,
        Label("Ruled out", "heading") if reasons.ruled_out else None,
        fact_table(*((reason, _listed(ids)) for reason, ids in reasons.ruled_out.items())),
        max_width=_WIDTH,
    )


def _listed(ids: list[str]) -> str:
    return ", ".join(ids if len(ids) <= 2 * _MOST_LISTED else [*ids[: 2 * _MOST_LISTED], "..."])
