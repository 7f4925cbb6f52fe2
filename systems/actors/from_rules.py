"""Spawns actors from the rules, and keeps them in line when the rules change."""

import esper

from components import Health, HexPos, RulesChanged, Table
from components.actors import Kind, Mover, Vision
from systems import inbox, resource, rules
from systems.actors.modifiers import stat
from systems.actors.movement import nearest_free_hex
from systems.actors.roster import entry_of, is_occupied
from systems.core.registries import PlayRegistry


class HealthSystem(esper.Processor):
    """Reads RulesChanged. Brings the Health, Mover and Vision of each spawned actor in line with its entry."""

    def process(self, dt: float) -> None:
        for entity, kind in esper.get_component(Kind) if inbox(RulesChanged) else ():
            for part in rule.components() if (rule := entry_of(kind)) else ():
                match part, esper.try_component(entity, type(part)):
                    case Health(), Health() as health:
                        health.most = _most_health(entity, part)
                        health.current = min(health.current, health.most)
                    case Mover(), Mover() as mover:
                        mover.speed, mover.costs = part.speed, part.costs
                    case Vision(), Vision():
                        esper.add_component(entity, part)


def spawn(model: type[Table], entry: str, *components: object) -> int:
    """An entity with the `components()` of an entry, or of a single table, and with these as well.

    An actor whose hex is taken appears on the nearest one that it can enter, if the world has any.
    """
    kind = Kind(rules().schema.name_of(model), entry)
    entity = esper.create_entity(kind, *entry_of(kind).components(), *components)
    if health := esper.try_component(entity, Health):
        health.current = health.most = _most_health(entity, health)
    pos = esper.try_component(entity, HexPos)
    if pos and esper.has_component(entity, Mover) and is_occupied(pos, but=entity):
        reserved = {at for hexes in resource(PlayRegistry).kept_open for at in hexes()}
        esper.add_component(entity, nearest_free_hex(entity, pos, lambda near: near not in reserved) or pos)
    return entity


def _most_health(entity: int, usual: Health) -> int:
    return max(1, round(stat(entity, "most_health", usual.most)))
