"""What terrain and the night add to the modifier stack."""

import math
from collections.abc import Mapping

import esper

from components import HexPos
from components.expedition import DayRule, FightRule, Monster
from components.expedition.tables import GroundRule
from components.world.cell import Cell
from systems import rules
from systems.actors import stat
from systems.core.tiles import cell_at
from systems.expedition.days import is_night
from systems.expedition.party import the_party


def ground_values(cell: Cell, table: Mapping[str, float]) -> list[float]:
    """The values whose key is one of this hex's words."""
    words = cell.words(rules())
    return [value for name, value in table.items() if name in words]


def vantage_at(pos: HexPos) -> float:
    return sum(ground_values(cell_at(pos), rules().table(GroundRule).vantage))


def with_cover(entity: int, pos: HexPos, cover: float) -> float:
    return cover + math.fsum(ground_values(cell_at(pos), rules().table(GroundRule).cover))


def with_view(entity: int, pos: HexPos, sight: float) -> float:
    if esper.has_component(entity, Monster):
        return with_boldness(entity, pos, sight) - stat(the_party(), "stealthy")
    if entity != the_party():
        return sight
    lost = rules().table(DayRule).night_sight - stat(entity, "night_sight") if is_night() else 0
    return sight + vantage_at(pos) - max(0, lost)


def with_boldness(entity: int, pos: HexPos, value: float) -> float:
    return value + rules().table(FightRule).night_boldness * (esper.has_component(entity, Monster) and is_night())


def with_level(entity: int, pos: HexPos, health: float) -> float:
    monster = esper.try_component(entity, Monster)
    return health + (monster.level * rules().table(FightRule).level_health if monster else 0)
