"""Planting a seed. The preview and the planting itself both go by one Sowing."""

from dataclasses import dataclass, field

import esper

from components import Cell, HexPos
from components.expedition import Happened, Plant, Planted, SeedRule, Today, Vein
from components.expedition.run_state import BLIGHTED
from systems import emit, inbox, is_known, resource, rules, set_cells, tile_at
from systems.actors import wound
from systems.expedition.rules.descriptions import pluralize
from systems.expedition.rules.queries import landmark_hexes, party_state, refuses, stores
from systems.expedition.rules.seeds import burnt_terrain, can_grow, planted_cell, seed_terrain, shape_of, why_seed_fails
from systems.expedition.rules.veins import ONE_NIGHT, place_vein
from systems.expedition.rules.what_if import WhatIf


@dataclass
class PlantingPlan:
    """All that a planting does: the hexes that change, the veins that are burnt back, and the monsters' wounds."""

    cells: dict[HexPos, Cell] = field(default_factory=dict)
    veins: dict[int, Vein] = field(default_factory=dict)
    wounds: dict[int, int] = field(default_factory=dict)

    def apply_to(self, what_if: WhatIf) -> None:
        what_if.change_land(self.cells)
        what_if.veins |= self.veins
        for monster, wounds in self.wounds.items():
            what_if.wound(monster, wounds)
        what_if.remove_dead()


class PlantingSystem(esper.Processor):
    """Reads Plant. Writes tiles, the veins, the Stores, Today and Planted, and wounds monsters."""

    def process(self, dt: float) -> None:
        for plant in inbox(Plant):
            now = WhatIf()
            if refuses(why_not_plant(plant, now)):
                continue
            sowing = plan_planting(plant, now)
            set_cells(sowing.cells)
            for entity, vein in sowing.veins.items():
                place_vein(entity, vein)
            for monster, wounds in sowing.wounds.items():
                wound(monster, wounds, "heroes")
            resource(Today).planted = True
            stores().seeds.remove(plant.seed)
            party_state().shaped += [pos for pos in sowing.cells if pos not in party_state().shaped]
            name = rules().entries(SeedRule).name_of(plant.seed)
            emit(Planted(plant.seed, tuple(sowing.cells)))
            emit(Happened(f"{name}: {pluralize(len(sowing.cells), 'hex')} planted."))


def why_not_plant(plant: Plant, what_if: WhatIf) -> str | None:
    if plant.seed not in stores().seeds:
        return "You have no such seed."
    if not can_grow(plant.seed):
        return "That seed cannot grow in this world."
    if resource(Today).planted:
        return "You have planted today. One seed a day."
    if plant.pos.distance(what_if.here) > what_if.plant_reach:
        return f"Plant it within {pluralize(what_if.plant_reach, 'hex')} of the party."
    if _vein_burnt_at(plant.seed, plant.pos, what_if) is not None:
        return None
    return _obstacle(plant.seed, plant.pos, what_if)


def plan_planting(plant: Plant, what_if: WhatIf) -> PlantingPlan:
    """The seed's shape grows, less the hexes on which it cannot take."""
    rule = rules().entries(SeedRule)[plant.seed]
    sowing = PlantingPlan()
    for offset in shape_of(plant.seed, plant.turns):
        pos = plant.pos + offset
        entity = _vein_burnt_at(plant.seed, pos, what_if)
        if entity is not None:
            _burn_back(entity, rule.burns_back, sowing, what_if)
        elif _obstacle(plant.seed, pos, what_if) is None:
            sowing.cells[pos] = planted_cell(plant.seed, what_if.land.cell_at(pos))
    if rule.wounds:
        sowing.wounds = {monster: rule.wounds for monster, pos in what_if.monsters.items() if pos in sowing.cells}
    return sowing


def _obstacle(seed: str, pos: HexPos, what_if: WhatIf) -> str | None:
    if not is_known(pos):
        return "Nothing grows in the mist."
    if pos in landmark_hexes():
        return "Nothing grows over a beacon or a village."
    terrain = seed_terrain(seed)
    closes_the_hex = terrain is not None and not rules().terrain[terrain].passable
    if pos == what_if.here and (closes_the_hex or rules().entries(SeedRule)[seed].wounds):
        return "Not under your own feet."
    if closes_the_hex and pos in what_if.monsters.values():
        return "It does not grow under a monster. Plant it beside one, and push."
    return why_seed_fails(seed, what_if.land.cell_at(pos))


def _vein_burnt_at(seed: str, pos: HexPos, what_if: WhatIf) -> int | None:
    """The entity of the vein whose head is on this hex, if this seed burns veins back."""
    if rules().entries(SeedRule)[seed].burns_back:
        for entity, vein in what_if.veins.items():
            if vein.ahead and vein.behind[-1] == pos:
                return entity
    return None


def _burn_back(entity: int, hexes: int, sowing: PlantingPlan, what_if: WhatIf) -> None:
    """The root never burns, so a vein that is too short to be burnt back waits there for the difference."""
    vein = what_if.veins[entity]
    head = max(0, vein.head - hexes)
    for pos in filter(tile_at, vein.behind[head + 1 :]):
        cell = what_if.land.cell_at(pos).with_state(BLIGHTED, held=False)
        terrain = None if cell.site else burnt_terrain(rules())
        sowing.cells[pos] = cell.with_terrain(terrain or cell.terrain)
    progress = vein.progress if head == vein.head else min(0, vein.progress)
    waiting = hexes - (vein.head - head)
    sowing.veins[entity] = Vein(vein.line, head, progress - waiting * ONE_NIGHT)
