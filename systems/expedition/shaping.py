"""Shaping the land: burning a firebreak, and planting a seed."""

import esper

from components import HexPos
from components.expedition import Burn, Happened, Plant, SeedRule
from components.expedition.events import Planted
from components.expedition.tables import ShapingRule
from components.grid import flood
from systems import (
    add_tile,
    emit,
    in_world,
    inbox,
    is_known,
    rules,
    set_state,
    set_terrains,
    stream,
    terrain_at,
    terrain_rule_at,
    tile_at,
)
from systems.actors import end_turn, reveal
from systems.expedition.beacons import beacons
from systems.expedition.party import here, party_mover, refuses, stores


class BurningSystem(esper.Processor):
    """Reads Burn. Writes Terrain, and ends the turn."""

    def process(self, dt: float) -> None:
        if not inbox(Burn):
            return
        doomed = kindling()
        too_late = None if party_mover().rested else "A fire takes a whole day, and this one is begun. End it first."
        if not refuses(too_late if doomed else "There is no wood beside the party to burn."):
            set_terrains(doomed, ashes() or "")
            emit(Happened(f"The fire takes {len(doomed)} hexes. The Blight will be slow to cross them."))
            end_turn()


class PlantingSystem(esper.Processor):
    """Reads Plant. Writes new tiles, the Stores and Planted."""

    def process(self, dt: float) -> None:
        for plant in inbox(Plant):
            if not refuses(_why_not(plant)):
                stores().seeds.remove(plant.seed)
                reveal(set(grown := _grow(plant.pos, palette_of(plant.seed))))
                if "planted" in rules().state:
                    set_state(grown, "planted")
                emit(Planted(plant.seed))
                emit(Happened(f"{rules().entries(SeedRule).name_of(plant.seed)} planted."))


def ashes() -> str | None:
    return next((key for name in rules().table(ShapingRule).leaves for key in rules().terrains_named(name)), None)


def kindling() -> list[HexPos]:
    """What a fire would take if the party lit one now."""
    rule, start = rules().table(ShapingRule), here()

    def catches(pos: HexPos) -> bool:
        near = pos.distance(start) <= rule.fire_reach and is_known(pos)
        return near and terrain_rule_at(pos).matches(terrain_at(pos), rule.burns)

    return list(flood(start, catches))[1:] if ashes() else []


def can_plant_at(pos: HexPos) -> bool:
    return is_known(pos) and any(tile_at(near) is None and in_world(near) for near in pos.neighbors())


def palette_of(seed: str) -> list[str]:
    rule = rules().entries(SeedRule)[seed]
    wild = {key: terrain for key, terrain in rules().terrain.items() if terrain.weight and terrain.inside is None}
    return [
        key for key, terrain in wild.items() if terrain.matches(key, rule.grows) and not terrain.matches(key, rule.but)
    ]


def _why_not(plant: Plant) -> str | None:
    if plant.seed not in stores().seeds:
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
                and in_world(pos)
                and pos not in spared
                and pos.distance(root) <= rules().table(ShapingRule).seed_reach
            ):
                changes = others and rng.random() < rules().generation.change_chance
                grown.append((pos, rng.choice(others) if changes else terrain))
                add_tile(*grown[-1])
    return [pos for pos, _ in grown[1:]]
