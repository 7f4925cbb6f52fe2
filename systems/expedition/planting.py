"""Planting a seed, from which the land beyond grows."""

import esper

from components import HexPos
from components.expedition.entries import SeedRule
from components.expedition.events import Happened, Plant, Revealed
from components.expedition.run_state import Stores
from components.expedition.tables import ShapingRule
from systems import add_tile, emit, inbox, resource, rules, stream, tile_at
from systems.expedition.queries.figures import beacons
from systems.expedition.queries.ground import can_plant_at, palette_of
from systems.expedition.queries.turn import refuses


class PlantingSystem(esper.Processor):
    """Reads Plant. Writes new tiles, Stores and Revealed."""

    def process(self, dt: float) -> None:
        for plant in inbox(Plant):
            if not refuses(_why_not(plant)):
                resource(Stores).seeds.remove(plant.seed)
                emit(Revealed(tuple(_grow(plant.pos, palette_of(plant.seed)))))
                emit(Happened(f"{rules().entries(SeedRule).name_of(plant.seed)} planted."))


def _why_not(plant: Plant) -> str | None:
    if plant.seed not in resource(Stores).seeds:
        return "You have no such seed."
    if not palette_of(plant.seed):
        return "That seed cannot grow in this world."
    return None if can_plant_at(plant.pos) else "Plant it on a tile at the edge of the known world."


def _grow(root: HexPos, palette: list[str]) -> list[HexPos]:
    """The plain coin toss: a child keeps its parent's terrain, or takes another of the palette."""
    rng, spared = stream("planting"), {pos for pos, _ in beacons()}
    grown = [(root, palette[0])]
    for parent, terrain in grown:
        others = [other for other in palette if other != terrain]
        for pos in parent.neighbors():
            if (
                tile_at(pos) is None
                and pos not in spared
                and pos.distance(root) <= rules().table(ShapingRule).seed_reach
            ):
                changes = others and rng.random() < rules().generation.change_chance
                grown.append((pos, rng.choice(others) if changes else terrain))
                add_tile(*grown[-1])
    return [pos for pos, _ in grown[1:]]
