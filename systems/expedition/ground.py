"""What terrain and the night add to the modifier stack."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import esper

from components import Cell, HexPos, Rules
from components.actors import MemberOf
from components.expedition import DayRule, FightRule, Guardian, Monster
from components.expedition.tables import GroundRule
from systems import cached, cell_at, rules
from systems.actors import stat
from systems.expedition.days import is_night
from systems.expedition.party import difficulty, the_party

# The stats that `[ground]` adds to, each with its key there.
GROUND_STATS = {"cover": "cover", "height": "vantage", "hazard": "hazard"}


class GroundValues(NamedTuple):
    """What `[ground]` says of a hex."""

    forage: float
    cover: float
    vantage: float
    hazard: float
    blight: float


def ground_of(cell: Cell) -> GroundValues:
    # Timers differ from turn to turn, and mean nothing here.
    return _ground_of(cell._replace(timers=(), reverts=()) if cell.timers or cell.reverts else cell)


@cached(Rules)
def _ground_of(cell: Cell) -> GroundValues:
    rule, words = rules().table(GroundRule), cell.words(rules())

    def values(table: Mapping[str, float]) -> list[float]:
        return [value for name, value in table.items() if name in words]

    forage = sum(values(rule.forage)) + rule.river_forage * cell.river
    return GroundValues(
        forage,
        math.fsum(values(rule.cover)),
        sum(values(rule.vantage)),
        sum(values(rule.hazard)),
        math.prod(values(rule.blight)),
    )


def vantage_at(pos: HexPos) -> float:
    return ground_of(cell_at(pos)).vantage


def with_ground(key: str, entity: int, pos: HexPos, value: float) -> float:
    added: float = getattr(ground_of(cell_at(pos)), key)
    return value + added


def with_aim(entity: int, pos: HexPos, aim: float) -> float:
    if (monster := esper.try_component(entity, Monster)) is None:
        return aim
    rule = rules().table(FightRule)
    return aim + monster.level * rule.level_aim + difficulty().aim + is_night() * rule.night_aim


def with_footing(entity: int, pos: HexPos, footing: float) -> float:
    return math.inf if esper.has_component(entity, Guardian) else footing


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
    if monster is None:
        return health + difficulty().health if esper.has_component(entity, MemberOf) else health
    rule = rules().table(FightRule)
    for_a_guardian = rule.guardian_level_health if esper.has_component(entity, Guardian) else 0
    return health + monster.level * (rule.level_health + for_a_guardian)
