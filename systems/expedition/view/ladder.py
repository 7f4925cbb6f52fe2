"""The player's place on the ladder: which levels are open, and the best level won with each class and in each world.

The ladder limits only what the menus offer. The rules accept any level, so a replay never depends on the `Progress`.
"""

import esper

from components import DrawnMap, Progress, Worlds
from components.actors import Kind
from components.expedition import LevelRule
from systems import has_resource, resource, rules, set_resource
from systems.expedition.rules.queries import heroes, party_state

# The names of the values in the Progress are stored in the player's files, so they must never change.
_OVERALL_NAME = "ladder"
_CLASS_PREFIX = "ladder.class:"
_WORLD_PREFIX = "ladder.world:"


def top_level() -> int:
    """Returns the number of the ladder's last level, which is 0 if the rules have no levels."""
    return len(rules().entries(LevelRule))


def highest_open_level() -> int:
    """Returns the highest level that the player may pick. It is 0 until the player's first win."""
    best_won = resource(Progress).best.get(_OVERALL_NAME, -1)
    return max(0, min(best_won + 1, top_level()))


def level_text(level: int) -> str:
    """Returns the line that states the rule which a level adds."""
    if level == 0:
        return "No extra rules."
    return list(rules().entries(LevelRule).values())[level - 1].text


def best_level_with(class_id: str) -> int | None:
    """Returns the best level won with a hero of this class in the party, or None if there was no such win."""
    return resource(Progress).best.get(_CLASS_PREFIX + class_id)


def best_level_in(world: str | None) -> int | None:
    """Returns the best level won in a world, or None if there was no such win. The world None is the usual one."""
    return resource(Progress).best.get(_WORLD_PREFIX + (world or ""))


def record_win() -> None:
    """Raises the Progress to the current run's level: overall, for each hero's class, and for the run's world."""
    names = [_OVERALL_NAME]
    names += [_CLASS_PREFIX + esper.component_for_entity(hero, Kind).id for hero in heroes()]
    if not has_resource(DrawnMap):
        names.append(_WORLD_PREFIX + (resource(Worlds).played or ""))
    set_resource(resource(Progress).raised(dict.fromkeys(names, party_state().level)))
