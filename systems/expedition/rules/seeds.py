"""Seed cards: which ones the party is dealt, what shape each has, and what planting one does to the land.

The preview and the real planting use the same PlantingPlan, so they cannot disagree.
"""

from dataclasses import dataclass, field
from typing import Literal

import esper
from pydantic import Field

from components import Cell, Document, HexPos, Rules, Seed, Turn
from components.expedition import Happened, MonsterRule, Plant, Planted, SeedRule, ShapingRule, Today, Vein
from components.expedition.run_state import BLIGHTED, BURNING, PLANTED
from components.expedition.tables import SeedId
from components.grid import DIRECTIONS
from systems import cached, draw_weighted, emit, hex_rolls, inbox, is_known, resource, rules, set_cells, stream, tile_at
from systems.actors import perks_of, rule_of, stat, wound
from systems.expedition.rules.descriptions import pluralize
from systems.expedition.rules.effects import PartyEffect
from systems.expedition.rules.queries import (
    beacons_lit,
    heroes,
    landmark_hexes,
    party_stat,
    party_state,
    refuses,
    stores,
    the_party,
)
from systems.expedition.rules.spawning import guardian_kind
from systems.expedition.rules.veins import ONE_NIGHT, place_vein
from systems.expedition.rules.what_if import WhatIf

# The value that a bot puts on gaining one seed card, in gold coins.
_SEED_WORTH = 7


def deal_seeds() -> None:
    """Replaces the party's hand of seed cards with new ones, all of different kinds."""
    hand_size = party_stat("most_seeds", rules().table(ShapingRule).most_seeds)
    hand = _guaranteed_seeds()[:hand_size]
    others = {seed: weight for seed, weight in _seed_weights().items() if seed not in hand}
    hand += draw_weighted(stream("seeds"), others, hand_size - len(hand))
    # The seed cards are sorted into the order in which the rules define them.
    stores().seeds = [seed for seed in rules().entries(SeedRule) if seed in hand]


def _guaranteed_seeds() -> list[str]:
    """Returns the seed cards that are dealt before any random ones, the most important first.

    The first is the seed that the beacon's guardian is weak against. The first hand of a run also gets the seed of each
    hero's class and, in the player's first run, every other kind for which there is room.
    """
    seeds = []
    guardian = guardian_kind(beacons_lit())
    feared = rules().entries(MonsterRule)[guardian].fears if guardian else None
    if feared and feared in _seed_weights():
        seeds.append(feared)
    if beacons_lit() == 0:
        class_seeds = [rule_of(hero).seed for hero in heroes()]
        seeds += [seed for seed in class_seeds if seed and can_grow(seed)]
        if party_state().first_run:
            seeds += _seed_weights()
    return list(dict.fromkeys(seeds))


def _seed_weights() -> dict[str, float]:
    """Returns the kinds of seed that can be dealt in this world, with their weights."""
    return {seed: rule.weight for seed, rule in rules().entries(SeedRule).items() if rule.weight and can_grow(seed)}


def give_seed(seed: str) -> None:
    """Adds the seed card with this id to the party's hand. The whole hand is replaced when the next beacon is lit."""
    stores().seeds.append(seed)


def shape_of(seed: str, turns: int = 0) -> list[HexPos]:
    """Returns the hexes that a kind of seed card currently covers, as offsets from the hex on which it is planted.

    The middle, `HexPos(0, 0)`, comes first. Each of its six neighbours is included with the chance `shaping.toss`. The
    rolls depend only on the world seed, the leg of the run and the kind of seed, so they are the same all through a
    leg. `turns` rotates the shape counter-clockwise, by sixths of a circle, as in `Plant`.
    """
    chance = stat(the_party(), "toss", rules().table(ShapingRule).toss)
    rolls = _side_rolls(f"shape {beacons_lit()} {seed}")
    neighbors = [DIRECTIONS[(side + turns) % 6] for side, roll in enumerate(rolls) if roll < chance]
    return [HexPos(0, 0), *neighbors]


@cached(Seed)
def _side_rolls(name: str) -> tuple[float, ...]:
    return tuple(hex_rolls(resource(Seed).text, name, range(6), [0] * 6))


def seed_number(seed: str, key: Literal["wounds", "burns_back"], what_if: WhatIf) -> int:
    """Returns one of the numbers of a seed's rule, with every `seed_bonus` that the party has added to it."""
    number: int = getattr(rules().entries(SeedRule)[seed], key)
    for bonuses in what_if.perk_values(what_if.party, "seed_bonus"):
        if seed in bonuses:
            number += getattr(bonuses[seed], key)
    return max(0, number)


