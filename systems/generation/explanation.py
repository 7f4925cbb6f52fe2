"""Why a hex has its terrain: the growth rule's working, for one hex."""

from dataclasses import dataclass

import numpy as np

from components import HexPos
from components.features import BirthContext
from systems.generation.endless import EndlessWorld
from systems.terrain.climate import sample_climate


@dataclass(frozen=True)
class TerrainExplanation:
    """`odds` has each terrain that could have grown. `ruled_out` has the others, under each reason."""

    climate: dict[str, float]
    odds: dict[str, float]
    ruled_out: dict[str, list[str]]
    nothing_fits: bool


def explain_terrain(world: EndlessWorld, pos: HexPos, birth: BirthContext) -> TerrainExplanation:
    growth, rules = world.growth, world.growth.rules
    sampled = sample_climate(world.seed, rules, np.array([pos.q]), np.array([pos.r]))
    climate = {name: float(values[0]) for name, values in sampled.items()}
    if deck := rules.world.deck:
        cards = {
            key: deck[key] / rules.world.hex_count for key in sorted(deck, key=lambda key: -deck[key]) if deck[key]
        }
        others = [key for key in growth.ids if key not in cards]
        return TerrainExplanation(climate, cards, {"not in the deck": others} if others else {}, nothing_fits=False)
    sides = growth.indices([(*birth.beside, birth.parent)])
    chance, totals = growth.odds(sides[6], growth.fitting(growth.suited(sampled, (1,)), sides[:6]))
    change, weights = float(chance[0]), np.diff(totals[0], prepend=0)

    odds = {birth.parent: 1 - change} if birth.parent and change < 1 else {}
    if change > 0 and weights.any():
        shares = zip(growth.ids, (weights / totals[0, -1]).tolist(), strict=True)
        odds |= {key: change * share for key, share in shares if share}

    def reason(terrain: str) -> str:
        rule = rules.terrain[terrain]
        if rule.inside is not None:
            return "grows only inside others"
        for name, (low, high) in rule.where.items():
            if not low <= sampled[name][0] <= high:
                return f"{name} too {'low' if sampled[name][0] < low else 'high'}"
        for neighbor in birth.beside:
            if neighbor in growth.index and growth.bans[growth.index[neighbor], growth.index[terrain]]:
                return f"never beside {neighbor}"
        if rule.weight == 0:
            return "weight is 0"
        return f"{birth.parent} never {'changes' if weights[growth.index[terrain]] else 'becomes it'}"

    ruled_out: dict[str, list[str]] = {}
    for terrain in growth.ids:
        if terrain not in odds:
            ruled_out.setdefault(reason(terrain), []).append(terrain)
    return TerrainExplanation(
        climate, dict(sorted(odds.items(), key=lambda pair: -pair[1])), ruled_out, nothing_fits=not odds
    )
