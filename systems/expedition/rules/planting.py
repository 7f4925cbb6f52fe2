"""Planting a seed. The preview and the real planting use the same PlantingPlan, so they cannot disagree."""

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
    """Everything that one planting would change."""

    cells: dict[HexPos, Cell] = field(default_factory=dict)
    """The new contents of each hex that changes."""
    veins: dict[int, Vein] = field(default_factory=dict)
    """The veins that are burnt back, as they will be afterwards, by entity."""
    wounds: dict[int, int] = field(default_factory=dict)
    """The wounds that each monster takes, by entity."""

    def apply_to(self, what_if: WhatIf) -> None:
        """Makes these changes on a copy of the game."""
        what_if.change_land(self.cells)
        what_if.veins |= self.veins
        for monster, wounds in self.wounds.items():
            what_if.wound(monster, wounds)
        what_if.remove_dead()


class PlantingSystem(esper.Processor):
    """Plants a seed from the hand.

    Reads Plant. Writes tiles, the veins, the monsters' Health, the Stores, Today and Planted.
    """

    def process(self, dt: float) -> None:
        for plant in inbox(Plant):
            now = WhatIf()
            if not refuses(why_not_plant(plant, now)):
                _carry_out(plant.seed, plan_planting(plant, now))


def _carry_out(seed: str, plan: PlantingPlan) -> None:
    set_cells(plan.cells)
    for entity, vein in plan.veins.items():
        place_vein(entity, vein)
    for monster, wounds in plan.wounds.items():
        wound(monster, wounds, "heroes")
    resource(Today).planted = True
    stores().seeds.remove(seed)
    party = party_state()
    party.shaped += [pos for pos in plan.cells if pos not in party.shaped]
    name = rules().entries(SeedRule).name_of(seed)
    emit(Planted(seed, tuple(plan.cells)))
    emit(Happened(f"{name}: {pluralize(len(plan.cells), 'hex')} planted."))


def why_not_plant(plant: Plant, what_if: WhatIf) -> str | None:
    """Returns the reason that this command would be refused, or None if the seed can be planted."""
    if plant.seed not in stores().seeds:
        return "You have no such seed."
    if not can_grow(plant.seed):
        return "That seed cannot grow in this world."
    if resource(Today).planted:
        return "You have planted today. One seed a day."
    if plant.pos.distance(what_if.here) > what_if.plant_reach:
        return f"Plant it within {pluralize(what_if.plant_reach, 'hex')} of the party."
    if _vein_to_burn(plant.seed, plant.pos, what_if) is not None:
        return None
    return _why_hex_is_skipped(plant.seed, plant.pos, what_if)


def plan_planting(plant: Plant, what_if: WhatIf) -> PlantingPlan:
    """Returns what a planting would change. Hexes of the seed's shape on which it cannot grow are left out."""
    rule = rules().entries(SeedRule)[plant.seed]
    plan = PlantingPlan()
    for offset in shape_of(plant.seed, plant.turns):
        pos = plant.pos + offset
        vein_entity = _vein_to_burn(plant.seed, pos, what_if)
        if vein_entity is not None:
            _burn_back(vein_entity, rule.burns_back, plan, what_if)
        elif _why_hex_is_skipped(plant.seed, pos, what_if) is None:
            plan.cells[pos] = planted_cell(plant.seed, what_if.land.cell_at(pos))
    if rule.wounds:
        plan.wounds = {monster: rule.wounds for monster, pos in what_if.monsters.items() if pos in plan.cells}
    return plan


def _why_hex_is_skipped(seed: str, pos: HexPos, what_if: WhatIf) -> str | None:
    if not is_known(pos):
        return "Nothing grows in the mist."
    if pos in landmark_hexes():
        return "Nothing grows over a beacon or a village."
    terrain = seed_terrain(seed)
    is_impassable = terrain is not None and not rules().terrain[terrain].passable
    if pos == what_if.here and (is_impassable or rules().entries(SeedRule)[seed].wounds):
        return "Not under your own feet."
    if is_impassable and pos in what_if.monsters.values():
        return "It does not grow under a monster. Plant it beside one, and push."
    return why_seed_fails(seed, what_if.land.cell_at(pos))


def _vein_to_burn(seed: str, pos: HexPos, what_if: WhatIf) -> int | None:
    """Returns the entity of the vein whose head is on this hex, if this seed burns veins back."""
    if rules().entries(SeedRule)[seed].burns_back:
        for entity, vein in what_if.veins.items():
            if vein.ahead and vein.behind[-1] == pos:
                return entity
    return None


def _burn_back(entity: int, hex_count: int, plan: PlantingPlan, what_if: WhatIf) -> None:
    """Adds to the plan that a vein loses its last `hex_count` hexes, which become clean land."""
    vein = what_if.veins[entity]
    new_head = max(0, vein.head - hex_count)
    for pos in filter(tile_at, vein.behind[new_head + 1 :]):
        cell = what_if.land.cell_at(pos).with_state(BLIGHTED, held=False)
        terrain = None if cell.site else burnt_terrain(rules())
        plan.cells[pos] = cell.with_terrain(terrain or cell.terrain)
    # A vein that moves back loses its progress into the next hex, but keeps any delay.
    progress = vein.progress if new_head == vein.head else min(0, vein.progress)
    # The root never burns. A vein that is too short waits one night for each hex that it lacks.
    nights_to_wait = hex_count - (vein.head - new_head)
    plan.veins[entity] = Vein(vein.line, new_head, progress - nights_to_wait * ONE_NIGHT)
