"""Planting a seed. The preview and the planting itself both go by `sowing`."""

from dataclasses import dataclass

import esper

from components import HexPos, Notice
from components.expedition import Happened, Plant, Planted, SeedRule, ShapingRule, Today
from components.grid import flood
from systems import emit, in_world, inbox, is_known, resource, rules, set_terrains, stream, tile_at
from systems.actors import reveal, stat
from systems.core.tiles import cell_at, set_traces
from systems.expedition.beacons import beacons
from systems.expedition.blight import is_blighted, roots
from systems.expedition.party import here, party_stat, party_state, refuses, stores, the_party
from systems.expedition.seeds.hand import can_grow, palette_of, sown
from systems.expedition.words import counted
from systems.generation.generation_system import grow_tile
from systems.land.forecast import traces_in


@dataclass(frozen=True)
class Sowing:
    """What may come of planting, as far as known land tells. Something unseen may yet stand in its way.

    `odds` has the planted hex and its children, each with the chance that it becomes the first of the `palette`.
    `beyond` has the unknown hexes that the growth runs on to, the nearest first.
    """

    seed: str
    root: HexPos
    palette: tuple[str, ...]
    odds: dict[HexPos, float]
    beyond: tuple[HexPos, ...]

    @property
    def tosses(self) -> list[HexPos]:
        return [pos for pos, chance in self.odds.items() if chance < 1]


class PlantingSystem(esper.Processor):
    """Reads Plant. Writes tiles, the Stores, Today and Planted."""

    def process(self, dt: float) -> None:
        for plant in inbox(Plant):
            if refuses(why_not_plant(plant)):
                continue
            price = len(set(plant.sure) & set(sowing(plant.seed, plant.pos).tosses))
            resource(Today).planted = True
            if not (grown := _grow(sowing(plant.seed, plant.pos, plant.sure))):
                emit(Notice("Nothing could grow there, so you keep the seed."))
                continue
            stores().seeds.remove(plant.seed)
            stores().focus -= price
            party_state().shaped += [pos for pos in grown if pos not in party_state().shaped]
            emit(Planted(plant.seed, tuple(grown)))
            emit(Happened(f"{rules().entries(SeedRule).name_of(plant.seed)}: {counted(len(grown), 'hex')} planted."))


def beds() -> list[HexPos]:
    """The hexes within the party's reach."""
    return list(filter(in_world, here().spiral(_reach())))


def _reach() -> int:
    return party_stat("plant_reach", rules().table(ShapingRule).plant_reach)


def toss_chance() -> float:
    return min(1, max(0, stat(the_party(), "toss", rules().table(ShapingRule).toss)))


def sowing(seed: str, root: HexPos, sure: tuple[HexPos, ...] = ()) -> Sowing:
    palette, toss, reach = tuple(palette_of(seed)), toss_chance(), rules().table(ShapingRule).seed_reach

    def takes(pos: HexPos) -> bool:
        return _obstacle(seed, pos, seen=is_known(pos)) is None

    def runs_on(pos: HexPos) -> bool:
        return bool(palette) and not is_known(pos) and pos.distance(root) <= reach and takes(pos)

    # In the unknown, a child that fails its toss takes another terrain of the seed's, if there is one.
    odds = {root: 1.0} | {
        pos: 1.0 if pos in sure or (len(palette) == 1 and not is_known(pos)) else toss
        for pos in filter(takes, root.neighbors())
    }
    return Sowing(seed, root, palette, odds, tuple(pos for pos in flood(root, runs_on) if pos not in odds))


def why_not_plant(plant: Plant) -> str | None:
    if plant.seed not in stores().seeds:
        return "You have no such seed."
    if not can_grow(plant.seed):
        return "That seed cannot grow in this world."
    if resource(Today).planted:
        return "You have planted today. One seed a day."
    if plant.pos.distance(here()) > _reach():
        return f"Plant it within {counted(_reach(), 'hex')} of the party."
    if plant.sure and len(set(plant.sure) & set(sowing(plant.seed, plant.pos).tosses)) > stores().focus:
        return "Not enough Focus."
    return _obstacle(plant.seed, plant.pos, seen=is_known(plant.pos))


def _obstacle(seed: str, pos: HexPos, *, seen: bool) -> str | None:
    """Of a hex that is not `seen`, only what the player knows anyway counts."""
    if not in_world(pos):
        return "The world ends there."
    if any(pos == at for at, _ in beacons()):
        return "Nothing grows over a beacon."
    if pos in roots():
        return "Nothing grows over a root."
    if not seen:
        return None
    cell, palette = cell_at(pos), palette_of(seed)
    if cell.site or is_blighted(pos):
        return f"Nothing grows over {'a site' if cell.site else 'the Blight'}."
    if not cell.words(rules()).isdisjoint(rules().entries(SeedRule)[seed].spares):
        return f"It does not take on {rules().terrain.name_of(cell.terrain).lower()}."
    return (
        "Not under your own feet." if pos == here() and palette and not rules().terrain[palette[0]].passable else None
    )


def _grow(sowing: Sowing) -> list[HexPos]:
    rng, first = stream("planting"), next(iter(sowing.palette), None)
    terrains: dict[HexPos, str | None] = {}

    def other_than(terrain: str | None) -> str | None:
        return rng.choice([other for other in sowing.palette if other != terrain] or [terrain])

    for pos, chance in sowing.odds.items():
        # Sure children draw too, so that spending Focus changes no other child's luck.
        if rng.random() < chance:
            terrains[pos] = first
        elif first and not is_known(pos):
            terrains[pos] = None
    terrains = {pos: terrain or other_than(first) if first else None for pos, terrain in terrains.items()}
    for pos in sowing.beyond:
        parent = next(terrains[near] for near in pos.neighbors() if near in terrains)
        terrains[pos] = other_than(parent) if rng.random() < rules().generation.change_chance else parent
    grown = {pos: terrain for pos, terrain in terrains.items() if _obstacle(sowing.seed, pos, seen=True) is None}
    for pos, terrain in grown.items():
        if tile_at(pos) is None:
            grow_tile(pos, terrain)
        cell = sown(sowing.seed, cell_at(pos), terrain)
        set_terrains([pos], cell.terrain)
        set_traces({pos: traces_in(cell)})
    reveal(set(terrains))
    return list(grown)
