"""Burning a firebreak, and planting land."""

import esper

from components import HexPos
from components.expedition.entries import SeedRule
from components.expedition.messages import Burn, Dusk, Happened, Plant, Revealed
from components.expedition.state import Stores
from components.expedition.tables import ShapingRule
from systems import add_tile, emit, inbox, resource, rules, set_terrain, stream, tile_at
from systems.expedition.company import beacons, refuses, the_party
from systems.expedition.ground import ashes, can_plant_at, kindling


class BurningSystem(esper.Processor):
    """Reads Burn. Writes Terrain and Dusk."""

    def process(self, dt: float) -> None:
        if not inbox(Burn):
            return
        doomed = kindling()
        too_late = None if the_party()[2].rested else "A fire takes a whole day, and this one is begun. End it first."
        if not refuses(too_late if doomed else "There is no wood beside the party to burn."):
            for pos in doomed:
                set_terrain(pos, ashes() or "")
            emit(Happened(f"The fire takes {len(doomed)} hexes. The Blight will be slow to cross them."))
            emit(Dusk())


class PlantingSystem(esper.Processor):
    """Reads Plant. Writes new tiles, Stores and Revealed."""

    def process(self, dt: float) -> None:
        for plant in inbox(Plant):
            if not refuses(_why_not(plant)):
                resource(Stores).seeds.remove(plant.seed)
                emit(Revealed(tuple(_grow(plant.pos, palette_of(plant.seed)))))
                emit(Happened(f"{rules().entries(SeedRule).name_of(plant.seed)} planted."))


def palette_of(seed: str) -> list[str]:
    rule = rules().entries(SeedRule)[seed]
    wild = {key: terrain for key, terrain in rules().terrain.items() if terrain.weight and terrain.inside is None}
    return [
        key for key, terrain in wild.items() if terrain.matches(key, rule.grows) and not terrain.matches(key, rule.but)
    ]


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
