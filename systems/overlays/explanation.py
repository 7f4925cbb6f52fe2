"""The hovered tile's climate, its parent, the candidates, and what ruled out the rest."""

from collections.abc import Iterator
from functools import lru_cache

import esper

from components import HexPos
from components.grid import Layout
from components.looks import Line
from components.sandbox import Journal
from components.tile import Birth
from components.view import Controls, Hover
from components.widgets import Column, Grid, Label, Panel, Swatch, column, facts, row
from systems import resource, terrain_at, tile_at, try_resource
from systems.generation.endless import EndlessWorld
from systems.generation.reasons import reasons_for
from systems.generation.waves import birth_of

_MOST_LISTED = 8
_endless_birth = lru_cache(maxsize=8)(birth_of)


def shapes() -> Iterator[Line]:
    pos = resource(Hover).tile
    if _switched_on() and pos and (birth := _birth(pos)) and birth.parent_side is not None:
        start, end = (resource(Layout).center(each) for each in (pos.neighbors()[birth.parent_side], pos))
        yield from (Line((start, end), "ink", 6), Line((start,), "ink", 17))
        yield from (Line((start, end), "circle", 3), Line((start,), "circle", 13))


def panel() -> Panel | None:
    if not _switched_on():
        return None
    pos = resource(Hover).tile
    if pos is None:
        content = column(Label("Why this terrain?", "title"), "Point at a tile.")
    else:
        content = _explanation(resource(EndlessWorld), pos, terrain_at(pos), _birth(pos))
    return Panel(content, "right", max_width=440, solid=False, layer=2)


def _switched_on() -> bool:
    return resource(Controls).diagram == "explain"


def _birth(pos: HexPos) -> Birth | None:
    """A sandbox tile remembers its birth. In the endless world it can be worked out."""
    if try_resource(Journal):
        return esper.try_component(tile_at(pos) or 0, Birth)
    world = resource(EndlessWorld)
    return _endless_birth(world.seed, world.growth, pos)[0]


@lru_cache(maxsize=1)
def _explanation(world: EndlessWorld, pos: HexPos, terrain: str, birth: Birth | None) -> Column:
    terrains = world.growth.rules.terrain
    reasons = reasons_for(world, pos, birth or Birth((None,) * 6, None))
    grew_as = terrain if try_resource(Journal) else _endless_birth(world.seed, world.growth, pos)[1]
    rule, parent = terrains[terrain], birth.parent if birth else None
    if birth is None:
        story = "It was set by hand. Left to grow, it would have had these odds."
    elif rule.inside is not None:
        story = f"Its six neighbours all match {', '.join(rule.inside)}, so it replaced what grew here."
    elif reasons.nothing_fits and terrain == world.growth.rules.fallback:
        story = "Nothing fits here, so it is the fallback."
    elif terrain not in reasons.odds or terrain != grew_as:
        story = "It was changed after it grew, or grew under earlier rules. These are the odds now."
    elif parent is None:
        story = "It has no parent, so it was drawn by weight."
    else:
        story = "It kept its parent's terrain." if parent == terrain else "It changed from its parent's terrain."
    odds = [(Swatch(terrains[key].color), Label(key), Label(f"{share:.1%}")) for key, share in reasons.odds.items()]
    return column(
        Label(f"Why {terrain}?", "title"),
        story,
        facts(
            ("parent", row(Swatch("circle"), parent) if parent else "none"),
            *((name, f"{value:.2f}") for name, value in reasons.climate.items()),
        ),
        Label("Candidates", "heading"),
        Grid(tuple(odds[:_MOST_LISTED])) if odds else "None",
        Label(f"and {len(odds) - _MOST_LISTED} rarer", "quiet") if len(odds) > _MOST_LISTED else None,
        Label("Ruled out", "heading") if reasons.ruled_out else None,
        facts(*((reason, _listed(ids)) for reason, ids in reasons.ruled_out.items())),
    )


def _listed(ids: list[str]) -> str:
    return ", ".join(ids[: 2 * _MOST_LISTED]) + ", ..." * (len(ids) > 2 * _MOST_LISTED)
