"""Checks spawn points, and chooses their terrain. A spawn point marks a bare hex on which a tile can grow.

The new tile, called the child, grows from the neighbouring parent tile that its `SpawnPoint` names.
"""

from collections.abc import Callable, Collection, Iterable, Mapping
from functools import partial
from typing import NamedTuple

import esper
import numpy as np

from components import Growing, HexPos, SpawnPoint, Terrain, TileGrown, UserError
from components.features import BirthContext, Wild
from components.grid import DIRECTIONS
from systems import hex_rolls, inbox, resource, rules, tile_at
from systems.core.tiles import shared_terrain
from systems.generation.deck import dealt_terrains
from systems.generation.endless import EndlessWorld
from systems.generation.growth import GrowthModel, find_inside_candidates
from systems.terrain.climate import sample_climate
from systems.terrain.land import coordinate_arrays
from systems.terrain.tile_access import grown_terrain_at, note_generated


class SpawnPointSystem(esper.Processor):
    """Deletes each SpawnPoint entity whose hex is already taken or lies beyond the world.

    It reads TileGrown and the tag Growing, and does nothing in a frame that has neither.
    """

    def process(self, dt: float) -> None:
        if not (inbox(TileGrown) or esper.get_component(Growing)):
            return
        claimed_hexes = set()
        for entity, (pos, spawn_point) in sorted(esper.get_components(HexPos, SpawnPoint)):
            tile = tile_at(pos)
            if tile == entity:
                # Other code has given the spawn point a Terrain, so it is a tile already.
                esper.remove_component(entity, SpawnPoint)
                esper.try_remove_component(entity, Growing)
            elif tile:
                esper.delete_entity(entity, immediate=True)
            elif esper.has_component(entity, Growing):
                if pos in claimed_hexes or not rules().world.holds(*pos):
                    esper.delete_entity(entity, immediate=True)
                else:
                    claimed_hexes.add(pos)
                    _check_parent(pos, spawn_point.parent)
                    note_generated(pos)


def _check_parent(pos: HexPos, parent: object) -> None:
    """Raises a `UserError` unless `parent`, the hex that a new tile grows from, is a neighbour of `pos` or None."""
    is_neighbor = isinstance(parent, HexPos) and parent.distance(pos) == 1
    if parent is not None and not is_neighbor:
        raise UserError(f"The parent of the spawn point on {pos} must be a neighbouring HexPos, not {parent!r}.")


def choose_terrains(parents: Mapping[HexPos, HexPos | None]) -> dict[HexPos, Terrain]:
    """Returns the terrain of each new tile. `parents` maps each new hex to the hex that it grows from, or to None.

    A new tile keeps its parent's terrain or, with the probability `change_chance`, takes another terrain that fits
    there. The result also includes any older tile that the new tiles surround, if it thereby turns into an `inside`
    terrain, such as an oasis in a desert.
    """
    if not parents:
        return {}
    world = resource(EndlessWorld)
    grower = TileGrower(world.seed, world.growth, with_neighbors(parents))
    result = grower.grow(parents, grown_terrain_at, _is_wild)
    return {pos: shared_terrain(terrain) for pos, terrain in result.terrains.items()}


def with_neighbors(hexes: Iterable[HexPos]) -> set[HexPos]:
    """Returns these hexes and all of their neighbours."""
    return {nearby for pos in hexes for nearby in (pos, *pos.neighbors())}


def _is_wild(pos: HexPos) -> bool:
    """Returns whether a hex has a tile that the map editor generated, and that was never painted by hand."""
    tile = tile_at(pos)
    return tile is not None and esper.has_component(tile, Wild)


class GrowthResult(NamedTuple):
    """The outcome of growing one batch of new tiles."""

    # For each new tile, the terrains beside it when it grew, and the side of the parent tile that it grew from.
    births: dict[HexPos, BirthContext]
    # The terrain of each new tile, and of each older tile that has turned into an `inside` terrain, such as an oasis.
    terrains: dict[HexPos, str]