@cached(Rules)
def seed_terrain(seed: str) -> str | None:
    """Returns the id of the terrain that a seed card grows, or None if no terrain matches the seed's `grows`.

    If several terrains match, one that the world generator also places is preferred.
    """
    rule = rules().entries(SeedRule)[seed]
    terrains = rules().terrain
    matching = [key for word in rule.grows for key in terrains if terrains[key].matches(key, [word])]
    allowed = [key for key in matching if not terrains[key].matches(key, rule.but)] or matching
    wild = [key for key in allowed if terrains[key].weight and terrains[key].inside is None]
    return next(iter(wild or allowed), None)


def can_grow(seed: str) -> bool:
    """Returns whether a seed can change anything in this world, whose rules may lack the seed's terrain."""
    rule = rules().entries(SeedRule)[seed]
    return bool(seed_terrain(seed) if rule.grows else rule.set)


def why_seed_fails(seed: str, cell: Cell) -> str | None:
    """Returns the reason that a seed does not grow on this ground, or None if it does."""
    if not cell.terrain:
        return "The world ends there."
    if cell.site:
        return "Nothing grows over a site."
    if BLIGHTED in cell.states:
        return "Nothing grows over the Blight."
    if not cell.words(rules()).isdisjoint(rules().entries(SeedRule)[seed].spares):
        return f"It does not take on {rules().terrain.name_of(cell.terrain).lower()}."
    return None


def planted_cell(seed: str, cell: Cell) -> Cell:
    """Returns the `Cell` that a hex becomes when a seed grows on it. New terrain clears the hex's old tile states."""
    terrain = seed_terrain(seed)
    if terrain:
        cell = cell._replace(terrain=terrain, states=(), timers=(), reverts=())
    states_from_perks = [getattr(rule, "sows", {}).get(seed) for _, rule in perks_of(the_party())]
    for state in (PLANTED, rules().entries(SeedRule)[seed].set, *states_from_perks):
        if state and rules().state.defines(state):
            lasts = rules().state[state].lasts
            last_turn = resource(Turn).number + lasts - 1 if lasts else lasts
            cell = cell.with_state(state, True, last_turn)
    return cell._replace(grown=True)


@dataclass
class PlantingPlan:
    """Everything that one planting would change."""

    cells: dict[HexPos, Cell] = field(default_factory=dict)
    """The new contents of each hex that changes."""
    veins: dict[int, Vein] = field(default_factory=dict)
    """The new `Vein` of each vein of Blight that the planting shortens, keyed by entity."""
    wounds: dict[int, int] = field(default_factory=dict)
    """The wounds that each monster takes, keyed by the monster's entity."""

    def apply_to(self, what_if: WhatIf) -> None:
        """Makes these changes on a copy of the game."""
        what_if.change_land(self.cells)
        what_if.veins |= self.veins
        for monster, wounds in self.wounds.items():
            what_if.wound(monster, wounds)
        what_if.trigger("on_plant")
        what_if.remove_dead()


class PlantingSystem(esper.Processor):
    """Carries out the player's command to plant one of the party's seed cards.

    Reads Plant. Writes tiles, the veins, the monsters' Health, the Stores, Today and Planted.
    """

    def process(self, dt: float) -> None:
        for plant in inbox(Plant):
            now = WhatIf()
            if not refuses(why_not_plant(plant, now)):
                _carry_out_planting(plant.seed, plan_planting(plant, now))


def _carry_out_planting(seed: str, plan: PlantingPlan) -> None:
    """Applies a planting's changes to the real game, uses up the seed card, and reports the planting."""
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
    emit(Happened(f"{name}: {pluralize(len(plan.cells), 'hex')} planted.", is_routine=True))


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
    plan = PlantingPlan()
    for offset in shape_of(plant.seed, plant.turns):
        pos = plant.pos + offset
        vein_entity = _vein_to_burn(plant.seed, pos, what_if)
        if vein_entity is not None:
            _burn_back(vein_entity, seed_number(plant.seed, "burns_back", what_if), plan, what_if)
        elif _why_hex_is_skipped(plant.seed, pos, what_if) is None:
            plan.cells[pos] = planted_cell(plant.seed, what_if.land.cell_at(pos))
    wounds = seed_number(plant.seed, "wounds", what_if)
    if wounds:
        plan.wounds = {monster: wounds for monster, pos in what_if.monsters.items() if pos in plan.cells}
    return plan


