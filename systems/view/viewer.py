"""Says what the *viewer* knows. The viewer is the side whose fog the window shows.

Everything that is drawn reads the land through this module, as the viewer last saw it. Play must not depend on the
viewer, so these functions raise an error in the phases "rules" and "generation".
"""

from collections.abc import Mapping
from typing import Any

import esper

from components import Fog, HexPos, Notice, Place, Sound, Sprite, Terrain
from components.actors import Faction, MemberOf
from components.cell import EMPTY_CELL, Cell, cell_of
from components.grid import Point
from components.grid.borders import hexes_of
from components.messages import FogChanged
from components.ui.view_state import Viewer
from systems.core.esper_internals import components_by_type
from systems.core.fog import all_fogs, is_scenery, own_fog, place_of, remembered_components
from systems.core.messages import MessageQueue, inbox
from systems.core.resources import RESOURCES, try_resource
from systems.core.tiles import Tiles, default_sprite
from systems.terrain.tile_grid import edge_between

# `drawn_at` gives this point, in world pixels, for an entity that the viewer cannot see.
NOWHERE = (1e18, 1e18)
_BEYOND_ANY_MAP = 1e14


def viewed_fog() -> Fog | None:
    """Returns the fog that the window shows, or None if it shows everything."""
    resources = components_by_type(RESOURCES)
    if resources[MessageQueue].in_play_phases:
        raise RuntimeError("A rule of play cannot ask what the window shows. Use fog_of(faction) or is_known.")
    shared: Fog | None = resources.get(Fog)
    viewer = resources.get(Viewer)
    if viewer is None:
        return shared
    if viewer.faction is None:
        return None
    fog = shared or own_fog(viewer.faction)
    return Fog(faction=viewer.faction) if fog is None and all_fogs() else fog


def hiding_fog() -> Fog | None:
    """Returns the fog that the window shows if something on known land can be hidden by it, and otherwise None."""
    fog = viewed_fog()
    return fog if fog and not fog.stays_lifted else None


def faction_fog() -> Fog | None:
    """Returns the fog that the window shows if it is one faction's own, and otherwise None.

    Such a fog keeps secrets between players, so it is stricter than the shared fog, which lets landmarks, cliffs and
    forecasts hint at what lies ahead.
    """
    fog = viewed_fog()
    return fog if fog and fog.faction is not None else None


def viewed_faction() -> str | None:
    """Returns the faction that was last given to `view_as`, or None. Call this only to draw or to take input."""
    # This call raises the error if a rule of play is asking.
    viewed_fog()
    viewer = try_resource(Viewer)
    return viewer.faction if viewer else None


def viewer_knows(pos: HexPos) -> bool:
    """Returns whether the window shows a tile on a hex, in view or from memory. Call this only to draw or take input.

    Wash([pos for pos in flooded if viewer_knows(pos)], "#3d8bff")
    """
    return shown_tile(pos) is not None


def viewer_sees(target: int | Place) -> bool:
    """Returns whether the window's fog leaves an entity, a hex, an edge or a corner in view.

        [Tag(pos, name.text) for unit, (pos, name) in esper.get_components(HexPos, Name) if viewer_sees(unit)]

    A faction always sees its own units. Call this only to draw or to take input: rules and bots use `fog_of`.
    """
    fog = viewed_fog()
    if fog is None:
        return True
    if not isinstance(target, int):
        return not fog.in_view.isdisjoint(hexes_of(target))
    membership = esper.try_component(target, MemberOf)
    body = membership.group if membership else target
    place = place_of(body)
    return place is not None and shows_entity(fog, body, place)


def is_secret(pos: HexPos) -> bool:
    """Returns whether the window shows a faction's own fog, and that faction does not have this hex in view."""
    fog = faction_fog()
    return fog is not None and pos not in fog.in_view


def shows_entity(fog: Fog, entity: int, place: Place) -> bool:
    """Returns whether a fog lets its side see an entity that is on `place`."""
    if not fog.in_view.isdisjoint(hexes_of(place)):
        return True
    if fog.faction is None or is_scenery(entity):
        return False
    return esper.try_component(entity, Faction) == Faction(fog.faction)


def is_hidden_point(point: Place | Point) -> bool:
    """Returns whether a point was computed from the position that `drawn_at` gives for a hidden entity."""
    return not isinstance(point, Place) and max(map(abs, point)) > _BEYOND_ANY_MAP


def is_for_viewer(event: Notice | Sound) -> bool:
    """Returns whether a notice or a sound may reach the viewer, given the faction and the place that it names."""
    faction = viewed_faction()
    if faction is not None and event.faction not in (None, faction):
        return False
    return event.place is None or viewer_sees(event.place)


def shown_tile(pos: HexPos) -> Mapping[type, Any] | None:
    """Returns the components of a tile, by class, as the viewer last saw them. Returns None if it knows no tile."""
    fog = viewed_fog()
    if fog:
        if pos not in fog.known:
            return None
        if pos in fog.tiles and pos not in fog.in_view:
            components = remembered_components(fog.tiles[pos])
            return {Sprite: default_sprite(components[Terrain].id), **components} if components else None
    tile = components_by_type(RESOURCES)[Tiles].at.get(pos)
    return None if tile is None else components_by_type(tile)


def shown_cell(pos: HexPos) -> Cell:
    """Returns a hex's `Cell` as the viewer last saw it. The cell is empty if the viewer knows no tile there."""
    tile = shown_tile(pos)
    return cell_of(tile[Terrain].id, tile, grown=True) if tile else EMPTY_CELL


def shown_edge(a: HexPos, b: HexPos) -> str | None:
    """Returns the id of the `[edge.ID]` between two neighbouring hexes, as the viewer last saw those hexes."""
    if faction_fog() and not (viewer_knows(a) and viewer_knows(b)):
        return None
    fog = viewed_fog()
    remembered = {pos: shown_cell(pos) for pos in (a, b) if pos in fog.tiles} if fog and fog.tiles else {}
    return edge_between(a, b, remembered)


def without_unseen_changes(changed: list[HexPos]) -> list[HexPos]:
    """Returns those of the hexes whose tiles have just changed that the viewer should now see differently."""
    fog = faction_fog() if changed else None
    if fog is None:
        return changed
    # The hexes are sorted because they animate in this order, and esper's own order depends on hidden entities too.
    return sorted(pos for pos in changed if pos in fog.in_view or (pos in fog.known and pos not in fog.tiles))


def fog_changes() -> list[HexPos]:
    """Returns the hexes from which the viewer's fog has lifted in this frame, or to which it has returned."""
    events = inbox(FogChanged)
    if not events:
        return []
    fog = viewed_fog()
    faction = fog.faction if fog else None
    return [pos for event in events if event.faction in (None, faction) for pos in event.hexes]
