"""Explains why a hex got its terrain, by retracing the growth rule for that hex."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from components import HexPos
from components.features import BirthContext
from components.rules import Rules
from systems.generation.endless import EndlessWorld
from systems.generation.growth import GrowthModel
from systems.terrain.climate import sample_climate
from systems.terrain.land import Floats


@dataclass(frozen=True)
class TerrainExplanation:
    """The climate of one hex, the terrains that could have grown there, and why the others could not."""

    climate: dict[str, float]
    # The chance of each terrain that could have grown, likeliest first.
    odds: dict[str, float]
    # All other terrains, grouped by the reason that excluded them.
    ruled_out: dict[str, list[str]]
    # Whether the hex got the rules' `fallback`, because no terrain could grow there.
    nothing_fits: bool


def explain_terrain(world: EndlessWorld, pos: HexPos, birth: BirthContext) -> TerrainExplanation:
    """Returns the odds that a hex had when it grew beside the neighbours, and from the parent, that `birth` gives."""
    growth = world.growth
    fields = sample_climate(world.seed, growth.rules, np.array([pos.q]), np.array([pos.r]))
    climate = {name: float(values[0]) for name, values in fields.items()}
    if growth.rules.world.deck:
        return _explain_deck(growth.rules, climate)

    neighbors, parents = growth.neighbors_and_parents([birth])
    fitting = growth.fitting(growth.suited(fields, (1,)), neighbors)
    change_chances, cumulative_weights = growth.odds(parents, fitting)
    change_chance = float(change_chances[0])
    weights = np.diff(cumulative_weights[0], prepend=0)

    odds = {}
    if birth.parent and change_chance < 1:
        odds[birth.parent] = 1 - change_chance
    if change_chance > 0 and weights.any():
        shares = zip(growth.ids, (weights / cumulative_weights[0, -1]).tolist(), strict=True)
        odds |= {terrain: change_chance * share for terrain, share in shares if share}

    ruled_out: dict[str, list[str]] = {}
    for terrain, weight in zip(growth.ids, weights, strict=True):
        if terrain not in odds:
            ruled_out.setdefault(_why_ruled_out(terrain, weight, growth, fields, birth), []).append(terrain)
    return TerrainExplanation(climate, _likeliest_first(odds), ruled_out, nothing_fits=not odds)


def _explain_deck(rules: Rules, climate: dict[str, float]) -> TerrainExplanation:
    odds = {terrain: count / rules.world.hex_count for terrain, count in rules.world.deck.items() if count}
    missing = [terrain for terrain in rules.terrain if terrain not in odds]
    ruled_out = {"not in the deck": missing} if missing else {}
    return TerrainExplanation(climate, _likeliest_first(odds), ruled_out, nothing_fits=False)


def _why_ruled_out(
    terrain: str, weight_here: float, growth: GrowthModel, fields: Mapping[str, Floats], birth: BirthContext
) -> str:
    rule = growth.rules.terrain[terrain]
    if rule.inside is not None:
        return "grows only inside others"
    for name, (low, high) in rule.where.items():
        value = fields[name][0]
        if not low <= value <= high:
            return f"{name} too low" if value < low else f"{name} too high"
    for neighbor in birth.beside:
        if neighbor in growth.index and growth.bans[growth.index[neighbor], growth.index[terrain]]:
            return f"never beside {neighbor}"
    if rule.weight == 0:
        return "weight is 0"
    return f"{birth.parent} never changes" if weight_here else f"{birth.parent} never becomes it"


def _likeliest_first(odds: dict[str, float]) -> dict[str, float]:
    return {terrain: odds[terrain] for terrain in sorted(odds, key=lambda terrain: -odds[terrain])}