def _why_hex_is_skipped(seed: str, pos: HexPos, what_if: WhatIf) -> str | None:
    """Returns the reason that a seed cannot grow on one hex of its shape, or None if it can grow there."""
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
    """Returns the entity of the vein of Blight that this seed would burn back from this hex, or None.

    Only a seed with `burns_back`, such as the ember, does so, and only on the head of a vein that is still moving.
    """
    for entity, vein in what_if.veins.items():
        if vein.line[vein.head] == pos and vein.ahead and seed_number(seed, "burns_back", what_if):
            return entity
    return None


def _burn_back(entity: int, hex_count: int, plan: PlantingPlan, what_if: WhatIf) -> None:
    """Records in `plan` that a vein of Blight is shortened by `hex_count` hexes, which become clean land."""
    vein = what_if.veins[entity]
    new_head = max(0, vein.head - hex_count)
    for pos in filter(tile_at, vein.behind[new_head + 1 :]):
        cell = what_if.land.cell_at(pos).with_state(BLIGHTED, held=False)
        terrain = None if cell.site else _burnt_terrain()
        plan.cells[pos] = cell.with_terrain(terrain or cell.terrain)
    # A vein whose head moves back loses its progress into the next hex, but keeps any delay (negative progress).
    progress = vein.progress if new_head == vein.head else min(0, vein.progress)
    # The vein's root never burns. If the vein is too short to lose `hex_count` hexes, it waits one night for each hex
    # that it could not lose.
    nights_to_wait = hex_count - (vein.head - new_head)
    plan.veins[entity] = Vein(vein.line, new_head, progress - nights_to_wait * ONE_NIGHT)


def _burnt_terrain() -> str | None:
    """Returns the terrain that a fire leaves behind in this world, or None if the rules have no such terrain."""
    words = rules().table(ShapingRule).leaves
    return next((terrain for word in words for terrain in rules().terrains_named(word)), None)


class SeedEffect(PartyEffect):
    """Adds one seed card of a given kind to the party's hand."""

    seed: SeedId | None = Field(None, description="The party gains this seed.")

    def apply(self, target: int) -> None:
        give_seed(self.seed or "")

    def describe(self) -> str:
        return f"+1 {rules().entries(SeedRule).name_of(self.seed or '')} seed"

    def worth(self, target: int, turn_worth: float) -> float:
        return 0 if self.in_vain(target) else _SEED_WORTH

    def in_vain(self, target: int) -> str | None:
        return None if can_grow(self.seed or "") else "It cannot grow in this world."


class RandomSeedEffect(PartyEffect):
    """Adds seed cards of random kinds to the party's hand."""

    seeds: int = Field(0, ge=0, le=3, description="The party gains this many seeds, of random kinds.")

    def apply(self, target: int) -> None:
        for seed in draw_weighted(stream("seeds"), _seed_weights(), self.seeds):
            give_seed(seed)
            emit(Happened(f"New seed: {rules().entries(SeedRule).name_of(seed)}."))

    def describe(self) -> str:
        return f"{self.seeds} seeds" if self.seeds > 1 else "a seed"

    def worth(self, target: int, turn_worth: float) -> float:
        return 0 if self.in_vain(target) else _SEED_WORTH * self.seeds

    def in_vain(self, target: int) -> str | None:
        return None if _seed_weights() else "No seed grows in this world."


def derive_planting_rules(rules: Rules) -> Document:
    """Returns extra rules, as parsed TOML, that are worked out from the table `[shaping]`.

    They fill in the tile states `planted` and `burning`, and the terrain-change rule `fire_spreads`.
    """
    rule = rules.table(ShapingRule)
    # The tile state `planted` lets the party cross a lake or a crag that it has planted, so that it cannot wall itself
    # in. The state is defined in code so that no mod can remove it.
    states: dict[str, object] = {PLANTED: {}}
    if BURNING in rules.state:
        ash = next((word for word in rule.leaves if rules.terrains_named(word)), None)
        states[BURNING] = {"lasts": rule.fire_turns, "leaves": ash}
    changes = {"fire_spreads": {"on": rule.burns}} if "fire_spreads" in rules.change else {}
    return {"state": states, "change": changes}
