"""Between dusk and daybreak, monsters roam or chase what they see."""

import esper

from components import HexPos, field_of_view, find_path
from components.expedition.entries import MonsterRule
from components.expedition.events import Daybreak, Dusk, MonstersStep
from components.expedition.run_state import Monster
from components.expedition.tables import FightRule
from systems import emit, inbox, rules, stream
from systems.expedition.queries.company import bonus, credit
from systems.expedition.queries.figures import beacons, here, monsters
from systems.expedition.queries.ground import blocks_sight
from systems.expedition.queries.routes import costs_with
from systems.expedition.queries.turn import is_night

_SEARCH_LIMIT = 80


class MonsterSystem(esper.Processor):
    """Reads Dusk and MonstersStep. Writes the monsters' HexPos and state, and Daybreak."""

    def process(self, dt: float) -> None:
        if inbox(Dusk):
            _wake()
            emit(MonstersStep())
        if inbox(MonstersStep):
            moved = [_step(entity, pos, monster) for entity, pos, monster in monsters() if monster.movement > 0]
            emit(MonstersStep() if any(moved) else Daybreak())


def sight_of(monster: Monster) -> int:
    boldness = rules().table(FightRule).night_boldness * is_night()
    return max(1, rules().entries(MonsterRule)[monster.kind].sight + boldness - bonus("stealthy"))


def _wake() -> None:
    rule, party = rules().table(FightRule), here()
    near = [(pos, monster) for _, pos, monster in monsters() if pos.distance(party) <= rule.forgotten_beyond]
    # Sight is symmetric, so one look from the party answers for them all.
    reach = max((sight_of(monster) for pos, monster in near if pos.distance(party) <= sight_of(monster)), default=0)
    in_line = field_of_view(party, reach, blocks_sight)
    for pos, monster in near:
        awake = not (monster.guards or monster.fooled_for or monster.winded)
        monster.hunting = awake and pos in in_line and pos.distance(party) <= sight_of(monster)
        speed = rules().entries(MonsterRule)[monster.kind].movement
        monster.movement = (speed + rule.night_boldness * is_night()) * (awake and speed > 0)
        monster.fooled_for, monster.winded = max(0, monster.fooled_for - 1), False
        if awake and not monster.hunting and pos.distance(party) <= sight_of(monster) + bonus("stealthy"):
            credit("stealthy")


def _step(entity: int, pos: HexPos, monster: Monster) -> bool:
    party, ground = here(), costs_with([rules().entries(MonsterRule)[monster.kind].costs])
    taken = {at for _, at, _ in monsters()} | {at for at, _ in beacons()}

    def cost(near: HexPos) -> float | None:
        return None if near in taken and near != party else ground(near)

    budget, monster.movement = monster.movement, 0
    if monster.hunting:
        way = (find_path(pos, party, cost, limit=_SEARCH_LIMIT) or [])[1:2]
        monster.pounced = pos == party or (way == [party] and (cost(party) or 0) <= budget)
    else:
        way = [near for near in pos.neighbors() if cost(near) is not None]
    way = [near for near in way if near != party and (cost(near) or 0) <= budget]
    if not way:
        return False
    step = stream("roaming").choice(way)
    monster.movement = budget - (cost(step) or 0) if monster.hunting else 0
    esper.add_component(entity, step)
    return True
