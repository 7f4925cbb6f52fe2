"""What a step costs, and taking one."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Self

import esper

from components import HexPos, reachable
from components.actors import Moved, Mover
from systems import emit, move_cost_at, rules, terrain_at, tile_at
from systems.actors.modifiers import perks_of, stat
from systems.actors.roster import actors_at, position_of


class StepCost:
    """The cost of entering each hex, for whoever has these tables of `costs`. Make one afresh for each search."""

    def __init__(self, tables: Sequence[Mapping[str, float]] = ()) -> None:
        self.tables = tables
        self.of_terrain = cache(lambda terrain: _terrain_cost(terrain, tables))

    @classmethod
    def of(cls, entity: int) -> Self:
        perks = [getattr(rule, "costs", {}) for _, rule in perks_of(entity)]
        return cls([esper.component_for_entity(entity, Mover).costs, *perks])

    def __call__(self, pos: HexPos) -> float | None:
        base = self.of_terrain(terrain_at(pos))
        return None if base is None else move_cost_at(pos, base)


def _terrain_cost(terrain: str, tables: Sequence[Mapping[str, float]]) -> float | None:
    rule = rules().terrain[terrain]
    costs = [cost for table in tables for name, cost in table.items() if rule.matches(terrain, [name])]
    return min([rule.move_cost, *costs] if rule.passable else costs, default=None)


def step_cost(entity: int, pos: HexPos) -> float | None:
    return StepCost.of(entity)(pos)


def refill(entity: int) -> None:
    """Give it a turn's movement."""
    mover = esper.component_for_entity(entity, Mover)
    mover.points, mover.rested = max(0, stat(entity, "movement", mover.speed)), True


def moves_of(entity: int) -> dict[HexPos, float]:
    """The tiles that its points pay the way to, round other actors, each with its cost."""
    cost, taken, points = StepCost.of(entity), actors_at(), esper.component_for_entity(entity, Mover).points
    return reachable(position_of(entity), points, lambda pos: cost(pos) if tile_at(pos) and pos not in taken else None)


def move_to(entity: int, pos: HexPos, cost: float = 0, *, arrived: bool = False) -> None:
    """Move it, and take the cost from its points."""
    mover = esper.component_for_entity(entity, Mover)
    mover.points, mover.rested = max(0, mover.points - cost), False
    esper.add_component(entity, pos)
    emit(Moved(entity, pos, arrived))
