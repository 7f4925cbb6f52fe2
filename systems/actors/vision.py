"""How far actors see, and what blocks their sight."""

from collections.abc import Callable, Iterable
from functools import partial

import esper

from components import Fog, HexPos, field_of_view
from components.actors import Vision
from components.cell import Cells
from components.grid.sight import has_clear_line
from systems import rules, try_resource
from systems.actors.queries import position_of, stat
from systems.core.fog import own_fog
from systems.terrain.tile_access import cell_at
from systems.terrain.tile_grid import edge_blocks_sight

_MAX_SIGHT = 16

# A hex from which somebody looks, and how many hexes far they see.
Viewpoint = tuple[HexPos, int]


def sight_of(entity: int, at: HexPos | None = None) -> int:
    """Returns how many hexes far an actor sees, from 1 to 16. Pass `at` to ask about another position.

    The radius is the stat "sight", whose base is the actor's `Vision.radius`.
    """
    radius = esper.component_for_entity(entity, Vision).radius
    return max(1, min(_MAX_SIGHT, round(stat(entity, "sight", radius, at))))


def can_see(entity: int, pos: HexPos, at: HexPos | None = None) -> bool:
    """Returns whether a hex is within an actor's sight radius, with a clear line of sight to it.

    Pass `at` to ask whether the actor would see the hex from another position.
    """
    origin = at or position_of(entity)
    return origin.distance(pos) <= sight_of(entity, origin) and has_clear_line(origin, pos, *_sight_blockers({}))


def has_known_clear_line(a: HexPos, b: HexPos, cells: Cells, faction: str | None) -> bool:
    """Returns whether `a` can see `b`. If a faction knows both hexes, land that it does not know blocks the line."""
    hex_blocks_sight, edge_test = _sight_blockers(cells)
    fog = try_resource(Fog) or own_fog(faction)
    if fog is None or a not in fog.known or b not in fog.known:
        return has_clear_line(a, b, hex_blocks_sight, edge_test)
    return has_clear_line(a, b, lambda pos: pos not in fog.known or hex_blocks_sight(pos), edge_test)


def hexes_seen_from(viewpoints: Iterable[Viewpoint]) -> set[HexPos]:
    """Returns every hex that can be seen from any of the viewpoints."""
    seen: set[HexPos] = set()
    for pos, radius in viewpoints:
        seen.update(field_of_view(pos, radius, *_sight_blockers({})))
    return seen


def _sight_blockers(cells: Cells) -> tuple[Callable[[HexPos], bool], Callable[[HexPos, HexPos], bool] | None]:
    """Returns two functions for a line-of-sight check: whether a hex blocks sight, and whether an edge does.

    `cells` maps hexes to contents that replace the real ones. The second function is None if no edge in the rules
    blocks sight.
    """
    current_rules = rules()

    def hex_blocks_sight(pos: HexPos) -> bool:
        cell = cells.get(pos) or cell_at(pos)
        return cell.blocks_sight(current_rules)

    has_walls = any(edge.blocks_sight for edge in current_rules.edge.values())
    edge_test = partial(edge_blocks_sight, cells=cells) if has_walls else None
    return hex_blocks_sight, edge_test
