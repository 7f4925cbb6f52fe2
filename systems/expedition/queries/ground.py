"""What terrain means to the party."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import esper

from components import HexPos, River
from components.expedition.entries import SeedRule
from components.expedition.run_state import Foraged
from components.expedition.tables import GroundRule, ShapingRule
from components.grid import flood
from systems import is_known, rules, terrain_at, terrain_rule_at, tile_at
from systems.core.tiles import in_world
from systems.expedition.queries.company import bonus
from systems.expedition.queries.figures import here
from systems.expedition.queries.forecast import is_blighted


class Traits(NamedTuple):
    forage: int
    cover: float
    vantage: int
    blight: float


def matching(terrain: str, table: Mapping[str, float]) -> list[float]:
    """The values whose key is this terrain's id or one of its tags."""
    tags = rules().terrain[terrain].tags
    return [value for name, value in table.items() if name == terrain or name in tags]


def traits_of(terrain: str) -> Traits:
    rule = rules().table(GroundRule)
    forage, cover, vantage = (sum(matching(terrain, each)) for each in (rule.forage, rule.cover, rule.vantage))
    return Traits(int(forage), cover, int(vantage), math.prod(matching(terrain, rule.blight)))


def traits_at(pos: HexPos) -> Traits:
    return traits_of(terrain_at(pos))


def forage_at(pos: HexPos) -> int:
    tile = tile_at(pos)
    if tile is None or esper.has_component(tile, Foraged) or is_blighted(pos):
        return 0
    found = traits_at(pos).forage + rules().table(GroundRule).river_forage * esper.has_component(tile, River)
    return max(0, found + bonus("forage")) if found > 0 else 0


def ashes() -> str | None:
    terrains = rules().terrain
    names = rules().table(ShapingRule).leaves
    return next((key for name in names for key, rule in terrains.items() if rule.matches(key, [name])), None)


def kindling() -> list[HexPos]:
    """What a fire would take if the party lit one now."""
    rule, start = rules().table(ShapingRule), here()

    def catches(pos: HexPos) -> bool:
        near = pos.distance(start) <= rule.fire_reach and is_known(pos)
        return near and terrain_rule_at(pos).matches(terrain_at(pos), rule.burns)

    return list(flood(start, catches))[1:] if ashes() else []


def can_plant_at(pos: HexPos) -> bool:
    return is_known(pos) and any(tile_at(near) is None and in_world(near) for near in pos.neighbors())


def blocks_sight(pos: HexPos) -> bool:
    return in_world(pos) and terrain_rule_at(pos).blocks_sight


def palette_of(seed: str) -> list[str]:
    rule = rules().entries(SeedRule)[seed]
    wild = {key: terrain for key, terrain in rules().terrain.items() if terrain.weight and terrain.inside is None}
    return [
        key for key, terrain in wild.items() if terrain.matches(key, rule.grows) and not terrain.matches(key, rule.but)
    ]
