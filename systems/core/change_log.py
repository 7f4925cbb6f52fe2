"""Remembers what entities were like before they changed. Undo is built on this, both in games and in the editor."""

from collections.abc import Mapping
from typing import Any

from components import HexPos
from systems.core.esper_internals import components_by_type
from systems.core.resources import RESOURCES, try_resource

Components = Mapping[type, Any]


class ChangeLog:
    """The resource in which the hooks and the tile index note each entity before they change it.

    Only a game that offers undo has this resource, and that game must clear it regularly. The log misses changes to
    resources, and changes to the fields of a mutable component, because those need no call of esper.
    """

    def __init__(self) -> None:
        # The components that each changed entity had when the log was last cleared. A new entity had none.
        self.before: dict[int, Components] = {}
        # Copying the order of the tile index takes long on a large map, so it is done only on request.
        self.keeps_tile_order = False
        self._tile_order: list[HexPos] = []
        self._removed_hexes: set[HexPos] = set()

    def clear(self) -> None:
        self.before = {}
        self._tile_order = []
        self._removed_hexes = set()

    def note_change(self, entity: int) -> None:
        """Remembers an entity's components, unless older ones are remembered. Call this before changing the entity."""
        if entity not in self.before:
            self.before[entity] = components_by_type(entity).copy()

    def note_creation(self, entity: int) -> None:
        """Remembers that an entity is new, unless its older components are remembered."""
        self.before.setdefault(entity, {})

    def note_tile_removal(self, pos: HexPos, tiles: Mapping[HexPos, int]) -> None:
        """Remembers a tile, and its place in the index `tiles`. Call this before taking the tile out of the index."""
        self.note_change(tiles[pos])
        if self.keeps_tile_order:
            self._tile_order = self._tile_order or list(tiles)
            self._removed_hexes.add(pos)

    def removed_tiles(self) -> dict[HexPos, int]:
        """Returns the place that each removed tile had in the order of the tile index, lowest first."""
        return {pos: place for place, pos in enumerate(self._tile_order) if pos in self._removed_hexes}


def note_change(entity: int) -> None:
    """Notes an entity in the game's `ChangeLog`, if the game has one. Call this before changing the entity."""
    log = try_resource(ChangeLog)
    if log and entity != RESOURCES:
        log.note_change(entity)
