"""Keeps from the generation system the spawn points that cannot grow.
Chooses the terrain of spawn points: each child grows from the parent that its spawn point names."""

from collections.abc import Callable, Collection, Iterable, Mapping
from functools import partial
from typing import NamedTuple

import esper
import numpy as np

from components import Growing, HexPos, SpawnPoint, Terrain, TileGrown, UserError
from components.features import BirthContext, Wild
from components.grid import DIRECTIONS
from systems import inbox, resource, rules, tile_at
from systems.core.randomness import hex_rolls
from systems.core.tiles import shared_terrain
from systems.generation.endless import EndlessWorld
from systems.generation.growth import GrowthModel
from systems.generation.terrain_passes import wishes
from systems.terrain.climate import sample_climate
from systems.terrain.queries import grown_terrain_at


class SpawnPointSystem(esper.Processor):
    """Reads TileGrown. Deletes the spawn points that cannot grow: their hex is taken, or lies beyond the world."""

    def process(self, dt: float) -> None:
        if not (inbox(TileGrown) or esper.get_component(Growing)):
            return
        claimed = set()
        for entity, (pos, spawn_point) in sorted(esper.get_components(HexPos, SpawnPoint)):
            is_growing = esper.has_component(entity, Growing)
            if tile_at(pos) == entity:
                esper.remove_component(entity, SpawnPoint)
                esper.try_remove_component(entity, Growing)
            elif tile_at(pos) or (is_growing and (pos in claimed or not rules().world.holds(*pos))):
                esper.delete_entity(entity, immediate=True)
            elif is_growing:
                claimed.add(pos)
                _check_parent(pos, spawn_point.parent)


def _check_parent(pos: HexPos, parent: object) -> None:
    if parent is not None and not (isinstance(parent, HexPos) and parent.distance(pos) == 1):
        raise UserError(f"The parent of the spawn point on {pos} must be a neighbouring HexPos, not {parent!r}.")


class Sprouted(NamedTuple):
    """The children's births, and the terrain of each child and of each tile that an `inside` terrain took."""

    births: dict[HexPos, BirthContext]
    terrain: dict[HexPos, str]


class Soil:
    """The climate and the rolls of some hexes, found once for all the growing that is done on them."""

    def __init__(self, seed: str, growth: GrowthModel, hexes: Collection[HexPos]) -> None:
        self._growth = growth
        self._places = {pos: place for place, pos in enumerate(hexes)}
        qs, rs = np.array(list(hexes), np.int64).reshape(-1, 2).T
        rolls = partial(hex_rolls, seed, qs=qs, rs=rs)
        climate = sample_climate(seed, growth.rules, qs, rs)
        self._suited = growth.suited(climate, qs.shape)
        self._change_rolls, self._pick_rolls = rolls("change"), rolls("pick")
        self._dealt = deck.at(qs, rs) if (deck := growth.deck(seed)) else None
        self._wishes: dict[HexPos, list[tuple[str, set[str]]]] = {}
        if "inside" not in growth.rules.generation.skip_passes:
            for index, welcome, wanted in wishes(growth, climate, rolls):
                wish = growth.ids[index], {growth.ids[other] for other in np.flatnonzero(welcome)}
                for pos in map(HexPos, qs[wanted].tolist(), rs[wanted].tolist()):
                    self._wishes.setdefault(pos, []).append(wish)

    def sprout(
        self,
        children: Mapping[HexPos, HexPos | None],
        standing: Callable[[HexPos], str | None],
        grew_wild: Callable[[HexPos], bool],
    ) -> Sprouted:
        """Grow children on bare hexes. `standing` gives a tile's terrain; only those that `grew_wild` may change."""
        grown = Sprouted({}, {})

        def beside(pos: HexPos) -> tuple[str | None, ...]:
            return tuple([grown.terrain.get(near) or standing(near) for near in pos.neighbors()])

        # No two hexes of one turn are neighbours, so each can heed the bans of all that stand.
        for turn in range(3):
            births = {
                pos: BirthContext(beside(pos), DIRECTIONS.index(parent - pos) if parent else None)
                for pos, parent in children.items()
                if (pos.q - pos.r) % 3 == turn
            }
            if births:
                grown.births.update(births)
                grown.terrain.update(self._choose(births))

        touched = {near for pos in grown.births for near in (pos, *pos.neighbors()) if near in self._wishes}
        for pos in sorted(touched):
            sides = set(beside(pos))
            takers = [terrain for terrain, welcome in self._wishes[pos] if sides <= welcome]
            alone = takers and all(self._growth.rules.terrain[side].inside is None for side in sides if side)
            if alone and (pos in grown.births or grew_wild(pos)):
                grown.terrain[pos] = takers[-1]
        return grown

    def _choose(self, births: dict[HexPos, BirthContext]) -> dict[HexPos, str]:
        growth, places = self._growth, np.array([self._places[pos] for pos in births])
        sides = growth.indices([(*birth.beside, birth.parent) for birth in births.values()])
        fitting = growth.fitting(self._suited[places], sides[:6])
        chosen = growth.choose(sides[6], fitting, self._change_rolls[places], self._pick_rolls[places])
        if self._dealt is not None:
            # A tile that grew before the world was made smaller has no card.
            chosen = np.where(self._dealt[places] == growth.none, chosen, self._dealt[places])
        return {pos: growth.ids[index] for pos, index in zip(births, chosen.tolist(), strict=True)}


def choose_terrains(parents: Mapping[HexPos, HexPos | None]) -> dict[HexPos, Terrain]:
    """The terrain of each of these bare hexes, and of any older tile that they enclose and so change.

    A child keeps its parent's terrain or, with the rules' `change_chance`, takes another that fits there.
    """
    if not parents:
        return {}
    world = resource(EndlessWorld)
    soil = Soil(world.seed, world.growth, surroundings(parents))
    grown = soil.sprout(parents, grown_terrain_at, _grew_wild)
    return {pos: shared_terrain(terrain) for pos, terrain in grown.terrain.items()}


def surroundings(hexes: Iterable[HexPos]) -> set[HexPos]:
    return {near for pos in hexes for near in (pos, *pos.neighbors())}


def _grew_wild(pos: HexPos) -> bool:
    tile = tile_at(pos)
    return tile is not None and esper.has_component(tile, Wild)