class TileGrower:
    """Chooses terrains for tiles that grow one by one, as in the editor, instead of in whole blocks.

    The climate and the random numbers of `hexes` are computed once, in advance. Only those hexes can be grown.
    """

    def __init__(self, seed: str, growth: GrowthModel, hexes: Collection[HexPos]) -> None:
        self._growth = growth
        self._index_of = {pos: index for index, pos in enumerate(hexes)}
        qs, rs = np.array(list(hexes), np.int64).reshape(-1, 2).T
        rolls = partial(hex_rolls, seed, qs=qs, rs=rs)
        climate = sample_climate(seed, growth.rules, qs, rs)
        self._suited = growth.suited(climate, qs.shape)
        self._change_rolls = rolls("change")
        self._pick_rolls = rolls("pick")
        self._dealt_at = partial(dealt_terrains, seed, growth)
        self._dealt = self._dealt_at(qs, rs)
        # For each hex, the `inside` terrains (such as an oasis) that it could become. Each is paired with the terrains
        # that must surround the hex for that to happen.
        self._inside_options: dict[HexPos, list[tuple[str, set[str]]]] = {}
        if "inside" not in growth.rules.generation.skip_passes:
            for terrain, hosts, wanted in find_inside_candidates(growth, climate, rolls, self._dealt != growth.none):
                host_ids = {growth.ids[host] for host in np.flatnonzero(hosts)}
                for pos in map(HexPos, qs[wanted].tolist(), rs[wanted].tolist()):
                    self._inside_options.setdefault(pos, []).append((growth.ids[terrain], host_ids))

    def grow(
        self,
        parents: Mapping[HexPos, HexPos | None],
        existing_terrain: Callable[[HexPos], str | None],
        is_wild: Callable[[HexPos], bool],
    ) -> GrowthResult:
        """Computes the terrain of a new tile on each hex in `parents`, without changing the game.

        `existing_terrain(pos)` returns the terrain of an older tile, or None if there is none. An older tile can turn
        into an `inside` terrain, such as an oasis, only if `is_wild(pos)` says that it was generated and not painted.
        """
        result = GrowthResult({}, {})

        def neighbor_terrains(pos: HexPos) -> tuple[str | None, ...]:
            return tuple([result.terrains.get(neighbor) or existing_terrain(neighbor) for neighbor in pos.neighbors()])

        # New tiles grow in three waves, by (q - r) % 3. Neighbours are never in the same wave, so the later of two
        # always sees the earlier one's terrain, and can obey `never_beside`.
        for wave in range(3):
            births = {}
            for pos, parent in parents.items():
                if (pos.q - pos.r) % 3 == wave:
                    parent_side = DIRECTIONS.index(parent - pos) if parent else None
                    births[pos] = BirthContext(neighbor_terrains(pos), parent_side)
            if births:
                result.births.update(births)
                result.terrains.update(self._choose_terrains(births))

        for pos in sorted(with_neighbors(result.births) & self._inside_options.keys()):
            inside_terrain = self._inside_terrain_for(pos, set(neighbor_terrains(pos)))
            if inside_terrain and (pos in result.births or is_wild(pos)):
                result.terrains[pos] = inside_terrain
        return result

    def _choose_terrains(self, births: dict[HexPos, BirthContext]) -> dict[HexPos, str]:
        """Returns a terrain id for each new tile, given its neighbours and its parent tile in `births`."""
        growth = self._growth
        indices = np.array([self._index_of[pos] for pos in births])
        neighbors, parents = growth.neighbors_and_parents(list(births.values()))
        if growth.rules.world.deck:
            # A tile does not take after a dealt parent, because that would add to the deck's exact counts.
            parent_hexes = [pos + DIRECTIONS[birth.parent_side or 0] for pos, birth in births.items()]
            parents[self._dealt_at(*coordinate_arrays(parent_hexes)) != growth.none] = growth.none
        fitting = growth.fitting(self._suited[indices], neighbors)
        chosen = growth.choose(parents, fitting, self._change_rolls[indices], self._pick_rolls[indices])
        chosen = np.where(self._dealt[indices] == growth.none, chosen, self._dealt[indices])
        return {pos: growth.ids[terrain] for pos, terrain in zip(births, chosen.tolist(), strict=True)}

    def _inside_terrain_for(self, pos: HexPos, neighbors: set[str | None]) -> str | None:
        """Returns the `inside` terrain, such as an oasis, that a hex with these neighbours turns into, or None.

        If several qualify, the one defined last wins. A hex beside another `inside` terrain never gets one.
        """
        accepting = [terrain for terrain, hosts in self._inside_options[pos] if neighbors <= hosts]
        if not accepting:
            return None
        terrain_rules = self._growth.rules.terrain
        is_alone = all(terrain_rules[neighbor].inside is None for neighbor in neighbors if neighbor)
        return accepting[-1] if is_alone else None
