"""At the turn's end, monsters roam or chase what they see."""

import math

import esper

from components import Fog, HexPos, find_path
from components.actors import Hunting, Mover
from components.expedition import Beacon, FightRule, Fooled, Guardian, Monster
from components.expedition.events import MonstersStep
from components.expedition.run_state import Pounced, Winded
from systems import emit, inbox, resource, rules, stream
from systems.actors import StepCost, actors_at, can_see, in_stage, move_to, position_of, refill
from systems.core.tiles import cell_at
from systems.expedition.party import here

_SEARCH_LIMIT = 80


class MonsterSystem(esper.Processor):
    """Reads the stage "monsters", and MonstersStep. Writes the monsters' HexPos and tags."""

    def process(self, dt: float) -> None:
        if in_stage("monsters"):
            for monster, pos in monsters().items():
                if pos.distance(here()) <= rules().table(FightRule).forgotten_beyond:
                    _wake(monster)
        if in_stage("monsters") or inbox(MonstersStep):
            ready = [each for each in monsters() if esper.component_for_entity(each, Mover).points > 0]
            if sum(map(_step, ready)):
                emit(MonstersStep())


def monsters() -> dict[int, HexPos]:
    """Each with its hex, the oldest first."""
    return {entity: pos for entity, (pos, _) in sorted(esper.get_components(HexPos, Monster))}


def monsters_in_view() -> dict[int, HexPos]:
    return {entity: pos for entity, pos in monsters().items() if pos in resource(Fog).in_view}


def _wake(monster: int) -> None:
    awake = not any(esper.has_component(monster, tag) for tag in (Guardian, Fooled, Winded))
    _tag(monster, Hunting(), awake and can_see(monster, here()))
    if awake and esper.component_for_entity(monster, Mover).speed:
        refill(monster)
    esper.try_remove_component(monster, Winded)
    if fooled := esper.try_component(monster, Fooled):
        _tag(monster, Fooled(fooled.turns - 1), fooled.turns > 1)


def _step(monster: int) -> bool:
    party, pos, ground = here(), position_of(monster), StepCost.of(monster)
    taken = {*actors_at(), *(at for _, (at, _) in esper.get_components(HexPos, Beacon))}
    mover, hunting = esper.component_for_entity(monster, Mover), esper.has_component(monster, Hunting)

    def cost(near: HexPos) -> float | None:
        return None if near in taken and near != party else ground.wary(near)

    def can_pay(near: HexPos) -> bool:
        return (ground.step(pos, near) or math.inf) <= mover.points

    if hunting:
        way = (find_path(pos, party, cost, ground.crossing, limit=_SEARCH_LIMIT) or [])[1:2]
        _tag(monster, Pounced(), pos == party or (way == [party] and can_pay(party)))
    else:
        # With no prey in sight, it goes nowhere that is worse for it than where it is.
        harm = ground.harm(cell_at(pos))
        way = [near for near in pos.neighbors() if near not in taken and ground.harm(cell_at(near)) <= harm]
    if way := [near for near in way if near != party and can_pay(near)]:
        step = stream("roaming").choice(way)
        move_to(monster, step, ground.step(pos, step) or 0)
    if not (way and hunting):
        mover.points = 0
    return bool(way)


def _tag(monster: int, tag: object, holds: bool) -> None:
    if holds:
        esper.add_component(monster, tag)
    else:
        esper.try_remove_component(monster, type(tag))
