"""The driver that follows the player's hand: each child grows from a parent that is named."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from components import HexPos
from components.tile import Birth
from systems.frame.chance import hex_rolls
from systems.generation.climate import sample_climate
from systems.generation.growth import Growth
from systems.generation.inside import claims


class Sprouted(NamedTuple):
    """The children's births, and the terrain of each child and of each tile that an `inside` terrain took."""

    births: dict[HexPos, Birth]
    terrain: dict[HexPos, str]


def sprout(
    seed: str,
    growth: Growth,
    children: Sequence[tuple[HexPos, HexPos | None]],
    standing: Callable[[HexPos], str | None],
    grew_wild: Callable[[HexPos], bool],
) -> Sprouted:
    """Grow children on bare hexes. `standing` gives a tile's terrain; only those that `grew_wild` may change."""
    grown = Sprouted({}, {})

    def beside(pos: HexPos) -> tuple[str | None, ...]:
        return tuple(grown.terrain.get(near) or standing(near) for near in pos.neighbors())

    # No two hexes of one turn are neighbours, so each can heed the bans of all that stand.
    for turn in range(3):
        births = {
            pos: Birth(beside(pos), pos.neighbors().index(parent) if parent else None)
            for pos, parent in children
            if (pos.q - pos.r) % 3 == turn
        }
        if births:
            grown.births.update(births)
            grown.terrain.update(_choose(seed, growth, births))

    if "inside" not in growth.rules.generation.skip_passes:
        touched = dict.fromkeys(near for pos in grown.births for near in (pos, *pos.neighbors()))
        around = {pos: beside(pos) for pos in touched if pos in grown.births or grew_wild(pos)}
        for pos, terrain in _claims(seed, growth, {pos: sides for pos, sides in around.items() if all(sides)}):
            if all(growth.rules.terrain[side].inside is None for side in beside(pos) if side):
                grown.terrain[pos] = terrain
    return grown


def _choose(seed: str, growth: Growth, births: dict[HexPos, Birth]) -> dict[HexPos, str]:
    qs, rs = np.array(list(births)).T
    neighbors = growth.indices([birth.beside for birth in births.values()])
    parents = growth.indices([(birth.parent,) for birth in births.values()])[0]
    fitting = growth.fitting(growth.suited(sample_climate(seed, growth.rules, qs, rs), qs.shape), neighbors)
    chosen = growth.choose(parents, fitting, hex_rolls(seed, "change", qs, rs), hex_rolls(seed, "pick", qs, rs))
    return {pos: growth.ids[index] for pos, index in zip(births, chosen.tolist(), strict=True)}


def _claims(seed: str, growth: Growth, enclosed: dict[HexPos, tuple[str | None, ...]]) -> list[tuple[HexPos, str]]:
    if not enclosed:
        return []
    qs, rs = np.array(list(enclosed)).T
    claimed = claims(
        growth,
        growth.indices(list(enclosed.values())),
        sample_climate(seed, growth.rules, qs, rs),
        lambda purpose: hex_rolls(seed, purpose, qs, rs),
    )
    pairs = zip(enclosed, claimed.tolist(), strict=True)
    return [(pos, growth.ids[index]) for pos, index in pairs if index != growth.none]
